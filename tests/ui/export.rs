use std::fs;
use std::path::Path;
use std::process::Command;

use crate::common::{Display, Pack, Ran, assert_says, in_repository};

const MAIN: &str = "local Main = {}
function Main:start() print(require('greeting').text, world.find('menu').page == '') end
return Main";

fn game() -> Pack {
    Pack::new(&[
        ("pack.toml", "name = 'harbour'\nversion = '2.0'"),
        ("scenes/main.toml", "entities.menu.prefab = 'pause_menu'"),
        ("scripts/main.lua", MAIN),
        ("scripts/greeting.lua", "return { text = 'ahoy' }"),
        ("tests/any.lua", "return {}"),
        ("art/source.psd", "layers"),
        ("mods/extra/pack.toml", "name = 'extra'"),
        ("mods/extra/scripts/main.lua", "return { start = function() print('extra') end }"),
    ])
}

/// With nothing of the environment, and from a folder that has nothing to do with it.
fn run_exported(folder: &Path, home: &Path) -> Ran {
    let mut program = Command::new(folder.join("harbour"));
    program.args(["run", "--headless", "--ticks", "2"]).env_clear().env("HOME", home).current_dir(home);
    Ran::of(program).exits(0)
}

#[test]
fn an_exported_game_runs_from_another_folder_and_takes_a_mod_dropped_beside_it() {
    let (pack, home) = (game(), tempfile::tempdir().unwrap());
    pack.tallow("export", &["--out", "out"]).exits(0);
    let moved = home.path().join("My Games/Hafen ü");
    fs::create_dir(moved.parent().unwrap()).unwrap();
    fs::rename(pack.beside("out"), &moved).unwrap();
    drop(pack);
    assert_eq!(run_exported(&moved, home.path()).stdout, "ahoy\ttrue\nextra\n");

    let dropped = moved.join("mods/polite");
    fs::create_dir_all(dropped.join("scripts")).unwrap();
    fs::write(dropped.join("pack.toml"), "name = 'polite'").unwrap();
    fs::write(dropped.join("scripts/greeting.lua"), "return { text = 'good day' }").unwrap();
    assert_eq!(run_exported(&moved, home.path()).stdout, "good day\ttrue\nextra\n");
}

/// A stand-in for the program, which is large.
fn export_small(pack: &Pack, out: &str) -> Ran {
    fs::write(pack.beside("tallow.exe"), "another system's").unwrap();
    pack.tallow("export", &["--out", out, "--program", "tallow.exe"])
}

#[test]
fn an_export_holds_what_play_needs_and_is_the_same_each_time() {
    let pack = game();
    export_small(&pack, "out").exits(0);
    assert_eq!(fs::read_to_string(pack.beside("out/harbour.exe")).unwrap(), "another system's");
    let first = fs::read(pack.beside("out/game.zip")).unwrap();
    let mut zip = zip::ZipArchive::new(std::io::Cursor::new(&first)).unwrap();
    let names: Vec<_> = (0..zip.len()).map(|index| zip.by_index(index).unwrap().name().unwrap().to_string()).collect();
    assert_eq!(names, ["pack.toml", "scenes/main.toml", "scripts/greeting.lua", "scripts/main.lua"]);

    fs::write(pack.beside("out/readme.txt"), "mine").unwrap();
    export_small(&pack, "out").exits(0);
    assert_eq!(fs::read(pack.beside("out/game.zip")).unwrap(), first);
    assert!(pack.beside("out/readme.txt").exists());
}

#[test]
fn a_broken_game_and_a_folder_that_is_in_use_are_refused() {
    let pack = game();
    assert_says(&export_small(&pack, "game/build/out").exits(1).stderr, &["inside the pack"]);
    assert_says(&export_small(&pack, ".").exits(1).stderr, &["other files"]);
    pack.write("scripts/greeting.lua", "return {");
    assert_says(&export_small(&pack, "out").exits(1).stderr, &["scripts/greeting.lua", "nothing is exported"]);
    assert!(!pack.beside("out").exists() && !pack.root().join("build").exists());
}

#[test]
fn an_export_has_a_notice_for_each_library_and_font_in_the_program() {
    let pack = game();
    export_small(&pack, "out").exits(0);
    let notices = fs::read_to_string(pack.beside("out/THIRD-PARTY.txt")).unwrap();
    assert_says(&notices, &["Roblox Corporation", "UBUNTU FONT LICENCE", "SIL OPEN FONT LICENSE", "the font Hack"]);

    let mut tree = Command::new(env!("CARGO"));
    tree.args(["tree", "--frozen", "--edges=normal,no-proc-macro", "--prefix=none"]).current_dir(in_repository(""));
    let tree = Ran::of(tree).exits(0).stdout;
    let libraries: Vec<_> = tree.lines().skip(1).filter_map(|line| line.split(" (").next()).collect();
    assert!(libraries.len() > 50, "{tree}");
    for library in libraries {
        assert!(notices.contains(&format!("\n{library} (")), "{library} is missing: run tools/generate/notices.py");
    }
}

#[test]
fn the_developer_keys_are_off_in_an_export_alone() {
    let (pack, display) = (game(), Display::start());
    let quitter = "return { update = function()
        if game.tick == 2 then print('under way') elseif input.pressed('jump') then game.quit() end
    end }";
    pack.write("scripts/main.lua", quitter);
    pack.tallow("export", &["--out", "out"]).exits(0);
    for (named, keys, saves) in [(&[][..], &["F5", "F6", "grave", "F12"][..], 0), (&["game.zip"], &["F5"], 1)] {
        let mut program = Command::new(pack.beside("out/harbour"));
        program.arg("run").args(named).args(["--size", "160x120", "--saves", "saves"]).current_dir(pack.beside("out"));
        let mut game = display.open(program);
        game.wait_for("under way");
        display.xdotool(&[&["key"], keys, &["space"]].concat());
        assert_eq!((game.finish(), game.count("saved the slot")), (Some(0), saves));
    }
}
