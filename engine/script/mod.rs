//! Lua. This is the only folder that sees mlua, and the rest of the engine sees it only as [`Scripts`].
//!
//! The scheduler is itself Lua (`runtime/`), so that a tick crosses the boundary a few times and not once an
//! entity. All that scripts make lives in Lua as they made it; `graph` turns it into plain data and back, through `vm`.

mod accounts;
mod api;
mod builtins;
mod columns;
mod data_files;
pub(crate) mod debug;
pub(crate) mod definitions;
mod dump;
mod errors;
mod graph;
mod history;
mod host;
mod kernel;
mod lent;
mod libraries;
mod limits;
mod modules;
mod natives;
mod order;
mod position_cache;
mod properties;
pub(crate) mod rewrite;
mod rules;
mod sandbox;
mod source;
mod state;
mod types;
#[cfg_attr(target_os = "emscripten", allow(dead_code, unused_imports, reason = "a browser has no language server"))]
pub(crate) mod typing;
mod values;
mod vm;
mod watchdog;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use mlua::{FromLuaMulti, IntoLuaMulti, Table};

pub(crate) use api::register;
pub(crate) use kernel::LoopReport;
pub(crate) use limits::Cost;
pub(crate) use modules::{Code, Module};
pub(crate) use rules::{RuleRun, RuleRunner};
pub(crate) use source::Source;
pub(crate) use state::Snapshot;
pub use types::type_definitions;

use crate::core::asset::Assets;
use crate::core::data::{DataError, Diagnostic, Entity, Value};
use crate::core::profiler::Profiler;
use crate::core::state::{Event, State};
use host::Host;

/// How often the entries of weak tables go.
const SWEEP_TICKS: u64 = 60;

pub(crate) struct Scripts {
    // The watchdog points into the VM, so it must stop first.
    _watchdog: watchdog::Watchdog,
    host: Rc<Host>,
    lua: Rc<vm::Machine>,
}

/// The tasks that a load had to cancel, by pack.
pub(crate) struct CancelledTasks(Option<Table>);

impl Scripts {
    pub(crate) fn new(state: Rc<RefCell<State>>) -> Result<Scripts, Diagnostic> {
        let broken = |error| Diagnostic::error(format!("Lua did not start: {error}"));
        let lua = Rc::new(vm::Machine::new().map_err(broken)?);
        let host = Rc::new(Host::new(&lua, state).map_err(broken)?);
        sandbox::build(&lua, &host).map_err(broken)?;
        lua.seal();
        debug::connect(&lua, &host);
        Ok(Scripts { _watchdog: limits::watch(&lua, &host), host, lua })
    }

    /// Authors' errors are dealt with inside the runtime. What gets out is reported, and the game goes on.
    fn phase<R: FromLuaMulti>(&self, name: &str, arguments: impl IntoLuaMulti) -> Option<R> {
        let result = self.in_lua(|| {
            self.host.catch_up(&self.lua)?;
            self.host.runtime().phases.get::<mlua::Function>(name)?.call(arguments)
        });
        self.or_report(result)
    }

    /// All that may run a script's code goes through this.
    fn in_lua<R>(&self, work: impl FnOnce() -> R) -> R {
        self.lua.set_stepping(self.host.observation.is_on());
        self.host.meter.wake();
        let result = self.host.profiler.scripts(work);
        self.host.meter.rest();
        result
    }

    pub(crate) fn profiler(&self) -> &Rc<Profiler> {
        &self.host.profiler
    }

    fn or_report<R>(&self, result: mlua::Result<R>) -> Option<R> {
        result.map_err(|error| self.host.report(Diagnostic::error(errors::message_of(&error)))).ok()
    }

    /// Loads the scripts of these assets, beside the code that is running, which it leaves alone.
    pub(crate) fn load(&self, assets: &Rc<Assets>, previous: Rc<Code>, with_tests: bool) -> Rc<Code> {
        self.host.meter.configure(assets.stack().game().map(|game| &game.manifest));
        self.host.accounts.follow_packs(assets.stack());
        let code = self.in_lua(|| modules::load(&self.lua, &self.host, assets, previous, with_tests));
        self.host.accounts.follow_packs(self.host.state.borrow().assets.stack());
        code
    }

    /// Makes this the running code. The state stays as it is until [`Scripts::follow_code`].
    pub(crate) fn install(&self, code: &Rc<Code>) {
        self.host.accounts.follow_packs(self.host.state.borrow().assets.stack());
        self.host.reported.borrow_mut().clear();
        self.host.views.borrow_mut().clear();
        self.host.kernels.forget();
        self.or_report(properties::list_keys(&self.host));
        // Clashes are reported anew after each reload, for the entities that there are then.
        if !self.host.has_clashes.take() && Rc::ptr_eq(code, &self.host.code.borrow()) {
            return;
        }
        let tables = self.or_report(code.tables(&self.lua));
        tables.and_then(|tables| self.phase::<()>("install", tables));
        self.host.code.replace(code.clone());
    }

    /// Brings fields and waiting tasks in line with the installed code, of which `changed` is new. With `None`,
    /// it is the very code that they were in line with.
    pub(crate) fn follow_code(&self, changed: Option<&[String]>, loading: bool) -> CancelledTasks {
        let assets = self.host.state.borrow().assets.clone();
        let names = || assets.stack().packs().iter().map(|pack| pack.manifest.name.to_lowercase());
        let arguments = self.lua.create_sequence_from(names()).and_then(|packs| {
            names().try_for_each(|name| packs.set(name, true))?;
            let broken = Vec::from_iter(self.host.code.borrow().broken.iter().cloned());
            Ok((changed.map(|changed| self.set_of(changed)).transpose()?, packs, loading, self.set_of(&broken)?))
        });
        CancelledTasks(self.or_report(arguments).and_then(|arguments| self.phase("follow_code", arguments)))
    }

    fn set_of(&self, names: &[String]) -> mlua::Result<Table> {
        self.lua.create_table_from(names.iter().map(|name| (name.as_str(), true)))
    }

    /// Calls `on_reload` on the behaviours whose code has changed, or comes from one of `new_packs`. A game that is
    /// starting has `None`.
    pub(crate) fn reloaded(&self, new_packs: Option<&[String]>) {
        let packs = self.or_report(new_packs.map(|packs| self.set_of(packs)).transpose());
        packs.and_then(|packs| self.phase::<()>("reloaded", packs));
    }

    /// Lets the behaviours that were set aside for failing run again.
    pub(crate) fn retry_failed(&self) {
        self.phase::<()>("retry_failed", ());
    }

    /// Calls a pack's `migrate`, if its version is not the save's or it lost tasks.
    pub(crate) fn migrate(&self, pack: &str, saved_version: &str, upgraded: bool, lost: &CancelledTasks) {
        let lost: Option<Table> = lost.0.as_ref().and_then(|lost| lost.get(pack).ok());
        if upgraded || lost.is_some() {
            self.phase::<()>("migrate", (pack, saved_version, lost));
        }
    }

    pub(crate) fn set_clock(&self) {
        let (tick, dt) = self.host.with(|state| (state.world_tick(), state.dt));
        self.phase::<()>("set_clock", (tick, dt));
    }

    /// Wakes the tasks that are due, and calls every `update`.
    pub(crate) fn update(&self, failed_saves: &BTreeMap<String, String>, is_paused: bool) {
        self.host.meter.begin_tick();
        self.phase::<()>("update", (failed_saves.clone(), is_paused));
    }

    /// Passes on what systems have to tell, and starts the scripts of whatever they spawned.
    pub(crate) fn take_events(&self) {
        let (events, script_commands) =
            self.host.with(|state| (std::mem::take(&mut state.events), state.script_commands.len()));
        if events.is_empty() && script_commands == 0 {
            return;
        }
        self.settle();
        let entity = |entity: Option<Entity>| entity.map_or(Value::Nil, Value::Entity);
        for event in events {
            let (phase, values) = match event {
                Event::Signal(it, data) => {
                    ("send_signal", vec![Value::Text(it.name), data, entity(it.to), entity(it.from)])
                }
                Event::Call { entity, callback, arguments } => {
                    ("call", [Value::Entity(entity), callback.into()].into_iter().chain(arguments).collect())
                }
            };
            let values = values.iter().map(|value| values::to_lua(&self.lua, &self.host, value));
            self.or_report(values.collect::<mlua::Result<mlua::MultiValue>>())
                .and_then(|values| self.phase::<()>(phase, values));
        }
        self.settle();
    }

    pub(crate) fn settle(&self) {
        self.phase::<()>("settle", ());
    }

    /// Delivers the signals, and calls every `late_update`.
    pub(crate) fn after_physics(&self, is_paused: bool) {
        self.phase::<()>("after_physics", is_paused);
    }

    /// Writes the positions that scripts hold back into the world.
    pub(crate) fn sync_positions(&self) {
        self.or_report(self.host.catch_up(&self.lua));
        if self.host.meter.take_ran() {
            self.or_report(position_cache::sync(&self.host));
        }
    }

    /// Stops the packs that have overspent, and removes their excess before a system has to work on it.
    pub(crate) fn audit(&self) {
        for error in self.or_report(accounts::audit(&self.lua, &self.host)).unwrap_or_default() {
            self.phase::<()>("stop_at_limit", error);
        }
    }

    pub(crate) fn end_tick(&self) {
        self.host.accounts.end_step();
        self.host.open_views.end_step();
        let (is_asked, tick) = (self.phase("end_tick", ()).unwrap_or(false), self.host.state.borrow().tick);
        let of_weak = (is_asked || tick % SWEEP_TICKS == 0) && self.host.code.borrow().definitions.mentions_weak_mode();
        if of_weak || self.host.sources.borrow().has_grown() {
            self.or_report(self.host.sweep(&self.lua, of_weak));
        }
    }

    /// Runs a line from the console, and returns its results or its error as text.
    pub(crate) fn evaluate(&self, line: &str) -> Result<String, String> {
        self.host.meter.begin_tick();
        let chunk = modules::console_chunk(&self.lua, &self.host, line)?;
        let shown: Option<mlua::Function> = self.phase("wrap_console_line", chunk);
        match self.phase::<(Option<Table>, Option<Table>)>("run", shown) {
            Some((Some(error), _)) => Err(error.get("message").unwrap_or_default()),
            Some((None, Some(results))) => Ok(results.get(1).unwrap_or_default()),
            _ => Ok(String::new()),
        }
    }

    /// Calls a function of a script's table with `entity` as `self`. An error in it is reported. Returns the number
    /// of its task, if it is one.
    pub(crate) fn begin(&self, script: &str, function: &str, entity: Entity) -> Option<u64> {
        let function = self.host.code.borrow().member(script, function);
        let entity = self.or_report(values::to_lua(&self.lua, &self.host, &Value::Entity(entity)));
        let (error, results): (Option<Table>, Option<Table>) =
            self.phase("run", (function, entity)).unwrap_or_default();
        error.and_then(|error| self.or_report(errors::report(&self.host, &error, None)));
        results?.raw_get::<Table>(1).ok().filter(Table::has_metatable)?.raw_get("id").ok()
    }

    pub(crate) fn is_waiting(&self, task: u64) -> bool {
        self.phase("is_waiting", task).unwrap_or(false)
    }

    /// A snapshot that owes nothing to the heap as it is. It costs all of the state.
    pub(crate) fn capture(&self) -> Snapshot {
        let graph = self.host.capture(&self.lua);
        graph.map_or_else(|error| Snapshot::Failed(errors::message_of(&error)), |graph| Snapshot::Graph(graph.into()))
    }

    /// Drops what Rust remembers of the steps that a restore undoes.
    fn forget_step(&self) {
        self.host.views.borrow_mut().clear();
        self.host.reported.borrow_mut().clear();
        self.host.open_views.end_step();
        self.host.accounts.note_restore();
    }

    /// Replaces all that lives in Lua. The world must be the snapshot's already. If the snapshot was taken under
    /// `earlier` code, it follows the installed code. Returns whether tasks need [`Scripts::follow_code`].
    pub(crate) fn restore(&self, snapshot: &Snapshot, earlier: Option<&Code>) -> Result<bool, DataError> {
        self.forget_step();
        let forgotten = self.host.positions.borrow_mut().forget();
        let restored = forgotten.and_then(|()| self.host.restore(&self.lua, snapshot, earlier));
        self.set_clock();
        restored.map_err(|error| DataError::new(errors::message_of(&error)))
    }

    /// A snapshot to restore in the world as it is.
    pub(crate) fn snapshot_for_reload(&self) -> Snapshot {
        self.or_report(position_cache::end_all(&self.host));
        self.capture()
    }

    pub(crate) fn hash(&self) -> u64 {
        self.or_report(self.host.hash(&self.lua)).unwrap_or_default()
    }

    /// The lines printed since the last call.
    pub(crate) fn take_output(&self) -> Vec<String> {
        self.host.output.take().split_terminator('\n').map(str::to_owned).collect()
    }

    /// Whether a script was stopped at a limit since the last call. When that happens depends on the machine.
    pub(crate) fn take_overrun(&self) -> bool {
        self.host.meter.take_overrun()
    }

    /// The size of Lua's heap, with the garbage in it.
    pub(crate) fn bytes(&self) -> usize {
        self.lua.used_memory()
    }

    pub(crate) fn loops(&self) -> Vec<LoopReport> {
        self.host.kernels.reports(&self.host)
    }

    /// What each behaviour has cost of late.
    pub(crate) fn costs(&self) -> Vec<Cost> {
        let code = self.host.code.borrow();
        self.host.meter.costs(&self.lua, |name| code.pack_of(name))
    }
}
