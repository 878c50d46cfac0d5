//! The `navigation` library, and the entity's `walk_to`.

use glam::Vec3;

use super::agent::{NavAgent, Walk, WalkStatus, check_body};
use super::cache::prepare;
use super::funnel::height_changes;
use super::ground::{Ground, Grounds};
use super::link::Abilities;
use super::profile::Profile;
use super::query::Query;
use super::search::{Route, search};
use crate::core::data::{Data, DataError, Entity, Kind, Rule, Value};
use crate::core::state::{Api, Operation, State};
use crate::record;

record! {
    /// The walker that a path is for. On a tile map these count for nothing.
    pub(super) struct PathOptions {
        /// The metres that it keeps from walls and edges.
        radius: f32 = 0.35 => 0.02..=100.0,
        /// The metres of headroom that it needs.
        height: f32 = 1.8 => 0.04..=1000.0,
        /// The highest step, in metres, that it walks up or down.
        step_height: f32 = 0.3 => 0..=100,
        /// The steepest slope, in degrees, that it walks on.
        max_slope: f32 = 45.0 => 0..=85,
        /// Whether it takes "jump" links.
        can_jump: bool = true,
        /// Whether it takes "ladder" links.
        can_climb: bool = true,
    }
}

impl PathOptions {
    pub(super) fn profile(&self) -> Profile {
        Profile::new(self.radius, self.height, self.step_height, self.max_slope)
    }
}

enum Goal {
    Point(Vec3),
    Entity(Entity),
}

impl Data for Goal {
    fn kind() -> Kind {
        Kind::Either(vec![Kind::Vector, Kind::Entity])
    }

    fn to_value(&self) -> Value {
        match self {
            Goal::Point(point) => point.to_value(),
            Goal::Entity(entity) => entity.to_value(),
        }
    }

    fn from_value(value: &Value) -> Result<Goal, DataError> {
        let goal = Entity::from_value(value).map(Goal::Entity).or_else(|_| Vec3::from_value(value).map(Goal::Point));
        goal.map_err(|_| DataError::expected("a point in the world, or an entity", value))
    }
}

pub(super) fn bind(api: &mut Api) {
    let doc = "The points to walk through to `to`, over the navigation mesh or a tile map; nil if there is no way.";
    api.function("navigation.path", doc, ["from", "to", "options"], {
        |state, (from, to, options): (Vec3, Vec3, Option<PathOptions>)| {
            prepare(state);
            path(state, from, to, &options.unwrap_or_default())
        }
    })
    .fills_cache = true;
    let doc = "The nearest place to stand, up to `distance` metres to the side (5 unless given); nil if there is none.";
    api.function("navigation.nearest", doc, ["point", "distance", "options"], {
        |state, (point, distance, options): (Vec3, Option<f32>, Option<PathOptions>)| {
            let distance = distance.unwrap_or(5.0);
            Rule::from(0..=25).check(&distance.to_value()).map_err(|error| error.at("distance"))?;
            prepare(state);
            let mut grounds = Grounds::new(state);
            let index = grounds.at(point, point, options.unwrap_or_default().profile());
            Ok(match &grounds.known[index] {
                Ground::Mesh(query) => query.locate(point, distance).map(|spot| spot.point),
                Ground::Map(floor) => floor.free_point_near(point, distance, point),
            })
        }
    });
    let doc = "Walks its `nav_agent` to a point or an entity. The task gives true, or false and the agent's `status`.";
    api.operation("walk_to", doc, ["goal", "stop_distance"], walk_to, Operation { poll, cancel });
    api.method("stop_walking", "Ends the walk of its `nav_agent`.", [], |state, entity, ()| {
        cancel(state, entity);
        Ok(())
    });
}

fn path(state: &State, from: Vec3, to: Vec3, options: &PathOptions) -> Result<Option<Vec<Vec3>>, DataError> {
    let mut grounds = Grounds::new(state);
    let index = grounds.at(from, to, options.profile());
    match &grounds.known[index] {
        Ground::Map(floor) => floor.path(from, to, &mut 0),
        Ground::Mesh(query) => {
            Ok(mesh_path(query, from, to, Abilities { can_jump: options.can_jump, can_climb: options.can_climb }))
        }
    }
}

fn mesh_path(query: &Query, from: Vec3, to: Vec3, abilities: Abilities) -> Option<Vec<Vec3>> {
    let [from, to] = [from, to].map(|point| query.locate(point, query.profile.reach()));
    let from = from?;
    let Route::Whole(corners) = search(query, &from, &to?, abilities, &mut 0) else { return None };
    let (mut points, mut last) = (vec![from.point], from.point);
    for corner in corners {
        if corner.link.is_none() {
            points.extend(height_changes(query, last, corner.position));
        }
        last = corner.position;
        points.push(last);
    }
    points.dedup();
    Some(points)
}

fn walk_to(state: &mut State, entity: Entity, (goal, stop_distance): (Goal, Option<f32>)) -> Result<(), DataError> {
    if let Some(distance) = stop_distance {
        Rule::from(0..=10_000).check(&distance.to_value()).map_err(|error| error.at("stop_distance"))?;
    }
    check_body(state, entity)?;
    let (point, target) = match goal {
        Goal::Point(point) => (point, None),
        Goal::Entity(target) => (state.world.pose(target).position, Some(target)),
    };
    let agent = state.world.get_mut::<NavAgent>(entity);
    let agent = agent.ok_or_else(|| DataError::new("it has no `nav_agent`; give it `nav_agent = {}`"))?;
    agent.set_off(point, Walk { target, stop_distance, ..Walk::default() });
    Ok(())
}

fn poll(state: &State, entity: Entity) -> Option<Vec<Value>> {
    match state.world.get::<NavAgent>(entity).map_or(WalkStatus::Idle, |agent| agent.status) {
        WalkStatus::Walking => None,
        WalkStatus::Arrived => Some(vec![Value::Bool(true)]),
        status => Some(vec![Value::Bool(false), status.to_value()]),
    }
}

/// The path stays until the agent's next step, for a walk that begins before then to start along.
fn cancel(state: &mut State, entity: Entity) {
    if let Some(agent) = state.world.get_mut::<NavAgent>(entity).filter(|agent| agent.is_walking()) {
        (agent.status, agent.walk) = (WalkStatus::Idle, Walk::default());
    }
}
