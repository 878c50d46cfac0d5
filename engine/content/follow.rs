//! Takes a placed scene or prefab copy from one blueprint to another: from an empty one, that makes it, and from an
//! older version, that is hot reload. A value follows the file only while it still holds the file's old one.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Blueprint;
use super::blueprint::{KEYS, Link};
use crate::data::{Entity, Invalid, Problem, Table, Value};
use crate::simulation::{Order, State};
use crate::world::{Origin, Shelved, Transform};

/// The way from one blueprint to another, and the parts of each that it concerns.
pub(super) struct Edit<'a> {
    old: &'a Blueprint,
    new: &'a Blueprint,
    before: Vec<&'a (String, Table)>,
    after: Vec<&'a (String, Table)>,
}

impl<'a> Edit<'a> {
    /// Of every part.
    pub fn whole(old: &'a Blueprint, new: &'a Blueprint) -> Edit<'a> {
        Edit { old, new, before: old.parts.iter().collect(), after: new.parts.iter().collect() }
    }

    /// Of the parts that differ.
    fn between(old: &'a Blueprint, new: &'a Blueprint) -> Edit<'a> {
        let mut before: FxHashMap<&str, _> = old.parts.iter().map(|part| (part.0.as_str(), part)).collect();
        let differs = |(key, values): &&(String, Table)| {
            let is_same = before.get(key.as_str()).is_some_and(|(_, was)| old.says_the_same(was, new, values));
            if is_same {
                before.remove(key.as_str());
            }
            !is_same
        };
        let after = new.parts.iter().filter(differs).collect();
        Edit {
            old,
            new,
            before: old.parts.iter().filter(|(key, _)| before.contains_key(key.as_str())).collect(),
            after,
        }
    }
}

impl State {
    pub(super) fn report_faults(&self, source: &str, faults: Vec<Invalid>) {
        let file = self.assets.stack().versions(&format!("{source}.toml")).next_back();
        for fault in faults {
            self.assets.report(Problem { location: file.map(|file| file.location(0).into()), ..Problem::error(fault) });
        }
    }

    /// Brings every copy in play to the library's blueprint. If a mod has just gone away, the entities that go
    /// with it are shelved for its return.
    pub(crate) fn follow_library(&mut self, mod_is_away: bool) {
        let library = self.library.clone();
        library.components.values().for_each(|declaration| self.world.declare(declaration));
        for (source, old) in self.baselines.clone() {
            let Some(new) = library.blueprints.get(&source).filter(|new| !Arc::ptr_eq(new, &old) && **new != old)
            else {
                continue;
            };
            let edit = Edit::between(&old, new);
            let copies = self.world.copies.iter().filter(|(_, origin)| origin.source == source);
            for (root, mut copy) in copies.map(|(root, origin)| (*root, Origin::clone(origin))).collect::<Vec<_>>() {
                let faults = self.follow(&edit, &mut copy, mod_is_away);
                self.report_faults(&source, faults);
                if self.world.contains(root) {
                    self.remember(root, source.clone(), new.clone(), copy);
                }
            }
            self.baselines.insert(source, new.clone());
        }
        crate::sprite::lay_out_maps(self);
    }

    /// Returns what could not be done.
    pub(super) fn follow(&mut self, edit: &Edit, copy: &mut Origin, shelve: bool) -> Vec<Invalid> {
        let (&Edit { old, new, .. }, mut faults) = (edit, Vec::new());
        let mut before: BTreeMap<&str, Value> = BTreeMap::new();
        for (key, values) in &edit.before {
            before.insert(key, self.bound(old, values, &copy.members));
        }
        for (key, _) in &edit.after {
            if let (Some(Shelved { written, taken }), Some(&entity)) = (copy.shelved.remove(key), copy.members.get(key))
            {
                self.edit(entity, &Value::Nil, &taken, &mut faults);
                self.orders.push(Order::Shelve(entity, false));
                before.insert(key, written);
            } else if !before.contains_key(key.as_str()) {
                match self.world.spawn(Transform::default()) {
                    Ok(entity) => _ = copy.members.insert(key.clone(), entity),
                    Err(fault) => return vec![fault],
                }
            }
        }
        // Names come first, so that "/name" finds what is written further down.
        let looks_outside = new.looks_outside();
        for (key, values) in edit.after.iter().filter(|(key, _)| looks_outside && !before.contains_key(&**key)) {
            let name = values.get("name").and_then(Value::as_text).unwrap_or_default();
            self.world.set_name(copy.members[key], name.to_owned());
        }
        let mut going = Vec::new();
        for (key, values) in &edit.after {
            let (earlier, after) =
                (before.remove(key.as_str()).unwrap_or_default(), self.bound(new, values, &copy.members));
            let Some(&entity) = copy.members.get(key).filter(|entity| self.world.contains(**entity)) else { continue };
            let is_orphan = matches!(after.get("parent"), Value::Entity(parent) if !self.world.contains(*parent));
            if earlier.is_nil() && !key.is_empty() && is_orphan {
                // Added under an entity that play destroyed, so it shares that fate.
                going.push(entity);
            } else if earlier != after {
                self.edit(entity, &earlier, &after, &mut faults);
            }
        }
        for (key, written) in before {
            match copy.members.get(key) {
                Some(&entity) if shelve => {
                    _ = copy.shelved.insert(key.to_owned(), Shelved { written, taken: self.strip(entity) })
                }
                _ => going.extend(copy.members.remove(key)),
            }
        }
        going.into_iter().for_each(|entity| self.despawn(entity));
        faults
    }

    /// Takes an entity's name, tags and components away, and holds its behaviours.
    fn strip(&mut self, entity: Entity) -> Value {
        let labels = ["name", "tags"].map(|key| (key.to_owned(), self.property(entity, key).unwrap_or_default()));
        let (library, mut taken) = (self.library.clone(), Table::from(labels));
        for (name, component) in
            library.component_names(false).filter_map(|name| Some((name, library.component(name)?)))
        {
            taken.extend(component.read(&self.world, entity).map(|value| (name.to_owned(), value)));
            component.remove(&mut self.world, entity);
        }
        self.world.set_name(entity, String::new());
        self.world.set_tags(entity, Vec::new());
        self.orders.push(Order::Shelve(entity, true));
        Value::Table(taken)
    }

    fn bound(&self, blueprint: &Blueprint, values: &Table, members: &BTreeMap<String, Entity>) -> Value {
        let mut values = Value::Table(values.clone());
        blueprint.bind(&mut values, &|link| match link {
            Link::Inside(key) => members.get(key).copied(),
            Link::Outside(name) => self.world.find(name),
        });
        values
    }

    /// Sets each value that differs between `old` and `new`, unless play changed it. A `Nil` old is a new entity.
    fn edit(&mut self, entity: Entity, old: &Value, new: &Value, faults: &mut Vec<Invalid>) {
        let keys = [old, new].into_iter().filter_map(Value::as_table).flat_map(Table::keys);
        for key in std::collections::BTreeSet::from_iter(keys).into_iter().filter(|key| old.get(key) != new.get(key)) {
            let done = match key.as_str() {
                "behaviours" => {
                    self.orders.push(Order::Behaviours {
                        entity,
                        old: old.get(key).clone(),
                        new: new.get(key).clone(),
                    });
                    Ok(())
                }
                _ if !KEYS.contains(&key.as_str()) => self.edit_component(entity, key, old.get(key), new.get(key)),
                _ if old.is_nil() || self.property(entity, key).as_ref() == Some(old.get(key)) => {
                    self.set_property(entity, key, new.get(key)).map(|()| self.world.skip_interpolation(entity))
                }
                _ => Ok(()),
            };
            faults.extend(done.err().map(|fault| fault.at(key).at(self.world.describe(entity))));
        }
    }

    fn edit_component(&mut self, entity: Entity, name: &str, old: &Value, new: &Value) -> Result<(), Invalid> {
        let library = self.library.clone();
        // A component whose mod is away stays as it is.
        let Some(component) = library.component(name) else { return Ok(()) };
        match component.read(&self.world, entity) {
            _ if new.is_nil() => component.remove(&mut self.world, entity),
            None if old.is_nil() => component.write(&mut self.world, entity, new)?,
            None => {}
            Some(mut value) => {
                let known: Vec<String> = value.as_table().into_iter().flat_map(Table::keys).cloned().collect();
                let defaults =
                    old.is_nil().then(|| component.complete(&Value::Table(Table::new())).unwrap_or_default());
                value.follow_edit(defaults.as_ref().unwrap_or(old), new);
                if let Value::Table(table) = &mut value {
                    table.retain(|key, _| known.contains(key));
                }
                component.write(&mut self.world, entity, &value)?;
            }
        }
        Ok(())
    }
}
