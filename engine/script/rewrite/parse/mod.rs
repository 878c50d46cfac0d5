//! Parses a script with full_moon and turns the result into a [`Tree`].
//!
//! full_moon's own ranges leave out some closing brackets, so every span here is taken between two known tokens.

mod expression;
mod statement;

use std::collections::HashMap;

use full_moon::LuaVersion;
use full_moon::ast::{self, punctuated::Punctuated};
use full_moon::node::Node;
use full_moon::tokenizer::TokenReference;

use super::Note;
use super::tokens::{Span, Tokens};
use super::tree::{Block, Function, Kind, Local, LocalId, Name, Statement, Tree};

/// Luau's limit, and one for `...`.
const MAX_LOCALS: usize = 201;

pub fn parse(source: &str) -> Result<Tree<'_>, Note> {
    let tokens = Tokens::read(source)?;
    let ast = full_moon::parse_fallible(source, LuaVersion::luau()).into_result().map_err(|errors| {
        let at = match &errors[0] {
            full_moon::Error::AstError(error) => error.token().start_position(),
            full_moon::Error::TokenizerError(error) => error.position(),
        };
        tokens.note(at.bytes(), format!("syntax error: {}", errors[0].error_message().replace('\n', " ")))
    })?;
    let mut parser = Parser { tokens, locals: Vec::new(), visible: HashMap::new(), function: FunctionState::default() };
    let body = parser.block(ast.nodes(), 0..source.len())?;
    Ok(Tree { tokens: parser.tokens, locals: parser.locals, body })
}

struct Parser<'s> {
    tokens: Tokens<'s>,
    locals: Vec<Local<'s>>,
    /// The locals in scope under each name, innermost last.
    visible: HashMap<&'s str, Vec<LocalId>>,
    function: FunctionState,
}

#[derive(Default)]
struct FunctionState {
    depth: usize,
    scope: Vec<LocalId>,
    waits: usize,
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

    fn name(&self, token: &TokenReference) -> Name<'s> {
        let text = self.text(token);
        Name { text, span: span(token), local: self.visible.get(text).and_then(|locals| locals.last().copied()) }
    }

    /// `annotation` is whatever follows the name in its list.
    fn declare(&mut self, name: &'s str, annotation: Span) -> Result<LocalId, Note> {
        if self.function.scope.len() == MAX_LOCALS {
            return Err(self.tokens.note(annotation.start, "a function can have 200 locals at most: use a table"));
        }
        // Annotations get moved, and an expression in one may not be valid elsewhere.
        let annotation = Some(self.tokens.one_line(annotation)).filter(|text| !text.contains("typeof"));
        let (local, annotation, depth) = (self.locals.len(), annotation.unwrap_or_default(), self.function.depth);
        self.locals.push(Local { name, annotation, depth, reassigned: false, closure_at: None });
        self.visible.entry(name).or_default().push(local);
        self.function.scope.push(local);
        Ok(local)
    }

    /// Declares a list of names that stops at `end`.
    fn declare_all<T: Node>(&mut self, names: &Punctuated<T>, end: usize) -> Result<Vec<LocalId>, Note> {
        let mut locals = Vec::new();
        for pair in names.pairs() {
            let end = pair.punctuation().map_or(end, |comma| span(comma).start);
            if let Some(name) = pair.value().tokens().next() {
                locals.push(self.declare(self.text(name), span(name).end..end)?);
            }
        }
        Ok(locals)
    }

    fn scoped<T>(&mut self, inside: impl FnOnce(&mut Self) -> Result<T, Note>) -> Result<T, Note> {
        let outer = self.function.scope.len();
        let result = inside(self)?;
        for local in self.function.scope.drain(outer..) {
            self.visible.entry(self.locals[local].name).or_default().pop();
        }
        Ok(result)
    }

    fn block(&mut self, block: &ast::Block, span: Span) -> Result<Block<'s>, Note> {
        self.scoped(|parser| parser.open_block(block, span))
    }

    /// Leaves the block's locals in scope.
    fn open_block(&mut self, block: &ast::Block, inside: Span) -> Result<Block<'s>, Note> {
        let first_wait = self.function.waits;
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
        Ok(Block { span: inside, statements, waits: first_wait..self.function.waits })
    }

    /// `room` reaches to whatever follows the statement.
    fn statement(
        &mut self,
        room: Span,
        semicolon: &Option<TokenReference>,
        kind: impl FnOnce(&mut Self, Span) -> Result<Kind<'s>, Note>,
    ) -> Result<Statement<'s>, Note> {
        let first_wait = self.function.waits;
        let end = self.tokens.end_before(semicolon.as_ref().map_or(room.end, |semicolon| span(semicolon).start));
        let kind = kind(self, room.start..end)?;
        self.function.waits += usize::from(kind.wait().is_some());
        let (after, waits) = (self.tokens.end_before(room.end), first_wait..self.function.waits);
        Ok(Statement { span: room.start..end, after, waits, kind })
    }

    fn function<'a>(
        &mut self,
        attributes: impl Iterator<Item = &'a ast::luau::LuauAttribute>,
        function: &ast::FunctionBody,
        method: bool,
    ) -> Result<Function<'s>, Note> {
        let attributes = attributes.map(|attribute| format!("@{} ", self.text(attribute.name()))).collect();
        let inner = FunctionState { depth: self.function.depth + 1, ..FunctionState::default() };
        let outer = std::mem::replace(&mut self.function, inner);
        let function = self.scoped(|parser| {
            let first_local = parser.locals.len();
            let mut parameters = if method { vec![parser.declare("self", 0..0)?] } else { Vec::new() };
            let closer = span(function.parameters_parentheses().tokens().1);
            parameters.extend(parser.declare_all(function.parameters(), closer.start)?);
            let (block, end) = (function.block(), span(function.end_token()).start);
            let first = block.stmts().next().map(start).or(block.last_stmt().map(start)).unwrap_or(end);
            let body = parser.block(block, parser.tokens.end_before(first)..end)?;
            Ok(Function { attributes, method, parameters, locals: first_local..parser.locals.len(), body })
        });
        self.function = outer;
        function
    }

    fn unsupported(&self, node: &impl Node) -> Note {
        self.tokens.note(start(node), "syntax error: this form is not part of Luau")
    }
}
