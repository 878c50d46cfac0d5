//! Plays a pack unbroken, and then again with something done to it after every tick that should change nothing.

use std::fs;

use tallow::game::Options;

use crate::common::{Pack, Play};

#[derive(Clone, Copy, Debug)]
pub enum Disturbance {
    /// Lua makes enough garbage to take the collector on by a varying amount.
    Garbage,
    /// The game is saved and loaded, now and then in a new game that has nothing of the old one but the file.
    Load,
    /// The game goes back a few ticks and on again, from a snapshot with all that the scripts have made by then.
    Rewind,
    /// Every script gets a comment as its first line.
    Comment,
    /// In `main.lua`, the first text and the second take each other's place in turn. This may change the hash.
    Edit(&'static str, &'static str),
}

pub const ALL: [Disturbance; 4] = [Disturbance::Garbage, Disturbance::Load, Disturbance::Rewind, Disturbance::Comment];

/// For the start, and for each tick.
#[derive(Default)]
pub struct Run {
    pub printed: Vec<Vec<String>>,
    hashes: Vec<u64>,
}

fn disturb(pack: &Pack, play: &mut Play, disturbance: Disturbance) {
    let tick = play.tick();
    match disturbance {
        Disturbance::Garbage => _ = play.eval(&format!("for i = 1, {} do local _ = {{ i }} end", tick % 7 * 3000)),
        Disturbance::Load => {
            play.game.save("slot").unwrap();
            match tick % 8 {
                1 => *play = Play::open(Options { load: Some("slot".to_owned()), ..pack.options() }),
                _ => play.ticks(1).game.load("slot").unwrap(),
            }
        }
        Disturbance::Rewind => {
            // The history starts afresh with a snapshot at a load.
            if tick % 5 == 1 {
                play.game.save("slot").and_then(|()| play.game.load("slot")).unwrap();
            }
            play.game.seek(tick.saturating_sub(3));
            play.game.seek(tick);
        }
        Disturbance::Comment => {
            let scripts = fs::read_dir(pack.root().join("scripts")).unwrap().map(|entry| entry.unwrap().path());
            for path in scripts.filter(|path| path.is_file()) {
                fs::write(&path, format!("-- {tick}\n{}", fs::read_to_string(&path).unwrap())).unwrap();
            }
            play.reload();
        }
        Disturbance::Edit(first, second) => {
            let is_edited = fs::read_to_string(pack.root().join("scripts/main.lua")).unwrap().contains(second);
            pack.edit(
                "scripts/main.lua",
                if is_edited { second } else { first },
                if is_edited { first } else { second },
            );
            play.reload();
        }
    }
    play.clean().printed();
}

fn run(pack: &Pack, ticks: u64, disturbance: Option<Disturbance>) -> Run {
    let (mut play, mut run) = (pack.play(), Run::default());
    for tick in 0..=ticks {
        run.printed.push(play.ticks(tick.min(1)).clean().printed());
        disturbance.inspect(|disturbance| disturb(pack, &mut play, *disturbance));
        run.hashes.push(play.hash());
    }
    run
}

/// Returns the unbroken run.
#[track_caller]
pub fn assert_undisturbed(pack: &Pack, ticks: u64, disturbances: &[Disturbance]) -> Run {
    let unbroken = run(pack, ticks, None);
    for disturbance in disturbances {
        let disturbed = run(pack, ticks, Some(*disturbance));
        for tick in 0..=ticks as usize {
            assert_eq!(disturbed.printed[tick], unbroken.printed[tick], "{disturbance:?}, tick {tick}");
            let is_same = disturbed.hashes[tick] == unbroken.hashes[tick];
            assert!(is_same || matches!(disturbance, Disturbance::Edit(..)), "the hash, {disturbance:?}, tick {tick}");
        }
    }
    unbroken
}

/// A game whose `main.lua` is this text, with `Main` declared before it and returned after.
pub fn with_main(text: &str) -> Pack {
    Pack::new(&[("scripts/main.lua", &format!("local Main = {{}}\n{text}\nreturn Main"))])
}

/// Asserts that so many ticks print these lines, whatever is done in between.
#[track_caller]
pub fn assert_survives(pack: &Pack, ticks: u64, expected: &[&str]) {
    assert_eq!(assert_undisturbed(pack, ticks, &ALL).printed.concat(), expected);
}
