//! Each group's samples on their way to the master's, through its filter, reverb and ducking.

use std::f32::consts::{PI, SQRT_2};

use glam::Vec2;

use super::reverb::Reverb;
use crate::systems::sound::{Bus, Group};

/// Seconds in which a setting gets most of the way to a new value. At once, it would click.
const GLIDE: f32 = 0.005;
/// Seconds for ducking to set in.
const DUCK_ATTACK: f32 = 0.05;
/// A group counts as sounding from this amplitude up, which is -40 dB.
const SOUNDING: f32 = 0.01;
/// Seconds for which it still counts after that, to bridge the gaps between its waves and its words.
const DUCK_HOLD: f32 = 0.1;

const MASTER: usize = Group::Master as usize;

/// What the `sound_bus` components of one group add up to.
#[derive(Clone, Copy)]
pub(super) struct Effects {
    volume: f32,
    low_pass: f32,
    reverb: f32,
    reverb_time: f32,
    /// Under each other group, the volume that is left and the seconds of release.
    ducks: [(f32, f32); Group::COUNT],
}

impl Default for Effects {
    fn default() -> Effects {
        Effects { volume: 1.0, low_pass: Bus::OPEN, reverb: 0.0, reverb_time: 0.0, ducks: [(1.0, 0.0); Group::COUNT] }
    }
}

impl Effects {
    pub(super) fn add(&mut self, bus: &Bus) {
        self.volume = (self.volume * bus.volume).min(100.0);
        self.low_pass = self.low_pass.min(bus.low_pass);
        if bus.reverb > 0.0 && (bus.reverb, bus.reverb_time) > (self.reverb, self.reverb_time) {
            (self.reverb, self.reverb_time) = (bus.reverb, bus.reverb_time);
        }
        if let Some(other) = bus.duck_under {
            let (volume, release) = &mut self.ducks[other as usize];
            (*volume, *release) = (volume.min(bus.duck_volume), release.max(bus.duck_release));
        }
    }
}

#[derive(Default)]
pub(super) struct Buses {
    pub effects: [Effects; Group::COUNT],
    samples: [Vec<Vec2>; Group::COUNT],
    strips: [Strip; Group::COUNT],
}

/// What one group's effects remember.
#[derive(Default)]
struct Strip {
    /// The volume, the reverb's level and the filter's cutoff, on their way to what is set.
    gliding: Option<[f32; 3]>,
    filter: [Vec2; 2],
    reverb: Reverb,
    /// Under each other group: how far it is ducked, from 0 to 1, and the seconds for which that holds.
    ducked: [(f32, f32); Group::COUNT],
}

impl Buses {
    pub(super) fn begin(&mut self, frames: usize) {
        for samples in &mut self.samples {
            samples.clear();
            samples.resize(frames, Vec2::ZERO);
        }
    }

    /// Where the voices of a group are added.
    pub(super) fn input(&mut self, group: Group) -> &mut [Vec2] {
        &mut self.samples[group as usize]
    }

    /// Silences every echo.
    pub(super) fn reset(&mut self) {
        self.strips = Default::default();
    }

    pub(super) fn mix(&mut self, rate: f32) -> &[Vec2] {
        let (master, groups) = self.samples.split_first_mut().expect("the master is the first group");
        for (index, samples) in (1..).zip(&mut *groups) {
            self.strips[index].process(&self.effects[index], rate, samples);
        }
        for (index, samples) in (1..).zip(&*groups) {
            let (ducks, ducked) = (&self.effects[index].ducks[1..], &mut self.strips[index].ducked[1..]);
            let may_duck = ducks.iter().any(|(volume, _)| *volume < 1.0);
            for (at, (sum, sample)) in master.iter_mut().zip(samples).enumerate() {
                let over = ducks.iter().zip(&mut *ducked).zip(&*groups).filter(|_| may_duck);
                let gains = over.map(|((setting, ducked), other)| duck(*setting, ducked, other[at], rate));
                *sum += *sample * gains.fold(1.0, f32::min);
            }
        }
        self.strips[MASTER].process(&self.effects[MASTER], rate, master);
        master
    }
}

/// The gain for one sample, under a sample of another group.
fn duck((volume, release): (f32, f32), (depth, hold): &mut (f32, f32), other: Vec2, rate: f32) -> f32 {
    *hold = if other.abs().max_element() >= SOUNDING { DUCK_HOLD } else { (*hold - 1.0 / rate).max(0.0) };
    let seconds = if *hold > 0.0 { DUCK_ATTACK } else { -release.max(GLIDE) };
    *depth = (*depth + 1.0 / (seconds * rate)).clamp(0.0, 1.0);
    1.0 - *depth * (1.0 - volume)
}

impl Strip {
    fn process(&mut self, effects: &Effects, rate: f32, samples: &mut [Vec2]) {
        let goal = [effects.volume, effects.reverb, effects.low_pass];
        let gliding = self.gliding.get_or_insert(goal);
        if effects.reverb > 0.0 {
            self.reverb.tune(rate, effects.reverb_time);
        } else if self.reverb.is_silent() && *gliding == [1.0, 0.0, Bus::OPEN] && *gliding == goal {
            self.filter = [Vec2::ZERO, samples.last().copied().unwrap_or(self.filter[1])];
            return;
        }
        let share = (1.0 / (GLIDE * rate)).min(1.0);
        for sample in samples {
            for (now, goal) in gliding.iter_mut().zip(goal) {
                *now = if (goal - *now).abs() < 1e-4 * goal.max(1.0) { goal } else { *now + (goal - *now) * share };
            }
            let [volume, reverb, cutoff] = *gliding;
            *sample = (*sample + self.reverb.next(*sample * reverb)) * volume;
            match cutoff < Bus::OPEN {
                true => *sample = low_pass(&mut self.filter, *sample, cutoff / rate),
                false => self.filter = [Vec2::ZERO, *sample],
            }
        }
    }
}

/// A Butterworth filter of two poles. As a state-variable filter, it stays stable while the cutoff moves.
fn low_pass([band, low]: &mut [Vec2; 2], input: Vec2, cycles_a_sample: f32) -> Vec2 {
    let gain = (PI * cycles_a_sample.min(0.49)).tan();
    let new_band = (*band + (input - *low) * gain) / (1.0 + gain * (gain + SQRT_2));
    let new_low = *low + new_band * gain;
    (*band, *low) = (super::flushed(2.0 * new_band - *band), super::flushed(2.0 * new_low - *low));
    new_low
}
