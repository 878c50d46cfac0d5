//! Mixes voices into stereo samples, with gain ramps and a limiter.

use std::cmp::Reverse;
use std::sync::Arc;

use glam::Vec2;

use super::buses::Buses;
use super::resampler::Resampler;
use crate::core::data::Entity;
use crate::systems::sound::{Clip, Group, Stream};

/// The most sounds that play at once. The quietest give way, and of those equally loud the oldest; music never does.
pub const MAX_VOICES: usize = 64;
/// Seconds for a gain to change by 1. At once, it would click.
const RAMP: f32 = 0.01;
/// Seconds for the limiter to give back all the volume that it took.
const RECOVERY: f32 = 0.5;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum VoiceId {
    OneShot(u64),
    Loop(Entity),
    /// With the tick in which it began, and a hash of its name, since two may begin in one.
    Music(u64, u64),
}

/// A sound that should be playing.
pub(super) struct Voice {
    pub id: VoiceId,
    pub clip: Arc<Clip>,
    pub group: Group,
    /// Left and right.
    pub gains: Vec2,
    pub pitch: f32,
    /// Whether a stereo clip is heard as one source.
    pub mono: bool,
    /// Seconds into the clip at which it begins, if it is not playing yet. A loop's may be past the clip's end.
    pub start: f64,
}

impl Voice {
    /// This may seek in a file, so it is done while the mixer is not locked.
    pub(crate) fn open(&self, seconds: f64) -> Playhead {
        let first = (seconds * f64::from(self.clip.rate())).round() as u64 % self.clip.frames();
        let stream = Stream::new(self.clip.clone(), first, !matches!(self.id, VoiceId::OneShot(_)));
        Playhead { resampler: Resampler::new(stream), frame: first as f64, has_moved: false }
    }
}

/// A place in a clip.
pub(super) struct Playhead {
    resampler: Resampler,
    frame: f64,
    has_moved: bool,
}

struct Playing {
    voice: Voice,
    playhead: Playhead,
    /// On their way to the voice's.
    gains: Vec2,
}

#[derive(Default)]
pub(super) struct Mixer {
    pub buses: Buses,
    playing: Vec<Playing>,
    /// Stopped, and on their way to silence.
    fading: Vec<Playing>,
    /// Voices that have played to their end, which the caller does not know yet.
    ended: Vec<VoiceId>,
    /// The share of the volume that the limiter is holding back.
    limiting: f32,
}

impl Mixer {
    /// Takes out of `voices`, and returns, those for which there is no room.
    pub(crate) fn drop_quietest(voices: &mut Vec<Voice>) -> Vec<VoiceId> {
        // Numbers that are not negative sort as their bits do.
        let loudness = |voice: &Voice| voice.gains.max_element().abs().to_bits();
        voices.sort_unstable_by_key(|it| Reverse((matches!(it.id, VoiceId::Music(..)), loudness(it), it.id)));
        voices.drain(MAX_VOICES.min(voices.len())..).map(|voice| voice.id).collect()
    }

    /// The second at which a voice has to be opened: `None` if it is playing, unless its clip was reloaded.
    pub(crate) fn opens_at(&self, voice: &Voice) -> Option<f64> {
        match self.playing.iter().find(|old| old.is(voice)) {
            Some(old) if Arc::ptr_eq(&old.voice.clip, &voice.clip) => None,
            Some(old) => Some(old.playhead.frame / f64::from(old.voice.clip.rate())),
            None => (!self.ended.contains(&voice.id)).then_some(voice.start),
        }
    }

    /// Plays these from now on, each from its new playhead or else from where it had got to.
    pub(crate) fn play(&mut self, voices: Vec<(Voice, Option<Playhead>)>) {
        let mut before = std::mem::take(&mut self.playing);
        for (voice, opened) in voices {
            let old = before.iter().position(|old| old.is(&voice)).map(|at| before.swap_remove(at));
            self.playing.extend(match (old, opened) {
                (Some(old), opened) => Some(Playing { voice, playhead: opened.unwrap_or(old.playhead), ..old }),
                (None, Some(playhead)) => {
                    // To come in at once in the middle of a clip would click.
                    let gains = if playhead.frame > 0.0 { Vec2::ZERO } else { voice.gains };
                    Some(Playing { voice, playhead, gains })
                }
                (None, None) => None,
            });
        }
        for mut stopped in before.into_iter().filter(|old| old.playhead.has_moved).take(MAX_VOICES - self.fading.len())
        {
            stopped.voice.gains = Vec2::ZERO;
            self.fading.push(stopped);
        }
    }

    pub(crate) fn take_ended(&mut self) -> Vec<VoiceId> {
        std::mem::take(&mut self.ended)
    }

    pub(crate) fn render(&mut self, rate: u32, frames: &mut [[f32; 2]]) {
        let rate = rate.max(1) as f32;
        self.buses.begin(frames.len());
        let ended = self.playing.extract_if(.., |playing| !playing.add_to(rate, &mut self.buses));
        self.ended.extend(ended.map(|playing| playing.voice.id));
        self.fading.retain_mut(|fading| fading.add_to(rate, &mut self.buses) && fading.gains != Vec2::ZERO);
        for (frame, mixed) in frames.iter_mut().zip(self.buses.mix(rate)) {
            let peak = mixed.abs().max_element();
            self.limiting = (self.limiting - 1.0 / (RECOVERY * rate)).max(1.0 - 1.0 / peak.max(1.0));
            *frame = mixed.to_array().map(|sample| (sample * (1.0 - self.limiting)).clamp(-1.0, 1.0));
        }
    }
}

impl Playing {
    /// A reloaded clip counts as the same.
    fn is(&self, voice: &Voice) -> bool {
        self.voice.id == voice.id && self.voice.clip.path == voice.clip.path
    }

    /// Returns whether there is more to come.
    fn add_to(&mut self, rate: f32, buses: &mut Buses) -> bool {
        let Voice { ref clip, gains, pitch, mono, group, .. } = self.voice;
        let frames = buses.input(group);
        let stride = f64::from(clip.rate()) * f64::from(pitch) / f64::from(rate);
        let playhead = &mut self.playhead;
        playhead.frame = (playhead.frame + stride * frames.len() as f64) % clip.frames() as f64;
        playhead.has_moved = true;
        let is_audible = gains != Vec2::ZERO || self.gains != Vec2::ZERO;
        playhead.resampler.read(frames.len(), stride, is_audible, |index, sample| {
            let sample = if mono { Vec2::splat(sample.element_sum() / 2.0) } else { sample };
            self.gains = self.gains.move_towards(gains, 1.0 / (RAMP * rate));
            frames[index] += sample * self.gains;
        })
    }
}
