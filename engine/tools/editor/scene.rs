//! What is done to a scene's entities, as changes to its file.

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec3;

use super::edit_world::Members;
use super::files::{EditError, Files, Focus, Path, put, spelling};
use super::names::{self, inner, last, outer};
use crate::core::data::{Kind, Value};
use crate::core::state::State;
use crate::core::world::{Rotation, Transform};

/// The keys that lead to an entity's table.
pub(crate) fn path_of(key: &str) -> Path {
    key.split('/').filter(|name| !name.is_empty()).flat_map(|name| ["entities", name]).map(str::to_owned).collect()
}

pub(crate) fn set(table: &mut Value, key: &str, value: Value) {
    put(table, &[key.to_owned()], value);
}

/// Writes those parts of a transform that differ from `old`.
pub(crate) fn write_transform(entity: &mut Value, old: Transform, new: Transform) {
    let differs = |old: Vec3, new: Vec3| Some(spelling::vector(new)).filter(|new| *new != spelling::vector(old));
    if let Some(position) = differs(old.position, new.position) {
        set(entity, "position", position);
    }
    if let Some(rotation) = differs(old.rotation.angles(), new.rotation.angles()) {
        set(entity, "look_at", Value::Nil);
        set(entity, "rotation", rotation);
    }
    match differs(old.scale, new.scale) {
        Some(Value::List(sides))
            if sides.iter().all(|side| *side == sides[0]) && !matches!(entity.get("scale"), Value::List(_)) =>
        {
            set(entity, "scale", sides[0].clone());
        }
        Some(scale) => set(entity, "scale", scale),
        None => {}
    }
}

/// A scene or prefab that is being edited, with the world that shows it as it is so far.
pub(crate) struct Scene<'a> {
    pub files: &'a mut Files,
    pub file: String,
    pub state: &'a State,
    pub members: &'a Members,
}

/// Where entities go, by their keys before and after. Those written inside one go with it.
pub(crate) type Moves = BTreeMap<String, String>;

pub(crate) fn destination(moves: &Moves, key: &str) -> Option<String> {
    let (from, to) = std::iter::successors(Some(key), |key| outer(key)).find_map(|key| moves.get_key_value(key))?;
    names::moved(key, from, to)
}

impl Scene<'_> {
    pub(crate) fn edit(&mut self, key: &str, change: impl FnOnce(&mut Value)) -> Result<(), EditError> {
        self.files.edit(&self.file, &path_of(key), change)
    }

    /// An entity that only a later pack has is not the edited pack's to change.
    pub(crate) fn check(&self, key: &str) -> Result<(), EditError> {
        match !key.is_empty() && self.files.layered(&self.file, &path_of(key))?.shown.is_nil() {
            true => Err(format!("\"{key}\" comes from a mod that loads after the edited pack; edit that mod instead")),
            false => Ok(()),
        }
    }

    fn check_below_root(&self, key: &str) -> Result<(), EditError> {
        if key.is_empty() { Err("select an entity first".to_owned()) } else { self.check(key) }
    }

    fn free_key(&self, scope: &str, wanted: &str, taken: &Moves) -> String {
        let is_taken = |key: String| self.members.has(&key) || taken.values().any(|it| *it == key);
        inner(scope, &names::unique(wanted, |name| is_taken(inner(scope, name))))
    }

    /// Returns its key.
    pub(crate) fn create(&mut self, name: &str, entity: Value) -> Result<String, EditError> {
        let is_written = |name: &str| self.files.layered(&self.file, &path_of(name)).is_ok_and(|it| !it.shown.is_nil());
        let key = names::unique(name, |name| self.members.has(name) || is_written(name));
        self.edit(&key, |place| *place = entity).map(|()| key)
    }

    /// The keys of an entity and of all below it.
    pub(crate) fn group(&self, key: &str) -> BTreeSet<String> {
        let keys = self.members.keys();
        let below = self.members.entity(key).map(|top| self.state.world.subtree(top)).unwrap_or_default();
        below.iter().filter_map(|entity| keys.get(entity)).cloned().collect()
    }

    /// Those of a group that are not written inside another of it.
    pub(crate) fn topmost(&self, key: &str) -> Vec<String> {
        let group = self.group(key);
        let is_top = |key: &&String| !std::iter::successors(outer(key), |key| outer(key)).any(|it| group.contains(it));
        group.iter().filter(is_top).cloned().collect()
    }

    pub(crate) fn delete(&mut self, key: &str) -> Result<(), EditError> {
        self.check_below_root(key)?;
        let gone: Moves = self.topmost(key).into_iter().map(|top| (top.clone(), top)).collect();
        let (mut named, paths) = (None, Vec::from_iter(gone.keys().map(|top| path_of(top))));
        let mut root = self.files.merged(&self.file, &self.files.with_mentions(&self.file, &paths))?;
        names::of_tree(&self.state.library, "", &mut root, &mut |from, kind, name| {
            let target = self.target(kind, name, from).filter(|target| destination(&gone, target).is_some());
            if let Some(target) = target.filter(|_| destination(&gone, from).is_none()) {
                named = Some(format!("\"{target}\" is named by \"{from}\"; change that first"));
            }
        });
        named.map_or(Ok(()), Err)?;
        self.files
            .edit_each(&self.file, gone.keys().map(|top| (path_of(top), |entity: &mut Value| *entity = Value::Nil)))
    }

    /// Returns the copy's key.
    pub(crate) fn duplicate(&mut self, key: &str) -> Result<String, EditError> {
        self.check_below_root(key)?;
        let mut moves = Moves::new();
        for top in self.topmost(key) {
            let copy = self.free_key(outer(&top).unwrap_or_default(), last(&top), &moves);
            moves.insert(top, copy);
        }
        self.carry(&moves, true)?;
        Ok(destination(&moves, key).unwrap_or_default())
    }

    /// Returns its new key.
    pub(crate) fn rename(&mut self, key: &str, name: &str) -> Result<String, EditError> {
        self.check_below_root(key)?;
        let new = inner(outer(key).unwrap_or_default(), name);
        if name.is_empty() || name.contains(|c: char| c == '/' || c.is_control()) || [".", ".."].contains(&name) {
            return Err(format!("\"{name}\" cannot be a name: it must have a letter or more, and no /"));
        } else if new != key && self.members.has(&new) {
            return Err(format!("there is already a \"{new}\""));
        } else if new != key {
            self.carry(&[(key.to_owned(), new.clone())].into(), false)?;
        }
        Ok(new)
    }

    /// Puts an entity below another, or with "" at the top, and leaves it where it is in the world. Returns its key.
    pub(crate) fn reparent(&mut self, key: &str, parent: &str) -> Result<String, EditError> {
        self.check_below_root(key)?;
        let (world, members) = (&self.state.world, self.members);
        let Some((entity, above)) = members.entity(key).zip(members.entity(parent)) else { return Ok(key.to_owned()) };
        if world.lineage(above).any(|it| it == entity) {
            return Err(format!("\"{key}\" cannot go below itself"));
        }
        // One that is written inside another has that as its parent unless it names one, and the top has no name.
        let mut new_key = key.to_owned();
        if parent.is_empty() && key.contains('/') {
            new_key = self.free_key("", last(key), &Moves::new());
            self.carry(&[(key.to_owned(), new_key.clone())].into(), false)?;
        }
        let (pose, frame) = (world.pose(entity), world.pose(above));
        let scale = (pose.scale / frame.scale).map(|n| if n.is_finite() { n } else { 1.0 });
        let rotation = Rotation::Quat((frame.rotation.inverse() * pose.rotation).normalize());
        let local = Transform { position: frame.to_local(pose.position), rotation, scale };
        let before = world.frame_of(entity);
        let name = (outer(&new_key) != Some(parent)).then(|| names::name_for(parent, key, &|key| members.has(key)));
        self.edit(&new_key, |table| {
            set(table, "parent", name.map_or(Value::Nil, Value::Text));
            write_transform(table, world.transform(entity), local);
            if let Ok(target) = crate::core::world::read_position(table.get("look_at")) {
                set(table, "look_at", spelling::vector(frame.to_local(before.to_world(target))));
            }
        })?;
        Ok(new_key)
    }

    /// The key of the entity that a name in the entity `from` stands for.
    pub(crate) fn target(&self, kind: &Kind, name: &str, from: &str) -> Option<String> {
        matches!(kind, Kind::Entity).then(|| names::resolve(name, from, &|key| self.members.has(key))).flatten()
    }

    /// Moves or copies entities, and keeps each name standing for the entity that it did, or for its copy.
    fn carry(&mut self, moves: &Moves, keep: bool) -> Result<(), EditError> {
        let back = Moves::from_iter(moves.iter().map(|(from, to)| (to.clone(), from.clone())));
        let exists = |key: &str| {
            self.members.has(key) && (keep || destination(moves, key).is_none())
                || destination(&back, key).is_some_and(|old| self.members.has(&old))
        };
        let mut renames: BTreeMap<String, BTreeMap<String, String>> = BTreeMap::new();
        // A copy hides nothing from an entity that it is not written in.
        let ends = Vec::from_iter(moves.keys().chain(moves.values()).map(|key| path_of(key)));
        let focus = if keep { Focus::on_all(&ends) } else { self.files.with_mentions(&self.file, &ends) };
        let mut root = self.files.merged(&self.file, &focus)?;
        names::of_tree(&self.state.library, "", &mut root, &mut |from, kind, name| {
            let Some(old) = self.target(kind, name, from) else { return };
            let new = destination(moves, &old).unwrap_or(old.clone());
            let original = (from.to_owned(), if keep { old } else { new.clone() });
            let carried = destination(moves, from).map(|from| (from, new));
            let stays = keep || carried.is_none();
            for (from, target) in carried.into_iter().chain(stays.then_some(original)) {
                if names::resolve(name, &from, &exists).as_ref() != Some(&target) {
                    let renamed = names::name_for(&target, &from, &exists);
                    renames.entry(from).or_default().insert(name.clone(), renamed);
                }
            }
        });
        let paths: Vec<_> = moves.iter().map(|(from, to)| (path_of(from), path_of(to))).collect();
        self.files.repeat(&self.file, &paths, keep)?;
        let library = &self.state.library;
        let changes = renames.iter().map(|(key, renames)| {
            let change = move |entity: &mut Value| {
                names::of_entity(library, entity, &mut |kind, name| {
                    if let (Kind::Entity, Some(renamed)) = (kind, renames.get(name)) {
                        name.clone_from(renamed);
                    }
                });
            };
            (path_of(key), change)
        });
        self.files.edit_each(&self.file, changes)
    }
}
