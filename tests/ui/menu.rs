use std::fs;

use tallow::game::Options;
use tallow::input::Input;

use crate::common::{Display, Pack, Play, assert_says};
use crate::ui::driver::UiDriver;

const SCENE: &str = r#"[entities]
menu.prefab = "pause_menu"
crate = { position = [0, 50, 0], body = { kind = "dynamic" } }
"#;

fn game() -> Pack {
    Pack::new(&[
        ("scenes/main.toml", SCENE),
        ("mods/lamp/pack.toml", "name = 'Lamp'\nversion = '1.2'\ndescription = 'Adds a lamp.'"),
        ("mods/lamp/scenes/main.toml", "entities.lamp = {}"),
        ("mods/shade/pack.toml", "name = 'shade'\ndepends = { lamp = '1' }"),
        ("mods/shade/scenes/main.toml", "entities.shade = {}"),
    ])
}

fn page(play: &mut Play) -> String {
    play.eval("world.find('menu').page").replace('"', "")
}

fn items(play: &mut Play) -> String {
    play.eval("world.find('list').widget.items")
}

fn height(play: &mut Play) -> f64 {
    play.number("world.find('crate').position.y")
}

#[test]
fn escape_pauses_frees_the_mouse_and_leads_back_out() {
    let mut play = game().play();
    play.eval("world.spawn({ behaviours = { mouse_capture = {} } })");
    let before = height(play.ticks(5).tap(&["escape"]));
    assert_eq!(play.eval("game.paused, input.captured"), "true, false");
    assert_eq!(page(play.click("settings")), "settings");
    assert_eq!(play.tap(&["escape"]).eval("ui.focused.name"), "\"settings\"");
    assert_eq!(height(&mut play), before);
    assert_eq!(play.tap(&["escape"]).eval("game.paused, input.captured, #world.query('widget')"), "false, true, 0");
    assert!(height(play.clean()) < before);
}

#[test]
fn a_gamepad_alone_quits() {
    let mut play = game().play();
    assert_eq!(page(play.tap(&["pad_start", "pad_up", "pad_a"])), "quit");
    assert_eq!(page(play.tap(&["pad_start"])), "");
    play.tap(&["pad_start", "pad_up", "pad_a", "pad_right", "pad_a"]).clean();
    assert!(play.game.is_over());
}

#[test]
fn a_slot_holds_the_game_without_the_menu() {
    let pack = game();
    let mut play = pack.play();
    let saved = height(play.ticks(20).tap(&["escape"]));
    play.click("save").tap(&["down", "enter"]);
    assert_eq!(play.eval("world.find('notice').widget.text"), "\"Saved in slot 2\"");
    assert_eq!(play.ticks(200).eval("world.find('notice')"), "nil");
    assert_eq!(page(play.tap(&["escape"]).click("save").tap(&["down", "enter"])), "overwrite");

    let mut play = pack.play();
    assert_says(&items(play.tap(&["escape"]).click("load")), &["Slot 2"]);
    play.input(Input::press("enter"));
    assert_eq!(height(&mut play), saved);
    assert_eq!(play.ticks(3).clean().eval("game.paused, #world.query('widget')"), "false, 0");
}

#[test]
fn a_damaged_save_is_told_of_and_the_menu_stays() {
    let pack = game();
    fs::create_dir(pack.beside("saves")).unwrap();
    fs::write(pack.beside("saves/old.save"), "nonsense").unwrap();
    let mut play = pack.play();
    play.tap(&["escape"]).click("load").tap(&["enter"]).one_diagnostic(&["old.save"]);
    assert_eq!(play.eval("world.find('notice').widget.text"), "\"Could not load old\"");
    assert_eq!(page(&mut play), "load");
}

#[test]
fn settings_outlast_the_session_and_an_older_save() {
    let pack = game();
    let mut play = pack.play();
    play.game.save("before").unwrap();
    play.tap(&["escape"]).click("settings").tap(&["left", "left", "down", "down", "down", "right"]).click("invert_y");
    let stored = fs::read_to_string(pack.beside("saves/settings.toml")).unwrap();
    assert_says(&stored, &["effects = 210", "master = 0.9\n", "invert_y = true"]);

    let mut play = pack.play();
    assert_eq!(play.ticks(1).eval("audio.volume('master'), settings.look.invert_y"), "0.9, true");
    play.game.load("before").unwrap();
    assert_eq!(play.ticks(1).number("audio.volume('master')"), 0.9);
    assert_eq!(play.tap(&["escape"]).click("settings").clean().number("world.find('particles').widget.value"), 105.0);
}

#[test]
fn the_effects_setting_reaches_the_particles() {
    let pack = game();
    pack.write("particles/motes.toml", "max_count = 150\nlifetime = 10");
    let count = |play: &mut Play| {
        play.ticks(1).eval("particles.create('motes', { count = 5000 })");
        play.ticks(1).clean().game.particles.pool("motes").unwrap().count()
    };
    assert!(count(&mut pack.play()) > 110);
    pack.play().eval("settings.change({ effects = 0 })");
    assert!((1..=20).contains(&count(&mut pack.play())));
}

#[test]
fn a_key_is_rebound_kept_and_reset() {
    let pack = game();
    pack.edit("scenes/main.toml", "menu.prefab", "menu.behaviours.pause_menu.actions = ['use', 'jump']\nmenu.prefab");
    let mut play = pack.play();
    play.tap(&["escape"]).click("controls").tap(&["down", "enter", "escape", "enter", "j"]);
    assert_says(&items(&mut play), &["J, Pad A"]);
    play.tap(&["enter", "pad_b"]);
    assert_eq!(page(play.clean()), "controls");

    let mut play = pack.play();
    assert_eq!(play.ticks(1).eval("input.bindings('jump')"), r#"{ "pad_b", "j" }"#);
    play.game.save("rebound").unwrap();
    assert_says(&items(play.tap(&["escape"]).click("controls").click("reset")), &["Space, Pad A"]);
    play.game.load("rebound").unwrap();
    assert_eq!(play.ticks(1).clean().eval("input.bindings('jump')"), r#"{ "space", "pad_a" }"#);
}

#[test]
fn a_mod_goes_off_with_those_that_need_it_and_comes_back() {
    let present = |play: &mut Play| play.clean().eval("world.find('lamp') ~= nil, world.find('shade') ~= nil");
    let pack = game();
    let mut play = pack.play();
    assert_eq!(present(play.tap(&["escape"]).click("mods")), "true, true");
    assert_eq!(present(play.tap(&["enter"])), "false, false");
    assert_says(&items(&mut play), &["not in play", "on = false"]);
    assert_says(&play.eval("world.find('menu').memo.mods[2].problem"), &["needs Lamp"]);

    let mut play = pack.play();
    assert_eq!(present(play.reload()), "false, false");
    assert_eq!(present(play.tap(&["escape"]).click("mods").tap(&["enter"])), "true, true");
}

#[test]
fn a_session_in_the_menu_replays_without_the_players_files_and_leaves_them_alone() {
    let pack = game();
    pack.play().tap(&["escape"]).click("mods").tap(&["down", "enter", "escape"]).click("settings").tap(&["left"]);
    let replay = pack.beside("menu.replay");
    let mut play = Play::open(Options { record: Some(replay.clone()), ..pack.options() });
    play.tap(&["escape"]).click("save").tap(&["enter", "escape"]).click("mods").tap(&["enter", "escape"]);
    play.click("settings").click("music").tap(&["escape"]).click("load").tap(&["enter"]).ticks(5).clean();
    play.game.close();

    fs::remove_dir_all(pack.beside("saves")).unwrap();
    let ran = pack.tallow("run", &["--headless", "--replay", replay.to_str().unwrap()]).exits(0);
    assert_says(&ran.stderr, &[&format!("the replay ends at tick {}", play.tick())]);
    assert!(!pack.beside("saves").exists());
}

#[test]
fn saves_on_disk_do_not_reach_a_game_that_does_not_ask() {
    let pack = game();
    let mut first = pack.play();
    first.ticks(10).game.save("any").unwrap();
    assert_eq!(pack.play().ticks(10).hash(), first.hash());
    assert!(!pack.beside("saves/settings.toml").exists());
}

#[test]
fn a_damaged_settings_file_is_named_and_kept() {
    let pack = game();
    fs::create_dir(pack.beside("saves")).unwrap();
    let text = "\u{feff}effects = 100\r\n[volumes]\r\nmaster = 11\r\n";
    fs::write(pack.beside("saves/settings.toml"), text).unwrap();
    let mut play = pack.play();
    play.one_diagnostic(&["settings.toml", "line 3", "from 0 to 1"]).eval("settings.change({ effects = 50 })");
    assert_eq!(fs::read_to_string(pack.beside("saves/settings.toml.damaged")).unwrap(), text);
    pack.play().clean();
    assert_says(&play.error_of("settings.change({ volumes = { musik = 1 } })"), &["music"]);
}

#[test]
fn a_game_adds_a_page() {
    let pages = "local pages, base = extend('pause_pages')
    local Menu = require('menu_parts')
    pages.main = table.clone(base.main)
    function pages.main.build(menu, card)
        base.main.build(menu, card)
        Menu.button(card, 'credits', 'Credits')
    end
    pages.credits = { title = 'Credits', back = 'main' }
    function pages.credits.build(_, card) Menu.buttons(card, { 'back', 'Back' }) end
    return pages";
    let pack = game();
    pack.write("scripts/pause_pages.lua", pages);
    let mut play = pack.play();
    assert_eq!(page(play.tap(&["escape"]).click("credits")), "credits");
    assert_eq!(page(play.click("back").clean()), "main");
}

#[test]
fn real_keys_and_clicks_work_the_menu_in_a_window() {
    let main = "local Main = { runs_in_pause = true }
    function Main:start() print('started') end
    function Main:on_signal(name)
        if name == 'menu_opened' then
            local area = ui.area(world.find('quit'))
            print(`quit at {math.round(area.position.x + 9)} {math.round(area.position.y + 9)}`)
            repeat wait() until world.find('menu').page == 'quit'
            print('asked')
        end
    end
    return Main";
    let (pack, display) = (game(), Display::start());
    pack.write("scripts/main.lua", main);
    let mut running = display.open(pack.command("run", &["--size", "480x360"]));
    running.wait_for("started");
    display.xdotool(&["key", "Escape"]);
    let line = running.wait_for("quit at");
    let at: Vec<&str> = line.split(' ').skip(2).collect();
    display.xdotool(&["getwindowfocus", "mousemove", "--window", "%1", at[0], at[1], "click", "1"]);
    running.wait_for("asked");
    display.xdotool(&["key", "Right", "Return"]);
    assert_eq!(running.finish(), Some(0), "{:?}", running.seen);
}

#[test]
fn the_display_page_changes_the_settings_and_shows_them_again() {
    let pack = game();
    let mut play = pack.play();
    play.tap(&["escape"]).click("settings").click("display").ticks(1);
    play.tap(&["enter", "down", "right", "down", "enter", "down", "left"]).ticks(1).clean();
    let stored = fs::read_to_string(pack.beside("saves/settings.toml")).unwrap();
    assert_says(&stored, &["fullscreen = true", "window_size = [1600, 900]", "vsync = false", "render_scale = 0.9"]);
    let mut play = pack.play();
    play.tap(&["escape"]).click("settings").click("display").ticks(1);
    let shown = "world.find('fullscreen').widget.on, world.find('window_size').widget.detail, world.find('render_scale').widget.value";
    assert_eq!(play.clean().eval(shown), r#"true, "1600 × 900", 95"#);
}
