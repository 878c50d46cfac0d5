//! Reads Lua's state into a graph.

use rustc_hash::FxHashMap;

use super::{Call, Closure, Definitions, Entries, Frame, Graph, GraphNode, Item, Shelf, Status, Table, Thread};
use crate::script::order::PLAY_COUNT;
use crate::script::source::{self, SourceMap};
use crate::script::vm::{self, Heap, LayoutError, Native, Value};

/// What the engine knows of the VM, outside it.
#[derive(Clone, Copy)]
pub(crate) struct Context<'c> {
    pub sources: &'c SourceMap,
    /// The names of the engine's own values, by identity.
    pub builtins: &'c FxHashMap<usize, String>,
    pub definitions: &'c Definitions,
    /// Without its nodes, which are in [`Roots::shelved`].
    pub shelf: &'c Shelf,
}

/// The engine's own tables, which are the first arguments of a session.
#[derive(Clone, Copy)]
pub(crate) struct Roots<'h> {
    pub heap: Heap<'h>,
    /// Each entity's number by its table, and the living ones' tables by number.
    pub ids: vm::Table<'h>,
    pub living: vm::Table<'h>,
    pub entity_meta: vm::Table<'h>,
    /// See `order`.
    pub numbers: vm::Table<'h>,
    /// By name.
    pub builtins: vm::Table<'h>,
    /// By the `id` of their source.
    pub chunks: vm::Table<'h>,
    /// The node and the baseline of each entry of the shelf.
    pub shelved: vm::Table<'h>,
    /// The nodes of the definitions' graph, and then its texts.
    pub definitions: vm::Table<'h>,
}

impl<'h> Roots<'h> {
    pub(crate) const COUNT: usize = 8;

    pub(crate) fn of(call: vm::Call<'h>) -> Result<Roots<'h>, LayoutError> {
        let [ids, living, entity_meta, numbers, builtins, chunks, shelved, definitions] =
            std::array::from_fn(|index| call.table(index));
        let (ids, living, entity_meta, numbers) = (ids?, living?, entity_meta?, numbers?);
        let (builtins, chunks, shelved, definitions) = (builtins?, chunks?, shelved?, definitions?);
        Ok(Roots { heap: call.heap, ids, living, entity_meta, numbers, builtins, chunks, shelved, definitions })
    }
}

pub(crate) struct Capture<'c, 'h> {
    context: Context<'c>,
    roots: Roots<'h>,
    pub graph: Graph,
    /// What each node and each text was read from.
    pub objects: Vec<Value<'h>>,
    pub texts: Vec<Value<'h>>,
    places: FxHashMap<usize, u32>,
    /// The nodes that are yet to be read.
    pending: Vec<u32>,
    /// The cells of each call, by thread and depth. Only those that some closure reaches are kept.
    open_cells: Vec<(usize, usize, Cells<'h>)>,
}

/// By register.
type Cells<'h> = Vec<(u8, vm::Cell<'h>)>;

/// The entities' fields, what play has changed in the definitions, the shelf, and all that these and `roots` reach.
pub(crate) fn capture<'c, 'h>(
    context: Context<'c>,
    roots: Roots<'h>,
    of: &[Value<'h>],
) -> Result<Capture<'c, 'h>, LayoutError> {
    let mut capture = Capture::new(context, roots);
    let mut living =
        Vec::from_iter(roots.living.entries().filter_map(|(id, it)| Some((id.number()? as u64, it.table()?))));
    living.sort_unstable_by_key(|(id, _)| *id);
    for (id, table) in living {
        // Its position is the world's to keep.
        let fields = table.entries().filter(|(key, _)| !matches!(key, Value::Text(it) if it.bytes() == b"position"));
        let fields = capture.entries(fields);
        capture.graph.entities.extend((!fields.is_empty()).then_some((id, fields)));
    }
    for index in 0..context.definitions.len() {
        let Some(changes) = context.definitions.changes(roots, index) else { continue };
        let object = context.definitions.object(roots, index);
        let changed = match object {
            Value::Table(table) => capture.table(table, Vec::new(), changes.into_iter()),
            _ => capture.read(object)?,
        };
        let place = capture.item(object).node().ok_or(LayoutError("a definition"))?;
        capture.graph.nodes[place as usize] = GraphNode::Definition(index as u32, Some(Box::new(changed)));
    }
    capture.graph.shelf = context.shelf.clone();
    for place in 0..context.shelf.entries.len() {
        let [node, baseline] = [0, 1].map(|part| capture.item(roots.shelved.item(2 * place + part).unboxed()));
        (capture.graph.shelf.entries[place].node, capture.graph.shelf.entries[place].baseline) = (node, baseline);
    }
    capture.finish(of)
}

/// Whether the state that scripts hold, or any of `values`, reaches a key of `set`.
pub(crate) fn reaches_any<'h>(
    context: Context,
    roots: Roots<'h>,
    values: Value<'h>,
    set: vm::Table<'h>,
) -> Result<bool, LayoutError> {
    Ok(capture(context, roots, &[values])?.objects.iter().any(|object| !set.get(*object).is_nil()))
}

/// Roughly the bytes that these values hold, without entities and definitions. It stops counting at `enough`.
pub(crate) fn weight<'h>(
    context: Context,
    roots: Roots<'h>,
    values: &[Value<'h>],
    enough: usize,
) -> Result<usize, LayoutError> {
    let mut capture = Capture::new(context, roots);
    let (mut total, mut texts) = (16 * capture.items(values.iter().copied()).len(), 0);
    loop {
        total += capture.graph.texts[texts..].iter().map(Vec::len).sum::<usize>();
        texts = capture.graph.texts.len();
        let Some(place) = capture.pending.pop().filter(|_| total < enough) else { return Ok(total) };
        match capture.objects[place as usize] {
            Value::Table(table) if 16 * table.capacity() >= enough => total += enough,
            object => match capture.read(object)? {
                GraphNode::Buffer(bytes) => total += bytes.len(),
                node => node.for_each(&mut |_| total += 16),
            },
        }
    }
}

impl<'c, 'h> Capture<'c, 'h> {
    pub(crate) fn new(context: Context<'c>, roots: Roots<'h>) -> Capture<'c, 'h> {
        let (graph, objects, texts, places, pending, open_cells) = Default::default();
        Capture { context, roots, graph, objects, texts, places, pending, open_cells }
    }

    /// Reads all that has been met so far, and all that `roots` reach.
    pub(crate) fn finish(mut self, roots: &[Value<'h>]) -> Result<Self, LayoutError> {
        self.graph.roots = roots.iter().map(|root| self.item(*root)).collect();
        while let Some(place) = self.pending.pop() {
            self.graph.nodes[place as usize] = self.read(self.objects[place as usize])?;
        }
        self.link_cells();
        for (object, number) in self.roots.numbers.others() {
            let (Some(identity), Some(number)) = (object.identity(), number.number().map(|it| it as u64)) else {
                continue;
            };
            let is_kept = match self.context.definitions.index_of(identity) {
                Some(_) => number % 2 == 0,
                None => self.places.contains_key(&identity) && !self.context.builtins.contains_key(&identity),
            };
            if let Some(place) = is_kept.then(|| self.item(object).node()).flatten() {
                self.graph.numbers.push((place, number));
            }
        }
        self.graph.numbers.sort_unstable_by_key(|(_, number)| *number);
        self.graph.last_number = self.roots.numbers.item(PLAY_COUNT).number().unwrap_or_default() as u64;
        Ok(self)
    }

    fn link_cells(&mut self) {
        for (thread, depth, cells) in std::mem::take(&mut self.open_cells) {
            let met = |(register, cell): (u8, vm::Cell<'h>)| {
                let identity = Value::Cell(cell).identity()?;
                let is_met =
                    self.places.contains_key(&identity) || self.context.definitions.index_of(identity).is_some();
                is_met.then(|| (register, self.item(Value::Cell(cell))))
            };
            let cells = Vec::from_iter(cells.into_iter().filter_map(met));
            let node = match &mut self.graph.nodes[self.places[&thread] as usize] {
                GraphNode::Definition(_, Some(changed)) => changed,
                node => node,
            };
            if let GraphNode::Thread(Thread { status: Status::Suspended(frames), .. }) = node
                && let Frame::Lua(call) = &mut frames[depth]
            {
                call.cells = cells;
            }
        }
    }

    #[inline]
    pub(crate) fn item(&mut self, value: Value<'h>) -> Item {
        match value {
            Value::Nil | Value::Foreign => Item::Nil,
            Value::Bool(flag) => Item::Bool(flag),
            Value::Number(number) => Item::Number(number),
            Value::Vector(vector) => Item::Vector(vector),
            Value::Cursor(place) => Item::Cursor(place),
            Value::Text(text) => Item::Text(*self.places.entry(text.identity()).or_insert_with(|| {
                self.graph.texts.push(text.bytes().to_vec());
                self.texts.push(value);
                self.texts.len() as u32 - 1
            })),
            Value::Table(table) if table.metatable() == Some(self.roots.entity_meta) => {
                Item::Entity(self.roots.ids.get(value).number().unwrap_or_default() as u64)
            }
            _ => Item::Node(self.place(value)),
        }
    }

    fn place(&mut self, object: Value<'h>) -> u32 {
        let identity = object.identity().unwrap_or_default();
        *self.places.entry(identity).or_insert_with(|| {
            let place = self.objects.len() as u32;
            let node = match (self.context.definitions.index_of(identity), self.context.builtins.get(&identity)) {
                (Some(index), _) => GraphNode::Definition(index, None),
                (_, Some(name)) => GraphNode::Builtin(name.clone()),
                _ => {
                    self.pending.push(place);
                    GraphNode::Cell(Item::Nil)
                }
            };
            self.graph.nodes.push(node);
            self.objects.push(object);
            place
        })
    }

    fn items(&mut self, values: impl IntoIterator<Item = Value<'h>>) -> Vec<Item> {
        values.into_iter().map(|value| self.item(value)).collect()
    }

    fn entries(&mut self, entries: impl Iterator<Item = (Value<'h>, Value<'h>)>) -> Entries {
        entries.map(|(key, value)| (self.item(key), self.item(value))).collect()
    }

    fn table(
        &mut self,
        table: vm::Table<'h>,
        array: Vec<Item>,
        others: impl Iterator<Item = (Value<'h>, Value<'h>)>,
    ) -> GraphNode {
        let metatable = self.item(table.metatable().map_or(Value::Nil, Value::Table));
        GraphNode::Table(Table { metatable, is_frozen: table.is_frozen(), array, others: self.entries(others) })
    }

    fn read(&mut self, object: Value<'h>) -> Result<GraphNode, LayoutError> {
        Ok(match object {
            Value::Table(table) => {
                let array = self.items(table.array());
                self.table(table, array, table.others())
            }
            Value::Buffer(buffer) => GraphNode::Buffer(buffer.to_vec()),
            Value::Cell(cell) => GraphNode::Cell(self.item(cell.get())),
            Value::Thread(thread) => {
                GraphNode::Thread(Thread { is_task: thread.is_task(), status: self.status(thread)? })
            }
            Value::Function(function) => match (source::locate(self.context.sources, function), function.native()) {
                (Some((source, place)), _) => GraphNode::Closure(Closure {
                    source: self.graph.source_place(source),
                    function: place as u32,
                    globals: self.item(Value::Table(function.globals())),
                    upvalues: self.items(function.upvalues()),
                }),
                (_, Some(Native::Matches { text, pattern, offset })) => {
                    GraphNode::Matches(self.item(Value::Text(text)), self.item(Value::Text(pattern)), offset)
                }
                (_, Some(Native::Wrapped(thread))) => GraphNode::Wrapped(self.item(Value::Thread(thread))),
                // `utf8.codes` makes its function anew each time.
                _ => {
                    let name = function.c_identity().and_then(|code| self.context.builtins.get(&code));
                    GraphNode::Builtin(name.ok_or(LayoutError("a function of the engine's"))?.clone())
                }
            },
            _ => return Err(LayoutError("a value")),
        })
    }

    fn status(&mut self, thread: vm::Thread<'h>) -> Result<Status, LayoutError> {
        let frames = match thread.status() {
            vm::Status::Suspended(frames) => frames,
            vm::Status::New(body) => return Ok(Status::New(self.item(Value::Function(body)))),
            vm::Status::Failed(error) => return Ok(Status::Failed(self.item(error))),
            // Only a script that asks for the hash meets one that is active.
            vm::Status::Finished | vm::Status::Active => return Ok(Status::Finished),
        };
        let frames = frames.into_iter().enumerate().map(|(depth, frame)| match frame {
            vm::Frame::Protected(handler) => {
                Ok(Frame::Protected(self.item(handler.map_or(Value::Nil, Value::Function))))
            }
            vm::Frame::Lua(frame) => {
                let (source, place) =
                    source::locate(self.context.sources, frame.function).ok_or(LayoutError("a call"))?;
                let site = source.code(place)?.site(frame.pc).ok_or(LayoutError("a call's place"))?;
                if !frame.cells.is_empty() {
                    self.open_cells.push((Value::Thread(thread).identity().unwrap_or_default(), depth, frame.cells));
                }
                Ok(Frame::Lua(Call {
                    function: self.item(Value::Function(frame.function)),
                    pc: site.pc,
                    registers: self.items(site.kept.iter().map(|register| frame.registers[usize::from(*register)])),
                    varargs: self.items(frame.varargs),
                    cells: Vec::new(),
                }))
            }
        });
        frames.collect::<Result<_, _>>().map(Status::Suspended)
    }
}
