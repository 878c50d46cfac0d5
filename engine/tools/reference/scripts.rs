//! What a script says of itself in comments: those that open its file, and those on its fields and functions.

use crate::core::content::Behaviour;
use crate::core::data::{Kind, Value};
use crate::script::Module;

/// The comment after which a behaviour's fields are not for scenes to set.
const STATE_MARK: &str = "Kept up by this script.";

pub(crate) struct ScriptField {
    pub name: String,
    pub kind: Kind,
    pub default: Value,
    pub doc: String,
    pub is_state: bool,
}

fn comment(line: &str) -> Option<&str> {
    line.trim_start().strip_prefix("-- ")
}

pub(crate) fn opening_comment(module: &Module) -> String {
    let lines = module.script.text.lines().skip_while(|line| line.starts_with("--!"));
    lines.map_while(comment).collect::<Vec<_>>().join(" ")
}

/// In the order written. A field's doc is the comment after it on its line, or else those just above it.
pub(crate) fn fields(module: &Module, behaviour: &Behaviour) -> Vec<ScriptField> {
    let lines = Vec::from_iter(module.script.text.lines().map(str::trim));
    let first = lines.iter().position(|line| line.contains("fields = {")).unwrap_or(0);
    let state_from = lines.iter().position(|line| comment(line) == Some(STATE_MARK)).unwrap_or(usize::MAX);
    let fields = behaviour.fields.iter().map(|(name, example)| {
        let start = format!("{name} = ");
        let place = (first..lines.len()).find(|place| lines[*place].starts_with(&start));
        let written = place.map_or("", |place| &lines[place][start.len()..]);
        let doc = match written.split_once(", -- ") {
            Some((_, doc)) => doc.to_owned(),
            None => comments_above(&lines[..place.unwrap_or(0)]),
        };
        // The markers, such as `field.vectors`, are an example of the type and start empty.
        let default = if written.starts_with("field.") { Value::Nil } else { example.clone() };
        let is_state = place.is_some_and(|place| place > state_from);
        (place, ScriptField { name: name.clone(), kind: Kind::like(example), default, doc, is_state })
    });
    let mut fields = Vec::from_iter(fields);
    fields.sort_by_key(|(place, _)| *place);
    fields.into_iter().map(|(_, field)| field).collect()
}

/// Each function of the script's table, as it is called, with the comment above it.
pub(crate) fn functions(module: &Module) -> Vec<(String, String)> {
    let lines = Vec::from_iter(module.script.text.lines());
    let function = |(place, line): (usize, &&str)| {
        Some((line.strip_prefix("function ")?.to_owned(), comments_above(&lines[..place])))
    };
    lines.iter().enumerate().filter_map(function).collect()
}

fn comments_above(lines: &[&str]) -> String {
    let mut above = Vec::from_iter(lines.iter().rev().map_while(|line| comment(line)).filter(|it| *it != STATE_MARK));
    above.reverse();
    above.join(" ")
}
