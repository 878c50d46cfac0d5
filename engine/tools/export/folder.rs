//! Writes an export's files, and nothing else's over.

use std::error::Error;
use std::fs;
use std::io::{self, Read, Write};
use std::path::Path;

use super::{Content, GAME_ZIP, LICENCE};
use crate::core::pack::{Document, File, Found, Layout, Pack};

/// Begins the name of the folder that files are written in, which an export that was killed leaves behind.
const DRAFTS: &str = ".tallow-export";
/// The most bytes that are read of an earlier export's `pack.toml`.
const MAX_MANIFEST: u64 = 1 << 20;

/// Inside the game, an export would be read as a part of it.
pub(super) fn check_outside_packs(layout: &Layout, out: &Path) -> Result<(), Box<dyn Error>> {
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
pub(super) fn check_ownership(out: &Path, game: &Pack, files: &[(String, Content)]) -> Result<(), String> {
    let mut entries = fs::read_dir(out).into_iter().flatten().flatten();
    if !entries.any(|entry| !entry.file_name().to_string_lossy().starts_with(DRAFTS)) {
        return Ok(());
    }
    let advice = "export to a new or empty folder";
    let is_named = |pack: &Pack, name: &str| name.to_lowercase() == pack.manifest.name.to_lowercase();
    // Each system has the game in a place of its own.
    let inner =
        fs::read_dir(out).into_iter().flatten().flatten().map(|entry| entry.path()).filter_map(|path| {
            match path.extension()?.to_str()? {
                "exe" => Some(path),
                "app" => Some(path.join("Contents/Resources").join(GAME_ZIP)),
                _ => None,
            }
        });
    let earlier = [out.join(GAME_ZIP)].into_iter().chain(inner).find_map(|path| exported_name(&path));
    match earlier.filter(|_| out.join(LICENCE).is_file()) {
        None => return Err(format!("{} has other files in it; {advice}", out.display())),
        Some(name) if !is_named(game, &name) => {
            return Err(format!("{} holds an export of another game, {name}; {advice}", out.display()));
        }
        Some(_) => {}
    }
    for (path, content) in files.iter().map(|(path, content)| (out.join(path), content)) {
        let is_own = || match content {
            Content::Zip(zip) => exported_name(&path).is_some_and(|name| is_named(zip.pack, &name)),
            _ => path.is_file(),
        };
        if path.exists() && !is_own() {
            return Err(format!("{} is in the way, and no export wrote it; move it, or {advice}", path.display()));
        }
    }
    Ok(())
}

/// The name of the pack in a zip that an export wrote. One that a person made has dates.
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
pub(super) fn write_all(out: &Path, files: &[(String, Content)], mods: Option<&str>) -> Result<(), String> {
    let cannot = |path: &Path, error: io::Error| format!("cannot write {}: {error}", path.display());
    let drafts = fs::create_dir_all(out).and_then(|()| tempfile::Builder::new().prefix(DRAFTS).tempdir_in(out));
    let drafts = drafts.map_err(|error| cannot(out, error))?;
    let draft = |index: usize| drafts.path().join(index.to_string());
    for (index, (path, content)) in files.iter().enumerate() {
        let written = match content {
            Content::Copy(source) => fs::copy(source, draft(index)).map(drop),
            Content::Bytes(bytes) => fs::write(draft(index), bytes),
            Content::Zip(zip) => {
                fs::File::create(draft(index)).and_then(|file| zip.write(io::BufWriter::new(file))?.flush())
            }
        };
        written.map_err(|error| cannot(&out.join(path), error))?;
    }
    let folders = files.iter().filter_map(|(path, _)| Path::new(path).parent()).chain(mods.map(Path::new));
    folders.map(|it| out.join(it)).try_for_each(|it| fs::create_dir_all(&it).map_err(|error| cannot(&it, error)))?;
    let mut places = files.iter().map(|(path, _)| out.join(path)).enumerate();
    places.try_for_each(|(index, path)| fs::rename(draft(index), &path).map_err(|error| cannot(&path, error)))
}
