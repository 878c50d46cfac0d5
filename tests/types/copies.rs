//! `tallow types`. It is `tools/lint-lua` that gives the results to Luau's own analyser.

use std::fs;

use super::{SCENE, lamp};
use crate::common::{Pack, Ran, assert_says, tallow};

#[test]
fn the_copies_keep_their_lines_and_gain_their_types() {
    let script = lamp("self.light.range = require('limits').range * game.tick");
    let pack =
        Pack::new(&[SCENE, ("scripts/lamp.lua", &script), ("scripts/limits.lua", "--!strict\nreturn { range = 1 }")]);
    let out = pack.beside("typed");
    pack.tallow("types", &["--out", out.to_str().unwrap()]).exits(0);
    let read = |path: &str| fs::read_to_string(out.join(path)).unwrap();
    let copy = read("game/scripts/lamp.luau");
    assert_eq!(copy.lines().count(), script.lines().count());
    assert_says(&copy, &["Lamp.update(self: Self_game_lamp, dt: number)", "require(\"../../game/scripts/limits\")"]);
    assert_says(
        &read("tallow.d.luau"),
        &["Self_game_lamp extends Entity", "[\"speed\"]: number", "[\"light\"]: View_light"],
    );
}

#[test]
fn the_copies_never_land_in_a_pack() {
    let pack = Pack::new(&[("scripts/lamp.luau", &lamp(""))]);
    for out in [pack.root(), pack.beside("")] {
        assert_says(&pack.tallow("types", &["--out", out.to_str().unwrap()]).exits(1).stderr, &["is a pack"]);
    }
    assert_eq!(fs::read_to_string(pack.root().join("scripts/lamp.luau")).unwrap(), lamp(""));
}

#[test]
fn a_players_view_has_the_type_of_its_library() {
    let mut command = tallow();
    command.arg("types");
    let definitions = Ran::of(command).exits(0).stdout;
    let choosers = Vec::from_iter(definitions.lines().filter(|line| line.starts_with("    player: (")));
    assert!(!choosers.is_empty() && choosers.iter().all(|line| line.ends_with("OfPlayer,")), "{choosers:?}");
    assert_says(&definitions, &["export type InputOfPlayer = {", "[\"held\"]: ("]);
}
