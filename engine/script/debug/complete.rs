//! Completes the name that is being typed. It only reads tables, so it runs nothing of a script's.

use std::collections::BTreeSet;

use mlua::Value as LuaValue;

use super::variables::{is_in_name, is_name};
use super::{Inspected, StackFrame, Stopped, Variable};
use crate::core::data::Value;
use crate::core::state::Form;
use crate::script::values;

const FIND: &str = "world.find(";

impl Stopped<'_> {
    /// The length in bytes of the name that `line` ends in, and in order all the names that start with it.
    pub(crate) fn complete(&self, line: &str, frame: Option<&StackFrame>) -> (usize, Vec<String>) {
        let before = line.trim_end_matches(is_in_name);
        let typed = &line[before.len()..];
        let names = match before.strip_suffix(['"', '\'']) {
            Some(call) if call.ends_with(FIND) => self.entity_names(),
            Some(_) => Vec::new(),
            None => Vec::from_iter(self.members_after(before, frame).into_iter().map(|member| member.name)),
        };
        let fits = |name: &String| name.starts_with(typed) && is_name(name) && !name.starts_with("__");
        (typed.len(), BTreeSet::from_iter(names.into_iter().filter(fits)).into_iter().collect())
    }

    fn entity_names(&self) -> Vec<String> {
        let state = self.host.state.borrow();
        let name = |entity| Some(state.property(entity, "name")?.as_text()?.to_owned());
        state.world.entities().into_iter().filter_map(name).collect()
    }

    /// What can follow `text`, which ends where a name starts.
    fn members_after(&self, text: &str, frame: Option<&StackFrame>) -> Vec<Variable> {
        let Some(owner) = text.strip_suffix(['.', ':']).filter(|owner| !owner.ends_with('.')) else {
            let locals = frame.into_iter().flat_map(|frame| self.variables_of(frame)).flatten();
            let globals = self.ask("all_globals", ()).map(|all| self.members(&Inspected::Lua(all)));
            return locals.chain(globals.unwrap_or_default()).collect();
        };
        let found = owner.strip_suffix(')').and_then(|call| call.rsplit_once(FIND));
        if let Some((_, name)) = found {
            let entity = self.host.state.borrow().world.find(name.trim_matches(['"', '\'']));
            return entity.map_or(Vec::new(), |it| self.all_members(&Inspected::Plain(Value::Entity(it))));
        }
        let before = owner.trim_end_matches(is_in_name);
        let name = &owner[before.len()..];
        let value = self.members_after(before, frame).into_iter().find(|member| member.name == name);
        let Some(mut members) = value.map(|owner| self.all_members(&owner.value)) else { return Vec::new() };
        let registry = self.host.state.borrow().registry.clone();
        let properties = registry.api.bindings.iter().filter(|binding| binding.form == Form::Property);
        let properties = properties.filter_map(|binding| binding.name.strip_prefix(name)?.strip_prefix('.'));
        let unread = |name: &str| Variable { name: name.to_owned(), suffix: None, value: Inspected::Plain(Value::Nil) };
        members.extend(properties.map(unread));
        members
    }

    /// With its methods, and all else that it inherits.
    fn all_members(&self, value: &Inspected) -> Vec<Variable> {
        let table = match value {
            Inspected::Plain(Value::Entity(entity)) => self.table_of(*entity),
            Inspected::Lua(LuaValue::Table(table)) => Some(table.clone()),
            _ => None,
        };
        let is_entity = matches!(value, Inspected::Plain(Value::Entity(_)))
            || table.as_ref().is_some_and(|table| values::entity_of(self.host, table).is_some());
        let inherited: Vec<LuaValue> = self.ask("ancestors", (table, is_entity)).unwrap_or_default();
        let inherited = inherited.into_iter().flat_map(|table| self.members(&Inspected::Lua(table)));
        self.members(value).into_iter().chain(inherited).collect()
    }
}
