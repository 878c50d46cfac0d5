//! Background, fog and skies.

use glam::{Vec3, vec3};

use crate::render::fixture::{DARK, FRONT, RenderFixture, assert_near, png};

#[test]
fn a_scene_with_no_settings_and_no_camera_shows_its_meshes() {
    let shot = RenderFixture::new("", "far = { position = [300, 20, 0], mesh = { size = [9, 9, 9], color = '#f00' } }")
        .shoot();
    let [red, green, _] = shot.pixel(64, 64);
    assert!(red > 40 && red > 3 * green);
    assert!(shot.pixel(2, 2)[2] > 40);
}

#[test]
fn the_background_comes_out_as_written() {
    assert_eq!(
        RenderFixture::new("background.color = '#336699'", "").shoot().count(|pixel| pixel == [0x33, 0x66, 0x99]),
        129 * 129
    );
}

#[test]
fn fog_follows_its_formula() {
    for (fog, clear) in [
        ("kind = 'linear', start = 4, end = 14", 0.4),
        ("kind = 'exponential', density = 0.05", (-0.5f32).exp()),
        ("kind = 'squared', density = 0.12", (-1.44f32).exp()),
    ] {
        let scene =
            "eye = { position = [0, 0, 10], camera = {} }\nwall.mesh = { shape = 'quad', color = '#f00', glow = 1 }";
        let shot = RenderFixture::new(&format!("{DARK}\nfog = {{ color = '#00f', {fog} }}"), scene).shoot();
        shot.assert_light(Vec3::ZERO, vec3(clear, 0.0, 1.0 - clear));
    }
}

/// West, north, east, south, down and up: the pitch and yaw that face each.
const FACINGS: [(i32, i32); 6] = [(0, 90), (0, 0), (0, -90), (0, 180), (-90, 0), (90, 0)];

/// Each face has its own red, green on its right half and blue on its lower half.
fn face(index: u32, x: u32, y: u32) -> [u8; 4] {
    [index as u8 * 30, if x >= 4 { 200 } else { 0 }, if y >= 4 { 200 } else { 0 }, 255]
}

#[test]
fn a_sky_box_shows_each_face_upright_from_six_images_or_a_strip() {
    for images in ["image = 'strip.png'", "images = ['0.png', '1.png', '2.png', '3.png', '4.png', '5.png']"] {
        let mut files =
            Vec::from_iter((0..6).map(|index| (format!("{index}.png"), png(8, 8, |x, y| face(index, x, y)))));
        files.push(("strip.png".to_owned(), png(48, 8, |x, y| face(x / 8, x % 8, y))));
        let mut fixture =
            RenderFixture::with(&format!("sky = {{ kind = 'box', {images} }}"), "eye.camera.fov = 90", files);
        for (index, (pitch, yaw)) in (0..).zip(FACINGS) {
            fixture.lua(&format!("world.find('eye').rotation = vector.create({pitch}, {yaw}, 0)"));
            let shot = fixture.shoot();
            for (x, y) in [(0, 0), (128, 0), (0, 128), (128, 128)] {
                let mut channels = shot.pixel(x, y).into_iter().zip(face(index, x / 17, y / 17));
                assert!(
                    channels.all(|(got, expected)| got.abs_diff(expected) < 2),
                    "{images}: face {index} at {x}, {y}"
                );
            }
        }
    }
}

#[test]
fn a_dome_reaches_the_horizon_and_a_plane_fades_before_it() {
    let at_pitch = |kind: &str, pitch: i32| {
        let settings = format!("{DARK}\nsky = {{ kind = '{kind}', image = 'white.png' }}");
        let eye = format!("eye = {{ position = [900, -50, 0], rotation = [{pitch}, 0, 0], camera = {{}} }}");
        RenderFixture::with(&settings, &eye, [("white.png", png(2, 2, |_, _| [255; 4]))]).shoot().pixel(64, 64)[0]
    };
    assert_eq!([60, 0, -20].map(|pitch| at_pitch("dome", pitch)), [255, 255, 0]);
    assert_eq!([60, 0, -20].map(|pitch| at_pitch("plane", pitch)), [255, 0, 0]);
}

#[test]
fn clouds_drift_over_another_sky() {
    let sky =
        "sky = { top = '#00f', horizon = '#00f', more = [{ kind = 'plane', image = 'half.png', scroll = [0.5, 0] }] }";
    let clouds = png(16, 16, |x, _| [255, 0, 0, if x < 8 { 255 } else { 0 }]);
    let mut fixture = RenderFixture::with(
        &format!("{DARK}\n{sky}"),
        "eye = { rotation = [90, 0, 0], camera = {} }",
        [("half.png", clouds)],
    );
    let sides = |fixture: &mut RenderFixture| [0, 128].map(|x| fixture.shoot().pixel(x, 64));
    assert_eq!(sides(&mut fixture), [[255, 0, 0], [0, 0, 255]]);
    fixture.run(60);
    assert_eq!(sides(&mut fixture), [[0, 0, 255], [255, 0, 0]]);
}

#[test]
fn a_sky_is_behind_a_view_unless_its_layer_is_higher() {
    for (layer, red) in [(-1, 0.0), (1, 0.5)] {
        let sky = format!(
            "sky = {{ top = '#f00', horizon = '#f00', bottom = '#f00', color = [1, 1, 1, 0.5], layer = {layer} }}"
        );
        let shot = RenderFixture::new(&format!("{DARK}\n{sky}"), &format!("{FRONT}\nbox.mesh = {{}}")).shoot();
        assert_near(shot.light_at(Vec3::ZERO).x, red, 0.01);
        assert_near(shot.light_at(Vec3::X * 3.0).x, 0.5, 0.01);
    }
}
