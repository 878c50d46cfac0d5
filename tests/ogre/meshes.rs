use gltf::Semantic;
use gltf::mesh::Mode;

use crate::common::assert_says;
use crate::support::{Binary, CORNERS, Job, material, quad};

/// Three levels: one generated and, where a version can mix them, one manual.
fn with_levels(file: Binary, version: &str) -> Binary {
    let file = if version == "v1.40" { file.chunk(0x8000) } else { file.chunk(0x8000).text("distance") }.shorts(&[3]);
    let indices = |file: Binary| file.longs(&[3]).flag(false).shorts(&[0, 1, 2]);
    if version == "v1.100" {
        let generated = file.chunk(0x8120).floats(&[9.0]).longs(&[3, 0, u32::MAX]).flag(true).longs(&[3, 0, 1, 2]);
        generated.chunk(0x8110).floats(&[99.0]).text("far.mesh")
    } else {
        (0..2).fold(file.flag(false), |file, _| indices(file.chunk(0x8100).floats(&[9.0]).chunk(0x8120)))
    }
}

#[test]
fn every_version_and_byte_order_gives_the_mesh_that_xml_does() {
    let job = Job::new(&[("xml.mesh.xml", &quad(&["BaseWhite"]))]);
    for version in ["v1.40", "v1.41", "v1.8", "v1.100"] {
        for big_endian in [false, true] {
            let file = with_levels(Binary::new(version, big_endian).quad("BaseWhite"), version);
            job.write(&format!("{version}-{big_endian}.mesh"), file.end());
        }
    }
    let ran = job.import("from").exits(0);
    assert_eq!(ran.stderr.matches("3 levels of detail").count(), 8);
    let (models, expected) = (job.listing("models"), job.model("xml"));
    assert_eq!(models.len(), 9);
    assert_eq!(expected.floats(Semantic::Positions), CORNERS.map(|corner| corner.0).as_flattened());
    assert_eq!(expected.floats(Semantic::TexCoords(0)), CORNERS.map(|corner| corner.1).as_flattened());
    for file in models {
        assert_eq!(job.model(file.trim_end_matches(".glb")).0.blob, expected.0.blob, "{file}");
    }
    job.check();
}

#[test]
fn packed_numbers_are_unpacked() {
    let job = Job::new(&[("a.material", &material("Painted", "diffuse vertexcolour"))]);
    for big_endian in [false, true] {
        let start = |elements: &[[u16; 3]]| {
            Binary::new("v1.100", big_endian).submesh("Painted", &[0, 0, 0]).geometry(1, 20, elements)
        };
        let halves = start(&[[39, 1, 0], [35, 4, 8], [10, 5, 12], [33, 7, 16]]).shorts(&[0x3c00, 0xc000, 0x3800, 0]);
        job.write("halves.mesh", halves.longs(&[0x201 << 10, 0xffff_0000]).shorts(&[65535, 0]).end());
        let shorts = start(&[[8, 1, 0], [11, 5, 8], [12, 7, 12]]).shorts(&[3, -4i16 as u16, 5, 0]);
        job.write("shorts.mesh", shorts.longs(&[0xffff_0000]).number(&0.25f64.to_le_bytes()).end());
        job.import("from").exits(0);

        let (halves, shorts) = (job.model("halves"), job.model("shorts"));
        assert_eq!(halves.floats(Semantic::Positions), [1.0, -2.0, 0.5]);
        assert_eq!(halves.floats(Semantic::Normals), [0.0, -1.0, 0.0]);
        assert_eq!(halves.floats(Semantic::Colors(0)), [1.0, 0.0, 0.0, 1.0]);
        assert_eq!(halves.floats(Semantic::TexCoords(0)), [1.0, 0.0]);
        assert_eq!(shorts.floats(Semantic::Positions), [3.0, -4.0, 5.0]);
        assert_eq!(shorts.floats(Semantic::Colors(0)), [0.0, 0.0, 1.0, 1.0]);
        assert_eq!(shorts.floats(Semantic::TexCoords(0)), [0.25, 0.0]);
        assert_eq!(job.listing("models").len(), 2, "the byte order changed a model");
    }
}

#[test]
fn strips_and_fans_keep_their_shape() {
    let strip = quad(&["BaseWhite"]).replace("<submesh ", "<submesh operationtype=\"triangle_strip\" ");
    let job = Job::new(&[("strip.mesh.xml", &strip.replace(r#"v1="0" v2="2" v3="3""#, r#"v1="3""#))]);
    job.write("fan.mesh", Binary::new("v1.8", false).quad("BaseWhite").chunk(0x4010).shorts(&[6]).end());
    assert_says(&job.import("from").exits(0).stdout, &["XML: 1 submesh, 4 vertices, 2 triangles"]);
    assert_eq!(job.model("strip").primitives()[0].mode(), Mode::TriangleStrip);
    assert_eq!(job.model("fan").primitives()[0].mode(), Mode::TriangleFan);
}

#[test]
fn submeshes_take_only_the_shared_vertices_that_they_use() {
    let halves = quad(&["A", "B"]).replacen(r#"<face v1="0" v2="1" v3="2"/>"#, "", 1);
    let job = Job::new(&[("halves.mesh.xml", &halves)]);
    job.import("from").exits(0);
    let expected = [0, 2, 3, 0, 1, 2, 3].map(|index| CORNERS[index].0);
    assert_eq!(job.model("halves").floats(Semantic::Positions), expected.as_flattened());
}

#[test]
fn faults_are_named() {
    let job = Job::new(&[
        ("index.mesh.xml", &quad(&["A"]).replace("v3=\"3\"", "v3=\"4\"")),
        ("comma.mesh.xml", &quad(&["A"]).replace("x=\"-1\"", "x=\"-1,5\"")),
        ("uneven.mesh.xml", &quad(&["A"]).replacen("<texcoord u=\"0\" v=\"1\"/>", "", 1)),
        ("text.mesh", "hello"),
    ]);
    job.write("next.mesh", Binary::new("v2.1 R2", false).end());
    job.write("old.mesh", Binary::new("v1.30", false).end());
    job.write("huge.mesh", Binary::new("v1.8", false).chunk(0x4000).text("A").flag(true).longs(&[u32::MAX]).end());
    let expected = [
        "index.mesh.xml: submesh 0 uses vertex 4, but has only 4",
        "comma.mesh.xml:3: <position>: x is \"-1,5\"; expected a number such as -1.5",
        "uneven.mesh.xml:2: <sharedgeometry>: it has 4 positions but 3 texture coordinates",
        "text.mesh: this is not an Ogre mesh",
        "next.mesh: this is an Ogre-Next mesh, [MeshSerializer_v2.1 R2]",
        "old.mesh: this mesh is [MeshSerializer_v1.30]",
        "huge.mesh: the mesh is cut short or damaged at byte 31: 8589934590 bytes are needed",
    ];
    assert_says(&job.import("from").exits(1).stderr, &expected);
    assert!(!job.path("pack").exists());
}
