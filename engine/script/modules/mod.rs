//! Loads scripts. When any has changed, every top level runs again from nothing, beside the code that is running. So
//! what they build depends on the files alone, and what one registers in another is there once.
//!
//! A file that does not load keeps its last good text or, with none, gives way to the one in the pack below.

mod attempt;
mod code;
mod names;
pub(super) mod rule;
mod run;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::Arc;

use mlua::{Function, Lua, Table, Value as LuaValue};

pub(super) use attempt::Attempt;
use attempt::{Cause, Failure, Plan};
pub(crate) use code::{Code, Module};
use code::{Declared, Key, Script, UnusedScriptError};
pub(super) use names::LIBRARIES;
pub(super) use run::{console_chunk, text_chunk};

use super::data_files::{Loading, Reads};
use super::host::{Host, lua_error};
use super::{errors, order, source};
use crate::core::asset::Assets;
use crate::core::data::{DataError, Diagnostic, Digest};

impl Host {
    fn loading<R>(&self, work: impl FnOnce(&mut Attempt) -> R) -> R {
        work(self.attempt.borrow_mut().as_mut().expect("files load within an attempt"))
    }

    pub(crate) fn script(&self, chunk: &str) -> Option<Rc<Script>> {
        let (loading, code) = (self.attempt.borrow().as_ref().and_then(|it| it.script(chunk)), self.code.borrow());
        let mut loaded = code.all.values().map(|module| &module.script).chain(code.dormant.values().map(|it| &it.0));
        loading.or_else(|| loaded.find(|script| script.chunk() == chunk).cloned())
    }

    pub(crate) fn starts_task(&self, chunk: &str, line: u32) -> bool {
        let sources = self.sources.borrow();
        let mut functions =
            sources.known.values().filter(|it| it.text.chunk == chunk).flat_map(|it| &it.outline.functions);
        functions.any(|function| function.task.is_some() && function.line == line)
    }

    fn new_globals(&self) -> mlua::Result<Table> {
        self.runtime().loading.get::<Function>("new_globals")?.call(())
    }
}

pub(super) fn load(lua: &Lua, host: &Host, assets: &Rc<Assets>, previous: Rc<Code>, with_tests: bool) -> Rc<Code> {
    let (mut load, files) = Load::new(assets, previous.clone(), with_tests);
    if files == previous.files && previous.has_read_as(assets) {
        return previous;
    }
    host.sources.borrow_mut().revision += 1;
    host.data_files.replace(Some(Loading { assets: assets.clone(), reads: Reads::default(), hashes: Vec::new() }));
    let code = load.run(lua, host);
    let reads = host.data_files.take().map(|loading| loading.reads).unwrap_or_default().into();
    host.attempt.take();
    let in_play =
        host.runtime().loading.get::<Function>("use").and_then(|it| it.call::<()>(host.code.borrow().shared.clone()));
    match in_play.and_then(|()| host.numbers.raw_set(order::LOAD_COUNT + 1, LuaValue::Nil)).and(code) {
        Ok(code) => Rc::new(Code { files, reads, ..code }),
        Err(error) => {
            assets.report(Diagnostic::error(format!("the scripts did not load: {}", errors::message_of(&error))));
            previous
        }
    }
}

/// The search for texts that load together.
struct Load {
    plan: Plan,
    game_main: String,
    previous: Rc<Code>,
    diagnostics: Vec<Diagnostic>,
}

impl Load {
    /// Also gives a digest of all that the outcome depends on.
    fn new(assets: &Assets, previous: Rc<Code>, with_tests: bool) -> (Load, u64) {
        let limits = assets.stack().game().map(|game| (game.manifest.script_seconds, game.manifest.script_megabytes));
        let game_main =
            assets.stack().game().map_or(String::new(), |game| format!("main@{}", game.manifest.name.to_lowercase()));
        let (mut load, mut digest) =
            (Load { plan: Plan::default(), game_main, previous, diagnostics: Vec::new() }, Digest::default());
        digest = digest.bytes(format!("{limits:?}").as_bytes());
        for pack in assets.stack().packs() {
            let (pack_name, lower) = (&pack.manifest.name, pack.manifest.name.to_lowercase());
            load.plan.mains.push(format!("main@{lower}"));
            digest = digest.bytes(pack_name.as_bytes());
            for (path, file) in pack.files.iter() {
                let name =
                    match path.strip_suffix(".lua").or(path.strip_suffix(".luau")).and_then(|it| it.split_once('/')) {
                        Some(("scripts", "main")) => format!("main@{lower}"),
                        Some(("scripts", name)) => name.to_owned(),
                        Some(("tests", name)) if with_tests => format!("test@{lower}/{name}"),
                        _ => continue,
                    };
                digest = digest.bytes(file.path.as_bytes()).word(file.hash());
                let (found, versions) = (pack.found(file), load.plan.scripts.entry(name.clone()).or_default());
                if let Some(duplicate) = versions.last().filter(|other| other.pack == *pack_name) {
                    let message = format!("{} has the same name; keep one", duplicate.file);
                    load.diagnostics.push(Diagnostic::error(message).at(found.location(0)));
                    continue;
                }
                let text = found.text().map_err(|diagnostic| load.diagnostics.push(diagnostic));
                let (is_text, text) = (text.is_ok(), text.unwrap_or_default());
                let script =
                    Rc::new(Script { name, text, pack: pack_name.clone(), file: file.path.clone(), hash: file.hash() });
                versions.push(script.clone());
                if !is_text && !load.pin(&script.key()) {
                    load.plan.refused.insert(script.key());
                }
            }
        }
        (load, digest.0)
    }

    fn run(&mut self, lua: &Lua, host: &Host) -> mlua::Result<Code> {
        let printed = host.output.borrow().len();
        self.stack_mains(lua, host);
        loop {
            host.output.borrow_mut().truncate(printed);
            let attempt = Attempt::run(lua, host, &self.plan, &self.previous)?;
            // Declarations are read last, as one top level may add to the fields of another.
            host.attempt.replace(Some(attempt));
            let modules = host.loading(|attempt| Vec::from_iter(attempt.done.values().flatten().cloned()));
            let declared = Vec::from_iter(modules.iter().map(|module| self.declare(lua, host, module)));
            let mut attempt = host.attempt.take().ok_or_else(|| lua_error("files load one attempt at a time"))?;
            let mut all = BTreeMap::new();
            for (module, declared) in modules.iter().zip(declared) {
                match declared {
                    Ok(declared) => all.extend(declared.map(|declared| (module.script.key(), declared))),
                    Err(diagnostic) => {
                        attempt.failures.push(Failure::new(&module.script, diagnostic, Cause::Declarations))
                    }
                }
            }
            if !self.revise(&attempt) {
                return self.finish(lua, host, attempt, all);
            }
        }
    }

    /// A mod's `main.lua` that extends "main" is a version of the game's, and runs in its place on the game's entity.
    fn stack_mains(&mut self, lua: &Lua, host: &Host) {
        for own in self.plan.mains.iter().skip_while(|name| **name != self.game_main).skip(1) {
            let Some([script]) = self.plan.scripts.get(own).map(Vec::as_slice) else { continue };
            let extends = match source::compile(lua, host, &script.source_text()) {
                Ok(source) => source.outline.requires.iter().any(|(name, _)| name.eq_ignore_ascii_case("main")),
                Err(_) => self.previous.all.contains_key(&(self.game_main.clone(), script.pack.clone())),
            };
            if extends {
                let version = Rc::new(Script { name: self.game_main.clone(), ..Script::clone(script) });
                self.plan.scripts.remove(own);
                self.plan.scripts.entry(self.game_main.clone()).or_default().push(version);
            }
        }
    }

    fn declare(&self, lua: &Lua, host: &Host, module: &Module) -> Result<Option<Declared>, Diagnostic> {
        let (declared, script) = (run::declarations(lua, host, module)?, &module.script);
        let needs_table =
            self.previous.declared.contains_key(&script.key()) || (script.name.contains('@') && !module.value.is_nil());
        match declared {
            None if needs_table => {
                Err(Diagnostic::error("this script must end by returning its table").at(script.location(0)))
            }
            declared => Ok(declared),
        }
    }

    /// Has a script run with its last good text, if that is another. Returns whether it is.
    fn pin(&mut self, key: &Key) -> bool {
        let Some(good) = self.previous.all.get(key).map(|module| module.script.clone()) else { return false };
        let versions = self.plan.scripts.entry(key.0.clone()).or_default();
        match versions.iter_mut().find(|script| script.pack == key.1) {
            Some(script) => std::mem::replace(script, good.clone()).hash != good.hash,
            None => {
                versions.insert(0, good);
                self.plan.dormant.insert(key.clone())
            }
        }
    }

    /// Changes the plan so that less will fail. Returns whether there is reason to run it again.
    fn revise(&mut self, attempt: &Attempt) -> bool {
        let previous = self.previous.clone();
        let was_good = |failure: &&Failure| match failure.cause {
            Cause::Declarations => previous.declared.contains_key(&failure.script.key()),
            _ => previous.all.contains_key(&failure.script.key()),
        };
        let needed = |failure: &Failure| {
            let (mut keys, mut pending) = (BTreeSet::new(), Vec::from_iter(previous.all.get(&failure.script.key())));
            while let Some(module) = pending.pop() {
                pending.extend(module.needs.iter().map(|(need, _)| need).filter(|need| keys.insert(need.script.key())));
            }
            Vec::from_iter(keys)
        };
        let all_present = Vec::from_iter(self.plan.scripts.values().flatten().map(|script| script.key()));
        // To blame are first a script's own text, then those that it requires, and last any that shares its globals.
        type Round<'r> = &'r dyn Fn(&Failure) -> Vec<Key>;
        let rounds: [Round; 4] = [
            &|failure| Vec::from_iter((!failure.is_inherited).then(|| failure.script.key())),
            &|failure| vec![failure.script.key()],
            &needed,
            &|_| all_present.clone(),
        ];
        let mut is_revised = false;
        for suspects in rounds {
            for failure in attempt.failures.iter().filter(was_good) {
                if suspects(failure).iter().filter(|key| self.pin(key)).count() > 0 {
                    let causes =
                        attempt.failures.iter().filter(|it| failure.is_inherited && !was_good(it) && it.was_required);
                    self.diagnostics.extend(causes.chain([failure]).map(|failure| failure.diagnostic.clone()));
                    is_revised = true;
                }
            }
            if is_revised {
                break;
            }
        }
        // What went over a limit got as far as this machine let it, so all that it did must go. So must half a patch.
        let must_go = |it: &Failure| it.cause == Cause::Limit || it.has_patched;
        for failure in attempt.failures.iter().filter(|it| must_go(it) && !(is_revised && was_good(it))) {
            self.plan.refused.insert(failure.script.key());
            self.diagnostics.push(failure.diagnostic.clone());
        }
        self.plan.dormant.extend(attempt.side_effecting.iter().cloned());
        is_revised || !attempt.side_effecting.is_empty() || attempt.failures.iter().any(must_go)
    }

    fn finish(
        &mut self,
        lua: &Lua,
        host: &Host,
        attempt: Attempt,
        declared: BTreeMap<Key, Declared>,
    ) -> mlua::Result<Code> {
        let all =
            BTreeMap::from_iter(attempt.done.iter().filter_map(|(key, module)| Some((key.clone(), module.clone()?))));
        let (mains, shared, diagnostics) =
            (self.plan.mains.clone(), Some(attempt.shared.clone()), std::mem::take(&mut self.diagnostics));
        let dormant = attempt::dormant(lua, host, &self.plan, &attempt);
        let mut code = Code { all, declared, dormant, mains, shared, diagnostics, ..Code::default() };
        let mut unfit = BTreeSet::new();
        for Failure { script, diagnostic, cause, was_required, is_in_use, .. } in &attempt.failures {
            let is_library = || {
                let names = |module: &Module, typed: &str| {
                    names::normal_name(&module.script.name, typed, |it| it == script.name)
                };
                let asks = |module: &Module| {
                    module.needs.iter().any(|(need, _)| need.script.name == script.name)
                        || module
                            .source
                            .outline
                            .requires
                            .iter()
                            .any(|(it, _)| names(module, it).is_ok_and(|it| it == script.name))
                };
                code.modules().any(asks)
            };
            let is_silent = *cause == Cause::Declarations && is_library();
            let is_error = match cause {
                _ if script.name.contains('@') => true,
                Cause::Syntax => *was_required && *is_in_use,
                Cause::Declarations => !is_silent && !attempt::is_in_folder(&script.name),
                Cause::Error | Cause::Limit => *is_in_use,
            };
            match is_error {
                true => code.diagnostics.push(diagnostic.clone()),
                false => code.unused_errors.push(UnusedScriptError {
                    name: script.name.clone(),
                    diagnostic: diagnostic.clone(),
                    is_silent,
                }),
            }
            unfit.extend((*cause == Cause::Declarations).then(|| script.key()));
        }
        for (name, versions) in &self.plan.scripts {
            let loaded = || versions.iter().rev().filter_map(|script| code.all.get(&script.key()));
            let fit = loaded().find(|module| !unfit.contains(&module.script.key()));
            if fit.is_none() && !code.dormant.contains_key(name) {
                code.broken.insert(name.clone());
            }
            code.top.extend(fit.or(loaded().next()).cloned().map(|module| (name.clone(), module)));
        }
        let (definitions, objects) = attempt.definitions(lua, host, &code)?;
        Ok(Code { definitions: Arc::new(definitions), objects: Some(objects), ..code })
    }
}

/// Gives a script's value; or nil, its chunk and its module's name, if its top level has yet to run.
pub(super) fn require(
    lua: &Lua,
    host: &Host,
    typed: String,
) -> mlua::Result<(LuaValue, Option<Function>, Option<String>)> {
    let library: Option<Table> =
        if names::LIBRARIES.contains(&&*typed) { lua.globals().raw_get(&*typed)? } else { None };
    let or_library =
        |value: Option<LuaValue>| (value.or(library.clone().map(LuaValue::Table)).unwrap_or_default(), None, None);
    if !host.is_playing() {
        return attempt::fetch(lua, host, &typed, false, library.is_some()).map(or_library);
    }
    let (code, caller) = (host.code.borrow().clone(), errors::calling_chunk(lua).and_then(|chunk| host.script(&chunk)));
    let name = names::normal_name(caller.as_ref().map_or("", |script| &script.name), &typed, |name| code.knows(name))?;
    match (code.top.get(&name), code.dormant.get(&name)) {
        (Some(module), _) => Ok(or_library(Some(module.value.clone()))),
        (_, Some((script, source))) => Ok((
            LuaValue::Nil,
            Some(source::instantiate(lua, host, source, &host.new_globals()?)?),
            Some(script.module_name()),
        )),
        _ if code.broken.contains(&name) => Err(lua_error(format!("\"{name}\" did not load"))),
        _ if library.is_some() => Ok(or_library(None)),
        _ => Err(DataError::unknown("script", &typed, code.top.keys().filter(|name| !name.contains('@'))).into()),
    }
}

pub(super) fn extend(lua: &Lua, host: &Host, name: String) -> mlua::Result<(Table, LuaValue)> {
    if host.is_playing() {
        return Err(lua_error("extend belongs at the top of a file"));
    }
    let base = attempt::fetch(lua, host, &name, true, false)?.unwrap_or_default();
    let (changed, called): (Table, LuaValue) = host.runtime().loading.get::<Function>("derive")?.call(&base)?;
    if base.as_table() == Some(&changed) {
        host.loading(Attempt::note_patch);
    }
    Ok((changed, called))
}
