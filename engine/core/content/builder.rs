//! Checks and flattens a draft into the parts of a blueprint.

use std::collections::BTreeMap;

use glam::Vec3;
use indexmap::IndexSet;

use super::blueprint::Chunk;
use super::draft::Draft;
use super::inputs::Inputs;
use super::parents::{self, Edge};
use super::scene_builder::Rest;
use super::{Behaviour, Library, Link, Parts};
use crate::core::data::{Data, DataError, Diagnostic, Entity, Kind, Table, Value, Visit};
use crate::core::pack::path_key;
use crate::core::world::{Rotation, read_position, read_scale};

/// An entity's keys, beside its components.
pub(crate) const KEYS: [&str; 11] = [
    "name",
    "position",
    "rotation",
    "look_at",
    "scale",
    "parent",
    "tags",
    "persistent",
    "prefab",
    "behaviours",
    "entities",
];

/// Checks an expanded draft. Whatever is at fault is left out of the result, and listed in `diagnostics`.
pub(super) struct Builder<'a> {
    pub library: &'a Library,
    pub inputs: &'a Inputs<'a>,
    pub is_scene: bool,
    /// Present if the drafts are only some of a scene's.
    pub rest: Option<&'a Rest<'a>>,
    pub diagnostics: &'a mut Vec<Diagnostic>,
}

pub(super) type Drafts<'a> = indexmap::IndexMap<String, &'a Draft>;

impl Builder<'_> {
    /// `name` is the root's.
    pub(super) fn build(&mut self, drafts: &Drafts, name: &str) -> (Chunk, Vec<Edge>) {
        let mut links = IndexSet::new();
        let mut entities =
            Vec::from_iter(drafts.keys().map(|key| (key.clone(), self.part(key, name, drafts, &mut links))));
        let links = Vec::from_iter(links);
        let edges = Vec::from_iter(entities.iter().map(|(key, values)| parents::edge(key, values, &links)));
        if self.rest.is_none() {
            for index in parents::to_cut(edges.iter()).0 {
                self.diagnostics.push(drafts[index].blame(parents::error()));
                entities[index].1.insert("parent".to_owned(), Value::Nil);
            }
        }
        let Builder { is_scene, inputs, rest, .. } = *self;
        let mut parts = Parts { entities: &mut entities, is_scene, inputs, links: &links, drafts, rest };
        let errors = self.library.checks.iter().flat_map(|check| check(&mut parts));
        self.diagnostics.extend(errors.map(|(index, error)| drafts[index].blame(error)));
        (Chunk::new(entities, links), edges)
    }

    pub(super) fn part(&mut self, key: &str, root_name: &str, drafts: &Drafts, links: &mut IndexSet<Link>) -> Table {
        let draft = drafts[key];
        let mut link = |link: Link| link.add_to(links);
        let parent = match outer(key) {
            Some("") if self.is_scene => Value::Nil,
            outer => outer.map_or(Value::Nil, |outer| link(Link::Inside(outer.to_owned()))),
        };
        let name = if key.is_empty() { root_name } else { key.rsplit('/').next().unwrap_or(key) };
        let defaults = [
            ("name", name.into()),
            ("position", Vec3::ZERO.to_value()),
            ("rotation", Vec3::ZERO.to_value()),
            ("scale", Vec3::ONE.to_value()),
            ("parent", parent),
            ("tags", Value::List(Vec::new())),
            ("persistent", Value::Bool(false)),
        ];
        let mut values: Table = defaults.into_iter().map(|(key, value)| (key.to_owned(), value)).collect();
        let (assets, is_scene, rest) = (self.inputs.assets, self.is_scene, self.rest);
        for (name, value) in draft.values.as_table().into_iter().flatten() {
            // A component that names a missing asset is reported and kept, so that it can show a placeholder.
            let entry = [true, false].into_iter().find_map(|strictly| {
                let mut visit = |kind: &Kind, value: &mut Value| match (kind, value.as_text()) {
                    (Kind::Entity, Some(name)) => {
                        resolve(name, key, drafts, rest, is_scene).map(|it| *value = link(it))
                    }
                    _ if strictly => assets.check_name(kind, value),
                    _ => Ok(()),
                };
                let entry = self.entry(name, value.clone(), key.is_empty() && is_scene, draft, &mut visit);
                entry.map_err(|error| self.diagnostics.extend(strictly.then(|| draft.blame(error.at(name))))).ok()
            });
            values.extend(entry.map(|value| (name.clone(), value)));
        }
        if let (Some(Value::Vector(target)), Value::Vector(from)) = (values.remove("look_at"), &values["position"]) {
            values.insert("rotation".to_owned(), Rotation::facing(target - *from).unwrap_or(Rotation::NONE).to_value());
        }
        values
    }

    fn entry(
        &mut self,
        key: &str,
        mut value: Value,
        on_scene: bool,
        draft: &Draft,
        visit: &mut Visit,
    ) -> Result<Value, DataError> {
        Ok(match key {
            "behaviours" => self.behaviours(value, draft, visit)?,
            _ if on_scene || !KEYS.contains(&key) => {
                let component = self.library.component_for(key, on_scene).ok_or_else(|| {
                    let own: &[&str] = if on_scene { &["entities", "behaviours"] } else { &KEYS };
                    DataError::unknown("key", key, own.iter().copied().chain(self.library.component_names(on_scene)))
                })?;
                component.inspect(&mut value, visit)?;
                component.complete(&value)?
            }
            "name" => String::from_value(&value)?.to_value(),
            "position" | "look_at" => read_position(&value)?.to_value(),
            "rotation" => Rotation::from_value(&value)?.to_value(),
            "scale" => read_scale(&value)?.to_value(),
            "persistent" => bool::from_value(&value)?.to_value(),
            "tags" => {
                Vec::from_iter(std::collections::BTreeSet::from_iter(Vec::<String>::from_value(&value)?)).to_value()
            }
            _ => {
                visit(&Kind::Entity, &mut value)?;
                Entity::from_value(&value)?.to_value()
            }
        })
    }

    fn behaviours(&mut self, value: Value, draft: &Draft, visit: &mut Visit) -> Result<Value, DataError> {
        let given: Table = match Vec::<String>::from_value(&value) {
            Ok(names) => names.into_iter().map(|name| (name, Value::Table(Table::new()))).collect(),
            Err(_) => BTreeMap::from_value(&value)?,
        };
        let mut attached = Table::new();
        for (written, mut fields) in given {
            // A script that is there but did not load has been reported; it attaches, and wakes once fixed.
            if let Some(name) = self.library.broken_scripts.get(&path_key(&written)) {
                self.inputs.note_behaviour(name);
                attached.insert(name.clone(), Value::Table(Table::new()));
                continue;
            }
            let found = self.library.behaviour(&written);
            if let Ok((_, behaviour)) = found {
                drop_standard_fields(behaviour, &written, &mut fields, draft, visit);
            }
            match found.and_then(|(name, behaviour)| behaviour.conform(&mut fields, visit).map(|()| name)) {
                Ok(name) => {
                    self.inputs.note_behaviour(name);
                    attached.insert(name.clone(), fields);
                }
                Err(error) => self.diagnostics.push(draft.blame(error.at(written).at("behaviours"))),
            }
        }
        self.library.check_together(attached.keys())?.into_iter().for_each(|doubt| self.inputs.report(doubt));
        for behaviour in attached.keys().filter_map(|name| self.library.behaviours.get(name)) {
            let is_component = |name: &&String| !KEYS.contains(&name.as_str()) && !draft.values.get(name).is_nil();
            if let Some(name) = behaviour.fields.keys().chain(&behaviour.members).find(is_component) {
                let message = format!("{} declares `{name}`, which would hide this entity's {name}", behaviour.file);
                return Err(DataError::new(message));
            }
        }
        Ok(Value::Table(attached))
    }
}

/// A standard prefab sets fields of the standard script. A game's own script of that name takes those that fit it.
fn drop_standard_fields(behaviour: &Behaviour, name: &str, fields: &mut Value, draft: &Draft, visit: &mut Visit) {
    let Value::Table(fields) = fields else { return };
    fields.retain(|key, value| {
        !draft.is_standard(&["behaviours", name, key])
            || behaviour.conform(&mut Value::table([(key.as_str(), value.clone())]), visit).is_ok()
    });
}

/// The entities of a draft by their keys, in the order written.
pub(super) fn flatten(root: &Draft, with_root: bool) -> Drafts<'_> {
    fn add_children<'a>(key: &str, draft: &'a Draft, drafts: &mut Drafts<'a>) {
        for (name, child) in draft.children.iter().filter_map(|(name, child)| Some((name, child.as_ref()?))) {
            let key = inner(key, name);
            drafts.insert(key.clone(), child);
            add_children(&key, child, drafts);
        }
    }
    let mut drafts = Drafts::from_iter(with_root.then(|| (String::new(), root)));
    add_children("", root, &mut drafts);
    drafts
}

/// The path of the part that this one is written inside.
pub(crate) fn outer(key: &str) -> Option<&str> {
    (!key.is_empty()).then(|| key.rsplit_once('/').map_or("", |(outer, _)| outer))
}

pub(super) fn inner(key: &str, name: &str) -> String {
    if key.is_empty() { name.to_owned() } else { format!("{key}/{name}") }
}

/// Looks for a name among a part's children, then its siblings, and so on outwards.
fn resolve(name: &str, from: &str, drafts: &Drafts, rest: Option<&Rest>, is_scene: bool) -> Result<Link, DataError> {
    let scopes = || std::iter::successors(Some(from), |key| outer(key));
    let inside = match name {
        "." => Some(from.to_owned()),
        ".." => outer(from).map(str::to_owned),
        _ => scopes()
            .map(|scope| inner(scope, name))
            .find(|key| drafts.contains_key(key))
            .or_else(|| rest?.has(name).then(|| name.to_owned())),
    };
    match (inside, name.strip_prefix('/')) {
        (Some(key), _) => Ok(Link::Inside(key)),
        (None, Some(name)) => Ok(Link::Outside(name.to_owned())),
        (None, None) if !is_scene => Ok(Link::Outside(name.to_owned())),
        (None, None) => {
            let near = scopes().filter_map(|scope| drafts.get(scope)).flat_map(|draft| draft.children.keys());
            Err(DataError::unknown("entity", name, near.chain(&*rest.map(Rest::names).unwrap_or_default())))
        }
    }
}
