use glam::{Vec2, Vec3};

use super::Clip;
use crate::core::asset::Ref;
use crate::core::data::{Data, DataError, Rule};
use crate::core::world::{Component, Pose};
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
    /// Its key in [`Controls::volumes`].
    pub(crate) fn name(self) -> String {
        self.to_value().as_text().unwrap_or_default().to_owned()
    }

    pub(crate) fn volume(self, controls: &Controls) -> f32 {
        controls.volumes.get(&self.name()).map_or(1.0, |volume| volume.clamp(0.0, 1.0))
    }

    pub(super) fn gain(self, controls: &Controls) -> f32 {
        Group::Master.volume(controls) * if self == Group::Master { 1.0 } else { self.volume(controls) }
    }
}

crate::record! {
    /// Plays a clip round and round.
    pub struct Sound {
        /// A WAV or Ogg Vorbis file.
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
    }
    verify = |sound| check_reach(sound.near, sound.range);
}

impl Component for Sound {
    const NAME: &'static str = "sound";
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
    pub(super) fn heard_from(&self, position: Vec3) -> PlayOptions {
        let Sound { volume, pitch, group, near, range, .. } = *self;
        PlayOptions { volume, pitch, group, position: self.positional.then_some(position), near, range }
    }
}

impl PlayOptions {
    /// The share that reaches the left and the right ear.
    pub(super) fn in_each_ear(&self, listener: &Pose) -> Vec2 {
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
