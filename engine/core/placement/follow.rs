//! Takes a placed scene or prefab copy from one blueprint to another: from an empty one, that makes it, and from an
//! older version, that is hot reload. A member that leaves the file is shelved, and comes back with its key.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::shelving::MAX_REMOVALS;
use crate::core::content::{Blueprint, Link, Part, outer};
use crate::core::data::{Data, DataError, Diagnostic, Entity, Table, Value};
use crate::core::state::{FileChange, Phase, State};
use crate::core::world::{Members, Origin, Transform};

/// The way from one blueprint to another, and the parts of each that it concerns.
#[derive(Clone)]
pub(super) struct Edit<'a> {
    new: &'a Blueprint,
    before: Vec<Part<'a>>,
    after: Vec<Part<'a>>,
}

impl<'a> Edit<'a> {
    /// Of every part, of which a copy has had those in `before`.
    pub(crate) fn whole(before: impl IntoIterator<Item = Part<'a>>, new: &'a Blueprint) -> Edit<'a> {
        Edit { new, before: before.into_iter().collect(), after: new.parts().collect() }
    }

    /// Of a batch of parts, of which a copy has had those that pass a test.
    pub(crate) fn of_batch(after: Vec<Part<'a>>, new: &'a Blueprint, has_had: impl Fn(&str) -> bool) -> Edit<'a> {
        Edit { new, before: after.iter().copied().filter(|part| has_had(part.key())).collect(), after }
    }

    /// Of the parts that differ.
    pub(crate) fn between(old: &'a Blueprint, new: &'a Blueprint) -> Edit<'a> {
        let (before, after) = old.differences(new);
        Edit { new, before, after }
    }

    /// Of those of its parts whose keys pass a test.
    pub(crate) fn only(mut self, keep: impl Fn(&str) -> bool) -> Edit<'a> {
        self.before.retain(|part| keep(part.key()));
        self.after.retain(|part| keep(part.key()));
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
        let mut errors = Vec::new();
        let mut before: BTreeMap<&str, Value> = BTreeMap::new();
        for &part in &edit.before {
            before.insert(part.key(), self.bound_part(part, copy, root));
        }
        // These are the members that may have to go out of play, or come back.
        let mut marked = Vec::new();
        for &part in &edit.after {
            let key = part.key();
            if let Some(&entity) = copy.members.get(key) {
                let written = self.mark_present(entity).inspect(|_| marked.push(entity)).filter(|it| !it.is_nil());
                before.entry(key).or_insert_with(|| {
                    written.unwrap_or_else(|| self.bound_part(part, copy, root.or(Some(Entity(0)))))
                });
            } else if !before.contains_key(key) {
                root.into_iter().for_each(|root| self.note_addition(root));
                match self.world.spawn(Transform::default()) {
                    Ok(entity) => _ = copy.members.insert(key.to_owned(), entity),
                    Err(error) => return vec![error],
                }
                self.note_arrival(copy.members[key]);
                if let Some(scene) = root.and_then(|root| self.kept_by(root)) {
                    self.world.with_shelf(copy.members[key], |shelf| shelf.kept_by = Some(scene));
                }
                marked.extend(root.map(|_| copy.members[key]));
            }
        }
        self.update_shelved(&marked);
        // Names come first, so that "/name" finds what is written further down.
        let looks_outside = edit.after.iter().any(|part| part.may_look_outside());
        for part in edit.after.iter().filter(|part| looks_outside && !before.contains_key(part.key())) {
            if !self.world.is_shelved(copy.members[part.key()]) {
                self.world.set_name(copy.members[part.key()], part.name());
            }
        }
        let mut to_despawn = Vec::new();
        for &part in &edit.after {
            let key = part.key();
            let earlier = before.remove(key).unwrap_or_default();
            let after = self.bound_part(part, copy, root);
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
        if let Some(root) = root.filter(|_| has_removals && self.world.has_shelf) {
            self.forget_old_members(root, copy, edit.new);
        }
        errors
    }

    fn forget_old_members(&mut self, root: Entity, copy: &mut Origin, blueprint: &Blueprint) {
        let Some(placed) = self.world.shelf(root).and_then(|shelf| shelf.placed_up_to) else { return };
        if self.world.newest().saturating_sub(placed) <= MAX_REMOVALS as u64 {
            return;
        }
        let added = copy.members.iter().filter(|(_, entity)| entity.0 > placed);
        let mut gone = FxHashMap::from_iter(added.map(|(key, entity)| (key.as_str(), *entity)));
        if gone.len() > MAX_REMOVALS {
            blueprint.parts().for_each(|part| _ = gone.remove(part.key()));
            let forgotten = self.forget_old(root, gone.values().copied());
            let keys = gone.into_iter().filter(|(_, entity)| forgotten.contains(entity)).map(|(key, _)| key.to_owned());
            Vec::from_iter(keys).iter().for_each(|key| _ = copy.members.remove(key));
        }
    }

    fn bound_part(&self, part: Part, copy: &Origin, root: Option<Entity>) -> Value {
        let mut bound = self.bound(part, part.values(), &copy.members, root.is_some());
        root.into_iter().for_each(|root| self.parent_to_root(&mut bound, part.key(), root));
        bound
    }

    /// Some of a part's values with their links bound. In an edit, a name still stands for an entity that is out of
    /// play, or a reference to it would be lost.
    pub(super) fn bound(&self, part: Part, values: Table, members: &Members, is_edit: bool) -> Value {
        let shelved = |path: &str| {
            let is_named = |name: &str| name == path || Some(name) == path.rsplit('/').next();
            self.world.shelved_entities().find(|(_, name)| is_named(name)).map(|(entity, _)| entity)
        };
        let mut values = Value::Table(values);
        part.bind(&mut values, &mut |link| match link {
            Link::Inside(key) => members.get(key).copied().to_value(),
            Link::Outside(name) => self.world.find(name).or_else(|| is_edit.then(|| shelved(name))?).to_value(),
        });
        values
    }
}
