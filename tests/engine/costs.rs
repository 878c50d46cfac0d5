//! The pack that overspends is stopped and named, its excess is removed, and no other pack notices.

use glam::UVec2;
use tallow::render::Renderer;

use crate::common::{Pack, Play, assert_says};

const GUARD: &str = "local Guard = { fields = { steps = 0, heard = 0, explored = {} } }
    function Guard:update() self.steps += 1 end
    function Guard:late_update() if self.name == 'first' then signal.send('beat') end end
    function Guard:on_signal(name)
        self.heard += if name == 'beat' then 0 else 1
        if name == 'reinforce' then for i = 1, 50 do world.spawn({ camera = { active = false } }) end end
    end
    return Guard";

/// A game with one guard, and a mod with this `main.lua`. Time is generous, so that counts decide.
fn with_mod(main: &str) -> Pack {
    Pack::new(&[
        ("pack.toml", "name = 'game'\nscript_seconds = 60\nscript_megabytes = 16"),
        ("scenes/main.toml", "entities.first.behaviours.guard = {}"),
        ("scripts/guard.lua", GUARD),
        ("prefabs/guard.toml", "behaviours.guard = {}"),
        ("prefabs/crate.toml", "body = {}"),
        ("mods/oops/pack.toml", "name = 'Oops'"),
        ("mods/oops/scripts/main.lua", main),
    ])
}

fn updating(body: &str) -> String {
    format!(
        "local Main = {{ fields = {{ n = 0, hoard = {{}} }} }}\nfunction Main:update()\nself.n += 1 {body}\nend\nreturn Main"
    )
}

/// Asserts that the one error is the mod's, that the mod runs no more, and that the game has missed no tick.
#[track_caller]
fn assert_stopped_alone(play: &mut Play, why: &str) {
    let errors: Vec<String> = play.diagnostics().into_iter().filter(|it| it.starts_with("error")).collect();
    assert_eq!(errors.len(), 1, "{errors:?}");
    assert_says(&errors[0], &["[Oops]", "the mod oops is stopped", why]);
    let updates = play.eval("game.pack('oops').n");
    assert_eq!(play.ticks(3).clean().eval("game.pack('oops').n"), updates);
    assert_eq!(play.eval("world.find('first').steps == game.tick"), "true");
}

#[test]
fn an_endless_spawner_is_stopped_and_only_its_flood_goes() {
    let body = "if self.n == 1 then world.spawn({ name = 'house' }) else while true do world.spawn('crate') end end";
    let pack = with_mod(&updating(body));
    let mut play = pack.play();
    let count = play.ticks(1).number("world.count");
    assert_stopped_alone(play.ticks(1), "too many bodies");
    assert_eq!(play.number("world.count"), count);
    pack.edit("mods/oops/scripts/main.lua", "while true do world.spawn('crate') end", "print('fixed')");
    assert_eq!(play.reload().ticks(1).clean().printed(), ["fixed"]);
}

#[test]
fn bodies_in_one_place_are_removed_before_the_solver_meets_them() {
    for body in ["for i = 1, 2000 do world.spawn('crate') end", "for i = 1, 2000 do world.spawn({}).body = {} end"] {
        let pack = with_mod(&updating(body));
        let mut play = pack.play();
        assert_stopped_alone(play.ticks(1), "too many contacts");
        assert_eq!(play.number("#world.query('body')"), 0.0);
    }
}

#[test]
fn bodies_that_breed_on_contact_are_stopped() {
    let pack = with_mod(&updating("if self.n == 1 then world.spawn('slime') world.spawn('slime') end"));
    pack.write("mods/oops/prefabs/slime.toml", "body = {}\nbehaviours.slime = {}");
    pack.write("mods/oops/scripts/slime.lua", "return { on_contact = function() world.spawn('slime') end }");
    let mut play = pack.play();
    assert_stopped_alone(play.ticks(20), "too many");
    assert!(play.number("#world.query('body')") <= 100.0);
}

#[test]
fn a_heap_that_the_game_spawns_stops_only_that_behaviour() {
    let pack = with_mod(&updating(""));
    pack.write("scripts/main.lua", updating("for i = 1, 1500 do world.spawn('crate') end"));
    let mut play = pack.play();
    play.ticks(3).one_diagnostic(&["[game] scripts/main.lua", "too many contacts"]);
    assert_eq!(play.eval("#world.query('body'), world.find('first').steps, game.pack('oops').n"), "0, 3, 3");
}

#[test]
fn a_large_honest_mod_plays() {
    let stack = "for i = 0, 1999 do
        world.spawn({ prefab = 'crate', position = vector.create(i % 20, i // 400, i // 20 % 20) })
        signal.send('made')
    end";
    let pack = with_mod(&updating(&format!("if self.n == 1 then {stack} end")));
    let mut play = pack.play();
    assert_eq!(play.ticks(3).clean().eval("#world.query('body'), world.find('first').heard"), "2000, 2000");
}

#[test]
fn what_a_mod_owns_is_saved_so_a_load_gives_the_same_verdict() {
    let pack = with_mod(&updating("for i = 1, 500 do world.spawn({ light = {} }) end"));
    let mut play = pack.play();
    play.ticks(5).eval("game.save('s')");
    let mut loaded = Play::open(tallow::game::Options { load: Some("s".into()), ..pack.options() });
    for play in [&mut play, &mut loaded] {
        assert_stopped_alone(play.ticks(5), "too many lights");
        assert_eq!(play.eval("game.pack('oops').n, #world.query('light')"), "9, 100");
    }
    assert_eq!(play.hash(), loaded.hash());
}

#[test]
fn a_flood_of_signals_is_never_heard() {
    for body in ["while true do signal.send('firework') end", "for i = 1, 5000 do signal.send('firework') end"] {
        let pack = with_mod(&updating(body));
        let mut play = pack.play();
        play.eval("for i = 1, 300 do world.spawn('guard') end");
        assert_stopped_alone(play.ticks(2), "too many signals");
        assert_eq!(play.eval("world.find('first').heard"), "0");
    }
}

#[test]
fn an_echo_stops_the_mod_and_not_the_sender() {
    let pack = with_mod("return { on_signal = function() signal.send('ping') signal.send('pong') end }");
    assert_stopped_alone(pack.play().ticks(20), "too many signals");
}

#[test]
fn what_the_game_does_for_a_signal_is_charged_to_its_sender() {
    let pack = with_mod(&updating("signal.send('reinforce')"));
    let mut play = pack.play();
    assert_stopped_alone(play.ticks(3), "too many cameras");
    assert_eq!(play.eval("#world.query('camera'), world.find('first').heard"), "1, 2");
}

#[test]
fn a_crowd_of_the_games_behaviour_is_charged_to_the_mod_that_spawned_it() {
    let pack = with_mod(&updating("if self.n == 1 then for i = 1, 300 do world.spawn('guard') end end"));
    pack.edit("scripts/guard.lua", "self.steps += 1", "self.steps += 1 self.map = buffer.create(65536)");
    let mut play = pack.play();
    assert_stopped_alone(play.ticks(3), "not enough memory");
    assert_eq!(play.eval("#world.query('guard')"), "1");
}

#[test]
fn a_leak_stops_none_of_the_games_many_behaviours() {
    let pack = with_mod(&format!("local cache = {{}} {}", updating("table.insert(cache, buffer.create(4e6))")));
    let mut scene = String::from("entities.first.behaviours.guard = {}\n");
    for n in 0..300 {
        pack.write(&format!("scripts/s{n}.lua"), updating("self.hoard = { self.n }"));
        scene += &format!("entities.e{n}.behaviours.s{n} = {{}}\n");
    }
    pack.write("scenes/main.toml", scene);
    let mut play = pack.play();
    assert_stopped_alone(play.ticks(10), "not enough memory");
    assert_eq!(play.eval("for i = 0, 299 do assert(world.find(`e{i}`).n == game.tick) end return true"), "true");
}

const EXPLORE: &str = "local it = world.find('first') it.notes, ATLAS = table.create(99999, 1), table.create(99999, 1)
    for i = 1, 65536 do it.explored[i] = true end";
const EXPLORED: &str = "#world.find('first').explored, #world.find('first').notes, #ATLAS";

#[test]
fn a_leak_is_freed_and_the_games_fields_stay() {
    for leak in [
        "table.insert(self.frames, table.create(200000, 0))",
        "table.move(table.create(200000, 0), 1, 200000, #self.frames + 1, self.frames)",
        "self.more = self.more or {} table.insert(self.more, table.create(200000, 0))",
        "MORE = MORE or {} table.insert(MORE, table.create(200000, 0))",
    ] {
        let pack = with_mod(&updating(""));
        pack.write("mods/oops/scenes/main.toml", "entities.first.behaviours.trail = {}");
        let trail = format!("return {{ fields = {{ frames = {{}} }}, update = function(self) {leak} end }}");
        pack.write("mods/oops/scripts/trail.lua", trail);
        let mut play = pack.play();
        play.eval(EXPLORE);
        assert_stopped_alone(play.ticks(10), "not enough memory");
        assert_eq!(play.eval(EXPLORED), "65536, 99999, 99999");
        assert!(play.game.simulation().script_bytes() < 12 << 20, "{leak}");
    }
}

#[test]
fn a_behaviour_that_a_stopped_mod_extends_goes_on_without_it() {
    for (body, why) in [
        ("table.insert(self.frames, table.create(200000, 0))", "not enough memory"),
        ("while true do signal.send('firework') end", "too many signals"),
    ] {
        let pack = with_mod(&updating(""));
        let guard = format!(
            "local Guard, base = extend('guard') Guard.fields.frames = {{}}
            function Guard:update() base.update(self) {body} end return Guard"
        );
        pack.write("mods/oops/scripts/guard.lua", guard);
        let mut play = pack.play();
        play.eval(EXPLORE);
        assert_stopped_alone(play.ticks(10), why);
        assert_eq!(play.eval(EXPLORED), "65536, 99999, 99999");
        play.eval("game.save('s')");
        let mut loaded = Play::open(tallow::game::Options { load: Some("s".into()), ..pack.options() });
        assert_stopped_alone(loaded.ticks(10), why);
        pack.edit("mods/oops/scripts/guard.lua", body, "print('fixed')");
        assert_eq!(play.reload().ticks(1).clean().printed(), ["fixed"]);
    }
}

#[test]
fn endless_timers_on_the_games_entity_are_cancelled() {
    for callee in ["print", "'update'"] {
        let pack =
            with_mod(&updating(&format!("local it = world.find('first') while true do it:after(9, {callee}) end")));
        let mut play = pack.play();
        assert_stopped_alone(play.ticks(2), "too many tasks");
        assert!(pack.size_of_save(&mut play) < 30_000);
    }
}

#[test]
fn reloads_do_not_hide_a_leak() {
    let pack = with_mod(&updating("table.insert(self.hoard, buffer.create(3e6))"));
    let mut play = pack.play();
    for edit in 0..4 {
        pack.write("scripts/other.lua", format!("return {{ edit = {edit} }}"));
        play.reload().ticks(2);
    }
    assert_stopped_alone(&mut play, "not enough memory");
    assert_eq!(play.eval("#game.pack('oops').hoard"), "0");
}

#[test]
fn a_mod_cannot_take_all_the_particle_calls() {
    let pack = with_mod(&updating("while true do particles.clear() end"));
    pack.edit("scripts/guard.lua", "self.steps += 1", "particles.clear() self.steps += 1");
    assert_stopped_alone(pack.play().ticks(2), "too many particle calls");
}

#[test]
fn a_growing_trace_is_stopped_at_the_same_tick_after_a_load() {
    let pack = with_mod(&updating("print(string.rep('x', 5000 * self.n))"));
    let mut play = pack.play();
    play.ticks(30).eval("game.save('s')");
    let mut loaded = Play::open(tallow::game::Options { load: Some("s".into()), ..pack.options() });
    for play in [&mut play, &mut loaded] {
        assert_stopped_alone(play.ticks(30), "too much log text");
        assert_eq!(play.eval("game.pack('oops').n"), "44");
    }
}

#[test]
fn cameras_and_haze_are_charged_to_the_mod() {
    for (spawn, why) in [
        ("{ camera = { texture_size = { 2048, 2048 } } }", "cameras"),
        ("{ light = { range = 100, shadows = true, volume_radius = 5 } }", "volume_radius"),
    ] {
        let pack = with_mod(&updating(&format!("for i = 1, 500 do world.spawn({spawn}) end")));
        let mut play = pack.play();
        assert_stopped_alone(play.ticks(1), why);
        assert_eq!(play.eval("#world.query('camera') + #world.query('light')"), "0");
    }
}

#[test]
fn the_renderers_budget_names_the_mod_that_goes_short() {
    let spawn = "for i = 1, 20 do world.spawn({ camera = { texture_size = { 8, 8 } } }) end";
    let pack = with_mod(&updating(spawn));
    let mut play = pack.play();
    play.ticks(1).eval("world.spawn({ camera = {} }), world.spawn({ camera = { texture_size = { 8, 8 } } })");
    tallow::game::capture(&play.game, &mut Renderer::headless().unwrap(), UVec2::new(32, 24));
    play.one_diagnostic(&["only 16 cameras", "of the mod oops"]);
}

#[test]
fn cancelled_timers_take_no_memory() {
    let npc = "return { update = function(self) self:cancel('doze') self:after(120, 'doze') end, doze = print }";
    let pack = with_mod(&updating(""));
    pack.write("scripts/npc.lua", npc);
    let mut play = pack.play();
    play.eval(
        "for i = 1, 50 do world.spawn({ behaviours = { 'npc' } }) end world.find('first'):after(6, print, 'on time')",
    );
    assert_eq!(play.ticks(400).clean().printed(), ["on time"]);
    assert!(pack.size_of_save(&mut play) < 30_000);
}

#[test]
fn a_leak_into_the_games_own_table_is_taken_out_of_it() {
    let pack = with_mod(&updating("table.insert(require('bag').items, string.rep('x', 2 ^ 20) .. self.n)"));
    pack.write("scripts/bag.lua", "return { items = { 'key' } }");
    let mut play = pack.play();
    play.ticks(5).eval("table.insert(require('bag').items, 'map')");
    assert_stopped_alone(play.ticks(20), "memory");
    assert_eq!(play.eval("table.concat(require('bag').items, ' ')"), "\"key map\"");
}

#[test]
fn a_leak_in_a_listener_that_the_game_calls_is_the_mods() {
    let pack = with_mod(
        "local seen = {}
        table.insert(require('listeners'), function() table.insert(seen, string.rep('x', 2 ^ 20) .. #seen) end)
        return { fields = { n = 0 } }",
    );
    pack.write("scripts/listeners.lua", "return {}");
    pack.edit("scripts/guard.lua", "self.steps += 1", "self.steps += 1 for _, it in require('listeners') do it() end");
    assert_stopped_alone(pack.play().ticks(20), "memory");
}

#[test]
fn a_listener_that_hangs_is_withheld_until_it_is_fixed() {
    let pack = with_mod(
        "local function listen() while true do end end
        table.insert(require('listeners'), listen)
        return { fields = { n = 0 }, start = function() table.insert(require('listeners'), function() listen() end) end }",
    );
    pack.write("pack.toml", "name = 'game'\nscript_seconds = 0.2");
    pack.write("scripts/listeners.lua", "return {}");
    pack.edit("scripts/guard.lua", "self.steps += 1", "self.steps += 1 for _, it in require('listeners') do it() end");
    let mut play = pack.play();
    assert_stopped_alone(play.ticks(5), "endless loop");
    play.game.save("slot").unwrap();
    let mut play = Play::open(tallow::game::Options { load: Some("slot".to_owned()), ..pack.options() });
    play.ticks(1).diagnostics();
    pack.edit("mods/oops/scripts/main.lua", "while true do end", "print('heard')");
    assert_eq!(play.reload().ticks(1).clean().printed(), ["heard", "heard"]);
}

#[test]
fn a_flood_of_timers_is_stopped_and_cancelled() {
    let on_the_guard = "for i = 1, 10000 do world.find('first'):every(1, print) end";
    let doubling = "local function more() self:every(0.01, more) end more()";
    for body in [on_the_guard, doubling] {
        let pack = with_mod(&updating(body));
        pack.edit("pack.toml", "= 16", "= 128");
        let mut play = pack.play();
        assert_stopped_alone(play.ticks(20), "too many tasks");
        assert!(play.ticks(60).clean().printed().is_empty());
    }
}

#[test]
fn a_field_that_a_mods_listener_fills_keeps_what_the_game_put_there() {
    let pack = with_mod(
        "table.insert(require('listeners'), function(bag)
            for i = 1, 200 do table.insert(bag, string.rep('x', 2 ^ 16) .. #bag) end
        end)
        return { fields = { n = 0 } }",
    );
    pack.write("scripts/listeners.lua", "return {}");
    pack.edit("pack.toml", "= 16", "= 128");
    pack.edit("scripts/guard.lua", "explored = {}", "explored = { 'map', key = 'gold' }");
    let calls = "self.steps += 1 for _, it in require('listeners') do it(self.explored) end";
    pack.edit("scripts/guard.lua", "self.steps += 1", calls);
    let mut play = pack.play();
    assert_stopped_alone(play.ticks(15), "memory");
    assert_eq!(play.eval("local it = world.find('first').explored return #it, it[1], it.key"), r#"1, "map", "gold""#);
}
