//! The whole world as one value: to keep for rewinding, to write into a save, and to hash. It shares with the one
//! before it all that has not been written since.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::changes::Tracker;
use super::column::{AnyColumn, Column};
use super::owners::{Counts, Owner};
use super::transform::{Position, RotationScale};
use super::{ComponentTypes, Entity, Node, Origin, Rows, Scripted, Shelf, Transform, World};
use crate::core::data::{DataError, Shared};

#[derive(Clone, Default)]
pub(crate) struct WorldSnapshot {
    pub(super) types: ComponentTypes,
    pub(super) spawned: u64,
    pub(super) scene: Option<Entity>,
    /// These three have a row for each entity.
    pub(super) positions: Column<Position>,
    pub(super) turns: Column<RotationScale>,
    /// Without their children.
    pub(super) nodes: Column<Node>,
    pub(super) scripted: Column<Scripted>,
    pub(super) owners: Column<Owner>,
    /// One for each of the registry's components.
    pub(super) columns: Vec<Arc<dyn AnyColumn>>,
    pub(super) declared: BTreeMap<String, Shared<Rows>>,
    pub(super) copies: Shared<BTreeMap<Entity, Arc<Origin>>>,
    pub(super) shelves: Shared<BTreeMap<Entity, Arc<Shelf>>>,

    // Only a rewind in place needs the rest, and no save has it.
    pub(super) stamp: u32,
    pub(super) shelved: Shared<BTreeSet<Entity>>,
    pub(super) shelved_children: Shared<BTreeSet<(Entity, Entity)>>,
    pub(super) owned: Counts,
}

impl World {
    /// From the first on, the world lists what is written, and holds the last.
    pub(crate) fn snapshot(&self) -> WorldSnapshot {
        let tracker = &mut *self.changes.lock();
        let snapshot = self.read(tracker, true);
        tracker.base.insert(snapshot).clone()
    }

    /// A snapshot of which the world keeps nothing.
    pub(crate) fn snapshot_once(&self) -> WorldSnapshot {
        self.read(&mut Tracker::default(), true)
    }

    /// Without `with_declared`, it has the declared components of the tracker's base.
    fn read(&self, tracker: &mut Tracker, with_declared: bool) -> WorldSnapshot {
        let base = tracker.base.clone().unwrap_or_else(|| WorldSnapshot::empty(&self.types));
        let declared = self.declared.iter().map(|(name, rows)| {
            let kept = base.declared.get(name).filter(|kept| rows.is_unwritten_since(kept));
            (name.clone(), kept.cloned().unwrap_or_else(|| rows.clone().into()))
        });
        WorldSnapshot {
            spawned: self.spawned,
            scene: self.scene,
            positions: base.positions.updated(self, tracker),
            turns: base.turns.updated(self, tracker),
            nodes: base.nodes.updated(self, tracker),
            scripted: base.scripted.updated(self, tracker),
            owners: base.owners.updated(self, tracker),
            columns: base.columns.into_iter().map(|column| column.updated(self, tracker)).collect(),
            declared: if with_declared { declared.collect() } else { base.declared },
            copies: self.copies.clone(),
            shelves: self.shelves.clone(),
            stamp: self.stamp,
            shelved: self.shelved.clone(),
            shelved_children: self.shelved_children.clone(),
            owned: self.owned.clone(),
            types: base.types,
        }
    }

    /// The same for the same contents, whatever order the ECS holds them in. It reads the pages that have been written.
    pub(crate) fn hash(&self) -> u64 {
        let tracker = &mut *self.changes.lock();
        // The base must not hold these, or each step that writes one would copy it.
        let (copies, shelves, shelved, shelved_children) = Default::default();
        let now = WorldSnapshot { copies, shelves, shelved, shelved_children, ..self.read(tracker, false) };
        let now = tracker.base.insert(now);
        let own = [now.positions.hash(), now.turns.hash(), now.nodes.hash(), now.owners.hash()];
        let components = now.columns.iter().map(|column| column.hash());
        components.chain(own).chain(self.declared.values().map(Rows::hash)).fold(self.spawned, u64::wrapping_add)
    }
}

impl WorldSnapshot {
    pub(super) fn empty(types: &ComponentTypes) -> WorldSnapshot {
        let columns = types.iter().map(|component| component.access.empty_column()).collect();
        WorldSnapshot { types: types.clone(), columns, ..WorldSnapshot::default() }
    }

    /// Oldest first.
    pub(super) fn entities(&self) -> impl Iterator<Item = (Entity, Transform, &Node)> {
        let rows = self.positions.rows().zip(self.turns.rows()).zip(self.nodes.rows());
        rows.map(|(((entity, position), (_, RotationScale { now: (rotation, scale), .. })), (_, node))| {
            (*entity, Transform { position: position.now, rotation: *rotation, scale: *scale }, node)
        })
    }

    /// Makes a new world, and checks all that goes into it.
    pub(crate) fn restore(&self) -> Result<World, DataError> {
        let declared = self.declared.iter().map(|(name, rows)| (name.clone(), Rows::clone(rows))).collect();
        let (copies, empty) = (self.copies.clone(), World::new(self.types.clone()));
        let mut world = World { spawned: self.spawned, scene: self.scene, declared, copies, has_shelf: true, ..empty };
        for (entity, transform, _) in self.entities() {
            if entity.0 > self.spawned || world.contains(entity) {
                return Err(DataError::new(format!("{entity} is listed twice, or was never spawned")));
            }
            world.create(entity, transform);
        }
        self.scripted.rows().for_each(|(entity, _)| world.set_scripted(*entity, true));
        for (&entity, shelf) in self.shelves.iter() {
            if !world.contains(entity) {
                return Err(DataError::new(format!("{entity} has a shelf, but is not in the world")));
            }
            world.shelved.extend(shelf.taken.as_ref().map(|_| entity));
        }
        world.shelves = self.shelves.clone();
        for (entity, node) in self.nodes.rows().filter(|(_, node)| *node != Node::default()) {
            world.relabel(*entity, |new| {
                (new.name, new.tags, new.persistent) = (node.name.clone(), node.tags.clone(), node.persistent);
            });
            world.set_parent(*entity, node.parent)?;
        }
        self.owners.rows().for_each(|(entity, owner)| world.set_owner(*entity, &owner.0));
        self.columns.iter().for_each(|column| column.restore(&mut world));
        Ok(world)
    }

    /// Roughly the memory that it holds and `other` does not.
    pub(crate) fn bytes_beyond(&self, other: Option<&WorldSnapshot>) -> usize {
        let other = other.cloned().unwrap_or_else(|| WorldSnapshot::empty(&self.types));
        let own = self.positions.bytes_beyond(&other.positions)
            + self.turns.bytes_beyond(&other.turns)
            + self.nodes.bytes_beyond(&other.nodes)
            + self.scripted.bytes_beyond(&other.scripted)
            + self.owners.bytes_beyond(&other.owners);
        let columns = self.columns.iter().zip(&other.columns).map(|(own, other)| own.bytes_beyond(&**other));
        let declared = self.declared.iter().filter(|(name, it)| !other.declared.get(*name).is_some_and(|o| o.is(it)));
        let cells = declared.map(|(_, rows)| rows.entities.len() * (32 + 16 * rows.columns.len()));
        let copies = if self.copies.is(&other.copies) { 0 } else { self.copies.len() };
        let shelves = if self.shelves.is(&other.shelves) { 0 } else { self.shelves.len() };
        own + columns.chain(cells).sum::<usize>() + (copies + shelves) * 24
    }
}
