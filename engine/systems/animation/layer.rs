//! The state machine of one layer: which state it is in, how far through, and what is fading out.

use super::Animation;
use super::animator::{Layer, Transition};
use super::rig::{Rig, RigLayer};
use super::stride::{Played, Stride};
use crate::core::data::Rule;
use crate::record;

/// Beyond this many states that are fading out, the faintest is dropped.
const MAX_FADING: usize = 8;
/// Cycles in one tick.
const MAX_STEP: f32 = 16.0;
/// No transition waits for more.
const MAX_CYCLES: f32 = 1000.0;

record! {
    /// What a layer is playing.
    pub struct LayerPlayback {
        /// The name of its state.
        state: String = String::new(),
        /// How far through the state it is, from 0 to 1.
        progress: f32 = 0.0 => 0..=1,
        /// What the last tick added to `progress`.
        step: f32 = 0.0 => -MAX_STEP..=MAX_STEP,
        /// How many times through the state has played.
        cycles: f32 = 0.0 => 0.0..=MAX_CYCLES,
        /// Seconds that the last change of state takes.
        blend: f32 = 0.0 => 0.0..,
        /// The states that are fading out.
        fading: Vec<FadingState> = Vec::new() => Rule::AtMost(MAX_FADING),
    }
}

record! {
    /// A state that is fading out.
    pub struct FadingState {
        /// Its name.
        state: String = String::new(),
        /// How far through it is, from 0 to 1.
        progress: f32 = 0.0 => 0..=1,
        /// What the last tick added to `progress`.
        step: f32 = 0.0 => -MAX_STEP..=MAX_STEP,
        /// Its share of the layer.
        weight: f32 = 0.0 => 0..=1,
    }
}

/// One state's part in a layer's pose.
pub(super) struct StateShare {
    pub state: usize,
    pub progress: f32,
    pub step: f32,
    pub weight: f32,
}

impl LayerPlayback {
    fn own_weight(&self) -> f32 {
        (1.0 - self.fading.iter().map(|track| track.weight).sum::<f32>()).max(0.0)
    }

    /// Starts a state from its beginning. A layer's first state does not fade in.
    pub(super) fn enter(&mut self, layer: &Layer, state: usize, blend: f32, animation: &Animation) {
        let (weight, state) = (self.own_weight(), &layer.states[state]);
        let left = std::mem::replace(&mut self.state, state.name.clone());
        if !left.is_empty() {
            self.fading.push(FadingState { state: left, progress: self.progress, step: self.step, weight });
        }
        if self.fading.len() > MAX_FADING {
            self.fading.sort_by(|a, b| b.weight.total_cmp(&a.weight));
            self.fading.pop();
        }
        let progress = f32::from(state.speed.get(animation) < 0.0);
        (self.progress, self.step, self.cycles, self.blend) = (progress, 0.0, 0.0, blend);
    }

    /// The states that show, without `none`.
    pub(super) fn shares<'a>(&'a self, layer: &'a Layer) -> impl Iterator<Item = StateShare> + 'a {
        let fading = self.fading.iter().map(|it| (&it.state, it.progress, it.step, it.weight));
        let all = [(&self.state, self.progress, self.step, self.own_weight())].into_iter().chain(fading);
        all.filter_map(|(name, progress, step, weight)| {
            Some(StateShare { state: layer.state(name).filter(|&it| it > 0 && weight > 0.0)?, progress, step, weight })
        })
    }

    /// How much of the layer its states fill, from 0 to 1.
    pub(super) fn presence(&self, layer: &Layer) -> f32 {
        let total: f32 = self.shares(layer).map(|share| share.weight).sum();
        if total > 0.9999 { 1.0 } else { total }
    }

    /// Takes the first transition that applies. `heard` tells whether a signal has reached the entity in this tick.
    pub(super) fn choose(&mut self, layer: &Layer, animation: &Animation, heard: impl Fn(&str) -> bool) {
        let state = layer.state(&self.state).unwrap_or_else(|| {
            self.enter(layer, layer.start, layer.keys.blend, animation);
            layer.start
        });
        let applies = |it: &&Transition| {
            (if it.from.is_empty() { it.to != state } else { it.from.contains(&state) })
                && self.cycles >= it.after
                && it.on.as_deref().is_none_or(&heard)
                && it.when.as_ref().is_none_or(|when| when.holds(animation))
        };
        if let Some(transition) = layer.transitions.iter().find(applies) {
            self.enter(layer, transition.to, transition.blend, animation);
        }
    }

    /// Plays for a tick, and tells of each clip that moved. Returns the state's end signal, if that is due.
    pub(super) fn advance<'a>(
        &mut self,
        rig: &'a Rig,
        (layer, bound): (&'a Layer, &RigLayer),
        animation: &Animation,
        dt: f32,
        mut played: impl FnMut(Played<'a>),
    ) -> Option<&'a str> {
        let mut play = |state: usize, from: f32, weight: f32, is_current: bool| {
            let (clips, state) = (rig.blend((layer, bound), state, animation), &layer.states[state]);
            // The clips keep in step, at the mean of their lengths. One that is a single pose has no say in that.
            let timed = || clips.iter().filter(|(clip, _)| clip.length > 0.0);
            let rate = timed().map(|it| it.1).sum::<f32>() / timed().map(|it| it.0.length * it.1).sum::<f32>();
            let step = match state.speed.get(animation) * dt * rate {
                step if step.is_nan() => state.speed.get(animation).signum() * f32::from(!state.looping),
                step => step.clamp(-MAX_STEP, MAX_STEP),
            };
            let stride = Stride { from, step, length: 1.0, looping: state.looping };
            let heaviest = (0..clips.len()).max_by(|a, b| clips[*a].1.total_cmp(&clips[*b].1));
            for (index, &(clip, share)) in clips.iter().enumerate() {
                played(Played { clip, stride, weight: weight * share, leads: is_current && heaviest == Some(index) });
            }
            (stride.to(), if state.looping { step } else { stride.to() - from }, step)
        };
        let fading: f32 = self.fading.iter().map(|track| track.weight).sum();
        let kept = (1.0 - dt / self.blend / fading).clamp(0.0, 1.0);
        self.fading.retain_mut(|track| {
            track.weight *= kept;
            if let Some(state) = layer.state(&track.state) {
                (track.progress, track.step, _) = play(state, track.progress, track.weight, false);
            }
            track.weight > 1e-4
        });

        let (index, before) = (layer.state(&self.state)?, self.progress);
        let (state, (progress, step, wanted)) = (&layer.states[index], play(index, before, self.own_weight(), true));
        let has_ended = (before < 1.0 && before + wanted >= 1.0) || (before > 0.0 && before + wanted <= 0.0);
        // The sum of the steps may round to just under 1.
        let least = if has_ended { 1.0 } else { 0.0 };
        (self.progress, self.step, self.cycles) =
            (progress, step, (self.cycles + wanted.abs()).clamp(least, MAX_CYCLES));
        state.end_signal.as_deref().filter(|_| has_ended)
    }
}

impl Layer {
    /// How much it shows while a state fills it.
    pub(super) fn weight(&self, animation: &Animation) -> f32 {
        self.weight.get(animation).clamp(0.0, 1.0)
    }
}
