use glam::Vec2;
use tallow::input::{Change, Input};

use crate::common::{Pack, Play};
use crate::ui::driver::UiDriver;

const SCENE: &str = r#"[entities]
hud.widget = { kind = "button", text = "Map", anchor = "bottom_right" }
form = { behaviours.form = {}, widget = { menu = true, anchor = "center", flow = "column", size = [400, 0] } }
go = { parent = "form", widget = { order = 1, kind = "button", text = "Go" } }
locked = { parent = "form", widget = { order = 2, kind = "button", text = "Locked", enabled = false } }
speed = { parent = "form", widget = { order = 3, kind = "slider", step = 0.1 } }
sound = { parent = "form", widget = { order = 4, kind = "toggle", text = "Sound" } }
[entities.list]
parent = "form"
widget = { order = 5, kind = "list", rows = 2, items = [{ text = "a" }, { text = "b", on = false }, { text = "c" }, { text = "d" }] }
"#;
const FORM: &str = "local Form = {}
function Form:on_signal(name, data) print(`{name} {data.name} {data.value}`) end
return Form";

fn form() -> Pack {
    Pack::new(&[("scenes/main.toml", SCENE), ("scripts/form.lua", FORM)])
}

fn focused(play: &mut Play) -> String {
    play.eval("ui.focused.name").replace('"', "")
}

#[test]
fn the_keyboard_and_the_gamepad_do_the_same() {
    for [down, right, accept, cancel] in [
        ["down", "right", "enter", "escape"],
        ["pad_down", "pad_right", "pad_a", "pad_b"],
        ["left_stick_down", "left_stick_right", "space", "escape"],
    ] {
        let mut play = form().play();
        play.tap(&[accept, down, right, right, right, down, accept, down, down, accept, cancel]);
        let expected = [
            "clicked go nil",
            "changed speed 0.1",
            "changed speed 0.2",
            "changed speed 0.3",
            "changed sound true",
            "changed list 2",
            "chosen list 2",
            "cancelled form nil",
        ];
        assert_eq!(play.clean().printed(), expected);
        assert_eq!(play.eval("world.find('list').widget.items[2].on"), "true");
    }
}

#[test]
fn the_presses_of_a_slow_frame_count_in_order_up_to_an_accept() {
    let keys = ["down", "right", "right", "down", "enter", "down", "enter"];
    let all = keys.iter().fold(Input::default(), |all, key| all.and(Input::press(key)).and(Input::release(key)));
    assert_eq!(form().play().input(all).printed(), ["changed speed 0.1", "changed speed 0.2", "changed sound true"]);
}

#[test]
fn a_stick_moves_the_focus_once_as_it_is_pushed_further() {
    let mut play = form().play();
    let push = |level| Input::set("left_stick_down", level).unwrap();
    assert_eq!(focused(play.input(push(0.3))), "go");
    assert_eq!(focused(play.input(push(0.6).and(push(0.8))).input(push(1.0))), "speed");
}

#[test]
fn the_focus_goes_round_and_a_list_scrolls_to_its_mark() {
    let mut play = form().play();
    assert_eq!(focused(play.tap(&["up"])), "list");
    assert_eq!(play.tap(&["down"; 3]).number("world.find('list').widget.scroll"), 2.0);
    assert_eq!(focused(play.tap(&["down"])), "go");
    assert_eq!(focused(play.tap(&["tab"])), "speed");
    assert_eq!(focused(play.input(Input::press("shift")).tap(&["tab", "tab"])), "list");
}

#[test]
fn a_held_direction_repeats_after_a_delay_and_stops_at_the_end() {
    let mut play = form().play();
    play.tap(&["down"]).input(Input::press("right"));
    assert_eq!(play.ticks(20).printed().len(), 1);
    assert_eq!(play.ticks(200).printed().len(), 9);
    assert_eq!(play.number("world.find('speed').widget.value"), 1.0);
}

#[test]
fn a_click_needs_its_press_and_its_release_on_the_widget() {
    let mut play = form().play();
    play.point("go", [0.5, 0.5]).input(Input::press("mouse_left"));
    play.point("sound", [0.5, 0.5]).input(Input::release("mouse_left"));
    play.click("locked").click("hud");
    play.point("go", [0.5, 0.5]).input(Input::press("mouse_left")).input(Change::FocusLost.into());
    assert_eq!(play.printed(), [""; 0]);
    play.input(Input::press("mouse_left").and(Input::release("mouse_left"))).click("sound");
    assert_eq!(play.printed(), ["clicked go nil", "changed sound true"]);
}

#[test]
fn a_slider_is_dragged_even_from_outside_it() {
    let mut play = form().play();
    play.point("speed", [0.5, 0.5]).input(Input::press("mouse_left")).point("speed", [3.0, -4.0]);
    play.input(Input::release("mouse_left")).point("speed", [0.1, 0.5]);
    assert_eq!(play.printed(), ["changed speed 0.5", "changed speed 1"]);
}

#[test]
fn a_click_on_a_sliders_text_only_gives_it_the_focus() {
    let mut play = form().play();
    play.eval("local speed = world.find('speed').widget; speed.text, speed.value = 'Speed', 0.5");
    assert_eq!(play.point("speed", [0.1, 0.5]).tap(&["mouse_left", "right"]).printed(), ["changed speed 0.6"]);
}

#[test]
fn a_list_takes_the_wheel_its_scroll_bar_and_clicks() {
    let mut play = form().play();
    play.point("list", [0.3, 0.75]).input(Change::Wheel(Vec2::new(0.0, -9.0)).into()).tap(&["mouse_left"]);
    assert_eq!(play.printed(), ["changed list 2", "changed list 4", "chosen list 4"]);
    play.point("list", [0.97, 0.1]).tap(&["mouse_left"]);
    assert_eq!(play.number("world.find('list').widget.scroll"), 0.0);
    play.eval("world.find('list').widget.items = {}");
    assert_eq!(play.tap(&["mouse_left", "enter", "down"]).clean().printed(), [""; 0]);
}

#[test]
fn with_no_menu_widgets_take_only_a_free_pointer_and_tell_everyone() {
    let mut play = form().play();
    play.eval("world.find('form').widget.visible = false");
    assert_eq!(play.eval("ui.has_pointer"), "false");
    assert_eq!(play.tap(&["enter"]).click("hud").printed(), ["clicked hud nil"]);
    assert_eq!(play.eval("ui.has_pointer"), "true");
    play.eval("input.capture(true)");
    assert_eq!(play.click("hud").printed(), [""; 0]);
}

#[test]
fn a_menu_in_front_takes_the_keys_and_gives_the_focus_back() {
    let mut play = form().play();
    play.tap(&["down", "down"]);
    play.eval("world.spawn({ name = 'ok', widget = { kind = 'button', menu = true, order = 1 } })");
    assert_eq!(play.tap(&["down", "enter"]).printed(), ["clicked ok nil"]);
    play.eval("world.find('ok'):despawn()");
    assert_eq!(focused(&mut play), "sound");
}

#[test]
fn a_drag_is_saved_in_its_middle() {
    let pack = form();
    let mut play = pack.play();
    play.point("speed", [0.5, 0.5]).input(Input::press("mouse_left")).game.save("drag").unwrap();
    let loaded = Play::open(tallow::game::Options { load: Some("drag".into()), ..pack.options() });
    assert_eq!(loaded.hash(), play.hash());
}
