//! Materials and their pictures.

use glam::{Vec3, vec3};

use crate::render::fixture::{DARK, FRONT, RenderFixture, png};

const SUN: &str = "sun.light = { kind = 'directional', specular = '#000' }";
const WALL: &str = "wall.mesh = { shape = 'quad', size = [8, 8, 0], material = 'it' }";
const BEHIND: &str = "behind = { position = [0, 0, -1], mesh = { shape = 'quad', size = [9, 9, 0], color = '#00f' } }";
/// Top left, top right, bottom left, bottom right.
const QUARTERS: [Vec3; 4] = [vec3(-2.0, 2.0, 0.0), vec3(2.0, 2.0, 0.0), vec3(-2.0, -2.0, 0.0), vec3(2.0, -2.0, 0.0)];

/// A square wall in `material`, lit head on, with a blue one behind it.
pub fn wall(material: &str, files: &[(&str, Vec<u8>)]) -> RenderFixture {
    let files = files.iter().cloned().chain([("materials/it.toml", material.as_bytes().to_vec())]);
    RenderFixture::with(DARK, &[FRONT, SUN, WALL, BEHIND].join("\n"), files)
}

/// Red, green, half-clear white and clear white.
fn quarters() -> (&'static str, Vec<u8>) {
    let colors = [[255, 0, 0, 255], [0, 255, 0, 255], [255, 255, 255, 128], [255, 255, 255, 0]];
    ("quarters.png", png(16, 16, |x, y| colors[(y / 8 * 2 + x / 8) as usize]))
}

#[test]
fn a_texture_is_upright_and_its_alpha_does_as_told() {
    for (alpha, half, clear) in [
        ("alpha = 'opaque'", Vec3::ONE, Vec3::ONE),
        ("alpha = 'cutout'", Vec3::ONE, Vec3::Z),
        ("alpha = 'cutout'\ncutoff = 0.6", Vec3::Z, Vec3::Z),
        ("alpha = 'blend'", vec3(0.5, 0.5, 1.0), Vec3::Z),
    ] {
        let shot = wall(&format!("texture = 'quarters.png'\n{alpha}"), &[quarters()]).shoot();
        QUARTERS
            .into_iter()
            .zip([Vec3::X, Vec3::Y, half, clear])
            .for_each(|(place, light)| shot.assert_light(place, light));
    }
    wall("color = '#f00'\nalpha = 'add'", &[]).shoot().assert_light(Vec3::ZERO, vec3(1.0, 0.0, 1.0));
}

#[test]
fn pictures_repeat_tile_and_scroll() {
    let seen = |keys: &str, place| {
        let mut fixture = wall(&format!("texture = 'quarters.png'\npixelated = true\n{keys}"), &[quarters()]);
        fixture.run(60);
        fixture.shoot().light_at(place)
    };
    assert_eq!(seen("repeat = [2, 1]", vec3(1.0, 2.0, 0.0)), Vec3::X);
    assert_eq!(seen("tile = 2", vec3(1.5, -0.5, 0.0)), Vec3::Y);
    assert_eq!(seen("scroll = [0.5, 0]", QUARTERS[1]), Vec3::X);
}

#[test]
fn a_normal_map_tilts_the_surface_even_on_a_mirrored_mesh() {
    // Tilted 37° to the right in the top half, and 37° up in the bottom half.
    let map = ("bumps.png", png(8, 8, |_, y| if y < 4 { [204, 128, 230, 255] } else { [128, 204, 230, 255] }));
    let mut fixture = wall("normal_map = 'bumps.png'", &[map]);
    let mut halves = |change: &str| {
        fixture.lua(change);
        let shot = fixture.shoot();
        [2.0, -2.0].map(|y| (shot.light_at(Vec3::Y * y).x * 10.0).round() / 10.0)
    };
    assert_eq!(halves("world.find('sun').rotation = vector.create(0, 37, 0)"), [1.0, 0.6]);
    assert_eq!(halves("world.find('wall').scale = vector.create(-1, 1, 1)"), [0.3, 0.6]);
    assert_eq!(halves("world.find('sun').rotation = vector.create(-37, 0, 0)"), [0.6, 1.0]);
}

#[test]
fn emission_and_unlit_need_no_light() {
    for (material, light) in [
        ("emission = '#f00'\nemission_strength = 0.5", Vec3::X * 0.5),
        ("emission = '#fff'\nemission_map = 'quarters.png'", Vec3::Y),
        ("unlit = true\ncolor = '#0f0'", Vec3::Y),
        ("", Vec3::ZERO),
    ] {
        let mut fixture = wall(material, &[quarters()]);
        fixture.lua("world.find('sun'):despawn()");
        fixture.shoot().assert_light(QUARTERS[1], light);
    }
}

#[test]
fn metal_has_no_diffuse_light_and_roughness_spreads_its_highlight() {
    let seen = |material: &str, degrees: f32| {
        let mut fixture = wall(&format!("color = '#f00'\n{material}"), &[]);
        fixture.lua(&format!("local sun = world.find('sun'); sun.light.specular = '#fff'; sun.light.brightness = 0.1; sun.rotation = vector.create(0, {degrees}, 0)"));
        fixture.shoot().light_at(Vec3::ZERO)
    };
    let (smooth, rough) = ("metal = 1\nroughness = 0.3", "metal = 1\nroughness = 0.8");
    assert!(seen(smooth, 0.0).x > 5.0 * seen(rough, 0.0).x && seen(smooth, 60.0).x < seen(rough, 60.0).x / 3.0);
    assert!(seen(smooth, 0.0).y < 0.01 && seen("roughness = 0.3", 0.0).y > 0.05);
}

#[test]
fn procedural_textures() {
    let shoot = |keys: &str| wall(&format!("bump = 0\npattern = {{ colors = ['#f00', '#0f0'], {keys} }}"), &[]).shoot();
    let checker = shoot("kind = 'checker', count = [2, 2]");
    QUARTERS
        .into_iter()
        .zip([Vec3::X, Vec3::Y, Vec3::Y, Vec3::X])
        .for_each(|(place, light)| checker.assert_light(place, light));
    shoot("kind = 'gradient'").assert_light(Vec3::Y * 2.0, vec3(0.75, 0.25, 0.0));

    let mortar = |kind: &str| {
        let shot = shoot(&format!("kind = '{kind}', count = [2, 2], gap = 0.2"));
        [Vec3::Y * 2.0, Vec3::Y * -2.0, QUARTERS[0], QUARTERS[2]].map(|place| shot.light_at(place).y > 0.9)
    };
    assert_eq!(mortar("bricks"), [true, false, false, true]);
    assert_eq!(mortar("tiles"), [true, true, false, false]);

    let noise = shoot("kind = 'noise', count = [9, 9]");
    assert!(noise.count(|[red, green, _]| red > green) > 1000 && noise.count(|[red, green, _]| green > red) > 1000);
    assert_eq!(noise.differences(&shoot("kind = 'noise', count = [9, 9]")), 0);
    assert!(noise.differences(&shoot("kind = 'noise', count = [9, 9], seed = 1")) > 5000);
}

#[test]
fn a_cut_out_casts_the_shadow_of_its_shape() {
    for method in ["texture", "stencil"] {
        let mut fixture = wall("texture = 'quarters.png'\nalpha = 'cutout'", &[quarters()]);
        fixture.lua("world.find('sun').light.shadows = true; world.find('eye').camera.near = 10.5");
        fixture.lua(&format!("world.scene.shadows = {{ method = '{method}' }}"));
        let shot = fixture.shoot();
        assert_eq!(QUARTERS.map(|place| shot.light_at(place - Vec3::Z).z.round()), [0.0, 0.0, 0.0, 1.0], "{method}");
    }
}

#[test]
fn materials_and_images_reload_and_leave_nothing_behind() {
    let mut fixture = wall("texture = 'flat.png'", &[("flat.png", png(2, 2, |_, _| [255; 4]))]);
    let objects = fixture.shoot().statistics.gpu_objects;
    for color in [Vec3::X, Vec3::Y, Vec3::Z] {
        fixture.write("flat.png", png(2, 2, |_, _| (color * 255.0).extend(255.0).as_u8vec4().into()));
        fixture.shoot().assert_light(Vec3::ZERO, color);
    }
    fixture.write("materials/it.toml", "texture = 'flat.png'\ncolor = '#0000bc'");
    let shot = fixture.shoot();
    shot.assert_light(Vec3::ZERO, Vec3::Z * 0.5);
    assert_eq!(shot.statistics.gpu_objects, objects);
}

#[test]
fn a_broken_or_huge_image_shows_as_a_placeholder_and_is_named() {
    let whole = png(4, 4, |_, _| [0, 255, 0, 255]);
    for (bytes, complaint) in [
        (whole[..whole.len() / 2].to_vec(), "not a whole PNG or JPEG"),
        (b"<html>".to_vec(), "not a whole PNG or JPEG"),
        (png(8193, 1, |_, _| [0; 4]), "8193 by 1"),
    ] {
        let mut fixture = wall("texture = 'bad.png'", &[("bad.png", bytes)]);
        assert!(fixture.shoot_anyway().count(|pixel| pixel == [255, 0, 255]) > 2500);
        fixture.assert_diagnostic(&["bad.png", complaint]);
    }
}

#[test]
fn a_missing_image_shows_as_a_placeholder_and_is_named() {
    let mut fixture = wall("texture = 'absent.png'", &[]);
    assert!(fixture.shoot_anyway().count(|pixel| pixel == [255, 0, 255]) > 2500);
    fixture.assert_diagnostic(&["materials/it.toml:1", "absent.png"]);
}
