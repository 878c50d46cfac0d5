//! Values as a tree for a person to open. Looking changes nothing.

use mlua::{Table, Value as LuaValue};

use super::{StackFrame, Stopped};
use crate::core::data::{Digest, Entity, Value};
use crate::script::properties::{self, PROPERTIES, Reading};
use crate::script::vm::{self, Bytecode, OpenCall};
use crate::script::{position_cache, values};

/// Of a larger table, only so many entries are listed.
const MAX_ENTRIES: usize = 1000;
/// How deep a field's tables are compared.
const COMPARED_DEPTH: usize = 4;

/// A value of Lua's or of the engine's.
#[derive(Clone)]
pub(crate) enum Inspected {
    Lua(LuaValue),
    Plain(Value),
}

impl Inspected {
    /// As Lua's `if` takes it.
    pub(crate) fn is_true(&self) -> bool {
        !matches!(self, Inspected::Lua(LuaValue::Nil | LuaValue::Boolean(false)))
    }
}

pub(crate) struct Variable {
    pub name: String,
    /// What follows its table's name in Lua to name it, such as `.speed` or `[3]`, if anything can.
    pub suffix: Option<String>,
    pub value: Inspected,
}

impl Variable {
    fn named(name: &str, value: Inspected) -> Variable {
        let suffix = if is_name(name) { format!(".{name}") } else { format!("[{name:?}]") };
        Variable { name: name.to_owned(), suffix: Some(suffix), value }
    }

    fn numbered(key: impl std::fmt::Display, value: Inspected) -> Variable {
        Variable { name: format!("[{key}]"), suffix: Some(format!("[{key}]")), value }
    }
}

pub(super) fn is_name(text: &str) -> bool {
    text.starts_with(|first: char| !first.is_ascii_digit()) && text.chars().all(is_in_name)
}

pub(super) fn is_in_name(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

/// The variables that a call can name, each with its value, and for a local with its register. A later one hides an
/// earlier one of its name.
pub(super) fn visible<'c, 'h>(call: OpenCall<'h>, code: &'c Bytecode) -> Vec<(&'c str, Option<u8>, vm::Value<'h>)> {
    let upvalues = code.upvalues().iter().zip(call.function.upvalues()).map(|(it, value)| (&*it.name, None, value));
    let locals = code.locals_at(call.at).map(|(name, register)| (name, Some(register), call.register(register)));
    let mut all = Vec::from_iter(upvalues.chain(locals));
    let names = Vec::from_iter(all.iter().map(|(name, ..)| *name));
    let mut later = (1..).map(|next| &names[next..]);
    all.retain(|(name, ..)| !later.next().is_some_and(|later| later.contains(name)));
    all
}

impl Stopped<'_> {
    /// A call's locals, and the outer locals that its function uses.
    pub(crate) fn variables_of(&self, frame: &StackFrame) -> [Vec<Variable>; 2] {
        let read = || {
            let values = self.lua.create_table()?;
            let names = frame.with_call(self.lua, &values, |session, call, code| {
                let named = visible(call, code).into_iter().zip(0..).map(|((name, register, value), index)| {
                    let value = if let vm::Value::Cell(cell) = value { cell.get() } else { value };
                    session.table(0)?.set(session.heap, vm::Value::Number(index.into()), value)?;
                    Ok((index, name.to_owned(), register.is_some()))
                });
                named.collect::<Result<Vec<(u32, String, bool)>, _>>()
            })?;
            let mut lists = [Vec::new(), Vec::new()];
            for (index, name, is_local) in names {
                lists[usize::from(!is_local)].push(Variable::named(&name, Inspected::Lua(values.raw_get(index)?)));
            }
            mlua::Result::Ok(lists)
        };
        read().unwrap_or_default()
    }

    /// The globals that scripts and the console have defined.
    pub(crate) fn globals(&self) -> Inspected {
        Inspected::Lua(self.ask("defined_globals", ()).unwrap_or_default())
    }

    pub(crate) fn entities(&self) -> Inspected {
        let entities = self.host.state.borrow().world.entities();
        Inspected::Plain(Value::List(entities.into_iter().map(Value::Entity).collect()))
    }

    /// The value on one line, and the name of its type.
    pub(crate) fn describe(&self, value: &Inspected) -> (String, &'static str) {
        match self.resolve(value) {
            Inspected::Plain(Value::Entity(entity)) => (self.host.describe(entity), "entity"),
            Inspected::Plain(plain) => match values::to_lua(self.lua, self.host, &without_entities(self, plain)) {
                Ok(value) => self.describe(&Inspected::Lua(value)),
                Err(error) => (error.to_string(), "nil"),
            },
            Inspected::Lua(value) => {
                let kind = if value.is_integer() { "number" } else { value.type_name() };
                let text = self.apart(|| self.ask("summary", &value));
                (text.unwrap_or_else(|_| format!("a {kind} whose __tostring fails")), kind)
            }
        }
    }

    /// As [`Stopped::describe`], but a text has no quotes.
    pub(crate) fn text_of(&self, value: &Inspected) -> String {
        match value {
            Inspected::Lua(LuaValue::String(text)) => text.to_string_lossy(),
            other => self.describe(other).0,
        }
    }

    /// An entity, or a view of a component, as the engine's value.
    fn resolve(&self, value: &Inspected) -> Inspected {
        let Inspected::Lua(LuaValue::Table(table)) = value else { return value.clone() };
        let viewed = || {
            (table.metatable() == self.host.runtime().tags.raw_get("(tag part)").ok()).then_some(())?;
            let entity = values::entity_of(self.host, &table.raw_get(1).ok()?)?;
            Some(self.property(entity, &table.raw_get::<String>(2).ok()?))
        };
        values::entity_of(self.host, table).map(Value::Entity).or_else(viewed).map_or(value.clone(), Inspected::Plain)
    }

    /// What an entity has in Rust, with components whole.
    fn property(&self, entity: Entity, path: &str) -> Value {
        _ = properties::is_spatial(path).then(|| position_cache::pull(self.host, entity));
        let (state, mut keys) = (self.host.state.borrow(), path.split('.'));
        let first = keys.next().unwrap_or_default();
        match properties::get(&state, entity, path) {
            Ok(Reading::Value(value)) => value,
            _ => {
                let whole = state.library.component(first).and_then(|it| it.read(&state.world, entity));
                keys.fold(&whole.unwrap_or_default(), Value::get).clone()
            }
        }
    }

    pub(crate) fn has_members(&self, value: &Inspected) -> bool {
        match value {
            Inspected::Lua(LuaValue::Table(table)) => !table.is_empty() || table.has_metatable(),
            Inspected::Plain(Value::List(items)) => !items.is_empty(),
            Inspected::Plain(Value::Table(table)) => !table.is_empty(),
            Inspected::Plain(Value::Entity(_)) => true,
            _ => false,
        }
    }

    /// An entity has its fields, then its properties and components.
    pub(crate) fn members(&self, value: &Inspected) -> Vec<Variable> {
        let plain = |(name, value): (String, Value)| Variable::named(&name, Inspected::Plain(value));
        match self.resolve(value) {
            Inspected::Lua(LuaValue::Table(table)) => self.entries(&table),
            Inspected::Plain(Value::Table(table)) => table.into_iter().map(plain).collect(),
            Inspected::Plain(Value::List(items)) => {
                (1..=MAX_ENTRIES).zip(items).map(|(key, it)| Variable::numbered(key, Inspected::Plain(it))).collect()
            }
            Inspected::Plain(Value::Entity(entity)) => {
                let mut fields = self.table_of(entity).map(|table| self.entries(&table)).unwrap_or_default();
                fields.retain(|field| field.suffix.is_some() && field.name != "position");
                let library = self.host.state.borrow().library.clone();
                let components = library.component_names(false).chain(library.component_names(true));
                let names = PROPERTIES.iter().map(|(name, ..)| *name).chain(components);
                let own = names.map(|name| (name.to_owned(), self.property(entity, name)));
                fields.into_iter().chain(own.filter(|(_, value)| !value.is_nil()).map(plain)).collect()
            }
            _ => Vec::new(),
        }
    }

    pub(super) fn table_of(&self, entity: Entity) -> Option<Table> {
        self.host.runtime().living.raw_get(entity.0).ok()
    }

    /// Numbered keys first, and then the rest by name.
    fn entries(&self, table: &Table) -> Vec<Variable> {
        let mut entries = Vec::from_iter(table.pairs::<LuaValue, LuaValue>().flatten().take(MAX_ENTRIES + 1));
        let is_cut = entries.drain(entries.len().min(MAX_ENTRIES)..).count() > 0;
        entries.sort_by_cached_key(|(key, _)| {
            (key.as_integer().unwrap_or(mlua::Integer::MAX), key.as_string().map(|key| key.to_string_lossy()))
        });
        let variable = |(key, value): (LuaValue, LuaValue)| match (key, Inspected::Lua(value)) {
            (LuaValue::String(name), value) => Variable::named(&name.to_string_lossy(), value),
            (LuaValue::Integer(number), value) => Variable::numbered(number, value),
            (key, value) => {
                Variable { suffix: None, ..Variable::numbered(self.describe(&Inspected::Lua(key)).0, value) }
            }
        };
        let unnamed = |name: &str, value| Variable { name: name.to_owned(), suffix: None, value };
        let rest =
            is_cut.then(|| unnamed("…", Inspected::Plain(format!("only {MAX_ENTRIES} are listed").as_str().into())));
        let metatable =
            table.metatable().filter(|it| it.raw_get::<LuaValue>("__metatable").is_ok_and(|it| it.is_nil()));
        let metatable = metatable.map(|it| unnamed("(metatable)", Inspected::Lua(LuaValue::Table(it))));
        entries.into_iter().map(variable).chain(rest).chain(metatable).collect()
    }

    /// Differs when what an entity has at a path does: a property, a component's field, or a behaviour's. It calls no
    /// Lua. `None` if there is no such entity.
    pub(crate) fn fingerprint(&self, entity: Entity, path: &str) -> Option<u64> {
        self.host.state.try_borrow().ok()?.world.contains(entity).then_some(())?;
        let mut keys = path.split('.');
        let field = |table: &LuaValue, key: &str| table.as_table()?.raw_get::<LuaValue>(key).ok();
        let own = self.table_of(entity).and_then(|table| field(&LuaValue::Table(table), keys.next()?));
        Some(match own.filter(|own| !own.is_nil()) {
            Some(own) => self.digest(&keys.fold(own, |it, key| field(&it, key).unwrap_or_default()), COMPARED_DEPTH),
            None => Digest::default().value(&self.property(entity, path)).0,
        })
    }

    fn digest(&self, value: &LuaValue, depth: usize) -> u64 {
        match value.as_table().filter(|table| values::entity_of(self.host, table).is_none()) {
            Some(table) if depth > 0 => {
                let entries = table.pairs::<LuaValue, LuaValue>().flatten();
                let digests = entries.map(|(key, it)| Digest(self.digest(&key, 0)).word(self.digest(&it, depth - 1)).0);
                digests.fold(1, u64::wrapping_add)
            }
            Some(_) => 1,
            None => values::from_lua(self.host, value, &mut Vec::new()).map_or(2, |it| Digest::default().value(&it).0),
        }
    }
}

/// Giving Lua an entity would make a table for it.
fn without_entities(stopped: &Stopped, value: Value) -> Value {
    match value {
        Value::Entity(entity) => Value::Text(stopped.host.describe(entity)),
        Value::List(items) => Value::List(items.into_iter().map(|item| without_entities(stopped, item)).collect()),
        Value::Table(table) => {
            Value::Table(table.into_iter().map(|(k, it)| (k, without_entities(stopped, it))).collect())
        }
        other => other,
    }
}
