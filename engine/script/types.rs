//! Luau type definitions of the whole API, generated from the engine's declarations.

use std::collections::BTreeMap;
use std::fmt::Write;

use super::properties::PROPERTIES;
use crate::core::data::{Kind, RecordKind};
use crate::core::state::{Api, Binding, Form, Registry};

/// The part of the API that is written in Lua. `--entity` and `--NAME` mark where generated members go.
const WRITTEN: &str = include_str!("api.d.luau");

/// A value that the engine gives has one form and every field; one that it takes may have others, and leave out.
#[derive(Clone, Copy, PartialEq)]
enum Direction {
    Output,
    Input,
}

#[derive(Default)]
struct Types {
    records: BTreeMap<String, String>,
}

impl Types {
    fn of(&mut self, kind: &Kind, direction: Direction) -> String {
        match kind {
            Kind::Nothing => "()".to_owned(),
            Kind::Bool => "boolean".to_owned(),
            Kind::Number | Kind::Integer => "number".to_owned(),
            Kind::Text | Kind::Asset(_) | Kind::Choice(_) => "string".to_owned(),
            Kind::Vector => "vector".to_owned(),
            Kind::Entity => "Entity".to_owned(),
            Kind::Either(forms) if direction == Direction::Output && matches!(forms[0], Kind::Vector) => {
                "vector".to_owned()
            }
            Kind::Any | Kind::Color | Kind::Either(_) => "any".to_owned(),
            Kind::Optional(inner) => format!("{}?", self.of(inner, direction).trim_end_matches('?')),
            Kind::List(inner, _) => format!("{{ {} }}", self.of(inner, direction)),
            Kind::Map(inner) => format!("{{ [string]: {} }}", self.of(inner, direction)),
            Kind::Record(record) => self.record(record(), direction),
        }
    }

    fn record(&mut self, record: &RecordKind, direction: Direction) -> String {
        let name = match direction {
            Direction::Output => record.name.to_owned(),
            Direction::Input => format!("{}Options", record.name.trim_end_matches("Options")),
        };
        if !self.records.contains_key(&name) {
            // Holds the place, since a record may contain itself.
            self.records.insert(name.clone(), String::new());
            let mut text = format!("--- {}\nexport type {name} = {{\n", record.doc);
            for field in &record.fields {
                let of = self.of(&field.kind, direction);
                let of = if direction == Direction::Input { format!("{}?", of.trim_end_matches('?')) } else { of };
                _ = writeln!(text, "    --- {}\n    [\"{}\"]: {of},", field.doc, field.name);
            }
            self.records.insert(name.clone(), text + "}\n");
        }
        name
    }

    /// `key` is the member's name, bare or in brackets.
    fn member(&mut self, key: &str, binding: &Binding, api: &Api) -> String {
        let result = match binding.name.split_once('.') {
            Some((library, _)) if api.player_views.contains(&binding.name) => self.player_view(library, api),
            _ if binding.starts_task => "Task".to_owned(),
            _ => self.of(&binding.result, Direction::Output),
        };
        let parameters =
            binding.parameters.iter().map(|(name, kind)| format!("{name}: {}", self.of(kind, Direction::Input)));
        let of = match binding.form {
            Form::Property => result,
            _ => format!("({}) -> {result}", parameters.collect::<Vec<_>>().join(", ")),
        };
        format!("    --- {}\n    {key}: {of},\n", binding.doc)
    }

    /// The type of what `input.player(n)` and its like give, which is the library again.
    fn player_view(&mut self, library: &str, api: &Api) -> String {
        let name = format!("{}{}OfPlayer", library[..1].to_uppercase(), &library[1..]);
        if !self.records.contains_key(&name) {
            self.records.insert(name.clone(), String::new());
            let mut text = format!("--- All of `{library}`, for one player.\nexport type {name} = {{\n");
            for binding in &api.bindings {
                if let Some((_, key)) = binding.name.split_once('.').filter(|(of, _)| *of == library) {
                    text += &self.member(&format!("[\"{key}\"]"), binding, api);
                }
            }
            self.records.insert(name.clone(), text + "}\n");
        }
        name
    }
}

/// The text of a `.d.luau` file, for editors and the type checker.
pub fn type_definitions(registry: &Registry) -> String {
    let mut types = Types::default();
    let mut tables: BTreeMap<&str, String> = BTreeMap::new();
    let entity = tables.entry("entity").or_default();
    PROPERTIES.iter().for_each(|(name, of, doc)| _ = writeln!(entity, "    --- {doc}\n    {name}: {of},"));
    // A script may set a component to nil or to part of a table, or hide it with a field, so these stay `any`.
    for component in registry.components.iter() {
        let of = types.record(component.record, Direction::Output);
        _ = writeln!(entity, "    --- {of}: {}\n    {}: any,", component.record.doc, component.name);
    }
    for binding in &registry.api.bindings {
        let (table, name) = binding.name.split_once('.').unwrap_or(("entity", binding.name));
        tables.entry(table).or_default().push_str(&types.member(name, binding, &registry.api));
    }
    registry.api.tables.iter().for_each(|table| _ = types.of(table, Direction::Output));
    let mut text = WRITTEN.to_owned();
    for (table, members) in tables {
        match format!("    --{table}\n") {
            mark if text.contains(&mark) => text = text.replace(&mark, &members),
            _ => _ = write!(text, "\ndeclare {table}: {{\n{members}}}\n"),
        }
    }
    types.records.values().fold(text, |text, record| text + "\n" + record)
}
