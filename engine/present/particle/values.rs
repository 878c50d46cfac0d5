//! The two forms in which a particle's numbers and colours vary: by chance, and over its life.

use glam::Vec4;

use crate::core::data::{Color, Data, DataError, Kind, Value};

/// A number or colour that can be blended with another.
pub trait Mix: Data + Copy + PartialEq {
    fn mix(self, other: Self, share: f32) -> Self;

    /// Whether `self` may be the first end of a range whose second is `other`.
    fn may_precede(self, _other: Self) -> bool {
        true
    }
}

impl Mix for f32 {
    fn mix(self, other: f32, share: f32) -> f32 {
        self + (other - self) * share
    }

    fn may_precede(self, other: f32) -> bool {
        self <= other
    }
}

impl Mix for Color {
    fn mix(self, other: Color, share: f32) -> Color {
        let [r, g, b, a] = channels(self).lerp(channels(other), share).to_array();
        Color { r, g, b, a }
    }
}

pub(crate) fn channels(color: Color) -> Vec4 {
    Vec4::new(color.r, color.g, color.b, color.a)
}

/// One value, or `[low, high]`, from which each particle picks its own.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Range<T> {
    /// The least.
    pub low: T,
    /// The most.
    pub high: T,
}

impl<T: Mix> Range<T> {
    /// A range of one value.
    pub fn only(value: T) -> Range<T> {
        Range { low: value, high: value }
    }

    pub(super) fn at(self, share: f32) -> T {
        self.low.mix(self.high, share)
    }
}

impl<T: Mix> Data for Range<T> {
    fn kind() -> Kind {
        Kind::Either(vec![T::kind(), <[T; 2]>::kind()])
    }

    fn to_value(&self) -> Value {
        if self.low == self.high { self.low.to_value() } else { [self.low, self.high].to_value() }
    }

    fn from_value(value: &Value) -> Result<Self, DataError> {
        if !matches!(value, Value::List(ends) if ends.len() == 2) {
            let either = |error: DataError| DataError::new(format!("{error}; a range is written [low, high]"));
            return T::from_value(value).map(Range::only).map_err(either);
        }
        match <[T; 2]>::from_value(value)? {
            [low, high] if low.may_precede(high) => Ok(Range { low, high }),
            _ => Err(DataError::expected("a range with its lower end first", value)),
        }
    }
}

/// Values over a particle's life: spread evenly, or as `[moment, value]` pairs with moments from 0 to 1.
#[derive(Clone, Debug, PartialEq)]
pub struct Curve<T> {
    /// Never empty, and in order of time.
    keys: Vec<(f32, T)>,
}

/// The most keys that a curve may have, which is the room that the shader has for them.
pub(crate) const MAX_KEYS: usize = 16;

impl<T: Mix> Curve<T> {
    pub(super) fn flat(value: T) -> Curve<T> {
        Curve { keys: vec![(0.0, value)] }
    }

    pub(crate) fn keys(&self) -> &[(f32, T)] {
        &self.keys
    }

    pub(super) fn at(&self, moment: f32) -> T {
        let next = self.keys.partition_point(|(time, _)| *time <= moment);
        let (start, from) = self.keys[next.saturating_sub(1)];
        match self.keys.get(next) {
            Some(&(end, to)) if next > 0 => from.mix(to, (moment - start) / (end - start)),
            _ => from,
        }
    }
}

impl<T: Mix> Data for Curve<T> {
    fn kind() -> Kind {
        Kind::List(Box::new(Kind::Either(vec![T::kind(), <[Value; 2]>::kind()])), None)
    }

    fn to_value(&self) -> Value {
        Value::List(
            self.keys.iter().map(|(time, value)| Value::List(vec![time.to_value(), value.to_value()])).collect(),
        )
    }

    fn from_value(value: &Value) -> Result<Self, DataError> {
        let items = Vec::<Value>::from_value(value).ok().filter(|items| (1..=MAX_KEYS).contains(&items.len()));
        let allowed = format!("a list of 1 to {MAX_KEYS} values, or of [moment, value] pairs");
        let items = items.ok_or_else(|| DataError::expected(allowed, value))?;
        let mut keys: Vec<(f32, T)> = Vec::new();
        for (index, item) in items.iter().enumerate() {
            let earliest = keys.last().map_or(0.0, |(time, _)| *time);
            let even = index as f32 / (items.len() - 1).max(1) as f32;
            keys.push(key(item, earliest, even).map_err(|error| error.at(index + 1))?);
        }
        Ok(Curve { keys })
    }
}

fn key<T: Mix>(item: &Value, earliest: f32, even: f32) -> Result<(f32, T), DataError> {
    let (time, value) = match item {
        Value::List(pair) if pair.len() == 2 => (f32::from_value(&pair[0])?, T::from_value(&pair[1])?),
        _ => (even, T::from_value(item)?),
    };
    if !(earliest..=1.0).contains(&time) {
        return Err(DataError::expected(format_args!("a moment from {earliest} to 1"), &time.to_value()));
    }
    Ok((time, value))
}
