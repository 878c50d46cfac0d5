//! Text and the overlay.

use glam::{Vec2, Vec3};
use tallow::data::Color;
use tallow::internal::overlay::Overlay;

use crate::render::fixture::{DARK, FRONT, Picture, RenderFixture, assert_near};

fn on_screen(keys: &str) -> RenderFixture {
    RenderFixture::new(DARK, &format!("words.text = {{ {keys} }}"))
}

/// The corners of the box round all that is not black.
fn inked(shot: &Picture) -> (Vec2, Vec2) {
    let places = shot.image.enumerate_pixels().filter(|(.., pixel)| pixel.0[..3] != [0; 3]);
    places
        .map(|(x, y, _)| Vec2::new(x as f32, y as f32))
        .fold((Vec2::MAX, Vec2::MIN), |(min, max), it| (min.min(it), max.max(it + 1.0)))
}

#[test]
fn text_sits_at_its_anchor() {
    for (anchor, expected) in [("top_left", [8.0, 15.0]), ("center", [64.0, 64.0]), ("bottom_right", [120.0, 114.0])] {
        let (min, max) = inked(&on_screen(&format!("text = 'H', anchor = '{anchor}'")).shoot());
        assert!(((min + max) / 2.0).abs_diff_eq(expected.into(), 2.0), "{anchor}: {min} to {max}");
    }
}

#[test]
fn a_dense_screen_draws_text_larger_in_pixels() {
    let mut fixture = on_screen("text = 'HH', offset = [10, 5]");
    let (min, max) = inked(&fixture.shoot());
    fixture.dpi = 2.0;
    let dense = inked(&fixture.shoot());
    assert!(dense.0.abs_diff_eq(min * 2.0, 2.0) && dense.1.abs_diff_eq(max * 2.0, 2.0), "{min} {max} {dense:?}");
}

#[test]
fn long_lines_break_between_words() {
    let (one, three) =
        (inked(&on_screen("text = 'HH'").shoot()), inked(&on_screen("text = 'HH HH HH', width = 60").shoot()));
    assert_eq!(three.1, one.1 + Vec2::Y * 60.0);
    assert_eq!(inked(&on_screen("text = 'HH HH HH HH'").shoot()).1.y, one.1.y + 30.0);
}

#[test]
fn letters_beyond_ascii_have_their_own_shapes() {
    let shots = ["é", "Ж", "Ω", "☃", "\u{10ffff}"].map(|letter| on_screen(&format!("text = '{letter}'")).shoot());
    for (index, shot) in shots.iter().enumerate() {
        assert!(shots[..index].iter().all(|other| shot.differences(other) > 20), "letter {index}");
    }
}

#[test]
fn text_outlasts_a_full_atlas() {
    let mut fixture = on_screen("text = 'H'");
    let first = fixture.shoot();
    for size in [250, 240, 24] {
        fixture.lua(&format!("world.find('words').text = {{ text = 'H\\n\\n\\n\\n\\nABCDEFGIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz', size = {size} }}"));
        assert_eq!(fixture.shoot().differences(&first) == 0, size == 24);
    }
}

#[test]
fn text_in_the_world_has_its_size_and_is_hidden_by_walls() {
    let mut fixture = RenderFixture::new(
        DARK,
        &format!("{FRONT}\nwords.text = {{ text = 'H', place = 'world', size = 6, shadow = false }}"),
    );
    let (min, max) = inked(&fixture.shoot());
    // A capital is seven tenths of the type's height.
    assert_near(max.y - min.y, 42.0, 3.0);
    fixture.lua("world.find('words').rotation = vector.create(0, 90, 0); world.find('words').text.place = 'billboard'");
    assert_eq!(inked(&fixture.shoot()), (min, max));
    fixture.lua("world.spawn({ position = vector.create(4, 0, 2), mesh = { size = vector.create(8, 8, 1) } })");
    assert_near(inked(&fixture.shoot()).1.x, 64.5, 1.0);
}

#[test]
fn the_overlay_draws_in_order_in_exact_colours() {
    let mut fixture = RenderFixture::new(DARK, FRONT);
    fixture.overlay.rect(Vec2::ZERO, Vec2::splat(20.0), Color::hex(0xff8040));
    fixture.overlay.rect(Vec2::splat(10.0), Vec2::splat(20.0), Color::hex(0x123456));
    fixture.overlay.line(Vec3::NEG_X, Vec3::X, Color::hex(0x00ff00));
    let shot = fixture.shoot();
    assert_eq!(
        [5, 15, 64].map(|place| shot.pixel(place, place)),
        [[0xff, 0x80, 0x40], [0x12, 0x34, 0x56], [0, 255, 0]]
    );

    fixture.overlay = Overlay::default();
    fixture.overlay.text(Vec2::ZERO, "\n   █", 20.0, Color::WHITE);
    let (min, max) = inked(&fixture.shoot());
    assert!(((min + max) / 2.0).abs_diff_eq(Overlay::cell(20.0) * Vec2::new(3.5, 1.5), 1.5));
}
