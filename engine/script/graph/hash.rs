//! The hash counts tables by their contents, not by which of them are one and the same: a field that was given a
//! script's constant shares it until a load, and has a copy of it after.

use std::ops::Range;

use mlua::Lua;

use super::walk::{Item, ROOTS, Walk};
use crate::data::Digest;
use crate::script::host::Host;

/// The graph as numbers. Tables are numbered as the walk meets them.
#[derive(Default)]
struct Outline {
    /// Each entry that holds a table: the hash of its key, and the table's number.
    edges: Vec<(u64, usize)>,
    tables: Vec<Node>,
}

#[derive(Clone)]
struct Node {
    /// Over its entries, so that their order does not count.
    sum: u64,
    /// Those of [`Outline::edges`] that are not yet in the sum.
    edges: Range<usize>,
    is_entered: bool,
}

impl Outline {
    /// Reads the table on top of the stack.
    fn read(&mut self, walk: &mut Walk, of_entity: bool) -> Node {
        let (mut sum, first) = (0u64, self.edges.len());
        walk.entries(of_entity, |walk, key, value| {
            let entry = digest(digest(Digest::default(), key), value).0;
            match value {
                Item::Unsaveable => {}
                // Such keys all hash alike, so their values could not be put in order.
                Item::Table { pointer, .. } if !matches!(key, Item::Table { .. }) => {
                    let number = walk.recall(pointer).unwrap_or_else(|| {
                        walk.enqueue(-1);
                        walk.seen.len() as u64 - 1
                    });
                    self.edges.push((entry, number as usize));
                }
                _ => sum = sum.wrapping_add(entry),
            }
        });
        self.edges[first..].sort_unstable();
        Node { sum, edges: first..self.edges.len(), is_entered: false }
    }

    /// Adds to a table's sum those of all below it, depth first. Where a cycle closes, the sum so far stands in.
    fn total(&mut self, top: usize) -> u64 {
        let mut path = vec![top];
        while let Some(&at) = path.last() {
            self.tables[at].is_entered = true;
            match self.tables[at].edges.clone().next().map(|edge| self.edges[edge]) {
                Some((_, inner)) if !self.tables[inner].is_entered => path.push(inner),
                Some((key, inner)) => {
                    let entry = Digest(key).word(self.tables[inner].sum).0;
                    self.tables[at].sum = self.tables[at].sum.wrapping_add(entry);
                    self.tables[at].edges.start += 1;
                }
                None => _ = path.pop(),
            }
        }
        self.tables[top].sum
    }
}

#[inline]
fn digest(digest: Digest, item: Item) -> Digest {
    match item {
        Item::Bool(flag) => digest.word(1).word(flag.into()),
        Item::Number(number) => digest.word(2).number(number),
        Item::Vector(vector) => digest.word(3).vector(vector),
        Item::Entity(id) => digest.word(4).word(id),
        Item::Text(bytes) => digest.word(5).bytes(bytes),
        Item::Buffer(bytes) => digest.word(6).bytes(bytes),
        Item::Table { .. } | Item::Unsaveable => digest.word(7),
    }
}

pub fn hash(lua: &Lua, host: &Host) -> mlua::Result<u64> {
    let (mut outline, mut entities) = (Outline::default(), Vec::new());
    Walk::run(lua, host, |walk| {
        // The second root is no part of the hash.
        if let Item::Table { pointer, .. } = walk.item(ROOTS[0]) {
            walk.recall(pointer);
            walk.enqueue(ROOTS[0]);
        }
        walk.entities(|walk, id| entities.push((id, outline.read(walk, true))));
        walk.drain(|walk| {
            let node = outline.read(walk, false);
            outline.tables.push(node);
        });
    })?;
    let with_fields = entities.into_iter().filter(|(_, node)| node.sum != 0 || !node.edges.is_empty());
    let fields = with_fields.fold(Digest::default(), |digest, (id, node)| {
        outline.tables.push(node);
        digest.word(id).word(outline.total(outline.tables.len() - 1))
    });
    Ok(fields.word(outline.total(0)).0)
}
