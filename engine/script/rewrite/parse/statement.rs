//! Statements, from full_moon's tree to ours.

use full_moon::ast::{self, LastStmt, Stmt, punctuated::Punctuated};
use full_moon::tokenizer::TokenReference;

use super::super::tokens::Span;
use super::super::tree::{Branch, Expr, For, Initial, Kind, Name, Step};
use super::super::{LineDiagnostic, Literal};
use super::{Parser, between, span};

impl<'s> Parser<'s> {
    pub(super) fn kind(&mut self, statement: &Stmt, whole: Span) -> Result<Kind<'s>, LineDiagnostic> {
        match statement {
            Stmt::LocalAssignment(it) => self.local(whole, it.names(), it.expressions()),
            Stmt::ConstAssignment(it) => self.local(whole, it.names(), it.expressions()),
            Stmt::LocalFunction(it) => self.local_function(whole, it.name(), it.body()),
            Stmt::ConstFunction(it) => self.local_function(whole, it.name(), it.body()),
            Stmt::FunctionDeclaration(it) => self.function_declaration(it),
            Stmt::Assignment(it) => {
                let targets = it.variables().iter().map(|target| self.variable(target)).collect::<Result<_, _>>()?;
                let mut values = self.expressions(it.expressions())?;
                if let [value] = &mut values[..] {
                    value.label(|| self.tokens.joined(whole.start..span(it.equal_token()).start));
                }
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
                let locals = vec![parser.declare(parser.text(name), span(name).start, 0)?];
                parser.locals[locals[0]].initial = Initial::Counter;
                let body = parser.block(it.block(), between(it.do_token(), it.end_token()))?;
                let head = whole.start..span(it.equal_token()).end;
                Ok(Kind::For(For { numeric: true, head, locals, values, do_token: span(it.do_token()), body }))
            }),
            Stmt::GenericFor(it) => self.scoped(|parser| {
                let values = parser.expressions(it.expressions())?;
                let locals = parser.declare_all(it.names())?;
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

    pub(super) fn last_kind(&mut self, statement: &LastStmt) -> Result<Kind<'s>, LineDiagnostic> {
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
        values: &Punctuated<ast::Expression>,
    ) -> Result<Kind<'s>, LineDiagnostic> {
        let mut values = self.expressions(values)?;
        let (locals, is_blank) = (self.declare_all(names)?, values.is_empty());
        for (position, &local) in locals.iter().enumerate() {
            values.get(position).into_iter().for_each(|value| self.bind(self.locals[local].name, value));
            let local = &mut self.locals[local];
            local.declaration = whole.clone();
            local.initial = match values.get(position) {
                Some(Expr::Literal(literal)) => Initial::Literal(literal.clone()),
                Some(Expr::Name(Name { text, local: None, .. })) => Initial::Global(text),
                None if is_blank => Initial::Literal(Literal::Nil),
                _ => Initial::Unknown,
            };
            values.get_mut(position).into_iter().for_each(|value| value.label(|| local.name.to_owned()));
        }
        Ok(Kind::Local { locals, values, named: false })
    }

    fn local_function(
        &mut self,
        whole: Span,
        name: &TokenReference,
        body: &ast::FunctionBody,
    ) -> Result<Kind<'s>, LineDiagnostic> {
        let local = self.declare(self.text(name), span(name).start, 0)?;
        self.locals[local].declaration = whole;
        let mut function = Expr::Function(self.function(body, false)?);
        function.label(|| self.text(name).to_owned());
        Ok(Kind::Local { locals: vec![local], values: vec![function], named: true })
    }

    fn function_declaration(&mut self, declaration: &ast::FunctionDeclaration) -> Result<Kind<'s>, LineDiagnostic> {
        let (keyword, method) = (declaration.function_token(), declaration.name().method_name());
        let mut names = declaration.name().names().iter().chain(method);
        let root = names.next().ok_or_else(|| self.unsupported(declaration))?;
        let root = Expr::Name(self.name(root));
        let field = |name| Step::Field { dot: self.tokens.end_before(span(name).start) - 1, name: self.text(name) };
        let fields: Vec<_> = names.map(field).collect();
        let target = if fields.is_empty() { root } else { Expr::Chain(Box::new(root), fields) };
        let mut function = self.function(declaration.body(), method.is_some())?;
        let name_end =
            span(method.into_iter().chain(declaration.name().names().iter().last()).next().unwrap_or(keyword));
        function.label = self.tokens.joined(span(keyword).end..name_end.end);
        Ok(self.assign(vec![target], None, vec![Expr::Function(function)]))
    }

    fn assign(&mut self, targets: Vec<Expr<'s>>, operator: Option<Span>, values: Vec<Expr<'s>>) -> Kind<'s> {
        for (target, value) in targets.iter().zip(&values) {
            if let Some((Name { text: name, .. }, []) | (_, [.., Step::Field { name, .. }])) = target.rooted() {
                self.bind(name, value);
            }
        }
        for target in &targets {
            match target {
                Expr::Name(Name { local: Some(local), .. }) => self.locals[*local].reassigned = true,
                Expr::Name(global) => _ = self.assigned.insert(global.text),
                _ => {}
            }
        }
        Kind::Assign { targets, operator, values }
    }

    fn branches(&mut self, statement: &ast::If) -> Result<Kind<'s>, LineDiagnostic> {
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
    ) -> Result<Branch<'s>, LineDiagnostic> {
        let condition = self.expression(condition)?;
        let body = self.block(body, between(second, third))?;
        Ok(Branch { condition, condition_span: between(first, second), body })
    }
}
