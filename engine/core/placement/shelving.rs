//! Takes entities out of play when they leave the files, and brings them back. Scenes, prefabs and maps all use this.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use crate::core::data::{Entity, Value};
use crate::core::state::{FileChange, ScriptCommand, State};

/// Of the entities that live edits added to one copy or map and removed again, those of this many removals are kept.
pub(super) const MAX_REMOVALS: usize = 64;
/// Of those that play had destroyed too, this many are remembered as destroyed.
const MAX_DESTROYED: usize = 1024;

impl State {
    /// Notes that an entity has left the files, which last said `written` of it. [`State::update_shelved`] must follow.
    pub(crate) fn mark_absent(&mut self, entity: Entity, written: Value) {
        if !self.world.has_shelf {
            return self.despawn(entity);
        }
        let removed_at = (self.file_change == Some(FileChange::LiveEdit)).then(|| self.world.newest());
        self.world.with_shelf(entity, |shelf| {
            if !shelf.is_absent {
                (shelf.is_absent, shelf.written, shelf.removed_at) = (true, written, removed_at);
            }
        });
    }

    /// Notes that an entity is in the files. If it was absent, this gives what they last said of it, and
    /// [`State::update_shelved`] must follow.
    pub(crate) fn mark_present(&mut self, entity: Entity) -> Option<Value> {
        self.is_absent(entity).then(|| {
            self.world.with_shelf(entity, |shelf| {
                (shelf.is_absent, shelf.removed_at) = (false, None);
                std::mem::take(&mut shelf.written)
            })
        })
    }

    pub(crate) fn is_absent(&self, entity: Entity) -> bool {
        self.world.shelf(entity).is_some_and(|shelf| shelf.is_absent)
    }

    /// Takes these entities and all below them out of play, or puts them back, as they have been marked. A persistent
    /// entity, or one that the scene still has, stays in play under an absent parent: a hero outlives his raft.
    pub(crate) fn update_shelved(&mut self, tops: &[Entity]) {
        self.update_each_shelved(Vec::from_iter(tops.iter().flat_map(|top| self.world.subtree(*top))));
    }

    /// The same for these entities alone, of which parents must come first.
    pub(super) fn update_each_shelved(&mut self, entities: impl IntoIterator<Item = Entity>) {
        let scene = self.world.scene().and_then(|scene| self.world.copies.get(&scene)).cloned();
        let members = OnceCell::<BTreeSet<Entity>>::new();
        let members = || members.get_or_init(|| scene.iter().flat_map(|it| it.members.values().copied()).collect());
        for entity in entities {
            let is_carried = || {
                self.world.parent(entity).is_some_and(|parent| self.world.is_shelved(parent))
                    && !self.node(entity).persistent
                    && !members().contains(&entity)
            };
            let is_out = self.kept_by(entity).is_some() || self.is_absent(entity) || is_carried();
            match (is_out, self.world.is_shelved(entity)) {
                (true, false) => self.world.shelve(entity),
                (false, true) => self.world.unshelve(entity),
                _ => continue,
            }
            self.script_commands.push(ScriptCommand::Shelve(entity, self.world.is_shelved(entity)));
        }
    }

    /// Must be called before an edit adds a member to the copy or map whose root is `owner`.
    pub(crate) fn note_addition(&mut self, owner: Entity) {
        let newest = self.world.newest();
        self.world.with_shelf(owner, |shelf| _ = shelf.placed_up_to.get_or_insert(newest));
    }

    /// Despawns the members of `owner` that are no longer worth keeping, of those that have left its file, and returns
    /// them. Only what edits added is ever forgotten, since what was placed with it cannot grow.
    pub(crate) fn forget_old(&mut self, owner: Entity, gone: impl Iterator<Item = Entity>) -> BTreeSet<Entity> {
        let Some(placed) = self.world.shelf(owner).and_then(|shelf| shelf.placed_up_to) else { return BTreeSet::new() };
        let (living, destroyed): (BTreeSet<_>, BTreeSet<_>) =
            gone.filter(|entity| entity.0 > placed).partition(|entity| self.world.contains(*entity));
        let removed_at = |entity: &Entity| self.world.shelf(*entity)?.removed_at;
        let last = BTreeSet::from_iter(living.iter().filter_map(removed_at)).into_iter().nth_back(MAX_REMOVALS);
        let is_old = |entity: &Entity| removed_at(entity).zip(last).is_some_and(|(at, last)| at <= last);
        let mut forgotten = BTreeSet::from_iter(living.into_iter().filter(is_old));
        forgotten.iter().for_each(|entity| self.forget(*entity));
        forgotten.extend(destroyed.into_iter().rev().skip(MAX_DESTROYED));
        forgotten
    }

    /// Despawns a shelved entity, and spares what is in play below it.
    pub(crate) fn forget(&mut self, entity: Entity) {
        for below in self.world.subtree(entity).into_iter().skip(1) {
            if !self.world.is_shelved(below) && self.world.parent(below).is_some_and(|it| self.world.is_shelved(it)) {
                _ = self.reparent_in_place(below, None);
            }
        }
        self.despawn(entity);
    }
}
