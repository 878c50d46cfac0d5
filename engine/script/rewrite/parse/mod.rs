//! Parses a script with full_moon and turns the result into a [`Tree`].
//!
//! full_moon's own ranges leave out some closing brackets, so every span here is taken between two known tokens.

mod expression;
mod statement;

use std::collections::{HashMap, HashSet};

use full_moon::LuaVersion;
use full_moon::ast::{self, punctuated::Punctuated};
use full_moon::node::Node;
use full_moon::tokenizer::TokenReference;

use super::LineDiagnostic;
use super::tokens::{Span, Tokens};
use super::tree::{Block, Expr, Function, Initial, Kind, Local, LocalId, Name, Statement, Step, Tree};

/// Luau's limit, and one for `...`.
const MAX_LOCALS: usize = 201;

pub(crate) fn parse(source: &str) -> Result<Tree<'_>, LineDiagnostic> {
    let tokens = Tokens::read(source)?;
    let ast = full_moon::parse_fallible(source, LuaVersion::luau()).into_result().map_err(|errors| {
        let at = match &errors[0] {
            full_moon::Error::AstError(error) => error.token().start_position(),
            full_moon::Error::TokenizerError(error) => error.position(),
        };
        tokens.note(at.bytes(), format!("syntax error: {}", errors[0].error_message().replace('\n', " ")))
    })?;
    let (locals, visible, function, local_names, assigned, aliases) = Default::default();
    let mut parser = Parser { tokens, locals, visible, function, local_names, assigned, aliases };
    let body = parser.block(ast.nodes(), 0..source.len())?;
    let Parser { tokens, locals, local_names, assigned, aliases, .. } = parser;
    Ok(Tree { tokens, locals, body, local_names, assigned, aliases })
}

struct Parser<'s> {
    tokens: Tokens<'s>,
    locals: Vec<Local<'s>>,
    /// The locals in scope under each name, innermost last.
    visible: HashMap<&'s str, Vec<LocalId>>,
    function: FunctionState,
    local_names: HashSet<usize>,
    assigned: HashSet<&'s str>,
    aliases: HashMap<&'s str, bool>,
}

#[derive(Default)]
struct FunctionState {
    depth: usize,
    scope: Vec<LocalId>,
}

fn span(token: &TokenReference) -> Span {
    token.token().start_position().bytes()..token.token().end_position().bytes()
}

fn between(opener: &TokenReference, closer: &TokenReference) -> Span {
    span(opener).end..span(closer).start
}

fn start(node: &impl Node) -> usize {
    node.tokens().next().map_or(0, |token| span(token).start)
}

impl<'s> Parser<'s> {
    fn text(&self, token: &TokenReference) -> &'s str {
        &self.tokens.source[span(token)]
    }

    fn name(&mut self, token: &TokenReference) -> Name<'s> {
        let (text, span) = (self.text(token), span(token));
        let local = self.visible.get(text).and_then(|locals| locals.last().copied());
        self.local_names.extend(local.map(|_| span.start));
        Name { text, span, local }
    }

    fn declare(&mut self, name: &'s str, at: usize, position: usize) -> Result<LocalId, LineDiagnostic> {
        if self.function.scope.len() == MAX_LOCALS {
            return Err(self.tokens.note(at, "a function can have 200 locals at most: use a table"));
        }
        let (local, depth, initial) = (self.locals.len(), self.function.depth, Initial::Unknown);
        self.locals.push(Local { name, depth, reassigned: false, declaration: 0..0, position, initial });
        self.local_names.insert(at);
        self.visible.entry(name).or_default().push(local);
        self.function.scope.push(local);
        Ok(local)
    }

    /// Notes that a variable or a key of this name is given this value.
    fn bind(&mut self, name: &'s str, value: &Expr) {
        let is_alias = value.rooted().is_some_and(|(_, steps)| !matches!(steps.last(), Some(Step::Call(_))));
        if self.function.depth == 0 {
            *self.aliases.entry(name).or_insert(true) &= is_alias;
        }
    }

    fn declare_all<T: Node>(&mut self, names: &Punctuated<T>) -> Result<Vec<LocalId>, LineDiagnostic> {
        let names = names.iter().filter_map(|name| name.tokens().next()).enumerate();
        names.map(|(position, name)| self.declare(self.text(name), span(name).start, position)).collect()
    }

    fn scoped<T>(&mut self, inside: impl FnOnce(&mut Self) -> Result<T, LineDiagnostic>) -> Result<T, LineDiagnostic> {
        let outer = self.function.scope.len();
        let result = inside(self)?;
        for local in self.function.scope.drain(outer..) {
            self.visible.entry(self.locals[local].name).or_default().pop();
        }
        Ok(result)
    }

    fn block(&mut self, block: &ast::Block, span: Span) -> Result<Block<'s>, LineDiagnostic> {
        self.scoped(|parser| parser.open_block(block, span))
    }

    /// Leaves the block's locals in scope.
    fn open_block(&mut self, block: &ast::Block, inside: Span) -> Result<Block<'s>, LineDiagnostic> {
        let starts: Vec<_> = block.stmts().map(start).chain(block.last_stmt().map(start)).chain([inside.end]).collect();
        let mut statements = Vec::new();
        for (statement, semicolon) in block.stmts_with_semicolon() {
            let room = starts[statements.len()]..starts[statements.len() + 1];
            statements.push(self.statement(room, semicolon, |parser, span| parser.kind(statement, span))?);
        }
        if let Some((last, semicolon)) = block.last_stmt_with_semicolon() {
            let room = starts[statements.len()]..inside.end;
            statements.push(self.statement(room, semicolon, |parser, _| parser.last_kind(last))?);
        }
        Ok(Block { span: inside, statements })
    }

    /// `room` reaches to whatever follows the statement.
    fn statement(
        &mut self,
        room: Span,
        semicolon: &Option<TokenReference>,
        kind: impl FnOnce(&mut Self, Span) -> Result<Kind<'s>, LineDiagnostic>,
    ) -> Result<Statement<'s>, LineDiagnostic> {
        let end = self.tokens.end_before(semicolon.as_ref().map_or(room.end, |semicolon| span(semicolon).start));
        let kind = kind(self, room.start..end)?;
        Ok(Statement { span: room.start..end, kind })
    }

    fn function(&mut self, function: &ast::FunctionBody, method: bool) -> Result<Function<'s>, LineDiagnostic> {
        let inner = FunctionState { depth: self.function.depth + 1, ..FunctionState::default() };
        let outer = std::mem::replace(&mut self.function, inner);
        let function = self.scoped(|parser| {
            let (block, end) = (function.block(), span(function.end_token()));
            let whole = span(function.parameters_parentheses().tokens().0).start..end.end;
            let mut parameters = if method { vec![parser.declare("self", whole.start, 0)?] } else { Vec::new() };
            parameters.extend(parser.declare_all(function.parameters())?);
            for (position, parameter) in parameters.iter().enumerate() {
                let local = &mut parser.locals[*parameter];
                (local.position, local.initial) = (position, Initial::Parameter);
            }
            let first = block.stmts().next().map(start).or(block.last_stmt().map(start)).unwrap_or(end.start);
            let body = parser.block(block, parser.tokens.end_before(first)..end.start)?;
            Ok(Function { label: String::new(), span: whole, parameters, body })
        });
        self.function = outer;
        function
    }

    fn unsupported(&self, node: &impl Node) -> LineDiagnostic {
        self.tokens.note(start(node), "syntax error: this form is not part of Luau")
    }
}
