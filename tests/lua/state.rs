//! Each kind of Lua's state survives a save, a rewind and a reload, with nothing declared.

use std::fs;

use tallow::game::Options;

use crate::common::{Pack, Play, Ran, in_repository, tallow};
use crate::lua::disturb::{Disturbance, assert_survives, assert_undisturbed, with_main};

#[test]
fn constant_tables_keep_their_identity_and_files_keep_their_locals() {
    let pack = with_main(
        "local ids = require('ids')
        local IDLE, CHASE = { speed = 0 }, { speed = 3 }
        local Stack = {} Stack.__index = Stack
        function Stack:push(item) table.insert(self.items, item) end
        local bag, stats, steps = setmetatable({ items = {} }, Stack), { kills = 0 }, 0
        local bytes = buffer.create(1)
        function Main:start() self.state = CHASE end
        function Main:update()
            bag:push(1) stats.kills += 1 Main.calls = (Main.calls or 0) + 1 score = (score or 0) + 2
            buffer.writeu8(bytes, 0, buffer.readu8(bytes, 0) + 3)
            if self.state == CHASE and self.state ~= IDLE then steps += 1 end
            print(steps, ids.next(), #bag.items, stats.kills, self.calls, score, buffer.readu8(bytes, 0))
        end",
    );
    pack.write(
        "scripts/ids.lua",
        "local function counter() local n = 0 return function() n += 1 return n end end return { next = counter() }",
    );
    assert_survives(&pack, 3, &["1\t1\t1\t1\t1\t2\t3", "2\t2\t2\t2\t2\t4\t6", "3\t3\t3\t3\t3\t6\t9"]);
}

#[test]
fn an_object_as_a_default_is_copied_for_each_entity_and_its_class_is_not() {
    let pack = with_main("function Main:start() for _ = 1, 2 do world.spawn({ behaviours = { 'mover' } }) end end");
    let mover = "local Point = require('point')
        return { fields = { at = Point.new(1), kind = Point }, update = function(self) print(self.at:step(), self.kind == Point) end }";
    pack.write("scripts/mover.lua", mover);
    let point = "local P = {} P.__index = P function P.new(x) return setmetatable({ x = x }, P) end
        function P:step() self.x += 1 return self.x end return P";
    pack.write("scripts/point.lua", point);
    assert_survives(&pack, 2, &["2\ttrue", "2\ttrue", "3\ttrue", "3\ttrue"]);
}

#[test]
fn a_closure_keeps_its_variable_across_a_wait() {
    let pack = with_main(
        "function Main:start()
            local hits, listeners = 0, {}
            table.insert(listeners, function() hits += 1 end)
            listeners[1]() wait() listeners[1]() wait() listeners[1]()
            print(hits)
        end",
    );
    assert_survives(&pack, 2, &["3"]);
}

#[test]
fn coroutines_of_every_status_go_on_as_they_were() {
    let pack = with_main(
        "local function dive(depth) if depth == 0 then return coroutine.yield('deep') end return dive(depth - 1) + 1 end
        local at_load = coroutine.wrap(function() local n = 0 while true do n += 1 coroutine.yield(n) end end)
        at_load()
        function Main:start()
            self.new, self.deep, self.failed = coroutine.create(print), coroutine.create(dive), coroutine.create(error)
            coroutine.resume(self.deep, 5000)
            coroutine.resume(self.failed, 'why')
            self.words, self.codes = string.gmatch('a b c', '%a'), { utf8.codes('é') }
            wait() print(at_load(), self.words())
            wait() print(at_load(), self.words(), self.codes[1](self.codes[2], 0))
            print(coroutine.resume(self.deep, 1))
            print(coroutine.status(self.new), coroutine.status(self.deep), coroutine.close(self.failed))
        end",
    );
    assert_survives(&pack, 2, &["2\ta", "3\tb\t1\t233", "true\t5001", "suspended\tdead\tfalse\twhy"]);
}

#[test]
fn a_waiting_loop_sees_what_an_ordinary_one_would() {
    let pack = with_main(
        "function Main:start()
            local queue, foes = { 'a', 'b' }, { x = 1, y = 1, z = 1 }
            for _, job in ipairs(queue) do
                print(job)
                if job == 'a' then table.insert(queue, 'c') end
                wait()
            end
            for name, life in pairs(foes) do print(name, life) foes.y, foes.z = nil, 2 wait() end
        end",
    );
    assert_survives(&pack, 5, &["a", "b", "c", "x\t1", "z\t2"]);
}

#[test]
fn wait_stands_anywhere_and_timers_take_functions() {
    let pack = with_main(
        "local pause = wait
        local function hidden(call) call() return 'deep' end
        function Main:start()
            local hits = 0
            self:every(ticks(1), function() hits += 1 end)
            self:after(ticks(1), function(self, word) print(self.alive, word) end, 'self')
            self:after(ticks(1), print, 'plain')
            self:after(ticks(2), signal.send, 'go', 7)
            print(10 + wait('go'), pcall(wait, ticks(1)))
            print(wait((function() pause() return 'anonymous' end)()), hidden(wait))
            print(pcall(function() wait({}) end))
            print(hits)
        end",
    );
    let refusal = "false\twait: expected seconds, ticks(n), a signal's name or a task, got table: 2";
    assert_survives(&pack, 5, &["true\tself", "plain", "17\ttrue", "anonymous\tdeep", refusal, "5"]);
}

#[test]
fn tasks_can_start_one_another_far_deeper_than_c_calls_go() {
    let text = "local function dive(depth) if depth == 0 then wait() return 0 end return wait(dive(depth - 1)) + 1 end
        function Main:start() print(wait(dive(900))) print(pcall(dive, 2000)) end";
    let mut play = with_main(text).play();
    let refusal = "false\tstack overflow: tasks start one another over 1000 deep";
    assert_eq!(play.ticks(20).clean().printed(), ["900", refusal]);
}

#[test]
fn functions_that_load_made_survive_too() {
    let pack = with_main(
        "function Main:start()
            self.count = load('local n = 0 return function() n += step return n end', 'x', 't', { step = 2 })()
            self.shared = loadstring('made = (made or 0) + 1 return made')
        end
        function Main:update() print(self.count(), self.shared(), made) end",
    );
    assert_survives(&pack, 2, &["2\t1\t1", "4\t2\t2"]);
}

#[test]
fn weak_entries_go_on_the_same_tick_whatever_the_collector_does() {
    let pack = with_main(
        "local keys, values = setmetatable({}, { __mode = 'k' }), setmetatable({}, { __mode = 'v' })
        local function count(map) local n = 0 for _ in map do n += 1 end return n end
        function Main:start()
            wait()
            local own, gone = {}, world.spawn({})
            self.kept = {}
            keys[self.kept], keys[own], keys[gone], keys[self] = {}, { own }, 1, 1
            values.kept, values.held, values.lost, values.text = self.kept, keys[self.kept], {}, 'text'
            gone:despawn()
        end
        function Main:update() if game.tick >= 60 then print(count(keys), count(values)) end end",
    );
    let run = assert_undisturbed(&pack, 61, &[Disturbance::Garbage, Disturbance::Rewind]);
    assert_eq!(run.printed.concat(), ["4\t4", "2\t3"]);
}

#[test]
fn a_report_reproduces_an_error_among_objects_and_coroutines() {
    let pack = with_main(
        "local P = {} P.__index = P
        function P:step() self.x += self.next() end
        function Main:start()
            self.p = setmetatable({ x = 0, next = coroutine.wrap(function() for n = 1, 999 do coroutine.yield(n) end end) }, P)
        end
        function Main:update() self.p:step() if game.tick == 200 then error(`my real bug {self.p.x}`) end end",
    );
    let first = pack.tallow("run", &["--headless", "--ticks", "201"]).exits(1).stderr;
    let command = first.lines().find_map(|line| line.split_once("again: tallow ")).unwrap().1;
    let mut again = tallow();
    again.args(command.split(' ').map(|word| word.trim_matches('\'')));
    assert!(Ran::of(again).exits(1).stderr.lines().next().unwrap().ends_with("my real bug 20100"));
}

#[test]
fn a_large_constant_table_adds_under_a_kilobyte_to_a_save() {
    let size = |data: &str| {
        let pack = with_main(
            "local data = require('data')
            function Main:start() self.all, self.row = data, data.rows[2] wait(1) print(#data.rows, self.row[1]) end",
        );
        pack.write("scripts/data.lua", data);
        pack.play().clean().game.save("slot").unwrap();
        let mut play = Play::open(Options { load: Some("slot".to_owned()), ..pack.options() });
        (fs::metadata(pack.beside("saves/slot.save")).unwrap().len(), play.ticks(60).clean().printed().remove(0))
    };
    let (small, _) = size("return { rows = { { 1 }, { 2 } } }");
    let computed = size("local rows = { { 1 }, { 2 } } for i = 3, 100000 do rows[i] = i end return { rows = rows }");
    let written =
        size(&format!("return {{ rows = {{ {{ 1 }}, {{ 2 }}, {} }}, get = function() end }}", "7,".repeat(99_998)));
    for (large, printed) in [computed, written] {
        assert!(large < small + 1000 && printed == "100000\t2", "{small} bytes, then {large}: {printed}");
    }
}

#[test]
fn texts_that_nothing_needs_are_let_go() {
    let pack = with_main(
        "function Main:update() for n = 1, 10 do self.last = load(`return {game.tick}, {n} --{string.rep('x', 9)}`) end end",
    );
    let mut play = Play::open(Options { history: false, ..pack.options() });
    let before = play.ticks(40).clean().game.simulation().script_bytes();
    let least = (0..30).map(|_| play.ticks(10).game.simulation().script_bytes()).skip(20).min().unwrap();
    assert!(least < before + 600_000, "{before} bytes, then {least}");
}

/// Never write this save again. A coroutine in it goes on only if Luau and the rewriter still compile its functions
/// to the same code, so if this fails after an upgrade, players would lose theirs.
#[test]
fn a_save_of_format_2_opens_whole() {
    let folder = in_repository("tests/format2");
    let mut options = Options { load: Some("kept".to_owned()), saves: Some(folder.clone()), ..Options::default() };
    options.layout.game = Some(folder);
    let mut loaded = Play::open(options.clone());
    let scratch = Pack::new(&[]);
    let mut unbroken = Play::open(Options { load: None, saves: Some(scratch.beside("saves")), ..options });
    unbroken.ticks(loaded.tick()).printed();
    let printed = loaded.ticks(12).clean().printed();
    assert_eq!((printed.len(), &printed), (15, &unbroken.ticks(12).clean().printed()));
}
