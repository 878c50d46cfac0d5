//! The memory that a mod holds as a whole. Luau counts what is allocated as a script runs, but a load, a rewind or a
//! reload rebuilds the state on no one's account. So whenever the heap has grown enough to hide a leak, what the mod
//! can reach is weighed too.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use mlua::{Function, Lua, Table};

use super::limit_error;
use crate::script::graph;
use crate::script::host::Host;
use crate::script::vm::Value;

pub(super) fn audit_mod(lua: &Lua, host: &Host, pack: &Arc<str>) -> mlua::Result<Option<Table>> {
    let (thresholds, limit) = (&host.accounts.memory, host.meter.memory_limit());
    let at_most = || host.meter.bytes_of_mod(lua, pack) + host.meter.unbilled_bytes(lua);
    if lua.used_memory() <= limit || at_most() <= thresholds.borrow().get(pack).copied().unwrap_or(limit) {
        return Ok(None);
    }
    lua.gc_collect()?;
    let held = host.meter.bytes_of_mod(lua, pack).max(weigh(lua, host, pack)?);
    let room = limit.checked_sub(held).map_or(limit / 2, |room| room.max(limit / 8));
    thresholds.borrow_mut().insert(pack.clone(), at_most() + room);
    if held <= limit {
        return Ok(None);
    }
    host.meter.note_overrun();
    limit_error(lua, host, pack, "", "memory", &host.meter.memory_message()).map(Some)
}

fn weigh(lua: &Lua, host: &Host, pack: &str) -> mlua::Result<usize> {
    let in_fields: usize = host.runtime().phases.get::<Function>("size_of_mod")?.call(pack)?;
    let (total, limit) = (AtomicUsize::new(in_fields), host.meter.memory_limit());
    host.with_state(lua, (), |context, roots, _| {
        graph::reset(context, roots, |key, held| {
            if key.and_then(|key| key.split_once(':')).is_some_and(|(owner, _)| owner == pack) {
                total.fetch_add(graph::weight(context, roots, held, limit + 1).unwrap_or(0), Relaxed);
            }
            false
        })
    })?;
    Ok(total.into_inner())
}

/// Takes the heavy variables of a mod's scripts, or else of these `scripts`, back to what their files made. Returns how
/// many there were.
pub(super) fn reset_definitions(lua: &Lua, host: &Host, pack: Option<&str>, scripts: &[String]) -> mlua::Result<usize> {
    let limit = host.meter.memory_limit();
    let least = |key: Option<&str>| match key.and_then(|key| key.split_once(':')) {
        Some((owner, _)) if pack == Some(owner) => Some(limit / 128),
        Some((_, name)) => (pack.is_none() && scripts.iter().any(|it| it == name)).then_some(limit / 16),
        // All packs share `_G`, so it goes only if the leak is plainly there.
        None => Some(limit / 2),
    };
    host.with_state(lua, (), |context, roots, _| {
        graph::reset(context, roots, |key, held| {
            least(key).is_some_and(|least| graph::weight(context, roots, held, least).is_ok_and(|it| it >= least))
        })
    })
}

/// Takes what a stopped mod has piled up in other packs' tables out of them. Returns how many tables that was.
pub(super) fn prune(lua: &Lua, host: &Host, pack: &str) -> mlua::Result<usize> {
    let limit = host.meter.memory_limit();
    if host.meter.bytes_of_mod(lua, pack) <= limit / 2 {
        return Ok(0);
    }
    let is_own = Vec::from_iter((0..=u8::MAX).map(|it| host.meter.holder_of(it).is_some_and(|it| it == pack)));
    host.with_state(lua, (), |context, roots, _| {
        let is_definition = |value: Value| context.definitions.has(value);
        let is_made =
            |value: Value| value.category().is_some_and(|it| is_own[usize::from(it)]) && !is_definition(value);
        graph::prune(context, roots, &graph::capture(context, roots, &[])?, limit / 8, is_made)
    })
}

/// The mod whose own variables and fields hold over half of the limit. They fill on a game behaviour's account when
/// that calls the mod's functions.
pub(super) fn find_largest_holder(lua: &Lua, host: &Host) -> mlua::Result<Option<Arc<str>>> {
    for pack in Vec::from_iter(host.accounts.mods.borrow().iter().cloned()) {
        if weigh(lua, host, &pack)? > host.meter.bytes_of_mod(lua, &pack) + host.meter.memory_limit() / 2 {
            return Ok(Some(pack));
        }
    }
    Ok(None)
}
