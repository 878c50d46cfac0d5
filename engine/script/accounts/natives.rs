//! The runtime charges and stops mods through these functions. `runtime/native.luau` declares and describes them.

use mlua::{Table, Value as LuaValue};

use super::{Cause, Payer, abort_at_limit, blame, entities, limit_error, memory, mod_of_behaviour, payer};
use crate::script::natives::Natives;
use crate::script::state::EXTRA;
use crate::script::{graph, values, vm};

pub(crate) fn add_natives(natives: &Natives) -> mlua::Result<()> {
    add_charges(natives)?;
    add_removal(natives)
}

fn add_charges(natives: &Natives) -> mlua::Result<()> {
    natives.add("account", |_, host, name: String| Ok(host.meter.account(&name, mod_of_behaviour(host, &name))))?;
    natives.add("mod_of", |_, host, account: usize| Ok(host.meter.mod_of(account).map(|pack| pack.to_string())))?;
    natives
        .add("mod_named", |_, host, name: String| Ok(host.accounts.mod_named(&name).map(|pack| pack.to_string())))?;
    natives.add("charge_memory_to", |lua, host, account: Option<usize>| {
        host.meter.bill_memory(lua, account);
        Ok(())
    })?;
    natives.add("charged_mod", |lua, host, ()| {
        Ok(payer(lua, host).map_or((None, false), |it| (Some(it.pack.to_string()), it.cause == Cause::Code)))
    })?;
    natives.add("set_current_signal", |_, host, (pack, is_from_widget): (Option<String>, bool)| {
        host.meter.set_sender(pack.and_then(|pack| host.accounts.mod_named(&pack)));
        host.accounts.consent.is_answering_widget.set(is_from_widget);
        Ok(())
    })?;
    natives.add("abort_at_limit", |lua, host, (limit, message): (String, String)| {
        payer(lua, host).map_or(Ok(()), |payer| abort_at_limit(lua, host, &payer, &limit, &message))
    })?;
    natives.add("limit_error", |lua, host, (pack, limit, message): (String, String, String)| {
        limit_error(lua, host, &pack.into(), "", &limit, &message)
    })?;
    natives.add("check_counts", |lua, host, pack: String| entities::check_counts(lua, host, &pack.into()))
}

fn add_removal(natives: &Natives) -> mlua::Result<()> {
    natives.add("remove_excess", |lua, host, (pack, account, limit): (Option<String>, usize, String)| {
        host.meter.refund_time(pack.as_deref(), account);
        entities::remove_excess(lua, host, pack.as_deref(), account, &limit)
    })?;
    natives.add("attribute_to_spawner", |lua, host, (error, members): (Table, Vec<Table>)| {
        let members = Vec::from_iter(members.iter().filter_map(|member| values::entity_of(host, member)));
        let pack = entities::remove_crowd(lua, host, &members)?;
        pack.map_or(Ok(()), |pack| blame(host, &error, &Payer { pack, cause: Cause::Entity }))
    })?;
    natives
        .add("extended_by", |lua, host, pack: String| lua.create_table_from(host.code.borrow().extended_by(&pack)))?;
    natives.add("attribute_to_mod", |_, host, (error, pack): (Table, String)| {
        let pack = host.accounts.mod_named(&pack);
        pack.map_or(Ok(()), |pack| blame(host, &error, &Payer { pack, cause: Cause::Code }))
    })?;
    natives
        .add("pack_of", |_, host, name: String| Ok(host.code.borrow().pack_of(&name).map(|it| it.to_lowercase())))?;
    natives.add("memory_limit", |_, host, ()| Ok(host.meter.memory_limit()))?;
    natives.add("size_of", |lua, host, value: LuaValue| {
        let enough = host.meter.memory_limit() + 1;
        host.with_state(lua, value, |context, roots, call| {
            graph::weight(context, roots, &[call.argument(EXTRA)], enough)
        })
    })?;
    natives.add("allocated_by", |lua, host, value: LuaValue| {
        let category = vm::with_heap(lua, value, |call| Ok(call.argument(0).category()))?;
        Ok(category.and_then(|category| host.meter.holder_of(category)))
    })?;
    natives.add("references_to_code", |lua, host, pack: String| {
        let (found, prefix) = (lua.create_table()?, format!("{pack}:"));
        host.with_state(lua, &found, |context, roots, call| {
            let holders = graph::holders_of_code(context, roots, |it| it.text.key.starts_with(&prefix))?;
            let values = holders.into_iter().flat_map(|(table, key)| [vm::Value::Table(table), key]);
            values.enumerate().try_for_each(|(index, value)| call.table(EXTRA)?.set_item(roots.heap, index, value))
        })?;
        Ok(found)
    })?;
    natives.add("prune_mod_data", |lua, host, pack: String| memory::prune(lua, host, &pack))?;
    natives.add("attribute_memory", |lua, host, (error, account): (Table, usize)| {
        let pack = memory::find_largest_holder(lua, host)?.or(host.meter.take_top_allocator(account));
        pack.map_or(Ok(()), |pack| blame(host, &error, &Payer { pack, cause: Cause::Code }))
    })?;
    natives.add("reset_definitions", |lua, host, (pack, scripts): (Option<String>, Vec<String>)| {
        memory::reset_definitions(lua, host, pack.as_deref(), &scripts)
    })
}
