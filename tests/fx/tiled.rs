//! Maps from Tiled.

use std::fs;
use std::io::Write;
use std::sync::Arc;

use base64::Engine;
use tallow::internal::sprite::TileMap;

use crate::common::{Pack, Play, samples};
use crate::fx::lab::{BLUE, GREEN, RED, RenderFixture, WHITE, assert_near, flat, live, number_of};

const TILESET: &str = r#"<tileset name="tiles" tilewidth="8" tileheight="8">
 <image source="..\numbered.png"/>
 <tile id="1"><objectgroup><object x="0" y="4" width="8" height="4"/></objectgroup></tile>
 <tile id="4"><animation><frame tileid="5" duration="100"/><frame tileid="6" duration="100"/></animation></tile>
</tileset>"#;

fn tmx(body: &str) -> String {
    let scale = r#"<properties><property name="pixels_per_metre" type="int" value="8"/></properties>"#;
    format!(
        "<map orientation=\"orthogonal\" tilewidth=\"8\" tileheight=\"8\">{scale}\n\
            <tileset firstgid=\"1\" source=\"tiles.tsx\"/>\n{body}\n</map>"
    )
}

fn layer(data: &str) -> String {
    format!(r#"<layer name="main" width="2" height="2">{data}</layer>"#)
}

fn with_map(file: &str, text: &str) -> Pack {
    flat("entities.level.tilemap.map = 'm'", &[("maps/tiles.tsx", TILESET), (&format!("maps/{file}"), text)])
}

fn map(play: &Play, name: &str) -> Arc<TileMap> {
    play.game.simulation().state().assets.named(name).unwrap()
}

#[test]
fn every_encoding_and_both_syntaxes_give_one_picture() {
    let bytes: Vec<u8> = [1u32, 0, 5, 12].iter().flat_map(|gid| gid.to_le_bytes()).collect();
    let (mut zlib, mut gzip) = (
        flate2::write::ZlibEncoder::new(Vec::new(), Default::default()),
        flate2::write::GzEncoder::new(Vec::new(), Default::default()),
    );
    zlib.write_all(&bytes).and(gzip.write_all(&bytes)).unwrap();
    let packed = |compression: &str, bytes: &[u8]| {
        let text = base64::prelude::BASE64_STANDARD.encode(bytes);
        tmx(&layer(&format!("<data encoding=\"base64\" compression=\"{compression}\">\r\n {text}\r\n</data>")))
    };
    let json = r#"{ "orientation": "orthogonal", "tilewidth": 8, "tileheight": 8.0, "tilesets": [{ "firstgid": 1, "source": "TILES.tsx" }],
        "properties": [{ "name": "pixels_per_metre", "type": "int", "value": 8 }],
        "layers": [{ "type": "tilelayer", "name": "main", "width": 2, "height": 2, "data": [1, 0, 5, 12] }] }"#;
    let mut fixture = RenderFixture::new(128, 128);
    for (file, text) in [
        ("m.tmx", format!("\u{feff}{}", tmx(&layer("<data encoding=\"csv\">\n1,0,\n5,12\n</data>")))),
        ("m.tmx", tmx(&layer(r#"<data><tile gid="1"/><tile/><tile gid="5"/><tile gid="12"/></data>"#))),
        (
            "m.tmx",
            tmx(&layer(
                r#"<data encoding="csv"><chunk x="0" y="0" width="1" height="2">1,5</chunk>
                <chunk x="1" y="1" width="1" height="1">12</chunk></data>"#,
            )),
        ),
        ("m.tmx", packed("", &bytes)),
        ("m.tmx", packed("zlib", &zlib.finish().unwrap())),
        ("m.tmx", packed("gzip", &gzip.finish().unwrap())),
        ("m.tmj", json.to_owned()),
    ] {
        let mut play = with_map(file, &text).play();
        for animated in [5, 6] {
            let shot = fixture.shoot(play.clean());
            let cells = [(16, -16), (48, -16), (16, -48), (48, -48)].map(|(x, y)| number_of(shot.at(x, y)));
            assert_eq!(cells, [Some(0), None, Some(animated), Some(11)], "{text}");
            play.ticks(6);
        }
    }
}

#[test]
fn all_eight_flips_turn_a_tile_as_tiled_does() {
    let gids: Vec<String> = (0..8u32).map(|flips| (flips << 29 | 1).to_string()).collect();
    let set = r#"<tileset firstgid="1" tilewidth="16" tileheight="16"><image source="../quarters.png"/></tileset>"#;
    let cells = format!(r#"<layer width="8" height="1"><data encoding="csv">{}</data></layer>"#, gids.join(","));
    let text = format!(r#"<map orientation="orthogonal" tilewidth="16" tileheight="16">{set}{cells}</map>"#);
    let shot = RenderFixture::new(256, 32).shoot(with_map("m.tmx", &text).play().clean());
    for flips in 0..8 {
        let mut wanted = [RED, GREEN, BLUE, WHITE];
        for (bit, order) in [(1, [0, 2, 1, 3]), (4, [1, 0, 3, 2]), (2, [2, 3, 0, 1])] {
            wanted = if flips & bit == 0 { wanted } else { order.map(|quarter| wanted[quarter]) };
        }
        assert_eq!(shot.quarters_at(8 + 16 * flips, -8), wanted, "{flips:03b}");
    }
}

#[test]
fn objects_become_prefabs_markers_and_ground() {
    let objects = r#"<group offsetx="8"><objectgroup name="things">
      <object id="1" name="front" type="lamp" x="8" y="8" width="8" height="16">
       <properties><property name="light.range" type="float" value="3.5"/>
        <property name="note" value="12"/></properties></object>
      <object id="2" type="start" x="0" y="40"><point/></object>
      <object id="3" template="lamp.tx" x="32" y="8"/>
      <object id="4" x="64" y="32">
       <properties><property name="Solid" type="bool" value="true"/></properties>
       <polygon points="0,0 16,-16 16,0"/></object>
     </objectgroup></group>"#;
    let pack = with_map("m.tmx", &tmx(&(layer("<data encoding=\"csv\">0,0,1,2</data>") + objects)));
    pack.write(
        "maps/lamp.tx",
        r#"<template><tileset firstgid="1" source="tiles.tsx"/>
        <object name="copy" class="lamp" gid="3" width="8" height="8"/></template>"#,
    );
    pack.write("prefabs/lamp.toml", "light = {}");
    pack.write("particles/p.toml", "gravity = 1\ncollision = 'block'");
    let mut play = pack.play();
    let place = |play: &mut Play, who: &str| play.clean().vector(&format!("{who}.position")).truncate().to_array();
    assert_eq!(place(&mut play, "world.find('front')"), [2.5, -2.0]);
    assert_eq!(place(&mut play, "world.find('copy')"), [5.5, -0.5]);
    assert_eq!(place(&mut play, "world.query('#start')[1]"), [1.0, -5.0]);
    assert_eq!(play.number("world.find('front').light.range"), 3.5);
    assert_eq!(
        play.eval(
            "local it = tilemaps.object(world.find('front')); return it.properties.note == '12' and it.size.y == 2"
        ),
        "true"
    );
    play.eval("for _, x in { 0.5, 1.5, 10 } do particles.create('p', { position = vector.create(x, 0, 0) }) end");
    let heights: Vec<f32> = live(play.ticks(90), "p").iter().map(|it| it.position.y).collect();
    assert!(heights[0] < -9.0);
    assert_near(heights[1], -1.5, 0.01);
    assert_near(heights[2], -3.0, 0.01);
}

#[test]
fn a_bad_map_gets_its_file_line_and_cause() {
    let csv = |cells: &str| tmx(&layer(&format!("<data encoding=\"csv\">{cells}</data>")));
    for (text, said) in [
        (csv("1,2,3"), "m.tmx:3: the layer \"main\": it is 2 by 2 cells, but its data has 3"),
        (csv("1,2,3,13"), "m.tmx:3: the layer \"main\": it has tile 13"),
        (csv("1,2,3,x"), "m.tmx:3: the layer \"main\": its data has something other"),
        (
            csv("1").replace("width=\"2\" height=\"2\"", "width=\"90000\" height=\"90000\""),
            "m.tmx:3: the layer \"main\": a map has at most",
        ),
        (csv("AAAA").replace("csv\"", "base64\" compression=\"zstd\""), "its data is damaged"),
        (csv("").replace("orthogonal", "round"), "m.tmx:1: the map \"round\": unknown orientation"),
        (
            csv("").replace("tiles.tsx", "../../lost.tsx"),
            "m.tmx:2: the file \"../../lost.tsx\": expected a path inside",
        ),
        (csv("").replace("</layer>", "</layers>"), "m.tmx:3: "),
        (tmx(&"<group>".repeat(10_000)), "nest at most 64 deep"),
    ] {
        with_map("m.tmx", &text).play().one_diagnostic(&[said]);
    }
}

/// Each map, the tiles in each of its tile layers, and the sum of their numbers.
const SAMPLES: [(&str, &[usize], u32); 10] = [
    ("csv/tiled_csv", &[161], 5963),
    ("base64-zlib/tiled_base64_zlib", &[161], 5963),
    ("flipped/tiled_flipped", &[4], 12),
    ("infinite/tiled_base64_zlib_infinite", &[2304, 273, 3], 64075),
    ("groups/tiled_group_layers", &[9, 9, 9], 945),
    ("desert/desert", &[1600], 47054),
    ("forest-animated/forest", &[22], 22),
    ("island-animated/island", &[2726, 81, 69], 587_339),
    ("json-complex/orthogonal-complex", &[100, 37, 2, 1], 3059),
    ("json-infinite/orthogonal-infinite", &[580, 23, 2], 5162),
];

/// Uses the sample files.
#[test]
#[ignore = "needs TALLOW_SAMPLES"]
fn every_sample_map_loads_with_its_own_tiles_and_draws() {
    let folder = samples("tiled");
    let mut fixture = RenderFixture::new(128, 128);
    for (name, counts, sum) in SAMPLES {
        let pack = flat(&format!("entities.level = {{ position = [-2, 2, 0], tilemap.map = '{name}' }}"), &[]);
        let case = name.split('/').next().unwrap();
        for path in fs::read_dir(folder.join(case)).unwrap().map(|entry| entry.unwrap().path()) {
            pack.write(&format!("maps/{case}/{}", path.file_name().unwrap().display()), fs::read(&path).unwrap());
        }
        let mut play = pack.play();
        let map = map(play.ticks(2).clean(), name);
        let filled: Vec<usize> = map.layers.iter().map(|layer| layer.cells.len()).filter(|count| *count > 0).collect();
        assert_eq!(
            (filled.as_slice(), map.layers.iter().flat_map(|layer| layer.cells.values()).sum()),
            (counts, sum),
            "{name}"
        );
        assert!(fixture.shoot(&play).bounds()[2] >= 60, "{name}");
    }
}
