//! A low resolution, sorting by Y, and the top-down template.

use glam::UVec2;
use image::RgbaImage;
use tallow::game::capture;
use tallow::input::{Change, Input};
use tallow::render::Renderer;

use crate::common::{Pack, tallow};
use crate::fx::lab::{RenderFixture, flat, number_of, numbered};

fn turned_sprite(cameras: &str) -> Pack {
    let scene = format!(
        "quality.antialias = false\nbackground.color = '#303030'\n[entities]
        it = {{ position = [0.13, 0.27, 0], rotation = [0, 0, 25], sprite.sheet = 'numbered' }}\n{cameras}"
    );
    let pack = Pack::new(&[("scenes/main.toml", &scene), ("materials/square.toml", "unlit = true\npixelated = true")]);
    pack.write("sprites/numbered.png", numbered(4, 4));
    pack
}

/// Whether each square of 8 by 8 pixels from a corner on has one colour, and many squares differ.
fn is_in_squares(picture: &RgbaImage, [left, top]: [u32; 2]) -> bool {
    let at = |x: u32, y: u32| picture.get_pixel(left + x, top + y).0;
    let places = || (0..320 * 200).map(|index| (index % 320, index / 320));
    let colors = std::collections::BTreeSet::from_iter(places().map(|(x, y)| at(x, y)));
    // A mesh is dithered.
    let is_alike = |a: [u8; 4], b: [u8; 4]| a.into_iter().zip(b).all(|(a, b)| a.abs_diff(b) <= 2);
    colors.len() > 8 && places().all(|(x, y)| is_alike(at(x, y), at(x / 8 * 8, y / 8 * 8)))
}

#[test]
fn a_low_resolution_is_shown_in_whole_squares_between_bars_and_the_pointer_agrees() {
    let pack = turned_sprite(
        "eye = { position = [0, 0, 9], camera = { orthographic = true, pixels_per_metre = 16, resolution = [40, 25] } }",
    );
    let mut play = pack.play();
    let picture = capture(&play.clean().game, &mut Renderer::headless().unwrap(), UVec2::new(350, 230));
    assert!(is_in_squares(&picture, [15, 15]));
    assert_eq!([14, 15].map(|x| picture.get_pixel(x, 15).0[0]), [0, 0x30]);
    for dpi in [1.0, 1.25] {
        play.input(Input::from(Change::WindowSize(glam::vec2(350.0, 230.0) / dpi)).and(Change::Dpi(dpi).into()));
        let shown = play.vector("world.find('eye'):to_screen(vector.create(1, 0, 0))").x;
        assert!((shown * dpi - (175.0 + 16.0 * 8.0)).abs() < 0.01, "{shown}");
    }
}

#[test]
fn a_low_resolution_fills_each_part_of_a_split_window() {
    let eye = |player| {
        let camera = format!("orthographic = true, pixels_per_metre = 16, resolution = [80, 25], player = {player}");
        format!("eye{player} = {{ position = [0, 0, 9], camera = {{ {camera} }} }}\n")
    };
    let pack = turned_sprite(&(eye(1) + &eye(2)));
    let mut play = pack.play();
    play.input(Change::WindowSize(glam::vec2(640.0, 200.0)).into());
    assert_eq!(play.eval("render.resolution()"), "(80, 25, 0)");
    play.game.give(1, Input::default());
    let picture = capture(&play.ticks(1).clean().game, &mut Renderer::headless().unwrap(), UVec2::new(640, 200));
    assert_eq!([(0, 0), (310, 199), (330, 0), (639, 199)].map(|(x, y)| picture.get_pixel(x, y).0[0]), [0x30; 4]);
    let seen = "render.resolution(2), world.find('eye2'):to_screen(vector.create(1, 0, 0))";
    assert_eq!(play.eval(seen), "(40, 25, 0), (288, 96, 9)");
    (2..4).for_each(|place| play.game.give(place, Input::default()));
    assert_eq!(play.ticks(1).eval("render.resolution(2)"), "(80, 25, 0)");
}

#[test]
fn a_pixelated_material_shows_a_camera_in_squares() {
    let pack = turned_sprite(
        "small = { position = [0, 0, 9], camera = { orthographic = true, pixels_per_metre = 16, texture_size = [40, 25] } }
        eye = { position = [99, 0, 9], camera = { orthographic = true, pixels_per_metre = 100 } }
        quad = { position = [99, 0, 0], mesh = { shape = 'quad', size = [3.2, 2, 0], view = 'small', material = 'square' } }",
    );
    assert!(is_in_squares(
        &capture(&pack.play().clean().game, &mut Renderer::headless().unwrap(), UVec2::new(320, 200)),
        [0, 0]
    ));
}

#[test]
fn the_lower_sprite_is_in_front_whatever_its_sheet() {
    let sheet = "image = 'numbered.png'\ngrid.size = [8, 8]\npixels_per_metre = 8";
    let scene = "entities.a = { position = [0, -0.1, 0], sprite = { sheet = 'one', frame = 1, sort_y = true } }
        entities.b.sprite = { sheet = 'two', frame = 2, sort_y = true }";
    let mut play = flat(scene, &[("sprites/one.toml", sheet), ("sprites/two.toml", sheet)]).play();
    let mut fixture = RenderFixture::new(64, 64);
    assert_eq!(number_of(fixture.shoot(&play).at(0, 0)), Some(1));
    play.eval("world.find('b').position = vector.create(0, -0.2, 0)");
    assert_eq!(number_of(fixture.shoot(play.ticks(1).clean()).at(0, 0)), Some(2));
}

#[test]
fn the_top_down_template_passes_its_check_and_its_test() {
    let folder = tempfile::tempdir().unwrap();
    for arguments in [&["new", "--top-down"][..], &["check"], &["test"]] {
        let ran = tallow().args(arguments).arg(folder.path()).output().unwrap();
        let said = String::from_utf8_lossy(&ran.stdout) + String::from_utf8_lossy(&ran.stderr);
        assert!(ran.status.success() && !said.contains("warning:"), "{said}");
    }
}
