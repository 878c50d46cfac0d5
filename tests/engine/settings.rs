//! The player's settings: a damaged `settings.toml`, and their place outside the hash.

use std::fs;

use tallow::input::Input;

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
        (0, b"subtitles = true"),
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
        play.one_diagnostic(&["warning", "settings.toml", "line "]).eval("settings.change({ effects = 50 })");
        assert_eq!(fs::read(pack.beside("saves/settings.toml.damaged")).unwrap(), text);
        assert_eq!(pack.play().ticks(2).clean().printed(), ["true\t0.5\tk"], "{shown}");
    }
}

#[test]
fn a_header_without_its_bracket_keeps_its_keys() {
    let pack = game(GOOD.join("\n").replace("[mods]", "[mods").as_bytes());
    assert_eq!(pack.play().ticks(2).one_diagnostic(&["line 8"]).printed(), ["true\t0.5\tk"]);
}

#[test]
fn players_with_other_volumes_keys_and_frame_caps_have_the_same_hash() {
    let main = "return { fields = { dashes = 0 }, update = function(self) if input.pressed('dash') then self.dashes += 1 end end }";
    let [usual, other] =
        [(); 2].map(|()| Pack::new(&[("scripts/main.lua", main), ("input.toml", "actions.dash = ['j']")]));
    fs::create_dir(other.beside("saves")).unwrap();
    fs::write(other.beside("saves/settings.toml"), "[volumes]\nmusic = 0.25\n[bindings]\ndash = ['k']").unwrap();
    let (mut usual, mut other) = (usual.play(), other.play());
    other.eval("input.set_frame_cap(144)");
    assert_eq!(usual.ticks(1).hash(), other.ticks(1).hash());
    assert_eq!(other.eval("audio.volume('music'), input.frame_cap"), "0.25, 144");
    assert_eq!(usual.input(Input::press("j")).hash(), other.input(Input::press("k")).hash());
    assert_ne!(usual.input(Input::release("j")).hash(), other.ticks(1).hash());
}

#[test]
fn a_binding_made_in_the_console_of_a_rewound_game_is_part_of_its_history() {
    let pack = Pack::new(&[]);
    let mut play = pack.play();
    play.ticks(20).game.seek(10);
    play.eval("input.bind('jump', { 'k' })");
    play.ticks(5).game.seek(12);
    assert_eq!(play.eval("input.bindings('jump')[1]"), "\"k\"");
}
