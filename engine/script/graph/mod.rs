//! All that lives in Lua, as plain data: tables, closures with the variables that they share, and coroutines.
//!
//! What the top levels of scripts build are the [`Definitions`]. A graph refers to those by number, and holds only
//! what play has changed in them. To meet other code, in a save or a reload, it is first made [`Portable`]: every
//! definition in it goes on its *shelf*, under a name, as a copy. The other code takes from the shelf what it has a
//! definition for, and the rest stays there, in use, until some later code does.
//!
//! | from | to | by |
//! |---|---|---|
//! | Lua | [`Graph`] | `capture` |
//! | [`Graph`] | Lua | `build` |
//! | [`Graph`] | [`Portable`] | `export` |
//! | [`Portable`] | [`Graph`] | `import`, with `merge` for tables and `follow` for code |
//!
//! Nothing recurses, so a list of any length is safe. Saves hold these types in postcard, which writes no names of
//! fields: a change to any of them needs a new format.

mod build;
mod capture;
mod definitions;
mod export;
mod follow;
mod format1;
mod hash;
mod holders;
mod import;
mod merge;
mod names;
mod prune;
mod slots;
mod sums;
mod weak;

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub(super) use build::{build, reset};
pub(super) use capture::{Context, Roots, capture, reaches_any, weight};
pub(super) use definitions::{Definitions, Owners, ScopeOf};
pub(super) use export::{Copies, Portable};
pub(super) use follow::Stale;
pub(super) use format1::revive_task;
pub(super) use hash::hash;
pub(super) use holders::holders_of_code;
pub(super) use import::import;
pub(super) use prune::prune;
pub(super) use sums::Sums;
pub(super) use weak::sweep;

use super::source::Source;
use super::vm::LayoutError;
use names::Name;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) enum Item {
    #[default]
    Nil,
    Bool(bool),
    Number(f64),
    Vector([f32; 3]),
    Entity(u64),
    /// A place in [`Graph::texts`].
    Text(u32),
    /// A place in [`Graph::nodes`].
    Node(u32),
    /// How far a loop over a list has got.
    Cursor(u32),
}

pub(crate) type Entries = Vec<(Item, Item)>;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) enum GraphNode {
    Table(Table),
    Buffer(Vec<u8>),
    Closure(Closure),
    /// A variable that closures share.
    Cell(Item),
    Thread(Thread),
    /// From `string.gmatch`: the text, the pattern and the offset.
    Matches(Item, Item, u32),
    /// From `coroutine.wrap`.
    Wrapped(Item),
    /// One of the engine's functions or tables, by name.
    Builtin(String),
    /// With what play has made of it, if anything. For a table, that has only the keys that have changed.
    Definition(u32, Option<Box<GraphNode>>),
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Table {
    pub metatable: Item,
    pub is_frozen: bool,
    /// Its array with the nils in it, since a loop that is suspended counts on its size.
    pub array: Vec<Item>,
    pub others: Entries,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Closure {
    /// A place in [`Graph::sources`].
    pub source: u32,
    /// A place in that source's outline.
    pub function: u32,
    pub globals: Item,
    pub upvalues: Vec<Item>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Thread {
    pub is_task: bool,
    pub status: Status,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) enum Status {
    New(Item),
    /// Outermost first.
    Suspended(Vec<Frame>),
    Finished,
    Failed(Item),
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) enum Frame {
    Lua(Call),
    /// A `pcall`, or an `xpcall` with its handler.
    Protected(Item),
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Call {
    pub function: Item,
    pub pc: u32,
    /// Those that its site keeps.
    pub registers: Vec<Item>,
    pub varargs: Vec<Item>,
    /// The registers that closures share, and their cells.
    pub cells: Vec<(u8, Item)>,
}

/// Definitions of other code than the running one.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Shelf {
    pub names: Vec<Name>,
    pub entries: Vec<Shelved>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Shelved {
    /// A place in [`Shelf::names`].
    pub name: u32,
    pub kind: Kind,
    /// The copy that stands in for it.
    pub node: Item,
    /// The same as its file made it, to tell what play has changed; nil if it cannot change, or surely has.
    pub baseline: Item,
    /// Its length as a list, as its file made it. The copies may lack what play has not changed.
    pub length: u32,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) enum Kind {
    Table,
    Buffer,
    Function,
    Cell,
    Thread,
    Matches,
    Wrapped,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Graph {
    pub texts: Vec<Vec<u8>>,
    pub nodes: Vec<GraphNode>,
    /// The living entities that have fields, in spawn order.
    pub entities: Vec<(u64, Entries)>,
    /// The scheduler's state, and what that was built from.
    pub roots: Vec<Item>,
    /// The numbers that nodes have as keys, and the last that play has given.
    pub numbers: Vec<(u32, u64)>,
    pub last_number: u64,
    pub shelf: Shelf,
    #[serde(skip)]
    pub sources: Vec<Arc<Source>>,
}

impl Item {
    fn bits(self) -> (u8, u64, u32) {
        match self {
            Item::Nil => (0, 0, 0),
            Item::Bool(flag) => (1, flag.into(), 0),
            Item::Number(number) => (2, number.to_bits(), 0),
            Item::Vector([x, y, z]) => (3, u64::from(x.to_bits()) << 32 | u64::from(y.to_bits()), z.to_bits()),
            Item::Entity(id) => (4, id, 0),
            Item::Text(place) => (5, 0, place),
            Item::Node(place) => (6, 0, place),
            Item::Cursor(place) => (7, 0, place),
        }
    }

    fn node(self) -> Option<u32> {
        if let Item::Node(place) = self { Some(place) } else { None }
    }

    /// The key of a list's item, which counts from 1.
    fn place(index: usize) -> Item {
        Item::Number(index as f64 + 1.0)
    }

    /// Undoes [`Item::place`].
    fn index(self) -> Option<usize> {
        let Item::Number(number) = self else { return None };
        (number >= 1.0 && number.fract() == 0.0).then(|| number as usize - 1)
    }
}

impl PartialEq for Item {
    fn eq(&self, other: &Item) -> bool {
        self.bits() == other.bits()
    }
}

impl Eq for Item {}

impl Hash for Item {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.bits().hash(hasher);
    }
}

impl Table {
    fn entries(&self) -> impl Iterator<Item = (Item, Item)> {
        let items = self.array.iter().enumerate().filter(|(_, item)| **item != Item::Nil);
        items.map(|(index, item)| (Item::place(index), *item)).chain(self.others.iter().copied())
    }

    /// Its items up to the first nil, if they are in its array.
    fn list(&self) -> &[Item] {
        &self.array[..self.array.iter().take_while(|item| **item != Item::Nil).count()]
    }
}

impl GraphNode {
    fn kind(&self) -> Option<Kind> {
        Some(match self {
            GraphNode::Table(_) => Kind::Table,
            GraphNode::Buffer(_) => Kind::Buffer,
            GraphNode::Closure(_) | GraphNode::Builtin(_) => Kind::Function,
            GraphNode::Cell(_) => Kind::Cell,
            GraphNode::Thread(_) => Kind::Thread,
            GraphNode::Matches(..) => Kind::Matches,
            GraphNode::Wrapped(_) => Kind::Wrapped,
            GraphNode::Definition(..) => return None,
        })
    }

    /// Visits all that it holds, in a fixed order. A call's cells are left out: they are reached from closures.
    fn for_each(&self, visit: &mut impl FnMut(Item)) {
        match self {
            GraphNode::Table(Table { metatable, array, others, .. }) => {
                [metatable].into_iter().chain(array).for_each(|item| visit(*item));
                others.iter().flat_map(|(key, value)| [key, value]).for_each(|item| visit(*item));
            }
            GraphNode::Closure(it) => [&it.globals].into_iter().chain(&it.upvalues).for_each(|item| visit(*item)),
            GraphNode::Cell(item) | GraphNode::Wrapped(item) => visit(*item),
            GraphNode::Thread(Thread { status: Status::New(item) | Status::Failed(item), .. }) => visit(*item),
            GraphNode::Thread(Thread { status: Status::Suspended(frames), .. }) => {
                for frame in frames {
                    match frame {
                        Frame::Lua(call) => {
                            [&call.function]
                                .into_iter()
                                .chain(&call.registers)
                                .chain(&call.varargs)
                                .for_each(|it| visit(*it));
                        }
                        Frame::Protected(handler) => visit(*handler),
                    }
                }
            }
            GraphNode::Matches(text, pattern, _) => [text, pattern].into_iter().for_each(|item| visit(*item)),
            GraphNode::Definition(_, Some(changed)) => changed.for_each(visit),
            GraphNode::Thread(_) | GraphNode::Buffer(_) | GraphNode::Builtin(_) | GraphNode::Definition(_, None) => {}
        }
    }

    /// The same with other items. Closures and threads also hold places in code, which it leaves as they are.
    fn map<E>(&self, mut to: impl FnMut(Item) -> Result<Item, E>) -> Result<GraphNode, E> {
        let mut all = |items: &[Item]| items.iter().map(|item| to(*item)).collect::<Result<Vec<_>, E>>();
        Ok(match self {
            GraphNode::Table(Table { metatable, is_frozen, array, others }) => {
                let (metatable, array) = (all(&[*metatable])?[0], all(array)?);
                let others =
                    others.iter().map(|(key, value)| Ok((to(*key)?, to(*value)?))).collect::<Result<_, E>>()?;
                GraphNode::Table(Table { metatable, is_frozen: *is_frozen, array, others })
            }
            GraphNode::Closure(it) => {
                GraphNode::Closure(Closure { upvalues: all(&it.upvalues)?, globals: to(it.globals)?, ..*it })
            }
            GraphNode::Cell(item) => GraphNode::Cell(to(*item)?),
            GraphNode::Wrapped(item) => GraphNode::Wrapped(to(*item)?),
            GraphNode::Matches(text, pattern, offset) => GraphNode::Matches(to(*text)?, to(*pattern)?, *offset),
            GraphNode::Thread(Thread { is_task, status: Status::New(body) }) => {
                GraphNode::Thread(Thread { is_task: *is_task, status: Status::New(to(*body)?) })
            }
            GraphNode::Thread(Thread { is_task, status: Status::Failed(error) }) => {
                GraphNode::Thread(Thread { is_task: *is_task, status: Status::Failed(to(*error)?) })
            }
            GraphNode::Thread(_) | GraphNode::Buffer(_) | GraphNode::Builtin(_) | GraphNode::Definition(..) => {
                self.clone()
            }
        })
    }
}

impl Graph {
    fn node(&self, item: Item) -> Result<&GraphNode, LayoutError> {
        item.node().and_then(|place| self.nodes.get(place as usize)).ok_or(LayoutError("a reference"))
    }

    fn table(&self, item: Item) -> Option<&Table> {
        if let Ok(GraphNode::Table(table)) = self.node(item) { Some(table) } else { None }
    }

    fn text(&self, item: Item) -> Option<&[u8]> {
        if let Item::Text(place) = item { self.texts.get(place as usize).map(Vec::as_slice) } else { None }
    }

    fn push(&mut self, node: GraphNode) -> Item {
        self.nodes.push(node);
        Item::Node(self.nodes.len() as u32 - 1)
    }

    fn source_place(&mut self, source: &Arc<Source>) -> u32 {
        let known = self.sources.iter().rposition(|known| Arc::ptr_eq(known, source));
        known.unwrap_or_else(|| {
            self.sources.push(source.clone());
            self.sources.len() - 1
        }) as u32
    }
}

/// A graph that is being added to, in which each text stands once.
#[derive(Default)]
struct GraphBuilder {
    graph: Graph,
    texts: rustc_hash::FxHashMap<Vec<u8>, u32>,
}

impl GraphBuilder {
    /// Copies an item of the definitions' graph into this one. `copied` has what each of their nodes has become.
    fn copy_defined(&mut self, from: &Graph, copied: &mut rustc_hash::FxHashMap<u32, Item>, item: Item) -> Item {
        match item {
            Item::Text(_) => self.text(from.text(item).unwrap_or_default()),
            Item::Node(index) => *copied.entry(index).or_insert_with(|| match &from.nodes[index as usize] {
                builtin @ GraphNode::Builtin(_) => self.graph.push(builtin.clone()),
                _ => self.graph.push(GraphNode::Definition(index, None)),
            }),
            _ => item,
        }
    }

    fn new(graph: Graph) -> GraphBuilder {
        GraphBuilder { texts: graph.texts.iter().cloned().zip(0..).collect(), graph }
    }

    fn text(&mut self, bytes: &[u8]) -> Item {
        Item::Text(self.texts.get(bytes).copied().unwrap_or_else(|| {
            self.graph.texts.push(bytes.to_vec());
            *self.texts.entry(bytes.to_vec()).or_insert(self.graph.texts.len() as u32 - 1)
        }))
    }
}
