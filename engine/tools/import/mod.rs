//! `tallow import`: turns other engines' files into a pack's own. A format only converts; finding the files, checking
//! the result with the engine and writing it are done here, once for all formats.

mod clonk;
mod ogre;
mod source;

use std::collections::BTreeMap;
use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};

use crate::core::asset::Assets;
use crate::core::data::{Diagnostic, Location};
use crate::core::pack::{File, Sources, Stack};
use crate::core::state::Registry;

/// A kind of file that can be imported.
struct Format {
    /// What the files are, for messages.
    description: &'static str,
    /// Whether a file, by its lower-case name, is where a conversion starts.
    claims: fn(&str) -> bool,
    /// `None` for Ogre's files, which name each other and so are converted together.
    convert: Option<Convert>,
}

type Convert = fn(&Path) -> Result<Converted, Diagnostic>;

const FORMATS: [Format; 2] = [clonk::FORMAT, ogre::FORMAT];
/// What some file system refuses, or would take for part of a path.
const UNSAFE_IN_NAMES: &str = "./\\:*?\"<>|";

/// Gives an asset's files, by their paths in the pack, under the name that it ends up with.
type Files = Box<dyn Fn(&str) -> Vec<File>>;

/// One asset, not yet written.
struct Converted {
    /// Asks a pack's assets for it, by name.
    load: fn(&Assets, &str),
    /// Where in a pack its kind is kept.
    folder: &'static str,
    /// What the source calls it.
    name: String,
    files: Files,
    /// What could not be carried over.
    warnings: Vec<Diagnostic>,
}

/// Imports each file, and all that can be imported under each folder. Returns whether all went well.
pub(crate) fn run(files: &[PathBuf], into: &Path) -> Result<bool, Box<dyn Error>> {
    let mut errors = Vec::new();
    let mut converted = Vec::new();
    let mut of_ogre = Vec::new();
    for given in files {
        for (path, format) in find(given).map_err(|error| errors.push(error)).unwrap_or_default() {
            match format.convert.map(|convert| convert(&path)) {
                Some(Ok(asset)) => converted.push((path, asset)),
                Some(Err(error)) => errors.push(error),
                None => of_ogre.push(path),
            }
        }
    }
    if !of_ogre.is_empty() {
        errors.extend(ogre::import(&of_ogre, files, into));
    }
    if !converted.is_empty() {
        found_pack(into).map_err(|error| format!("cannot make a pack at {}: {error}", into.display()))?;
    }
    let names = make_names_unique(&mut converted);
    for ((path, asset), name) in converted.iter().zip(names) {
        asset.warnings.iter().for_each(|warning| eprintln!("{}", format_without_pack(warning)));
        let files = (asset.files)(&name);
        match check(asset, &name, &files).and_then(|()| write(&files, into)) {
            Ok(()) => println!("{} -> {}", path.display(), files[0].path),
            Err(message) => errors.push(Diagnostic::error(message).at(place(path, 0, ""))),
        }
    }
    errors.iter().for_each(|error| eprintln!("{}", format_without_pack(error)));
    Ok(errors.is_empty())
}

/// A line of a file outside any pack, or with 0 the whole of it.
fn place(path: &Path, line: u32, source: &str) -> Location {
    Location { pack: String::new(), file: path.display().to_string(), line, source: source.to_owned() }
}

/// Without the name of a pack, which these files are not in.
fn format_without_pack(diagnostic: &Diagnostic) -> String {
    diagnostic.to_string().replacen("[] ", "", 1)
}

fn find(given: &Path) -> Result<Vec<(PathBuf, &'static Format)>, Diagnostic> {
    let refuse = |path: &Path, why: &dyn ToString| Diagnostic::error(why.to_string()).at(place(path, 0, ""));
    let (mut found, mut waiting) = (Vec::new(), vec![given.to_owned()]);
    fs::metadata(given).map_err(|error| refuse(given, &error))?;
    while let Some(path) = waiting.pop() {
        // Links to folders are followed only where they were named, so that none leads round in a circle.
        if path.is_dir() && (path == given || !path.is_symlink()) {
            let entries = fs::read_dir(&path).map_err(|error| refuse(&path, &error))?;
            waiting.extend(entries.flatten().map(|entry| entry.path()));
        } else {
            let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
            found.extend(FORMATS.iter().find(|format| (format.claims)(&name)).map(|format| (path, format)));
        }
    }
    found.sort_by(|a, b| a.0.cmp(&b.0));
    if found.is_empty() {
        let known = FORMATS.map(|format| format.description).join(", ");
        let hint = "Aseprite and TexturePacker JSON need no import: put them in sprites/, and Tiled maps in maps/";
        return Err(refuse(given, &format!("nothing to import here; expected {known}, or a folder of them. {hint}")));
    }
    Ok(found)
}

/// Of assets with one name the last keeps it, as it would in the game that they came from. The others get a number.
fn make_names_unique(converted: &mut [(PathBuf, Converted)]) -> Vec<String> {
    let mut keepers: BTreeMap<String, PathBuf> = BTreeMap::new();
    let mut names = Vec::new();
    for (path, asset) in converted.iter_mut().rev() {
        let key = |name: &str| format!("{}/{}", asset.folder, name.to_lowercase());
        let safe = asset.name.replace(|c: char| c.is_control() || UNSAFE_IN_NAMES.contains(c), "_");
        let mut name = safe.clone();
        for number in 2.. {
            if keepers.get(&key(&name)).is_none_or(|keeper| keeper == path) {
                break;
            }
            name = format!("{safe}-{number}");
        }
        if name != asset.name {
            let why = match keepers.get(&key(&safe)) {
                Some(keeper) => format!("{} has the same name", keeper.display()),
                None => format!("a name may have none of {UNSAFE_IN_NAMES}"),
            };
            let warning = Diagnostic::warning(format!("\"{}\" is imported as \"{name}\": {why}", asset.name));
            asset.warnings.push(warning.at(place(path, 0, "")));
        }
        keepers.insert(key(&name), path.clone());
        names.push(name);
    }
    names.reverse();
    names
}

/// Loads the result as a game would, so that nothing is written that the engine then refuses.
fn check(asset: &Converted, name: &str, files: &[File]) -> Result<(), String> {
    let mut sources = Sources::default();
    sources.put(Sources::GAME, File::new("pack.toml", *b"name = \"imported\""));
    files.iter().for_each(|file| sources.put(Sources::GAME, file.clone()));
    let assets = Assets::new(Stack::new(&sources, None, &mut Vec::new()), &Registry::standard().assets, None);
    (asset.load)(&assets, name);
    match assets.diagnostics(0).into_iter().find(Diagnostic::is_error) {
        Some(diagnostic) => Err(format!("the result does not load: {}", diagnostic.message)),
        None => Ok(()),
    }
}

fn found_pack(into: &Path) -> std::io::Result<()> {
    fs::create_dir_all(into)?;
    if is_pack(into) {
        return Ok(());
    }
    let folder = fs::canonicalize(into)?.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let name = folder.replace(|c: char| !c.is_alphanumeric() && c != '-', "_");
    fs::write(into.join("pack.toml"), format!("name = \"{name}\"\nversion = \"0.1.0\"\nformat = 1\n"))
}

/// All of an asset's files, or none if one is in the way.
fn write(files: &[File], into: &Path) -> Result<(), String> {
    let mut new = Vec::new();
    for file in files {
        let path = into.join(&file.path);
        let bytes = file.read().map_err(|error| format!("cannot read {}: {error}", file.path))?;
        match sibling(&path) {
            None => new.push((path, bytes)),
            Some(present) if fs::read(&present).is_ok_and(|present| present == *bytes) => {}
            Some(present) => {
                return Err(format!("{} exists and differs; delete it to import this again", present.display()));
            }
        }
    }
    // The file that names the others comes first in the list and last to the disk, since a game may be watching.
    new.into_iter().rev().try_for_each(|(path, bytes)| {
        let written = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(&path, bytes));
        written.map_err(|error| format!("cannot write {}: {error}", path.display()))
    })
}

/// Whether a folder has a `pack.toml`, in any letter case.
pub(super) fn is_pack(folder: &Path) -> bool {
    sibling(&folder.join("pack.toml")).is_some()
}

/// The file that has this path but for the letter case of its name.
pub(super) fn sibling(path: &Path) -> Option<PathBuf> {
    let folder = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    let lower = |path: &Path| path.file_name().map(|name| name.to_string_lossy().to_lowercase());
    fs::read_dir(folder).ok()?.flatten().map(|entry| entry.path()).filter(|other| lower(other) == lower(path)).min()
}
