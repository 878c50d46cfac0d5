//! File access for an asset that is loading, which records its dependencies.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};

use super::decoder::{Decoder, Entry, Failure, Key};
use super::finder::Finder;
use super::memory::{Memory, Recipe};
use super::{Asset, AssetType, Named, Shared};
use crate::core::data::{Data, DataError, Diagnostic, Kind, Location};
use crate::core::pack::{Bytes, Document, Found, clean_path};

/// What an [`Asset`] loads through. It notes every path looked at, and the asset reloads when one of them changes.
pub struct Loader<'a> {
    finder: &'a Finder,
    memory: &'a Memory,
    /// `None` for an asset that was dropped, which is made of the same parts as before.
    decoder: Option<&'a Decoder>,
    path: &'a str,
    bytes: Bytes,
    limit: u64,
    /// The bytes read and filled, with those of its parts.
    pub(super) cost: Cell<u64>,
    /// The bytes that the asset itself keeps.
    pub(super) size: Cell<u64>,
    /// Packs whose version of this file is passed over, because it did not load.
    pub(super) without: Vec<String>,
    pub(super) last_good: Option<Shared>,
    pub(super) looked_at: RefCell<Vec<String>>,
    pub(super) parts: RefCell<Parts>,
    pub(super) named: RefCell<Vec<Named>>,
    pub(super) diagnostics: RefCell<Vec<Diagnostic>>,
}

/// The assets that one is made from.
#[derive(Clone, Default)]
pub(super) struct Parts {
    pub entries: IndexMap<Key, Arc<Entry>>,
    /// About the names by which they were asked for.
    pub warnings: IndexSet<Diagnostic>,
}

impl<'a> Loader<'a> {
    fn new(finder: &'a Finder, memory: &'a Memory, path: &'a str) -> Loader<'a> {
        let (decoder, bytes, cost, size, without, last_good, parts, named, diagnostics) = Default::default();
        let (looked_at, limit) = (RefCell::new(vec![path.to_owned()]), u64::MAX);
        Loader {
            finder,
            memory,
            decoder,
            path,
            bytes,
            limit,
            cost,
            size,
            without,
            last_good,
            looked_at,
            parts,
            named,
            diagnostics,
        }
    }

    /// It gives up once the asset has cost more than `limit`.
    pub(super) fn first(decoder: &'a Decoder, path: &'a str, limit: u64) -> Loader<'a> {
        Loader { decoder: Some(decoder), limit, ..Loader::new(&decoder.finder, &decoder.memory, path) }
    }

    pub(super) fn again(recipe: &'a Recipe, memory: &'a Memory) -> Loader<'a> {
        let (without, parts) = (recipe.without.clone(), recipe.parts.clone().into());
        Loader { without, parts, ..Loader::new(&recipe.finder, memory, &recipe.path) }
    }

    pub(super) fn run(&mut self, of: &AssetType) -> Result<Shared, Diagnostic> {
        self.spend(self.file().file.size())?;
        self.bytes = self.file().bytes()?;
        (of.load)(self)
    }

    /// Tells of memory that the asset keeps, if possible before it is taken. That decides how soon the asset is
    /// dropped. An error must end the load: the asset was only being checked, and is too large for that.
    pub fn reserve(&self, bytes: u64) -> Result<(), Diagnostic> {
        self.size.set(self.size.get().saturating_add(bytes));
        self.spend(bytes)
    }

    fn spend(&self, bytes: u64) -> Result<(), Diagnostic> {
        self.cost.set(self.cost.get().saturating_add(bytes));
        if self.is_over_limit() { Err(Diagnostic::error("it is too large to check before its use")) } else { Ok(()) }
    }

    pub(super) fn is_over_limit(&self) -> bool {
        self.cost.get() > self.limit
    }

    /// This asset's file in each pack that has it, bottom first. Never empty.
    pub(crate) fn versions(&self) -> impl DoubleEndedIterator<Item = Found<'a>> {
        self.finder.stack.layers(self.path).filter(|found| !self.without.iter().any(|pack| pack == found.pack))
    }

    /// This asset's file, from the topmost pack that has it.
    #[doc(hidden)]
    pub fn file(&self) -> Found<'a> {
        self.versions().next_back().expect("an asset is loaded only while some pack has its file")
    }

    /// The contents of this asset's file, from the topmost pack that has it.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The same, for an asset that keeps them.
    pub(crate) fn shared_bytes(&self) -> Bytes {
        self.bytes.clone()
    }

    /// What this asset was before its files changed, for one that can share with that what is still the same.
    pub(crate) fn last_good<T: Asset>(&self) -> Option<Arc<T>> {
        self.last_good.clone()?.downcast().ok()
    }

    /// An error about this asset's file, at a line or with 0 about the whole of it.
    pub fn error(&self, line: u32, message: impl ToString) -> Diagnostic {
        Diagnostic::error(message).at(self.file().location(line))
    }

    /// Tells of something that does not keep the asset from loading.
    pub fn report(&self, diagnostic: Diagnostic) {
        self.diagnostics.borrow_mut().push(diagnostic);
    }

    /// This asset's TOML, merged over all packs, with removed keys still marked.
    pub(crate) fn merged(&self) -> Result<Document, Diagnostic> {
        Document::of_versions(self.versions()).unwrap_or_else(|| Document::parse(self.file()))
    }

    /// This asset's TOML, merged over all packs.
    #[doc(hidden)]
    pub fn document(&self) -> Result<Document, Diagnostic> {
        let mut document = self.merged()?;
        document.value.drop_removed();
        Ok(document)
    }

    /// Decodes a document, and checks that the assets it names exist.
    #[doc(hidden)]
    pub fn decode<T: Data>(&self, document: &Document) -> Result<T, Diagnostic> {
        let mut value = document.value.clone();
        let named = T::kind().inspect(&mut value, &mut |kind, value| match (kind, value.as_text()) {
            (Kind::Asset(kind), Some(name)) => {
                self.named.borrow_mut().push((kind, name.to_owned()));
                self.find(&self.finder.asset_type(kind)?, name).map(drop)
            }
            _ => Ok(()),
        });
        named.and_then(|()| T::from_value(&value)).map_err(|error| document.blame(&error))
    }

    /// This asset's TOML, decoded.
    pub fn record<T: Data>(&self) -> Result<T, Diagnostic> {
        self.decode(&self.document()?)
    }

    /// The path from the pack's root of a file named relative to this one.
    pub fn beside(&self, relative: &str) -> Result<String, DataError> {
        clean_path(self.file().file.path.rsplit_once('/').map_or("", |(folder, _)| folder), relative)
    }

    /// Another file, by its path from the pack's root.
    pub fn read(&self, path: &str) -> Result<Found<'a>, DataError> {
        let path = clean_path("", path)?;
        let is_new = !self.looked_at.borrow().contains(&path);
        self.looked_at.borrow_mut().extend(is_new.then(|| path.clone()));
        let found = self.finder.stack.versions(&path).next_back();
        let found = found.ok_or_else(|| DataError::new(format!("no pack has \"{path}\"")))?;
        if is_new {
            self.spend(found.file.size()).map_err(|refusal| DataError::new(refusal.message))?;
        }
        Ok(found)
    }

    /// Another asset that this one is made from.
    pub fn asset<T: Asset>(&self, name: &str) -> Result<Arc<T>, DataError> {
        let (of, failed) =
            (AssetType::of::<T>(), || DataError::new(format!("the {} \"{name}\" did not load", T::KIND)));
        let key = (of.kind, self.find(&of, name)?);
        let known = self.parts.borrow().entries.get(&key).cloned();
        let entry = match (known, self.decoder) {
            (Some(entry), _) => entry,
            (None, Some(decoder)) => self.add_part(decoder, &of, key)?.ok_or_else(failed)?,
            (None, None) => return Err(failed()),
        };
        self.parts.borrow_mut().warnings.extend(self.decoder.iter().flat_map(|it| it.ambiguities(&of, name, &entry)));
        let asset = entry.version.as_ref().and_then(|version| version.asset(self.memory).ok());
        asset.and_then(|asset| asset.downcast().ok()).ok_or_else(failed)
    }

    /// `None` if it is over the limit.
    fn add_part(&self, decoder: &Decoder, of: &AssetType, key: Key) -> Result<Option<Arc<Entry>>, DataError> {
        let left = if self.limit == u64::MAX { u64::MAX } else { self.limit.saturating_sub(self.cost.get()) };
        match decoder.entry(of, &key.1, left) {
            Ok(entry) => {
                _ = self.spend(entry.cost);
                self.looked_at.borrow_mut().extend(entry.inputs.iter().map(|(path, _)| path.clone()));
                self.parts.borrow_mut().entries.insert(key, entry.clone());
                Ok(Some(entry))
            }
            Err(Failure::TooCostly) => {
                self.cost.set(u64::MAX);
                Ok(None)
            }
            Err(Failure::Error(error)) => Err(error),
        }
    }

    fn find(&self, of: &AssetType, name: &str) -> Result<String, DataError> {
        self.looked_at.borrow_mut().extend(self.finder.candidates(of, name)?);
        self.finder.find(of, name)
    }

    /// The mod that caused a diagnostic, if a pack further down has the file too.
    pub(super) fn culprit(&self, diagnostic: &Diagnostic) -> Option<String> {
        let bottom = self.versions().next()?.pack;
        let at_fault = |at: &Location| self.versions().find(|found| found.pack == at.pack && found.pack != bottom);
        diagnostic.location.as_deref().and_then(at_fault).map(|found| found.pack.to_owned())
    }
}
