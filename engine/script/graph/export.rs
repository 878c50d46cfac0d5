//! Frees a graph from the code that it ran under, for a save or a reload.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::names::{Lookup, Name, Step};
use super::slots::{self, Slot};
use super::{
    Closure, Definitions, Frame, Graph, GraphBuilder, GraphNode, Item, Kind, Shelved, Status, Table, Thread, format1,
};
use crate::script::source::SourceText;
use crate::script::vm::LayoutError;

/// The metatable of what stands in for a function of which there is no copy.
pub(crate) const MISSING_FUNCTION: &str = "(missing function)";
/// No state of format 1 starts with these.
const MAGIC: [u8; 2] = [0, 255];

/// For [`Copies::Small`]: the most entries of a table, and of all that is below one of them; the longest text.
const SMALL_TABLE: usize = 256;
const MERGED_LIST: usize = 1024;
const SMALL_ENTRY: usize = 24;
const SMALL_TEXT: usize = 64 << 10;

/// A graph with no definition in it.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Portable {
    pub(super) graph: Graph,
    /// In place of the graph's own.
    pub(super) sources: Vec<PortableSource>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct PortableSource {
    pub text: SourceText,
    /// Whether it was the text of its script, and not an earlier one.
    pub was_current: bool,
    /// By their place in the outline.
    pub functions: BTreeMap<u32, PortableFunction>,
}

/// What one compiler made of a function, so that state does not depend on the next making the same.
#[derive(Serialize, Deserialize)]
pub(super) struct PortableFunction {
    pub digest: u64,
    pub upvalues: Vec<String>,
    /// The waits that calls stand at, by `pc`.
    pub waits: BTreeMap<u32, PortableWait>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct PortableWait {
    /// Its place among the function's waits.
    pub index: u32,
    /// What each of the call's registers is, by its place among them, and its number.
    pub slots: Vec<(Slot, u8, u8)>,
}

/// How much of the definitions is copied, to stand in for them if the other code lacks them.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Copies {
    All,
    /// Functions and small tables, from the files that the state refers to directly.
    Small,
}

struct Export<'d> {
    definitions: &'d Definitions,
    lookup: Lookup<'d>,
    copies: Copies,
    to: GraphBuilder,
    /// Each definition's node, and its name.
    nodes: FxHashMap<u32, Item>,
    names: FxHashMap<u32, u32>,
    /// The name of each file.
    files: FxHashMap<u32, u32>,
    /// The files that the state refers to directly.
    near: FxHashSet<u32>,
    /// The functions that are in the middle of a call.
    called: FxHashSet<Item>,
}

impl Portable {
    pub(crate) fn new(graph: Graph, definitions: &Definitions, copies: Copies) -> Portable {
        let defined = (0..).zip(&graph.nodes).filter_map(|(place, node)| match node {
            GraphNode::Definition(index, _) => Some((*index, Item::Node(place))),
            _ => None,
        });
        let nodes = FxHashMap::from_iter(defined);
        let near = nodes.keys().map(|index| definitions.places[*index as usize].file).collect();
        let (called, lookup) = (calls(&graph).map(|call| call.function).collect(), Lookup::new(definitions));
        let (to, names, files) = (GraphBuilder::new(graph), FxHashMap::default(), FxHashMap::default());
        let mut export = Export { definitions, lookup, copies, to, nodes, names, files, near, called };
        // Shelving one definition adds those that its copy holds.
        let mut place = 0;
        while let Some(node) = export.to.graph.nodes.get_mut(place) {
            if let GraphNode::Definition(index, changed) = node {
                let (index, changed) = (*index, changed.take());
                export.shelve(Item::Node(place as u32), index, changed.map(|changed| *changed));
            }
            place += 1;
        }
        let mut graph = export.to.graph;
        let numbered =
            definitions.graph.numbers.iter().filter_map(|(index, it)| Some((export.nodes.get(index)?.node()?, *it)));
        graph.numbers.extend(numbered);
        Portable { sources: describe_sources(&graph, definitions), graph }
    }

    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        postcard::to_extend(self, MAGIC.to_vec()).unwrap_or_default()
    }

    /// Reads either format.
    pub(crate) fn from_bytes(bytes: &[u8]) -> Result<Portable, LayoutError> {
        match bytes.strip_prefix(&MAGIC) {
            Some(bytes) => postcard::from_bytes(bytes).map_err(|_| LayoutError("its bytes")),
            None => format1::read(bytes)
                .map(|graph| Portable { graph, sources: Vec::new() })
                .map_err(|_| LayoutError("its bytes")),
        }
    }
}

fn calls(graph: &Graph) -> impl Iterator<Item = &super::Call> {
    let nodes =
        graph.nodes.iter().map(|node| if let GraphNode::Definition(_, Some(changed)) = node { changed } else { node });
    let frames = nodes.flat_map(|node| match node {
        GraphNode::Thread(Thread { status: Status::Suspended(frames), .. }) => &frames[..],
        _ => &[],
    });
    frames.filter_map(|frame| if let Frame::Lua(call) = frame { Some(call) } else { None })
}

fn describe_sources(graph: &Graph, definitions: &Definitions) -> Vec<PortableSource> {
    let mut described = Vec::from_iter(graph.sources.iter().map(|source| PortableSource {
        text: source.text.clone(),
        was_current: definitions.sources.get(&source.text.key).is_some_and(|current| Arc::ptr_eq(current, source)),
        functions: BTreeMap::new(),
    }));
    let closures = graph.nodes.iter().map(|node| (node, None));
    for (node, pc) in
        closures.chain(calls(graph).filter_map(|call| Some((graph.node(call.function).ok()?, Some(call.pc)))))
    {
        let GraphNode::Closure(Closure { source: place, function, .. }) = node else { continue };
        let source = &graph.sources[*place as usize];
        let Ok(code) = source.code(*function as usize) else { continue };
        let described = described[*place as usize].functions.entry(*function).or_insert_with(|| PortableFunction {
            digest: code.digest(),
            upvalues: code.upvalues().iter().map(|upvalue| upvalue.name.clone()).collect(),
            waits: BTreeMap::new(),
        });
        if let Some(site) = pc.filter(|pc| !described.waits.contains_key(pc)).and_then(|pc| code.site(pc))
            && let Some(index) = site.mark
        {
            let kept =
                |(slot, register)| Some((slot, site.kept.iter().position(|it| *it == register)? as u8, register));
            let slots = slots::of(&source.outline, *function as usize, &site).into_iter().filter_map(kept).collect();
            described.waits.insert(site.pc, PortableWait { index, slots });
        }
    }
    described
}

impl Export<'_> {
    /// Copies an item of the definitions' graph into this one.
    fn copy_defined(&mut self, item: Item) -> Item {
        self.to.copy_defined(&self.definitions.graph, &mut self.nodes, item)
    }

    fn copy_defined_node(&mut self, node: &GraphNode) -> GraphNode {
        let Ok(mut copied) = node.map(|item| Ok::<_, Infallible>(self.copy_defined(item)));
        if let GraphNode::Closure(closure) = &mut copied {
            closure.source = self.to.graph.source_place(&self.definitions.graph.sources[closure.source as usize]);
        }
        copied
    }

    fn name(&mut self, index: u32) -> u32 {
        let places = &self.definitions.places;
        let way = std::iter::successors(Some(index), |index| places[*index as usize].parent);
        for index in Vec::from_iter(way.take_while(|index| !self.names.contains_key(index))).into_iter().rev() {
            let (place, names) = (&places[index as usize], &mut self.to.graph.shelf.names);
            let parent = place.parent.map(|parent| self.names[&parent]).or_else(|| {
                let source = &self.definitions.files.get(place.file as usize)?.source;
                Some(*self.files.entry(place.file).or_insert_with(|| {
                    let locals = source.outline.identify(&source.outline.file_level).into_iter();
                    let step = Step::File(source.text.key.clone(), locals.map(|it| (it.0.to_owned(), it.1)).collect());
                    names.push(Name { parent: None, step });
                    names.len() as u32 - 1
                }))
            });
            names.push(Name { parent, step: self.lookup.step_to(index) });
            self.names.insert(index, names.len() as u32 - 1);
        }
        self.names[&index]
    }

    fn shelve(&mut self, item: Item, index: u32, changed: Option<GraphNode>) {
        let from = &self.definitions.graph;
        let original = &from.nodes[index as usize];
        let is_near = self.near.contains(&self.definitions.places[index as usize].file);
        let is_copied = |size: usize| self.copies == Copies::All || (is_near && size <= SMALL_TEXT);
        let (node, baseline) = match (original, changed) {
            (GraphNode::Table(table), changed) => self.copy_table(table, is_near, changed),
            (GraphNode::Cell(_), changed) => {
                let baseline = self.copy_defined_node(original);
                (changed.unwrap_or(baseline.clone()), Some(baseline))
            }
            (_, Some(changed)) => (changed, None),
            (GraphNode::Buffer(bytes), None) => {
                let copy = GraphNode::Buffer(if is_copied(64 * bytes.len()) { bytes.clone() } else { Vec::new() });
                (copy.clone(), Some(copy))
            }
            (GraphNode::Closure(it), None)
                if !is_copied(from.sources[it.source as usize].text.text.len()) && !self.called.contains(&item) =>
            {
                let metatable = self.to.graph.push(GraphNode::Builtin(MISSING_FUNCTION.to_owned()));
                (GraphNode::Table(Table { metatable, ..Table::default() }), None)
            }
            (_, None) => (self.copy_defined_node(original), None),
        };
        let (name, graph) = (self.name(index), &mut self.to.graph);
        graph.nodes[item.node().unwrap_or_default() as usize] = node;
        let baseline = baseline.map_or(Item::Nil, |baseline| graph.push(baseline));
        let length = if let GraphNode::Table(table) = original { table.list().len() as u32 } else { 0 };
        graph.shelf.entries.push(Shelved {
            name,
            kind: original.kind().unwrap_or(Kind::Table),
            node: item,
            baseline,
            length,
        });
    }

    /// The table as it is, and as it was. Both lack the same entries, and none that has changed.
    fn copy_table(
        &mut self,
        original: &Table,
        is_near: bool,
        changed: Option<GraphNode>,
    ) -> (GraphNode, Option<GraphNode>) {
        let changed = if let Some(GraphNode::Table(changed)) = changed { Some(changed) } else { None };
        let mut changes = indexmap::IndexMap::<Item, Item>::from_iter(changed.iter().flat_map(Table::entries));
        let is_small = is_near && original.entries().nth(SMALL_TABLE).is_none();
        let (mut baseline, mut now) = (Table { is_frozen: original.is_frozen, ..Table::default() }, Table::default());
        // To merge a list that play has rearranged with an edit of it takes all of its items.
        let length = original.list().len();
        let is_item = |key: Item| key.index().is_some_and(|index| index < length);
        let is_rearranged = length <= MERGED_LIST && changes.keys().copied().any(is_item);
        if self.copies == Copies::All || is_small || changed.is_some() {
            for (key, value) in original.entries() {
                let change = self.known(key).and_then(|key| changes.swap_remove(&key));
                let is_method = self.definitions.graph.text(key).is_some_and(|key| key.starts_with(b"__"));
                let is_needed = change.is_some() || (is_rearranged && is_item(key));
                if is_needed || self.copies == Copies::All || (is_small && (is_method || self.is_light(value))) {
                    let (key, value) = (self.copy_defined(key), self.copy_defined(value));
                    baseline.add(key, value);
                    now.add(key, change.unwrap_or(value));
                }
            }
        }
        changes.into_iter().for_each(|(key, value)| now.add(key, value));
        baseline.metatable = self.copy_defined(original.metatable);
        (now.metatable, now.is_frozen) =
            changed.map_or((baseline.metatable, baseline.is_frozen), |it| (it.metatable, it.is_frozen));
        (GraphNode::Table(now), Some(GraphNode::Table(baseline)))
    }

    /// As [`Export::copy_defined`], if the graph has it already.
    fn known(&self, item: Item) -> Option<Item> {
        match item {
            Item::Text(_) => self.to.texts.get(self.definitions.graph.text(item)?).copied().map(Item::Text),
            Item::Node(index) => self.nodes.get(&index).copied(),
            _ => Some(item),
        }
    }

    fn is_light(&self, value: Item) -> bool {
        let (from, mut pending, mut weight) = (&self.definitions.graph, vec![value], 0);
        while let Some(item) = pending.pop().filter(|_| weight <= SMALL_ENTRY) {
            weight += 1 + from.text(item).map_or(0, |text| text.len() / 32);
            pending.extend(
                from.table(item).into_iter().flat_map(Table::entries).take(SMALL_ENTRY).map(|(_, value)| value),
            );
        }
        weight <= SMALL_ENTRY
    }
}

impl Table {
    /// Adds a key that it lacks.
    pub(super) fn add(&mut self, key: Item, value: Item) {
        match value {
            _ if key.index() == Some(self.array.len()) => self.array.push(value),
            Item::Nil => {}
            _ => self.others.push((key, value)),
        }
    }
}
