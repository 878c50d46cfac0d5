//! Rapier's arenas, maps and graphs.

use std::hash::Hash;

use rustc_hash::FxHashSet;
use serde::Deserialize;

use super::numbers::{Generation, NONE};
use super::require;

/// An empty slot is two bytes in a file and hundreds in memory. Only 250,000 bodies at once could leave more.
const MAX_FREE_SLOTS: usize = 1 << 19;

/// An index and a generation.
pub(super) type Handle = (u32, u32);

/// Stands for a feature that the engine never uses, so a list of it must be empty.
#[derive(Deserialize)]
pub(super) enum Never {}

/// The items as a set, unless one of them is there twice.
pub(super) fn distinct<T: Hash + Eq>(items: impl IntoIterator<Item = T>) -> Option<FxHashSet<T>> {
    let mut set = FxHashSet::default();
    items.into_iter().all(|item| set.insert(item)).then_some(set)
}

#[derive(Deserialize)]
pub(super) struct Arena<T> {
    slots: Vec<Slot<T>>,
    generation: Generation,
    first_free: Option<u32>,
    pub len: usize,
}

#[derive(Deserialize)]
enum Slot<T> {
    Free { next: Option<u32> },
    Occupied { generation: u32, value: Box<T> },
}

impl<T> Arena<T> {
    pub(crate) fn at(&self, index: u32) -> Option<(Handle, &T)> {
        match self.slots.get(index as usize)? {
            Slot::Free { .. } => None,
            Slot::Occupied { generation, value } => Some(((index, *generation), value)),
        }
    }

    pub(crate) fn get(&self, handle: Handle) -> Option<&T> {
        self.at(handle.0).filter(|(found, _)| *found == handle).map(|(_, value)| value)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (Handle, &T)> {
        (0..self.slots.len() as u32).filter_map(|index| self.at(index))
    }

    pub(crate) fn check(&self) -> Option<()> {
        require(self.iter().count() == self.len && (1..=self.len + MAX_FREE_SLOTS).contains(&self.slots.len()))?;
        require(self.iter().all(|((_, generation), _)| generation <= self.generation.0))?;
        // A list that ends after this many free slots has no loop, and so has visited them all.
        let mut free = self.first_free;
        for _ in self.len..self.slots.len() {
            let Slot::Free { next } = self.slots.get(free? as usize)? else { return None };
            free = *next;
        }
        require(free.is_none())
    }
}

impl Arena<Never> {
    /// Whether it is still of the size that rapier made it.
    pub(crate) fn is_unused(&self) -> bool {
        self.slots.len() <= 4 && self.len == 0
    }
}

/// Values by the handles of another arena.
#[derive(Deserialize)]
pub(super) struct Coarena<T>(Vec<(u32, T)>);

impl<T> Coarena<T> {
    pub(crate) fn iter(&self) -> impl Iterator<Item = (Handle, &T)> {
        let slots = (0..).zip(&self.0).map(|(index, (generation, value))| ((index, *generation), value));
        slots.filter(|((_, generation), _)| *generation != NONE)
    }
}

#[derive(Deserialize)]
pub(super) struct VecMap<T> {
    pub len: usize,
    slots: Vec<Option<Box<T>>>,
}

impl<T> VecMap<T> {
    pub(crate) fn get(&self, key: u32) -> Option<&T> {
        self.slots.get(key as usize)?.as_deref()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (u32, &T)> {
        (0..).zip(&self.slots).filter_map(|(key, slot)| Some((key, slot.as_deref()?)))
    }

    pub(crate) fn check(&self) -> Option<()> {
        require(self.iter().count() == self.len)
    }

    /// A new key is one of `free`, or else the map's length, so those must be exactly its gaps.
    pub(crate) fn check_with_free(&self, free: &[u32]) -> Option<()> {
        self.check()?;
        distinct(free)?;
        require(free.len() <= MAX_FREE_SLOTS && self.slots.len() == self.len + free.len())?;
        require(free.iter().all(|key| matches!(self.slots.get(*key as usize), Some(None))))
    }
}

/// Each node heads two doubly linked lists: its outgoing edges and its incoming ones.
#[derive(Deserialize)]
pub(super) struct Graph<T> {
    nodes: Vec<(Handle, [u32; 2])>,
    pub edges: Vec<Edge<T>>,
}

#[derive(Deserialize)]
pub(super) struct Edge<T> {
    pub value: T,
    next: [u32; 2],
    previous: [u32; 2],
    nodes: [u32; 2],
}

impl<T> Graph<T> {
    /// `index` gives the node of each handle in `owners` that has one, and `ends` the handles that an edge joins.
    pub(crate) fn check<Owner>(
        &self,
        owners: &Arena<Owner>,
        index: impl Iterator<Item = (Handle, u32)>,
        ends: impl Fn(&T) -> [Handle; 2],
    ) -> Option<()> {
        let (mut nodes, mut listed) = (0, [0; 2]);
        for (handle, node) in index {
            let (owner, heads) = self.nodes.get(node as usize)?;
            require(*owner == handle && owners.get(handle).is_some())?;
            nodes += 1;
            for side in 0..2 {
                // A loop would come back to an edge from another than its `previous`.
                let (mut previous, mut at) = (NONE, heads[side]);
                while at != NONE {
                    let edge = self.edges.get(at as usize)?;
                    require(edge.previous[side] == previous && edge.nodes[side] == node)?;
                    require(ends(&edge.value)[side] == handle && edge.nodes[0] != edge.nodes[1])?;
                    (previous, at) = (at, edge.next[side]);
                    listed[side] += 1;
                }
            }
        }
        require(nodes == self.nodes.len() && listed == [self.edges.len(); 2])
    }
}
