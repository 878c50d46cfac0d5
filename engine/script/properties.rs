//! Reads and writes what an entity has in Rust, by a path such as `position` or `light.brightness`.

use glam::Vec3;

use super::host::Host;
use crate::core::data::{Data, DataError, Entity, Kind, Value};
use crate::core::state::State;
use crate::core::world::{Node, Rotation, read_position};

/// What every entity has: name, Luau type, and what it is.
pub(super) const PROPERTIES: [(&str, &str, &str); 15] = [
    ("id", "number", "A number that no other entity ever has. Read-only."),
    ("alive", "boolean", "False once it is despawned. Read-only."),
    ("name", "string", "What `world.find` finds it by."),
    ("tags", "{ string }", "Its tags, in order."),
    ("persistent", "boolean", "Whether it stays when the scene changes."),
    ("parent", "Entity?", "Setting it leaves the entity where it is in the world."),
    ("children", "{ Entity }", "In spawn order. Read-only."),
    ("position", "vector", "Metres from its parent."),
    ("rotation", "vector", "Degrees of pitch, yaw and roll within its parent."),
    ("scale", "vector", "Size within its parent."),
    ("world_position", "vector", "Metres from the world's origin."),
    ("world_rotation", "vector", "Degrees of pitch, yaw and roll in the world."),
    ("forward", "vector", "Its -Z axis in the world. Read-only."),
    ("right", "vector", "Its X axis in the world. Read-only."),
    ("up", "vector", "Its Y axis in the world. Read-only."),
];

pub(super) fn list_keys(host: &Host) -> mlua::Result<()> {
    let library = host.state.borrow().library.clone();
    let components = library.component_names(false).chain(library.component_names(true));
    host.keys.clear()?;
    PROPERTIES.iter().map(|(name, ..)| *name).chain(components).try_for_each(|name| host.keys.raw_set(name, true))
}

/// Whether reading or writing this depends on where the entity or its ancestors are.
pub(super) fn is_spatial(path: &str) -> bool {
    PROPERTIES.iter().any(|(name, ..)| *name == path)
}

pub(super) enum Reading {
    Value(Value),
    /// A component, or a table inside one, of which the script gets a live view.
    Table,
}

pub(super) fn get(state: &State, entity: Entity, path: &str) -> Result<Reading, DataError> {
    let world = &state.world;
    let axis = |axis: Vec3| (world.pose(entity).rotation * axis).to_value();
    let mut keys = path.split('.');
    let (first, library) = (keys.next().unwrap_or_default(), &state.library);
    let value = match (library.component(first), keys.next()) {
        _ if !world.contains(entity) => Value::Nil,
        (Some(component), None) if component.has(world, entity) => return Ok(Reading::Table),
        (Some(component), Some(field)) => {
            let value = component.read_field(world, entity, field).transpose()?.unwrap_or_default();
            match keys.fold(&value, Value::get) {
                Value::Nil if !value.is_nil() => state.registry.inherited(state, entity, path).unwrap_or_default(),
                own => own.clone(),
            }
        }
        _ => match path {
            "id" => entity.0.to_value(),
            "rotation" => world.transform(entity).rotation.angles().to_value(),
            "world_position" => world.pose(entity).position.to_value(),
            "world_rotation" if world.parent(entity).is_none() => world.transform(entity).rotation.angles().to_value(),
            "world_rotation" => Rotation::Quat(world.pose(entity).rotation).angles().to_value(),
            "forward" => axis(Vec3::NEG_Z),
            "right" => axis(Vec3::X),
            "up" => axis(Vec3::Y),
            "children" => world.get::<Node>(entity).map(|node| Vec::from_iter(node.children.clone())).to_value(),
            _ => state.property(entity, path).unwrap_or_default(),
        },
    };
    Ok(if value.as_table().is_some() { Reading::Table } else { Reading::Value(value) })
}

/// What a view shows, without the fields that are the engine's to set.
pub(super) fn settable_copy(state: &State, entity: Entity, path: &str) -> Result<Value, DataError> {
    let mut keys = path.split('.');
    let name = keys.next().unwrap_or_default();
    let whole = state.library.component(name).and_then(|component| component.read(&state.world, entity));
    let mut whole = whole.ok_or_else(|| DataError::new(format!("{} has no {name}", state.world.describe(entity))))?;
    if let (Value::Table(fields), Some(component)) = (&mut whole, state.library.native.named(name)) {
        fields.retain(|key, _| !component.record.field(key).is_ok_and(|field| field.is_state()));
    }
    Ok(keys.fold(&whole, Value::get).clone())
}

pub(super) fn set(state: &mut State, entity: Entity, path: &str, value: Value) -> Result<(), DataError> {
    if !state.world.contains(entity) {
        return Err(DataError::new("it was despawned; test `alive` first").at(path));
    }
    let done = match path {
        "parent" => Option::from_value(&value).and_then(|parent| state.reparent_in_place(entity, parent)),
        "world_position" => read_position(&value).and_then(|point| {
            state.set_property(entity, "position", &state.world.frame_of(entity).to_local(point).to_value())
        }),
        "world_rotation" => {
            Rotation::from_value(&value).map(|rotation| state.world.set_world_rotation(entity, rotation))
        }
        _ if is_spatial(path) && !state.library.components.contains_key(path) => {
            state.set_property(entity, path, &value)
        }
        _ => return set_component(state, entity, path, value),
    };
    done.map_err(|error| error.at(path))
}

fn set_component(state: &mut State, entity: Entity, path: &str, value: Value) -> Result<(), DataError> {
    let keys: Vec<&str> = path.split('.').collect();
    let (library, assets, world) = (state.library.clone(), &state.assets, &mut state.world);
    let component = library.component_for(keys[0], world.scene() == Some(entity)).ok_or_else(|| {
        DataError::new("the scene's components are set on `world.scene`, and all others on its entities").at(keys[0])
    })?;
    value.check_depth(keys.len() - 1).map_err(|error| error.at(path))?;
    // The value is checked in the place it would have in a file, and then taken out again.
    let mut wrapped = keys[1..].iter().rev().fold(value, |inner, key| Value::table([(*key, inner)]));
    let mut check_names = |kind: &Kind, value: &mut Value| assets.check_name(kind, value);
    component.inspect(&mut wrapped, &mut check_names).map_err(|error| error.at(keys[0]))?;
    let done = match (&keys[1..], wrapped) {
        ([], Value::Nil) => {
            component.remove(world, entity);
            Ok(())
        }
        ([], table @ Value::Table(_)) => component.write(world, entity, &table),
        ([], other) => Err(DataError::expected(
            "a table for this component (to use the name for a field, list it in `fields`)",
            &other,
        )),
        ([field, inner @ ..], wrapped) => match component.read_field(world, entity, field) {
            None => Err(DataError::new("the entity no longer has this component")),
            Some(current) => current.and_then(|mut current| {
                let new = keys[1..].iter().fold(&wrapped, |value, key| value.get(key)).clone();
                put(&mut current, inner, new);
                component.write_field(world, entity, field, &current)
            }),
        },
    };
    done.map_err(|error| error.at(keys[0]))
}

fn put(target: &mut Value, keys: &[&str], value: Value) {
    match (keys, &mut *target) {
        ([], _) => *target = value,
        ([key], Value::Table(table)) if value.is_nil() => _ = table.remove(*key),
        ([key, rest @ ..], Value::Table(table)) => put(table.entry((*key).to_owned()).or_default(), rest, value),
        (_, other) => *other = keys.iter().rev().fold(value, |inner, key| Value::table([(*key, inner)])),
    }
}
