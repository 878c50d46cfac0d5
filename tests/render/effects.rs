//! Screen effects and colour grading.

use glam::{Vec3, vec3};

use crate::common::{Pack, assert_says};
use crate::render::fixture::{DARK, FRONT, RenderFixture, assert_near, png};

const CARD: &str =
    "card = { position = [-2, 0, 0], mesh = { shape = 'quad', size = [2, 2, 0], color = '#f00', glow = 1 } }";
const MIRROR: &str = "vec3 effect(vec2 uv) {\n    return screen_color(vec2(1.0 - uv.x, uv.y));\n}";

fn with_effects(entities: &str, shaders: &[(&str, &str)]) -> RenderFixture {
    let files = shaders.iter().map(|(path, code)| (*path, code.as_bytes().to_vec()));
    RenderFixture::with(DARK, &format!("{FRONT}\n{CARD}\n{entities}"), files)
}

#[test]
fn an_effect_reloads_and_keeps_its_last_good_version() {
    let mut fixture = with_effects("it.screen_effect.shader = 'it.glsl'", &[("it.glsl", MIRROR)]);
    let shot = fixture.shoot();
    shot.assert_light(Vec3::X * 2.0, Vec3::X);
    shot.assert_light(Vec3::X * -2.0, Vec3::ZERO);
    fixture.write("it.glsl", MIRROR.replace("uv.y", "vu.y"));
    fixture.shoot_anyway().assert_light(Vec3::X * 2.0, Vec3::X);
    fixture.assert_diagnostic(&["it.glsl:2", "vu"]);
    fixture.write("it.glsl", MIRROR.replace("));", ")).grb;"));
    fixture.shoot().assert_light(Vec3::X * 2.0, Vec3::Y);
    fixture.lua("world.find('it').screen_effect.active = false");
    fixture.shoot().assert_light(Vec3::X * -2.0, Vec3::X);
}

#[test]
fn effects_run_by_layer_with_uniforms_that_tween() {
    let add = "uniform float green = 0.2;\nvec3 effect(vec2 uv) { return screen_color(uv) + vec3(0, green, 0); }";
    let half = "vec3 effect(vec2 uv) { return screen_color(uv) * 0.5; }";
    let scene = "add.screen_effect = { shader = 'add.glsl', layer = 1 }\nhalf.screen_effect.shader = 'half.glsl'";
    let mut fixture = with_effects(scene, &[("add.glsl", add), ("half.glsl", half)]);
    fixture.lua("world.find('add'):tween('screen_effect.uniforms.green', 1, 1)");
    fixture.run(30);
    fixture.shoot().assert_light(Vec3::X * -2.0, vec3(0.5, 0.6, 0.0));
    fixture.lua("world.find('add').screen_effect.layer = -1");
    fixture.shoot().assert_light(Vec3::X * -2.0, vec3(0.5, 0.3, 0.0));
}

#[test]
fn an_effect_reads_the_depth_of_the_world_and_of_what_the_camera_holds() {
    let code = "vec3 effect(vec2 uv) { return vec3(screen_depth(uv) / 20.0, -screen_position(uv).x / 4.0, 0); }";
    let held = "held = { position = [2, 0, -4], view_space = {}, mesh.shape = 'quad' }";
    let mut fixture = with_effects(&format!("it.screen_effect.shader = 'it.glsl'\n{held}"), &[("it.glsl", code)]);
    let shot = fixture.shoot();
    shot.assert_light(Vec3::X * -2.0, vec3(0.5, 0.5, 0.0));
    shot.assert_light(Vec3::X * 2.0, Vec3::X * 0.2);
    shot.assert_light(Vec3::ZERO, Vec3::X);
}

#[test]
fn an_effect_on_a_camera_stays_in_its_view() {
    let inset = "inset = { camera.viewport = [0.5, 0, 0.5, 1], screen_effect.shader = 'it.glsl' }";
    let shot = with_effects(inset, &[("it.glsl", "vec3 effect(vec2 uv) { return vec3(0, 0, uv.x); }")]).shoot();
    shot.assert_light(Vec3::X * -2.0, Vec3::X);
    shot.assert_light(Vec3::X * 3.2, Vec3::Z * 0.5);
}

#[test]
fn check_compiles_effects_and_finds_a_shader_of_the_wrong_kind() {
    let pack =
        Pack::new(&[("it.glsl", MIRROR), ("scenes/main.toml", "[entities.it]\nscreen_effect.shader = 'it.glsl'")]);
    assert_says(&pack.tallow("check", &[]).exits(0).stdout, &["errors: 0, warnings: 0"]);
    pack.write("materials/it.toml", "shader = 'it.glsl'");
    pack.edit("it.glsl", "uv.y", "vu.y");
    assert_says(&pack.tallow("check", &[]).exits(1).stderr, &["it.glsl:2", "it.toml:1", "is for a `screen_effect`"]);
    pack.write("it.glsl", "void surface(inout Surface s) {}");
    assert_says(&pack.tallow("check", &[]).exits(1).stderr, &["main.toml:2", "does not define `vec3 effect"]);
}

/// A background of #336699 under this grading, in the middle and in a corner.
fn graded(keys: &str) -> [[u8; 3]; 2] {
    let swap = png(16, 4, |x, y| [x / 4 * 85, y * 85, x % 4 * 85, 255].map(|channel| channel as u8));
    let settings = format!("background.color = '#336699'\ncolor_grading = {{ {keys} }}");
    let shot = RenderFixture::with(&settings, "", [("swap.png", swap)]).shoot();
    [shot.pixel(64, 64), shot.pixel(0, 0)]
}

#[test]
fn each_key_of_the_grading_does_what_it_says() {
    for (keys, expected) in [
        ("", [0x33, 0x66, 0x99]),
        ("saturation = 0", [95; 3]),
        ("contrast = 0.5", [89, 115, 140]),
        ("color = '#ff0'", [0x33, 0x66, 0]),
        ("shadows = '#f00'", [255, 0x66, 0x99]),
        ("gamma = 2", [114, 161, 198]),
        ("temperature = 1", [59, 0x66, 122]),
        ("lut = 'swap.png'", [0x99, 0x66, 0x33]),
        ("lut = 'swap.png', lut_strength = 0.5", [0x66; 3]),
    ] {
        let [middle, _] = graded(keys);
        assert!(middle.into_iter().zip(expected).all(|(got, wanted)| got.abs_diff(wanted) <= 1), "{keys}: {middle:?}");
    }
    let [middle, corner] = graded("vignette = 0.5");
    assert_near(f32::from(corner[2]) / f32::from(middle[2]), 0.5, 0.03);
}

#[test]
fn a_table_of_the_wrong_shape_is_named_and_left_out() {
    let settings = "background.color = '#336699'\ncolor_grading.lut = 'square.png'";
    let mut fixture = RenderFixture::with(settings, "", [("square.png", png(8, 8, |_, _| [255; 4]))]);
    assert_eq!(fixture.shoot_anyway().pixel(64, 64), [0x33, 0x66, 0x99]);
    fixture.assert_diagnostic(&["square.png", "256 by 16", "8 by 8"]);
}
