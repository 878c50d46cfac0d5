//! The third-person camera among obstacles, by its place at each tick and by the frames that are drawn between.

use glam::{UVec2, Vec2, Vec3};
use image::RgbaImage;
use tallow::input::{Change, Input};
use tallow::internal::model::Mesh;
use tallow::internal::overlay::Overlay;
use tallow::internal::render::Frame;
use tallow::internal::window::pending_look;
use tallow::render::Renderer;

use crate::common::{Pack, Play};
use crate::io::stage::*;

/// Of the sphere around the standard camera's near plane.
const LENS_RADIUS: f32 = 0.1545;

fn reach(play: &Play) -> f32 {
    place(play, "camera").distance(place(play, "head"))
}

fn opacity(play: &Play) -> f32 {
    component::<Mesh>(play, "hero").opacity
}

fn draw(renderer: &mut Renderer, play: &Play, size: UVec2, alpha: f32, pending: &Input) -> RgbaImage {
    let (state, particles) = (&play.game.simulation().state(), &play.game.particles);
    let (look, overlay) = (pending_look(state, pending), &Overlay::default());
    renderer.capture(&Frame { state, particles, alpha, look, overlay, size, dpi: 1.0 })
}

#[test]
fn zoom_stays_between_0_125_and_12_5_metres() {
    let pack = on_floor(PLAYER);
    let mut play = settled(&pack);
    assert_near(reach(&play), 4.0, 1e-3);
    assert_near(reach(play.input(Change::Wheel(Vec2::NEG_Y).into())), 4.0 * 1.15, 1e-3);
    for (notch, limit) in [(Vec2::NEG_Y, 12.5), (Vec2::Y, 0.125)] {
        (0..40).for_each(|_| _ = play.input(Change::Wheel(notch).into()));
        assert_near(reach(&play), limit, 1e-3);
    }
}

#[test]
fn it_comes_in_at_once_and_returns_slowly_as_the_player_fades() {
    let pack = on_floor(&format!("{PLAYER}{}", block("wall", [50.0, 2.0, 1.0], [4.0, 4.0, 0.2], "")));
    let mut play = settled(&pack);
    // With the arm level, its length is the distance to the wall.
    play.input(look(0.0, 15.0)).eval("world.find('wall'):teleport(vector.create(0, 2, 1))");
    let obstructed = 0.9 - LENS_RADIUS - 0.05;
    assert_near(reach(play.ticks(1)), obstructed, 2e-3);
    assert_near(opacity(&play), obstructed / 4.0, 1e-3);

    play.eval("world.find('wall'):despawn()");
    assert_near(reach(play.ticks(60)), obstructed + 1.5, 2e-3);
    assert_near(opacity(&play), obstructed / 4.0 + 0.48, 1e-3);
    assert_near(reach(play.ticks(90).clean()), 4.0, 1e-3);
    assert_near(opacity(&play), 1.0, 0.0);
}

/// The player is in the corner of a closed room with thin walls, outside which all is magenta.
fn corner() -> Pack {
    let scene = [
        "background.color = '#ff00ff'\nshadows.method = 'none'\nhdr.enabled = false\n".to_owned(),
        format!("{PLAYER}position = [-3.63, 0, -3.63]\nmesh = '!remove'\nanimation = '!remove'\n"),
        block("west", [-4.01, 2.0, 0.0], [0.02, 5.0, 9.0], ""),
        block("east", [4.01, 2.0, 0.0], [0.02, 5.0, 9.0], ""),
        block("north", [0.0, 2.0, -4.01], [9.0, 5.0, 0.02], ""),
        block("south", [0.0, 2.0, 4.01], [9.0, 5.0, 0.02], ""),
        block("ceiling", [0.0, 3.01, 0.0], [9.0, 0.02, 9.0], ""),
    ];
    on_floor(&scene.concat())
}

#[test]
fn in_a_corner_the_near_plane_stays_in_the_room() {
    let pack = corner();
    for aspect in [16.0 / 9.0, 32.0 / 9.0] {
        let mut play = settled(&pack);
        play.input(Change::WindowSize(Vec2::new(aspect, 1.0) * 720.0).into());
        let half = 0.1 * 30f32.to_radians().tan() * Vec2::new(aspect, 1.0);
        for tilt in [0.0, -70.0, 110.0, 80.0] {
            play.input(look(0.0, tilt));
            for turn in [2.0; 180].into_iter().chain([90.0; 8]) {
                let camera = pose(play.input(look(turn, 0.0)), "camera");
                for (x, y) in [(-1.0, -1.0), (-1.0, 1.0), (1.0, -1.0), (1.0, 1.0)] {
                    let corner = camera.to_world(Vec3::new(half.x * x, half.y * y, -0.1));
                    assert!(corner.x > -4.0 && corner.z > -4.0 && (0.0..3.0).contains(&corner.y), "{corner}");
                }
            }
        }
    }
}

#[test]
fn in_a_corner_no_drawn_frame_sees_through_a_wall() {
    let pack = corner();
    let (mut play, mut renderer) = (settled(&pack), Renderer::headless().unwrap());
    let mut sees_out = |play: &Play, alpha: f32, pending: &Input| {
        let picture = draw(&mut renderer, play, UVec2::new(48, 27), alpha, pending);
        picture.pixels().any(|pixel| pixel[0] > pixel[1].saturating_add(60))
    };
    // Slowly, then a quarter turn a frame, and then running along the walls and turning by keys.
    let turns = [look(8.0, 1.0)].into_iter().cycle().take(45).chain(vec![look(90.0, -5.0); 8]);
    let running = Input::press("s").and(Input::press("shift")).and(Input::press("d"));
    for input in turns.chain([running]).chain(vec![Input::default(); 30]) {
        assert!(!sees_out(&play, 0.9, &input), "before tick {}", play.tick() + 1);
        assert!(!sees_out(play.ticks(3).input(input), 0.0, &Input::default()), "after tick {}", play.tick());
    }

    play.eval("world.find('hero'):teleport(vector.create(-3.6, 0, -3.6), vector.create(0, 45, 0))");
    play.input(Change::FocusLost.into()).ticks(90).eval("world.find('camera').camera.look_limit = 180");
    assert!(sees_out(&play, 1.0, &look(180.0, 0.0)), "a camera outside the room must show");
}

/// The mean column of the pixels, weighted by how much more they have of one channel than of the others.
fn column_of(picture: &RgbaImage, channel: usize) -> f32 {
    let weighted = picture.enumerate_pixels().map(|(x, _, pixel)| {
        let weight = f32::from(pixel[channel].saturating_sub(pixel[(channel + 1) % 3].max(pixel[(channel + 2) % 3])));
        Vec2::new(x as f32, 1.0) * weight
    });
    let sum: Vec2 = weighted.sum();
    assert!(sum.y > 0.0, "it is not in view");
    sum.x / sum.y
}

#[test]
fn ticking_at_30_and_drawing_at_144_is_smooth_and_the_mouse_shows_at_once() {
    const SIZE: UVec2 = UVec2::new(320, 180);
    let pack = on_floor(&format!(
        "shadows.method = 'none'\nhdr.enabled = false\n\
         {PLAYER}mesh = {{ model = '!remove', shape = 'sphere', color = '#ff0000' }}\nanimation = '!remove'\n\
         [entities.ball]\nposition = [3, 1.5, -1]\nmesh = {{ shape = 'sphere', color = '#00ff00' }}"
    ));
    pack.edit("pack.toml", "format = 1", "format = 1\ntick_rate = 30");
    let (mut play, mut renderer) = (settled(&pack), Renderer::headless().unwrap());
    let start = play.input(Input::press("e")).ticks(10).tick();
    let mut columns = Vec::new();
    for frame in 0..48u8 {
        let ticks = f32::from(frame) * 30.0 / 144.0;
        play.ticks(start + ticks as u64 - play.tick());
        let picture = draw(&mut renderer, &play, SIZE, ticks.fract(), &Input::default());
        columns.push((column_of(&picture, 0), column_of(&picture, 1)));
    }
    let mean_advance = (columns[47].1 - columns[0].1) / 47.0;
    assert!(mean_advance < -0.8, "{mean_advance}");
    for pair in columns.windows(2) {
        assert_near(pair[1].0, columns[0].0, 0.25);
        assert_near(pair[1].1 - pair[0].1, mean_advance, 0.35);
    }

    play.input(Input::release("e")).ticks(10);
    let turn = look(10.0, 0.0);
    let before = column_of(&draw(&mut renderer, &play, SIZE, 0.5, &Input::default()), 1);
    let at_once = column_of(&draw(&mut renderer, &play, SIZE, 0.5, &turn), 1);
    let once_ticked = column_of(&draw(&mut renderer, play.input(turn), SIZE, 0.0, &Input::default()), 1);
    assert!(at_once - before > 4.0, "{before} to {at_once}");
    assert_near(at_once, once_ticked, 0.25);
}
