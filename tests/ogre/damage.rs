//! Cut, corrupted and hostile files. A panic would give status 101, and so large an allocation an abort.

use std::fs;
use std::process::Command;

use crate::common::{Ran, assert_says, samples};
use crate::support::{Binary, Job, dds, material, png, quad, tga};

/// Words that are trouble where a number, a name or a bracket was.
const TROUBLE: [&str; 12] = ["{", "}", "\"", "<", "/>", ":", "$a", "/*", "1e38", "-1", "nan", "4294967295"];

const SCRIPT: &str = "abstract pass P { scene_blend add }
    material Base { set $a \"1 0 0\" \n technique { pass X : P { diffuse $a \n alpha_rejection greater 9
    specular 1 1 1 9 \n texture_unit { texture a.png \n scale 2 2 \n rotate 9 } } } }
    material \"An heir\" : Base { technique { pass * { cull_hardware none } } } // done";

const SCENE: &str = r#"<scene ogreMaxVersion="2" upAxis="z"><environment><colourAmbient r="1" g="1" b="1"/>
    <fog mode="linear" start="1" end="9"/></environment><nodes><node name="a"><position x="1" y="2" z="3"/>
    <rotation qx="0" qy="1" qz="0" qw="1"/><scale x="1" y="2" z="1"/><entity meshFile="a.mesh"/><node name="b">
    <lookTarget nodeName="a"/><camera fov="1"><clipping near="1" far="9"/></camera><plane width="1" height="2"/>
    <light type="spot"><lightRange inner="1" outer="2"/><lightAttenuation range="9"/></light></node></node></nodes></scene>"#;

/// With a gigabyte of memory at most.
fn import_within_limits(job: &Job) -> Ran {
    let mut command = Command::new("sh");
    let line = "ulimit -d 1000000 && exec \"$0\" import from --into pack";
    command.args(["-c", line, env!("CARGO_BIN_EXE_tallow")]).current_dir(job.path(""));
    Ran::of(command).exits(1)
}

struct Random(u64);

impl Random {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % limit
    }

    fn mutate(&mut self, original: &[u8]) -> Vec<u8> {
        let mut bytes = original.to_vec();
        for _ in 0..=self.below(3) {
            // Half of the changes fall near the start, where the counts and sizes are.
            let reach = [bytes.len(), bytes.len().min(300)][self.below(2)];
            let at = self.below(reach);
            let (length, new) = match self.below(5) {
                0 => (1, vec![bytes[at] ^ 1 << self.below(8)]),
                1 => (4, [u32::MAX, 0x7fff_ffff, 0x00ff_ffff, 0][self.below(4)].to_le_bytes().into()),
                2 => (1 + self.below(8), vec![b' ']),
                3 => (0, bytes[self.below(bytes.len())..].iter().take(24).copied().collect()),
                _ => (1, TROUBLE[self.below(TROUBLE.len())].into()),
            };
            bytes.splice(at..bytes.len().min(at + length), new);
        }
        bytes
    }
}

fn originals() -> Vec<(&'static str, Vec<u8>)> {
    let levels = |file: Binary| file.chunk(0x8000).text("d").shorts(&[2]).chunk(0x8120).longs(&[0, 3, 0, 1]);
    vec![
        ("mesh", levels(Binary::new("v1.100", false).quad("Base").quad("Base")).end()),
        ("mesh", Binary::new("v1.41", true).quad("Base").chunk(0x4010).shorts(&[5]).end()),
        ("mesh.xml", quad(&["Base", "Base"]).trim().into()),
        ("scene", SCENE.into()),
        ("dds", dds(8, Some(b"DXT5"), &[0x5a; 64])),
        ("dds", dds(2, None, &[7; 16])),
        ("tga", tga(10, &[0x82, 1, 2, 3, 0x00, 4, 5, 6])),
    ]
}

/// A picture gets a material that names it.
fn add(job: &Job, name: &str, bytes: &[u8]) {
    job.write(name, bytes);
    if [".dds", ".tga", ".png"].iter().any(|ending| name.ends_with(ending)) {
        job.write(&format!("{name}.material"), material(name, &format!("texture_unit {{ texture {name} }}")));
    }
}

fn mutate_all(originals: &[(&str, Vec<u8>)], copies: usize, seed: u64) {
    let (job, mut random) = (Job::new(&[("a.mesh.xml", &quad(&["Base"]))]), Random(seed));
    job.write("a.png", png(1, &[[9; 4]]));
    for (number, (extension, bytes)) in originals.iter().enumerate() {
        (0..copies).for_each(|copy| add(&job, &format!("{number}-{copy}.{extension}"), &random.mutate(bytes)));
    }
    assert!(import_within_limits(&job).stderr.matches("error: ").count() > copies);
    job.check();
}

#[test]
fn a_file_cut_anywhere_is_an_error() {
    let (job, mut names) = (Job::new(&[]), Vec::new());
    let script = ("material", material("A", "diffuse 1 1 1 /* red */").trim().into());
    for (number, (extension, bytes)) in originals().into_iter().chain([script]).enumerate() {
        for length in 1..bytes.len() {
            names.push(format!("{number}-{length}.{extension}"));
            add(&job, &names[names.len() - 1], &bytes[..length]);
        }
    }
    let stderr = import_within_limits(&job).stderr;
    names
        .iter()
        .for_each(|name| assert!(stderr.contains(&format!("error: from/{name}:")), "{name} was taken as whole"));
}

#[test]
fn corrupted_files_give_errors_or_a_pack_that_checks() {
    let more = [("material", SCRIPT.into()), ("png", png(2, &[[9; 4]; 4]))];
    mutate_all(&[originals(), more.into()].concat(), 150, 1);
}

#[test]
fn corrupted_samples_give_errors_or_a_pack_that_checks() {
    let Some(folder) = samples("ogre") else { return };
    let files = [
        "mesh-1.40/ROOM_NX.mesh",
        "mesh-1.41-lod/Barrel01.mesh",
        "mesh-1.100-shared/RZR-002.mesh",
        "dotscene-blender/Cube.002.mesh.xml",
        "ogremax-level/SoccerField.scene",
        "material-import/glTF2_PBR.material",
    ];
    let extension =
        |file: &'static str| if file.ends_with(".xml") { "mesh.xml" } else { file.rsplit('.').next().unwrap() };
    mutate_all(&files.map(|file| (extension(file), fs::read(folder.join(file)).unwrap())), 30, 2);
}

#[test]
fn files_that_would_grow_without_bound_are_refused() {
    let doubling = |n: usize| format!("pass p{} {{ pass a : p{n} {{}} pass b : p{n} {{}} }}\n", n + 1);
    let bomb = format!("pass p0 {{}}\n{}material M {{ pass : p28 {{}} }}", String::from_iter((0..28).map(doubling)));
    let job = Job::new(&[
        ("bomb.material", &bomb),
        ("deep.material", &"a {".repeat(100_000)),
        ("deep.scene", &format!("<scene><nodes>{}", "<node>".repeat(100_000))),
    ]);
    job.write("many.mesh", Binary::new("v1.8", false).submesh("A", &[]).geometry(u32::MAX, 0, &[[2, 1, 0]]).end());
    job.write("thin.mesh", Binary::new("v1.8", false).submesh("A", &[]).geometry(9999, 0, &[[2, 1, 0]]).end());
    fs::File::create(job.path("from/vast.mesh")).unwrap().set_len(4 << 30).unwrap();
    let expected = [
        "with all that they inherit, the scripts exceed",
        "deep.material:1: blocks nest at most 16 deep",
        "deep.scene:1: a file has at most 4000000 elements, nested at most 128 deep",
        "at most 4096 submeshes and 3000000 vertices",
        "does not fit in a vertex of 0 bytes",
        "vast.mesh: this has 4096 MB; the limit is 128",
    ];
    assert_says(&import_within_limits(&job).stderr, &expected);
}
