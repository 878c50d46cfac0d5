//! The real program in a real window, with key and mouse events from the X server.

use std::process::Command;

use crate::common::{Display, Pack, Ran, Running, assert_says};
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
    if input.text ~= "" then print(`typed {input.text} on {input.label("w")}`) end
    if input.pasted ~= "" then print(`pasted {input.pasted}`) end
    if input.pressed("f2") then input.set_typing(true) input.copy("ahoy ü") print("copied") end
    if input.pressed("f3") then settings.change({ window_size = { 320, 200 }, vsync = false, render_scale = 0.5 }) end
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
fn a_pointer_that_reports_its_place_does_not_spin_the_view() {
    let (display, pack) = (Display::start(), Pack::new(&[]));
    pack.write("scenes/main.toml", "entities.it.behaviours.grab = {}");
    pack.write("scripts/grab.lua", "return { start = function() input.capture(true) wait(0.2) print('grabbed') end }");
    display.xdotool(&["mousemove", "100", "100"]);
    let mut game = open(&display, &pack);
    game.wait_for("grabbed");
    // xdotool would only warp the pointer, which makes no report.
    let mut tablet = Command::new("python3");
    tablet.env("DISPLAY", display.name()).arg("-c").arg(
        "from ctypes import *
x = CDLL('libX11.so.6'); x.XOpenDisplay.restype = c_void_p; display = c_void_p(x.XOpenDisplay(None))
for place in (110, 100), (115, 103): CDLL('libXtst.so.6').XTestFakeMotionEvent(display, -1, *place, c_ulong(0))
x.XSync(display, 0)",
    );
    Ran::of(tablet).exits(0);
    display.xdotool(&["click", "4", "key", "p"]);
    assert_says(&game.wait_for("moved"), &["moved 15, 3, 0"]);
}

#[test]
fn on_a_french_keyboard_keys_go_by_place_and_are_shown_and_typed_by_label() {
    let (display, pack) = (Display::start(), Pack::new(&[]));
    let mut layout = Command::new("setxkbmap");
    layout.args(["-display", display.name(), "fr"]);
    Ran::of(layout).exits(0);
    let mut game = open(&display, &pack);
    display.xdotool(&["key", "a"]);
    game.wait_for("typed a on Z");
    display.xdotool(&["key", "z"]);
    game.wait_for("pressed move_forward");
    display.xdotool(&["key", "dead_circumflex", "e"]);
    game.wait_for("typed ê");
}

#[test]
fn a_script_copies_to_the_systems_clipboard_and_the_player_pastes_from_it() {
    let (display, pack) = (Display::start(), Pack::new(&[]));
    let mut game = open(&display, &pack);
    display.xdotool(&["key", "F2"]);
    game.wait_for("copied");
    display.xdotool(&["key", "7"]);
    game.wait_for("typed 7");
    display.xdotool(&["key", "ctrl+v"]);
    game.wait_for("pasted ahoy ü");
    assert_eq!(game.count("typed v"), 0);
}

#[test]
fn the_window_follows_the_settings_in_logical_pixels_and_keeps_them() {
    let (display, pack) = (Display::start(), Pack::new(&[]));
    let mut game = open(&display, &pack);
    display.xdotool(&["key", "F3", "alt+Return", "alt+Return", "key", "7"]);
    game.wait_for("typed 7");
    display.xdotool(&["key", "x"]);
    assert_eq!((game.finish(), game.count("key enter")), (Some(0), 0));
    let kept = std::fs::read_to_string(pack.beside("saves/settings.toml")).unwrap();
    assert_says(&kept, &["window_size = [320, 200]", "vsync = false", "render_scale = 0.5", "fullscreen = "]);

    std::fs::write(pack.beside("saves/settings.toml"), "window_size = [320, 200]").unwrap();
    let mut command = pack.command("run", &[]);
    command.env("WINIT_X11_SCALE_FACTOR", "2");
    let mut game = display.open(command);
    game.wait_for("ready");
    display.xdotool(&["mousemove", "600", "380", "key", "p"]);
    game.wait_for("pointer 300, 190, 0 window 320, 200, 0");
}

#[test]
fn with_no_display_there_is_an_error_and_no_panic() {
    let ran = Pack::new(&[]).tallow("run", &[]).exits(1);
    assert_says(&ran.stderr, &["cannot open a window"]);
    assert!(!ran.stderr.contains("panicked"), "{}", ran.stderr);
}
