//! Light from the sky, panoramas, reflection probes and ambient occlusion.

use glam::{Vec3, vec3};
use tallow::internal::render::Pass;

use crate::render::fixture::{FLOOR, FRONT, OVERHEAD, RenderFixture, assert_near, png};

const PLAIN: &str = "hdr = { tone_map = 'none', bloom = 0 }\nquality = { antialias = false }";
const BALL: &str = "ball.mesh = { shape = 'sphere', size = [8, 8, 8], material = 'it' }";
const CHROME: &str = "metal = 1\nroughness = 0";

fn scene(settings: &str, entities: &str, material: &str, files: &[(&str, Vec<u8>)]) -> RenderFixture {
    let files = files.iter().cloned().chain([("materials/it.toml", material.into())]);
    RenderFixture::with(&format!("{PLAIN}\n{settings}"), entities, files)
}

/// A box that is red in the west, green in the east, blue overhead, white in the south and black elsewhere.
fn ball_in_a_box(settings: &str, material: &str) -> RenderFixture {
    let faces = [[255, 0, 0, 255], [0, 0, 0, 255], [0, 255, 0, 255], [255; 4], [0, 0, 0, 255], [0, 0, 255, 255]];
    let settings = format!("sky = {{ kind = 'box', image = 'sky.png' }}\n{settings}");
    scene(&settings, &format!("{FRONT}\n{BALL}"), material, &[("sky.png", png(48, 8, |x, _| faces[x as usize / 8]))])
}

/// How far from its middle the ball reflects what is at right angles to the view.
const SIDE: f32 = 2.83;

#[test]
fn a_mirror_shows_each_part_of_the_sky_where_it_is_and_follows_an_edit() {
    let mut fixture = ball_in_a_box("", CHROME);
    let shot = fixture.shoot();
    for (place, light) in [(Vec3::NEG_X, Vec3::X), (Vec3::X, Vec3::Y), (Vec3::Y, Vec3::Z), (Vec3::ZERO, Vec3::ONE)] {
        shot.assert_light(place * SIDE, light);
    }
    assert!(shot.statistics.draw_calls(Pass::Reflections) > 0);
    fixture.run(1);
    assert_eq!(fixture.shoot().statistics.draw_calls(Pass::Reflections), 0);
    fixture.lua("world.scene.sky.turn = 180");
    fixture.shoot().assert_light(Vec3::X * SIDE, Vec3::X);
    fixture.write("sky.png", png(48, 8, |_, _| [0, 0, 255, 255]));
    fixture.shoot().assert_light(Vec3::X * SIDE, Vec3::Z);
}

#[test]
fn a_rougher_metal_blurs_it_and_a_matte_surface_is_lit_by_it() {
    // A face of a cube gives 55% of the light on a surface that faces it, and each of its neighbours 11%.
    let facing_south = Vec3::splat(0.554 + 0.111);
    let middle = |material| ball_in_a_box("", material).shoot().light_at(Vec3::ZERO);
    let [smooth, rough] = ["metal = 1\nroughness = 0.2", "metal = 1\nroughness = 0.6"].map(middle);
    assert!(smooth.x > 0.97 && (0.7..0.92).contains(&rough.x), "{smooth} {rough}");
    for material in ["metal = 1\nroughness = 1", "roughness = 1"] {
        assert!(middle(material).abs_diff_eq(facing_south, 0.05), "{material}: {}", middle(material));
    }
}

#[test]
fn ambient_colours_keep_their_light_and_bound_the_skys_reflection() {
    let mut matte = ball_in_a_box("ambient.color = '#f00'", "roughness = 1");
    let shot = matte.shoot();
    shot.assert_light(Vec3::ZERO, Vec3::X);
    assert_eq!(shot.statistics.draw_calls(Pass::Reflections), 0);
    matte.lua("world.scene.ambient.sky = 0.5");
    assert_near(matte.shoot().light_at(Vec3::ZERO).y, 0.333, 0.03);

    ball_in_a_box("ambient = {}", CHROME).shoot().assert_light(Vec3::X * SIDE, Vec3::Y);
    ball_in_a_box("ambient.brightness = 0", CHROME).shoot().assert_light(Vec3::ZERO, Vec3::ZERO);
}

/// A Radiance file of 64 by 32 pixels, each a mantissa for red, green and blue and an exponent.
fn hdr(signature: &str, pixel: impl Fn(u32, u32) -> [u8; 4]) -> Vec<u8> {
    let header = format!("#?{signature}\nFORMAT=32-bit_rle_rgbe\n\n-Y 32 +X 64\n");
    header.bytes().chain((0..64 * 32).flat_map(|index| pixel(index % 64, index / 64))).collect()
}

#[test]
fn a_panorama_keeps_light_that_is_brighter_than_white() {
    // Above the horizon, 8 of red in the west and 4 of green in the east.
    let pixel = |x, y| {
        if y >= 16 {
            [0; 4]
        } else if x < 32 {
            [128, 0, 0, 132]
        } else {
            [0, 128, 0, 131]
        }
    };
    for signature in ["RADIANCE", "RGBE"] {
        let sky = "sky = { kind = 'panorama', image = 'sky.hdr', brightness = 0.1 }";
        let entities = format!("{FLOOR}\neye = {{ position = [0, 1, 0], camera.fov = 90 }}");
        let mut fixture = scene(sky, &entities, "", &[("sky.hdr", hdr(signature, pixel))]);
        let shot = fixture.shoot();
        shot.assert_light(vec3(-5.0, 5.0, -10.0), Vec3::X * 0.8);
        shot.assert_light(vec3(5.0, 5.0, -10.0), Vec3::Y * 0.4);
        shot.assert_light(vec3(0.0, 0.0, -2.0), vec3(0.4, 0.2, 0.0));

        fixture.write("sky.hdr", &hdr(signature, pixel)[..500]);
        assert_eq!(fixture.shoot_anyway().differences(&shot), 0);
        fixture.assert_diagnostic(&["sky.hdr", "not a whole Radiance HDR image"]);
    }
}

/// A closed room of 12 by 12 by 24 metres under a white sky, whose west wall glows red and whose east wall glows green.
/// The others are black.
fn room(more: &str, material: &str) -> RenderFixture {
    let wall = |(name, place, size, look): (&str, [f32; 3], [u32; 3], &str)| {
        format!("{name} = {{ position = {place:?}, mesh = {{ size = {size:?}, material = 'matte', {look} }} }}\n")
    };
    let walls = [
        ("west", [-6.5, 0.0, 0.0], [1, 14, 26], "color = '#f00', glow = 0.5"),
        ("east", [6.5, 0.0, 0.0], [1, 14, 26], "color = '#0f0', glow = 0.5"),
        ("floor", [0.0, -6.5, 0.0], [12, 1, 26], "color = '#000'"),
        ("roof", [0.0, 6.5, 0.0], [12, 1, 26], "color = '#000'"),
        ("north", [0.0, 0.0, -12.5], [12, 12, 1], "color = '#000'"),
        ("south", [0.0, 0.0, 12.5], [12, 12, 1], "color = '#000'"),
    ];
    let probe = "probe.reflection_probe.size = [12, 12, 24]";
    let entities = format!("{}{probe}\n{FRONT}\n{BALL}\n{more}", String::from_iter(walls.map(wall)));
    scene("sky = { top = '#fff', horizon = '#fff', bottom = '#fff' }", &entities, material, &[])
}

#[test]
fn a_probe_puts_the_room_in_place_of_the_sky() {
    let mut fixture = room("", CHROME);
    let shot = fixture.shoot();
    shot.assert_light(Vec3::X * -SIDE, Vec3::X * 0.5);
    shot.assert_light(Vec3::X * SIDE, Vec3::Y * 0.5);
    shot.assert_light(Vec3::ZERO, Vec3::ZERO);
    fixture.lua("world.find('probe'):despawn()");
    fixture.run(1);
    fixture.shoot().assert_light(Vec3::ZERO, Vec3::ONE);

    let mut matte = room("", "roughness = 1");
    let lit = matte.shoot().light_at(Vec3::X * 3.5);
    assert!(lit.y > 0.2 && lit.x < 0.05 && lit.z < 0.01, "{lit}");
    matte.lua("local eye = world.find('eye'); eye.position = vector.create(0, 20, 0); eye.rotation = vector.create(-90, 0, 0)");
    matte.lua("world.find('roof').mesh.color = '#fff'");
    matte.shoot().assert_light(Vec3::Y * 7.0, Vec3::ONE);
}

#[test]
fn a_reflection_lines_up_with_the_walls_of_the_box() {
    let more = "mirror = { position = [0, 0, -8], mesh = { shape = 'quad', size = [12, 12, 0], material = 'it' } }
        spot = { position = [3, 2, 11.9], mesh = { size = [2, 2, 0.1], color = '#00f', glow = 1 } }";
    let mut fixture = room(more, CHROME);
    fixture.lua("world.find('ball').mesh.visible = false");
    let shot = fixture.shoot();
    shot.assert_light(vec3(3.0, 2.0, -8.0), Vec3::Z);
    shot.assert_light(vec3(-3.0, 2.0, -8.0), Vec3::ZERO);
    shot.assert_light(vec3(3.0, -2.0, -8.0), Vec3::ZERO);
}

#[test]
fn a_probe_is_captured_again_only_after_a_change_and_its_interval_and_is_the_same_after_a_load() {
    let more = "crate = { position = [0, 0, 11], body.kind = 'kinematic', mesh = { size = [9, 9, 1], glow = 1 } }";
    let mut fixture = room(more, CHROME);
    let after = |fixture: &mut RenderFixture, ticks| {
        fixture.run(ticks);
        fixture.shoot().statistics.probes_captured
    };
    let first = fixture.shoot();
    first.assert_light(Vec3::ZERO, Vec3::ZERO);
    fixture.play.game.save("slot").unwrap();
    fixture.lua("world.find('crate').position += vector.create(0.1, 0, 0)");
    assert_eq!(after(&mut fixture, 70), 0);
    fixture.lua("world.find('probe').reflection_probe.moving = true");
    assert_eq!(after(&mut fixture, 1), 1);
    assert!(fixture.shoot().light_at(Vec3::ZERO).min_element() > 0.9);
    fixture.lua("world.find('east').mesh.color = '#00f'");
    assert_eq!([30, 40, 70].map(|ticks| after(&mut fixture, ticks)), [0, 1, 0]);
    assert!(fixture.shoot().light_at(Vec3::X * SIDE).abs_diff_eq(Vec3::Z * 0.5, 0.05));
    fixture.play.game.load("slot").unwrap();
    assert_eq!(fixture.shoot().differences(&first), 0);
}

#[test]
fn ambient_occlusion_darkens_the_foot_of_a_wall_and_nothing_else() {
    let settings = "ambient = {}\nambient_occlusion = { radius = 1.5, direct = 0 }";
    let entities = format!("{FLOOR}\n{OVERHEAD}\nblock.mesh = {{ size = [4, 1.6, 4], material = 'matte' }}");
    let mut fixture = scene(settings, &entities, "", &[]);
    let (foot, open, top) = (Vec3::X * 2.2, Vec3::X * 5.0, vec3(1.8, 0.8, 0.0));
    let shot = fixture.shoot();
    assert!((0.2..0.75).contains(&shot.light_at(foot).x), "{}", shot.light_at(foot));
    shot.assert_light(open, Vec3::ONE);
    shot.assert_light(top, Vec3::ONE);

    fixture.lua("world.scene.ambient.brightness = 0");
    fixture.lua(
        "world.spawn({ rotation = vector.create(-90, 0, 0), light = { kind = 'directional', specular = '#000' } })",
    );
    fixture.shoot().assert_light(foot, Vec3::ONE);
    fixture.lua("world.scene.ambient_occlusion.direct = 1");
    fixture.shoot().assert_light(foot, shot.light_at(foot));
}
