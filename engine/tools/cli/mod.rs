//! The `tallow` command.

#[path = "../bench/mod.rs"]
mod bench;
mod edit;
mod export;
#[path = "../import/mod.rs"]
mod import;
mod new;
mod report;
mod run;
mod setup;

use std::error::Error;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, Parser, Subcommand};

use crate::app::game::TestOptions;
use crate::core::data::Diagnostic;
use crate::core::pack::Layout;

/// It takes memory from the system in huge pages, without which a large swarm waits on the page tables.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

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
    Run(run::Arguments),
    /// Start a game or a mod in a new folder
    New {
        dir: PathBuf,
        /// Make a 2D game instead of a 3D one
        #[arg(long = "2d")]
        is_2d: bool,
        /// Make a mod instead of a game
        #[arg(long = "mod", conflicts_with = "is_2d")]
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
    },
    /// Open a game in the editor; with --mod, edits go to the last mod named
    Edit(edit::Arguments),
    /// Convert files of other engines into a pack
    Import {
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
        #[arg(long, value_name = "PACK")]
        into: PathBuf,
    },
    /// Make a folder from which the game runs with nothing else installed
    Export {
        #[command(flatten)]
        packs: Packs,
        /// A new or empty folder, or that of an earlier export
        #[arg(long, value_name = "DIR")]
        out: PathBuf,
        /// A build of this version of Tallow for another system, to ship in place of this one
        #[arg(long, value_name = "FILE", value_parser = existing)]
        program: Option<PathBuf>,
    },
    /// Time the benchmarks, or one of them, in median milliseconds a tick
    Bench(bench::Arguments),
    /// Print the Lua API as Luau type definitions
    Types,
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

impl Packs {
    fn layout(&self) -> Layout {
        let here = || PathBuf::from("pack.toml").is_file().then(|| PathBuf::from("."));
        Layout { game: self.pack.clone().or_else(export::game_beside_program).or_else(here), mods: self.mods.clone() }
    }
}

/// A pack may be named by its `pack.toml` too.
fn existing(text: &str) -> Result<PathBuf, String> {
    let path = std::fs::canonicalize(text).map_err(|error| error.to_string())?;
    let is_manifest = path.file_name().is_some_and(|name| name.eq_ignore_ascii_case("pack.toml"));
    Ok(path.parent().filter(|_| is_manifest).unwrap_or(&path).to_owned())
}

fn main() -> ExitCode {
    let done = match Cli::parse().command.unwrap_or_else(|| Command::Run(run::Arguments::default())) {
        Command::Run(arguments) => run::run(arguments),
        Command::New { dir, is_mod: true, .. } => new::create(&dir, new::Template::Mod),
        Command::New { dir, is_2d: true, .. } => new::create(&dir, new::Template::Game2d),
        Command::New { dir, .. } => new::create(&dir, new::Template::Game3d),
        Command::Setup(packs) => setup::run(&packs.layout()),
        Command::Check(packs) => report::check(&packs.layout()),
        Command::Test { packs, only, record } => report::test(&packs.layout(), &TestOptions { only, record }),
        Command::Edit(arguments) => edit::run(arguments),
        Command::Import { files, into } => import::run(&files, &into),
        Command::Export { packs, out, program } => export::export(&packs.layout(), &out, program),
        Command::Bench(arguments) => bench::run(arguments),
        Command::Types => report::types(),
        Command::Reference { dir } => setup::write_reference(&dir),
    };
    match done {
        Ok(true) => return ExitCode::SUCCESS,
        Ok(false) => {}
        Err(error) if error.is::<Diagnostic>() => eprintln!("{error}"),
        Err(error) => eprintln!("error: {error}"),
    }
    ExitCode::FAILURE
}
