//! The real program in a real window, with key and mouse events from the X server.

use crate::common::{Display, Pack, Running, assert_says};
use crate::io::stage::{PLAYER, on_floor};

/// Prints what changes, and at each press of P, where things stand.
const WATCH: &str = r#"
local Watch = { fields = { moved = vector.zero } }
function Watch:update()
    if game.tick == 2 then print("ready") end
    self.moved += input.movement
    for _, action in { "move_forward", "run", "fire", "zoom_in" } do
        if input.pressed(action) then print(`pressed {action}`) end
        if input.released(action) then print(`released {action}`) end
    end
    if input.pressed_key then print(`key {input.pressed_key}.`) end
    if input.pressed("p") then print(`moved {self.moved} pointer {input.pointer} window {input.window_size}`) end
    if input.pressed("x") then game.quit() end
    local hero = world.find("hero")
    if hero and hero.position.z < -1 and input.held("w") then print("walked") end
end
return Watch
"#;

fn open(display: &Display, pack: &Pack) -> Running {
    pack.write("scripts/main.lua", WATCH);
    let mut game = display.open(pack.command("run", &["--size", "160x120"]));
    game.wait_for("ready");
    game
}

#[test]
fn keys_buttons_and_the_pointer_reach_scripts() {
    let (display, pack) = (Display::start(), Pack::new(&[]));
    let mut game = open(&display, &pack);
    for (event, expected) in [
        ("keydown w", "pressed move_forward"),
        ("keydown Shift_L", "pressed run"),
        ("keyup 25", "released move_forward"),
        ("keyup Shift_L", "released run"),
        ("key F10 F10 F1", "key f1."),
        ("key 7", "key 7."),
        ("key bracketleft", "key left_bracket."),
        ("mousemove 30 40 click 1", "pressed fire"),
        ("click 4", "pressed zoom_in"),
        ("key p", "pointer 30, 40, 0 window 160, 120, 0"),
    ] {
        display.xdotool(&event.split(' ').collect::<Vec<_>>());
        game.wait_for(expected);
    }
    display.xdotool(&["getwindowfocus", "windowsize", "--sync", "200", "100"]);
    display.xdotool(&["key", "p"]);
    game.wait_for("window 200, 100, 0");
    display.xdotool(&["key", "x"]);
    assert_eq!(game.finish(), Some(0));
    assert_eq!([game.count("pressed move_forward"), game.count("key f10")], [1, 0]);
    if !cfg!(feature = "sound") {
        assert_eq!(game.count("no sound output"), 1);
    }
}

#[test]
fn keys_are_released_when_the_focus_goes() {
    let (display, pack) = (Display::start(), Pack::new(&[]));
    let mut game = open(&display, &pack);
    display.xdotool(&["keydown", "w"]);
    game.wait_for("pressed move_forward");
    // To focus window 0 is to focus none.
    display.xdotool(&["windowfocus", "0"]);
    game.wait_for("released move_forward");
    display.xdotool(&["keyup", "w"]);
    display.xdotool(&["search", "--class", "tallow", "windowfocus", "--sync", "keydown", "--window", "0", "w"]);
    game.wait_for("pressed move_forward");
}

#[test]
fn the_player_walks_and_a_captured_mouse_moves_without_end() {
    let (display, pack) = (Display::start(), on_floor(&format!("shadows.method = 'none'\n{PLAYER}")));
    let mut game = open(&display, &pack);
    display.xdotool(&["keydown", "w"]);
    game.wait_for("walked");
    display.xdotool(&["keyup", "w", "mousemove_relative", "600", "12", "mousemove_relative", "600", "0", "key", "p"]);
    assert_says(&game.wait_for("moved"), &["moved 1200, 12, 0"]);
}

#[test]
fn with_no_display_there_is_an_error_and_no_panic() {
    let ran = Pack::new(&[]).tallow("run", &[]).exits(1);
    assert_says(&ran.stderr, &["cannot open a window"]);
    assert!(!ran.stderr.contains("panicked"), "{}", ran.stderr);
}
