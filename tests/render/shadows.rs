//! Shadows, by both methods.

use glam::{Vec3, vec3};
use tallow::internal::render::Pass;

use crate::render::fixture::{DARK, FLOOR, OVERHEAD, Picture, RenderFixture, assert_near};

const METHODS: [&str; 2] = ["method = 'texture'", "method = 'stencil'"];
const KINDS: [&str; 3] = ["directional", "spot", "point"];
/// A slab a metre square, two metres up.
const SLAB: &str = "slab = { position = [0, 2, 0], mesh = { size = [1, 0.1, 1], material = 'matte' } }";

/// An unfading light that points at the origin.
fn light(kind: &str, from: Vec3) -> String {
    let light = format!("kind = '{kind}', range = 60, attenuation = [1, 0, 0], outer_angle = 100, inner_angle = 99");
    format!(
        "lamp = {{ position = {from}, look_at = [0, 0, 0], light = {{ {light}, specular = '#000', shadows = true }} }}"
    )
}

fn fixture(shadows: &str, entities: &[&str]) -> RenderFixture {
    RenderFixture::new(&format!("{DARK}\nshadows = {{ {shadows} }}"), &format!("{FLOOR}\n{}", entities.join("\n")))
}

/// The slab under a sun from the west at 45°, which puts the shadow from x = 1.45 to 2.55.
fn slab_in_sun(shadows: &str) -> RenderFixture {
    fixture(shadows, &[OVERHEAD, SLAB, &light("directional", vec3(-4.0, 4.0, 0.0))])
}

/// The share of that sun that reaches a place on the floor.
fn share(shot: &Picture, x: f32, z: f32) -> f32 {
    shot.light_at(vec3(x, 0.0, z)).x / 0.5f32.sqrt()
}

#[test]
fn every_kind_of_light_casts_a_shadow_where_geometry_says() {
    for (method, kind) in METHODS.into_iter().flat_map(|method| KINDS.map(|kind| (method, kind))) {
        let shot = fixture(method, &[OVERHEAD, SLAB, &light(kind, vec3(-2.0, 6.0, 0.0))]).shoot();
        // From the lamp, things at two metres are enlarged by 6 / 4 on the floor.
        let (centre, half) = if kind == "directional" { (2.0 / 3.0, 0.5) } else { (1.0, 0.75) };
        let lit = |x: f32, z: f32| shot.light_at(vec3(centre + x, 0.0, z)).x;
        for inside in [lit(half - 0.15, 0.0), lit(0.1, half - 0.15), lit(0.1, 0.15 - half)] {
            assert!(inside < 0.03, "{method}, {kind}: {inside}");
        }
        for outside in [lit(half + 0.2, 0.0), lit(0.1, half + 0.2), lit(0.1, -half - 0.2)] {
            assert!(outside > 0.7, "{method}, {kind}: {outside}");
        }
    }
}

#[test]
fn a_point_light_casts_shadows_all_round() {
    for method in METHODS {
        for axis in [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_Z] {
            // Off the axis, so that a face that is turned or flipped would show.
            let (side, up) = axis.any_orthonormal_pair();
            let towards = axis + side * 0.4 + up * 0.2;
            let scene = format!(
                "lamp.light = {{ range = 40, attenuation = [1, 0, 0], shadows = true }}
                ball = {{ position = {towards}, mesh = {{ shape = 'sphere', size = [0.3, 0.3, 0.3] }} }}
                wall = {{ position = {}, mesh.size = {} }}
                eye = {{ position = {}, look_at = {}, camera.fov = 120 }}",
                axis * 4.5,
                Vec3::splat(12.0) - axis.abs() * 11.0,
                axis * 2.0,
                axis * 4.0,
            );
            let shot =
                RenderFixture::new(&format!("{DARK}\nshadows = {{ {method}, resolution = 256 }}"), &scene).shoot();
            assert!(shot.light_at(towards * 4.0).x < 0.02, "{method}, {axis}");
            assert!(shot.light_at((towards - side * 0.8) * 4.0).x > 0.7, "{method}, {axis}");
        }
    }
}

#[test]
fn a_lit_floor_is_clean_and_a_shadow_meets_its_box() {
    let block = "block = { position = [0, 1, 0], mesh = { size = [1, 2, 1], material = 'matte' } }";
    let eye = "eye = { position = [3, 3, 4], look_at = [0, 0, 0], camera.fov = 50 }";
    for (method, kind) in METHODS.into_iter().flat_map(|method| KINDS.map(|kind| (method, kind))) {
        for elevation in [10.0f32, 45.0, 85.0] {
            let from = vec3(-elevation.to_radians().cos(), elevation.to_radians().sin(), 0.0) * 14.0;
            let lamp = light(kind, from);
            let shoot = |lamp: &str| {
                let mut fixture = fixture(method, &[eye, block, lamp]);
                fixture.size = [241, 241].into();
                fixture.shoot()
            };
            let (shot, plain) = (shoot(&lamp), shoot(&lamp.replace("shadows = true", "shadows = false")));
            for step in 0..2500 {
                let place = vec3((step % 50) as f32 * 0.06 - 1.5, 0.0, 0.9 + (step / 50) as f32 * 0.02);
                assert_eq!(shot.light_at(place), plain.light_at(place), "{method}, {kind} at {elevation}°, {place}");
            }
            let foot = vec3(0.53, 0.0, 0.0);
            assert!(shot.light_at(foot).x < 0.1 * plain.light_at(foot).x, "{method}, {kind} at {elevation}°");
        }
    }
}

#[test]
fn stencil_shadows_are_right_from_inside_a_volume() {
    let eye = "eye = { position = [1, 1, 0], rotation = [-90, 0, 0], camera.fov = 140 }";
    let shot = fixture(METHODS[1], &[eye, SLAB, &light("directional", vec3(-4.0, 4.0, 0.0))]).shoot();
    assert_eq!(share(&shot, 2.0, 0.0), 0.0);
    assert_near(share(&shot, 0.5, 0.0), 1.0, 0.02);
    assert_near(share(&shot, 2.0, 1.0), 1.0, 0.02);
}

#[test]
fn open_mirrored_and_skinned_meshes_cast_shadows() {
    let casters = [
        "position = [0, 2, 0], mesh.shape = 'plane'",
        "position = [0, 2, 0], rotation = [180, 0, 0], mesh.shape = 'plane'",
        "position = [0, 2, 0], scale = [-1, 1, 1], mesh.shape = 'sphere'",
        "position = [-1, 0.5, 0], scale = 2, mesh.model = 'models/character.glb', animation.clip = 'stand'",
    ];
    for (method, caster) in METHODS.into_iter().flat_map(|method| casters.map(|caster| (method, caster))) {
        let shot =
            fixture(method, &[OVERHEAD, &format!("it = {{ {caster} }}"), &light("directional", vec3(-4.0, 4.0, 0.0))])
                .shoot();
        assert!(share(&shot, 2.0, 0.0) < 0.02 && share(&shot, 2.0, 1.5) > 0.95, "{method}, {caster}");
    }
}

#[test]
fn colour_distance_and_fade() {
    for method in METHODS {
        let shaded = |settings: &str| share(&slab_in_sun(&format!("{method}, {settings}")).shoot(), 2.0, 0.0);
        assert_near(shaded("color = '#bcbcbc'"), 0.5, 0.02);
        // The shadow is 10.2 m from the camera.
        assert_near(shaded("distance = 10"), 1.0, 0.02);
        assert_near(shaded("distance = 20.4, fade_start = 0.25, fade_end = 0.75"), 0.5, 0.03);
        assert_near(shaded("distance = 20.4, fade_start = 0.6"), 0.0, 0.01);
    }
    assert_near(share(&slab_in_sun("method = 'none'").shoot(), 2.0, 0.0), 1.0, 0.02);
}

/// How many pixels of the floor are partly shadowed.
fn penumbra(fixture: &mut RenderFixture) -> usize {
    fixture.size = [257, 257].into();
    fixture.shoot().count(|[red, ..]| (30..205).contains(&red))
}

#[test]
fn softness_resolution_cascades_and_plane_set_the_width_of_the_edge() {
    let width = |settings| penumbra(&mut slab_in_sun(settings));
    assert_eq!(width(METHODS[1]), 0);
    assert!(width("softness = 5") > 2 * width("softness = 1"));
    assert!(width("resolution = 256") > 2 * width("resolution = 1024"));
    assert!(width("cascades = 1") > width("cascades = 4") * 3 / 2);
    assert!(width("cascades = 1") > 2 * width("cascades = 1, plane = [0, 1, 0, 0]"));
    assert_eq!(share(&slab_in_sun("plane = [0, 1, 0, 0]").shoot(), 2.0, 0.0), 0.0);
}

#[test]
fn the_offset_is_what_keeps_a_surface_out_of_its_own_shadow() {
    assert!(penumbra(&mut slab_in_sun("offset = 0")) > 20 * penumbra(&mut slab_in_sun("offset = 1")));
    assert_near(share(&slab_in_sun("method = 'stencil', offset = 100").shoot(), 2.0, 0.0), 0.0, 0.01);
}

#[test]
fn the_textures_go_to_the_lights_that_matter_most() {
    let spot = |name: &str, z: f32, brightness: f32| {
        let light = format!("{{ kind = 'spot', brightness = {brightness}, shadows = true }}");
        format!(
            "{name} = {{ position = [-1, 3, {z}], rotation = [-90, 0, 0], light = {light} }}\n{name}_slab = {{ position = [-0.5, 1.5, {z}], mesh.size = [0.4, 0.1, 0.4] }}"
        )
    };
    for method in METHODS {
        for (textures, expected) in [(1, [false, true]), (2, [true, true])] {
            let scene = [OVERHEAD, &spot("dim", -3.0, 1.0), &spot("bright", 3.0, 2.0)];
            let shot = fixture(&format!("{method}, textures = {textures}"), &scene).shoot();
            assert_eq!([-3.0, 3.0].map(|z| shot.light_at(vec3(0.05, 0.0, z)).x == 0.0), expected, "{method}");
        }
    }
}

#[test]
fn without_self_shadowing_a_mesh_still_shadows_others() {
    let ring = "ring = { position = [0, 1, 0], mesh = { shape = 'torus', size = [4, 1.4, 4], material = 'matte' } }";
    for (self_shadow, lit) in [(true, false), (false, true)] {
        let shot = fixture(
            &format!("self_shadow = {self_shadow}"),
            &[OVERHEAD, ring, &light("directional", vec3(-9.0, 1.0, 0.0))],
        )
        .shoot();
        assert_eq!(shot.light_at(vec3(0.7, 0.0, 0.0)).x > 0.3, lit);
        assert_eq!(shot.light_at(vec3(4.8, 0.0, 0.0)).x, 0.0);
    }
}

#[test]
fn meshes_opt_out_and_a_bulb_does_not_block_its_own_light() {
    for change in [
        "world.find('slab').mesh.cast_shadows = false",
        "world.find('floor').mesh.receive_shadows = false",
        "world.find('lamp').light.shadows = false",
    ] {
        let mut fixture = slab_in_sun("");
        fixture.lua(change);
        assert_near(share(&fixture.shoot(), 2.0, 0.0), 1.0, 0.02);
    }
    for method in METHODS {
        let bulb =
            "bulb = { position = [0, 1, 0], mesh = { shape = 'sphere', material = 'both' }, light.shadows = true }";
        let mut fixture = fixture(method, &[OVERHEAD, bulb]);
        fixture.write("materials/both.toml", "two_sided = true");
        assert!(fixture.shoot().light_at(Vec3::X).x > 0.3);
    }
}

#[test]
fn maps_are_reused_until_something_in_them_moves() {
    let mut fixture = fixture(
        "",
        &[OVERHEAD, SLAB, &light("point", vec3(-2.0, 6.0, 0.0)), "far.position = [500, 0, 0]\nfar.mesh = {}"],
    );
    let first = fixture.shoot();
    assert!(first.statistics.shadow_maps_drawn > 0);
    fixture.lua("world.find('far').position += vector.one; world.find('lamp').light.brightness = 0.9");
    let still = fixture.shoot().statistics;
    assert_eq!((still.draw_calls(Pass::Shadow), still.shadow_maps_reused), (0, first.statistics.shadow_maps_drawn));

    fixture.lua("world.find('slab').position = vector.create(0, 2, 1)");
    let moved = fixture.shoot();
    assert_eq!(moved.statistics.shadow_maps_drawn, 1);
    assert!(moved.light_at(vec3(1.2, 0.0, 0.0)).x > 0.5 && moved.light_at(vec3(1.2, 0.0, 1.5)).x == 0.0);
    fixture.lua("world.find('slab'):despawn()");
    assert!(fixture.shoot().light_at(vec3(1.2, 0.0, 1.5)).x > 0.5);
}

#[test]
fn a_suns_shadow_keeps_still_as_the_camera_moves() {
    // Coarse and hard, so that a map that slid by part of a texel would move the edge by many pixels.
    let mut fixture = fixture(
        "resolution = 128, softness = 0, cascades = 1, distance = 20",
        &[OVERHEAD, SLAB, &light("directional", vec3(-4.0, 4.0, 1.0))],
    );
    let patch = |shot: &Picture| {
        Vec::from_iter((0..400).map(|step| share(shot, (10 + step % 20) as f32 / 10.0, (step / 20 - 15) as f32 / 10.0)))
    };
    let first = patch(&fixture.shoot());
    assert!(first.iter().any(|share| (0.2..0.8).contains(share)));
    let mut drawn = 0;
    for step in 1..=20 {
        // One pixel at a time.
        fixture.lua(&format!("world.find('eye').position = vector.create({0}, 10, {0})", step as f32 / 10.0));
        let shot = fixture.shoot();
        drawn += shot.statistics.shadow_maps_drawn;
        assert!(patch(&shot).iter().zip(&first).all(|(now, before)| (now - before).abs() < 0.03), "step {step}");
    }
    assert!((1..10).contains(&drawn), "drawn {drawn} times");
}

#[test]
fn what_keeps_still_is_not_drawn_again_for_what_moves_beside_it() {
    let ball = |index: u8| format!("ball{index} = {{ position = [-3, 2, {}], mesh.shape = 'sphere' }}\n", index - 2);
    let scene = [OVERHEAD, SLAB, &light("directional", vec3(-4.0, 4.0, 0.0)), &(2..6).map(ball).collect::<String>()];
    let (mut running, mut moves) = (fixture("cascades = 1", &scene), String::new());
    let whole = running.shoot().statistics.triangles;
    for (entity, is_saved) in [("slab", false), ("slab", true), ("ball2", false), ("ball2", true), ("slab", false)] {
        let step = format!("world.find('{entity}').position -= vector.create(0, 0, 0.7);");
        running.lua(&step);
        moves += &step;
        let (shot, mut afresh) = (running.shoot(), fixture("cascades = 1", &scene));
        afresh.lua(&moves);
        assert_eq!(shot.differences(&afresh.shoot()), 0, "{moves}");
        assert_eq!(shot.statistics.triangles + 2500 < whole, is_saved, "{moves}");
    }
}

#[test]
fn a_displaced_mesh_casts_its_shadow_from_where_it_is_drawn() {
    let code = "vec3 displace(vec3 position, vec3 normal, vec2 uv) { return position + vec3(0, 0, 0.9); }";
    let moved = "moved = { position = [0, 2, 2], mesh = { size = [1, 0.1, 1], material = 'moved' } }";
    for (method, kind) in METHODS.into_iter().flat_map(|method| KINDS.map(|kind| (method, kind))) {
        let scene = [FLOOR, OVERHEAD, SLAB, moved, &light(kind, vec3(-20.0, 20.0, 0.0))].join("\n");
        let files = [("materials/moved.toml", b"shader = 'moved.glsl'".to_vec()), ("moved.glsl", code.into())];
        let shot = RenderFixture::with(&format!("{DARK}\nshadows = {{ {method} }}"), &scene, files).shoot();
        let lit = [0.0, 2.0, 3.1].map(|z| share(&shot, 2.1, z) > 0.5);
        assert_eq!(lit, [false, true, false], "{method}, {kind}");
    }
}
