//! The music that is playing, and what it is fading from. It belongs to no entity, so it outlasts a scene.

use std::f32::consts::FRAC_PI_2;

use super::{Clip, PlayOptions};
use crate::core::asset::Ref;
use crate::core::data::Rule;

/// The most tracks at once. The oldest is cut off for another.
const MAX_TRACKS: usize = 8;

crate::record! {
    /// How music comes in.
    pub(crate) struct MusicOptions {
        /// Seconds over which it rises, and what was playing falls.
        fade: f32 = 1.0 => 0.0..=3600.0,
        /// 1 is as recorded.
        volume: f32 = 1.0 => 0.0..=10.0,
    }
}

crate::record! {
    /// One clip of the music.
    pub(crate) struct Track {
        clip: Option<Ref<Clip>> = None,
        /// The tick in which it began.
        start: u64 = 0,
        /// Its volume when the fade began.
        from: f32 = 0.0 => 0.0..=15.0,
        /// Its volume when the fade ends.
        to: f32 = 0.0 => 0.0..=10.0,
    }
}

crate::record! {
    /// The music, as [`Music::play`] left it.
    pub(crate) struct Music {
        /// Oldest first.
        tracks: Vec<Track> = Vec::new() => Rule::AtMost(MAX_TRACKS),
        /// The tick in which the last fade began.
        fade_start: u64 = 0,
        /// Its seconds.
        fade: f32 = 0.0 => 0.0..=3600.0,
    }
}

impl Music {
    /// A clip that is still heard goes on from where it is.
    pub(super) fn play(&mut self, clip: Option<Ref<Clip>>, options: &MusicOptions, tick: u64, dt: f64) {
        let goal = |track: &Track| if track.clip == clip { options.volume } else { 0.0 };
        let is_there = clip.is_none() || self.tracks.iter().any(|track| track.clip == clip);
        // A script may ask on every tick, and the fade must still end.
        if is_there && self.tracks.iter().all(|track| track.to == goal(track)) {
            return;
        }
        let heard = self.tracks.iter().map(|it| Track { from: self.volume(it, tick, dt), to: goal(it), ..it.clone() });
        let mut tracks = Vec::from_iter(
            heard.zip(&self.tracks).filter(|(new, old)| new.from > 0.0 || old.to * new.to > 0.0).map(|(new, _)| new),
        );
        if clip.is_some() && tracks.iter().all(|track| track.clip != clip) {
            tracks.drain(..(tracks.len() + 1).saturating_sub(MAX_TRACKS));
            tracks.push(Track { clip, start: tick, from: 0.0, to: options.volume });
        }
        *self = Music { tracks, fade_start: tick, fade: options.fade };
    }

    /// The power goes evenly from one track to the other, so that the middle of a fade is no quieter.
    fn volume(&self, track: &Track, tick: u64, dt: f64) -> f32 {
        let seconds = (tick.saturating_sub(self.fade_start) as f64 * dt) as f32;
        if seconds >= self.fade {
            return track.to;
        }
        let (rising, falling) = (seconds / self.fade * FRAC_PI_2).sin_cos();
        (track.from * falling).hypot(track.to * rising)
    }

    /// What is heard: each track's clip, how it is played, and the tick in which it began.
    pub(crate) fn heard(&self, tick: u64, dt: f64) -> impl Iterator<Item = (&Ref<Clip>, PlayOptions, u64)> {
        self.tracks.iter().filter_map(move |track| {
            let volume = Some(self.volume(track, tick, dt)).filter(|volume| *volume > 0.0 || track.to > 0.0)?;
            let options = PlayOptions { volume, group: super::Group::Music, ..PlayOptions::default() };
            Some((track.clip.as_ref()?, options, track.start))
        })
    }
}
