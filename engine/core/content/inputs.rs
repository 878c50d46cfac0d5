//! Notes what a blueprint is built from, so that it is built again when one of those changes.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::Arc;

use super::Prefab;
use crate::core::asset::{Asset, AssetType, Assets, Named, Version};
use crate::core::data::{DataError, Diagnostic};
use crate::core::pack::{Document, path_key};

/// The assets and scripts that some parts were built from.
#[derive(Clone, Default)]
pub(super) struct Uses {
    /// Their own file, the prefabs in it, and the assets that they were checked against.
    pub assets: BTreeMap<Named, (AssetType, Option<Arc<Version>>)>,
    pub behaviours: BTreeSet<String>,
    /// They were not checked against some asset, which is costly to load.
    pub has_skipped: bool,
}

/// Gives out assets to the building of some parts, and notes which.
pub(super) struct Inputs<'a> {
    pub assets: &'a Assets,
    /// The parts are checked only against those assets that are cheap to load.
    pub skips_costly: bool,
    /// The assets that have been found cheap enough, for all the parts of a file.
    affordable: Rc<RefCell<BTreeSet<Named>>>,
    uses: RefCell<Uses>,
    has_reported: Cell<bool>,
}

impl<'a> Inputs<'a> {
    pub(super) fn new(assets: &'a Assets) -> Inputs<'a> {
        let (skips_costly, affordable, uses, has_reported) = Default::default();
        Inputs { assets, skips_costly, affordable, uses, has_reported }
    }

    /// The same, with nothing noted yet.
    pub(super) fn afresh(&self) -> Inputs<'a> {
        Inputs { affordable: self.affordable.clone(), ..Inputs::new(self.assets).skipping(self.skips_costly) }
    }

    pub(super) fn skipping(self, skips_costly: bool) -> Inputs<'a> {
        Inputs { skips_costly, ..self }
    }

    /// Whether to load this asset only to check the parts against it.
    pub(super) fn may_check(&self, of: &AssetType, name: &str) -> bool {
        let (key, affordable) = ((of.kind, name.to_owned()), &mut *self.affordable.borrow_mut());
        let may = !self.skips_costly
            || affordable.contains(&key)
            || self.assets.is_affordable(of, name) && affordable.insert(key);
        self.uses.borrow_mut().has_skipped |= !may;
        may
    }

    pub(super) fn named<T: Asset>(&self, name: &str) -> Option<Arc<T>> {
        let asset = self.assets.named::<T>(name);
        let (of, noted) = (AssetType::of::<T>(), &mut self.uses.borrow_mut().assets);
        noted.entry((T::KIND, name.to_owned())).or_insert_with(|| (of, self.assets.version(&of, name)));
        asset
    }

    /// Finds prefabs' files, without what some mods say in them.
    pub(super) fn prefabs(&self, without: &[String]) -> impl Fn(&str) -> Result<(String, Arc<Document>), DataError> {
        let found = RefCell::new(BTreeMap::<String, (String, Arc<Document>)>::new());
        move |name| {
            if let Some(known) = found.borrow().get(name) {
                return Ok(known.clone());
            }
            self.assets.find(&AssetType::of::<Prefab>(), name)?;
            let prefab =
                self.named::<Prefab>(name).ok_or_else(|| DataError::new(format!("\"{name}\" did not load")))?;
            let known = (path_key(name), prefab.without(without));
            found.borrow_mut().insert(name.to_owned(), known.clone());
            Ok(known)
        }
    }

    pub(super) fn note_behaviour(&self, name: &String) {
        let behaviours = &mut self.uses.borrow_mut().behaviours;
        if !behaviours.contains(name) {
            behaviours.insert(name.clone());
        }
    }

    pub(super) fn note_all(&self, uses: &Uses) {
        uses.behaviours.iter().for_each(|name| self.note_behaviour(name));
        let assets = &mut self.uses.borrow_mut().assets;
        for (key, asset) in &uses.assets {
            if !assets.contains_key(key) {
                assets.insert(key.clone(), asset.clone());
            }
        }
    }

    /// Tells of something that does not keep the parts from loading as they are written.
    pub(super) fn report(&self, diagnostic: Diagnostic) {
        self.has_reported.set(true);
        self.assets.report(diagnostic);
    }

    pub(super) fn has_reported(&self) -> bool {
        self.has_reported.get()
    }

    /// Takes what has been noted.
    pub(super) fn uses(&self) -> Uses {
        self.uses.take()
    }
}
