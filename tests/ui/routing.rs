//! What widgets keep from the game, and from one another.

use glam::Vec2;
use tallow::input::{Change, Input};

use crate::ui::driver::{UiDriver, stage};

#[test]
fn a_panel_keeps_clicks_and_the_wheel_from_what_is_behind_it() {
    let pack = stage(
        "behind.widget = { kind = 'button', size = [400, 100] }
        label = { parent = 'behind', widget = { anchor = 'right', size = [50, 50], color = '#333333' } }
        panel.widget = { order = 1, size = [200, 300], color = '#222222' }
        words.widget = { order = 1, offset = [500, 0], text = 'Score' }",
    );
    let mut play = pack.play();
    let click = || Input::press("mouse_left").and(Input::release("mouse_left")).and(Change::Wheel(Vec2::Y).into());
    for (name, signals, heard) in [("panel", 0, false), ("label", 1, false), ("words", 0, true)] {
        assert_eq!(play.point(name, [0.5, 0.2]).input(click()).printed().len(), signals, "{name}");
        assert_eq!(
            play.eval("input.pressed('mouse_left'), input.pressed('wheel_up')"),
            format!("{heard}, {heard}"),
            "{name}"
        );
    }
    play.input(Input::press("mouse_left")).point("panel", [0.5, 0.5]).input(Input::release("mouse_left"));
    assert_eq!(play.eval("input.released('mouse_left')"), "true", "the game hears the end of its own click");
    play.eval("world.find('panel').widget.blocks_pointer = false");
    assert_eq!(play.point("panel", [0.5, 0.2]).input(click()).clean().printed(), ["clicked\tbehind\tnil"]);
}

#[test]
fn a_modal_widget_keeps_all_input_until_it_is_let_go() {
    let pack = stage(
        "ask.widget = { modal = true, visible = false }
        yes = { parent = 'ask', widget.kind = 'button' }",
    );
    let mut play = pack.play();
    play.input(Input::press("w")).eval("world.find('ask').widget.visible = true");
    assert_eq!(play.ticks(1).eval("input.held('move_forward'), input.released('w')"), "false, true");
    assert_eq!(play.input(Input::press("space")).printed(), ["clicked\tyes\tnil"]);
    play.eval("world.find('ask').widget.visible = false");
    assert_eq!(play.ticks(1).eval("input.held('jump')"), "false");
    assert_eq!(
        play.input(Input::release("space")).input(Input::press("space")).clean().eval("input.pressed('jump')"),
        "true"
    );
}

#[test]
fn a_key_that_a_save_holds_is_let_go_after_loading_it() {
    let pack = stage("ask.widget = { modal = true, kind = 'button' }");
    let mut play = pack.play();
    play.input(Input::press("enter")).game.save("held").unwrap();
    play.input(Input::release("enter")).printed();
    play.game.load("held").unwrap();
    assert_eq!(play.ticks(1).tap(&["enter"]).clean().printed(), ["clicked\task\tnil"]);
}
