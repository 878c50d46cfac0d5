//! Keys: sets of values that a light steps or blends through.

use super::channels::Channels;
use super::{Channel, Effect, LightType};
use crate::core::data::DataError;
use crate::record;

record! {
    /// One look of a light. What it leaves out keeps the light's own value.
    pub struct Key {
        /// The t at which a timed key is reached. Keys without it are stepped through by signals.
        time: Option<f32> = None => 0.0..=1.0,
        /// The t at which it starts to blend into the next. Left out, it does so at once.
        hold_until: Option<f32> = None => 0.0..=1.0,
        /// In place of the light's.
        brightness: Option<f32> = None => 0.0..=1e5,
        /// From red at 0, through green at 1/3 and blue at 2/3.
        hue: Option<f32> = None => 0.0..=1.0,
        /// From white at 0 to the pure hue at 1.
        saturation: Option<f32> = None => 0.0..=1.0,
        /// In place of the light's.
        range: Option<f32> = None => 0.0..=1e4,
        /// In place of the light's.
        volume_brightness: Option<f32> = None => 0.0..=100.0,
        /// In place of the light's.
        volume_fog: Option<f32> = None => 0.0..=1.0,
        /// In place of the light's.
        volume_radius: Option<f32> = None => 0.0..=1e4,
        /// In place of the light's.
        corona_size: Option<f32> = None => 0.0..=1e4,
        /// In place of the scripted light's.
        r#type: Option<LightType> = None,
        /// In place of the scripted light's.
        effect: Option<Effect> = None,
        /// With false, the corona is hidden.
        corona: bool = true,
    }
}

/// Keys must be two or more, and all timed or none, in order.
pub(super) fn verify(keys: &[Key]) -> Result<(), DataError> {
    if keys.len() == 1 {
        return Err(DataError::new("a light has no keys, or two or more"));
    }
    let mut reached = 0.0;
    for (key, place) in keys.iter().zip(1..) {
        if key.time.is_some() != keys[0].time.is_some() || (key.time.is_none() && key.hold_until.is_some()) {
            return Err(DataError::new("give every key a `time`, or give none a `time` or `hold_until`").at(place));
        }
        for (name, time) in [("time", key.time), ("hold_until", key.hold_until)] {
            match time {
                Some(time) if time < reached => {
                    return Err(DataError::new(format!("times must rise, but {time} follows {reached}"))
                        .at(name)
                        .at(place));
                }
                time => reached = time.unwrap_or(reached),
            }
        }
    }
    Ok(())
}

/// A key with its gaps filled from the light's own values.
#[derive(Clone, Copy)]
pub(super) struct Look {
    pub channels: Channels,
    pub kind: LightType,
    pub effect: Effect,
    pub corona: bool,
}

impl Look {
    pub(crate) fn with(self, key: &Key, hue_start: f32) -> Look {
        let given = [
            key.brightness,
            key.hue.map(|hue| hue + hue_start),
            key.saturation,
            key.range,
            key.volume_brightness,
            key.volume_fog,
            key.volume_radius,
            key.corona_size,
        ];
        Look {
            channels: std::array::from_fn(|channel| given[channel].unwrap_or(self.channels[channel])),
            kind: key.r#type.unwrap_or(self.kind),
            effect: key.effect.unwrap_or(self.effect),
            corona: key.corona,
        }
    }
}

/// One timed key, and its blend into the next.
#[derive(Clone)]
pub(super) struct Span {
    look: Look,
    hold_until: f32,
    end: f32,
    /// What each channel gains over the blend.
    change: Channels,
}

/// The spans of timed keys. The last ends at t = 1, in the first key.
pub(super) fn spans(keys: &[Key], own: Look, hue_start: f32, long_hue: bool) -> Box<[Span]> {
    let span = |(index, key): (usize, &Key)| {
        let next = keys.get(index + 1);
        let (look, target) = (own.with(key, hue_start), own.with(next.unwrap_or(&keys[0]), hue_start));
        let mut change: Channels = std::array::from_fn(|channel| target.channels[channel] - look.channels[channel]);
        let hue = &mut change[Channel::Hue as usize];
        *hue -= hue.round();
        if long_hue && hue.abs() > 1e-6 {
            *hue -= hue.signum();
        }
        let hold_until = key.hold_until.or(key.time).unwrap_or(0.0);
        Span { look, hold_until, end: next.and_then(|next| next.time).unwrap_or(1.0), change }
    };
    keys.iter().enumerate().map(span).collect()
}

/// The look at `t`. Type, effect and corona change as the next key is reached.
#[inline]
pub(super) fn look_at(spans: &[Span], t: f32) -> Option<Look> {
    let span = spans.iter().find(|span| t < span.end).or(spans.first())?;
    let share =
        if t > span.hold_until && t < span.end { (t - span.hold_until) / (span.end - span.hold_until) } else { 0.0 };
    let channels = std::array::from_fn(|channel| span.look.channels[channel] + span.change[channel] * share);
    Some(Look { channels, ..span.look })
}
