//! Statements: scopes, declarations and assignments.

use full_moon::ast::luau::TypeSpecifier;
use full_moon::ast::punctuated::Punctuated;
use full_moon::ast::{self, Block, Expression, FunctionArgs, LastStmt, Prefix, Stmt, Suffix, Var};
use full_moon::tokenizer::TokenReference;

use super::super::survey::{Annotation, Variable};
use super::super::types::{Access, Given, Role, Type, kind_of_annotation, noun_of_kind};
use super::expressions::Target;
use super::functions::Purpose;
use super::{Usage, Walker, annotation, span, start};

impl Walker<'_> {
    pub(super) fn block(&mut self, block: &Block) {
        self.scoped(|walker| walker.open_block(block));
    }

    pub(super) fn scoped(&mut self, inside: impl FnOnce(&mut Self)) {
        let outer = self.scope.len();
        inside(self);
        self.scope.truncate(outer);
    }

    /// Leaves the block's locals in scope.
    fn open_block(&mut self, block: &Block) {
        block.stmts().for_each(|statement| self.statement(statement));
        if let Some(LastStmt::Return(results)) = block.last_stmt() {
            match results.returns().iter().next().filter(|_| self.frames.is_empty()) {
                Some(module) => self.return_module(module),
                None => {
                    let given = self.list(results.returns());
                    let first = given.into_iter().next().map_or(Type::Nil, |first| first.of);
                    self.frames.last_mut().into_iter().for_each(|frame| frame.results.push(first.clone()));
                }
            }
        }
    }

    fn return_module(&mut self, module: &Expression) {
        if let Expression::Var(Var::Name(name)) = table_of(module) {
            self.found.returned = Some(self.variable(self.word(name)));
        }
        self.own_value(module);
    }

    /// Walks a value that is the script's table.
    fn own_value(&mut self, value: &Expression) -> Given {
        match (value, self.own_table()) {
            (Expression::TableConstructor(table), Some(own)) => {
                Given { of: self.constructor(table, Some(&own)), at: start(value), is_literal: true }
            }
            (Expression::TypeAssertion { expression, .. }, _) => self.own_value(expression),
            _ => self.given(value),
        }
    }

    fn statement(&mut self, statement: &Stmt) {
        self.needed.clear();
        match statement {
            Stmt::LocalAssignment(it) => self.local(it.names(), it.type_specifiers().collect(), it.expressions()),
            Stmt::ConstAssignment(it) => self.local(it.names(), it.type_specifiers().collect(), it.expressions()),
            Stmt::LocalFunction(it) => self.local_function(it.name(), it.body()),
            Stmt::ConstFunction(it) => self.local_function(it.name(), it.body()),
            Stmt::FunctionDeclaration(it) => self.function_declaration(it),
            Stmt::Assignment(it) => self.assignment(it),
            Stmt::CompoundAssignment(it) => self.compound_assignment(it),
            Stmt::FunctionCall(it) => _ = self.chain(it.prefix(), it.suffixes().collect(), Usage::Other),
            Stmt::Do(it) => self.block(it.block()),
            Stmt::If(it) => {
                self.branch(it.condition(), it.block());
                it.else_if().into_iter().flatten().for_each(|next| self.branch(next.condition(), next.block()));
                it.else_block().into_iter().for_each(|block| self.block(block));
            }
            Stmt::While(it) => self.branch(it.condition(), it.block()),
            Stmt::Repeat(it) => self.scoped(|walker| {
                walker.open_block(it.block());
                walker.expression(it.until(), Usage::Tested);
            }),
            Stmt::NumericFor(it) => self.scoped(|walker| {
                for bound in [it.start(), it.end()].into_iter().chain(it.step()) {
                    walker.expression(bound, Usage::Needed);
                }
                walker.declare(it.index_variable(), walker.inferred(it.index_variable(), Type::Number));
                walker.block(it.block());
            }),
            Stmt::GenericFor(it) => self.scoped(|walker| {
                let item = match &walker.list(it.expressions())[..] {
                    [Given { of: Type::List(item), .. }] => Type::clone(item),
                    _ => Type::Unknown,
                };
                for (place, name) in it.names().iter().enumerate() {
                    walker.declare(name, if place == 1 { walker.inferred(name, item.clone()) } else { Type::Unknown });
                }
                walker.block(it.block());
            }),
            _ => {}
        }
    }

    fn branch(&mut self, condition: &Expression, body: &Block) {
        self.expression(condition, Usage::Tested);
        self.block(body);
    }

    /// The values of a list, with the second result of an `extend` that ends it.
    fn list(&mut self, values: &Punctuated<Expression>) -> Vec<Given> {
        let mut given = Vec::from_iter(values.iter().map(|value| self.given(value)));
        if let (Some(Given { of: Type::Table(table, Role::Extension(_)), at, .. }), Some(Expression::FunctionCall(_))) =
            (given.last(), values.iter().last())
        {
            given.push(Given { of: Type::Table(*table, Role::Base), at: *at, is_literal: false });
        }
        given
    }

    fn local(
        &mut self,
        names: &Punctuated<TokenReference>,
        specifiers: Vec<Option<&TypeSpecifier>>,
        values: &Punctuated<Expression>,
    ) {
        let is_own = |name: &TokenReference| self.own_table_in(&Variable::Local(span(name).start)).is_some();
        let given = match (names.iter().next(), values.iter().next()) {
            (Some(name), Some(value)) if names.len() == 1 && values.len() == 1 && is_own(name) => {
                vec![self.own_value(value)]
            }
            _ => self.list(values),
        };
        for (place, name) in names.iter().enumerate() {
            let value = given.get(place).map_or(Type::Unknown, |given| given.of.clone());
            let of = match specifiers.get(place).copied().flatten() {
                Some(specifier) => self.annotated(name, specifier, value),
                None => self.inferred(name, value),
            };
            self.declare(name, of);
        }
    }

    fn annotated(&mut self, name: &TokenReference, specifier: &TypeSpecifier, value: Type) -> Type {
        let written = annotation(specifier.type_info());
        let kind = kind_of_annotation(&written);
        if written == "Behaviour" {
            let whole = span(specifier.punctuation()).start..start(specifier.type_info()) + written.len();
            self.found.annotated.insert(Variable::Local(span(name).start));
            self.found.annotations.push(Annotation::Behaviour(whole));
            return self.inferred(name, value);
        } else if !value.suits(&kind) {
            let message = format!("`{}`: expected {}, got {}", self.word(name), noun_of_kind(&kind), value.noun());
            self.warn(span(name).start, message);
        }
        Type::of_kind(&kind, Access::Copy)
    }

    fn local_function(&mut self, name: &TokenReference, body: &ast::FunctionBody) {
        let variable = Variable::Local(span(name).start);
        self.declare(name, Type::Unknown);
        let passed = self.earlier.arguments.get(&variable).filter(|_| !self.earlier.reassigned.contains(&variable));
        let function = self.function(body, Purpose::Local(passed.cloned().flatten().unwrap_or_default()));
        let function = self.inferred(name, function);
        self.scope.pop();
        self.declare(name, function);
    }

    fn function_declaration(&mut self, declaration: &ast::FunctionDeclaration) {
        let (name, body) = (declaration.name(), declaration.body());
        let names = Vec::from_iter(name.names().iter().chain(name.method_name()));
        let [root, between @ .., last] = &names[..] else {
            self.function(body, Purpose::Other);
            return names.iter().for_each(|name| self.reassign(name));
        };
        let (begin, mut owner) = (span(root).start, self.name(root, Usage::Indexed));
        for step in between {
            owner = self.read(&owner, &self.site(step, begin), Usage::Indexed);
        }
        let site = self.site(last, begin);
        let purpose = Purpose::Member { owner: &owner, name: &site.name, colon: name.method_colon() };
        let of = self.function(body, purpose);
        self.write(&owner, &site, &Given { of, at: site.span.start, is_literal: true });
    }

    fn reassign(&mut self, name: &TokenReference) {
        self.found.reassigned.insert(self.variable(self.word(name)));
    }

    fn assignment(&mut self, assignment: &ast::Assignment) {
        let targets = Vec::from_iter(assignment.variables().iter().map(|target| self.target(target)));
        let values = assignment.expressions();
        let given = match (&targets[..], values.iter().next().filter(|_| values.len() == 1)) {
            ([Target::Member(owner, site)], Some(Expression::Function(function))) => {
                let of = self.function(function.body(), Purpose::Member { owner, name: &site.name, colon: None });
                vec![Given { of, at: site.span.start, is_literal: true }]
            }
            ([Target::Variable(name)], Some(value)) if self.own_table_in(&self.variable(self.word(name))).is_some() => {
                vec![self.own_value(value)]
            }
            _ => self.list(values),
        };
        for (place, target) in targets.iter().enumerate() {
            let value = given.get(place).cloned().unwrap_or(Given { of: Type::Unknown, at: 0, is_literal: false });
            match target {
                Target::Variable(name) => self.reassign(name),
                Target::Computed(owner) => self.write_computed(owner),
                Target::Item => {}
                // `self.count = self.count + 1` cannot be what first sets it.
                Target::Member(owner @ Type::Entity(_), site)
                    if self.needed.contains(&site.name) && !self.earlier.tested.contains(&site.name) =>
                {
                    self.check_write(owner, site, &value);
                    self.note_setter(owner, site, &value);
                }
                Target::Member(owner, site) => {
                    self.write(owner, site, &value);
                    self.note_setter(owner, site, &value);
                }
            }
        }
    }

    fn compound_assignment(&mut self, assignment: &ast::CompoundAssignment) {
        let target = self.target(assignment.lhs());
        let before = match &target {
            Target::Variable(name) => self.name(name, Usage::Needed),
            Target::Member(owner, site) => self.read(owner, site, Usage::Needed),
            Target::Computed(_) | Target::Item => Type::Unknown,
        };
        let (operand, operator) = (self.expression(assignment.rhs(), Usage::Needed), assignment.compound_operator());
        let at = span(operator.token()).start;
        let of = self.operate(self.word(operator.token()).trim_end_matches('='), at, &before, &operand);
        match &target {
            Target::Variable(name) => self.reassign(name),
            Target::Member(owner @ Type::Table(..), site) => {
                self.write(owner, site, &Given { of, at, is_literal: false })
            }
            Target::Member(owner, site) if self.context.member(owner, &site.name).is_some() => {
                self.check_write(owner, site, &Given { of, at, is_literal: false })
            }
            _ => {}
        }
    }
}

/// The table in `setmetatable(table, ...)`, `table.freeze(table)` or a cast.
fn table_of(value: &Expression) -> &Expression {
    match value {
        Expression::TypeAssertion { expression, .. } | Expression::Parentheses { expression, .. } => {
            table_of(expression)
        }
        Expression::FunctionCall(call)
            if let Prefix::Name(name) = call.prefix()
                && ["setmetatable", "table"].contains(&name.token().to_string().as_str())
                && let Some(Suffix::Call(ast::Call::AnonymousCall(arguments))) = call.suffixes().last()
                && let FunctionArgs::Parentheses { arguments, .. } = &**arguments =>
        {
            arguments.iter().next().unwrap_or(value)
        }
        _ => value,
    }
}
