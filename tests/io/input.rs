use glam::Vec2;
use tallow::input::{Change, Control, Input};
use tallow::internal::input::Controls;
use tallow::internal::window::{WindowRequests, pending_look};

use crate::common::{Pack, Play, assert_says};
use crate::io::stage::{assert_at, assert_near, tap};

fn edges(play: &mut Play, action: &str) -> String {
    play.eval(&format!("input.held('{action}'), input.pressed('{action}'), input.released('{action}')"))
}

fn keys(play: &mut Play, action: &str) -> String {
    play.eval(&format!("table.concat(input.bindings('{action}'), ' ')")).replace('"', "")
}

#[test]
fn an_action_is_pressed_once_held_and_released_once() {
    let pack = Pack::new(&[]);
    let mut play = pack.play();
    assert_eq!(edges(play.input(Input::press("space")), "jump"), "true, true, false");
    assert_eq!(edges(play.ticks(1), "jump"), "true, false, false");
    assert_eq!(edges(play.input(Input::press("pad_a")), "jump"), "true, false, false");
    assert_eq!(edges(play.input(Input::release("space")), "jump"), "true, false, false");
    assert_eq!(edges(&mut play, "space"), "false, false, true");
    assert_eq!(edges(play.input(Input::release("pad_a")), "jump"), "false, false, true");
    assert_eq!(edges(play.ticks(1).clean(), "jump"), "false, false, false");
}

#[test]
fn a_tap_within_one_tick_counts() {
    let pack = Pack::new(&[]);
    let mut play = pack.play();
    assert_eq!(edges(play.input(tap("space")), "jump"), "false, true, true");
    assert_eq!(play.eval("input.pressed_key == 'space'"), "true");
    assert_eq!(edges(play.input(tap("jump")), "jump"), "false, true, true");
    assert_eq!(edges(play.input(Change::Wheel(Vec2::Y).into()), "zoom_in"), "false, true, true");
    assert_eq!(play.number("input.wheel"), 1.0);
}

#[test]
fn sticks_have_a_round_dead_zone_and_diagonals_are_no_faster() {
    const STEER: &str = "input.vector('move_left', 'move_right', 'move_back', 'move_forward')";
    let pack = Pack::new(&[]);
    let mut play = pack.play();
    let stick =
        |right, up| Input::set("left_stick_right", right).unwrap().and(Input::set("left_stick_up", up).unwrap());
    assert_at(play.input(stick(0.1, 0.15)).vector(STEER), [0.0; 3], 0.0);
    assert_at(play.input(stick(0.0, 0.6)).vector(STEER), [0.0, 0.5, 0.0], 1e-5);
    assert_at(play.input(stick(0.1, 0.995)).vector(STEER), [0.1, 0.995, 0.0], 1e-3);
    play.input(stick(0.0, 0.0).and(Input::press("w")).and(Input::press("a")));
    assert_at(play.vector(STEER), [-0.707, 0.707, 0.0], 1e-3);
    assert_eq!(play.input(Input::press("d")).number("input.axis('move_left', 'move_right')"), 0.0);
    assert_says(&Input::set("w", f32::NAN).unwrap_err().to_string(), &["0 to 1"]);
}

#[test]
fn losing_the_focus_releases_everything() {
    let pack = Pack::new(&[]);
    let mut play = pack.play();
    play.input(Input::press("w").and(Input::press("mouse_left"))).input(Change::FocusLost.into());
    assert_eq!(edges(&mut play, "move_forward"), "false, false, true");
    assert_eq!(edges(&mut play, "fire"), "false, false, true");
}

#[test]
fn the_file_merges_over_the_stack_and_reloads() {
    let pack = Pack::new(&[
        ("input.toml", "\u{feff}[actions]\r\njump = 'J'\r\nslot = [1, 'Left Ctrl']\r\nfire = '!remove'\r\n"),
        ("mods/extra/pack.toml", "name = 'extra'\nversion = '1.0.0'\nformat = 1"),
        ("mods/extra/input.toml", "actions.use = ['Esc', 'alt']"),
    ]);
    let mut play = pack.play();
    assert_eq!(keys(&mut play, "slot"), "1 left_ctrl");
    assert_eq!(keys(&mut play, "use"), "escape left_alt right_alt");
    assert_eq!(keys(&mut play, "run"), "left_shift right_shift left_trigger");
    assert_says(&play.error_of("input.held('fire')"), &["unknown action \"fire\""]);
    assert_eq!(edges(play.input(Input::press("j")).clean(), "jump"), "true, true, false");

    pack.edit("input.toml", "'J'", "'k'");
    assert_eq!(edges(play.reload().ticks(1), "jump"), "false, false, true");
    pack.edit("input.toml", "'k'", "'spcae'");
    play.reload().ticks(1).one_diagnostic(&["input.toml:2", "did you mean \"space\""]);
    assert_eq!(keys(&mut play, "jump"), "k");
}

#[test]
fn check_refuses_a_key_that_the_engine_keeps() {
    let pack = Pack::new(&[("input.toml", "[actions]\nsave = ['s', 'F5']")]);
    let ran = pack.tallow("check", &[]).exits(1);
    assert_says(&(ran.stdout + &ran.stderr), &["input.toml:2", "keeps \"F5\" for itself"]);
}

#[test]
fn scripts_bind_and_unbind_and_saves_hold_it() {
    let pack = Pack::new(&[]);
    let mut play = pack.play();
    play.eval("input.bind('dash', { 'x', 'pad_b' }), input.unbind('jump', 'space'), input.unbind('use')");
    play.input(Input::press("x").and(Input::press("space")).and(Input::press("f")));
    assert_eq!(play.eval("input.held('dash'), input.held('jump'), input.held('use')"), "true, false, false");
    play.game.save("slot").unwrap();
    play.eval("input.reset_bindings()");
    assert_eq!(keys(&mut play, "jump"), "space pad_a");
    play.game.load("slot").unwrap();
    assert_eq!([keys(&mut play, "jump"), keys(&mut play, "dash")], ["pad_a", "x pad_b"]);
}

#[test]
fn after_a_load_keys_follow_what_is_really_held() {
    let pack = Pack::new(&[]);
    let mut play = pack.play();
    play.input(Input::press("w").and(Input::press("use"))).game.save("slot").unwrap();
    play.input(Input::release("w").and(Input::release("use")).and(Input::press("s"))).game.load("slot").unwrap();
    assert_eq!(play.ticks(1).eval("input.held('w'), input.held('use'), input.held('s')"), "false, false, true");
}

#[test]
fn mistakes_are_named() {
    let pack = Pack::new(&[]);
    let mut play = pack.play();
    for (lua, says) in [
        ("input.pressed('jmup')", "did you mean \"jump\""),
        ("input.unbind('dash')", "unknown action"),
        ("input.bind('jump', 'backquote')", "for itself"),
        ("input.bind('jump', table.create(33, 'a'))", "at most 32"),
        ("input.set_frame_cap(-1)", "from 1 to 1000"),
        ("input.set_look(-1)", "from 0 to 100"),
        ("input.set_pointer({ image = 'hand.png' })", "unknown image"),
        ("for n = 1, 1001 do input.bind(`a{n}`, 'a') end", "at most 1000"),
    ] {
        assert_says(&play.error_of(lua), &[says]);
    }
    play.input(Input::press("jmup")).one_diagnostic(&["did you mean \"jump\""]);
}

#[test]
fn the_mouse_looks_by_the_sensitivity_in_a_tick_and_ahead_of_one() {
    let pack = Pack::new(&[("input.toml", "sensitivity = 0.5")]);
    let mut play = pack.play();
    let moved = Input::mouse(Vec2::new(6.0, 0.0)).and(Input::mouse(Vec2::new(4.0, -20.0)));
    assert_eq!(pending_look(&play.game.simulation().state(), &moved), Vec2::new(-5.0, 10.0));
    assert_at(play.input(moved.clone()).vector("input.look"), [-5.0, 10.0, 0.0], 0.0);
    assert_at(play.ticks(1).vector("input.look"), [0.0; 3], 0.0);
    play.eval("input.set_look(1, true)");
    assert_at(play.input(moved).vector("input.look"), [-10.0, -20.0, 0.0], 0.0);
}

#[test]
fn the_frame_cap_is_60_until_a_script_sets_it() {
    let pack = Pack::new(&[]);
    let mut play = pack.play();
    let cap = |play: &Play| WindowRequests::of(play.game.simulation().state().systems.get::<Controls>()).frame_cap;
    assert_near(cap(&play), 60.0, 0.0);
    play.eval("input.set_frame_cap(144)");
    assert_near(cap(&play), 144.0, 0.0);
}

#[test]
fn the_encoding_that_replays_hold_never_changes() {
    assert_eq!(postcard::to_allocvec(&Input::default()).unwrap(), [0]);
    let input = (Input::press("w").and(Input::release("mouse_left")).and(Input::set("right_stick_up", 0.5).unwrap()))
        .and(Change::FocusLost.into())
        .and(Input::press("go"));
    let bytes = [5, 0, 26, 1, 128, 2, 2, 199, 2, 0, 0, 0, 63, 7, 8, 2, b'g', b'o', 0, 0, 128, 63];
    assert_eq!(postcard::to_allocvec(&input).unwrap(), bytes);
    let table: String = Control::all().map(|control| format!("{control:?}{}", control.name())).collect();
    assert_eq!(
        xxhash_rust::xxh3::xxh3_64(table.as_bytes()),
        9212874198818809413,
        "a control's code has changed, or there is a new one"
    );
}

#[test]
fn a_damaged_replay_leaves_a_state_that_saves() {
    let pack = Pack::new(&[]);
    let mut play = pack.play();
    let unknown_key: Input = postcard::from_bytes(&[1, 0, 255, 15]).unwrap();
    let nan = Change::Level(Control::named("w").unwrap(), f32::NAN);
    play.input(unknown_key.and(nan.into()).and(Input::mouse(Vec2::NAN)).and(Change::Wheel(Vec2::MAX).into()));
    assert_eq!(
        play.eval("input.value('w'), input.pressed_key == 'wheel_up', input.look == vector.zero"),
        "0, true, true"
    );
    play.game.save("slot").unwrap();
    play.game.load("slot").unwrap();
}
