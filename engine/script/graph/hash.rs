//! The hash of Lua's state, read straight from the heap. It covers what a capture would hold, but for the shelf, and
//! depends neither on addresses, nor on where a table keeps its entries.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{Context, Graph, Item, Roots, Sums};
use crate::core::data::Digest;
use crate::script::order::PLAY_COUNT;
use crate::script::source;
use crate::script::vm::{self, LayoutError, Native, Value};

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

type Entry<'h> = (Value<'h>, Value<'h>);

/// How many texts' hashes are remembered. Most that are met are the names of a few fields.
const TEXTS: usize = 256;
/// The slots of a large table whose sum is remembered as one.
const RUN: usize = 1024;

/// Meets the objects in an order that depends on the state's shape alone, and knows each by its turn.
struct Walk<'c, 'h> {
    context: Context<'c>,
    roots: Roots<'h>,
    /// By identity.
    turns: FxHashMap<usize, u32>,
    queue: Vec<Value<'h>>,
    /// The entries of one table that hold an object, each after what its key goes by.
    edges: Vec<(u64, Entry<'h>)>,
    /// What play has changed in each definition that it has changed.
    changed: FxHashMap<u32, Vec<Entry<'h>>>,
    /// Each is an identity and a hash.
    texts: [(usize, u64); TEXTS],
    /// The number of the last entity that was met. A list often has the next one next.
    last_entity: usize,
    sums: &'c mut Sums,
}

/// Of the scheduler's `state`, the entities' fields, what play has changed in the definitions, and all that these reach.
pub(crate) fn hash<'h>(
    context: Context,
    roots: Roots<'h>,
    state: Value<'h>,
    sums: &mut Sums,
) -> Result<u64, LayoutError> {
    let definitions = context.definitions;
    let changed = (0..definitions.len()).filter_map(|index| Some((index as u32, definitions.changes(roots, index)?)));
    let (turns, queue, edges) = Default::default();
    let mut walk = Walk {
        context,
        roots,
        turns,
        queue,
        edges,
        changed: changed.collect(),
        texts: [(0, 0); TEXTS],
        last_entity: 0,
        sums,
    };
    let mut digest = walk.value(Digest(roots.numbers.item(PLAY_COUNT).number().unwrap_or_default() as u64), state);
    digest = walk.entities(digest);
    let mut changed = Vec::from_iter(walk.changed.keys().map(|index| definitions.object(roots, *index as usize)));
    changed.sort_by_cached_key(|object| walk.name(*object).0);
    digest = changed.into_iter().fold(digest, |digest, object| walk.value(digest, object));
    let mut turn = 0;
    while let Some(&object) = walk.queue.get(turn) {
        digest = digest.word(walk.object(object)?.0);
        turn += 1;
    }
    Ok(digest.0)
}

impl<'h> Walk<'_, 'h> {
    /// `None` for an object.
    #[inline(always)]
    fn plain(&mut self, digest: Digest, value: Value<'h>) -> Option<Digest> {
        let of_kind = |kind: u64| Digest(digest.0.wrapping_add(kind.wrapping_mul(0x9e37_79b9_7f4a_7c15)));
        Some(match value {
            Value::Vector(vector) => of_kind(1).floats(vector),
            Value::Number(number) => of_kind(2).number(number),
            Value::Text(text) => of_kind(3).word(self.text(text)),
            Value::Bool(flag) => of_kind(4).word(flag.into()),
            Value::Nil | Value::Foreign => of_kind(5).word(0),
            Value::Cursor(place) => of_kind(6).word(place.into()),
            Value::Table(table) => of_kind(7).word(self.entity(table)?),
            _ => return None,
        })
    }

    #[inline(always)]
    fn text(&mut self, text: vm::Text<'h>) -> u64 {
        let known = &mut self.texts[text.identity() / 8 % TEXTS];
        if known.0 != text.identity() {
            *known = (text.identity(), Digest::default().bytes(text.bytes()).0);
        }
        known.1
    }

    /// Its number, if it is an entity's.
    #[inline(always)]
    fn entity(&mut self, table: vm::Table<'h>) -> Option<u64> {
        let Roots { living, ids, entity_meta, .. } = self.roots;
        if matches!(living.in_array(self.last_entity), Value::Table(next) if next == table) {
            self.last_entity += 1;
            return Some(self.last_entity as u64);
        }
        let is_entity = table.metatable() == Some(entity_meta);
        let id = is_entity.then(|| ids.get(Value::Table(table)).number().unwrap_or_default() as u64)?;
        self.last_entity = id as usize;
        Some(id)
    }

    fn value(&mut self, digest: Digest, value: Value<'h>) -> Digest {
        if let Some(digest) = self.plain(digest, value) {
            return digest;
        }
        let turn = self.turns.entry(value.identity().unwrap_or_default()).or_insert_with(|| {
            self.queue.push(value);
            self.queue.len() as u32
        });
        digest.word(Digest(8).word((*turn).into()).0)
    }

    fn values(&mut self, digest: Digest, values: impl IntoIterator<Item = Value<'h>>) -> Digest {
        values.into_iter().fold(digest, |digest, value| self.value(digest, value))
    }

    /// What tells an object from all others wherever it is met, if anything does.
    fn name(&self, object: Value<'h>) -> Digest {
        let identity = object.identity().unwrap_or_default();
        let number = || self.roots.numbers.get(object).number().unwrap_or_default() as u64;
        match (self.context.definitions.index_of(identity), self.context.builtins.get(&identity)) {
            // An odd number was given as the files loaded.
            (Some(index), _) => Digest(self.context.definitions.places[index as usize].digest)
                .word(Some(number()).filter(|number| number % 2 == 0).unwrap_or_default()),
            (_, Some(name)) => Digest::default().bytes(name.as_bytes()),
            _ => Digest::default().word(number()),
        }
    }

    /// What an entry adds to its table's sum, in which order does not matter. One that holds an object goes in `edges`.
    #[inline(always)]
    fn entry(&mut self, key: Value<'h>, value: Value<'h>) -> u64 {
        let named = match key {
            Value::Text(name) => Some(Digest(self.text(name))),
            _ => self.plain(Digest::default(), key),
        };
        if let Some(named) = named
            && let Some(digest) = self.plain(named, value)
        {
            return digest.0;
        }
        self.add_edge(named, key, value)
    }

    #[inline(never)]
    fn add_edge(&mut self, named: Option<Digest>, key: Value<'h>, value: Value<'h>) -> u64 {
        self.edges.push((named.unwrap_or_else(|| self.name(key)).0, (key, value)));
        0
    }

    fn sum(&mut self, table: vm::Table<'h>, slots: Range<usize>) -> u64 {
        let mut sum = 0u64;
        table.visit(
            slots,
            #[inline(always)]
            |key, value| sum = sum.wrapping_add(self.entry(key, value)),
        );
        sum
    }

    fn table_sum(&mut self, table: vm::Table<'h>) -> u64 {
        if table.slots().len() < RUN {
            return self.sum(table, table.slots());
        }
        let sums = table.runs(RUN).map(|(slots, addresses)| {
            let run = (addresses.start, slots.start);
            self.sums.get(run).unwrap_or_else(|| {
                let (edges, reading) = (self.edges.len(), self.sums.reading(addresses));
                let sum = self.sum(table, slots);
                if self.edges.len() == edges {
                    self.sums.put(run, sum, reading);
                }
                sum
            })
        });
        sums.fold(0, u64::wrapping_add)
    }

    /// Ends a table: mixes in its sum, and then its `edges`.
    fn with_edges(&mut self, digest: Digest, sum: u64) -> Digest {
        let mut edges = std::mem::take(&mut self.edges);
        edges.sort_unstable_by_key(|(named, _)| *named);
        let digest = edges.drain(..).fold(digest.word(sum), |digest, (_, (key, it))| self.values(digest, [key, it]));
        self.edges = edges;
        digest
    }

    /// An entity's position is the world's to hash.
    #[inline(always)]
    fn fields(&mut self, entity: vm::Table<'h>, position: vm::Text<'h>) -> u64 {
        let mut sum = 0u64;
        entity.visit(
            entity.slots(),
            #[inline(always)]
            |key, value| {
                if !matches!(key, Value::Text(name) if name == position) {
                    sum = sum.wrapping_add(self.entry(key, value));
                }
            },
        );
        sum
    }

    /// An entity with no fields counts as one with no table.
    fn entities(&mut self, digest: Digest) -> Digest {
        let (living, mut total, mut holders) = (self.roots.living, 0u64, Vec::new());
        let Value::Text(position) = self.roots.heap.text(b"position") else { return digest };
        for (slots, addresses) in living.runs(RUN) {
            let run = (addresses.start, slots.start);
            total = total.wrapping_add(self.sums.get(run).unwrap_or_else(|| {
                let (mut sum, count, mut reading) = (0u64, holders.len(), self.sums.reading(addresses));
                living.visit(
                    slots,
                    #[inline(always)]
                    |id, table| {
                        let (Value::Number(id), Value::Table(table)) = (id, table) else { return };
                        if reading.is_worth_it() {
                            self.sums.note(&mut reading, table.addresses());
                        }
                        let fields = self.fields(table, position);
                        if !self.edges.is_empty() {
                            self.edges.clear();
                            holders.push((id as u64, table));
                        } else if fields != 0 {
                            sum = sum.wrapping_add(Digest(id.to_bits()).word(fields).0);
                        }
                    },
                );
                if holders.len() == count {
                    self.sums.put(run, sum, reading);
                }
                sum
            }));
        }
        holders.sort_unstable_by_key(|(id, _)| *id);
        holders.into_iter().fold(digest.word(total), |digest, (id, table)| {
            let sum = self.fields(table, position);
            self.with_edges(digest.word(id), sum)
        })
    }

    fn object(&mut self, object: Value<'h>) -> Result<Digest, LayoutError> {
        let (identity, digest) = (object.identity().unwrap_or_default(), self.name(object));
        let changes = match self.context.definitions.index_of(identity).map(|index| self.changed.remove(&index)) {
            Some(None) => return Ok(digest),
            None if self.context.builtins.contains_key(&identity) => return Ok(digest),
            changes => changes.flatten(),
        };
        Ok(match object {
            Value::Table(table) => {
                let metatable = table.metatable().map_or(Value::Nil, Value::Table);
                let digest = self.value(digest.word(table.is_frozen().into()), metatable);
                let sum = match changes {
                    Some(changes) => {
                        changes.into_iter().map(|(key, it)| self.entry(key, it)).fold(0, u64::wrapping_add)
                    }
                    None => self.table_sum(table),
                };
                self.with_edges(digest, sum)
            }
            Value::Buffer(buffer) => digest.word(2).bytes(&buffer.to_vec()),
            Value::Cell(cell) => self.value(digest.word(3), cell.get()),
            Value::Thread(thread) => self.thread(digest.word(4), thread)?,
            Value::Function(function) => self.function(digest.word(5), function)?,
            _ => return Err(LayoutError("a value")),
        })
    }

    fn function(&mut self, digest: Digest, function: vm::Function<'h>) -> Result<Digest, LayoutError> {
        Ok(match (source::locate(self.context.sources, function), function.native()) {
            (Some((source, place)), _) => {
                let digest = digest.bytes(source.text.key.as_bytes()).word(place as u64);
                self.values(digest, [Value::Table(function.globals())].into_iter().chain(function.upvalues()))
            }
            (_, Some(Native::Matches { text, pattern, offset })) => {
                self.values(digest.word(offset.into()), [text, pattern].map(Value::Text))
            }
            (_, Some(Native::Wrapped(thread))) => self.value(digest, Value::Thread(thread)),
            // `utf8.codes` makes its function anew each time, and a load gives the engine's own in its place.
            _ => {
                let name = function.c_identity().and_then(|code| self.context.builtins.get(&code));
                Digest::default().bytes(name.ok_or(LayoutError("a function of the engine's"))?.as_bytes())
            }
        })
    }

    fn thread(&mut self, digest: Digest, thread: vm::Thread<'h>) -> Result<Digest, LayoutError> {
        let frames = match thread.status() {
            vm::Status::Suspended(frames) => frames,
            vm::Status::New(body) => return Ok(self.value(digest, Value::Function(body))),
            vm::Status::Failed(error) => return Ok(self.value(digest.word(1), error)),
            // Only a script that asks for the hash meets one that is active.
            vm::Status::Finished | vm::Status::Active => return Ok(digest),
        };
        frames.into_iter().try_fold(digest, |digest, frame| match frame {
            vm::Frame::Protected(handler) => Ok(self.value(digest, handler.map_or(Value::Nil, Value::Function))),
            vm::Frame::Lua(frame) => {
                let (source, place) =
                    source::locate(self.context.sources, frame.function).ok_or(LayoutError("a call"))?;
                let site = source.code(place)?.site(frame.pc).ok_or(LayoutError("a call's place"))?;
                let registers = site.kept.iter().map(|register| frame.registers[usize::from(*register)]);
                let held = [Value::Function(frame.function)].into_iter().chain(registers);
                Ok(self.values(digest.word(site.pc.into()), held.chain(frame.varargs.iter().copied())))
            }
        })
    }
}
