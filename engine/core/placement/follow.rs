//! Takes a placed scene or prefab copy from one blueprint to another: from an empty one, that makes it, and from an
//! older version, that is hot reload. A member that leaves the file is shelved, and comes back with its key.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::core::content::{Blueprint, Link, outer};
use crate::core::data::{DataError, Diagnostic, Entity, Table, Value};
use crate::core::state::{FileChange, Phase, State};
use crate::core::world::{Origin, Transform};

/// The way from one blueprint to another, and the parts of each that it concerns.
#[derive(Clone)]
pub(super) struct Edit<'a> {
    old: &'a Blueprint,
    new: &'a Blueprint,
    before: Vec<&'a (String, Table)>,
    after: Vec<&'a (String, Table)>,
}

impl<'a> Edit<'a> {
    /// Of every part.
    pub(crate) fn whole(old: &'a Blueprint, new: &'a Blueprint) -> Edit<'a> {
        Edit { old, new, before: old.parts.iter().collect(), after: new.parts.iter().collect() }
    }

    /// Of the parts that differ.
    pub(crate) fn between(old: &'a Blueprint, new: &'a Blueprint) -> Edit<'a> {
        let mut before: FxHashMap<&str, _> = old.parts.iter().map(|part| (part.0.as_str(), part)).collect();
        let differs = |(key, values): &&(String, Table)| {
            let is_same = before.get(key.as_str()).is_some_and(|(_, was)| old.is_part_equal(was, new, values));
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

    /// Of those of its parts whose keys pass a test.
    pub(crate) fn only(mut self, keep: impl Fn(&str) -> bool) -> Edit<'a> {
        self.before.retain(|(key, _)| keep(key));
        self.after.retain(|(key, _)| keep(key));
        self
    }
}

impl State {
    pub(super) fn report_errors(&self, source: &str, errors: Vec<DataError>) {
        let file = self.assets.stack().versions(&format!("{source}.toml")).next_back();
        for error in errors {
            self.assets
                .report(Diagnostic { location: file.map(|file| file.location(0).into()), ..Diagnostic::error(error) });
        }
    }

    /// Brings every copy in play to the library's blueprint. What leaves the files is shelved, and if `is_lasting`, it
    /// is never forgotten.
    pub(crate) fn follow_library(&mut self, is_lasting: bool) {
        let (library, baselines) = (self.library.clone(), self.baselines.clone());
        // A scene that is partly placed counts parts of its old blueprint.
        self.finish_streaming(|state, scene| {
            let source = state.source_of(scene.root);
            scene.is_partly_placed() && library.blueprints.get(source) != baselines.get(source)
        });
        self.file_change = Some(if is_lasting { FileChange::Lasting } else { FileChange::LiveEdit });
        library.components.values().for_each(|declaration| self.world.declare(declaration));
        for (source, old) in &baselines {
            let Some(new) = library.blueprints.get(source).filter(|new| !Arc::ptr_eq(new, old) && *new != old) else {
                continue;
            };
            let edit = Edit::between(old, new);
            let copies = self.world.copies.iter().filter(|(_, origin)| origin.source == *source);
            for (root, mut copy) in copies.map(|(root, origin)| (*root, Origin::clone(origin))).collect::<Vec<_>>() {
                let is_other_scene = source.starts_with("scenes/") && self.world.scene() != Some(root);
                let own = is_other_scene.then(|| edit.clone().only(|key| !self.is_lent(&copy, root, key)));
                let errors = self.follow(own.as_ref().unwrap_or(&edit), &mut copy, Some(root));
                self.report_errors(source, errors);
                if self.world.contains(root) {
                    self.remember(root, source.clone(), new.clone(), copy);
                }
            }
            self.baselines.insert(source.clone(), new.clone());
        }
        self.follow_persistent_members(&baselines);
        self.run(Phase::Spawn);
        self.world.replaced.clear();
        self.file_change = None;
    }

    /// Whether a part of a kept or added scene is, or is inside, a persistent entity that gets its edits in another way.
    fn is_lent(&self, copy: &Origin, root: Entity, key: &str) -> bool {
        let persistent = self.persistent_members.get(&copy.source);
        std::iter::successors(Some(key), |key| outer(key)).any(|key| {
            copy.members.get(key).is_some_and(|entity| {
                *entity < root && self.kept_by(*entity) != Some(root)
                    || persistent.is_some_and(|members| members.get(key) == Some(entity))
            })
        })
    }

    /// `root` is that of the copy, unless it is being placed. Returns what could not be done.
    pub(super) fn follow(&mut self, edit: &Edit, copy: &mut Origin, root: Option<Entity>) -> Vec<DataError> {
        let (&Edit { old, new, .. }, mut errors) = (edit, Vec::new());
        let mut before: BTreeMap<&str, Value> = BTreeMap::new();
        for (key, values) in &edit.before {
            before.insert(key, self.bound_part(old, key, values, copy, root));
        }
        // These are the members that may have to go out of play, or come back.
        let mut marked = Vec::new();
        for (key, values) in &edit.after {
            if let Some(&entity) = copy.members.get(key) {
                let written = self.mark_present(entity).inspect(|_| marked.push(entity)).filter(|it| !it.is_nil());
                before.entry(key).or_insert_with(|| {
                    written.unwrap_or_else(|| self.bound_part(new, key, values, copy, root.or(Some(Entity(0)))))
                });
            } else if !before.contains_key(key.as_str()) {
                root.into_iter().for_each(|root| self.note_addition(root));
                match self.world.spawn(Transform::default()) {
                    Ok(entity) => _ = copy.members.insert(key.clone(), entity),
                    Err(error) => return vec![error],
                }
                if let Some(scene) = root.and_then(|root| self.kept_by(root)) {
                    self.world.with_shelf(copy.members[key], |shelf| shelf.kept_by = Some(scene));
                }
                marked.extend(root.map(|_| copy.members[key]));
            }
        }
        self.update_shelved(&marked);
        // Names come first, so that "/name" finds what is written further down.
        let looks_outside = new.looks_outside();
        for (key, values) in edit.after.iter().filter(|(key, _)| looks_outside && !before.contains_key(&**key)) {
            let name = values.get("name").and_then(Value::as_text).unwrap_or_default();
            if !self.world.is_shelved(copy.members[key]) {
                self.world.set_name(copy.members[key], name.to_owned());
            }
        }
        let mut to_despawn = Vec::new();
        for (key, values) in &edit.after {
            let earlier = before.remove(key.as_str()).unwrap_or_default();
            let after = self.bound_part(new, key, values, copy, root);
            let Some(&entity) = copy.members.get(key).filter(|entity| self.world.contains(**entity)) else { continue };
            let is_orphan = matches!(after.get("parent"), Value::Entity(parent) if !self.world.contains(*parent));
            if earlier.is_nil() && !key.is_empty() && is_orphan {
                // Added under an entity that play destroyed, so it shares that fate.
                to_despawn.push(entity);
            } else if earlier != after {
                self.edit(entity, &earlier, &after, &mut errors);
                marked.extend((root.is_some() && earlier.get("parent") != after.get("parent")).then_some(entity));
            }
        }
        to_despawn.into_iter().for_each(|entity| self.despawn(entity));
        let has_removals = !before.is_empty();
        for (key, written) in before {
            let member = if self.world.has_shelf { copy.members.get(key).copied() } else { copy.members.remove(key) };
            member.into_iter().for_each(|entity| self.mark_absent(entity, written.clone()));
            marked.extend(member);
        }
        self.update_shelved(&marked);
        if let Some(root) = root.filter(|_| has_removals) {
            let keys = BTreeSet::from_iter(new.parts.iter().map(|(key, _)| key));
            let gone = copy.members.iter().filter(|(key, _)| !keys.contains(key));
            let forgotten = self.forget_old(root, gone.map(|(_, entity)| *entity));
            copy.members.retain(|_, entity| !forgotten.contains(entity));
        }
        errors
    }

    fn bound_part(
        &self,
        blueprint: &Blueprint,
        key: &str,
        values: &Table,
        copy: &Origin,
        root: Option<Entity>,
    ) -> Value {
        let mut bound = self.bound(blueprint, values, &copy.members, root.is_some());
        root.into_iter().for_each(|root| self.parent_to_root(&mut bound, key, root));
        bound
    }

    /// A part's values with its links bound. In an edit, a name still stands for an entity that is out of play, or a
    /// reference to it would be lost.
    pub(super) fn bound(
        &self,
        blueprint: &Blueprint,
        values: &Table,
        members: &BTreeMap<String, Entity>,
        is_edit: bool,
    ) -> Value {
        let shelved = |path: &str| {
            let is_named = |name: &str| name == path || Some(name) == path.rsplit('/').next();
            self.world.shelved_entities().find(|(_, name)| is_named(name)).map(|(entity, _)| entity)
        };
        let mut values = Value::Table(values.clone());
        blueprint.bind(&mut values, &|link| match link {
            Link::Inside(key) => members.get(key).copied(),
            Link::Outside(name) => self.world.find(name).or_else(|| is_edit.then(|| shelved(name))?),
        });
        values
    }
}
