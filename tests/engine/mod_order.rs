//! `optional`, `conflicts` and `after` in `pack.toml`, and the warning about a wrapper that is discarded.

use crate::common::{Pack, assert_says, check};

fn game(mods: &[(&str, &str)]) -> Pack {
    let pack = Pack::new(&[]);
    for (name, keys) in mods {
        pack.write(&format!("mods/{name}/pack.toml"), format!("name = '{name}'\nversion = '1.0'\n{keys}"));
    }
    pack
}

/// The mods in play, in order, and all that is wrong. The game must play on with them.
fn outcome(pack: &Pack) -> (String, String) {
    assert_eq!(pack.play().ticks(1).tick(), 1);
    let report = check(&pack.layout()).unwrap();
    let names = Vec::from_iter(report.packs.iter().skip(2).map(|(name, _)| name.as_str()));
    (names.join(" "), Vec::from_iter(report.diagnostics.iter().map(ToString::to_string)).join("\n"))
}

#[test]
fn a_mod_loads_after_those_that_it_names_if_they_are_there() {
    let pack = game(&[
        ("a", "after = ['C', 'absent', 'game']\nauthor = 'Tallow'"),
        ("b", "optional = { d = '1', absent = '2' }\nconflicts = { c = '<1' }"),
        ("c", "optional = ['b']\nconflicts = ['absent']"),
        ("d", ""),
    ]);
    assert_eq!(outcome(&pack), ("d b c a".to_owned(), String::new()));
}

#[test]
fn a_circle_is_reported_and_broken_at_an_after() {
    let (order, errors) =
        outcome(&game(&[("a", "depends.b = '1'"), ("b", "after = ['c']"), ("c", "optional = ['a']")]));
    assert_eq!(order, "b a c");
    assert_says(&errors, &["[b] pack.toml:3", "circle: b after c after a after b"]);
    let (order, errors) = outcome(&game(&[("a", "after = ['a']")]));
    assert_eq!(order, "a");
    assert_says(&errors, &["a after a"]);
}

#[test]
fn a_conflict_leaves_out_the_mod_that_names_it_and_those_that_need_that() {
    let (order, errors) = outcome(&game(&[("a", "conflicts = ['b']"), ("b", ""), ("c", "depends.a = '1'")]));
    assert_eq!(order, "b");
    assert_says(
        &errors,
        &["[a] pack.toml:3", "together with b 1.0.0; this mod is left out", "needs a ^1, but it is left out"],
    );
    assert_eq!(outcome(&game(&[("a", "conflicts = ['b']"), ("b", "conflicts = ['a']")])).0, "a");
    assert_eq!(outcome(&game(&[("a", "conflicts = ['b']"), ("b", "conflicts = ['c']"), ("c", "")])).0, "a c");
    assert_eq!(outcome(&game(&[("a", "conflicts = ['b']"), ("b", "depends.absent = '1'")])).0, "a");

    let pack = game(&[("a", ""), ("b", "conflicts.game = '1'")]);
    pack.write("pack.toml", "name = 'game'\nversion = '1.2'\nconflicts = ['a', 'standard']");
    let (order, errors) = outcome(&pack);
    assert_eq!(order, "");
    assert_says(&errors, &["[game] pack.toml:3", "a is left out", "together with game 1.2.0"]);
}

#[test]
fn a_conflict_ends_when_the_other_mod_is_turned_off() {
    let pack = game(&[("a", "conflicts = ['b']"), ("b", "")]);
    let mut play = pack.play();
    play.one_diagnostic(&["conflicts.b"]).eval("settings.change({ mods = { b = false } })");
    assert_eq!(play.ticks(1).clean().eval("game.pack('a') ~= nil, game.pack('b')"), "true, nil");
}

#[test]
fn a_wrong_version_of_an_optional_mod_and_a_wrong_key_are_explained() {
    let (order, errors) = outcome(&game(&[("a", "optional.b = '>=2'"), ("b", ""), ("c", "conflicts = 'b'")]));
    assert_eq!(order, "b");
    assert_says(
        &errors,
        &["[a] pack.toml:3", "b >=2 or without it, but version 1.0.0 is installed", "a list of names"],
    );
}

#[test]
fn check_warns_when_a_replacement_discards_a_wrapper() {
    let pack = game(&[("a", ""), ("b", "")]);
    pack.write("scripts/lamp.lua", "return { fields = { lit = false } }");
    pack.write("mods/a/scripts/lamp.lua", "return (extend('lamp'))");
    pack.write("mods/b/scripts/lamp.lua", "return { fields = { lit = true } }");
    assert_says(&outcome(&pack).1, &["warning: [b] scripts/lamp.lua", "discards a's wrapper", "after = [\"b\"]"]);
    pack.edit("mods/a/pack.toml", "version", "after = ['b']\nversion");
    assert_eq!(outcome(&pack), ("b a".to_owned(), String::new()));
}

#[test]
fn check_says_that_languages_and_data_files_merge() {
    let pack = game(&[("a", "")]);
    for (path, own, modded) in [
        ("languages/en.ftl", "hello = Hello\nbye = Bye", "hello = Hi\nmenu-quit = Go\nnew = New\n    .tooltip = Fresh"),
        ("data/items.json", "{ \"a\": 1 }", "{ \"b\": 2 }"),
        ("data/note.txt", "one", "two"),
    ] {
        pack.write(path, own);
        pack.write(&format!("mods/a/{path}"), modded);
    }
    let expected = [
        "a merges into data/items.json of game",
        "a replaces data/note.txt of game",
        "a changes hello in languages/en.ftl (from game)",
        "a changes menu-quit in languages/en.ftl (from standard)",
        "a adds 1 message to languages/en.ftl",
    ];
    assert_eq!(check(&pack.layout()).unwrap().changes, expected);
}

#[test]
fn scripts_hear_that_a_mod_came_or_went() {
    let pack = game(&[("a", "")]);
    pack.write("scripts/main.lua", "return { on_signal = function(_, name) print(name, game.pack('a') ~= nil) end }");
    let mut play = pack.play();
    play.ticks(2).game.save("with").unwrap();
    pack.write("scenes/main.toml", "entities.rock = {}");
    play.reload().ticks(2).game.load("with").unwrap();
    assert_eq!(play.ticks(2).printed(), [""; 0]);
    play.eval("settings.change({ mods = { a = false } })");
    assert_eq!(play.ticks(2).printed(), ["packs_changed\tfalse"]);
    play.game.load("with").unwrap();
    assert_eq!(play.ticks(2).printed(), ["packs_changed\tfalse"]);
    play.eval("settings.change({ mods = { a = true } })");
    assert_eq!(play.ticks(2).clean().printed(), ["packs_changed\ttrue"]);
}
