//! Warnings about scripts that run, but not as their author means. Where in doubt, there is no warning.

mod state;
mod tasks;

use std::collections::HashMap;

use super::Note;
use super::tree::{Expr, Kind, LocalId, Name, Node, Tree};

pub fn lint(files: &[(usize, Tree)]) -> Vec<(usize, Note)> {
    let known = tasks::Known::gather(files.iter().map(|(_, tree)| tree));
    let mut warnings = Vec::new();
    for (file, tree) in files {
        let origins = origins(tree);
        let mut notes = [state::lint(tree, &origins), tasks::lint(tree, &origins, &known)].concat();
        notes.sort_by_key(|note| note.line);
        notes.dedup();
        warnings.extend(notes.into_iter().map(|note| (*file, note)));
    }
    warnings
}

/// A local, or a global by its name.
type Variable<'t> = (Option<LocalId>, &'t str);

fn variable<'t>(name: &Name<'t>) -> Variable<'t> {
    (name.local, name.text)
}

#[derive(Clone, Copy, PartialEq)]
enum Origin {
    Table,
    /// Another script's table.
    Module,
}

type Origins<'t> = HashMap<Variable<'t>, Origin>;

/// The variables that are surely given a table as the file loads. Others may hold entities, which are in the world.
fn origins<'t>(tree: &'t Tree) -> Origins<'t> {
    let mut origins = HashMap::new();
    tree.body.walk(&mut |node| {
        let Node::Statement(statement) = node else { return false };
        let (variables, values): (Vec<_>, _) = match &statement.kind {
            Kind::Local { locals, values, .. } => {
                (locals.iter().map(|&local| Some((Some(local), tree.locals[local].name))).collect(), values)
            }
            Kind::Assign { targets, values, .. } => {
                let plain = |target: &'t Expr| if let Expr::Name(name) = target { Some(variable(name)) } else { None };
                (targets.iter().map(plain).collect(), values)
            }
            _ => return true,
        };
        for (index, variable) in variables.into_iter().enumerate() {
            // `extend` gives two modules.
            let spare = || values.last().and_then(origin).filter(|&last| last == Origin::Module);
            origins.extend(variable.zip(values.get(index).map_or_else(spare, origin)));
        }
        false
    });
    origins
}

fn origin(value: &Expr) -> Option<Origin> {
    use super::tree::Group::{Cast, Parentheses, Table};
    match value {
        Expr::Group(Table, _) => Some(Origin::Table),
        Expr::Group(Cast | Parentheses, inner) => origin(&inner[0]),
        _ => match value.global_call()?.0.as_str() {
            "require" | "extend" => Some(Origin::Module),
            "setmetatable" | "table.create" | "table.clone" | "table.pack" => Some(Origin::Table),
            _ => None,
        },
    }
}
