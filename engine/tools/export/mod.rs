//! `tallow export`: a runtime and the packed game, laid out as each system's players expect.

mod folder;
mod macos;
mod runtime;
mod web;
mod windows;

use std::error::Error;
use std::io::{self, Cursor, Seek, Write};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::{env, fs};

use zip::write::{SimpleFileOptions, ZipWriter};

pub use runtime::STAMP;
use runtime::Target;

use crate::app::icon::Icon;
use crate::app::{game, save};
use crate::core::pack::{Layout, Pack, Sources, Stack};
use crate::core::state::Registry;
use crate::present::render::{check_shaders, gl::Dialect};

const GAME_ZIP: &str = "game.zip";
const MODS: &str = "mods";
const LICENCE: &str = "LICENSE-tallow.txt";

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// A new or empty folder, or that of an earlier export
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The players' system [default: this one]
    #[arg(long, value_name = "SYSTEM", ignore_case = true)]
    target: Option<Target>,
    /// A build of Tallow to ship in place of the one that is found; for the web, its tallow.js
    #[arg(long, value_name = "FILE", value_parser = |text: &str| fs::canonicalize(text))]
    program: Option<PathBuf>,
}

/// What one file of an export holds.
enum Content<'a> {
    Copy(PathBuf),
    Bytes(Vec<u8>),
    /// A file that is, or ends in, the zip of a pack.
    Zip(Zip<'a>),
}

struct Zip<'a> {
    pack: &'a Pack,
    /// What comes before it in the file.
    start: Vec<u8>,
    comment: &'static str,
}

impl Zip<'_> {
    /// Holds one of the pack's files at a time. The same files give the same bytes: the entries are in order, and have
    /// no dates.
    fn write<W: Write + Seek>(&self, mut out: W) -> io::Result<W> {
        out.write_all(&self.start)?;
        let mut zip = ZipWriter::new(out);
        let options = SimpleFileOptions::default().last_modified_time(zip::DateTime::default());
        for (_, file) in self.pack.files.iter().filter(|(path, _)| !path.starts_with("tests/")) {
            zip.start_file(&file.path, options)?;
            zip.write_all(&file.read().map_err(|error| io::Error::other(format!("{}: {error}", file.path)))?)?;
        }
        zip.set_comment(self.comment)?;
        Ok(zip.finish()?)
    }

    fn to_bytes(&self) -> io::Result<Vec<u8>> {
        self.write(Cursor::default()).map(Cursor::into_inner)
    }
}

/// By their paths in the export.
type Files<'a> = Vec<(String, Content<'a>)>;

/// The game that is being exported.
struct Game<'a> {
    pack: &'a Pack,
    mods: Vec<&'a Pack>,
    icon: Icon,
}

impl<'a> Game<'a> {
    fn title(&self) -> &str {
        self.pack.manifest.title.as_ref().unwrap_or(&self.pack.manifest.name)
    }

    /// The pack's name, unless something else has that.
    fn program_name(&self) -> String {
        match self.pack.manifest.name.as_str() {
            name if name.eq_ignore_ascii_case(MODS) || save::is_device_name(name) => format!("{name}-game"),
            name => name.to_owned(),
        }
    }

    /// The zips of its mods, in the folder that `prefix` names.
    fn mod_zips(&self, prefix: &str) -> Files<'a> {
        let zipped = |pack: &&'a Pack| (format!("{prefix}{MODS}/{}.zip", pack.manifest.name), zip_of(pack));
        self.mods.iter().map(zipped).collect()
    }

    /// Those, after its own.
    fn zips(&self, prefix: &str) -> Files<'a> {
        [(format!("{prefix}{GAME_ZIP}"), zip_of(self.pack))].into_iter().chain(self.mod_zips(prefix)).collect()
    }
}

/// The game that this program was exported with, if it was.
pub(crate) fn own_game() -> Option<PathBuf> {
    if crate::core::IS_WEB {
        return Some(PathBuf::from("/game").join(GAME_ZIP)).filter(|zip| zip.is_file());
    }
    let program = env::current_exe().and_then(fs::canonicalize).ok()?;
    let in_bundle = program.parent()?.with_file_name("Resources").join(GAME_ZIP);
    let beside = [program.with_file_name(GAME_ZIP)].into_iter().chain(cfg!(target_os = "macos").then_some(in_bundle));
    Some(program).filter(|program| windows::holds_game(program)).or(beside.into_iter().find(|zip| zip.is_file()))
}

/// `is_standard` says that this program has no Rust of a game's own.
pub(crate) fn run(
    registry: &Rc<Registry>,
    layout: &Layout,
    Arguments { out, target, program }: Arguments,
    is_standard: bool,
) -> Result<bool, Box<dyn Error>> {
    folder::check_outside_packs(layout, &out)?;
    // With no target, a program that is named may be for any system, and gets the layout that all of them read.
    let system = target.unwrap_or(if program.is_some() { Target::Linux } else { Target::OWN });
    let program = program.map_or_else(|| runtime::find(target, is_standard), Ok)?;
    let for_web = |assets: &_| {
        if system == Target::Web {
            check_shaders(assets, Dialect::Web)
        }
    };
    let diagnostics = game::check_with(registry, layout, for_web)?.diagnostics;
    diagnostics.iter().for_each(|diagnostic| eprintln!("{diagnostic}"));
    if diagnostics.iter().any(|diagnostic| diagnostic.is_error()) {
        return Err("nothing is exported while the game or its mods have errors".into());
    }
    let stack = Stack::new(&registry.disk(layout.clone()).read_once().read(&mut Vec::new()), None, &mut Vec::new());
    let pack = stack.game().ok_or("there is no game")?;
    let is_mod = |pack: &&Pack| ![Sources::STANDARD, Sources::GAME].contains(&pack.place.as_str());
    let game = Game { pack, mods: stack.packs().iter().filter(is_mod).collect(), icon: Icon::of(pack)? };

    // The program goes first: on Windows it cannot be replaced while it runs, and then nothing else is either.
    let mut files = match system {
        Target::Linux => plain_files(&game, program),
        Target::Windows => windows::files(&game, &program)?,
        Target::Web => web::files(&game, &program)?,
        Target::Macos => macos::files(&game, program),
    };
    let notices =
        [(LICENCE, include_str!("../../../LICENSE")), ("THIRD-PARTY.txt", include_str!("../../../THIRD-PARTY.txt"))];
    files.extend(notices.map(|(path, text)| (path.to_owned(), Content::Bytes(text.into()))));
    folder::check_ownership(&out, pack, &files)?;
    folder::write_all(&out, &files, matches!(system, Target::Linux | Target::Windows).then_some(MODS))?;
    let advice = match system {
        Target::Web => format!("put {} on a web host, or try it with: python3 -m http.server -d {0}", out.display()),
        _ => format!("play it with {}", out.join(files[0].0.split('/').next().unwrap_or_default()).display()),
    };
    println!("exported {} {}; {advice}", pack.manifest.name, pack.manifest.version);
    Ok(true)
}

/// The program, with the zips beside it.
fn plain_files<'a>(game: &Game<'a>, program: PathBuf) -> Files<'a> {
    let is_for_windows = program.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("exe"));
    let name = game.program_name() + if is_for_windows { ".exe" } else { "" };
    [(name, Content::Copy(program))].into_iter().chain(game.zips("")).collect()
}

fn zip_of(pack: &Pack) -> Content<'_> {
    Content::Zip(Zip { pack, start: Vec::new(), comment: "" })
}

fn read(path: &Path) -> Result<Vec<u8>, String> {
    fs::read(path).map_err(|error| format!("cannot read {}: {error}", path.display()))
}
