//! Transparent meshes are in the right order at every pixel, and take shadows by either method.

use glam::{Vec3, vec3};
use serde_json::json;
use tallow::internal::render::Pass;

use crate::render::fixture::{DARK, FRONT, OVERHEAD, RenderFixture};
use crate::render::gltf::Gltf;

const PERSPECTIVE: &str = "eye = { position = [0, 0, 10], camera = {} }";

fn fixture(settings: &str, entities: &[&str], model: &Gltf) -> RenderFixture {
    let files = [
        ("materials/glass.toml", b"alpha = 'blend'\nunlit = true\ncolor = [1, 1, 1, 0.5]".to_vec()),
        ("materials/flat.toml", b"unlit = true".to_vec()),
        ("it.gltf", model.bytes()),
    ];
    RenderFixture::with(settings, &entities.join("\n"), files)
}

fn pane(name: &str, color: &str, z: f32, yaw: f32) -> String {
    let mesh = format!("shape = 'quad', size = [8, 4, 0], material = 'glass', color = '{color}'");
    format!("{name} = {{ position = [0, 0, {z}], rotation = [0, {yaw}, 0], mesh = {{ {mesh} }} }}")
}

#[test]
fn panes_that_cross_are_each_in_front_on_their_own_side() {
    let panes = [pane("red", "#f00", 0.1, 40.0), pane("green", "#0f0", 0.0, -40.0), pane("blue", "#00f", 0.05, 0.0)];
    for (eye, antialias) in [(FRONT, "false"), (PERSPECTIVE, "false"), (PERSPECTIVE, "true")] {
        let settings = DARK.replace("false", antialias);
        let shot = fixture(&settings, &[eye, &panes.join("\n")], &Gltf::with_square()).shoot();
        for step in 5..20 {
            shot.assert_light(vec3(-0.1, 0.05, 0.0) * step as f32, vec3(0.5, 0.125, 0.25));
            shot.assert_light(vec3(0.1, 0.05, 0.0) * step as f32, vec3(0.125, 0.5, 0.25));
        }
    }
}

#[test]
fn a_small_pane_is_behind_a_large_one_whose_centre_is_farther() {
    let small = "small = { position = [-2.5, 0, 1], mesh = { shape = 'quad', material = 'glass', color = '#0f0' } }";
    let shot = fixture(DARK, &[FRONT, &pane("large", "#f00", 0.0, 40.0), small], &Gltf::with_square()).shoot();
    shot.assert_light(Vec3::X * -2.5, vec3(0.5, 0.25, 0.0));
}

#[test]
fn panes_that_do_not_cross_are_drawn_once() {
    let panes = [pane("red", "#f00", 1.0, 0.0), pane("green", "#0f0", 0.0, 0.0)].join("\n");
    let shot = fixture(DARK, &[PERSPECTIVE, &panes], &Gltf::with_square()).shoot();
    shot.assert_light(Vec3::ZERO, vec3(0.5, 0.25, 0.0));
    assert_eq!(shot.statistics.draw_calls(Pass::Blended), 1);
}

/// One mesh of a red triangle at z = 1, and then a green one at z = -1.
fn two_triangles() -> Gltf {
    let mut file = Gltf::with_square();
    let positions = [1.0, -1.0].map(|z| [-6.0, -2.0, z, 6.0, -2.0, z, 0.0, 4.0, z]).concat();
    let colors = [[1.0, 0.0, 0.0].repeat(3), [0.0, 1.0, 0.0].repeat(3)].concat();
    let attributes = json!({ "POSITION": file.add("VEC3", &positions), "COLOR_0": file.add("VEC3", &colors) });
    *file.primitive() = json!({ "attributes": attributes });
    file
}

#[test]
fn a_mesh_overlaps_itself_in_order() {
    let model = "it.mesh = { model = 'it.gltf', material = 'glass' }";
    fixture(DARK, &[FRONT, model], &two_triangles()).shoot().assert_light(Vec3::ZERO, vec3(0.5, 0.25, 0.0));
}

#[test]
fn a_fading_model_hides_its_own_insides_but_not_a_pane_that_crosses_it() {
    let model = "it.mesh = { model = 'it.gltf', material = 'flat', opacity = 0.5 }";
    for (z, antialias) in [(0.1, "false"), (-0.1, "false"), (-0.1, "true")] {
        let entities = [FRONT, model, &pane("blue", "#00f", z, 40.0)];
        let shot = fixture(&DARK.replace("false", antialias), &entities, &two_triangles()).shoot();
        shot.assert_light(Vec3::X * -2.5, vec3(0.25, 0.0, 0.5));
        shot.assert_light(Vec3::ZERO, vec3(0.5, 0.0, 0.25));
        shot.assert_light(Vec3::X * 2.5, vec3(0.5, 0.0, 0.25));
    }
}

#[test]
fn shadows_fall_on_transparent_meshes() {
    let scene = format!(
        "{OVERHEAD}
        sun = {{ rotation = [-45, 0, 0], light = {{ kind = 'directional', specular = '#000', shadows = true }} }}
        slab = {{ position = [0, 3, 0], mesh.size = [2, 0.1, 2] }}
        water.mesh = {{ shape = 'plane', size = [20, 0, 20], material = 'matte', opacity = 0.5 }}"
    );
    for method in ["texture", "stencil"] {
        let shot = RenderFixture::new(&format!("{DARK}\nshadows.method = '{method}'"), &scene).shoot();
        shot.assert_light(vec3(0.0, 0.0, -3.0), Vec3::ZERO);
        shot.assert_light(vec3(3.0, 0.0, -3.0), Vec3::splat(0.5f32.sqrt() / 2.0));
    }
}
