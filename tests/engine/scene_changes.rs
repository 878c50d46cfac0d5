//! What crosses from one scene to the next: persistent entities do, and presses do not.

use tallow::input::Input;

use crate::common::{Pack, Play};

fn go<'a>(play: &'a mut Play, scene: &str) -> &'a mut Play {
    play.eval(&format!("world.load_scene('{scene}')"));
    play.ticks(1).clean()
}

#[test]
fn one_press_turns_one_card() {
    for edge in ["pressed", "released"] {
        let card = format!(
            "local Card = {{ fields = {{ next = '' }} }}
            function Card:start() while not input.{edge}('jump') do wait() end world.load_scene(self.next) end
            return Card"
        );
        let pack = Pack::new(&[("scripts/card.lua", &card), ("scenes/four.toml", "")]);
        for (scene, next) in [("main", "two"), ("two", "three"), ("three", "four")] {
            pack.write(&format!("scenes/{scene}.toml"), format!("behaviours.card.next = '{next}'"));
        }
        let mut play = pack.play();
        for scene in ["\"two\"", "\"three\""] {
            play.input(Input::press("space").and(Input::release("space"))).ticks(5);
            assert_eq!(play.clean().eval("world.scene_name"), scene);
        }
    }
}

const HERO: &str = "persistent = true\ntags = ['hero']\nentities.sword.tags = ['sword']\nentities.hat.tags = ['hat']";
const COUNTS: &str = "#world.query('#hero'), #world.query('#sword'), #world.query('#hat')";

#[test]
fn a_persistent_entity_that_several_scenes_have_is_made_once() {
    let scene = "entities.hero.prefab = 'hero'\nentities.eye.camera.pivot = 'hero'";
    let spawner = "return { start = function() world.spawn('hero') end }";
    for (main, script) in [(scene, "return {}"), ("", spawner)] {
        let pack = Pack::new(&[
            ("prefabs/hero.toml", HERO),
            ("scenes/main.toml", main),
            ("scenes/dungeon.toml", scene),
            ("scenes/tower.toml", scene),
            ("scripts/main.lua", script),
        ]);
        let mut play = pack.play();
        let hero = play.eval("world.find('hero').id");
        assert_eq!(go(&mut play, "dungeon").eval(COUNTS), "1, 1, 1");
        play.eval("world.find('hat'):despawn()");
        for scene in ["tower", "main", "dungeon"] {
            assert_eq!(go(&mut play, scene).eval(COUNTS), "1, 1, 0", "{scene}");
        }
        assert_eq!(play.eval("world.find('eye').camera.pivot.id"), hero);
        play.eval("world.find('hero'):despawn()");
        assert_eq!(go(&mut play, "tower").eval(COUNTS), "1, 1, 1");
    }
}

#[test]
fn persistent_entities_with_different_names_are_different() {
    let friend = |name: &str| format!("entities.friend = {{ name = '{name}', persistent = true, tags = ['friend'] }}");
    let mut play = Pack::new(&[("scenes/main.toml", &friend("Ann")), ("scenes/other.toml", &friend("Bob"))]).play();
    for scene in ["other", "main", "other"] {
        assert_eq!(go(&mut play, scene).eval("#world.query('#friend')"), "2");
    }
}

#[test]
fn what_a_script_made_persistent_is_not_made_again_by_its_own_scene() {
    let scene = "entities.crate.tags = ['crate']";
    let mut play = Pack::new(&[("scenes/main.toml", scene), ("scenes/other.toml", scene)]).play();
    play.eval("world.find('crate').persistent = true");
    assert_eq!(go(&mut play, "other").eval("#world.query('#crate')"), "2");
    assert_eq!(go(&mut play, "main").eval("#world.query('#crate')"), "1");
}

#[test]
fn a_persistent_object_of_several_maps_is_made_once() {
    let pack = crate::engine::map_edits::level("legend.H.spawn = 'hero'\nlayers.main.rows = 'H'");
    pack.write("prefabs/hero.toml", HERO);
    pack.write("scenes/second.toml", "entities.level.tilemap.map = 'level'");
    let mut play = pack.play();
    for scene in ["second", "main"] {
        assert_eq!(go(&mut play, scene).eval(COUNTS), "1, 1, 1");
    }
}
