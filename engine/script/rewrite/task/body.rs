//! Writes the statements of a task that wait, or that lie on the way to a wait.

use std::collections::HashSet;

use super::super::emit::Emitter;
use super::super::tokens::Span;
use super::super::tree::{Block, Branch, Call, For, Function, Kind, Local, LocalId, Name, Statement, VARARGS};
use super::super::{Note, Wait, liveness, matching};
use super::frame::{Frame, Holds};

/// Every wait lists its keys, so a script within its own limit could otherwise grow a thousandfold.
const MAX_FRAME_BYTES: usize = 2 << 20;

pub struct Body<'e, 't> {
    emitter: &'e mut Emitter<'t>,
    /// Names that stand for more than one variable in the task.
    clashing: HashSet<&'t str>,
    live: Vec<Vec<LocalId>>,
    frame: Frame,
    /// The heads of the blocks that are open.
    within: Vec<Span>,
    waits: Vec<Wait>,
    /// The statement of each wait.
    statements: Vec<Span>,
}

impl<'e, 't> Body<'e, 't> {
    pub fn write(
        emitter: &'e mut Emitter<'t>,
        function: &'t Function<'t>,
        clashing: HashSet<&'t str>,
    ) -> Result<Vec<Wait>, Note> {
        let (live, frame) = (liveness::live_at_waits(function), Frame::default());
        let mut body = Body { emitter, clashing, live, frame, within: vec![], waits: vec![], statements: vec![] };
        body.parameters(function);
        body.block(&function.body, 0..0)?;
        matching::describe_neighbours(
            &body.emitter.tree.tokens,
            &function.body.span,
            &body.statements,
            &mut body.waits,
        );
        Ok(body.waits)
    }

    fn parameters(&mut self, function: &Function) {
        let mut text = self.declaration(&function.parameters) + " if __tallow_at == 0 then ";
        for (index, &local) in (1..).zip(&function.parameters) {
            let value = match self.emitter.tree.locals[local].name {
                VARARGS => format!("__tallow_pack(__tallow_unpack(__tallow_values, {index}, __tallow_values.n))"),
                _ => format!("__tallow_values[{index}]"),
            };
            let (Local { name, reassigned, .. }, variable) =
                (&self.emitter.tree.locals[local], self.emitter.name(local));
            text += &format!("{variable} = {value}; ");
            if *reassigned {
                self.frame.add(name, variable, Holds::Local(local));
            } else {
                text += &self.frame.add(name, variable, Holds::Argument(local)).store();
            }
        }
        self.insert(function.body.span.start, &format!("{text} end"));
    }

    /// A block is entered while seeking only if the wait is in it, so what follows its last wait needs no guard.
    fn block(&mut self, block: &'t Block<'t>, head: Span) -> Result<(), Note> {
        let outer = self.frame.slots.len();
        self.within.push(head);
        for run in block.statements.split_inclusive(|statement| !statement.waits.is_empty()) {
            match run {
                [plain @ .., last] if !last.waits.is_empty() => {
                    self.skippable(plain)?;
                    self.waiting(last, last.waits.end < block.waits.end)?;
                }
                _ => run.iter().try_for_each(|statement| self.emitter.statement(statement))?,
            }
        }
        self.within.pop();
        self.frame.slots.truncate(outer);
        Ok(())
    }

    /// Statements that come before a wait. Their locals are declared ahead of the guard, to outlast it.
    fn skippable(&mut self, statements: &'t [Statement<'t>]) -> Result<(), Note> {
        let (Some(first), Some(last)) = (statements.first(), statements.last()) else { return Ok(()) };
        let declared = statements.iter().flat_map(|statement| match &statement.kind {
            Kind::Local { locals, .. } => &locals[..],
            _ => &[],
        });
        let declaration = self.declaration(&declared.copied().collect::<Vec<_>>());
        self.insert(first.span.start, &format!("{declaration} if __tallow_at == 0 then"));
        for statement in statements {
            let Kind::Local { head, locals, values, named } = &statement.kind else {
                self.emitter.statement(statement)?;
                continue;
            };
            let names = self.names(locals);
            let assignment = match (named, values.is_empty()) {
                (true, _) => format!("function {names}"),
                (false, true) => format!("{names} = nil"),
                (false, false) => format!("{names} ="),
            };
            self.emitter.out.replace(head.clone(), &assignment);
            self.emitter.expressions(values)?;
            self.enter(locals);
        }
        self.insert(last.after, "end");
        Ok(())
    }

    /// `passable` says that the wait being sought may lie beyond this statement.
    fn waiting(&mut self, statement: &'t Statement<'t>, passable: bool) -> Result<(), Note> {
        if let Some((word, call)) = statement.kind.wait() {
            return self.wait(statement, word, call);
        }
        let start = statement.span.start;
        if passable {
            self.insert(start, &format!("if __tallow_at <= {} then", statement.waits.end));
        }
        match &statement.kind {
            Kind::If { branches, otherwise } => {
                let mut keyword = start;
                for branch in branches {
                    let seeks = format!(") or __tallow_at ~= 0 and __tallow_at <= {}", branch.body.waits.end);
                    let tail = if branch.body.waits.is_empty() { ")" } else { &seeks };
                    self.branch(keyword, branch, "__tallow_at == 0 and (", tail)?;
                    keyword = branch.body.span.end;
                }
                if let Some(body) = otherwise {
                    self.block(body, keyword..body.span.start)?;
                }
            }
            Kind::While(branch) => self.branch(start, branch, "__tallow_at ~= 0 or (", ")")?,
            Kind::Repeat { body, until } => {
                self.block(body, start..body.span.start)?;
                self.emitter.expression(until)?;
            }
            Kind::For(each) => self.for_loop(each)?,
            Kind::Do(body) => self.block(body, start..body.span.start)?,
            _ => unreachable!("only blocks have waits inside them"),
        }
        if passable {
            self.insert(statement.span.end, "end");
        }
        Ok(())
    }

    fn branch(&mut self, keyword: usize, branch: &'t Branch<'t>, head: &str, tail: &str) -> Result<(), Note> {
        self.insert(branch.condition_span.start, head);
        self.emitter.expression(&branch.condition)?;
        self.insert(branch.condition_span.end, tail);
        self.block(&branch.body, keyword..branch.condition_span.end)
    }

    /// Either kind becomes a numeric loop, which starts from the stored index while seeking.
    fn for_loop(&mut self, each: &'t For<'t>) -> Result<(), Note> {
        let outer = self.frame.slots.len();
        let written: Vec<_> = each.locals.iter().map(|&local| self.emitter.tree.locals[local].name).collect();
        let variable = |part: &str| format!("__tallow_{part}_{}", each.locals[0]);
        let parts: &[_] = if each.numeric { &["index", "limit", "step"] } else { &["index", "items"] };
        let state = parts.iter().map(|part| variable(part)).collect::<Vec<_>>().join(", ");
        let mut loads = String::new();
        for part in parts {
            let name = format!("(for {}).{part}", written.join(", "));
            loads += &self.frame.add(&name, &variable(part), Holds::LoopState).load();
        }
        let (index, items, width) = (variable("index"), variable("items"), each.locals.len());
        let (opener, closer, range, values) = if each.numeric {
            (String::new(), if each.values.len() == 2 { ", 1" } else { "" }, state.clone(), index.clone())
        } else {
            let values: Vec<_> = (0..width).map(|offset| format!("{items}[{index} + {offset}]")).collect();
            (format!("1, __tallow_items({width},"), ")", format!("{index}, {items}.n, {width}"), values.join(", "))
        };
        let setup = format!("do local {state}; if __tallow_at ~= 0 then {loads} else {state} = {opener}");
        self.emitter.out.replace(each.head.clone(), &setup);
        self.emitter.expressions(&each.values)?;
        let (declaration, names) = (self.declaration(&each.locals), self.names(&each.locals));
        let head = format!("{closer} end for {index} = {range} do {declaration} {names} = {values};");
        self.emitter.out.replace(each.do_token.clone(), &head);
        self.enter(&each.locals);
        self.block(&each.body, each.head.start..each.do_token.start)?;
        self.insert(each.body.span.end, "end");
        self.frame.slots.truncate(outer);
        Ok(())
    }

    /// The half that resumes comes first, because the targets of an assignment are written before its `wait`.
    fn wait(&mut self, statement: &'t Statement<'t>, word: &Name, call: &'t Call<'t>) -> Result<(), Note> {
        let (loads, stores) = self.park(statement, word, call)?;
        let (start, number) = (statement.span.start, statement.waits.end);
        let resume = format!("if __tallow_at == {number} then __tallow_at = 0; {loads}");
        let results = |count: usize| {
            (1..=count)
                .map(|index| format!("__tallow_values and __tallow_values[{index}]"))
                .collect::<Vec<_>>()
                .join(", ")
        };
        let (from, receive) = match &statement.kind {
            Kind::Local { locals, .. } => {
                let (declaration, names) = (self.declaration(locals), self.names(locals));
                self.enter(locals);
                (start, format!("{declaration} {resume} {names} = {}", results(locals.len())))
            }
            Kind::Assign { targets, operator: Some(operator), .. } => {
                self.insert(start, &resume);
                let tail = self.emitter.assignment_head(statement, targets, operator)?;
                (operator.end, format!("{} {tail}", results(targets.len())))
            }
            Kind::Return(_) => (start, format!("if __tallow_at == {number} then return 0, __tallow_values")),
            _ => (start, resume),
        };
        // Arguments are worked out before the stores, as a closure among them may change a local.
        let (evaluate, arguments) = match call.arguments.len() {
            0 => ("", ""),
            _ => ("local __tallow_a, __tallow_b =", ", __tallow_a, __tallow_b"),
        };
        self.emitter.out.replace(from..call.span.start, &format!("{receive} elseif __tallow_at == 0 then {evaluate}"));
        self.emitter.expressions(&call.arguments)?;
        self.emitter
            .out
            .replace(call.span.end..statement.span.end, &format!("{stores} return {number}{arguments} end"));
        Ok(())
    }

    /// Records a wait, and returns the code that loads its locals and the code that stores them.
    fn park(&mut self, statement: &Statement, word: &Name, call: &Call) -> Result<(String, String), Note> {
        let tree = self.emitter.tree;
        let refuse = |message: &str| Err(tree.tokens.note(word.span.start, message));
        if call.arguments.len() > 2 {
            return refuse(&format!("`wait` takes two arguments at most, and was given {}", call.arguments.len()));
        }
        let mut wait = matching::describe(&tree.tokens, &statement.span, &self.within);
        (wait.line, wait.bare) = (tree.tokens.line(word.span.start), call.arguments.is_empty());
        let (mut loads, mut stores) = (String::new(), String::new());
        for slot in &self.frame.slots {
            let mut needed = true;
            if let Holds::Local(id) | Holds::Argument(id) = slot.holds {
                let local = &tree.locals[id];
                needed = self.live[statement.waits.start].contains(&id);
                match local.closure_at.filter(|&at| at < word.span.start) {
                    Some(at) if needed => return refuse(&closure_message(local.name, tree.tokens.line(at))),
                    Some(_) => continue,
                    None => {}
                }
            }
            match slot.holds {
                Holds::Local(_) => (loads, stores) = (loads + &slot.load(), stores + &slot.store()),
                Holds::Argument(_) if needed => loads += &slot.load(),
                Holds::Argument(_) => {}
                Holds::LoopState => stores += &slot.store(),
            }
            wait.keeps.push(slot.key.clone());
            wait.needs.extend(needed.then(|| slot.key.clone()));
            self.emitter.frame_bytes += slot.key.len();
        }
        if self.emitter.frame_bytes > MAX_FRAME_BYTES {
            return refuse("this file keeps too many locals across too many waits: split its tasks into smaller ones");
        }
        self.waits.push(wait);
        self.statements.push(statement.span.clone());
        Ok((loads, stores))
    }

    /// Chooses the locals' new names, and returns a statement that declares them without values.
    fn declaration(&mut self, locals: &[LocalId]) -> String {
        let mut typed = Vec::new();
        for &id in locals {
            let local = &self.emitter.tree.locals[id];
            if local.name == VARARGS || self.clashing.contains(local.name) {
                self.emitter.rename(id);
            }
            let annotation = if local.name == VARARGS { "" } else { &local.annotation };
            typed.push(format!("{}{annotation}", self.emitter.name(id)));
        }
        if typed.is_empty() { String::new() } else { format!("local {};", typed.join(", ")) }
    }

    /// Gives the locals their slots.
    fn enter(&mut self, locals: &[LocalId]) {
        for &id in locals {
            self.frame.add(self.emitter.tree.locals[id].name, self.emitter.name(id), Holds::Local(id));
        }
    }

    fn names(&self, locals: &[LocalId]) -> String {
        locals.iter().map(|&local| self.emitter.name(local)).collect::<Vec<_>>().join(", ")
    }

    fn insert(&mut self, at: usize, text: &str) {
        self.emitter.out.insert(at, text);
    }
}

fn closure_message(name: &str, line: u32) -> String {
    format!(
        "`{name}` holds a function (line {line}) and is used after this `wait`, but a function cannot be saved: \
         define it at the top level of the file, or after the `wait`"
    )
}
