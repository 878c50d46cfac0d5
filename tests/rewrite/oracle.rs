//! Generated tasks, run by the engine, must leave the same trace on each tick as real coroutines do.

use crate::common::{Pack, Play};
use crate::generate::program;

/// A few programs run far longer than the rest, and only repeat themselves.
const MAX_TICKS: usize = 100;

const SCRIPT: &str = "scripts/main.lua";

const AS_COROUTINE: &str = "function Program:start()
    local thread = coroutine.create(self.run)
    local _, awaited = assert(coroutine.resume(thread, self))
    for tick = 1, MAX_TICKS do
        if coroutine.status(thread) == 'dead' then break end
        print(`> {awaited or 'tick'}`)
        _, awaited = assert(coroutine.resume(thread, tick))
    end
end";

fn script(program: &str, start: &str) -> String {
    format!("local Program = {{}}\n{program}\n{start}\nreturn Program")
}

/// What happens in one tick.
#[derive(Default)]
struct Round {
    ping: bool,
    trace: Vec<String>,
}

fn rounds_of_coroutine(program: &str) -> Vec<Round> {
    let start = AS_COROUTINE.replace("MAX_TICKS", &MAX_TICKS.to_string());
    let pack = Pack::new(&[(SCRIPT, &script(program, &start))]);
    let mut rounds = vec![Round::default()];
    for line in pack.play().clean().printed() {
        match line.strip_prefix("> ") {
            Some(awaited) => rounds.push(Round { ping: awaited == "ping", trace: Vec::new() }),
            None => rounds.last_mut().unwrap().trace.push(line),
        }
    }
    rounds
}

/// Runs the programs as tasks, and calls `disturb` whenever one is waiting.
fn assert_same_traces(seeds: std::ops::Range<u64>, mut disturb: impl FnMut(&Pack, &mut Play, usize)) {
    let mut waits = 0;
    for seed in seeds.clone() {
        let program = program(seed);
        let rounds = rounds_of_coroutine(&program.coroutine);
        let pack = Pack::new(&[(SCRIPT, &script(&program.tasks, "function Program:start() self:run() end"))]);
        let mut play = pack.play();
        for (tick, round) in rounds.iter().enumerate() {
            if tick > 0 {
                disturb(&pack, &mut play, tick);
                if round.ping {
                    play.eval(&format!("signal.send('ping', {tick})"));
                }
                play.ticks(1);
            }
            assert_eq!((play.problems(), play.printed()), (vec![], round.trace.clone()), "seed {seed}, tick {tick}");
        }
        waits += rounds.len() - 1;
    }
    assert!(waits > 5 * seeds.count(), "the programs waited only {waits} times");
}

#[test]
fn tasks_match_coroutines_with_a_save_and_load_at_every_wait() {
    assert_same_traces(0..30, |pack, play, tick| {
        let hash = play.hash();
        play.game.save("slot").unwrap();
        // A new game has nothing of the old one but the file.
        if tick % 8 == 1 {
            *play = pack.play();
        }
        play.ticks(1).clean().printed();
        play.game.load("slot").unwrap();
        assert_eq!(play.hash(), hash);
    });
}

#[test]
fn tasks_match_coroutines_while_edits_renumber_their_waits() {
    let (plain, edited) = ("local box =", "if ticks == nil then wait('never') end local  box =");
    assert_same_traces(1000..1008, |pack, play, tick| {
        match tick % 6 {
            1 => pack.edit(SCRIPT, plain, edited),
            4 => pack.edit(SCRIPT, edited, plain),
            _ => return,
        }
        play.reload();
    });
}
