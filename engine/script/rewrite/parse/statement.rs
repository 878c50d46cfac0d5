//! Statements, from full_moon's tree to ours.

use full_moon::ast::{self, LastStmt, Stmt, luau::LuauAttribute, punctuated::Punctuated};
use full_moon::tokenizer::TokenReference;

use super::super::Note;
use super::super::tokens::Span;
use super::super::tree::{Branch, Expr, For, Kind, LocalId, Name, Step};
use super::{Parser, between, span};

impl<'s> Parser<'s> {
    pub(super) fn kind(&mut self, statement: &Stmt, whole: Span) -> Result<Kind<'s>, Note> {
        match statement {
            Stmt::LocalAssignment(it) => self.local(whole, it.names(), it.equal_token(), it.expressions()),
            Stmt::ConstAssignment(it) => self.local(whole, it.names(), it.equal_token(), it.expressions()),
            Stmt::LocalFunction(it) => self.local_function(it.attributes(), it.local_token(), it.name(), it.body()),
            Stmt::ConstFunction(it) => self.local_function(it.attributes(), it.const_token(), it.name(), it.body()),
            Stmt::FunctionDeclaration(it) => self.function_declaration(it),
            Stmt::Assignment(it) => {
                let targets = it.variables().iter().map(|target| self.variable(target)).collect::<Result<_, _>>()?;
                let values = self.expressions(it.expressions())?;
                Ok(self.assign(targets, Some(span(it.equal_token())), values))
            }
            Stmt::CompoundAssignment(it) => {
                let (target, value) = (self.variable(it.lhs())?, self.expression(it.rhs())?);
                Ok(self.assign(vec![target], Some(span(it.compound_operator().token())), vec![value]))
            }
            Stmt::FunctionCall(it) => Ok(Kind::Call(self.chain(it.prefix(), it.suffixes())?)),
            Stmt::Do(it) => Ok(Kind::Do(self.block(it.block(), between(it.do_token(), it.end_token()))?)),
            Stmt::If(it) => self.branches(it),
            Stmt::While(it) => {
                let keywords = [it.while_token(), it.do_token(), it.end_token()];
                Ok(Kind::While(self.branch(keywords, it.condition(), it.block())?))
            }
            Stmt::Repeat(it) => self.scoped(|parser| {
                let body = parser.open_block(it.block(), between(it.repeat_token(), it.until_token()))?;
                Ok(Kind::Repeat { body, until: parser.expression(it.until())? })
            }),
            Stmt::NumericFor(it) => self.scoped(|parser| {
                let values = parser.expressions([it.start(), it.end()].into_iter().chain(it.step()))?;
                let name = it.index_variable();
                let locals = vec![parser.declare(parser.text(name), between(name, it.equal_token()))?];
                let body = parser.block(it.block(), between(it.do_token(), it.end_token()))?;
                let head = whole.start..span(it.equal_token()).end;
                Ok(Kind::For(For { numeric: true, head, locals, values, do_token: span(it.do_token()), body }))
            }),
            Stmt::GenericFor(it) => self.scoped(|parser| {
                let values = parser.expressions(it.expressions())?;
                let locals = parser.declare_all(it.names(), span(it.in_token()).start)?;
                let body = parser.block(it.block(), between(it.do_token(), it.end_token()))?;
                let head = whole.start..span(it.in_token()).end;
                Ok(Kind::For(For { numeric: false, head, locals, values, do_token: span(it.do_token()), body }))
            }),
            Stmt::TypeDeclaration(_)
            | Stmt::ExportedTypeDeclaration(_)
            | Stmt::TypeFunction(_)
            | Stmt::ExportedTypeFunction(_) => Ok(Kind::Type),
            other => Err(self.unsupported(other)),
        }
    }

    pub(super) fn last_kind(&mut self, statement: &LastStmt) -> Result<Kind<'s>, Note> {
        match statement {
            LastStmt::Break(_) => Ok(Kind::Break),
            LastStmt::Continue(_) => Ok(Kind::Continue),
            LastStmt::Return(it) => Ok(Kind::Return(self.expressions(it.returns())?)),
            other => Err(self.unsupported(other)),
        }
    }

    fn local(
        &mut self,
        whole: Span,
        names: &Punctuated<TokenReference>,
        equals: Option<&TokenReference>,
        values: &Punctuated<ast::Expression>,
    ) -> Result<Kind<'s>, Note> {
        let values = self.expressions(values)?;
        let equals = equals.map_or(whole.end..whole.end, span);
        let locals = self.declare_all(names, equals.start)?;
        for (&local, value) in locals.iter().zip(&values) {
            self.give(local, value, whole.start);
        }
        Ok(Kind::Local { head: whole.start..equals.end, locals, values, named: false })
    }

    fn local_function<'a>(
        &mut self,
        attributes: impl Iterator<Item = &'a LuauAttribute>,
        keyword: &TokenReference,
        name: &TokenReference,
        body: &ast::FunctionBody,
    ) -> Result<Kind<'s>, Note> {
        let head = span(keyword).start..span(name).end;
        let local = self.declare(self.text(name), head.end..head.end)?;
        let function = Expr::Function(self.function(attributes, body, false)?);
        self.give(local, &function, head.start);
        Ok(Kind::Local { head, locals: vec![local], values: vec![function], named: true })
    }

    fn function_declaration(&mut self, declaration: &ast::FunctionDeclaration) -> Result<Kind<'s>, Note> {
        let method = declaration.name().method_name();
        let mut names = declaration.name().names().iter().chain(method);
        let root = Expr::Name(self.name(names.next().ok_or_else(|| self.unsupported(declaration))?));
        let field = |name| Step::Field { dot: self.tokens.end_before(span(name).start) - 1, name: self.text(name) };
        let fields: Vec<_> = names.map(field).collect();
        let target = if fields.is_empty() { root } else { Expr::Chain(Box::new(root), fields) };
        let function = self.function(declaration.attributes(), declaration.body(), method.is_some())?;
        Ok(self.assign(vec![target], None, vec![Expr::Function(function)]))
    }

    fn assign(&mut self, targets: Vec<Expr<'s>>, operator: Option<Span>, values: Vec<Expr<'s>>) -> Kind<'s> {
        for (index, target) in targets.iter().enumerate() {
            if let Expr::Name(Name { local: Some(local), span, .. }) = target {
                self.locals[*local].reassigned = true;
                self.give(*local, values.get(index).unwrap_or(&Expr::Nil), span.start);
            }
        }
        Kind::Assign { targets, operator, values }
    }

    fn give(&mut self, local: LocalId, value: &Expr, at: usize) {
        if value.holds_closure() {
            self.locals[local].closure_at.get_or_insert(at);
        }
    }

    fn branches(&mut self, statement: &ast::If) -> Result<Kind<'s>, Note> {
        let more = statement.else_if().map_or(&[][..], Vec::as_slice);
        if let Some(binding) = statement.binding().or(more.iter().find_map(ast::ElseIf::binding)) {
            return Err(self.unsupported(binding));
        }
        let last = statement.else_token().unwrap_or(statement.end_token());
        let closer = |index: usize| more.get(index).map_or(last, ast::ElseIf::else_if_token);
        let keywords = [statement.if_token(), statement.then_token(), closer(0)];
        let mut branches = vec![self.branch(keywords, statement.condition(), statement.block())?];
        for next in more {
            let keywords = [next.else_if_token(), next.then_token(), closer(branches.len())];
            branches.push(self.branch(keywords, next.condition(), next.block())?);
        }
        let otherwise = statement.else_block().map(|block| self.block(block, between(last, statement.end_token())));
        Ok(Kind::If { branches, otherwise: otherwise.transpose()? })
    }

    /// The keywords are those before the condition, after it, and after the body.
    fn branch(
        &mut self,
        [first, second, third]: [&TokenReference; 3],
        condition: &ast::Expression,
        body: &ast::Block,
    ) -> Result<Branch<'s>, Note> {
        let condition = self.expression(condition)?;
        let body = self.block(body, between(second, third))?;
        Ok(Branch { condition, condition_span: between(first, second), body })
    }
}
