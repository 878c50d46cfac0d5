//! Locals and globals.

use full_moon::tokenizer::TokenReference;

use super::super::spelling::nearest;
use super::super::survey::Variable;
use super::super::types::{Role, Type};
use super::{Usage, Walker, span};
use crate::script::modules::LIBRARIES;

/// These are the engine's own versions of what any Lua has.
const COMMON: [&str; 3] = ["require", "load", "collectgarbage"];

impl Walker<'_> {
    pub(super) fn variable(&self, name: &str) -> Variable {
        let local = self.scope.iter().rev().find(|(other, ..)| *other == name);
        local.map_or_else(|| Variable::Global(name.to_owned()), |(_, at, _)| Variable::Local(*at))
    }

    /// Whether a name is a global that this script leaves as the engine made it.
    pub(super) fn is_builtin(&self, name: &str) -> bool {
        let variable = self.variable(name);
        matches!(variable, Variable::Global(_)) && !self.earlier.reassigned.contains(&variable)
    }

    pub(super) fn declare(&mut self, name: &TokenReference, of: Type) {
        let variable = Variable::Local(span(name).start);
        let of = if self.earlier.inspected.contains(&variable) { Type::Unknown } else { of };
        self.found.locals.insert(self.word(name).to_owned());
        self.scope.push((self.word(name), span(name).start, self.own_table_in(&variable).unwrap_or(of)));
    }

    /// The type of a variable that starts as `of` and has no annotation.
    pub(super) fn inferred(&self, name: &TokenReference, of: Type) -> Type {
        if self.earlier.reassigned.contains(&Variable::Local(span(name).start)) { Type::Unknown } else { of.held() }
    }

    /// A variable that is used as a value, and not called.
    pub(super) fn name(&mut self, name: &TokenReference, usage: Usage) -> Type {
        let of = self.type_of_name(name, usage);
        self.found.arguments.insert(self.variable(self.word(name)), None);
        of
    }

    pub(super) fn type_of_name(&mut self, token: &TokenReference, usage: Usage) -> Type {
        let (name, project) = (self.word(token), self.context.project);
        if let Some((.., of)) = self.scope.iter().rev().find(|(other, ..)| *other == name) {
            return of.clone();
        }
        if name == "wait" {
            self.frames.iter_mut().for_each(|frame| frame.is_task = true);
        }
        if !self.is_builtin(name) {
            return self.own_table_in(&self.variable(name)).unwrap_or_default();
        }
        // Outside a rule, `data` is a name like any other.
        if let Some(global) =
            project.api.global(name).filter(|_| name != "data" || project.scripts[self.script].is_rule())
        {
            self.found.uses_engine |= !COMMON.contains(&name);
            self.found.uses.push((span(token), Type::Library("".into())));
            return global;
        }
        // A library for any Lua asks for much that this one lacks.
        let Some(globals) = project.globals.filter(|_| self.is_for_engine()) else { return Type::Unknown };
        match project.tables[globals].entries.get(name) {
            Some(loaded) if name == "_G" || LIBRARIES.contains(&name) => return self.context.loaded(loaded),
            Some(_) => {}
            None if usage == Usage::Tested => _ = self.found.tested.insert(name.to_owned()),
            None => self.read_absent_global(&Type::Table(globals, Role::Nested), token, usage),
        }
        Type::Unknown
    }

    fn read_absent_global(&mut self, globals: &Type, token: &TokenReference, usage: Usage) {
        let (context, name) = (self.context, self.word(token));
        let is_assigned =
            context.knowledge.surveys.iter().any(|survey| survey.reassigned.contains(&self.variable(name)));
        if is_assigned || self.earlier.tested.contains(name) || context.may_be_set(globals, name) {
            return;
        }
        let known = context.names(globals).into_iter().chain(self.scope.iter().map(|(local, ..)| *local));
        let advice = match nearest(name, known) {
            Some(meant) => format!("did you mean \"{meant}\"?"),
            None if !usage.needs_value() || context.is_open(globals) => return,
            None if self.earlier.locals.contains(name) => "the local of that name is not in scope here".to_owned(),
            None => "it is nil".to_owned(),
        };
        self.warn(span(token).start, format!("`{name}`: nothing sets this global; {advice}"));
    }
}
