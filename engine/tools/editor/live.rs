//! An entity's values in play, where they differ from what its file gives it.

use std::collections::BTreeMap;

use glam::Vec3;

use super::edit_world::Members;
use super::files::{Path, at, join, spelling};
use super::names;
use crate::app::game::Game;
use crate::core::data::{Color, Data, DataError, Entity, Kind, Table, Value};
use crate::core::state::State;
use crate::core::world::{Rotation, read_position, read_scale};

/// Stands first in the path of a field that no behaviour of the file declares.
const FIELDS: &str = "other fields";
/// A value that is made of more is too large for a row.
const MAX_PARTS: usize = 500;

pub(crate) struct LiveValue {
    /// As it would be written.
    pub value: Value,
    /// Not if only the engine sets it, if it is a rule's doing, or if it holds what a file cannot say.
    pub can_be_kept: bool,
}

/// By their keys from the entity's table.
pub(crate) type LiveValues = BTreeMap<Path, LiveValue>;

/// An entity in the game, and the place of its keys in a file.
pub(crate) struct Played<'a> {
    pub entity: Entity,
    pub key: &'a str,
    /// What that file made in the game.
    pub members: &'a Members,
    /// `Nil` if no file has it.
    pub written: &'a Value,
}

struct Reader<'a> {
    played: &'a Played<'a>,
    state: &'a State,
    /// What the game made the entity from. It differs from the file where a rule has changed that.
    built: Value,
    found: LiveValues,
}

/// A value's path as scripts and people know it: "light.brightness".
pub(crate) fn name_of(path: &[String]) -> String {
    path[usize::from(path.first().is_some_and(|first| first == FIELDS))..].join(".")
}

pub(crate) fn read(game: &Game, played: &Played) -> LiveValues {
    let state = game.state();
    let part = played.members.source().and_then(|source| state.baselines.get(source)?.part(played.key));
    let built = part.map_or(Value::Nil, |part| Value::Table(part.values()));
    let mut reader = Reader { played, state: &state, built, found: LiveValues::new() };
    let on_scene = state.world.scene() == Some(played.entity);
    if !on_scene {
        reader.placement();
    }
    state.library.component_names(on_scene).for_each(|name| reader.component(name));
    reader.fields(game.simulation().scripts.fields_of(played.entity));
    if played.written.is_nil() {
        reader.found.values_mut().for_each(|live| live.can_be_kept = false);
    }
    reader.found
}

/// Lua's lists come as tables with the keys "1", "2" and so on.
fn with_lists(value: Value) -> Value {
    let Value::Table(table) = value else { return value };
    let mut table = Table::from_iter(table.into_iter().map(|(key, item)| (key, with_lists(item))));
    match !table.is_empty() && (1..=table.len()).all(|place| table.contains_key(&place.to_string())) {
        true => Value::List((1..=table.len()).filter_map(|place| table.remove(&place.to_string())).collect()),
        false => Value::Table(table),
    }
}

impl Reader<'_> {
    /// Puts the entity that a name stands for in its place.
    fn resolve(&self, kind: &Kind, name: &mut Value) -> Result<(), DataError> {
        if let (Kind::Entity, Value::Text(text)) = (kind, &*name) {
            let Played { key, members, .. } = self.played;
            let member = names::resolve(text, key, &|key| members.has(key)).and_then(|key| members.entity(&key));
            let outside = || self.state.world.find(text.trim_start_matches('/'));
            *name = Value::Entity(member.or_else(outside).unwrap_or(Entity(0)));
        }
        Ok(())
    }

    /// As a person would write it, so without what arithmetic leaves in the last places.
    fn spell(&self, kind: &Kind, value: &Value, can_be_kept: &mut bool) -> Value {
        match (kind, value) {
            (_, Value::Nil) => Value::Nil,
            (Kind::Optional(inner), _) => self.spell(inner, value, can_be_kept),
            (Kind::Color, _) => Color::from_value(value).map_or_else(|_| value.clone(), spelling::hex),
            (_, Value::Number(number)) if !number.is_finite() => (value.clone(), *can_be_kept = false).0,
            (_, Value::Number(number)) if (0.01..1e9).contains(&number.abs()) => {
                Value::Number((number * 1e4).round() / 1e4)
            }
            (_, Value::Number(number)) if number.abs() < 0.01 => spelling::number(*number as f32),
            (_, Value::Vector(vector)) => spelling::vector(*vector),
            (_, Value::Entity(entity)) => {
                let Played { key, members, .. } = self.played;
                let name = members.keys().get(entity).map(|it| names::name_for(it, key, &|key| members.has(key)));
                *can_be_kept &= name.is_some();
                Value::Text(name.unwrap_or_else(|| self.state.world.describe(*entity).replace('"', "")))
            }
            // So scripts' fields give what is not plain data.
            (_, Value::Text(text))
                if ["(function)", "(table)", "(thread)", "(userdata)", "(buffer)"].contains(&&**text) =>
            {
                (value.clone(), *can_be_kept = false).0
            }
            (_, Value::List(items)) => {
                let inner = if let Kind::List(inner, _) = kind { inner } else { &Kind::Any };
                Value::List(items.iter().map(|item| self.spell(inner, item, can_be_kept)).collect())
            }
            (_, Value::Table(table)) => {
                let entries = table.iter().filter(|(_, item)| !item.is_nil()).map(|(key, item)| {
                    (key.clone(), self.spell(kind.entry(key).unwrap_or(&Kind::Any), item, can_be_kept))
                });
                Value::Table(entries.collect())
            }
            _ => value.clone(),
        }
    }

    fn compare(&mut self, path: Path, kind: &Kind, [given, live]: [&Value; 2], mut can_be_kept: bool) {
        // Lua has one form for an empty list and an empty table.
        let is_empty = |value: &Value| matches!(value, Value::List(_) | Value::Table(_)) && value.count() == 1;
        if given == live || is_empty(live) && (given.is_nil() || is_empty(given)) {
            return;
        } else if live.count() > MAX_PARTS {
            let value = Value::Text(format!("({} values)", live.count()));
            self.found.insert(path, LiveValue { value, can_be_kept: false });
            return;
        }
        let value = self.spell(kind, live, &mut can_be_kept);
        if value != self.spell(kind, given, &mut true) {
            can_be_kept &= value.is_nil() || value != self.spell(kind, at(&self.built, &path), &mut true);
            self.found.insert(path, LiveValue { value, can_be_kept });
        }
    }

    fn has_given_parent(&self) -> bool {
        let (Played { entity, key, members, written }, world) = (self.played, &self.state.world);
        let given = match written.get("parent").as_text() {
            Some(name) => names::resolve(name, key, &|key| members.has(key)),
            None => names::outer(key).map(str::to_owned),
        };
        let below_scene = |parent: Option<Entity>| parent.filter(|parent| Some(*parent) != world.scene());
        below_scene(given.and_then(|key| members.entity(&key))) == below_scene(world.parent(*entity))
    }

    fn placement(&mut self) {
        let (written, own) = (self.played.written, self.state.world.transform(self.played.entity));
        let position = read_position(written.get("position")).unwrap_or_default();
        let facing = read_position(written.get("look_at")).ok().and_then(|target| Rotation::facing(target - position));
        let rotation = facing.or(Rotation::from_value(written.get("rotation")).ok()).unwrap_or(Rotation::NONE);
        let is_turned = !rotation.quat().abs_diff_eq(own.rotation.quat(), 1e-4)
            && !rotation.quat().abs_diff_eq(-own.rotation.quat(), 1e-4);
        let rows = [
            ("position", position, own.position),
            ("rotation", if is_turned { rotation } else { own.rotation }.angles(), own.rotation.angles()),
            ("scale", read_scale(written.get("scale")).unwrap_or(Vec3::ONE), own.scale),
        ];
        // Whoever spawns a prefab places its root. Under another parent, the same numbers are another place.
        let is_placed_by_file = !written.is_nil() && !self.played.key.is_empty();
        let can_be_kept = is_placed_by_file && self.has_given_parent();
        for (key, given, live) in rows {
            let given = if is_placed_by_file { Value::Vector(given) } else { Value::Nil };
            self.compare(vec![key.to_owned()], &Kind::Vector, [&given, &Value::Vector(live)], can_be_kept);
        }
        let mut tags = Vec::<String>::from_value(written.get("tags")).unwrap_or_default();
        tags.sort();
        let mut live = Vec::<String>::from_value(&self.state.property(self.played.entity, "tags").unwrap_or_default())
            .unwrap_or_default();
        live.sort();
        self.compare(vec!["tags".to_owned()], &Kind::Any, [&tags.to_value(), &live.to_value()], true);
    }

    fn component(&mut self, name: &str) {
        let (library, path) = (&self.state.library, vec![name.to_owned()]);
        let Some(component) = library.component(name) else { return };
        let mut given = self.played.written.get(name).clone();
        let Some(live) = component.read(&self.state.world, self.played.entity) else {
            let removed = LiveValue { value: Value::Nil, can_be_kept: !self.built.get(name).is_nil() };
            return self.found.extend((!given.is_nil()).then_some((path, removed)));
        };
        if given.is_nil() {
            given = Value::Table(Table::new());
            let is_settable =
                library.native.named(name).is_none_or(|it| it.record.fields.iter().any(|it| !it.is_state()));
            self.found.insert(
                path.clone(),
                LiveValue { value: given.clone(), can_be_kept: is_settable && self.built.get(name).is_nil() },
            );
        }
        _ = component.inspect(&mut given, &mut |kind, name| self.resolve(kind, name));
        given = component.complete(&given).unwrap_or(given);
        match library.native.named(name).filter(|_| !library.components.contains_key(name)) {
            Some(native) => self.entries(&path, &native.kind, [&given, &live]),
            None => live.as_table().into_iter().flatten().for_each(|(key, live)| {
                self.compare(join(&path, key), &Kind::Any, [given.get(key), live], true);
            }),
        }
    }

    /// Records and maps are compared key by key.
    fn entries(&mut self, path: &[String], kind: &Kind, [given, live]: [&Value; 2]) {
        let keys = [given, live].into_iter().filter_map(Value::as_table).flat_map(Table::keys);
        for key in std::collections::BTreeSet::from_iter(keys) {
            let (inner, values) = (kind.entry(key).unwrap_or(&Kind::Any), [given.get(key), live.get(key)]);
            if matches!(kind, Kind::Record(record) if record().field(key).is_ok_and(|field| field.is_state())) {
                if !matches!(values[1], Value::List(_) | Value::Table(_)) {
                    self.compare(join(path, key), inner, [&Value::Nil, values[1]], false);
                }
            } else if matches!(inner, Kind::Map(_) | Kind::Record(_)) && values[1].as_table().is_some() {
                self.entries(&join(path, key), inner, values);
            } else {
                self.compare(join(path, key), inner, values, true);
            }
        }
    }

    fn fields(&mut self, live: Table) {
        let mut live = Table::from_iter(live.into_iter().map(|(key, value)| (key, with_lists(value))));
        let (library, mut declared) = (&self.state.library, Vec::new());
        for (name, given) in self.played.written.get("behaviours").as_table().into_iter().flatten() {
            for (field, default) in library.behaviour(name).into_iter().flat_map(|(_, behaviour)| &behaviour.fields) {
                let mut given = given.get(field).clone();
                if !given.is_nil() {
                    _ = given.conform(default, &mut |kind, name| self.resolve(kind, name));
                } else if !matches!(default, Value::Entity(_)) {
                    given.clone_from(default);
                }
                let value = live.get(field).unwrap_or(&Value::Nil);
                let can_be_kept = !value.is_nil() && value.clone().conform(default, &mut |_, _| Ok(())).is_ok();
                let path = ["behaviours", name, field].map(str::to_owned).into();
                self.compare(path, &Kind::Any, [&given, value], can_be_kept);
                declared.push(field);
            }
        }
        live.retain(|field, _| !declared.contains(&field));
        for (field, value) in &live {
            self.compare(vec![FIELDS.to_owned(), field.clone()], &Kind::Any, [&Value::Nil, value], false);
        }
    }
}
