//! No Lua can run while a function is traced. So where it reads a value that the engine computes, such as `game.dt`,
//! the tracing stops, the value is read, and the tracing starts again.

use mlua::{Lua, Table, Value as LuaValue};

use super::trace::{Failure, Refusal, Surroundings};
use crate::script::host::Host;
use crate::script::vm::{self, Call, LayoutError, Value};

const MAX_QUESTIONS: usize = 16;

/// Whether an entity may be asked. It may not where the rows are entities, which change as they are run.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Entities {
    StayAsTheyAre,
    Change,
}

/// Calls `work`, which finds `subject` as the first arguments of its session, until it has no more questions.
pub(super) fn with_answers<R>(
    lua: &Lua,
    host: &Host,
    (subject, entities): (&[LuaValue; 2], Entities),
    work: impl for<'a, 'h> Fn(Call<'h>, Surroundings<'a, 'h>) -> Result<R, Failure<'h>> + Sync,
) -> mlua::Result<Result<R, Refusal>> {
    let (library, answers) = (host.kernels.library(lua)?, lua.create_table()?);
    let mut end = 0;
    loop {
        let outcome = vm::with_heap(lua, (&subject[0], &subject[1], &answers), |call| {
            let answers = call.table(2)?;
            Ok::<_, LayoutError>(match work(call, Surroundings { heap: call.heap, library, answers }) {
                Ok(result) => Ok(result),
                Err(Failure::Refused(refusal)) => Err((refusal, false)),
                Err(Failure::Question(table, key, refusal)) => {
                    answers.set_item(call.heap, end, Value::Table(table))?;
                    answers.set_item(call.heap, end + 1, Value::Text(key))?;
                    Err((refusal, true))
                }
            })
        })?;
        let refusal = match outcome {
            Err((refusal, true)) if end < 3 * MAX_QUESTIONS => refusal,
            outcome => return Ok(outcome.map_err(|(refusal, _)| refusal)),
        };
        let (table, key): (Table, LuaValue) = (answers.raw_get(end + 1)?, answers.raw_get(end + 2)?);
        match has_no_effects(lua, host, &table, entities)?.then(|| table.get::<LuaValue>(key)) {
            Some(Ok(answer)) => answers.raw_set(end + 3, answer)?,
            _ => return Ok(Err(refusal)),
        }
        end += 3;
    }
}

/// Whether the table's `__index` is the engine's, and only reads.
fn has_no_effects(lua: &Lua, host: &Host, table: &Table, entities: Entities) -> mlua::Result<bool> {
    let runtime = host.runtime();
    for name in &runtime.live_globals {
        if lua.globals().raw_get::<Table>(&**name)? == *table {
            return Ok(true);
        }
    }
    let of_entities = [runtime.entity_meta.clone(), runtime.tags.raw_get("(tag part)")?];
    Ok(entities == Entities::StayAsTheyAre && table.metatable().is_some_and(|it| of_entities.contains(&it)))
}
