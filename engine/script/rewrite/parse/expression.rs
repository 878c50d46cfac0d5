//! Expressions, from full_moon's tree to ours.

use full_moon::ast::{self, BinOp, Expression, Field, FunctionArgs, Index, Prefix, Suffix, UnOp, Var};
use full_moon::tokenizer::{Symbol, TokenReference, TokenType};

use super::super::tree::{Call, Expr, Group, Step};
use super::super::{LineDiagnostic, Literal};
use super::{Parser, between, span, start};

impl<'s> Parser<'s> {
    pub(super) fn expressions<'a>(
        &mut self,
        list: impl IntoIterator<Item = &'a Expression>,
    ) -> Result<Vec<Expr<'s>>, LineDiagnostic> {
        list.into_iter().map(|expression| self.expression(expression)).collect()
    }

    pub(super) fn expression(&mut self, expression: &Expression) -> Result<Expr<'s>, LineDiagnostic> {
        match expression {
            Expression::BinaryOperator { lhs, binop, rhs } => {
                let group = match binop {
                    BinOp::And(_) | BinOp::Or(_) => Group::AndOr,
                    BinOp::TwoEqual(_) | BinOp::TildeEqual(_) => Group::Equality,
                    BinOp::TwoDots(_) => Group::Plain,
                    _ => Group::Arithmetic,
                };
                self.group(group, [&**lhs, rhs])
            }
            Expression::UnaryOperator { unop, expression } => {
                let group = match unop {
                    UnOp::Not(_) => Group::Not,
                    UnOp::Hash(_) => Group::Plain,
                    _ => Group::Arithmetic,
                };
                self.group(group, [&**expression])
            }
            Expression::Parentheses { expression, .. } => self.group(Group::Parentheses, [&**expression]),
            Expression::TypeAssertion { expression, .. } => self.group(Group::Cast, [&**expression]),
            Expression::Function(it) => Ok(Expr::Function(self.function(it.body(), false)?)),
            Expression::FunctionCall(call) => self.chain(call.prefix(), call.suffixes()),
            Expression::IfExpression(choice) => self.choice(choice),
            Expression::InterpolatedString(text) if text.segments().next().is_none() => Ok(string(text.last_string())),
            Expression::InterpolatedString(text) => self.group(Group::Plain, text.expressions()),
            Expression::TableConstructor(table) => self.table(table),
            Expression::String(token) => Ok(string(token)),
            Expression::Symbol(token) if token.is_symbol(Symbol::Ellipsis) => Ok(Expr::Name(self.name(token))),
            Expression::Symbol(token) if token.is_symbol(Symbol::Nil) => Ok(Expr::Literal(Literal::Nil)),
            Expression::Symbol(token) => Ok(Expr::Literal(Literal::Bool(token.is_symbol(Symbol::True)))),
            Expression::Number(token) => match self.text(token).parse() {
                Ok(number) => Ok(Expr::Literal(Literal::Number(number))),
                Err(_) => self.group(Group::Plain, []),
            },
            Expression::Var(variable) => self.variable(variable),
            other => Err(self.unsupported(other)),
        }
    }

    pub(super) fn variable(&mut self, variable: &Var) -> Result<Expr<'s>, LineDiagnostic> {
        match variable {
            Var::Name(name) => Ok(Expr::Name(self.name(name))),
            Var::Expression(chain) => self.chain(chain.prefix(), chain.suffixes()),
            other => Err(self.unsupported(other)),
        }
    }

    pub(super) fn chain<'a>(
        &mut self,
        prefix: &Prefix,
        suffixes: impl Iterator<Item = &'a Suffix>,
    ) -> Result<Expr<'s>, LineDiagnostic> {
        let head = match prefix {
            Prefix::Name(name) => Expr::Name(self.name(name)),
            Prefix::Expression(expression) => self.expression(expression)?,
            other => return Err(self.unsupported(other)),
        };
        let mut steps = Vec::new();
        for suffix in suffixes {
            steps.push(match suffix {
                Suffix::Index(Index::Dot { dot, name }) => Step::Field { dot: span(dot).start, name: self.text(name) },
                Suffix::Index(Index::Brackets { brackets, expression }) => {
                    let (open, close) = (span(brackets.tokens().0).start, span(brackets.tokens().1).start);
                    Step::Index { open, close, key: self.expression(expression)? }
                }
                Suffix::Call(ast::Call::AnonymousCall(arguments)) => self.call(start(prefix), None, arguments)?,
                Suffix::Call(ast::Call::MethodCall(call)) => {
                    self.call(start(prefix), Some(self.text(call.name())), call.args())?
                }
                Suffix::TypeInstantiation(_) => continue,
                other => return Err(self.unsupported(other)),
            });
        }
        Ok(Expr::Chain(Box::new(head), steps))
    }

    fn call(
        &mut self,
        callee: usize,
        method: Option<&'s str>,
        arguments: &FunctionArgs,
    ) -> Result<Step<'s>, LineDiagnostic> {
        let closer = usize::from(matches!(arguments, FunctionArgs::Parentheses { .. }));
        let (mut arguments, span) = match arguments {
            FunctionArgs::Parentheses { parentheses, arguments } => {
                let (opener, closer) = parentheses.tokens();
                (self.expressions(arguments)?, between(opener, closer))
            }
            FunctionArgs::String(token) => (vec![string(token)], span(token)),
            FunctionArgs::TableConstructor(table) => {
                let (opener, closer) = table.braces().tokens();
                (vec![self.table(table)?], span(opener).start..span(closer).end)
            }
            other => return Err(self.unsupported(other)),
        };
        arguments
            .iter_mut()
            .for_each(|argument| argument.label(|| self.tokens.joined(callee..span.start - closer) + "("));
        Ok(Step::Call(Call { method, arguments, end: span.end + closer, span }))
    }

    fn table(&mut self, table: &ast::TableConstructor) -> Result<Expr<'s>, LineDiagnostic> {
        let mut parts = Vec::new();
        for field in table.fields() {
            match field {
                Field::ExpressionKey { brackets, key, value, .. } => {
                    let inside = between(brackets.tokens().0, brackets.tokens().1);
                    parts.push(Expr::Key(inside.clone(), Box::new(self.expression(key)?)));
                    parts.push_mut(self.expression(value)?).label(|| format!("[{}]", self.tokens.joined(inside)));
                }
                Field::NameKey { key, value, .. } => {
                    let value = parts.push_mut(self.expression(value)?);
                    value.label(|| self.text(key).to_owned());
                    self.bind(self.text(key), value);
                }
                Field::NoKey(value) => parts.push(self.expression(value)?),
                other => return Err(self.unsupported(other)),
            }
        }
        Ok(Expr::Group(Group::Table, parts))
    }

    fn choice(&mut self, choice: &ast::luau::IfExpression) -> Result<Expr<'s>, LineDiagnostic> {
        let more = choice.else_if_expressions().map_or(&[][..], Vec::as_slice);
        if let Some(binding) = choice.binding().or(more.iter().find_map(|next| next.binding())) {
            return Err(self.unsupported(binding));
        }
        let mut parts = vec![choice.condition(), choice.if_expression()];
        parts.extend(more.iter().flat_map(|next| [next.condition(), next.expression()]));
        parts.push(choice.else_expression());
        self.group(Group::If, parts)
    }

    fn group<'a>(
        &mut self,
        group: Group,
        parts: impl IntoIterator<Item = &'a Expression>,
    ) -> Result<Expr<'s>, LineDiagnostic> {
        Ok(Expr::Group(group, self.expressions(parts)?))
    }
}

/// Literals matter only as names of things, so one with an escape that no name would have is not looked into.
fn string(token: &TokenReference) -> Expr<'static> {
    let opaque = Expr::Group(Group::Plain, Vec::new());
    let literal = match token.token_type() {
        TokenType::StringLiteral { literal, .. } | TokenType::InterpolatedString { literal, .. } => literal,
        _ => return opaque,
    };
    if token.token().to_string().starts_with('[') {
        return Expr::Literal(Literal::Text(literal.strip_prefix('\n').unwrap_or(literal).to_owned()));
    }
    let mut text = String::new();
    let mut letters = literal.chars();
    while let Some(letter) = letters.next() {
        match (letter == '\\').then(|| letters.next()) {
            None => text.push(letter),
            Some(Some(escaped @ ('\\' | '"' | '\''))) => text.push(escaped),
            Some(_) => return opaque,
        }
    }
    Expr::Literal(Literal::Text(text))
}
