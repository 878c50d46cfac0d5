//! The engine's queues of one tick refuse whoever comes once they are full, so a mod may fill only half of each.

use mlua::Lua;

use super::{Cause, condemn, payer};
use crate::script::host::Host;

pub(super) const COUNT: usize = 3;
const SHARES: [(&str, usize); COUNT] = [("particle calls", 50_000), ("sounds", 2048), ("requests of the program", 500)];

pub fn queue_lengths(host: &Host) -> [usize; COUNT] {
    let state = host.state.borrow();
    [state.effects.len(), state.sounds.len(), state.requests.len()]
}

/// Charges for what has joined the queues since they had these lengths.
pub fn charge_queues(lua: &Lua, host: &Host, before: [usize; COUNT]) -> mlua::Result<()> {
    let grown = queue_lengths(host).into_iter().zip(before).position(|(now, before)| now > before);
    let Some((queue, payer)) = grown.and_then(|queue| Some((queue, payer(lua, host)?))) else { return Ok(()) };
    let (mut queued, (what, most)) = (host.accounts.queued.borrow_mut(), SHARES[queue]);
    let count = &mut queued.entry(payer.pack.clone()).or_default()[queue];
    *count += 1;
    if *count <= most {
        return Ok(());
    }
    drop(queued);
    // Sounds past the limit have always been dropped in silence, and another pack's call is not the one to fail.
    host.with(|state| {
        state.effects.truncate(before[0]);
        state.sounds.truncate(before[1]);
        state.requests.truncate(before[2]);
    });
    match payer.cause == Cause::Code && what != "sounds" {
        true => condemn(lua, host, &payer, "calls", &format!("too many {what}: a mod may make {most} in a tick")),
        false => Ok(()),
    }
}
