//! Sprites and particles that are drawn smaller than their pictures.

use crate::common::Pack;
use crate::fx::lab::{BLACK, Pixel, RED, RenderFixture, Shot, WHITE, png};

/// Two frames of 50 pixels: fine checks, and red beside them.
fn shoot(camera: &str, entity: &str, sheet: &str) -> Shot {
    let scene = format!(
        "background.color = '#004'\nquality.antialias = false
        entities.eye = {{ position = [0, 0, 10], camera = {{ orthographic = true, {camera} }} }}\nentities.it = {{ {entity} }}"
    );
    let sheet = format!("image = 'two.png'\ngrid.size = [50, 50]\npixels_per_metre = 50\n{sheet}");
    let particle =
        "image = 'two.png'\nframes = { cell = [0, 0, 50, 50], count = 1 }\nsize = 1\nlifetime = 9\nspeed = 0";
    let pack = Pack::new(&[("scenes/main.toml", &scene), ("sprites/two.toml", &sheet), ("particles/p.toml", particle)]);
    pack.write("two.png", png(100, 50, |x, y| if x >= 50 { RED } else { [BLACK, WHITE][(x + y) as usize % 2] }));
    let mut play = pack.play();
    if entity.is_empty() {
        play.eval("particles.create('p')");
    }
    let shot = RenderFixture::new(64, 64).shoot(play.ticks(1));
    play.clean();
    shot
}

fn drawn(shot: &Shot) -> Vec<Pixel> {
    let pixels = Vec::from_iter(shot.0.pixels().map(|pixel| pixel.0).filter(|pixel| pixel[2].abs_diff(0x44) > 16));
    assert!(pixels.len() > 20);
    pixels
}

const CHECKS: &str = "sprite = { sheet = 'two', frame = 0 }";

#[test]
fn what_is_small_is_smooth_and_no_neighbouring_frame_bleeds_in() {
    for (entity, sheet) in [(CHECKS, ""), (CHECKS, "filter = 'linear'"), ("", "")] {
        let pixels = drawn(&shoot("height = 7", entity, sheet));
        assert!(pixels.iter().all(|[r, g, ..]| r == g && r.abs_diff(128) < 12), "{entity} {sheet} {pixels:?}");
    }
    assert!(drawn(&shoot("height = 7", "sprite = { sheet = 'two', frame = 1 }", "")).iter().all(|pixel| *pixel == RED));
}

#[test]
fn pixel_art_keeps_its_own_colours() {
    for (camera, sheet) in
        [("height = 0.9", ""), ("height = 1.6", ""), ("pixels_per_metre = 9", ""), ("height = 7", "mipmaps = false")]
    {
        assert!(drawn(&shoot(camera, CHECKS, sheet)).iter().all(|pixel| [BLACK, WHITE].contains(pixel)), "{camera}");
    }
}
