//! The state that systems keep beside the world, found by its type. Each saves, restores and hashes itself.

use std::any::{Any, TypeId, type_name};
use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Registry, State};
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

    /// An exact copy for the history to keep, where that is quicker than saving and restoring. A rewind then calls
    /// [`SystemState::rewound`] in place of [`SystemState::restore`].
    fn copy(&self) -> Option<Self> {
        None
    }

    /// A rewind has put a copy in the place of `replaced`, and the world is that of the copy's moment.
    fn rewound(_state: &mut State, _replaced: Self) {}

    /// Roughly the bytes of heap that a copy holds and an `earlier` one does not, so that the history stays within its limit.
    fn heap_bytes(&self, _earlier: Option<&Self>) -> usize {
        0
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

/// Each saved system's part of a snapshot, in the registry's order.
pub(crate) struct KeptSystems(Vec<Kept>);

enum Kept {
    Saved(SystemSnapshot),
    Copy(Box<dyn Any>),
}

/// A type of state, for code that does not know it.
pub(super) struct StateType {
    id: TypeId,
    type_name: &'static str,
    new: fn() -> Box<dyn Any>,
    /// A cache has none.
    persistence: Option<Persistence>,
    /// For a cache that lasts through a rewind.
    after_rewind: Option<fn(&mut State)>,
}

/// Each `dyn Any` here is of the state's type.
struct Persistence {
    name: &'static str,
    save: fn(&dyn Any) -> Value,
    save_exact: fn(&dyn Any) -> Vec<u8>,
    restore: fn(&mut State, &SavedSystem) -> Result<(), DataError>,
    hash: fn(&dyn Any, Digest) -> Digest,
    copy: fn(&dyn Any) -> Option<Box<dyn Any>>,
    rewound: fn(&mut State, Box<dyn Any>),
    heap_bytes: fn(&dyn Any, Option<&dyn Any>) -> usize,
}

const OWN_TYPE: &str = "each value is kept under its own type";

fn typed<T: 'static>(value: &dyn Any) -> &T {
    value.downcast_ref().expect(OWN_TYPE)
}

impl Persistence {
    fn saved(&self, value: &dyn Any) -> SystemSnapshot {
        SystemSnapshot { data: (self.save)(value), exact: (self.save_exact)(value) }
    }

    fn restore(&self, state: &mut State, saved: &SystemSnapshot, is_from_file: bool) -> Result<(), DataError> {
        let (data, exact) = (&saved.data, Some(&saved.exact[..]).filter(|bytes| !bytes.is_empty()));
        (self.restore)(state, &SavedSystem { data, exact, is_from_file }).map_err(|error| error.at(self.name))
    }
}

impl StateType {
    pub(crate) fn of_cache<T: Default + 'static>(after_rewind: Option<fn(&mut State)>) -> StateType {
        let (id, type_name) = (TypeId::of::<T>(), type_name::<T>());
        StateType { id, type_name, new: || Box::<T>::default(), persistence: None, after_rewind }
    }

    pub(crate) fn of_record<T: Record>(name: &'static str) -> StateType {
        let persistence = Persistence {
            name,
            save: |value| typed::<T>(value).to_value(),
            save_exact: |_| Vec::new(),
            restore: |state, saved| T::from_value(saved.data).map(|restored| *state.systems.get_mut() = restored),
            hash: |value, digest| typed::<T>(value).digest(digest),
            copy: |value| Some(Box::new(typed::<T>(value).clone())),
            rewound: |_, _| {},
            heap_bytes: |_, _| 0,
        };
        StateType { persistence: Some(persistence), ..StateType::of_cache::<T>(None) }
    }

    pub(crate) fn of<T: SystemState>() -> StateType {
        let persistence = Persistence {
            name: T::NAME,
            save: |value| typed::<T>(value).save(),
            save_exact: |value| typed::<T>(value).save_exact(),
            restore: T::restore,
            hash: |value, digest| typed::<T>(value).hash(digest),
            copy: |value| Some(Box::new(typed::<T>(value).copy()?)),
            rewound: |state, replaced| T::rewound(state, *replaced.downcast().expect(OWN_TYPE)),
            heap_bytes: |value, earlier| typed::<T>(value).heap_bytes(earlier.map(typed)),
        };
        StateType { persistence: Some(persistence), ..StateType::of_cache::<T>(None) }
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
        self.0[self.index::<T>()].1.downcast_ref().expect(OWN_TYPE)
    }

    /// Panics if `T` was never registered.
    pub fn get_mut<T: 'static>(&mut self) -> &mut T {
        let index = self.index::<T>();
        self.0[index].1.downcast_mut().expect(OWN_TYPE)
    }

    fn index<T: 'static>(&self) -> usize {
        let index = self.0.iter().position(|(id, _)| *id == TypeId::of::<T>());
        index.unwrap_or_else(|| panic!("{} was not added to the registry", type_name::<T>()))
    }
}

impl Registry {
    fn saved_types(&self) -> impl Iterator<Item = &Persistence> {
        self.states.iter().filter_map(|of| of.persistence.as_ref())
    }
}

impl KeptSystems {
    pub(crate) fn to_saved(&self, registry: &Registry) -> SystemSnapshots {
        let saved = registry.saved_types().zip(&self.0).map(|(of, kept)| match kept {
            Kept::Saved(saved) => (of.name.to_owned(), saved.clone()),
            Kept::Copy(copy) => (of.name.to_owned(), of.saved(&**copy)),
        });
        saved.collect()
    }

    /// Roughly the memory that it holds and `other` does not.
    pub(crate) fn bytes_beyond(&self, other: Option<&KeptSystems>, registry: &Registry) -> usize {
        let sizes = registry.saved_types().zip(&self.0).enumerate().map(|(place, (of, kept))| {
            match (kept, other.map(|other| &other.0[place])) {
                (Kept::Saved(saved), _) => saved.exact.len(),
                (Kept::Copy(copy), Some(Kept::Copy(other))) => (of.heap_bytes)(&**copy, Some(&**other)),
                (Kept::Copy(copy), _) => (of.heap_bytes)(&**copy, None),
            }
        });
        sizes.sum()
    }
}

impl State {
    fn saved_systems(&self) -> impl Iterator<Item = (&Persistence, &dyn Any)> {
        let all = self.registry.states.iter().zip(&self.systems.0);
        all.filter_map(|(of, (_, value))| Some((of.persistence.as_ref()?, &**value)))
    }

    pub(crate) fn keep_systems(&self) -> KeptSystems {
        let keep =
            |(of, value): (&Persistence, _)| (of.copy)(value).map_or_else(|| Kept::Saved(of.saved(value)), Kept::Copy);
        KeptSystems(self.saved_systems().map(keep).collect())
    }

    /// What every system would save, which is more than it hashes.
    pub(crate) fn saved_values(&self) -> Vec<(&'static str, Value)> {
        self.saved_systems().map(|(of, value)| (of.name, (of.save)(value))).collect()
    }

    /// In a world that has been taken to their moment. Every cache but the lasting ones becomes its default.
    pub(crate) fn rewind_systems(&mut self, kept: &KeptSystems) -> Result<(), DataError> {
        let (registry, mut kept, mut saved) = (self.registry.clone(), kept.0.iter(), Vec::new());
        for (of, (_, value)) in registry.states.iter().zip(&mut self.systems.0) {
            let part = of.persistence.as_ref().and_then(|persistence| Some((persistence, kept.next()?)));
            let copy = if let Some((of, Kept::Copy(copy))) = part { (of.copy)(&**copy) } else { None };
            if of.after_rewind.is_none() {
                let replaced = std::mem::replace(value, copy.unwrap_or_else(of.new));
                saved.extend(part.map(|(of, kept)| (of, kept, replaced)));
            }
        }
        registry.states.iter().filter_map(|of| of.after_rewind).for_each(|after_rewind| after_rewind(self));
        for (of, kept, replaced) in saved {
            match kept {
                Kept::Saved(saved) => of.restore(self, saved, false)?,
                Kept::Copy(_) => (of.rewound)(self, replaced),
            }
        }
        Ok(())
    }

    /// From a file, in a new state. A system that the save does not know, as it is newer, starts from its default.
    pub(crate) fn restore_systems(&mut self, snapshots: &SystemSnapshots) -> Result<(), DataError> {
        let registry = self.registry.clone();
        if let Some(name) = snapshots.keys().find(|name| registry.saved_types().all(|of| of.name != *name)) {
            let name = Value::from(name.as_str());
            return Err(DataError::new(format!("it has the state of the system {name}, which this program lacks")));
        }
        let mut saved = registry.saved_types().filter_map(|of| Some((of, snapshots.get(of.name)?)));
        saved.try_for_each(|(of, saved)| of.restore(self, saved, true))
    }

    pub(super) fn hash_systems(&self, digest: Digest) -> Digest {
        self.saved_systems().fold(digest, |digest, (of, value)| (of.hash)(value, digest))
    }
}
