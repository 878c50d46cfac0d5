//! Takes a world back to one of its snapshots in place, by writing only the pages in which the two may differ.

use std::collections::BTreeSet;

use super::changes::Tracker;
use super::transform::Position;
use super::{Entity, Node, Tracking, Transform, World, WorldSnapshot};

impl World {
    /// `to` must be a snapshot that was taken of a world, and not one from a file.
    pub(crate) fn rewind(&mut self, to: &WorldSnapshot) {
        // The world has no tracker meanwhile, so none of these writes is listed.
        let mut tracker = std::mem::take(self.changes.tracker());
        let base = tracker.base.clone().unwrap_or_else(|| WorldSnapshot::empty(&self.types));
        (self.shelves, self.copies) = (to.shelves.clone(), to.copies.clone());
        (self.shelved, self.shelved_children) = (to.shelved.clone(), to.shelved_children.clone());

        let pages = to.positions.stale_pages(&base.positions, self, &mut tracker);
        let made = self.rewind_entities(to, &pages, &mut tracker);
        let mut moved = Vec::new();
        to.positions.write_back(&pages, self, &mut tracker.rosters, |entity, now, then| {
            if then.watched >= Tracking::Moves && now.now != then.now {
                moved.push(entity);
            }
            *now = *then;
        });
        let pages = to.turns.stale_pages(&base.turns, self, &mut tracker);
        to.turns.write_back(&pages, self, &mut tracker.rosters, |entity, now, then| {
            moved.extend((now.now != then.now).then_some(entity));
            *now = *then;
        });
        moved.extend(self.rewind_nodes(to, &base, &mut tracker));
        let pages = to.scripted.stale_pages(&base.scripted, self, &mut tracker);
        to.scripted.write_back(&pages, self, &mut tracker.rosters, |_, _, _| {});
        let pages = to.owners.stale_pages(&base.owners, self, &mut tracker);
        to.owners.write_back(&pages, self, &mut tracker.rosters, |_, now, then| now.clone_from(then));

        moved.retain(|entity| !made.contains(entity));
        moved.retain(|entity| self.get::<Position>(*entity).is_some_and(|it| it.watched >= Tracking::Moves));
        self.moves.extend(moved.into_iter().map(|entity| (entity, None)));
        self.spread_moves();
        to.columns.iter().zip(&base.columns).for_each(|(column, base)| column.rewind(&**base, self, &mut tracker));
        self.rewind_declared(to, &base);

        (self.spawned, self.scene, self.stamp, self.owned) = (to.spawned, to.scene, to.stamp, to.owned.clone());
        (self.overwritten, self.replaced, self.journal) = Default::default();
        self.structure_revision += 1;
        tracker.base = Some(to.clone());
        *self.changes.tracker() = tracker;
    }

    /// Removes the entities that the snapshot lacks. Makes those that the world lacks, bare, and returns them.
    fn rewind_entities(&mut self, to: &WorldSnapshot, pages: &[u64], tracker: &mut Tracker) -> BTreeSet<Entity> {
        let (mut made, types) = (BTreeSet::new(), self.types.clone());
        for &page in pages {
            let (now, then) = (tracker.rosters.of(page, &self.slots), to.positions.rows_of(page));
            if now.iter().map(|slot| slot.entity).eq(then.iter().map(|(entity, _)| *entity)) {
                continue;
            }
            for slot in now.iter().filter(|slot| then.binary_search_by_key(&slot.entity, |row| row.0).is_err()) {
                self.list_as_child(slot.entity, false);
                self.forget_names(slot.entity);
                types.iter().filter(|it| it.tracking != Tracking::None).for_each(|it| it.remove(self, slot.entity));
                self.slots.remove(&slot.entity);
                _ = self.ecs.despawn(slot.place);
            }
            for (entity, _) in then {
                if !self.contains(*entity) {
                    self.create(*entity, Transform::default());
                    made.insert(*entity);
                }
            }
            tracker.rosters.forget(page);
        }
        made
    }

    /// Returns the entities that got another parent.
    fn rewind_nodes(&mut self, to: &WorldSnapshot, base: &WorldSnapshot, tracker: &mut Tracker) -> Vec<Entity> {
        let mut reparented = Vec::new();
        for page in to.nodes.stale_pages(&base.nodes, self, tracker) {
            for &(entity, ref then) in to.nodes.rows_of(page) {
                if self.get::<Node>(entity).is_some_and(|now| (&now.name, &now.tags) != (&then.name, &then.tags)) {
                    self.relabel(entity, |node| (node.name, node.tags) = (then.name.clone(), then.tags.clone()));
                }
                if self.parent(entity) != then.parent {
                    self.list_as_child(entity, false);
                    reparented.push(entity);
                }
                if let Some(node) = self.get_mut::<Node>(entity) {
                    (node.parent, node.persistent) = (then.parent, then.persistent);
                }
                self.list_as_child(entity, !self.is_shelved(entity));
            }
        }
        self.tree_revision += u64::from(!reparented.is_empty());
        reparented
    }

    fn list_as_child(&mut self, entity: Entity, is_listed: bool) {
        if let Some(parent) = self.parent(entity).and_then(|parent| self.get_mut::<Node>(parent)) {
            _ = if is_listed { parent.children.insert(entity) } else { parent.children.remove(&entity) };
        }
    }

    fn rewind_declared(&mut self, to: &WorldSnapshot, base: &WorldSnapshot) {
        self.declared.retain(|name, now| {
            let kept = to.declared.get(name).zip(base.declared.get(name));
            kept.is_some_and(|(then, base)| then.is(base) && now.is_unwritten_since(base))
        });
        for (name, rows) in &to.declared {
            if !self.declared.contains_key(name) {
                self.declared.insert(name.clone(), super::Rows::clone(rows));
            }
        }
    }
}
