//! What a text editor asks about a place in a script, whose text may be newer than the analysis.

use std::collections::BTreeSet;

use super::members::Context;
use super::survey::Survey;
use super::types::{Place, Role, ScriptId, Type};
use super::{Analysis, WALKS, luau, parse, walk};
use crate::core::data::{Kind, Location};
use crate::script::rewrite::on_deep_stack;

/// Each may finish the name that is being typed, and its statement.
const ENDINGS: [&str; 12] =
    ["x", "x()", "x then", "x then end", "x do end", "x)", "x))", "x) then end", "x}", "x})", "x() end", "x end"];

/// One member of a table or an entity.
pub(crate) struct Description {
    pub name: String,
    /// As Luau writes it.
    pub of: String,
    pub doc: String,
    pub is_function: bool,
    /// Where a script defines it.
    pub location: Option<Location>,
}

impl Analysis {
    fn script_at(&self, pack: &str, file: &str) -> Option<ScriptId> {
        self.project.scripts.iter().position(|script| script.pack == pack && script.file == file)
    }

    pub(crate) fn has_script(&self, pack: &str, file: &str) -> bool {
        self.script_at(pack, file).is_some()
    }

    /// The member whose name has that byte of the text, with the type of what it is a member of.
    fn member_at(&self, script: ScriptId, text: &str, at: usize) -> Option<(Type, String)> {
        let found = on_deep_stack(|| {
            let survey = parse(text).map(|tree| {
                (0..WALKS)
                    .fold(Survey::default(), |earlier, _| walk::survey(self.context(), script, text, &tree, &earlier))
            });
            Ok(survey.and_then(|survey| survey.uses.into_iter().find(|(span, _)| span.start <= at && at <= span.end)))
        });
        found.ok().flatten().map(|(span, of)| (of, text[span].to_owned()))
    }

    /// The member that is named at a byte of a script's text.
    pub(crate) fn describe(&self, pack: &str, file: &str, text: &str, at: usize) -> Option<Description> {
        let (of, name) = self.member_at(self.script_at(pack, file)?, text, at)?;
        self.context().names(&of).contains(&*name).then(|| self.description(&of, &name))
    }

    /// The names that may be typed at a byte of a script's text.
    pub(crate) fn complete(&self, pack: &str, file: &str, text: &str, at: usize) -> Vec<Description> {
        let Some(script) = self.script_at(pack, file) else { return Vec::new() };
        let opening = text[..at].trim_end_matches(is_in_name);
        if !opening.ends_with(['.', ':']) || opening.ends_with("..") {
            return self.variables(script);
        }
        let found = finish_name(text, at).and_then(|text| self.member_at(script, &text, at));
        let Some((of, _)) = found else { return Vec::new() };
        let members = self.context().names(&of).into_iter().map(|name| self.description(&of, name));
        members.filter(|member| member.is_function || opening.ends_with('.')).collect()
    }

    /// The globals, and all the locals of a script.
    fn variables(&self, script: ScriptId) -> Vec<Description> {
        let globals = self.project.globals.into_iter().flat_map(|globals| self.project.tables[globals].entries.keys());
        let names = BTreeSet::from_iter(globals.chain(&self.knowledge.surveys[script].locals).map(String::as_str));
        names.union(&BTreeSet::from(["self"])).map(|name| self.description(&Type::Library("".into()), name)).collect()
    }

    fn description(&self, owner: &Type, name: &str) -> Description {
        let context = self.context();
        let member = context.member(owner, name).unwrap_or_default();
        let place = definition(context, owner, name, &member);
        let (mut of, api) = (luau::of_type(&member), &self.project.api);
        let doc = match (owner, &member, place) {
            (.., Some((script, at))) => comments(&self.project.scripts[script].text, at),
            (Type::Record(record, _), ..) if let Some(field) = record.field(name) => {
                of = luau::of_kind(&field.kind, &mut |record| record.name.to_owned());
                format!("{}{}", field.doc, words(&field.kind))
            }
            (Type::Entity(_), Type::Record(component, _), _) => component.doc.to_owned(),
            (Type::Entity(_), ..) => api.member("Entity", name).map(|it| it.doc.clone()).unwrap_or_default(),
            (Type::Library(library), ..) => api.member(library, name).map(|it| it.doc.clone()).unwrap_or_default(),
            _ => String::new(),
        };
        let defined = place.and_then(|(script, _)| self.knowledge.surveys[script].defined.get(name));
        let is_function = matches!(member, Type::Function(_)) || matches!(defined, Some((Type::Function(_), _)));
        Description { name: name.to_owned(), of, doc, is_function, location: place.map(|place| self.location(place)) }
    }
}

fn is_in_name(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// A text that parses, with a name at the byte where one is being typed.
pub(crate) fn finish_name(text: &str, at: usize) -> Option<String> {
    let (before, after) = (&text[..at], text[at..].trim_start_matches(is_in_name));
    // The rest of the line may be half typed too.
    let rests = [after, after.trim_start_matches(|letter| letter != '\n')];
    let mut texts = rests.into_iter().flat_map(|rest| ENDINGS.map(|ending| format!("{before}{ending}{rest}")));
    on_deep_stack(|| Ok(texts.find(|text| parse(text).is_some()))).ok()?
}

/// Where a script defines a member. Of several behaviours that do, the entity's own goes first.
fn definition(context: Context, owner: &Type, name: &str, member: &Type) -> Option<Place> {
    let scripts: Vec<ScriptId> = match (owner, member) {
        (_, Type::Function(Some(signature))) => return signature.place,
        (_, Type::Record(..)) => return None,
        (Type::Entity(script), _) => match context.relations(*script) {
            Some(relations) => script.iter().chain(&relations.neighbours).copied().collect(),
            None if context.project.api.member("Entity", name).is_some() => return None,
            None => context.knowledge.all_behaviours().collect(),
        },
        (Type::Table(table, role), _) if *role != Role::Nested => {
            let scripts = context.project.scripts.iter().enumerate();
            scripts.filter(|(_, script)| script.table == Some(*table)).map(|(id, _)| id).collect()
        }
        _ => return None,
    };
    scripts.into_iter().find_map(|script| Some((script, context.knowledge.surveys[script].defined.get(name)?.1)))
}

/// The comment that ends the line of a byte, or else those just above that line.
fn comments(text: &str, at: usize) -> String {
    let (above, line) = text.split_at(text[..at].rfind('\n').map_or(0, |line_feed| line_feed + 1));
    if let Some((_, comment)) = line.lines().next().and_then(|line| line.split_once(" -- ")) {
        return comment.to_owned();
    }
    let mut lines = Vec::from_iter(above.lines().rev().map_while(|line| line.trim_start().strip_prefix("-- ")));
    lines.reverse();
    lines.join(" ")
}

fn words(kind: &Kind) -> String {
    match kind {
        Kind::Optional(inner) => words(inner),
        Kind::Choice(_) => format!(" One of {}.", super::types::noun_of_kind(kind)),
        _ => String::new(),
    }
}
