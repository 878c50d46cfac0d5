//! Generated programs must leave the trace that Luau leaves without the rewriter, whatever is done to the game.

use std::cell::RefCell;
use std::rc::Rc;

use mlua::Lua;

use crate::common::Pack;
use crate::lua::disturb::{Disturbance, Run, assert_undisturbed};
use crate::lua::generate::{CLASSES, program};

/// A few programs run far longer than the rest, and only repeat themselves.
const MAX_TICKS: usize = 24;

const AS_COROUTINE: &str = "local thread = coroutine.create(Program.run)
    local _, awaited = assert(coroutine.resume(thread, Program))
    for tick = 1, ... do
        if coroutine.status(thread) == 'dead' then break end
        print(`> {awaited or 'tick'}`)
        _, awaited = assert(coroutine.resume(thread, tick))
    end";

/// What happens in one tick.
#[derive(Default)]
struct Round {
    ping: bool,
    trace: Vec<String>,
}

fn rounds_in_plain_luau(program: &str) -> mlua::Result<Vec<Round>> {
    let (lua, rounds) = (Lua::new(), Rc::new(RefCell::new(vec![Round::default()])));
    let noted = rounds.clone();
    let note = lua.create_function(move |_, line: String| {
        match line.strip_prefix("> ") {
            Some(awaited) => noted.borrow_mut().push(Round { ping: awaited == "ping", trace: Vec::new() }),
            None => noted.borrow_mut().last_mut().unwrap().trace.push(line),
        }
        Ok(())
    })?;
    let setup = "local note, classes = ...
        function require() return classes() end
        function print(...)
            local words = table.pack(...)
            for index = 1, words.n do words[index] = tostring(words[index]) end
            note(table.concat(words, '\\t'))
        end";
    lua.load(setup).call::<()>((note, lua.load(CLASSES).into_function()?))?;
    lua.load(format!("local Program = {{}}\n{program}\n{AS_COROUTINE}")).call::<()>(MAX_TICKS)?;
    Ok(rounds.take())
}

/// With `TALLOW_LUA_SEEDS=1000`, so many seeds run.
fn assert_same_traces(seeds: std::ops::Range<u64>, disturbances: &[Disturbance]) {
    let count = std::env::var("TALLOW_LUA_SEEDS").map_or(seeds.end - seeds.start, |count| count.parse().unwrap());
    let mut waits = 0;
    for seed in seeds.start..seeds.start + count {
        let program = program(seed);
        let rounds = rounds_in_plain_luau(&program.coroutine).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        let pings = Vec::from_iter(rounds.iter().map(|round| round.ping.to_string())).join(", ");
        let script = format!(
            "local Program = {{}}\n{}\nfunction Program:start() self:run() end
            function Program:update() if ({{ {pings} }})[game.tick + 1] then signal.send('ping', game.tick) end end
            return Program",
            program.tasks
        );
        let pack = Pack::new(&[("scripts/main.lua", &script), ("scripts/classes.lua", CLASSES)]);
        println!("seed {seed}");
        let Run { printed, .. } = assert_undisturbed(&pack, rounds.len() as u64 - 1, disturbances);
        let defined = |lines: &[String]| Vec::from_iter(lines.iter().filter(|line| !line.starts_with('~')).cloned());
        for (tick, (lines, round)) in printed.iter().zip(&rounds).enumerate() {
            assert_eq!(defined(lines), defined(&round.trace), "seed {seed}, tick {tick}");
        }
        waits += rounds.len() as u64 - 1;
    }
    assert!(waits > 5 * count, "the programs waited only {waits} times");
}

#[test]
fn programs_match_plain_luau_whatever_the_collector_does() {
    assert_same_traces(0..20, &[Disturbance::Garbage]);
}

#[test]
fn programs_match_plain_luau_with_a_save_and_load_at_every_tick() {
    assert_same_traces(1000..1006, &[Disturbance::Load]);
}

#[test]
fn programs_match_plain_luau_when_rewound() {
    assert_same_traces(2000..2010, &[Disturbance::Rewind]);
}

#[test]
fn programs_match_plain_luau_when_reloaded_with_a_comment() {
    assert_same_traces(3000..3004, &[Disturbance::Comment]);
}

#[test]
fn programs_match_plain_luau_while_edits_move_their_waits() {
    assert_same_traces(
        4000..4004,
        &[Disturbance::Edit("local box =", "local spare = 1 if ticks == nil then wait('never') end local  box =")],
    );
}
