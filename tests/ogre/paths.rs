//! Nothing is read from outside the folder being imported, or written outside the pack or over its files.

use std::fs;

use crate::common::assert_says;
use crate::ogre::support::{Job, material, png, quad};

fn textured(name: &str, texture: &str) -> String {
    material(name, &format!("texture_unit {{ texture \"{texture}\" }}"))
}

fn with_outside() -> Job {
    let job =
        Job::new(&[("../outside/far.mesh.xml", &quad(&["A"])), ("../outside/far.material", &material("Far", ""))]);
    job.write("../outside/far.png", png(1, &[[9; 4]]));
    job
}

#[test]
fn names_do_not_lead_out_of_the_folder() {
    let job = with_outside();
    let absolute = job.path("outside/far.png").display().to_string();
    let textures = ["../outside/far.png", r"..\outside\far.png", &absolute];
    let script: String = textures.iter().enumerate().map(|(n, path)| textured(&format!("m{n}"), path)).collect();
    job.write("a.material", format!("import * from \"../outside/far.material\"\nmaterial Heir : Far {{}}\n{script}"));
    job.write("a.scene", "<scene><nodes><node><entity meshFile='../outside/far.mesh.xml'/></node></nodes></scene>");
    let ran = job.import("from").exits(1);
    assert_eq!(ran.stderr.matches("not in the folders imported").count(), 4, "{}", ran.stderr);
    assert_says(&ran.stderr, &["its parent \"Far\" is in no script"]);
    assert_eq!(job.listing(""), ["materials", "pack.toml", "scenes"]);
}

#[cfg(unix)]
#[test]
fn links_do_not_lead_out_of_the_folder() {
    let job = with_outside();
    job.write("a.material", textured("A", "out.png") + &textured("B", "far.png") + &textured("C", "in.png"));
    job.write("art/near.png", png(1, &[[1; 4]]));
    let links = [
        ("../outside/far.png", "out.png"),
        ("../outside/far.mesh.xml", "out.mesh.xml"),
        ("../outside/far.material", "out.material"),
        ("../outside", "folder"),
        (".", "circle"),
        ("art/near.png", "in.png"),
    ];
    for (target, link) in links {
        std::os::unix::fs::symlink(target, job.path("from").join(link)).unwrap();
    }
    let ran = job.import("from").exits(1);
    assert_eq!(ran.stderr.matches("a link that leads outside").count(), 3, "{}", ran.stderr);
    assert_eq!(job.listing("textures"), ["in.png"]);
    assert_eq!(job.listing("materials"), ["A.toml", "B.toml", "C.toml"]);
    assert!(job.listing("models").is_empty());
}

#[test]
fn names_do_not_lead_out_of_the_pack() {
    let absolute = Job::new(&[]);
    let names = ["../../up", r"..\..\back", "..", "\"\"", "nul", &format!("{}", absolute.path("there").display())];
    let job = Job::new(&[("a.material", &names.map(|name| material(name, "")).concat())]);
    job.import("from").exits(0);
    assert_eq!(job.listing("materials").len(), names.len());
    assert_eq!(job.listing(".."), ["from", "pack"]);
    assert_eq!(job.listing(""), ["materials", "pack.toml", "scenes"]);
    assert_eq!(fs::read_dir(absolute.path("")).unwrap().count(), 0);
    job.check();
}

#[test]
fn files_with_one_name_stay_with_their_own_folders() {
    let job = Job::new(&[]);
    for (folder, shade) in [("a", 1), ("b", 2)] {
        job.write(&format!("{folder}/models/crate.mesh.xml"), quad(&["Wood"]));
        job.write(&format!("{folder}/scripts/all.material"), textured("Wood", "wood.png"));
        job.write(&format!("{folder}/art/Wood.PNG"), png(1, &[[shade; 4]]));
    }
    job.import("from").exits(0);
    assert_eq!(job.listing("models"), ["crate-2.glb", "crate.glb"]);
    assert_eq!(job.toml("materials/Wood-2.toml")["texture"].as_str(), Some("textures/Wood-2.png"));
    assert_eq!(job.bytes("textures/Wood-2.png"), png(1, &[[2; 4]]));
}

#[test]
fn the_standard_pack_keeps_its_names() {
    let job = Job::new(&[("character.mesh.xml", &quad(&["Brass"])), ("a.material", &material("Brass", ""))]);
    job.import("from").exits(0);
    assert_eq!([job.listing("models"), job.listing("materials")], [["character-2.glb"], ["Brass-2.toml"]]);
}

#[test]
fn importing_again_changes_nothing_and_keeps_edits() {
    let job = Job::new(&[("a.mesh.xml", &quad(&["A"])), ("a.material", &material("A", ""))]);
    job.import("from").exits(0);
    let manifest = job.bytes("pack.toml");
    assert_eq!(job.import("from").exits(0).stderr, "");
    assert_eq!((job.listing("materials").len(), job.listing("models").len(), job.bytes("pack.toml")), (1, 1, manifest));

    fs::write(job.path("pack/materials/A.toml"), "metal = 1").unwrap();
    assert_says(&job.import("from").exits(0).stderr, &["the pack has another materials/A.toml"]);
    job.assert_toml("materials/A.toml", "metal = 1");
    job.assert_toml("materials/A-2.toml", "roughness = 1");
}
