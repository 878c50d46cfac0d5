//! The Lua part of a save, taken apart so that any entry of any table can be changed and the rest still read.

use crate::generate::Random;
use crate::mutate::NUMBERS;

#[derive(Clone, Debug, PartialEq)]
pub enum Item {
    /// A flag, number, vector or entity, as it is written.
    Plain(Vec<u8>),
    /// A text or buffer: its form, and its bytes.
    Bytes(u8, Vec<u8>),
    /// By its place in [`Graph::tables`].
    Table(usize),
}

type Entries = Vec<(Item, Item)>;

#[derive(Default)]
pub struct Table {
    is_frozen: bool,
    pub length: u64,
    tag: Vec<u8>,
    pub entries: Entries,
}

#[derive(Default)]
pub struct Graph {
    entities: Vec<(u64, Entries)>,
    pub tables: Vec<Table>,
    /// The second follows it.
    first_root: usize,
}

const END: u8 = 0;
const NUMBER: u8 = 3;
const WHOLE: u8 = 4;
const VECTOR: u8 = 5;
const ENTITY: u8 = 6;
const TEXT: u8 = 7;
const BUFFER: u8 = 8;
const TABLE: u8 = 9;
const SEEN: u8 = 10;

/// Postcard writes whole numbers and lists of bytes as the graph does.
fn written(value: &(impl serde::Serialize + ?Sized)) -> Vec<u8> {
    postcard::to_stdvec(value).unwrap()
}

impl Item {
    pub fn text(text: &str) -> Item {
        Item::Bytes(TEXT, text.into())
    }

    pub fn number(number: f64) -> Item {
        Item::Plain(written(&(NUMBER, number)))
    }
}

struct Reader<'a> {
    rest: &'a [u8],
    seen: Vec<Item>,
    graph: Graph,
}

impl Reader<'_> {
    fn take<T: serde::de::DeserializeOwned>(&mut self) -> T {
        let (value, rest) = postcard::take_from_bytes(self.rest).unwrap();
        self.rest = rest;
        value
    }

    fn item(&mut self) -> Option<Item> {
        let form = self.take();
        let item = match form {
            END => return None,
            SEEN => return Some(self.take()).map(|number: usize| self.seen[number].clone()),
            NUMBER => return Some(Item::number(self.take())),
            WHOLE | ENTITY => return Some(Item::Plain(written(&(form, self.take::<u64>())))),
            VECTOR => return Some(Item::Plain(written(&(form, self.take::<[f32; 3]>())))),
            TEXT | BUFFER => Item::Bytes(form, self.take()),
            TABLE => {
                let (is_frozen, length, tag) = self.take();
                self.graph.tables.push(Table { is_frozen, length, tag, entries: Vec::new() });
                Item::Table(self.graph.tables.len() - 1)
            }
            _ => return Some(Item::Plain(vec![form])),
        };
        self.seen.push(item.clone());
        Some(item)
    }

    fn entries(&mut self) -> Entries {
        std::iter::from_fn(|| self.item().map(|key| (key, self.item().unwrap()))).collect()
    }
}

#[derive(Default)]
struct Writer {
    bytes: Vec<u8>,
    /// `None` for a text or buffer, which is written out each time.
    seen: Vec<Option<usize>>,
}

impl Writer {
    fn item(&mut self, graph: &Graph, item: &Item) {
        let bytes = match item {
            Item::Plain(bytes) => bytes.clone(),
            Item::Bytes(form, bytes) => {
                self.seen.push(None);
                written(&(form, bytes))
            }
            Item::Table(index) if let Some(at) = self.seen.iter().position(|seen| *seen == Some(*index)) => {
                written(&(SEEN, at))
            }
            Item::Table(index) => {
                self.seen.push(Some(*index));
                let Table { is_frozen, length, tag, .. } = &graph.tables[*index];
                written(&(TABLE, is_frozen, length, tag))
            }
        };
        self.bytes.extend(bytes);
    }

    fn entries(&mut self, graph: &Graph, entries: &Entries) {
        entries.iter().flat_map(|(key, value)| [key, value]).for_each(|item| self.item(graph, item));
        self.bytes.push(END);
    }
}

impl Graph {
    pub fn read(bytes: &[u8]) -> Graph {
        let mut reader = Reader { rest: bytes, seen: Vec::new(), graph: Graph::default() };
        while let id @ 1.. = reader.take() {
            reader.take::<u8>();
            let entries = reader.entries();
            reader.graph.entities.push((id, entries));
        }
        let first_root = reader.graph.tables.len();
        reader.item().and(reader.item()).unwrap();
        let mut next = 0;
        while next < reader.graph.tables.len() {
            reader.graph.tables[next].entries = reader.entries();
            next += 1;
        }
        Graph { first_root, ..reader.graph }
    }

    pub fn write(&self) -> Vec<u8> {
        let mut writer = Writer::default();
        for (id, entries) in &self.entities {
            writer.bytes.extend(written(&(id, 0u8)));
            writer.entries(self, entries);
        }
        writer.bytes.push(0);
        (self.first_root..self.first_root + 2).for_each(|root| writer.item(self, &Item::Table(root)));
        let mut next = 0;
        while let Some(&seen) = writer.seen.get(next) {
            seen.into_iter().for_each(|index| writer.entries(self, &self.tables[index].entries));
            next += 1;
        }
        writer.bytes
    }

    /// The place of the first table that has this key.
    pub fn with_key(&self, key: &str) -> usize {
        self.tables.iter().position(|table| table.entries.iter().any(|(other, _)| *other == Item::text(key))).unwrap()
    }

    /// Returns what it changed.
    pub fn mutate(&mut self, random: &mut Random) -> String {
        let all: Entries = self.tables.iter().flat_map(|table| table.entries.clone()).collect();
        let (some_key, some_value) = random.pick(&all);
        let index = random.below(self.tables.len());
        let lists = self.entities.iter_mut().map(|(_, entries)| entries);
        let lists = lists.chain(self.tables.iter_mut().map(|table| &mut table.entries));
        let form = random.below(12);
        if form == 0 {
            let table = &mut self.tables[index];
            (table.is_frozen, table.length) = (random.one_in(2), random.pick(&crate::mutate::COUNTS));
            table.tag = random.pick(&["", "task", "part"]).into();
            return format!("table {index} made frozen, long or tagged");
        } else if form <= 2 {
            let entries = random.choose(lists).unwrap();
            if form == 1 {
                random.disorder(entries)
            } else {
                entries.push((some_key, some_value))
            }
            return format!("entries now {}", Vec::from_iter(entries.iter().map(|(key, _)| key.to_string())).join(" "));
        }
        let (key, value) = random.choose(lists.flatten()).unwrap();
        // What the same key holds elsewhere has the right shape, and so gets furthest.
        let alike: Entries = all.into_iter().filter(|(other, _)| other == key).collect();
        match form {
            3 => *key = some_key,
            4 => *value = some_value,
            5 | 6 => *value = Item::number(random.pick(&NUMBERS)),
            7 => *value = Item::Plain(written(&(ENTITY, random.entity()))),
            8 => *value = Item::text(&random.word()),
            9..=10 if !alike.is_empty() => *value = random.pick(&alike).1,
            _ => *value = Item::Table(index),
        }
        format!("{key} = {value}")
    }
}

impl std::fmt::Display for Item {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Item::Bytes(_, bytes) => write!(out, "{}", bytes.escape_ascii()),
            other => write!(out, "{other:?}"),
        }
    }
}
