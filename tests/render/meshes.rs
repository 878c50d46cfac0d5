//! Shapes, sorting, culling and instancing.

use std::f32::consts::PI;

use glam::{Vec3, vec3};
use tallow::internal::model::Shape;
use tallow::internal::render::Pass;

use crate::render::fixture::{DARK, FRONT, RenderFixture, assert_near};
use crate::render::gltf::Gltf;

#[test]
fn solid_shapes_fill_their_size_and_face_outwards() {
    let size = vec3(2.0, 4.0, 2.0);
    for (shape, size, volume) in [
        (Shape::Box, size, 16.0),
        (Shape::Sphere, size, 8.0 / 3.0 * PI),
        (Shape::Capsule, size, 2.0 * PI + 4.0 / 3.0 * PI),
        (Shape::Cylinder, size, 4.0 * PI),
        (Shape::Cone, size, 4.0 / 3.0 * PI),
        (Shape::Torus, vec3(4.0, 1.0, 4.0), 2.0 * PI * 1.5 * PI * 0.25),
    ] {
        let mesh = shape.triangles(size);
        let corners = mesh.corners.iter().map(|corners| corners.map(|index| mesh.positions[index as usize]));
        assert_near(corners.map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum(), volume, volume * 0.025);
        let reach = mesh.positions.iter().fold(Vec3::ZERO, |reach, point| reach.max(point.abs()));
        assert!(reach.abs_diff_eq(size / 2.0, 1e-3), "{shape:?} reaches {reach}");
    }
}

#[test]
fn transparent_meshes_blend_from_far_to_near_and_hide_their_insides() {
    let pane = |name: &str, z: f32, color: &str| {
        format!("{name} = {{ position = [0, 0, {z}], mesh = {{ color = '{color}', glow = 1, opacity = 0.5 }} }}")
    };
    let scene =
        [FRONT, &pane("near", 3.0, "#f00"), &pane("far", -3.0, "#00f"), &pane("middle", 0.0, "#0f0")].join("\n");
    RenderFixture::new(DARK, &scene).shoot().assert_light(Vec3::ZERO, vec3(0.5, 0.25, 0.125));

    // Seen from the side, a ring has two outer faces in line.
    let ring = "ring.mesh = { shape = 'torus', size = [6, 2, 6], glow = 1, opacity = 0.5 }";
    RenderFixture::new(DARK, &format!("{FRONT}\n{ring}")).shoot().assert_light(Vec3::ZERO, Vec3::splat(0.5));
}

#[test]
fn a_fading_model_of_several_parts_shows_only_its_outside() {
    let mut file = Gltf::with_square();
    file.json["nodes"] = serde_json::json!([{ "mesh": 0 }, { "mesh": 0, "translation": [0, 0, 1] }]);
    let scene = format!("{FRONT}\nit.mesh = {{ model = 'it.gltf', glow = 1, opacity = 0.5 }}");
    RenderFixture::with(DARK, &scene, [("it.gltf", file.bytes())]).shoot().assert_light(Vec3::ZERO, Vec3::splat(0.5));
}

#[test]
fn what_is_out_of_view_or_invisible_is_not_drawn() {
    let scene = "eye.camera.far = 50
        seen = { position = [0, 0, -5], mesh = {} }
        poking_in = { position = [9, 0, -5], mesh.size = [13, 1, 1] }
        behind = { position = [0, 0, 5], mesh = {} }
        aside = { position = [9, 0, -5], mesh = {} }
        beyond = { position = [0, 0, -60], mesh = {} }
        hidden = { position = [0, 0, -3], mesh.visible = false }";
    let statistics = RenderFixture::new(DARK, scene).shoot().statistics;
    assert_eq!((statistics.meshes, statistics.culled), (2, 3));
}

#[test]
fn ten_thousand_copies_are_one_draw_call_a_pass() {
    let sun = "sun = { rotation = [-20, 20, 0], light = { kind = 'directional', shadows = true } }";
    let mut fixture = RenderFixture::new(&format!("{DARK}\nshadows.cascades = 1"), &format!("{FRONT}\n{sun}"));
    for row in 0..100 {
        fixture.lua(&format!(
            "for column = 0, 99 do
                local mesh = {{ size = vector.one * (0.05 + column / 2000), color = vector.create(column / 100, 1, 1) }}
                world.spawn({{ position = vector.create(column - 50, {row} - 50, 0) / 10, mesh = mesh }})
            end"
        ));
    }
    let statistics = fixture.shoot().statistics;
    assert_eq!(
        (statistics.meshes, statistics.draw_calls(Pass::Opaque), statistics.draw_calls(Pass::Shadow)),
        (10_000, 1, 1)
    );
    assert!(statistics.triangles >= 2 * 12 * 10_000);
}

#[test]
fn extreme_values_draw_without_harm() {
    let scene = "flat = { scale = 0, mesh = {}, light = { kind = 'spot', shadows = true, volume_radius = 1 } }
        thin = { mesh = { shape = 'capsule', size = [0, 0, 0] }, light = { range = 0, shadows = true, corona_size = 1 } }
        huge = { position = [0, 0, -1e6], mesh = { shape = 'torus', size = [1e30, 1, 1e30] } }
        glare.light = { brightness = 1e5, power = 1e5, range = 1e4, attenuation = [0, 0, 1e-30] }
        wide.light = { kind = 'spot', inner_angle = 180, outer_angle = 180, shadows = true }
        sun = { rotation = [0, 180, 0], light = { kind = 'directional', shadows = true } }
        sliver.camera = { viewport = [1, 1, 1, 1], layer = 1 }
        words.text = { text = 'W', size = 1e4, place = 'billboard', offset = [1e5, 0] }
        marker = { position = [0, 0, 9], mesh = { color = '#0f0', glow = 1, size = [4, 4, 0.1] } }";
    for method in ["texture", "stencil"] {
        let mut fixture = RenderFixture::new(
            &format!("shadows = {{ method = '{method}', resolution = 64 }}"),
            &format!("{FRONT}\n{scene}"),
        );
        assert!(fixture.shoot().pixel(64, 64)[1] > 200);
        fixture.size = [1, 1].into();
        assert!(fixture.shoot().pixel(0, 0)[1] > 100);
    }
}
