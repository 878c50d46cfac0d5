//! Edits of a tile map's objects, in play and between a save and its load.

use std::fs;

use tallow::game::Options;

use crate::common::{Pack, Play};

/// A game of one map, `maps/level.toml`.
pub fn level(map: &str) -> Pack {
    let pack = Pack::new(&[
        ("scenes/main.toml", "entities.level.tilemap.map = 'level'"),
        ("sprites/tiles.toml", "image = 'tiles.png'\ngrid = { size = [16, 16] }"),
        ("maps/level.toml", &format!("sheet = 'tiles'\n{map}")),
        (
            "scripts/thing.lua",
            "return { fields = { speed = 1, count = 0 }, update = function(self) self.count += 1 end }",
        ),
        ("prefabs/lamp.toml", "light = { range = 2, brightness = 2 }\nbehaviours = ['thing']"),
    ]);
    image::RgbaImage::new(16, 16).save(pack.root().join("sprites/tiles.png")).unwrap();
    pack
}

fn loaded(pack: &Pack) -> Play {
    Play::open(Options { load: Some("slot".to_owned()), ..pack.options() })
}

#[test]
fn an_edited_key_reaches_the_objects_that_play_has_not_changed() {
    let spawn = "{ prefab = 'lamp', light.range = 3, behaviours.thing.speed = 4, entities.bulb.scale = 5 }";
    let pack = level(&format!("legend.L.spawn = {spawn}\nlayers.main.rows = 'LLL'"));
    let mut play = pack.play();
    play.ticks(5).eval("local all = world.query('thing') all[2].light.range = 9 all[3]:despawn()");
    play.game.save("slot").unwrap();
    pack.edit("maps/level.toml", "range = 3", "range = 7");
    pack.edit("maps/level.toml", "behaviours.thing.speed = 4, entities.bulb.scale = 5", "entities.bulb.scale = 6");
    let line = "local all = world.query('thing')
        return #all, all[1].light.range, all[2].light.range, all[1].speed, all[1].count, all[1]:find('bulb').scale.x";
    for play in [play.reload(), &mut loaded(&pack)] {
        assert_eq!(play.clean().eval(line), "2, 7, 9, 1, 5, 6");
    }
    pack.edit("maps/level.toml", "range = 7", "range = 'far'");
    play.reload().diagnostics();
    pack.edit("maps/level.toml", "range = 'far'", "range = 8");
    assert_eq!(play.reload().clean().eval(line), "2, 8, 9, 1, 5, 6");
}

#[test]
fn a_property_edited_in_tiled_arrives_from_the_map_and_from_a_template() {
    let light = r#"<properties><property name="light.range" type="float" value="3"/></properties><point/>"#;
    let map = format!(
        r#"<map orientation="orthogonal" width="1" height="1" tilewidth="32" tileheight="32"><objectgroup name="o">
        <object id="1" name="a" x="8" y="8">{light}</object><object id="2" template="b.tx" x="24" y="8"/>
        </objectgroup></map>"#
    );
    let pack = Pack::new(&[
        ("scenes/main.toml", "entities.level.tilemap.map = 'level'"),
        ("maps/level.tmx", &map),
        ("maps/b.tx", &format!(r#"<template><object name="b">{light}</object></template>"#)),
    ]);
    let mut play = pack.play();
    for (file, expected) in [("maps/level.tmx", "7, 3"), ("maps/b.tx", "7, 7")] {
        pack.edit(file, r#"value="3""#, r#"value="7""#);
        assert_eq!(play.reload().clean().eval("world.find('a').light.range, world.find('b').light.range"), expected);
    }
}

#[test]
fn a_save_opens_after_scripted_objects_have_come_and_gone() {
    for (rows, things) in [("L.", "1"), ("..", "0"), ("LLL", "3")] {
        let pack = level("legend.L.spawn = 'lamp'\nlayers.main.rows = 'LL'");
        let mut play = pack.play();
        play.ticks(5).game.save("slot").unwrap();
        pack.edit("maps/level.toml", "'LL'", &format!("'{rows}'"));
        play.reload().game.load("slot").unwrap();
        for play in [&mut play, &mut loaded(&pack)] {
            assert_eq!(play.eval("#world.query('thing')"), things);
            play.ticks(2).clean().game.save("again").unwrap();
            play.game.load("again").unwrap();
        }
    }
}

#[test]
fn a_save_opens_without_the_mod_that_put_a_scripted_object_in_a_map() {
    let pack = level("legend.L.spawn = 'lamp'\nlayers.main.rows = 'L'");
    pack.write("mods/m/pack.toml", "name = 'm'");
    pack.write("mods/m/scripts/pet.lua", "local Pet = {} function Pet:update() wait(1) end return Pet");
    pack.write("mods/m/maps/level.toml", "legend.P.spawn.behaviours = ['pet']\nlayers.pets.rows = 'P'");
    pack.play().ticks(5).clean().game.save("slot").unwrap();
    fs::remove_dir_all(pack.root().join("mods")).unwrap();
    assert_eq!(loaded(&pack).ticks(2).clean().eval("world.find('lamp').count"), "7");
}
