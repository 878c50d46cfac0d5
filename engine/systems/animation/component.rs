//! The `animation` component, and the clock of its own `clip`.

use std::collections::BTreeMap;

use glam::Vec3;

use super::animator::Animator;
use super::condition::Parameter;
use super::file::MAX_PARAMETERS;
use super::ik::{Goal, Ik, LookAt};
use super::layer::LayerPlayback;
use super::rig::Rig;
use super::stride::{Played, Stride, wrap};
use crate::core::asset::Ref;
use crate::core::data::Rule;
use crate::core::world::Component;
use crate::record;
use crate::systems::model::Model;
use crate::systems::model::names::at_most;

/// Metres a second, along each axis.
pub(super) const MAX_SPEED: f32 = 1000.0;
const MAX_LIBRARIES: usize = 64;
const MAX_CONSTRAINTS: usize = 32;

record! {
    /// Moves the bones of the entity's model: a clip, then an animator's layers, then `look_at` and `ik`.
    pub struct Animation {
        /// Setting another fades to it. With none, the model is at rest.
        clip: String = String::new(),
        /// 1 is as authored; below 0 plays backwards.
        speed: f32 = 1.0 => -1000.0..=1000.0,
        /// If not, it stops on its last pose.
        looping: bool = true,
        /// Seconds that a change of clip takes.
        blend: f32 = 0.2 => 0.0..,
        /// Seconds into the clip. A change of clip resets it.
        time: f32 = 0.0 => 0.0..,
        /// A second clip, kept in step with the first: a run to mix with a walk.
        mix: Option<String> = None,
        /// The share of `mix` in the pose.
        mix_weight: f32 = 0.5 => 0.0..=1.0,
        /// Sent to this entity each time the clip reaches its end.
        end_signal: Option<String> = None,
        /// More models whose clips it can play. Their bones have the names of its own.
        clips_from: Vec<Ref<Model>> = Vec::new() => Rule::AtMost(MAX_LIBRARIES),
        /// Its layers go over `clip`, and its events and root motion hold for `clip` too.
        animator: Option<Ref<Animator>> = None,
        /// Values for the animator's parameters, by name. One that is not here has its default.
        parameters: BTreeMap<String, Parameter> = BTreeMap::new(),
        /// If not, root motion only sets `root_velocity` and `root_spin`, for a script to use.
        apply_root_motion: bool = true,
        /// Bones that turn to a point, by name.
        look_at: BTreeMap<String, LookAt> = BTreeMap::new(),
        /// Hands and feet that reach for a point, by name.
        ik: BTreeMap<String, Ik> = BTreeMap::new(),
        /// The clip that `time` belongs to.
        playing: Option<String> = None => Rule::State,
        /// The clips that are fading out.
        fading: Vec<Track> = Vec::new() => Rule::State,
        /// What each of the animator's layers is playing.
        layers: BTreeMap<String, LayerPlayback> = BTreeMap::new() => Rule::State,
        /// Metres a second in the world at which root motion moves it.
        root_velocity: Vec3 = Vec3::ZERO => Rule::State => -MAX_SPEED..=MAX_SPEED,
        /// Degrees a second at which root motion turns it to the left.
        root_spin: f32 = 0.0 => Rule::State,
        /// Its smoothed velocity along its own axes, while the animator uses a built-in parameter.
        velocity: Vec3 = Vec3::ZERO => Rule::State => -MAX_SPEED..=MAX_SPEED,
        /// The built-in parameter.
        grounded: bool = true => Rule::State,
        /// Where each of `look_at` is aimed.
        look_goals: BTreeMap<String, Goal> = BTreeMap::new() => Rule::State,
        /// Where each of `ik` is aimed.
        ik_goals: BTreeMap<String, Goal> = BTreeMap::new() => Rule::State,
    }
    verify = |animation| {
        at_most(MAX_PARAMETERS, "parameters", &animation.parameters)?;
        at_most(MAX_CONSTRAINTS, "look_at", &animation.look_at)?;
        at_most(MAX_CONSTRAINTS, "ik", &animation.ik)
    };
}

record! {
    /// A clip that is fading out.
    pub struct Track {
        clip: String = String::new(),
        time: f32 = 0.0,
        weight: f32 = 0.0,
    }
}

impl Component for Animation {
    const NAME: &'static str = "animation";
}

impl Animation {
    /// Starts fading to `clip`. A clip that is still fading out carries on from where it is.
    fn change_clip(&mut self) {
        let Some(clip) = self.playing.replace(self.clip.clone()) else { return };
        let weight = 1.0 - self.fading.iter().map(|track| track.weight).sum::<f32>();
        let resumed = self.fading.extract_if(.., |track| track.clip == self.clip).last();
        self.fading.push(Track { clip, time: self.time, weight });
        self.time = resumed.filter(|_| self.looping).map_or(0.0, |track| track.time);
    }

    /// The share of `clip` in the pose, against those that are fading out.
    pub(super) fn own_weight(&self) -> f32 {
        (1.0 - self.fading.iter().map(|track| track.weight).sum::<f32>()).max(0.0)
    }

    /// Plays `clip` for a tick, and tells of each clip that moved. Returns whether `clip` reached its end.
    pub(super) fn advance(&mut self, rig: &Rig, dt: f32, mut played: impl FnMut(Played)) -> bool {
        let clip = rig.clip(&self.clip);
        let (length, looping, step) = (clip.map_or(0.0, |clip| clip.length), self.looping, dt * self.speed);
        if self.playing.as_ref() != Some(&self.clip) {
            self.change_clip();
            if self.speed < 0.0 && self.time == 0.0 {
                self.time = length;
            }
        }
        let fading: f32 = self.fading.iter().map(|track| track.weight).sum();
        let kept = (1.0 - dt / self.blend / fading).clamp(0.0, 1.0);
        for track in &mut self.fading {
            track.weight *= kept;
            // A clip that had stopped at its end stays there while it fades.
            if let Some(clip) = rig.clip(&track.clip).filter(|clip| track.time < clip.length) {
                let stride = Stride { from: track.time, step, length: clip.length, looping };
                played(Played { clip, stride, weight: track.weight, leads: false });
                track.time = stride.to();
            }
        }
        self.fading.retain(|track| track.weight > 1e-4);

        let (before, after) = (self.time, self.time + step);
        let (stride, weight) = (Stride { from: before, step, length, looping }, self.own_weight());
        let mix = self.mix.as_ref().and_then(|mix| rig.clip(mix));
        let share = mix.map_or(0.0, |_| self.mix_weight);
        for (clip, share, leads) in [(clip, 1.0 - share, share <= 0.5), (mix, share, share > 0.5)] {
            clip.inspect(|clip| played(Played { clip, stride, weight: weight * share, leads }));
        }
        self.time = wrap(after, length, looping);
        (before < length && after >= length) || (before > 0.0 && after <= 0.0)
    }
}
