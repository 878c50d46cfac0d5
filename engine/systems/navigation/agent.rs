//! The `nav_agent` component, which holds all that a walk must remember.

use glam::Vec3;

use super::link::{Abilities, Crossing};
use super::profile::Profile;
use crate::core::data::{DataError, Entity, Rule, Severity};
use crate::core::state::State;
use crate::core::world::Component;
use crate::systems::physics::{Body, BodyKind, Character};
use crate::{choice, record};

const MOD_SIZES: usize = 32;

choice! {
    pub enum WalkStatus {
        /// It has had no walk, or that was cancelled.
        Idle = "idle",
        Walking = "walking",
        Arrived = "arrived",
        /// There is no way to the goal, or the goal was despawned.
        Unreachable = "unreachable",
        /// There is a way, but something that is no part of the mesh has stopped it.
        Blocked = "blocked",
    }
}

record! {
    /// Walks the entity to places, round walls and other agents. With a `character`, it has that one's size.
    pub struct NavAgent {
        /// Metres a second.
        speed: f32 = 3.5 => 0..=200,
        /// Metres a second, each second.
        acceleration: f32 = 20.0 => 0.1..=100_000.0,
        /// Degrees a second at which its -Z turns to the way that it walks. With 0, it does not turn.
        turn_speed: f32 = 540.0 => 0..=100_000,
        /// The metres that it keeps from walls and edges.
        radius: f32 = 0.35 => 0.02..=100.0,
        /// The metres of headroom that it needs.
        height: f32 = 1.8 => 0.04..=1000.0,
        /// The highest step, in metres, that it walks up or down.
        step_height: f32 = 0.3 => 0..=100,
        /// The steepest slope, in degrees, that it walks on.
        max_slope: f32 = 45.0 => 0..=85,
        /// Metres from the ground up to the entity's position.
        base_offset: f32 = 0.0 => -1000..=1000,
        /// It has arrived when so many metres of the way are left.
        stop_distance: f32 = 0.1 => 0..=10_000,
        /// Whether it steers round other agents and characters, and gives way to agents.
        avoids: bool = true,
        /// Whether it takes "jump" links.
        can_jump: bool = true,
        /// Whether it takes "ladder" links.
        can_climb: bool = true,
        /// An entity that it keeps walking to, whenever it has no other walk.
        follow: Option<Entity> = None,
        /// What its `animation` is set to play when it sets off.
        walk_clip: Option<String> = None,
        /// What its `animation` is set to play when it stops.
        stand_clip: Option<String> = None,
        /// Whether it is walking, or else how its last walk ended.
        status: WalkStatus = WalkStatus::Idle => Rule::State,
        /// Metres a second in the last tick.
        velocity: Vec3 = Vec3::ZERO => Rule::State => -1000..=1000,
        /// The part of that which was not a push from others.
        drive: Vec3 = Vec3::ZERO => Rule::State => -1000..=1000,
        /// How far walkers have nudged it since it stood still. It goes back when they have passed.
        displacement: Vec3 = Vec3::ZERO => Rule::State => -1000..=1000,
        /// Where its last walk was to.
        goal: Vec3 = Vec3::ZERO => Rule::State,
        /// The corners that it has yet to reach.
        path: Vec<Waypoint> = Vec::new() => Rule::State,
        /// The link that it is on.
        crossing: Option<Crossing> = None => Rule::State,
        /// The rest of what it knows of its walk.
        walk: Walk = Walk::default() => Rule::State,
    }
}

impl Component for NavAgent {
    const NAME: &'static str = "nav_agent";
    const MOVES: Option<fn(&NavAgent) -> bool> = Some(|_| true);
}

record! {
    /// A corner of a path.
    pub struct Waypoint {
        /// In the world.
        position: Vec3 = Vec3::ZERO => -1e9..=1e9,
        /// The link that leads here from the corner before.
        link: Option<Entity> = None,
    }
}

impl Waypoint {
    pub(super) fn at(position: Vec3) -> Waypoint {
        Waypoint { position, link: None }
    }
}

record! {
    /// What an agent knows of its walk.
    pub struct Walk {
        /// The entity that it walks to.
        target: Option<Entity> = None,
        /// In place of the agent's.
        stop_distance: Option<f32> = None => 0..=10_000,
        /// Whether `follow` began it.
        is_following: bool = false,
        /// For how many ticks it has waited for a new path.
        waited: Option<u32> = None,
        /// Whether the path ends short of the goal, because the search gave up.
        is_partial: bool = false,
        /// Where it last made headway.
        anchor: Vec3 = Vec3::ZERO,
        /// The metres that it would have walked since then.
        stalled: f32 = 0.0 => 0.0..=1e9,
        /// The same, but waiting among other walkers counts for less.
        blocked: f32 = 0.0 => 0.0..=1e9,
    }
}

impl NavAgent {
    pub(super) fn abilities(&self) -> Abilities {
        Abilities { can_jump: self.can_jump, can_climb: self.can_climb }
    }

    /// Its radius and height, and the mesh that it walks on.
    pub(super) fn size(&self, character: Option<&Character>) -> (f32, f32, Profile) {
        let (radius, height, step_height, max_slope) = match character {
            Some(it) => (it.radius, it.height, it.step_height, it.max_slope),
            None => (self.radius, self.height, self.step_height, self.max_slope),
        };
        (radius, height, Profile::new(radius, height, step_height, max_slope))
    }

    pub(super) fn is_walking(&self) -> bool {
        self.status == WalkStatus::Walking
    }

    /// It keeps to the path that it has until the new one is found.
    pub(super) fn set_off(&mut self, goal: Vec3, walk: Walk) {
        let old = if self.is_walking() { std::mem::take(&mut self.walk) } else { Walk::default() };
        // One that is given its goal again in each tick must still lose its patience in a crowd.
        self.walk = Walk { waited: old.waited.or(Some(0)), anchor: old.anchor, stalled: old.stalled, ..walk };
        (self.status, self.goal, self.displacement) = (WalkStatus::Walking, goal, Vec3::ZERO);
    }

    pub(super) fn ask_for_path(&mut self) {
        self.walk.waited.get_or_insert(0);
    }

    pub(super) fn end_walk(&mut self, status: WalkStatus) {
        (self.status, self.path, self.walk) = (status, Vec::new(), Walk::default());
    }
}

/// Each size has a mesh of its own, so a mod's agents may have only so many.
pub(super) fn audit_sizes(state: &mut State, entities: &[Entity]) -> Option<String> {
    let mut sizes = Vec::new();
    for &entity in entities {
        let character = state.world.get::<Character>(entity);
        let size = state.world.get::<NavAgent>(entity).map(|agent| agent.size(character.as_deref()).2);
        sizes.extend(size.filter(|size| !sizes.contains(size)));
        if sizes.len() > MOD_SIZES {
            return Some(format!("too many sizes of agent: a mod may have {MOD_SIZES}"));
        }
    }
    None
}

pub(super) fn check_body(state: &State, entity: Entity) -> Result<(), DataError> {
    match state.world.get::<Body>(entity).is_some_and(|body| body.kind == BodyKind::Dynamic) {
        true => {
            Err(DataError::new("an agent cannot move a dynamic `body`; make it \"kinematic\", or use a `character`"))
        }
        false => Ok(()),
    }
}

pub(super) fn check_world(state: &State) -> Vec<(Entity, Severity, DataError)> {
    let agents = state.world.holders::<NavAgent>();
    let error = |entity| Some((entity, Severity::Error, check_body(state, entity).err()?.at(NavAgent::NAME)));
    agents.into_iter().filter_map(error).collect()
}
