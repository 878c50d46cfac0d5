//! The state that systems keep beside the world, found by its type. Each saves, restores and hashes itself.

use std::any::{Any, TypeId, type_name};
use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::State;
use crate::core::data::{DataError, Digest, Record, Value};

/// A system's state that is more than a [`record!`](crate::record).
pub trait SystemState: Default + 'static {
    /// Its key in a save.
    const NAME: &'static str;

    /// All that play must go on from, in a form that every later build can read.
    fn save(&self) -> Value;

    /// Fills this system's state, which is its default, in a world that has just been restored.
    fn restore(state: &mut State, saved: &SavedSystem) -> Result<(), DataError>;

    /// Adds what decides later ticks to the simulation's hash.
    fn hash(&self, digest: Digest) -> Digest {
        digest.value(&self.save())
    }

    /// Further bytes with which this build goes on bit for bit, such as a solver's caches. They are not hashed.
    fn save_exact(&self) -> Vec<u8> {
        Vec::new()
    }
}

/// What a [`SystemState`] is restored from.
pub struct SavedSystem<'a> {
    /// What [`SystemState::save`] gave.
    pub data: &'a Value,
    /// What [`SystemState::save_exact`] gave, unless another build wrote it or the save has been edited.
    pub exact: Option<&'a [u8]>,
    /// Players share saves, so what comes from a file may hold anything.
    pub is_from_file: bool,
}

/// One system's part of a snapshot or a save.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct SystemSnapshot {
    pub data: Value,
    pub exact: Vec<u8>,
}

/// By [`SystemState::NAME`].
pub(crate) type SystemSnapshots = BTreeMap<String, SystemSnapshot>;

/// A type of state, for code that does not know it.
pub(super) struct StateType {
    id: TypeId,
    type_name: &'static str,
    new: fn() -> Box<dyn Any>,
    /// A cache has none.
    persistence: Option<Persistence>,
}

struct Persistence {
    name: &'static str,
    save: fn(&Systems) -> Value,
    save_exact: fn(&Systems) -> Vec<u8>,
    restore: fn(&mut State, &SavedSystem) -> Result<(), DataError>,
    hash: fn(&Systems, Digest) -> Digest,
}

impl StateType {
    pub(crate) fn of_cache<T: Default + 'static>() -> StateType {
        StateType { id: TypeId::of::<T>(), type_name: type_name::<T>(), new: || Box::<T>::default(), persistence: None }
    }

    pub(crate) fn of_record<T: Record>(name: &'static str) -> StateType {
        let persistence = Persistence {
            name,
            save: |systems| systems.get::<T>().to_value(),
            save_exact: |_| Vec::new(),
            restore: |state, saved| T::from_value(saved.data).map(|restored| *state.systems.get_mut() = restored),
            hash: |systems, digest| systems.get::<T>().digest(digest),
        };
        StateType { persistence: Some(persistence), ..StateType::of_cache::<T>() }
    }

    pub(crate) fn of<T: SystemState>() -> StateType {
        let persistence = Persistence {
            name: T::NAME,
            save: |systems| systems.get::<T>().save(),
            save_exact: |systems| systems.get::<T>().save_exact(),
            restore: T::restore,
            hash: |systems, digest| systems.get::<T>().hash(digest),
        };
        StateType { persistence: Some(persistence), ..StateType::of_cache::<T>() }
    }

    pub(crate) fn clashes_with(&self, other: &StateType) -> bool {
        let names = self.persistence.as_ref().zip(other.persistence.as_ref());
        self.id == other.id || names.is_some_and(|(own, other)| own.name == other.name)
    }
}

impl fmt::Display for StateType {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.type_name)
    }
}

/// One value of each type that was registered as a state or a cache.
pub struct Systems(Vec<(TypeId, Box<dyn Any>)>);

impl Systems {
    pub(super) fn new(types: &[StateType]) -> Systems {
        Systems(types.iter().map(|of| (of.id, (of.new)())).collect())
    }

    /// Panics if `T` was never registered.
    pub fn get<T: 'static>(&self) -> &T {
        self.0[self.index::<T>()].1.downcast_ref().expect("each value is kept under its own type")
    }

    /// Panics if `T` was never registered.
    pub fn get_mut<T: 'static>(&mut self) -> &mut T {
        let index = self.index::<T>();
        self.0[index].1.downcast_mut().expect("each value is kept under its own type")
    }

    fn index<T: 'static>(&self) -> usize {
        let index = self.0.iter().position(|(id, _)| *id == TypeId::of::<T>());
        index.unwrap_or_else(|| panic!("{} was not added to the registry", type_name::<T>()))
    }
}

impl State {
    fn saved_types(&self) -> impl Iterator<Item = &Persistence> {
        self.registry.states.iter().filter_map(|of| of.persistence.as_ref())
    }

    pub(crate) fn snapshot_systems(&self) -> SystemSnapshots {
        let snapshot =
            |of: &Persistence| SystemSnapshot { data: (of.save)(&self.systems), exact: (of.save_exact)(&self.systems) };
        self.saved_types().map(|of| (of.name.to_owned(), snapshot(of))).collect()
    }

    /// What every system would save, which is more than it hashes.
    pub(crate) fn saved_values(&self) -> Vec<Value> {
        self.saved_types().map(|of| (of.save)(&self.systems)).collect()
    }

    /// A system that the snapshot does not know, as it is newer, starts from its default.
    pub(crate) fn restore_systems(&mut self, snapshots: &SystemSnapshots, is_from_file: bool) -> Result<(), DataError> {
        if let Some(name) = snapshots.keys().find(|name| self.saved_types().all(|of| of.name != *name)) {
            let name = Value::from(name.as_str());
            return Err(DataError::new(format!("it has the state of the system {name}, which this program lacks")));
        }
        for of in self.registry.clone().states.iter().filter_map(|of| of.persistence.as_ref()) {
            let Some(SystemSnapshot { data, exact }) = snapshots.get(of.name) else { continue };
            let exact = Some(&exact[..]).filter(|bytes| !bytes.is_empty());
            (of.restore)(self, &SavedSystem { data, exact, is_from_file }).map_err(|error| error.at(of.name))?;
        }
        Ok(())
    }

    pub(super) fn hash_systems(&self, digest: Digest) -> Digest {
        self.saved_types().fold(digest, |digest, of| (of.hash)(&self.systems, digest))
    }
}
