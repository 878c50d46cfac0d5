//! The Lua part of a save, written out again so that any value in it can be changed and the rest still read.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::generate::Random;
use crate::mutate::{COUNTS, NUMBERS};

const MAGIC: [u8; 2] = [0, 255];

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Item {
    Nil,
    Bool(bool),
    Number(f64),
    Vector([f32; 3]),
    Entity(u64),
    Text(u32),
    Node(u32),
    Cursor(u32),
}

type Entries = Vec<(Item, Item)>;

#[derive(Clone, Serialize, Deserialize)]
pub enum Node {
    Table(Table),
    Buffer(Vec<u8>),
    /// Its source and function, its globals and its upvalues.
    Closure([u32; 2], Item, Vec<Item>),
    Cell(Item),
    Thread(bool, Status),
    Matches(Item, Item, u32),
    Wrapped(Item),
    Builtin(String),
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Table {
    metatable: Item,
    is_frozen: bool,
    array: Vec<Item>,
    pub others: Entries,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Status {
    New(Item),
    Suspended(Vec<Frame>),
    Finished,
    Failed(Item),
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Frame {
    Lua { function: Item, pc: u32, registers: Vec<Item>, varargs: Vec<Item>, cells: Vec<(u8, Item)> },
    Protected(Item),
}

#[derive(Clone, Serialize, Deserialize)]
enum Step {
    File(String, Vec<(String, u64)>),
    Shared,
    Module,
    Globals,
    Local(String),
    Field(Vec<u8>),
    Key(Item),
    Member([u32; 3], [u64; 2]),
    Metatable,
    Upvalue(String, u64),
    Inside(u32),
}

#[derive(Clone, Serialize, Deserialize)]
enum Slot {
    Variable(u8),
    Loop(u8, bool, u8),
    Temporary(u8),
}

/// The digest of its code, its upvalues, and its waits with their slots.
#[derive(Serialize, Deserialize)]
pub struct Function(pub u64, Vec<String>, BTreeMap<u32, Wait>);
type Wait = (u32, Vec<(Slot, u8, u8)>);

#[derive(Serialize, Deserialize)]
pub struct Source {
    pub key: String,
    pub chunk: String,
    kind: u32,
    pub text: String,
    was_current: bool,
    pub functions: BTreeMap<u32, Function>,
}

#[derive(Serialize, Deserialize)]
pub struct Graph {
    texts: Vec<Vec<u8>>,
    pub nodes: Vec<Node>,
    entities: Vec<(u64, Entries)>,
    roots: Vec<Item>,
    numbers: Vec<(u32, u64)>,
    last_number: u64,
    names: Vec<(Option<u32>, Step)>,
    /// Each one's name and kind, its copy and baseline, and its length.
    shelf: Vec<([u32; 2], [Item; 2], u32)>,
    pub sources: Vec<Source>,
}

impl Node {
    fn items(&mut self) -> Vec<&mut Item> {
        match self {
            Node::Table(Table { metatable, array, others, .. }) => array
                .iter_mut()
                .chain(others.iter_mut().flat_map(|(key, value)| [key, value]))
                .chain([metatable])
                .collect(),
            Node::Closure(_, globals, upvalues) => upvalues.iter_mut().chain([globals]).collect(),
            Node::Cell(item) | Node::Wrapped(item) | Node::Thread(_, Status::New(item) | Status::Failed(item)) => {
                vec![item]
            }
            Node::Matches(text, pattern, _) => vec![text, pattern],
            Node::Thread(_, Status::Suspended(frames)) => Vec::from_iter(frames.iter_mut().flat_map(|frame| {
                match frame {
                    Frame::Lua { function, registers, varargs, cells, .. } => registers
                        .iter_mut()
                        .chain(varargs)
                        .chain(cells.iter_mut().map(|it| &mut it.1))
                        .chain([function])
                        .collect(),
                    Frame::Protected(handler) => vec![handler],
                }
            })),
            _ => Vec::new(),
        }
    }
}

impl Graph {
    pub fn read(bytes: &[u8]) -> Graph {
        postcard::from_bytes(bytes.strip_prefix(&MAGIC).unwrap()).unwrap()
    }

    pub fn write(&self) -> Vec<u8> {
        postcard::to_extend(self, MAGIC.to_vec()).unwrap()
    }

    pub fn text(&mut self, text: &str) -> Item {
        self.texts.push(text.into());
        Item::Text(self.texts.len() as u32 - 1)
    }

    pub fn table(&mut self, place: u32) -> &mut Table {
        let Node::Table(table) = &mut self.nodes[place as usize] else { panic!("node {place} is no table") };
        table
    }

    /// The place of the first table that has this key.
    pub fn with_key(&self, key: &str) -> u32 {
        let is_it =
            |(other, _): &(Item, Item)| matches!(other, Item::Text(it) if self.texts[*it as usize] == key.as_bytes());
        self.nodes.iter().position(|node| matches!(node, Node::Table(table) if table.others.iter().any(is_it))).unwrap()
            as u32
    }

    fn any_item(&mut self, random: &mut Random) -> Item {
        match random.below(9) {
            0 => Item::Number(random.pick(&NUMBERS)),
            1 => Item::Entity(random.entity().0),
            2 => self.text(&random.word()),
            3 => random.pick(&[
                Item::Nil,
                Item::Bool(false),
                Item::Cursor(1),
                Item::Cursor(u32::MAX),
                Item::Text(u32::MAX),
            ]),
            4 => Item::Text(random.below(self.texts.len()) as u32),
            _ => Item::Node(random.below(self.nodes.len() + 1) as u32),
        }
    }

    fn mutate_frames(&mut self, random: &mut Random, item: Item) -> Option<()> {
        let suspended = self
            .nodes
            .iter_mut()
            .filter_map(|it| if let Node::Thread(_, Status::Suspended(it)) = it { Some(it) } else { None });
        let frames = random.choose(suspended)?;
        match (random.below(6), random.choose(frames.iter_mut())?) {
            (0, Frame::Lua { pc, .. }) => *pc = random.below(120) as u32,
            (1, Frame::Lua { cells, .. }) => {
                cells.push((random.below(12) as u8, cells.first().map_or(item, |it| it.1)))
            }
            (2, Frame::Lua { varargs, .. }) => varargs.push(item),
            (3 | 4, Frame::Lua { registers, .. }) => *random.choose(registers)? = item,
            _ => random.disorder(frames),
        }
        Some(())
    }

    fn mutate_shelf(&mut self, random: &mut Random, item: Item) -> Option<()> {
        let (steps, count) = (Vec::from_iter(self.names.iter().map(|(_, step)| step.clone())), self.names.len());
        let ((numbers, copies, length), name) = (random.choose(&mut self.shelf)?, random.choose(&mut self.names)?);
        match random.below(6) {
            0 => *random.choose(numbers)? = random.below(count + 1) as u32,
            1 => *random.choose(copies)? = item,
            2 => *length = random.pick(&COUNTS) as u32,
            3 => name.0 = Some(random.below(count + 1) as u32),
            4 => {
                name.1 =
                    random.pick(&[Step::Metatable, Step::Globals, Step::Inside(0), Step::Member([0, 0, 1], [0; 2])])
            }
            _ => name.1 = random.pick(&steps),
        }
        Some(())
    }

    /// Returns what it changed.
    pub fn mutate(&mut self, random: &mut Random) -> String {
        let (item, place, form) = (self.any_item(random), random.below(self.nodes.len()), random.below(14));
        match form {
            0..=2 => _ = self.mutate_frames(random, item),
            3 | 4 => _ = self.mutate_shelf(random, item),
            5 => self.nodes[place] = random.pick(&self.nodes),
            6 => match &mut self.nodes[place] {
                Node::Table(table) if random.one_in(2) => table.is_frozen = true,
                Node::Table(table) => random.disorder(&mut table.others),
                Node::Closure([_, function], ..) => *function = random.below(12) as u32,
                Node::Thread(is_task, _) => *is_task ^= true,
                Node::Matches(.., offset) => *offset = random.pick(&COUNTS) as u32,
                _ => self.numbers.push((place as u32, random.pick(&COUNTS))),
            },
            7 => random
                .choose(&mut self.sources)
                .into_iter()
                .for_each(|it| it.text = random.mutate_text(&it.text, &["wait()", "1"])),
            _ => {
                let fields = self.entities.iter_mut().flat_map(|(_, fields)| fields).map(|(_, value)| value);
                *random
                    .choose(self.nodes.iter_mut().flat_map(Node::items).chain(fields).chain(&mut self.roots))
                    .unwrap() = item;
            }
        }
        format!("change {form}, with {item:?} and node {place}")
    }
}
