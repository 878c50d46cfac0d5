//! "Who changed this?"

use crate::common::{Pack, Play};

const SCENE: &str = "[entities.lamp]
light = { brightness = 1 }
behaviours = ['lamp']

[entities.rock]
position = [0, 50, 0]
body = {}
";

const LAMP: &str = "local Lamp = { fields = { fuel = 5, bag = { coins = 0 }, idle = 1 } }
function Lamp:start()
    self.light.range = 12
    wait(ticks(20))
    self.light.brightness = 2
    self.fuel -= 1
    self.bag.coins += 3
    wait(ticks(70))
    self.light.brightness = 1
    self.position += vector.create(1, 0, 0)
    world.spawn({ name = 'spark', light = { range = 2 } })
    self:tween('light.color', '#ff0000', 0.1)
end
return Lamp";

fn pack() -> Pack {
    Pack::new(&[("scenes/main.toml", SCENE), ("scripts/lamp.lua", LAMP)])
}

fn blame(play: &mut Play, name: &str, path: &str) -> String {
    let entity = play.game.state().world.find(name).unwrap();
    play.game.last_write(entity, path).map_or("nothing".to_owned(), |write| write.to_string())
}

#[test]
fn each_change_is_traced_to_its_tick_and_its_line_or_system() {
    let pack = pack();
    let mut play = pack.play();
    let hash = play.ticks(150).clean().hash();
    for (name, path, expected) in [
        ("lamp", "light.brightness", "[game] scripts/lamp.lua:9, in tick 90"),
        ("lamp", "light.range", "[game] scripts/lamp.lua:3, in tick 0"),
        ("lamp", "fuel", "[game] scripts/lamp.lua:6, in tick 20"),
        ("lamp", "behaviours.lamp.bag", "[game] scripts/lamp.lua:7, in tick 20"),
        ("lamp", "position", "[game] scripts/lamp.lua:10, in tick 90"),
        ("lamp", "light.color", "a tween, in tick 96"),
        ("lamp", "idle", "the scene's file, in tick 0"),
        ("spark", "light.range", "[game] scripts/lamp.lua:11, in tick 90"),
        ("rock", "position", "physics, in tick 150"),
    ] {
        assert_eq!(blame(&mut play, name, path), expected, "{name}.{path}");
        assert!(expected.ends_with(&format!("tick {}", play.tick())));
        play.game.seek(150);
        assert_eq!(play.hash(), hash);
    }
}

#[test]
fn it_looks_back_from_the_moment_that_is_shown_and_play_goes_on_the_same() {
    let pack = pack();
    let mut play = pack.play();
    let hash = play.ticks(150).hash();
    play.game.seek(89);
    assert_eq!(blame(&mut play, "lamp", "light.brightness"), "[game] scripts/lamp.lua:5, in tick 20");
    assert_eq!(play.ticks(130).clean().hash(), hash);
}

#[test]
fn edits_and_the_console_are_named_and_a_field_with_no_change_leaves_the_game_alone() {
    let pack = pack();
    let mut play = pack.play();
    play.ticks(5).game.save("slot").unwrap();
    play.game.load("slot").unwrap();
    assert_eq!(blame(play.ticks(5), "lamp", "idle"), "nothing");
    assert!(play.tick() == 10 && !play.game.history().unwrap().is_rewound());
    play.eval("world.find('lamp').idle = 8");
    pack.edit("scenes/main.toml", "brightness = 1", "brightness = 4");
    play.ticks(2).reload().ticks(2);
    assert_eq!(blame(&mut play, "lamp", "light.brightness"), "an edit, in tick 12");
    assert_eq!(blame(&mut play, "lamp", "idle"), "the console, in tick 10");
}
