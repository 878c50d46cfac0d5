//! A group leaves one game as a pack and enters another.

use std::io::Write;

use tallow::game::Layout;
use tallow::internal::pack::Sources;
use tallow::internal::play::WindowEditor;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::common::{Pack, assert_says};
use crate::editor::driver::{EditorDriver, MAIN, read};

const SCENE: &str = "[entities.beacon]
position = [9, 0, 9]
mesh = { material = 'stone' }
body = { kind = 'fixed', material = 'stone' }
behaviours.blink = {}

[entities.bulb]
parent = 'beacon'
position = [0, 2, 0]
emitter = { type = 'sparks' }

[entities.other]
mesh = { material = 'unused' }
";
const BLINK: &str = "local rate = require('rate')
local Blink = {}
function Blink:start() print('blinks', rate.value, world.spawn('moth').name) end
return Blink";

/// The game that it comes from, with the pack beside it.
fn exported() -> Pack {
    let pack = Pack::new(&[
        (MAIN, SCENE),
        ("materials/stone.toml", "# Rough.\ntexture = 'art/rock.png'\n"),
        ("materials/unused.toml", "color = '#123'\n"),
        ("scripts/blink.lua", BLINK),
        ("scripts/rate.lua", "return { value = 3 }"),
        ("prefabs/moth.toml", "tags = ['moth']\n"),
        ("art/readme.txt", ""),
    ]);
    image::RgbaImage::new(2, 2).save(pack.root().join("art/rock.png")).unwrap();
    let mut driver = EditorDriver::on(&pack);
    assert!(driver.select("beacon").click(&["body", "mesh", "Group resources"]).shows("art/rock.png"));
    driver.click(&["Edit", "Export group…", "Export"]);
    assert_says(&driver.log(), &["exported 7 files"]);
    assert!(driver.click(&["Edit", "Export group…", "Export"]).shows("is already there"));
    pack
}

fn import<'a>(from: &Pack, into: &Pack) -> EditorDriver<'a> {
    let mut driver = EditorDriver::on(into);
    driver.click(&["File", "Import group…"]).enter(from.beside("beacon").to_str().unwrap());
    driver
}

#[test]
fn a_group_takes_what_it_needs_and_works_in_an_empty_game() {
    let (from, into) = (exported(), Pack::new(&[]));
    import(&from, &into).save();
    assert_eq!(read(&into, "materials/stone.toml"), read(&from, "materials/stone.toml"));
    assert!(!into.root().join("materials/unused.toml").exists() && !into.root().join("particles").exists());
    let mut play = into.play();
    assert_eq!(play.clean().printed(), ["blinks\t3\tmoth"]);
    assert_eq!(play.eval("world.find('bulb').parent.name"), "\"beacon\"");

    import(&from, &into).save();
    assert!(!into.root().join("prefabs/beacon_2.toml").exists(), "the same files are shared");
    assert_eq!(into.play().clean().printed().len(), 2);
}

#[test]
fn a_zip_of_a_group_is_imported_as_its_folder_is() {
    let from = exported();
    let layout = Layout::of(from.beside("beacon"));
    let files = crate::common::disk(layout).read(&mut Vec::new()).0.remove(Sources::GAME).unwrap();
    // People zip the folder as often as what is in it.
    for top in ["", "beacon/"] {
        let (into, path) = (Pack::new(&[]), from.beside("beacon.zip"));
        let mut zip = ZipWriter::new(std::fs::File::create(&path).unwrap());
        for file in files.values() {
            zip.start_file(format!("{top}{}", file.path), SimpleFileOptions::default()).unwrap();
            zip.write_all(&file.read().unwrap()).unwrap();
        }
        zip.finish().unwrap();
        EditorDriver::on(&into).click(&["File", "Import group…"]).enter(&format!("\"{}\"", path.display())).save();
        assert_eq!(into.play().clean().printed(), ["blinks\t3\tmoth"]);
        assert_eq!(read(&into, "materials/stone.toml"), read(&from, "materials/stone.toml"));
    }
    let into = Pack::new(&[]);
    std::fs::write(from.beside("beacon.zip"), "PK and no more").unwrap();
    let mut driver = EditorDriver::on(&into);
    driver.click(&["File", "Import group…"]).enter(from.beside("beacon.zip").to_str().unwrap());
    assert!(driver.shows("cannot import") && !driver.editor.has_unsaved_edits());
}

#[test]
fn names_that_clash_change_and_what_used_them_follows() {
    let own = [
        ("scripts/rate.lua", "return { value = 100 }"),
        ("scripts/blink.lua", BLINK),
        ("prefabs/moth.toml", "tags = ['giant']\n"),
        ("prefabs/beacon.toml", "light = {}\n"),
        ("materials/stone.toml", "# Rough.\ntexture = 'art/rock.png'\n"),
        ("art/readme.txt", ""),
    ];
    let (from, into) = (exported(), Pack::new(&own));
    image::RgbaImage::new(4, 4).save(into.root().join("art/rock.png")).unwrap();
    assert_says(&import(&from, &into).save().log(), &["scripts/rate.lua is taken; imported as scripts/rate_2.lua"]);
    own.iter().for_each(|(path, text)| assert_eq!(read(&into, path), *text));
    assert_eq!(read(&into, "materials/stone_2.toml"), "# Rough.\ntexture = 'art/rock_2.png'\n");
    let mut play = into.play();
    assert_eq!(play.clean().printed(), ["blinks\t3\tmoth_2"]);
    assert_eq!(play.eval("world.find('beacon_2').mesh.material"), "\"stone_2\"");
    assert_eq!(play.eval("world.find('beacon_2').body.material"), "\"stone\"");
}

#[test]
fn an_import_is_one_step_to_undo_and_what_is_no_pack_is_refused() {
    let (from, into) = (exported(), Pack::new(&[]));
    let mut driver = import(&from, &into);
    assert!(driver.editor.has_unsaved_edits());
    assert!(!driver.press("ctrl+z").editor.has_unsaved_edits());
    driver.click(&["File", "Import group…"]).enter(from.root().join("art").to_str().unwrap());
    assert!(driver.shows("cannot import") && !driver.editor.has_unsaved_edits());
}
