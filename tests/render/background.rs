//! Shaders that are compiled while frames go on, as in a window.

use std::time::{Duration, SystemTime};

use glam::Vec3;

use super::fixture::{DARK, FLOOR, FRONT, OVERHEAD, Picture, RenderFixture, png};

const SUN: &str = "sun = { rotation = [-90, 0, 0], light = { kind = 'directional', brightness = 0.5 } }";

/// Draws until no shader is awaited, and returns that frame. `check` sees each of the frames.
fn settle(fixture: &mut RenderFixture, mut check: impl FnMut(&Picture)) -> Picture {
    for _ in 0..6000 {
        let picture = fixture.shoot_anyway();
        check(&picture);
        if picture.statistics.draws_waiting == 0 {
            return picture;
        }
        std::thread::sleep(Duration::from_millis(20));
    }
    panic!("the shaders were never ready");
}

/// A shader that paints this colour, and that no driver has cached.
fn unseen_shader(color: &str) -> String {
    let salt = SystemTime::UNIX_EPOCH.elapsed().unwrap().subsec_micros();
    format!("void surface(inout Surface s) {{ s.color = vec3({color}) * step(-1{salt}.0, s.position.x); }}")
}

fn painted(color: &str) -> RenderFixture {
    let files = [("materials/paint.toml", "shader = 'shaders/paint.glsl'\nroughness = 1".to_owned())];
    let files = files.into_iter().chain([("shaders/paint.glsl", unseen_shader(color))]);
    RenderFixture::with(DARK, &[OVERHEAD, FLOOR, SUN].join("\n"), files.map(|(path, text)| (path, text.into_bytes())))
}

#[test]
fn a_new_material_shows_plain_until_its_shader_is_ready() {
    let mut fixture = painted("1.0, 0.0, 0.0");
    assert_eq!(fixture.compile_in_background().statistics.draws_waiting, 0);
    fixture.lua("world.find('floor').mesh.material = 'paint'");
    let mut plain_frames = 0;
    let last = settle(&mut fixture, |picture| {
        let is_plain = picture.statistics.draws_waiting > 0;
        picture.assert_light(Vec3::ZERO, if is_plain { Vec3::splat(0.5) } else { Vec3::X * 0.5 });
        plain_frames += usize::from(is_plain);
    });
    // Without its cache, Mesa has no way to compile in the background.
    assert!(plain_frames > 0 || std::env::var_os("MESA_SHADER_CACHE_DISABLE").is_some());
    assert!(last.image == fixture.shoot_afresh().image);
}

#[test]
fn an_edited_shader_shows_as_it_was_until_it_is_ready_and_a_broken_one_is_reported() {
    let mut fixture = painted("1.0, 0.0, 0.0");
    fixture.lua("world.find('floor').mesh.material = 'paint'");
    fixture.compile_in_background().assert_light(Vec3::ZERO, Vec3::X * 0.5);
    fixture.write("shaders/paint.glsl", unseen_shader("0.0, 1.0, 0.0"));
    settle(&mut fixture, |picture| {
        picture.assert_light(Vec3::ZERO, if picture.statistics.draws_waiting > 0 { Vec3::X } else { Vec3::Y } * 0.5)
    });
    fixture.write("shaders/paint.glsl", "\nvoid surface(inout Surface s) { s.color = shear; }");
    settle(&mut fixture, |_| {});
    fixture.shoot_anyway().assert_light(Vec3::ZERO, Vec3::Y * 0.5);
    fixture.assert_diagnostic(&["shaders/paint.glsl:2", "shear"]);
}

#[test]
fn nothing_vanishes_as_lights_come_and_go_and_what_was_cached_meanwhile_is_drawn_again() {
    let block = "block = { position = [2, 1, 0], mesh.material = 'matte' }";
    let mut fixture =
        RenderFixture::new("sky = {}\nquality.antialias = false", &[OVERHEAD, FLOOR, SUN, block].join("\n"));
    fixture.compile_in_background();
    for change in [
        "world.spawn({ name = 'lamp', position = vector.create(4, 3, 0), light = { shadows = true } })",
        "world.spawn({ position = vector.create(-3, 1, 0), mesh = { shape = 'sphere', material = 'brass' } })",
        "world.find('lamp'):despawn() world.find('sun').light.shadows = true",
        "world.find('block').mesh.opacity = 0.9",
    ] {
        fixture.lua(change);
        fixture.run(1);
        settle(&mut fixture, |picture| {
            for lit in [Vec3::new(0.0, 0.0, 4.0), Vec3::new(2.0, 1.5, 0.0)] {
                assert!(picture.light_at(lit).min_element() > 0.4, "{lit} is dark after {change}");
            }
        });
    }
    assert!(fixture.shoot().image == fixture.shoot_afresh().image);
}

#[test]
fn a_sprite_that_is_given_a_shader_stays_in_sight() {
    let files = [
        ("sprites/block.png", png(64, 64, |_, _| [255, 0, 0, 255])),
        ("shaders/flash.glsl", unseen_shader("1.0").into_bytes()),
    ];
    let mut fixture = RenderFixture::with(DARK, &format!("{FRONT}\nblock.sprite.sheet = 'block'"), files);
    fixture.compile_in_background().assert_light(Vec3::ZERO, Vec3::X);
    fixture.lua("world.find('block').sprite.shader = 'shaders/flash.glsl'");
    fixture.run(1);
    settle(&mut fixture, |picture| assert!(picture.light_at(Vec3::ZERO).x > 0.5)).assert_light(Vec3::ZERO, Vec3::ONE);
}

#[test]
fn solid_art_keeps_its_colours_as_the_first_transparent_sprite_arrives() {
    let sheet = |name, alpha| (format!("sprites/{name}.png"), png(64, 64, move |_, _| [128, 60, 200, alpha]));
    let entities = format!("{FRONT}\nblock.sprite.sheet = 'block'");
    let mut fixture = RenderFixture::with(DARK, &entities, [sheet("block", 255), sheet("glass", 128)]);
    let before = fixture.compile_in_background().light_at(Vec3::ZERO);
    fixture.lua("world.spawn({ position = vector.create(4, 0, 0), sprite = { sheet = 'glass' } })");
    fixture.run(1);
    let last = settle(&mut fixture, |picture| picture.assert_light(Vec3::ZERO, before));
    assert!(last.image == fixture.shoot_afresh().image);
}
