//! The page on the Lua API. The type definitions list all of it; what is bound in Rust has more exact kinds there.

use super::page::{Page, RecordIndex, Usage};
use super::words;
use crate::core::data::{Kind, RecordKind};
use crate::core::pack::File;
use crate::core::state::{Api, Binding, Registry};
use crate::script::definitions::{self, Group, Member};
use crate::script::type_definitions;

pub(crate) fn page(records: &mut RecordIndex, registry: &Registry) -> File {
    let mut page = records.page("lua.md", include_str!("openings/lua.md"));
    let api = &registry.api;
    let mut groups = definitions::read(&type_definitions(registry));
    groups.retain(|group| !group.members.is_empty());
    groups.sort_by_key(|group| (!group.is_type, group.name.clone()));
    page.contents(groups.iter().map(title).chain(["Tables".to_owned()]));
    for group in &groups {
        page.heading(2, &title(group));
        page.paragraph(&group.doc);
        let is_component = |member: &Member| member.gives == "any" && registry.components.named(&member.name).is_some();
        let members = group.members.iter().filter(|member| group.name != "Entity" || !is_component(member));
        let rows = Vec::from_iter(members.map(|member| row(&mut page, api, group, member)));
        page.table(["name", "takes", "gives", "meaning"], rows);
    }
    page.heading(2, "Tables");
    page.paragraph("Those that functions take may leave out any key.");
    api.tables.iter().for_each(|table| _ = page.noun(table, Usage::Read, &record_title));
    page.describe_pending(3);
    page.finish()
}

fn title(group: &Group) -> String {
    match group.name.as_str() {
        "" => "Global functions".to_owned(),
        name if group.is_type => name.to_owned(),
        name => format!("`{name}`"),
    }
}

fn record_title(record: &RecordKind) -> String {
    format!("{} table", record.name)
}

fn row(page: &mut Page, api: &Api, group: &Group, member: &Member) -> [String; 4] {
    let is_method = member.parameters.iter().flatten().any(|(name, _)| name == "self");
    let name = match (group.name.to_lowercase().as_str(), is_method) {
        ("", _) => member.name.clone(),
        ("callbacks", _) => format!("Script:{}", member.name),
        (owner, true) => format!("{owner}:{}", member.name),
        (owner, false) => format!("{owner}.{}", member.name),
    };
    let binding = api.bindings.iter().find(|it| it.name == name.strip_prefix("entity:").unwrap_or(&name));
    let (mut names, mut takes) = (Vec::new(), Vec::new());
    for (place, (name, of)) in member.parameters.iter().flatten().enumerate().filter(|(_, (name, _))| name != "self") {
        let noun =
            binding.map_or_else(|| luau_noun(of), |binding| noun(page, &binding.parameters[place].1, Usage::Written));
        names.push(format!("{name}{}", if of.ends_with('?') { "?" } else { "" }));
        takes.push(format!("`{name}`: {noun}"));
    }
    let call = if member.parameters.is_some() { format!("({})", names.join(", ")) } else { String::new() };
    [format!("`{name}{call}`"), takes.join("<br>"), gives(page, member, binding), member.doc.clone()]
}

fn gives(page: &mut Page, member: &Member, binding: Option<&Binding>) -> String {
    let noun = match binding {
        Some(_) if member.gives.ends_with("OfPlayer") => "table".to_owned(),
        Some(binding) if member.gives != "vector" && !binding.starts_task => noun(page, &binding.result, Usage::Read),
        _ => luau_noun(&member.gives),
    };
    if member.gives.ends_with('?') { format!("{noun} or nil") } else { noun }
}

fn noun(page: &mut Page, kind: &Kind, usage: Usage) -> String {
    match words::range(kind, &[]) {
        words if words.is_empty() => page.noun(kind, usage, &record_title),
        words => words,
    }
}

/// A Luau type, in the words of the other pages.
fn luau_noun(of: &str) -> String {
    match of.trim_end_matches('?') {
        "()" => String::new(),
        "any" => "value".to_owned(),
        "...any" | "(any, any)" => "values".to_owned(),
        "Entity" => "entity".to_owned(),
        "{ Entity }" => "list of entities".to_owned(),
        "{ string }" => "list of strings".to_owned(),
        "{ any }" => "list".to_owned(),
        "Task" => "[task](#task)".to_owned(),
        "Contact" => "[Contact table](#contact-table)".to_owned(),
        function if function.contains("->") => "function".to_owned(),
        other => other.replace(" | ", " or "),
    }
}
