//! A graph's hash. It depends neither on addresses, nor on where a table keeps its entries.

use rustc_hash::FxHashMap;

use super::{Definitions, Frame, Graph, GraphNode, Item, Status, Thread};
use crate::core::data::Digest;

/// All nodes count alike here.
#[inline]
pub(crate) fn plain_digest(graph: &Graph, digest: Digest, item: Item) -> Digest {
    match item {
        Item::Nil => digest.word(0),
        Item::Bool(flag) => digest.word(1).word(flag.into()),
        Item::Number(number) => digest.word(2).number(number),
        Item::Vector(vector) => digest.word(3).vector(vector.into()),
        Item::Entity(id) => digest.word(4).word(id),
        Item::Text(_) => digest.word(5).bytes(graph.text(item).unwrap_or_default()),
        Item::Cursor(place) => digest.word(6).word(place.into()),
        Item::Node(_) => digest.word(7),
    }
}

/// Meets the nodes in an order that depends on the graph's shape alone, and knows each by its turn.
struct Walk<'g> {
    graph: &'g Graph,
    definitions: &'g Definitions,
    numbers: FxHashMap<u32, u64>,
    turns: Vec<u32>,
    queue: Vec<u32>,
    /// The entries of one table that hold a node.
    edges: Vec<(u64, Item, Item)>,
}

impl Walk<'_> {
    fn item(&mut self, digest: Digest, item: Item) -> Digest {
        let Item::Node(place) = item else { return plain_digest(self.graph, digest, item) };
        if self.turns[place as usize] == 0 {
            self.queue.push(place);
            self.turns[place as usize] = self.queue.len() as u32;
        }
        digest.word(7).word(self.turns[place as usize].into())
    }

    /// What tells a node from all others wherever it is met, if anything does.
    fn name(&self, place: u32) -> Digest {
        match &self.graph.nodes[place as usize] {
            GraphNode::Definition(index, _) => Digest(self.definitions.places[*index as usize].digest),
            GraphNode::Builtin(name) => Digest::default().bytes(name.as_bytes()),
            _ => Digest::default(),
        }
        .word(self.numbers.get(&place).copied().unwrap_or_default())
    }

    fn entries(&mut self, digest: Digest, entries: impl Iterator<Item = (Item, Item)>) -> Digest {
        let (mut sum, mut edges) = (0u64, std::mem::take(&mut self.edges));
        for (key, value) in entries {
            let named =
                key.node().map_or_else(|| plain_digest(self.graph, Digest::default(), key), |key| self.name(key));
            match key.node().or(value.node()) {
                Some(_) => edges.push((named.0, key, value)),
                None => sum = sum.wrapping_add(plain_digest(self.graph, named, value).0),
            }
        }
        edges.sort_unstable_by_key(|(named, ..)| *named);
        let mut digest = digest.word(sum);
        for (_, key, value) in edges.drain(..) {
            digest = self.item(digest, key);
            digest = self.item(digest, value);
        }
        self.edges = edges;
        digest
    }

    fn node(&mut self, digest: Digest, node: &GraphNode) -> Digest {
        let mut digest = match node {
            GraphNode::Table(table) => {
                let digest = self.item(digest.word(table.is_frozen.into()), table.metatable);
                return self.entries(digest, table.entries());
            }
            GraphNode::Definition(_, Some(changed)) => return self.node(digest, changed),
            GraphNode::Buffer(bytes) => digest.bytes(bytes),
            GraphNode::Closure(closure) => digest
                .bytes(self.graph.sources[closure.source as usize].text.key.as_bytes())
                .word(closure.function.into()),
            GraphNode::Thread(Thread { status: Status::Suspended(frames), .. }) => frames
                .iter()
                .fold(digest, |digest, it| digest.word(if let Frame::Lua(call) = it { call.pc.into() } else { 0 })),
            GraphNode::Matches(.., offset) => digest.word((*offset).into()),
            _ => digest,
        };
        node.for_each(&mut |item| digest = self.item(digest, item));
        digest.word(node.kind().map_or(0, |kind| kind as u64))
    }
}

impl Graph {
    /// The second root and the shelf are what the state was built from, and no part of the hash.
    pub(crate) fn hash(&self, definitions: &Definitions) -> u64 {
        let (numbers, turns) = (self.numbers.iter().copied().collect(), vec![0; self.nodes.len()]);
        let mut walk = Walk { graph: self, definitions, numbers, turns, queue: Vec::new(), edges: Vec::new() };
        let mut digest = walk.item(Digest(self.last_number), self.roots[0]);
        for (id, fields) in &self.entities {
            digest = walk.entries(digest.word(*id), fields.iter().copied());
        }
        let is_changed = |place: &u32| matches!(self.nodes[*place as usize], GraphNode::Definition(_, Some(_)));
        let mut changed = Vec::from_iter((0..self.nodes.len() as u32).filter(is_changed));
        changed.sort_unstable_by_key(|place| walk.name(*place).0);
        changed.into_iter().for_each(|place| digest = walk.item(digest, Item::Node(place)));
        let mut turn = 0;
        while let Some(&place) = walk.queue.get(turn) {
            digest = walk.node(digest.word(walk.name(place).0), &self.nodes[place as usize]);
            turn += 1;
        }
        digest.0
    }
}
