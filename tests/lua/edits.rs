//! What an edit of a script does to Lua's state, live and between a save and its load.

use tallow::game::Options;

use crate::common::{Pack, Play, assert_says};
use crate::lua::disturb::with_main;

const MAIN: &str = "scripts/main.lua";

/// Plays so many ticks, edits, and gives the game as it goes on: live, and loaded from a save made before the edit.
fn edited(pack: &Pack, ticks: u64, edit: impl FnOnce()) -> [Play; 2] {
    let mut live = pack.play();
    live.ticks(ticks).clean().game.save("slot").unwrap();
    live.printed();
    edit();
    live.reload();
    [live, Play::open(Options { load: Some("slot".to_owned()), ..pack.options() })]
}

/// Asserts what the tick after these edits of `main.lua` prints, both ways.
#[track_caller]
fn assert_edit(text: &str, edits: &[(&str, &str)], expected: &str) {
    let pack = with_main(text);
    for mut play in edited(&pack, 2, || edits.iter().for_each(|(old, new)| pack.edit(MAIN, old, new))) {
        assert_eq!(play.ticks(1).clean().printed(), [expected]);
    }
}

#[test]
fn live_objects_and_stored_callbacks_take_edited_code() {
    let text = "local Dog, RATE = {}, math.abs(2) Dog.__index = Dog
        function Dog:speak() return 'woof' end
        function Main:start()
            local calls = 0
            self.dog, self.method = setmetatable({}, Dog), Dog.speak
            self.callback = function() calls += RATE return `old {calls}` end
        end
        function Main:update() print(self.dog:speak(), self.method(), self.callback()) end";
    assert_edit(text, &[("woof", "arf"), ("old", "new"), ("abs(2)", "abs(10)")], "arf\tarf\tnew 14");
    assert_edit(text, &[("calls", "count"), ("Dog", "Hound")], "woof\twoof\told 6");
}

#[test]
fn what_play_changed_stays_and_the_rest_follows_the_file() {
    let text = "local config, score, lives = { speed = 1, volume = 1, gone = 1 }, 0, 3
        best, limit = 0, 5
        function Main:start() config.volume, config.extra, score, best = 7, 8, 9, 10 end
        function Main:hurt() lives -= 1 end
        function Main:update() print(config.speed, config.volume, config.gone, config.extra, score, lives, best, limit) end";
    let edits = [("speed = 1, volume = 1, gone = 1 }, 0, 3", "speed = 2, volume = 2 }, 1, 4"), ("0, 5", "1, 6")];
    assert_edit(text, &edits, "2\t7\tnil\t8\t9\t4\t10\t6");
    assert_edit(text, &[("score", "points"), ("config", "options")], "1\t7\t1\t8\t9\t3\t10\t5");
}

#[test]
fn a_held_constant_stays_itself_as_lists_shift_and_aliases_change() {
    let text = "local States = { idle = {}, run = {} }
        local first = States.idle
        Main.default = States.idle
        local ITEMS = { { name = 'sword', cost = 1 }, { name = 'shield', cost = 2 } }
        function Main:start() self.state, self.item = first, ITEMS[2] end
        function Main:update() print(self.state == States.idle, self.item.name, self.item.cost, table.find(ITEMS, self.item)) end";
    assert_edit(
        text,
        &[("= States.idle\n", "= States.run\n"), ("{ { name", "{ { name = 'bow' }, { name"), ("= 2", "= 5")],
        "true\tshield\t5\t3",
    );
    assert_edit(text, &[(", { name = 'shield', cost = 2 }", "")], "true\tshield\t2\tnil");
}

#[test]
fn what_a_top_level_registers_is_replaced_and_what_play_added_stays() {
    let pack = with_main(
        "local events = require('events')
        events.on(function() return 'a' end)
        function Main:start() events.on(function() return 'played' end) end
        function Main:update() print(events.fire()) end",
    );
    let events = "local all, M = {}, {} function M.on(it) table.insert(all, it) end
        function M.fire() local said = {} for i, it in all do said[i] = it() end return table.concat(said, ' ') end return M";
    pack.write("scripts/events.lua", events);
    for mut play in edited(&pack, 1, || pack.edit(MAIN, "'a' end)", "'A' end) events.on(function() return 'b' end)")) {
        assert_eq!(play.ticks(1).clean().printed(), ["A b played"]);
    }
    for mut play in edited(&pack, 1, || pack.edit(MAIN, "events.on(function() return 'A' end)", "")) {
        assert_eq!(play.ticks(1).clean().printed(), ["b played"]);
    }
}

#[test]
fn what_play_took_from_a_list_stays_out() {
    let text = "local deck = { 'a', 'b', 'c' }
        function Main:start() table.remove(deck, 1) table.insert(deck, 'p') table.insert(deck, 'q') end
        function Main:update() print(table.concat(deck)) end";
    assert_edit(text, &[("'b', 'c'", "'c', 'd', 'e'")], "cdepq");
}

#[test]
fn code_with_no_match_goes_on_as_it_was() {
    let text = "local Old = { sound = 'moo' } Old.__index = Old function Old:speak() return self.sound end
        local function helper() return 'helped' end
        function Main:start() self.cow, self.helper = setmetatable({}, Old), helper end
        function Main:update() print(self.cow:speak(), self.helper()) end";
    let pack = with_main(text);
    let rest = "return { update = function(self) print(self.cow:speak(), self.helper()) end }";
    for mut play in edited(&pack, 1, || pack.write(MAIN, rest)) {
        play.game.save("again").and_then(|()| play.game.load("again")).unwrap();
        assert_eq!(play.ticks(1).clean().printed(), ["moo\thelped"]);
    }
}

#[test]
fn a_closure_that_needs_a_variable_it_did_not_keep_says_so() {
    let pack = with_main("function Main:start() local word = tostring(1) self.f = function() print('old') end end");
    for mut play in edited(&pack, 1, || pack.edit(MAIN, "'old'", "word")) {
        play.one_diagnostic(&["warning", "main.lua:2", "keeps its old code", "`word`"]).eval("game.pack('game').f()");
        assert_eq!(play.printed(), ["old"]);
    }
}

#[test]
fn a_coroutine_inside_edited_code_goes_on_as_it_was_and_calls_the_new() {
    let text = "local function word() return 'one' end
        local function lines() for line = 1, 9 do coroutine.yield(`old {line} {word()}`) end end
        function Main:start() self.next = coroutine.wrap(lines) end
        function Main:update() print(self.next(), coroutine.wrap(lines)()) end";
    assert_edit(text, &[("old", "new"), ("one", "two")], "old 3 two\tnew 1 two");
}

#[test]
fn a_task_goes_on_when_its_locals_are_renamed_or_edited() {
    let text = "function Main:start()
            local pause, laps = ticks(1), 0
            for lap, name in { 'a', 'b', 'c', 'd' } do
                local spare = lap * 10
                wait(pause)
                laps += 1
                print(name, laps)
            end
        end";
    assert_edit(text, &[("pause", "delay"), ("laps", "count"), ("lap", "round"), ("name", "word")], "c\t3");
    assert_edit(text, &[("print(name, laps)", "print(spare, bonus)"), ("for lap", "local bonus = 5 for lap")], "30\t5");
}

#[test]
fn a_task_within_an_expression_or_a_pcall_takes_edits() {
    let text = "function Main:start()
            while true do
                print('outer', pcall(function() return tostring(game.tick) .. select('#', wait()) .. 'inner' end))
            end
        end";
    assert_edit(text, &[("'inner'", "'edited'"), ("end))", "end), 'more')")], "outer\ttrue\tmore");
    assert_edit(text, &[("'inner'", "'edited'")], "outer\ttrue\t20edited");
}

#[test]
fn a_task_with_no_match_starts_over_live_and_goes_on_in_its_old_code_after_a_load() {
    let pack = with_main("function Main:start() print('start') wait(ticks(3)) print('old') end");
    let edit = || {
        pack.edit(MAIN, "print('start') wait(ticks(3)) print('old')", "local a = tostring(1) wait(ticks(3)) print(a)")
    };
    let [mut live, mut loaded] = edited(&pack, 1, edit);
    assert_eq!(live.one_diagnostic(&["Main:start", "starts over", "`a`"]).ticks(3).printed(), ["1"]);
    assert_eq!(loaded.one_diagnostic(&["Main:start", "goes on in its old code", "`a`"]).ticks(3).printed(), ["old"]);
}

#[test]
fn a_mods_objects_and_variables_wait_for_it_through_saves() {
    let pack = with_main("");
    let script = "local Timer, count = {}, 0 Timer.__index = Timer
        function Timer:left() count += 1 return `{self.n} {count} old` end
        return { start = function() game.pack('game').timer = setmetatable({ n = 3 }, Timer) end }";
    pack.write("mods/m/pack.toml", "name = 'm'");
    pack.write("mods/m/scripts/main.lua", script);
    let mut play = pack.play();
    let left = "game.pack('game').timer:left()";
    assert_eq!(play.eval(left), "\"3 1 old\"");
    std::fs::rename(pack.root().join("mods"), pack.beside("mods")).unwrap();
    play.reload().game.save("slot").unwrap();
    let mut play = Play::open(Options { load: Some("slot".to_owned()), ..pack.options() });
    assert_eq!(play.eval(left), "\"3 2 old\"");
    std::fs::rename(pack.beside("mods"), pack.root().join("mods")).unwrap();
    pack.edit("mods/m/scripts/main.lua", "old", "new");
    assert_eq!(play.reload().clean().eval(left), "\"3 3 new\"");
}

#[test]
fn a_local_that_is_commented_out_and_put_back_keeps_its_value() {
    let pack = with_main("local gold = 0 function Main:earn() gold += 5 return gold end");
    let mut play = pack.play();
    play.eval("game.pack('game'):earn()");
    for (old, new) in [("local gold", "-- local gold"), ("-- local gold", "local gold")] {
        pack.edit(MAIN, old, new);
        play.reload().clean();
    }
    assert_eq!(play.eval("game.pack('game'):earn()"), "10");
}

#[test]
fn an_edit_that_breaks_a_script_which_requires_it_is_held_back() {
    let pack = with_main("local size = require('config').size + 0 function Main:update() print(size) end");
    pack.write("scripts/config.lua", "return { size = 1 }");
    let mut play = pack.play();
    pack.write("scripts/config.lua", "return { width = 2 }");
    assert_eq!(play.reload().one_diagnostic(&["main.lua:2", "arithmetic"]).ticks(1).printed(), ["1"]);
    pack.edit(MAIN, ".size", ".width");
    assert_eq!(play.reload().clean().ticks(1).printed(), ["2"]);
}

#[test]
fn a_task_of_format_1_goes_on_after_a_local_is_renamed() {
    let pack = Pack::new(&[]);
    for path in ["pack.toml", "components/purse.toml", "scenes/main.toml", "scripts/keeper.lua", "kept.save"] {
        pack.write(path, std::fs::read(crate::common::in_repository("tests/format1").join(path)).unwrap());
    }
    for (old, new) in [("song", "tune"), ("for verse", "for line"), ("{verse}", "{line}")] {
        pack.edit("scripts/keeper.lua", old, new);
    }
    let mut play = Play::open(Options { load: Some("kept".to_owned()), saves: Some(pack.root()), ..pack.options() });
    assert_says(&play.ticks(50).clean().printed().join("\n"), &["verse 2 of dusk\t60", "verse 3 of dusk\t90"]);
}

#[test]
fn a_list_that_play_has_rearranged_gains_what_an_edit_adds() {
    let text = "local timers = {}
        local function add(name) table.insert(timers, { name = name, call = function() return name end, 1, 2, 3 }) end
        --[[first]] add('a') add('b') add('c') --[[last]]
        local function take(at) timers[at] = timers[#timers] table.remove(timers) end
        function Main:start() PLAY end
        function Main:update()
            local names = {}
            for at = 1, #timers do names[at] = timers[at].call() end
            table.sort(names) print(table.concat(names))
        end";
    for (play, expected) in [("take(1) add('p')", "bcnp"), ("take(1)", "bcn"), ("take(3) take(1) add('p')", "bnp")] {
        for place in ["--[[first]]", "--[[last]]"] {
            assert_edit(&text.replace("PLAY", play), &[(place, "add('n')")], expected);
        }
    }
}

#[test]
fn a_long_list_that_play_has_shortened_gets_no_hole_from_an_edit() {
    let text = "local deck = {} for card = 1, 2000 do deck[card] = card end
        function Main:start() table.remove(deck) end
        function Main:update() print(#deck, deck[1999], deck[2000]) end";
    assert_edit(text, &[("1, 2000", "1, 2001")], "2000\t1999\t2001");
}
