//! What Aseprite and TexturePacker write under their less usual options.

use std::sync::Arc;

use serde_json::{Value, json};
use tallow::internal::sprite::{FrameName, Sheet};

use crate::common::{Pack, Play};
use crate::fx::lab::{BLACK, BLUE, GREEN, RED, RenderFixture, flat, number_of, numbered, png};

const SPRITE: &str = "entities.it.sprite.sheet = 's'";

fn sheet(play: &Play, name: &str) -> Arc<Sheet> {
    play.game.simulation().state().assets.named(name).unwrap()
}

fn frame(name: &str, place: usize) -> Value {
    json!({ "filename": name, "frame": { "x": 8 * place, "y": 0, "w": 8, "h": 8 } })
}

/// Frames with these names, parted by commas, and tags such as `walk 0 3`.
fn aseprite(names: &str, tags: &str, mut meta: Value) -> Pack {
    let mut frames = Vec::from_iter(names.split(", ").zip(0..).map(|(name, place)| frame(name, place)));
    frames.iter_mut().for_each(|frame| frame["duration"] = json!(100));
    let tag = |words: Vec<&str>| json!({ "name": words[0], "from": words[1].parse::<i32>().unwrap(), "to": words[2].parse::<i32>().unwrap() });
    meta["frameTags"] = tags.split_terminator(", ").map(|it| tag(it.split(' ').collect())).collect();
    let pack = flat(SPRITE, &[("sprites/s.json", &json!({ "frames": frames, "meta": meta }).to_string())]);
    pack.write("sprites/s.png", numbered(8, 1));
    pack
}

/// Each clip's name and frames, with `_` for one that is empty.
fn clips(play: &Play) -> String {
    let sheet = sheet(play, "s");
    let step = |(at, _): &(usize, f64)| if sheet.frames[*at].stored.x == 0 { "_".to_owned() } else { at.to_string() };
    let clips = sheet.clips.iter().map(|it| format!("{} {}", it.name, String::from_iter(it.steps.iter().map(step))));
    Vec::from_iter(clips).join(", ")
}

#[test]
fn tags_count_the_frames_of_the_source() {
    for (names, tags, expected) in [
        // --ignore-empty
        ("h 0.ase, h 2.ase, h 3.ase, h 4.ase", "blink 0 2, walk 3 4", "blink 0_1, walk 23"),
        ("h 0.ase, h 2.ase, h 3.ase, h 4.ase", "blink 0 2, walk 3 3", "blink 0_1, walk 2"),
        ("h 1.ase, h 2.ase, h 3.ase", "rise 0 1, walk 2 3", "rise _0, walk 12"),
        ("h 0.ase, h 2.ase", "a 0 0, gone 1 1, fade 2 3, later 4 5", "a 0, gone _, fade 1_"),
        ("h 0.ase, h 2.ase", "", "all 0_1"),
        ("0, 2, 3", "a 0 1, b 2 3", "a 0_, b 12"),
        ("h 2.ase, h 3.ase, h 4.ase", "idle 0 1, walk 2 4", "walk 012"),
        // --tag, and --split-tags, which leaves out the frames that have none
        ("h #walk 0.ase, h #walk 1.ase", "idle 0 1, walk 2 3", "walk 01"),
        (
            "h #a 0.ase, h #a 1.ase, h #run2.ase, h #b 0.ase, h #b 2.ase",
            "a 1 2, run2 4 4, b 5 7",
            "a 01, run2 2, b 3_4",
        ),
        ("h #all 0.ase, h #all 1.ase, h #all 2.ase, h #end 0.ase, h #end 1.ase", "all 0 2, end 1 2", "all 012, end 34"),
        // --filename-format
        ("a:0, a:2, b:0, b:1", "a 0 2, b 3 4", "a 0_1, b 23"),
        ("a_1, a_2, b_1, b_2", "both 0 3, a 0 1, b 2 3", "both 0123, a 01, b 23"),
        ("h_a_0, h_a_1, h_b_3", "a 0 1, b 2 3", "a 01, b _2"),
        ("h_001.png, h_002.png, h_003.png", "a 0 0, b 1 2", "a 0, b 12"),
        ("h_1, h_3, h_4", "a 0 1, b 2 3", "a 0_, b 12"),
        ("walk 0.ase, walk 1.ase, walk 2.ase", "idle 0 0, walk 1 2", "idle 0, walk 12"),
        ("level 2.ase", "only 0 0", "only 0"),
        // --split-layers
        ("h (body) 0.ase, h (body) 1.ase, h (hat) 1.ase", "a 0 1", "a 01, body/a 01, hat/a _2"),
        // Several files
        ("h 0.ase, h 1.ase, orc 0.ase, orc 1.ase", "a 0 0, b 1 1, c 0 1", "a 0, b 1, c 23"),
        ("h 0.ase, h 1.ase, orc 0.ase, orc 1.ase", "orc_a 0 1", "orc_a 23"),
        ("h_a:0, h_a:1, orc_a:0, orc_a:1", "h_a 0 1, orc_a 0 1", "h_a 01, orc_a 23"),
    ] {
        let mut play = aseprite(names, tags, json!({ "version": "1.3.7-x64" })).play();
        assert_eq!((clips(&play), play.diagnostics()), (expected.to_owned(), Vec::new()), "{names}");
    }
    let moved = aseprite("h 0.ase, h 2.ase, h 3.ase", "a 0 0, gone 1 0, b 1 2", json!({ "version": "1.2.25-x64" }));
    assert_eq!(clips(moved.play().clean()), "a 0, b 12");
}

#[test]
fn an_empty_frame_shows_nothing_for_its_time() {
    let (mut play, mut fixture) =
        (aseprite("h 0.ase, h 2.ase", "blink 0 2", json!({})).play(), RenderFixture::new(16, 16));
    let shown = [3, 6, 6].map(|ticks| number_of(fixture.shoot(play.ticks(ticks)).at(0, 0)));
    assert_eq!(shown, [Some(0), None, Some(1)]);
}

#[test]
fn what_an_export_leaves_open_is_reported_and_can_be_said() {
    // --frame-range 2,4 numbers its frames from 0.
    let pack = aseprite("h 0.ase, h 1.ase, h 2.ase", "idle 0 1, walk 2 3, jump 4 6", json!({}));
    let mut play = pack.play();
    play.one_diagnostic(&["warning", "s.json", "`first_frame`"]);
    pack.write("sprites/s.toml", "atlas = 's.json'\nfirst_frame = 2");
    assert_eq!(clips(play.reload().clean()), "walk 01, jump 2");

    let mut play = aseprite("h 0.ase, h 1.ase, orc 0.ase, orc 1.ase", "a 0 1", json!({})).play();
    assert_eq!(clips(play.one_diagnostic(&["s.json", "whose each tag"])), "a 01, h/a 01, orc/a 23");
}

#[test]
fn slices_count_the_frames_of_the_source_and_keep_every_key() {
    let key = |frame, x| json!({ "frame": frame, "bounds": { "x": x, "y": 0, "w": 2, "h": 2 } });
    let slices = json!([{ "name": "eye", "keys": [key(2, 1), key(3, 4)] }, { "name": "ear", "keys": [key(1, 2)] }]);
    let sheet = sheet(aseprite("h 0.ase, h 2.ase, h 3.ase", "", json!({ "slices": slices })).play().clean(), "s");
    let place = |name: &str| sheet.frame(&FrameName::Name(name.to_owned())).map(|at| (at, sheet.frames[at].corner.x));
    assert_eq!(["eye", "ear", "eye 3"].map(place), [Ok((3, 9)), Ok((4, 10)), Ok((5, 20))]);
}

#[test]
fn two_things_of_one_name_are_both_kept_and_reported() {
    let number = |play: &Play, name: &str| sheet(play, "s").frame(&FrameName::Name(name.to_owned()));
    let mut play = aseprite("h 0.ase, h 1.ase", "a 0 0, a 1 1", json!({})).play();
    assert_eq!(clips(play.one_diagnostic(&["s.json", "two clips", "a (2)"])), "a 0, a (2) 1");

    let slices = json!([{ "name": "x", "keys": [{ "frame": 1, "bounds": { "w": 2, "h": 2 } }] }]);
    let mut play = aseprite("x, x, y.png, y.jpg", "", json!({ "slices": slices })).play();
    play.one_diagnostic(&["s.json", "two frames or slices"]);
    assert_eq!(["x", "x (2)", "x (3)"].map(|name| number(&play, name)), [Ok(0), Ok(1), Ok(4)]);
    assert!(number(&play, "y").unwrap_err().to_string().contains("could be the frame \"y.png\" or \"y.jpg\""));

    let pack = aseprite("x, y", "", json!({}));
    let frames = json!([frame("x", 0), frame("y", 1)]);
    pack.write("sprites/s.json", format!(r#"{{ "frames": {frames}, "animations": {{ "a": ["x"], "a": ["y"] }} }}"#));
    assert_eq!(clips(pack.play().one_diagnostic(&["two clips"])), "a 0, a (2) 1");

    let pack = aseprite("x, y", "", json!({}));
    pack.write("sprites/s.toml", "atlas = 's.json'\nframes.x = [0, 0, 1, 1]");
    pack.play().one_diagnostic(&["s.toml:2", "hides"]);
    pack.write("sprites/s.toml", "image = 's.png'");
    pack.play().one_diagnostic(&["sprites/s.json", "could be this file or sprites/s.toml"]);
}

#[test]
fn the_pages_of_a_multipack_are_one_sheet() {
    let frames = [json!([frame("run_1.png", 0), frame("run_3.png", 1)]), json!([frame("run_2.png", 0)])];
    let textures = json!({ "textures": [
        { "image": "one.png", "scale": 1, "frames": frames[0] }, { "image": "two.png", "frames": frames[1] }] });
    let page = |index: usize, image, other| {
        json!({ "frames": frames[index], "meta": { "image": image, "related_multi_packs": [other] } }).to_string()
    };
    let related = [("sprites/s.json", page(0, "one.png", "t.json")), ("sprites/t.json", page(1, "two.png", "s.json"))];
    let mut fixture = RenderFixture::new(16, 16);
    for files in [&[("sprites/s.json", textures.to_string())][..], &related] {
        let pack = flat(SPRITE, &Vec::from_iter(files.iter().map(|(path, text)| (*path, text.as_str()))));
        pack.write("sprites/one.png", png(16, 8, |x, _| if x < 8 { RED } else { BLUE }));
        pack.write("sprites/two.png", png(8, 12, |_, _| GREEN));
        let mut play = pack.play();
        assert_eq!([2, 5, 5].map(|ticks| fixture.shoot(play.ticks(ticks).clean()).at(0, 0)), [RED, GREEN, BLUE]);
        pack.write("sprites/two.png", png(8, 8, |_, _| RED));
        assert_eq!(fixture.shoot(play.reload().ticks(10).clean()).at(0, 0), RED);
        if files.len() == 2 {
            play.eval("world.find('it').sprite = { sheet = 't', frame = 'run_3' }");
            assert_eq!(fixture.shoot(&play).at(0, 0), BLUE);
            std::fs::remove_file(pack.root().join("sprites/t.json")).unwrap();
            pack.play().one_diagnostic(&["warning", "the page \"t.json\" is left out"]);
        }
    }
}

#[test]
fn a_scaled_sheet_is_drawn_at_the_size_of_its_drawings() {
    let mut fixture = RenderFixture::new(64, 64);
    for (scale, toml, placement, side) in [
        (json!("0.5"), "", "world", 16),
        (json!(2), "", "screen", 4),
        (json!(0.5), "atlas = 's.json'\npixels_per_metre = 16", "world", 32),
    ] {
        let export = json!({ "frames": [frame("a", 0)], "meta": { "scale": scale } }).to_string();
        let sprite = format!("entities.it.sprite = {{ sheet = 's', placement = '{placement}', anchor = [0.5, 0.5] }}");
        let pack = flat(&sprite, &[("sprites/s.json", &export)]);
        pack.write("sprites/s.png", numbered(1, 1));
        if !toml.is_empty() {
            pack.write("sprites/s.toml", toml);
        }
        assert_eq!(fixture.shoot(pack.play().clean()).bounds()[2..], [side; 2]);
    }
}

#[test]
fn a_polygon_shows_nothing_of_its_neighbour() {
    // Two triangles share a square, and the second is stored turned.
    let triangle = |name, corners: Value, rotated: bool| {
        let mut frame = frame(name, 1);
        (frame["verticesUV"], frame["triangles"], frame["rotated"]) = (corners, json!([[0, 1, 2]]), json!(rotated));
        frame
    };
    let frames = [
        triangle("red", json!([[8, 0], [15, 0], [8, 7]]), false),
        triangle("green", json!([[16, 1], [16, 8], [9, 8]]), true),
        frame("plain", 0),
    ];
    let pack = flat(SPRITE, &[("sprites/s.json", &json!({ "frames": frames }).to_string())]);
    pack.write(
        "sprites/s.png",
        png(16, 8, |x, y| {
            if x < 8 {
                BLUE
            } else if x + y < 15 {
                RED
            } else {
                GREEN
            }
        }),
    );
    let (mut play, mut fixture) = (pack.play(), RenderFixture::new(8, 8));
    for (name, color, count, inside) in
        [("red", RED, 28, (-4, 3)), ("green", GREEN, 28, (3, 3)), ("plain", BLUE, 64, (0, 0))]
    {
        play.eval(&format!("world.find('it').sprite.frame = '{name}'"));
        let shot = fixture.shoot(play.clean());
        assert_eq!(Vec::from_iter(shot.0.pixels().map(|it| it.0).filter(|it| *it != BLACK)), vec![color; count]);
        assert_eq!(shot.at(inside.0, inside.1), color);
    }
}
