//! Finds task calls whose handle is mistaken for a result, or dropped by mistake.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use super::super::tree::{Expr, Group, Kind, LocalId, Step, SyntaxNode, Tree, path};
use super::super::{LineDiagnostic, Literal};
use super::{Variable, variable};

/// A method of one of these names may be a string's, whatever the scripts define.
const STRING_METHODS: [&str; 14] = [
    "byte", "find", "format", "gmatch", "gsub", "len", "lower", "match", "pack", "rep", "reverse", "split", "sub",
    "upper",
];

/// For the name of each function in a table, whether every function of that name is a task.
#[derive(Default)]
pub(crate) struct Known(HashMap<String, bool>);

impl Known {
    pub(crate) fn gather<'t>(trees: impl IntoIterator<Item = &'t Tree<'t>>) -> Self {
        let votes = |tree: &'t Tree<'t>| {
            let members = tree.definitions().into_iter().filter(|definition| definition.path.len() > 1);
            members.map(move |definition| (definition.last_name().to_owned(), tree.waits(definition.function)))
        };
        Known(all_agree(trees.into_iter().flat_map(votes)))
    }
}

fn all_agree<K: Eq + Hash>(votes: impl Iterator<Item = (K, bool)>) -> HashMap<K, bool> {
    let mut verdicts = HashMap::new();
    for (key, vote) in votes {
        *verdicts.entry(key).or_insert(true) &= vote;
    }
    verdicts
}

pub(crate) fn lint<'t>(
    tree: &'t Tree<'t>,
    modules: &'t HashSet<Variable<'t>>,
    everywhere: &'t Known,
) -> Vec<LineDiagnostic> {
    let definitions = tree.definitions();
    let exact = all_agree(definitions.iter().map(|it| ((it.root, it.path.clone()), tree.waits(it.function))));
    let mut lint = Lint { tree, modules, exact, here: Known::gather([tree]), everywhere, notes: Vec::new() };
    tree.body.walk(&mut |node| {
        lint.node(node);
        true
    });
    for task in definitions.iter().filter(|definition| tree.waits(definition.function)) {
        task.function.body.walk(&mut |node| {
            let SyntaxNode::Statement(statement) = node else { return false };
            if let Kind::Call(call) = &statement.kind {
                lint.warn(
                    call,
                    "and this task goes on beside it: write `wait(...)` around the call to let it finish \
                                 first, or `start(...)` if that is meant",
                );
            }
            true
        });
    }
    lint.notes
}

struct Lint<'t> {
    tree: &'t Tree<'t>,
    modules: &'t HashSet<Variable<'t>>,
    /// Whether each function of this file is a task, by its whole path.
    exact: HashMap<(Option<LocalId>, Vec<&'t str>), bool>,
    here: Known,
    everywhere: &'t Known,
    notes: Vec<LineDiagnostic>,
}

impl<'t> Lint<'t> {
    fn node(&mut self, node: SyntaxNode<'t>) {
        match node {
            SyntaxNode::Statement(statement) => match &statement.kind {
                Kind::If { branches, .. } => branches.iter().for_each(|branch| self.condition(&branch.condition)),
                Kind::While(branch) => self.condition(&branch.condition),
                Kind::Repeat { until, .. } => self.condition(until),
                _ => {}
            },
            SyntaxNode::Expr(Expr::Group(Group::If, parts)) => {
                parts.chunks_exact(2).for_each(|pair| self.condition(&pair[0]))
            }
            SyntaxNode::Expr(Expr::Group(Group::Not | Group::AndOr, parts)) => self.condition(&parts[0]),
            SyntaxNode::Expr(expression) => {
                if let Some(("wait", call)) = self.tree.engine_call(expression)
                    && let [Expr::Literal(Literal::Nil), ..] = call.arguments[..]
                {
                    let message = "`wait(nil)` is an error: write `wait()` to wait for the next tick";
                    self.notes.push(self.tree.tokens.note(call.span.start, message));
                }
            }
        }
    }

    fn condition(&mut self, condition: &'t Expr<'t>) {
        match condition {
            // The other operand, like that of `not`, is a condition wherever it stands.
            Expr::Group(Group::Parentheses | Group::Cast | Group::AndOr, parts) => {
                self.condition(&parts[parts.len() - 1])
            }
            _ => self.warn(
                condition,
                "so it gives a handle, which is always true: write `local result = wait(...)` \
                                       around the call, and test `result`",
            ),
        }
    }

    /// Warns if `call` is surely the call of a task.
    fn warn(&mut self, call: &'t Expr<'t>, advice: &str) {
        if let Some((at, name)) = self.task(call) {
            self.notes.push(self.tree.tokens.note(at, format!("`{name}` is a task, {advice}")));
        }
    }

    fn task(&self, call: &'t Expr<'t>) -> Option<(usize, &'t str)> {
        let (root, [receiver @ .., Step::Call(last)]) = call.rooted()? else { return None };
        let mut names = path(root, receiver).unwrap_or_default();
        names.extend(last.method);
        let name = *names.last()?;
        let member_of_root = receiver.len() + usize::from(last.method.is_some()) == 1;
        let everywhere = self.everywhere.0.get(name);
        let verdict = if let Some(exact) = self.exact.get(&(root.local, names)) {
            Some(exact)
        } else if member_of_root && root.text == "self" {
            self.here.0.get(name).or(everywhere)
        } else if member_of_root && self.modules.contains(&variable(root)) {
            everywhere
        } else {
            everywhere.filter(|_| last.method.is_some() && !STRING_METHODS.contains(&name))
        };
        verdict?.then_some((root.span.start, name))
    }
}
