//! The tree and the inspector while the game is in play.

use tallow::internal::play::WindowEditor;

use crate::common::{Pack, assert_says};
use crate::editor::driver::{EditorDriver, MAIN, diff, read};

const SCENE: &str = "[entities.lamp] # porch
light = { brightness = 1.0 }
behaviours.blink = { seconds = 2 }

[entities.moth]
";
const BLINK: &str = "local Blink = { fields = { seconds = 1 } }
function Blink:update()
    if game.tick == 10 then
        self.light.brightness = 3
        self.position = vector.create(1, 2, 3)
    elseif game.tick == 20 then
        self.seconds = 0.5
        self.mood = 'bright'
        world.find('moth'):despawn()
        world.spawn({ prefab = 'spark', position = vector.create(4, 5, 6) }).light.range = 9
        world.spawn({ name = 'puff', light = { range = 7 } })
    end
end
return Blink
";
const SPARK: &str = "light.range = 2 # short\n\n[entities.tail]\n";

fn pack() -> Pack {
    Pack::new(&[(MAIN, SCENE), ("scripts/blink.lua", BLINK), ("prefabs/spark.toml", SPARK)])
}

/// Paused after some 36 ticks.
fn played<'a>(pack: &Pack) -> EditorDriver<'a> {
    let mut driver = EditorDriver::on(pack);
    driver.press("f6").wait(0.2).wait(0.2).wait(0.2).press("f6");
    assert!(driver.game.log.standing().is_empty(), "{}", driver.log());
    driver
}

/// Clicks a button on the line below a key's row.
fn click_below(driver: &mut EditorDriver, label: &str, button: &str) {
    let y = driver.label(label).y;
    let found = driver.editor.texts().into_iter().find(|(text, at)| text == button && (y..y + 30.0).contains(&at.y));
    driver.click_at(found.unwrap().1);
}

#[test]
fn one_click_keeps_a_live_value_in_the_file() {
    let pack = pack();
    let mut driver = played(&pack);
    assert!(driver.select("lamp").shows("Play has changed 3 values.") && driver.shows("[1, 2, 3]"));
    assert!(!driver.editor.has_unsaved_edits());
    click_below(&mut driver, "brightness", "Keep");
    assert!(driver.save().shows("Play has changed 2 values."));
    assert_eq!(read(&pack, MAIN), SCENE.replace("1.0", "3.0"));
    assert!(driver.click(&["light"]).shows("\"bright\""), "a field that no file has shows too");
    driver.click(&["Keep all"]).save();
    assert_says(&read(&pack, MAIN), &["seconds = 0.5", "position = [1, 2, 3]"]);
    driver.press("ctrl+z").press("ctrl+z").save();
    assert_eq!(read(&pack, MAIN), SCENE);
    assert_eq!(driver.game.evaluate("world.find('lamp').light.brightness").unwrap(), "3");
}

#[test]
fn the_tree_has_what_was_spawned_until_the_game_is_rewound_or_stopped() {
    let pack = pack();
    let mut driver = played(&pack);
    assert!(driver.shows("Spawned in play: 3") && !driver.shows("tail"), "{:?}", driver.editor.texts());
    assert!(driver.select("moth").shows("not in the game at this tick"));
    assert!(driver.select("puff").shows("light.range") && driver.shows("7") && !driver.shows("Keep"));
    driver.game.seek(15);
    assert!(driver.wait(0.0).shows("Spawned in play: 0") && driver.shows("not in the game at this tick"));
    assert!(!driver.click(&["⏹ Stop"]).shows("Spawned in play"));
}

#[test]
fn a_spawned_prefab_keeps_a_value_in_its_file_or_a_copy_in_the_scene() {
    let pack = pack();
    let mut driver = played(&pack);
    click_below(driver.select("spark"), "range", "Keep");
    driver.click(&["Put a copy in the scene"]).save();
    assert_eq!(read(&pack, "prefabs/spark.toml"), SPARK.replace('2', "9"));
    assert_eq!(
        diff(SCENE, &read(&pack, MAIN)),
        ["+", "+[entities.spark]", "+prefab = \"spark\"", "+position = [4, 5, 6]"]
    );
}

#[test]
fn a_place_under_another_parent_is_shown_but_not_kept() {
    let pack = Pack::new(&[(MAIN, "[entities.a]\n[entities.b]\nposition = [5, 0, 0]\n")]);
    let mut driver = played(&pack);
    driver.game.evaluate("local a = world.find('a') a.parent = world.find('b') a.position = vector.one").unwrap();
    assert!(driver.select("a").shows("[1, 1, 1]") && !driver.shows("Keep"));
}

#[test]
fn entities_that_play_has_left_alone_have_nothing_to_keep() {
    let scene = "sky = {}\nfog.color = [0.1, 0.2, 0.3]\n[entities.a]\nlook_at = [1, 2, 3]\nscale = 2\ntags = ['z', 'b']\n\
                 mesh = { model = 'models/character.glb', color = '#123456' }\nbody.kind = 'fixed'\n\
                 [entities.b]\nparent = 'a'\nrotation = [10, 370, 0.1]\ncamera.pivot = 'a'\nemitter.type = 'fire'\n";
    let pack = Pack::new(&[(MAIN, scene)]);
    let mut driver = played(&pack);
    for name in ["main", "a", "b"] {
        assert!(driver.select(name).shows("Play has changed none"), "{name}: {:?}", driver.editor.texts());
    }
}

#[test]
fn who_changed_this_goes_back_to_the_tick_and_names_the_line() {
    let pack = pack();
    let mut driver = played(&pack);
    let ask = |driver: &mut EditorDriver, label: &str| {
        driver.point(driver.label(label)).hold("mouse_right", true).hold("mouse_right", false);
        driver.click(&["Who changed this?"]).game.state().tick
    };
    driver.select("lamp").click(&["light"]);
    assert_eq!(ask(&mut driver, "seconds"), 20);
    assert!(driver.shows("scripts/blink.lua:7, in tick 20:\nself.seconds = 0.5"), "{}", driver.log());
    click_below(&mut driver, "position", "Who?");
    assert!(driver.shows("position was last changed by [game] scripts/blink.lua:5, in tick 10"), "{}", driver.log());
    assert!(driver.shows("Spawned in play: 0") && driver.game.state().tick == 10);
    assert_eq!(ask(&mut driver, "scale"), 0, "it has had that value from the start");
}
