//! All the live particles of one type.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec3;

use super::collision::sweep;
use super::columns::{Block, Chunk, Particle, SEED_MASK, bytes_of};
use super::launch::{Launch, ResolvedLaunch};
use super::life::TravelTime;
use super::motion::{EventKind, Motion, ParentMotion, ParticleEvent, StepContext};
use super::threads::{MIN_PARALLEL, Traversal, for_each_parallel};
use super::{Behaviour, Collision, ParticleType, smoke};
use crate::core::data::{Color, Entity};
use crate::core::random::Random;
use crate::core::world::World;

/// The entity that particles vanish with.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Owner {
    pub entity: Entity,
    pub behind: bool,
}

/// The particles of one type and owner.
#[derive(Default)]
pub(super) struct Group {
    pub chunks: Vec<Chunk>,
    /// The chunks before this one are full.
    open: usize,
    /// Positions are relative to the owner. It trails the type's `attach` until the first tick after an edit.
    pub attached: bool,
}

/// The live particles of one type.
pub struct ParticlePool {
    pub(crate) kind: Arc<ParticleType>,
    pub(super) groups: BTreeMap<Option<Owner>, Group>,
    pub(super) count: usize,
    /// Waiting for their child effects.
    pub(super) events: Vec<ParticleEvent>,
}

impl ParticlePool {
    pub(super) fn new(kind: Arc<ParticleType>) -> ParticlePool {
        ParticlePool { kind, groups: BTreeMap::new(), count: 0, events: Vec::new() }
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// In no order. Those that are attached are relative to their owner.
    pub fn particles(&self) -> impl Iterator<Item = Particle> {
        self.chunks().flat_map(|chunk| (0..chunk.len()).map(|index| chunk.get(index)))
    }

    /// The memory that the columns take up.
    pub fn bytes(&self) -> usize {
        self.chunks().map(|chunk| size_of::<Chunk>() + chunk.blocks.capacity() * size_of::<Block>()).sum()
    }

    pub(super) fn chunks(&self) -> impl Iterator<Item = &Chunk> {
        self.groups.values().flat_map(|group| &group.chunks)
    }

    pub(super) fn change_each(&mut self, mut change: impl FnMut(&mut Particle)) {
        self.groups.values_mut().flat_map(|group| &mut group.chunks).for_each(|chunk| chunk.change_each(&mut change));
    }

    /// Takes on an edited type. A particle that still has the size or colour that the old one gave it gets the new.
    pub(super) fn follow_edit(&mut self, edited: Arc<ParticleType>) {
        let old = std::mem::replace(&mut self.kind, edited.clone());
        let [before, after] = [&old, &edited].map(|kind| Launch::default().over(kind.settings.launch()));
        self.change_each(|particle| {
            let (mut was, mut now) = (*particle, *particle);
            randomize_look(&mut was, &old, &before);
            randomize_look(&mut now, &edited, &after);
            particle.traits = if particle.traits == was.traits { now.traits } else { particle.traits };
            particle.color = if particle.color == was.color { now.color } else { particle.color };
        });
    }

    pub(super) fn retain(&mut self, mut keep: impl FnMut(Option<Owner>) -> bool) {
        self.groups.retain(|owner, group| {
            group.chunks.retain(|chunk| chunk.len() > 0);
            group.open = 0;
            !group.chunks.is_empty() && keep(*owner)
        });
        self.count = self.chunks().map(Chunk::len).sum();
    }

    pub(super) fn advance(&mut self, world: &World, context: &StepContext) {
        let motion = Motion::new(&self.kind, context);
        let mut work = Vec::new();
        for (owner, group) in &mut self.groups {
            let parent = group.parent(*owner, &self.kind, world, context.dt);
            work.extend(group.chunks.iter_mut().map(|chunk| (chunk, parent, Vec::new())));
        }
        let on_threads = self.count >= MIN_PARALLEL / if motion.is_costly() { 16 } else { 1 };
        for_each_parallel(&mut work, Traversal::Forwards, on_threads, |(chunk, parent, events)| {
            *events = motion.advance(chunk, *parent)
        });
        self.events.extend(work.into_iter().flat_map(|(.., events)| events));
        self.retain(|owner| owner.is_none_or(|owner| world.contains(owner.entity)));
    }

    /// Adds up to `batch.count` particles. `place` gives each its position and velocity in the world and its age,
    /// which is how much of this tick has passed since its birth, and may change the rest.
    pub(super) fn add(&mut self, batch: SpawnBatch, mut place: impl FnMut(u32, &mut Particle, &mut Random)) {
        let SpawnBatch { count, owner, resolved_launch, limit, world, context, random } = batch;
        let kind = &*self.kind;
        let group = self.groups.entry(owner).or_default();
        let parent = group.parent(owner, kind, world, context.dt);
        let travel_time = TravelTime::of(kind, context.dt).at_birth();
        let solids = context.solids.as_ref().filter(|_| kind.settings.collision != Collision::None);
        for number in 0..count {
            let room = limit.saturating_sub(self.count) as u64;
            if room == 0 {
                break;
            }
            if room < limit as u64 / 2 && random.bits() % room < random.bits() % limit as u64 {
                continue;
            }
            let traits = random.bits() as u32 & SEED_MASK;
            let mut particle = Particle { position: Vec3::ZERO, velocity: Vec3::ZERO, age: 0.0, color: [0; 4], traits };
            randomize_look(&mut particle, kind, resolved_launch);
            place(number, &mut particle, random);
            if kind.settings.behaviour == Behaviour::Smoke {
                (particle.velocity.y, particle.color[3]) = (0.0, 0);
            }
            if !kind.settings.on_birth.is_empty() {
                let birth = ParticleEvent::new(EventKind::Birth, particle.position, particle.velocity);
                self.events.push(ParticleEvent { scale: resolved_launch.scale, ..birth });
            }
            let way = particle.velocity * (particle.age * travel_time);
            let probe = || particle.position - Vec3::Y * (kind.settings.probe * particle.size() / 2.0);
            let way = solids.and_then(|solids| sweep(probe(), way, solids)).map_or(way, |(reached, _)| reached);
            particle.position += way - (parent.position - parent.velocity * (particle.age * context.dt));
            group.push(&particle);
            self.count += 1;
        }
    }
}

/// A request for new particles.
pub(super) struct SpawnBatch<'a> {
    pub count: u32,
    pub owner: Option<Owner>,
    pub resolved_launch: &'a ResolvedLaunch,
    /// On the live particles of the type.
    pub limit: usize,
    pub world: &'a World,
    pub context: &'a StepContext<'a>,
    pub random: &'a mut Random,
}

/// Gives a particle the size and colour that its seed picks.
fn randomize_look(particle: &mut Particle, kind: &ParticleType, resolved_launch: &ResolvedLaunch) {
    let plain = if kind.settings.behaviour == Behaviour::Smoke { smoke::SOOT } else { bytes_of(Color::WHITE) };
    particle.set_size(resolved_launch.size.at(particle.pick(0)));
    particle.color = resolved_launch.color.map_or(plain, |range| bytes_of(range.at(particle.pick(1))));
}

impl Group {
    fn push(&mut self, particle: &Particle) {
        while self.chunks.get(self.open).is_some_and(Chunk::is_full) {
            self.open += 1;
        }
        if self.open == self.chunks.len() {
            self.chunks.push(Chunk::default());
        }
        self.chunks[self.open].push(particle);
    }

    fn parent(&mut self, owner: Option<Owner>, kind: &ParticleType, world: &World, dt: f32) -> ParentMotion {
        let Some(Owner { entity, .. }) = owner else { return ParentMotion::default() };
        let position = world.pose(entity).position;
        if self.attached != kind.settings.attach {
            self.attached = kind.settings.attach;
            let shift = if self.attached { -position } else { position };
            self.chunks.iter_mut().for_each(|chunk| chunk.change_each(|particle| particle.position += shift));
        }
        if !self.attached {
            return ParentMotion::default();
        }
        ParentMotion {
            position,
            velocity: (position - super::emitter::pose_at_tick_start(world, entity).position) / dt,
        }
    }
}
