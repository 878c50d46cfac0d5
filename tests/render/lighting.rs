//! What lights do to a picture.

use glam::{Vec3, vec3};
use tallow::internal::render::Pass;

use crate::render::fixture::{DARK, FLOOR, OVERHEAD, RenderFixture, assert_near};

fn lit_floor(settings: &str, lights: &str) -> RenderFixture {
    RenderFixture::new(&format!("{DARK}\n{settings}"), &format!("{FLOOR}\n{OVERHEAD}\n{lights}"))
}

#[test]
fn brightness_falls_as_the_attenuation_formula_says() {
    for [kc, kl, kq] in [[1.0, 0.0, 0.0], [1.0, 0.5, 0.0], [0.0, 0.0, 0.5], [0.5, 0.25, 0.2]] {
        let light = format!("{{ brightness = 0.9, range = 20, attenuation = [{kc}, {kl}, {kq}], specular = '#000' }}");
        let shot = lit_floor("", &format!("lamp = {{ position = [0, 2, 0], light = {light} }}")).shoot();
        for x in [0.0, 1.0, 2.5, 4.5] {
            let d = f32::hypot(x, 2.0);
            let expected = 0.9 * (2.0 / d) / (kc + kl * d + kq * d * d);
            assert_near(shot.light_at(vec3(x, 0.0, 0.0)).x, expected, expected * 0.05);
        }
    }
}

#[test]
fn a_light_ends_at_its_range() {
    let shot = lit_floor("", "lamp = { position = [0, 1, 0], light = { range = 3, attenuation = [1, 0, 0] } }").shoot();
    assert!(shot.light_at(vec3(2.0, 0.0, 0.0)).x > 0.1);
    assert_eq!(shot.light_at(vec3(3.0, 0.0, 0.0)), Vec3::ZERO);
}

#[test]
fn lights_add_in_linear_colour() {
    // sRGB 188 is half of white.
    let sun = |name, color| {
        format!(
            "{name} = {{ rotation = [-30, 0, 0], light = {{ kind = 'directional', color = '{color}', specular = '#000' }} }}"
        )
    };
    let shot = lit_floor("", &[sun("a", "#ffbc00"), sun("b", "#bc0000")].join("\n")).shoot();
    shot.assert_light(Vec3::ZERO, vec3(0.75, 0.25, 0.0));
}

#[test]
fn ambient_light_has_a_sky_and_a_ground() {
    let scene = "ball = { mesh = { shape = 'sphere', size = [8, 8, 8], material = 'matte' } }";
    let settings = DARK.replace("brightness = 0", "color = '#ff0000', ground = '#0000ff', brightness = 0.8");
    let shot = RenderFixture::new(&settings, &format!("{scene}\n{}", crate::render::fixture::FRONT)).shoot();
    shot.assert_light(Vec3::ZERO, vec3(0.4, 0.0, 0.4));
    shot.assert_light(vec3(0.0, 2.0, 0.0), vec3(0.6, 0.0, 0.2));
}

#[test]
fn a_spot_light_is_full_within_its_inner_angle_and_dark_outside_its_outer() {
    let light =
        "{ kind = 'spot', inner_angle = 40, outer_angle = 80, range = 30, attenuation = [1, 0, 0], specular = '#000' }";
    let shot =
        lit_floor("", &format!("spot = {{ position = [0, 4, 0], rotation = [-90, 0, 0], light = {light} }}")).shoot();
    let share = |degrees: f32| shot.light_at(Vec3::X * 4.0 * degrees.to_radians().tan()).x / degrees.to_radians().cos();
    assert_near(share(18.0), 1.0, 0.03);
    assert!((0.3..0.8).contains(&share(31.0)));
    assert_eq!(share(42.0), 0.0);
}

#[test]
fn highlights_take_the_specular_colour() {
    let sun = "sun = { light = { kind = 'directional', color = '#800000', specular = '#0000ff' } }";
    let mut fixture = RenderFixture::new(
        DARK,
        &format!(
            "{sun}\n{}\nball.mesh = {{ shape = 'sphere', size = [8, 8, 8], material = 'gloss' }}",
            crate::render::fixture::FRONT
        ),
    );
    fixture.write("materials/gloss.toml", "roughness = 0.3");
    let shot = fixture.shoot();
    assert!(shot.light_at(Vec3::ZERO).z > 0.5 && shot.light_at(Vec3::X * 3.0).z < 0.02);
    assert!(shot.light_at(Vec3::X * 3.0).x > 0.1);
}

#[test]
fn power_exposure_and_tone_mapping_count_only_with_hdr() {
    let seen = |hdr: &str, brightness: f32| {
        let light = format!("{{ kind = 'directional', specular = '#000', brightness = {brightness}, power = 2 }}");
        let settings = DARK.replace("tone_map = 'none'", hdr);
        RenderFixture::new(
            &settings,
            &format!("{FLOOR}\n{OVERHEAD}\nsun = {{ rotation = [-90, 0, 0], light = {light} }}"),
        )
        .shoot()
        .light_at(Vec3::ZERO)
        .x
    };
    assert_near(seen("enabled = false, exposure = 3", 0.2), 0.2, 0.01);
    assert_near(seen("enabled = true", 0.2), 0.4, 0.01);
    assert_near(seen("exposure = 1.5", 0.2), 0.6, 0.01);
    for curve in ["tone_map = 'neutral'", "tone_map = 'filmic'"] {
        let (bright, brighter) = (seen(curve, 0.6), seen(curve, 1.5));
        assert!(0.7 < bright && bright < brighter && brighter < 1.0, "{curve}: {bright} and {brighter}");
    }
    assert_eq!(seen("enabled = false", 1.2), 1.0);
}

#[test]
fn only_what_is_brighter_than_the_threshold_blooms() {
    let halo = |glow: f32, bloom: &str| {
        let settings = DARK.replace("bloom = 0", bloom);
        let fixture = &mut RenderFixture::new(
            &settings,
            &format!("{OVERHEAD}\nbulb.mesh = {{ shape = 'sphere', glow = {glow} }}"),
        );
        let shot = fixture.shoot();
        [0.9, 1.6].map(|x| shot.light_at(Vec3::X * x).x)
    };
    let [near, far] = halo(8.0, "bloom = 0.5");
    assert!(near > far && far > 0.005, "{near} and {far}");
    assert_eq!(halo(0.9, "bloom = 0.5"), [0.0; 2]);
    assert_eq!(halo(8.0, "bloom = 0"), [0.0; 2]);
    assert_eq!(halo(8.0, "bloom_threshold = 9"), [0.0; 2]);
}

#[test]
fn antialiasing_shades_the_pixels_on_an_edge() {
    let partly_covered = |antialias: &str| {
        let scene = format!("{OVERHEAD}\nbox = {{ rotation = [0, 20, 0], mesh = {{ size = [5, 1, 5], glow = 1 }} }}");
        let shot = RenderFixture::new(&DARK.replace("antialias = false", antialias), &scene).shoot();
        shot.count(|[red, ..]| (20..235).contains(&red))
    };
    assert_eq!(partly_covered("antialias = false"), 0);
    assert!(partly_covered("antialias = true") > 100);
}

#[test]
fn each_of_hundreds_of_lights_lights_its_own_spot_and_nothing_else() {
    let place = |index: usize| vec3((index % 20) as f32 - 9.5, 0.0, (index / 20) as f32 - 9.5);
    let color = |index: usize| Vec3::AXES[index % 3];
    let lamp = |index| {
        let light = format!("{{ color = {}, range = 0.65, attenuation = [1, 0, 0] }}", color(index));
        format!("lamp{index} = {{ position = {}, light = {light} }}\n", place(index) + Vec3::Y * 0.3)
    };
    for camera in ["fov = 70", "fov = 70, mirrored = true", "orthographic = true, height = 22"] {
        let eye = format!("eye = {{ position = [0, 18, 9], look_at = [0, 0, 1], camera = {{ {camera} }} }}");
        let mut fixture =
            RenderFixture::new(DARK, &format!("{FLOOR}\n{eye}\n{}", (0..400).map(lamp).collect::<String>()));
        fixture.size = [320, 320].into();
        let shot = fixture.shoot();
        assert_eq!((shot.statistics.lights, shot.statistics.draw_calls(Pass::Opaque)), (400, 1));
        for index in 0..400 {
            let light = shot.light_at(place(index));
            assert!(light.dot(color(index)) > 0.6 && light.element_sum() < 1.05, "lamp {index} gives {light}");
        }
    }
}

#[test]
fn over_the_budget_the_nearest_lamps_stay_and_the_rest_fade() {
    let lamp = |index: u8| {
        format!(
            "lamp{index} = {{ position = [0, 0.5, {}], light = {{ range = 1.8, attenuation = [1, 0, 0], brightness = 0.8, specular = '#000' }} }}\n",
            -2 * i32::from(index)
        )
    };
    // An overhead view that takes in the whole corridor from anywhere along it.
    let eye = "eye = { position = [0, 3, 0], rotation = [-90, 0, 0], camera = { orthographic = true, height = 32 } }";
    let settings = DARK.replace("antialias = false", "antialias = false, max_lights = 4");
    let mut fixture =
        RenderFixture::new(&settings, &format!("{FLOOR}\n{eye}\n{}", (0..8).map(lamp).collect::<String>()));
    fixture.size = [33, 257].into();
    let mut frames: Vec<[f32; 8]> = Vec::new();
    for frame in 0..90 {
        fixture.lua(&format!("world.find('eye').position = vector.create(0, 3, {})", -0.25 * frame.min(56) as f32));
        let shot = fixture.shoot();
        frames.push(std::array::from_fn(|index| shot.light_at(Vec3::Z * -2.0 * index as f32).x / 0.8));
    }
    let lit = |frame: &[f32; 8]| frame.map(|share| (share * 4.0).round() as u8);
    assert_eq!(lit(&frames[0]), [4, 4, 4, 4, 0, 0, 0, 0]);
    assert_eq!(lit(&frames[89]), [0, 0, 0, 0, 4, 4, 4, 4]);
    for pair in frames.windows(2) {
        assert!(pair[0].iter().zip(pair[1]).all(|(before, after)| (before - after).abs() < 0.13), "{pair:?}");
    }
    assert!(frames[75..].iter().all(|frame| *frame == frames[89]));
}

#[test]
fn a_corona_fades_as_its_light_is_hidden() {
    let halo = |edge: f32| {
        let lamp = "lamp = { light = { corona_size = 8, brightness = 0 } }";
        let shutter = format!("shutter = {{ position = [{}, 2, 0], mesh.size = [4, 0.1, 4] }}", edge - 2.0);
        RenderFixture::new(DARK, &format!("{OVERHEAD}\n{lamp}\n{shutter}")).shoot().light_at(vec3(1.2, 0.0, 1.2)).x
    };
    let clear = halo(-2.0);
    assert!(clear > 0.05);
    assert_near(halo(0.0) / clear, 0.5, 0.15);
    assert_eq!(halo(1.0), 0.0);
}

#[test]
fn a_corona_fades_as_its_light_leaves_the_view() {
    // The view ends at x = 6.45.
    let halo = |x: f32| {
        let lamp = format!("lamp = {{ position = [{x}, 0, 0], light = {{ corona_size = 8, brightness = 0 }} }}");
        RenderFixture::new(DARK, &format!("{OVERHEAD}\n{lamp}")).shoot().light_at(vec3(x - 1.2, 0.0, 1.2)).x
    };
    let [whole, inside, outside, gone] = [5.0, 6.3, 6.6, 7.4].map(halo);
    assert!(whole > inside && inside > outside && outside > whole / 5.0, "{whole}, {inside}, {outside}");
    assert_eq!(gone, 0.0);
}

#[test]
fn light_that_adds_up_past_what_a_pixel_holds_stays_white() {
    let flare = |index| format!("flare{index}.mesh = {{ shape = 'plane', material = 'flare', glow = 1000 }}\n");
    let scene = format!("{OVERHEAD}\n{}", (0..80).map(flare).collect::<String>());
    let shot = RenderFixture::with("", &scene, [("materials/flare.toml", b"alpha = 'add'".to_vec())]).shoot();
    shot.assert_light(Vec3::ZERO, Vec3::ONE);
    assert_eq!(shot.count(|pixel| pixel == [0; 3]), 0);
}

#[test]
fn a_volume_glows_and_hides_from_outside_and_inside() {
    let seen = |height: f32, light: &str| {
        let eye = format!("eye = {{ position = [0, {height}, 0], rotation = [-90, 0, 0], camera.fov = 90 }}");
        let floor = "floor = { position = [0, -6, 0], mesh = { size = [60, 1, 60], color = '#ff0000', glow = 1 } }";
        let lamp = format!("lamp.light = {{ color = '#00ff00', range = 1, volume_radius = 4, {light} }}");
        let shot = RenderFixture::new(DARK, &format!("{eye}\n{floor}\n{lamp}")).shoot();
        [0.0, 2.0, 6.0]
            .map(|x| shot.light_at(vec3(x, -0.01, 0.0) * if height > 4.0 { 1.0 } else { 0.0 } - Vec3::Y * 0.01))
    };
    let [centre, side, outside] = seen(10.0, "volume_brightness = 0.5");
    assert!(centre.y > side.y && side.y > 0.02 && outside.y == 0.0 && centre.x == 1.0);
    // Through the middle, the haze hides as much as `volume_fog` says, and from its centre half as much.
    assert_near(seen(10.0, "volume_brightness = 0, volume_fog = 0.8")[0].x, 0.2, 0.02);
    assert_near(seen(0.0, "volume_brightness = 0, volume_fog = 0.8")[0].x, 0.62, 0.03);
}

#[test]
fn a_spot_lights_haze_fills_its_beam_and_shows_the_shaft_of_a_shadow() {
    for outer_angle in [70, 150] {
        let light = format!("{{ kind = 'spot', outer_angle = {outer_angle}, volume_radius = 9, shadows = true }}");
        let lamp = format!("lamp = {{ position = [0, 4, 0], rotation = [-90, 0, 0], light = {light} }}");
        let slab = "slab = { position = [-2.2, 2, 0], mesh.size = [4, 0.1, 30] }";
        let shot = RenderFixture::new(DARK, &format!("{}\n{lamp}\n{slab}", crate::render::fixture::FRONT)).shoot();
        let glow = |x: f32, y: f32| shot.light_at(vec3(x, y, 0.0)).x;
        assert!(glow(0.0, 3.0) > glow(0.5, 0.0) && glow(1.0, 0.0) > 0.01, "{} {}", glow(0.0, 3.0), glow(1.0, 0.0));
        assert_eq!([glow(0.0, 4.5), glow(4.0, 3.5), glow(-1.2, 0.0)], [0.0; 3], "above, beside and in the shadow");
    }
}

#[test]
fn a_searchlight_sweeps_round_once_a_period() {
    let lamp = "lamp = { position = [0, 1, 0], rotation = [-20, 0, 0], light.brightness = 4, scripted_light = { effect = 'searchlight', period = 2 } }";
    let mut fixture = lit_floor("", lamp);
    let places = [Vec3::NEG_Z, Vec3::NEG_X, Vec3::Z, Vec3::X].map(|direction| direction * 3.0);
    for quarter in 0..4 {
        let shot = fixture.shoot();
        assert_eq!(places.map(|place| shot.light_at(place).x > 0.1), std::array::from_fn(|index| index == quarter));
        fixture.run(30);
    }
}

#[test]
fn water_shimmer_is_a_pattern_that_moves() {
    let sun = "sun = { rotation = [-90, 0, 0], light = { kind = 'directional', brightness = 0.4 }, scripted_light.effect = 'water_shimmer' }";
    let mut fixture = lit_floor("", sun);
    let first = fixture.shoot();
    assert!(first.count(|[red, ..]| red < 120) > 1000 && first.count(|[red, ..]| red > 170) > 300);
    fixture.run(30);
    assert!(fixture.shoot().differences(&first) > 3000);
}

#[test]
fn a_scripted_light_drives_the_picture_and_its_bulb() {
    let lamp = "lamp = { position = [0, 1, 0], mesh = { glow = 0.5, size = [0.5, 0.5, 0.5] }, light.color = '#f00', \
                scripted_light.waves = [{ shape = 'sawtooth', drives = ['hue'] }] }";
    let mut fixture = lit_floor("", lamp);
    for color in Vec3::AXES {
        let shot = fixture.shoot();
        shot.assert_light(Vec3::ZERO, color * 0.5);
        assert!(shot.light_at(Vec3::X).normalize().abs_diff_eq(color, 0.01));
        fixture.run(20);
    }
}

#[test]
fn driven_range_haze_and_corona_reach_the_picture() {
    for (channel, own, driven) in [
        ("range", "range = 1", 5),
        ("volume_radius", "range = 1", 4),
        ("volume_brightness", "range = 1, volume_radius = 4, volume_brightness = 0", 2),
        ("volume_fog", "volume_radius = 4, volume_brightness = 0", 1),
        ("corona_size", "range = 1", 9),
    ] {
        let wave = format!("{{ shape = 'constant', value = {driven}, drives = {{ '{channel}' }} }}");
        let mut fixture = lit_floor("", &format!("lamp = {{ position = [0, 1, 0], light = {{ {own} }} }}"));
        let plain = fixture.shoot();
        fixture.lua(&format!("world.find('lamp').scripted_light = {{ waves = {{ {wave} }} }}"));
        fixture.run(1);
        let by_wave = fixture.shoot();
        fixture.lua(&format!(
            "local lamp = world.find('lamp'); lamp.scripted_light = nil; lamp.light.{channel} = {driven}"
        ));
        fixture.run(1);
        assert!(by_wave.differences(&plain) > 300, "{channel}");
        assert_eq!(by_wave.differences(&fixture.shoot()), 0, "{channel}");
    }
}

#[test]
fn a_fifth_sun_is_reported() {
    let suns = Vec::from_iter((0..5).map(|number| format!("sun{number}.light.kind = 'directional'")));
    let mut fixture = lit_floor("", &suns.join("\n"));
    assert_eq!(fixture.shoot_anyway().statistics.lights, 4);
    fixture.play.one_diagnostic(&["warning", "4 brightest directional lights"]);
}
