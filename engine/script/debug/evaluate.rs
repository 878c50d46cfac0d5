//! Runs a line of Lua as if it stood where a call is stopped.

use mlua::{MultiValue, Value as LuaValue};

use super::variables::{is_in_name, visible};
use super::{Inspected, StackFrame, Stopped};
use crate::script::host::lua_error;
use crate::script::rewrite::Chunk;
use crate::script::vm::{self, LayoutError};
use crate::script::{errors, modules};

const CHUNK: &str = "debugger:line";

/// What an evaluation may do.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Effects {
    /// It is an expression, such as a watch, that is meant only to look.
    Unexpected,
    /// It may be a statement too.
    Expected,
}

impl Stopped<'_> {
    /// Returns its values or its error, and whether it may have changed the state.
    pub(crate) fn evaluate(
        &self,
        text: &str,
        frame: Option<&StackFrame>,
        effects: Effects,
    ) -> (Result<Vec<Inspected>, String>, bool) {
        self.apart(|| {
            let has_call = text.contains('(');
            let hash = || (has_call && effects == Effects::Unexpected).then(|| self.host.hash(self.lua).ok());
            let (before, mut is_statement) = (hash(), false);
            let result = self.run(text, frame, effects, &mut is_statement).map_err(|error| {
                let text = self.host.meter.verdict().unwrap_or_else(|| errors::message_of(&error));
                errors::split_place(&text).filter(|(chunk, ..)| *chunk == CHUNK).map_or(&*text, |it| it.2).to_owned()
            });
            (result, is_statement || (has_call && effects == Effects::Expected) || before != hash())
        })
    }

    /// The line gets copies of the variables that it mentions, and a statement gives them back.
    fn run(
        &self,
        text: &str,
        frame: Option<&StackFrame>,
        effects: Effects,
        is_statement: &mut bool,
    ) -> mlua::Result<Vec<Inspected>> {
        let mut variables = Vec::from_iter(frame.into_iter().flat_map(|frame| self.variables_of(frame)).flatten());
        variables.retain(|variable| text.split(|it| !is_in_name(it)).any(|word| word == variable.name));
        let names = Vec::from_iter(variables.iter().map(|variable| &*variable.name)).join(", ");
        let opening = if names.is_empty() { String::new() } else { format!("local {names} = ... ") };
        let given = MultiValue::from_iter(variables.iter().map(|variable| match &variable.value {
            Inspected::Lua(value) => value.clone(),
            Inspected::Plain(_) => LuaValue::Nil,
        }));
        let globals = self.ask("console_globals", false)?;
        let compile = |text: String| {
            let compiled = modules::text_chunk(self.lua, self.host, CHUNK.to_owned(), text, Chunk::Text, &globals);
            compiled.map_err(|diagnostic| lua_error(diagnostic.message))
        };
        match compile(format!("{opening}return {text}")) {
            Ok(line) => Ok(line.call::<MultiValue>(given)?.into_iter().map(Inspected::Lua).collect()),
            Err(error) if effects == Effects::Unexpected => Err(error),
            Err(_) if names.is_empty() => {
                *is_statement = true;
                let (line, kept) = modules::console_chunk(self.lua, self.host, text).map_err(lua_error)?;
                self.ask::<()>("run_console_line", (line, kept)).map(|()| Vec::new())
            }
            Err(_) => {
                let line = compile(format!("{opening}do {text}\nend return {names}"))?;
                *is_statement = true;
                let changed = variables.iter().zip(given.clone()).zip(line.call::<MultiValue>(given)?);
                for ((variable, _), value) in changed.filter(|((_, before), after)| before != after) {
                    frame.map_or(Ok(()), |frame| self.assign(frame, &variable.name, value))?;
                }
                Ok(Vec::new())
            }
        }
    }

    fn assign(&self, frame: &StackFrame, name: &str, value: LuaValue) -> mlua::Result<()> {
        let refusal = frame.with_call(self.lua, value, |session, call, code| {
            let (heap, value) = (session.heap, session.argument(0));
            Ok(match visible(call, code).into_iter().find(|(own, ..)| *own == name).ok_or(LayoutError("a local"))? {
                (_, Some(register), _) => call.set_register(heap, register, value).err().map(|_| "must stay a number"),
                (_, None, vm::Value::Cell(cell)) => cell.set(heap, value).map(|()| None)?,
                _ => Some("is a constant, since no code assigns it; edit its file"),
            })
        })?;
        refusal.map_or(Ok(()), |why| Err(lua_error(format!("{name} {why}"))))
    }
}
