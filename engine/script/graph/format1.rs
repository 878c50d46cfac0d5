//! Migrates the state of a save of format 1, which held only plain tables.
//!
//! Its bytes are: the number, size and entries of each entity that has fields, up to a number 0; the two roots; then
//! the entries of every table, in the order in which the tables were first met. Entries are keys and values in turn, up
//! to an `END`. A waiting task was a table of its locals by name, which [`revive_task`] makes a thread of.

use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::slots::{self, EarlierWait, RegisterSource, Slot};
use super::{Context, Entries, Graph, GraphNode, Item, Roots, Table};
use crate::core::data::{DataError, Reader};
use crate::script::rewrite::{self, Literal};
use crate::script::vm::{self, LayoutError, Value};

const END: u8 = 0;
const FALSE: u8 = 1;
const TRUE: u8 = 2;
const NUMBER: u8 = 3;
const WHOLE: u8 = 4;
const VECTOR: u8 = 5;
const ENTITY: u8 = 6;
/// Texts, buffers and tables are numbered as they first appear, and are `SEEN` with that number after that.
const TEXT: u8 = 7;
const BUFFER: u8 = 8;
/// Followed by whether it is frozen, its length as a list, and its tag.
const TABLE: u8 = 9;
const SEEN: u8 = 10;

struct Decoder<'b> {
    input: Reader<'b>,
    graph: Graph,
    seen: Vec<Item>,
    tables: Vec<usize>,
}

pub(crate) fn read(bytes: &[u8]) -> Result<Graph, DataError> {
    let mut decoder = Decoder { input: Reader(bytes), graph: Graph::default(), seen: Vec::new(), tables: Vec::new() };
    while let id @ 1.. = decoder.input.whole()? {
        let fields = decoder.input.byte().and_then(|_| decoder.entries())?;
        decoder.graph.entities.push((id, fields));
    }
    decoder.graph.roots = vec![decoder.value()?, decoder.value()?];
    let mut next = 0;
    while let Some(&place) = decoder.tables.get(next) {
        let entries = decoder.entries()?;
        if let GraphNode::Table(table) = &mut decoder.graph.nodes[place] {
            entries.into_iter().for_each(|(key, value)| table.add(key, value));
        }
        next += 1;
    }
    Ok(decoder.graph)
}

impl Decoder<'_> {
    fn value(&mut self) -> Result<Item, DataError> {
        self.item()?.ok_or_else(Reader::malformed)
    }

    fn entries(&mut self) -> Result<Entries, DataError> {
        let mut entries = Vec::new();
        while let Some(key) = self.item()? {
            if let Item::Node(place) = key {
                self.graph.last_number += 2;
                self.graph.numbers.push((place, self.graph.last_number));
            }
            entries.push((key, self.value()?));
        }
        Ok(entries)
    }

    /// `None` at an `END`.
    fn item(&mut self) -> Result<Option<Item>, DataError> {
        let (form, Decoder { input, graph, seen, tables }) = (self.input.byte()?, self);
        let item = match form {
            END => return Ok(None),
            FALSE | TRUE => Item::Bool(form == TRUE),
            NUMBER => Item::Number(input.number()?),
            WHOLE => Item::Number(input.whole()? as f64),
            VECTOR => Item::Vector(input.vector()?.to_array()),
            ENTITY => Item::Entity(input.whole()?),
            TEXT => {
                graph.texts.push(input.bytes()?.to_vec());
                Item::Text(graph.texts.len() as u32 - 1)
            }
            BUFFER => graph.push(GraphNode::Buffer(input.bytes()?.to_vec())),
            TABLE => {
                let (is_frozen, _length, tag) =
                    (input.byte()? != 0, input.whole()?, String::from_utf8_lossy(input.bytes()?));
                let metatable =
                    if tag.is_empty() { Item::Nil } else { graph.push(GraphNode::Builtin(format!("(tag {tag})"))) };
                tables.push(graph.nodes.len());
                graph.push(GraphNode::Table(Table { metatable, is_frozen, ..Table::default() }))
            }
            SEEN => *seen.get(input.whole()? as usize).ok_or_else(Reader::malformed)?,
            _ => return Err(Reader::malformed()),
        };
        seen.extend(matches!(form, TEXT | BUFFER | TABLE).then_some(item));
        Ok(Some(item))
    }
}

/// One wait of a task, as the save describes it.
#[derive(Deserialize)]
struct Wait {
    /// The keys of the frame that are valid there, in the order declared, and those that the rest can read.
    keeps: Vec<String>,
    needs: Vec<String>,
    #[serde(flatten)]
    context: rewrite::Context,
}

/// Makes a thread of a task called `code`, which stood at wait number `at` of those in `described` with these locals.
/// Gives the thread and its function, or why there is none.
pub(crate) fn revive_task<'h>(
    context: Context,
    roots: Roots<'h>,
    (code, described, at): (&str, &str, usize),
    frame: vm::Table<'h>,
) -> Result<Result<[Value<'h>; 2], String>, LayoutError> {
    let (heap, graph) = (roots.heap, &context.definitions.graph);
    let found = graph.nodes.iter().enumerate().find_map(|(index, node)| {
        let GraphNode::Closure(closure) = node else { return None };
        let (source, function) = (&graph.sources[closure.source as usize], closure.function as usize);
        let name = code.strip_prefix(&source.text.key)?.strip_prefix(':')?;
        let body = context.definitions.object(roots, index).function()?;
        (source.outline.functions[function].task.as_deref() == Some(name)).then_some((source, function, body))
    });
    let Some((source, function, body)) = found else {
        return Ok(Err("its function is gone, or no longer waits".to_owned()));
    };
    let status = if at == 0 {
        vm::Status::New(body)
    } else {
        let waits: Vec<Wait> = serde_json::from_str(described).unwrap_or_default();
        let (earlier, values, varargs) = earlier(roots, &waits, at - 1, frame)?;
        let plan = match slots::plan(&earlier, source, function) {
            Ok(plan) => plan,
            Err(why) => return Ok(Err(why)),
        };
        let mut registers = vec![Value::Nil; plan.site.kept.last().map_or(0, |last| usize::from(*last) + 1)];
        for (register, filling) in plan.site.kept.iter().zip(&plan.registers) {
            registers[usize::from(*register)] = match filling {
                RegisterSource::EarlierWait(place) => values[*place],
                RegisterSource::Literal(Literal::Nil) => Value::Nil,
                RegisterSource::Literal(Literal::Bool(flag)) => Value::Bool(*flag),
                RegisterSource::Literal(Literal::Number(number)) => Value::Number(*number),
                RegisterSource::Literal(Literal::Text(text)) => heap.text(text.as_bytes()),
            };
        }
        let varargs = if source.outline.functions[function].is_variadic { varargs } else { Vec::new() };
        let frame = vm::LuaFrame { function: body, pc: plan.site.pc, registers, varargs, cells: Vec::new() };
        vm::Status::Suspended(vec![vm::Frame::Lua(frame)])
    };
    let thread = heap.thread();
    thread.set_task(true);
    let built = thread.set_status(heap, &status, |_| source.code(function).ok());
    Ok(built.map(|()| [Value::Thread(thread), Value::Function(body)]).map_err(|_| "its locals are damaged".to_owned()))
}

/// The wait, the values of its slots, and the task's extra arguments.
fn earlier<'w, 'h>(
    roots: Roots<'h>,
    waits: &'w [Wait],
    index: usize,
    frame: vm::Table<'h>,
) -> Result<(EarlierWait<'w>, Vec<Value<'h>>, Vec<Value<'h>>), LayoutError> {
    let (heap, (mut variables, mut places, mut values)) = (roots.heap, <(Vec<_>, FxHashMap<_, _>, Vec<_>)>::default());
    let field = |table: vm::Table<'h>, key: &str| table.get(heap.text(key.as_bytes()));
    let unnumbered = |key: &'w str| key.split('#').next().unwrap_or(key);
    let mut keep = |slot, value| {
        places.insert(slot, values.len());
        values.push(value);
    };
    let (keeps, needs) = waits.get(index).map_or((&[][..], &[][..]), |wait| (&wait.keeps, &wait.needs));
    for key in keeps.iter().take(255).filter(|key| *key != "...") {
        let (value, variable) = (field(frame, key), variables.len() as u8);
        match unnumbered(key).rsplit_once(").") {
            Some((_, "limit")) => keep(Slot::Loop { variable, is_numeric: true, part: 0 }, value),
            Some((_, "step")) => keep(Slot::Loop { variable, is_numeric: true, part: 1 }, value),
            Some((_, "index")) => keep(Slot::Loop { variable, is_numeric: true, part: 2 }, value),
            // A generic loop went over a copy, with as many values a round as it has variables.
            Some((head, _)) => {
                let (index, width) = (field(frame, &key.replace(").items", ").index")), head.split(',').count());
                let state = Value::Table(heap.list([value, index, Value::Number(width as f64)].into_iter())?);
                for (part, value) in (0..).zip([field(roots.builtins, "(next of copy)"), state, Value::Nil]) {
                    keep(Slot::Loop { variable, is_numeric: false, part }, value);
                }
            }
            None => {
                variables.push((unnumbered(key), 0));
                if !value.is_nil() || needs.contains(key) {
                    keep(Slot::Variable(variable), value);
                }
            }
        }
    }
    let varargs = field(frame, "...").table().map_or(Vec::new(), |list| {
        (0..field(list, "n").number().unwrap_or_default().min(1e4) as usize).map(|index| list.item(index)).collect()
    });
    let contexts = waits.iter().map(|wait| &wait.context).collect();
    Ok((EarlierWait { contexts, index, variables, lead: None, places }, values, varargs))
}
