//! Bodies and colliders, and the links between them.

use rapier3d::prelude::{
    ActiveCollisionTypes, ActiveEvents, ActiveHooks, CoefficientCombineRule, ColliderEnabled, InteractionGroups,
    RigidBodyType,
};
use serde::Deserialize;

use super::containers::{Arena, Handle, Never, distinct};
use super::numbers::{First, Length, NoIndex, NonNegative, Point, Pose, Real, Rotation, Unbounded, Vector, Zero};
use super::shapes::Shape;
use super::{Layout, require};

/// The bit of a body's or collider's changes that says that it is listed as modified.
const LISTED: u32 = 1;
/// The bits of a body's changes that the next step acts on.
pub(super) const WOKEN: u32 = 1 << 2;
pub(super) const RETYPED: u32 = 1 << 4;

#[derive(Deserialize)]
pub(super) struct Bodies {
    pub arena: Arena<Body>,
    modified: Vec<Handle>,
}

#[derive(Deserialize)]
pub(super) struct Body {
    /// The key of its awake or sleeping set, and its index there.
    pub set: (u32, u32),
    /// The key of its island, and its index there.
    pub island: (u32, u32),
    _poses: [Pose; 2],
    _damping: [NonNegative; 2],
    _velocities: [Unbounded; 6],
    _forces: ([Vector; 2], Real, [Vector; 2], bool),
    _mass: Mass,
    _sweep_velocities: [Unbounded; 6],
    _sweep: (NonNegative, [bool; 2], Zero, bool),
    colliders: Vec<Handle>,
    _sleep_timing: [Real; 4],
    pub is_sleeping: bool,
    _sleep_pose: Pose,
    pub changes: u32,
    pub kind: RigidBodyType,
    _dominance: i8,
    /// Rapier turns off a body whose motion overflowed, and the engine then marks it for removal.
    pub is_enabled: bool,
    _extra_iterations: [First; 2],
    _soft_body: ([NoIndex; 3], Zero),
    _user_data: u128,
}

#[derive(Deserialize)]
struct Mass {
    _world: ([Unbounded; 3], [NonNegative; 3], [Real; 6]),
    _local: (Point, NonNegative, Vector, Rotation),
    _locked_axes: u8,
    _additional: Option<Never>,
    _extent: Length,
}

#[derive(Deserialize)]
pub(super) struct Colliders {
    pub arena: Arena<Collider>,
    modified: Vec<Handle>,
    _removed: Vec<Never>,
}

#[derive(Deserialize)]
pub(super) struct Collider {
    _solid: First,
    pub shape: Shape,
    _mass: ColliderMass,
    changes: u32,
    parent: Option<(Handle, Pose)>,
    _pose: Pose,
    _material: ([Length; 2], [CoefficientCombineRule; 2]),
    _filters: (ActiveCollisionTypes, [InteractionGroups; 2]),
    hooks: ActiveHooks,
    events: ActiveEvents,
    _enabled: ColliderEnabled,
    _skin: Length,
    _force_threshold: Real,
    _soft_mesh: Option<Never>,
    _user_data: u128,
}

#[derive(Deserialize)]
#[allow(dead_code, reason = "the amounts are only checked")]
enum ColliderMass {
    Density(Zero),
    Mass(NonNegative),
}

impl Layout {
    pub(crate) fn body_of(&self, collider: Handle) -> Option<(Handle, &Body)> {
        let (handle, _) = self.colliders.arena.get(collider)?.parent.as_ref()?;
        Some((*handle, self.bodies.arena.get(*handle)?))
    }
}

pub(super) fn check(layout: &Layout) -> Option<()> {
    let Layout { bodies, colliders, .. } = layout;
    check_set(&bodies.arena, &bodies.modified, |body| body.changes)?;
    check_set(&colliders.arena, &colliders.modified, |collider| collider.changes)?;
    for (handle, body) in bodies.arena.iter() {
        body.colliders.iter().try_for_each(|collider| require(layout.body_of(*collider)?.0 == handle))?;
    }
    colliders.arena.iter().try_for_each(|(handle, collider)| {
        require(layout.body_of(handle)?.1.colliders == [handle])?;
        require(ActiveHooks::MODIFY_SOLVER_CONTACTS.contains(collider.hooks))?;
        require(collider.events == ActiveEvents::COLLISION_EVENTS)
    })
}

/// What is listed twice would be put in the broad phase twice, and changes that are not listed would never be acted on.
fn check_set<T>(arena: &Arena<T>, modified: &[Handle], changes: impl Fn(&T) -> u32) -> Option<()> {
    arena.check()?;
    let listed = distinct(modified)?;
    modified.iter().try_for_each(|handle| require(changes(arena.get(*handle)?) & LISTED != 0))?;
    require(arena.iter().all(|(handle, item)| changes(item) == 0 || listed.contains(&handle)))
}
