//! The target of `tools/fuzz saves`, for libFuzzer. Whatever a save holds, it is refused or the game plays on.
//!
//! An input is one byte that names a part of a save of `stage/`, and then the bytes to put there. The checksum and the
//! solver's seal are made right, as a forger would make them.
#![no_main]

#[allow(dead_code, reason = "replays are not fuzzed here")]
mod layout;

use std::cell::RefCell;
use std::path::Path;
use std::{env, fs};

use tallow::game::{Entry, Game, Layout, Options};
use tallow::input::Input;

const LUA: u8 = 0;
const SOLVER: u8 = 1;
const REST: u8 = 2;

struct Target {
    game: Game,
    saves: tempfile::TempDir,
    name: String,
    state: layout::State,
}

impl Target {
    fn new() -> Target {
        let saves = tempfile::tempdir().unwrap();
        let game = Some(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fuzz/stage"));
        let layout = Layout { game, ..Layout::default() };
        let mut game =
            Game::open(Options { layout, saves: Some(saves.path().to_owned()), ..Options::default() }).unwrap();
        (0..12).for_each(|_| game.tick(Input::default()));
        game.save("start").unwrap();
        let (name, state) = layout::read_save(&fs::read(saves.path().join("start.save")).unwrap());
        Target { game, saves, name, state }
    }

    fn write_seeds(&self, folder: &Path) {
        let mut rest = layout::State { lua: Vec::new(), ..self.state.clone() };
        let solver = std::mem::take(rest.solver());
        for (part, bytes) in [(LUA, &self.state.lua), (SOLVER, &solver), (REST, &layout::encode(&rest))] {
            fs::write(folder.join(format!("seed{part}")), [&[part], &bytes[..]].concat()).unwrap();
        }
    }

    fn try_input(&mut self, part: u8, bytes: &[u8]) -> Option<()> {
        let mut state = self.state.clone();
        match part % 3 {
            LUA => state.lua = bytes.to_vec(),
            SOLVER => *state.solver() = bytes.to_vec(),
            _ => {
                let solver = std::mem::take(state.solver());
                state = layout::State { lua: state.lua, ..postcard::from_bytes(bytes).ok()? };
                *state.solver() = solver;
            }
        }
        state.fingerprint ^= u64::from(part / 3 % 2);
        state.seal_solver();
        fs::write(self.saves.path().join("given.save"), layout::save_of(&layout::encode(&(&self.name, state))))
            .unwrap();
        self.game.load("given").ok()?;
        (0..3).for_each(|_| self.game.tick(Input::default()));
        self.game.simulation().hash();
        for entry in self.game.log.take() {
            assert!(
                !matches!(&entry, Entry::Diagnostic(diagnostic) if diagnostic.message.contains("<engine>")),
                "{entry:?}"
            );
        }
        Some(())
    }
}

thread_local!(static TARGET: RefCell<Target> = RefCell::new(Target::new()));

libfuzzer_sys::fuzz_target!(
    init: TARGET.with_borrow(|target| env::var_os("TALLOW_CORPUS").inspect(|folder| target.write_seeds(folder.as_ref()))),
    |input: &[u8]| {
        if let Some((part, bytes)) = input.split_first() {
            TARGET.with_borrow_mut(|target| target.try_input(*part, bytes));
        }
    }
);
