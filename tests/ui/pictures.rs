use glam::UVec2;
use image::{Rgba, RgbaImage};
use tallow::game::capture;
use tallow::render::Renderer;

use crate::common::{Pack, Play};

/// Half the size at which a unit is a pixel.
fn picture(play: &mut Play, renderer: &mut Renderer) -> RgbaImage {
    capture(&play.clean().game, renderer, UVec2::new(480, 360))
}

#[test]
fn boxes_images_bars_and_text_are_drawn_where_they_are_laid_out() {
    let scene = r##"background.color = "#000000"
        [entities]
        eye.camera = {}
        box.widget = { size = [200, 200], color = "#ff0000", radius = 60 }
        over = { parent = "box", widget = { anchor = "center", size = [40, 40], color = "#0000ff" } }
        icon.widget = { anchor = "top_right", image = "green.png", size = [100, 0] }
        bar.widget = { kind = "bar", anchor = "bottom_left", size = [400, 40], value = 0.25, accent = "#ffff00" }
        words.widget = { anchor = "bottom_right", text = "Ж", text_size = 160, text_color = "#ffffff" }"##;
    let pack = Pack::new(&[("scenes/main.toml", scene)]);
    RgbaImage::from_pixel(4, 8, Rgba([0, 255, 0, 255])).save(pack.root().join("green.png")).unwrap();
    let picture = picture(&mut pack.play(), &mut Renderer::headless().unwrap());
    let on = |x, y| picture.get_pixel(x, y).0.map(|channel| channel > 200)[..3].to_vec();
    assert_eq!([on(20, 50), on(50, 50), on(2, 2)], [[true, false, false], [false, false, true], [false; 3]]);
    assert_eq!([on(455, 95), on(455, 105)], [[false, true, false], [false; 3]], "the image keeps its shape");
    assert_eq!([on(45, 350), on(55, 350)], [[true, true, false], [false; 3]]);
    let white: Vec<_> = picture.enumerate_pixels().filter(|(x, y, _)| on(*x, *y) == [true; 3]).collect();
    assert!(white.len() > 300 && white.iter().all(|(x, y, _)| *x > 390 && *y > 260), "{}", white.len());
}

#[test]
fn the_picture_stands_still_in_a_pause() {
    let scene = r#"[entities]
        eye = { position = [0, 1, 4], camera = {} }
        fire.emitter.type = "fire"
        crate = { position = [1, 2, 0], mesh = {}, body = { kind = "dynamic" } }"#;
    let (mut play, mut renderer) = (Pack::new(&[("scenes/main.toml", scene)]).play(), Renderer::headless().unwrap());
    play.ticks(20).eval("game.pause()");
    let paused = picture(play.ticks(1), &mut renderer);
    assert!(picture(play.ticks(30), &mut renderer) == paused);
    play.eval("game.resume()");
    assert!(picture(play.ticks(3), &mut renderer) != paused);
}

#[test]
fn a_pixelated_image_keeps_its_edges() {
    let scene = "[entities]\neye.camera = {}\nicon.widget = { image = 'two.png', size = [400, 0] }";
    let pack = Pack::new(&[("scenes/main.toml", scene)]);
    RgbaImage::from_fn(2, 1, |x, _| Rgba([255 * x as u8, 0, 0, 255])).save(pack.root().join("two.png")).unwrap();
    let (mut play, mut renderer) = (pack.play(), Renderer::headless().unwrap());
    let mut reds = |play: &mut Play| {
        let picture = picture(play, &mut renderer);
        [98, 102].map(|x| picture.get_pixel(x, 50)[0])
    };
    assert!(reds(&mut play).iter().all(|red| (100..240).contains(red)));
    play.eval("world.find('icon').widget.pixelated = true");
    assert_eq!(reds(&mut play), [0, 255]);
}
