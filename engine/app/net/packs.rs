//! Compares a host's packs with a guest's, and carries the files that differ. What is fetched stays in memory.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::core::data::Digest;
use crate::core::pack::{CHOSEN_OPTIONS, File, Files, Pack, Sources, Stack, clean_path, path_key};

/// The most bytes that a guest fetches on joining.
pub(crate) const MAX_FETCHED: u64 = 256 << 20;

/// One of the host's packs.
#[derive(Serialize, Deserialize)]
pub(crate) struct Offer {
    place: String,
    name: String,
    version: String,
    /// The [`likeness`] of this, and of what the host had before and after its live edits.
    known_as: BTreeSet<u64>,
    /// Each one's path, size and [`File::checksum`].
    files: Vec<(String, u64, u64)>,
}

/// A file of the pack at a place, with its new bytes unless it has gone.
#[derive(Serialize, Deserialize)]
pub(crate) struct FileChange {
    place: String,
    path: String,
    bytes: Option<Vec<u8>>,
}

/// An export leaves tests out, so they are not compared.
fn played(files: &Files) -> impl Iterator<Item = (&String, &File)> {
    files.iter().filter(|(key, _)| !key.starts_with("tests/") && !key.ends_with(".replay"))
}

/// The same for packs that differ only in their line endings, byte order marks, the case of their paths, and
/// the options that the player chose.
pub(crate) fn likeness(pack: &Pack) -> u64 {
    let add = |digest: Digest, (key, file): (&String, &File)| match file.is_read_at_once().then(|| file.read()) {
        Some(Ok(bytes)) => {
            let text = encoding_rs::UTF_8.decode(&bytes).0;
            text.lines().fold(digest.bytes(key.as_bytes()), |digest, line| digest.bytes(line.as_bytes()))
        }
        _ => digest.bytes(key.as_bytes()).word(file.checksum()),
    };
    played(&pack.files).filter(|(key, _)| *key != CHOSEN_OPTIONS).fold(Digest::default(), add).0
}

/// The packs of a stack as sources, without those that it left out.
pub(crate) fn sources_of(stack: &Stack) -> Sources {
    Sources(stack.packs().iter().map(|pack| (pack.place.clone(), pack.files.clone())).collect())
}

pub(crate) fn offers(stack: &Stack, known_as: &BTreeSet<u64>) -> Vec<Offer> {
    let offer = |pack: &Pack| Offer {
        place: pack.place.clone(),
        name: pack.manifest.name.clone(),
        version: pack.manifest.version.to_string(),
        known_as: known_as.iter().copied().chain([likeness(pack)]).collect(),
        files: played(&pack.files).map(|(_, file)| (file.path.clone(), file.size(), file.checksum())).collect(),
    };
    stack.packs().iter().map(offer).collect()
}

/// The files of these offers whose bits are set. `None` if they are too large.
pub(crate) fn fetched(stack: &Stack, wanted: &[u8]) -> Option<Vec<FileChange>> {
    let all = stack.packs().iter().flat_map(|pack| played(&pack.files).map(move |(_, file)| (&pack.place, file)));
    let is_wanted = |index: usize| wanted.get(index / 8).is_some_and(|bits| bits >> (index % 8) & 1 == 1);
    let files = Vec::from_iter(all.enumerate().filter(|(index, _)| is_wanted(*index)).map(|(_, it)| it));
    let fits = files.iter().map(|(_, file)| file.size()).sum::<u64>() <= MAX_FETCHED;
    fits.then(|| files.into_iter().map(|(place, file)| FileChange::to(place, file)).collect())
}

/// What a guest makes of the host's offers.
#[derive(Default)]
pub(crate) struct Comparison {
    /// The host's files that it has already.
    pub sources: Sources,
    /// A bit for each file that it lacks, and their size.
    pub wanted: Vec<u8>,
    pub bytes: u64,
    /// A phrase for each pack that the player must agree to fetch.
    pub mismatches: Vec<String>,
    /// The names of its mods that the host does not play with.
    pub unused: Vec<String>,
}

impl Comparison {
    pub(crate) fn of(offers: &[Offer], own: &Stack) -> Comparison {
        let (mut comparison, mut index) = (Comparison::default(), 0);
        for Offer { place, name, version, known_as, files } in offers {
            let (pack, mut is_whole) = (own.pack(name), true);
            for (path, size, theirs) in files {
                comparison.wanted.resize(index / 8 + 1, 0);
                match pack.and_then(|pack| pack.files.get(&path_key(path))).filter(|file| file.checksum() == *theirs) {
                    Some(file) if is_inside(place, path) => comparison.sources.put(place, file.at(path)),
                    _ => {
                        comparison.wanted[index / 8] |= 1 << (index % 8);
                        (comparison.bytes, is_whole) = (comparison.bytes.saturating_add(*size), false);
                    }
                }
                index += 1;
            }
            let kind = if place.starts_with("mods/") { "the mod" } else { "the game" };
            let (name, version) = (printable(name), printable(version));
            comparison.mismatches.extend(match pack {
                _ if is_whole => None,
                Some(pack) if known_as.contains(&likeness(pack)) => None,
                Some(pack) if pack.manifest.version.to_string() == version => {
                    Some(format!("{kind} {name} {version}, with other files than yours"))
                }
                Some(pack) => Some(format!("{kind} {name} {version}, where you have {}", pack.manifest.version)),
                None => Some(format!("{kind} {name} {version}, which you lack")),
            });
        }
        let names = own.packs().iter().map(|pack| pack.manifest.name.clone());
        comparison.unused = names.filter(|name| offers.iter().all(|it| !it.name.eq_ignore_ascii_case(name))).collect();
        comparison
    }
}

/// A peer's text, fit for a terminal.
pub(crate) fn printable(text: &str) -> String {
    text.chars().filter(|it| !it.is_control()).take(200).collect()
}

fn is_inside(place: &str, path: &str) -> bool {
    let is_place = [Sources::STANDARD, Sources::GAME].contains(&place) || place.starts_with("mods/");
    is_place && clean_path("", path).is_ok_and(|clean| !clean.is_empty() && path_key(&clean) == path_key(path))
}

impl FileChange {
    fn to(place: &str, file: &File) -> FileChange {
        let bytes = Some(file.read().unwrap_or_default().into_vec());
        FileChange { place: place.to_owned(), path: file.path.clone(), bytes }
    }

    pub(crate) fn between(before: &Sources, after: &Sources) -> Vec<FileChange> {
        fn by_key(sources: &Sources) -> BTreeMap<(&String, &String), &File> {
            sources.0.iter().flat_map(|(place, files)| played(files).map(move |(key, it)| ((place, key), it))).collect()
        }
        let (before, after) = (by_key(before), by_key(after));
        let gone = before.iter().filter(|(key, _)| !after.contains_key(*key));
        let gone =
            gone.map(|((place, _), it)| FileChange { place: (*place).clone(), path: it.path.clone(), bytes: None });
        let changed = after.iter().filter(|(key, file)| before.get(*key) != Some(*file));
        gone.chain(changed.map(|((place, _), file)| FileChange::to(place, file))).collect()
    }

    pub(crate) fn apply(changes: Vec<FileChange>, sources: &mut Sources) {
        for FileChange { place, path, bytes } in changes.into_iter().filter(|it| is_inside(&it.place, &it.path)) {
            match bytes {
                Some(bytes) => sources.put(&place, File::new(path, bytes)),
                None => sources.remove(&place, &path),
            }
        }
    }
}
