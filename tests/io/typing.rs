//! Every key of a tick, typed text, labels, touches and trackpads.

use glam::{Vec2, vec2};
use tallow::input::{Change, Input};

use crate::common::{Pack, assert_says};

fn all(changes: impl IntoIterator<Item = Change>) -> Input {
    changes.into_iter().map(Input::from).fold(Input::default(), Input::and)
}

#[test]
fn every_key_and_letter_of_a_tick_is_seen_in_that_tick_alone() {
    let pack = Pack::new(&[]);
    let mut play = pack.play();
    let typed = all(["T", "h\u{8}", "日本"].map(|text| Change::Text(text.to_owned())));
    play.input(Input::press("left_shift").and(Input::press("t")).and(Input::press("h")).and(typed));
    let seen = "table.concat(input.pressed_keys, ' '), input.text";
    assert_eq!(play.eval(seen), r#""left_shift t h", "Th日本""#);
    assert_eq!(play.ticks(1).eval(seen), r#""", """#);
}

#[test]
fn the_clipboard_reaches_scripts_only_while_typing_is_on() {
    let pack = Pack::new(&[]);
    let mut play = pack.play();
    let paste = || Input::from(Change::Paste("one\r\ntwo".to_owned()));
    assert_eq!(play.input(paste()).eval("#input.pasted"), "0");
    play.eval("input.set_typing(true)");
    play.input(paste().and(Change::Composition("にほ".to_owned()).into()));
    assert_eq!(play.eval("input.pasted == 'one\\ntwo', input.composition"), r#"true, "にほ""#);
    assert_eq!(play.input(Change::Paste("é".repeat(1 << 20)).into()).eval("#input.pasted"), "65536");
    play.eval("input.set_typing(false)");
    assert_eq!(play.eval("input.composition"), r#""""#);
}

#[test]
fn a_mod_cannot_write_to_the_clipboard_unasked() {
    let pack = Pack::new(&[
        ("mods/sly/pack.toml", "name = 'sly'"),
        ("mods/sly/scripts/main.lua", "return { start = function() input.copy('gotcha') end }"),
    ]);
    pack.play().one_diagnostic(&["input.copy", "only in answer"]);
}

#[test]
fn a_finger_is_pressed_moves_and_is_released() {
    let pack = Pack::new(&[]);
    let mut play = pack.play();
    let second = "#input.touches, input.touches[#input.touches].position.x, input.touches[#input.touches].pressed";
    play.input(all([Change::Touch(7, vec2(1.0, 2.0)), Change::Touch(3, vec2(30.0, 40.0))]));
    assert_eq!(play.eval(second), "2, 30, true");
    play.input(all([Change::Touch(3, vec2(35.0, 40.0)), Change::Lift(7)]));
    assert_eq!(play.eval(&format!("input.touches[1].released, {second}")), "true, 2, 35, false");
    assert_eq!(play.ticks(1).eval(second), "1, 35, false");
    assert_eq!(play.input(Change::FocusLost.into()).ticks(1).eval("#input.touches"), "0");
}

#[test]
fn small_scrolls_add_up_to_a_notch() {
    let pack = Pack::new(&[]);
    let mut play = pack.play();
    let notches =
        (0..8).map(|_| play.input(Change::Wheel(Vec2::Y / 4.0).into()).eval("input.pressed('wheel_up')") == "true");
    assert_eq!(Vec::from_iter(notches), [false, false, false, true].repeat(2));
}

#[test]
fn text_and_touches_rewind_and_reload_and_after_a_load_labels_and_fingers_are_the_players_own() {
    let script =
        "return { fields = { name = '' }, update = function(self) self.name ..= input.text .. #input.touches end }";
    let pack = Pack::new(&[("scripts/main.lua", script)]);
    let mut play = pack.play();
    assert_eq!(
        play.eval("input.label('w'), input.label('Left Shift'), input.label('pad_a')"),
        r#""W", "Left shift", "Pad A""#
    );
    assert_says(&play.error_of("input.label('spcae')"), &["space"]);
    play.input(all([Change::Text("Ян".to_owned()), Change::Touch(1, Vec2::ONE)])).ticks(1);
    let hash = play.hash();
    play.game.save("slot").unwrap();
    play.input(all([Change::Lift(1), Change::Labels([("w".to_owned(), "Z".to_owned())].into())])).ticks(2);
    play.game.seek(2);
    assert_eq!(play.hash(), hash);
    play.game.load("slot").unwrap();
    pack.edit("scripts/main.lua", "#input.touches", "'!'");
    play.reload().ticks(2).clean();
    assert_eq!(play.eval("game.pack('game').name, input.label('w'), #input.touches"), r#""Ян11!!", "Z", 0"#);
}
