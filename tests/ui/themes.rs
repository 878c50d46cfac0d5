//! Themes, and what is drawn for the kinds that clip, stretch or open.

use glam::UVec2;
use image::{Rgba, RgbaImage};
use tallow::game::capture;
use tallow::input::Input;
use tallow::render::Renderer;

use crate::common::Play;
use crate::common::wav::float;
use crate::io::audio::listen;
use crate::ui::driver::{UiDriver, stage};

/// Which of red, green and blue are on at each place, in units.
fn colors<const N: usize>(play: &mut Play, renderer: &mut Renderer, places: [(u32, u32); N]) -> [String; N] {
    let picture = capture(&play.clean().game, renderer, UVec2::new(640, 360));
    let on =
        |(x, y): (u32, u32)| "rgb".chars().zip(picture.get_pixel(x / 2, y / 2).0).filter(|(_, level)| *level > 200);
    places.map(|place| on(place).map(|(name, _)| name).collect())
}

#[test]
fn a_mod_restyles_states_and_sounds_while_the_game_plays() {
    let pack = stage(
        "go.widget = { kind = 'button', size = [100, 100] }
        own.widget = { kind = 'button', size = [100, 100], offset = [200, 0], color = '#ffffff', style = 'odd' }",
    );
    pack.write("click.wav", float(8000, std::iter::repeat_n(0.5, 4000)));
    pack.write("themes/default.toml", "[styles.button]\nnormal.color = '#ff0000'\nhovered.color = '#00ff00'");
    let (mut play, renderer) = (pack.play(), &mut Renderer::headless().unwrap());
    assert_eq!(colors(&mut play, renderer, [(50, 50), (250, 50)]), ["r", "rgb"]);
    assert_eq!(colors(play.point("go", [0.5, 0.5]), renderer, [(50, 50)]), ["g"]);

    pack.write("mods/blue/pack.toml", "name = 'blue'");
    let theme = "sounds.accept = 'click'\n[styles]\nbutton.pressed.color = '#0000ff'\nodd.normal.color = '#00ffff'";
    pack.write("mods/blue/themes/default.toml", theme);
    play.reload().input(Input::press("mouse_left"));
    assert_eq!(colors(&mut play, renderer, [(50, 50), (250, 50)]), ["b", "gb"]);
    assert_eq!(listen(&mut play, 0.1)[2000], [0.0; 2]);
    assert!(listen(play.input(Input::release("mouse_left")), 0.1)[2000][0] > 0.4);
}

#[test]
fn a_frame_keeps_its_edges_a_container_clips_and_a_camera_shows() {
    let pack = stage(
        "frame.widget = { size = [300, 200], image = 'frame.png', slice = [10, 10, 10, 10], pixelated = true }
        box.widget = { kind = 'scroll', offset = [400, 0], size = [100, 100] }
        tall = { parent = 'box', widget = { size = [0, 300], color = '#0000ff' } }
        after.widget = { order = 1, offset = [400, 200], size = [100, 100], color = '#ffff00' }
        eye = { position = [0, 0, 1], camera.texture_size = [32, 32] }
        upper = { position = [0, 0.5, -0.5], mesh.material = 'pink' }
        screen = { position = [0, 0, -9], camera = {} }
        map.widget = { offset = [600, 0], size = [100, 100], view = 'eye' }",
    );
    pack.write("materials/pink.toml", "color = '#ff00ff'\nunlit = true");
    pack.edit("scenes/main.toml", "[entities]", "background.color = '#000000'\n[entities]");
    let frame = |x, y| if (10..20).contains(&x) && (10..20).contains(&y) { [0, 255, 0, 255] } else { [255, 0, 0, 255] };
    RgbaImage::from_fn(30, 30, |x, y| Rgba(frame(x, y))).save(pack.root().join("frame.png")).unwrap();
    let (mut play, renderer) = (pack.play(), &mut Renderer::headless().unwrap());
    assert_eq!(colors(&mut play, renderer, [(6, 100), (14, 14), (284, 184), (150, 194)]), ["r", "g", "g", "r"]);
    assert_eq!(colors(&mut play, renderer, [(450, 90), (450, 110), (450, 250)]), ["b", "", "rg"]);
    assert_eq!(colors(&mut play, renderer, [(650, 20), (650, 80)]), ["rb", ""]);
}

#[test]
fn a_tooltip_shows_after_a_rest() {
    let pack = stage("icon.widget = { size = [100, 100], tooltip = 'A sword' }");
    pack.write("themes/default.toml", "styles.tooltip.normal.color = '#00ff00'");
    let (mut play, renderer) = (pack.play(), &mut Renderer::headless().unwrap());
    assert_ne!(colors(play.point("icon", [0.5, 0.5]).ticks(20), renderer, [(6, 124)]), ["g"]);
    assert_eq!(colors(play.ticks(20), renderer, [(6, 124)]), ["g"]);
    assert_ne!(colors(play.point("icon", [3.0, 0.5]), renderer, [(6, 124)]), ["g"]);
}
