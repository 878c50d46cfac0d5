//! The tree of boxes in the broad phase, in a triangle mesh and in a compound shape.

use serde::Deserialize;

use super::containers::{VecMap, distinct};
use super::numbers::Point;
use super::require;

/// Parry walks the tree by recursion, on threads with small stacks.
const MAX_DEPTH: u32 = 2048;

/// A place in the tree is twice the index of a pair, plus one for its right node.
#[derive(Deserialize)]
pub(super) struct Bvh {
    pairs: Vec<[BvhNode; 2]>,
    parents: Vec<usize>,
    pub leaves: VecMap<usize>,
    _optimizer: [u32; 2],
    free: Vec<u32>,
}

#[derive(Deserialize)]
struct BvhNode {
    min: Point,
    /// The index of a pair, or for a leaf its key.
    child: u32,
    max: Point,
    data: u32,
}

impl BvhNode {
    fn leaf_count(&self) -> usize {
        self.data as usize & 0x3fff_ffff
    }
}

impl Bvh {
    pub(crate) fn check(&self, is_key: impl Fn(u32) -> bool) -> Option<()> {
        self.leaves.check()?;
        require(self.parents.len() == self.pairs.len())?;
        let mut seen = distinct(self.free.iter().copied())?;
        require(self.free.iter().all(|pair| (*pair as usize) < self.pairs.len()))?;
        let count_below = |pair: u32| Some(self.pairs.get(pair as usize)?.iter().map(BvhNode::leaf_count).sum());
        require(count_below(0).unwrap_or(0) == self.leaves.len)?;

        // A lone leaf is the left node of the only pair.
        let sides = if self.leaves.len == 1 && self.pairs.len() == 1 { 1 } else { 2 };
        let mut pending = Vec::from_iter(self.pairs.first().map(|_| (0, 0)));
        while let Some((pair, depth)) = pending.pop() {
            require(seen.insert(pair) && depth < MAX_DEPTH)?;
            for (place, node) in (pair as usize * 2..).zip(&self.pairs[pair as usize][..sides]) {
                require(node.min.0.cmple(node.max.0).all() && node.leaf_count() > 0)?;
                if node.leaf_count() == 1 {
                    require(is_key(node.child) && *self.leaves.get(node.child)? == place)?;
                } else {
                    require(
                        count_below(node.child)? == node.leaf_count() && self.parents[node.child as usize] == place,
                    )?;
                    pending.push((node.child, depth + 1));
                }
            }
        }
        Some(())
    }
}
