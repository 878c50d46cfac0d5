//! The world: entities in a tree, with transforms and components, on hecs. Everything here is plain data, and
//! whatever yields entities in a list yields them in spawn order.

mod ancestors;
mod bulk;
mod changes;
mod column;
mod component;
mod declared;
mod displacement;
mod journal;
mod owners;
mod placements;
mod redeclare;
mod rewind;
mod runs;
mod saved;
mod shelf;
mod snapshot;
mod transform;
mod tree;

use std::any::TypeId;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use hecs::{Query, QueryBorrow};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

pub(crate) use ancestors::Ancestors;
pub(crate) use bulk::Slot;
pub(crate) use component::{Access, ComponentType, ComponentTypes};
pub use component::{Component, Tracking};
pub(crate) use declared::{Cells, DeclarationFile, Rows};
pub(crate) use declared::{Declaration, DeclaredField};
pub(crate) use runs::{Positions, Runs};
pub(crate) use saved::SavedWorld;
pub(crate) use shelf::{Divergence, Shelf, ShelvedComponent};
pub(crate) use snapshot::WorldSnapshot;
pub(crate) use transform::{MAX_DISTANCE, read_position, read_scale};
pub use transform::{Pose, Rotation, Transform};
pub(crate) use tree::MAX_DEPTH;
pub use tree::Node;

pub(crate) use crate::core::data::Entity;
use crate::core::data::{DataError, Shared, Value};
use transform::{Position, RotationScale};

/// The most entities that may be alive at once.
pub(crate) const MAX_ENTITIES: usize = 2_000_000;

/// The entities, in a tree, with their transforms and components.
#[derive(Default)]
pub struct World {
    types: ComponentTypes,
    /// Each hecs entity carries its [`Entity`] as a component, for queries to yield.
    ecs: hecs::World,
    slots: FxHashMap<Entity, hecs::Entity>,
    /// The number of the newest entity.
    spawned: u64,
    /// Each named entity, after a hash of its name.
    names: BTreeSet<(u64, Entity)>,
    tags: BTreeMap<String, BTreeSet<Entity>>,
    /// Carries the scene's own components: sky, gravity and the like.
    pub(crate) scene: Option<Entity>,
    /// Counts ticks, to tell what moved in this one.
    stamp: u32,
    logs: FxHashMap<TypeId, ChangeLog>,
    /// Watched entities that moved, each with the component whose system moved it. Not yet in `logs`.
    moves: Vec<(Entity, Option<TypeId>)>,
    /// Entities whose position was set here while a script held a copy of it.
    overwritten: Vec<Entity>,
    /// The components that games declare, by name.
    pub(crate) declared: BTreeMap<String, Rows>,
    /// The declarations that edits have replaced, until scenes and prefabs have followed those edits.
    pub(crate) replaced: BTreeMap<String, Arc<Declaration>>,
    /// Whether what leaves the files is kept. A world that must be just as its files say, as in the editor, keeps none.
    pub(crate) has_shelf: bool,
    shelves: Shared<BTreeMap<Entity, Arc<Shelf>>>,
    /// The entities that are out of play.
    shelved: Shared<BTreeSet<Entity>>,
    /// Each of those that has a parent, after that parent, whose node does not list it.
    shelved_children: Shared<BTreeSet<(Entity, Entity)>>,
    /// What each placed scene and prefab copy was made from, by its root.
    pub(crate) copies: Shared<BTreeMap<Entity, Arc<Origin>>>,
    owned: owners::Counts,
    /// Rises when an entity or one of the engine's components comes or goes.
    pub(crate) structure_revision: u64,
    /// Rises when an entity with a component of [`Tracking::Changes`] gets another parent.
    pub(crate) tree_revision: u64,
    pub(crate) journal: journal::Journal,
    changes: changes::Changes,
    pub(crate) displacement: displacement::Displacement,
}

/// Marks an entity that a script is attached to.
#[derive(Clone)]
pub(crate) struct Scripted;

/// Entities by their keys in a file. Copies share their memory, so an edit of a large scene makes no second list.
pub(crate) type Members = imbl::OrdMap<String, Entity>;

/// Ties a placed scene or prefab copy to its file, so that an edit can find it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Origin {
    /// "scenes/main" or "prefabs/crate".
    pub source: String,
    /// The entity made for each key that the file has or had. One that play destroyed stays listed, so it is not made
    /// again.
    pub members: Members,
    /// Only saves of format 1 fill this: the members whose mod was away, each with what its file last said of it, and
    /// with its name, tags and components.
    pub shelved: BTreeMap<String, (Value, Value)>,
}

/// What a tracked component's system has yet to hear of.
#[derive(Default)]
struct ChangeLog {
    changed: Vec<Entity>,
    moved: Vec<Entity>,
}

impl World {
    pub(crate) fn new(types: ComponentTypes) -> World {
        World { types, ..World::default() }
    }

    /// A new entity with no parent and no components.
    pub fn spawn(&mut self, transform: Transform) -> Result<Entity, DataError> {
        if self.slots.len() >= MAX_ENTITIES {
            return Err(DataError::new(format!("the world holds at most {MAX_ENTITIES} entities")));
        }
        self.spawned += 1;
        let entity = Entity(self.spawned);
        self.create(entity, transform);
        Ok(entity)
    }

    fn create(&mut self, entity: Entity, transform: Transform) {
        let slot = self.ecs.spawn((entity, Node::default(), Position::new(transform), RotationScale::new(transform)));
        self.slots.insert(entity, slot);
        self.changes.note_whole(entity, &self.ecs, slot);
        self.structure_revision += 1;
    }

    /// Removes an entity and all below it.
    pub(crate) fn despawn(&mut self, entity: Entity) {
        self.detach(entity);
        self.structure_revision += 1;
        let types = self.types.clone();
        for entity in self.subtree(entity) {
            self.declared.values_mut().for_each(|rows| rows.remove(entity));
            // Writing to one of these copies it if a snapshot has it.
            if self.copies.contains_key(&entity) {
                self.copies.remove(&entity);
            }
            if self.shelves.contains_key(&entity) {
                self.shelves.remove(&entity);
            }
            if self.is_shelved(entity) {
                self.shelved.remove(&entity);
                _ = self.parent(entity).map(|parent| self.shelved_children.remove(&(parent, entity)));
            }
            for tracked in types.iter().filter(|it| it.tracking != Tracking::None) {
                tracked.remove(self, entity);
            }
            self.forget_names(entity);
            self.forget_owner(entity);
            if let Some(slot) = self.slots.remove(&entity) {
                self.changes.note_whole(entity, &self.ecs, slot);
                _ = self.ecs.despawn(slot);
            }
        }
    }

    pub(crate) fn set_scripted(&mut self, entity: Entity, scripted: bool) {
        self.changes.note::<Scripted>(entity);
        match self.slots.get(&entity) {
            Some(&slot) if scripted => _ = self.ecs.insert_one(slot, Scripted),
            Some(&slot) => _ = self.ecs.remove_one::<Scripted>(slot),
            None => {}
        }
    }

    /// Whether the entity has not been despawned.
    pub fn contains(&self, entity: Entity) -> bool {
        self.slots.contains_key(&entity)
    }

    /// How many entities are in play.
    pub fn count(&self) -> usize {
        self.slots.len() - self.shelved.len()
    }

    /// The entities in play.
    pub fn entities(&self) -> Vec<Entity> {
        sorted(self.slots.keys().copied().filter(|entity| !self.is_shelved(*entity)).collect())
    }

    /// The number of the newest entity.
    pub(crate) fn newest(&self) -> u64 {
        self.spawned
    }

    /// An entity's component, if it has one.
    pub fn get<T: hecs::Component>(&self, entity: Entity) -> Option<hecs::Ref<'_, T>> {
        self.ecs.get::<&T>(*self.slots.get(&entity)?).ok()
    }

    /// For a system's own bookkeeping: the write is neither checked nor listed by [`World::take_changed`].
    pub fn get_mut<T: hecs::Component>(&mut self, entity: Entity) -> Option<&mut T> {
        let component = self.ecs.query_one_mut::<&mut T>(*self.slots.get(&entity)?).ok()?;
        self.changes.note::<T>(entity);
        Some(component)
    }

    /// Whether an entity has a component.
    pub fn has<T: hecs::Component>(&self, entity: Entity) -> bool {
        self.slots.get(&entity).is_some_and(|slot| self.ecs.satisfies::<&T>(*slot))
    }

    /// Whether one of its components says [`Component::MOVES`].
    pub(crate) fn moves_by_itself(&self, entity: Entity) -> bool {
        self.types.iter().any(|component| component.access.moves(self, entity))
    }

    /// Adds or replaces a component. Does nothing to an entity that is gone.
    pub fn insert<T: Component>(&mut self, entity: Entity, component: T) {
        if let Some(present) = self.get_mut::<T>(entity) {
            *present = component;
        } else if let Some(&slot) = self.slots.get(&entity) {
            _ = self.ecs.insert_one(slot, component);
            self.changes.note::<T>(entity);
            self.structure_revision += 1;
            self.watch(entity, T::TRACKING);
        }
        self.note_change::<T>(entity);
    }

    /// Takes a component from an entity, if it has one.
    pub fn remove<T: Component>(&mut self, entity: Entity) {
        if self.has::<T>(entity) {
            _ = self.ecs.remove_one::<T>(self.slots[&entity]);
            self.changes.note::<T>(entity);
            self.structure_revision += 1;
            self.note_change::<T>(entity);
        }
    }

    fn note_change<T: Component>(&mut self, entity: Entity) {
        if T::TRACKING != Tracking::None {
            self.logs.entry(TypeId::of::<T>()).or_default().changed.push(entity);
        }
    }

    /// A hecs query; ask for `&Entity` to learn whose components these are. The order is arbitrary, and differs
    /// after a load: sort by entity before it can decide anything.
    pub fn query<Q: Query>(&self) -> QueryBorrow<'_, Q> {
        self.changes.note_query::<Q>();
        self.ecs.query()
    }

    /// As [`World::query`]. Writes are not listed by [`World::take_changed`].
    pub fn query_mut<Q: Query>(&mut self) -> hecs::QueryMut<'_, Q> {
        self.changes.note_query::<Q>();
        self.ecs.query_mut()
    }

    /// The entities that have a `T`, sorted.
    pub(crate) fn holders<T: Component>(&self) -> Vec<Entity> {
        sorted(self.query::<hecs::With<&Entity, &T>>().iter().copied().collect())
    }

    /// The entities whose `T` was added, set or removed, or that were despawned with one, since the last call.
    /// A restored world lists all that have one, but see [`Component::FOLLOWS_REWINDS`]. For the one system that owns `T`.
    pub fn take_changed<T: Component>(&mut self) -> Vec<Entity> {
        sorted(self.logs.get_mut(&TypeId::of::<T>()).map(|log| std::mem::take(&mut log.changed)).unwrap_or_default())
    }

    /// Whether [`World::take_changed`] would list any.
    pub(crate) fn has_changed<T: Component>(&self) -> bool {
        self.logs.get(&TypeId::of::<T>()).is_some_and(|log| !log.changed.is_empty())
    }

    /// The entities with a `T` that moved since the last call, themselves or with an ancestor. Some may be gone.
    pub fn take_moved<T: Component>(&mut self) -> Vec<Entity> {
        self.spread_moves();
        sorted(self.logs.get_mut(&TypeId::of::<T>()).map(|log| std::mem::take(&mut log.moved)).unwrap_or_default())
    }

    /// The entity that stands for the scene.
    pub fn scene(&self) -> Option<Entity> {
        self.scene
    }

    /// One of the scene's own components, or its defaults.
    pub fn setting<T: Component>(&self) -> T {
        self.scene.and_then(|scene| self.get::<T>(scene)).map_or_else(T::default, |setting| T::clone(&setting))
    }

    /// From here on, a move is drawn as one that takes this tick.
    pub(crate) fn begin_tick(&mut self) {
        self.stamp = self.stamp.wrapping_add(1);
        self.journal.stop();
    }
}

fn sorted(mut entities: Vec<Entity>) -> Vec<Entity> {
    entities.sort_unstable();
    entities.dedup();
    entities
}
