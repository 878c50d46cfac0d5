//! 2D art blends sRGB values, as the tools that make it do, while light goes on adding up linearly.

use crate::common::{Pack, Play};
use crate::fx::lab::{BLACK, Pixel, RenderFixture, Shot, WHITE, assert_color, flat, png};
use tallow::internal::render::Pass;

const PAPER: &str = "entities.paper = { position = [0, 0, -3], sprite.sheet = 'white' }\n";
const SHADE: &str = "entities.shade.sprite.sheet = 'shade'\n";
const MESH: &str = "entities.box = { position = [-1.5, 1.5, -1], mesh = {} }\n";

fn grey(level: u8) -> Pixel {
    [level, level, level, 255]
}

fn pack(scene: &str) -> Pack {
    let pack = flat(
        scene,
        &[("particles/ember.toml", "additive = true\nlifetime = 9"), ("particles/puff.toml", "lifetime = 9")],
    );
    for name in ["ember", "puff"] {
        pack.edit(&format!("particles/{name}.toml"), "lifetime", "image = 'sprites/white.png'\nlifetime");
    }
    pack.write("sprites/white.png", png(128, 128, |_, _| WHITE));
    pack.write("sprites/shade.png", png(16, 16, |_, _| [0, 0, 0, 128]));
    pack
}

fn shoot(play: &mut Play) -> Shot {
    RenderFixture::new(128, 128).shoot(play.clean())
}

#[test]
fn half_black_over_white_is_128_however_the_view_is_made_up() {
    for (more, edit) in [
        ("", ("", "")),
        (MESH, ("", "")),
        (MESH, ("orthographic = true, pixels_per_metre = 32", "fov = 20")),
        ("", ("background = {}", "")),
        ("quality.antialias = false", ("", "")),
        ("fog = { kind = 'linear', color = '#ff0000', start = 100, end = 200 }", ("", "")),
        ("", ("orthographic = true", "viewport = [0.1, 0.1, 0.8, 0.8], orthographic = true")),
        ("", ("shade.sprite.sheet = 'shade'", "shade.sprite = { sheet = 'white', color = '#00000080' }")),
        (MESH, ("shade.sprite.sheet = 'shade'", "shade.sprite = { sheet = 'white', color = '#00000080' }")),
        ("", ("sprite.sheet = 'shade'", "sprite = { sheet = 'shade', placement = 'screen', anchor = [0.5, 0.5] }")),
        (MESH, ("sprite.sheet = 'shade'", "sprite = { sheet = 'shade', placement = 'billboard', lit = true }")),
    ] {
        let pack = pack(&format!("{PAPER}{SHADE}{more}"));
        pack.edit("scenes/main.toml", edit.0, edit.1);
        let shot = shoot(&mut pack.play());
        assert!(shot.at(0, 0)[..3].iter().all(|it| it.abs_diff(128) <= 1), "{more} {edit:?}: {:?}", shot.at(0, 0));
    }
}

#[test]
fn layers_of_art_pile_up_and_tints_multiply_in_srgb() {
    let twice = format!("{PAPER}{SHADE}{}", SHADE.replace("entities.shade", "entities.second"));
    assert_color(shoot(&mut pack(&twice).play()).at(0, 0), grey(64));
    let pack = pack("entities.it.sprite = { sheet = 'dim', color = '#404040' }");
    pack.write("sprites/dim.png", png(8, 8, |_, _| grey(128)));
    assert_eq!(shoot(&mut pack.play()).at(0, 0), grey(32));
}

#[test]
fn a_filtered_edge_is_halfway_in_srgb() {
    let pack = pack("entities.it = { scale = [32, 32, 1], sprite.sheet = 'ramp' }");
    pack.write("sprites/ramp.toml", "image = 'ramp.png'\nfilter = 'linear'");
    pack.write("sprites/ramp.png", png(2, 1, |x, _| [BLACK, WHITE][x as usize]));
    assert_color(shoot(&mut pack.play()).at(0, 0), grey(131));
}

#[test]
fn text_in_the_world_and_on_the_screen_blends_alike() {
    for (place, size) in [("world", 2), ("billboard", 2), ("screen", 64)] {
        for more in ["", MESH] {
            let text = format!("text = '█', monospace = true, place = '{place}', anchor = 'center', size = {size}");
            let scene = format!("{PAPER}{more}entities.it.text = {{ {text}, color = '#00000080', shadow = false }}");
            assert_color(shoot(&mut pack(&scene).play()).at(0, 0), grey(127));
        }
    }
}

#[test]
fn additive_particles_stay_linear_in_front_of_art_and_behind_it() {
    // Twice the light of 137 is 188.
    for (z, more, red) in [(1, "", 188), (-1, "", 94), (1, MESH, 188), (-1, MESH, 94)] {
        for size in [0.5, 9.0] {
            let mut play = pack(&format!("{SHADE}{more}")).play();
            play.eval(&format!(
                "particles.create('ember', {{ position = vector.create(0, 0, {z}), count = 2, size = {size}, color = '#890000' }})"
            ));
            let shot = shoot(&mut play);
            assert_color(shot.at(0, 0), [red, 0, 0, 255]);
            assert_color(shot.at(7, 7), [red, 0, 0, 255]);
        }
    }
}

#[test]
fn art_leaves_the_lit_and_glowing_scene_around_it_as_it_was() {
    let lit = "entities.wall = { position = [0, 0, -2], scale = [4, 4, 1], mesh = {} }
        entities.lamp = { position = [1, 1, -1], light = { brightness = 30 } }\n";
    let before = shoot(&mut pack(lit).play());
    for scale in [1, 16] {
        let pack = pack(&format!("{lit}entities.it = {{ scale = [{scale}, {scale}, 1], sprite.sheet = 'speck' }}"));
        pack.write("sprites/speck.png", png(16, 16, |x, y| [0, 0, 0, u8::from(x + y == 0)]));
        let after = shoot(&mut pack.play());
        assert!(before.0.iter().zip(after.0.iter()).all(|(a, b)| a.abs_diff(*b) <= 1), "at a scale of {scale}");
    }
}

#[test]
fn the_sky_looks_the_same_with_art_in_front_of_it() {
    let [bare, with_art] = ["", SHADE].map(|scene| {
        let pack = pack(scene);
        pack.edit("scenes/main.toml", "background = {}", "");
        shoot(&mut pack.play())
    });
    assert_color(with_art.at(30, 30), bare.at(30, 30));
    assert!(with_art.at(0, 0)[2].abs_diff(bare.at(0, 0)[2] / 2) <= 1);
}

#[test]
fn a_view_of_art_alone_takes_no_further_pass() {
    let mut fixture = RenderFixture::new(128, 128);
    fixture.shoot(pack(PAPER).play().clean());
    let passes = fixture.draw_calls(Pass::Post);
    let mut play = pack(&format!("{PAPER}{SHADE}")).play();
    play.eval(
        "particles.create('puff', { position = vector.create(0, 0, 1), count = 1, size = 1, color = '#00000080' })",
    );
    assert_color(fixture.shoot(play.clean()).at(0, 0), grey(64));
    assert_eq!(fixture.draw_calls(Pass::Post), passes);
}

#[test]
fn an_interface_image_has_no_fringe_from_its_clear_pixels() {
    let pack =
        pack(&format!("{PAPER}entities.it.widget = {{ image = 'edge.png', anchor = 'center', size = [400, 400] }}"));
    pack.write("edge.png", png(2, 1, |x, _| [BLACK, [255, 0, 0, 0]][x as usize]));
    let middle = shoot(&mut pack.play()).at(0, 0);
    assert!(middle[0] == middle[1] && middle[0].abs_diff(130) < 8, "{middle:?}");
}
