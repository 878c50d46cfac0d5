//! Warnings about scripts that run, but not as their author means. Where in doubt, there is no warning.

mod tasks;

use std::collections::HashSet;

use super::LineDiagnostic;
use super::tree::{Expr, Group, Kind, LocalId, Name, SyntaxNode, Tree};

pub(crate) fn lint(files: &[(usize, Tree)]) -> Vec<(usize, LineDiagnostic)> {
    let known = tasks::Known::gather(files.iter().map(|(_, tree)| tree));
    let mut warnings = Vec::new();
    for (file, tree) in files {
        let mut diagnostics = tasks::lint(tree, &modules(tree), &known);
        diagnostics.sort_by_key(|diagnostic| diagnostic.line);
        diagnostics.dedup();
        warnings.extend(diagnostics.into_iter().map(|diagnostic| (*file, diagnostic)));
    }
    warnings
}

/// A local, or a global by its name.
type Variable<'t> = (Option<LocalId>, &'t str);

fn variable<'t>(name: &Name<'t>) -> Variable<'t> {
    (name.local, name.text)
}

/// The variables that are surely given another script's table as the file loads.
fn modules<'t>(tree: &'t Tree) -> HashSet<Variable<'t>> {
    let mut modules = HashSet::new();
    tree.body.walk(&mut |node| {
        let SyntaxNode::Statement(statement) = node else { return false };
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
            modules.extend(variable.filter(|_| values.get(index).or(values.last()).is_some_and(is_module)));
        }
        false
    });
    modules
}

fn is_module(value: &Expr) -> bool {
    match value {
        Expr::Group(Group::Cast | Group::Parentheses, inner) => is_module(&inner[0]),
        _ => value.global_call().is_some_and(|(callee, _)| callee == "require" || callee == "extend"),
    }
}
