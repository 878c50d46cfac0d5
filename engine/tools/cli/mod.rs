//! The `tallow` command.

mod debug;
mod edit;
mod new;
mod online;
mod report;
mod run;
mod setup;
mod system;

use std::error::Error;
use std::path::PathBuf;
use std::process::ExitCode;
use std::rc::Rc;

use clap::{Args, Parser, Subcommand};

use super::{bench, export, import};
use crate::app::game::TestOptions;
use crate::core::data::Diagnostic;
use crate::core::pack::{BuiltInGame, Layout};
use crate::core::state::Registry;

/// Whether all went well, or why the command could not do its work.
type CommandResult = Result<bool, Box<dyn Error>>;

/// A game engine in which the world is data. With no command, it plays the game that it was exported with, the one in
/// the current folder, or the showcase.
#[derive(Parser)]
#[command(name = "tallow", version)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Play a game, reloading its files as they are saved
    Run(Box<run::Arguments>),
    /// Serve the Debug Adapter Protocol on stdin and stdout, for a text editor that starts this
    Debug,
    /// Start a game or a mod in a new folder
    New {
        dir: PathBuf,
        /// Make a 2D game instead of a 3D one
        #[arg(long = "2d")]
        is_2d: bool,
        /// Make a 2D game that is seen from above
        #[arg(long = "top-down")]
        is_top_down: bool,
        /// Make a mod instead of a game
        #[arg(long = "mod", conflicts_with_all = ["is_2d", "is_top_down"])]
        is_mod: bool,
    },
    /// Write or renew what a text editor needs to complete a pack's Lua and TOML; with --mod, in the last mod named
    Setup(Packs),
    /// Validate every file and reference, and list what each mod changes
    Check(Packs),
    /// Run the Lua tests and replays in a pack's tests folder
    Test {
        #[command(flatten)]
        packs: Packs,
        /// Run only the tests whose names contain this
        #[arg(long, value_name = "TEXT", default_value = "")]
        only: String,
        /// Write the input of one Lua test as a replay, which plays with any mods
        #[arg(long, value_name = "FILE")]
        record: Option<PathBuf>,
        /// Roll back on every tick, as a guest may, and fail if anything then comes out differently
        #[arg(long)]
        rollback: bool,
    },
    /// Pass traffic between hosts and guests who cannot reach each other, and browsers
    Relay(online::RelayArguments),
    /// Open a game in the editor; with --mod, edits go to the last mod named
    Edit(edit::Arguments),
    /// Convert files of other engines into a pack
    Import {
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
        #[arg(long, value_name = "PACK")]
        into: PathBuf,
    },
    /// Make a folder from which the game runs with nothing else installed, on Linux, Windows or the web
    Export {
        #[command(flatten)]
        packs: Packs,
        #[command(flatten)]
        arguments: export::Arguments,
    },
    /// Time the benchmarks, or one of them, in median milliseconds a tick
    Bench(bench::Arguments),
    /// Print the Lua API as Luau type definitions
    Types {
        #[command(flatten)]
        packs: Packs,
        /// Write the pack's scripts into this folder instead, with their types, for Luau's own analyser
        #[arg(long, value_name = "DIR")]
        out: Option<PathBuf>,
    },
    /// Check, complete and explain scripts in a text editor, by the Language Server Protocol on stdin and stdout
    Lsp {
        #[command(flatten)]
        packs: Packs,
        /// Changes nothing; some editors pass it
        #[arg(long, hide = true)]
        stdio: bool,
    },
    /// Write the reference pages, the JSON Schemas and the type definitions into a folder
    Reference { dir: PathBuf },
}

#[derive(Args, Default)]
struct Packs {
    /// The game's folder or zip [default: the exported game, else the current folder if it is a pack, else the
    /// showcase]
    #[arg(value_parser = existing)]
    pack: Option<PathBuf>,
    /// A mod to load, beside those in the game's mods folder
    #[arg(long = "mod", value_name = "PACK", value_parser = existing)]
    mods: Vec<PathBuf>,
}

/// What this build of the command was given by its `main`.
struct Program {
    registry: Rc<Registry>,
    built_in: Option<BuiltInGame>,
}

impl Program {
    fn layout(&self, packs: &Packs) -> Layout {
        let here = || Some(PathBuf::from(".")).filter(|here| super::import::is_pack(here));
        let game = packs.pack.clone().or_else(export::own_game).or_else(here);
        Layout { game, mods: packs.mods.clone(), built_in: self.built_in }
    }
}

/// A pack may be named by its `pack.toml` too.
fn existing(text: &str) -> Result<PathBuf, String> {
    let path = std::fs::canonicalize(text).map_err(|error| error.to_string())?;
    let is_manifest = path.file_name().is_some_and(|name| name.eq_ignore_ascii_case("pack.toml"));
    Ok(path.parent().filter(|_| is_manifest).unwrap_or(&path).to_owned())
}

/// Runs the whole `tallow` command, on this process's arguments, with these systems.
pub fn main(registry: Registry) -> ExitCode {
    main_with_game(registry, None)
}

/// As [`main`], with a game to play when none is named.
pub fn main_with_game(registry: Registry, built_in: Option<BuiltInGame>) -> ExitCode {
    system::prepare();
    let program = &Program { registry: Rc::new(registry), built_in };
    let registry = &program.registry;
    let done = match Cli::parse().command.unwrap_or_else(|| Command::Run(Box::default())) {
        Command::Run(arguments) => run::run(program, *arguments, None),
        Command::Bench(arguments) => bench::run(arguments),
        Command::Test { packs, only, record, rollback } => {
            report::test(registry, &program.layout(&packs), &TestOptions { only, record, rolls_back: rollback })
        }
        // This keeps the rest out of what players download.
        _ if crate::core::IS_WEB => Err("a browser has only `run`, `test` and `bench`".into()),
        Command::Debug => debug::run(program),
        Command::New { dir, is_mod: true, .. } => new::create(registry, &dir, new::Template::Mod),
        Command::New { dir, is_top_down: true, .. } => new::create(registry, &dir, new::Template::TopDown),
        Command::New { dir, is_2d: true, .. } => new::create(registry, &dir, new::Template::Game2d),
        Command::New { dir, .. } => new::create(registry, &dir, new::Template::Game3d),
        Command::Setup(packs) => setup::run(registry, &program.layout(&packs)),
        Command::Check(packs) => report::check(registry, &program.layout(&packs)),
        Command::Edit(arguments) => edit::run(program, arguments),
        Command::Import { files, into } => import::run(&files, &into),
        Command::Export { packs, arguments } => {
            export::run(registry, &program.layout(&packs), arguments, built_in.is_some())
        }
        #[cfg(not(target_os = "emscripten"))]
        Command::Relay(arguments) => online::relay(arguments),
        #[cfg(target_os = "emscripten")]
        Command::Relay(_) => Ok(false),
        #[cfg(not(target_os = "emscripten"))]
        Command::Lsp { packs, .. } => super::lsp::serve(
            registry,
            Layout { game: packs.pack.or_else(export::own_game), mods: packs.mods, built_in },
        ),
        #[cfg(target_os = "emscripten")]
        Command::Lsp { .. } => Ok(false),
        Command::Types { packs, out: Some(out) } => setup::write_annotated(registry, &program.layout(&packs), &out),
        Command::Types { .. } => report::types(registry),
        Command::Reference { dir } => setup::write_reference(registry, &dir),
    };
    match done {
        Ok(true) => return ExitCode::SUCCESS,
        Ok(false) => {}
        Err(error) if error.is::<Diagnostic>() => system::tell_failure(&error.to_string()),
        Err(error) => system::tell_failure(&format!("error: {error}")),
    }
    ExitCode::FAILURE
}
