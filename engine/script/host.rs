//! What the functions that Lua calls have in common.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::{Rc, Weak};

use mlua::{Function, Lua, MultiValue, Table};

use super::accounts::{self, Accounts};
use super::builtins::Builtins;
use super::columns::View;
use super::debug::Observation;
use super::kernel::Kernels;
use super::lent::Lent;
use super::limits::Meter;
use super::modules::{Attempt, Code};
use super::position_cache::{self, PositionCache};
use super::source::Sources;
use super::vm::Machine;
use super::{data_files, errors, graph, values};
use crate::core::data::{DataError, Diagnostic, Entity, Value};
use crate::core::input::Player;
use crate::core::profiler::Profiler;
use crate::core::state::{Binding, ScriptCommand, State};

pub(super) struct Host {
    /// Never borrowed across a call into Lua.
    pub state: Rc<RefCell<State>>,
    pub machine: Weak<Machine>,
    pub runtime: OnceCell<Runtime>,
    pub code: RefCell<Rc<Code>>,
    /// Present while files load.
    pub attempt: RefCell<Option<Attempt>>,
    pub sources: RefCell<Sources>,
    /// The numbers that tables and functions go by as keys: see `order`.
    pub numbers: Table,
    /// Definitions that the running code lacks, and a list of what stands in for them.
    pub shelf: RefCell<Rc<graph::Shelf>>,
    pub shelved: Table,
    /// The calls of the coroutines that the error now on its way has ended.
    pub trace: RefCell<Vec<errors::Frame>>,
    pub meter: Meter,
    pub observation: Observation,
    pub profiler: Rc<Profiler>,
    pub sums: RefCell<graph::Sums>,
    /// Present while files load.
    pub data_files: RefCell<Option<data_files::Loading>>,
    /// Present while a rule runs: the options that it has asked for.
    pub rule_options: RefCell<Option<BTreeSet<String>>>,
    pub accounts: Accounts,
    pub positions: RefCell<PositionCache>,
    pub views: RefCell<BTreeMap<Vec<String>, View>>,
    pub kernels: Kernels,
    pub open_views: Lent<View>,
    pub output: RefCell<String>,
    /// The places already reported since the last reload.
    pub reported: RefCell<BTreeSet<String>>,
    /// Whether behaviours of one entity have been found to share a name since the code was installed.
    pub has_clashes: Cell<bool>,
    /// The set of names that every entity answers to in Rust: its properties and the components.
    pub keys: Table,
}

/// The parts of `runtime/` that Rust calls.
pub(super) struct Runtime {
    pub phases: Table,
    /// Whose code is running.
    pub now: Table,
    pub persist: Table,
    pub loading: Table,
    pub debugging: Table,
    pub builtins: Builtins,
    pub ids: Table,
    pub living: Table,
    pub entity_meta: Table,
    pub tags: Table,
    pub handle: Function,
    pub xpcall: Function,
    pub capture: Function,
    /// The globals that the compiler must look up every time.
    pub live_globals: Vec<String>,
}

pub(super) fn lua_error(error: impl ToString) -> mlua::Error {
    mlua::Error::runtime(error.to_string())
}

impl From<DataError> for mlua::Error {
    fn from(error: DataError) -> mlua::Error {
        lua_error(error)
    }
}

impl Host {
    pub(crate) fn new(lua: &Rc<Machine>, state: Rc<RefCell<State>>) -> mlua::Result<Host> {
        Ok(Host {
            state,
            machine: Rc::downgrade(lua),
            runtime: OnceCell::new(),
            code: RefCell::default(),
            attempt: RefCell::default(),
            sources: RefCell::new(Sources::new(lua)?),
            numbers: lua.create_table_with_capacity(2, 0)?,
            shelf: RefCell::default(),
            shelved: lua.create_table()?,
            trace: RefCell::default(),
            meter: Meter::default(),
            observation: Observation::default(),
            profiler: Rc::default(),
            sums: RefCell::default(),
            data_files: RefCell::default(),
            rule_options: RefCell::default(),
            accounts: Accounts::default(),
            positions: RefCell::new(PositionCache::new(lua)?),
            views: RefCell::default(),
            kernels: Kernels::default(),
            open_views: Lent::new(lua)?,
            output: RefCell::default(),
            reported: RefCell::default(),
            has_clashes: Cell::default(),
            keys: lua.create_table()?,
        })
    }

    pub(crate) fn runtime(&self) -> &Runtime {
        self.runtime.get().expect("the runtime is built before any script runs")
    }

    pub(crate) fn with<R>(&self, work: impl FnOnce(&mut State) -> R) -> R {
        work(&mut self.state.borrow_mut())
    }

    pub(crate) fn report(&self, diagnostic: Diagnostic) {
        self.state.borrow().assets.report(diagnostic);
    }

    pub(crate) fn is_playing(&self) -> bool {
        self.attempt.borrow().is_none()
    }

    /// A file's top level runs again at every reload, so it must not depend on the world or change it.
    pub(crate) fn require_play(&self, what: &str) -> mlua::Result<()> {
        let error =
            || lua_error(format!("{what} is not available while a file loads; use it in `start` or another callback"));
        self.is_playing().then_some(()).ok_or_else(error)
    }

    pub(crate) fn call_binding(
        &self,
        lua: &Lua,
        (binding, player): (&Binding, Player),
        arguments: MultiValue,
    ) -> mlua::Result<mlua::Value> {
        if binding.name == data_files::READ {
            let path = values::from_lua(self, arguments.front().unwrap_or(&mlua::Nil), &mut Vec::new())?;
            return data_files::read(lua, self, &path);
        }
        match &mut *self.rule_options.borrow_mut() {
            Some(asked) if binding.name == super::rules::OPTION => {
                asked.extend(arguments.front().and_then(|name| Some(name.as_string()?.to_string_lossy())));
            }
            Some(_) => {
                return Err(lua_error(format!("{} is not available in a rule, which has no world", binding.name)));
            }
            None => self.require_play(binding.name)?,
        }
        let mut mentioned = Vec::new();
        let mut given = Vec::with_capacity(arguments.len());
        for ((name, kind), argument) in binding.parameters.iter().zip(&arguments) {
            let value = values::from_lua(self, argument, &mut mentioned)
                .and_then(|mut value| self.state.borrow().assets.inspect(kind, &mut value).map(|()| value));
            given.push(value.map_err(|error| lua_error(format!("{}: {}", binding.name, error.at(name))))?);
        }
        let queues = self.accounts.has_mods().then(|| accounts::queue_lengths(self));
        if queues.is_some() && !accounts::may_call(lua, self, binding, &given)? {
            return Ok(mlua::Value::Nil);
        }
        if binding.needs_caller {
            let caller = accounts::calling_mod(lua, self);
            self.state.borrow_mut().calling_mod = caller;
        }
        let newest = self.state.borrow().world.newest();
        let start = binding.fills_cache.then(std::time::Instant::now);
        let result =
            self.act(lua, &mentioned, |state| state.as_player_mut(player, |state| (binding.call)(state, &given)))?;
        if let Some(start) = start {
            self.meter.excuse(start.elapsed());
        }
        if self.state.borrow().world.newest() > newest {
            accounts::charge_spawn(lua, self, newest)?;
        }
        if let (Some(queues), Ok(result)) = (queues, &result) {
            accounts::charge_queues(lua, self, &queues)?;
            accounts::note_result(lua, self, binding, result);
        }
        let result = result.map_err(|error| match given.first() {
            Some(Value::Entity(entity)) => {
                lua_error(format!("{} on {}: {error}", binding.name, self.describe(*entity)))
            }
            _ => lua_error(format!("{}: {error}", binding.name)),
        })?;
        values::to_lua(lua, self, &result)
    }

    /// Works on the state on a script's behalf: first the world learns where scripts have put the `mentioned`
    /// entities, and afterwards Lua learns what came of it.
    pub(crate) fn act<R>(
        &self,
        lua: &Lua,
        mentioned: &[Entity],
        work: impl FnOnce(&mut State) -> R,
    ) -> mlua::Result<R> {
        mentioned.iter().try_for_each(|entity| position_cache::pull(self, *entity))?;
        let result = self.with(work);
        self.catch_up(lua).map(|()| result)
    }

    pub(crate) fn describe(&self, entity: Entity) -> String {
        self.state.borrow().world.describe(entity)
    }

    /// Tells Lua of what Rust has moved, spawned and despawned.
    pub(crate) fn catch_up(&self, lua: &Lua) -> mlua::Result<()> {
        let (overwritten, script_commands) =
            self.with(|state| (state.world.take_overwritten(), std::mem::take(&mut state.script_commands)));
        overwritten.into_iter().try_for_each(|entity| position_cache::end(self, entity))?;
        self.make_tables(lua, &script_commands)?;
        for command in script_commands {
            if let Err(error) = self.run_command(lua, command) {
                self.report(Diagnostic::error(errors::message_of(&error)));
            }
        }
        Ok(())
    }

    /// Makes the tables of entities that are getting their behaviours, whole and one after another. Among the garbage
    /// of attaching they would lie scattered, and a tick over a crowd would wait on memory for each.
    fn make_tables(&self, lua: &Lua, script_commands: &[ScriptCommand]) -> mlua::Result<()> {
        for command in script_commands {
            let ScriptCommand::Behaviours { entity, old, new } = command else { continue };
            let (Value::Nil, Value::Table(behaviours)) = (old.unpack(), new.unpack()) else { continue };
            let fields = self.with(|state| {
                let declared = behaviours.keys().filter_map(|name| state.library.behaviours.get(name));
                state.world.contains(*entity).then(|| declared.map(|it| it.fields.len()).sum::<usize>())
            });
            if let Some(fields) = fields {
                // One more for the position, should it be cached.
                self.runtime().handle.call::<()>((entity.0, true, lua.create_table_with_capacity(0, fields + 1)?))?;
            }
        }
        Ok(())
    }

    fn run_command(&self, lua: &Lua, command: ScriptCommand) -> mlua::Result<()> {
        let to_lua = |value: &Value| values::to_lua(lua, self, value);
        match command {
            ScriptCommand::Despawned { entity, remains } => {
                self.positions.borrow_mut().remove(entity)?;
                self.runtime().phases.get::<Function>("despawned")?.call((entity.0, to_lua(&remains)?))
            }
            ScriptCommand::Shelve(entity, on) if self.state.borrow().world.contains(entity) => {
                self.runtime().phases.get::<Function>("set_out_of_play")?.call((values::handle(self, entity)?, on))
            }
            ScriptCommand::Shelve(..) => Ok(()),
            ScriptCommand::Arrived(entity) => {
                let is_gone = self.with(|state| !state.world.contains(entity) || state.world.scene() == Some(entity));
                let arrived = || self.runtime().phases.get::<Function>("arrived")?.call(values::handle(self, entity)?);
                if is_gone { Ok(()) } else { arrived() }
            }
            ScriptCommand::Behaviours { entity, .. } if !self.state.borrow().world.contains(entity) => Ok(()),
            ScriptCommand::Behaviours { entity, old, new } => {
                let table = |value: &Value| {
                    if value.is_nil() { lua.create_table().map(mlua::Value::Table) } else { to_lua(value) }
                };
                self.runtime().phases.get::<Function>("edit")?.call((
                    to_lua(&Value::Entity(entity))?,
                    table(&old.unpack())?,
                    table(&new.unpack())?,
                ))
            }
        }
    }

    pub(crate) fn hash(&self, lua: &Lua) -> mlua::Result<u64> {
        if !self.meter.is_idle() || self.meter.take_ran() {
            position_cache::sync(self)?;
        }
        let in_lua = self.hash_of_state(lua)?;
        Ok(self.state.borrow().digest().word(in_lua).0)
    }
}
