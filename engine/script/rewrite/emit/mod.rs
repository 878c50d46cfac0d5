//! Writes the new text and the outline, in one pass over the tree.

mod functions;
mod stores;

use std::collections::HashMap;

use super::splice::Splice;
use super::tokens::Span;
use super::tree::{Block, Expr, Group, Initial, Kind, LocalId, Name, Statement, Step, SyntaxNode, Tree};
use super::{Chunk, LineDiagnostic, Literal, Outline, Variable};
use crate::core::data::Digest;
use functions::Open;

pub(crate) fn emit(tree: &Tree, chunk: Chunk, prefix: &str) -> Result<(String, Outline), LineDiagnostic> {
    let pass = |reports_stores| {
        let mut emitter = Emitter {
            tree,
            chunk,
            prefix,
            out: Splice::new(tree.tokens.source),
            outline: Outline { variables: variables(tree), file_level: file_level(tree), ..Outline::default() },
            open: Vec::new(),
            compiled: 0,
            task_names: task_names(tree),
            kept: 0,
            walks_by_next: false,
            reports_stores,
        };
        emitter.file().map(|()| emitter)
    };
    let first = pass(false)?;
    let last = if first.walks_by_next { pass(true)? } else { first };
    Ok((last.out.finish(), last.outline))
}

fn variables(tree: &Tree) -> Vec<Variable> {
    let mut declarations: HashMap<Span, u64> = HashMap::new();
    let variables = tree.locals.iter().map(|local| {
        let digest = || tree.tokens.digest(local.declaration.clone(), &tree.local_names);
        let words = *declarations.entry(local.declaration.clone()).or_insert_with(digest);
        let kind = [Initial::Parameter, Initial::Counter].iter().position(|kind| *kind == local.initial);
        Variable {
            name: local.name.to_owned(),
            origin: Digest(words).word(local.position as u64).word(kind.unwrap_or(2) as u64).0,
            initial: if let Initial::Literal(literal) = &local.initial { Some(literal.clone()) } else { None },
        }
    });
    variables.collect()
}

fn file_level(tree: &Tree) -> Vec<LocalId> {
    let mut visible: Vec<LocalId> = Vec::new();
    for statement in &tree.body.statements {
        let Kind::Local { locals, .. } = &statement.kind else { continue };
        for local in locals {
            visible.retain(|earlier| tree.locals[*earlier].name != tree.locals[*local].name);
            visible.push(*local);
        }
    }
    visible
}

/// The names of the tasks that the file defines as it loads, by where each starts.
fn task_names(tree: &Tree) -> HashMap<usize, String> {
    let mut counts: HashMap<&str, usize> = HashMap::new();
    let tasks = tree.definitions().into_iter().map(|it| it.function).filter(|function| tree.waits(function));
    let named = tasks.map(|task| match *counts.entry(&task.label).and_modify(|count| *count += 1).or_insert(1) {
        1 => (task.span.start, task.label.clone()),
        count => (task.span.start, format!("{}#{count}", task.label)),
    });
    named.collect()
}

/// What becomes of an expression's value.
#[derive(Clone, Copy, PartialEq)]
enum Use {
    Value,
    /// It is only asked whether it is nil or false.
    Test,
}

struct Emitter<'t> {
    tree: &'t Tree<'t>,
    chunk: Chunk,
    prefix: &'t str,
    out: Splice<'t>,
    outline: Outline,
    /// The file, and the functions that are being written, outermost first.
    open: Vec<Open>,
    /// How many functions of the new text have ended.
    compiled: usize,
    task_names: HashMap<usize, String>,
    /// The length of the lists of locals of all the waits so far.
    kept: usize,
    walks_by_next: bool,
    /// Whether to tell the runtime of each store, so that `next` need not sort a table again.
    reports_stores: bool,
}

impl<'t> Emitter<'t> {
    fn file(&mut self) -> Result<(), LineDiagnostic> {
        // A comment such as `--!optimize 2` counts only before the first token. Inlining would merge functions.
        self.out.insert(0, "do end");
        let body = &self.tree.body;
        self.enter_function(super::Function { is_variadic: true, ..Default::default() }, &[]);
        self.statements(body)?;
        if !matches!(body.statements.last(), Some(Statement { kind: Kind::Return(_), .. })) {
            self.hand_over_scope(self.tree.tokens.end_before(body.span.end));
        }
        self.leave_function(&body.span);
        Ok(())
    }

    fn hand_over_scope(&mut self, at: usize) {
        if self.chunk == Chunk::File {
            let is_visible = |local: &&LocalId| self.lookup(self.tree.locals[**local].name) == Some(**local);
            let names = self.names(self.outline.file_level.iter().filter(is_visible));
            self.out.insert(at, &format!("__tallow_scope(function() return {names} end)"));
            self.compiled += 1;
        }
    }

    fn names<'l>(&self, locals: impl IntoIterator<Item = &'l LocalId>) -> String {
        Vec::from_iter(locals.into_iter().map(|local| self.tree.locals[*local].name)).join(", ")
    }

    fn lookup(&self, name: &str) -> Option<LocalId> {
        let mut visible = self.open.iter().flat_map(|function| &function.scope).rev();
        visible.find(|local| self.tree.locals[**local].name == name).copied()
    }

    fn current(&mut self) -> &mut Open {
        self.open.last_mut().expect("the file is always open")
    }

    fn statements(&mut self, block: &'t Block<'t>) -> Result<(), LineDiagnostic> {
        block.statements.iter().try_for_each(|statement| self.statement(statement))
    }

    /// `locals` are in scope in the block, and `until` is within its scope.
    fn block(
        &mut self,
        block: &'t Block<'t>,
        head: Span,
        locals: &[LocalId],
        until: Option<(&'t Expr<'t>, Span)>,
    ) -> Result<(), LineDiagnostic> {
        let outer = self.current().scope.len();
        self.current().scope.extend(locals);
        self.current().within.push(head);
        self.statements(block)?;
        if let Some((condition, span)) = until {
            // Luau refuses a mention of these here if a `continue` can skip them.
            self.current().unmentioned_from = outer;
            self.condition(condition, span)?;
            self.current().unmentioned_from = usize::MAX;
        }
        self.current().within.pop();
        self.current().scope.truncate(outer);
        Ok(())
    }

    fn condition(&mut self, condition: &'t Expr<'t>, span: Span) -> Result<(), LineDiagnostic> {
        self.current().statement = span;
        self.expression(condition, Use::Test)
    }

    fn statement(&mut self, statement: &'t Statement<'t>) -> Result<(), LineDiagnostic> {
        let start = statement.span.start;
        self.current().statement = statement.span.clone();
        match &statement.kind {
            Kind::Local { locals, values, named: true } => {
                self.current().scope.extend(locals);
                self.expressions(values)?;
            }
            Kind::Local { locals, values, named: false } => {
                self.expressions(values)?;
                self.current().scope.extend(locals);
            }
            Kind::Assign { targets, operator, values } => {
                self.assignment(statement, targets, operator.as_ref(), values)?
            }
            Kind::Call(call) => self.call_statement(start, call)?,
            Kind::Return(values) => {
                if self.open.len() == 1 {
                    self.hand_over_scope(start);
                } else if values.is_empty() {
                    self.pass_on_handle(start);
                }
                self.expressions(values)?;
            }
            Kind::Do(body) => self.block(body, start..body.span.start, &[], None)?,
            Kind::If { branches, otherwise } => {
                let mut keyword = start;
                for branch in branches {
                    self.condition(&branch.condition, branch.condition_span.clone())?;
                    self.block(&branch.body, keyword..branch.condition_span.end, &[], None)?;
                    keyword = branch.body.span.end;
                }
                otherwise.iter().try_for_each(|body| self.block(body, keyword..body.span.start, &[], None))?;
            }
            Kind::While(branch) => {
                self.condition(&branch.condition, branch.condition_span.clone())?;
                self.block(&branch.body, start..branch.condition_span.end, &[], None)?;
            }
            Kind::Repeat { body, until } => {
                self.block(body, start..body.span.start, &[], Some((until, body.span.end..statement.span.end)))?;
            }
            Kind::For(each) => {
                let is_ipairs = |only| matches!(self.whole_call(only), Some("ipairs"));
                let is_ordered = each.numeric || matches!(&each.values[..], [only] if is_ipairs(only));
                let (opening, closing) = if is_ordered { ("", "") } else { ("__tallow_iter(", ")") };
                self.current().statement = start..each.do_token.start;
                self.out.insert(each.head.end, opening);
                self.expressions(&each.values)?;
                self.out.insert(self.tree.tokens.end_before(each.do_token.start), closing);
                self.block(&each.body, start..each.do_token.start, &each.locals, None)?;
            }
            Kind::Break | Kind::Continue | Kind::Type => {}
        }
        Ok(())
    }

    /// The engine's global that the whole of an expression is one call of.
    fn whole_call(&self, expression: &'t Expr<'t>) -> Option<&'t str> {
        let is_whole = matches!(expression.rooted(), Some((_, [_])));
        self.tree.engine_call(expression).filter(|_| is_whole).map(|(global, _)| global)
    }

    fn expressions(&mut self, expressions: &'t [Expr<'t>]) -> Result<(), LineDiagnostic> {
        expressions.iter().try_for_each(|expression| self.expression(expression, Use::Value))
    }

    fn expression(&mut self, expression: &'t Expr<'t>, how: Use) -> Result<(), LineDiagnostic> {
        match expression {
            Expr::Name(name) => self.mention(name),
            Expr::Literal(_) => {}
            Expr::Function(function) => self.function(function, true)?,
            Expr::Key(inside, key) => self.numbered_key(inside.clone(), key)?,
            Expr::Chain(head, steps) => {
                let is_empty_test = how == Use::Test && self.whole_call(expression) == Some("next");
                match (&**head, self.tree.engine_call(expression)) {
                    (Expr::Name(name), _) if is_empty_test => self.out.replace(name.span.clone(), "__tallow_any"),
                    (Expr::Name(name), Some((global, call))) if self.is_marked(expression, global) => {
                        self.marked_call(name, global, call)?;
                        return self.steps(&steps[1..]);
                    }
                    (_, called) => {
                        self.walks_by_next |= matches!(called, Some(("next", _)));
                        self.expression(head, Use::Value)?;
                    }
                }
                self.steps(steps)?;
            }
            Expr::Group(group, parts) => {
                let how = match group {
                    Group::Not => Use::Test,
                    Group::Equality if parts.iter().any(|it| matches!(it, Expr::Literal(Literal::Nil))) => Use::Test,
                    Group::AndOr | Group::Parentheses | Group::Cast => how,
                    _ => Use::Value,
                };
                parts.iter().try_for_each(|part| self.expression(part, how))?;
            }
        }
        Ok(())
    }

    fn steps(&mut self, steps: &'t [Step<'t>]) -> Result<(), LineDiagnostic> {
        steps.iter().try_for_each(|step| match step {
            Step::Field { .. } => Ok(()),
            Step::Index { key, .. } => self.expression(key, Use::Value),
            Step::Call(call) => self.expressions(&call.arguments),
        })
    }

    fn mention(&mut self, name: &Name) {
        let Some(local) = name.local else { return };
        self.open[self.tree.locals[local].depth + 1..].iter_mut().for_each(|inner| _ = inner.upvalues.insert(local));
    }
}

/// Whether any of these has a part that `is_it`, outside the functions in it.
fn has<'t>(expressions: &'t [Expr<'t>], is_it: impl Fn(&Expr) -> bool) -> bool {
    let mut found = false;
    for expression in expressions {
        SyntaxNode::Expr(expression).walk(&mut |node| {
            found |= matches!(node, SyntaxNode::Expr(part) if is_it(part));
            !matches!(node, SyntaxNode::Expr(Expr::Function(_)))
        });
    }
    found
}
