//! File access for an asset that is loading, which records its dependencies.

use std::cell::RefCell;
use std::sync::Arc;

use super::{Asset, AssetType, Assets};
use crate::core::data::{Data, DataError, Diagnostic, Kind, Location};
use crate::core::pack::{Document, Found, clean_path};

/// What an [`Asset`] loads through. It notes every path looked at, and the asset reloads when one of them changes.
pub struct Loader<'a> {
    assets: &'a Assets,
    path: &'a str,
    /// Packs whose version of this file is passed over, because it did not load.
    pub(super) without: Vec<String>,
    pub(super) looked_at: RefCell<Vec<String>>,
    pub(super) diagnostics: RefCell<Vec<Diagnostic>>,
}

impl<'a> Loader<'a> {
    pub(super) fn new(assets: &'a Assets, path: &'a str) -> Loader<'a> {
        let looked_at = RefCell::new(vec![path.to_owned()]);
        Loader { assets, path, without: Vec::new(), looked_at, diagnostics: RefCell::default() }
    }

    /// This asset's file in each pack that has it, bottom first. Never empty.
    pub(crate) fn versions(&self) -> impl DoubleEndedIterator<Item = Found<'a>> {
        self.assets.stack().versions(self.path).filter(|found| !self.without.iter().any(|pack| pack == found.pack))
    }

    /// This asset's file, from the topmost pack that has it.
    #[doc(hidden)]
    pub fn file(&self) -> Found<'a> {
        self.versions().next_back().expect("an asset is loaded only while some pack has its file")
    }

    /// The contents of this asset's file, from the topmost pack that has it.
    pub fn bytes(&self) -> &'a [u8] {
        &self.file().file.bytes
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
        let mut versions = self.versions().map(Document::parse);
        let bottom = versions.next().unwrap_or_else(|| Document::parse(self.file()))?;
        versions.try_fold(bottom, |mut merged, above| {
            merged.merge(above?);
            Ok(merged)
        })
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
            (Kind::Asset(kind), Some(name)) => self.find(&self.assets.asset_type(kind)?, name).map(drop),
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
        self.looked_at.borrow_mut().push(path.clone());
        self.assets.stack().versions(&path).next_back().ok_or_else(|| DataError::new(format!("no pack has \"{path}\"")))
    }

    /// Another asset that this one is made from.
    pub fn asset<T: Asset>(&self, name: &str) -> Result<Arc<T>, DataError> {
        let path = self.find(&AssetType::of::<T>(), name)?;
        let entry = self.assets.entry_named(&AssetType::of::<T>(), name, &path)?;
        self.looked_at.borrow_mut().extend(entry.inputs.iter().map(|(path, _)| path.clone()));
        entry.get().ok_or_else(|| DataError::new(format!("the {} \"{name}\" did not load", T::KIND)))
    }

    fn find(&self, of: &AssetType, name: &str) -> Result<String, DataError> {
        self.looked_at.borrow_mut().extend(self.assets.candidates(of, name)?);
        self.assets.find(of, name)
    }

    /// The mod that caused a diagnostic, if a pack further down has the file too.
    pub(super) fn culprit(&self, diagnostic: &Diagnostic) -> Option<String> {
        let at_fault = |location: &Location| self.versions().skip(1).find(|found| found.pack == location.pack);
        diagnostic.location.as_deref().and_then(at_fault).map(|found| found.pack.to_owned())
    }
}
