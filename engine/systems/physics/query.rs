//! Casts and overlaps. Each sees every change made before it, in the same tick too.

use glam::Vec3;
use rapier3d::parry::query::{ShapeCastOptions, contact, intersection_test};
use rapier3d::parry::shape::Shape;
use rapier3d::prelude::{Collider, ColliderHandle, Group, Pose, QueryFilter, QueryPipeline, SharedShape};

use super::layer::MAX_LAYERS;
use super::link::{Owner, Role};
use super::piece::Piece;
use super::recovery::contain;
use super::terrain::is_terrain;
use super::{MAX_REACH, Part, Physics, solids, sync, within};
use crate::core::data::{Data, DataError, Entity, Kind, Rule, Value};
use crate::core::state::State;
use crate::record;

const REFINEMENTS: usize = 3;
/// Metres.
const MAX_CORRECTION: f32 = 0.5;
/// The sine of the shallowest angle at which a gap still says how far there is to go.
const MIN_CLOSING: f32 = 0.05;

/// One entity, or a list of them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Entities(pub Vec<Entity>);

impl Data for Entities {
    fn kind() -> Kind {
        Kind::Either(vec![Kind::Entity, Vec::<Entity>::kind()])
    }

    fn to_value(&self) -> Value {
        self.0.to_value()
    }

    fn from_value(value: &Value) -> Result<Self, DataError> {
        match value {
            Value::Entity(entity) => Ok(Entities(vec![*entity])),
            Value::List(_) | Value::Table(_) => Vec::from_value(value).map(Entities),
            _ => Err(DataError::expected("an entity or a list of entities", value)),
        }
    }
}

record! {
    /// What a cast or overlap may find. It never finds a trigger.
    pub struct Filter {
        /// Passed through, with all below them.
        ignore: Entities = Entities::default(),
        /// The only layers that count. Without it, all.
        layers: Option<Vec<String>> = None => Rule::AtMost(MAX_LAYERS),
        /// Passable bodies count too.
        passable: bool = false,
    }
}

record! {
    /// The first thing in a cast's way.
    pub struct Hit {
        /// The body or character.
        entity: Entity = Entity(0),
        /// On its surface, in the world.
        point: Vec3 = Vec3::ZERO,
        /// Out of its surface.
        normal: Vec3 = Vec3::Y,
        /// Metres that the ray or shape travelled.
        distance: f32 = 0.0,
        /// Of its surface.
        material: String = String::new(),
    }
}

/// The first surface between two points. A ray passes out of whatever it starts in.
pub fn raycast(state: &mut State, from: Vec3, to: Vec3, filter: &Filter) -> Result<Option<Hit>, DataError> {
    let Some((direction, length)) = direction_and_length(from, to)? else { return Ok(None) };
    Ok(search(state, filter, |state, queries| {
        let (collider, distance, normal) = solids::first_surface(queries, from, direction, length)?;
        Some(hit(state, collider, from + direction * distance, normal, distance))
    }))
}

/// The first thing that a shape meets on its way. What it starts in counts only if it goes further in.
pub(crate) fn shape_cast(
    state: &mut State,
    part: &Part,
    from: Vec3,
    to: Vec3,
    filter: &Filter,
) -> Result<Option<Hit>, DataError> {
    let Some((direction, length)) = direction_and_length(from, to)? else { return Ok(None) };
    let (pose, shape) = placed(part, from)?;
    let options = ShapeCastOptions { max_time_of_impact: length, stop_at_penetration: false, ..Default::default() };
    Ok(search(state, filter, |state, queries| {
        let (handle, found) = queries.cast_shape(&pose, direction, &*shape, options)?;
        let collider = &queries.colliders[handle];
        let point = Some(found.witness1).filter(|point| point.is_finite()).unwrap_or(from);
        let rough = hit(state, collider, point, found.normal1.normalize_or(-direction), found.time_of_impact);
        let exact = refine(rough, collider, &*shape, pose, direction);
        (exact.distance <= length).then_some(exact)
    }))
}

/// Against a large shape a sweep can be centimetres out. Measuring the gap at its answer, and closing that, is not.
fn refine(mut hit: Hit, collider: &Collider, shape: &dyn Shape, start: Pose, direction: Vec3) -> Hit {
    for _ in 0..REFINEMENTS {
        let pose = start.append_translation(direction * hit.distance);
        let nearest = contact(collider.position(), collider.shape(), &pose, shape, MAX_CORRECTION).ok().flatten();
        let Some(nearest) = nearest.filter(|_| hit.distance > 0.0) else { break };
        let closing = -nearest.normal1.dot(direction);
        if closing > MIN_CLOSING && nearest.dist.abs() <= MAX_CORRECTION {
            (hit.point, hit.normal) = (nearest.point1, nearest.normal1);
            hit.distance = (hit.distance + nearest.dist / closing).max(0.0);
        }
    }
    hit
}

/// Everything that a shape overlaps, oldest first.
pub(crate) fn overlap(
    state: &mut State,
    part: &Part,
    position: Vec3,
    filter: &Filter,
) -> Result<Vec<Entity>, DataError> {
    let (pose, shape) = placed(part, within(MAX_REACH, "position", position)?)?;
    let mut found: Vec<Entity> = search(state, filter, |_, queries| {
        let bounds = shape.compute_aabb(&pose);
        let meets =
            |at: &Pose, other: &dyn Shape| intersection_test(&pose, &*shape, at, other).is_ok_and(|it| it.intersecting);
        // Parry tests a height field against nothing but a ball.
        let overlaps = |collider: &&Collider| match is_terrain(collider) {
            true => Piece::any_near(collider, &bounds, |piece| meets(&piece.pose, piece.shape())),
            false => meets(collider.position(), collider.shape()),
        };
        let near = queries.intersect_aabb_conservative(bounds).map(|(_, collider)| collider);
        near.filter(overlaps).map(|collider| Owner::of(collider).entity).collect()
    });
    found.sort_unstable();
    Ok(found)
}

/// The direction and length from one point to another, unless they are the same.
fn direction_and_length(from: Vec3, to: Vec3) -> Result<Option<(Vec3, f32)>, DataError> {
    let way = within(MAX_REACH, "to", to)? - within(MAX_REACH, "from", from)?;
    Ok(way.try_normalize().map(|direction| (direction, way.length())))
}

fn placed(part: &Part, position: Vec3) -> Result<(Pose, SharedShape), DataError> {
    let (pose, shape) = part.build(Vec3::ONE).map_err(|error| error.at("shape"))?;
    Ok((pose.append_translation(position), shape))
}

fn search<R: Default>(state: &mut State, filter: &Filter, ask: impl FnOnce(&State, &QueryPipeline) -> R) -> R {
    sync(state);
    contain(state, |state| ask_filtered(state, filter, ask))
}

fn ask_filtered<R>(state: &State, filter: &Filter, ask: impl FnOnce(&State, &QueryPipeline) -> R) -> R {
    let (world, solver) = (&state.world, &state.systems.get::<Physics>().solver);
    let layers = filter.layers.as_ref().map_or(Group::ALL, |names| solver.layers.mask(names));
    let ignored = |entity| !filter.ignore.0.is_empty() && world.lineage(entity).any(|it| filter.ignore.0.contains(&it));
    let counts = |_: ColliderHandle, collider: &Collider| {
        let Owner { entity, role, .. } = Owner::of(collider);
        (role != Role::Gone && (filter.passable || role != Role::Passable))
            && collider.collision_groups().memberships.intersects(layers)
            && !ignored(entity)
    };
    ask(state, &solver.rapier.query_pipeline_with_filter(QueryFilter::new().predicate(&counts)))
}

fn hit(state: &State, collider: &Collider, point: Vec3, normal: Vec3, distance: f32) -> Hit {
    let owner = Owner::of(collider);
    Hit {
        entity: owner.entity,
        point,
        normal,
        distance,
        material: state.systems.get::<Physics>().surfaces.get(owner.material).name.clone(),
    }
}
