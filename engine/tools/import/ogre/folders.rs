//! The folders being imported. A name in a file is only ever looked up in their listing and never opened as a path,
//! so it cannot lead outside them.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fs;
use std::path::{Path, PathBuf};

use super::Notes;
use crate::tools::import::source;

const MAX_ENTRIES: usize = 200_000;
const MAX_MEGABYTES: u64 = 128;

pub(crate) struct Folders {
    /// With links resolved: each folder searched, and each file that the command named.
    allowed: Vec<PathBuf>,
    by_lower_case_name: BTreeMap<String, BTreeSet<PathBuf>>,
}

impl Folders {
    /// Lists each given folder and the folder of each given file, with all below them but for the pack.
    pub(crate) fn search(files: &[PathBuf], given: &[PathBuf], pack: &Path, notes: &mut Notes) -> Folders {
        let folder_of =
            |path: &'_ PathBuf| if path.is_dir() { Some(path.clone()) } else { path.parent().map(Into::into) };
        let roots: BTreeSet<PathBuf> = given.iter().filter(|path| path.exists()).filter_map(folder_of).collect();
        let allowed = roots.iter().chain(given).filter_map(|path| fs::canonicalize(or_here(path)).ok()).collect();
        let mut folders = Folders { allowed, by_lower_case_name: BTreeMap::new() };
        files.iter().for_each(|file| folders.list(file.clone()));

        let pack = fs::canonicalize(pack).ok();
        let (mut waiting, mut seen) = (VecDeque::from_iter(roots), 0);
        while let Some(folder) = waiting.pop_front() {
            if seen > MAX_ENTRIES {
                notes.warn(&folder, 0, format!("the search stops here, after {MAX_ENTRIES} files and folders"));
                break;
            }
            for entry in fs::read_dir(or_here(&folder)).into_iter().flatten().flatten() {
                let path = folder.join(entry.file_name());
                seen += 1;
                if !entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                    folders.list(path);
                } else if fs::canonicalize(&path).ok() != pack {
                    waiting.push_back(path);
                }
            }
        }
        folders
    }

    fn list(&mut self, path: PathBuf) {
        self.by_lower_case_name.entry(file_name(&path).to_lowercase()).or_default().insert(path);
    }

    pub(crate) fn ending_with(&self, ending: &str) -> impl Iterator<Item = &PathBuf> {
        self.by_lower_case_name.iter().filter(move |(name, _)| name.ends_with(ending)).flat_map(|(_, paths)| paths)
    }

    /// The file that `from` means by a name. Of several, that is the nearest, and then the one spelled the same.
    pub(crate) fn find(&self, written: &str, from: &Path) -> Option<PathBuf> {
        let (name, relative) = (bare_name(written), written.replace('\\', "/"));
        let beside = from.with_file_name(relative.trim());
        let candidates = self.by_lower_case_name.get(&name.to_lowercase())?.iter();
        candidates.min_by_key(|path| (**path != beside, distance(from, path), file_name(path) != name)).cloned()
    }

    pub(crate) fn read(&self, path: &Path) -> Result<Vec<u8>, String> {
        let real = fs::canonicalize(path).map_err(|error| format!("cannot read this: {error}"))?;
        if !self.allowed.iter().any(|allowed| real.starts_with(allowed)) {
            return Err("this is a link that leads outside the folder being imported; put the file itself here".into());
        }
        source::read(&real, MAX_MEGABYTES)
    }

    pub(crate) fn read_text(&self, path: &Path, notes: &mut Notes) -> Result<String, String> {
        let text = source::text(&self.read(path)?);
        source::first_undecodable_line(&text).into_iter().for_each(|line| notes.warn(path, line, source::NOT_UTF_8));
        Ok(text)
    }
}

fn or_here(folder: &Path) -> &Path {
    if folder.as_os_str().is_empty() { Path::new(".") } else { folder }
}

/// Sorts the nearer file first: by the folders that it shares with `from`, then by how deep it lies.
pub(crate) fn distance(from: &Path, to: &Path) -> impl Ord + use<> {
    (Reverse(from.iter().zip(to).take_while(|(a, b)| a == b).count()), to.iter().count())
}

pub(crate) fn file_name(path: &Path) -> String {
    source::decode(path.file_name().unwrap_or_default().as_encoded_bytes())
}

/// A name without the folders of the machine that it was exported on.
pub(crate) fn bare_name(written: &str) -> &str {
    written.rsplit(['/', '\\']).next().unwrap_or(written).trim()
}

/// A file's name without its extension; `.mesh.xml` counts as one.
pub(crate) fn stem(path: &Path) -> String {
    let name = file_name(path);
    let extensions = if name.to_lowercase().ends_with(".mesh.xml") { 2 } else { 1 };
    name.rsplitn(extensions + 1, '.').last().unwrap_or_default().to_owned()
}
