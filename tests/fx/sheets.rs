//! Reading sheets.

use std::fs;
use std::sync::Arc;

use image::{GenericImageView, RgbaImage, imageops};
use tallow::internal::sprite::{FrameName, Sheet};

use crate::common::{Play, samples};
use crate::fx::lab::{BLACK, RenderFixture, assert_color, flat};

fn sheet(play: &Play, name: &str) -> Arc<Sheet> {
    play.game.simulation().state().assets.named(name).unwrap()
}

fn played(sheet: &Sheet, clip: &str) -> Vec<usize> {
    sheet.clips[sheet.clip(clip).unwrap()].steps.iter().map(|(frame, _)| *frame).collect()
}

#[test]
fn a_grid_keeps_its_margin_and_spacing_and_named_frames_follow_it() {
    let text = "image = 'numbered.png'\ngrid = { size = [9, 10], margin = 1, spacing = 2 }\nframes = { z = [0, 0, \
        1, 2], a = [3, 4, 5, 6] }";
    let sheet = sheet(flat("", &[("sprites/s.toml", text)]).play().clean(), "s");
    let corners: Vec<_> = sheet.frames.iter().map(|cell| cell.corner.to_array()).collect();
    assert_eq!(corners, [[1, 1], [12, 1], [23, 1], [1, 13], [12, 13], [23, 13], [0, 0], [3, 4]]);
    assert_eq!(sheet.frame(&FrameName::Name("a".to_owned())), Ok(7));
}

#[test]
fn a_bad_sheet_gets_its_line_and_the_last_good_one_stays() {
    let pack = flat("", &[("sprites/s.toml", "image = 'numbered.png'\ngrid.size = [8, 8]")]);
    let mut play = pack.play();
    for (line, said) in [
        ("frames.a = [30, 0, 8, 8]", "reaches outside the 32 by 24 image"),
        ("frames.a = [0, 0, 0, 8]", "sides of 1 to"),
        ("clips.c = { first = 10, count = 3 }", "at most the 2 frames"),
        ("clips.c = { frames = [12] }", "a frame from 0 to 11"),
        ("clips.c = { frames = [] }", "a clip has 1 to"),
        ("clips.c = { count = 4000000000 }", "from 1 to 262144"),
        ("clips.c = { repeats = 200000 }", "counting its repeats"),
        ("clips.c = { u = [[0, 4]] }", "cells from 0 to 3"),
        ("clips.c = { u = [[1, 0], [0.5, 1]] }", "a second from 1 on"),
        ("clips.c = { count = 2, frames = [1] }", "in one way"),
        ("clips.c = { count = 2, signals = { 2 = 'x' } }", "from 0 to 1"),
    ] {
        pack.write("sprites/s.toml", format!("image = 'numbered.png'\ngrid.size = [8, 8]\n{line}"));
        play.reload().one_diagnostic(&["sprites/s.toml:3", said]);
        assert_eq!(sheet(&play, "s").frames.len(), 12);
    }
}

const EXPORT: &str = r#"{ "frames": {
  "z": { "frame": { "x": 0, "y": 0, "w": 8, "h": 8 }, "duration": 100 },
  "m": { "frame": { "x": 8, "y": 0, "w": 8.0, "h": 8 }, "duration": 300 },
  "a": { "frame": { "x": 16, "y": 0, "w": 8, "h": 8 }, "duration": 100 } },
  "meta": { "image": "C:\\Art\\Hero.PNG", "frameTags": [
    { "name": "swing", "from": 0, "to": 2, "direction": "pingpong", "repeat": "3" } ] } }"#;

#[test]
fn an_export_keeps_its_order_and_toml_builds_on_it() {
    let more = "atlas = 's.json'\nclips.swing = { loop = true }\nclips.extra.frames = ['a', 'z']";
    let pack = flat("", &[("sprites/s.json", &format!("\u{feff}{EXPORT}")), ("sprites/more.toml", more)]);
    pack.write("sprites/hero.png", crate::fx::lab::numbered(3, 1));
    let mut play = pack.play();
    let (plain, more) = (sheet(play.clean(), "s"), sheet(&play, "more"));
    assert_eq!((played(&plain, "swing"), plain.clips[0].looping), (vec![0, 1, 2, 1, 0, 1, 2], false));
    assert_eq!((played(&more, "swing"), played(&more, "extra")), (vec![0, 1, 2, 1], vec![2, 0]));
    assert!((more.clips[0].length() - 0.8).abs() < 1e-9);

    for (old, new, said) in [
        ("\"x\": 16", "\"x\": 17", "s.json:4: \"a\": the frame at 17, 0"),
        ("\"to\": 2", "\"to\": 3", "s.json:6: \"swing\": expected frames from 0 to 2"),
        ("\"w\": 8.0", "\"w\": \"wide\"", "s.json:3: invalid type"),
        ("Hero.PNG", "other.png", "s.json:5: \"image\": neither \"other.png\" nor \"s.png\""),
    ] {
        pack.write("sprites/s.json", EXPORT.replace(old, new));
        play.reload().one_diagnostic(&[said]);
    }
}

/// Each clip's name and frames.
type Clips = &'static [(&'static str, &'static [usize])];

const SAMPLES: [(&str, &str, usize, Clips); 9] = [
    (
        "ase-array-directions",
        "countAndColours",
        19,
        &[("NumbersDown", &[14, 13, 12, 11]), ("PingPong", &[15, 16, 17, 18, 17, 16])],
    ),
    ("ase-hash-pingpong", "beetle", 3, &[("Loop", &[0, 1, 2, 1]), ("Animation 2", &[2, 1])]),
    ("ase-hash-order", "man", 12, &[("WalkLeft", &[10, 11])]),
    ("ase-trimmed", "kayahr.aseprite", 1, &[("Tag2", &[0, 0])]),
    ("ase-absolute-image", "sound", 16, &[]),
    ("ase-slices", "faces", 6, &[]),
    ("tp-hash-rotated", "building1", 5, &[("star", &[1, 2, 3, 4])]),
    ("tp-hash-trimmed", "fighter", 30, &[]),
    ("tp-array-rotated", "test-trim-rotation", 4, &[]),
];

/// Uses the sample files.
#[test]
#[ignore = "needs TALLOW_SAMPLES"]
fn every_sample_sheet_draws_each_frame_as_its_image_has_it() {
    let folder = samples("sheets");
    let mut fixture = RenderFixture::new(1000, 240);
    for (case, name, count, clips) in SAMPLES {
        let pack = flat(&format!("entities.it.sprite.sheet = '{name}'"), &[]);
        let mut atlas = RgbaImage::default();
        for path in fs::read_dir(folder.join(case)).unwrap().map(|entry| entry.unwrap().path()) {
            pack.write(&format!("sprites/{}", path.file_name().unwrap().display()), fs::read(&path).unwrap());
            atlas = image::open(&path).map_or(atlas, |image| image.into_rgba8());
        }
        let mut play = pack.play();
        let sheet = sheet(play.clean(), name);
        assert_eq!(sheet.scale, if case == "tp-hash-rotated" { 0.5 } else { 1.0 });
        play.eval(&format!("world.find('eye').camera.pixels_per_metre = {}", sheet.pixels_per_metre));
        assert_eq!(sheet.frames.len(), count, "{case}");
        clips.iter().for_each(|(clip, frames)| assert_eq!(played(&sheet, clip), *frames, "{case}"));
        for (number, cell) in sheet.frames.iter().enumerate().step_by(count.div_ceil(6)) {
            let ([x, y], [width, height]) = (cell.corner.to_array(), cell.stored.to_array());
            let upright = match cell.rotated {
                true => imageops::rotate270(&*atlas.view(x, y, height, width)),
                false => atlas.view(x, y, width, height).to_image(),
            };
            play.eval(&format!("world.find('it').sprite.frame = {number}"));
            let shot = fixture.shoot(&play).0;
            let (left, top) = (500 - cell.size.x / 2 + cell.offset.x, 120 - cell.size.y.div_ceil(2) + cell.offset.y);
            for (x, y, pixel) in upright.enumerate_pixels().filter(|(.., pixel)| matches!(pixel[3], 0 | 255)) {
                assert_color(shot.get_pixel(left + x, top + y).0, if pixel[3] == 0 { BLACK } else { pixel.0 });
            }
        }
    }
}
