//! Reads packs from folders and zips.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use super::file::{Contents, is_read_at_once};
use super::spool::Spool;
use super::standard::{BuiltInGame, as_standard, embedded_scripts, in_checkout};
use super::stored::{Origin, Stored, check_file_size};
use super::{File, Files, Sources, archive, path_key};
use crate::core::data::{Diagnostic, Location};

/// Of the files that are read at once.
const MAX_PACK_BYTES: u64 = 1 << 30;
/// A pack's first files are read at once up to so many bytes, so that a small pack needs no backup and no second look.
const FIRST_BYTES: u64 = 4 << 20;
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
    known: HashMap<PathBuf, (Stamp, Vec<File>)>,
    /// Holds a copy of each file that is read later, unless no edit is expected.
    spool: Option<Arc<Spool>>,
    is_game_fixed: bool,
}

type Stamp = (u64, Option<SystemTime>);

/// One reading of one pack.
struct Reading<'a> {
    place: &'a str,
    /// Of the files that must be read at once, and of all.
    bytes: u64,
    listed: u64,
    files: Vec<File>,
    diagnostics: &'a mut Vec<Diagnostic>,
}

impl Disk {
    /// `extensions` are those of the asset types; files that nothing could use are not read.
    pub fn new(mut layout: Layout, extensions: Vec<&'static str>) -> Disk {
        layout.game = layout.game.or_else(|| in_checkout(layout.built_in?.folder));
        let spool = (!crate::core::IS_WEB).then(Arc::default);
        Disk { layout, extensions, known: HashMap::new(), spool, is_game_fixed: false }
    }

    /// Keeps no copy of the files that are read, since nothing will reload them.
    pub(crate) fn read_once(self) -> Disk {
        Disk { spool: None, ..self }
    }

    /// Keeps no copy of the game's own files, since only its mods are expected to change.
    pub(crate) fn with_fixed_game(self) -> Disk {
        Disk { is_game_fixed: true, ..self }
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
            let mut reading = Reading { place: &place, bytes: 0, listed: 0, files: Vec::new(), diagnostics };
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
        known: &mut HashMap<PathBuf, (Stamp, Vec<File>)>,
        reading: &mut Reading,
    ) -> io::Result<()> {
        let relative = path.strip_prefix(root).unwrap_or(path).to_string_lossy().replace('\\', "/");
        // A file may go between the listing and the look; the next reading sees what came of it.
        let Ok(mut about) = fs::symlink_metadata(path) else { return Ok(()) };
        let mut real = path.to_owned();
        if about.is_symlink() {
            match path.canonicalize().ok().filter(|target| target.starts_with(root) && target.is_file()) {
                Some(target) => (about, real) = (fs::metadata(&target)?, target),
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
        let listed = reading.listed;
        let files = match known.remove(path).filter(|(before, _)| *before == stamp) {
            Some((_, files)) => files,
            None if path == root => self.read_zip(path, reading)?,
            None => match self.file(reading, &relative, Origin::Loose { path: real, modified: stamp.1 }, stamp.0) {
                Ok(file) => vec![file],
                Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
                Err(error) => {
                    reading.refuse(&relative, error);
                    return Ok(());
                }
            },
        };
        reading.bytes += files.iter().filter(|file| file.is_read_at_once()).map(File::size).sum::<u64>();
        reading.listed = listed + files.iter().map(File::size).sum::<u64>();
        reading.files.extend(files.iter().cloned());
        self.known.insert(path.to_owned(), (stamp, files));
        check_size(reading.bytes, reading.files.len())
    }

    fn file(&self, reading: &mut Reading, path: &str, origin: Origin, size: u64) -> io::Result<File> {
        check_file_size(size)?;
        reading.listed += size;
        if is_read_at_once(path, size) || reading.listed <= FIRST_BYTES {
            return Ok(File::new(path, origin.read(size)?));
        }
        let spool = self.spool.clone().filter(|_| !(self.is_game_fixed && reading.place == Sources::GAME));
        Ok(File { path: path.to_owned(), contents: Contents::Stored(Arc::new(Stored::new(origin, size, spool))) })
    }

    fn read_zip(&self, path: &Path, reading: &mut Reading) -> io::Result<Vec<File>> {
        let archive = archive::open(path)?;
        check_size(0, archive.len())?;
        let listed = archive::list(&archive, |path| is_wanted(path, &self.extensions))?;
        let at_once = listed.iter().filter(|it| is_read_at_once(&it.path, it.size));
        check_size(at_once.fold(0, |total, it| it.size.saturating_add(total)), listed.len())?;
        let file = |archive::Listed { path, index, size, crc }| {
            self.file(reading, &path, Origin::Zipped { archive: archive.clone(), index, crc }, size)
        };
        listed.into_iter().map(file).collect()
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
    paths.sort_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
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
        true => Err(io::Error::other(format!(
            "a pack may have {} MB of scripts, scenes and small texts, and {MAX_PACK_FILES} files",
            MAX_PACK_BYTES >> 20
        ))),
        false => Ok(()),
    }
}
