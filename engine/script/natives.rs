//! The runtime calls these functions as `native.NAME`, and `runtime/native.luau` declares them. No script sees them.

use std::rc::Rc;

use mlua::{FromLuaMulti, IntoLuaMulti, Lua, Table, Value as LuaValue};

use super::host::{Host, lua_error};
use super::properties::{self, Reading};
use super::rewrite::{Chunk, LineDiagnostic};
use super::state::EXTRA;
use super::{accounts, columns, debug, errors, graph, kernel, modules, position_cache, source, values, vm};
use crate::core::data::{Color, Data, DataError, Diagnostic, Entity, Value};
use crate::core::state::{Request, Signal, State};

/// How many bytes scripts may print in one tick.
const MAX_OUTPUT: usize = 16 << 20;
/// How many saves may be asked for in one tick.
const MAX_SAVES: usize = 16;

pub(super) struct Natives<'a> {
    pub lua: &'a Lua,
    pub host: &'a Rc<Host>,
    pub table: Table,
}

impl Natives<'_> {
    pub(crate) fn add<A: FromLuaMulti, R: IntoLuaMulti>(
        &self,
        name: &str,
        call: impl Fn(&Lua, &Host, A) -> mlua::Result<R> + 'static,
    ) -> mlua::Result<()> {
        let host = self.host.clone();
        self.table.set(name, self.lua.create_function(move |lua, arguments| call(lua, &host, arguments))?)
    }
}

pub(super) fn create(lua: &Lua, host: &Rc<Host>) -> mlua::Result<Table> {
    let natives = Natives { lua, host, table: lua.create_table_from([("property_names", &host.keys)])? };
    add_entities(&natives)?;
    add_world(&natives)?;
    add_operations(&natives)?;
    add_errors(&natives)?;
    add_code(&natives)?;
    add_state(&natives)?;
    accounts::add_natives(&natives)?;
    Ok(natives.table)
}

fn plain(host: &Host, value: &LuaValue) -> Result<Value, DataError> {
    values::from_lua(host, value, &mut Vec::new())
}

fn freeze(value: &LuaValue) {
    if let Some(table) = value.as_table().filter(|table| !table.has_metatable()) {
        table.set_readonly(true);
        table.pairs::<LuaValue, LuaValue>().flatten().for_each(|(_, inner)| freeze(&inner));
    }
}

fn entity_in(host: &Host, table: Option<Table>) -> Option<Entity> {
    values::entity_of(host, &table?)
}

/// A save may name an operation that this program lacks, which is then over.
fn add_operations(natives: &Natives) -> mlua::Result<()> {
    natives.add("poll_operation", |lua, host, (name, id): (mlua::BorrowedStr, u64)| {
        let results = host.with(|state| match state.registry.api.operation_named(&name) {
            Some(operation) => (operation.poll)(state, Entity(id)),
            None => Some(Vec::new()),
        });
        results.map(|results| values::to_lua(lua, host, &Value::List(results))).transpose()
    })?;
    natives.add("cancel_operation", |_, host, (name, id): (mlua::BorrowedStr, u64)| {
        host.with(|state| state.registry.api.operation_named(&name).map(|it| (it.cancel)(state, Entity(id))));
        Ok(())
    })
}

fn add_entities(natives: &Natives) -> mlua::Result<()> {
    natives.add("get", |lua, host, (id, path): (u64, mlua::BorrowedStr)| {
        if properties::is_spatial(&path) {
            position_cache::pull(host, Entity(id))?;
        }
        let reading = properties::get(&host.state.borrow(), Entity(id), &path);
        match reading.map_err(|error| lua_error(format!("{}: {error}", host.describe(Entity(id)))))? {
            Reading::Table => Ok((LuaValue::Nil, true)),
            Reading::Value(value) => {
                let value = values::to_lua(lua, host, &value)?;
                // A list is a copy, so changing it would silently change nothing.
                freeze(&value);
                Ok((value, false))
            }
        }
    })?;
    natives.add("set", |lua, host, (id, path, given): (u64, mlua::BorrowedStr, LuaValue)| {
        let (entity, mut mentioned) = (Entity(id), Vec::from_iter(properties::is_spatial(&path).then_some(Entity(id))));
        let value = values::from_lua(host, &given, &mut mentioned).map_err(|error| error.at(&*path));
        let done = host.act(lua, &mentioned, |state| properties::set(state, entity, &path, value?))?;
        done.map_err(|error| lua_error(format!("{}: {error}", host.describe(entity))))?;
        if &*path == "position" && given.type_name() == "vector" {
            position_cache::begin(host, entity, given)
        } else {
            Ok(())
        }
    })?;
    natives.add("copy", |lua, host, view: LuaValue| values::to_lua(lua, host, &plain(host, &view)?))?;
    natives.add("describe", |_, host, id: u64| Ok(host.describe(Entity(id))))?;
    natives.add("despawn", |lua, host, table: LuaValue| {
        let entity = entity_in(host, table.as_table().cloned())
            .ok_or_else(|| lua_error("call this with a colon, as in self:despawn()"))?;
        let to_despawn = host.with(|state| (state.world.scene() != Some(entity)).then(|| state.world.subtree(entity)));
        let to_despawn = to_despawn.ok_or_else(|| lua_error("the scene cannot be despawned; use world.load_scene"))?;
        host.act(lua, &to_despawn, |state| state.despawn(entity))
    })?;
    natives.add("set_scripted", |_, host, (id, scripted): (u64, bool)| {
        host.with(|state| state.world.set_scripted(Entity(id), scripted));
        Ok(())
    })?;
    natives
        .add("behaviour_name", |_, host, name: String| Ok(host.state.borrow().library.behaviour(&name)?.0.clone()))?;
    natives.add("check_name_clashes", |_, host, (names, only_report): (Vec<String>, bool)| {
        let fits = host.state.borrow().library.check_together(&names);
        host.has_clashes.update(|has| has || !fits.as_ref().is_ok_and(Vec::is_empty));
        let fits = fits.map(|doubts| doubts.into_iter().for_each(|doubt| host.report(doubt)));
        fits.or_else(|clash| {
            only_report.then(|| host.report(Diagnostic::error(&clash))).ok_or_else(|| lua_error(clash))
        })
    })?;
    natives.add("color", |lua, host, text: String| {
        values::to_lua(lua, host, &Color::from_value(&Value::Text(text))?.to_value())
    })
}

fn add_world(natives: &Natives) -> mlua::Result<()> {
    natives.add("is_playing", |_, host, ()| Ok(host.is_playing()))?;
    natives.add("open_columns", columns::open)?;
    natives.add("close_columns", columns::close)?;
    natives.add("update_compiled", kernel::crowd::update)?;
    natives.add("resume_compiled", kernel::crowd::resume)?;
    natives.add("spawn_persistent", |_, host, ()| values::handle(host, host.with(State::spawn_persistent)?))?;
    // A name in a query is a component if there is one, else a behaviour; "#name" is a tag.
    natives.add("queried_behaviour", |_, host, name: String| {
        host.require_play("world.query")?;
        let library = host.state.borrow().library.clone();
        if name.starts_with('#') || library.component(&name).is_some() {
            return Ok(None);
        }
        let known = library
            .component_names(false)
            .chain(library.behaviours.keys().map(String::as_str).filter(|it| !it.contains('@')));
        let unknown = |_| {
            lua_error(format!(
                "world.query: {}; a tag is written \"#{name}\"",
                DataError::unknown("component or script", &name, known)
            ))
        };
        library.behaviour(&name).map(|(name, _)| Some(name.clone())).map_err(unknown)
    })?;
    natives.add("query", |lua, host, names: Vec<String>| {
        host.require_play("world.query")?;
        let found = host.with(|state| {
            let (world, component) = (&state.world, |name: &str| state.library.component(name));
            let mut found = match names.first().map(|name| (name.strip_prefix('#'), component(name))) {
                Some((Some(tag), _)) => world.tagged(tag).collect(),
                Some((_, Some(component))) => component.owners(world),
                _ => world.entities(),
            };
            for name in names.iter().skip(1) {
                let (tag, component) = (name.trim_start_matches('#'), component(name));
                found.retain(|entity| {
                    component.map_or_else(|| world.has_tag(*entity, tag), |it| it.has(world, *entity))
                });
            }
            found
        });
        values::to_lua(lua, host, &found.to_value())
    })?;
    natives.add("record_signal", |_, host, (name, to, from): (mlua::LuaString, Option<Table>, Option<Table>)| {
        let signal = Signal { name: name.to_string_lossy(), to: entity_in(host, to), from: entity_in(host, from) };
        host.with(|state| state.delivered.push(signal));
        Ok(())
    })?;
    natives.add("has_pack", |_, host, name: String| {
        Ok(host.is_playing() && host.state.borrow().assets.stack().pack(&name).is_some())
    })?;
    natives.add("request_save", |_, host, slot: LuaValue| {
        host.require_play("game.save")?;
        let slot = Request::slot(&plain(host, &slot)?).map_err(|error| lua_error(format!("game.save: {error}")))?;
        host.with(|state| {
            let number =
                state.queue::<Request>().iter().filter(|request| matches!(request, Request::Save(_))).count() + 1;
            let allowed = (number <= MAX_SAVES).then(|| state.queue_mut().push(Request::Save(slot.clone())));
            allowed.map(|()| slot).ok_or_else(|| lua_error(format!("game.save: at most {MAX_SAVES} saves a tick")))
        })
    })?;
    natives.add("print", |_, host, line: mlua::LuaString| {
        let mut output = host.output.borrow_mut();
        let is_repeat = host.attempt.borrow().as_ref().is_some_and(modules::Attempt::is_repeat);
        if !is_repeat && output.len() + line.as_bytes().len() < MAX_OUTPUT {
            output.push_str(&line.to_string_lossy());
        }
        Ok(())
    })
}

fn add_errors(natives: &Natives) -> mlua::Result<()> {
    natives.add("enter_account", |lua, host, account: usize| {
        host.meter.enter(lua, account);
        Ok(())
    })?;
    natives.add("leave_account", |lua, host, error: LuaValue| {
        // With no memory or stack left, the handler itself fails, and leaves only a message.
        let error = match error {
            LuaValue::Nil => None,
            LuaValue::Table(error) => Some(error),
            other => Some(errors::capture(lua, host, &other)?),
        };
        host.meter.leave(lua, host, error)
    })?;
    natives.add("collect_garbage", |lua, _, ()| lua.gc_collect())?;
    natives.add("capture_error", |lua, host, thrown: LuaValue| {
        debug::note_error(lua, host, &thrown, None);
        errors::capture(lua, host, &thrown)
    })?;
    natives.add("error_message", |_, _, error: Table| {
        let Diagnostic { location, message, .. } = errors::to_diagnostic(&error)?;
        Ok(location.map_or(message.clone(), |at| format!("{}:{}:{}: {message}", at.pack, at.file, at.line)))
    })?;
    natives.add("append_stack", errors::add_calls)?;
    natives.add("report_error", |_, host, (error, behaviour, entity): (Table, Option<String>, Option<Table>)| {
        let entity = entity_in(host, entity).filter(|_| !error.contains_key("limit").unwrap_or(false));
        let outcome = if error.contains_key("limit")? { ", stopped until it is edited" } else { "" };
        let place = entity.map_or("every entity".to_owned(), |entity| host.describe(entity));
        errors::report(host, &error, behaviour.map(|name| format!("{name} on {place}{outcome}")))
    })?;
    natives.add("warn", |_, host, (message, chunk, line): (String, Option<String>, Option<u32>)| {
        let place = chunk.and_then(|chunk| Some(host.script(&chunk)?.location(line?)));
        host.report(Diagnostic { location: place.map(Box::new), ..Diagnostic::warning(message) });
        Ok(())
    })
}

fn add_code(natives: &Natives) -> mlua::Result<()> {
    natives.add("require", modules::require)?;
    natives.add("set_scope", |_, host, scope: LuaValue| {
        host.attempt.borrow_mut().as_mut().into_iter().for_each(|attempt| attempt.set_scope(scope.clone()));
        Ok(())
    })?;
    natives.add(
        "load",
        |lua, host, (text, name, globals, is_foreign): (mlua::LuaString, mlua::LuaString, Table, bool)| {
            let Ok(text) = text.to_str() else { return Ok((None, Some("load takes only text, in UTF-8".to_owned()))) };
            let name = String::from_iter(
                name.to_string_lossy().chars().filter(|it| it.is_alphanumeric() || "_./-".contains(*it)).take(60),
            );
            let (chunk, kind) = (format!("load:{name}"), if is_foreign { Chunk::Foreign } else { Chunk::Text });
            Ok(match modules::text_chunk(lua, host, chunk.clone(), text.to_owned(), kind, &globals) {
                Ok(function) => (Some(function), None),
                Err(LineDiagnostic { line, message }) => (None, Some(format!("{chunk}:{line}: {message}"))),
            })
        },
    )?;
    natives.add("describe_function", |lua, host, function: LuaValue| {
        let sources = &host.sources.borrow().known;
        vm::with_heap(lua, function, |call| {
            let located = call.argument(0).function().and_then(|function| source::locate(sources, function));
            Ok(located.map_or((None, false), |(source, place)| {
                let function = &source.outline.functions[place];
                (function.task.as_ref().map(|name| format!("{}:{name}", source.text.key)), function.takes_self)
            }))
        })
    })
}

fn add_state(natives: &Natives) -> mlua::Result<()> {
    natives.add("reaches_any", |lua, host, tables: (Table, Table)| {
        host.with_state(lua, tables, |context, roots, call| {
            graph::reaches_any(context, roots, call.argument(EXTRA), call.table(EXTRA + 1)?)
        })
    })?;
    natives.add("convert_task", |lua, host, (code, waits, at, frame): (String, String, usize, Table)| {
        let made = lua.create_table()?;
        let outcome = host.with_state(lua, (frame, &made), |context, roots, call| {
            match graph::revive_task(context, roots, (&code, &waits, at), call.table(EXTRA)?)? {
                Ok(values) => (0..2)
                    .try_for_each(|place| call.table(EXTRA + 1)?.set_item(call.heap, place, values[place]))
                    .map(Ok),
                Err(why) => Ok(Err(why)),
            }
        })?;
        Ok((made.raw_get::<LuaValue>(1)?, outcome.map_or_else(|why| lua.pack(why), |()| made.raw_get(2))?))
    })
}
