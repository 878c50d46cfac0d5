//! Writes Lua expressions: mostly of the declared kind and at its extremes, so that they get past the first check,
//! and now and then anything at all.

use tallow::data::{Kind, Rule};

use crate::generate::Random;
use crate::mutate::NUMBERS;

const WILD: [&str; 24] = [
    "nil",
    "true",
    "{}",
    "{ 1, 2, 3 }",
    "{ 1, nil, 3 }",
    "{ 1, x = 2 }",
    "{ [0 / 1] = 1, [true] = 2, [{}] = 3 }",
    "{ ticks = 0 / 0 }",
    "{ timeout = -1, catch = true }",
    "print",
    "function(...) return ... end",
    "buffer.create(4)",
    "coroutine.create(print)",
    "setmetatable({}, { __index = error, __len = error, __tostring = error })",
    "kit.cyclic('entities')",
    "kit.cyclic(1)",
    "kit.deep('a', 60)",
    "kit.deep(1, 50000)",
    "kit.with('light', false, 0).light",
    "kit.entity(0):tween('scale', vector.one, 9)",
    "table.create(3000, 1)",
    "string.rep('é', 20000)",
    "string.rep('a.', 20000)",
    "'\\xff\\xfe'",
];

pub struct Arguments<'a> {
    pub random: &'a mut Random,
    /// The names of the game's assets of a kind.
    pub assets: &'a dyn Fn(&str) -> Vec<String>,
}

fn literal(number: f64) -> String {
    match number {
        _ if number.is_nan() => "(0 / 0)".to_owned(),
        _ if number.is_infinite() => format!("({} / 0)", number.signum()),
        _ => format!("{number:e}"),
    }
}

impl Arguments<'_> {
    pub fn any(&mut self, kind: &Kind, rules: &[Rule]) -> String {
        if self.random.one_in(5) { self.fitting(&Kind::Any, &[], 0) } else { self.fitting(kind, rules, 0) }
    }

    fn fitting(&mut self, kind: &Kind, rules: &[Rule], depth: usize) -> String {
        let mut several = |length: Option<usize>, most: usize, item: &dyn Fn(&mut Self) -> String| {
            let count = if depth > 3 { 0 } else { length.unwrap_or_else(|| self.random.below(most + 1)) };
            format!("{{ {} }}", Vec::from_iter((0..count).map(|_| item(self))).join(", "))
        };
        match kind {
            Kind::List(inner, length) => several(*length, 4, &|this| this.fitting(inner, rules, depth + 1)),
            Kind::Map(inner) => {
                several(None, 2, &|this| format!("[{}] = {}", this.text(), this.fitting(inner, &[], depth + 1)))
            }
            Kind::Record(record) => several(None, 3, &|this| {
                let field = &record().fields[this.random.below(record().fields.len())];
                format!("[{:?}] = {}", field.name, this.fitting(&field.kind, &field.rules, depth + 1))
            }),
            Kind::Any if self.random.one_in(2) => self.random.pick(&WILD).to_owned(),
            Kind::Any => {
                let plain = self.random.pick(&[Kind::Number, Kind::Text, Kind::Vector, Kind::Entity]);
                self.fitting(&plain, rules, depth)
            }
            Kind::Nothing => "nil".to_owned(),
            Kind::Optional(_) if self.random.one_in(4) => "nil".to_owned(),
            Kind::Optional(inner) => self.fitting(inner, rules, depth),
            Kind::Either(forms) => {
                let form = self.random.pick(forms);
                self.fitting(&form, rules, depth)
            }
            Kind::Bool => self.random.pick(&["true", "false"]).to_owned(),
            Kind::Number | Kind::Integer => self.number(rules),
            Kind::Vector => {
                let same = self.number(rules);
                let parts =
                    [0; 3].map(|_| if self.random.one_in(2) { same.clone() } else { self.random.below(3).to_string() });
                format!("vector.create({})", parts.join(", "))
            }
            Kind::Color => self.random.pick(&["'#000'", "'#ffffff00'", "{ 1, 0, 1e-44 }", "vector.one * 2"]).to_owned(),
            Kind::Text => self.text(),
            Kind::Choice(words) => format!("{:?}", words[self.random.below(words.len())].text),
            Kind::Asset(of) => {
                format!("{:?}", self.random.pick(&[(self.assets)(of), vec!["none".to_owned()]].concat()))
            }
            Kind::Entity => self.entity(),
        }
    }

    fn number(&mut self, rules: &[Rule]) -> String {
        literal(match rules.iter().find(|rule| matches!(rule, Rule::Between(..))) {
            Some(&Rule::Between(low, high)) if !self.random.one_in(3) => self.random.pick(&[low, high.min(3e38)]),
            _ => self.random.pick(&NUMBERS),
        })
    }

    pub fn text(&mut self) -> String {
        format!("{:?}", self.random.word())
    }

    pub fn entity(&mut self) -> String {
        match self.random.below(8) {
            0 => "kit.dead()".to_owned(),
            1..=5 => {
                let component =
                    self.random.pick(&["body", "character", "joint", "camera", "sprite", "tilemap", "widget"]);
                format!("kit.with({component:?}, false, {})", self.random.below(4))
            }
            _ => format!("kit.entity({})", self.random.below(40)),
        }
    }
}
