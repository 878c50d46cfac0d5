//! The engine's queues of one tick refuse whoever comes once they are full, so a mod may fill only half of each.

use mlua::Lua;
use smallvec::SmallVec;

use super::{Cause, abort_at_limit, payer};
use crate::core::state::QueueLimit;
use crate::script::host::Host;

pub(crate) fn queue_lengths(host: &Host) -> SmallVec<[usize; 8]> {
    let state = host.state.borrow();
    state.registry.queues.iter().map(|queue| (queue.length)(&state.systems)).collect()
}

/// Charges for what has joined the queues since they had these lengths.
pub(crate) fn charge_queues(lua: &Lua, host: &Host, before: &[usize]) -> mlua::Result<()> {
    let grown = queue_lengths(host).iter().zip(before).position(|(now, before)| now > before);
    let Some((queue, payer)) = grown.and_then(|queue| Some((queue, payer(lua, host)?))) else { return Ok(()) };
    let registry = host.state.borrow().registry.clone();
    let QueueLimit { name, mod_share, is_silent } = registry.queues[queue].limit;
    let mut queued = host.accounts.queued.borrow_mut();
    let count = queued.entry((payer.pack.clone(), queue)).or_default();
    *count += 1;
    if *count <= mod_share {
        return Ok(());
    }
    drop(queued);
    for (queue, length) in registry.queues.iter().zip(before) {
        host.with(|state| (queue.truncate)(&mut state.systems, *length));
    }
    // Another pack's call is not the one to fail.
    match payer.cause == Cause::Code && !is_silent {
        true => abort_at_limit(
            lua,
            host,
            &payer,
            "calls",
            &format!("too many {name}: a mod may make {mod_share} in a tick"),
        ),
        false => Ok(()),
    }
}
