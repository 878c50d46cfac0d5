//! The stack of packs: order, dependencies, merging, zips, and what `check` says.

use std::fs;
use std::io::{Cursor, Write};

use zip::write::SimpleFileOptions;

use crate::common::{Pack, Play, assert_says};
use crate::engine::fixtures::with_script;

const LAMP: &str = "[entities.lamp]\ntags = ['old']\nlight = { brightness = 2, range = 5 }\n\n[entities.rock]\n";

fn add_mod(pack: &Pack, name: &str, manifest: &str, files: &[(&str, &str)]) {
    pack.write(&format!("mods/{name}/pack.toml"), format!("name = '{name}'\n{manifest}"));
    files.iter().for_each(|(path, text)| pack.write(&format!("mods/{name}/{path}"), text));
}

pub fn zipped(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (path, bytes) in files {
        zip.start_file(*path, SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[test]
fn mods_merge_key_by_key_and_check_says_who_changed_what() {
    let pack = Pack::new(&[("scenes/main.toml", LAMP)]);
    add_mod(&pack, "bright", "", &[("scenes/main.toml", "entities.lamp.light.brightness = 3\n[entities.moth]")]);
    let later = "entities.rock = '!remove'\n[entities.lamp]\ntags = '!remove'\nlight.brightness = 4";
    add_mod(&pack, "tidy", "", &[("scenes/main.toml", later)]);
    let lamp = "local l = world.find('lamp') return l.light.brightness, l.light.range, l.tags";
    assert_eq!(pack.play().clean().eval(lamp), "4, 5, {}");
    assert_eq!(pack.play().eval("world.find('rock'), world.find('moth') ~= nil"), "nil, true");
    let report = pack.tallow("check", &[]).exits(0).stdout;
    assert_says(
        &report,
        &["game 1.0.0, bright 0.0.0, tidy 0.0.0", "bright adds entities.moth", "tidy removes entities.rock"],
    );
    assert_says(&report, &["tidy changes entities.lamp.light.brightness in scenes/main.toml: 3 (from bright) -> 4"]);
}

#[test]
fn two_mods_wrap_one_script_in_a_chain() {
    let pack = with_script("local T = { fields = { base = 1 } } function T:say() return 'base' end return T");
    for name in ["first", "second"] {
        let wrapper = format!(
            "local T, base = extend('thing') T.fields = {{ {name} = true }}
             function T:say() return base.say(self) .. ' {name}' end return T"
        );
        add_mod(&pack, name, "", &[("scripts/thing.lua", &wrapper)]);
    }
    let said = pack.play().clean().eval("local t = world.find('thing') return t:say(), t.base, t.first, t.second");
    assert_eq!(said, "\"base first second\", 1, true, true");
    assert_says(&pack.tallow("check", &[]).exits(0).stdout, &["second wraps scripts/thing.lua of first"]);
}

#[test]
fn load_order_and_hash_do_not_depend_on_the_order_of_installing() {
    let mods =
        [("alder", "depends.yew = '1'"), ("birch", "depends.alder = '*'"), ("cedar", ""), ("yew", ""), ("zelkova", "")];
    let main =
        "return { start = function(self) print('NAME') end, update = function(self) self.roll = math.random() end }";
    let played = [[0, 1, 2, 3, 4], [4, 3, 2, 1, 0], [2, 0, 4, 1, 3]].map(|order| {
        let pack = Pack::new(&[]);
        for (name, depends) in order.map(|index| mods[index]) {
            add_mod(
                &pack,
                name,
                &format!("version = '1.2'\n{depends}"),
                &[("scripts/main.lua", &main.replace("NAME", name))],
            );
        }
        let mut play = pack.play();
        (play.ticks(100).clean().printed(), play.hash())
    });
    assert_eq!(played[0].0, ["cedar", "yew", "alder", "birch", "zelkova"]);
    assert!(played[0] == played[1] && played[0] == played[2]);
}

#[test]
fn a_mod_with_unmet_needs_is_left_out_and_told_why() {
    for (manifest, why) in [
        ("depends.game = '>=2'", "pack.toml:2: depends.game: needs game >=2, but version 1.0.0 is installed"),
        ("depends.harbour = '1'", "it is not installed"),
        ("depends.needy = '*'", "depend on each other"),
        ("format = 2\nnovelty = true", "format 2 needs a newer Tallow"),
        ("version = 1.10", "expected a version in quotes"),
    ] {
        let pack = Pack::new(&[]);
        add_mod(&pack, "needy", manifest, &[("scenes/main.toml", "[entities.extra]")]);
        assert_eq!(pack.play().one_diagnostic(&[why]).eval("world.find('extra')"), "nil");
    }
}

#[test]
fn a_mod_that_is_broken_from_the_start_leaves_the_game_as_it_was() {
    for (path, text) in [
        ("scenes/main.toml", "[entities.lamp"),
        ("scenes/main.toml", "entities.lamp.light.range = 'far'"),
        ("scripts/thing.lua", "return {"),
        ("scripts/thing.lua", "error('no')"),
    ] {
        let pack = with_script("return { fields = { works = true } }");
        pack.write("scenes/main.toml", format!("{LAMP}behaviours = ['thing']"));
        add_mod(&pack, "broken", "", &[(path, text)]);
        let mut play = pack.play();
        play.one_diagnostic(&[&format!("[broken] {path}:1")]);
        assert_eq!(play.eval("world.find('lamp').light.range, world.find('rock').works"), "5, true");
    }
}

#[test]
fn games_and_mods_can_be_zips_of_the_folder_or_of_its_contents() {
    let pack = Pack::new(&[]);
    let game = zipped(&[("My Game/pack.toml", b"name = 'zipped'"), ("My Game/scenes/main.toml", LAMP.as_bytes())]);
    fs::write(pack.root().join("game.zip"), game).unwrap();
    let files: [(&str, &[u8]); 2] =
        [("pack.toml", b"name = 'far'"), ("scenes\\main.toml", b"entities.lamp.light.range = 9")];
    pack.write("mods/far.ZIP", zipped(&files));
    let mut options = pack.options();
    options.layout.game = Some(pack.root().join("game.zip"));
    assert_eq!(Play::open(options).clean().eval("world.find('lamp').light.range"), "9");
}

#[test]
fn a_zip_that_leads_outside_or_inflates_too_far_is_refused() {
    let manifest: (&str, &[u8]) = ("pack.toml", b"name = 'bad'");
    let mut huge = zipped(&[manifest, ("scripts/big.lua", b"-- small")]);
    // The last entry of the central directory states its unpacked size 24 bytes in.
    let entry = huge.windows(4).rposition(|bytes| bytes == b"PK\x01\x02").unwrap();
    huge[entry + 24..entry + 28].copy_from_slice(&3_000_000_000u32.to_le_bytes());
    for (zip, why) in [
        (zipped(&[manifest, ("../../escape.lua", b"return 1")]), "a path inside the pack"),
        (huge, "a pack may have 1024 MB"),
        (b"PK not really".to_vec(), "zip that can be read"),
    ] {
        let pack = Pack::new(&[("scenes/main.toml", LAMP)]);
        pack.write("mods/bad.zip", zip);
        assert_eq!(pack.play().one_diagnostic(&["bad.zip", why]).eval("world.find('lamp').light.range"), "5");
    }
}

#[cfg(unix)]
#[test]
fn a_link_out_of_the_pack_is_not_followed() {
    let pack = with_script("return {}");
    fs::write(pack.beside("secret.lua"), "return 'secret'").unwrap();
    std::os::unix::fs::symlink(pack.beside("secret.lua"), pack.root().join("scripts/link.lua")).unwrap();
    assert_says(
        &pack.play().one_diagnostic(&["scripts/link.lua", "inside the pack"]).error_of("require('link')"),
        &["unknown"],
    );
}

#[test]
fn a_mod_that_is_given_as_a_game_is_told_how_to_name_its_game() {
    let pack = Pack::new(&[]);
    fs::remove_dir_all(pack.root().join("scenes")).unwrap();
    assert_says(&pack.tallow("check", &[]).exits(1).stderr, &["there is no scenes/main.toml", "--mod"]);
    pack.play().one_diagnostic(&["there is no scenes/main.toml", "--mod"]);
}

#[test]
fn what_a_mod_changes_in_the_settings_outlasts_it() {
    let main = "return { update = function()
        for level = 1, if input.pressed('jump') then 300 else 0 do settings.change({ effects = level }) end end }";
    let pack = Pack::new(&[("mods/menu/pack.toml", "name = 'menu'"), ("mods/menu/scripts/main.lua", main)]);
    pack.play().input(tallow::input::Input::press("space")).clean();
    fs::remove_dir_all(pack.root().join("mods")).unwrap();
    pack.write("scripts/main.lua", "return { on_signal = function(_, _, chosen) print(chosen.effects) end }");
    let mut play = pack.play();
    play.eval("settings.read()");
    assert_eq!(play.ticks(1).clean().printed(), ["300"]);
}

#[test]
fn resource_folders_are_searched_after_the_root() {
    let pack = Pack::new(&[("pack.toml", "name = 'game'\nresources = ['Art/rocks']"), ("art/rocks/notes.txt", "")]);
    for (path, width) in [("art/rocks/flint.png", 1), ("art/rocks/slate.png", 2), ("slate.png", 3), ("art/far.png", 4)]
    {
        image::RgbaImage::new(width, 1).save(pack.root().join(path)).unwrap();
    }
    let assets = pack.play().clean().game.simulation().loaded().assets.clone();
    let width = |name| assets.named::<tallow::asset::Image>(name).map(|image| image.size().x);
    assert_eq!(["flint.png", "slate", "far.png"].map(width), [Some(1), Some(3), None]);
}

#[test]
fn files_mean_the_same_however_they_were_saved_or_typed() {
    let scene = "[entities.a]\nprefab = 'props/lamp'\nposition = [1.0, 2.0, 3.0]\nlight.kind = 'spot'\n";
    let script = "return { fields = { note = [[a\nb]] } }\n";
    let files = |scene: &str| {
        [
            ("scenes/main.toml", scene.to_owned()),
            ("prefabs/props/lamp.toml", "behaviours = ['tag']".into()),
            ("scripts/tag.lua", script.into()),
        ]
    };
    let hash = |scene: &str, path: fn(&str) -> String, bytes: fn(&str) -> Vec<u8>| {
        let pack = Pack::new(&[]);
        fs::remove_dir_all(pack.root().join("scenes")).unwrap();
        files(scene).iter().for_each(|(name, text)| pack.write(&path(name), bytes(text)));
        pack.play().clean().hash()
    };
    let plain: fn(&str) -> Vec<u8> = |text| text.into();
    let clean = hash(scene, str::to_owned, plain);
    assert_eq!(hash(scene, str::to_owned, |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into()), clean);
    assert_eq!(
        hash(scene, str::to_owned, |text| format!("\u{feff}{text}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect()),
        clean
    );
    assert_eq!(hash(scene, str::to_uppercase, plain), clean);
    assert_eq!(
        hash(
            &scene.replace(".0", "").replace("spot", "Spot").replace("props/lamp", "Props\\Lamp"),
            str::to_owned,
            plain
        ),
        clean
    );
}

#[test]
fn check_names_the_file_the_line_what_was_given_and_what_is_allowed() {
    let cases: &[(&str, &str, &[&str])] = &[
        ("scenes/a.toml", "[entities.a]\nlihgt = {}", &[":2:", "unknown key \"lihgt\"", "did you mean \"light\"?"]),
        ("scenes/b.toml", "[entities.a]\n\nposition = [1, 2]", &[":3:", "three finite numbers", "got [1, 2]"]),
        ("scenes/c.toml", "[entities.a]\nparent = 'nobody'", &[":2:", "unknown entity \"nobody\"", "allowed: a"]),
        ("scenes/d.toml", "[entities.a]\nparent = 'b'\n[entities.b]\nparent = 'a'", &[":2:", "loop"]),
        ("scenes/e.toml", "[entities.a]\nbehaviours.thing.sped = 1", &[":2:", "did you mean \"speed\"?"]),
        ("scenes/f.toml", "[entities.a]\nbehaviours.thing.speed = 'x'", &[":2:", "expected a number, got \"x\""]),
        ("scenes/g.toml", "[entities.a]\nbehaviours.ghost = {}", &[":2:", "unknown script \"ghost\""]),
        ("scenes/h.toml", "[entities.a]\nmesh.model = 'gone.glb'", &[":2:", "unknown model \"gone.glb\""]),
        ("scenes/i.toml", "[entities.a]\nposition = [nan, 0, 0]", &[":2:", "finite"]),
        ("prefabs/loop.toml", "[entities.a]\nprefab = 'loop'\n[entities.b]\nprefab = 'loop'", &["contains itself"]),
        ("components/hp.toml", "[fields]\nhp = { default = 5, max = 3 }", &[":2:", "got 5"]),
        ("scripts/a.lua", "local x = \nreturn", &[":2:", "Expected identifier"]),
        ("scripts/b.lua", "return { f = function()\nworld.spawn('nothing') end }", &[":2:", "unknown prefab"]),
        ("scripts/c.lua", "\nworld.find('x')", &[":2:", "not available while a file loads"]),
        (
            "scripts/e.lua",
            "local function t() wait() end\nlocal function u() t() wait() end",
            &[":2:", "warning", "start("],
        ),
        ("scripts/f.lua", "return require('f')", &[":1:", "circle"]),
        ("prefab/x.toml", "", &["warning", "did you mean \"prefabs\"?"]),
    ];
    let pack = with_script("return { fields = { speed = 1 }, start = function() print('ran') end }");
    cases.iter().for_each(|(path, text, _)| pack.write(path, text));
    let ran = pack.tallow("check", &[]).exits(1);
    for (path, _, parts) in cases {
        let line = ran.stderr.lines().find(|line| line.contains(&format!("[game] {path}")));
        assert_says(line.unwrap_or_else(|| panic!("nothing about {path} in:\n{}", ran.stderr)), parts);
    }
    assert!(!ran.stdout.contains("ran"));
}

#[test]
fn prefabs_that_multiply_without_end_are_refused() {
    let pack =
        Pack::new(&[("prefabs/p0.toml", "tags = ['leaf']"), ("scenes/main.toml", "[entities.a]\nprefab = 'p2'")]);
    for level in 1..=2 {
        let copies: String = (0..500).map(|copy| format!("entities.c{copy}.prefab = 'p{}'\n", level - 1)).collect();
        pack.write(&format!("prefabs/p{level}.toml"), copies);
    }
    assert_says(&pack.play().diagnostics()[0], &["at most 200000 entities"]);
}
