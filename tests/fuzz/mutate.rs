//! Small changes to bytes, words, lines and values, of the kinds that readers get wrong.

use glam::Vec3;
use tallow::data::{Entity, Value};

use crate::generate::Random;

#[rustfmt::skip]
pub const NUMBERS: [f64; 22] = [
    0.0, -0.0, 1.0, -1.0, 2.0, 0.5, 7.0, 255.0, 65_536.0, 1e-9, 1e-38, 1e-44, 1e6, -1e6, 4_294_967_295.0, 9e15, 3e38,
    -3e38, 1e300, f64::INFINITY, f64::NEG_INFINITY, f64::NAN,
];

pub const COUNTS: [u64; 10] = [0, 1, 2, 3, 9, 1000, u32::MAX as u64, 1 << 40, 1 << 63, u64::MAX];

const NUMERALS: [&str; 18] = [
    "0",
    "-0",
    "-1",
    "1",
    "2",
    "0.5",
    "1e-45",
    "65535",
    "65536",
    "1000000",
    "2147483647",
    "-2147483648",
    "4294967295",
    "99999999999999999999",
    "3e38",
    "-3e38",
    "nan",
    "0x",
];

impl Random {
    pub fn one_in(&mut self, times: usize) -> bool {
        self.below(times) == 0
    }

    pub fn choose<'a, T>(&mut self, items: impl IntoIterator<Item = &'a mut T>) -> Option<&'a mut T> {
        let mut items = Vec::from_iter(items);
        (!items.is_empty()).then(|| items.swap_remove(self.below(items.len())))
    }

    pub fn vector(&mut self) -> Vec3 {
        let same = self.pick(&NUMBERS);
        Vec3::from_array([0; 3].map(|_| if self.one_in(2) { same } else { self.pick(&NUMBERS[..7]) } as f32))
    }

    /// Drops, repeats or swaps an item.
    pub fn disorder<T: Clone>(&mut self, items: &mut Vec<T>) {
        if items.is_empty() {
            return;
        }
        let (at, other) = (self.below(items.len()), self.below(items.len()));
        match self.below(3) {
            0 => drop(items.remove(at)),
            1 => items.insert(at, items[other].clone()),
            _ => items.swap(at, other),
        }
    }

    pub fn mutate_bytes(&mut self, bytes: &mut Vec<u8>) {
        if bytes.is_empty() {
            return;
        }
        // Half of the changes fall near the start, where the counts and sizes are.
        let reach = self.pick(&[bytes.len(), bytes.len().min(128)]);
        let at = self.below(reach);
        let (length, new) = match self.below(8) {
            0 | 1 => (1, vec![bytes[at] ^ 1 << self.below(8)]),
            2 => (1, vec![self.below(41) as u8]),
            3 => (4, self.pick(&[u32::MAX, 0x7fff_ffff, 0x00ff_ffff, 0]).to_le_bytes().into()),
            4 => (4, (self.pick(&NUMBERS) as f32).to_le_bytes().into()),
            5 => (1, vec![0xff, 0xff, 0xff, 0xff, 0x07]),
            6 => (1 + self.below(8), Vec::new()),
            _ => (0, bytes[self.below(bytes.len())..].iter().take(24).copied().collect()),
        };
        bytes.splice(at..bytes.len().min(at + length), new);
    }

    /// Most changes leave the syntax whole: a number for a number, a word for a word, or lines moved about.
    pub fn mutate_text(&mut self, text: &str, fragments: &[&str]) -> String {
        let is_word = |letter: char| letter.is_alphanumeric() || "_.-$".contains(letter);
        let mut pieces = Vec::new();
        for piece in text.split_inclusive(|letter| !is_word(letter)) {
            let (word, mark) = piece.split_at(piece.trim_end_matches(|letter| !is_word(letter)).len());
            pieces.extend([word, mark].into_iter().filter(|piece| !piece.is_empty()));
        }
        let words: Vec<&str> = pieces.iter().copied().filter(|piece| piece.starts_with(char::is_alphabetic)).collect();
        match self.below(8) {
            0..=2 => {
                let numeral = self.pick(&NUMERALS);
                let number = self.choose(pieces.iter_mut().filter(|piece| piece.parse::<f64>().is_ok()));
                number.into_iter().for_each(|number| *number = numeral);
            }
            3 if !words.is_empty() => {
                let other = self.pick(&words);
                let word = self.choose(pieces.iter_mut().filter(|piece| piece.starts_with(char::is_alphabetic)));
                word.into_iter().for_each(|word| *word = other);
            }
            4 => self.disorder(&mut pieces),
            5 => pieces.insert(self.below(pieces.len() + 1), self.pick(fragments)),
            _ => {
                pieces = text.split_inclusive('\n').collect();
                self.disorder(&mut pieces);
            }
        }
        pieces.concat()
    }

    /// Changes one place in a value, mostly to another of its type. Returns the keys that lead there.
    pub fn mutate_value(&mut self, value: &mut Value) -> String {
        let goes_in = !self.one_in(8);
        let (key, inner) = match value {
            Value::Table(table) if goes_in && !table.is_empty() => {
                let at = self.below(table.len());
                table.iter_mut().nth(at).map(|(key, inner)| (key.clone(), inner)).unwrap()
            }
            Value::List(items) if !items.is_empty() && self.one_in(2) => {
                let at = self.below(items.len());
                (at.to_string(), &mut items[at])
            }
            _ => {
                self.replace_value(value);
                return format!(" = {value}");
            }
        };
        format!(".{key}{}", self.mutate_value(inner))
    }

    fn replace_value(&mut self, value: &mut Value) {
        let others = [Value::Nil, Value::Number(0.0), "".into(), Value::Entity(Entity(0)), Value::Vector(Vec3::ZERO)];
        if self.one_in(4) || value.is_nil() {
            *value = self.pick(&[&others[..], &[Value::List(others.to_vec()), Value::table([])]].concat());
        }
        match value {
            Value::Nil => {}
            Value::Bool(flag) => *flag ^= true,
            Value::Number(number) => *number = self.pick(&NUMBERS),
            Value::Text(text) => *text = self.word(),
            Value::Vector(vector) => *vector = self.vector(),
            Value::Entity(entity) => *entity = self.entity(),
            Value::List(items) => self.disorder(items),
            Value::Table(table) => table.retain(|_, _| !self.one_in(3)),
        }
    }

    pub fn word(&mut self) -> String {
        self.pick(&crate::stage::WORDS).to_owned()
    }

    pub fn entity(&mut self) -> Entity {
        Entity(if self.one_in(4) { self.pick(&COUNTS) } else { self.below(40) as u64 })
    }
}
