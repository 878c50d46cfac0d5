//! `tallow export`: a folder with this program and the packed game, which the program plays when it finds it there.

use std::error::Error;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::{env, fs};

use zip::write::{SimpleFileOptions, ZipWriter};

use super::CommandResult;
use crate::app::game;
use crate::core::pack::{Document, File, Files, Found, Layout, Pack, Sources, Stack};
use crate::core::state::Registry;

const GAME_ZIP: &str = "game.zip";
const MODS: &str = "mods";
const LICENCE: &str = "LICENSE-tallow.txt";
/// Begins the name of the folder that files are written in, which an export that was killed leaves behind.
const DRAFTS: &str = ".tallow-export";
/// The most bytes that are read of an earlier export's `pack.toml`.
const MAX_MANIFEST: u64 = 1 << 20;

/// What one file of an export holds.
enum Content<'a> {
    Copy(&'a Path),
    Text(&'a str),
    Zip(&'a Pack),
}

/// The game that this program was exported with, if it was.
pub(crate) fn game_beside_program() -> Option<PathBuf> {
    let program = env::current_exe().and_then(fs::canonicalize).ok()?;
    Some(program.with_file_name(GAME_ZIP)).filter(|zip| zip.is_file())
}

/// `program` stands in for this one: a build of Tallow for another system.
pub(crate) fn export(registry: &Rc<Registry>, layout: &Layout, out: &Path, program: Option<PathBuf>) -> CommandResult {
    check_outside_packs(layout, out)?;
    let diagnostics = game::check(registry, layout)?.diagnostics;
    diagnostics.iter().for_each(|diagnostic| eprintln!("{diagnostic}"));
    if diagnostics.iter().any(|diagnostic| diagnostic.is_error()) {
        return Err("nothing is exported while the game or its mods have errors".into());
    }
    let stack = Stack::new(&registry.disk(layout.clone()).read(&mut Vec::new()), None, &mut Vec::new());
    let game = stack.game().ok_or("there is no game")?;
    let program = program.map_or_else(env::current_exe, Ok)?;
    let is_for_windows = program.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("exe"));
    let name = match game.manifest.name.as_str() {
        name if is_for_windows => format!("{name}.exe"),
        name if name.eq_ignore_ascii_case(MODS) => format!("{name}-game"),
        name => name.to_owned(),
    };

    let is_mod = |pack: &&Pack| ![Sources::STANDARD, Sources::GAME].contains(&pack.place.as_str());
    let mods = stack.packs().iter().filter(is_mod).map(|pack| (format!("{MODS}/{}.zip", pack.manifest.name), pack));
    // The program goes first: on Windows it cannot be replaced while it runs, and then nothing else is either.
    let mut files = vec![
        (name.clone(), Content::Copy(&program)),
        (LICENCE.to_owned(), Content::Text(include_str!("../../../LICENSE"))),
        ("THIRD-PARTY.txt".to_owned(), Content::Text(include_str!("../../../THIRD-PARTY.txt"))),
        (GAME_ZIP.to_owned(), Content::Zip(game)),
    ];
    files.extend(mods.map(|(path, pack)| (path, Content::Zip(pack))));
    check_ownership(out, game, &files)?;
    write_all(out, &files)?;
    println!("exported {} {}; play it with {}", game.manifest.name, game.manifest.version, out.join(name).display());
    Ok(true)
}

/// Inside the game, an export would be read as a part of it.
fn check_outside_packs(layout: &Layout, out: &Path) -> Result<(), Box<dyn Error>> {
    let absolute = std::path::absolute(out)?;
    let nearest = absolute.ancestors().find_map(|above| above.canonicalize().ok()).unwrap_or_default();
    let mut packs = layout.game.iter().chain(&layout.mods).filter_map(|pack| pack.canonicalize().ok());
    if let Some(pack) = packs.find(|pack| nearest.starts_with(pack)) {
        return Err(
            format!("{} is inside the pack {}; export to a folder outside it", out.display(), pack.display()).into()
        );
    }
    Ok(())
}

/// Only what an earlier export of the same game wrote may be written over.
fn check_ownership(out: &Path, game: &Pack, files: &[(String, Content)]) -> Result<(), String> {
    let mut entries = fs::read_dir(out).into_iter().flatten().flatten();
    if !entries.any(|entry| !entry.file_name().to_string_lossy().starts_with(DRAFTS)) {
        return Ok(());
    }
    let advice = "export to a new or empty folder";
    let is_named = |pack: &Pack, name: &str| name.to_lowercase() == pack.manifest.name.to_lowercase();
    match exported_name(&out.join(GAME_ZIP)).filter(|_| out.join(LICENCE).is_file()) {
        None => return Err(format!("{} has other files in it; {advice}", out.display())),
        Some(name) if !is_named(game, &name) => {
            return Err(format!("{} holds an export of another game, {name}; {advice}", out.display()));
        }
        Some(_) => {}
    }
    for (path, content) in files.iter().map(|(path, content)| (out.join(path), content)) {
        let is_own = || match content {
            Content::Zip(pack) => exported_name(&path).is_some_and(|name| is_named(pack, &name)),
            _ => path.is_file(),
        };
        if path.exists() && !is_own() {
            return Err(format!("{} is in the way, and no export wrote it; move it, or {advice}", path.display()));
        }
    }
    Ok(())
}

/// The name of the pack in a zip that [`write_zip`] wrote. One that a person made has dates.
fn exported_name(path: &Path) -> Option<String> {
    let mut zip = zip::ZipArchive::new(io::BufReader::new(fs::File::open(path).ok()?)).ok()?;
    let mut indices = 0..zip.len();
    let is_manifest = |index: &usize| {
        zip.by_index_raw(*index).is_ok_and(|entry| entry.name().is_ok_and(|it| it.eq_ignore_ascii_case("pack.toml")))
    };
    let index = indices.find(is_manifest)?;
    let entry = zip.by_index(index).ok().filter(|entry| entry.last_modified() == Some(zip::DateTime::default()))?;
    let mut bytes = Vec::new();
    entry.take(MAX_MANIFEST).read_to_end(&mut bytes).ok()?;
    let manifest = Document::parse(Found { pack: "", file: &File::new("pack.toml", bytes) }).ok()?;
    manifest.value.get("name").as_text().map(str::to_owned)
}

/// Writes every file before it renames any into place, so that a failure leaves the earlier export whole, and a game
/// that is running plays on.
fn write_all(out: &Path, files: &[(String, Content)]) -> Result<(), String> {
    let cannot = |path: &Path, error: io::Error| format!("cannot write {}: {error}", path.display());
    let drafts = fs::create_dir_all(out).and_then(|()| tempfile::Builder::new().prefix(DRAFTS).tempdir_in(out));
    let drafts = drafts.map_err(|error| cannot(out, error))?;
    let draft = |index: usize| drafts.path().join(index.to_string());
    for (index, (path, content)) in files.iter().enumerate() {
        let written = match content {
            Content::Copy(source) => fs::copy(source, draft(index)).map(drop),
            Content::Text(text) => fs::write(draft(index), text),
            Content::Zip(pack) => write_zip(&draft(index), &pack.files),
        };
        written.map_err(|error| cannot(&out.join(path), error))?;
    }
    fs::create_dir_all(out.join(MODS)).map_err(|error| cannot(&out.join(MODS), error))?;
    let mut places = files.iter().map(|(path, _)| out.join(path)).enumerate();
    places.try_for_each(|(index, path)| fs::rename(draft(index), &path).map_err(|error| cannot(&path, error)))
}

/// The same files give the same bytes: the entries are in order, and have no dates.
fn write_zip(path: &Path, files: &Files) -> io::Result<()> {
    let mut zip = ZipWriter::new(io::BufWriter::new(fs::File::create(path)?));
    let options = SimpleFileOptions::default().last_modified_time(zip::DateTime::default());
    for (_, file) in files.iter().filter(|(path, _)| !path.starts_with("tests/")) {
        zip.start_file(&file.path, options)?;
        zip.write_all(&file.bytes)?;
    }
    zip.finish()?.flush()
}
