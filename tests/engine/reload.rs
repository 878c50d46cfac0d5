//! What an edit does to a running game.

use std::fs;

use crate::common::{Pack, Play};
use crate::engine::fixtures::with_script;

#[test]
fn state_stays_new_fields_arrive_and_defaults_reach_those_who_kept_them() {
    let script = "local T = { fields = { count = 0, speed = 1, stats = { a = 1, b = 1 } } }
        function T:start() print('start') end
        function T:on_reload() print('reloaded ' .. self.name) end
        function T:update() self.count += 1 end return T";
    let scene = "[entities.plain]\nbehaviours.t = {}\n[entities.set]\nbehaviours.t.speed = 5\n[entities.played]\nbehaviours.t = {}";
    let pack = Pack::new(&[("scripts/t.lua", script), ("scenes/main.toml", scene)]);
    let mut play = pack.play();
    play.ticks(10).eval("local it = world.find('played') it.speed = 9 it.stats.a = 7");
    play.printed();
    pack.edit(
        "scripts/t.lua",
        "speed = 1, stats = { a = 1, b = 1 }",
        "speed = 2, fresh = 'new', stats = { a = 2, b = 2 }",
    );
    pack.edit("scripts/t.lua", "+= 1", "+= 100");
    assert_eq!(play.reload().ticks(1).clean().printed(), ["reloaded plain", "reloaded set", "reloaded played"]);
    let mut of =
        |name: &str| play.eval(&format!("local e = world.find('{name}') return e.count, e.speed, e.fresh, e.stats"));
    assert_eq!(of("plain"), "110, 2, \"new\", { a = 2, b = 2 }");
    assert_eq!(of("set"), "110, 5, \"new\", { a = 2, b = 2 }");
    assert_eq!(of("played"), "110, 9, \"new\", { a = 7, b = 2 }");
}

#[test]
fn a_scene_edit_spares_what_play_moved_changed_or_destroyed() {
    let entity = |name: &str| {
        format!(
            "[entities.{name}]\nposition = [1, 0, 0]\nlight = {{ range = 5, brightness = 1 }}\nbehaviours.t.speed = 5\n"
        )
    };
    let scene = ["still", "moved", "destroyed"].map(entity).concat() + "[entities.cut]\n";
    let pack = Pack::new(&[("scenes/main.toml", &scene), ("scripts/t.lua", "return { fields = { speed = 1 } }")]);
    let mut play = pack.play();
    play.eval("local e = world.find('moved') e.position = vector.one e.light.range = 6 e.speed = 6 world.find('destroyed'):despawn()");
    let edited = scene.replace("[1, 0", "[2, 0").replace("= 5", "= 8").replace("ness = 1", "ness = 3");
    pack.write("scenes/main.toml", edited.replace("[entities.cut]", "[entities.added]\nparent = 'moved'"));
    play.reload().clean();
    let mut of = |name: &str| {
        play.eval(&format!(
            "local e = world.find('{name}') return e.position, e.light.range, e.light.brightness, e.speed"
        ))
    };
    assert_eq!(of("still"), "(2, 0, 0), 8, 3, 8");
    assert_eq!(of("moved"), "(1, 1, 1), 6, 3, 6");
    assert_eq!(
        play.eval("world.find('destroyed'), world.find('cut'), world.find('added').parent.name"),
        "nil, nil, \"moved\""
    );
}

#[test]
fn a_prefab_edit_reaches_placed_and_spawned_copies_but_not_their_overrides() {
    let scene = "[entities.placed]\nprefab = 'lamp'\n[entities.own]\nprefab = 'lamp'\nlight.range = 2";
    let pack = Pack::new(&[("scenes/main.toml", scene), ("prefabs/lamp.toml", "light.range = 5")]);
    let mut play = pack.play();
    play.eval("world.spawn('lamp') world.spawn({ prefab = 'lamp', light = { range = 3 } })");
    pack.write("prefabs/lamp.toml", "light.range = 7\n[entities.shade]\nmesh = {}");
    let ranges = "local all = {} for i, e in world.query('light') do all[i] = e.light.range end return all, #world.query('mesh')";
    assert_eq!(play.reload().clean().eval(ranges), "{ 7, 2, 7, 3 }, 4");
}

#[test]
fn an_edited_component_declaration_keeps_its_values() {
    let scene = "[entities.a]\nhp = {}\n[entities.b]\nhp.points = 3\n[entities.c]\nhp = {}";
    let pack = Pack::new(&[("scenes/main.toml", scene), ("components/hp.toml", "fields = { points = 10, gone = 1 }")]);
    let mut play = pack.play();
    play.eval("world.find('c').hp.points = 4");
    pack.write("components/hp.toml", "fields = { points = 20, armour = 2 }");
    let all = play.reload().clean().eval("world.find('a').hp, world.find('b').hp.points, world.find('c').hp.points");
    assert_eq!(all, "{ armour = 2, points = 20 }, 3, 4");
}

#[test]
fn a_constant_two_requires_away_is_seen_on_the_first_tick() {
    let pack = with_script("local A = require('lib/a') return { update = function() print(A.value()) end }");
    pack.write(
        "scripts/lib/a.lua",
        "local VALUE = require('./b').VALUE return { value = function() return VALUE end }",
    );
    pack.write("scripts/lib/b.lua", "return { VALUE = 1 }");
    let mut play = pack.play();
    play.ticks(1);
    pack.edit("scripts/lib/b.lua", "1", "2");
    assert_eq!(play.reload().ticks(1).clean().printed(), ["1", "2"]);
}

#[test]
fn ten_reloads_leave_one_handler_and_one_timer_running_the_newest_code() {
    let script = |version: u32| {
        format!(
            "local T = {{}} function T:start() self:every(1, 'tock') end
             function T:tock() print('timer {version}') end function T:on_signal() print('signal {version}') end return T"
        )
    };
    let pack = with_script(&script(0));
    let mut play = pack.play();
    for version in 1..=10 {
        pack.write("scripts/thing.lua", script(version));
        play.reload().ticks(1);
    }
    play.eval("signal.send('x')");
    assert_eq!(play.ticks(60).clean().printed(), ["signal 10", "timer 10"]);
}

#[test]
fn a_byte_order_mark_changes_neither_loading_nor_line_numbers() {
    let pack = Pack::new(&[("mods/m/pack.toml", "\u{feff}name = 'm'")]);
    pack.write("mods/m/scripts/main.lua", "\u{feff}local helper = require('helper')\nreturn { update = helper.run }");
    pack.write("mods/m/scripts/helper.lua", "\u{feff}return { run = function()\nprint('one')\nend }");
    let mut play = pack.play();
    assert_eq!(play.ticks(1).clean().printed(), ["one"]);
    pack.edit("mods/m/scripts/helper.lua", "print", "error");
    play.reload().ticks(1).one_diagnostic(&["[m] scripts/helper.lua:2: one"]);
    pack.edit("mods/m/scripts/main.lua", "helper.run", "function() error('two') end");
    play.reload().ticks(1).one_diagnostic(&["[m] scripts/main.lua:2: two"]);
}

#[test]
fn a_file_that_does_not_load_leaves_the_last_good_one_running() {
    let pack = with_script("return { update = function() print('good') end }");
    pack.write("prefabs/lamp.toml", "light.range = 5");
    let mut play = pack.play();
    for (path, broken) in [
        ("scripts/thing.lua", "return { update = function("),
        ("scripts/thing.lua", "while true do end"),
        ("scripts/thing.lua", "local Thing = {}"),
        ("scenes/main.toml", "[entities.thing"),
        ("scenes/main.toml", "[entities.other]\nposition = 'here'"),
        ("prefabs/lamp.toml", "light.range = -1"),
        ("pack.toml", "name = "),
    ] {
        let good = fs::read(pack.root().join(path)).unwrap();
        pack.write(path, broken);
        assert_eq!(play.reload().ticks(2).one_diagnostic(&[path]).printed(), ["good", "good"], "{broken}");
        assert_eq!(play.eval("world.spawn('lamp').light.range"), "5");
        pack.write(path, good);
        assert_eq!(play.reload().clean().game.log.standing(), []);
    }
}

#[test]
fn an_asset_whose_file_is_gone_is_kept_only_while_it_is_asked_for() {
    let pack = Pack::new(&[("materials/used.toml", "metal = 1"), ("materials/idle.toml", "metal = 1")]);
    let mut play = pack.play();
    let material =
        |play: &Play, name| play.game.simulation().loaded().assets.named::<tallow::internal::model::Material>(name);
    fs::remove_dir_all(pack.root().join("materials")).unwrap();
    (0..3).for_each(|_| assert!(material(play.reload(), "used").is_some()));
    assert!(material(&play, "idle").is_none());
}

#[test]
fn an_asset_that_outlives_its_mod_is_a_warning() {
    let pack =
        Pack::new(&[("mods/fair/pack.toml", "name = 'fair'"), ("mods/fair/particles/confetti.toml", "rate = 9")]);
    let mut play = pack.play();
    play.eval("world.spawn({ emitter = { type = 'confetti' } })");
    fs::remove_dir_all(pack.root().join("mods")).unwrap();
    play.ticks(1).reload().ticks(1).one_diagnostic(&["warning", "\"confetti\" is in use, but its mod fair has gone"]);
}

#[test]
fn a_mod_comes_and_goes_and_its_data_waits_for_it() {
    let pack = Pack::new(&[("scenes/main.toml", "[entities.lamp]\nlight.range = 5")]);
    let mut play = pack.play();
    pack.write("mods/m/pack.toml", "name = 'm'");
    pack.write("mods/m/scenes/main.toml", "entities.lamp.light.range = 9\n[entities.moth]");
    pack.write("mods/m/scripts/main.lua", "return { fields = { n = 0 }, update = function(self) self.n += 1 end }");
    let look = "world.find('lamp').light.range, world.find('moth') ~= nil, game.pack('m') and game.pack('m').n";
    assert_eq!(play.reload().ticks(3).eval(look), "9, true, 3");
    fs::rename(pack.root().join("mods/m"), pack.beside("m")).unwrap();
    assert_eq!(play.reload().ticks(3).eval(look), "5, false, nil");
    fs::rename(pack.beside("m"), pack.root().join("mods/m")).unwrap();
    assert_eq!(play.reload().ticks(1).clean().eval(look), "9, true, 4");
}

const CUTSCENE: &str = "local T = {}
    function T:start()
        local hero = 'Ada'
        print('one') wait(1)
        print('two') wait(1)
        print('three') wait(1)
        print('four, ' .. hero) wait(1)
        print('five')
    end
    return T";

#[test]
fn a_cutscene_edited_in_its_third_wait_goes_on_with_the_new_text() {
    let pack = with_script(CUTSCENE);
    let mut play = pack.play();
    assert_eq!(play.ticks(150).printed(), ["one", "two", "three"]);
    pack.edit("scripts/thing.lua", "print('one')", "print('zero') wait(1) print('one')");
    pack.edit("scripts/thing.lua", "four", "FOUR");
    assert_eq!(play.reload().ticks(29).printed(), [""; 0]);
    assert_eq!(play.ticks(200).clean().printed(), ["FOUR, Ada", "five"]);
}

#[test]
fn a_task_that_cannot_go_on_starts_over_and_says_so() {
    let pack = with_script(CUTSCENE);
    let mut play = pack.play();
    play.ticks(150).printed();
    pack.edit("scripts/thing.lua", "local hero = 'Ada'", "local hero, foe = 'Ada', tostring('Bo')");
    pack.edit("scripts/thing.lua", "'five'", "foe");
    play.reload().one_diagnostic(&["warning", "T:start", "starts over", "`foe`"]);
    assert_eq!(play.ticks(300).clean().printed(), ["one", "two", "three", "four, Ada", "Bo"]);
}

#[test]
fn tasks_wake_on_their_tick_when_a_wait_is_inserted_above() {
    let script =
        |name: &str| format!("local T = {{}} function T:start()\nwait(2)\nprint('{name}', game.tick) end return T");
    let scene = "[entities.a]\nbehaviours = ['a']\n[entities.b]\nbehaviours = ['b']";
    let pack =
        Pack::new(&[("scenes/main.toml", scene), ("scripts/a.lua", &script("a")), ("scripts/b.lua", &script("b"))]);
    let mut play = pack.play();
    play.ticks(60);
    pack.edit("scripts/a.lua", "wait(2)", "wait(5)\nprint('inserted')\nwait(2)");
    assert_eq!(play.reload().ticks(600).clean().printed(), ["a\t120", "b\t120"]);
}
