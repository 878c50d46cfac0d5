//! How a system checks the scenes and prefabs that are loading.

use std::borrow::Cow;
use std::sync::Arc;

use super::Link;
use super::builder::Drafts;
use super::inputs::Inputs;
use super::scene_builder::Rest;
use crate::core::asset::{Asset, AssetType};
use crate::core::data::{DataError, Table, Value};
use crate::core::pack::Sources;

/// A system's check of a scene or prefab that is loading. It returns each error with the index of its entity, and takes
/// out the value that is at fault, so that the rest can be placed.
pub type BlueprintCheck = fn(&mut Parts) -> Vec<(usize, DataError)>;

/// A prefab, or some entities of a scene, as a [`BlueprintCheck`] sees them. After an edit, it sees only those near it.
pub struct Parts<'a> {
    /// Each entity's path of names and its keys, with every default filled in. The root has an empty path.
    pub entities: &'a mut [(String, Table)],
    /// If not, it is a prefab or a table that a script spawns.
    pub is_scene: bool,
    pub(super) inputs: &'a Inputs<'a>,
    pub(super) links: &'a [Link],
    pub(super) drafts: &'a Drafts<'a>,
    pub(super) rest: Option<&'a Rest<'a>>,
}

impl Parts<'_> {
    /// An asset to check against. The check runs again when that changes. One that is missing has been reported
    /// at the line that names it. One that is costly to load may be left for `tallow check`.
    pub fn asset<T: Asset>(&self, name: &str) -> Option<Arc<T>> {
        let of = AssetType::of::<T>();
        (self.inputs.assets.has(&of, name) && self.inputs.may_check(&of, name)).then(|| self.inputs.named(name))?
    }

    /// The keys of an entity's parent, if the same scene or prefab has that. The check runs again when they change.
    pub fn parent(&self, index: usize) -> Option<Cow<'_, Table>> {
        let Link::Inside(key) = Link::of(self.entities[index].1.get("parent")?, self.links)? else { return None };
        match self.drafts.get_index_of(key) {
            Some(parent) => Some(Cow::Borrowed(&self.entities[parent].1)),
            None => self.rest?.values(key).map(Cow::Owned),
        }
    }

    /// A field of one of the root's components, such as a setting of the scene. The check runs again when it changes.
    pub fn of_root(&self, component: &str, field: &str) -> &Value {
        match (self.entities.first().filter(|(path, _)| path.is_empty()), self.rest) {
            (Some((_, root)), _) => root.get(component).map_or(&Value::Nil, |it| it.get(field)),
            (None, rest) => rest.map_or(&Value::Nil, |rest| rest.setting(component, field)),
        }
    }

    /// Reports an error at its line, and lets the file load as it is written, since a script may yet set things right.
    pub fn report(&self, index: usize, error: DataError) {
        let diagnostic = self.drafts[index].blame(error);
        if diagnostic.location.as_ref().is_some_and(|location| location.pack != Sources::STANDARD) {
            self.inputs.report(diagnostic);
        }
    }
}
