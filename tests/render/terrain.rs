//! Terrain's chunks, layers and scatter.

use glam::{UVec2, Vec3, vec3};

use crate::physics::terrain::{height_map, hills};
use crate::render::fixture::{DARK, OVERHEAD, RenderFixture, png};

/// A pixel holds the colour of the surface.
const EVEN: &str = "ambient = { color = '#fff', ground = '#fff', brightness = 1 }
background = { color = '#f0f' }
hdr = { tone_map = 'none', bloom = 0 }
quality = { antialias = false }";

fn is_background([red, green, blue]: [u8; 3]) -> bool {
    red > 200 && green < 20 && blue > 200
}

fn rough(x: f32, z: f32) -> f32 {
    hills(x, z) + 0.04 * (x * 170.0).sin() * (z * 130.0).sin()
}

#[test]
fn chunks_of_different_levels_leave_no_cracks_and_far_ones_are_coarse() {
    // Its sides are no multiple of a chunk's, and the view is all ground.
    let land = "land.terrain_mesh = { height_map = 'land.png', size = [600, 60, 500], layers = [{ color = '#080' }] }
        eye = { position = [-150, 60, 120], rotation = [-38, -45, 0], camera.fov = 50 }";
    let mut fixture = RenderFixture::with(EVEN, land, [("land.png", height_map(301, 250, rough))]);
    fixture.size = UVec2::splat(200);
    let mut triangles = Vec::new();
    for detail in [0.1, 0.3, 1.0, 4.0] {
        fixture.lua(&format!("world.find('land').terrain_mesh.detail = {detail}"));
        for yaw in [-30, -45, -60] {
            fixture.lua(&format!("world.find('eye').rotation = vector.create(-38, {yaw}, 0)"));
            assert_eq!(fixture.shoot().count(is_background), 0, "with {detail} at {yaw}");
        }
        triangles.push(fixture.shoot().statistics.triangles);
    }
    assert!(triangles[0] * 2 < triangles[3], "{triangles:?}");

    fixture.lua("local eye = world.find('eye') eye.camera.far = 1e5 eye.position *= 100 eye:look_at(vector.zero)");
    let far = fixture.shoot().statistics;
    assert!(far.meshes == 1 && far.triangles < 3000, "{far:?}");
}

#[test]
fn layers_lie_by_height_slope_and_splat_map() {
    // Level and low in the west, then a cliff, then level and high.
    let map = height_map(129, 9, |x, _| ((x - 0.4) * 5.0).clamp(0.0, 1.0));
    let splat = png(8, 8, |_, y| [0, if y < 2 { 255 } else { 0 }, 0, 255]);
    let land = "land.terrain_mesh = { height_map = 'land.png', splat_map = 'splat.png', size = [12, 4, 12], layers = [
        { color = '#f00' }, { material = 'green', heights = [3.9, 9], blend = 0 },
        { color = '#00f', slopes = [30, 90] }, { color = '#ff0', channel = 'green' }] }";
    let files = [
        ("land.png", map),
        ("splat.png", splat),
        ("green.png", png(2, 2, |_, _| [0, 255, 0, 255])),
        ("materials/green.toml", b"texture = 'green.png'".to_vec()),
    ];
    let mut fixture = RenderFixture::with(EVEN, &format!("{OVERHEAD}\n{land}"), files);
    let mut assert_hue = |edit: Option<[u8; 4]>, x: f32, z: f32, hue: Vec3| {
        edit.into_iter().for_each(|color| fixture.write("green.png", png(2, 2, |_, _| color)));
        let light = fixture.shoot().light_at(vec3(x, 0.0, z));
        assert!(
            (light / light.max_element()).abs_diff_eq(hue, 0.15) && light.max_element() > 0.5,
            "{light} at {x}, {z}"
        );
    };
    assert_hue(None, -4.0, 2.0, Vec3::X);
    assert_hue(None, 4.0, 2.0, Vec3::Y);
    assert_hue(None, 0.0, 2.0, Vec3::Z);
    assert_hue(None, 4.0, -5.0, vec3(1.0, 1.0, 0.0));
    assert_hue(Some([0, 255, 255, 255]), 4.0, 2.0, vec3(0.0, 1.0, 1.0));
}

#[test]
fn scattered_copies_are_drawn_where_scripts_are_told_and_only_near_a_camera() {
    let land = "land.position = [0.3, 1, 0]
        land.terrain_mesh = { size = [400, 1, 400], scatter = [
            { mesh = { size = [0.5, 0.5, 0.5], color = '#f00', glow = 1 }, density = 0.1, distance = 30 }] }";
    let mut fixture = RenderFixture::new(DARK, &format!("{OVERHEAD}\n{land}"));
    let picture = fixture.shoot();
    let count = fixture.play.number("copies = world.find('land'):scattered_near(1, vector.zero, 6) return #copies");
    assert!(count > 6.0);
    for number in 1..=count as usize {
        picture.assert_light(fixture.play.vector(&format!("copies[{number}].position")), Vec3::X);
    }
    assert!(picture.statistics.meshes + picture.statistics.culled < 300, "{:?}", picture.statistics);
    fixture.lua("world.find('eye').position = vector.create(0, 40, 0)");
    assert_eq!(fixture.shoot().count(|[red, ..]| red > 100), 0);
}
