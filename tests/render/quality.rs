//! What is traded for speed, and what is saved without a trade.

use glam::{UVec2, Vec3};
use tallow::internal::render::Pass;

use crate::common::{Display, Pack};
use crate::render::fixture::{DARK, FRONT, RenderFixture, png};

const LAMP: &str =
    "lamp = { position = [0, 0, 6], light = { range = 90, attenuation = [1, 0, 0], specular = '#000' } }";

fn at_resolution(resolution: f32, entities: &str) -> RenderFixture {
    let settings = DARK.replace("antialias = false", &format!("antialias = false, resolution = {resolution}"));
    let mut fixture = RenderFixture::new(&settings, entities);
    fixture.size = UVec2::splat(128);
    fixture
}

#[test]
fn a_lower_resolution_shows_the_same_view_under_text_that_is_as_sharp() {
    let words = "words.text = { text = 'Sharp', color = '#0f0', shadow = false }";
    let scene = format!(
        "{FRONT}\n{words}\nbox = {{ position = [2, -3, 0], mesh = {{ size = [4, 4, 4], color = '#f00', glow = 1 }} }}"
    );
    let [whole, half] = [1.0, 0.5].map(|resolution| at_resolution(resolution, &scene).shoot());
    assert_eq!((whole.statistics.pixels, half.statistics.pixels), (UVec2::splat(128), UVec2::splat(64)));
    half.assert_light(Vec3::new(0.4, -1.4, 0.0), Vec3::X);
    half.assert_light(Vec3::new(-0.4, -1.4, 0.0), Vec3::ZERO);
    assert!(whole.count(|[_, green, _]| green > 128) > 50);
    assert!(whole.image.pixels().zip(half.image.pixels()).all(|(a, b)| a[1] == b[1]));
}

#[test]
fn pixel_art_keeps_every_pixel() {
    let shot = at_resolution(0.5, "eye.camera = { orthographic = true, pixels_per_metre = 16 }").shoot();
    assert_eq!(shot.statistics.pixels, UVec2::splat(128));
}

#[test]
fn a_depth_pass_leaves_open_the_holes_of_cut_outs_shaders_and_sprites() {
    let files = [
        ("half.png", png(2, 2, |x, _| [255, 0, 0, 255 * x as u8])),
        ("holes.glsl", b"void surface(inout Surface s) { if (s.uv.x < 0.5) discard; }".to_vec()),
        ("materials/cut.toml", b"texture = 'half.png'\nalpha = 'cutout'\npixelated = true".to_vec()),
        ("materials/shaded.toml", b"color = '#f00'\nshader = 'holes.glsl'".to_vec()),
        (
            "sprites/half.toml",
            b"image = 'half.png'\npixels_per_metre = 1\nfilter = 'nearest'\nalpha = 'cutout'".to_vec(),
        ),
    ];
    for thing in [
        "mesh = { shape = 'quad', size = [2, 2, 0], material = 'cut' }",
        "mesh = { shape = 'quad', size = [2, 2, 0], material = 'shaded' }",
        "sprite = { sheet = 'half', lit = true }",
    ] {
        let wall = "wall = { position = [0, 0, -1], mesh = { size = [9, 9, 1], color = '#00f' } }";
        let shot = RenderFixture::with(DARK, &format!("{FRONT}\n{LAMP}\n{wall}\nit.{thing}"), files.clone()).shoot();
        // A GPU has no depth pass, and must show the same.
        assert!([0, 2].contains(&shot.statistics.draw_calls(Pass::Depth)), "{thing}");
        shot.assert_light(Vec3::new(-0.5, 0.2, 0.0), Vec3::Z);
        shot.assert_light(Vec3::new(0.5, 0.2, 0.0), Vec3::X);
    }
}

#[test]
fn meshes_behind_a_wall_are_left_out_and_one_that_peeps_past_it_is_not() {
    let ball = |index: u8| {
        let place = Vec3::new(f32::from(index % 3) - 1.0, f32::from(index / 3) - 1.0, -3.0);
        format!("ball{index} = {{ position = {place}, mesh = {{ shape = 'sphere', color = '#f00', glow = 1 }} }}\n")
    };
    let scene = format!(
        "{FRONT}\n{LAMP}\nwall.mesh = {{ size = [8, 8, 1], color = '#00f' }}\n{}",
        (0..9).map(ball).collect::<String>()
    );
    for antialias in ["antialias = false", "antialias = true"] {
        let mut fixture = RenderFixture::new(&DARK.replace("antialias = false", antialias), &scene);
        let shot = fixture.shoot();
        let has_depth_pass = shot.statistics.draw_calls(Pass::Depth) > 0;
        assert_eq!(shot.statistics.culled, if has_depth_pass { 9 } else { 0 });
        for place in [Vec3::new(3.7, 0.0, -3.0), Vec3::new(0.0, -3.7, -3.0), Vec3::new(2.0, 2.0, 0.2)] {
            fixture
                .lua(&format!("world.find('ball0').position = vector.create({}, {}, {})", place.x, place.y, place.z));
            assert!(fixture.shoot().count(|[red, ..]| red > 200) >= 4, "{place}");
        }
    }
}

#[test]
fn a_window_with_no_gpu_gives_up_antialiasing_unless_told_not_to_adapt() {
    for (adapt, is_smooth) in [(true, false), (false, true)] {
        let scene = format!(
            "background = {{}}\nhdr.enabled = false\nambient.brightness = 0\nquality.adapt = {adapt}\n[entities]\n{FRONT}
            box = {{ rotation = [0, 0, 20], mesh = {{ size = [6, 6, 1], glow = 1 }} }}"
        );
        let script = "return { update = function() if game.tick == 40 then print('drawn') end end }";
        let (pack, display) =
            (Pack::new(&[("scenes/main.toml", &scene), ("scripts/main.lua", script)]), Display::start());
        let mut program = display.open(pack.command("run", &["--size", "160x120"]));
        program.wait_for("drawn");
        display.xdotool(&["exec", "--sync", "import", "-window", "root", pack.beside("window.png").to_str().unwrap()]);
        let picture = image::open(pack.beside("window.png")).unwrap().into_luma8();
        assert!(picture.iter().any(|&grey| grey > 250));
        assert_eq!(picture.iter().any(|grey| (20..235).contains(grey)), is_smooth);
    }
}
