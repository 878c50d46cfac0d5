//! Meshes that scripts build, and levels of detail.

use glam::{UVec2, Vec3, vec3};
use serde_json::json;

use crate::render::fixture::{DARK, FRONT, RenderFixture};
use crate::render::gltf::Gltf;

#[test]
fn a_built_mesh_is_drawn_with_its_colours_and_normals_until_it_is_replaced() {
    let sun = "sun.light = { kind = 'directional', brightness = 1 }\nit.mesh.material = 'matte'";
    let mut fixture = RenderFixture::new(DARK, &format!("{FRONT}\n{sun}"));
    let triangle = |x: i32| {
        let positions =
            format!("vector.create({x}, -2, 0), vector.create({x} + 4, -2, 0), vector.create({x} + 2, 2, 0)");
        format!(
            "world.find('it').mesh.geometry = {{ positions = {{ {positions} }}, colors = table.create(3, '#0f0') }}"
        )
    };
    for (x, lit, dark) in [(-5, -3.0, 3.0), (1, 3.0, -3.0)] {
        fixture.lua(&triangle(x));
        let picture = fixture.shoot();
        let light = picture.light_at(vec3(lit, 0.0, 0.0));
        assert!(light.y > 0.8 && light.x < 0.1, "{light}");
        picture.assert_light(vec3(dark, 0.0, 0.0), Vec3::ZERO);
        picture.assert_light(Vec3::ZERO, Vec3::ZERO);
    }
}

/// Two metres across, in 9,216 triangles that share no vertices.
fn ball() -> Vec<u8> {
    let point = |(around, down): (usize, usize)| {
        let (turn, tilt) = ((around % 96) as f32 * 3.75f32.to_radians(), down as f32 * 3.75f32.to_radians());
        let radius = if down % 48 == 0 { 0.0 } else { tilt.sin() };
        [radius * turn.sin(), tilt.cos(), radius * turn.cos()]
    };
    let squares = (0..96).flat_map(|x| (0..48).map(move |y| (x, y)));
    let corners = squares.flat_map(|(x, y)| [(x, y), (x, y + 1), (x + 1, y + 1), (x, y), (x + 1, y + 1), (x + 1, y)]);
    let mut file = Gltf::with_square();
    let points = file.add("VEC3", &Vec::from_iter(corners.flat_map(point)));
    *file.primitive() = json!({ "attributes": { "POSITION": points, "NORMAL": points } });
    file.bytes()
}

#[test]
fn a_small_model_loses_triangles_and_looks_the_same() {
    let scene =
        "eye = { position = [0, 0, 2.2], camera = {} }\nsun = { rotation = [-30, 30, 0], light.kind = 'directional' }
        it.mesh = { model = 'ball.gltf', glow = 0.1 }";
    let mut fixture = RenderFixture::with(DARK, scene, [("ball.gltf", ball())]);
    fixture.size = UVec2::new(200, 640);
    assert!(fixture.shoot().statistics.triangles >= 9216);
    fixture.lua("world.find('eye').position = vector.create(0, 0, 12)");
    let simplified = fixture.shoot();
    fixture.lua("world.find('it').mesh.simplify = false");
    let whole = fixture.shoot();
    assert!(simplified.statistics.triangles * 5 < whole.statistics.triangles, "{:?}", simplified.statistics);
    let (differences, area) = (whole.differences(&simplified), whole.count(|[red, ..]| red > 0));
    assert!(differences * 10 < area, "{differences} of {area} pixels differ");
}

#[test]
fn listed_levels_take_over_by_distance() {
    let it =
        "it.mesh = { size = [6, 6, 1], glow = 1, lods = [{ distance = 20, model = 'ball.gltf' }, { distance = 40 }] }";
    let mut fixture = RenderFixture::with(DARK, &format!("{FRONT}\n{it}"), [("ball.gltf", ball())]);
    for (distance, at_middle, at_corner) in [(19, 1.0, 1.0), (21, 1.0, 0.0), (41, 0.0, 0.0)] {
        fixture.lua(&format!("world.find('eye').position = vector.create(0, 0, {distance})"));
        let picture = fixture.shoot();
        picture.assert_light(Vec3::ZERO, Vec3::splat(at_middle));
        picture.assert_light(vec3(2.5, 2.5, 0.0), Vec3::splat(at_corner));
    }
}
