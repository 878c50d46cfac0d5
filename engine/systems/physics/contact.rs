//! `on_contact`. Rapier says when two colliders come near and when they part. Only pairs with a script are then
//! followed, and only until they really touch.

use std::collections::BTreeSet;
use std::sync::Mutex;

use glam::Vec3;
use rapier3d::parry::query;
use rapier3d::prelude::{
    Collider, ColliderSet, CollisionEvent, ContactPair, EventHandler, PhysicsWorld, RigidBodySet, SoftBodySet,
    SoftBodyTearEvent,
};
use serde::{Deserialize, Serialize};

use super::force::inverse_mass_at;
use super::link::Owner;
use super::{Body, Physics, Solver};
use crate::core::data::{Data, Entity, Value};
use crate::core::state::{Event, State};
use crate::core::world::{Scripted, World};
use crate::record;

/// Metres of gap that count as touching.
pub(super) const TOUCH: f32 = 0.01;

record! {
    /// What `on_contact` is told.
    pub(crate) struct Contact {
        /// In the world.
        point: Vec3 = Vec3::ZERO,
        /// Out of the other's surface, towards this entity.
        normal: Vec3 = Vec3::Y,
        /// Newton seconds, along the normal: how hard the blow was.
        impulse: f32 = 0.0,
        /// Metres a second at which the two were closing.
        speed: f32 = 0.0,
        /// Of this entity's surface.
        material: String = String::new(),
        /// Of the other's.
        other_material: String = String::new(),
    }
}

/// The older entity first.
pub(super) type Pair = [Entity; 2];

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Contacts {
    near: BTreeSet<Pair>,
    /// Those that scripts were told of.
    pub touching: BTreeSet<Pair>,
    /// `touching` came from a save that had no solver, and may hold pairs that rapier will never see part.
    pub unconfirmed: bool,
}

/// What came near (`true`) or parted in one step.
#[derive(Default)]
pub(super) struct Changes(Mutex<Vec<(Pair, bool)>>);

impl EventHandler for Changes {
    fn handle_collision_event(
        &self,
        _: &RigidBodySet,
        all: &ColliderSet,
        event: CollisionEvent,
        _: Option<&ContactPair>,
    ) {
        let (Some(first), Some(second)) = (all.get(event.collider1()), all.get(event.collider2())) else { return };
        let mut pair = [first, second].map(|collider| Owner::of(collider).entity);
        pair.sort_unstable();
        self.0.lock().into_iter().for_each(|mut changes| changes.push((pair, event.started())));
    }

    fn handle_contact_force_event(&self, _: f32, _: &RigidBodySet, _: &ColliderSet, _: &ContactPair, _: f32) {}

    fn handle_soft_body_tear_event(&self, _: &SoftBodySet, _: &SoftBodyTearEvent) {}
}

pub(super) fn is_scripted(world: &World, entity: Entity) -> bool {
    world.has::<Scripted>(entity)
}

impl Contacts {
    /// Drops the pairs of entities that no longer have a body.
    pub(crate) fn forget(&mut self, gone: impl Fn(&Entity) -> bool) {
        self.near.retain(|pair| !pair.iter().any(&gone));
        self.touching.retain(|pair| !pair.iter().any(&gone));
    }
}

/// Runs after each step of the solver, while the components still hold the velocities from before the tick.
pub(super) fn send_contacts(state: &mut State, changes: Changes) {
    let State { systems, world, events, .. } = state;
    let Physics { solver, surfaces, .. } = systems.get_mut::<Physics>();
    let Solver { rapier, links, contacts: Contacts { near, touching, unconfirmed }, .. } = solver;
    for (pair, started) in changes.0.into_inner().unwrap_or_default() {
        if !started {
            near.remove(&pair);
            touching.remove(&pair);
        } else if pair.iter().any(|entity| is_scripted(world, *entity)) && !touching.contains(&pair) {
            near.insert(pair);
        }
    }
    let solver_pair = |[first, second]: &Pair| {
        rapier.narrow_phase.contact_pair(links.get(first)?.collider, links.get(second)?.collider)
    };
    if std::mem::take(unconfirmed) {
        touching.retain(|pair| solver_pair(pair).is_some_and(ContactPair::has_any_active_contact));
    }
    if rapier.islands.num_active_bodies() == 0 {
        return;
    }
    near.retain(|pair| {
        let Some(found) = solver_pair(pair) else { return false };
        let Some(contact) = measure(rapier, world, found) else { return true };
        let [own, other] = [found.collider1, found.collider2].map(|handle| Owner::of(&rapier.colliders[handle]));
        let name = |owner: Owner| surfaces.get(owner.material).name.clone();
        let contact = Contact { material: name(own), other_material: name(other), ..contact };
        send_to_both(world, events, own.entity, other.entity, contact);
        touching.insert(*pair);
        false
    });
}

/// The contact as seen from the pair's first collider, if they touch.
fn measure(rapier: &PhysicsWorld, world: &World, pair: &ContactPair) -> Option<Contact> {
    let (own, other) = (&rapier.colliders[pair.collider1], &rapier.colliders[pair.collider2]);
    let (own_body, other_body) = (&rapier.bodies[own.parent()?], &rapier.bodies[other.parent()?]);
    if [own_body, other_body].iter().all(|body| body.is_fixed() || body.is_sleeping()) {
        return None;
    }
    let (point, normal) = strongest_impulse(rapier, pair).or_else(|| {
        let reach = TOUCH + own.contact_skin() + other.contact_skin();
        let nearest = query::contact(own.position(), own.shape(), other.position(), other.shape(), reach).ok()??;
        (nearest.dist <= reach).then_some((nearest.point2, nearest.normal2))
    })?;

    // An impact that comes late in a step is finished in the next, so what is left of it is counted in now.
    let still_closing = (other_body.velocity_at_point(point) - own_body.velocity_at_point(point)).dot(normal).max(0.0);
    let rest = still_closing / (inverse_mass_at(own_body, point, normal) + inverse_mass_at(other_body, point, normal));
    let before = |collider: &Collider| {
        let rigid = &rapier.bodies[collider.parent()?];
        let Some(body) = world.get::<Body>(Owner::of(collider).entity).filter(|_| rigid.is_dynamic()) else {
            return Some(rigid.velocity_at_point(point));
        };
        Some(body.velocity + body.angular_velocity.map(f32::to_radians).cross(point - rigid.center_of_mass()))
    };
    let impulse = pair.total_impulse_magnitude() + if rest.is_finite() { rest } else { 0.0 };
    let speed = (before(other)? - before(own)?).dot(normal).max(0.0);
    Some(Contact { point, normal, impulse, speed, ..Contact::default() })
}

/// The centre and direction of the pair's hardest push in this step.
fn strongest_impulse(rapier: &PhysicsWorld, pair: &ContactPair) -> Option<(Vec3, Vec3)> {
    let strength = |manifold: &&rapier3d::prelude::ContactManifold| -> f32 {
        manifold.points.iter().map(|point| point.data.impulse).sum()
    };
    let manifold = pair.solver_manifolds().iter().max_by(|a, b| strength(a).total_cmp(&strength(b)))?;
    let total = Some(strength(&manifold)).filter(|total| *total > 0.0)?;
    // The smaller body's point, since a point on the larger one was found before the smaller had arrived.
    let [first, second] = [pair.collider1, pair.collider2].map(|handle| &rapier.colliders[handle]);
    let extent = |collider: &Collider| collider.shape().compute_local_aabb().extents().length();
    let on_first = extent(first) <= extent(second);
    let local: Vec3 = (manifold.points.iter())
        .map(|point| if on_first { point.local_p1 } else { point.local_p2 } * (point.data.impulse / total))
        .sum();
    let (collider, part) =
        if on_first { (first, manifold.subshape_pos1()) } else { (second, manifold.subshape_pos2()) };
    Some((collider.position() * part.map_or(local, |part| part * local), -manifold.data.normal))
}

/// Calls `on_contact` on both entities, the older first. `contact` is as seen from `own`.
pub(super) fn send_to_both(world: &World, events: &mut Vec<Event>, own: Entity, other: Entity, contact: Contact) {
    let mirrored = Contact {
        normal: -contact.normal,
        material: contact.other_material.clone(),
        other_material: contact.material.clone(),
        ..contact
    };
    let mut sides = [(own, other, contact), (other, own, mirrored)];
    sides.sort_unstable_by_key(|(entity, ..)| *entity);
    for (entity, other, contact) in sides.into_iter().filter(|(entity, ..)| is_scripted(world, *entity)) {
        let arguments = vec![Value::Entity(other), contact.to_value()];
        events.push(Event::Call { entity, callback: "on_contact", arguments });
    }
}
