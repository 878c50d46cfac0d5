//! Decals.

use glam::{Vec3, vec3};
use tallow::internal::render::Pass;

use crate::render::fixture::{DARK, FLOOR, OVERHEAD, RenderFixture, png};

const SUN: &str = "sun = { rotation = [-90, 0, 0], light = { kind = 'directional', specular = '#000', brightness = 0.5, shadows = true } }";

/// A decal of 6 by 6 metres on the floor: red and green at its top, blue and clear at its bottom.
fn marked(more: &str) -> RenderFixture {
    let colors = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [0; 4]];
    let files = [
        ("mark.png", png(16, 16, |x, y| colors[(y / 8 * 2 + x / 8) as usize])),
        ("materials/glow.toml", b"unlit = true\nshader = 'glow.glsl'".to_vec()),
        ("glow.glsl", b"uniform vec3 paint;\nvoid surface(inout Surface s) { s.color = paint; }".to_vec()),
    ];
    let mark = "mark = { rotation = [-90, 0, 0], decal_projector = { image = 'mark.png', size = [6, 6, 2] } }";
    RenderFixture::with(DARK, &[FLOOR, OVERHEAD, SUN, mark, more].join("\n"), files)
}

const RED: Vec3 = vec3(-1.5, 0.0, -1.5);

#[test]
fn a_decal_is_upright_lit_and_only_within_its_box() {
    let mut fixture = marked("");
    for lua in ["", "world.find('eye').position = vector.create(0, 0.5, 0)", "world.scene.ambient_occlusion = {}"] {
        fixture.lua(lua);
        let shot = fixture.shoot();
        shot.assert_light(RED, Vec3::X * 0.5);
        shot.assert_light(vec3(1.5, 0.0, -1.5), Vec3::Y * 0.5);
        shot.assert_light(vec3(-1.5, 0.0, 1.5), Vec3::Z * 0.5);
        shot.assert_light(vec3(1.5, 0.0, 1.5), Vec3::splat(0.5));
        shot.assert_light(vec3(-3.3, 0.0, -1.5), Vec3::splat(0.5));
    }
    fixture.lua("world.find('eye').camera.mirrored = true");
    fixture.shoot().assert_light(RED, Vec3::X * 0.5);
    fixture.lua("world.find('mark').decal_projector.opacity = 0.5");
    fixture.shoot().assert_light(RED, vec3(0.5, 0.25, 0.25));
    fixture.lua("world.find('mark').position = vector.create(0, 1.1, 0)");
    fixture.shoot().assert_light(RED, Vec3::splat(0.5));
}

#[test]
fn it_takes_shadows_and_passes_over_a_mesh_that_refuses_it() {
    let more = "step = { position = [-1.5, 0, -1.5], mesh.material = 'matte' }\nroof = { position = [1.5, 12, -1.5], mesh = {} }";
    let mut fixture = marked(more);
    let shot = fixture.shoot();
    shot.assert_light(RED, Vec3::X * 0.5);
    shot.assert_light(vec3(1.5, 0.0, -1.5), Vec3::ZERO);
    fixture.lua("world.find('step').mesh.receive_decals = false");
    fixture.shoot().assert_light(RED, Vec3::splat(0.5));
    fixture.lua("world.find('step').mesh.receive_decals = true; world.find('step').animation = {}");
    fixture.shoot().assert_light(RED, Vec3::splat(0.5));
}

#[test]
fn layers_order_them_and_each_has_its_own_uniforms() {
    let over = "over = { rotation = [-90, 0, 0], decal_projector = { material = 'glow', size = [4, 4, 1], uniforms.paint = '#00f' } }";
    let mut fixture = marked(over);
    fixture.shoot().assert_light(RED, Vec3::Z);
    fixture.play.game.save("slot").unwrap();
    fixture.lua("world.find('over').decal_projector.layer = -1");
    fixture.shoot().assert_light(RED, Vec3::X * 0.5);
    fixture.play.game.load("slot").unwrap();
    fixture.shoot().assert_light(RED, Vec3::Z);
}

#[test]
fn many_are_one_draw_call_and_a_flood_drops_the_oldest() {
    let mut fixture = marked("");
    let spawn = |count: u32, size: f32| {
        let decal = format!("decal_projector = {{ image = 'mark.png', size = vector.one * {size} }}");
        format!("for _ = 1, {count} do world.spawn({{ rotation = vector.create(-90, 0, 0), {decal} }}) end")
    };
    fixture.lua(&spawn(200, 0.2));
    assert_eq!(fixture.shoot().statistics.draw_calls(Pass::Opaque), 2);
    fixture.lua(&spawn(70, 20.0));
    fixture.shoot_anyway().assert_light(vec3(-5.0, 0.0, -5.0), Vec3::X * 0.5);
    fixture.assert_diagnostic(&["too many decals"]);
}
