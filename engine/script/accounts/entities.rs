//! What a pack may have in the world, and the removal of what it has in excess.

use std::collections::BTreeSet;
use std::sync::Arc;

use mlua::{Lua, Table};

use super::{Cause, abort_at_limit, limit_error, payer};
use crate::core::data::Entity;
use crate::core::state::{Quota, State};
use crate::script::errors;
use crate::script::host::Host;

const MAX_ENTITIES: usize = 150_000;

/// The limit's name, and what the author is told.
type Excess = (&'static str, String);

/// The limits that are cheap enough to check at each spawn.
fn excess_of_counts(state: &State, pack: &str) -> Option<Excess> {
    let (world, owned) = (&state.world, state.world.count_owned(pack));
    let is_over = |quota: &&Quota| {
        owned > quota.most
            && (quota.count_all_owned)(world) > quota.most
            && (quota.owned_by)(world, pack).len() > quota.most
    };
    let (limit, most) = match owned > MAX_ENTITIES {
        true => ("entities", MAX_ENTITIES),
        false => state.registry.quotas.iter().find(is_over).map(|quota| (quota.name, quota.most))?,
    };
    Some((limit, format!("too many {limit}: a mod may have {most}")))
}

fn excess_of_audits(state: &mut State, pack: &str) -> Option<Excess> {
    state.registry.clone().quotas.iter().find_map(|quota| {
        let (audit, owned) = (quota.audit?, (quota.owned_by)(&state.world, pack));
        Some((quota.name, audit(state, &owned)?))
    })
}

/// Charges for the entities that are newer than `before`.
pub(crate) fn charge_spawn(lua: &Lua, host: &Host, before: u64) -> mlua::Result<()> {
    let new = (before + 1..=host.state.borrow().world.newest()).map(Entity);
    let account = host.meter.running_account();
    host.accounts.spawned.borrow_mut().extend(new.clone().map(|entity| (entity, account)));
    let Some(payer) = payer(lua, host) else { return Ok(()) };
    host.with(|state| new.for_each(|entity| state.world.set_owner(entity, &payer.pack)));
    let excess = excess_of_counts(&host.state.borrow(), &payer.pack);
    // Another pack's handler of a signal is left to finish, and the counts are checked after it.
    match excess.filter(|_| payer.cause != Cause::Signal) {
        Some((limit, message)) => abort_at_limit(lua, host, &payer, limit, &message),
        None => Ok(()),
    }
}

pub(super) fn check_counts(lua: &Lua, host: &Host, pack: &Arc<str>) -> mlua::Result<Option<Table>> {
    let excess = excess_of_counts(&host.state.borrow(), pack);
    excess.map(|(limit, message)| limit_error(lua, host, pack, "", limit, &message)).transpose()
}

pub(super) fn audit_mod(lua: &Lua, host: &Host, pack: &Arc<str>) -> mlua::Result<Option<Table>> {
    if host.state.borrow().world.count_owned(pack) == 0 {
        return Ok(None);
    }
    let excess = host.with(|state| excess_of_counts(state, pack).or_else(|| excess_of_audits(state, pack)));
    let Some((limit, message)) = excess else { return Ok(None) };
    let is_own = |entity: Entity| host.state.borrow().world.owner(entity).as_ref() == Some(pack);
    let account = host.accounts.spawned.borrow().iter().rfind(|(entity, _)| is_own(*entity)).map(|it| it.1);
    limit_error(lua, host, pack, &host.meter.name_of(account.unwrap_or(0)), limit, &message).map(Some)
}

/// The game has no quotas, but may not spawn at one time more than a system could hold.
pub(super) fn audit_game(lua: &Lua, host: &Host) -> mlua::Result<Option<Table>> {
    let spawned = host.accounts.spawned.borrow();
    let new = &spawned[host.accounts.audited.replace(spawned.len())..];
    if new.len() <= Quota::FEW {
        return Ok(None);
    }
    let found = host.with(|state| {
        state.registry.clone().quotas.iter().filter_map(|quota| quota.flood).find_map(|check| {
            let counts = |entity: Entity| (check.counts)(&state.world, entity) && state.world.owner(entity).is_none();
            let (counted, mut accounts): (Vec<_>, Vec<_>) = new.iter().copied().filter(|it| counts(it.0)).unzip();
            let message = (check.audit)(state, &counted)?;
            // An account that spawned most of them is in the middle.
            accounts.sort_unstable();
            Some((message, *accounts.get(accounts.len() / 2)?))
        })
    });
    let Some((message, account)) = found else { return Ok(None) };
    let name = host.meter.name_of(account);
    let error = errors::of_script(lua, host, &name, &message, "flood")?;
    error.set("behaviour", name).map(|()| Some(error))
}

/// Removes the flood that a mod, or else one of the game's accounts, spawned in this step. Of what a mod had too
/// many of, only the oldest few stay.
pub(super) fn remove_excess(
    lua: &Lua,
    host: &Host,
    pack: Option<&str>,
    account: usize,
    limit: &str,
) -> mlua::Result<()> {
    let to_despawn = host.with(|state| {
        let world = &state.world;
        let is_culprits = |(entity, by): &&(Entity, usize)| {
            world.contains(*entity) && world.owner(*entity).as_deref() == pack && (pack.is_some() || *by == account)
        };
        let mut to_despawn =
            BTreeSet::from_iter(host.accounts.spawned.borrow().iter().filter(is_culprits).map(|it| it.0));
        // A game that was only slow or large keeps what it made, unless that would slow each tick.
        let quotas = &state.registry.quotas;
        let is_costly = |entity: Entity| quotas.iter().filter_map(|it| it.flood).any(|it| (it.counts)(world, entity));
        to_despawn.retain(|entity| pack.is_some() || is_costly(*entity));
        let (kept, of_kind) = match (pack, quotas.iter().find(|quota| quota.name == limit)) {
            (Some(pack), Some(quota)) => (quota.kept, (quota.owned_by)(world, pack)),
            (Some(pack), None) if limit == "entities" => (Quota::FEW, world.owned_by::<()>(pack)),
            _ => (Quota::FEW, Vec::new()),
        };
        if to_despawn.len() <= kept {
            to_despawn.clear();
        }
        to_despawn.extend(of_kind.into_iter().skip(kept));
        to_despawn
    });
    remove(lua, host, pack, &Vec::from_iter(to_despawn))
}

/// If one mod spawned most of a crowd, removes its part of that and returns its name.
pub(super) fn remove_crowd(lua: &Lua, host: &Host, members: &[Entity]) -> mlua::Result<Option<Arc<str>>> {
    let mods = Vec::from_iter(host.accounts.mods.borrow().iter().cloned());
    for pack in mods {
        let is_own = |entity: &Entity| host.state.borrow().world.owner(*entity).as_ref() == Some(&pack);
        let own = Vec::from_iter(members.iter().copied().filter(is_own));
        if own.len() > Quota::FEW.max(members.len() / 2) {
            return remove(lua, host, Some(&pack), &own).map(|()| Some(pack));
        }
    }
    Ok(None)
}

/// Another pack's entity that hangs below one of these stays where it is.
fn remove(lua: &Lua, host: &Host, pack: Option<&str>, to_despawn: &[Entity]) -> mlua::Result<()> {
    host.act(lua, to_despawn, |state| {
        for &entity in to_despawn {
            for below in state.world.subtree(entity) {
                let is_own = |entity: Entity| state.world.owner(entity).as_deref() == pack;
                if below != entity && !is_own(below) && state.world.parent(below).is_some_and(is_own) {
                    _ = state.reparent_in_place(below, None);
                }
            }
            state.despawn(entity);
        }
    })
}
