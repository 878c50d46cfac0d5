//! What is done to a scene's entities, as changes to its file.

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec3;

use super::edit_world::Members;
use super::files::{EditError, Files, Focus, Path, put, spelling};
use super::names::{self, inner, last, outer};
use crate::core::data::{Entity, Kind, Value};
use crate::core::state::State;
use crate::core::world::{Pose, Rotation, Transform, World};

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

/// Writes the transform that leaves an entity where it is in the world, once its parent has the pose `frame`.
pub(crate) fn write_transform_in(table: &mut Value, world: &World, entity: Entity, frame: Pose) {
    let pose = world.pose(entity);
    let scale = (pose.scale / frame.scale).map(|n| if n.is_finite() { n } else { 1.0 });
    let (own, before) = (world.transform(entity), world.frame_of(entity));
    let rotation = match before.rotation == frame.rotation {
        true => own.rotation,
        false => Rotation::Quat((frame.rotation.inverse() * pose.rotation).normalize()),
    };
    write_transform(table, own, Transform { position: frame.to_local(pose.position), rotation, scale });
    if let Ok(target) = crate::core::world::read_position(table.get("look_at")) {
        let [old, new] = [target, frame.to_local(before.to_world(target))].map(spelling::vector);
        (old != new).then(|| set(table, "look_at", new));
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

    /// There must be some, and each the edited pack's to change.
    pub(crate) fn check_all(&self, keys: &[String]) -> Result<(), EditError> {
        if keys.is_empty() || keys.iter().any(String::is_empty) {
            return Err("select an entity of the file first".to_owned());
        }
        let layered = self.files.layered_each(&self.file, &Vec::from_iter(keys.iter().map(|key| path_of(key))))?;
        keys.iter().zip(layered).filter(|(_, it)| it.shown.is_nil()).try_for_each(|(key, _)| self.check(key))
    }

    fn check_below_root(&self, key: &str) -> Result<(), EditError> {
        self.check_all(&[key.to_owned()])
    }

    /// Gives each entity its second transform, in place of the first.
    pub(crate) fn transform(&mut self, changes: &[(String, Transform, Transform)]) -> Result<(), EditError> {
        let keys = Vec::from_iter(changes.iter().map(|(key, ..)| key.clone()).filter(|key| !key.is_empty()));
        if !keys.is_empty() {
            self.check_all(&keys)?;
        }
        let edits =
            changes.iter().map(|(key, old, new)| (path_of(key), |it: &mut Value| write_transform(it, *old, *new)));
        self.files.edit_each(&self.file, edits)
    }

    /// The first key at the top of the file that is like `name` and that nothing has.
    pub(crate) fn new_key(&self, name: &str, is_taken: impl Fn(&str) -> bool) -> String {
        let is_written = |name: &str| self.files.layered(&self.file, &path_of(name)).is_ok_and(|it| !it.shown.is_nil());
        names::unique(name, |name| self.members.has(name) || is_taken(name) || is_written(name))
    }

    pub(crate) fn free_key(&self, scope: &str, wanted: &str, taken: &Moves) -> String {
        let taken = rustc_hash::FxHashSet::from_iter(taken.values());
        let is_taken = |key: String| self.members.has(&key) || taken.contains(&key);
        inner(scope, &names::unique(wanted, |name| is_taken(inner(scope, name))))
    }

    /// Returns its key.
    pub(crate) fn create(&mut self, name: &str, entity: Value) -> Result<String, EditError> {
        let key = self.new_key(name, |_| false);
        self.edit(&key, |place| *place = entity).map(|()| key)
    }

    /// The keys of an entity and of all below it.
    pub(crate) fn group(&self, key: &str) -> BTreeSet<String> {
        let keys = self.members.keys();
        let below = self.members.entity(key).map(|top| self.state.world.subtree(top)).unwrap_or_default();
        below.iter().filter_map(|entity| keys.get(entity)).cloned().collect()
    }

    /// Those of some groups that are not written inside another of them.
    pub(crate) fn topmost(&self, keys: &[String]) -> Vec<String> {
        let group = BTreeSet::from_iter(keys.iter().flat_map(|key| self.group(key)));
        let is_top = |key: &&String| !std::iter::successors(outer(key), |key| outer(key)).any(|it| group.contains(it));
        group.iter().filter(is_top).cloned().collect()
    }

    pub(crate) fn delete(&mut self, keys: &[String]) -> Result<(), EditError> {
        self.check_all(keys)?;
        let gone: Moves = self.topmost(keys).into_iter().map(|top| (top.clone(), top)).collect();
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

    /// Returns the copies' keys.
    pub(crate) fn duplicate(&mut self, keys: &[String]) -> Result<Vec<String>, EditError> {
        self.check_all(keys)?;
        let mut moves = Moves::new();
        for top in self.topmost(keys) {
            let copy = self.free_key(outer(&top).unwrap_or_default(), last(&top), &moves);
            moves.insert(top, copy);
        }
        self.carry(&moves, true)?;
        Ok(keys.iter().filter_map(|key| destination(&moves, key)).collect())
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
        let name = (outer(&new_key) != Some(parent)).then(|| names::name_for(parent, key, &|key| members.has(key)));
        self.edit(&new_key, |table| {
            set(table, "parent", name.map_or(Value::Nil, Value::Text));
            write_transform_in(table, world, entity, world.pose(above));
        })?;
        Ok(new_key)
    }

    /// The key of the entity that a name in the entity `from` stands for.
    pub(crate) fn target(&self, kind: &Kind, name: &str, from: &str) -> Option<String> {
        matches!(kind, Kind::Entity).then(|| names::resolve(name, from, &|key| self.members.has(key))).flatten()
    }

    /// Moves or copies entities, and keeps each name standing for the entity that it did, or for its copy.
    pub(crate) fn carry(&mut self, moves: &Moves, keep: bool) -> Result<(), EditError> {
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
        self.rename_names(&renames)
    }

    /// In each of these entities, changes the names of other entities from the first to the second.
    pub(crate) fn rename_names(
        &mut self,
        renames: &BTreeMap<String, BTreeMap<String, String>>,
    ) -> Result<(), EditError> {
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
