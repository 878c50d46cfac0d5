//! Calls: their arguments, and the functions whose arguments name something.

use full_moon::ast::{Expression, FunctionArgs, Index, Suffix, Var};
use full_moon::tokenizer::Symbol;

use super::super::survey::Annotation;
use super::super::types::{Given, Role, Signature, Type, noun_of_kind};
use super::functions::Purpose;
use super::{Site, Usage, Walker, span, start};
use crate::core::data::Kind;
use crate::core::pack::path_key;

struct Arguments {
    given: Vec<Given>,
    /// The last may stand for any number of values.
    is_open: bool,
}

fn listed(arguments: &FunctionArgs) -> Vec<&Expression> {
    match arguments {
        FunctionArgs::Parentheses { arguments, .. } => arguments.iter().collect(),
        _ => Vec::new(),
    }
}

impl Walker<'_> {
    /// `timer` is the entity, if this is one of its timers.
    fn arguments(&mut self, arguments: &FunctionArgs, usage: Usage, timer: Option<&Type>) -> Arguments {
        let listed = listed(arguments);
        let is_open = match listed.last() {
            Some(Expression::Symbol(token)) => token.is_symbol(Symbol::Ellipsis),
            last => matches!(last, Some(Expression::FunctionCall(_))),
        };
        let literal = |of: Type, at: usize| Given { of, at, is_literal: true };
        let given = match arguments {
            FunctionArgs::String(token) => vec![literal(self.string(token), span(token).start)],
            FunctionArgs::TableConstructor(table) => vec![literal(self.constructor(table, None), start(&**table))],
            _ => Vec::from_iter(listed.into_iter().map(|argument| match (argument, timer) {
                (Expression::Function(function), Some(entity)) => {
                    literal(self.function(function.body(), Purpose::Timer(entity.clone())), start(argument))
                }
                _ => self.given_for(argument, usage),
            })),
        };
        Arguments { given, is_open }
    }

    /// A call of what a variable holds.
    pub(super) fn call_variable(&mut self, callee: &Type, site: &Site, written: &FunctionArgs) -> Type {
        let builtin = if self.is_builtin(&site.name) { site.name.as_str() } else { "" };
        let is_protected = usize::from(["pcall", "xpcall"].contains(&builtin));
        let is_test = ["type", "typeof", "assert"].contains(&builtin);
        self.found.catches_errors |= is_protected > 0;
        self.protected += is_protected;
        let arguments = self.arguments(written, if is_test { Usage::Tested } else { Usage::Other }, None);
        self.protected -= is_protected;
        let first = arguments.given.first().map_or(Type::Unknown, |first| first.of.clone());
        match builtin {
            "require" | "extend" => return self.require(site, written, &first),
            "assert" => return first.held(),
            "ipairs" | "pairs" => return if let Type::List(_) = first { first } else { Type::Unknown },
            "rawset" => self.write_computed(&first),
            "type" | "typeof" => {
                match listed(written)[..] {
                    [Expression::Var(Var::Name(name))] => {
                        _ = self.found.inspected.insert(self.variable(self.word(name)))
                    }
                    [Expression::Var(Var::Expression(chain))]
                        if let Some(Suffix::Index(Index::Dot { name, .. })) = chain.suffixes().last() =>
                    {
                        self.found.inspected_names.insert(self.word(name).to_owned());
                    }
                    _ => {}
                }
                return Type::Text(None);
            }
            "print" | "tostring" => return Type::Unknown,
            _ => {}
        }
        // Only what is never a script's own table is passed on, since a function may well ask which type it has.
        let passed = arguments.given.iter().map(|given| match &given.of {
            of @ (Type::Entity(_) | Type::Record(..)) => of.clone(),
            _ => Type::Unknown,
        });
        let passed = Vec::from_iter(passed);
        let all = self.found.arguments.entry(self.variable(&site.name)).or_insert_with(|| Some(passed.clone()));
        *all = all.take().map(|earlier| earlier.into_iter().zip(passed).map(|(a, b)| a.or(b)).collect());
        self.check_call(callee, site, None, arguments)
    }

    fn require(&mut self, site: &Site, written: &FunctionArgs, name: &Type) -> Type {
        let (is_extending, script) = (site.name == "extend", &self.context.project.scripts[self.script]);
        let known = if is_extending { &script.extends } else { &script.requires };
        let found = if let Type::Text(Some(name)) = name { known.get(&**name).copied() } else { None };
        let literal = match listed(written)[..] {
            [Expression::String(token)] => Some(span(token)),
            _ => None,
        };
        let annotation = Annotation::Require { callee: site.span.clone(), is_extending, found: literal.zip(found) };
        self.found.annotations.push(annotation);
        self.found.requires_any |= !matches!(name, Type::Text(Some(_)));
        let Some(found) = found else { return Type::Unknown };
        let (list, role) = match is_extending {
            true => (&mut self.found.extended, Role::Extension(found)),
            false => (&mut self.found.required, Role::Required),
        };
        list.insert(found);
        self.context.project.scripts[found].table.map_or(Type::Unknown, |table| Type::Table(table, role))
    }

    /// `receiver` is what stands before a colon.
    pub(super) fn call(&mut self, callee: &Type, site: &Site, receiver: Option<&Type>, written: &FunctionArgs) -> Type {
        let is_engines = matches!(callee, Type::Function(Some(signature)) if signature.place.is_none());
        let entity = receiver.filter(|receiver| is_engines && matches!(receiver, Type::Entity(_)));
        let timer = entity.filter(|_| ["after", "every"].contains(&site.name.as_str()));
        let arguments = self.arguments(written, Usage::Other, timer);
        match (site.name.as_str(), &arguments.given[..], entity) {
            ("attach", [name, ..], _) if receiver.is_some() => self.note_attached(&name.of),
            ("after" | "every", [_, name, ..], Some(entity)) | ("restart", [name, ..], Some(entity)) => {
                self.read_path(entity, name)
            }
            ("tween", [path, ..], Some(entity)) => self.read_path(entity, path),
            ("spawn", [Given { of: Type::Constructor(keys), .. }], _) if is_engines => self.check_spawn(keys),
            _ => {}
        }
        let result = self.check_call(callee, site, receiver, arguments);
        let is_vector = self.text[site.start..site.span.end] == *"vector.create" && self.is_builtin("vector");
        if is_vector { Type::Vector } else { result }
    }

    /// Reads what a string such as "light.brightness" names.
    fn read_path(&mut self, entity: &Type, path: &Given) {
        let (Type::Text(Some(text)), true) = (&path.of, path.is_literal) else { return };
        let (mut of, mut at) = (entity.clone(), path.at + 1);
        for name in text.split('.').take_while(|name| name.starts_with(char::is_alphabetic)) {
            if self.text.get(at..at + name.len()) == Some(name) {
                let site = Site { name: name.to_owned(), span: at..at + name.len(), start: path.at + 1 };
                of = self.read(&of, &site, Usage::Needed);
                at += name.len() + 1;
            }
        }
    }

    /// Notes the behaviours that a name, a list of names or a table by name stands for.
    pub(super) fn note_attached(&mut self, behaviours: &Type) {
        match behaviours {
            Type::Text(Some(name)) => _ = self.found.attaches.insert(path_key(name)),
            Type::Constructor(entries) => entries.iter().for_each(|entry| match &entry.key {
                Some((name, _)) if name.is_empty() => self.found.attaches_any = true,
                Some((name, _)) => _ = self.found.attaches.insert(path_key(name)),
                None => self.note_attached(&entry.value.of),
            }),
            _ => self.found.attaches_any = true,
        }
    }

    fn check_call(&mut self, callee: &Type, site: &Site, receiver: Option<&Type>, mut arguments: Arguments) -> Type {
        let signature = if let Type::Function(signature) = callee { signature.as_ref() } else { None };
        if signature.is_none_or(|signature| signature.place.is_some()) {
            self.found.lends_self |= arguments.given.iter().any(|given| matches!(given.of, Type::Entity(Some(_))));
        }
        let Some(signature) = signature else {
            let is_bare = matches!(callee, Type::Table(table, _) if !self.context.project.tables[*table].has_metatable);
            if is_bare || (callee.is_plain() && !matches!(callee, Type::Function(_))) {
                let message = format!("{} is {}, and cannot be called", self.quote(site), callee.general().noun());
                self.warn(site.span.start, message);
            }
            return Type::Unknown;
        };
        if let Some(advice) = self.misplaced_colon(signature, site, receiver, &arguments) {
            self.warn(site.span.start, format!("{} {advice}", self.quote(site)));
            return Type::Unknown;
        }
        if let Some(receiver) = receiver {
            arguments.given.insert(0, Given { of: receiver.clone(), at: site.span.start, is_literal: false });
        }
        self.check_arguments(signature, site, usize::from(receiver.is_some()), &arguments);
        signature.result.clone()
    }

    fn misplaced_colon(
        &self,
        of: &Signature,
        site: &Site,
        receiver: Option<&Type>,
        passed: &Arguments,
    ) -> Option<String> {
        let (name, first) = (&site.name, passed.given.first().map(|first| &first.of));
        let is_member = site.start != site.span.start;
        let is_of_behaviour = of.place.is_some_and(|(script, _)| self.context.relations(Some(script)).is_some());
        match receiver {
            Some(Type::Table(_, Role::Base)) if of.is_method() && is_of_behaviour => {
                Some(format!("passes the script's table as `self`; write `.{name}(self, ...)`"))
            }
            Some(Type::Library(_)) if !of.is_method() => Some("is no method; write a dot for the colon".to_owned()),
            // A library's method may well do without its `self`, but not if that shifts its arguments.
            None if of.is_method()
                && is_member
                && first.map_or(is_of_behaviour || of.place.is_none(), Type::is_scalar) =>
            {
                Some("is a method, and gets no `self` here; call it with a colon, or pass `self` first".to_owned())
            }
            _ => None,
        }
    }

    /// The first `implied` of the arguments are not written between the parentheses.
    fn check_arguments(&mut self, of: &Signature, site: &Site, implied: usize, passed: &Arguments) {
        let callee = self.quote(site);
        for (place, parameter) in of.parameters.iter().enumerate().skip(implied) {
            let label = format!("`{}` of {callee}", parameter.name);
            let is_scalar = matches!(parameter.kind, Kind::Number | Kind::Integer | Kind::Text | Kind::Vector);
            match passed.given.get(place) {
                Some(given) => self.expect(&label, &parameter.kind, given, false),
                None if passed.is_open => {}
                None if is_scalar || matches!(parameter.kind, Kind::Asset(_)) => {
                    let message = format!("{callee} needs `{}`: {}", parameter.name, noun_of_kind(&parameter.kind));
                    self.warn(site.span.start, message);
                }
                None => {}
            }
        }
        // Scripts' own functions are often given more than they need, but the engine's would silently drop it.
        if let Some(extra) = passed.given.get(of.parameters.len()).filter(|_| of.place.is_none() && !of.takes_more) {
            let count = of.parameters.len().saturating_sub(implied);
            let plural = if count == 1 { "" } else { "s" };
            self.warn(extra.at, format!("{callee} takes {count} argument{plural}, and ignores any more"));
        }
    }
}
