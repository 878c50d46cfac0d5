//! Shaders' uniforms, as scripts set them.

use glam::{Vec3, vec3};

use crate::common::{Pack, assert_says};
use crate::render::fixture::{DARK, FRONT, RenderFixture};
use crate::render::materials::wall;

const PAINT: &str = "uniform vec3 paint = vec3(0, 0, 1);
uniform float share, spare = 0.25 * 2.0;
uniform vec4 more;
void surface(inout Surface s) { s.color = paint * share + more.rgb * more.a * spare; }";

const MATERIAL: &str = "unlit = true\nshader = 'paint.glsl'\nuniforms.share = 0.5";

/// `a` at x = -2, `b` at 0 and `c` at 2, all of one material.
fn three() -> RenderFixture {
    let mesh = |(name, x)| format!("{name} = {{ position = [{x}, 0, 0], mesh.material = 'paint' }}\n");
    let scene = String::from_iter([("a", -2), ("b", 0), ("c", 2)].map(mesh)) + FRONT;
    RenderFixture::with(DARK, &scene, [("paint.glsl", PAINT.into()), ("materials/paint.toml", MATERIAL.into())])
}

#[track_caller]
fn assert_shows(fixture: &mut RenderFixture, expected: [Vec3; 3]) {
    let shot = fixture.shoot();
    [-2.0, 0.0, 2.0].into_iter().zip(expected).for_each(|(x, light)| shot.assert_light(Vec3::X * x, light));
}

#[test]
fn an_entitys_value_goes_before_the_scenes_and_that_before_the_materials() {
    let mut fixture = three();
    assert_shows(&mut fixture, [Vec3::Z * 0.5; 3]);
    let programs = fixture.shoot().statistics.gpu_objects;
    fixture.lua("world.find('a').mesh.uniforms.paint = '#f00'; world.find('b').mesh.uniforms.share = 0.25");
    assert_shows(&mut fixture, [Vec3::X * 0.5, Vec3::Z * 0.25, Vec3::Z * 0.5]);
    assert_eq!(fixture.shoot().statistics.gpu_objects, programs, "setting a uniform compiled a shader");
    fixture.lua("world.scene.all_shaders = { uniforms = { share = 1 } }");
    assert_shows(&mut fixture, [Vec3::X, Vec3::Z * 0.25, Vec3::Z]);
    fixture.lua("world.find('b').mesh.uniforms.share = nil; world.find('c').mesh.uniforms.more = { 0, 1, 0, 1 }");
    assert_shows(&mut fixture, [Vec3::X, Vec3::Z, vec3(0.0, 0.5, 1.0)]);
}

#[test]
fn a_tween_starts_from_the_value_in_use_and_goes_on_after_a_save() {
    let mut fixture = three();
    fixture.lua(
        "world.find('a'):tween('mesh.uniforms.share', 1, 1)
        world.find('b'):tween('mesh.uniforms.paint', '#bc0000', 1)
        world.find('c'):tween('mesh.uniforms.more', { 0, 1, 0, 1 }, 1)",
    );
    fixture.run(30);
    assert_shows(&mut fixture, [Vec3::Z * 0.75, vec3(0.125, 0.0, 0.25), vec3(0.0, 0.125, 0.5)]);
    fixture.play.game.save("slot").unwrap();
    fixture.run(40);
    let hash = fixture.play.hash();
    fixture.play.game.load("slot").unwrap();
    fixture.run(40);
    assert_eq!(fixture.play.hash(), hash);
    assert_shows(&mut fixture, [Vec3::Z, Vec3::X * 0.25, vec3(0.0, 0.5, 0.5)]);
}

#[test]
fn a_shadow_follows_a_uniform() {
    let code = "uniform float x;\nvec3 displace(vec3 at, vec3 normal, vec2 uv) { return at + vec3(x, 0, 0); }";
    let mut fixture = wall("shader = 'bend.glsl'", &[("bend.glsl", code.into())]);
    fixture.lua("world.find('sun').light.shadows = true; world.find('eye').camera.near = 10.5");
    let edge = Vec3::new(-3.7, 0.0, -1.0);
    fixture.shoot().assert_light(edge, Vec3::ZERO);
    fixture.lua("world.find('wall').mesh.uniforms.x = 0.8");
    fixture.shoot().assert_light(edge, Vec3::Z);
}

#[test]
fn a_wrong_name_or_type_is_named() {
    let mut fixture = three();
    assert_says(&fixture.play.error_of("world.find('a').mesh.uniforms.share = true"), &["uniforms.share", "a number"]);
    fixture.lua("world.find('a').mesh.uniforms = { shear = 1, paint = 2 }");
    fixture.shoot_anyway().assert_light(Vec3::X * -2.0, Vec3::Z * 0.5);
    fixture.assert_diagnostic(&["mesh.uniforms.shear", "did you mean \"share\""]);
    fixture.assert_diagnostic(&["mesh.uniforms.paint", "paint.glsl declares it `vec3`"]);

    let scene = "all_shaders.uniforms.pant = 1\n[entities.a]\nmesh = { material = 'paint', uniforms.shear = 1 }";
    let pack = Pack::new(&[("scenes/main.toml", scene), ("paint.glsl", PAINT), ("materials/paint.toml", MATERIAL)]);
    let said = pack.tallow("check", &[]).exits(1).stderr;
    assert_says(
        &said,
        &["main.toml:3", "did you mean \"share\"", "all_shaders.uniforms.pant", "did you mean \"paint\""],
    );
}

#[test]
fn a_view_with_no_picture_leaves_the_placeholder_sharp() {
    let scene = format!("{FRONT}\nlost.mesh = {{ shape = 'quad', size = [8, 8, 0], material = 'gone' }}");
    let mut fixture = RenderFixture::with(DARK, &scene, [("materials/gone.toml", b"=".to_vec())]);
    let before = fixture.shoot_anyway();
    fixture.lua("world.spawn({ position = vector.create(0, 0, -2), mesh = { view = world.find('eye') } })");
    fixture.shoot_anyway();
    assert_eq!(fixture.shoot_anyway().differences(&before), 0);
}
