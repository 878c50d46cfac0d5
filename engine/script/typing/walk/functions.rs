//! Functions: the types of their parameters, and their signatures.

use std::sync::Arc;

use full_moon::ast::{self, FunctionBody};
use full_moon::tokenizer::TokenReference;

use super::super::survey::{Annotation, Variable};
use super::super::types::{Access, Parameter, Role, Signature, Type, kind_of_annotation};
use super::{Walker, annotation, span};
use crate::core::data::Kind;

/// What a function is written for.
pub(super) enum Purpose<'p> {
    /// It becomes a member of a table.
    Member {
        owner: &'p Type,
        name: &'p str,
        colon: Option<&'p TokenReference>,
    },
    /// It is a local, and all of its calls pass these.
    Local(Vec<Type>),
    /// An entity's timer calls it.
    Timer(Type),
    Other,
}

/// A function that the walk is in.
#[derive(Default)]
pub(super) struct Frame {
    /// The first value of each `return`.
    pub results: Vec<Type>,
    pub is_task: bool,
}

impl Walker<'_> {
    /// What the engine or the script passes to a function, `self` first.
    fn passed(&self, purpose: &Purpose, first: Option<&str>) -> Vec<Type> {
        match purpose {
            Purpose::Member { owner: Type::Table(_, Role::Own), name, .. } if self.is_behaviour() => {
                let own = Type::Entity(Some(self.script));
                match self.context.project.api.member("Callbacks", name).map(|callback| &callback.of) {
                    Some(Type::Function(Some(callback))) => {
                        let rest = callback.parameters.iter().skip(1).map(|it| Type::of_kind(&it.kind, Access::Copy));
                        [own].into_iter().chain(rest).collect()
                    }
                    _ => Vec::from_iter((first == Some("self")).then_some(own)),
                }
            }
            Purpose::Timer(entity) if first == Some("self") => vec![entity.clone()],
            Purpose::Local(passed) => passed.clone(),
            _ => Vec::new(),
        }
    }

    pub(super) fn function(&mut self, body: &FunctionBody, purpose: Purpose) -> Type {
        let colon = if let Purpose::Member { colon, .. } = purpose { colon } else { None };
        let open = span(body.parameters_parentheses().tokens().0).start;
        let named = body.parameters().iter().zip(body.type_specifiers().chain(std::iter::repeat(None)));
        let named = Vec::from_iter(named.filter_map(|(parameter, specifier)| match parameter {
            ast::Parameter::Name(name) => Some((name, specifier)),
            _ => None,
        }));
        let first = if colon.is_some() { Some("self") } else { named.first().map(|(name, _)| self.word(name)) };
        let passed = self.passed(&purpose, first);
        let is_method = matches!((&purpose, passed.first()), (Purpose::Member { .. }, Some(Type::Entity(_))));
        let (outer, mut parameters, mut passed) = (self.scope.len(), Vec::new(), passed.into_iter());
        if let Some(colon) = colon {
            let is_kept = !self.earlier.reassigned.contains(&Variable::Local(open));
            self.scope.push(("self", open, passed.next().filter(|_| is_kept).unwrap_or_default()));
            parameters.push(Parameter { name: "self".to_owned(), kind: Kind::Any });
            let has_more = !body.parameters().is_empty();
            self.found.annotations.extend(is_method.then(|| Annotation::Method {
                colon: span(colon).start,
                open,
                has_more,
            }));
        }
        for (name, specifier) in &named {
            let passed = self.inferred(name, passed.next().unwrap_or_default());
            let kind = specifier.map(|specifier| kind_of_annotation(&annotation(specifier.type_info())));
            if kind.is_none() && (is_method || !matches!(passed, Type::Unknown)) {
                self.found.annotations.push(Annotation::Parameter { end: span(name).end, of: passed.clone() });
            }
            let of = match (&kind, passed) {
                (None, passed) | (Some(Kind::Entity), passed @ Type::Entity(_)) => passed,
                (Some(kind), _) => Type::of_kind(kind, Access::Copy),
            };
            self.declare(name, of);
            parameters.push(Parameter { name: self.word(name).to_owned(), kind: kind.unwrap_or(Kind::Any) });
        }

        let needed = std::mem::take(&mut self.needed);
        self.frames.push(Frame::default());
        self.block(body.block());
        let frame = self.frames.pop().unwrap_or_default();
        self.scope.truncate(outer);
        self.needed = needed;

        let result = match body.return_type() {
            // A task's annotation tells what waiting for it gives.
            _ if frame.is_task => Type::Unknown,
            Some(specifier) => Type::of_kind(&kind_of_annotation(&annotation(specifier.type_info())), Access::Copy),
            None => frame.results.iter().cloned().reduce(Type::or).unwrap_or_default().held().general(),
        };
        let signature = Arc::new(Signature {
            parameters,
            takes_more: named.len() < body.parameters().len(),
            // The caller of a method that returns `self` may hold another entity, with other behaviours.
            result: if let Type::Entity(_) = result { Type::Entity(None) } else { result },
            place: Some((self.script, open)),
        });
        let line = self.line_feeds.partition_point(|line_feed| *line_feed < open) + 1;
        self.found.signatures.entry(line).and_modify(|shared| *shared = None).or_insert(Some(signature.clone()));
        Type::Function(Some(signature))
    }
}
