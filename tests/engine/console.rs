//! The console's variables and completion, and `print` of a table.

use crate::common::Pack;

const LAMP: &str = "local Lamp = { fields = { fuel = 5 } }\nfunction Lamp:flicker() end\nreturn Lamp";

fn pack() -> Pack {
    Pack::new(&[("scenes/main.toml", "[entities.lamp]\nlight = {}\nbehaviours = ['lamp']"), ("scripts/lamp.lua", LAMP)])
}

#[test]
fn a_local_of_the_console_lasts_through_reloads_saves_and_rewinds_and_scripts_do_not_see_it() {
    let pack = pack();
    let mut play = pack.play();
    play.eval("local lamp, n = world.find('lamp'), 2");
    play.ticks(2).eval("local function twice(x) return x * n end");
    play.eval("n = 3");
    assert_eq!(play.ticks(2).eval("twice(lamp.fuel), _G.n"), "15, nil");
    pack.edit("scripts/lamp.lua", "fuel = 5", "fuel = 6");
    play.reload().game.save("slot").unwrap();
    play.game.seek(1);
    assert_eq!(play.eval("n, twice"), "2, nil");
    let mut loaded = pack.play();
    loaded.game.load("slot").unwrap();
    assert_eq!(loaded.clean().eval("twice(lamp.fuel)"), "18");
}

#[test]
fn names_complete_and_looking_changes_nothing() {
    let pack = pack();
    let mut play = pack.play();
    play.eval("local lantern = world.find('lamp')");
    let hash = play.hash();
    for (line, expected) in [
        ("wor", "world"),
        ("print(world.fi", "find"),
        ("lant", "lantern"),
        ("lantern.fu", "fuel"),
        ("lantern:fl", "flicker"),
        ("lantern.light.bri", "brightness"),
        ("world.find('la", "lamp"),
        ("world.find('lamp').lig", "light"),
        ("game.tic", "tick"),
    ] {
        assert_eq!(play.game.complete(line).1.first().map(|it| &**it), Some(expected), "{line}");
    }
    for line in ["", "nothing.", "lantern.fuel.", "'é", "world.find('é').", "..", ")."] {
        play.game.complete(line);
    }
    assert_eq!(play.clean().hash(), hash);
}

#[test]
fn print_shows_what_a_table_holds() {
    let pack = pack();
    let mut play = pack.play();
    play.eval("local t = { 1, 'two', size = { x = 3 } } t.own = t print(t, {})");
    play.eval("print(setmetatable({}, { __tostring = function() return 'mine' end }))");
    assert_eq!(play.printed(), ["{ 1, \"two\", own = {...}, size = { x = 3 } }\t{}", "mine"]);
    play.eval("print(table.create(100000, table.create(1000, 0)))");
    assert!(play.printed()[0].len() < 10_000);
}
