//! Runs the packs' rules. They have a VM of their own, with the same sandbox and limits as the game's, so nothing that
//! a rule does or leaves behind can reach the state.

mod data;
mod plain;

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use mlua::Value as LuaValue;

use super::{Code, Scripts, errors, modules, values, vm};
use crate::core::content::{Catalog, RuleEdit};
use crate::core::data::{Diagnostic, Table};
use crate::core::pack::Found;
use crate::core::state::{Preferences, Registry, State};
use data::Session;

/// Beside `game.read`, this is the one function of the engine that a rule may call.
pub(super) const OPTION: &str = "settings.option";

/// What a rule read and what it did.
#[derive(Default)]
pub(crate) struct RuleRun {
    /// The paths of files, and of folders with a `/` at the end.
    pub paths: BTreeSet<String>,
    pub options: BTreeSet<String>,
    pub edits: Vec<RuleEdit>,
    /// With any, the edits count for nothing.
    pub errors: Vec<Diagnostic>,
    pub printed: String,
}

/// Its VM is made when the first rule runs.
#[derive(Default)]
pub(crate) struct RuleRunner(Cell<Option<Scripts>>);

/// A value that a rule has written: the kind of its file, the file's name, and its keys there.
type Written<'a> = (&'static str, &'a str, &'a [String]);

impl RuleRunner {
    pub(crate) fn run(&self, registry: &Rc<Registry>, rule: Found, catalog: &Rc<Catalog>) -> RuleRun {
        let run = self.with_scripts(registry, |scripts| {
            let session = Session::new(&scripts.lua, &scripts.host, catalog)?;
            let mut run = scripts.run_rule(rule, &session)?;
            let edits = run.errors.is_empty().then(|| session.edits(rule));
            match edits {
                Some(Ok(edits)) => run.edits = edits,
                Some(Err(fault)) => {
                    let (of, name, error) = *fault;
                    let line = scripts.line_of_write(rule, catalog, (of.kind, &name, &error.path))?;
                    let message = format!("in {}, {error}", Catalog::path(&of, &name));
                    run.errors.push(Diagnostic::error(message).at(rule.location(line)));
                }
                // A key that a rule misses may be one that its file has wrong.
                None => run.errors.extend(session.errors_of_files()),
            }
            Ok(run)
        });
        let mut run = run.unwrap_or_else(|message| RuleRun {
            errors: vec![Diagnostic::error(message).at(rule.location(0))],
            ..RuleRun::default()
        });
        // Only an error in play has a stack, by which the log and a host tell it from one in the files.
        run.errors.iter_mut().for_each(|error| error.stack.clear());
        run
    }

    /// The line of a rule that last wrote a value, or 0. The rule runs again for this, and does as it did before.
    pub(crate) fn line_of(&self, registry: &Rc<Registry>, rule: Found, catalog: &Rc<Catalog>, value: Written) -> u32 {
        self.with_scripts(registry, |scripts| scripts.line_of_write(rule, catalog, value)).unwrap_or(0)
    }

    fn with_scripts<R>(
        &self,
        registry: &Rc<Registry>,
        work: impl FnOnce(&Scripts) -> mlua::Result<R>,
    ) -> Result<R, String> {
        let fresh = || Scripts::new(Rc::new(RefCell::new(State::new(registry)))).map_err(|error| error.message);
        let scripts = self.0.take().map_or_else(fresh, Ok)?;
        let result = work(&scripts).map_err(|error| errors::message_of(&error))?;
        // What a mod has printed counts against it until ticks pass, and here none do.
        let is_spent = !scripts.host.output.borrow().is_empty() || scripts.host.sources.borrow().has_grown();
        self.0.set((!is_spent && !scripts.take_overrun()).then_some(scripts));
        Ok(result)
    }
}

impl Scripts {
    fn run_rule(&self, rule: Found, session: &Rc<Session>) -> mlua::Result<RuleRun> {
        let (host, assets) = (&self.host, &session.catalog.assets);
        let preferences = Preferences { options: assets.stack().chosen_options(), ..Preferences::default() };
        host.with(|state| (state.assets, state.preferences) = (assets.clone(), preferences.into()));
        host.meter.configure(assets.stack().game().map(|game| &game.manifest));
        host.accounts.follow_packs(assets.stack());
        host.rule_options.replace(Some(BTreeSet::new()));
        let data = session.global(&self.lua)?;
        host.meter.wake();
        let ran = modules::rule::run(&self.lua, host, assets, rule, &data);
        host.meter.rest();
        let ((paths, errors), options) = (ran?, host.rule_options.take().unwrap_or_default());
        let (paths, printed) = (paths.into_iter().chain(session.paths()).collect(), host.output.borrow().clone());
        Ok(RuleRun { paths, options, edits: Vec::new(), errors, printed })
    }

    fn line_of_write(&self, rule: Found, catalog: &Rc<Catalog>, (kind, name, keys): Written) -> mlua::Result<u32> {
        let (session, found) = (Session::new(&self.lua, &self.host, catalog)?, Rc::new(Cell::new(0)));
        let (watched, line, name, keys) = (session.clone(), found.clone(), name.to_owned(), keys.to_vec());
        let mut last = LuaValue::Nil;
        let after_line = move |over: u32| {
            let now = watched.value_at(kind, &name, &keys);
            let is_nan = |value: &LuaValue| value.as_number().is_some_and(f64::is_nan);
            if now != last && !(is_nan(&now) && is_nan(&last)) {
                line.set(over);
                last = now;
            }
        };
        let chunk = format!("{}:{}", rule.pack, rule.file.path);
        vm::by_line(&self.lua, &chunk, after_line, || self.run_rule(rule, &session))?;
        Ok(found.get())
    }

    /// The defaults of each behaviour's fields, as far as a file could write them.
    pub(crate) fn defaults(&self, code: &Code) -> BTreeMap<String, Table> {
        let plain =
            |(key, value): (String, LuaValue)| Some((key, values::from_lua(&self.host, &value, &mut Vec::new()).ok()?));
        let of_behaviour = |fields: mlua::Table| fields.pairs().flatten().filter_map(plain).collect();
        code.defaults().map(|(name, fields)| (name.clone(), of_behaviour(fields))).collect()
    }

    /// Runs `work`, and returns what it printed, which is then not in the output.
    pub(crate) fn holding_output<R>(&self, work: impl FnOnce() -> R) -> (R, String) {
        let length = self.host.output.borrow().len();
        let result = work();
        (result, self.host.output.borrow_mut().split_off(length))
    }

    pub(crate) fn print(&self, text: &str) {
        self.host.output.borrow_mut().push_str(text);
    }
}
