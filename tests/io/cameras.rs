//! The orbit, free and side-scrolling cameras.

use tallow::input::Input;

use crate::common::Play;
use crate::io::stage::*;

fn move_to(play: &mut Play, name: &str, [x, y, z]: [f32; 3]) {
    play.eval(&format!("world.find('{name}').position = vector.create({x}, {y}, {z})"));
}

#[test]
fn the_orbit_camera_circles_its_target_while_dragged_and_stays_above_the_floor() {
    let pack = on_floor(
        "[entities.statue]\nposition = [5, 0, 0]\n\
         [entities.orbit]\nprefab = 'orbit_camera'\nbehaviours.orbit_camera = { target = 'statue', pitch = 0 }",
    );
    let mut play = settled(&pack);
    assert_at(place(play.input(look(90.0, 0.0)), "camera"), [5.0, 1.0, 8.0], 1e-3);
    assert_at(place(play.input(Input::press("mouse_right").and(look(90.0, 0.0))), "camera"), [13.0, 1.0, 0.0], 1e-3);
    assert_near(heading(&play, "camera").0, 90.0, 0.01);
    move_to(&mut play, "statue", [5.0, 0.0, 1.0]);
    assert_at(place(play.ticks(1), "camera"), [13.0, 1.0, 1.0], 1e-3);
    assert_near(place(play.input(look(0.0, 30.0)), "camera").y, 0.18, 0.03);
    play.eval("world.find('statue'):despawn()");
    assert_at(place(play.ticks(2).clean(), "orbit"), [5.0, 1.0, 1.0], 1e-3);
}

#[test]
fn the_free_camera_flies_where_it_looks() {
    let pack = on_floor("[entities.eye]\nprefab = 'free_camera'\nposition = [0, 2, 0]");
    let mut play = settled(&pack);
    assert_at(travel(play.input(Input::press("w")).ticks(60), "eye"), [0.0, 0.0, -6.0], 0.01);
    play.input(Input::press("mouse_right").and(look(90.0, -30.0)).and(Input::press("shift"))).ticks(60);
    assert_at(travel(&mut play, "eye"), [-24.0 * 0.866, -12.0, 0.0], 0.01);
    play.input(Input::release("w").and(Input::release("shift")).and(Input::press("e"))).ticks(60);
    assert_at(travel(play.clean(), "eye"), [0.0, 6.0, 0.0], 0.01);
}

#[test]
fn the_side_camera_has_slack_looks_ahead_and_keeps_to_its_box() {
    let pack = on_floor(
        "[entities.eye]\nprefab = 'side_camera'\nbehaviours.side_camera.highest = [30, 100, 100]\n\
         [entities.runner]\nposition = [10, 0, 0]\ntags = ['player']",
    );
    let mut play = pack.play();
    assert_at(place(&play, "eye"), [10.0, 1.5, 12.0], 1e-4);
    for (runner, eye) in [
        ([10.5, 1.0, 0.0], [10.0, 1.5, 12.0]),
        ([15.0, 0.0, 0.0], [15.0 - 0.75 + 1.5, 1.5, 12.0]),
        ([5.0, 4.0, 0.0], [5.0 + 0.75 - 1.5, 4.0, 12.0]),
        ([90.0, 4.0, 0.0], [30.0, 4.0, 12.0]),
    ] {
        move_to(&mut play, "runner", runner);
        assert_at(place(play.ticks(150), "eye"), eye, 1e-3);
    }
    play.eval("world.find('runner'):despawn()");
    play.ticks(2).clean();
}

#[test]
fn the_orbit_and_side_cameras_keep_up_with_a_body_in_the_same_tick() {
    let pack = on_floor(
        "[entities.ball]\nposition = [0, 50, 0]\ntags = ['player']\nbody.velocity = [30, 0, 0]\n\
         [entities.orbit]\nprefab = 'orbit_camera'\nbehaviours.orbit_camera.target = 'ball'\n\
         [entities.side]\nprefab = 'side_camera'\n\
         behaviours.side_camera = { slack = [0, 0, 0], look_ahead = 0, response = 0, offset = [0, 0, 12] }",
    );
    let play = settled(&pack);
    assert_at(place(&play, "orbit") - place(&play, "ball"), [0.0, 1.0, 0.0], 1e-3);
    assert_at(place(&play, "side") - place(&play, "ball"), [0.0, 0.0, 12.0], 1e-3);
}
