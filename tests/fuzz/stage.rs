//! The game in `stage/`, which has a little of everything, and what must hold of it whatever was done to it.

use std::fs;

use tallow::game::{Entry, Game, Layout, Options};

use crate::common::{Play, in_repository};
use crate::layout::{self, State};

/// Names that mean something on the stage, and a few that are trouble anywhere.
#[rustfmt::skip]
pub const WORDS: [&str; 48] = [
    "", " ", "é", "\0", ".", "..", "/", "../x", "a.b", "#", "#loot", "!remove", "%s", "main", "scenes/main",
    "prefabs/crate", "crate", "floor", "keeper", "keeper/lamp", "actor", "other", "tick", "patrol", "steps", "ping",
    "position", "rotation", "light", "light.range", "bag.coins", "bag.things", "entity", "walk", "stand", "head", "jump",
    "w", "move", "use", "stone", "default", "effects", "quad_in", "timer", "tween", "dynamic", "slot",
];

pub struct Stage {
    pub play: Play,
    pub folder: tempfile::TempDir,
}

pub fn options(folder: &tempfile::TempDir) -> Options {
    let layout = Layout::of(in_repository("tests/fuzz/stage"));
    Options { layout, saves: Some(folder.path().to_owned()), history: true, ..Options::default() }
}

impl Stage {
    /// A few ticks in, where the slot `start` has it.
    pub fn new() -> Stage {
        let folder = tempfile::tempdir().unwrap();
        let mut play = Play::open(options(&folder));
        play.ticks(12).clean().game.save("start").unwrap();
        Stage { play, folder }
    }

    pub fn read(&self, slot: &str) -> Vec<u8> {
        fs::read(self.folder.path().join(format!("{slot}.save"))).unwrap()
    }

    pub fn load(&mut self, bytes: &[u8]) -> Result<(), String> {
        fs::write(self.folder.path().join("given.save"), bytes).unwrap();
        self.play.game.load("given").map_err(|diagnostic| diagnostic.message)
    }

    /// Loads the start with a change, and the right checksum.
    pub fn load_changed(&mut self, change: impl FnOnce(&mut State)) -> Result<(), String> {
        let (game, mut state) = layout::read_save(&self.read("start"));
        change(&mut state);
        self.load(&layout::save_of(&layout::encode(&(game, state))))
    }

    /// Whatever the game has come to, it can be saved and loaded as it is.
    #[track_caller]
    pub fn assert_saves_and_loads(&mut self) {
        let hash = self.play.hash();
        self.play.game.save("slot").and_then(|()| self.play.game.load("slot")).unwrap();
        // A load also gives a fresh start to scripts that have been failing.
        let fresh = self.play.hash();
        assert!(fresh == hash || self.play.game.log.errors() > 0, "the load changed the state");
        self.play.game.save("slot").and_then(|()| self.play.game.load("slot")).unwrap();
        assert_eq!(self.play.hash(), fresh, "the second load changed the state");
        assert_runtime_is_sound(&mut self.play.ticks(1).game);
    }
}

/// Scripts may fail, and be told so. The engine's own Lua must not.
#[track_caller]
pub fn assert_runtime_is_sound(game: &mut Game) {
    for entry in game.log.take() {
        assert!(
            !matches!(&entry, Entry::Diagnostic(diagnostic) if diagnostic.message.contains("<engine>")),
            "{entry:?}"
        );
    }
}
