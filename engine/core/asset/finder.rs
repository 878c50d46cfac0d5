//! Finds the file that an asset's name stands for. It reads none.

use std::sync::{Arc, Mutex};

use indexmap::IndexSet;

use super::AssetType;
use crate::core::data::DataError;
use crate::core::lock;
use crate::core::pack::{File, Stack, clean_path, path_key};

/// How many ambiguous names are remembered.
const MAX_AMBIGUOUS: usize = 1000;

#[derive(Default)]
pub(super) struct Finder {
    pub stack: Stack,
    pub types: Arc<[AssetType]>,
    /// The kind and name of each asset that was looked up by a name which fits several files.
    pub ambiguous: Mutex<IndexSet<(&'static str, String)>>,
}

impl Finder {
    pub(super) fn new(stack: Stack, types: Arc<[AssetType]>) -> Finder {
        Finder { stack, types, ambiguous: Mutex::default() }
    }

    pub(super) fn asset_type(&self, kind: &str) -> Result<AssetType, DataError> {
        let declared = self.types.iter().find(|of| of.kind == kind);
        declared.copied().ok_or_else(|| DataError::new(format!("this build has no {kind} assets")))
    }

    pub(super) fn names(&self, of: &AssetType) -> Vec<String> {
        let paths = self.stack.packs().iter().flat_map(|pack| pack.files.keys()).chain(self.stack.added_paths());
        let mut named = Vec::from_iter(paths.filter_map(|path| Some((path, of.name_of(path)?))));
        named.sort();
        let names: IndexSet<&str> = named.into_iter().map(|(_, name)| name).collect();
        names.into_iter().map(str::to_owned).collect()
    }

    pub(super) fn find(&self, of: &AssetType, name: &str) -> Result<String, DataError> {
        self.first_file(of, name)?.ok_or_else(|| DataError::unknown(of.kind, name, self.names(of)))
    }

    pub(super) fn first_file(&self, of: &AssetType, name: &str) -> Result<Option<String>, DataError> {
        let mut files = self.candidates(of, name)?.into_iter().filter(|path| self.stack.layers(path).next().is_some());
        let Some(first) = files.next() else { return Ok(None) };
        if files.any(|other| other != first && stem(&other) == stem(&first)) {
            let mut ambiguous = lock(&self.ambiguous);
            if ambiguous.len() < MAX_AMBIGUOUS {
                ambiguous.insert((of.kind, name.to_owned()));
            }
        }
        Ok(Some(first))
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

    /// Every pack's file at `path` and every rule's patch of it, bottom first.
    pub(super) fn files(&self, path: &str) -> impl DoubleEndedIterator<Item = &File> + use<'_> {
        self.stack.layers(path).map(|found| found.file)
    }
}

pub(super) fn stem(path: &str) -> Option<&str> {
    path.rsplit_once('.').map(|(stem, _)| stem)
}
