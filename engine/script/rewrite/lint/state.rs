//! Finds state outside the world, which a reload resets and a save leaves out.

use std::collections::HashSet;

use super::super::Note;
use super::super::tree::{Expr, Function, Group, Kind, LocalId, Name, Node, Step, Tree};
use super::{Origins, variable};

pub fn lint(tree: &Tree, origins: &Origins) -> Vec<Note> {
    let loaders = loaders(tree);
    let mut notes = Vec::new();
    tree.body.walk(&mut |node| match node {
        Node::Expr(Expr::Function(function)) if !loaders.contains(&function.body.span.start) => {
            node.walk(&mut |inner| {
                notes.extend(changes(tree, origins, inner));
                true
            });
            false
        }
        _ => true,
    });
    notes
}

fn changes(tree: &Tree, origins: &Origins, node: Node) -> Vec<Note> {
    let warn = |name: &Name, what: &str| {
        let message = format!(
            "this changes the {what} `{}`, which a reload resets and saves leave out: keep it in a field of `self`",
            name.text
        );
        tree.tokens.note(name.span.start, message)
    };
    let table = |expression: &Expr| {
        let (root, steps) = expression.rooted()?;
        // What a call returns is no longer known to be part of the table.
        let direct = !steps.iter().any(|step| matches!(step, Step::Call(_)));
        (direct && origins.contains_key(&variable(root))).then(|| warn(root, "file-level table"))
    };
    let assigned = |target: &Expr| match target {
        Expr::Name(name @ Name { local: None, .. }) => Some(warn(name, "global")),
        Expr::Name(name @ Name { local: Some(local), .. }) => {
            (tree.locals[*local].depth == 0).then(|| warn(name, "file-level local"))
        }
        _ => table(target),
    };
    match node {
        Node::Statement(statement) if let Kind::Assign { targets, .. } = &statement.kind => {
            targets.iter().filter_map(assigned).collect()
        }
        Node::Statement(_) => Vec::new(),
        Node::Expr(call) => changed_argument(call).and_then(table).into_iter().collect(),
    }
}

fn changed_argument<'t>(call: &'t Expr<'t>) -> Option<&'t Expr<'t>> {
    let (callee, arguments) = call.global_call()?;
    match callee.as_str() {
        "table.insert" | "table.remove" | "table.sort" | "table.clear" | "rawset" | "setmetatable" => arguments.first(),
        "table.move" => arguments.get(4).or(arguments.first()),
        _ => None,
    }
}

/// Functions that run only while the file loads, and so may fill its tables: those called where they are written,
/// and local ones that only the file's own statements call. Each is known by the start of its body.
fn loaders(tree: &Tree) -> HashSet<usize> {
    let mut loaders = HashSet::new();
    let (mut callees, mut called): (HashSet<usize>, HashSet<LocalId>) = Default::default();
    tree.body.walk(&mut |node| {
        if let Node::Expr(Expr::Chain(head, steps)) = node
            && let [Step::Call(_), ..] = &steps[..]
        {
            match &**head {
                Expr::Name(name) => {
                    callees.insert(name.span.start);
                    called.extend(name.local);
                }
                Expr::Group(Group::Parentheses, inner) if let [Expr::Function(Function { body, .. })] = &inner[..] => {
                    loaders.insert(body.span.start);
                }
                _ => {}
            }
        }
        !matches!(node, Node::Expr(Expr::Function(_)))
    });
    for statement in &tree.body.statements {
        Node::Statement(statement).names(&mut |name| {
            if let Some(local) = name.local.filter(|_| !callees.contains(&name.span.start)) {
                called.remove(&local);
            }
        });
    }
    let definitions = tree.definitions();
    let only_called =
        definitions.iter().filter(|definition| definition.root.is_some_and(|root| called.contains(&root)));
    loaders.extend(only_called.map(|definition| definition.function.body.span.start));
    loaders
}
