//! Where particles come from: scripts, emitters and other particles.

use std::sync::Arc;

use glam::{Quat, Vec3};

use super::columns::bytes_of;
use super::emitter::{EmitterState, pose_at_tick_start};
use super::launch::{Launch, MAX_BURST, chance, signed};
use super::motion::{EventKind, ParticleEvent, StepContext};
use super::pool::{Owner, ParticlePool, SpawnBatch};
use super::{Cast, Create, Emitter, Particle, ParticleType, Particles};
use crate::core::asset::Ref;
use crate::core::data::{Diagnostic, Entity};
use crate::core::random::Random;
use crate::core::state::State;
use crate::core::world::Pose;

/// The most particles of all types together.
const MAX_LIVE: usize = 4_000_000;
/// How many generations of child effects one tick sets off. Types that set each other off go on in the next.
const GENERATIONS: usize = 4;

/// Makes particles during one tick.
pub(super) struct Sources<'a> {
    pub particles: &'a mut Particles,
    pub state: &'a State,
    pub context: &'a StepContext<'a>,
}

/// The place from which particles are launched, over one tick.
#[derive(Clone, Copy)]
struct Origin {
    before: Pose,
    now: Pose,
    /// Of which they take the share that `inherit` says.
    velocity: Vec3,
    /// Added to each one's velocity.
    thrown: Vec3,
}

impl Origin {
    fn at(position: Vec3, rotation: Quat, velocity: Vec3) -> Origin {
        let pose = Pose { position, rotation, ..Pose::IDENTITY };
        Origin { before: pose, now: pose, velocity, thrown: Vec3::ZERO }
    }
}

/// Particles of one type, asked for at once.
struct Request<'a> {
    kind: &'a Arc<ParticleType>,
    name: &'a Ref<ParticleType>,
    launch: Launch,
    count: u32,
    owner: Option<Owner>,
}

impl Sources<'_> {
    pub(crate) fn create(&mut self, name: &Ref<ParticleType>, options: &Create) {
        let Some(kind) = &self.state.assets.get(name) else { return };
        let Some((owner, origin)) = self.command_origin(options.owner, options.behind, options.position) else {
            return;
        };
        let count = options.count.unwrap_or(kind.settings.count);
        let origin = Origin { thrown: options.velocity, ..origin };
        self.launch(Request { kind, name, launch: options.launch(), count, owner }, origin, |_| 0.0);
    }

    pub(crate) fn cast(&mut self, name: &Ref<ParticleType>, options: &Cast) {
        let Some(kind) = &self.state.assets.get(name) else { return };
        let Some((owner, origin)) = self.command_origin(options.owner, options.behind, options.position) else {
            return;
        };
        let launch = Launch { size: options.size, ..Launch::default() };
        let depth = if options.planar.or(kind.settings.planar) == Some(true) { 0.0 } else { 1.0 };
        self.add(Request { kind, name, launch, count: options.count, owner }, |_, particle, random| {
            particle.position = origin.now.position;
            particle.velocity = Vec3::new(signed(random), signed(random), signed(random) * depth) * options.speed;
            if let Some(range) = options.color {
                particle.color = std::array::from_fn(|channel| bytes_of(range.at(chance(random)))[channel]);
            }
        });
    }

    /// `None` if the owner has gone since the command was given.
    fn command_origin(&self, owner: Option<Entity>, behind: bool, at: Option<Vec3>) -> Option<(Option<Owner>, Origin)> {
        let Some(entity) = owner else {
            return Some((None, Origin::at(at.unwrap_or_default(), Quat::IDENTITY, Vec3::ZERO)));
        };
        let moving = self.state.world.contains(entity).then(|| self.origin_of(entity))?;
        let origin = Origin::at(at.unwrap_or(moving.now.position), Quat::IDENTITY, moving.velocity);
        Some((Some(Owner { entity, behind }), origin))
    }

    fn origin_of(&self, entity: Entity) -> Origin {
        let (before, now) = (pose_at_tick_start(&self.state.world, entity), self.state.world.pose(entity));
        Origin { before, now, velocity: (now.position - before.position) / self.context.dt, thrown: Vec3::ZERO }
    }

    pub(crate) fn run_emitters(&mut self) {
        let mut query = self.state.world.query::<(&Entity, &Emitter)>();
        let mut emitters: Vec<_> = query.iter().filter(|(_, emitter)| emitter.emitting).collect();
        emitters.sort_unstable_by_key(|(entity, _)| **entity);
        let mut emitter_states = std::mem::take(&mut self.particles.emitter_states);
        for (&entity, emitter) in emitters {
            let emitter_state = self.emit(entity, emitter, emitter_states.remove(&entity));
            self.particles.emitter_states.extend(emitter_state.map(|emitter_state| (entity, emitter_state)));
        }
    }

    /// `emitter_state` is `None` for an emitter that was not on in the last tick.
    fn emit(&mut self, entity: Entity, emitter: &Emitter, emitter_state: Option<EmitterState>) -> Option<EmitterState> {
        let name = emitter.r#type.as_ref()?;
        let kind = &self.state.assets.get(name)?;
        let owner = kind.settings.attach.then_some(Owner { entity, behind: emitter.behind });
        let request = |count| Request { kind, name, launch: emitter.launch(), count, owner };
        let (origin, dt) = (self.origin_of(entity), self.context.dt);
        let Some(mut emitter_state) = emitter_state else {
            if !self.particles.resumed {
                self.launch(request(emitter.burst), origin, |_| 0.0);
            }
            return Some(EmitterState::default());
        };

        emitter_state.waited += dt;
        if emitter.every > 0.0 && emitter_state.waited >= emitter.every - dt * 0.01 {
            emitter_state.waited = (emitter_state.waited - emitter.every).min(emitter.every);
            self.launch(request(emitter.burst), origin, |_| 0.0);
        }

        // Each is born at its own moment within the tick, so that a fast emitter leaves an even trail.
        let rate = emitter.rate.unwrap_or(if emitter.burst > 0 { 0.0 } else { kind.settings.rate });
        let (owed, due) = (emitter_state.owed, f64::from(rate) * self.state.dt);
        let count = (owed + due + 1e-6).floor();
        emitter_state.owed = owed + due - count;
        let age = |number: u32| (1.0 - (f64::from(number + 1) - owed) / due).clamp(0.0, 1.0) as f32;
        self.launch(request(count as u32), origin, age);
        Some(emitter_state)
    }

    pub(crate) fn spawn_pending_effects(&mut self) {
        let mut allowed = MAX_BURST as usize;
        for _ in 0..GENERATIONS {
            let waiting = self.particles.pools.values_mut().filter(|pool| !pool.events.is_empty());
            let waiting: Vec<_> = waiting.map(|it| (it.kind.clone(), std::mem::take(&mut it.events))).collect();
            for (kind, events) in waiting {
                events.iter().take(allowed).for_each(|event| self.spawn_child_effects(&kind, event));
                allowed = allowed.saturating_sub(events.len());
            }
        }
    }

    fn spawn_child_effects(&mut self, parent: &ParticleType, event: &ParticleEvent) {
        let children = match event.kind {
            EventKind::Birth => &parent.settings.on_birth,
            EventKind::Collision => &parent.settings.on_collision,
            EventKind::Death => &parent.settings.on_death,
        };
        let origin = Origin::at(event.position, Quat::from_rotation_arc(Vec3::Y, event.up), event.velocity);
        for child in children {
            let Some(name) = child.r#type.as_ref().filter(|_| chance(&mut self.particles.random) < child.chance) else {
                continue;
            };
            let Some(kind) = &self.state.assets.get(name) else { continue };
            let count = child.count.unwrap_or(kind.settings.count);
            let scale = Some((child.scale.unwrap_or(1.0) * event.scale).min(1e3));
            self.launch(
                Request { kind, name, launch: Launch { scale, ..child.launch() }, count, owner: None },
                origin,
                |_| 0.0,
            );
        }
    }

    /// `age` gives how much of the tick has passed since each one's birth.
    fn launch(&mut self, request: Request, origin: Origin, age: impl Fn(u32) -> f32) {
        let resolved_launch = request.launch.over(request.kind.settings.launch());
        let attached = request.owner.is_some() && request.kind.settings.attach;
        let carried = origin.thrown + if attached { Vec3::ZERO } else { origin.velocity * resolved_launch.inherit };
        let Origin { before, now, .. } = origin;
        self.add(request, |number, particle, random| {
            let (place, velocity) = resolved_launch.fire(random);
            particle.age = age(number);
            let turning = before.rotation != now.rotation;
            let rotation = if turning { now.rotation.lerp(before.rotation, particle.age) } else { now.rotation };
            particle.position = now.position.lerp(before.position, particle.age) + rotation * (place * now.scale);
            particle.velocity = rotation * velocity + carried;
        });
    }

    fn add(&mut self, request: Request, place: impl FnMut(u32, &mut Particle, &mut Random)) {
        let Request { kind, name, launch, count, owner } = request;
        if count == 0 {
            return;
        }
        let Particles { pools, random, level, .. } = &mut *self.particles;
        let room = MAX_LIVE.saturating_sub(pools.values().map(ParticlePool::count).sum());
        if count as usize > room {
            let message = format!("at most {MAX_LIVE} particles live at once, so some are not made");
            self.state.assets.report(Diagnostic::warning(message));
        }
        // Names that differ only in spelling stand for one type.
        let known = pools.values().position(|pool| Arc::ptr_eq(&pool.kind, kind));
        let index = known.unwrap_or_else(|| pools.insert_full(name.clone(), ParticlePool::new(kind.clone())).0);
        let batch = SpawnBatch {
            count: count.min(room as u32),
            owner,
            resolved_launch: &launch.over(kind.settings.launch()),
            limit: kind.settings.max_count as usize * (*level as usize + 20) / 150,
            world: &self.state.world,
            context: self.context,
            random,
        };
        pools[index].add(batch, place);
    }
}
