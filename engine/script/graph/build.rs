//! Makes Lua's state from a graph, which may hold anything: `vm` refuses what Luau could not have held.

use rustc_hash::FxHashMap;

use super::{Context, Frame, Graph, GraphNode, Item, Roots, Status, Thread};
use crate::script::order::PLAY_COUNT;
use crate::script::source;
use crate::script::vm::{self, Function, LayoutError, Native, Prototype, Value};

struct Build<'b, 'h> {
    context: Context<'b>,
    roots: Roots<'h>,
    graph: &'b Graph,
    objects: Vec<Value<'h>>,
    texts: Vec<Value<'h>>,
    /// The tables of the entities that are alive, and of those that are gone, by number.
    entities: [vm::Table<'h>; 2],
    is_alive: &'b dyn Fn(u64) -> bool,
    /// By the `id` of their source and their number in it.
    prototypes: FxHashMap<usize, FxHashMap<usize, Prototype<'h>>>,
}

/// Takes the changed definitions that are `chosen` back to what their files made. That is given each one's script, if
/// it has one, and what play has put in it. Returns how many there were.
pub(crate) fn reset<'h>(
    context: Context,
    roots: Roots<'h>,
    chosen: impl Fn(Option<&str>, &[Value<'h>]) -> bool,
) -> Result<usize, LayoutError> {
    let (definitions, graph) = (context.definitions, &context.definitions.graph);
    let changed = Vec::from_iter((0..definitions.len()).filter(|index| {
        definitions.changes(roots, *index).is_some_and(|changes| {
            let file = definitions.files.get(definitions.places[*index].file as usize);
            let mut held = Vec::from_iter(changes.into_iter().flat_map(|(key, value)| [key, value]));
            held.extend(if let Value::Cell(cell) = definitions.object(roots, *index) {
                Some(cell.get())
            } else {
                None
            });
            chosen(file.map(|file| file.source.text.key.as_str()), &held)
        })
    }));
    if !changed.is_empty() {
        let objects = Vec::from_iter((0..definitions.len()).map(|index| definitions.object(roots, index)));
        let texts = (0..graph.texts.len() as u32).map(|place| definitions.value(roots, Item::Text(place))).collect();
        let all = Vec::from_iter(changed.iter().map(|index| (objects[*index], &graph.nodes[*index])));
        all.iter().filter_map(|(object, _)| object.table()).for_each(vm::Table::clear);
        // No definition holds an entity.
        let (entities, prototypes) = ([roots.living; 2], FxHashMap::default());
        Build { context, roots, graph, objects, texts, entities, is_alive: &|_| false, prototypes }.fill_all(&all)?;
    }
    Ok(changed.len())
}

/// Takes the definitions back to what their files made, and then applies the graph. Fills `entities`, the tables of
/// the living and of the despawned by number, and returns the values of `wanted`.
pub(crate) fn build<'h>(
    context: Context,
    roots: Roots<'h>,
    graph: &Graph,
    entities: [vm::Table<'h>; 2],
    is_alive: &dyn Fn(u64) -> bool,
    wanted: &[Item],
) -> Result<Vec<Value<'h>>, LayoutError> {
    reset(context, roots, |_, _| true)?;
    let (heap, (objects, prototypes)) = (roots.heap, Default::default());
    let texts = graph.texts.iter().map(|text| heap.text(text)).collect();
    let mut build = Build { context, roots, graph, objects, texts, entities, is_alive, prototypes };
    // These come first and side by side, as a tick goes through them all. One more field is for a cached position.
    graph.entities.iter().for_each(|(id, fields)| _ = build.entity(*id, fields.len() + 1));
    build.objects = graph.nodes.iter().map(|node| build.allocate(node)).collect::<Result<_, _>>()?;
    for (place, node) in graph.nodes.iter().enumerate() {
        if let Some(function) = build.allocate_function(node)? {
            build.objects[place] = Value::Function(function);
        }
    }
    let filled = build.objects.iter().zip(&graph.nodes).filter_map(|(object, node)| match node {
        GraphNode::Definition(_, changed) => Some((*object, changed.as_deref()?)),
        _ => Some((*object, node)),
    });
    build.fill_all(&Vec::from_iter(filled))?;
    for (id, fields) in &graph.entities {
        let table = build.entity(*id, 0)?;
        fields.iter().try_for_each(|(key, value)| table.set(heap, build.value(*key)?, build.value(*value)?))?;
    }
    build.numbers()?;
    roots.shelved.clear();
    for (place, item) in graph.shelf.entries.iter().flat_map(|entry| [entry.node, entry.baseline]).enumerate() {
        roots.shelved.set_item(heap, place, heap.boxed(build.value(item)?))?;
    }
    build.values(wanted)
}

impl<'h> Build<'_, 'h> {
    fn entity(&self, id: u64, size: usize) -> Result<vm::Table<'h>, LayoutError> {
        let (heap, key) = (self.roots.heap, Value::Number(id as f64));
        let known = self.entities[0].get(key).table().or_else(|| self.entities[1].get(key).table());
        known.map(Ok).unwrap_or_else(|| {
            let table = heap.table(0, size);
            table.set_metatable(heap, Some(self.roots.entity_meta));
            self.entities[usize::from(!(self.is_alive)(id))].set(heap, key, Value::Table(table)).map(|()| table)
        })
    }

    #[inline]
    fn value(&self, item: Item) -> Result<Value<'h>, LayoutError> {
        match item {
            Item::Nil => Ok(Value::Nil),
            Item::Bool(flag) => Ok(Value::Bool(flag)),
            Item::Number(number) => Ok(Value::Number(number)),
            Item::Vector(vector) => Ok(Value::Vector(vector)),
            Item::Cursor(place) => Ok(Value::Cursor(place)),
            Item::Entity(id) => self.entity(id, 0).map(Value::Table),
            Item::Text(place) => self.texts.get(place as usize).copied().ok_or(LayoutError("a text")),
            Item::Node(place) => self.objects.get(place as usize).copied().ok_or(LayoutError("a reference")),
        }
    }

    fn values(&self, items: &[Item]) -> Result<Vec<Value<'h>>, LayoutError> {
        items.iter().map(|item| self.value(*item)).collect()
    }

    fn function(&self, item: Item) -> Result<Function<'h>, LayoutError> {
        self.value(item)?.function().ok_or(LayoutError("a function"))
    }

    fn allocate(&self, node: &GraphNode) -> Result<Value<'h>, LayoutError> {
        let (heap, definitions) = (self.roots.heap, self.context.definitions);
        Ok(match node {
            GraphNode::Table(table) => Value::Table(heap.table(table.array.len(), table.others.len())),
            GraphNode::Buffer(bytes) => heap.buffer(bytes.len())?,
            GraphNode::Cell(_) => Value::Cell(heap.cell()),
            GraphNode::Thread(_) => Value::Thread(heap.thread()),
            GraphNode::Builtin(name) => {
                let builtin = self.roots.builtins.get(heap.text(name.as_bytes()));
                builtin.identity().map(|_| builtin).ok_or(LayoutError("a name of the engine's"))?
            }
            GraphNode::Definition(index, _) => definitions.object(self.roots, *index as usize),
            GraphNode::Closure(_) | GraphNode::Matches(..) | GraphNode::Wrapped(_) => Value::Nil,
        })
    }

    /// These need their globals or their thread first.
    fn allocate_function(&mut self, node: &GraphNode) -> Result<Option<Function<'h>>, LayoutError> {
        let GraphNode::Closure(closure) = node else {
            return self.native(node)?.map(|native| self.roots.heap.native(native)).transpose();
        };
        let source = self.graph.sources.get(closure.source as usize).ok_or(LayoutError("a function's text"))?;
        let code = source.code(closure.function as usize)?;
        let family = self.prototypes.entry(source.id).or_insert_with(|| {
            let chunk = self.roots.chunks.get(Value::Number(source.id as f64)).function().and_then(Function::prototype);
            chunk.iter().flat_map(|chunk| chunk.family()).map(|prototype| (prototype.index(), prototype)).collect()
        });
        let prototype = *family.get(&code.index()).ok_or(LayoutError("a function"))?;
        let globals = closure.globals.node().and_then(|_| self.value(closure.globals).ok()?.table());
        let globals = globals.ok_or(LayoutError("a function's globals"))?;
        if source.text.kind != crate::script::rewrite::Chunk::Foreign {
            globals.trust_as_globals();
        }
        self.roots.heap.closure(prototype, code, globals).map(Some)
    }

    fn native(&self, node: &GraphNode) -> Result<Option<Native<'h>>, LayoutError> {
        match node {
            GraphNode::Matches(text, pattern, offset) => match (self.value(*text)?, self.value(*pattern)?) {
                (Value::Text(text), Value::Text(pattern)) => {
                    Ok(Some(Native::Matches { text, pattern, offset: *offset }))
                }
                _ => Err(LayoutError("a search")),
            },
            GraphNode::Wrapped(thread) => match self.value(*thread)? {
                Value::Thread(thread) => Ok(Some(Native::Wrapped(thread))),
                _ => Err(LayoutError("a coroutine")),
            },
            _ => Ok(None),
        }
    }

    /// A thread's cells are closed while they are filled, and then opened again.
    fn fill_all(&self, all: &[(Value<'h>, &GraphNode)]) -> Result<(), LayoutError> {
        let threads = || {
            all.iter().filter_map(|it| {
                if let (Value::Thread(to), GraphNode::Thread(from)) = it { Some((*to, from)) } else { None }
            })
        };
        threads().try_for_each(|(thread, _)| thread.finish(self.roots.heap))?;
        all.iter().try_for_each(|(object, node)| self.fill(*object, node))?;
        threads().try_for_each(|(thread, from)| self.fill_thread(thread, from))
    }

    fn fill(&self, object: Value<'h>, node: &GraphNode) -> Result<(), LayoutError> {
        let heap = self.roots.heap;
        match (object, node) {
            (Value::Table(table), GraphNode::Table(from)) => {
                for (index, item) in from.array.iter().enumerate() {
                    table.set_item(heap, index, self.value(*item)?)?;
                }
                from.others
                    .iter()
                    .try_for_each(|(key, value)| table.set(heap, self.value(*key)?, self.value(*value)?))?;
                let metatable = self.value(from.metatable)?;
                table.set_metatable(heap, metatable.table());
                table.set_frozen(from.is_frozen);
                (metatable.is_nil() || metatable.table().is_some()).then_some(()).ok_or(LayoutError("a metatable"))
            }
            (Value::Buffer(buffer), GraphNode::Buffer(bytes)) => buffer.fill(bytes),
            (Value::Cell(cell), GraphNode::Cell(item)) => cell.set(heap, self.value(*item)?),
            (Value::Function(function), GraphNode::Closure(from)) => {
                let code = self.code_of(function).ok_or(LayoutError("a function"))?;
                function.set_upvalues(heap, code, &self.values(&from.upvalues)?)
            }
            (Value::Function(function), GraphNode::Matches(..) | GraphNode::Wrapped(_)) => {
                self.native(node)?.map_or(Ok(()), |native| function.set_native(heap, native))
            }
            (Value::Thread(_), GraphNode::Thread(_)) | (_, GraphNode::Builtin(_)) => Ok(()),
            _ => Err(LayoutError("a definition")),
        }
    }

    fn code_of(&self, function: Function<'h>) -> Option<&vm::Bytecode> {
        source::locate(self.context.sources, function).and_then(|(source, place)| source.code(place).ok())
    }

    fn fill_thread(&self, thread: vm::Thread<'h>, from: &Thread) -> Result<(), LayoutError> {
        let status = match &from.status {
            Status::New(body) => vm::Status::New(self.function(*body)?),
            Status::Suspended(frames) => {
                vm::Status::Suspended(frames.iter().map(|it| self.frame(it)).collect::<Result<_, _>>()?)
            }
            Status::Finished => vm::Status::Finished,
            Status::Failed(error) => vm::Status::Failed(self.value(*error)?),
        };
        thread.set_task(from.is_task);
        thread.set_status(self.roots.heap, &status, |function| self.code_of(function))
    }

    fn frame(&self, frame: &Frame) -> Result<vm::Frame<'h>, LayoutError> {
        let call = match frame {
            Frame::Protected(Item::Nil) => return Ok(vm::Frame::Protected(None)),
            Frame::Protected(handler) => return Ok(vm::Frame::Protected(Some(self.function(*handler)?))),
            Frame::Lua(call) => call,
        };
        let function = self.function(call.function)?;
        let site = self.code_of(function).and_then(|code| code.site(call.pc));
        let site = site.filter(|site| site.kept.len() == call.registers.len()).ok_or(LayoutError("a call's place"))?;
        let mut registers = vec![Value::Nil; site.kept.last().map_or(0, |last| usize::from(*last) + 1)];
        for (register, item) in site.kept.iter().zip(&call.registers) {
            registers[usize::from(*register)] = self.value(*item)?;
        }
        let cells = call.cells.iter().map(|(register, cell)| match self.value(*cell)? {
            Value::Cell(cell) => Ok((*register, cell)),
            _ => Err(LayoutError("a shared variable")),
        });
        let (varargs, cells) = (self.values(&call.varargs)?, cells.collect::<Result<_, _>>()?);
        Ok(vm::Frame::Lua(vm::LuaFrame { function, pc: call.pc, registers, varargs, cells }))
    }

    /// Replaces the numbers that play has given. A definition that got one as its file loaded keeps that.
    fn numbers(&self) -> Result<(), LayoutError> {
        let Roots { heap, numbers, .. } = self.roots;
        let of_play = numbers.others().filter(|(_, number)| number.number().is_some_and(|it| it % 2.0 == 0.0));
        Vec::from_iter(of_play).into_iter().try_for_each(|(object, _)| numbers.set(heap, object, Value::Nil))?;
        for (place, number) in &self.graph.numbers {
            let object = self.value(Item::Node(*place))?;
            if numbers.get(object).is_nil() {
                numbers.set(heap, object, Value::Number(*number as f64))?;
            }
        }
        numbers.set_item(heap, PLAY_COUNT, Value::Number(self.graph.last_number as f64))
    }
}
