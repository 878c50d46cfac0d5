//! The standard player crouches, and is pushed.

use tallow::game::Options;
use tallow::input::Input;

use crate::common::Play;
use crate::io::stage::{PLAYER, assert_at, assert_near, block, on_floor, place, settled, travel};

fn ball(mass: f32, speed: f32) -> String {
    let keys = format!(
        "shape = 'sphere', size = [1, 1, 1], mass = {mass}, gravity_scale = 0, continuous = true, velocity = [{speed}, 0, 0]"
    );
    format!("[entities.ball]\nposition = [-3, 1, 0]\nbody = {{ {keys} }}\n")
}

#[test]
fn it_crouches_under_a_beam_and_stays_down_until_there_is_room() {
    let pack = on_floor(&format!("{PLAYER}{}", block("beam", [0.0, 1.9, -3.0], [9.0, 1.0, 2.0], "")));
    let mut play = settled(&pack);
    assert!(place(play.input(Input::press("w")).ticks(60), "hero").z > -1.8, "standing, it does not fit");
    play.input(Input::press("c").and(Input::press("shift"))).ticks(6);
    assert_at(travel(&mut play, "hero"), [0.0, 0.0, -1.6], 0.01);
    assert_near(place(&play, "head").y, 1.1, 0.01);
    assert!(play.vector("world.find('hero'):bone_position('head')").y < 1.05);

    play.input(Input::release("c").and(Input::release("w"))).ticks(20);
    play.eval(
        "local hero = world.find('hero'); assert(hero.character.height == 1.3 and hero.animation.clip == 'crouch')",
    );
    play.input(Input::press("w")).ticks(90).clean();
    assert_eq!(play.number("world.find('hero').character.height"), 1.8);
    assert_at(place(&play, "head").with_z(0.0), [0.0, 1.6, 0.0], 0.01);
}

#[test]
fn a_model_without_the_clips_crouches_with_no_error_and_so_does_no_model() {
    for keys in ["behaviours.player = { crouch_clip = 'duck', crouch_walk_clip = '' }", "mesh.model = '!remove'"] {
        let pack = on_floor(&format!("{PLAYER}{keys}\n"));
        let mut play = settled(&pack);
        play.input(Input::press("c")).ticks(5).input(Input::press("w")).ticks(5).clean();
        assert_eq!(play.number("world.find('hero').character.height"), 1.3);
    }
}

#[test]
fn a_body_and_the_player_share_their_momentum_and_the_player_then_stops() {
    for (mass, speed) in [(2.0, 10.0), (80.0, 4.0), (720.0, 4.0), (20.0, 60.0)] {
        let pack = on_floor(&format!("{PLAYER}{}", ball(mass, speed)));
        let mut play = pack.play();
        let mut ticks = (0..90).map(|_| {
            let before = play.vector("world.find('ball').body.velocity").x;
            (before, play.ticks(1).vector("world.find('ball').body.velocity").x)
        });
        let (before, after) = ticks.find(|(before, after)| before - after > 0.1).expect("it strikes");
        let moved = place(&play, "hero").x * 60.0;
        assert_near(mass * after + 80.0 * moved, mass * before, 0.03 * mass * before);
        assert!(moved >= after - 0.05, "the ball, at {after}, goes no faster than the player, at {moved}");
        play.eval("world.find('ball'):despawn()");
        play.ticks(120);
        assert_at(travel(play.clean(), "hero"), [0.0; 3], 1e-4);
    }
}

#[test]
fn a_boulder_does_not_push_it_through_a_wall_and_a_save_goes_on_alike() {
    let wall = block("wall", [1.45, 1.0, 0.0], [0.2, 2.0, 9.0], "");
    let pack = on_floor(&format!("{PLAYER}{}{wall}", ball(2000.0, 6.0)));
    let mut play = pack.play();
    play.ticks(25).game.save("slot").unwrap();
    assert!((0.05..0.9).contains(&place(&play, "hero").x), "it is on its way");
    let mut loaded = Play::open(Options { load: Some("slot".to_owned()), ..pack.options() });
    assert_eq!(loaded.ticks(120).hash(), play.ticks(120).hash());
    assert_at(place(&play, "hero"), [1.0, 0.0, 0.0], 0.01);
    assert!(place(&play, "ball").x < 0.2);
}

#[test]
fn without_a_mass_it_stands_firm_and_a_script_can_still_knock_it_back() {
    let pack = on_floor(&format!("{PLAYER}character.mass = '!remove'\n{}", ball(720.0, 4.0)));
    let mut play = pack.play();
    assert_at(place(play.ticks(60), "hero"), [0.0; 3], 1e-3);
    play.eval("world.find('hero').character.push_velocity = vector.create(0, 0, 4)");
    assert_at(place(play.ticks(60), "hero"), [0.0, 0.0, 0.8], 0.05);
}
