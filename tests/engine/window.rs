//! The real program in a real window, with real key presses.

use crate::common::{Display, Running};
use crate::engine::fixtures::with_script;

const WALKER: &str = "local T = { fields = { jumps = 0 } }
    function T:update()
        if input.pressed('jump') then self.jumps += 1 print(`jump {self.jumps}`) end
        if game.tick == 100 then print('under way') end
    end
    return T";

/// Opens the console, runs a line, and returns what it printed after `said`.
fn ask(display: &Display, game: &mut Running, lua: &str) -> String {
    display.xdotool(&["key", "grave"]);
    display.xdotool(&["type", &format!("print('said' .. '!', {lua})")]);
    display.xdotool(&["key", "Return", "Escape"]);
    game.wait_for("said!").replace("said!\t", "")
}

#[test]
fn keys_steer_and_a_saved_file_changes_the_game_in_its_window() {
    let (pack, display) = (with_script(WALKER), Display::start());
    let mut game = display.open(pack.command("run", &["--size", "160x120"]));
    game.wait_for("under way");
    display.xdotool(&["key", "space"]);
    game.wait_for("jump 1");
    pack.edit("scripts/thing.lua", "`jump {self.jumps}`)", "`leap {self.jumps}`) game.quit()");
    game.wait_for("reloaded");
    display.xdotool(&["key", "space"]);
    assert_eq!((game.finish(), game.count("leap 2")), (Some(0), 1));
}

#[test]
fn tab_completes_in_the_console_and_shift_f11_writes_a_trace() {
    let (pack, display) = (with_script(WALKER), Display::start());
    let mut game = display.open(pack.command("run", &["--size", "160x120"]));
    display.xdotool(&["key", "F11"]);
    game.wait_for("under way");
    display.xdotool(&["key", "shift+F11", "grave"]);
    game.wait_for("profile.json");
    let trace = std::fs::read_to_string(pack.beside("saves/profile.json")).unwrap();
    assert!(trace.contains("\"drawing\"") && trace.contains("\"thing\""));
    display.xdotool(&["type", "gam\t.qui\t()"]);
    display.xdotool(&["key", "Return"]);
    assert_eq!((game.finish(), game.count("> game.quit()")), (Some(0), 1));
}

#[test]
fn the_console_quick_saves_and_the_timeline_work_from_the_keyboard() {
    let (pack, display) = (with_script(WALKER), Display::start());
    let mut game = display.open(pack.command("run", &["--size", "160x120"]));
    game.wait_for("under way");
    display.xdotool(&["key", "F6"]);
    let paused: u64 = ask(&display, &mut game, "game.tick").parse().unwrap();
    assert_eq!(game.count("jump"), 0, "the spaces typed into the console are not the game's");

    display.xdotool(&["key", "F8", "F8", "F5", "shift+F7", "F7"]);
    assert_eq!(ask(&display, &mut game, "game.tick"), (paused + 2 - 61).to_string());
    display.xdotool(&["key", "shift+F5"]);
    assert_eq!(ask(&display, &mut game, "game.tick"), (paused + 2).to_string());

    display.xdotool(&["key", "F9", "F6", "space"]);
    game.wait_for("jump 1");
    display.xdotool(&["key", "F9"]);
    (0..3).for_each(|_| _ = game.wait_for("jump 1"));
    display.xdotool(&["key", "F9"]);
    ask(&display, &mut game, "game.quit()");
    assert_eq!(game.finish(), Some(0));
}
