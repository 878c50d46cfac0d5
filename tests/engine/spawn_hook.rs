//! `on_entity_spawned` hears of each entity once.

use crate::common::{Pack, Play};

const HOOK: &str = "mods/spy/scripts/main.lua";

fn game() -> Pack {
    Pack::new(&[
        ("scripts/enemy.lua", "return { fields = { health = 10 }, start = function(self) self.health += 1 end }"),
        ("prefabs/orc.toml", "behaviours = ['enemy']\nentities.axe = {}"),
        (
            "scenes/main.toml",
            "scene_state.keep = true\n[entities]\nrock = {}\nboss.prefab = 'orc'\nhero.persistent = true",
        ),
        ("scenes/cave.toml", "[entities]\nbat.behaviours = ['enemy']\nhero.persistent = true\nwall = {}"),
        ("mods/spy/pack.toml", "name = 'spy'"),
        (HOOK, "return { on_entity_spawned = function(_, entity) print(entity.name .. (entity.health or '')) end }"),
    ])
}

fn after(play: &mut Play, line: &str) -> Vec<String> {
    play.eval(line);
    play.ticks(3).clean().printed()
}

#[test]
fn each_entity_is_announced_once_after_its_start() {
    let pack = game();
    let mut play = pack.play();
    assert_eq!(play.clean().printed(), ["rock", "boss11", "axe", "hero"]);
    assert_eq!(after(&mut play, "world.spawn('orc') world.spawn({ name = 'coin' })"), ["orc11", "axe", "coin"]);
    assert_eq!(after(&mut play, "world.spawn('orc'):despawn()"), [""; 0]);

    play.game.save("here").unwrap();
    pack.edit(HOOK, "_,", "_self,");
    pack.edit("scenes/main.toml", "rock = {}", "tree = {}");
    assert_eq!(play.reload().ticks(2).clean().printed(), ["tree"]);
    pack.edit("scenes/main.toml", "tree = {}", "rock = {}");
    play.reload().game.load("here").unwrap();
    assert_eq!(play.ticks(2).clean().printed(), [""; 0]);
    assert_eq!(after(&mut play, "world.load_scene('cave')"), ["bat11", "wall"]);
    assert_eq!(after(&mut play, "world.load_scene('main')"), [""; 0]);
}

#[test]
fn a_scene_that_arrives_over_many_ticks_is_announced_once_across_a_save_and_a_rewind() {
    let pack = game();
    let bats: String = (0..400).map(|n| format!("bat{n}.behaviours = ['enemy']\nwall{n} = {{}}\n")).collect();
    pack.write("scenes/cave.toml", format!("[entities]\n{bats}"));
    let count = "self.count += 1 self.health += entity.health or 0";
    let hook = format!(
        "return {{ fields = {{ count = 0, health = 0 }}, on_entity_spawned = function(self, entity) {count} end }}"
    );
    pack.write(HOOK, hook);
    let (mut play, seen) = (pack.play(), "game.pack('spy').count, game.pack('spy').health");
    play.eval("world.add_scene('cave')");
    play.ticks(3).game.save("midway").unwrap();
    assert_eq!(play.eval("game.pack('spy').count > 4, game.pack('spy').health"), "true, 11");
    let hash = play.ticks(20).clean().hash();
    assert_eq!(play.eval(seen), "804, 4411");
    play.game.seek(3);
    assert_eq!(play.ticks(20).hash(), hash);
    play.game.load("midway").unwrap();
    assert_eq!(play.ticks(20).clean().eval(seen), "804, 4411");
}

#[test]
fn a_hook_that_fails_or_spawns_without_end_does_not_end_the_game() {
    let pack = game();
    pack.write(
        HOOK,
        "return { on_entity_spawned = function(_, it)\nassert(it.name ~= 'rock', 'no') print(it.name) end }",
    );
    assert_eq!(pack.play().one_diagnostic(&["[spy] scripts/main.lua:2", "no"]).printed(), ["boss", "axe", "hero"]);
    pack.write(HOOK, "return { on_entity_spawned = function() world.spawn({}) world.spawn({}) end }");
    let mut play = pack.play();
    assert!(play.ticks(3).diagnostics().iter().any(|error| error.contains("spy")));
    assert_eq!(play.eval("world.find('boss').health, world.count < 1000"), "11, true");
}
