//! The types of the engine's own tables, functions and entity members.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::types::{Access, Parameter, Signature, Type, kind_of_annotation};
use crate::core::data::Kind;
use crate::core::state::{Binding, Registry};
use crate::script::{definitions, type_definitions};

pub(super) struct ApiMember {
    pub of: Type,
    pub doc: String,
}

/// By the name of each table or type in the definitions. The global functions are under "".
pub(super) struct Api {
    groups: BTreeMap<String, BTreeMap<String, ApiMember>>,
    /// Those of the groups that are global tables.
    pub libraries: Vec<String>,
}

impl Api {
    pub(super) fn new(registry: &Registry) -> Api {
        let mut api = Api { groups: BTreeMap::new(), libraries: Vec::new() };
        for group in definitions::read(&type_definitions(registry)) {
            let is_component = |name: &str| group.name == "Entity" && registry.components.named(name).is_some();
            let members =
                group.members.iter().filter(|it| it.gives != "any" || !is_component(&it.name)).map(|member| {
                    let path = if group.name == "Entity" {
                        member.name.clone()
                    } else {
                        format!("{}.{}", group.name, member.name)
                    };
                    let of = match registry.api.bindings.iter().find(|binding| binding.name == path) {
                        Some(binding) => bound(registry, binding, member.parameters.is_some()),
                        None => written(member),
                    };
                    (member.name.clone(), ApiMember { of, doc: member.doc.clone() })
                });
            api.groups.insert(group.name.clone(), members.collect());
            api.libraries.extend((!group.is_type && !group.name.is_empty()).then_some(group.name));
        }
        api
    }

    pub(super) fn member(&self, group: &str, name: &str) -> Option<&ApiMember> {
        self.groups.get(group)?.get(name)
    }

    pub(super) fn names(&self, group: &str) -> impl Iterator<Item = &str> + use<'_> {
        self.groups.get(group).into_iter().flat_map(BTreeMap::keys).map(String::as_str)
    }

    pub(super) fn global(&self, name: &str) -> Option<Type> {
        match self.libraries.iter().any(|library| library == name) {
            true => Some(Type::Library(name.into())),
            false => self.member("", name).map(|member| member.of.clone()),
        }
    }
}

fn bound(registry: &Registry, binding: &Binding, is_function: bool) -> Type {
    let result = match binding.name.split_once('.') {
        Some((library, _)) if registry.api.player_views.contains(&binding.name) => Type::Library(library.into()),
        _ if binding.starts_task => Type::Library("Task".into()),
        _ => Type::of_kind(&binding.result, Access::Copy),
    };
    let parameters = binding.parameters.iter().map(|(name, kind)| parameter(name, kind.clone()));
    let signature = Signature { parameters: parameters.collect(), result: result.clone(), ..Signature::default() };
    if is_function { Type::Function(Some(Arc::new(signature))) } else { result }
}

fn written(member: &definitions::Member) -> Type {
    let result = match member.gives.as_str() {
        "Task" => Type::Library("Task".into()),
        other => Type::of_kind(&kind_of_annotation(other), Access::Copy),
    };
    let Some(parameters) = &member.parameters else { return result };
    let named = parameters.iter().filter(|(name, _)| name != "...");
    Type::Function(Some(Arc::new(Signature {
        parameters: named.map(|(name, of)| parameter(name, kind_of_annotation(of))).collect(),
        takes_more: parameters.iter().any(|(name, _)| name == "..."),
        result,
        place: None,
    })))
}

fn parameter(name: &str, kind: Kind) -> Parameter {
    Parameter { name: name.to_owned(), kind }
}
