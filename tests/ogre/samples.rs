//! Real files from other projects. The counts are those of the samples' own list, which a separate script computed.

use std::collections::BTreeSet;

use glam::Vec3;

use crate::common::{Ran, assert_says, samples};
use crate::ogre::support::Job;

fn import(case: &str) -> (Job, Ran) {
    let (folder, job) = (samples("ogre").join(case), Job::new(&[]));
    let ran = job.import(folder).exits(0);
    job.check();
    (job, ran)
}

#[track_caller]
fn assert_mesh(job: &Job, name: &str, counts: [usize; 3], low: [f32; 3], high: [f32; 3]) {
    let model = job.model(name);
    let positions = model.positions();
    assert_eq!([model.primitives().len(), positions.len(), model.triangles()], counts, "{name}");
    for (corner, expected) in [(Vec3::min as fn(Vec3, Vec3) -> Vec3, low), (Vec3::max, high)] {
        let corner = positions.iter().copied().reduce(corner).unwrap();
        assert!(corner.abs_diff_eq(expected.into(), 0.0051), "{name}: {corner}");
    }
}

/// Every material block is either written or listed as a repeat.
#[track_caller]
fn assert_materials(job: &Job, ran: &Ran, blocks: usize, names: usize) {
    assert_eq!(job.listing("materials").len(), names);
    assert_eq!(ran.stderr.matches("a repeat of the material").count(), blocks - names);
}

/// Counts the entities that have a mesh, a camera and a light, and the triangles of all models.
fn scene_counts(job: &Job) -> [usize; 4] {
    let mut play = job.play();
    let mut count = |component| play.clean().number(&format!("#world.query('{component}')")) as usize;
    let triangles = job.listing("models").iter().map(|file| job.model(file.trim_end_matches(".glb")).triangles()).sum();
    [count("mesh"), count("camera"), count("light"), triangles]
}

/// The picture must be neither empty nor flat, and free of the magenta that marks what did not load.
#[track_caller]
fn assert_draws(job: &Job) {
    let shot = job.screenshot("160x120");
    let is_beside_edge = |x, y| (0..3).any(|c| shot[(x, y)][c].abs_diff(shot[(x + 1, y)][c]) > 6);
    let edges = (0..159).flat_map(|x| (0..120).map(move |y| (x, y))).filter(|&(x, y)| is_beside_edge(x, y)).count();
    let colors: BTreeSet<_> = shot.pixels().map(|pixel| pixel.0).collect();
    assert!(edges > 60 && colors.len() > 20, "{edges} edges, {} colours", colors.len());
    assert!(!colors.iter().any(|&[r, g, b, _]| r > 150 && b > 150 && g < 20));
}

#[test]
#[ignore = "needs TALLOW_SAMPLES"]
fn mesh_1_40() {
    let (job, ran) = import("mesh-1.40");
    assert_mesh(&job, "ROOM_NX", [4, 68, 58], [-39.88, 0.0, -32.62], [80.12, 120.0, 87.38]);
    let materials = ["Metal_Brass_Ceiling", "Metal_Embossed", "Metal_Steel_Textured_White", "Metal_Steel_Textured"];
    assert_eq!(job.model("ROOM_NX").materials(), materials);
    assert_says(&ran.stdout, &["v1.40: 4 submeshes, 68 vertices, 58 triangles"]);
    assert_materials(&job, &ran, 11, 11);
    assert_draws(&job);
}

#[test]
#[ignore = "needs TALLOW_SAMPLES"]
fn mesh_1_41_with_levels_of_detail() {
    let (job, ran) = import("mesh-1.41-lod");
    assert_mesh(&job, "Barrel01", [1, 708, 236], [-1.0, -1.5, -0.95], [1.0, 1.5, 0.95]);
    assert_eq!(job.model("Barrel01").materials(), ["11-Default"]);
    assert_says(&ran.stderr, &["3 levels of detail"]);
    assert_materials(&job, &ran, 14, 13);
    assert_draws(&job);
}

#[test]
#[ignore = "needs TALLOW_SAMPLES"]
fn mesh_1_8_and_its_twin_in_xml() {
    let (job, ran) = import("mesh-1.8-twins");
    for name in ["ninja", "ninja-2"] {
        assert_mesh(&job, name, [2, 842, 1008], [-30.53, 0.14, -83.14], [30.53, 191.79, 14.36]);
        assert_eq!(job.model(name).materials(), ["Examples/Ninja"; 2]);
    }
    for semantic in [gltf::Semantic::Positions, gltf::Semantic::Normals, gltf::Semantic::TexCoords(0)] {
        let [binary, xml] = ["ninja", "ninja-2"].map(|name| job.model(name).floats(semantic.clone()));
        assert!(binary.len() == xml.len() && binary.iter().zip(xml).all(|(a, b)| (a - b).abs() < 1e-3));
    }
    assert_says(&ran.stderr, &["842 bone weights", "ninja.skeleton", "<boneassignments>"]);
    assert_materials(&job, &ran, 3, 3);
    assert_draws(&job);
}

#[test]
#[ignore = "needs TALLOW_SAMPLES"]
fn mesh_1_100_with_shared_vertices() {
    let (job, ran) = import("mesh-1.100-shared");
    assert_mesh(&job, "RZR-002", [1, 311, 214], [-12.0, -2.0, -10.0], [12.0, 3.0, 12.0]);
    assert_mesh(&job, "testmirroreduvmesh", [1, 8, 4], [-10.0, 0.0, -10.0], [30.01, 0.0, 10.0]);
    assert_eq!(job.model("RZR-002").materials(), ["RZR-002"]);
    assert_says(&ran.stderr, &["the material \"QuadSh\", which is in no script"]);
    assert_materials(&job, &ran, 67, 67);
    assert_draws(&job);
}

#[test]
#[ignore = "needs TALLOW_SAMPLES"]
fn mesh_1_100_with_colours_and_dds() {
    let (job, ran) = import("mesh-1.100-colours");
    assert_mesh(&job, "UniqueModel", [1, 2143, 3968], [-10.0; 3], [10.0; 3]);
    assert_eq!(job.model("UniqueModel").materials(), ["UniqueMaterial"]);
    assert_eq!(job.listing("textures"), ["UniqueTexture.png"]);
    assert_says(&ran.stderr, &["3172 bone weights", "vertex colours"]);
    assert_materials(&job, &ran, 1, 1);
    assert_draws(&job);
}

#[test]
#[ignore = "needs TALLOW_SAMPLES"]
fn mesh_xml() {
    let (job, ran) = import("mesh-xml");
    assert_mesh(&job, "Mesh", [1, 1406, 2656], [0.01, 0.02, 0.01], [1.0, 0.48, 0.47]);
    assert_materials(&job, &ran, 1, 1);
    assert_draws(&job);
}

#[test]
#[ignore = "needs TALLOW_SAMPLES"]
fn materials_that_import_others() {
    let (job, ran) = import("material-import");
    let names = ["DamagedHelmet.toml", "DamagedHelmet_Filament.toml", "DamagedHelmet_glTF.toml", "glTF2_PBR.toml"];
    assert_eq!(job.listing("materials"), names);
    assert_says(
        &ran.stderr,
        &["filament.material:42: left out: the texture \"Default_albedo.jpg\"", "rtshader_system"],
    );
}

#[test]
#[ignore = "needs TALLOW_SAMPLES"]
fn dot_scene() {
    let (job, ran) = import("dotscene-1.1");
    assert_says(&ran.stdout, &["2 nodes, 1 entity, 0 cameras, 1 light"]);
    assert_eq!(scene_counts(&job), [1, 0, 1, 308]);
    assert_mesh(&job, "robot", [1, 295, 308], [-9.26, -0.29, -23.21], [18.86, 97.38, 21.89]);
    assert_eq!(job.model("robot").materials(), ["Examples/Robot"]);
    assert_says(&ran.stderr, &["295 bone weights"]);
    assert_materials(&job, &ran, 67, 67);
    assert_draws(&job);
}

#[test]
#[ignore = "needs TALLOW_SAMPLES"]
fn dot_scene_from_blender() {
    let (job, ran) = import("dotscene-blender");
    assert_says(&ran.stdout, &["12 nodes, 6 entities, 3 cameras, 2 lights"]);
    assert_eq!((scene_counts(&job), job.listing("models").len()), ([6, 3, 2, 212], 6));
    assert_says(&ran.stderr, &["the hlms block", "<userData>"]);
    assert_draws(&job);
}

#[test]
#[ignore = "needs TALLOW_SAMPLES"]
fn ogre_next_is_refused_by_name() {
    let folder = samples("ogre");
    let job = Job::new(&[]);
    let ran = job.import(folder.join("mesh-2.1-unsupported")).exits(1);
    assert_says(&ran.stderr, &["Cube.mesh", "Ogre-Next", "[MeshSerializer_v2.1 R2]"]);
    assert!(!job.path("pack").exists());
}

#[test]
#[ignore = "needs TALLOW_SAMPLES"]
fn ogremax_level() {
    let (job, ran) = import("ogremax-level");
    assert_says(&ran.stdout, &["13 nodes, 10 entities, 1 camera, 1 light"]);
    assert_eq!((scene_counts(&job), job.listing("models").len()), ([10, 1, 1, 768], 10));
    assert_says(&ran.stderr, &["<externals>", "following \"Camera01.Target\""]);
    assert_materials(&job, &ran, 12, 10);
    assert_draws(&job);
}

#[test]
#[ignore = "needs TALLOW_SAMPLES"]
fn ogremax_character() {
    let (job, ran) = import("ogremax-character");
    assert_says(&ran.stdout, &["2 nodes, 1 entity, 0 cameras, 0 lights"]);
    assert_eq!(scene_counts(&job), [1, 0, 0, 1152]);
    assert_mesh(&job, "PlayerMdl", [1, 3456, 1152], [-0.74, -1.06, -0.13], [0.74, 0.61, 0.16]);
    assert_eq!(job.toml("materials/Standard_8.toml")["emission_map"].as_str(), Some("textures/playertex_em.png"));
    assert_says(&ran.stderr, &["<boneAttachments>", "3.93701 units to a metre"]);
    assert_materials(&job, &ran, 1, 1);
    assert_draws(&job);
}
