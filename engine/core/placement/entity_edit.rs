//! Carries an edit of what a file says of one entity into that entity. A value follows the file only while it still
//! holds the file's old one, and a component that leaves the file waits on the entity's shelf.

use std::collections::BTreeSet;

use glam::Vec3;

use crate::core::content::ENTITY_KEYS;
use crate::core::data::{DataError, Entity, Packed, Table, Value};
use crate::core::state::{ScriptCommand, State};
use crate::core::world::{Access, Declaration, Divergence, Shelf, ShelvedComponent};

impl State {
    /// Sets each value that differs between `old` and `new`, unless play changed it. A `Nil` old is a new entity.
    pub(super) fn edit(&mut self, entity: Entity, old: &Value, new: &Value, errors: &mut Vec<DataError>) {
        // An entity that is out of play follows its prefab too, or it would come back out of date.
        let is_shelved = self.world.is_shelved(entity);
        if is_shelved {
            self.world.unshelve(entity);
        }
        let keys = [old, new].into_iter().filter_map(Value::as_table).flat_map(Table::keys);
        for key in BTreeSet::from_iter(keys).into_iter().filter(|key| old.get(key) != new.get(key)) {
            let (before, after) = (old.get(key), new.get(key));
            let done = match key.as_str() {
                "behaviours" => {
                    // Marking a whole scene later would move it all in memory, and leave its room empty.
                    if old.is_nil() && after.as_table().is_some_and(|all| !all.is_empty()) {
                        self.world.set_scripted(entity, true);
                    }
                    self.script_commands.push(ScriptCommand::Behaviours {
                        entity,
                        old: Packed::of(before),
                        new: Packed::of(after),
                    });
                    Ok(())
                }
                _ if !ENTITY_KEYS.contains(&key.as_str()) => self.edit_component(entity, key, before, after),
                _ if old.is_nil() && is_as_spawned(key, after) => Ok(()),
                _ if old.is_nil() => {
                    self.set_property(entity, key, after).map(|()| self.world.skip_interpolation(entity))
                }
                _ => self.edit_property(entity, key, before, after),
            };
            errors.extend(done.err().map(|error| error.at(key).at(self.world.describe(entity))));
        }
        if is_shelved {
            self.world.shelve(entity);
        }
    }

    pub(crate) fn edit_property(
        &mut self,
        entity: Entity,
        key: &str,
        old: &Value,
        new: &Value,
    ) -> Result<(), DataError> {
        let Some(value) = self.property(entity, key) else { return Ok(()) };
        let followed = self.world.with_shelf(entity, |shelf| shelf.follow(key, &value, old, new));
        if followed != value {
            self.set_property(entity, key, &followed)?;
            self.world.skip_interpolation(entity);
        }
        Ok(())
    }

    fn edit_component(&mut self, entity: Entity, name: &str, old: &Value, new: &Value) -> Result<(), DataError> {
        // The world keeps the last declaration of a component whose file has gone.
        let library = self.library.clone();
        let is_declared = library.components.contains_key(name) || library.component(name).is_none();
        let declaration = self.world.declared.get(name).filter(|_| is_declared).map(|rows| rows.declaration.clone());
        let declared = declaration.as_deref().map(|declaration| declaration as &dyn Access);
        let Some(component) = declared.or(library.component(name)) else { return Ok(()) };
        let present = component.read(&self.world, entity);
        if old.is_nil() && present.is_none() && self.world.shelf(entity).is_none() {
            return component.write(&mut self.world, entity, new);
        }
        let defaults = || component.complete(&Value::Table(Table::new())).unwrap_or_default();
        let restarted = library.native.named(name).filter(|_| declaration.is_none()).and_then(|of| of.restarted);
        let replaced = self.world.replaced.get(name).cloned();
        let value = self.world.with_shelf(entity, |shelf| {
            let (mut value, mut old, mut new) = (present, old.clone(), new.clone());
            if new.is_nil() {
                let Some(index) = shelf.own_components.iter().position(|own| own == name) else {
                    let shelved = ShelvedComponent { written: old, value: value.unwrap_or_default() };
                    shelf.components.insert(name.to_owned(), shelved);
                    return None;
                };
                shelf.own_components.remove(index);
                new = defaults();
            } else if old.is_nil() {
                match shelf.components.remove(name) {
                    Some(shelved) if shelved.value.is_nil() => old = shelved.written,
                    Some(shelved) => (old, value) = (shelved.written, Some(shelved.value)),
                    None if value.is_none() => return Some(new),
                    None => {
                        shelf.own_components.push(name.to_owned());
                        old = defaults();
                    }
                }
            }
            let mut value = value?;
            if let Some(declaration) = &declaration {
                (old, new) = declared_keys(shelf, declaration, replaced.as_deref(), &old, &new);
            }
            let known = BTreeSet::from_iter(value.as_table().into_iter().flat_map(Table::keys).cloned());
            let before = restarted.map(|restarted| (restarted, value.clone()));
            shelf.follow_keys(name, &mut value, &old, &new);
            before
                .into_iter()
                .for_each(|(restarted, before)| keep_restarted(shelf, name, restarted, &before, &mut value));
            if let Value::Table(table) = &mut value {
                table.retain(|key, _| known.contains(key));
            }
            Some(value)
        });
        match value {
            Some(value) => component.write(&mut self.world, entity, &value)?,
            None => component.remove(&mut self.world, entity),
        }
        Ok(())
    }
}

/// Whether an entity that was just spawned has this value already.
fn is_as_spawned(key: &str, value: &Value) -> bool {
    match (key, value) {
        ("rotation", Value::Vector(angles)) => angles.to_array().map(f32::to_bits) == [0; 3],
        ("scale", Value::Vector(scale)) => *scale == Vec3::ONE,
        ("tags", Value::List(tags)) => tags.is_empty(),
        ("persistent", Value::Bool(is_persistent)) => !is_persistent,
        _ => false,
    }
}

/// An edit of the `causes` makes the system start `field` afresh, so its value waits on the shelf for an undo.
fn keep_restarted(
    shelf: &mut Shelf,
    component: &str,
    (field, causes): (&str, &[&str]),
    before: &Value,
    after: &mut Value,
) {
    let path = format!("{component}.{field}");
    let causes_in = |values: &Value| Value::List(causes.iter().map(|key| values.get(key).clone()).collect());
    let (old, new) = (causes_in(before), causes_in(after));
    if old == new {
        return;
    }
    match (shelf.take(&path).filter(|it| it.left == old), after) {
        (Some(it), Value::Table(keys)) if it.written == new => _ = keys.insert(field.to_owned(), it.played),
        (Some(it), _) => shelf.put(Divergence { left: new, ..it }),
        (None, _) => shelf.put(Divergence { path, written: old, played: before.get(field).clone(), left: new }),
    }
}

/// The two sides of an edit of a game's own component, with only the fields that it has now. Blueprints have every
/// default filled in, so this leaves out the changes that the edit of the `replaced` declaration has already made.
fn declared_keys(
    shelf: &mut Shelf,
    declaration: &Declaration,
    replaced: Option<&Declaration>,
    old: &Value,
    new: &Value,
) -> (Value, Value) {
    let path = |key: &str| format!("{}.{key} (written)", declaration.name);
    let was_default =
        |key: &str, value: &Value| replaced.and_then(|it| it.field(key)).is_some_and(|it| it.default == *value);
    let entry = |values: &Value, key: &str| values.as_table().and_then(|table| table.get(key)).cloned();
    let (mut before, mut after) = (Table::new(), Table::new());
    for field in &declaration.fields {
        let Some(now) = entry(new, &field.name) else { continue };
        let earlier = match entry(old, &field.name) {
            Some(value) => Some(value).filter(|value| *value == now || !was_default(&field.name, value)),
            None => shelf.take(&path(&field.name)).map(|it| it.written),
        };
        let earlier = earlier.filter(|value| field.accept(value).is_ok());
        before.insert(field.name.clone(), earlier.unwrap_or_else(|| field.default.clone()));
        after.insert(field.name.clone(), now);
    }
    for (key, value) in old.as_table().into_iter().flatten() {
        if entry(new, key).is_none() && !was_default(key, value) {
            shelf.put(Divergence { path: path(key), written: value.clone(), ..Divergence::default() });
        }
    }
    (Value::Table(before), Value::Table(after))
}
