//! Types as Luau writes them.

use super::types::{Access, Signature, Type};
use crate::core::data::{Kind, RecordKind};

/// The type of what the engine gives for a kind. `name_of` names each record's type.
pub(super) fn of_kind(kind: &Kind, name_of: &mut dyn FnMut(&'static RecordKind) -> String) -> String {
    match kind {
        Kind::Optional(inner) => match of_kind(inner, name_of) {
            any if any == "any" => any,
            inner => format!("{}?", inner.trim_end_matches('?')),
        },
        Kind::List(inner, _) => format!("{{ {} }}", of_kind(inner, name_of)),
        Kind::Map(inner) => format!("{{ [string]: {} }}", of_kind(inner, name_of)),
        Kind::Record(record) => name_of(record()),
        other => of_type(&Type::of_kind(other, Access::Copy)),
    }
}

pub(super) fn of_type(of: &Type) -> String {
    let name = match of {
        Type::List(item) => return format!("{{ {} }}", of_type(item)),
        Type::Function(Some(signature)) if matches!(signature.result, Type::Unknown | Type::Function(_)) => {
            return format!("({}) -> ...any", parameters(signature));
        }
        Type::Function(Some(signature)) => {
            return format!("({}) -> {}", parameters(signature), of_type(&signature.result));
        }
        Type::Unknown | Type::Nil | Type::Table(..) | Type::Constructor(_) | Type::Function(None) => "any",
        Type::Bool(_) => "boolean",
        Type::Number => "number",
        Type::Text(_) | Type::Word(_) => "string",
        Type::Vector => "vector",
        Type::Entity(_) => "Entity",
        Type::Record(record, _) => &record.name,
        Type::Library(name) => name,
    };
    name.to_owned()
}

pub(super) fn parameters(signature: &Signature) -> String {
    let named = signature.parameters.iter().map(|parameter| {
        format!("{}: {}", parameter.name, of_kind(&parameter.kind, &mut |record| record.name.to_owned()))
    });
    Vec::from_iter(named.chain(signature.takes_more.then(|| "...any".to_owned()))).join(", ")
}
