//! Scenes and prefabs: what their names find, and what an edit makes the engine look at again.

use crate::common::Pack;

#[test]
fn a_name_from_the_top_finds_an_entity_that_is_written_further_down() {
    let scene = "entities.eye.behaviours.watcher.target = '/wick'\nentities.wick = {}";
    let watcher = "return { fields = { target = field.entity } }";
    let mut play = Pack::new(&[("scenes/main.toml", scene), ("scripts/watcher.lua", watcher)]).play();
    assert_eq!(play.clean().eval("world.find('eye').target == world.find('wick')"), "true");
}

#[test]
fn a_scene_is_checked_again_after_an_edit_of_anything_that_it_is_made_from() {
    let pack = Pack::new(&[
        (
            "scenes/main.toml",
            "[entities.it]\nprefab = 'outer'\nsprite.clip = 'run'\nbehaviours.mover.speed = 2\nfuel.left = 1",
        ),
        ("prefabs/outer.toml", "prefab = 'inner'"),
        ("prefabs/inner.toml", "sprite.sheet = 'hero'\nlight.range = 3"),
        ("sprites/hero.toml", "image = 'hero.png'\nclips.run = { first = 0, count = 1 }"),
        ("scripts/mover.lua", "return { fields = { speed = 1 } }"),
        ("components/fuel.toml", "fields.left = 0"),
    ]);
    image::RgbaImage::new(1, 1).save(pack.root().join("hero.png")).unwrap();
    let mut play = pack.play();
    for (file, old, new) in [
        ("sprites/hero.toml", "run", "dash"),
        ("scripts/mover.lua", "speed", "pace"),
        ("components/fuel.toml", "left", "rest"),
    ] {
        pack.edit(file, old, new);
        let diagnostics = play.clean().reload().diagnostics();
        assert!(
            diagnostics.iter().any(|it| it.contains("scenes/main.toml:") && it.contains(old)),
            "{file}: {diagnostics:?}"
        );
        pack.edit(file, new, old);
        assert_eq!(play.reload().game.log.standing().len(), 0);
    }
    pack.edit("prefabs/inner.toml", "3", "4");
    assert_eq!(play.reload().clean().number("world.find('it').light.range"), 4.0);
}

#[test]
fn an_error_still_stands_after_an_edit_elsewhere() {
    let pack = Pack::new(&[("scenes/main.toml", "entities.it.light.rang = 1"), ("prefabs/other.toml", "scale = 1")]);
    let mut play = pack.play();
    play.one_diagnostic(&["rang"]);
    pack.edit("prefabs/other.toml", "1", "2");
    assert_eq!(play.reload().clean().game.log.standing().len(), 1);
    pack.write("scenes/main.toml", "entities.it.light.rang = 1\nentities.new = {}");
    assert_eq!(play.reload().eval("world.find('new') ~= nil"), "true");
}

#[test]
fn an_edit_that_renumbers_a_scenes_names_leaves_each_pointing_as_written() {
    let scene = "[entities]\na = {}\nb = {}\nc.parent = 'a'\nd.parent = 'b'";
    let pack = Pack::new(&[("scenes/main.toml", scene)]);
    let mut play = pack.play();
    pack.edit("scenes/main.toml", "c.parent = 'a'\nd.parent = 'b'", "c.parent = 'b'\nd.parent = 'a'");
    assert_eq!(play.reload().clean().eval("world.find('b/c') ~= nil, world.find('a/d') ~= nil"), "true, true");
}
