//! The pairs of colliders that are near each other, and the colours by which threads share out their contacts.

use rapier3d::prelude::RigidBodyType;
use rustc_hash::FxHashSet;
use serde::Deserialize;

use super::bodies::RETYPED;
use super::bvh::Bvh;
use super::containers::{Coarena, Graph, Handle, Never, distinct};
use super::manifolds::Pair;
use super::numbers::{First, NONE, NoIndex};
use super::{Layout, require};

/// The colour that is solved on one thread. Within a lower one, no two contacts share a moving body.
const OVERFLOW: u8 = 128;
const UNCOLORED: u8 = u8::MAX;
/// One for each colour, and a last one for multibodies.
const BUCKETS: usize = OVERFLOW as usize + 2;
/// The low bits of a manifold's place are its index in its bucket.
const INDEX_BITS: u32 = 22;

#[derive(Deserialize)]
pub(super) struct BroadPhase {
    tree: Bvh,
    pairs: Vec<([Handle; 2], u32)>,
    neighbors: Coarena<Vec<Handle>>,
    _last_updated: Vec<u32>,
    _moved: Vec<Handle>,
    _optimizer: (u32, bool, u32, First),
    _adapts_margin: bool,
}

#[derive(Deserialize)]
pub(super) struct NarrowPhase {
    pub graph: Graph<Pair>,
    _sensor_graph: [Vec<Never>; 2],
    nodes: Coarena<(u32, NoIndex)>,
    /// The colours that each body holds, as bits.
    colors: Vec<u128>,
    hints: Vec<u16>,
    /// The edge and the index of each manifold that is being solved.
    buckets: Vec<Vec<(u32, u32)>>,
    _are_buckets_valid: bool,
    /// The islands' and the multibodies' epochs when the buckets were last made.
    epochs: [u32; 2],
    _force_events: (Vec<Never>, Vec<NoIndex>, Vec<Never>, bool),
}

pub(super) fn check(layout: &Layout) -> Option<()> {
    let Layout { broad_phase: broad, narrow_phase: narrow, colliders, .. } = layout;
    broad.tree.check(|leaf| colliders.arena.at(leaf).is_some())?;
    let nodes = narrow.nodes.iter().map(|(collider, (node, _))| (collider, *node));
    narrow.graph.check(&colliders.arena, nodes, |pair| pair.colliders)?;
    require(narrow.hints.len() == narrow.graph.edges.len())?;

    let pairs = || narrow.graph.edges.iter().map(|edge| &edge.value);
    let near = distinct(pairs().map(|pair| pair.colliders))?;
    require(broad.pairs.iter().all(|(pair, _)| near.contains(pair)))?;
    for (own, others) in broad.neighbors.iter() {
        require(others.iter().all(|other| near.contains(&[own.min(*other), own.max(*other)])))?;
    }
    pairs().try_for_each(|pair| pair.check(layout))?;

    let mut held = FxHashSet::default();
    pairs().try_for_each(|pair| check_color(layout, pair, &mut held))?;
    check_buckets(layout)
}

/// Two threads would write to one body at once if it had a colour twice.
fn check_color(layout: &Layout, pair: &Pair, held: &mut FxHashSet<(u32, u8)>) -> Option<()> {
    if pair.color >= OVERFLOW {
        return require(matches!(pair.color, OVERFLOW | UNCOLORED));
    }
    for body in pair.color_bodies.into_iter().filter(|body| *body != NONE) {
        let colors = layout.narrow_phase.colors.get(body as usize)?;
        require(colors >> pair.color & 1 == 1 && held.insert((body, pair.color)))?;
    }
    pair.colliders.into_iter().try_for_each(|collider| {
        let ((index, _), body) = layout.body_of(collider)?;
        require(pair.color_bodies.contains(&index) || body.kind == RigidBodyType::Fixed || body.changes & RETYPED != 0)
    })
}

/// The buckets and the manifolds' places must be each other's inverse.
fn check_buckets(layout: &Layout) -> Option<()> {
    let Layout { narrow_phase: narrow, islands, multibodies, .. } = layout;
    require(narrow.buckets.len() == BUCKETS && narrow.buckets[BUCKETS - 1].is_empty())?;
    // Buckets from an epoch that is still to come would be taken for current when it came.
    let age = islands.epoch.wrapping_sub(narrow.epochs[0]);
    require(age < 1 << 31 && narrow.epochs[1] == multibodies.epoch)?;

    let mut placed = 0;
    for (edge, pair) in (0..).zip(narrow.graph.edges.iter().map(|edge| &edge.value)) {
        let manifolds = (0..).zip(pair.solved()).filter(|(_, manifold)| manifold.place != NONE);
        for (rank, (index, manifold)) in manifolds.enumerate() {
            let (color, at) = (manifold.place >> INDEX_BITS, manifold.place % (1 << INDEX_BITS));
            require(*narrow.buckets.get(color as usize)?.get(at as usize)? == (edge, index))?;
            require(color == u32::from(OVERFLOW) || (rank == 0 && color == u32::from(pair.color)))?;
            for (collider, solver_body) in pair.colliders.into_iter().zip(manifold.solver_bodies) {
                let (set, index) = layout.body_of(collider)?.1.set;
                require(age > 0 || solver_body == if Some(set) == islands.awake { index } else { NONE })?;
            }
            placed += 1;
        }
    }
    require(narrow.buckets.iter().map(Vec::len).sum::<usize>() == placed)
}
