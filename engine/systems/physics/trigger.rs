//! Trigger volumes. They are no part of the solver: who is inside follows from where things are when the step ends,
//! and is worked out again only for a volume near which something moved. What moved fast, a volume too, is
//! followed along its way.

use std::collections::BTreeMap;

use glam::{Quat, Vec3};
use rapier3d::parry::bounding_volume::BoundingVolume;
use rapier3d::prelude::{Aabb, Collider, ColliderHandle, Pose, RigidBodyHandle, SharedShape};

use super::crossing::Path;
use super::jump::is_jump;
use super::link::{Owner, Role};
use super::shape::SIZES;
use super::{Body, BodyKind, MAX_REACH, MAX_SPEED, Part, PartShape, Physics, report, within};
use crate::core::data::{DataError, Entity, Rule, Value};
use crate::core::state::{Event, Signal, State};
use crate::core::world::{Ancestors, Component, Tracking, World};
use crate::record;

/// With more moved colliders than this, asking each volume is quicker than asking each body.
const MAX_DIRTY: usize = 128;

record! {
    /// A volume that notices bodies and characters: its entity's scripts get `on_enter(other)` and `on_exit(other)`.
    pub(crate) struct Trigger {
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
        /// The `game.tick` at which the delay is over.
        ready_at: u64 = 0 => Rule::State,
        /// Where its entity was in the world when it last looked, or jumped.
        last_position: Option<Vec3> = None => Rule::State,
        /// How its entity was turned then, as a quaternion.
        last_rotation: [f32; 4] = Quat::IDENTITY.to_array() => Rule::State,
    }
}

impl Component for Trigger {
    const NAME: &'static str = "trigger";
    const TRACKING: Tracking = Tracking::MovesAtOnce;
    const FOLLOWS_REWINDS: bool = true;
}

#[derive(Clone)]
pub(super) struct Volume {
    pub pose: Pose,
    pub shape: SharedShape,
    bounds: Aabb,
    /// The entity's place in the world.
    frame: Pose,
    /// The tick in which it was first made.
    made_at: u64,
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

#[derive(Clone, Default)]
pub(super) struct Triggers {
    pub volumes: BTreeMap<Entity, Volume>,
    /// The colliders that moved since the last update.
    dirty: Vec<ColliderHandle>,
    all_dirty: bool,
    /// The colliders that went so far in this tick that they may have crossed a volume, and by how much.
    sweeps: Vec<(ColliderHandle, Vec3)>,
}

impl Triggers {
    pub(crate) fn mark_dirty(&mut self, collider: ColliderHandle) {
        match self.dirty.len() < MAX_DIRTY {
            true => self.dirty.push(collider),
            false => self.mark_all_dirty(),
        }
    }

    pub(crate) fn mark_all_dirty(&mut self) {
        self.all_dirty = true;
    }

    fn note_sweep(&mut self, handle: ColliderHandle, collider: &Collider, way: Vec3) {
        if way.length() > collider.shape().ccd_thickness() {
            self.sweeps.push((handle, way));
        }
    }
}

/// Before the solver runs: the way that each kinematic body and character is about to go.
pub(super) fn note_kinematic_moves(state: &mut State) {
    let Physics { solver, triggers, .. } = state.systems.get_mut::<Physics>();
    if triggers.volumes.is_empty() {
        return;
    }
    for link in solver.ahead.iter().filter_map(|entity| solver.links.get(entity)) {
        let (rigid, collider) = (&solver.rapier.bodies[link.body], &solver.rapier.colliders[link.collider]);
        let from = rigid.position() * collider.position_wrt_parent().unwrap_or(&Pose::IDENTITY);
        triggers.note_sweep(link.collider, collider, collider.translation() - from.translation);
    }
}

/// After it has run, while the world still has them where they were: the way that each dynamic body went.
pub(super) fn note_sweeps(state: &mut State, awake: &[RigidBodyHandle]) {
    let Physics { solver, triggers, .. } = state.systems.get_mut::<Physics>();
    if triggers.volumes.is_empty() {
        return;
    }
    let mut ancestors = Ancestors::default();
    for rigid in awake.iter().map(|body| &solver.rapier.bodies[*body]).filter(|rigid| rigid.is_dynamic()) {
        let (handle, from) =
            (rigid.colliders()[0], ancestors.pose(&state.world, Entity(rigid.user_data as u64)).position);
        triggers.note_sweep(handle, &solver.rapier.colliders[handle], rigid.translation() - from);
    }
}

/// `is_edit` says that files have changed, and `reloaded` that more than scenes and prefabs have.
pub(super) fn sync(state: &mut State, is_edit: bool, reloaded: bool) {
    let mut changed = [state.world.take_changed::<Trigger>(), state.world.take_moved::<Trigger>()].concat();
    if reloaded {
        changed = state.world.query::<hecs::With<&Entity, &Trigger>>().iter().copied().chain(changed).collect();
        changed.sort_unstable();
    }
    let mut ancestors = Ancestors::default();
    for entity in changed {
        let old = state.systems.get_mut::<Physics>().triggers.volumes.remove(&entity);
        let made_at = old.as_ref().map_or(state.tick, |old| old.made_at);
        let (was_at, pose) = (old.as_ref().map(|old| old.frame), ancestors.pose(&state.world, entity));
        match state.world.get::<Trigger>(entity).map(|trigger| Volume::new(&trigger, pose, old)) {
            Some(Ok(volume)) => {
                let volume = Volume { made_at, ..volume };
                let was_edited = is_edit && was_at.is_some_and(|frame| frame != volume.frame);
                state.systems.get_mut::<Physics>().triggers.volumes.insert(entity, volume);
                if was_edited {
                    note_jump(state, entity);
                }
            }
            Some(Err(error)) => report(state, entity, &error.at("trigger")),
            None => {}
        }
    }
}

/// The triggers on an entity and below it pass over nothing on the way to where they now are.
pub(super) fn note_jump(state: &mut State, entity: Entity) {
    if state.systems.get::<Physics>().triggers.volumes.is_empty() {
        return;
    }
    for entity in state.world.subtree(entity) {
        if state.systems.get::<Physics>().triggers.volumes.contains_key(&entity) {
            let pose = state.world.pose(entity);
            state
                .world
                .get_mut::<Trigger>(entity)
                .into_iter()
                .for_each(|it| it.set_start(pose.position, pose.rotation));
        }
    }
}

/// Before bodies are moved: a trigger that has yet to look sets out from where it began the tick or, if it was spawned
/// in this tick, from where scripts have put it.
pub(super) fn note_starts(state: &mut State) {
    let (mut now, mut earlier) = (Ancestors::default(), Ancestors::earlier());
    for (&entity, volume) in state.systems.get::<Physics>().triggers.volumes.iter().filter(|(_, volume)| volume.stale) {
        if state.world.get::<Trigger>(entity).is_some_and(|trigger| trigger.last_position.is_none()) {
            let pose = if volume.made_at == state.tick { &mut now } else { &mut earlier }.pose(&state.world, entity);
            state
                .world
                .get_mut::<Trigger>(entity)
                .into_iter()
                .for_each(|it| it.set_start(pose.position, pose.rotation));
        }
    }
}

impl Volume {
    pub(crate) fn new(
        trigger: &Trigger,
        at: crate::core::world::Pose,
        old: Option<Volume>,
    ) -> Result<Volume, DataError> {
        let part = Part { shape: trigger.shape, size: trigger.size, position: trigger.offset, ..Part::default() };
        let made_from = (part, at.scale);
        let reusable = old.filter(|old| old.made_from == made_from).map(|old| (old.offset, old.shape));
        let (offset, shape) = reusable.map_or_else(|| made_from.0.build(at.scale), Ok)?;
        let frame = Pose::from_parts(within(MAX_REACH, "position", at.position)?, at.rotation.normalize());
        let pose = frame * offset;
        let bounds = shape.compute_aabb(&pose);
        Ok(Volume {
            pose,
            shape,
            bounds,
            frame,
            made_at: 0,
            made_from,
            offset,
            inside: Vec::new(),
            stale: true,
            watchful: false,
        })
    }
}

pub(super) fn update(state: &mut State) {
    let tick = state.world_tick();
    let State { systems, world, events, dt, .. } = state;
    let physics = systems.get_mut::<Physics>();
    let (rapier, Triggers { volumes, dirty, all_dirty, sweeps }) = (&physics.solver.rapier, &mut physics.triggers);
    let everywhere = std::mem::take(all_dirty);
    let dirty = dirty.drain(..).filter(|_| !everywhere && !volumes.is_empty());
    let dirty = dirty.filter_map(|handle| rapier.colliders.get(handle));
    let dirty: Vec<_> = dirty.map(|collider| (Owner::of(collider).entity, collider.compute_aabb())).collect();
    let sweeps = sweeps.drain(..).filter_map(|(handle, way)| Some((rapier.colliders.get(handle)?, way)));
    let sweeps: Vec<_> = sweeps.collect();
    // Fixed bodies never count, and a test against terrain can take long.
    let is_not_terrain = |_, collider: &Collider| !super::terrain::is_terrain(collider);
    let queries = rapier.query_pipeline_with_filter(rapier3d::prelude::QueryFilter::new().predicate(&is_not_terrain));

    for (&entity, volume) in volumes {
        let concerns = |(other, bounds): &(Entity, Aabb)| {
            volume.bounds.intersects(bounds) || volume.inside.binary_search(other).is_ok()
        };
        let counts = |owner: &Owner| {
            let fixed = world.get::<Body>(owner.entity).is_some_and(|body| body.kind == BodyKind::Fixed);
            owner.role != Role::Gone && !fixed && !world.lineage(entity).any(|own| own == owner.entity)
        };
        let start = volume
            .stale
            .then(|| world.get::<Trigger>(entity)?.start(world, entity, volume.frame, *dt as f32))
            .flatten();
        let mut met: Vec<&Collider> = Vec::new();
        if start.is_some() || !sweeps.is_empty() {
            let ends = [start.unwrap_or(volume.frame), volume.frame];
            let path = Path::new(&*volume.shape, volume.offset, ends, world.parent(entity).is_some());
            met.extend(sweeps.iter().filter(|(collider, way)| path.meets(collider, *way)).map(|(it, _)| *it));
            if path.is_long {
                let is_still = |collider: &Collider| !sweeps.iter().any(|(it, _)| std::ptr::eq(*it, collider));
                let near = queries.intersect_aabb_conservative(path.bounds).map(|(_, collider)| collider);
                met.extend(near.filter(|it| counts(&Owner::of(it)) && is_still(it) && path.meets(it, Vec3::ZERO)));
            }
        }
        if volume.stale || everywhere || !met.is_empty() || dirty.iter().any(concerns) {
            // One that crossed it is inside for this tick alone.
            volume.stale = !met.is_empty();
            let found = queries.intersect_shape(volume.pose, &*volume.shape).map(|(_, collider)| collider);
            volume.inside = found.chain(met).map(Owner::of).filter(counts).map(|owner| owner.entity).collect();
            volume.inside.sort_unstable();
            volume.inside.dedup();
        } else if !volume.watchful {
            continue;
        }

        let Some(tag) = world.get::<Trigger>(entity).map(|trigger| trigger.tag.clone()) else { continue };
        let wanted = |other: &Entity| tag.as_ref().is_none_or(|tag| world.has_tag(*other, tag));
        let wanted: Vec<Entity> = volume.inside.iter().copied().filter(wanted).collect();
        let Some(trigger) = world.get_mut::<Trigger>(entity) else { continue };
        (trigger.last_position, trigger.last_rotation) =
            (Some(volume.frame.translation), volume.frame.rotation.to_array());
        for (other, entered) in trigger.admit(&wanted, tick, *dt) {
            let callback = if entered { "on_enter" } else { "on_exit" };
            events.push(Event::Call { entity, callback, arguments: vec![Value::Entity(other)] });
            if let Some(name) = &trigger.signal {
                let name = if entered { name.clone() } else { format!("{name}:release") };
                events.push(Event::Signal(Signal { name, to: None, from: Some(entity) }, Value::Entity(other)));
            }
        }
        volume.watchful = !volume.inside.is_empty() && (tag.is_some() || trigger.ready_at > tick);
    }
}

impl Trigger {
    fn set_start(&mut self, position: Vec3, rotation: Quat) {
        (self.last_position, self.last_rotation) = (Some(position), rotation.normalize().to_array());
    }

    /// Where its entity set out from to reach `now`, unless it stood still or went too far to have travelled.
    fn start(&self, world: &World, entity: Entity, now: Pose, dt: f32) -> Option<Pose> {
        let (position, rotation) = (self.last_position?, Quat::from_array(self.last_rotation));
        let start = Pose::from_parts(position, rotation);
        let jumped = || is_jump(world, world.lineage(entity), [position, now.translation], MAX_SPEED * dt, dt);
        (start != now && rotation.is_normalized() && !jumped()).then_some(start)
    }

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
