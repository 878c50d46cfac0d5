//! Paths over a level, and the agents that walk them. The navigation mesh is a cache: each of its tiles is a function
//! of the bodies there, and is built when a query first needs it. No result may depend on what the cache holds, so work
//! is limited by what a search visits, never by what it builds. All that an agent remembers is in its component.
//!
//! It reads physics and tile maps, moves the agents' entities, and sets their clips.

mod agent;
mod api;
mod avoidance;
mod build;
mod cache;
mod debug;
mod funnel;
mod ground;
mod link;
mod motion;
mod planning;
mod profile;
mod query;
mod regions;
mod search;
mod tile;
mod traffic;
mod walking;

pub use agent::NavAgent;
pub use cache::Navigation;
pub(crate) use debug::draw_debug;

use crate::core::state::{Phase, Quota, Registry};
use crate::core::world::{Component, Tracking, World};
use crate::record;
use crate::systems::physics::StaticShape;

const MOD_AGENTS: usize = 5000;

record! {
    /// The scene's navigation.
    pub(crate) struct NavigationSettings {
        /// Draws the navigation mesh, the links and the agents' paths over the game.
        debug: bool = false,
    }
}

impl Component for NavigationSettings {
    const NAME: &'static str = "navigation";
    const OF_SCENE: bool = true;
}

record! {
    /// Makes paths take account of the kinematic bodies of this entity and those below it, as they do of fixed ones.
    pub(crate) struct NavObstacle {
        /// If not, paths ignore those bodies, even the fixed ones.
        enabled: bool = true,
    }
}

impl Component for NavObstacle {
    const NAME: &'static str = "nav_obstacle";
    const TRACKING: Tracking = Tracking::Changes;
    const FOLLOWS_REWINDS: bool = true;
}

/// Whether paths lead over and round a body. An agent's own bodies never count.
fn is_obstacle(world: &World, shape: &StaticShape) -> bool {
    let choice = |entity| match world.has::<NavAgent>(entity) {
        true => Some(false),
        false => world.get::<NavObstacle>(entity).map(|obstacle| obstacle.enabled),
    };
    world.lineage(shape.entity).find_map(choice).unwrap_or(shape.is_fixed)
}

pub(crate) fn register(registry: &mut Registry) {
    registry.add_component::<NavigationSettings>();
    registry.add_component::<NavAgent>();
    registry.add_component::<link::NavLink>();
    registry.add_component::<NavObstacle>();
    registry.add_lasting_cache::<Navigation>(|_| {});
    registry.add_step(Phase::Physics, walking::step);
    registry.add_step(Phase::Sync, cache::sync);
    registry.add_world_check(agent::check_world);
    let quota = Quota::new::<hecs::Or<&NavAgent, &link::NavLink>>("agents and links", MOD_AGENTS);
    registry.add_quota(quota.keeping(32).with_audit(agent::audit_sizes));
    api::bind(registry.api());
}
