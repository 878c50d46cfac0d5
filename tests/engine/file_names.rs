//! Names of files as other systems store them, and several versions of one mod.

use std::io::Write;

use crate::common::{Pack, assert_says};

const SPELLINGS: [&str; 2] = ["caf\u{e9}", "cafe\u{301}"];

#[test]
fn an_accent_is_found_whether_it_is_stored_as_one_character_or_two() {
    for (stored, typed) in SPELLINGS.into_iter().flat_map(|stored| SPELLINGS.map(|typed| (stored, typed))) {
        let main = format!("return {{ start = function() print(require('{typed}').fields.price) end }}");
        let pack = Pack::new(&[
            (&format!("prefabs/{stored}.toml"), &format!("behaviours = ['{typed}']")),
            (&format!("scripts/{stored}.lua"), "return { fields = { price = 3 } }"),
            ("scenes/main.toml", &format!("entities.shop.prefab = '{typed}'")),
            ("scripts/main.lua", &main),
        ]);
        let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
        let merged = format!("behaviours.'{typed}'.price = 4");
        for (path, text) in [("pack.toml", "name = 'm'"), (&format!("prefabs/{typed}.toml"), &merged)] {
            zip.start_file(path, zip::write::SimpleFileOptions::default()).unwrap();
            zip.write_all(text.as_bytes()).unwrap();
        }
        pack.write("mods/m.zip", zip.finish().unwrap().into_inner());
        let mut play = pack.play();
        assert_eq!(play.clean().printed(), ["3"]);
        assert_eq!(play.eval("world.find('shop').price"), "4");
    }
}

#[test]
fn the_newest_version_of_a_mod_plays_whatever_its_folder_is_called() {
    for versions in [["1.9", "1.10", "1.2"], ["1.10", "1.9", "1.2"], ["1.2", "1.9", "1.10"]] {
        let lister =
            "return { start = function() game.list_mods() end, on_signal = function(_, _, mods) print(#mods) end }";
        let pack = Pack::new(&[("scripts/main.lua", lister)]);
        for (folder, version) in ["a", "b", "c"].into_iter().zip(versions) {
            pack.write(&format!("mods/{folder}/pack.toml"), format!("name = 'night'\nversion = '{version}'"));
        }
        assert_says(&pack.tallow("check", &[]).exits(0).stdout, &["night 1.10.0", "warnings: 2"]);
        assert_eq!(pack.play().ticks(2).printed(), ["1"]);
    }
}

#[test]
fn a_script_that_notepad_saved_as_text_is_warned_of() {
    let pack = Pack::new(&[("scripts/main.lua.txt", "return {}"), ("notes.txt", "")]);
    pack.play().one_diagnostic(&["warning", "scripts/main.lua.txt"]);
}
