//! The `sound` component, and the options for playing a clip.

use glam::{Vec2, Vec3};

use super::Clip;
use crate::core::asset::Ref;
use crate::core::data::{Data, DataError, Rule};
use crate::core::world::{Component, Pose, Tracking};
use crate::systems::input::Controls;

/// How much of a sound straight to one side is taken from the other ear. All of it is tiring in headphones.
const WIDEST_PAN: f32 = 0.9;

crate::choice! {
    /// Sounds that share a volume control. That of `master` scales every group.
    pub enum Group {
        Master = "master",
        Effects = "effects",
        Music = "music",
        Voice = "voice",
        Ambience = "ambience",
        Interface = "interface",
    }
}

impl Group {
    pub(crate) const COUNT: usize = Group::Interface as usize + 1;

    /// Its key in [`Controls::volumes`].
    pub(crate) fn name(self) -> String {
        self.to_value().as_text().unwrap_or_default().to_owned()
    }

    pub(crate) fn volume(self, controls: &Controls) -> f32 {
        controls.volumes.get(&self.name()).map_or(1.0, |volume| volume.clamp(0.0, 1.0))
    }

    pub(crate) fn gain(self, controls: &Controls) -> f32 {
        Group::Master.volume(controls) * if self == Group::Master { 1.0 } else { self.volume(controls) }
    }
}

crate::record! {
    /// How far a loop had played when it last started or changed pitch.
    pub(crate) struct SoundClock {
        /// The clip that this is about.
        clip: String = String::new(),
        /// When that was.
        tick: u64 = 0,
        /// Seconds of the clip, over all of its rounds.
        played: f64 = 0.0,
        /// The pitch since then.
        pitch: f32 = 1.0,
    }
}

crate::record! {
    /// Plays a clip round and round.
    pub(crate) struct Sound {
        /// A WAV, Ogg Vorbis, FLAC or MP3 file.
        clip: Option<Ref<Clip>> = None,
        /// Turning this on again starts the clip from its beginning.
        playing: bool = true,
        /// 1 is as recorded.
        volume: f32 = 1.0 => 0.0..=10.0,
        /// 2 is an octave up, and twice as fast.
        pitch: f32 = 1.0 => 0.01..=16.0,
        /// The volume control that it is under.
        group: Group = Group::Effects,
        /// Whether it comes from the entity. If not, it sounds the same everywhere, as music does.
        positional: bool = true,
        /// Metres within which it is at full volume.
        near: f32 = 3.0 => Rule::Positive,
        /// Metres beyond which it is silent.
        range: f32 = 40.0 => Rule::Positive,
        /// Where the loop has got to, so that it goes on from there after a load or rewind.
        clock: Option<SoundClock> = None => Rule::State,
    }
    verify = |sound| check_reach(sound.near, sound.range);
}

impl Component for Sound {
    const NAME: &'static str = "sound";
    const TRACKING: Tracking = Tracking::Changes;
}

crate::record! {
    /// How a clip is played once.
    pub struct PlayOptions {
        /// 1 is as recorded.
        volume: f32 = 1.0 => 0.0..=10.0,
        /// 2 is an octave up, and twice as fast.
        pitch: f32 = 1.0 => 0.01..=16.0,
        /// The volume control that it is under.
        group: Group = Group::Effects,
        /// Where in the world it comes from. With none, it sounds the same everywhere.
        position: Option<Vec3> = None,
        /// Metres within which it is at full volume.
        near: f32 = 3.0 => Rule::Positive,
        /// Metres beyond which it is silent.
        range: f32 = 40.0 => Rule::Positive,
    }
    verify = |options| check_reach(options.near, options.range);
}

fn check_reach(near: f32, range: f32) -> Result<(), DataError> {
    if range > near {
        return Ok(());
    }
    Err(DataError::expected(format_args!("more than `near`, which is {near}"), &range.to_value()).at("range"))
}

impl Sound {
    /// The clock goes by ticks alone, never by the file or the device, so it is the same on every machine.
    pub(crate) fn update_clock(&mut self, tick: u64, dt: f64) {
        let Some(clip) = self.clip.as_ref().filter(|_| self.playing).map(Ref::name) else { return self.clock = None };
        let played = match self.clock.as_ref().filter(|clock| clock.clip == clip) {
            Some(clock) if clock.pitch == self.pitch => return,
            Some(_) => self.played(tick, dt),
            None => 0.0,
        };
        self.clock = Some(SoundClock { clip: clip.to_owned(), tick, played, pitch: self.pitch });
    }

    /// Seconds of the clip.
    pub(crate) fn played(&self, tick: u64, dt: f64) -> f64 {
        let since = |clock: &SoundClock| tick.saturating_sub(clock.tick) as f64 * dt * f64::from(clock.pitch);
        self.clock.as_ref().map_or(0.0, |clock| clock.played + since(clock))
    }

    pub(crate) fn options_at(&self, position: Vec3) -> PlayOptions {
        let Sound { volume, pitch, group, near, range, .. } = *self;
        PlayOptions { volume, pitch, group, position: self.positional.then_some(position), near, range }
    }
}

impl PlayOptions {
    /// The share that reaches the left and the right ear.
    pub(crate) fn stereo_gains(&self, listener: &Pose) -> Vec2 {
        let Some(position) = self.position else { return Vec2::ONE };
        let offset = listener.rotation.inverse() * (position - listener.position);
        // Within `near` the pan narrows, so that a sound passing through the head does not jump between the ears.
        let distance = offset.length().max(self.near);
        if !offset.is_finite() || distance >= self.range {
            return Vec2::ZERO;
        }
        let loudness = self.near / distance * (self.range - distance) / (self.range - self.near);
        let pan = offset.x / distance * WIDEST_PAN;
        Vec2::new(1.0 - pan, 1.0 + pan).min(Vec2::ONE).map(f32::sqrt) * loudness
    }
}
