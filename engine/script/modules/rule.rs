//! Runs a pack's rule as a top level, with only the scripts that it requires.

use std::rc::Rc;

use mlua::{Lua, Table};

use super::attempt::{self, Attempt};
use super::{Load, Script};
use crate::core::asset::Assets;
use crate::core::data::Diagnostic;
use crate::core::pack::{Found, path_key};
use crate::script::data_files::{Loading, Reads};
use crate::script::host::Host;

/// Gives the paths of the scripts and data files that it asked for, and its errors. `data` becomes that global.
pub(in crate::script) fn run(
    lua: &Lua,
    host: &Host,
    assets: &Rc<Assets>,
    rule: Found,
    data: &Table,
) -> mlua::Result<(Vec<String>, Vec<Diagnostic>)> {
    let text = match rule.text() {
        Ok(text) => text,
        Err(diagnostic) => return Ok((Vec::new(), vec![diagnostic])),
    };
    let (name, pack) = (format!("data@{}", rule.pack.to_lowercase()), rule.pack.to_owned());
    let script = Rc::new(Script { name, text, pack, file: rule.file.path.clone(), hash: rule.file.hash() });
    let mut plan = Load::new(assets, Rc::default(), false).0.plan;
    plan.scripts.insert(script.name.clone(), vec![script.clone()]);
    plan.is_for_rule = true;
    Attempt::begin(lua, host, &plan, &Rc::default())?;
    host.loading(|attempt| attempt.shared.clone()).raw_set("data", data)?;
    host.data_files.replace(Some(Loading { assets: assets.clone(), reads: Reads::default(), hashes: Vec::new() }));
    let has_run = attempt::version(lua, host, &script).is_some();
    let mut paths = host.data_files.take().map(|loading| loading.reads.paths(assets)).unwrap_or_default();
    let Some(Attempt { done, failures, .. }) = host.attempt.take() else { return Ok(Default::default()) };
    let asked = done.keys().chain(&plan.refused).filter_map(|(name, _)| plan.scripts.get(name)).flatten();
    paths.extend(asked.map(|script| path_key(&script.file)));
    Ok((paths, failures.into_iter().filter(|_| !has_run).map(|failure| failure.diagnostic).collect()))
}
