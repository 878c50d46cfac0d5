//! Counts the contacts that some bodies are about to cause. The solver takes memory for each pair whose bounds
//! overlap, so bodies that are spawned in one place must be found before it steps.

use hecs::Or;
use rapier3d::parry::bounding_volume::BoundingVolume;

use super::link::{Owner, Role};
use super::recovery::contain;
use super::{Body, Character, Physics, Solver, Trigger, sync};
use crate::core::data::Entity;
use crate::core::state::{Quota, State};

/// How many bodies are looked at before it is decided to look at all.
const SAMPLES: usize = 48;

const MOD_BODIES: usize = 20_000;
/// A box in a tight stack touches 26 others, and is charged for half of them.
const CONTACTS_PER_BODY: usize = 16;
/// On top of those, for a mod's bodies, and for the bodies that the game spawns at one time.
const MOD_CONTACTS: usize = 20_000;
const GAME_CONTACTS: usize = 500_000;

pub(super) fn quota() -> Quota {
    Quota::new::<Or<&Body, Or<&Character, &Trigger>>>("bodies", MOD_BODIES)
        .with_audit(|state, bodies| audit(state, bodies, MOD_CONTACTS))
        .with_flood_check::<Body>(|state, bodies| audit(state, bodies, GAME_CONTACTS))
}

fn audit(state: &mut State, bodies: &[Entity], spare: usize) -> Option<String> {
    let most = spare + CONTACTS_PER_BODY * bodies.len();
    (!bodies.is_empty() && contacts_exceed(state, bodies, most))
        .then(|| format!("too many contacts: {} bodies may have {most}; are they in one place?", bodies.len()))
}

/// Whether these bodies overlap more than `limit` older ones in all. A pair is charged to the newer of its two.
fn contacts_exceed(state: &mut State, bodies: &[Entity], limit: usize) -> bool {
    sync(state);
    contain(state, |state| {
        let solver = &state.systems.get::<Physics>().solver;
        if bodies.len() * solver.links.len() <= limit {
            return false;
        }
        let stride = bodies.len().div_ceil(SAMPLES).max(1);
        let sample = bodies.iter().skip(state.tick as usize % stride).step_by(stride);
        let estimate = stride * sample.map(|body| solver.older_neighbours(*body)).sum::<usize>();
        let mut total = 0;
        estimate > limit
            && bodies.iter().rev().any(|body| {
                total += solver.older_neighbours(*body);
                total > limit
            })
    })
}

impl Solver {
    fn older_neighbours(&self, entity: Entity) -> usize {
        let Some(link) = self.links.get(&entity) else { return 0 };
        let (bounds, queries) = (self.rapier.colliders[link.collider].compute_aabb(), self.rapier.query_pipeline());
        // The tree's own bounds have margins that depend on its history, so each is checked against the true ones.
        let overlapping = queries.intersect_aabb_conservative(bounds).filter(|(_, other)| {
            let owner = Owner::of(other);
            owner.role != Role::Gone && owner.entity < entity && other.compute_aabb().intersects(&bounds)
        });
        overlapping.count()
    }
}
