//! Moves closures and suspended calls onto edited code. What has no match there goes on in the text that it has.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::export::{PortableFunction, PortableWait};
use super::import::{Compile, Import};
use super::slots::{self, EarlierWait, Move, RegisterSource};
use super::{Call, Closure, Frame, GraphNode, Item, Portable, Status};
use crate::script::rewrite::{Chunk, Literal, match_variables};
use crate::script::source::Source;
use crate::script::vm::LayoutError;

/// The most text that a save may have the engine compile.
const MAX_TEXT: usize = 64 << 20;

/// Code that could not follow an edit.
pub(crate) struct Stale {
    /// The thread, if it is a task's.
    pub task: Option<Item>,
    pub why: String,
    /// The function that it would have gone on in, or else the one that it has.
    pub function: Code,
    pub has_match: bool,
}

/// A source, and a place in its outline.
pub(crate) type Code = (Arc<Source>, usize);

type Matches = Vec<Option<usize>>;
type Planned = Result<Rc<Move>, String>;

/// What is worked out once for all the closures and calls of a function.
pub(crate) struct CodeMigration<'f> {
    compile: Compile<'f>,
    /// For each of the portable sources: itself, and each function's match in the script as it is now.
    sources: Vec<Option<(Arc<Source>, Matches)>>,
    /// By source, function and `pc`, and the `id` of the source to go on in.
    moves: FxHashMap<(u32, u32, u32, usize), Planned>,
    pub stale: Vec<Stale>,
}

impl<'f> CodeMigration<'f> {
    pub(crate) fn new(from: &Portable, compile: Compile<'f>) -> Result<CodeMigration<'f>, LayoutError> {
        let fits = from.sources.iter().map(|source| source.text.text.len() + 1024).sum::<usize>() <= MAX_TEXT;
        let sources =
            fits.then(|| vec![None; from.sources.len()]).ok_or(LayoutError("its code, which is over 64 MB"))?;
        Ok(CodeMigration { compile, sources, moves: FxHashMap::default(), stale: Vec::new() })
    }
}

impl<'i> Import<'i> {
    /// A closure's own code, and its match in the script as it is now.
    fn codes(&mut self, closure: &Closure) -> Result<(Code, Option<Code>), LayoutError> {
        let text = &self.from.sources.get(closure.source as usize).ok_or(LayoutError("a function's text"))?.text;
        let current = self.definitions.sources.get(&text.key).filter(|_| text.kind == Chunk::File);
        let known = &mut self.migration.sources[closure.source as usize];
        if known.is_none() {
            let own = (self.migration.compile)(text).ok_or(LayoutError("a function's text"))?;
            let matches = match current {
                Some(current) if Arc::ptr_eq(current, &own) => (0..own.outline.functions.len()).map(Some).collect(),
                Some(current) => own.outline.match_functions(&current.outline),
                None => Vec::new(),
            };
            *known = Some((own, matches));
        }
        let ((own, matches), function) =
            (known.as_ref().ok_or(LayoutError("a function's text"))?, closure.function as usize);
        own.code(function)?;
        let matched =
            current.zip(matches.get(function).copied().flatten()).filter(|(source, it)| source.code(*it).is_ok());
        Ok(((own.clone(), function), matched.map(|(source, function)| (source.clone(), function))))
    }

    fn described(&self, closure: &Closure) -> Result<&'i PortableFunction, LayoutError> {
        self.from.sources[closure.source as usize].functions.get(&closure.function).ok_or(LayoutError("a function"))
    }

    pub(crate) fn follow_closure(&mut self, closure: &Closure) -> Result<Closure, LayoutError> {
        let (own, matched) = self.codes(closure)?;
        if let Some(matched) = matched {
            match self.rebind(closure, &own, &matched, true)? {
                Ok(closure) => return Ok(closure),
                Err(why) if self.from.sources[closure.source as usize].was_current => {
                    self.migration.stale.push(Stale { task: None, why, function: matched, has_match: true });
                }
                Err(_) => {}
            }
        }
        self.rebind(closure, &own, &own, false)?.map_err(|_| LayoutError("an upvalue"))
    }

    /// The closure with the code `to`, or why it cannot have that. If `is_current`, the file's locals are today's.
    fn rebind(
        &mut self,
        closure: &Closure,
        own: &Code,
        to: &Code,
        is_current: bool,
    ) -> Result<Result<Closure, String>, LayoutError> {
        let (described, (source, function)) = (self.described(closure)?, to);
        let [before, after] =
            [own, to].map(|(it, function)| it.outline.identify(&it.outline.functions[*function].upvalues));
        let matches = match_variables(&before, &after);
        let file = self.definitions.file(&source.text.key).filter(|_| is_current);
        let mut upvalues = Vec::new();
        for upvalue in source.code(*function)?.upvalues() {
            let place = after.iter().position(|(name, _)| *name == upvalue.name);
            let is_file_level = |place: &usize| {
                source.outline.file_level.contains(&source.outline.functions[*function].upvalues[*place])
            };
            let of_file = place.filter(is_file_level).and_then(|_| file?.locals.get(&upvalue.name));
            let earlier = place.and_then(|place| {
                described.upvalues.iter().position(|it| Some(it.as_str()) == matches[place].map(|was| before[was].0))
            });
            upvalues.push(match (of_file, earlier.and_then(|place| closure.upvalues.get(place))) {
                (Some(local), _) => self.copy_defined(*local),
                (_, Some(item)) => match (self.from.graph.node(*item), upvalue.is_cell) {
                    (Ok(GraphNode::Cell(value)), false) => self.item(*value)?,
                    (Ok(GraphNode::Cell(_)), true) | (_, false) => self.item(*item)?,
                    (_, true) => self.item(*item).map(|value| self.to.graph.push(GraphNode::Cell(value)))?,
                },
                _ if !upvalue.is_used => Item::Nil,
                _ => return Ok(Err(format!("it now needs `{}`, which it did not keep", upvalue.name))),
            });
        }
        let (source, globals) = (self.to.graph.source_place(source), self.item(closure.globals)?);
        Ok(Ok(Closure { source, function: *function as u32, globals, upvalues }))
    }

    /// `thread` is the node that these are the calls of.
    pub(crate) fn follow_frames(
        &mut self,
        frames: &[Frame],
        is_task: bool,
        thread: Item,
    ) -> Result<Status, LayoutError> {
        let (mut followed, mut stale) = (Vec::new(), None);
        for frame in frames {
            let call = match frame {
                Frame::Lua(call) => call,
                Frame::Protected(handler) => {
                    followed.push(Frame::Protected(self.item(*handler)?));
                    continue;
                }
            };
            let GraphNode::Closure(closure) = self.from.graph.node(call.function)? else {
                return Err(LayoutError("a call"));
            };
            let (own, matched) = self.codes(closure)?;
            let moved = match &matched {
                Some(matched) => self.follow_call(call, closure, &own, matched, true)?,
                None => Err("its function is gone".to_owned()),
            };
            let why = match moved {
                Ok(call) => {
                    followed.push(Frame::Lua(call));
                    continue;
                }
                Err(why) => why,
            };
            let saved = &self.from.sources[closure.source as usize];
            if is_task && saved.was_current && self.definitions.sources.contains_key(&saved.text.key) && stale.is_none()
            {
                let (has_match, function) = (matched.is_some(), matched.unwrap_or(own.clone()));
                stale = Some(Stale { task: Some(thread), why, function, has_match });
            }
            let Ok(call) = self.follow_call(call, closure, &own, &own, false)? else {
                let why = "it was saved by another version of Luau, which compiled it otherwise".to_owned();
                self.migration.stale.push(Stale {
                    task: is_task.then_some(thread),
                    why,
                    function: own,
                    has_match: false,
                });
                return Ok(Status::Finished);
            };
            followed.push(Frame::Lua(call));
        }
        self.migration.stale.extend(stale);
        Ok(Status::Suspended(followed))
    }

    /// The call in the code `to`, or why it cannot go on there.
    fn follow_call(
        &mut self,
        call: &Call,
        closure: &Closure,
        own: &Code,
        to: &Code,
        is_current: bool,
    ) -> Result<Result<Call, String>, LayoutError> {
        let described = self.described(closure)?;
        let [before, after] = [own, to].map(|(source, function)| source.outline.functions[*function].digest);
        let mut moved = if before == after && described.digest == to.0.code(to.1)?.digest() {
            let cells = call
                .cells
                .iter()
                .map(|(register, cell)| Ok((*register, self.item(*cell)?)))
                .collect::<Result<_, _>>()?;
            Call {
                function: Item::Nil,
                pc: call.pc,
                registers: self.items(&call.registers)?,
                varargs: Vec::new(),
                cells,
            }
        } else {
            let Some(wait) = described.waits.get(&call.pc) else {
                return Ok(Err("it is inside code that was edited".to_owned()));
            };
            let key = (closure.source, closure.function, call.pc, to.0.id);
            match self.migration.moves.entry(key).or_insert_with(|| plan(wait, own, to).map(Rc::new)).clone() {
                Ok(plan) => self.move_call(call, wait, &plan)?,
                Err(why) => return Ok(Err(why)),
            }
        };
        let rebound = match self.rebind(closure, own, to, is_current)? {
            Ok(rebound) => rebound,
            Err(why) => return Ok(Err(why)),
        };
        // The closure that the call has is as a rule also held elsewhere, and becomes the same there.
        let is_same = match self.shelved.get(&call.function) {
            Some((_, Some(index))) => matches!(&self.definitions.graph.nodes[*index as usize], GraphNode::Closure(it)
                if it.function as usize == to.1 && Arc::ptr_eq(&self.definitions.graph.sources[it.source as usize], &to.0)),
            _ => is_current || self.codes(closure)?.1.is_none(),
        };
        moved.function =
            if is_same { self.item(call.function)? } else { self.to.graph.push(GraphNode::Closure(rebound)) };
        if to.0.outline.functions[to.1].is_variadic {
            moved.varargs = self.items(&call.varargs)?;
        }
        Ok(Ok(moved))
    }

    fn move_call(&mut self, call: &Call, wait: &PortableWait, plan: &Move) -> Result<Call, LayoutError> {
        let (mut registers, mut cells) = (Vec::new(), Vec::new());
        for (register, filling) in plan.site.kept.iter().zip(&plan.registers) {
            registers.push(match filling {
                RegisterSource::EarlierWait(place) => {
                    let (_, kept_at, was) = wait.slots[*place];
                    let cell = call.cells.iter().find(|(of, _)| *of == was).filter(|_| plan.site.shared.has(*register));
                    cells.extend(cell.map(|(_, cell)| self.item(*cell)).transpose()?.map(|cell| (*register, cell)));
                    self.item(*call.registers.get(usize::from(kept_at)).ok_or(LayoutError("a call's registers"))?)?
                }
                RegisterSource::Literal(Literal::Nil) => Item::Nil,
                RegisterSource::Literal(Literal::Bool(flag)) => Item::Bool(*flag),
                RegisterSource::Literal(Literal::Number(number)) => Item::Number(*number),
                RegisterSource::Literal(Literal::Text(text)) => self.to.text(text.as_bytes()),
            });
        }
        Ok(Call { function: Item::Nil, pc: plan.site.pc, registers, varargs: Vec::new(), cells })
    }
}

fn plan(wait: &PortableWait, (source, function): &Code, to: &Code) -> Result<Move, String> {
    let waits = &source.outline.functions[*function].waits;
    let own = waits.get(wait.index as usize).ok_or("the wait that it stood at is gone")?;
    let earlier = EarlierWait {
        contexts: waits.iter().map(|wait| &wait.context).collect(),
        index: wait.index as usize,
        variables: source.outline.identify(&own.variables),
        lead: Some(own.lead),
        places: wait.slots.iter().map(|(slot, ..)| *slot).zip(0..).collect(),
    };
    slots::plan(&earlier, &to.0, to.1)
}
