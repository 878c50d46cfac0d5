//! Text fields.

use tallow::input::{Change, Input};

use crate::common::Play;
use crate::ui::driver::{UiDriver, stage};

const FORM: &str = "form.widget = { menu = true, flow = 'column' }
    name = { parent = 'form', widget = { kind = 'field', max_length = 12 } }
    ok = { parent = 'form', widget = { kind = 'button', text = 'OK' } }";

fn typed(text: &str) -> Input {
    Change::Text(text.to_owned()).into()
}

fn with(modifier: &str, keys: &[&str]) -> Input {
    let taps = keys.iter().map(|key| Input::press(key).and(Input::release(key)));
    taps.fold(Input::press(modifier), Input::and).and(Input::release(modifier))
}

#[track_caller]
fn assert_text(play: &mut Play, expected: &str) {
    assert_eq!(
        play.clean()
            .eval(&format!("world.find('name').widget.text == [[{expected}]] or world.find('name').widget.text")),
        "true"
    );
}

#[test]
fn a_name_is_typed_and_edited_by_whole_letters() {
    let pack = stage(FORM);
    let mut play = pack.play();
    play.input(typed("Ann Же\u{301}ня")).tap(&["left", "left", "backspace"]);
    assert_text(&mut play, "Ann Жня");
    play.input(typed("а")).tap(&["home", "delete"]).input(typed("I"));
    assert_text(&mut play, "Inn Жаня");
    play.input(with("left_shift", &["right", "right"]).and(typed("vo")));
    assert_text(&mut play, "Ivo Жаня");
    play.tap(&["end"]).input(with("left_ctrl", &["backspace"])).input(typed("1234567890"));
    assert_text(&mut play, "Ivo 12345678");
    play.printed();
    assert_eq!(
        play.tap(&["space", "enter", "down", "enter"]).printed(),
        ["submitted\tname\tIvo 12345678", "clicked\tok\tnil"]
    );
    assert_eq!(play.eval("input.typing"), "false");
}

#[test]
fn the_mouse_selects_and_a_paste_is_one_line() {
    let pack = stage(&FORM.replace("max_length = 12", "text = 'one two'"));
    let mut play = pack.play();
    play.point("name", [0.01, 0.5]).input(Input::press("mouse_left")).point("name", [0.9, 0.5]);
    play.input(Input::release("mouse_left")).input(Change::Paste("a\r\nb\tc\n".to_owned()).into());
    assert_text(&mut play, "a b c");
    play.input(with("left_ctrl", &["a", "x"]));
    assert_text(&mut play, "");
}

#[test]
fn an_input_method_keeps_its_keys_until_it_commits() {
    let pack = stage(FORM);
    let mut play = pack.play();
    play.input(typed("a")).input(Change::Composition("にほ".to_owned()).into()).tap(&["backspace", "down"]);
    play.input(Input::from(Change::Composition(String::new())).and(typed("日本")));
    assert_text(&mut play, "a日本");
    assert_eq!(play.eval("input.typing"), "true");
}

#[test]
fn a_gamepad_types_on_the_screen() {
    let pack = stage(FORM);
    let mut play = pack.play();
    play.tap(&["pad_a", "pad_down", "pad_a", "pad_right", "pad_a", "pad_a", "pad_x", "pad_left", "pad_left", "pad_a"]);
    assert_text(&mut play, "Qwp");
    play.printed();
    assert_eq!(play.tap(&["pad_start", "pad_down", "pad_a"]).printed(), ["submitted\tname\tQwp", "clicked\tok\tnil"]);
}

#[test]
fn keys_go_to_a_field_only_while_it_has_the_focus() {
    let pack = stage("name.widget.kind = 'field'");
    let mut play = pack.play();
    play.click("name").input(Input::press("w").and(typed("w")));
    assert_eq!(play.eval("input.held('w'), input.text == ''"), "false, true");
    play.input(Input::release("w")).tap(&["enter"]).input(Input::press("w").and(typed("w")));
    assert_eq!(play.eval("input.held('w'), input.text == 'w', ui.focused"), "true, true, nil");
    assert_text(&mut play, "w");
}

#[test]
fn an_edit_in_progress_is_saved_rewound_and_reloaded() {
    let pack = stage(FORM);
    let mut play = pack.play();
    play.input(typed("abc")).input(with("left_shift", &["left", "left"])).game.save("s").unwrap();
    let tick = play.tick();
    let hash = play.input(typed("X")).hash();
    play.game.seek(tick);
    play.game.stop_repeating();
    assert_eq!(play.input(typed("X")).hash(), hash);
    play.game.load("s").unwrap();
    pack.edit("scenes/main.toml", "max_length = 12", "max_length = 3");
    assert_text(play.reload().input(typed("YZW")), "aYZ");
}
