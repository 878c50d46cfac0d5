//! Trigger volumes. They are no part of the solver: who is inside follows from where things are when the step ends,
//! and is worked out again only for a volume near which something stirred.

use std::collections::BTreeMap;

use glam::Vec3;
use rapier3d::parry::bounding_volume::BoundingVolume;
use rapier3d::prelude::{Aabb, ColliderHandle, Pose, SharedShape};

use super::link::{Owner, Role};
use super::shape::SIZES;
use super::{Body, BodyKind, MAX_REACH, Part, PartShape, report, within};
use crate::data::{Entity, Invalid, Rule, Value};
use crate::record;
use crate::simulation::{Event, Signal, State};
use crate::world::{Component, Tracking};

/// With more bodies stirring than this, asking each volume is quicker than asking each body.
const MAX_STIRRED: usize = 128;

record! {
    /// A volume that notices bodies and characters: its entity's scripts get `on_enter(other)` and `on_exit(other)`.
    pub struct Trigger {
        /// Round ones stand on Y.
        shape: PartShape = PartShape::Box,
        /// Width, height and depth in metres, before the entity's scale.
        size: Vec3 = Vec3::ONE => SIZES,
        /// The shape's centre, in the entity's own space.
        offset: Vec3 = Vec3::ZERO => -MAX_REACH..=MAX_REACH,
        /// Only entities with this tag count.
        tag: Option<String> = None,
        /// Sent to everyone for each that enters, and as "NAME:release" for each that leaves, with it as the data.
        signal: Option<String> = None,
        /// The first to enter makes it `spent`.
        once: bool = false,
        /// Lets no one else in. Clear it to arm the trigger again.
        spent: bool = false,
        /// Seconds after one entry before the next. Whoever is inside by then enters then.
        delay: f32 = 0.0 => 0..=1_000_000,
        /// While false it is empty: turning it off is an exit for everyone.
        enabled: bool = true,
        /// Those that entered and have not left, oldest entity first.
        occupants: Vec<Entity> = Vec::new() => Rule::State,
        /// The tick at which the delay is over.
        ready_at: u64 = 0 => Rule::State,
    }
}

impl Component for Trigger {
    const NAME: &'static str = "trigger";
    const TRACKING: Tracking = Tracking::MovesAtOnce;
}

pub(super) struct Volume {
    pub pose: Pose,
    pub shape: SharedShape,
    bounds: Aabb,
    /// What the shape was made from, and its place on the entity.
    made_from: (Part, Vec3),
    offset: Pose,
    /// Who overlaps it, let in or not, in order.
    inside: Vec<Entity>,
    /// `inside` must be found again.
    stale: bool,
    /// Someone inside may enter or leave without moving, through a tag or the end of a delay.
    watchful: bool,
}

#[derive(Default)]
pub(super) struct Triggers {
    pub volumes: BTreeMap<Entity, Volume>,
    /// The colliders that moved since the last update.
    stirred: Vec<ColliderHandle>,
    all_stirred: bool,
}

impl Triggers {
    pub fn stir(&mut self, collider: ColliderHandle) {
        match self.stirred.len() < MAX_STIRRED {
            true => self.stirred.push(collider),
            false => self.stir_all(),
        }
    }

    pub fn stir_all(&mut self) {
        self.all_stirred = true;
    }
}

pub(super) fn sync(state: &mut State, reloaded: bool) {
    let mut changed = [state.world.take_changed::<Trigger>(), state.world.take_moved::<Trigger>()].concat();
    if reloaded {
        changed = state.world.query::<hecs::With<&Entity, &Trigger>>().iter().copied().chain(changed).collect();
        changed.sort_unstable();
    }
    for entity in changed {
        let old = state.physics.triggers.volumes.remove(&entity);
        let Some(trigger) = state.world.get::<Trigger>(entity) else { continue };
        let part = Part { shape: trigger.shape, size: trigger.size, position: trigger.offset, ..Part::default() };
        match Volume::new(part, state.world.pose(entity), old) {
            Ok(volume) => _ = state.physics.triggers.volumes.insert(entity, volume),
            Err(fault) => report(state, entity, &fault.at("trigger")),
        }
    }
}

impl Volume {
    fn new(part: Part, at: crate::world::Pose, old: Option<Volume>) -> Result<Volume, Invalid> {
        let made_from = (part, at.scale);
        let reusable = old.filter(|old| old.made_from == made_from).map(|old| (old.offset, old.shape));
        let (offset, shape) = reusable.map_or_else(|| made_from.0.build(at.scale), Ok)?;
        let pose = Pose::from_parts(within(MAX_REACH, "position", at.position)?, at.rotation.normalize()) * offset;
        let bounds = shape.compute_aabb(&pose);
        Ok(Volume { pose, shape, bounds, made_from, offset, inside: Vec::new(), stale: true, watchful: false })
    }
}

pub(super) fn update(state: &mut State) {
    let State { physics, world, events, tick, dt, .. } = state;
    let (rapier, Triggers { volumes, stirred, all_stirred }) = (&physics.solver.rapier, &mut physics.triggers);
    let everywhere = std::mem::take(all_stirred);
    let stirred = stirred.drain(..).filter(|_| !everywhere && !volumes.is_empty());
    let stirred = stirred.filter_map(|handle| rapier.colliders.get(handle));
    let stirred: Vec<_> = stirred.map(|collider| (Owner::of(collider).entity, collider.compute_aabb())).collect();

    for (&entity, volume) in volumes {
        let concerns = |(other, bounds): &(Entity, Aabb)| {
            volume.bounds.intersects(bounds) || volume.inside.binary_search(other).is_ok()
        };
        if volume.stale || everywhere || stirred.iter().any(concerns) {
            let counts = |owner: &Owner| {
                let fixed = world.get::<Body>(owner.entity).is_some_and(|body| body.kind == BodyKind::Fixed);
                owner.role != Role::Gone && !fixed && !world.lineage(entity).any(|own| own == owner.entity)
            };
            let queries = rapier.query_pipeline();
            let found = queries.intersect_shape(volume.pose, &*volume.shape).map(|(_, collider)| Owner::of(collider));
            volume.inside = found.filter(counts).map(|owner| owner.entity).collect();
            volume.inside.sort_unstable();
            volume.stale = false;
        } else if !volume.watchful {
            continue;
        }

        let Some(tag) = world.get::<Trigger>(entity).map(|trigger| trigger.tag.clone()) else { continue };
        let wanted = |other: &Entity| tag.as_ref().is_none_or(|tag| world.has_tag(*other, tag));
        let wanted: Vec<Entity> = volume.inside.iter().copied().filter(wanted).collect();
        let Some(trigger) = world.get_mut::<Trigger>(entity) else { continue };
        for (other, entered) in trigger.admit(&wanted, *tick, *dt) {
            let callback = if entered { "on_enter" } else { "on_exit" };
            events.push(Event::Call { entity, callback, arguments: vec![Value::Entity(other)] });
            if let Some(name) = &trigger.signal {
                let name = if entered { name.clone() } else { format!("{name}:release") };
                events.push(Event::Signal(Signal { name, to: None, from: Some(entity) }, Value::Entity(other)));
            }
        }
        volume.watchful = !volume.inside.is_empty() && (tag.is_some() || trigger.ready_at > *tick);
    }
}

impl Trigger {
    /// Brings `occupants` up to date. Returns who left (`false`) and then who entered (`true`).
    fn admit(&mut self, inside: &[Entity], tick: u64, dt: f64) -> Vec<(Entity, bool)> {
        let inside = if self.enabled { inside } else { &[] };
        let left = self.occupants.extract_if(.., |occupant| inside.binary_search(occupant).is_err());
        let mut changes: Vec<_> = left.map(|occupant| (occupant, false)).collect();
        for &other in inside {
            if let Err(place) = self.occupants.binary_search(&other)
                && !self.spent
                && tick >= self.ready_at
            {
                self.occupants.insert(place, other);
                self.spent = self.once;
                self.ready_at = tick + (f64::from(self.delay) / dt).round() as u64;
                changes.push((other, true));
            }
        }
        changes
    }
}
