//! A mod changes what the player has chosen only in answer to the player.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::sync::Arc;

use mlua::Lua;

use super::{Cause, payer};
use crate::core::data::{Diagnostic, Value};
use crate::core::state::Binding;
use crate::script::host::{Host, lua_error};

#[derive(Default)]
pub(super) struct Consent {
    /// The signal that is being delivered came of the player's working a widget.
    pub is_answering_widget: Cell<bool>,
    /// The mods that have asked about a press in this tick, and were told of one.
    heard_press: RefCell<BTreeSet<Arc<str>>>,
}

impl Consent {
    pub(crate) fn end_step(&self) {
        self.heard_press.take();
    }
}

pub(crate) fn note_result(lua: &Lua, host: &Host, binding: &Binding, result: &Value) {
    let is_press = || {
        matches!(result, Value::Bool(true) | Value::Text(_)) || matches!(result, Value::List(keys) if !keys.is_empty())
    };
    if binding.reports_press && is_press() {
        let pack = payer(lua, host).map(|payer| payer.pack);
        host.accounts.consent.heard_press.borrow_mut().extend(pack);
    }
}

/// A mod's own call is refused with an error. One that it only caused is left out, so that the caller goes on.
pub(crate) fn may_call(lua: &Lua, host: &Host, binding: &Binding, arguments: &[Value]) -> mlua::Result<bool> {
    let Some(payer) = binding.changes_settings.then(|| payer(lua, host)).flatten() else { return Ok(true) };
    let consent = &host.accounts.consent;
    let mods = arguments.first().and_then(|change| change.get("mods").as_table());
    let switches_others = mods.is_some_and(|mods| mods.keys().any(|name| name.to_lowercase() != *payer.pack));
    if consent.is_answering_widget.get() || (!switches_others && consent.heard_press.borrow().contains(&payer.pack)) {
        return Ok(true);
    }
    let rule = match switches_others {
        true => "turn other mods on or off only in answer to a widget's signal",
        false => "change the player's settings or clipboard only in answer to a widget's signal or a press",
    };
    let message = format!("{}: the mod {} may {rule}", binding.name, payer.pack);
    if payer.cause == Cause::Code {
        return Err(lua_error(message));
    }
    host.report(Diagnostic::warning(message));
    Ok(false)
}
