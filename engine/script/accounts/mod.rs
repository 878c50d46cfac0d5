//! Charges each cost to the pack that caused it. The game and the standard pack count as one, which has the engine's
//! own limits. A mod has a smaller share, so that it is stopped before the game runs short.
//!
//! [`payer`] says who is charged. Whatever is overspent, the verdict is an error with a `limit` and, for a mod, a
//! `culprit`; `runtime/stopping` carries it out.
//!
//! | cost | counted in |
//! |---|---|
//! | time, memory | `limits`, and `memory` for what a mod holds as a whole |
//! | entities, and the registry's quotas of costly ones | `entities` |
//! | signals, log text, calls that fill the engine's queues | `runtime/signals`, `runtime/output`, `queues` |

mod consent;
mod entities;
mod memory;
mod natives;
mod queues;

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use mlua::{Lua, Table};

pub(super) use consent::{may_call, note_result};
pub(super) use entities::charge_spawn;
pub(super) use natives::add_natives;
pub(super) use queues::{charge_queues, queue_lengths};

use super::errors;
use super::host::{Host, lua_error};
use crate::core::data::Entity;
use crate::core::pack::{Sources, Stack};

#[derive(Default)]
pub(super) struct Accounts {
    /// The mods in play, by lower-case name.
    mods: RefCell<BTreeSet<Arc<str>>>,
    /// What scripts have spawned in this step, each with the meter's account that was running.
    spawned: RefCell<Vec<(Entity, usize)>>,
    /// How many of `spawned` the last audit saw.
    audited: Cell<usize>,
    /// What each mod has put in each of the registry's queues in this step.
    queued: RefCell<BTreeMap<(Arc<str>, usize), usize>>,
    /// For each mod, the bytes above which its memory is looked at again, since a look costs a full collection.
    memory: RefCell<BTreeMap<Arc<str>, usize>>,
    consent: consent::Consent,
}

/// Why a mod pays for the running code.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Cause {
    /// It is the mod's code, or was called by that.
    Code,
    /// It answers a signal of the mod's.
    Signal,
    /// It runs on an entity that the mod spawned.
    Entity,
}

pub(super) struct Payer {
    pub pack: Arc<str>,
    pub cause: Cause,
}

impl Accounts {
    pub(crate) fn follow_packs(&self, stack: &Stack) {
        let mods = stack.packs().iter().filter(|pack| ![Sources::STANDARD, Sources::GAME].contains(&&*pack.place));
        self.mods.replace(mods.map(|pack| pack.manifest.name.to_lowercase().into()).collect());
    }

    pub(crate) fn has_mods(&self) -> bool {
        !self.mods.borrow().is_empty()
    }

    pub(crate) fn mod_named(&self, name: &str) -> Option<Arc<str>> {
        self.mods.borrow().get(&*name.to_lowercase()).cloned()
    }

    /// Nothing that decides a count's verdict may outlast a step here, since none of this is saved.
    pub(crate) fn end_step(&self) {
        self.spawned.take();
        self.audited.take();
        self.queued.take();
        self.consent.end_step();
    }

    pub(crate) fn note_restore(&self) {
        self.end_step();
        self.memory.take();
    }
}

/// The mod that a behaviour belongs to. One that a mod only replaces or extends is still the game's.
pub(super) fn mod_of_behaviour(host: &Host, name: &str) -> Option<Arc<str>> {
    let (code, accounts) = (host.code.borrow(), &host.accounts);
    let pack = accounts.mod_named(&code.pack_of(name)?)?;
    let mut versions = code.modules().map(|module| &module.script).filter(|script| script.name == name);
    versions.all(|script| accounts.mod_named(&script.pack).is_some()).then_some(pack)
}

/// The mod that is charged for what the running code does, or `None` if the game is.
pub(super) fn payer(lua: &Lua, host: &Host) -> Option<Payer> {
    if !host.accounts.has_mods() || !host.is_playing() {
        return None;
    }
    let (mut called, mut is_wrapped) = (Vec::new(), false);
    for chunk in errors::running_chunks(lua) {
        let Some((pack, file)) = chunk.split_once(':').filter(|(_, file)| !file.starts_with("tests/")) else {
            continue;
        };
        match host.accounts.mod_named(pack) {
            // What a script does for the mod that extends it, it would have done without the mod.
            Some(_) if called.iter().any(|inner| inner == file) => is_wrapped = true,
            Some(pack) => return Some(Payer { pack, cause: Cause::Code }),
            None => called.push(file.to_owned()),
        }
    }
    let by_entity = || {
        let pack = host.state.borrow().world.owner(running_entity(host)?)?;
        Some(Payer { pack: host.accounts.mod_named(&pack)?, cause: Cause::Entity })
    };
    host.meter.payer().filter(|payer| !is_wrapped || payer.cause != Cause::Code).or_else(by_entity)
}

/// The mod whose own code is running.
pub(super) fn calling_mod(lua: &Lua, host: &Host) -> Option<Arc<str>> {
    payer(lua, host).filter(|payer| payer.cause == Cause::Code).map(|payer| payer.pack)
}

fn running_entity(host: &Host) -> Option<Entity> {
    let now = &host.runtime().now;
    let entity = now.raw_get::<Table>("task").as_ref().unwrap_or(now).raw_get("entity").ok()?;
    super::values::entity_of(host, &entity)
}

/// Makes an error a mod's. If its line is another pack's, the mod's own main script or manifest takes its place.
pub(super) fn blame(host: &Host, error: &Table, payer: &Payer) -> mlua::Result<()> {
    let cause = match payer.cause {
        Cause::Code => "code",
        Cause::Signal => "signal",
        Cause::Entity => "entity",
    };
    error.set("culprit", &*payer.pack)?;
    error.set("cause", cause)?;
    if error.get::<Option<String>>("pack")?.is_some_and(|pack| pack.to_lowercase() == *payer.pack) {
        return Ok(());
    }
    let main = format!("main@{}", payer.pack);
    let chunk = host.code.borrow().chunk_of(&main).unwrap_or_else(|| format!("{}:pack.toml", payer.pack));
    let (pack, file) = chunk.split_once(':').unwrap_or_default();
    for (key, text) in [("pack", pack), ("file", file), ("source", ""), ("module", &main)] {
        error.set(key, text)?;
    }
    error.set("line", 0)
}

/// Ends the running call with an error that no `pcall` can catch.
fn abort_at_limit(lua: &Lua, host: &Host, payer: &Payer, limit: &str, message: &str) -> mlua::Result<()> {
    let error = errors::here(lua, host, message, Some(limit))?;
    blame(host, &error, payer)?;
    host.meter.abort_at_limit(error);
    Err(lua_error("stopped at a limit"))
}

/// An error of a mod that is found while none of its code runs. It points to `script`, if that is the mod's.
fn limit_error(
    lua: &Lua,
    host: &Host,
    pack: &Arc<str>,
    script: &str,
    limit: &str,
    message: &str,
) -> mlua::Result<Table> {
    let error = errors::of_script(lua, host, script, message, limit)?;
    blame(host, &error, &Payer { pack: pack.clone(), cause: Cause::Code }).map(|()| error)
}

/// The errors of all that has been overspent outside any one call.
pub(super) fn audit(lua: &Lua, host: &Host) -> mlua::Result<Vec<Table>> {
    let mut found = Vec::from_iter(entities::audit_game(lua, host)?);
    let mods = Vec::from_iter(host.accounts.mods.borrow().iter().cloned());
    for pack in &mods {
        found.extend(entities::audit_mod(lua, host, pack)?);
        found.extend(memory::audit_mod(lua, host, pack)?);
    }
    Ok(found)
}
