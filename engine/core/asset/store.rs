//! The cache of loaded assets, and the diagnostics from loading them.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::{Asset, AssetType, Loader, Ref, Shared};
use crate::core::data::{DataError, Diagnostic, Kind, Value};
use crate::core::pack::{Stack, clean_path, path_key};

/// How many assets may be waiting on one another to load.
const MAX_NESTING: usize = 16;
/// How many different diagnostics are kept.
const MAX_DIAGNOSTICS: usize = 1000;
/// How many bytes of a diagnostic's message are kept, since a script can throw any text.
const MAX_MESSAGE: usize = 16 << 10;

/// An asset's kind and its lower-case path.
type Key = (&'static str, String);

pub(super) struct Entry {
    /// `None` if it never loaded.
    asset: Option<Shared>,
    /// The topmost that had its file.
    pack: String,
    /// Each path it was made from, with the fingerprint that the path had.
    pub(super) inputs: Vec<(String, u64)>,
    diagnostics: Vec<Diagnostic>,
}

impl Entry {
    pub(super) fn get<T: Asset>(&self) -> Option<Arc<T>> {
        self.asset.clone()?.downcast().ok()
    }
}

/// The assets of one [`Stack`], and the diagnostics from loading them.
#[derive(Default)]
pub struct Assets {
    stack: Stack,
    types: Vec<AssetType>,
    /// What was loaded before the last reload.
    inherited: FxHashMap<Key, Rc<Entry>>,
    loaded: RefCell<FxHashMap<Key, Rc<Entry>>>,
    /// By kind, then by the name as written, so that asking again allocates nothing.
    named: RefCell<FxHashMap<&'static str, FxHashMap<String, Option<Shared>>>>,
    loading: RefCell<Vec<Key>>,
    /// The kind and name of each asset that was looked up by a name which fits several files.
    ambiguous: RefCell<IndexSet<(&'static str, String)>>,
    diagnostics: RefCell<IndexSet<Diagnostic>>,
}

impl Assets {
    #[doc(hidden)]
    pub fn new(stack: Stack, types: &[AssetType], previous: Option<&Assets>) -> Assets {
        Assets {
            stack,
            types: types.to_vec(),
            inherited: previous.map(Assets::reusable_entries).unwrap_or_default(),
            ..Assets::default()
        }
    }

    /// An asset whose file is gone is passed on only for as long as something asks for it.
    fn reusable_entries(&self) -> FxHashMap<Key, Rc<Entry>> {
        let mut entries = self.inherited.clone();
        entries.retain(|(_, path), _| self.stack.versions(path).next().is_some());
        entries.extend(self.loaded.borrow().clone());
        entries
    }

    pub(crate) fn types(&self) -> &[AssetType] {
        &self.types
    }

    #[doc(hidden)]
    pub fn stack(&self) -> &Stack {
        &self.stack
    }

    /// The asset, or its last good version. With neither, an error is reported and this gives `None`.
    pub fn get<T: Asset>(&self, name: &Ref<T>) -> Option<Arc<T>> {
        self.named(name.name())
    }

    /// As [`Assets::get`], for a name that is not held as a [`Ref`].
    pub fn named<T: Asset>(&self, name: &str) -> Option<Arc<T>> {
        let known = self.named.borrow().get(T::KIND).and_then(|names| names.get(name).cloned());
        let asset = known.unwrap_or_else(|| {
            let asset = self.load(&AssetType::of::<T>(), name);
            self.named.borrow_mut().entry(T::KIND).or_default().insert(name.to_owned(), asset.clone());
            asset
        });
        asset?.downcast().ok()
    }

    pub(crate) fn load(&self, of: &AssetType, name: &str) -> Option<Shared> {
        let error = match self.find(of, name).and_then(|path| self.entry_named(of, name, &path)) {
            Ok(entry) => return entry.asset.clone(),
            Err(error) => error,
        };
        let last_good_entry = self.last_good_entry(of, name);
        // Play may have spread a mod's assets anywhere, and taking it out is no mistake.
        let diagnostic = match last_good_entry.as_ref().filter(|entry| self.stack.pack(&entry.pack).is_none()) {
            Some(gone) => {
                Diagnostic::warning(format!("the {} \"{name}\" is in use, but its mod {} has gone", of.kind, gone.pack))
            }
            None => Diagnostic::error(error),
        };
        // The file that gives this name may have been blamed already, with its line.
        if !self.diagnostics.borrow().iter().any(|reported| reported.message.ends_with(&diagnostic.message)) {
            self.report(diagnostic);
        }
        last_good_entry?.asset.clone()
    }

    /// The last good version of an asset whose file is gone.
    fn last_good_entry(&self, of: &AssetType, name: &str) -> Option<Rc<Entry>> {
        let mut keys = self.candidates(of, name).ok()?.into_iter().map(|path| (of.kind, path));
        let (key, entry) = keys.find_map(|key| self.inherited.get_key_value(&key))?;
        Some(self.loaded.borrow_mut().entry(key.clone()).or_insert_with(|| entry.clone()).clone())
    }

    /// The name of every asset of a type, in order.
    #[doc(hidden)]
    pub fn names(&self, of: &AssetType) -> Vec<String> {
        let names: IndexSet<&str> = self.stack.paths().into_iter().filter_map(|path| of.name_of(path)).collect();
        names.into_iter().map(str::to_owned).collect()
    }

    /// The lower-case path of the file that `name` stands for.
    #[doc(hidden)]
    pub fn find(&self, of: &AssetType, name: &str) -> Result<String, DataError> {
        self.first_file(of, name)?.ok_or_else(|| DataError::unknown(of.kind, name, self.names(of)))
    }

    pub(crate) fn has(&self, of: &AssetType, name: &str) -> bool {
        matches!(self.first_file(of, name), Ok(Some(_)))
    }

    fn first_file(&self, of: &AssetType, name: &str) -> Result<Option<String>, DataError> {
        let mut files =
            self.candidates(of, name)?.into_iter().filter(|path| self.stack.versions(path).next().is_some());
        let Some(first) = files.next() else { return Ok(None) };
        if files.any(|other| other != first && stem(&other) == stem(&first)) {
            let mut ambiguous = self.ambiguous.borrow_mut();
            if ambiguous.len() < MAX_DIAGNOSTICS {
                ambiguous.insert((of.kind, name.to_owned()));
            }
        }
        Ok(Some(first))
    }

    /// Warns of each name that fits several files, as using it would: those that have been looked up so far, and
    /// those among `texts`, which may name an asset of any kind or none.
    pub(crate) fn check_ambiguous_names<'a>(&self, texts: impl Iterator<Item = &'a str>) {
        let mut texts = IndexSet::<&str>::from_iter(texts);
        self.ambiguous.borrow().iter().for_each(|(_, name)| _ = texts.swap_remove(name.as_str()));
        for of in self.types.iter().filter(|of| of.extensions.len() > 1) {
            texts.iter().for_each(|text| _ = self.first_file(of, text));
        }
        for (kind, name) in self.ambiguous.take() {
            _ = self.asset_type(kind).map(|of| self.load(&of, &name));
        }
    }

    /// Every path that loading the asset at `path` looked at, whether or not a file is there.
    pub(crate) fn inputs(&self, of: &AssetType, path: &str) -> Vec<String> {
        let entry = self.entry(of, path);
        entry.iter().flat_map(|entry| &entry.inputs).map(|(path, _)| path.clone()).collect()
    }

    /// Checks a value that an author wrote: the assets it names must exist.
    pub fn inspect(&self, kind: &Kind, value: &mut Value) -> Result<(), DataError> {
        kind.inspect(value, &mut |kind, value| self.check_name(kind, value))
    }

    pub(crate) fn check_name(&self, kind: &Kind, value: &Value) -> Result<(), DataError> {
        let (Kind::Asset(kind), Some(name)) = (kind, value.as_text()) else { return Ok(()) };
        if self.named.borrow().get(kind).and_then(|names| names.get(name)).is_some_and(Option::is_some) {
            return Ok(());
        }
        self.find(&self.asset_type(kind)?, name).map(drop)
    }

    /// Reports a diagnostic. It lasts until the next reload; reporting it again meanwhile does nothing.
    pub fn report(&self, mut diagnostic: Diagnostic) {
        crate::core::data::shorten(&mut diagnostic.message, MAX_MESSAGE);
        let mut diagnostics = self.diagnostics.borrow_mut();
        if diagnostics.len() < MAX_DIAGNOSTICS {
            diagnostics.insert(diagnostic);
        }
    }

    /// Whether a diagnostic with this cause has been reported at a place in a file.
    pub(crate) fn has_blamed(&self, cause: &str) -> bool {
        self.diagnostics
            .borrow()
            .iter()
            .any(|reported| reported.location.is_some() && reported.message.ends_with(cause))
    }

    /// The diagnostics reported so far, after the first `seen` of them.
    pub fn diagnostics(&self, seen: usize) -> Vec<Diagnostic> {
        self.diagnostics.borrow().iter().skip(seen).cloned().collect()
    }

    pub(crate) fn asset_type(&self, kind: &str) -> Result<AssetType, DataError> {
        let declared = self.types.iter().find(|of| of.kind == kind);
        declared.copied().ok_or_else(|| DataError::new(format!("this build has no {kind} assets")))
    }

    /// The paths that `name` may stand for, the first choice first.
    pub(super) fn candidates(&self, of: &AssetType, name: &str) -> Result<Vec<String>, DataError> {
        let name = path_key(&clean_path("", name)?);
        let has_extension = name.rsplit_once('.').is_some_and(|(_, extension)| of.extensions.contains(&extension));
        let files = match has_extension {
            true => vec![name],
            false if of.is_generic => Vec::new(),
            false => of.extensions.iter().map(|extension| format!("{name}.{extension}")).collect(),
        };
        let resources = self.stack.packs().iter().rev().flat_map(|pack| &pack.manifest.resources);
        let folders = [of.folder, ""].into_iter().chain(resources.map(String::as_str));
        let paths = folders
            .flat_map(|folder| files.iter().filter_map(move |file| clean_path("", &format!("./{folder}/{file}")).ok()));
        Ok(paths.map(|path| path_key(&path)).filter(|path| of.name_of(path).is_some()).collect())
    }

    /// The entry at `path`, which `name` stands for. It warns of another file that the name fits as well, unless the
    /// asset is made from that one too, as a sheet is from its image.
    pub(super) fn entry_named(&self, of: &AssetType, name: &str, path: &str) -> Result<Rc<Entry>, DataError> {
        let entry = self.entry(of, path)?;
        // One that failed may not have got as far as the files that it is made from.
        let is_whole = entry.asset.is_some() && !entry.diagnostics.iter().any(Diagnostic::is_error);
        let is_input = |other: &str| entry.inputs.iter().any(|(input, _)| path_key(input) == other);
        for other in self.candidates(of, name)?.iter().filter(|other| stem(other) == stem(path) && !is_input(other)) {
            if let Some(hidden) = self.stack.versions(other).next_back().filter(|_| is_whole) {
                let (kind, advice) = (of.kind, "rename one, or give the name with its extension");
                let message = format!("the {kind} \"{name}\" could be this file or {path}, which is used; {advice}");
                self.report(Diagnostic::warning(message).at(hidden.location(0)));
            }
        }
        Ok(entry)
    }

    pub(super) fn entry(&self, of: &AssetType, path: &str) -> Result<Rc<Entry>, DataError> {
        let key = (of.kind, path.to_owned());
        if let Some(entry) = self.loaded.borrow().get(&key) {
            return Ok(entry.clone());
        }
        if self.loading.borrow().contains(&key) || self.loading.borrow().len() >= MAX_NESTING {
            return Err(DataError::new(format!(
                "\"{path}\" is made from itself, or from over {MAX_NESTING} others in a chain"
            )));
        }
        let old = self.inherited.get(&key);
        let unchanged = old.filter(|old| old.inputs.iter().all(|(path, print)| self.fingerprint(path) == *print));
        let entry = unchanged.cloned().unwrap_or_else(|| {
            self.loading.borrow_mut().push(key.clone());
            let entry = self.decode(of, path, old.and_then(|old| old.asset.clone()));
            self.loading.borrow_mut().pop();
            Rc::new(entry)
        });
        entry.diagnostics.iter().for_each(|diagnostic| self.report(diagnostic.clone()));
        self.loaded.borrow_mut().insert(key, entry.clone());
        Ok(entry)
    }

    /// With no last good version to keep, a mod's broken file gives way to the one below it.
    fn decode(&self, of: &AssetType, path: &str, last_good: Option<Shared>) -> Entry {
        let mut loader = Loader::new(self, path);
        let asset = loop {
            let diagnostic = match (of.load)(&loader) {
                Ok(asset) => break Some(asset),
                Err(diagnostic) => diagnostic,
            };
            let culprit = loader.culprit(&diagnostic).filter(|_| last_good.is_none());
            loader.report(diagnostic);
            match culprit {
                Some(pack) => loader.without.push(pack),
                None => break last_good,
            }
        };
        let inputs = loader.looked_at.take().into_iter().map(|path| (path.clone(), self.fingerprint(&path))).collect();
        let pack = self.stack.versions(path).next_back().map(|found| found.pack.to_owned()).unwrap_or_default();
        Entry { asset, pack, inputs, diagnostics: loader.diagnostics.take() }
    }

    fn fingerprint(&self, path: &str) -> u64 {
        self.stack.versions(path).fold(0, |print, found| print.rotate_left(7) ^ found.file.hash)
    }
}

fn stem(path: &str) -> Option<&str> {
    path.rsplit_once('.').map(|(stem, _)| stem)
}
