//! A damaged `settings.toml`.

use std::fs;

use crate::common::Pack;

fn game(settings: &[u8]) -> Pack {
    let main = "return { start = function() settings.read() end,
        on_signal = function(_, _, data) print(data.invert_y, data.volumes.music, data.bindings.jump[2]) end }";
    let pack = Pack::new(&[
        ("scripts/main.lua", main),
        ("mods/off/pack.toml", "name = 'off'"),
        ("mods/off/scripts/main.lua", "return { start = function() print('the mod runs') end }"),
    ]);
    fs::create_dir(pack.beside("saves")).unwrap();
    fs::write(pack.beside("saves/settings.toml"), settings).unwrap();
    pack
}

const GOOD: [&str; 8] =
    ["invert_y = true", "[volumes]", "music = 0.5", "[bindings]", "jump = [\n'j',\n'k']", "[mods]", "off = false", ""];

#[test]
fn one_bad_line_costs_that_line_alone() {
    for (before, bad) in [
        (0, &b"sensitivity = 101"[..]),
        (0, b"fullscreen = true"),
        (0, b"effects = \"unclosed"),
        (0, b"\0\xfe\0"),
        (1, b"invert_y = 7"),
        (2, b"musik = 1"),
        (2, b"master = 11"),
        (4, b"use = ['no such key']"),
        (4, b"use = ['e',"),
        (6, b"other = 'no'"),
        (7, b"cut = fa"),
        (7, b"[half"),
    ] {
        let text = [GOOD[..before].join("\n").as_bytes(), bad, GOOD[before..].join("\n").as_bytes()].join(&b'\n');
        let pack = game(&text);
        let mut play = pack.play();
        let shown = String::from_utf8_lossy(bad);
        assert_eq!(play.ticks(2).printed(), ["true\t0.5\tk"], "{shown}");
        play.one_problem(&["warning", "settings.toml", "line "]).eval("settings.change({ effects = 50 })");
        assert_eq!(fs::read(pack.beside("saves/settings.toml.damaged")).unwrap(), text);
        assert_eq!(pack.play().ticks(2).clean().printed(), ["true\t0.5\tk"], "{shown}");
    }
}

#[test]
fn a_header_without_its_bracket_keeps_its_keys() {
    let pack = game(GOOD.join("\n").replace("[mods]", "[mods").as_bytes());
    assert_eq!(pack.play().ticks(2).one_problem(&["line 8"]).printed(), ["true\t0.5\tk"]);
}
