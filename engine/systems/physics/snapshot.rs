//! Saving. [`SavedPhysics`] is small, hashed and lasting; the exact state is the whole solver, for this build alone.
//! The history keeps copies instead, which share their shapes.

use std::rc::Rc;

use rapier3d::prelude::{Collider, ContactManifold, ContactPair, PhysicsWorld, RigidBody};

use super::contact::Pair;
use super::force::Load;
use super::joint::Rest;
use super::recovery::contain;
use super::static_bvh::StaticBvh;
use super::{
    Body, BodyShape, Character, Joint, Physics, PhysicsSettings, Solver, Trigger, link, stand_in, sync, trigger, verify,
};
use crate::core::data::{Data, DataError, Diagnostic, Entity, Value};
use crate::core::state::{SavedSystem, State, SystemState};
use crate::core::world::World;
use crate::record;
use crate::systems::model::Mesh;
use crate::systems::terrain::Terrain;

record! {
    pub(super) struct SavedPhysics {
        /// The pairs whose `on_contact` has been called.
        touching: Vec<Pair> = Vec::new(),
        /// The entities for which "left_world" has been sent.
        outside: Vec<Entity> = Vec::new(),
        forces: Vec<PendingLoad> = Vec::new(),
        joints: Vec<Rest> = Vec::new(),
    }
}

record! {
    pub(super) struct PendingLoad {
        entity: Entity = Entity(0),
        load: Load = Load::default(),
    }
}

impl SavedPhysics {
    pub(super) fn of(solver: &Solver) -> SavedPhysics {
        SavedPhysics {
            touching: solver.contacts.touching.iter().copied().collect(),
            outside: solver.outside.iter().copied().filter(|entity| !solver.just_left.contains(entity)).collect(),
            forces: solver.forces.iter().map(|(&entity, &load)| PendingLoad { entity, load }).collect(),
            joints: solver.joints.rests.values().copied().collect(),
        }
    }
}

impl SystemState for Physics {
    const NAME: &'static str = "physics";

    /// What the components do not hold, in the engine's own terms.
    fn save(&self) -> Value {
        SavedPhysics::of(&self.solver).to_value()
    }

    fn save_exact(&self) -> Vec<u8> {
        stand_in::solver_bytes(self).expect("the solver holds only plain data and built-in shapes")
    }

    fn restore(state: &mut State, saved: &SavedSystem) -> Result<(), DataError> {
        restore(state, saved)
    }

    fn copy(&self) -> Option<Physics> {
        Some(Physics {
            solver: self.solver.copy(),
            derived: self.derived.clone(),
            settings: self.settings.clone(),
            surfaces: self.surfaces.clone(),
            triggers: self.triggers.clone(),
            static_bvh: self.static_bvh.clone(),
            hulls: Default::default(),
            assets: self.assets.clone(),
            edition: Default::default(),
            is_contained: false,
        })
    }

    fn rewound(state: &mut State, replaced: Physics) {
        let physics = state.systems.get_mut::<Physics>();
        (physics.hulls, physics.static_bvh.revision) = (replaced.hulls, replaced.static_bvh.revision + 1);
        drop_changes(&mut state.world);
        state.world.take_changed::<Trigger>();
        state.world.take_moved::<Trigger>();
    }

    fn heap_bytes(&self, _: Option<&Physics>) -> usize {
        /// Of its link, and its leaves in the trees.
        const BESIDE_A_BODY: usize = 400;
        let rapier = &self.solver.rapier;
        let pairs = rapier.narrow_phase.contact_pairs().count();
        rapier.bodies.len() * (size_of::<RigidBody>() + size_of::<Collider>() + BESIDE_A_BODY)
            + pairs * (size_of::<ContactPair>() + 2 * size_of::<ContactManifold>())
    }
}

impl Solver {
    /// Without rapier's pipelines, which hold only room to work in.
    pub(super) fn copy(&self) -> Solver {
        let from = &self.rapier;
        let rapier = PhysicsWorld {
            gravity: from.gravity,
            integration_parameters: from.integration_parameters,
            islands: from.islands.clone(),
            broad_phase: from.broad_phase.clone(),
            narrow_phase: from.narrow_phase.clone(),
            bodies: from.bodies.clone(),
            colliders: from.colliders.clone(),
            impulse_joints: from.impulse_joints.clone(),
            multibody_joints: from.multibody_joints.clone(),
            soft_bodies: from.soft_bodies.clone(),
            ..PhysicsWorld::default()
        };
        Solver {
            rapier,
            links: self.links.clone(),
            to_remove: self.to_remove.clone(),
            ahead: self.ahead.clone(),
            self_moving: self.self_moving.clone(),
            outside: self.outside.clone(),
            just_left: self.just_left.clone(),
            forces: self.forces.clone(),
            layers: self.layers.clone(),
            contacts: self.contacts.clone(),
            joints: self.joints.clone(),
        }
    }
}

/// For a solver that already agrees with the world: even a write that changes nothing would reorder its work. Returns
/// the bodies that were listed.
fn drop_changes(world: &mut World) -> Vec<Entity> {
    world.take_changed::<PhysicsSettings>();
    world.take_changed::<Character>();
    world.take_changed::<Joint>();
    world.take_changed::<Mesh>();
    world.take_changed::<Terrain>();
    link::take_moved(world);
    world.take_changed::<Body>()
}

/// From a save. Every component of the world is listed as changed. With `exact`, the simulation goes on bit for bit,
/// unless that fails its checks.
fn restore(state: &mut State, saved: &SavedSystem) -> Result<(), DataError> {
    let SavedSystem { data: described, exact, .. } = *saved;
    let checked = Option::<SavedPhysics>::from_value(described)?.unwrap_or_default();
    // The description has been held to its ranges, so a solver that agrees with it is within them too.
    let agrees =
        |solver| if SavedPhysics::of(&solver).to_value() == *described { Ok(solver) } else { Err("description") };
    match exact.map(|bytes| verify::read(bytes, &state.world).and_then(agrees)) {
        Some(Ok(solver)) => {
            contain(state, |state| resume(state, solver));
            return Ok(());
        }
        Some(Err(part)) => state.assets.report(Diagnostic::warning(format!(
            "the saved physics fails the check of its {part}, so its bodies were made afresh"
        ))),
        None => {}
    }
    rebuild(state, checked);
    Ok(())
}

fn resume(state: &mut State, solver: Solver) {
    let State { systems, world, assets, .. } = state;
    let physics = systems.get_mut::<Physics>();
    physics.static_bvh = StaticBvh::of(&solver.rapier);
    physics.solver = solver;
    physics.adopt(world);
    physics.assets = Rc::downgrade(assets);
    let bodies = drop_changes(world);
    stand_in::put_back(state);
    for entity in bodies {
        let modelled =
            |body: hecs::Ref<Body>| matches!(body.shape, BodyShape::Hull | BodyShape::Mesh) && body.model.is_some();
        if state.world.get::<Body>(entity).is_some_and(modelled) && link::model_changed(state, entity) {
            link::refresh(state, entity, true);
        }
    }
    trigger::sync(state, true, true);
}

/// Fills a default [`Physics`] from the components. It knows of no assets, so the sync visits every one.
pub(super) fn rebuild(state: &mut State, described: SavedPhysics) {
    state.systems.get_mut::<Physics>().adopt(&state.world);
    let solver = &mut state.systems.get_mut::<Physics>().solver;
    solver.contacts.touching = described.touching.into_iter().collect();
    solver.contacts.unconfirmed = true;
    solver.outside = described.outside.into_iter().collect();
    solver.forces = described.forces.into_iter().map(|pending| (pending.entity, pending.load)).collect();
    solver.joints.rests = described.joints.into_iter().map(|rest| (rest.joint, rest)).collect();
    sync(state);
}
