//! Finds the dynamic bodies that the solver must treat together, since they touch or are joined.

use rapier3d::prelude::{PhysicsWorld, RigidBodyHandle};
use rustc_hash::FxHashMap;

/// The search for an island gives up past this many bodies, so that a heap costs no more than a few of its boxes.
const MAX_BODIES: usize = 128;

/// The small islands that have been asked for before one step.
#[derive(Default)]
pub(super) struct Islands {
    /// Each body that has been reached, and the search that reached it.
    reached: FxHashMap<RigidBodyHandle, usize>,
    /// What each search found. That of a large island is empty.
    found: Vec<Vec<RigidBodyHandle>>,
}

impl Islands {
    /// The number of a dynamic body's island, unless that is large.
    pub(super) fn find(&mut self, rapier: &PhysicsWorld, body: RigidBodyHandle) -> Option<usize> {
        let number = self.reached.get(&body).copied().unwrap_or_else(|| {
            let bodies = self.search(rapier, body).unwrap_or_default();
            self.found.push(bodies);
            self.found.len() - 1
        });
        (!self.found[number].is_empty()).then_some(number)
    }

    pub(super) fn bodies(&self, number: usize) -> &[RigidBodyHandle] {
        &self.found[number]
    }

    fn search(&mut self, rapier: &PhysicsWorld, first: RigidBodyHandle) -> Option<Vec<RigidBodyHandle>> {
        let (number, mut bodies, mut done) = (self.found.len(), vec![first], 0);
        self.reached.insert(first, number);
        while let Some(&body) = bodies.get(done) {
            let joined = rapier.impulse_joints.attached_joints(body).flat_map(|(one, other, ..)| [one, other]);
            for other in joined.chain(touched_by(rapier, body)).filter(|it| rapier.bodies[*it].is_dynamic()) {
                match self.reached.insert(other, number) {
                    None if bodies.len() < MAX_BODIES => bodies.push(other),
                    Some(search) if search == number => {}
                    // Only a search that gave up leaves a neighbour out.
                    _ => return None,
                }
            }
            done += 1;
        }
        Some(bodies)
    }
}

/// The bodies of any kind with which this one had a contact in the last step.
pub(super) fn touched_by(rapier: &PhysicsWorld, body: RigidBodyHandle) -> impl Iterator<Item = RigidBodyHandle> {
    let own = rapier.bodies[body].colliders()[0];
    let pairs = rapier.narrow_phase.contact_pairs_with(own).filter(|pair| pair.has_any_active_contact());
    pairs.filter_map(move |pair| {
        rapier.colliders.get(if pair.collider1 == own { pair.collider2 } else { pair.collider1 })?.parent()
    })
}
