//! A pack's own GLSL.

use glam::Vec3;

use crate::common::{Pack, Ran, assert_says};
use crate::render::fixture::{DARK, FRONT, RenderFixture, assert_near, png};
use crate::render::materials::wall;

fn shaded(code: &str) -> RenderFixture {
    wall("shader = 'paint.glsl'\nuniforms = { paint = '#0f0', share = 0.5 }", &[("paint.glsl", code.into())])
}

const PAINT: &str =
    "uniform vec3 paint;\nuniform float share;\nvoid surface(inout Surface s) {\n    s.color = paint * share;\n}";

#[test]
fn a_shader_that_does_not_compile_keeps_the_last_good_one() {
    let mut fixture = shaded(&format!("\u{feff}// é\r\n{}", PAINT.replace('\n', "\r\n")));
    fixture.shoot().assert_light(Vec3::ZERO, Vec3::Y * 0.5);

    fixture.write("paint.glsl", PAINT.replace("* share", "* shear"));
    // Another light needs another variant, which must also come from the last good text.
    fixture.lua("world.spawn({ position = vector.create(3, 3, 0.2), light = { range = 0.5 } })");
    fixture.shoot_anyway().assert_light(Vec3::ZERO, Vec3::Y * 0.5);
    fixture.assert_diagnostic(&["paint.glsl:4", "shear"]);

    fixture.write("paint.glsl", PAINT.replace("* share", ""));
    fixture.shoot().assert_light(Vec3::ZERO, Vec3::Y);
}

#[test]
fn a_shader_that_never_compiled_leaves_the_plain_material() {
    let mut fixture = shaded("void surface(inout Surface s) {\n\n  s.color = = 1.0;\n}");
    fixture.shoot_anyway().assert_light(Vec3::ZERO, Vec3::ONE);
    fixture.assert_diagnostic(&["paint.glsl:3", "does not compile"]);
    let mut fixture = shaded("void main() {}");
    fixture.shoot_anyway();
    fixture.assert_diagnostic(&["paint.glsl", "must define `void surface"]);
}

#[test]
fn a_shader_moves_vertices_with_time() {
    let code = "vec3 displace(vec3 position, vec3 normal, vec2 uv) { return position + vec3(u_time, 0, 0); }";
    let mut fixture = wall("shader = 'sway.glsl'", &[("sway.glsl", code.into())]);
    assert_near(fixture.shoot().light_at(Vec3::X * 4.3).x, 0.0, 0.01);
    fixture.run(30);
    assert_near(fixture.shoot().light_at(Vec3::X * 4.3).x, 1.0, 0.01);
}

#[test]
fn a_uniform_that_a_material_leaves_out_is_as_the_shader_declares_it() {
    let code = "uniform float red, green = 0.5;\nvoid surface(inout Surface s) { s.color = vec3(red, green, 0); }";
    let material = |uniforms: &str| format!("unlit = true\nshader = 'paint.glsl'\nuniforms = {{ {uniforms} }}");
    let files = [
        ("paint.glsl", code.to_owned()),
        ("materials/both.toml", material("red = 1, green = 1")),
        ("materials/neither.toml", material("")),
    ];
    let scene = "a = { position = [-2, 0, 1], mesh.material = 'both' }\nb.mesh.material = 'neither'";
    let mut fixture =
        RenderFixture::with(DARK, &format!("{FRONT}\n{scene}"), files.map(|(path, text)| (path, text.into())));
    let shot = fixture.shoot();
    shot.assert_light(Vec3::X * -2.0, Vec3::new(1.0, 1.0, 0.0));
    shot.assert_light(Vec3::ZERO, Vec3::Y * 0.5);
    fixture.write("materials/both.toml", material("red = 1"));
    fixture.shoot().assert_light(Vec3::X * -2.0, Vec3::new(1.0, 0.5, 0.0));
}

#[test]
fn a_uniform_that_the_shader_lacks_or_declares_otherwise_is_named() {
    let code =
        "// uniform float gone;\n#ifdef FRAGMENT\nuniform highp vec2 wind = vec2(1, 0), /* gust, */ drift;\n#endif
        uniform int steps;\nvoid surface(inout Surface s) { s.color = vec3(wind + drift, steps) / 2.0; }";
    let material = |uniforms| format!("shader = 'paint.glsl'\nuniforms = {{ {uniforms} }}");
    let mut fixture = wall(&material("wind = [0, 1], drift = [0, 1]"), &[("paint.glsl", code.into())]);
    fixture.shoot().assert_light(Vec3::ZERO, Vec3::Y);
    for (uniforms, complaint) in [
        ("wnd = [0, 1]", "did you mean \"wind\""),
        ("gone = 1", "\"gone\""),
        ("gust = [1, 1]", "\"gust\""),
        ("wind = 2", "this is a `float`, and paint.glsl declares it `vec2`"),
        ("steps = 2", "declares it `int`"),
    ] {
        fixture.write("materials/it.toml", material(uniforms));
        fixture.shoot_anyway().assert_light(Vec3::ZERO, Vec3::X * 0.5);
        fixture.assert_diagnostic(&["materials/it.toml:2", complaint]);
    }
}

#[test]
fn with_no_texture_a_shader_reads_white() {
    let code = "void surface(inout Surface s) { s.color = texture(u_texture, s.uv).rgb; }";
    let files = [("read.glsl", code.into()), ("red.png", png(2, 2, |_, _| [255, 0, 0, 255]))];
    let mut fixture = wall("shader = 'read.glsl'\ntexture = 'red.png'", &files);
    fixture.shoot().assert_light(Vec3::ZERO, Vec3::X);
    fixture.write("materials/it.toml", "shader = 'read.glsl'");
    fixture.shoot().assert_light(Vec3::ZERO, Vec3::ONE);
}

#[test]
fn a_shadow_follows_an_edit_of_its_shader_and_is_redrawn_only_if_that_reads_the_time() {
    let code = |x: &str| format!("vec3 displace(vec3 at, vec3 normal, vec2 uv) {{ return at + vec3({x}, 0, 0); }}");
    let mut fixture = wall("shader = 'bend.glsl'", &[("bend.glsl", code("0").into())]);
    fixture.lua("world.find('sun').light.shadows = true; world.find('eye').camera.near = 10.5");
    let drawn_after_a_tick = |fixture: &mut RenderFixture| {
        fixture.run(1);
        fixture.shoot().statistics.shadow_maps_drawn
    };
    let edge = Vec3::new(-3.7, 0.0, -1.0);
    fixture.shoot().assert_light(edge, Vec3::ZERO);
    assert_eq!(drawn_after_a_tick(&mut fixture), 0);
    fixture.write("bend.glsl", code("0.8"));
    fixture.shoot().assert_light(edge, Vec3::Z);
    fixture.write("bend.glsl", code("u_time"));
    fixture.shoot();
    assert!(drawn_after_a_tick(&mut fixture) > 0);
}

#[test]
fn check_compiles_every_shader_or_says_that_it_cannot() {
    let pack = Pack::new(&[("paint.glsl", PAINT)]);
    assert_says(&pack.tallow("check", &[]).exits(0).stdout, &["errors: 0, warnings: 0"]);
    pack.edit("paint.glsl", "* share", "* shear");
    assert_says(&pack.tallow("check", &[]).exits(1).stderr, &["paint.glsl:4", "does not compile", "shear"]);

    let mut without_a_driver = pack.command("check", &[]);
    without_a_driver.env("__EGL_VENDOR_LIBRARY_DIRS", pack.beside("nothing"));
    assert_says(&Ran::of(without_a_driver).exits(0).stderr, &["warning: shaders were not compiled"]);
}
