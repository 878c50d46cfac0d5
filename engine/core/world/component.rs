//! The [`Component`] trait, and type-erased access to components.

use std::any::TypeId;
use std::sync::Arc;

use super::column::{AnyColumn, Column};
use super::{Entity, World};
use crate::core::data::{DataError, Kind, Record, RecordKind, Value, Visit};

/// A [`record!`](crate::record) that entities can have. Once it is in the [`Registry`](crate::Registry), it has TOML
/// keys, Lua access, hot reload and a place in saves.
pub trait Component: Record {
    /// Its key in a scene file and on `self`.
    const NAME: &'static str;
    /// Belongs to the scene as a whole: a top-level table of its file, and `world.scene.NAME` in Lua.
    const OF_SCENE: bool = false;
    /// What its system is told of.
    const TRACKING: Tracking = Tracking::None;
    /// Whether its system keeps what it knows through a rewind, by [`Registry::add_lasting_cache`](crate::Registry) or
    /// in its state. It is then told only of those that the rewind may have changed or moved, and not of all.
    const FOLLOWS_REWINDS: bool = false;
    /// A field that its system starts afresh when any of the listed keys changes, as an animation's clock. If a file's
    /// edit of those keys is undone, the field gets back the value that it had.
    const RESTARTED: Option<(&'static str, &'static [&'static str])> = None;
    /// Whether it moves its entity with no script, as a dynamic body does. Such an entity of an added scene comes into
    /// play after the scenery, and leaves before it.
    const MOVES: Option<fn(&Self) -> bool> = None;
    /// Compares two, where a change is costly, so that a script which sets a key to the value that it has changes nothing.
    const IS_SAME: Option<fn(&Self, &Self) -> bool> = None;

    /// The bytes of heap that this copy stands for, where they can be many, so that the history stays within its limit.
    fn heap_bytes(&self) -> usize {
        0
    }
}

/// What the world tells a component's system. The system must take these lists every tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tracking {
    /// Nothing.
    #[default]
    None,
    /// [`World::take_changed`].
    Changes,
    /// Also [`World::take_moved`], complete once the scripts of a phase have all run.
    Moves,
    /// Also [`World::take_moved`], complete at any moment. Scripts pay more to move such an entity.
    MovesAtOnce,
}

/// A [`Component`] type, for code that knows it only by name.
#[derive(Clone)]
pub struct ComponentType {
    pub name: &'static str,
    pub of_scene: bool,
    pub kind: Kind,
    pub record: &'static RecordKind,
    pub restarted: Option<(&'static str, &'static [&'static str])>,
    pub(super) tracking: Tracking,
    pub(super) type_id: TypeId,
    pub(super) log_moves: fn(&hecs::World, &[super::transform::Move], &mut Vec<Entity>),
    pub(super) access: Arc<dyn Stored>,
}

impl ComponentType {
    pub fn of<T: Component>() -> ComponentType {
        ComponentType {
            name: T::NAME,
            of_scene: T::OF_SCENE,
            kind: T::kind(),
            record: T::describe(),
            tracking: T::TRACKING,
            type_id: TypeId::of::<T>(),
            restarted: T::RESTARTED,
            log_moves: super::transform::log_moves::<T>,
            access: Arc::new(T::default()),
        }
    }
}

/// The components of one registry. A copy shares them.
#[derive(Clone, Default)]
pub struct ComponentTypes(Arc<Vec<ComponentType>>);

impl ComponentTypes {
    pub fn push(&mut self, component: ComponentType) {
        Arc::make_mut(&mut self.0).push(component);
    }

    pub fn iter(&self) -> std::slice::Iter<'_, ComponentType> {
        self.0.iter()
    }

    pub fn named(&self, name: &str) -> Option<&ComponentType> {
        self.iter().find(|component| component.name == name)
    }
}

impl std::ops::Deref for ComponentType {
    type Target = dyn Access;

    fn deref(&self) -> &Self::Target {
        &*self.access
    }
}

/// Reaches a component, the engine's or a game's, through plain values.
pub trait Access: Send + Sync {
    /// As [`Kind::inspect`].
    fn inspect(&self, value: &mut Value, visit: &mut Visit) -> Result<(), DataError>;
    /// Decodes a table and gives it back with every default filled in.
    fn complete(&self, value: &Value) -> Result<Value, DataError>;
    fn has(&self, world: &World, entity: Entity) -> bool;
    fn read(&self, world: &World, entity: Entity) -> Option<Value>;
    fn read_field(&self, world: &World, entity: Entity, key: &str) -> Option<Result<Value, DataError>>;
    fn write(&self, world: &mut World, entity: Entity, value: &Value) -> Result<(), DataError>;
    /// A refused value leaves the component as it was.
    fn write_field(&self, world: &mut World, entity: Entity, key: &str, value: &Value) -> Result<(), DataError>;
    fn remove(&self, world: &mut World, entity: Entity);
    fn owners(&self, world: &World) -> Vec<Entity>;
}

/// What snapshots need of one of the engine's components. Implemented, like [`Access`], on its default.
pub(super) trait Stored: Access {
    fn moves(&self, world: &World, entity: Entity) -> bool;
    fn empty_column(&self) -> Arc<dyn AnyColumn>;
    fn decode_column(&self, values: &[(Entity, Value)]) -> Result<Arc<dyn AnyColumn>, DataError>;
}

impl<T: Component> Access for T {
    fn inspect(&self, value: &mut Value, visit: &mut Visit) -> Result<(), DataError> {
        T::kind().inspect(value, visit)
    }

    fn complete(&self, value: &Value) -> Result<Value, DataError> {
        T::from_value(value).map(|component| component.to_value())
    }

    fn has(&self, world: &World, entity: Entity) -> bool {
        world.has::<T>(entity)
    }

    fn read(&self, world: &World, entity: Entity) -> Option<Value> {
        world.get::<T>(entity).map(|component| component.to_value())
    }

    fn read_field(&self, world: &World, entity: Entity, key: &str) -> Option<Result<Value, DataError>> {
        world.get::<T>(entity).map(|component| component.field(key))
    }

    fn write(&self, world: &mut World, entity: Entity, value: &Value) -> Result<(), DataError> {
        T::from_value(value).map(|component| world.insert(entity, component))
    }

    fn write_field(&self, world: &mut World, entity: Entity, key: &str, value: &Value) -> Result<(), DataError> {
        let mut component = world.get::<T>(entity).map_or_else(T::default, |component| T::clone(&component));
        component.set_field(key, value)?;
        if T::IS_SAME.is_some_and(|is_same| world.get::<T>(entity).is_some_and(|old| is_same(&old, &component))) {
            return Ok(());
        }
        component.verify().map(|()| world.insert(entity, component))
    }

    fn remove(&self, world: &mut World, entity: Entity) {
        world.remove::<T>(entity);
    }

    fn owners(&self, world: &World) -> Vec<Entity> {
        world.holders::<T>()
    }
}

impl<T: Component> Stored for T {
    fn moves(&self, world: &World, entity: Entity) -> bool {
        T::MOVES.is_some_and(|moves| world.get::<T>(entity).is_some_and(|component| moves(&component)))
    }

    fn empty_column(&self) -> Arc<dyn AnyColumn> {
        Arc::new(Column::<T>::default())
    }

    fn decode_column(&self, values: &[(Entity, Value)]) -> Result<Arc<dyn AnyColumn>, DataError> {
        let decode = |(entity, value): &(Entity, Value)| Ok((*entity, T::from_value(value).map_err(|e| e.at(entity))?));
        Ok(Arc::new(Column::of(values.iter().map(decode).collect::<Result<Vec<_>, DataError>>()?)))
    }
}
