//! Keeps account of what a file holds and the model does not.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

/// The most names in one warning.
const MAX_NAMES: usize = 40;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Ignored {
    Extension,
    Attribute,
    MorphAttribute,
    MissingUvs,
    Texture,
    Primitive,
    Channel,
    Scene,
    Node,
    Extras,
    ClipName,
    NodeName,
}

impl Ignored {
    fn heading(self) -> &'static str {
        match self {
            Self::Extension => "these extensions are ignored",
            Self::Attribute => "these vertex attributes are ignored",
            Self::MorphAttribute => "these attributes of morph targets are ignored",
            Self::MissingUvs => "textures read coordinates that their mesh lacks, and so show one colour",
            Self::Texture => "these textures are ignored",
            Self::Primitive => "parts of these meshes have no positions, and are ignored",
            Self::Channel => "the animation of these is ignored",
            Self::Scene => "only the default scene is drawn, so these scenes are ignored",
            Self::Node => "these nodes are in no scene, and are ignored",
            Self::Extras => "the custom properties (extras) of these nodes are ignored",
            Self::ClipName => "clips share a name, so the later ones are called",
            Self::NodeName => "bones or other nodes share a name, so the later ones are called",
        }
    }
}

#[derive(Default)]
pub(crate) struct IgnoredList(RefCell<BTreeMap<Ignored, BTreeSet<String>>>);

impl IgnoredList {
    pub(crate) fn add(&self, kind: Ignored, name: impl ToString) {
        self.0.borrow_mut().entry(kind).or_default().insert(name.to_string());
    }

    /// Adds the extensions anywhere in `json` that are not `known`. Files do not always list those that they use.
    pub(crate) fn add_extensions(&self, json: &Value, known: &[&str]) {
        let listed = json["extensionsUsed"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let present = json["extensions"].as_object().into_iter().flatten().map(|(name, _)| name.as_str());
        listed.chain(present).filter(|name| !known.contains(name)).for_each(|name| self.add(Ignored::Extension, name));
        let fields = json.as_object().into_iter().flatten().filter(|(key, _)| *key != "extras");
        for inner in fields.map(|(_, value)| value).chain(json.as_array().into_iter().flatten()) {
            self.add_extensions(inner, known);
        }
    }

    /// A sentence for each kind.
    pub(crate) fn warnings(&self) -> Vec<String> {
        let sentence = |(kind, names): (&Ignored, &BTreeSet<String>)| {
            let shown: Vec<String> = names.iter().take(MAX_NAMES).map(|name| format!("\"{name}\"")).collect();
            let more = names.len().checked_sub(MAX_NAMES + 1).map(|more| format!(" and {} more", more + 1));
            format!("{}: {}{}", kind.heading(), shown.join(", "), more.unwrap_or_default())
        };
        self.0.borrow().iter().map(sentence).collect()
    }
}
