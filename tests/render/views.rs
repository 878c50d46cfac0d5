//! Cameras, layers, view space and the lens.

use glam::{Vec2, Vec3, vec3};
use tallow::input::Input;
use tallow::internal::render::Pass;

use crate::common::{Display, Pack, Ran};
use crate::render::fixture::{DARK, FRONT, Picture, RenderFixture, assert_near};

const RED: [u8; 3] = [255, 0, 0];
const GREEN: [u8; 3] = [0, 255, 0];
const BLUE: [u8; 3] = [0, 0, 255];

/// A glowing square that faces +Z.
fn card(name: &str, place: Vec3, side: f32, color: &str, keys: &str) -> String {
    let mesh = format!("{{ shape = 'quad', size = [{side}, {side}, 0], color = '{color}', glow = 1 }}");
    format!("{name} = {{ position = {place}, mesh = {mesh}{keys} }}\n")
}

/// The side in pixels of the red square in a picture.
fn red_side(shot: &Picture) -> f32 {
    (shot.count(|[red, green, _]| red > 187 && green < 60) as f32).sqrt()
}

#[test]
fn field_of_view_focal_length_and_orthographic_height() {
    for (camera, side) in [
        ("fov = 90", 12.9),
        ("focal_length = 48", 51.6),
        ("orthographic = true, height = 4", 64.5),
        ("orthographic = true, pixels_per_metre = 16", 32.0),
        ("near = 10.1", 0.0),
        ("far = 9.9", 0.0),
    ] {
        let scene = format!("eye.camera = {{ {camera} }}\n{}", card("it", Vec3::Z * -10.0, 2.0, "#f00", ""));
        assert_near(red_side(&RenderFixture::new(DARK, &scene).shoot()), side, 1.0);
    }
}

#[test]
fn a_resized_window_keeps_the_vertical_field_and_leaks_nothing() {
    let mut fixture =
        RenderFixture::new(DARK, &format!("eye.camera.fov = 90\n{}", card("it", Vec3::Z * -4.0, 2.0, "#f00", "")));
    let objects = fixture.shoot().statistics.gpu_objects;
    for (size, side) in [([300, 80], 20.0), ([64, 200], 50.0)] {
        fixture.size = size.into();
        let shot = fixture.shoot();
        assert_eq!((red_side(&shot), shot.statistics.gpu_objects), (side, objects));
    }
}

#[test]
fn viewports_are_drawn_in_the_order_of_their_layers() {
    let views = "inset = { position = [200, 0, 0], camera = { viewport = [0.25, 0, 0.5, 0.5], layer = 1 } }
        left.camera.viewport = [0, 0, 0.5, 1]
        right = { position = [100, 0, 0], camera.viewport = [0.5, 0, 0.5, 1] }\n";
    let cards = [(0.0, "#f00"), (100.0, "#0f0"), (200.0, "#00f")]
        .map(|(x, color)| card(&format!("c{x}"), vec3(x, 0.0, -1.0), 9.0, color, ""));
    let mut fixture = RenderFixture::new(DARK, &(views.to_owned() + &cards.concat()));
    let seen = |shot: Picture| [(40, 10), (90, 10), (40, 100), (90, 100)].map(|(x, y)| shot.pixel(x, y));
    assert_eq!(seen(fixture.shoot()), [BLUE, BLUE, RED, GREEN]);
    fixture.lua("world.find('inset').camera.layer = -1; world.find('right').camera.active = false");
    assert_eq!(seen(fixture.shoot()), [RED, BLUE, RED, [0; 3]]);
}

#[test]
fn a_mirrored_view_swaps_sides_and_keeps_outer_faces() {
    let scene = format!(
        "{FRONT}\nsun.light.kind = 'directional'\nball = {{ position = [3, 0, 0], mesh = {{ shape = 'sphere', material = 'matte' }} }}"
    );
    let mut fixture = RenderFixture::new(DARK, &scene);
    let plain = fixture.shoot();
    fixture.lua("world.find('eye').camera.mirrored = true");
    let mirrored = fixture.shoot();
    assert!(plain.pixel(94, 64)[0] > 250);
    assert_eq!([mirrored.pixel(34, 64), mirrored.pixel(94, 64)], [plain.pixel(94, 64), [0; 3]]);
}

#[test]
fn a_camera_draws_into_a_meshs_texture_and_hides_by_tag() {
    let scene = "watch = { position = [100, 0, 0], camera = { texture_size = [32, 32], fov = 90, hides = ['secret'] } }
        screen.mesh = { shape = 'quad', size = [8, 8, 0], view = 'watch' }\n";
    let cards = card("a", vec3(99.5, 0.5, -1.0), 1.0, "#f00", "")
        + &card("b", vec3(100.5, -0.5, -1.0), 1.0, "#0f0", ", tags = ['secret']");
    let mut fixture = RenderFixture::new(DARK, &format!("{FRONT}\n{scene}{cards}"));
    let seen = |shot: Picture| [vec3(-2.0, 2.0, 0.0), vec3(2.0, -2.0, 0.0)].map(|place| shot.light_at(place));
    assert_eq!(seen(fixture.shoot()), [Vec3::X, Vec3::ZERO]);
    fixture.lua("world.find('watch').camera.hides = {}");
    assert_eq!(seen(fixture.shoot()), [Vec3::X, Vec3::Y]);
    fixture.lua("world.find('watch').camera.active = false");
    assert_eq!(seen(fixture.shoot()), [Vec3::ZERO; 2]);
    fixture.lua("world.find('watch').camera = nil");
    fixture.shoot_anyway();
    fixture.assert_diagnostic(&["\"watch\"", "texture_size"]);
}

#[test]
fn view_space_follows_the_camera_over_walls_in_the_order_of_layers() {
    let eye = "eye = { position = [50, 7, 0], rotation = [30, 100, 0], camera = {} }\n";
    let scene = eye.to_owned()
        + &card("wall", Vec3::Z * -0.5, 9.0, "#00f", ", parent = 'eye'")
        + &card("upper", Vec3::Z * -8.0, 1.0, "#f00", ", view_space.layer = 3")
        + &card("lower", Vec3::Z * -2.0, 1.0, "#0f0", ", view_space.layer = 1")
        + "inset.camera = { viewport = [0, 0, 0.5, 1], layer = 2 }";
    let shot = RenderFixture::new(DARK, &scene).shoot();
    assert_eq!([10, 45, 62, 67, 84, 120].map(|x| shot.pixel(x, 64)), [[0; 3], [0; 3], RED, RED, GREEN, BLUE]);
}

#[test]
fn what_a_camera_holds_is_lit_and_shadowed_by_the_scene() {
    let scene = "eye = { position = [50, 0, 0], camera = {} }
        sun.light = { kind = 'directional', shadows = true, specular = '#000' }
        held = { position = [0, 0, -2], view_space = {}, mesh.material = 'matte' }
        wall = { position = [0, 0, 3], mesh.size = [4, 4, 1] }";
    let mut fixture = RenderFixture::new(DARK, scene);
    assert_eq!(fixture.shoot().pixel(64, 64), [255; 3]);
    fixture.lua("world.find('wall').position = vector.create(50, 0, 3)");
    assert_eq!(fixture.shoot().pixel(64, 64), [0; 3]);
}

#[test]
fn the_lens_and_the_scope_magnify_by_the_ratio_of_the_fields() {
    for (prefab, fov, field) in [("lens", 60.0f32, 20.0f32), ("lens", 90.0, 20.0), ("scope", 60.0, 12.0)] {
        let target = card("target", vec3(0.0, 0.0, -40.0), 3.0, "#f00", "");
        let scene = format!("eye = {{ camera.fov = {fov} }}\nglass.prefab = '{prefab}'\n{target}");
        let mut fixture = RenderFixture::new(DARK, &scene);
        fixture.size = [400, 400].into();
        let lowered = fixture.shoot();
        assert_eq!(lowered.statistics.views, 1);
        fixture.lua("world.find('glass').raised = true");
        fixture.run(20);
        let [wide, narrow] = [fov, field].map(|degrees| (degrees.to_radians() / 2.0).tan());
        let plain = 3.0 / 40.0 / wide * 200.0;
        assert_near(red_side(&lowered), plain, 1.0);
        assert_near(red_side(&fixture.shoot()) / plain, wide / narrow, 0.03 * wide / narrow);
    }
}

#[test]
fn keys_raise_the_lens_and_zoom_the_scope() {
    let mut fixture = RenderFixture::new("", "eye.camera = {}\nlens.prefab = 'lens'\nscope.prefab = 'scope'");
    let mut after = |input: Input| {
        let state = "world.find('lens').lift, world.find('scope').lift, math.round(world.find('scope').field)";
        fixture.play.input(input).ticks(40).eval(&format!("table.concat({{ {state} }}, ' ')")).replace('"', "")
    };
    assert_eq!(after(Input::press("l").and(Input::release("l"))), "1 0 12");
    assert_eq!(after(Input::press("l").and(Input::press("mouse_right"))), "0 1 12");
    assert_eq!(after(Input::press("equal")), "0 1 6");
    assert_eq!(after(Input::release("mouse_right")), "0 0 6");
}

#[test]
fn a_real_window_is_drawn_whole_after_it_is_resized() {
    let scene = format!(
        "background.color = '#00f'\n[entities]\neye.camera.fov = 90\n{}",
        card("it", Vec3::Z * -4.0, 2.0, "#f00", "")
    );
    let pack = Pack::new(&[("scenes/main.toml", &format!("hdr.enabled = false\nambient.brightness = 0\n{scene}"))]);
    let display = Display::start();
    let _game = display.open(pack.command("run", &["--size", "160x120"]));
    let path = pack.beside("window.png");
    for (width, height) in [(160, 120), (320, 200)] {
        display.xdotool(&["getwindowfocus", "windowsize", "--sync", &width.to_string(), &height.to_string()]);
        let is_drawn = |_| {
            display.xdotool(&["exec", "--sync", "import", "-window", "root", path.to_str().unwrap()]);
            let screen = image::open(&path).unwrap().into_rgb8();
            let [red, blue] = [RED, BLUE].map(|color| screen.pixels().filter(|pixel| pixel.0 == color).count());
            (red, red + blue) == (height * height / 16, width * height)
        };
        assert!((0..60).any(is_drawn), "the window never showed the scene at {width} by {height}");
    }
}

#[test]
fn mouse_look_shows_in_the_frame_that_read_it() {
    let turned = |eye: &str, look: Vec2| {
        let scene = format!(
            "hub = {{}}\neye = {{ {eye} }}\n{}{}",
            card("a", vec3(-2.0, 1.0, -4.0), 2.0, "#f00", ""),
            card("b", Vec3::ZERO, 0.5, "#0f0", "")
        );
        let mut fixture = RenderFixture::new(DARK, &scene);
        fixture.look = look;
        fixture.shoot()
    };
    let same = |a: Picture, b: Picture| assert!(a.count(|pixel| pixel == RED) > 50 && a.differences(&b) < 4);
    let at = "position = [0, 0, 4]";
    let look = Vec2::new(30.0, 10.0);
    same(
        turned(&format!("{at}, camera.mouse_look = true"), look),
        turned(&format!("{at}, rotation = [10, 30, 0], camera = {{}}"), Vec2::ZERO),
    );
    same(turned(&format!("{at}, camera = {{}}"), look), turned(&format!("{at}, camera = {{}}"), Vec2::ZERO));
    same(
        turned(&format!("{at}, camera = {{ mouse_look = true, pivot = 'hub', pitch_range = [-9, 0] }}"), look),
        turned("position = [2, 0, 3.4641], rotation = [0, 30, 0], camera = {}", Vec2::ZERO),
    );
}

#[test]
fn drawing_interpolates_between_ticks() {
    let mut fixture = RenderFixture::new(DARK, &format!("{FRONT}\n{}", card("it", Vec3::ZERO, 1.0, "#f00", "")));
    fixture.write(
        "scripts/mover.lua",
        "local M = {}\nfunction M:update() self.position += vector.create(4, 0, 0) end\nreturn M",
    );
    fixture.lua("world.find('it'):attach('mover')");
    fixture.run(1);
    fixture.alpha = 0.25;
    let shot = fixture.shoot();
    assert_eq!([0.0, 1.0, 4.0].map(|x| shot.light_at(Vec3::X * x).x), [0.0, 1.0, 0.0]);
    assert_eq!(shot.statistics.draw_calls(Pass::Opaque), 1);
}

#[test]
fn lua_goes_between_the_world_and_the_screen() {
    RenderFixture::new("", "eye = { position = [0, 0, 10], camera.fov = 90 }").lua(
        "local eye, size = render.main_camera(), input.window_size
        local place = eye:to_screen(vector.create(0, 5, 0))
        assert(vector.magnitude(place - vector.create(size.x / 2, size.y / 4, 10)) < 0.01)
        local sight = eye:screen_ray(place)
        assert(vector.magnitude(sight.origin + sight.direction * math.sqrt(125) - vector.create(0, 5, 0)) < 0.001)
        assert(eye:to_screen(vector.create(0, 0, 11)) == nil)",
    );
}

#[test]
fn a_driver_that_is_too_old_is_named_and_nothing_panics() {
    let (pack, display) = (Pack::new(&[]), Display::start());
    let mut command = pack.command("run", &[]);
    command
        .env("DISPLAY", display.name())
        .env("MESA_GL_VERSION_OVERRIDE", "2.1")
        .env("MESA_GLSL_VERSION_OVERRIDE", "120");
    let ran = Ran::of(command).exits(1);
    assert!(ran.stderr.contains("needs OpenGL 3.3") && !ran.stderr.contains("panicked"), "{}", ran.stderr);
}

#[test]
fn scripts_see_the_size_of_a_screenshot_as_the_windows() {
    let pack = Pack::new(&[("scripts/main.lua", "return { update = function() print(input.window_size) end }")]);
    let ran = pack.tallow("run", &["--screenshot", "it.png", "--size", "96x54", "--ticks", "2"]).exits(0);
    assert_eq!(ran.stdout, "96, 54, 0\n".repeat(2));
}
