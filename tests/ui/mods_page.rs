//! The pause menu's Mods page.

use glam::Vec2;
use tallow::input::Change;

use crate::common::{Pack, Play, assert_says};
use crate::ui::driver::UiDriver;

/// The mods are `m01` to `m30`, and the last has an option that its rule reads.
fn game() -> Pack {
    let pack = Pack::new(&[
        ("scenes/main.toml", "[entities]\nmenu.prefab = 'pause_menu'\nlamp.prefab = 'lamp'"),
        ("prefabs/lamp.toml", "light.range = 3"),
        ("options.toml", "options.hard.default = false"),
        ("mods/m30/options.toml", "options.reach = { default = 2, min = 1, max = 4, step = 1 }"),
        (
            "mods/m30/data.lua",
            "local reach = settings.option('reach')\nassert(reach < 4, 'too far')\ndata.prefabs.lamp.light.range *= reach",
        ),
    ]);
    for number in 1..=30 {
        pack.write(&format!("mods/m{number:02}/pack.toml"), format!("name = 'm{number:02}'\nversion = '1.0'\n"));
    }
    pack
}

fn opened(pack: &Pack) -> Play {
    let mut play = pack.play();
    play.tap(&["escape"]).click("mods");
    play
}

/// All the texts beside the list, a line each.
fn about(play: &mut Play) -> String {
    let texts = "local all = {} for _, it in world.find('mod_about').children do table.insert(all, it.widget.text) end";
    play.printed();
    play.eval(&format!("{texts} print(table.concat(all, '\\n'))"));
    play.printed().join("\n")
}

#[test]
fn keys_reach_the_last_of_thirty_mods_and_its_option_lands_at_once() {
    let mut play = opened(&game());
    play.input(Change::Pointer(Vec2::ONE).into()).eval("ui.focus(world.find('list'))");
    assert_eq!(play.eval("#world.find('mod_options').children"), "0");
    assert_says(&about(play.tap(&["down"; 29])), &["m30", "1.0.0"]);
    assert_eq!(play.eval("world.find('list').widget.scroll, #world.find('mod_options').children"), "19, 1");
    assert_eq!(play.tap(&["right", "right"]).clean().number("world.find('lamp').light.range"), 9.0);

    play.tap(&["right"]).one_diagnostic(&["too far"]);
    assert_says(&about(&mut play), &["data.lua:2: ", "too far"]);
    assert_says(&play.eval("world.find('list').widget.items[30].detail"), &["error"]);
    assert!(!about(play.tap(&["left", "left"])).contains("too far"));
    assert_eq!(play.clean().eval("world.find('lamp').light.range, ui.focused.name"), "6, \"option:reach\"");
}

#[test]
fn the_pointer_crosses_other_mods_on_its_way_to_an_option() {
    let mut play = opened(&game());
    play.point("list", [0.5, 0.95]).input(Change::Wheel(Vec2::NEG_Y * 30.0).into()).ticks(15);
    assert_says(&about(&mut play), &["m30"]);
    play.point("list", [0.8, 0.8]).ticks(3).point("option:reach", [0.43, 0.5]).ticks(15);
    assert_eq!(play.number("world.find('list').widget.selected"), 30.0);
    assert_eq!(play.tap(&["mouse_left"]).clean().number("world.find('lamp').light.range"), 3.0);
    play.point("list", [0.5, 0.95]).tap(&["mouse_left"]).ticks(1);
    assert_eq!(play.clean().eval("game.pack('m30'), #world.find('mod_options').children"), "nil, 0");
}

#[test]
fn a_mod_shows_its_own_words_as_they_are_and_why_it_is_left_out() {
    let (pack, long) = (game(), "word ".repeat(2000));
    let own = format!("title = 'menu-quit'\nauthor = '[b]{{x}}'\ndescription = '{long}'\nconflicts = ['m02']\nversion");
    pack.edit("mods/m01/pack.toml", "version", &own);
    pack.write("mods/m02/scripts/main.lua", "return { start = function()\nerror('at start') end }");
    pack.write("mods/m03/pack.toml", "name = ");
    let mut play = opened(&pack);
    assert_eq!(play.diagnostics().len(), 3);
    play.input(Change::Pointer(Vec2::ONE).into()).eval("ui.focus(world.find('list'))");
    assert_says(
        &about(&mut play),
        &["menu-quit", "[b]{x}", "Not in play", "conflicts with", "pack.toml:5", "word word"],
    );
    assert_says(&about(play.tap(&["down"])), &["scripts/main.lua:2: at start"]);
    assert_says(&about(play.tap(&["down"])), &["did not load", "pack.toml:1"]);
    play.clean();
}

#[test]
fn with_no_mods_it_says_where_they_go() {
    let mut play = opened(&Pack::new(&[("scenes/main.toml", "entities.menu.prefab = 'pause_menu'")]));
    assert!(play.area("list").1.x > 800.0);
    assert_eq!(play.tap(&["enter"]).clean().eval("world.find('menu').page"), "\"main\"");
}
