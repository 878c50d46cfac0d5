//! Finds the parts of a blueprint whose parents form a loop, or too long a chain.

use rustc_hash::FxHashMap;

use super::Link;
use crate::core::data::{DataError, Table};
use crate::core::pack::Owner;
use crate::core::world::MAX_DEPTH;

/// A part's key as two numbers: whose text has it, and a hash of the key.
pub(super) type PartId = (Owner, u64);

pub(super) fn id_of(key: &str) -> PartId {
    (Owner::of_key(key), xxhash_rust::xxh3::xxh3_64(key.as_bytes()))
}

/// A part, and its parent if the blueprint has that.
pub(super) type Edge = (PartId, Option<PartId>);

pub(super) fn edge(key: &str, values: &Table, links: &[Link]) -> Edge {
    match values.get("parent").and_then(|parent| Link::of(parent, links)) {
        Some(Link::Inside(parent)) => (id_of(key), Some(id_of(parent))),
        _ => (id_of(key), None),
    }
}

pub(super) fn error() -> DataError {
    DataError::new(format!("parents form a loop, or a chain of over {MAX_DEPTH}")).at("parent")
}

/// The places of the parts that must lose their parents, and how many ancestors any part then has at most.
pub(super) fn to_cut<'a>(edges: impl Iterator<Item = &'a Edge> + Clone) -> (Vec<usize>, usize) {
    if edges.clone().all(|(_, parent)| parent.is_none()) {
        return (Vec::new(), 0);
    }
    let places = FxHashMap::from_iter(edges.clone().zip(0_u32..).map(|(((_, hash), _), place)| (*hash, place)));
    let mut parents = Vec::from_iter(edges.map(|(_, parent)| places.get(&parent.as_ref()?.1).copied()));
    let (mut cut, mut deepest) = (Vec::new(), 0);
    for place in 0..parents.len() {
        let depth = std::iter::successors(parents[place], |above| parents[*above as usize]).take(MAX_DEPTH + 1).count();
        if depth > MAX_DEPTH {
            parents[place] = None;
            cut.push(place);
        } else {
            deepest = deepest.max(depth);
        }
    }
    (cut, deepest)
}
