//! One run of all the top levels, from nothing, with one text chosen for each script.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use mlua::{Function, Lua, Table, Value as LuaValue};

use super::code::{Code, Key, Module, Script};
use super::names::normal_name;
use super::run;
use crate::core::data::{DataError, Diagnostic};
use crate::script::graph::{Definitions, Owners, ScopeOf};
use crate::script::host::{Host, lua_error};
use crate::script::state::EXTRA;
use crate::script::{builtins, order, source};

/// How many files may be waiting on one another's `require`.
const MAX_NESTING: usize = 32;

/// The texts to run.
#[derive(Clone, Default)]
pub(super) struct Plan {
    /// Each script's versions, bottom first.
    pub scripts: BTreeMap<String, Vec<Rc<Script>>>,
    /// The packs' own scripts, in load order.
    pub mains: Vec<String>,
    /// Those that fail without being run.
    pub refused: BTreeSet<Key>,
    /// Those that run only if another requires them.
    pub dormant: BTreeSet<Key>,
    /// Nothing that a rule builds is kept, so none of it needs an owner.
    pub is_for_rule: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Cause {
    Syntax,
    Error,
    Limit,
    /// It ran, and what it returned cannot be a behaviour.
    Declarations,
}

pub(super) struct Failure {
    pub script: Rc<Script>,
    pub diagnostic: Diagnostic,
    pub cause: Cause,
    /// Whether a script that it required had failed.
    pub is_inherited: bool,
    /// Whether it had begun to change a library in place.
    pub has_patched: bool,
    /// Whether another required it, and whether the outermost of them, or else itself, runs whatever it does.
    pub was_required: bool,
    pub is_in_use: bool,
}

impl Failure {
    pub(crate) fn new(script: &Rc<Script>, diagnostic: Diagnostic, cause: Cause) -> Failure {
        Failure {
            script: script.clone(),
            diagnostic,
            cause,
            is_inherited: false,
            has_patched: false,
            was_required: false,
            is_in_use: false,
        }
    }
}

pub(super) struct Evaluated {
    pub module: Rc<Module>,
    pub globals: Table,
    /// The closure that has its file-level locals.
    pub scope: LuaValue,
}

struct Running {
    script: Rc<Script>,
    needs: Vec<(Rc<Module>, bool)>,
    /// What it extends.
    base: LuaValue,
    scope: LuaValue,
    has_failed_need: bool,
    has_patched: bool,
}

pub(in crate::script) struct Attempt {
    plan: Plan,
    previous: Rc<Code>,
    running: Vec<Running>,
    pub(super) done: BTreeMap<Key, Option<Rc<Module>>>,
    /// In the order in which they finished.
    ran: Vec<Evaluated>,
    pub(super) failures: Vec<Failure>,
    /// Scripts that nothing has required, and that changed what other scripts had built.
    pub(super) side_effecting: Vec<Key>,
    pub(super) shared: Table,
    owners: Owners,
    /// All that has an owner.
    owned: Table,
}

/// A library's folder holds files that must not run unasked, such as a translation or a strict mode.
pub(super) fn is_in_folder(name: &str) -> bool {
    name.contains('/') && !name.contains('@')
}

impl Attempt {
    pub(super) fn begin(lua: &Lua, host: &Host, plan: &Plan, previous: &Rc<Code>) -> mlua::Result<()> {
        host.numbers.raw_set(order::LOAD_COUNT + 1, builtins::LAST_NUMBER)?;
        let (shared, owned) = (host.runtime().loading.get::<Function>("begin")?.call(())?, lua.create_table()?);
        let (running, done, ran, failures, side_effecting, owners) = Default::default();
        let (own_plan, previous) = (plan.clone(), previous.clone());
        host.attempt.replace(Some(Attempt {
            plan: own_plan,
            previous,
            running,
            done,
            ran,
            failures,
            side_effecting,
            shared,
            owners,
            owned,
        }));
        claim(lua, host, None)
    }

    pub(super) fn run(lua: &Lua, host: &Host, plan: &Plan, previous: &Rc<Code>) -> mlua::Result<Attempt> {
        Attempt::begin(lua, host, plan, previous)?;
        // A pack's main.lua goes first, so that what it requires runs in the order written.
        let (others, in_folders): (Vec<_>, Vec<_>) = plan.scripts.keys().partition(|name| !is_in_folder(name));
        let versions =
            |name| plan.scripts.get(name).into_iter().flatten().filter(|it| !plan.dormant.contains(&it.key()));
        plan.mains.iter().chain(others).flat_map(versions).for_each(|script| _ = version(lua, host, script));
        for script in in_folders.into_iter().flat_map(versions) {
            if host.loading(|attempt| attempt.done.contains_key(&script.key())) {
                continue;
            }
            let (count, owned) = host.loading(|attempt| (attempt.owners.len(), attempt.owned.clone()));
            let fingerprint =
                || crate::script::vm::with_heap(lua, &owned, |call| Ok(Owners::fingerprint(call.table(0)?, count)));
            let (before, module) = (fingerprint()?, version(lua, host, script));
            let is_meant = |it: &Module| may_be_attached(host, it) || it.needs.iter().any(|(_, is_below)| *is_below);
            if !module.as_deref().is_some_and(is_meant) && fingerprint()? != before {
                host.loading(|attempt| attempt.side_effecting.push(script.key()));
            }
        }
        host.attempt.take().ok_or_else(|| lua_error("files load one attempt at a time"))
    }

    /// Reads what was built. Returns that, and the list of it.
    pub(super) fn definitions(&self, lua: &Lua, host: &Host, code: &Code) -> mlua::Result<(Definitions, Table)> {
        let dormant = code.dormant.values().map(|(_, source)| source);
        let sources =
            self.ran.iter().map(|ran| &ran.module.source).chain(dormant).map(|it| (it.text.key.clone(), it.clone()));
        let (sources, ran) = (sources.collect(), Vec::from_iter(self.ran.iter().map(|ran| ran.module.source.clone())));
        let (scopes, objects, owners) = (lua.create_table()?, lua.create_table()?, &self.owners);
        for (place, value) in (1..).zip(self.ran.iter().flat_map(Evaluated::values)) {
            scopes.raw_set(place, value)?;
        }
        let definitions = host.with_definitions(
            lua,
            (&Definitions::default(), &objects),
            (scopes, &self.shared),
            |context, roots, call| {
                let scopes = call.table(EXTRA)?;
                let scope = |file: usize| ScopeOf(std::array::from_fn(|part| scopes.item(3 * file + part)));
                let files = Vec::from_iter(ran.into_iter().enumerate().map(|(file, source)| (source, scope(file))));
                Definitions::capture(context, roots, &files, call.table(EXTRA + 1)?, owners, sources)
            },
        )?;
        Ok((definitions, objects))
    }

    /// What the newest running script has required and extended, and its closure for `__tallow_scope`.
    pub(super) fn take_running(&mut self) -> (Vec<(Rc<Module>, bool)>, LuaValue, LuaValue) {
        let take = |it: &mut Running| (std::mem::take(&mut it.needs), it.base.clone(), it.scope.clone());
        self.running.last_mut().map(take).unwrap_or_default()
    }

    /// Whether some lower pack's version of a script has returned a table.
    pub(super) fn replaces_table(&self, script: &Script) -> bool {
        let below = self.plan.scripts.get(&script.name).into_iter().flatten().take_while(|it| it.pack != script.pack);
        below.filter_map(|it| self.done.get(&it.key())?.as_ref()).any(|module| module.value.is_table())
    }

    pub(super) fn note_patch(&mut self) {
        self.running.last_mut().into_iter().for_each(|running| running.has_patched = true);
    }

    pub(crate) fn set_scope(&mut self, scope: LuaValue) {
        self.running.last_mut().into_iter().for_each(|running| running.scope = scope.clone());
    }

    /// Whether the running script has run before as it is, and so has printed all that it has to say.
    pub(crate) fn is_repeat(&self) -> bool {
        let earlier =
            |script: &Script| self.previous.all.get(&script.key()).is_some_and(|it| it.script.hash == script.hash);
        self.running.last().is_some_and(|running| earlier(&running.script))
    }

    pub(crate) fn script(&self, chunk: &str) -> Option<Rc<Script>> {
        self.plan.scripts.values().flatten().find(|script| script.chunk() == chunk).cloned()
    }
}

impl Evaluated {
    fn values(&self) -> [LuaValue; 3] {
        [self.module.value.clone(), LuaValue::Table(self.globals.clone()), self.scope.clone()]
    }
}

/// A script may be meant for entities if it is a behaviour, or returns a table and has a method.
fn may_be_attached(host: &Host, module: &Module) -> bool {
    let has_method = module.source.outline.functions.iter().any(|function| function.takes_self);
    let is_behaviour = |table| host.runtime().loading.get::<Function>("is_behaviour")?.call(table);
    module.value.as_table().is_some_and(|table| has_method || is_behaviour(table).unwrap_or(false))
}

/// Notes what a file that has just run has made, and what `_G` has gained.
fn claim(lua: &Lua, host: &Host, ran: Option<&Evaluated>) -> mlua::Result<()> {
    if host.loading(|attempt| attempt.plan.is_for_rule) {
        return Ok(());
    }
    let (mut owners, owned, shared, place) =
        host.loading(|it| (std::mem::take(&mut it.owners), it.owned.clone(), it.shared.clone(), it.ran.len() as u32));
    let (values, place) = (mlua::Variadic::from_iter(ran.into_iter().flat_map(Evaluated::values)), ran.map(|_| place));
    let claimed =
        host.with_definitions(lua, (&Definitions::default(), &owned), (&owned, shared, values), |context, _, call| {
            let scope = ScopeOf(std::array::from_fn(|part| call.argument(EXTRA + 2 + part)));
            owners.claim(
                context,
                call.heap,
                call.table(EXTRA)?,
                place.map(|place| (place, scope)),
                call.table(EXTRA + 1)?,
            )
        });
    host.loading(|attempt| attempt.owners = owners);
    claimed
}

/// Runs one pack's version of a script, unless it has run.
pub(super) fn version(lua: &Lua, host: &Host, script: &Rc<Script>) -> Option<Rc<Module>> {
    let key = script.key();
    if let Some(done) = host.loading(|it| it.done.get(&key).cloned().or(it.plan.refused.contains(&key).then_some(None)))
    {
        return done;
    }
    let (base, scope) = (LuaValue::Nil, LuaValue::Nil);
    host.loading(|it| {
        it.running.push(Running {
            script: script.clone(),
            needs: Vec::new(),
            base,
            scope,
            has_failed_need: false,
            has_patched: false,
        })
    });
    let ran = run::top_level(lua, host, script).and_then(|ran| {
        let fail = |error| Failure::new(script, Diagnostic::error(error).at(script.location(0)), Cause::Limit);
        claim(lua, host, Some(&ran)).map(|()| ran).map_err(fail)
    });
    host.loading(|attempt| {
        let is_in_use = attempt.running.first().is_some_and(|outermost| !is_in_folder(&outermost.script.name));
        let (is_inherited, has_patched) =
            attempt.running.pop().map(|it| (it.has_failed_need, it.has_patched)).unwrap_or_default();
        let (module, was_required) = (ran.as_ref().ok().map(|ran| ran.module.clone()), !attempt.running.is_empty());
        match ran {
            Ok(ran) => attempt.ran.push(ran),
            Err(failure) => {
                attempt.failures.push(Failure { is_inherited, has_patched, was_required, is_in_use, ..failure })
            }
        }
        attempt.done.insert(key, module.clone());
        module
    })
}

/// The topmost version of a script that loads, or with `below` the topmost under that pack's.
fn resolve(lua: &Lua, host: &Host, name: &str, below: Option<&str>) -> Result<Rc<Module>, DataError> {
    let versions = host.loading(|attempt| {
        let known = || attempt.plan.scripts.keys().filter(|name| !name.contains('@'));
        attempt.plan.scripts.get(name).cloned().ok_or_else(|| DataError::unknown("script", name, known()))
    })?;
    let end = versions.iter().position(|script| Some(&*script.pack) == below).unwrap_or(versions.len());
    for script in versions[..end].iter().rev() {
        let circle = host.loading(|attempt| {
            let from = attempt.running.iter().position(|it| Rc::ptr_eq(&it.script, script));
            let from = from.or((attempt.running.len() >= MAX_NESTING).then_some(0))?;
            Some(attempt.running[from..].iter().map(|it| it.script.name.as_str()).collect::<Vec<_>>().join(" -> "))
        });
        if let Some(circle) = circle {
            return Err(DataError::new(format!(
                "scripts require one another in a circle, or over {MAX_NESTING} deep: {circle} -> {name}"
            )));
        }
        if let Some(module) = version(lua, host, script) {
            return Ok(module);
        }
        host.loading(|attempt| {
            attempt.running.iter_mut().for_each(|running| running.has_failed_need = true);
            let is_in_use = attempt.running.first().is_some_and(|outermost| !is_in_folder(&outermost.script.name));
            for failure in attempt.failures.iter_mut().filter(|failure| Rc::ptr_eq(&failure.script, script)) {
                (failure.was_required, failure.is_in_use) = (true, failure.is_in_use || is_in_use);
            }
        });
    }
    Err(DataError::new(if end == 0 {
        format!("no pack below this one has \"{name}\"")
    } else {
        format!("\"{name}\" did not load")
    }))
}

/// A script's value, for the one that is running. `None` if there is none of that name and `may_lack`.
pub(super) fn fetch(
    lua: &Lua,
    host: &Host,
    typed: &str,
    extending: bool,
    may_lack: bool,
) -> mlua::Result<Option<LuaValue>> {
    let script = host.loading(|it| it.running.last().map(|running| running.script.clone()));
    let script = script.ok_or_else(|| lua_error("require belongs in a script's own code"))?;
    let exists = |name: &str| host.loading(|attempt| attempt.plan.scripts.contains_key(name));
    let name = normal_name(&script.name, typed, exists)?;
    let name = if extending && name == "main" && script.name.starts_with("main@") { script.name.clone() } else { name };
    if may_lack && !exists(&name) {
        return Ok(None);
    }
    let below = (extending && name == script.name).then_some(&*script.pack);
    let module = resolve(lua, host, &name, below)?;
    host.loading(|attempt| {
        let running = attempt.running.last_mut()?;
        running.needs.push((module.clone(), below.is_some()));
        extending.then(|| running.base = module.value.clone())
    });
    Ok(Some(module.value.clone()))
}

/// The scripts that have not run, and that compile.
pub(super) fn dormant(
    lua: &Lua,
    host: &Host,
    plan: &Plan,
    attempt: &Attempt,
) -> BTreeMap<String, (Rc<Script>, std::sync::Arc<source::Source>)> {
    let idle = plan
        .scripts
        .values()
        .flatten()
        .filter(|it| plan.dormant.contains(&it.key()) && !attempt.done.contains_key(&it.key()));
    let compiled =
        |script: &Rc<Script>| Some((script.clone(), source::compile(lua, host, &script.source_text()).ok()?));
    idle.filter_map(|script| Some((script.name.clone(), compiled(script)?))).collect()
}
