//! How a system checks the scenes and prefabs that are loading.

use std::sync::Arc;

use super::blueprint::{Drafts, LINK, Link};
use super::library::Inputs;
use crate::core::asset::{Asset, AssetType};
use crate::core::data::{DataError, Entity, Table, Value};
use crate::core::pack::Sources;

/// A system's check of a scene or prefab that is loading. It returns each error with the index of its entity, and takes
/// out the value that is at fault, so that the rest can be placed.
pub type BlueprintCheck = fn(&mut Parts) -> Vec<(usize, DataError)>;

/// A scene or prefab, as a [`BlueprintCheck`] sees it.
pub struct Parts<'a> {
    /// Each entity's path of names and its keys, with every default filled in. The root comes first.
    pub entities: &'a mut [(String, Table)],
    /// If not, it is a prefab or a table that a script spawns.
    pub is_scene: bool,
    pub(super) inputs: &'a Inputs<'a>,
    pub(super) links: &'a [Link],
    pub(super) drafts: &'a Drafts<'a>,
}

impl Parts<'_> {
    /// An asset to check against. The check runs again when that changes. One that is missing has been reported
    /// at the line that names it. One that is costly to load may be left for `tallow check`.
    pub fn asset<T: Asset>(&self, name: &str) -> Option<Arc<T>> {
        let of = AssetType::of::<T>();
        (self.inputs.assets.has(&of, name) && self.inputs.may_check(&of, name)).then(|| self.inputs.named(name))?
    }

    /// The keys of an entity's parent, if that is among these.
    pub fn parent(&self, index: usize) -> Option<&Table> {
        let Value::Entity(Entity(number)) = self.entities[index].1.get("parent")? else { return None };
        let Link::Inside(key) = self.links.get(number.checked_sub(LINK)? as usize)? else { return None };
        Some(&self.entities[self.drafts.get_index_of(key)?].1)
    }

    /// Reports an error at its line, and lets the file load as it is written, since a script may yet set things right.
    pub fn report(&self, index: usize, error: DataError) {
        let diagnostic = self.drafts[index].blame(error);
        if diagnostic.location.as_ref().is_some_and(|location| location.pack != Sources::STANDARD) {
            self.inputs.assets.report(diagnostic);
        }
    }
}
