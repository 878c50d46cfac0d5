//! Reads packs from folders and zips.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use super::standard::{BuiltInGame, as_standard, embedded_scripts, in_checkout};
use super::{File, Files, Sources, clean_path, path_key};
use crate::core::data::{Diagnostic, Location};

const MAX_FILE_BYTES: u64 = 256 << 20;
const MAX_PACK_BYTES: u64 = 1 << 30;
const MAX_PACK_FILES: usize = 50_000;
/// What a pack may hold beside the files of the asset types. Anything else (art sources, notes) is not read.
const OTHER_EXTENSIONS: [&str; 15] =
    ["toml", "lua", "luau", "replay", "json", "bin", "glsl", "frag", "vert", "tsx", "tsj", "tx", "tj", "ttf", "otf"];

/// Where a game and its mods are.
#[derive(Clone, Debug, Default)]
pub struct Layout {
    /// A folder or a zip; `None` for the game that is built in.
    pub game: Option<PathBuf>,
    /// Beside those in the game's `mods/`.
    pub mods: Vec<PathBuf>,
    /// The game that came with the program, if one did.
    #[doc(hidden)]
    pub built_in: Option<BuiltInGame>,
}

impl Layout {
    /// The game in this folder or zip, with no further mods.
    pub fn of(game: impl Into<PathBuf>) -> Layout {
        Layout { game: Some(game.into()), ..Layout::default() }
    }
}

/// Reads a [`Layout`], again and again if need be: it reads only the files that look changed.
pub struct Disk {
    layout: Layout,
    /// Those of the asset types.
    extensions: Vec<&'static str>,
    /// By path on disk; a zip gives many files.
    known: BTreeMap<PathBuf, (Stamp, Vec<File>)>,
}

type Stamp = (u64, Option<SystemTime>);

/// One reading of one pack.
struct Reading<'a> {
    place: &'a str,
    bytes: u64,
    files: Vec<File>,
    diagnostics: &'a mut Vec<Diagnostic>,
}

impl Disk {
    /// `extensions` are those of the asset types; files that nothing could use are not read.
    pub fn new(mut layout: Layout, extensions: Vec<&'static str>) -> Disk {
        layout.game = layout.game.or_else(|| in_checkout(layout.built_in?.folder));
        Disk { layout, extensions, known: BTreeMap::new() }
    }

    /// The folders and zips under which a change matters. A folder of mods may be yet to come.
    pub(super) fn roots(&self) -> Vec<PathBuf> {
        let is_apart = self.layout.game.as_ref().is_none_or(|game| game.is_file());
        let packs = self.mods().into_values().chain(self.layout.game.clone()).chain(in_checkout("scripts"));
        let roots = packs.chain(is_apart.then(|| self.mods_folder()));
        roots.filter_map(|path| path.canonicalize().or_else(|_| std::path::absolute(path)).ok()).collect()
    }

    /// The game and the mods that are folders, and so can be written to, by their place in [`Sources`].
    pub(crate) fn folders(&self) -> BTreeMap<String, PathBuf> {
        let game = self.layout.game.clone().map(|game| (Sources::GAME.to_owned(), game));
        game.into_iter().chain(self.mods()).filter(|(_, path)| path.is_dir()).collect()
    }

    /// Reads this file again, even if its size and time are as they were.
    pub(super) fn forget(&mut self, path: &Path) {
        self.known.remove(path);
    }

    /// A zipped or built-in game takes its mods from beside it, or from the current folder.
    pub(crate) fn mods_folder(&self) -> PathBuf {
        match &self.layout.game {
            Some(zip) if zip.is_file() => zip.with_file_name("mods"),
            Some(folder) => {
                let found = entries(folder).into_iter().find(|it| name_of(it).eq_ignore_ascii_case("mods"));
                found.unwrap_or_else(|| folder.join("mods"))
            }
            None => PathBuf::from("mods"),
        }
    }

    fn mods(&self) -> BTreeMap<String, PathBuf> {
        let is_pack = |path: &PathBuf| path.is_dir() || name_of(path).to_lowercase().ends_with(".zip");
        let dropped = entries(&self.mods_folder()).into_iter().filter(is_pack);
        let mut mods = BTreeMap::new();
        for path in dropped.chain(self.layout.mods.iter().cloned()).filter_map(|path| path.canonicalize().ok()) {
            let mut place = format!("mods/{}", name_of(&path));
            while mods.get(&place).is_some_and(|other| *other != path) {
                place.push('+');
            }
            mods.insert(place, path);
        }
        mods
    }

    /// The files as they are now. What cannot be read is left out, and added to `diagnostics`.
    pub fn read(&mut self, diagnostics: &mut Vec<Diagnostic>) -> Sources {
        let mut known = std::mem::take(&mut self.known);
        let mut packs = BTreeMap::new();
        let on_disk = [(Sources::STANDARD, in_checkout("scripts")), (Sources::GAME, self.layout.game.clone())];
        let on_disk = on_disk.into_iter().filter_map(|(place, path)| Some((place.to_owned(), path?)));
        for (place, path) in on_disk.chain(self.mods()) {
            let mut reading = Reading { place: &place, bytes: 0, files: Vec::new(), diagnostics };
            match path.canonicalize().and_then(|root| self.walk(&root, &root, &mut known, &mut reading)) {
                Ok(()) => _ = packs.insert(place.clone(), reading.files),
                // A mod may be deleted between the listing and the look.
                Err(error) if error.kind() == io::ErrorKind::NotFound && place.starts_with("mods/") => {}
                Err(error) => reading.refuse(&name_of(&path), error),
            }
        }
        let standard = as_standard(packs.remove(Sources::STANDARD).unwrap_or_else(embedded_scripts));
        if let (None, Some(game)) = (&self.layout.game, self.layout.built_in) {
            packs.insert(Sources::GAME.to_owned(), game.files());
        }
        let mut sources = Sources([(Sources::STANDARD.to_owned(), Arc::new(standard))].into());
        for (place, files) in packs.into_iter().filter(|(place, files)| place == Sources::GAME || !files.is_empty()) {
            index(&place, files, &mut sources, diagnostics);
        }
        sources
    }

    fn walk(
        &mut self,
        root: &Path,
        path: &Path,
        known: &mut BTreeMap<PathBuf, (Stamp, Vec<File>)>,
        reading: &mut Reading,
    ) -> io::Result<()> {
        let relative = path.strip_prefix(root).unwrap_or(path).to_string_lossy().replace('\\', "/");
        // A file may go between the listing and the look; the next reading sees what came of it.
        let Ok(mut about) = fs::symlink_metadata(path) else { return Ok(()) };
        if about.is_symlink() {
            match path.canonicalize().ok().filter(|target| target.starts_with(root) && target.is_file()) {
                Some(target) => about = fs::metadata(target)?,
                None if is_wanted(&relative, &self.extensions) || path.is_dir() => {
                    reading.refuse(&relative, "a link is followed only to a file inside the pack");
                    return Ok(());
                }
                None => return Ok(()),
            }
        }
        if about.is_dir() {
            let is_other = |inner: &PathBuf| path == root && name_of(inner).eq_ignore_ascii_case("mods");
            return entries(path)
                .iter()
                .filter(|inner| !is_other(inner))
                .try_for_each(|inner| self.walk(root, inner, known, reading));
        }
        if path != root && !(about.is_file() && is_wanted(&relative, &self.extensions)) {
            return Ok(());
        }
        let stamp = (about.len(), about.modified().ok());
        let files = match known.remove(path).filter(|(before, _)| *before == stamp) {
            Some((_, files)) => files,
            None if path == root => read_zip(path, &self.extensions)?,
            None => match fs::File::open(path).and_then(|file| read_limited(file, about.len())) {
                Ok(bytes) => vec![File::new(relative, bytes)],
                Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
                Err(error) => {
                    reading.refuse(&relative, error);
                    return Ok(());
                }
            },
        };
        reading.bytes += files.iter().map(|file| file.bytes.len() as u64).sum::<u64>();
        reading.files.extend(files.iter().cloned());
        self.known.insert(path.to_owned(), (stamp, files));
        check_size(reading.bytes, reading.files.len())
    }
}

impl Reading<'_> {
    fn refuse(&mut self, file: &str, why: impl ToString) {
        let location = Location { pack: self.place.to_owned(), file: file.to_owned(), ..Location::default() };
        self.diagnostics.push(Diagnostic::error(why).at(location));
    }
}

/// Enters a pack's files. Mods packed inside it, as in a zipped game, become packs of their own.
fn index(place: &str, files: Vec<File>, sources: &mut Sources, diagnostics: &mut Vec<Diagnostic>) {
    sources.0.entry(place.to_owned()).or_insert_with(|| Arc::new(Files::new()));
    for file in files {
        let (place, file) = match file.path.splitn(3, '/').collect::<Vec<_>>()[..] {
            [mods, name, rest] if place == Sources::GAME && mods.eq_ignore_ascii_case("mods") => {
                (format!("mods/{name}"), File { path: rest.to_owned(), ..file.clone() })
            }
            _ => (place.to_owned(), file),
        };
        if has_stray_extension(&file.path) {
            let location = Location { pack: place, file: file.path, ..Location::default() };
            diagnostics.push(Diagnostic::warning("this is not read; take .txt off the end of its name").at(location));
            continue;
        }
        match sources.0.get(&place).and_then(|files| files.get(&path_key(&file.path))) {
            Some(duplicate) => {
                let message = format!(
                    "this and {} differ only in letter case, or in how an accent is stored; rename one",
                    duplicate.path
                );
                diagnostics.push(Diagnostic::error(message).at(Location {
                    pack: place,
                    file: file.path,
                    ..Location::default()
                }));
            }
            None => sources.put(&place, file),
        }
    }
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// In name order, without hidden ones.
fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> =
        fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.retain(|path| !name_of(path).starts_with('.'));
    paths.sort();
    paths
}

fn is_wanted(path: &str, extensions: &[&str]) -> bool {
    let extension = path.rsplit_once('.').map(|(_, extension)| extension.to_lowercase()).unwrap_or_default();
    let mut known = extensions.iter().chain(&OTHER_EXTENSIONS);
    (known.any(|known| *known == extension) || has_stray_extension(path))
        && !path.split('/').any(|part| part.starts_with('.') || part == "__MACOSX")
}

/// Notepad adds `.txt` to a new file's name, and Windows hides it.
fn has_stray_extension(path: &str) -> bool {
    [".lua.txt", ".luau.txt", ".toml.txt"].iter().any(|end| path.to_lowercase().ends_with(end))
}

fn check_size(bytes: u64, files: usize) -> io::Result<()> {
    match bytes > MAX_PACK_BYTES || files > MAX_PACK_FILES {
        true => Err(io::Error::other(format!("a pack may have {} MB in {MAX_PACK_FILES} files", MAX_PACK_BYTES >> 20))),
        false => Ok(()),
    }
}

/// Reads no more than `stated` bytes, whatever the source turns out to hold.
fn read_limited(source: impl Read, stated: u64) -> io::Result<Vec<u8>> {
    if stated > MAX_FILE_BYTES {
        return Err(io::Error::other(format!(
            "a file may have {} MB; this has {}",
            MAX_FILE_BYTES >> 20,
            stated >> 20
        )));
    }
    let mut bytes = Vec::new();
    source.take(stated).read_to_end(&mut bytes).map(|_| bytes)
}

/// People zip the folder as often as its contents, so the pack's root is wherever the topmost `pack.toml` is.
fn read_zip(path: &Path, extensions: &[&str]) -> io::Result<Vec<File>> {
    let unreadable =
        |error| io::Error::other(format!("this is neither a pack's folder nor a zip that can be read: {error}"));
    let mut zip = zip::ZipArchive::new(io::BufReader::new(fs::File::open(path)?)).map_err(unreadable)?;
    let (mut wanted, mut total) = (Vec::new(), 0u64);
    check_size(0, zip.len())?;
    for index in 0..zip.len() {
        let entry = zip.by_index_raw(index)?;
        // The zips of macOS have UTF-8 names without the flag that says so.
        let name = str::from_utf8(entry.name_raw()).map_or_else(|_| entry.name(), |name| Ok(name.into()))?;
        let name = clean_path("", &name).map_err(io::Error::other)?;
        if entry.is_file() && is_wanted(&name, extensions) {
            total = total.saturating_add(entry.size());
            wanted.push((index, name, entry.size()));
        }
    }
    check_size(total, wanted.len())?;
    let manifests = wanted.iter().filter(|(_, name, _)| format!("/{name}").to_lowercase().ends_with("/pack.toml"));
    let root = manifests.map(|(_, name, _)| name[..name.len() - "pack.toml".len()].to_owned()).min_by_key(String::len);
    let root = root.ok_or_else(|| io::Error::other("this zip has no pack.toml"))?;
    let inside = wanted.iter().filter_map(|(index, name, size)| Some((*index, name.strip_prefix(&root)?, *size)));
    inside.map(|(index, name, size)| Ok(File::new(name, read_limited(zip.by_index(index)?, size)?))).collect()
}
