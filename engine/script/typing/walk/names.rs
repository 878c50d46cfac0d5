//! Reading and writing a member by name, and whether that name is a mistake.

use super::super::members::DECLARATIONS;
use super::super::spelling::nearest;
use super::super::survey::{Annotation, Names};
use super::super::types::{Access, Given, Record, Role, Type};
use super::{Site, Usage, Walker};
use crate::core::data::{DataError, Kind, Severity, Value};

impl Walker<'_> {
    /// Where the names that are used on a value of this type are noted.
    fn names_on(&mut self, of: &Type) -> Option<&mut Names> {
        match of {
            Type::Entity(Some(script)) if *script == self.script => Some(&mut self.found.on_self),
            Type::Entity(_) => Some(&mut self.found.on_entities),
            Type::Table(table, _) => Some(self.found.on_tables.entry(*table).or_default()),
            Type::Record(_, Access::Certain | Access::View) | Type::Library(_) => None,
            _ => Some(&mut self.found.on_unknown),
        }
    }

    pub(super) fn read(&mut self, of: &Type, site: &Site, usage: Usage) -> Type {
        let name = &site.name;
        self.found.uses.push((site.span.clone(), of.clone()));
        self.names_on(of).into_iter().for_each(|names| _ = names.read.insert(name.clone()));
        match (usage, of) {
            (Usage::Tested, _) => _ = self.found.tested.insert(name.clone()),
            (Usage::Needed | Usage::Indexed, Type::Entity(_)) => self.needed.push(name.clone()),
            _ => {}
        }
        match self.context.member(of, name) {
            // A script that asks what one of its fields holds may keep values of several types there.
            Some(Type::Number | Type::Text(_) | Type::Vector | Type::Bool(_)) if self.is_tested_field(of, name) => {
                Type::Unknown
            }
            // A default such as 0 may only hold the place of an entity or a function.
            Some(Type::Number | Type::Text(_) | Type::Bool(_))
                if usage == Usage::Indexed && matches!(of, Type::Entity(_)) && self.context.is_written(of, name) =>
            {
                Type::Unknown
            }
            Some(member) => member,
            None => {
                self.read_unknown(of, site, usage.needs_value() && !self.earlier.tested.contains(name));
                Type::Unknown
            }
        }
    }

    fn is_tested_field(&self, of: &Type, name: &str) -> bool {
        matches!(of, Type::Entity(Some(script)) if self.context.declares(*script, name))
            && self.earlier.inspected_names.contains(name)
    }

    /// Nil is a legal answer for most, so a name must be near a known one, or else be needed and surely absent.
    fn read_unknown(&mut self, of: &Type, site: &Site, is_needed: bool) {
        let (context, name, at, quoted) = (self.context, &site.name, site.span.start, self.quote(site));
        let unknown = |what: &str| format!("{quoted}: {}", DataError::unknown(what, name, context.names(of)));
        let is_surely_absent = match of {
            Type::Record(_, access @ (Access::Certain | Access::View)) => {
                return self.refuse(at, *access == Access::Certain, unknown("key"));
            }
            Type::Vector => return self.warn(at, unknown("component")),
            Type::Number | Type::Bool(_) | Type::Function(_) => {
                return self.warn(at, format!("{quoted}: {} has no members", of.general().noun()));
            }
            Type::Library(_) => is_needed,
            _ if !is_needed && !self.is_for_engine() => return self.note_undeclared(of, name),
            Type::Entity(_) | Type::Table(..) | Type::Record(..) if context.may_be_set(of, name) => {
                return self.note_undeclared(of, name);
            }
            Type::Record(_, Access::Hidden) if context.member(&Type::Entity(None), name).is_some() => return,
            Type::Entity(None) | Type::Table(_, Role::Nested) | Type::Record(_, Access::Hidden) => false,
            Type::Entity(_) | Type::Table(..) | Type::Record(..) => is_needed && !context.is_open(of),
            _ => return,
        };
        let message = match (of, nearest(name, context.names(of))) {
            (Type::Entity(_), Some(meant)) => {
                format!("{quoted}: nothing declares or sets it; did you mean \"{meant}\"?")
            }
            (Type::Entity(_), None) if is_surely_absent => {
                format!("{quoted}: nothing declares or sets it, so it is nil; give it a default in `fields`")
            }
            (_, Some(meant)) => format!("{quoted}: there is no such member; did you mean \"{meant}\"?"),
            _ if is_surely_absent => return self.warn(at, unknown("member")),
            _ => return self.note_undeclared(of, name),
        };
        self.report(at, Severity::Warning, message);
    }

    fn note_undeclared(&mut self, of: &Type, name: &str) {
        self.found.undeclared.extend(matches!(of, Type::Entity(_)).then(|| name.to_owned()));
    }

    pub(super) fn write(&mut self, of: &Type, site: &Site, value: &Given) {
        let is_loading = self.frames.is_empty();
        // What a top level writes to a table is in it by now, unless that is the copy which `extend` gave.
        if !(is_loading && matches!(of, Type::Table(_, Role::Own | Role::Required | Role::Nested))) {
            self.names_on(of).into_iter().for_each(|names| _ = names.written.insert(site.name.clone()));
        }
        if site.name == "behaviours" {
            self.note_attached(&value.of);
        }
        self.check_write(of, site, value);
    }

    pub(super) fn write_computed(&mut self, of: &Type) {
        let has_happened = self.frames.is_empty() && matches!(of, Type::Table(..));
        self.names_on(of).into_iter().for_each(|names| names.has_computed_write |= !has_happened);
    }

    pub(super) fn check_write(&mut self, of: &Type, site: &Site, value: &Given) {
        let (at, quoted) = (site.span.start, self.quote(site));
        self.found.uses.push((site.span.clone(), of.clone()));
        match of {
            Type::Entity(_) => self.write_entity(of, site, value),
            Type::Record(record, access @ (Access::Certain | Access::View)) => {
                self.write_view(record, site, value, *access == Access::Certain)
            }
            Type::Record(_, Access::Hidden) => self.write_undeclared(of, site),
            Type::Table(_, Role::Own) if self.frames.is_empty() => self.define(site, value),
            Type::Table(_, Role::Extension(base)) => self.check_override(*base, of, site, value),
            Type::Table(_, Role::Own | Role::Required | Role::Nested) => self.write_undeclared(of, site),
            Type::Library(_) if self.context.member(of, &site.name).is_some() => {
                self.warn(at, format!("{quoted} can be read but not set"))
            }
            Type::Vector => self.warn(at, format!("{quoted}: a vector cannot be changed; assign a whole new one")),
            Type::Number | Type::Bool(_) => self.warn(at, format!("{quoted}: {} has no members", of.general().noun())),
            _ => {}
        }
    }

    fn write_view(&mut self, record: &Record, site: &Site, value: &Given, is_certain: bool) {
        let (at, quoted) = (site.span.start, self.quote(site));
        match record.field(&site.name) {
            Some(field) if field.is_read_only => {
                self.refuse(at, is_certain, format!("{quoted}: the engine keeps this up; it can be read but not set"))
            }
            Some(field) => self.expect(&quoted, &field.kind, value, is_certain),
            None => {
                let error = DataError::unknown("key", &site.name, record.names());
                self.refuse(at, is_certain, format!("{quoted}: {error}"))
            }
        }
    }

    fn write_entity(&mut self, of: &Type, site: &Site, value: &Given) {
        let (name, at, quoted) = (site.name.as_str(), site.span.start, self.quote(site));
        let own = if let Type::Entity(script) = of { *script } else { None };
        if let Some(own) = own.filter(|own| self.context.declares(*own, name)) {
            // Such a default may only hold the place of an entity, a task or a table, and a flag may be anything true.
            let is_meant = match self.context.project.scripts[own].declared.fields.get(name) {
                Some(Value::Number(0.0)) => !value.of.is_scalar(),
                Some(Value::Text(text)) => text.is_empty() && !value.of.is_scalar(),
                Some(Value::Bool(_)) => !value.is_literal,
                _ => false,
            };
            let declared = self.context.field(own, name).filter(|_| !is_meant && !self.is_tested_field(of, name));
            if let Some(declared) = declared.filter(|declared| declared.conflicts_with(&value.of)) {
                let (expected, given) = (declared.noun(), value.of.noun());
                let advice = "for values of several types, make its default `field.any`";
                self.warn(at, format!("{quoted}: expected {expected}, as its default is, got {given}; {advice}"));
            }
            return;
        }
        let property = self.context.project.api.member("Entity", name);
        match (self.context.member(of, name), &value.of) {
            (None, _) => self.write_undeclared(of, site),
            (Some(Type::Unknown | Type::Function(_) | Type::Record(_, Access::Hidden)), _) => {}
            (Some(Type::Record(component, access)), Type::Constructor(entries)) => {
                self.expect_record(&quoted, &component, entries, access == Access::Certain)
            }
            (Some(Type::Record(_, access)), given) if given.is_plain() && !matches!(given, Type::Record(..)) => {
                let advice = "to use the name for a field, list it in `fields`";
                let message = format!("{quoted}: expected a table for this component, got {}; {advice}", given.noun());
                self.refuse(at, access == Access::Certain && value.is_literal, message);
            }
            _ if property.is_some_and(|property| property.doc.ends_with("Read-only.")) => {
                self.warn(at, format!("{quoted} can be read but not set"))
            }
            (Some(Type::Vector), Type::Number) if name == "scale" => {}
            (Some(Type::Vector), _) => self.expect(&quoted, &Kind::Vector, value, false),
            (Some(Type::Text(_)), _) => self.expect(&quoted, &Kind::Text, value, false),
            (Some(Type::Bool(_)), _) => self.expect(&quoted, &Kind::Bool, value, false),
            (Some(Type::Entity(_)), _) => self.expect(&quoted, &Kind::Entity, value, false),
            _ => {}
        }
    }

    /// Any name may be set. It is a mistake only if nothing reads it, and it is nearly one that there is.
    fn write_undeclared(&mut self, of: &Type, site: &Site) {
        let (context, name) = (self.context, site.name.as_str());
        let is_known = context.member(of, name).is_some()
            || (matches!(of, Type::Record(..)) && context.member(&Type::Entity(None), name).is_some());
        match (!is_known && !context.may_be_read(of, name)).then(|| nearest(name, context.names(of))).flatten() {
            Some(meant) if self.is_for_engine() => self.report_unread(site, meant),
            _ => self.note_undeclared(of, name),
        }
    }

    fn report_unread(&mut self, site: &Site, meant: &str) {
        let message = format!("{} is set, but nothing reads it; did you mean \"{meant}\"?", self.quote(site));
        self.report(site.span.start, Severity::Warning, message);
    }

    /// The top level gives the script's own table a member.
    fn define(&mut self, site: &Site, value: &Given) {
        let (context, name) = (self.context, site.name.as_str());
        let own = if self.is_behaviour() { Type::Entity(None) } else { self.own_table().unwrap_or_default() };
        let mut members = vec![(Site { name: name.to_owned(), span: site.span.clone(), start: site.start }, value)];
        if let ("fields", Type::Constructor(fields)) = (name, &value.of) {
            let keyed = fields.iter().filter_map(|field| Some((field.key.as_ref()?, &field.value)));
            members.extend(keyed.map(|((name, span), value)| (Site::alone(name, span), value)));
        }
        for (site, value) in members {
            self.found.defined.insert(site.name.clone(), (value.of.clone().held().general(), site.span.start));
            self.earlier.extended.iter().for_each(|base| self.check_override(*base, &own, &site, value));
        }
        let special = || context.project.api.names("Callbacks").chain(DECLARATIONS);
        if self.is_behaviour()
            && special().all(|other| other != name)
            && let Some(meant) = nearest(name, special())
            && !context.may_be_read(&own, name)
            && self.own_table().is_some_and(|table| !context.may_be_read(&table, name))
        {
            self.report_unread(site, meant);
        }
    }

    /// `of` is what the name would be read on.
    fn check_override(&mut self, base: usize, of: &Type, site: &Site, value: &Given) {
        let (context, name) = (self.context, site.name.as_str());
        let inherited = context.inherited(base);
        let is_read = || {
            let table = self.own_table();
            [Some(of), table.as_ref(), Some(&Type::Entity(None))]
                .iter()
                .flatten()
                .any(|it| context.may_be_read(it, name))
        };
        match inherited.iter().find(|(other, _)| *other == name) {
            Some((_, below)) if below.conflicts_with(&value.of) && !matches!(below, Type::Bool(_)) => {
                let (expected, given) = (below.noun(), value.of.noun());
                let message = format!("{}: expected {expected}, as it is below, got {given}", self.quote(site));
                self.warn(site.span.start, message);
            }
            None if let Some(meant) = nearest(name, inherited.iter().map(|(name, _)| *name))
                && context.project.api.member("Callbacks", name).is_none()
                && !DECLARATIONS.contains(&name)
                && !is_read() =>
            {
                self.report_unread(site, meant)
            }
            _ => {}
        }
    }

    pub(super) fn note_setter(&mut self, of: &Type, site: &Site, value: &Given) {
        if self.context.takes_other_forms(of, &site.name, &value.of) && self.text[site.span.clone()] == site.name {
            self.found.annotations.push(Annotation::Setter(site.span.clone()));
        }
    }
}
