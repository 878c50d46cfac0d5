//! An error costs one call, and the obvious mod works.

use tallow::game::Options;

use crate::common::{Pack, Play, in_repository};
use crate::engine::fixtures::with_script;

const THING: &str = "scripts/thing.lua";

fn loaded(pack: &Pack) -> Play {
    Play::open(Options { load: Some("slot".to_owned()), ..pack.options() })
}

#[test]
fn the_next_tick_and_the_next_event_call_the_script_again() {
    let pack = with_script(
        "local T = { fields = { steps = 0, heard = 0, rings = 0 } }
        function T:start() self:every(ticks(10), 'ring') end
        function T:ring() self.rings += 1 assert(self.rings ~= 2) end
        function T:update() self.steps += 1 assert(game.tick < 10 or game.tick > 40) end
        function T:on_signal() self.heard += 1 assert(self.heard > 1) end
        return T",
    );
    let mut play = pack.play();
    play.eval("signal.send('a') signal.send('b')");
    assert_eq!(play.ticks(50).diagnostics().len(), 3);
    play.game.save("slot").unwrap();
    let counts = "local it = world.find('thing') return it.steps, it.heard, it.rings";
    assert_eq!(loaded(&pack).ticks(10).clean().eval(counts), "60, 2, 6");
}

#[test]
fn an_update_that_fails_after_a_wait_is_called_again() {
    let pack = with_script("return { update = function() wait() print(game.tick) assert(game.tick > 2) end }");
    assert_eq!(pack.play().ticks(3).one_diagnostic(&["assertion failed"]).printed(), ["2", "3"]);
}

#[test]
fn one_that_keeps_failing_is_set_aside_until_a_file_changes_or_a_game_is_loaded() {
    let pack = with_script("return { fields = { n = 0 }, update = function(self) self.n += 1 error('always') end }");
    let main =
        "return { on_signal = function(_, name, data) print(name, data.behaviour, data.entity.name, data.reason) end }";
    pack.write("scripts/main.lua", main);
    let (mut play, calls) = (pack.play(), "world.find('thing').n");
    assert_eq!(play.ticks(130).printed(), ["script_stopped\tthing\tthing\tgame:scripts/thing.lua:1: always"]);
    assert_eq!((play.diagnostics().len(), play.eval(calls).as_str()), (2, "120"));
    play.game.save("slot").unwrap();
    assert_eq!(loaded(&pack).ticks(3).eval(calls), "123");
    pack.write("scripts/other.lua", "return {}");
    assert_eq!(play.reload().ticks(2).eval(calls), "122");
}

#[test]
fn a_failed_start_or_task_runs_again_only_once_its_own_code_is_edited() {
    let pack = with_script(
        "local T = {}
        function T:quest() wait() print('paid') error('quest') end
        function T:start() if not self.began then self.began = self:quest() end print('start') error('start') end
        function T:update() if game.tick == 2 then print('update') end end
        return T",
    );
    let mut play = pack.play();
    assert_eq!(
        (play.ticks(2).printed(), play.diagnostics().len()),
        (["start", "paid", "update"].map(String::from).to_vec(), 2)
    );
    pack.write("scripts/other.lua", "return {}");
    play.reload().game.save("slot").unwrap();
    assert_eq!([play.ticks(2).printed(), loaded(&pack).ticks(2).printed()], [[""; 0]; 2]);
    pack.edit(THING, "error(", "print('fixed', ");
    assert_eq!(play.reload().clean().printed(), ["start", "fixed\tstart", "paid", "fixed\tquest"]);
}

#[test]
fn a_failed_task_has_its_locals_as_they_were_at_its_wait() {
    let pack = with_script(
        "return { start = function()
            local n = 0
            local function show() return n end
            for i = 1, 2 do n += i wait() n += 100 error('here') print(i, show()) end
        end }",
    );
    let mut play = pack.play();
    play.ticks(3).one_diagnostic(&["here"]);
    pack.edit(THING, "error('here')", "");
    assert_eq!(play.reload().ticks(1).clean().printed(), ["1\t101", "2\t203"]);
}

#[test]
fn the_game_goes_on_when_a_mods_task_that_it_waits_for_fails() {
    let pack = with_script(
        "return { fade = function() wait() end, start = function(self) wait(self:fade()) print('on') end }",
    );
    pack.write("mods/m/pack.toml", "name = 'm'");
    pack.write(
        "mods/m/scripts/thing.lua",
        "local T = extend('thing') function T:fade() wait() error('oops') end return T",
    );
    assert_eq!(pack.play().ticks(2).one_diagnostic(&["[m] scripts/thing.lua:1: oops"]).printed(), ["on"]);
}

#[test]
fn a_plain_call_wraps_a_method_that_waits() {
    let pack = with_script(
        "local T = {}
        function T:fade() wait(ticks(4)) return 'faded' end
        function T:start() print(wait(self:fade()), game.tick) end
        function T:update() print('round', game.tick) wait(ticks(3)) end
        return T",
    );
    let wrapper = "local T, base = extend('thing')
        function T:update(dt) base.update(self, dt) end
        function T:fade() base.fade(self) print('wrapped') end
        return T";
    pack.write("mods/m/pack.toml", "name = 'm'");
    pack.write("mods/m/scripts/thing.lua", wrapper);
    assert_eq!(pack.play().ticks(5).clean().printed(), ["wrapped", "round\t1", "faded\t4", "round\t4"]);
}

#[test]
fn a_mod_can_extend_the_games_main() {
    let main = "return { fields = { gold = 1 }, start = function() print('start') end, update = function(self) self.gold += 1 end }";
    let pack = Pack::new(&[("scripts/main.lua", main)]);
    let mut play = pack.play();
    for name in ["a", "b"] {
        pack.write(&format!("mods/{name}/pack.toml"), format!("name = '{name}'"));
        let wrapper = format!(
            "local Main, base = extend('main') function Main:update() base.update(self) print('{name}', self.gold) end return Main"
        );
        pack.write(&format!("mods/{name}/scripts/main.lua"), wrapper);
    }
    assert_eq!(play.ticks(1).reload().ticks(1).clean().printed(), ["start", "a\t3", "b\t3"]);
    std::fs::remove_dir_all(pack.root().join("mods")).unwrap();
    assert_eq!(play.reload().ticks(1).clean().eval("game.pack('game').gold"), "4");
}

#[test]
fn two_mods_that_pick_the_same_field_name_leave_the_hero_whole() {
    let mods = ["dash", "glide"].map(|name| {
        let (script, prefab) = (format!("scripts/{name}.lua"), format!("behaviours.{name} = {{}}"));
        let manifest = format!("name = '{name}'");
        Pack::new(&[
            ("pack.toml", &manifest),
            (&script, "return { fields = { cooldown = 0 } }"),
            ("prefabs/hero.toml", &prefab),
        ])
    });
    let mut options = mods[0].options();
    (options.layout.game, options.layout.mods) =
        (Some(in_repository("content/platformer")), mods.iter().map(Pack::root).collect());
    options.start.scene = Some("meadow".to_owned());
    let mut play = Play::open(options);
    play.ticks(1).one_diagnostic(&["warning", "[dash]", "[glide]", "`cooldown`"]);
    assert_eq!(play.eval("#world.query('legs', 'hero', 'dash', 'glide')"), "1");
}

#[test]
fn a_mod_that_is_added_to_an_old_save_hears_of_it() {
    let pack = with_script("return { fields = { speed = 1 } }");
    pack.write("scripts/main.lua", "return { on_reload = function() print('untouched') end }");
    pack.play().ticks(2).game.save("slot").unwrap();
    pack.write("mods/m/pack.toml", "name = 'm'");
    pack.write(
        "mods/m/scripts/thing.lua",
        "local T = extend('thing') function T:on_reload() self.speed *= 2 end return T",
    );
    let mut play = loaded(&pack);
    assert_eq!((play.clean().eval("world.find('thing').speed"), play.printed()), ("2".to_owned(), Vec::new()));
    play.game.save("slot").unwrap();
    assert_eq!(loaded(&pack).eval("world.find('thing').speed"), "2");
}
