//! What a pack may have in the world, and the removal of what it has in excess.

use std::collections::BTreeSet;
use std::sync::Arc;

use hecs::Or;
use mlua::{Lua, Table};

use super::{Cause, condemn, payer, verdict};
use crate::core::data::Entity;
use crate::core::state::State;
use crate::core::world::World;
use crate::script::errors;
use crate::script::host::Host;
use crate::systems::camera::Camera;
use crate::systems::light::Light;
use crate::systems::physics::{self, Body, Character, Trigger};

const MAX_ENTITIES: usize = 150_000;
const MAX_BODIES: usize = 20_000;
const MAX_LIGHTS: usize = 4096;
const MAX_HAZY_LIGHTS: usize = 256;
const MAX_CAMERAS: usize = 64;
const MAX_TEXTURE_PIXELS: usize = 24 << 20;
/// A box in a tight stack touches 26 others, and is charged for half of them.
const CONTACTS_PER_BODY: usize = 16;
/// On top of those, for a mod's bodies, and for the bodies that the game spawns at one time.
const MOD_CONTACTS: usize = 20_000;
const GAME_CONTACTS: usize = 500_000;
/// This many entities are no flood, so a stopped pack keeps as many of what it had too much of.
const FEW: usize = 100;

type Solid<'a> = Or<&'a Body, Or<&'a Character, &'a Trigger>>;

/// The limit's name, and what the author is told.
type Excess = (&'static str, String);

/// The limits that are cheap enough to check at each spawn.
fn excess_of_counts(world: &World, pack: &str) -> Option<Excess> {
    fn has_over<Q: hecs::Query>(world: &World, pack: &str, limit: usize) -> bool {
        world.count_owned(pack) > limit
            && world.count_all_owned::<Q>() > limit
            && world.owned_by::<Q>(pack).len() > limit
    }
    let (limit, most) = if world.count_owned(pack) > MAX_ENTITIES {
        ("entities", MAX_ENTITIES)
    } else if has_over::<Solid>(world, pack, MAX_BODIES) {
        ("bodies", MAX_BODIES)
    } else if has_over::<&Light>(world, pack, MAX_LIGHTS) {
        ("lights", MAX_LIGHTS)
    } else if has_over::<&Camera>(world, pack, MAX_CAMERAS) {
        ("cameras", MAX_CAMERAS)
    } else {
        return None;
    };
    Some((limit, format!("too many {limit}: a mod may have {most}")))
}

fn excess_of_rendering(world: &World, pack: &str) -> Option<Excess> {
    let pixels = |entity: Entity| {
        let [width, height] = world.get::<Camera>(entity).filter(|camera| camera.active)?.texture_size?;
        Some(width as usize * height as usize)
    };
    if world.owned_by::<&Camera>(pack).into_iter().filter_map(pixels).sum::<usize>() > MAX_TEXTURE_PIXELS {
        return Some(("cameras", format!("a mod's cameras may have {MAX_TEXTURE_PIXELS} pixels of textures")));
    }
    let is_hazy = |entity: &Entity| world.get::<Light>(*entity).is_some_and(|light| light.volume_radius > 0.0);
    (world.owned_by::<&Light>(pack).into_iter().filter(is_hazy).count() > MAX_HAZY_LIGHTS)
        .then(|| ("lights", format!("too many lights with a volume_radius: a mod may have {MAX_HAZY_LIGHTS}")))
}

fn excess_of_contacts(state: &mut State, bodies: &[Entity], spare: usize) -> Option<Excess> {
    let most = spare + CONTACTS_PER_BODY * bodies.len();
    (!bodies.is_empty() && physics::contacts_exceed(state, bodies, most)).then(|| {
        ("contacts", format!("too many contacts: {} bodies may have {most}; are they in one place?", bodies.len()))
    })
}

/// Charges for the entities that are newer than `before`.
pub fn charge_spawn(lua: &Lua, host: &Host, before: u64) -> mlua::Result<()> {
    let new = (before + 1..=host.state.borrow().world.newest()).map(Entity);
    let account = host.meter.running_account();
    host.accounts.spawned.borrow_mut().extend(new.clone().map(|entity| (entity, account)));
    let Some(payer) = payer(lua, host) else { return Ok(()) };
    host.with(|state| new.for_each(|entity| state.world.set_owner(entity, &payer.pack)));
    let excess = excess_of_counts(&host.state.borrow().world, &payer.pack);
    // Another pack's handler of a signal is left to finish, and the counts are checked after it.
    match excess.filter(|_| payer.cause != Cause::Signal) {
        Some((limit, message)) => condemn(lua, host, &payer, limit, &message),
        None => Ok(()),
    }
}

pub(super) fn check_counts(lua: &Lua, host: &Host, pack: &Arc<str>) -> mlua::Result<Option<Table>> {
    let excess = excess_of_counts(&host.state.borrow().world, pack);
    excess.map(|(limit, message)| verdict(lua, host, pack, "", limit, &message)).transpose()
}

pub(super) fn audit_mod(lua: &Lua, host: &Host, pack: &Arc<str>) -> mlua::Result<Option<Table>> {
    if host.state.borrow().world.count_owned(pack) == 0 {
        return Ok(None);
    }
    let excess = host.with(|state| {
        excess_of_counts(&state.world, pack).or_else(|| excess_of_rendering(&state.world, pack)).or_else(|| {
            let bodies = state.world.owned_by::<Solid>(pack);
            excess_of_contacts(state, &bodies, MOD_CONTACTS)
        })
    });
    let Some((limit, message)) = excess else { return Ok(None) };
    let is_own = |entity: Entity| host.state.borrow().world.owner(entity).as_ref() == Some(pack);
    let account = host.accounts.spawned.borrow().iter().rfind(|(entity, _)| is_own(*entity)).map(|it| it.1);
    verdict(lua, host, pack, &host.meter.name_of(account.unwrap_or(0)), limit, &message).map(Some)
}

/// The game may have as many bodies as it likes, but not spawn a heap of them that the solver could not hold.
pub(super) fn audit_game(lua: &Lua, host: &Host) -> mlua::Result<Option<Table>> {
    let spawned = host.accounts.spawned.borrow();
    let new = &spawned[host.accounts.audited.replace(spawned.len())..];
    if new.len() <= FEW {
        return Ok(None);
    }
    let found = host.with(|state| {
        let is_body = |entity: Entity| state.world.has::<Body>(entity) && state.world.owner(entity).is_none();
        let (bodies, mut accounts): (Vec<_>, Vec<_>) = new.iter().copied().filter(|it| is_body(it.0)).unzip();
        let excess = excess_of_contacts(state, &bodies, GAME_CONTACTS)?;
        // An account that spawned most of them is in the middle.
        accounts.sort_unstable();
        Some((excess, accounts[accounts.len() / 2]))
    });
    let Some(((limit, message), account)) = found else { return Ok(None) };
    let name = host.meter.name_of(account);
    let error = errors::of_script(lua, host, &name, &message, limit)?;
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
    let going = host.with(|state| {
        let world = &state.world;
        let is_culprits = |(entity, by): &&(Entity, usize)| {
            world.contains(*entity) && world.owner(*entity).as_deref() == pack && (pack.is_some() || *by == account)
        };
        let mut going = BTreeSet::from_iter(host.accounts.spawned.borrow().iter().filter(is_culprits).map(|it| it.0));
        // A game that was only slow or large keeps what it made, unless that is bodies, which would slow each tick.
        going.retain(|entity| pack.is_some() || world.has::<Body>(*entity));
        if going.len() <= FEW && limit != "cameras" {
            going.clear();
        }
        let (kept, of_kind) = match (pack, limit) {
            (Some(pack), "entities") => (FEW, world.owned_by::<()>(pack)),
            (Some(pack), "bodies" | "contacts") => (FEW, world.owned_by::<Solid>(pack)),
            (Some(pack), "lights") => (FEW, world.owned_by::<&Light>(pack)),
            (Some(pack), "cameras") => (1, world.owned_by::<&Camera>(pack)),
            _ => (0, Vec::new()),
        };
        going.extend(of_kind.into_iter().skip(kept));
        going
    });
    remove(lua, host, pack, &Vec::from_iter(going))
}

/// If one mod spawned most of a crowd, removes its part of that and returns its name.
pub(super) fn remove_crowd(lua: &Lua, host: &Host, members: &[Entity]) -> mlua::Result<Option<Arc<str>>> {
    let mods = Vec::from_iter(host.accounts.mods.borrow().iter().cloned());
    for pack in mods {
        let is_own = |entity: &Entity| host.state.borrow().world.owner(*entity).as_ref() == Some(&pack);
        let own = Vec::from_iter(members.iter().copied().filter(is_own));
        if own.len() > FEW.max(members.len() / 2) {
            return remove(lua, host, Some(&pack), &own).map(|()| Some(pack));
        }
    }
    Ok(None)
}

/// Another pack's entity that hangs below one of these stays where it is.
fn remove(lua: &Lua, host: &Host, pack: Option<&str>, going: &[Entity]) -> mlua::Result<()> {
    host.act(lua, going, |state| {
        for &entity in going {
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
