//! Checks and flattens a draft into a blueprint, which is ready to spawn.

use std::collections::BTreeMap;

use glam::Vec3;
use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use super::draft::Draft;
use super::library::Inputs;
use super::{Behaviour, Library, Parts};
use crate::core::data::{Data, DataError, Diagnostic, Entity, Kind, Table, Value, Visit};
use crate::core::pack::{Sources, path_key};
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

/// Marks an entity number as an index into [`Blueprint::links`].
pub(super) const LINK: u64 = 1 << 63;

/// A scene or prefab, flattened and checked, with every default filled in. Saves hold the ones in use, which is how
/// a load tells an edit of the file from a change made by play.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Blueprint {
    /// Each entity's path of names and its values, in the order written. The root comes first, with no path.
    pub parts: Vec<(String, Table)>,
    links: Vec<Link>,
}

/// What the name of an entity stands for.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Link {
    /// The part with this path, in the same copy.
    Inside(String),
    /// Whichever entity has this name when the copy is made.
    Outside(String),
}

impl Blueprint {
    /// Whether a part of this blueprint is sure to come to the same as one of another, in any copy.
    pub(crate) fn is_part_equal(&self, own: &Table, other: &Blueprint, theirs: &Table) -> bool {
        own.len() == theirs.len()
            && own
                .iter()
                .zip(theirs)
                .all(|((key, own), (their_key, theirs))| key == their_key && self.means_the_same(own, other, theirs))
    }

    fn means_the_same(&self, own: &Value, other: &Blueprint, theirs: &Value) -> bool {
        match (own, theirs) {
            (Value::Table(own), Value::Table(theirs)) => self.is_part_equal(own, other, theirs),
            (Value::List(own), Value::List(theirs)) => {
                own.len() == theirs.len() && own.iter().zip(theirs).all(|(a, b)| self.means_the_same(a, other, b))
            }
            _ => match (self.link(own), other.link(theirs)) {
                (None, None) => own == theirs,
                (own, theirs) => own == theirs && matches!(own, Some(Link::Inside(_))),
            },
        }
    }

    pub(crate) fn part(&self, key: &str) -> Option<&Table> {
        self.parts.iter().find(|part| part.0 == key).map(|part| &part.1)
    }

    pub(crate) fn looks_outside(&self) -> bool {
        self.links.iter().any(|link| matches!(link, Link::Outside(_)))
    }

    fn link(&self, value: &Value) -> Option<&Link> {
        let Value::Entity(Entity(number)) = value else { return None };
        self.links.get(number.checked_sub(LINK)? as usize)
    }

    /// The same, with only some of its parts.
    pub(crate) fn only(&self, keep: impl Fn(&str) -> bool) -> Blueprint {
        let parts: Vec<_> = self.parts.iter().filter(|(key, _)| keep(key)).cloned().collect();
        Blueprint { links: if parts.is_empty() { Vec::new() } else { self.links.clone() }, parts }
    }

    /// Turns the links in a part's values into the entities that `find` gives.
    pub(crate) fn bind(&self, value: &mut Value, find: &dyn Fn(&Link) -> Option<Entity>) {
        match value {
            Value::Entity(Entity(number)) if *number >= LINK => *value = self.link(value).and_then(find).to_value(),
            Value::List(items) => {
                items.iter_mut().for_each(|item| self.bind(item, find));
                items.retain(|item| !item.is_nil());
            }
            Value::Table(table) => table.values_mut().for_each(|item| self.bind(item, find)),
            _ => {}
        }
    }
}

/// Checks an expanded draft. Whatever is at fault is left out of the result, and listed in `diagnostics`.
pub(super) struct Builder<'a> {
    pub library: &'a Library,
    pub inputs: &'a Inputs<'a>,
    pub is_scene: bool,
    pub diagnostics: &'a mut Vec<Diagnostic>,
}

pub(super) type Drafts<'a> = indexmap::IndexMap<String, &'a Draft>;

impl Builder<'_> {
    pub(crate) fn build(&mut self, root: &Draft, name: &str) -> Blueprint {
        let mut drafts = Drafts::new();
        flatten(String::new(), root, &mut drafts);
        let mut links = IndexSet::new();
        let parts = drafts.keys().map(|key| (key.clone(), self.part(key, name, &drafts, &mut links))).collect();
        let mut blueprint = Blueprint { parts, links: links.into_iter().collect() };
        self.break_parent_loops(&mut blueprint, &drafts);
        let mut parts = Parts {
            entities: &mut blueprint.parts,
            is_scene: self.is_scene,
            inputs: self.inputs,
            links: &blueprint.links,
            drafts: &drafts,
        };
        let errors = self.library.checks.iter().flat_map(|check| check(&mut parts));
        self.diagnostics.extend(errors.map(|(index, error)| drafts[index].blame(error)));
        blueprint
    }

    fn part(&mut self, key: &str, root_name: &str, drafts: &Drafts, links: &mut IndexSet<Link>) -> Table {
        let draft = drafts[key];
        let mut link = |link: Link| Value::Entity(Entity(LINK + links.insert_full(link).0 as u64));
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
        let (assets, is_scene) = (self.inputs.assets, self.is_scene);
        for (name, value) in draft.values.as_table().into_iter().flatten() {
            // A component that names a missing asset is reported and kept, so that it can show a placeholder.
            let entry = [true, false].into_iter().find_map(|strictly| {
                let mut visit = |kind: &Kind, value: &mut Value| match (kind, value.as_text()) {
                    (Kind::Entity, Some(name)) => resolve(name, key, drafts, is_scene).map(|it| *value = link(it)),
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
        self.library.check_together(attached.keys())?.into_iter().for_each(|doubt| self.inputs.assets.report(doubt));
        for behaviour in attached.keys().filter_map(|name| self.library.behaviours.get(name)) {
            let is_component = |name: &&String| !KEYS.contains(&name.as_str()) && !draft.values.get(name).is_nil();
            if let Some(name) = behaviour.fields.keys().chain(&behaviour.members).find(is_component) {
                let message = format!("{} declares `{name}`, which would hide this entity's {name}", behaviour.file);
                return Err(DataError::new(message));
            }
        }
        Ok(Value::Table(attached))
    }

    fn break_parent_loops(&mut self, blueprint: &mut Blueprint, drafts: &Drafts) {
        for index in 0..blueprint.parts.len() {
            let parent_of = |part: &usize| match blueprint.link(&blueprint.parts[*part].1["parent"])? {
                Link::Inside(key) => drafts.get_index_of(key),
                Link::Outside(_) => None,
            };
            if std::iter::successors(parent_of(&index), parent_of).nth(crate::core::world::MAX_DEPTH).is_some() {
                let error = DataError::new(format!(
                    "parents form a loop, or a chain of over {}",
                    crate::core::world::MAX_DEPTH
                ));
                self.diagnostics.push(drafts[index].blame(error.at("parent")));
                blueprint.parts[index].1.insert("parent".to_owned(), Value::Nil);
            }
        }
    }
}

/// A standard prefab sets fields of the standard script. A game's own script of that name takes those that fit it.
fn drop_standard_fields(behaviour: &Behaviour, name: &str, fields: &mut Value, draft: &Draft, visit: &mut Visit) {
    let Value::Table(fields) = fields else { return };
    fields.retain(|key, value| {
        draft.pack_of(&["behaviours", name, key]) != Some(Sources::STANDARD)
            || behaviour.conform(&mut Value::table([(key.as_str(), value.clone())]), visit).is_ok()
    });
}

fn flatten<'a>(key: String, draft: &'a Draft, drafts: &mut Drafts<'a>) {
    drafts.insert(key.clone(), draft);
    for (name, child) in draft.children.iter().filter_map(|(name, child)| Some((name, child.as_ref()?))) {
        flatten(inner(&key, name), child, drafts);
    }
}

/// The path of the part that this one is written inside.
pub(crate) fn outer(key: &str) -> Option<&str> {
    (!key.is_empty()).then(|| key.rsplit_once('/').map_or("", |(outer, _)| outer))
}

fn inner(key: &str, name: &str) -> String {
    if key.is_empty() { name.to_owned() } else { format!("{key}/{name}") }
}

/// Looks for a name among a part's children, then its siblings, and so on outwards.
fn resolve(name: &str, from: &str, drafts: &Drafts, is_scene: bool) -> Result<Link, DataError> {
    let scopes = || std::iter::successors(Some(from), |key| outer(key));
    let inside = match name {
        "." => Some(from.to_owned()),
        ".." => outer(from).map(str::to_owned),
        _ => scopes().map(|scope| inner(scope, name)).find(|key| drafts.contains_key(key)),
    };
    match (inside, name.strip_prefix('/')) {
        (Some(key), _) => Ok(Link::Inside(key)),
        (None, Some(name)) => Ok(Link::Outside(name.to_owned())),
        (None, None) if !is_scene => Ok(Link::Outside(name.to_owned())),
        (None, None) => {
            Err(DataError::unknown("entity", name, scopes().flat_map(|scope| drafts[scope].children.keys())))
        }
    }
}
