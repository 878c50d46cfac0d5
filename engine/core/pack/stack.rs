//! Puts packs in load order, and looks files up through them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::{Bytes, Document, File, Files, LeftOut, Manifest, Sources, path_key};
use crate::core::data::{DataError, Diagnostic, Location, Severity};

/// The largest text file, in bytes.
const MAX_TEXT: u64 = 32 << 20;

#[derive(Clone, Debug)]
pub struct Pack {
    /// Its key in [`Sources`].
    pub place: String,
    pub manifest: Manifest,
    pub files: Arc<Files>,
}

/// A file together with the name of the pack that has it.
#[derive(Clone, Copy, Debug)]
pub struct Found<'a> {
    pub pack: &'a str,
    pub file: &'a File,
}

impl Found<'_> {
    /// Its contents, which may have to come from the disk.
    pub fn bytes(&self) -> Result<Bytes, Diagnostic> {
        self.file
            .read()
            .map_err(|error| Diagnostic::error(format!("this cannot be read: {error}")).at(self.location(0)))
    }

    /// UTF-8, or UTF-16 with a byte order mark.
    pub fn text(&self) -> Result<String, Diagnostic> {
        self.with_text(|text| Ok(text.to_owned()))
    }

    /// As [`Found::text`], with no copy made of UTF-8.
    pub(crate) fn with_text<R>(&self, read: impl FnOnce(&str) -> Result<R, Diagnostic>) -> Result<R, Diagnostic> {
        if self.file.size() > MAX_TEXT {
            let message = format!("a text file may have {} MB; this has {}", MAX_TEXT >> 20, self.file.size() >> 20);
            return Err(Diagnostic::error(message).at(self.location(0)));
        }
        let bytes = self.bytes()?;
        let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
        if malformed {
            let line = text.lines().position(|line| line.contains(char::REPLACEMENT_CHARACTER)).unwrap_or(0);
            return Err(
                Diagnostic::error("this is not UTF-8; save the file as UTF-8").at(self.location(line as u32 + 1))
            );
        }
        read(&text)
    }

    /// A line of this file, from 1, or with 0 the whole of it.
    pub fn location(&self, line: u32) -> Location {
        if let Some(patch) = self.file.patch() {
            return Location { pack: patch.pack.clone(), file: patch.rule.clone(), ..Location::default() };
        }
        let source = line.checked_sub(1).and_then(|index| {
            Some(encoding_rs::UTF_8.decode(&self.file.read().ok()?).0.lines().nth(index as usize)?.trim().to_owned())
        });
        Location { pack: self.pack.to_owned(), file: self.file.path.clone(), line, source: source.unwrap_or_default() }
    }
}

/// The packs in load order: the standard library, the game, then mods by dependency and by name.
#[derive(Clone, Debug, Default)]
pub struct Stack {
    pub(super) packs: Vec<Pack>,
    /// By path, in the order of the rules that made them.
    patches: Arc<BTreeMap<String, Vec<File>>>,
    /// The mods that other packs keep out of play, by place.
    pub(crate) left_out: BTreeMap<String, LeftOut>,
}

impl Stack {
    /// Puts the packs in order. One that cannot be used is left out with an error that says why, unless only its
    /// `pack.toml` is at fault and `previous` has a good one.
    pub fn new(sources: &Sources, previous: Option<&Stack>, diagnostics: &mut Vec<Diagnostic>) -> Stack {
        let mut stack = Stack::default();
        let mut mods: BTreeMap<String, Pack> = BTreeMap::new();
        let base = [Sources::STANDARD, Sources::GAME];
        let base_first = base.into_iter().filter_map(|place| sources.0.get_key_value(place));
        for (place, files) in base_first.chain(sources.0.iter().filter(|(place, _)| !base.contains(&place.as_str()))) {
            let last_good = || Some(previous?.packs.iter().find(|pack| pack.place == *place)?.manifest.clone());
            let manifest = read_manifest(place, files).map_err(|diagnostic| diagnostics.push(diagnostic));
            let Some(manifest) = manifest.ok().or_else(last_good) else { continue };
            let pack = Pack { place: place.clone(), manifest, files: files.clone() };
            let name = pack.manifest.name.to_lowercase();
            if let Some(other) = mods.get_mut(&name).filter(|other| other.manifest.version != pack.manifest.version) {
                let older =
                    if other.manifest.version < pack.manifest.version { std::mem::replace(other, pack) } else { pack };
                let message = format!("{} is left out: {} is a newer version of it", older.place, other.place);
                let diagnostic = older.blame(&DataError::new(message).at("version"));
                diagnostics.push(Diagnostic { severity: Severity::Warning, ..diagnostic });
            } else if let Some(duplicate) = stack.pack(&name).or(mods.get(&name)) {
                let message = format!("{place} is left out: {} is also named \"{name}\"", duplicate.place);
                diagnostics.push(pack.blame(&DataError::new(message).at("name")));
            } else if base.contains(&place.as_str()) {
                stack.packs.push(pack);
            } else {
                mods.insert(name, pack);
            }
        }
        stack.add_mods(mods, diagnostics);
        stack
    }

    /// Bottom first.
    pub fn packs(&self) -> &[Pack] {
        &self.packs
    }

    /// A pack by its name.
    pub fn pack(&self, name: &str) -> Option<&Pack> {
        self.packs.iter().find(|pack| pack.manifest.name.to_lowercase() == name.to_lowercase())
    }

    /// `None` if the game's own pack did not load.
    pub fn game(&self) -> Option<&Pack> {
        self.packs.iter().find(|pack| pack.place == Sources::GAME)
    }

    /// Every pack's file at `path`, bottom first.
    pub fn versions<'a>(&'a self, path: &str) -> impl DoubleEndedIterator<Item = Found<'a>> + use<'a> {
        let key = path_key(path);
        self.packs.iter().filter_map(move |pack| Some(pack.found(pack.files.get(&key)?)))
    }

    /// As [`Stack::versions`], and above those what rules have made of the file.
    pub(crate) fn layers<'a>(&'a self, path: &str) -> impl DoubleEndedIterator<Item = Found<'a>> + use<'a> {
        let patches = (!self.patches.is_empty()).then(|| self.patches.get(&path_key(path))).flatten();
        let found = |file: &'a File| Some(Found { pack: &file.patch()?.pack, file });
        self.versions(path).chain(patches.into_iter().flatten().filter_map(found))
    }

    /// The same packs, with one more rule's patches over their files.
    #[must_use]
    pub(crate) fn patched(&self, patches: &[File]) -> Stack {
        let mut stack = self.clone();
        for patch in patches {
            Arc::make_mut(&mut stack.patches).entry(patch.path.clone()).or_default().push(patch.clone());
        }
        stack
    }

    #[must_use]
    pub(crate) fn unpatched(&self) -> Stack {
        Stack { patches: Arc::default(), ..self.clone() }
    }

    /// Every rule's patches, by path.
    pub(crate) fn patches(&self) -> impl Iterator<Item = &File> {
        self.patches.values().flatten()
    }

    /// The paths that no pack has, and a rule has added.
    pub(crate) fn added_paths(&self) -> impl Iterator<Item = &String> {
        self.patches.keys().filter(|path| self.packs.iter().all(|pack| !pack.files.contains_key(*path)))
    }

    /// A stack in which these paths, and names for them, give what they give here. It has no other file.
    pub(crate) fn only(&self, paths: &[String]) -> Stack {
        let keys = Vec::from_iter(paths.iter().map(|path| path_key(path)));
        let reduced = |pack: &Pack| {
            let files =
                Files::from_iter(keys.iter().filter_map(|key| Some((key.clone(), pack.files.get(key)?.clone()))));
            let matters = !files.is_empty() || !pack.manifest.resources.is_empty();
            matters.then(|| Pack { files: Arc::new(files), ..pack.clone() })
        };
        let patches = keys.iter().filter_map(|key| Some((key.clone(), self.patches.get(key)?.clone())));
        let (packs, patches) = (self.packs.iter().filter_map(reduced).collect(), Arc::new(patches.collect()));
        Stack { packs, patches, ..Stack::default() }
    }

    /// Whether both have the same packs and files, but for what the TOML files in some folders say.
    pub(crate) fn differs_only_in(&self, other: &Stack, folders: &[&str]) -> bool {
        let may_differ = |path: &str| path.ends_with(".toml") && folders.iter().any(|folder| path.starts_with(folder));
        let is_alike = |(own, other): (&Pack, &Pack)| {
            let mut files = own.files.iter().zip(other.files.iter());
            Arc::ptr_eq(&own.files, &other.files)
                || own.files.len() == other.files.len()
                    && files.all(|(own, other)| own.0 == other.0 && (may_differ(own.0) || own.1 == other.1))
        };
        let [own_patches, other_patches] = [self, other].map(|it| it.patches().filter(|file| !may_differ(&file.path)));
        self.packs.len() == other.packs.len()
            && self.packs.iter().zip(&other.packs).all(is_alike)
            && own_patches.eq(other_patches)
            && self.added_paths().eq(other.added_paths())
    }

    /// The lower-case path of every file in any pack.
    pub fn paths(&self) -> BTreeSet<&str> {
        self.packs.iter().flat_map(|pack| pack.files.keys().map(String::as_str)).collect()
    }
}

impl Pack {
    /// Whether it is neither the standard pack nor the game.
    pub(crate) fn is_mod(&self) -> bool {
        ![Sources::STANDARD, Sources::GAME].contains(&self.place.as_str())
    }

    pub fn found<'a>(&'a self, file: &'a File) -> Found<'a> {
        Found { pack: &self.manifest.name, file }
    }

    /// Says why a game cannot start. One that has no first scene, and names none, may be a mod given as a game.
    pub(crate) fn blame_start(&self, error: DataError) -> Diagnostic {
        if self.manifest.start != "main" || self.files.contains_key("scenes/main.toml") {
            return self.blame(&error.at("start"));
        }
        let advice =
            "to start in another scene, set `start`; if this is a mod, give its game and `--mod` with this folder";
        self.blame(&DataError::new(format!("there is no scenes/main.toml; {advice}")))
    }

    /// Gives an error in this pack's manifest its line.
    pub fn blame(&self, error: &DataError) -> Diagnostic {
        let document = self.files.get("pack.toml").and_then(|file| Document::parse(self.found(file)).ok());
        document.map_or_else(|| Diagnostic::error(error), |document| document.blame(error))
    }
}

fn read_manifest(place: &str, files: &Files) -> Result<Manifest, Diagnostic> {
    let file = files.get("pack.toml").ok_or_else(|| {
        let location = Location { pack: place.to_owned(), file: "pack.toml".to_owned(), ..Location::default() };
        Diagnostic::error("a pack needs this file, with at least `name = \"...\"`").at(location)
    })?;
    let document = Document::parse(Found { pack: place, file })?;
    Manifest::read(&document.value).map_err(|error| document.blame(&error))
}
