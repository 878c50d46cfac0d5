//! Expressions: literals, variables, tables, and chains such as `a.b[c]:d(e)`.

use full_moon::ast::{BinOp, Call, Expression, Field, Index, Prefix, Suffix, TableConstructor, UnOp, Var};
use full_moon::tokenizer::{Symbol, TokenReference, TokenType};

use super::super::survey::Annotation;
use super::super::types::{Access, Entry, Given, Type, kind_of_annotation};
use super::functions::Purpose;
use super::{Site, Usage, Walker, annotation, span, start};

/// What an assignment sets.
pub(super) enum Target<'t> {
    Variable(&'t TokenReference),
    Member(Type, Site),
    /// A key that only running would tell.
    Computed(Type),
    /// A number's.
    Item,
}

impl Walker<'_> {
    pub(super) fn given(&mut self, value: &Expression) -> Given {
        self.given_for(value, Usage::Other)
    }

    pub(super) fn given_for(&mut self, value: &Expression, usage: Usage) -> Given {
        let is_literal = matches!(
            value,
            Expression::Number(_) | Expression::String(_) | Expression::Symbol(_) | Expression::TableConstructor(_)
        );
        Given { of: self.expression(value, usage), at: start(value), is_literal }
    }

    pub(super) fn expression(&mut self, expression: &Expression, usage: Usage) -> Type {
        match expression {
            Expression::BinaryOperator { lhs, binop, rhs } => self.binary(lhs, binop, rhs, usage),
            Expression::UnaryOperator { unop: UnOp::Not(_), expression } => {
                self.expression(expression, Usage::Tested);
                Type::Bool(None)
            }
            Expression::UnaryOperator { unop, expression } => {
                let operand = self.expression(expression, Usage::Needed);
                self.operate_on_one(unop.token(), &operand)
            }
            Expression::Parentheses { expression, .. } => self.expression(expression, usage),
            Expression::TypeAssertion { expression, type_assertion } => {
                let cast = kind_of_annotation(&annotation(type_assertion.cast_to()));
                match (self.expression(expression, usage), Type::of_kind(&cast, Access::Copy)) {
                    (own @ Type::Entity(_), Type::Entity(_)) => own,
                    (_, cast) => cast,
                }
            }
            Expression::Function(function) => self.function(function.body(), Purpose::Other),
            Expression::FunctionCall(call) => self.chain(call.prefix(), call.suffixes().collect(), usage),
            Expression::IfExpression(choice) => {
                let more = choice.else_if_expressions().into_iter().flatten();
                let first = (choice.condition(), choice.if_expression());
                let mut result = self.expression(choice.else_expression(), usage);
                for (condition, value) in [first].into_iter().chain(more.map(|it| (it.condition(), it.expression()))) {
                    self.expression(condition, Usage::Tested);
                    result = result.or(self.expression(value, usage));
                }
                result
            }
            Expression::InterpolatedString(text) => {
                text.expressions().for_each(|part| _ = self.expression(part, Usage::Other));
                Type::Text(None)
            }
            Expression::TableConstructor(table) => self.constructor(table, None),
            Expression::String(token) => self.string(token),
            Expression::Number(_) => Type::Number,
            Expression::Symbol(token) if token.is_symbol(Symbol::Nil) => Type::Nil,
            Expression::Symbol(token) if token.is_symbol(Symbol::Ellipsis) => Type::Unknown,
            Expression::Symbol(token) => Type::Bool(Some(token.is_symbol(Symbol::True))),
            Expression::Var(Var::Name(name)) => self.name(name, usage),
            Expression::Var(Var::Expression(chain)) => self.chain(chain.prefix(), chain.suffixes().collect(), usage),
            _ => Type::Unknown,
        }
    }

    fn binary(&mut self, left: &Expression, operator: &BinOp, right: &Expression, usage: Usage) -> Type {
        match operator {
            BinOp::And(_) => {
                self.expression(left, Usage::Tested);
                // Where the left is false, so is the whole, and nothing is asked of that.
                match self.expression(right, usage) {
                    Type::Bool(_) | Type::Nil | Type::Constructor(_) => Type::Unknown,
                    other => other.general(),
                }
            }
            BinOp::Or(_) => self.expression(left, Usage::Tested).or(self.expression(right, usage)),
            BinOp::TwoEqual(token) | BinOp::TildeEqual(token) => {
                let [left, right] = [left, right].map(|side| {
                    let of = self.expression(side, Usage::Tested);
                    if let (Type::Entity(Some(_)), Expression::Var(Var::Name(name))) = (&of, side) {
                        self.found.annotations.push(Annotation::Untyped(span(name)));
                    }
                    of
                });
                self.compare(span(token).start, &left, &right);
                Type::Bool(None)
            }
            _ => {
                let (one, two) = (self.expression(left, Usage::Needed), self.expression(right, Usage::Needed));
                self.operate(self.word(operator.token()), span(operator.token()).start, &one, &two)
            }
        }
    }

    pub(super) fn string(&mut self, token: &TokenReference) -> Type {
        match token.token_type() {
            TokenType::StringLiteral { literal, .. } if !literal.contains(['\\', '\n']) => {
                self.found.strings.extend(literal.split('.').map(str::to_owned));
                self.found.words.insert(literal.to_string());
                Type::Text(Some(literal.as_str().into()))
            }
            _ => Type::Text(None),
        }
    }

    /// `owner` is given for the table that the script returns.
    pub(super) fn constructor(&mut self, table: &TableConstructor, owner: Option<&Type>) -> Type {
        let mut entries = Vec::new();
        for field in table.fields() {
            let (key, value) = match field {
                Field::NameKey { key, value, .. } => (Some((self.word(key).to_owned(), span(key))), &**value),
                Field::ExpressionKey { key, value, .. } => match (self.expression(key, Usage::Other), &**key) {
                    (Type::Text(Some(name)), Expression::String(token)) => {
                        (Some((name.to_string(), span(token))), &**value)
                    }
                    _ => (Some((String::new(), 0..0)), &**value),
                },
                Field::NoKey(value) => (None, value),
                _ => continue,
            };
            let value = match (owner.zip(key.as_ref()), value) {
                (Some((owner, (name, _))), Expression::Function(function)) => {
                    let of = self.function(function.body(), Purpose::Member { owner, name, colon: None });
                    Given { of, at: start(value), is_literal: true }
                }
                _ => self.given(value),
            };
            if let Some((name, span)) = key.clone().filter(|(name, _)| !name.is_empty()) {
                self.found.words.insert(name.clone());
                if name == "behaviours" {
                    self.note_attached(&value.of);
                }
                owner.into_iter().for_each(|owner| self.write(owner, &Site::alone(&name, &span), &value));
            }
            entries.push(Entry { key, value });
        }
        Type::Constructor(entries.into())
    }

    pub(super) fn target<'t>(&mut self, target: &'t Var) -> Target<'t> {
        let chain = match target {
            Var::Name(name) => return Target::Variable(name),
            Var::Expression(chain) => chain,
            _ => return Target::Item,
        };
        let mut suffixes = Vec::from_iter(chain.suffixes());
        let Some(Suffix::Index(index)) = suffixes.pop() else { return Target::Item };
        let owner = self.chain(chain.prefix(), suffixes, Usage::Indexed);
        match self.key(&owner, index, start(chain.prefix())) {
            Ok(site) => Target::Member(owner, site),
            Err(Type::Number) => Target::Item,
            Err(_) => Target::Computed(owner),
        }
    }

    /// The name in `.name` or `["name"]`, or else the type of the key.
    fn key(&mut self, owner: &Type, index: &Index, start: usize) -> Result<Site, Type> {
        match index {
            Index::Dot { name, .. } => Ok(self.site(name, start)),
            Index::Brackets { expression, brackets } => {
                match (self.expression(expression, Usage::Other), &**expression) {
                    (Type::Text(Some(name)), Expression::String(token)) => Ok(Site::alone(&name, &span(token))),
                    (other, _) => {
                        if let Type::Entity(_) | Type::Record(..) = owner {
                            self.found.annotations.push(Annotation::Untyped(start..span(brackets.tokens().0).start));
                        }
                        Err(other)
                    }
                }
            }
            _ => Err(Type::Unknown),
        }
    }

    pub(super) fn chain(&mut self, prefix: &Prefix, suffixes: Vec<&Suffix>, usage: Usage) -> Type {
        let begin = start(prefix);
        let (mut of, mut site) = match prefix {
            Prefix::Name(name) if matches!(suffixes.first(), Some(Suffix::Call(Call::AnonymousCall(_)))) => {
                (self.type_of_name(name, Usage::Indexed), self.site(name, begin))
            }
            Prefix::Name(name) => (self.name(name, Usage::Indexed), self.site(name, begin)),
            Prefix::Expression(inner) => {
                (self.expression(inner, Usage::Indexed), Site::alone("(...)", &(begin..begin)))
            }
            _ => return Type::Unknown,
        };
        for (place, suffix) in suffixes.iter().enumerate() {
            let usage = if place + 1 == suffixes.len() { usage } else { Usage::Indexed };
            of = match suffix {
                Suffix::Index(index) => match (self.key(&of, index, begin), &of) {
                    (Ok(key), _) => {
                        site = key;
                        self.read(&of, &site, usage)
                    }
                    (Err(Type::Number), Type::List(item)) => Type::clone(item),
                    (Err(_), _) => Type::Unknown,
                },
                Suffix::Call(Call::AnonymousCall(arguments)) if place == 0 && matches!(prefix, Prefix::Name(_)) => {
                    self.call_variable(&of, &site, arguments)
                }
                Suffix::Call(Call::AnonymousCall(arguments)) => self.call(&of, &site, None, arguments),
                Suffix::Call(Call::MethodCall(call)) => {
                    site = self.site(call.name(), begin);
                    let method = self.read(&of, &site, Usage::Indexed);
                    self.call(&method, &site, Some(&of), call.args())
                }
                _ => of,
            };
        }
        of
    }
}

impl Site {
    pub(super) fn alone(name: &str, span: &super::Span) -> Site {
        Site { name: name.to_owned(), span: span.clone(), start: span.start }
    }
}
