use std::cmp::Reverse;
use std::sync::Arc;

use glam::Vec2;

use super::Clip;
use crate::core::data::Entity;

/// The most sounds that play at once. The quietest give way, and of those equally loud the oldest.
pub const MAX_VOICES: usize = 64;
/// Seconds for a gain to change by 1. At once, it would click.
const RAMP: f32 = 0.01;
/// Seconds for the limiter to give back all the volume that it took.
const RECOVERY: f32 = 0.5;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum VoiceId {
    OneShot(u64),
    Loop(Entity),
}

/// A sound that should be playing.
pub(super) struct Voice {
    pub id: VoiceId,
    pub clip: Arc<Clip>,
    /// Left and right.
    pub gains: Vec2,
    pub pitch: f32,
    /// Whether a stereo clip is heard as one source.
    pub mono: bool,
}

struct Playing {
    voice: Voice,
    /// In the clip's frames.
    cursor: f64,
    /// On their way to the voice's.
    gains: Vec2,
}

#[derive(Default)]
pub(super) struct Mixer {
    playing: Vec<Playing>,
    /// Stopped, and on their way to silence.
    fading: Vec<Playing>,
    /// Played to their end, which whoever asks for them has yet to hear.
    ended: Vec<VoiceId>,
    /// The share of the volume that the limiter is holding back.
    limiting: f32,
}

impl Mixer {
    /// Plays these from now on, each from where it had got to, and returns those for which there is no room.
    pub fn play(&mut self, mut voices: Vec<Voice>) -> Vec<VoiceId> {
        voices.retain(|voice| !self.ended.contains(&voice.id));
        // Numbers that are not negative sort as their bits do.
        voices.sort_unstable_by_key(|voice| Reverse((voice.gains.max_element().abs().to_bits(), voice.id)));
        let left_out = voices.drain(MAX_VOICES.min(voices.len())..).map(|voice| voice.id).collect();

        let mut before = std::mem::take(&mut self.playing);
        for voice in voices {
            let same = before.iter().position(|old| old.voice.id == voice.id && old.voice.clip.path == voice.clip.path);
            let (cursor, gains) = same.map(|at| before.swap_remove(at)).map_or((0.0, voice.gains), |old| {
                // A reload may have shortened a loop's clip.
                (old.cursor % voice.clip.frames() as f64, old.gains)
            });
            self.playing.push(Playing { voice, cursor, gains });
        }
        for mut stopped in before.into_iter().filter(|old| old.cursor > 0.0).take(MAX_VOICES - self.fading.len()) {
            stopped.voice.gains = Vec2::ZERO;
            self.fading.push(stopped);
        }
        left_out
    }

    pub fn take_ended(&mut self) -> Vec<VoiceId> {
        std::mem::take(&mut self.ended)
    }

    pub fn render(&mut self, rate: u32, frames: &mut [[f32; 2]]) {
        let rate = rate.max(1) as f32;
        frames.fill([0.0; 2]);
        let ended = self.playing.extract_if(.., |playing| !playing.add_to(rate, frames));
        self.ended.extend(ended.map(|playing| playing.voice.id));
        self.fading.retain_mut(|fading| fading.add_to(rate, frames) && fading.gains != Vec2::ZERO);
        for frame in frames {
            let peak = Vec2::from(*frame).abs().max_element();
            self.limiting = (self.limiting - 1.0 / (RECOVERY * rate)).max(1.0 - 1.0 / peak.max(1.0));
            *frame = frame.map(|sample| (sample * (1.0 - self.limiting)).clamp(-1.0, 1.0));
        }
    }
}

impl Playing {
    /// Returns whether there is more to come.
    fn add_to(&mut self, rate: f32, frames: &mut [[f32; 2]]) -> bool {
        let Voice { id, ref clip, gains, pitch, mono } = self.voice;
        let looping = matches!(id, VoiceId::Loop(_));
        let length = clip.frames();
        let stride = f64::from(clip.rate()) * f64::from(pitch) / f64::from(rate);
        for frame in frames {
            let index = self.cursor as usize;
            let next = if looping { (index + 1) % length } else { (index + 1).min(length - 1) };
            let mut sample = clip.frame(index).lerp(clip.frame(next), self.cursor.fract() as f32);
            if mono {
                sample = Vec2::splat(sample.element_sum() / 2.0);
            }
            self.gains = self.gains.move_towards(gains, 1.0 / (RAMP * rate));
            *frame = (Vec2::from(*frame) + sample * self.gains).into();
            self.cursor += stride;
            if self.cursor >= length as f64 {
                if !looping {
                    return false;
                }
                self.cursor %= length as f64;
            }
        }
        true
    }
}
