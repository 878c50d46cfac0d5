//! The orbit, free and side-scrolling cameras.

use tallow::input::Input;

use crate::common::{Pack, Play};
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

#[test]
fn the_side_camera_fits_its_own_view_inside_the_map() {
    // The window is 1280 by 720, and the map 80 m by 40 from the origin. The player is in its bottom left corner.
    for (camera, art, half_view) in [
        ("height = 10", 0, [80.0 / 9.0, 5.0]),
        ("height = 10, viewport = [0, 0, 0.5, 1]", 0, [40.0 / 9.0, 5.0]),
        ("height = 11.25, viewport = [0.5, 0, 0.5, 1]", 16, [5.0, 5.625]),
        ("height = 11.25, viewport = [0, 0.5, 1, 0.5]", 16, [20.0, 5.625]),
        ("height = 10, texture_size = [200, 400]", 0, [2.5, 5.0]),
        ("orthographic = false, fov = 90, viewport = [0, 0, 0.5, 1]", 0, [12.0 * 8.0 / 9.0, 12.0]),
    ] {
        let scene = format!(
            "[entities.level]\ntilemap.map = 'm'\n[entities.runner]\nposition = [1, -39, 0]\ntags = ['player']\n\
             [entities.eye]\nprefab = 'side_camera'\ncamera = {{ {camera} }}\n\
             behaviours.side_camera = {{ inside = 'level', pixels_per_metre = {art} }}"
        );
        let rows = vec!["#".repeat(80); 40];
        let map = format!("sheet = 't'\nlegend.'#' = {{ frame = 0 }}\nlayers.main.rows = {rows:?}");
        let sheet = "image = 't.png'\ngrid.size = [32, 32]";
        let pack = Pack::new(&[("scenes/main.toml", &scene), ("maps/m.toml", &map), ("sprites/t.toml", sheet)]);
        image::RgbaImage::new(32, 32).save(pack.root().join("sprites/t.png")).unwrap();
        assert_at(place(&settled(&pack), "eye"), [half_view[0], half_view[1] - 40.0, 12.0], 1e-3);
    }
}

#[test]
fn the_arm_keeps_the_near_plane_of_any_view_out_of_a_wall() {
    for (camera, half_plane) in [
        ("viewport = [0, 0, 1, 0.25]", [0.4106, 0.0577]),
        ("viewport = [0, 0, 0.25, 1]", [0.0257, 0.0577]),
        ("orthographic = true, height = 0.9", [0.8, 0.45]),
    ] {
        let wall = block("wall", [0.0, 5.0, 3.5], [20.0, 10.0, 1.0], "");
        let pack = on_floor(&format!(
            "{wall}[entities.orbit]\nprefab = 'orbit_camera'\nposition = [0, 5, 0]\nbehaviours.orbit_camera.pitch = 0\n\
             entities.camera.camera = {{ {camera} }}\nentities.camera.behaviours.camera_arm.rise = 0"
        ));
        let radius = glam::Vec2::from(half_plane).extend(0.1).length();
        assert_near(place(&settled(&pack), "camera").z, 3.0 - radius - 0.05, 2e-3);
    }
}

#[test]
fn a_far_near_plane_is_drawn_in_beside_a_wall_and_goes_back_in_the_open() {
    let wall = block("wall", [0.9, 2.0, 0.0], [1.0, 4.0, 20.0], "");
    let pack = on_floor(&format!("{PLAYER}entities.head.entities.camera.camera.near = 0.5\n{wall}"));
    let mut play = settled(&pack);
    let near = |play: &mut Play| play.number("return render.main_camera().camera.near") as f32;
    for view in ["first_person = true", "first_person = false"] {
        play.eval(&format!("world.find('hero'):find('head').{view}"));
        move_to(&mut play, "hero", [0.0, 0.0, 0.0]);
        // The plane reaches 1.03 times its distance to each side, and the wall is 0.4 m to the right.
        assert!((0.1..0.39).contains(&near(play.ticks(5))));
        move_to(&mut play, "hero", [-9.0, 0.0, 0.0]);
        assert_eq!(near(play.ticks(5)), 0.5);
    }
    play.clean();
}
