//! Whether a value suits where it goes: a declaration of the engine's, or an operator.

use full_moon::tokenizer::TokenReference;

use super::super::types::{Entry, Given, Record, Type, noun_of_kind};
use super::{Walker, span};
use crate::core::data::{DataError, Kind, Severity};

impl Walker<'_> {
    /// With `is_certain`, the engine is sure to refuse what does not suit, so such a literal is an error.
    pub(super) fn expect(&mut self, label: &str, kind: &Kind, given: &Given, is_certain: bool) {
        match (kind, &given.of) {
            (Kind::Optional(inner), _) => self.expect(label, inner, given, is_certain),
            (Kind::Record(record), Type::Constructor(entries)) => {
                self.expect_record(label, &Record::of(record().name, record()), entries, is_certain)
            }
            (Kind::List(item, _), Type::Constructor(entries)) => {
                let items = entries.iter().filter(|entry| entry.key.is_none());
                items.for_each(|entry| self.expect(label, item, &entry.value, is_certain))
            }
            (_, of) if of.suits(kind) => {}
            (Kind::Choice(words), Type::Text(Some(text))) => {
                let error = DataError::unknown("value", text, words.iter().map(|word| word.text));
                self.refuse(given.at, is_certain && given.is_literal, format!("{label}: {error}"));
            }
            (_, of) => {
                let message = format!("{label}: expected {}, got {}", noun_of_kind(kind), of.noun());
                self.refuse(given.at, is_certain && given.is_literal, message);
            }
        }
    }

    pub(super) fn refuse(&mut self, at: usize, is_certain: bool, message: String) {
        if is_certain && !self.earlier.catches_errors {
            self.report(at, Severity::Error, message)
        } else {
            self.warn(at, message)
        }
    }

    pub(super) fn expect_record(&mut self, label: &str, record: &Record, entries: &[Entry], is_certain: bool) {
        for Entry { key, value } in entries {
            let Some((name, span)) = key.as_ref().filter(|(name, _)| !name.is_empty()) else { continue };
            // A key whose value is nil is not in the table.
            let is_certain = is_certain && value.is_literal && !matches!(value.of, Type::Nil);
            match record.field(name) {
                Some(field) => self.expect(&format!("`{name}` of {label}"), &field.kind, value, is_certain),
                None => {
                    let error = DataError::unknown("key", name, record.names());
                    self.refuse(span.start, is_certain, format!("`{name}` of {label}: {error}"));
                }
            }
        }
    }

    /// As in a scene, any value here may be an entity's name or "!remove", so only the components' keys are checked.
    pub(super) fn check_spawn(&mut self, keys: &[Entry]) {
        for Entry { key, value } in keys {
            let component = key.as_ref().and_then(|(name, _)| self.context.project.components.get(name));
            let (Some(component), Type::Constructor(entries)) = (component, &value.of) else { continue };
            for (name, span) in entries.iter().filter_map(|entry| entry.key.as_ref()) {
                if !name.is_empty() && component.field(name).is_none() {
                    let error = DataError::unknown("key", name, component.names());
                    self.warn(span.start, format!("`{name}` of `{}`: {error}", component.name));
                }
            }
        }
    }

    pub(super) fn operate(&mut self, sign: &str, at: usize, left: &Type, right: &Type) -> Type {
        let is_text = |of: &Type| matches!(of, Type::Text(_) | Type::Word(_));
        let is_number = |of: &Type| matches!(of, Type::Number);
        let (is_wrong, result) = match (sign, left, right) {
            ("<" | ">" | "<=" | ">=", ..) if !left.is_plain() || !right.is_plain() => (false, Type::Bool(None)),
            _ if !left.is_plain() || !right.is_plain() => (false, Type::Unknown),
            ("<" | ">" | "<=" | ">=", ..) => {
                (!((is_text(left) && is_text(right)) || (is_number(left) && is_number(right))), Type::Bool(None))
            }
            ("..", ..) => (![left, right].into_iter().all(|of| is_text(of) || is_number(of)), Type::Text(None)),
            _ if left.is_no_operand() || right.is_no_operand() => (true, Type::Unknown),
            (_, Type::Number, Type::Number) => (false, Type::Number),
            ("*" | "/" | "//", Type::Vector, _) | ("*" | "/" | "//", _, Type::Vector) => (false, Type::Vector),
            ("+" | "-", Type::Vector, Type::Vector) => (false, Type::Vector),
            (_, Type::Vector, _) | (_, _, Type::Vector) => (true, Type::Unknown),
            _ => (false, Type::Number),
        };
        if is_wrong {
            self.warn(at, format!("`{sign}` cannot be used on {} and {}", left.noun(), right.noun()));
        }
        result
    }

    /// Negates a value, or takes its length.
    pub(super) fn operate_on_one(&mut self, operator: &TokenReference, operand: &Type) -> Type {
        let sign = self.word(operator);
        let (is_wrong, result) = match (sign, operand) {
            ("#", _) => (matches!(operand, Type::Number | Type::Bool(_) | Type::Vector), Type::Number),
            (_, Type::Number | Type::Vector) => (false, operand.clone()),
            _ => (operand.is_no_operand(), Type::Unknown),
        };
        if is_wrong {
            self.warn(span(operator).start, format!("`{sign}` cannot be used on {}", operand.noun()));
        }
        result
    }

    /// The engine gives a word as it declares it, whatever letters it was set with.
    pub(super) fn compare(&mut self, at: usize, left: &Type, right: &Type) {
        if let (Type::Word(words), Type::Text(Some(text))) | (Type::Text(Some(text)), Type::Word(words)) = (left, right)
            && words.iter().all(|word| word.text != &**text)
        {
            let error = DataError::unknown("value", text, words.iter().map(|word| word.text));
            self.warn(at, format!("these are never equal: {error}"));
        }
    }
}
