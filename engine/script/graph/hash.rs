//! The hash of Lua's state, read straight from the heap. It covers what a capture would hold, but for the shelf, and
//! depends neither on addresses, nor on where a table keeps its entries.

use rustc_hash::FxHashMap;

use super::{Context, Graph, Item, Roots};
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
}

/// Of the scheduler's `state`, the entities' fields, what play has changed in the definitions, and all that these reach.
pub(crate) fn hash<'h>(context: Context, roots: Roots<'h>, state: Value<'h>) -> Result<u64, LayoutError> {
    let definitions = context.definitions;
    let changed = (0..definitions.len()).filter_map(|index| Some((index as u32, definitions.changes(roots, index)?)));
    let (turns, queue, edges) = Default::default();
    let mut walk = Walk { context, roots, turns, queue, edges, changed: changed.collect(), texts: [(0, 0); TEXTS] };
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
    /// One word for a value, unless it is an object. Each kind starts from a number of its own.
    #[inline(always)]
    fn plain(&mut self, value: Value<'h>) -> Option<u64> {
        Some(match value {
            Value::Nil | Value::Foreign => 0,
            Value::Bool(flag) => 1 + u64::from(flag),
            Value::Number(number) => Digest(3).number(number).0,
            Value::Vector(vector) => Digest(4).vector(vector.into()).0,
            Value::Cursor(place) => Digest(5).word(place.into()).0,
            Value::Text(text) => {
                let known = &mut self.texts[text.identity() / 8 % TEXTS];
                if known.0 != text.identity() {
                    *known = (text.identity(), Digest(6).bytes(text.bytes()).0);
                }
                known.1
            }
            Value::Table(table) if table.metatable() == Some(self.roots.entity_meta) => {
                Digest(7).word(self.roots.ids.get(value).number().unwrap_or_default() as u64).0
            }
            _ => return None,
        })
    }

    fn value(&mut self, digest: Digest, value: Value<'h>) -> Digest {
        if let Some(word) = self.plain(value) {
            return digest.word(word);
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

    /// The sum over the entries that hold no object, whose order does not matter. The rest are left in `edges`.
    #[inline(always)]
    fn sum(&mut self, entries: impl Iterator<Item = Entry<'h>>) -> u64 {
        entries.fold(0, |sum, (key, value)| match (self.plain(key), self.plain(value)) {
            (Some(key), Some(value)) => sum.wrapping_add(Digest(key).word(value).0),
            (named, _) => {
                self.edges.push((named.unwrap_or_else(|| self.name(key).0), (key, value)));
                sum
            }
        })
    }

    fn entries(&mut self, digest: Digest, entries: impl Iterator<Item = Entry<'h>>) -> Digest {
        let digest = digest.word(self.sum(entries));
        let mut edges = std::mem::take(&mut self.edges);
        edges.sort_unstable_by_key(|(named, _)| *named);
        let digest = edges.drain(..).fold(digest, |digest, (_, (key, value))| self.values(digest, [key, value]));
        self.edges = edges;
        digest
    }

    /// An entity with no fields counts as one with no table, and its position is the world's to hash.
    fn entities(&mut self, digest: Digest) -> Digest {
        let Value::Text(position) = self.roots.heap.text(b"position") else { return digest };
        let is_field = |(key, _): &Entry<'h>| !matches!(key, Value::Text(name) if *name == position);
        let (mut total, mut holders) = (0u64, Vec::new());
        self.roots.living.entries().for_each(|(id, table)| {
            let (Some(id), Some(table)) = (id.number(), table.table()) else { return };
            let sum = self.sum(table.entries().filter(is_field));
            if !self.edges.is_empty() {
                self.edges.clear();
                holders.push((id as u64, table));
            } else if sum != 0 {
                total = total.wrapping_add(Digest(id as u64).word(sum).0);
            }
        });
        holders.sort_unstable_by_key(|(id, _)| *id);
        let add = |digest: Digest, (id, table): (u64, vm::Table<'h>)| {
            self.entries(digest.word(id), table.entries().filter(is_field))
        };
        holders.into_iter().fold(digest.word(total), add)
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
                match changes {
                    Some(changes) => self.entries(digest, changes.into_iter()),
                    None => self.entries(digest, table.entries()),
                }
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
