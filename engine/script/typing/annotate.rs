//! Writes what was inferred in a form that Luau's own analyser reads: definitions in which an entity has only the
//! names that are known, and a copy of each script with annotations added. Every line stays where it was.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use super::members::Context;
use super::project::Script;
use super::survey::Annotation;
use super::types::{Access, Record, ScriptId, Span, Type};
use super::{Analysis, luau};
use crate::core::data::Kind;
use crate::core::pack::File;

/// Luau gives a member one type, for reading and for writing. So an assignment that may take another form, as
/// `self.light = { range = 2 }` does, goes to this member in the copy.
const ASSIGNED: &str = "__assigned";

const ENTITY_OPENING: &str = "export type Entity = {\n";

impl Context<'_> {
    /// Whether a member takes values that are not of the type that it gives.
    pub(super) fn takes_other_forms(self, of: &Type, name: &str, given: &Type) -> bool {
        match (of, self.member(of, name)) {
            (Type::Entity(_), Some(Type::Record(..) | Type::Entity(_))) => true,
            (Type::Entity(_), Some(Type::Vector)) => name == "scale",
            (Type::Record(_, Access::Certain | Access::View), Some(Type::Record(..) | Type::List(_))) => true,
            (Type::Record(_, Access::Certain | Access::View), Some(Type::Vector)) => {
                matches!(given, Type::Constructor(_))
            }
            _ => false,
        }
    }
}

impl Analysis {
    /// `definitions` are the plain ones, and `name` is their file's. A script's copy is at `PACK/scripts/NAME.luau`.
    pub(crate) fn annotated_files(&self, definitions: &str, name: &str) -> Vec<File> {
        let copies = (0..self.project.scripts.len()).filter(|script| self.is_annotated(*script)).map(|script| {
            File::new(format!("{}.luau", module_path(&self.project.scripts[script])), self.annotated_copy(script))
        });
        copies.chain([File::new(name, self.exact_definitions(definitions))]).collect()
    }

    /// A library for any Lua is left out, unless it asks to be checked.
    fn is_annotated(&self, id: ScriptId) -> bool {
        let script = &self.project.scripts[id];
        let is_for_engine = self.knowledge.surveys[id].uses_engine || self.knowledge.behaviours[id].is_some();
        !script.is_test() && !script.is_unchecked() && (is_for_engine || script.has_directive("strict"))
    }

    fn annotated_copy(&self, id: ScriptId) -> String {
        let script = &self.project.scripts[id];
        let mut edits: Vec<(Span, String)> = Vec::new();
        for annotation in &self.knowledge.surveys[id].annotations {
            match annotation {
                Annotation::Method { colon, open, has_more } => {
                    let own = format!("self: {}{}", self.self_type(id), if *has_more { ", " } else { "" });
                    edits.extend([(*colon..colon + 1, ".".to_owned()), (open + 1..open + 1, own)]);
                }
                Annotation::Parameter { end, of } => edits.push((*end..*end, format!(": {}", self.luau_type(of)))),
                Annotation::Behaviour(span) => edits.push((span.clone(), String::new())),
                Annotation::Setter(span) => edits.push((span.clone(), ASSIGNED.to_owned())),
                Annotation::Untyped(Span { start, end }) => {
                    edits.extend([(*start..*start, "__unknown(".to_owned()), (*end..*end, ")".to_owned())])
                }
                Annotation::Require { callee, is_extending, found } => {
                    match found.as_ref().filter(|(_, other)| self.is_annotated(*other)) {
                        Some((name, other)) => {
                            let up = "../".repeat(module_path(script).matches('/').count());
                            let path = format!("\"{up}{}\"", module_path(&self.project.scripts[*other]));
                            edits.push((name.clone(), if *is_extending { format!("require({path})") } else { path }));
                        }
                        None => edits.push((callee.clone(), "__unknown".to_owned())),
                    }
                }
            }
        }
        edits.sort_by_key(|(span, _)| (span.start, span.end));
        let (mut copy, mut done) = (String::new(), 0);
        for (span, text) in edits {
            let replaced = &script.text[span.clone()];
            copy.extend([&script.text[done..span.start], &text, &"\n".repeat(replaced.matches('\n').count())]);
            done = span.end;
        }
        copy + &script.text[done..]
    }

    fn self_type(&self, script: ScriptId) -> String {
        let script = &self.project.scripts[script];
        identifier(&format!("Self_{}_{}", script.pack, script.name.split('@').next().unwrap_or_default()))
    }

    fn luau_type(&self, of: &Type) -> String {
        match of {
            Type::Entity(Some(script)) => self.self_type(*script),
            Type::Record(record, Access::Certain | Access::View) => view_type(&record.name),
            Type::Record(..) | Type::Library(_) | Type::Table(..) => "any".to_owned(),
            Type::Function(Some(signature)) => {
                let result = match &signature.result {
                    Type::Unknown | Type::Function(_) => "...any".to_owned(),
                    result => format!("({}, ...any)", self.luau_type(result)),
                };
                format!("({}) -> {result}", luau::parameters(signature))
            }
            other => luau::of_type(other),
        }
    }

    fn exact_definitions(&self, plain: &str) -> String {
        let (before, rest) = plain.split_once(ENTITY_OPENING).unwrap_or((plain, ""));
        let (members, after) = rest.split_once("\n}\n").unwrap_or_default();
        let is_loader = |line: &&str| ["require", "extend"].iter().any(|it| line.contains(&format!("function {it}(")));
        let mut text = Vec::from_iter(before.lines().chain(after.lines()).filter(|line| !is_loader(line))).join("\n");
        text += "\n\ndeclare function extend<T>(base: T): (any, T)\ndeclare function __unknown(value: any): ...any\n";

        let mut views = BTreeMap::new();
        self.project.components.values().for_each(|component| declare_view(component, &mut views));
        text.extend(views.into_values());
        text += &extern_type("Entity", self.entity_members(members));
        let mut declared = BTreeSet::new();
        self.knowledge.all_behaviours().for_each(|script| self.declare_self(script, &mut declared, &mut text));
        text
    }

    /// Any entity may have any behaviour, so it has all of their names, of any type.
    fn entity_members(&self, engines: &str) -> BTreeMap<String, String> {
        let context = self.context();
        let declared = self.knowledge.all_behaviours().flat_map(|script| context.declared_by(script));
        let undeclared = self.knowledge.surveys.iter().flat_map(|survey| &survey.undeclared).map(String::as_str);
        let mut members = BTreeMap::from_iter(declared.chain(undeclared).map(|it| (it.to_owned(), "any".to_owned())));
        let lines = engines.lines().map(str::trim).filter(|line| line.starts_with(char::is_alphabetic));
        let engines = lines.filter_map(|line| line.trim_end_matches(',').split_once(": "));
        members.extend(engines.map(|(name, of)| (name.to_owned(), without_nil(of))));
        members.extend(self.component_members(None));
        members
    }

    fn component_members(&self, script: Option<ScriptId>) -> impl Iterator<Item = (String, String)> {
        self.project.components.keys().map(move |name| {
            (name.clone(), self.luau_type(&self.context().member(&Type::Entity(script), name).unwrap_or_default()))
        })
    }

    /// A behaviour's `self` is also that of the one which it extends, whose type must come first.
    fn declare_self(&self, script: ScriptId, declared: &mut BTreeSet<String>, text: &mut String) {
        let (context, name) = (self.context(), self.self_type(script));
        if !declared.insert(name.clone()) {
            return;
        }
        let bases = self.knowledge.surveys[script].extended.iter().copied();
        let base = bases.filter(|base| self.knowledge.behaviours[*base].is_some()).min();
        base.into_iter().for_each(|base| self.declare_self(base, declared, text));
        let own = context.declared_by(script).map(|name| {
            (name.to_owned(), self.luau_type(&context.member(&Type::Entity(Some(script)), name).unwrap_or_default()))
        });
        let parent = base.map_or("Entity".to_owned(), |base| self.self_type(base));
        *text += &extern_type(
            &format!("{name} extends {parent}"),
            self.component_members(Some(script)).chain(own).collect(),
        );
    }
}

/// A behaviour knows its own entity's parent and children, and so need not test them for nil.
fn without_nil(of: &str) -> String {
    of.strip_suffix("Entity?").map_or(of.to_owned(), |opening| format!("{opening}Entity"))
}

fn module_path(script: &Script) -> String {
    let stem = script.file.rsplit_once('.').map_or(script.file.as_str(), |(stem, _)| stem);
    format!("{}/{stem}", identifier(&script.pack))
}

fn identifier(text: &str) -> String {
    text.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_")
}

fn view_type(record: &str) -> String {
    identifier(&format!("View_{record}"))
}

fn declare_view(record: &Record, views: &mut BTreeMap<String, String>) {
    let name = view_type(&record.name);
    // This holds the place, since a record may contain itself.
    if views.contains_key(&name) || views.insert(name.clone(), String::new()).is_some() {
        return;
    }
    let mut field_type = |kind: &Kind| {
        luau::of_kind(kind, &mut |inner| {
            declare_view(&Record::of(inner.name, inner), views);
            view_type(inner.name)
        })
    };
    let fields = record.fields.iter().map(|field| (field.name.clone(), field_type(&field.kind))).collect();
    views.insert(name.clone(), extern_type(&name, fields));
}

fn extern_type(head: &str, members: BTreeMap<String, String>) -> String {
    let mut text = format!("\ndeclare extern type {head} with\n    {ASSIGNED}: any\n");
    for (name, of) in members.iter().filter(|(name, _)| !name.is_empty() && identifier(name) == **name) {
        _ = writeln!(text, "    [\"{name}\"]: {of}");
    }
    text + "end\n"
}
