use tallow::input::Input;
use tallow::internal::input::Controls;
use tallow::internal::model::{Animation, Mesh};
use tallow::internal::sound::Command;
use tallow::internal::window::WindowRequests;

use crate::common::Play;
use crate::io::stage::*;

fn animation(play: &Play) -> Animation {
    component(play, "hero")
}

/// Cycles of the clip in the next second, from how its time really advances. Each clip is a second long.
fn cycles(play: &mut Play) -> f32 {
    let mut advance = || {
        let before = animation(play).time;
        (animation(play.ticks(1)).time - before).rem_euclid(1.0)
    };
    (0..60).map(|_| advance()).sum()
}

/// The sounds that begin in the next ticks.
fn footsteps(play: &mut Play, ticks: u32) -> usize {
    (0..ticks).map(|_| play.ticks(1).game.simulation().state().queue::<Command>().len()).sum()
}

#[test]
fn it_walks_at_4_metres_a_second_and_runs_at_8() {
    let pack = on_floor(PLAYER);
    let mut play = settled(&pack);
    assert_at(travel(&mut play, "hero"), [0.0; 3], 1e-3);
    assert_at(travel(play.input(Input::press("w")).ticks(6), "hero"), [0.0, 0.0, -4.0], 0.01);
    assert_at(travel(play.input(Input::press("shift")).ticks(6), "hero"), [0.0, 0.0, -8.0], 0.01);
    play.input(Input::release("shift").and(Input::release("w")).and(Input::press("s"))).ticks(20);
    assert_at(travel(&mut play, "hero"), [0.0, 0.0, 4.0], 0.01);
    assert_near(travel(play.input(Input::press("e")).ticks(6), "hero").length(), 4.0, 0.01);
    play.input(Input::release("s").and(Input::release("e"))).ticks(6);
    assert_at(travel(play.clean(), "hero"), [0.0; 3], 1e-3);
}

#[test]
fn keys_turn_it_90_degrees_a_second_and_the_mouse_turns_and_tilts() {
    let pack = on_floor(PLAYER);
    let mut play = settled(&pack);
    assert_near(heading(play.input(Input::press("a")).ticks(59), "hero").0, 90.0, 0.01);
    play.input(Input::release("a").and(Input::press("w"))).ticks(6);
    assert_at(travel(&mut play, "hero"), [-4.0, 0.0, 0.0], 0.01);
    assert_near(heading(play.input(Input::press("d")).ticks(29), "hero").0, 45.0, 0.01);

    play.input(Input::release("d").and(look(-65.0, 30.0)));
    let ((yaw, level), (camera_yaw, pitch)) = (heading(&play, "hero"), heading(&play, "camera"));
    assert_at([yaw, camera_yaw, level].into(), [-20.0, -20.0, 0.0], 0.01);
    assert_near(pitch, 20.0, 0.01);
    assert_near(heading(play.input(look(0.0, 500.0)), "camera").1, 80.0, 0.01);
}

#[test]
fn its_clips_play_at_their_rates_and_blend() {
    let pack = on_floor(PLAYER);
    let mut play = settled(&pack);
    assert_eq!(animation(&play).clip, "stand");
    assert_near(cycles(&mut play), 0.32, 1e-3);
    let blending = animation(play.input(Input::press("w")).ticks(3));
    assert_eq!([&blending.clip, &blending.fading[0].clip], ["walk", "stand"]);
    assert!((0.1..0.95).contains(&blending.fading[0].weight));
    assert_near(cycles(&mut play), 1.6, 1e-3);
    assert_near(cycles(play.input(Input::press("shift"))), 2.4, 1e-3);
    assert_eq!(animation(play.input(Input::release("w"))).clip, "stand");
}

#[test]
fn its_feet_follow_the_ground_up_and_down() {
    let step =
        |n: u8| block(&format!("step{n}"), [0.0, 0.0, -8.0], [4.0, 0.4 * f32::from(n), 12.0 - 2.0 * f32::from(n)], "");
    let pack = on_floor(&[PLAYER.to_owned(), step(1), step(2), step(3)].concat());
    let mut play = settled(&pack);
    assert_near(place(play.input(Input::press("w")).ticks(120), "hero").y, 0.6, 0.03);
    for _ in 0..120 {
        assert_eq!(play.ticks(1).eval("world.find('hero').character.grounded"), "true");
    }
    assert_near(place(&play, "hero").y, 0.0, 0.03);
}

#[test]
fn it_slides_along_walls_and_passes_what_is_passable() {
    let wall = block("wall", [0.0, 1.0, -4.5], [100.0, 2.0, 1.0], "");
    let curtain = block("curtain", [0.0, 2.0, -2.0], [100.0, 4.0, 0.2], "passable = true");
    let pack = on_floor(&format!("{PLAYER}rotation = [0, 30, 0]\n{wall}{curtain}"));
    let mut play = settled(&pack);
    assert_near(place(play.input(Input::press("w")).ticks(90), "hero").z, -4.0 + 0.35, 0.03);
    assert_at(travel(&mut play, "hero"), [-2.0, 0.0, 0.0], 0.02);
    assert_near(component::<Mesh>(&play, "hero").opacity, 1.0, 0.0);
}

#[test]
fn a_footstep_sounds_every_1_25_metres_really_travelled() {
    let pack = on_floor(&format!("{PLAYER}{}", block("wall", [0.0, 1.0, -40.0], [9.0, 2.0, 1.0], "")));
    let mut play = settled(&pack);
    play.input(Input::press("w"));
    let mut places = Vec::new();
    while places.len() < 21 && play.tick() < 1000 {
        if footsteps(&mut play, 1) > 0 {
            places.push(-place(&play, "hero").z);
        }
    }
    places.iter().zip(1u8..).for_each(|(place, count)| assert_near(*place, 1.25 * f32::from(count), 4.0 / 60.0 + 0.01));
    assert_eq!(places.len(), 21);
    let mut heard = [[0.0; 2]; 2000];
    play.game.audio.render(48_000, &mut heard);
    assert!(heard.iter().any(|frame| frame[0] > 0.1));
    assert_eq!(footsteps(play.ticks(300).clean(), 120), 0, "walking into a wall goes nowhere");
}

#[test]
fn it_jumps_to_its_height_at_any_tick_rate_and_not_from_the_air() {
    for rate in [30, 60, 240] {
        let pack = on_floor(PLAYER);
        pack.edit("pack.toml", "format = 1", &format!("format = 1\ntick_rate = {rate}"));
        let mut play = settled(&pack);
        let ground = place(play.ticks(rate), "hero").y;
        play.input(tap("space")).ticks(rate / 4).input(tap("space"));
        let top = (0..rate).map(|_| place(play.ticks(1), "hero").y).fold(0.0, f32::max);
        assert_near(top - ground, 1.1, 0.01);
        assert_near(place(&play, "hero").y, ground, 0.01);
    }
}

#[test]
fn a_jump_may_come_a_little_late_or_early() {
    let pack = on_floor(&format!("{PLAYER}position = [0, 2, 0]\n{}", block("ledge", [0.0, 1.0, 0.0], [2.0; 3], "")));
    let mut play = settled(&pack);
    play.input(Input::press("w"));
    while play.ticks(1).eval("world.find('hero').character.grounded") == "true" {
        assert!(play.tick() < 100);
    }
    assert!(place(play.ticks(3).input(tap("space")).ticks(20), "hero").y > 2.5);
    while place(play.ticks(1), "hero").y > 0.3 {
        assert!(play.tick() < 300);
    }
    assert!(place(play.input(tap("space")).ticks(25), "hero").y > 0.9);
}

#[test]
fn in_first_person_the_eye_bobs_2_centimetres_once_a_cycle_and_the_model_is_hidden() {
    let pack = on_floor(PLAYER);
    let mut play = settled(&pack);
    let eye = |play: &Play| place(play, "camera") - place(play, "hero");
    assert_at(eye(play.input(tap("f1"))), [0.0, 1.6, 0.0], 1e-4);
    assert!(!component::<Mesh>(&play, "hero").visible);
    play.input(Input::press("w"));
    for tick in 2..120u8 {
        let expected = 0.02 * (std::f32::consts::TAU * 1.6 * f32::from(tick) / 60.0).sin();
        assert_near(eye(play.ticks(1)).y - 1.6, expected, 1e-4);
    }
    assert_near(eye(play.input(Input::release("w")).ticks(60)).y, 1.6, 1e-4);

    let behind = eye(play.input(tap("f3")));
    assert!(behind.z > 2.5 && behind.y > 2.0, "{behind}");
    assert!(component::<Mesh>(play.clean(), "hero").visible);
}

#[test]
fn escape_frees_the_mouse_and_a_click_takes_it_back() {
    let pack = on_floor(PLAYER);
    let mut play = settled(&pack);
    let captured =
        |play: &Play| WindowRequests::of(play.game.simulation().state().systems.get::<Controls>()).capture_mouse;
    assert!(captured(&play));
    assert!(!captured(play.input(tap("escape"))));
    assert_near(heading(play.input(look(40.0, 0.0)), "hero").0, 0.0, 0.0);
    assert!(captured(play.input(tap("mouse_left"))));
}

#[test]
fn the_pointer_shows_while_space_is_held() {
    let pack = on_floor(&format!("{PLAYER}behaviours.pointer = {{}}"));
    let mut play = settled(&pack);
    let requests = |play: &Play| {
        let requests = WindowRequests::of(play.game.simulation().state().systems.get::<Controls>());
        (requests.capture_mouse, requests.hide_pointer)
    };
    assert_eq!(requests(play.input(Input::press("space")).input(tap("mouse_left")).ticks(10)), (false, true));
    assert_near(place(&play, "hero").y, 0.0, 0.03);
    assert_eq!(requests(play.input(Input::release("space")).clean()), (true, false));
}

#[test]
fn its_numbers_are_fields_that_reload() {
    let pack = on_floor(&format!("{PLAYER}behaviours.player = {{ speed = 2 }}"));
    let mut play = settled(&pack);
    assert_near(travel(play.input(Input::press("w")).ticks(6), "hero").z, -2.0, 0.01);
    pack.edit("scenes/main.toml", "speed = 2", "speed = 3");
    assert_near(travel(play.reload().ticks(6).clean(), "hero").z, -3.0, 0.01);
}

#[test]
fn a_save_in_mid_jump_goes_on_the_same() {
    let pack = on_floor(&format!("{PLAYER}{}", block("wall", [0.0, 2.0, 2.0], [9.0, 4.0, 1.0], "")));
    let mut play = settled(&pack);
    play.input(Input::press("w").and(Input::press("a")).and(tap("space"))).ticks(10).game.save("slot").unwrap();
    let expected = play.ticks(90).hash();
    play.game.load("slot").unwrap();
    assert_eq!(play.ticks(90).clean().hash(), expected);
}
