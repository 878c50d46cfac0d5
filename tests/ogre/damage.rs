//! Cut and hostile files. A panic would give status 101, and so large an allocation an abort.

use std::fs;

use crate::common::assert_says;
use crate::ogre::support::{Binary, Job, dds, material, quad, tga};

fn originals() -> Vec<(&'static str, Vec<u8>)> {
    let levels = |file: Binary| file.chunk(0x8000).text("d").shorts(&[2]).chunk(0x8120).longs(&[0, 3, 0, 1]);
    vec![
        ("mesh", levels(Binary::new("v1.100", false).quad("Base").quad("Base")).end()),
        ("mesh", Binary::new("v1.41", true).quad("Base").chunk(0x4010).shorts(&[5]).end()),
        ("mesh.xml", quad(&["Base", "Base"]).trim().into()),
        ("scene", "<scene><nodes><node name='a'><position x='1' y='2' z='3'/></node></nodes></scene>".into()),
        ("dds", dds(8, Some(b"DXT5"), &[0x5a; 64])),
        ("dds", dds(2, None, &[7; 16])),
        ("tga", tga(10, &[0x82, 1, 2, 3, 0x00, 4, 5, 6])),
    ]
}

#[test]
fn a_file_cut_anywhere_is_an_error() {
    let (job, mut names) = (Job::new(&[]), Vec::new());
    let script = ("material", material("A", "diffuse 1 1 1 /* red */").trim().into());
    for (number, (extension, bytes)) in originals().into_iter().chain([script]).enumerate() {
        for length in 1..bytes.len() {
            names.push(format!("{number}-{length}.{extension}"));
            job.add(&names[names.len() - 1], &bytes[..length]);
        }
    }
    let stderr = job.import_within_limits().exits(1).stderr;
    names
        .iter()
        .for_each(|name| assert!(stderr.contains(&format!("error: from/{name}:")), "{name} was taken as whole"));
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
    assert_says(&job.import_within_limits().exits(1).stderr, &expected);
}
