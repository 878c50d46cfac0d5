//! What the tests share: a pack in a temporary folder, played in this process or by the real program.

#![allow(dead_code, reason = "each test program uses a part of this")]

mod pack;
mod process;
pub mod wav;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

#[allow(unused_imports, reason = "as above")]
pub use pack::{Pack, UNHURRIED, disk};
#[allow(unused_imports, reason = "as above")]
pub use process::{Display, Ran, Running};
use tallow::Registry;
use tallow::asset::Assets;
use tallow::data::Diagnostic;
use tallow::game::{Entry, Game, Layout, Options};
use tallow::input::Input;
use tallow::internal::game::CheckReport;
use tallow::internal::pack::{Sources, Stack};

impl Pack {
    /// Saves a game of this pack, and returns the size of the file.
    pub fn size_of_save(&self, play: &mut Play) -> u64 {
        play.game.save("measured").unwrap();
        fs::metadata(self.beside("saves/measured.save")).unwrap().len()
    }

    /// Starts the game in this process.
    pub fn play(&self) -> Play {
        Play { scratch: Some(self.scratch.clone()), ..Play::open(self.options()) }
    }

    /// The real program with a command (`"run"`), this pack, and more arguments.
    pub fn command(&self, command: &str, arguments: &[&str]) -> Command {
        let mut program = tallow();
        program.arg(command).arg(self.root()).args(arguments).current_dir(self.scratch.path());
        if command == "run" {
            program.arg("--saves").arg(self.beside("saves"));
        }
        program
    }

    /// Runs the real program to its end.
    pub fn tallow(&self, command: &str, arguments: &[&str]) -> Ran {
        Ran::of(self.command(command, arguments))
    }
}

/// The real program, with no display, and its data kept out of the user's folder.
pub fn tallow() -> Command {
    let mut program = Command::new(env!("CARGO_BIN_EXE_tallow"));
    program.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env("XDG_DATA_HOME", env!("CARGO_TARGET_TMPDIR"));
    program
}

/// The assets of these packs, with no game.
pub fn assets(sources: &Sources) -> Assets {
    Assets::new(Stack::new(sources, None, &mut Vec::new()), &Registry::standard().assets, None)
}

/// What `tallow check` finds.
pub fn check(layout: &Layout) -> Result<CheckReport, Diagnostic> {
    tallow::internal::game::check(&Registry::standard().into(), layout)
}

/// A path in the repository.
pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A folder of real files from other tools, which the repository does not hold. A test that uses it is marked
/// `#[ignore = "needs TALLOW_SAMPLES"]`, and `tools/test` includes those when the variable is set.
pub fn samples(folder: &str) -> PathBuf {
    let path = PathBuf::from(std::env::var_os("TALLOW_SAMPLES").expect("TALLOW_SAMPLES names a folder")).join(folder);
    assert!(path.is_dir(), "there is no {}", path.display());
    path
}

/// A game running in this process.
pub struct Play {
    pub game: Game,
    layout: Layout,
    printed: Vec<String>,
    diagnostics: Vec<String>,
    /// The game may yet read its files.
    scratch: Option<Arc<tempfile::TempDir>>,
}

impl Play {
    pub fn open(options: Options) -> Play {
        let layout = options.layout.clone();
        let game = Game::open(options).unwrap_or_else(|diagnostic| panic!("{diagnostic}"));
        Play { game, layout, printed: Vec::new(), diagnostics: Vec::new(), scratch: None }
    }

    pub fn ticks(&mut self, count: u64) -> &mut Play {
        (0..count).for_each(|_| self.game.tick(Input::default()));
        self
    }

    /// Runs one tick with this input.
    pub fn input(&mut self, input: Input) -> &mut Play {
        self.game.tick(input);
        self
    }

    /// Takes in the pack's files as they are now.
    pub fn reload(&mut self) -> &mut Play {
        let mut diagnostics = Vec::new();
        let registry = self.game.simulation().loaded().registry.clone();
        let sources = registry.disk(self.layout.clone()).read(&mut diagnostics);
        self.game.reload(sources, diagnostics);
        self
    }

    /// The values of a line of Lua, as the console shows them. It must not fail.
    #[track_caller]
    pub fn eval(&mut self, lua: &str) -> String {
        match self.game.evaluate(lua) {
            Ok(values) => values,
            Err(error) => panic!("{lua}: {error}\n{}", self.diagnostics().join("\n")),
        }
    }

    #[track_caller]
    pub fn number(&mut self, lua: &str) -> f64 {
        let text = self.eval(lua);
        text.parse().unwrap_or_else(|_| panic!("{lua} gave {text}"))
    }

    #[track_caller]
    pub fn vector(&mut self, lua: &str) -> glam::Vec3 {
        let text = self.eval(lua);
        let numbers: Vec<f32> = text.trim_matches(['(', ')']).split(", ").filter_map(|n| n.parse().ok()).collect();
        glam::Vec3::from_array(numbers.try_into().unwrap_or_else(|_| panic!("{lua} gave {text}")))
    }

    /// The error of a line of Lua, which must fail.
    #[track_caller]
    pub fn error_of(&mut self, lua: &str) -> String {
        self.game.evaluate(lua).expect_err(lua)
    }

    fn read_log(&mut self) {
        self.game.flush_log();
        for entry in self.game.log.take() {
            match entry {
                Entry::Printed(line) => self.printed.push(line),
                Entry::Diagnostic(diagnostic) => self.diagnostics.push(diagnostic.to_string()),
                Entry::Note(_) => {}
            }
        }
    }

    /// The lines printed since the last call.
    pub fn printed(&mut self) -> Vec<String> {
        self.read_log();
        std::mem::take(&mut self.printed)
    }

    /// The errors and warnings logged since the last call.
    pub fn diagnostics(&mut self) -> Vec<String> {
        self.read_log();
        std::mem::take(&mut self.diagnostics)
    }

    /// Asserts that nothing has been logged as wrong.
    #[track_caller]
    pub fn clean(&mut self) -> &mut Play {
        let diagnostics = self.diagnostics();
        assert!(diagnostics.is_empty(), "{}", diagnostics.join("\n"));
        self
    }

    /// Asserts that exactly one problem has been logged, and that it says all of this.
    #[track_caller]
    pub fn one_diagnostic(&mut self, parts: &[&str]) -> &mut Play {
        let diagnostics = self.diagnostics();
        assert_eq!(diagnostics.len(), 1, "{}", diagnostics.join("\n"));
        assert_says(&diagnostics[0], parts);
        self
    }

    pub fn hash(&self) -> u64 {
        self.game.simulation().hash()
    }

    pub fn tick(&self) -> u64 {
        self.game.simulation().state().tick
    }
}

#[track_caller]
pub fn assert_says(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "expected {part:?} in:\n{text}");
    }
}
