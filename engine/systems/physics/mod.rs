//! Rigid bodies, joints, triggers and characters, on rapier. Components say what should exist; [`sync`] carries
//! their changes into the solver and [`stepping::step`] carries its results back. It writes transforms and its own
//! components, and speaks to scripts through `state.events`. Its work is in proportion to what moved, not to what
//! exists.

mod api;
mod bare;
mod body;
mod character;
mod check;
mod contact;
mod continuous;
mod crossing;
mod crowding;
mod debug;
mod derived;
mod force;
mod hook;
mod impact;
mod island;
mod joint;
mod jump;
mod layer;
mod lift;
mod link;
mod one_way;
mod orbit;
mod piece;
mod pushing;
mod query;
mod recovery;
mod redundancy;
mod refinement;
mod seam;
mod settings;
mod shape;
mod snapshot;
mod solids;
mod spin;
mod stand_in;
mod static_bvh;
mod statics;
mod stepping;
mod surface;
mod terrain;
mod trigger;
mod verify;
mod walker;
mod winding;

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Weak;

use glam::Vec3;
use rapier3d::prelude::{PhysicsWorld, RigidBodyHandle};
use serde::{Deserialize, Serialize};

#[doc(hidden)]
pub(crate) use bare::BareSolver;
pub use body::Body;
pub(crate) use body::BodyKind;
pub use character::Character;
pub(crate) use character::{move_and_slide, slide, turn};
pub(crate) use contact::Contact;
pub(crate) use debug::draw_debug;
pub(crate) use derived::{derive_parts, derived_parts};
pub use force::{Push, push};
pub(crate) use joint::{Joint, JointKind, joint_position};
pub(crate) use link::sync;
pub(crate) use link::teleport;
pub use query::{Filter, Hit, raycast};
pub(crate) use query::{overlap, shape_cast};
pub(crate) use settings::PhysicsSettings;
pub(crate) use shape::{BodyShape, Part, PartShape};
pub(crate) use solids::Solids;
pub(crate) use statics::{ShapeId, StaticShape, static_shapes};
pub(crate) use surface::material_names;
pub(crate) use trigger::Trigger;

use crate::core::asset::Assets;
use crate::core::data::{DataError, Diagnostic, Entity};
use crate::core::state::{Phase, Registry, State};
use crate::core::world::World;

/// Metres a second, along each axis.
const MAX_SPEED: f32 = 1000.0;
/// Metres from the origin, for any point that the solver is given.
const MAX_REACH: f32 = 1e6;

/// The solver, and what is derived from the components to drive it.
#[derive(Default)]
pub struct Physics {
    solver: Solver,
    derived: derived::DerivedParts,

    // Derived from components and assets, and made again after a load.
    settings: PhysicsSettings,
    surfaces: surface::Surfaces,
    triggers: trigger::Triggers,
    static_bvh: static_bvh::StaticBvh,
    hulls: shape::Hulls,
    /// Tells a reload from the assets that the shapes were made from.
    assets: Weak<Assets>,
    /// Their [`Assets::edition`], unless an error has been reported, which every reload must report again.
    edition: Cell<Weak<()>>,
    /// A call of [`recovery::contain`] is under way.
    is_contained: bool,
}

/// Everything that a bit-for-bit restore needs.
#[derive(Default, Serialize, Deserialize)]
struct Solver {
    rapier: PhysicsWorld,
    links: BTreeMap<Entity, link::Link>,
    /// Bodies that go when the next step begins. Rapier does not serialise all that a removal leaves pending.
    to_remove: Vec<RigidBodyHandle>,
    /// Kinematic bodies and characters that moved since the last step. Their colliders are at the new place, for
    /// queries to find; their bodies travel there in the next step, pushing what is in the way.
    ahead: BTreeSet<Entity>,
    /// Kinematic bodies with a velocity of their own.
    self_moving: BTreeSet<Entity>,
    /// Those that are past the edge of the world.
    outside: BTreeSet<Entity>,
    /// Those of `outside` that scripts have yet to hear of.
    just_left: Vec<Entity>,
    forces: BTreeMap<Entity, force::Load>,
    layers: layer::Layers,
    contacts: contact::Contacts,
    joints: joint::Joints,
}

impl Physics {
    /// Takes a world's settings, for a solver that is empty or already agrees with them.
    fn adopt(&mut self, world: &World) {
        self.settings = world.setting();
        self.surfaces = surface::Surfaces::new(&self.settings);
    }

    /// Metres a second, each second.
    pub fn gravity(&self) -> Vec3 {
        self.settings.gravity
    }

    /// Whether the scene asks for the debug view.
    pub fn shows_debug(&self) -> bool {
        self.settings.debug
    }

    /// How many bodies the solver is working on.
    pub fn awake_count(&self) -> usize {
        self.solver.rapier.islands.num_active_bodies()
    }
}

pub(crate) fn register(registry: &mut Registry) {
    registry.add_component::<PhysicsSettings>();
    registry.add_component::<Body>();
    registry.add_component::<Character>();
    registry.add_component::<Joint>();
    registry.add_component::<Trigger>();
    registry.add_custom_state::<Physics>();
    registry.add_step(Phase::Physics, stepping::step);
    registry.add_step(Phase::Sync, sync);
    registry.add_blueprint_check(surface::check_materials);
    registry.add_world_check(check::check_world);
    registry.add_quota(crowding::quota());
    registry.api().table::<Contact>();
    api::bind(registry.api());
}

/// Tells of an error that only shows once a component meets the rest of the world.
fn report(state: &State, entity: Entity, error: &DataError) {
    state.systems.get::<Physics>().edition.take();
    state.assets.report(Diagnostic::error(format!("{}: {error}", state.world.describe(entity))));
}

/// Refuses a vector too long for the solver's arithmetic.
fn within(limit: f32, name: &str, vector: Vec3) -> Result<Vec3, DataError> {
    crate::core::data::Rule::from(-limit..=limit)
        .check(&crate::core::data::Value::Vector(vector))
        .map_err(|error| error.at(name))?;
    Ok(vector)
}
