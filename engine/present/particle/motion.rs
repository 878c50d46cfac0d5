//! One tick of one chunk of particles.

use std::f32::consts::TAU;

use glam::Vec3;
use wide::f32x4;

use super::collision::{Contact, Solids, travel};
use super::columns::{Block, Chunk, LANES, Particle, axes, splat};
use super::life::{Life, TravelTime};
use super::{Air, Behaviour, Collision, ParticleType, Turn, smoke};
use crate::core::prefetch::prefetch_ahead;

/// Keeps drag from slowing particles into the subnormal numbers, which processors handle a hundred times slower.
const DENORMAL_GUARD: f32 = 1e-20;

/// What all particles share in one tick.
pub(super) struct StepContext<'a> {
    pub dt: f32,
    /// Seconds, for the eddies.
    pub time: f32,
    pub gravity: Vec3,
    pub air: Air,
    /// `None` in a scene with no bodies.
    pub solids: Option<Solids<'a>>,
}

/// What a group of particles is attached to. Their own positions and velocities are relative to it.
#[derive(Clone, Copy, Default)]
pub(super) struct ParentMotion {
    pub position: Vec3,
    pub velocity: Vec3,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum EventKind {
    Birth,
    Collision,
    Death,
}

/// Something that happened to a particle whose type has child effects for it.
pub(super) struct ParticleEvent {
    pub kind: EventKind,
    pub position: Vec3,
    pub velocity: Vec3,
    /// The normal of the surface that was hit.
    pub up: Vec3,
    /// Multiplies the children's. A particle does not keep its own, so only a birth passes one on.
    pub scale: f32,
}

impl ParticleEvent {
    pub(crate) fn new(kind: EventKind, position: Vec3, velocity: Vec3) -> ParticleEvent {
        ParticleEvent { kind, position, velocity, up: Vec3::Y, scale: 1.0 }
    }
}

/// A type's settings, worked out for one tick.
pub(super) struct Motion<'a> {
    pub kind: &'a ParticleType,
    pub context: &'a StepContext<'a>,
    pub gravity: Vec3,
    life: Life,
    travel_time: TravelTime<'a>,
    /// The share of the difference from the air's velocity that a tick takes away: in the open, and out of the wind.
    drag: (f32, f32),
    air_velocity: Vec3,
    /// The box that they may not leave.
    limits: (Vec3, Vec3),
}

impl<'a> Motion<'a> {
    pub(crate) fn new(kind: &'a ParticleType, context: &'a StepContext<'a>) -> Motion<'a> {
        let (settings, air) = (&kind.settings, &context.air);
        let share = |rate: f32| -(-rate * context.dt).exp_m1();
        let all_drag = settings.drag + settings.wind_drag;
        let playing = kind.strip.main_end.is_some();
        let top = air.max.with_y(air.max.y.min(settings.ceiling.unwrap_or(f32::MAX)));
        Motion {
            kind,
            context,
            gravity: context.gravity * settings.gravity,
            life: Life::of(kind, context.dt),
            travel_time: TravelTime::of(kind, context.dt),
            drag: (share(all_drag), share(settings.drag)),
            air_velocity: air.wind * (settings.wind_drag / all_drag.max(f32::MIN_POSITIVE)),
            limits: if playing { (Vec3::MIN, Vec3::MAX) } else { (air.min, top) },
        }
    }

    /// Whether each particle asks the physics world something.
    pub(crate) fn is_costly(&self) -> bool {
        let settings = &self.kind.settings;
        let asks = settings.collision != Collision::None || settings.wind_drag > 0.0;
        self.context.solids.is_some() && (asks || settings.behaviour == Behaviour::Smoke)
    }

    pub(crate) fn advance(&self, chunk: &mut Chunk, parent: ParentMotion) -> Vec<ParticleEvent> {
        let mut removals = Removals::default();
        if self.kind.settings.behaviour == Behaviour::Smoke {
            let mut index = 0;
            chunk.change_each(|puff| {
                if !smoke::advance(puff, self, parent) {
                    removals.ended.push((index, true));
                }
                index += 1;
            });
        } else if self.is_costly() || self.kind.settings.turbulence > 0.0 {
            self.advance_blocks::<true>(chunk, parent, &mut removals);
        } else {
            self.advance_blocks::<false>(chunk, parent, &mut removals);
        }
        for &(index, counts_as_death) in removals.ended.iter().rev() {
            if counts_as_death && !self.kind.settings.on_death.is_empty() {
                let Particle { position, velocity, .. } = chunk.get(index);
                let (position, velocity) = (position + parent.position, velocity + parent.velocity);
                removals.events.push(ParticleEvent::new(EventKind::Death, position, velocity));
            }
            chunk.remove(index);
        }
        removals.events
    }

    /// Compiled twice, so that types with no use for the `EXTRAS` get a loop without their calls.
    fn advance_blocks<const EXTRAS: bool>(&self, chunk: &mut Chunk, parent: ParentMotion, removals: &mut Removals) {
        let settings = &self.kind.settings;
        let (low, high) = (splat(self.limits.0 - parent.position), splat(self.limits.1 - parent.position));
        let pull = splat(self.gravity * self.context.dt + DENORMAL_GUARD);
        let (air, drag) = (splat(self.air_velocity - parent.velocity), f32x4::splat(self.drag.0));
        let solids = self.context.solids.as_ref().filter(|_| EXTRAS);
        let (life, count) = (self.life, chunk.len());

        for (first, block) in (0..).step_by(LANES).zip(&mut chunk.blocks) {
            prefetch_ahead(block);
            let Block { position, velocity, .. } = *block;
            let lanes = LANES.min(count - first);
            let beyond = axes(|axis| position[axis].simd_lt(low[axis]) | position[axis].simd_gt(high[axis]));
            let mut left = (beyond[0] | beyond[1] | beyond[2]).to_bitmask();
            if left != 0 {
                left = lanes_where(lanes, |lane| self.has_left(&block.get(lane), parent));
            }

            let mut push = axes(|axis| pull[axis] + (air[axis] - velocity[axis]) * drag);
            if let Some(solids) = solids.filter(|_| settings.wind_drag > 0.0) {
                self.block_wind(block, lanes, parent, solids, &mut push);
            }
            if EXTRAS && settings.turbulence > 0.0 {
                let eddies = self.eddies(&position);
                push = axes(|axis| push[axis] + eddies[axis]);
            }

            let seconds = self.travel_time.seconds(block);
            let mut killed = 0;
            match solids.filter(|_| settings.collision != Collision::None) {
                Some(solids) => killed = self.collide(block, &seconds.as_array()[..lanes], parent, solids, removals),
                None => block.position = axes(|axis| position[axis] + velocity[axis] * seconds),
            }
            block.velocity = axes(|axis| block.velocity[axis] + push[axis]);
            block.age += f32x4::ONE;

            // The margin lets a life of a whole number of ticks end on that tick, however its seconds were rounded.
            let ended = (block.age * 1.000_002).simd_ge(life.ticks(block)).to_bitmask() | killed;
            if ended | left != 0 {
                let gone = (0..lanes).filter(|lane| (ended | left) >> lane & 1 == 1);
                removals.ended.extend(gone.map(|lane| (first + lane, ended >> lane & 1 == 1)));
            }
        }
    }

    /// Whether all of it is outside the limits, and it is not on its way in.
    #[cold]
    fn has_left(&self, particle: &Particle, parent: ParentMotion) -> bool {
        let (position, velocity) = (particle.position + parent.position, particle.velocity + parent.velocity);
        let half = particle.size() / 2.0;
        let below = (position + half).cmple(self.limits.0) & velocity.cmple(Vec3::splat(1e-9));
        let above = (position - half).cmpge(self.limits.1) & velocity.cmpge(Vec3::splat(-1e-9));
        (below | above).any()
    }

    /// Takes the wind out of `push` for those inside a fixed body.
    fn block_wind(&self, block: &Block, lanes: usize, parent: ParentMotion, solids: &Solids, push: &mut [f32x4; 3]) {
        for lane in 0..lanes {
            let particle = block.get(lane);
            if solids.contains(particle.position + parent.position) {
                let windless = self.gravity * self.context.dt - (particle.velocity + parent.velocity) * self.drag.1;
                (0..3).for_each(|axis| push[axis].as_mut_array()[lane] = windless[axis]);
            }
        }
    }

    /// Each axis is pushed by waves along the other two, so the flow swirls without bunching particles up.
    fn eddies(&self, position: &[f32x4; 3]) -> [f32x4; 3] {
        let settings = &self.kind.settings;
        let phase = axes(|axis| position[axis] * (TAU / 2.0 / settings.eddy_size));
        axes(|axis| {
            let (next, last) = (phase[(axis + 1) % 3], phase[(axis + 2) % 3]);
            let drift = self.context.time * (1.1 + 0.37 * axis as f32);
            let waves = (next + last * 0.43 + drift).sin() + (last * 1.71 - next * 0.6 - drift * 1.3).sin();
            waves * (0.5 * settings.turbulence * self.context.dt)
        })
    }

    /// Moves each particle as far as it gets in its `seconds`, and returns the lanes of those that the impact killed.
    fn collide(
        &self,
        block: &mut Block,
        seconds: &[f32],
        parent: ParentMotion,
        solids: &Solids,
        removals: &mut Removals,
    ) -> u32 {
        let settings = &self.kind.settings;
        lanes_where(seconds.len(), |lane| {
            let mut particle = block.get(lane);
            // A particle that only points still tests for collisions as if it moved.
            let (start, points) = (particle.position, settings.rotation == Turn::Pointing);
            let contact =
                travel(&mut particle, if points { self.context.dt } else { seconds[lane] }, self, parent, solids);
            particle.position = if points { start } else { particle.position };
            block.set(lane, &particle);
            let Some(Contact { point, normal, is_impact }) = contact else { return false };
            let dies = settings.collision == Collision::Die;
            if (is_impact || dies) && !settings.on_collision.is_empty() {
                let velocity = particle.velocity + parent.velocity;
                removals
                    .events
                    .push(ParticleEvent { up: normal, ..ParticleEvent::new(EventKind::Collision, point, velocity) });
            }
            dies
        })
    }
}

#[derive(Default)]
struct Removals {
    /// In order of index, each with whether its end counts as a death.
    ended: Vec<(usize, bool)>,
    events: Vec<ParticleEvent>,
}

fn lanes_where(lanes: usize, mut holds: impl FnMut(usize) -> bool) -> u32 {
    (0..lanes).map(|lane| u32::from(holds(lane)) << lane).sum()
}
