//! An animator's parameters, and the conditions on them that transitions have.

use std::collections::BTreeMap;

use super::Animation;
use crate::core::data::{Data, DataError, Kind, Value};
use crate::systems::model::names::find;

/// A number, or true or false, which count as 1 and 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Parameter {
    Number(f32),
    Flag(bool),
}

impl Parameter {
    fn number(self) -> f32 {
        match self {
            Parameter::Number(number) => number,
            Parameter::Flag(flag) => flag.into(),
        }
    }
}

impl Data for Parameter {
    fn kind() -> Kind {
        Kind::Either(vec![Kind::Number, Kind::Bool])
    }

    fn to_value(&self) -> Value {
        match self {
            Parameter::Number(number) => number.to_value(),
            Parameter::Flag(flag) => flag.to_value(),
        }
    }

    fn from_value(value: &Value) -> Result<Self, DataError> {
        let either = f32::from_value(value).map(Parameter::Number).or(bool::from_value(value).map(Parameter::Flag));
        either.map_err(|_| DataError::expected("a finite number, true or false", value))
    }
}

type Measure = fn(&Animation) -> f32;

/// What the engine measures, for an animator that does not declare the name itself.
const BUILT_IN: [(&str, Measure); 5] = [
    ("speed", |it| it.velocity.with_y(0.0).length()),
    ("forward_speed", |it| -it.velocity.z),
    ("right_speed", |it| it.velocity.x),
    ("up_speed", |it| it.velocity.y),
    ("grounded", |it| it.grounded.into()),
];

/// A number that may change in play.
#[derive(Clone)]
pub(super) enum Operand {
    Constant(f32),
    Declared { name: String, default: f32 },
    BuiltIn(Measure),
}

impl Operand {
    pub(super) fn get(&self, animation: &Animation) -> f32 {
        match self {
            Operand::Constant(number) => *number,
            Operand::Declared { name, default } => animation.parameters.get(name).map_or(*default, |it| it.number()),
            Operand::BuiltIn(measure) => measure(animation),
        }
    }
}

type Compare = fn(&f32, &f32) -> bool;

/// The longer signs come first, since they begin with the shorter.
const COMPARISONS: [(&str, Compare); 7] = [
    ("<=", f32::le),
    (">=", f32::ge),
    ("==", f32::eq),
    ("~=", f32::ne),
    ("!=", f32::ne),
    ("<", f32::lt),
    (">", f32::gt),
];

struct Test {
    sides: [Operand; 2],
    compare: Compare,
    is_negated: bool,
}

/// It holds if all the tests of any one list do.
pub(super) struct Condition(Vec<Vec<Test>>);

impl Condition {
    pub(super) fn holds(&self, animation: &Animation) -> bool {
        let passes = |Test { sides: [left, right], compare, is_negated }: &Test| {
            compare(&left.get(animation), &right.get(animation)) != *is_negated
        };
        self.0.iter().any(|tests| tests.iter().all(passes))
    }
}

/// Gives names their meaning while an animator loads.
pub(super) struct Scope<'a> {
    pub declared: &'a BTreeMap<String, Parameter>,
    pub uses_built_in: bool,
}

impl Scope<'_> {
    pub(super) fn parameter(&mut self, name: &str) -> Result<Operand, DataError> {
        let known = self.declared.keys().map(String::as_str).chain(BUILT_IN.iter().map(|(name, _)| *name));
        let index = find("parameter", name, known)?;
        self.uses_built_in |= index >= self.declared.len();
        Ok(match self.declared.iter().nth(index) {
            Some((name, default)) => Operand::Declared { name: name.clone(), default: default.number() },
            None => Operand::BuiltIn(BUILT_IN[index - self.declared.len()].1),
        })
    }

    /// A number, or a parameter's name.
    pub(super) fn operand(&mut self, value: &Value) -> Result<Operand, DataError> {
        match value.as_text() {
            Some(name) => self.parameter(name),
            None => (f32::from_value(value).map(Operand::Constant))
                .map_err(|_| DataError::expected("a number, or a parameter's name", value)),
        }
    }

    pub(super) fn condition(&mut self, text: &str) -> Result<Condition, DataError> {
        let words: Vec<&str> = text.split_whitespace().collect();
        let mut any = Vec::new();
        for all in words.split(|word| word.eq_ignore_ascii_case("or")) {
            let tests = all.split(|word| word.eq_ignore_ascii_case("and")).map(|words| self.test(words, text));
            any.push(tests.collect::<Result<_, _>>()?);
        }
        Ok(Condition(any))
    }

    fn test(&mut self, words: &[&str], whole: &str) -> Result<Test, DataError> {
        let is_negated = words.first().is_some_and(|word| word.eq_ignore_ascii_case("not"));
        let text = words[usize::from(is_negated)..].join(" ");
        let split = COMPARISONS.iter().find_map(|(sign, compare)| Some((text.split_once(sign)?, *compare)));
        let ((left, right), compare) = split.unwrap_or(((&text, "0"), f32::ne));
        let mut side = |text: &str| match (text, text.parse::<f32>()) {
            (_, Ok(number)) if number.is_finite() => Ok(Operand::Constant(number)),
            ("true" | "false", _) => Ok(Operand::Constant((text == "true").into())),
            _ if is_name(text) => self.parameter(text),
            _ => {
                let allowed = "tests such as `speed > 1`, `aiming` or `not grounded`, joined by `and` and `or`";
                Err(DataError::expected(allowed, &whole.into()))
            }
        };
        Ok(Test { sides: [side(left.trim())?, side(right.trim())?], compare, is_negated })
    }
}

/// Whether a parameter may be called so.
pub(super) fn is_name(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|letter| letter.is_alphanumeric() || letter == '_')
}
