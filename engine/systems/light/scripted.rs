//! The `scripted_light` component, and how it answers signals.

use std::collections::BTreeMap;

use super::{Key, Wave, key};
use crate::core::data::{DataError, Rule};
use crate::core::random::Random;
use crate::core::world::{Component, Tracking};
use crate::{choice, record};

choice! {
    /// Multiplies brightness, on top of any wave or key.
    pub enum LightType {
        Steady = "steady",
        /// 0.6 + 0.39 sin 2πt
        Pulse = "pulse",
        /// 0.9 + 0.09 sin 2πt
        SubtlePulse = "subtle_pulse",
        /// Dark for the last quarter of each period.
        Blink = "blink",
        /// Rolled 16 times a period: dark half of the time, else from 0.5 to 1.
        Flicker = "flicker",
        /// Eight short flashes a period.
        Strobe = "strobe",
    }
}

choice! {
    pub enum Effect {
        None = "none",
        /// Sways, and dips gently.
        TorchWaver = "torch_waver",
        /// Leaps, and dips by up to two fifths.
        FireWaver = "fire_waver",
        /// Throws the moving net of light that water does.
        WaterShimmer = "water_shimmer",
        /// A beam that sweeps round once a period.
        Searchlight = "searchlight",
    }
}

choice! {
    /// What a signal does to a light.
    pub enum Action {
        Ignore = "ignore",
        TurnOn = "turn_on",
        TurnOff = "turn_off",
        Toggle = "toggle",
        /// On from the signal until as many releases have come as signals.
        ControlOn = "control_on",
        ControlOff = "control_off",
        /// On or off, evenly.
        Random = "random",
        NextKey = "next_key",
    }
}

record! {
    /// Drives the entity's `light` with waves, keys and signals.
    pub struct ScriptedLight {
        /// Seconds in which t runs from 0 to 1. Below 0, it runs backwards.
        period: f32 = 1.0,
        /// The t at which it starts, to put lights out of step.
        start: f32 = 0.0 => -1.0..=1.0,
        /// A channel that a wave drives ignores the light's own value, and the keys'.
        waves: Vec<Wave> = Vec::new() => Rule::AtMost(16),
        /// Added to the hue that a wave or key gives.
        hue_start: f32 = 0.0 => -1.0..=1.0,
        /// Multiplies brightness, on top of waves and keys.
        r#type: LightType = LightType::Steady,
        /// The period of the `type`, if not `period`.
        type_period: Option<f32> = None => 0.001..,
        /// Moves or patterns the light.
        effect: Effect = Effect::None,
        /// Signals that it listens to, each with what it does: `{ hall = "toggle" }`.
        signals: BTreeMap<String, Action> = BTreeMap::new(),
        /// Seconds after a signal in which others are ignored. Those that control it always count.
        retrigger_delay: f32 = 0.0 => 0.0..,
        /// Signals and scripts change this.
        on: bool = true,
        /// Its brightness while off.
        off_value: f32 = 0.0 => 0.0..=1e5,
        /// Hides the corona while off.
        switch_corona: bool = false,
        /// Looks that it goes through, by time or by signal: none, or two or more.
        keys: Vec<Key> = Vec::new() => Rule::AtMost(1024),
        /// The triggered key that shows, from 1. With none, the light's own values show until the first signal.
        key: Option<usize> = None => 1..,
        /// Timed keys blend their hue the long way round.
        long_hue: bool = false,
        /// Seconds for which it flickers when switched on.
        flicker_time: f32 = 0.0 => 0.0..,
        /// Seconds between the flicker's rolls.
        flicker_period: f32 = 0.05 => 0.001..,
        /// The chance that a roll is dark.
        flicker_probability: f32 = 0.5 => 0.0..=1.0,
        /// Sent when the flicker ends.
        flicker_signal: Option<String> = None,
        /// Sends that signal to this entity alone.
        flicker_to_self: bool = false,
        /// What the light remembers. Filled in when it first runs.
        memory: Option<Memory> = None => Rule::State,
    }
    verify = |light| {
        if light.period.abs() < 0.001 {
            return Err(DataError::new(format!("expected 0.001 s or more, either way; got {}", light.period)).at("period"));
        }
        key::verify(&light.keys).map_err(|error| error.at("keys"))?;
        let triggered = if light.is_timed() { 0 } else { light.keys.len() };
        if let Some(key) = light.key.filter(|&key| key > triggered) {
            return Err(DataError::new(format!("there is no key {key}: the light has {triggered} without a `time`")).at("key"));
        }
        match light.signals.iter().find(|(_, action)| **action == Action::NextKey && triggered == 0) {
            Some((name, _)) => Err(DataError::new("\"next_key\" needs `keys` without a `time`").at(name).at("signals")),
            None => Ok(()),
        }
    };
}

record! {
    /// The running state of a scripted light. Moments are ticks.
    pub struct Memory {
        started: u64 = 0,
        /// Of its random rolls.
        seed: u32 = 0,
        /// Controlling signals not yet released.
        held: u32 = 0,
        was_on: bool = false,
        triggered: Option<u64> = None,
        /// When it was switched on, while it still flickers.
        flickering: Option<u64> = None,
    }
}

impl Component for ScriptedLight {
    const NAME: &'static str = "scripted_light";
    const TRACKING: Tracking = Tracking::Changes;
}

/// Whether `seconds` have gone by in so many ticks. The margin keeps rounding from costing a whole tick.
pub(super) fn elapsed(ticks: u64, dt: f64, seconds: f32) -> bool {
    (ticks as f64 + 1e-3) * dt >= f64::from(seconds)
}

impl ScriptedLight {
    pub(super) fn is_timed(&self) -> bool {
        self.keys.first().is_some_and(|key| key.time.is_some())
    }

    /// Starts a new light, and starts or stops the flicker of one that was switched.
    pub(super) fn settle(&mut self, tick: u64, seed: u32) {
        let memory = self.memory.get_or_insert_with(|| {
            // Nobody is inside yet.
            self.on &= !self.signals.values().any(|&action| action == Action::ControlOn);
            Memory { started: tick, seed, was_on: self.on, ..Memory::default() }
        });
        if memory.was_on != self.on {
            memory.flickering = (self.on && self.flicker_time > 0.0).then_some(tick);
            memory.was_on = self.on;
        }
    }

    pub(super) fn handle_signal(&mut self, signal: &str, tick: u64, dt: f64, random: &mut Random) {
        let Some(memory) = &mut self.memory else { return };
        let released = signal.strip_suffix(":release").and_then(|name| self.signals.get(name));
        if let Some(&action @ (Action::ControlOn | Action::ControlOff)) = released {
            if memory.held == 1 {
                self.on = action == Action::ControlOff;
            }
            memory.held = memory.held.saturating_sub(1);
        }
        let waiting =
            memory.triggered.is_some_and(|then| !elapsed(tick.saturating_sub(then), dt, self.retrigger_delay));
        match self.signals.get(signal) {
            Some(&action @ (Action::ControlOn | Action::ControlOff)) => {
                memory.held = memory.held.saturating_add(1);
                self.on = action == Action::ControlOn;
                return;
            }
            None | Some(Action::Ignore) => return,
            Some(_) if waiting => return,
            Some(Action::TurnOn) => self.on = true,
            Some(Action::TurnOff) => self.on = false,
            Some(Action::Toggle) => self.on = !self.on,
            Some(Action::Random) => self.on = random.fraction() < 0.5,
            Some(Action::NextKey) => self.key = Some(self.key.map_or(1, |key| key % self.keys.len() + 1)),
        }
        memory.triggered = Some(tick);
    }
}
