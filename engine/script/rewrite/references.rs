//! Finds the names that a script spells out in calls, so that they can be checked without running it.

use super::tree::{Call, Expr, Name, Step, SyntaxNode, Tree};
use super::{Literal, LiteralCall};

/// The arguments of `require` and `extend` with their lines, and the calls of `global.name`.
pub(crate) fn find(tree: &Tree) -> (Vec<(String, u32)>, Vec<LiteralCall>) {
    let (mut requires, mut calls) = (Vec::new(), Vec::new());
    tree.body.walk(&mut |node| {
        let SyntaxNode::Expr(expression) = node else { return true };
        let Some((root @ Name { local: None, .. }, steps)) = expression.rooted() else { return true };
        let line = tree.tokens.line(root.span.start);
        match steps {
            [call, ..] if matches!(root.text, "require" | "extend") => {
                requires.extend(literal(call).map(|name| (name, line)));
            }
            [Step::Field { name, .. }, call, ..] if let Some(argument) = literal(call) => {
                calls.push(LiteralCall { callee: format!("{}.{name}", root.text), argument, line });
            }
            _ => {}
        }
        true
    });
    (requires, calls)
}

fn literal(step: &Step) -> Option<String> {
    let Step::Call(Call { method: None, arguments, .. }) = step else { return None };
    let Expr::Literal(Literal::Text(text)) = arguments.first()? else { return None };
    Some(text.clone())
}
