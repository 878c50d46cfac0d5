//! Changes rapier's contacts before they are solved: for seams, one-way bodies, sliding friction and soft materials.

use std::sync::Mutex;

use glam::Vec3;
use rapier3d::prelude::{
    Collider, ColliderHandle, ContactModificationContext, ModifiableContacts, PhysicsHooks, RigidBody, RigidBodyHandle,
    RigidBodySet,
};

use super::force::inverse_mass_at;
use super::link::Owner;
use super::one_way;
use super::seam::NeighbourSearch;
use super::static_bvh::StaticBvh;
use super::surface::{SLIP_SPEED, Surfaces};

/// The most of a body's speed that a soft surface takes in one step.
const MAX_BRAKING: f32 = 0.6;
/// Metres: a gap that rounding will not close.
const MIN_GAP: f32 = 1e-3;
/// Metres of overlap up to which a strike is taken as a gap. The body moves in by that gap, so one that a script drives
/// on in every tick would otherwise creep through.
const MAX_STRIKE_DEPTH: f32 = 0.0065;
/// Metres a second of closing speed below which no body counts as striking a surface.
const STRIKE_SPEED: f32 = 1.0;
/// The cosine of the angle within which two soft contacts are on one surface: 5 degrees.
const SAME_SURFACE: f32 = 0.996;

pub(super) struct Hook<'a> {
    surfaces: &'a Surfaces,
    static_bvh: &'a StaticBvh,
    step_length: f32,
    soft_contacts: Mutex<Vec<SoftContact>>,
    at_seams: Mutex<Vec<ColliderHandle>>,
}

/// A body on its way into a soft surface. Rapier has no softness for one contact, so the contact is put at the
/// surface's full depth, and the body is slowed on the way there.
struct SoftContact {
    /// A fixed body comes second.
    bodies: [RigidBodyHandle; 2],
    /// The sum of the points of contact, and how many they are.
    points: (Vec3, f32),
    /// From the first towards the second.
    normal: Vec3,
    /// Metres left to sink when the step began.
    depth_left: f32,
}

impl PhysicsHooks for Hook<'_> {
    fn modify_solver_contacts(&self, context: &mut ContactModificationContext) {
        let ModifiableContacts::Rigid(manifold) = &mut context.contacts else { return };
        let (Some(body1), Some(body2)) = (context.rigid_body1, context.rigid_body2) else { return };
        let bodies = [body1, body2];
        let [body1, body2] = bodies.map(|body| &context.bodies[body]);
        let (first, second) = (&context.colliders[context.collider1], &context.colliders[context.collider2]);
        let owners = [first, second].map(Owner::of);
        let properties = self.surfaces.between(owners[0].material, owners[1].material);

        let search =
            NeighbourSearch { static_bvh: self.static_bvh, colliders: context.colliders, bodies: context.bodies };
        if search.smooth([first, second], manifold) {
            self.at_seams.lock().expect("no hook panics").extend([context.collider1, context.collider2]);
        }
        let spare = first.contact_skin() + second.contact_skin() - properties.thickness + properties.softness;
        manifold.solver_contacts.iter_mut().for_each(|contact| contact.dist += spare);

        let normal = *manifold.normal;
        let relative = |point: Vec3| body2.velocity_at_point(point) - body1.velocity_at_point(point);
        if owners[0].one_way || owners[1].one_way {
            let closing =
                manifold.solver_contacts.iter().map(|it| -relative(it.anchor1).dot(normal)).fold(0.0, f32::max);
            let is_first = owners[0].one_way && (!owners[1].one_way || normal.y > 0.0);
            one_way::filter(manifold, if is_first { first } else { second }, is_first, closing * self.step_length);
        }

        let slips = |point: Vec3| relative(point).reject_from_normalized(normal).length_squared() > SLIP_SPEED.powi(2);
        let sliding = manifold.solver_contacts.iter().all(|contact| slips(contact.anchor1));
        *manifold.friction = if sliding { properties.kinetic_friction } else { properties.static_friction };
        *manifold.restitution = properties.elasticity;

        // A sweep leaves a body just inside what it hit, where contacts give: enough to pierce a thin plate.
        let is_fast = |closing: f32| {
            let thickness = |(rigid, collider): (&RigidBody, &Collider)| {
                rigid.is_dynamic().then(|| collider.shape().ccd_thickness())
            };
            let mut thicknesses = [(body1, first), (body2, second)].into_iter().filter_map(thickness);
            closing > STRIKE_SPEED && thicknesses.any(|thickness| closing * self.step_length > thickness / 2.0)
        };
        let striking = manifold
            .solver_contacts
            .iter_mut()
            .filter(|it| (-MAX_STRIKE_DEPTH..MIN_GAP).contains(&it.dist) && is_fast(-relative(it.anchor1).dot(normal)));
        striking.for_each(|contact| contact.dist = MIN_GAP);

        let sinking =
            manifold.solver_contacts.iter().filter(|contact| (0.0..properties.softness).contains(&contact.dist));
        let (count, sum, depth_left) = sinking.fold((0.0, Vec3::ZERO, f32::MAX), |(count, sum, least), contact| {
            (count + 1.0, sum + contact.anchor1, least.min(contact.dist))
        });
        if count > 0.0 {
            let (bodies, normal) = if body1.is_fixed() { ([bodies[1], bodies[0]], -normal) } else { (bodies, normal) };
            self.soft_contacts.lock().expect("no hook panics").push(SoftContact {
                bodies,
                points: (sum, count),
                normal,
                depth_left,
            });
        }
    }
}

impl<'a> Hook<'a> {
    pub(crate) fn new(surfaces: &'a Surfaces, static_bvh: &'a StaticBvh, step_length: f32) -> Hook<'a> {
        Hook { surfaces, static_bvh, step_length, soft_contacts: Mutex::default(), at_seams: Mutex::default() }
    }

    /// After a step, brakes each sinking body evenly, so that it comes to rest at the full depth. Returns the
    /// colliders that had a contact at a seam, in any order.
    pub(crate) fn finish(self, all: &mut RigidBodySet) -> Vec<ColliderHandle> {
        let soft_contacts = merged(self.soft_contacts.into_inner().unwrap_or_default(), all);
        for SoftContact { bodies: [first, second], points: (sum, count), normal, depth_left } in soft_contacts {
            let point = sum / count;
            let closing = (all[first].velocity_at_point(point) - all[second].velocity_at_point(point)).dot(normal);
            let travel = closing * self.step_length;
            let braking = closing * (travel / (2.0 * (depth_left - travel))).min(MAX_BRAKING);
            let impulse = normal * braking
                / (inverse_mass_at(&all[first], point, normal) + inverse_mass_at(&all[second], point, normal));
            if closing > SLIP_SPEED && travel < depth_left && impulse.is_finite() {
                all[first].apply_impulse_at_point(-impulse, point, false);
                all[second].apply_impulse_at_point(impulse, point, false);
            }
        }
        self.at_seams.into_inner().unwrap_or_default()
    }
}

/// One for each body and surface, so that a surface of many pieces brakes no harder than one.
fn merged(mut soft_contacts: Vec<SoftContact>, all: &RigidBodySet) -> Vec<SoftContact> {
    // Threads found them in any order. One pair's come from one thread, and keep theirs.
    soft_contacts.sort_by_key(|soft_contact| soft_contact.bodies.map(|body| body.into_raw_parts()));
    let mut merged: Vec<SoftContact> = Vec::new();
    for soft_contact in soft_contacts {
        let [body, surface] = soft_contact.bodies;
        let is_same = |other: RigidBodyHandle| other == surface || (all[other].is_fixed() && all[surface].is_fixed());
        let mut own = merged.iter_mut().rev().take_while(|known| known.bodies[0] == body);
        match own.find(|known| is_same(known.bodies[1]) && known.normal.dot(soft_contact.normal) > SAME_SURFACE) {
            Some(known) => {
                known.points = (known.points.0 + soft_contact.points.0, known.points.1 + soft_contact.points.1);
                known.depth_left = known.depth_left.min(soft_contact.depth_left);
            }
            None => merged.push(soft_contact),
        }
    }
    merged
}
