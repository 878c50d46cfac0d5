//! Reads the `[Particle]` section of a `Particle.txt` by Clonk's rules, and says where those drop something.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::path::Path;

use crate::core::data::{DataError, Diagnostic};
use crate::tools::import::place;

#[rustfmt::skip]
const KEYS: [&str; 24] = [
    "Name", "MaxCount", "MinLifetime", "MaxLifetime", "InitFn", "ExecFn", "CollisionFn", "DrawFn", "Face", "YOff",
    "Delay", "Repeats", "Reverse", "FadeOutLen", "FadeOutDelay", "RByV", "GravityAcc", "WindDrift", "VertexCount",
    "VertexY", "Additive", "AlphaFade", "Parallaxity", "Attach",
];

pub(crate) struct Section<'a> {
    path: &'a Path,
    /// Each key's value, line number and whole line.
    entries: BTreeMap<&'a str, (&'a str, u32, &'a str)>,
    pub warnings: Vec<Diagnostic>,
}

impl<'a> Section<'a> {
    /// `text` has `\n` for each line ending.
    pub(crate) fn parse(path: &'a Path, text: &'a str) -> Result<Section<'a>, Diagnostic> {
        let mut section = Section { path, entries: BTreeMap::new(), warnings: Vec::new() };
        let (mut inside, mut seen) = (false, false);
        for (line, number) in text.lines().map(str::trim).zip(1..) {
            if !line.strip_prefix('[').unwrap_or(line).starts_with(|c: char| c.is_ascii_alphabetic()) {
                continue;
            }
            let skipped = if line.starts_with('[') {
                inside = !seen && line.starts_with("[Particle]");
                seen |= inside;
                (!inside).then(|| "only the first [Particle] section is read".to_owned())
            } else {
                match line.split_once('=').map(|(key, value)| (key.trim(), value.trim())) {
                    _ if !inside => (!seen).then(|| "this stands before [Particle]".to_owned()),
                    None => Some("expected Key=Value".to_owned()),
                    Some((key, _)) if !KEYS.contains(&key) => Some(DataError::unknown("key", key, KEYS).message),
                    Some((key, _)) if section.has(key) => Some(format!("of a repeated {key}, the first counts")),
                    Some((key, value)) => section.entries.insert(key, (value, number, line)).and(None),
                }
            };
            let warning =
                |why| Diagnostic::warning(format!("skipped, as in Clonk: {why}")).at(place(path, number, line));
            section.warnings.extend(skipped.map(warning));
        }
        if !seen {
            return Err(Diagnostic::error("there is no [Particle] section; letter case counts").at(place(path, 0, "")));
        }
        Ok(section)
    }

    pub(crate) fn has(&self, key: &str) -> bool {
        self.entries.contains_key(key)
    }

    /// `Key=Value` for each of `keys` that the file has.
    pub(crate) fn quote(&self, keys: &[&str]) -> String {
        let given = keys.iter().filter_map(|key| Some(format!("{key}={}", self.entries.get(key)?.0)));
        given.collect::<Vec<_>>().join(", ").replace(char::is_control, " ")
    }

    pub(crate) fn text(&self, key: &str) -> &'a str {
        self.entries.get(key).map_or("", |(value, ..)| value)
    }

    /// The place of the key's value among `words`.
    pub(crate) fn word(&self, key: &str, words: &[&str]) -> Result<usize, Diagnostic> {
        words.iter().position(|word| *word == self.text(key)).ok_or_else(|| match self.has(key) {
            true => self.error(key, DataError::unknown("function", self.text(key), words)),
            false => {
                self.error(key, format!("this key is required, in this letter case; allowed: {}", words.join(", ")))
            }
        })
    }

    pub(crate) fn number(&mut self, key: &str, default: i32, allowed: RangeInclusive<i32>) -> Result<i32, Diagnostic> {
        self.numbers(key, [default], allowed).map(|[number]| number)
    }

    pub(crate) fn flag(&mut self, key: &str) -> Result<bool, Diagnostic> {
        Ok(self.number(key, 0, i32::MIN..=i32::MAX)? != 0)
    }

    /// Items that are missing keep their defaults.
    pub(crate) fn numbers<const N: usize>(
        &mut self,
        key: &str,
        mut numbers: [i32; N],
        allowed: RangeInclusive<i32>,
    ) -> Result<[i32; N], Diagnostic> {
        let mut items = self.text(key).split(',').map(str::trim);
        let mut dropped = false;
        for (number, item) in numbers.iter_mut().zip(&mut items) {
            let (read, rest) = leading_integer(item);
            dropped |= !rest.is_empty();
            let fitted = i32::try_from(read.unwrap_or((*number).into())).ok().filter(|it| allowed.contains(it));
            let (least, most) = (allowed.start(), allowed.end());
            *number = fitted.ok_or_else(|| self.error(key, format!("expected {least} to {most}, got {item}")))?;
        }
        if dropped || items.any(|item| !item.is_empty()) {
            let read = numbers.map(|number| number.to_string()).join(",");
            self.warn(key, format!("read as {read}, as in Clonk, which takes whole numbers and drops what follows"));
        }
        Ok(numbers)
    }

    pub(crate) fn error(&self, key: &str, message: impl std::fmt::Display) -> Diagnostic {
        let (_, number, line) = self.entries.get(key).copied().unwrap_or_default();
        Diagnostic::error(format!("{key}: {message}")).at(place(self.path, number, line))
    }

    pub(crate) fn warn(&mut self, key: &str, message: impl std::fmt::Display) {
        let Diagnostic { message, location, .. } = self.error(key, message);
        self.warnings.push(Diagnostic { location, ..Diagnostic::warning(message) });
    }
}

/// The decimal or `0x` number that `text` starts with, and the rest.
fn leading_integer(text: &str) -> (Option<i64>, &str) {
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    let hex = unsigned.strip_prefix("0x").or(unsigned.strip_prefix("0X"));
    let (radix, digits) = hex.map_or((10, unsigned), |digits| (16, digits));
    let (digits, rest) = digits.split_at(digits.find(|c: char| !c.is_digit(radix)).unwrap_or(digits.len()));
    if digits.is_empty() {
        return (None, text);
    }
    let size = i64::from_str_radix(digits, radix).unwrap_or(i64::MAX);
    (Some(if text.starts_with('-') { -size } else { size }), rest)
}
