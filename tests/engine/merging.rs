//! Lists of behaviours across packs and prefabs, and a game's own scripts under the names of standard ones.

use crate::common::{Pack, assert_says};

fn snail(game: &str, modded: &str, scene: &str) -> Pack {
    Pack::new(&[
        ("scripts/snail.lua", "return { fields = { speed = 1, behaviours = { 'crawl' } } }"),
        ("scripts/enemy.lua", "return {}"),
        ("scripts/dash.lua", "return {}"),
        ("prefabs/snail.toml", game),
        ("scenes/main.toml", &format!("[entities.it]\nprefab = 'snail'\n{scene}")),
        ("mods/m/pack.toml", "name = 'm'"),
        ("mods/m/prefabs/snail.toml", modded),
    ])
}

const LIST: &str = "behaviours = ['snail', 'enemy']";

#[test]
fn a_list_of_behaviours_merges_as_a_table_does() {
    let table = "behaviours = { snail = { speed = 2 }, enemy = {} }";
    for (below, above, expected) in [
        (LIST, "behaviours.snail.speed = 3", "3, true, false"),
        (LIST, "behaviours.dash = {}", "1, true, true"),
        (LIST, "behaviours = ['dash']", "1, true, true"),
        (LIST, "behaviours.enemy = '!remove'", "1, false, false"),
        (table, "behaviours = ['snail', 'dash']", "2, true, true"),
    ] {
        for pack in [snail(below, above, ""), snail(below, "", above)] {
            let line =
                "local it = world.find('it') return it.speed, it:has_behaviour('enemy'), it:has_behaviour('dash')";
            assert_eq!(pack.play().clean().eval(line), expected, "{above} over {below}");
        }
    }
}

#[test]
fn a_field_that_is_called_behaviours_is_replaced_as_any_list_is() {
    let pack = snail("behaviours.snail.behaviours = ['a']", "behaviours.snail.behaviours = ['b']", "");
    assert_eq!(pack.play().clean().eval("world.find('it').behaviours"), "{ \"b\" }");
}

#[test]
fn check_tells_what_a_mod_does_to_a_list_and_who_listed_a_missing_script() {
    let pack = snail(LIST, "behaviours.snail.speed = 3", "");
    assert_says(&pack.tallow("check", &[]).exits(0).stdout, &["m adds behaviours.snail.speed = 3"]);
    pack.write("prefabs/snail.toml", "behaviours = ['snail', 'missing']");
    assert_says(&pack.tallow("check", &[]).exits(1).stderr, &["[game] prefabs/snail.toml:1", "missing"]);
}

#[test]
fn a_game_may_give_its_own_scripts_the_names_of_standard_ones() {
    for script in ["return { fields = { open = false } }", "return { fields = { slide = 'left', body = 1 } }", ""] {
        let pack = Pack::new(&[]);
        for name in ["door", "lift", "lens", "player", "camera_arm", "orbit_camera", "pickup"] {
            pack.write(&format!("scripts/{name}.lua"), script);
        }
        assert_says(&pack.tallow("check", &[]).exits(0).stdout, &["errors: 0, warnings: 0"]);
    }
}

#[test]
fn a_standard_prefab_runs_the_games_own_script_or_says_why_not() {
    let pack = Pack::new(&[
        ("scripts/door.lua", "return { fields = { open = false } }"),
        ("scripts/lift.lua", "return { fields = { body = 1 } }"),
        ("scenes/main.toml", "entities.gate = { prefab = 'door', behaviours.door.open = true }"),
    ]);
    let mut play = pack.play();
    assert_eq!(play.clean().eval("world.find('gate').open, world.spawn('door').open"), "true, false");
    assert_says(&play.error_of("world.spawn('lift')"), &["scripts/lift.lua", "`body`"]);
    pack.write("scenes/main.toml", "entities.gate = { prefab = 'door', behaviours.door.slide = [0, 1, 0] }");
    pack.play().one_diagnostic(&["[game] scenes/main.toml", "slide"]);
}
