//! What a walker is on: a tile map or the mesh. Agents and scripts ask the same of both.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::agent::Waypoint;
use super::is_obstacle;
use super::link::Abilities;
use super::profile::Profile;
use super::query::Query;
use super::search::{Route, search};
use super::tile::Spot;
use crate::core::data::Entity;
use crate::core::state::State;
use crate::systems::sprite::Floor;

/// A point that is further than so many metres in front of a tile map or behind it is on the mesh, if there is any.
const MAP_DEPTH: f32 = 2.0;

pub(super) enum Ground<'a> {
    Mesh(Query<'a>),
    Map(Floor<'a>),
}

/// The grounds that have been asked for, so that walkers share what is known of them.
pub(super) struct Grounds<'a> {
    state: &'a State,
    /// Oldest first.
    maps: Vec<Floor<'a>>,
    pub known: Vec<Ground<'a>>,
}

impl<'a> Grounds<'a> {
    pub(super) fn new(state: &'a State) -> Grounds<'a> {
        Grounds { state, maps: Floor::all(state, is_obstacle), known: Vec::new() }
    }

    /// The place in `known` of the ground at a point. Of several maps, it is the oldest that has the goal too.
    pub(super) fn at(&mut self, point: Vec3, goal: Vec3, profile: Profile) -> usize {
        let mut maps = self.maps.iter().filter(|map| map.has(point));
        let map = maps.clone().find(|map| map.has(goal)).or_else(|| maps.next());
        let is_on_mesh = || Query::new(self.state, profile).locate(point, profile.reach()).is_some();
        let map = map.filter(|map| map.distance_to(point) <= MAP_DEPTH || !is_on_mesh());
        let found = self.known.iter().position(|ground| match (ground, map) {
            (Ground::Mesh(query), None) => query.profile == profile,
            (Ground::Map(floor), Some(map)) => floor.holder == map.holder && floor.is_level_with(point),
            _ => false,
        });
        found.unwrap_or_else(|| {
            let mesh = || Ground::Mesh(Query::new(self.state, profile));
            self.known.push(map.map_or_else(mesh, |map| Ground::Map(map.level_with(point))));
            self.known.len() - 1
        })
    }
}

/// Two directions along a ground, at right angles.
#[derive(Clone, Copy)]
pub(super) struct Axes(Vec3, Vec3);

impl Axes {
    pub(super) fn flatten(self, vector: Vec3) -> Vec2 {
        Vec2::new(self.0.dot(vector), self.1.dot(vector))
    }

    pub(super) fn raise(self, flat: Vec2) -> Vec3 {
        self.0 * flat.x + self.1 * flat.y
    }

    /// Whether the ground lies level, as all but a map that stands in the XY plane do.
    pub(super) fn is_level(self) -> bool {
        self.0.cross(self.1).y.abs() > 0.7
    }
}

impl<'a> Ground<'a> {
    pub(super) fn map(&self) -> Option<Entity> {
        match self {
            Ground::Mesh(_) => None,
            Ground::Map(floor) => Some(floor.holder),
        }
    }

    pub(super) fn axes(&self) -> Axes {
        match self {
            Ground::Mesh(_) => Axes(Vec3::X, Vec3::Z),
            Ground::Map(floor) => Axes(floor.pose.rotation * Vec3::X, floor.pose.rotation * Vec3::Y),
        }
    }

    /// Where a walker stands that is at or near a point.
    pub(super) fn footing(&'a self, point: Vec3, radius: f32) -> Option<Footing<'a>> {
        match self {
            Ground::Mesh(query) => query.locate(point, query.profile.reach()).map(|spot| Footing::Mesh(query, spot)),
            Ground::Map(floor) => Some(Footing::Map { floor, point, radius }),
        }
    }
}

pub(super) enum Footing<'a> {
    Mesh(&'a Query<'a>, Spot),
    Map { floor: &'a Floor<'a>, point: Vec3, radius: f32 },
}

impl Footing<'_> {
    pub(super) fn point(&self) -> Vec3 {
        match self {
            Footing::Mesh(_, spot) => spot.point,
            Footing::Map { point, .. } => *point,
        }
    }

    /// Whether it can walk straight to a corner of a path.
    pub(super) fn is_clear(&self, to: Vec3) -> bool {
        match self {
            Footing::Mesh(query, spot) => query.is_clear(spot, to),
            Footing::Map { floor, point, radius } => floor.is_clear(*point, to, *radius),
        }
    }

    /// Where a step ends that slides along walls.
    pub(super) fn slide(&self, step: Vec3) -> Vec3 {
        match self {
            Footing::Mesh(query, spot) => query.slide(spot, step.xz()).point,
            Footing::Map { floor, point, radius } => floor.slide(*point, step, *radius),
        }
    }

    /// The way to a point, or to the side of something solid there that reaches `extent` metres from it. It adds the
    /// cells or polygons that it went through to `work`.
    pub(super) fn route(&self, to: Vec3, extent: Option<f32>, abilities: Abilities, work: &mut usize) -> Route {
        match self {
            Footing::Mesh(query, from) => {
                let reach = query.profile.reach();
                let to = extent.map_or_else(|| query.locate(to, reach), |it| query.locate_beside(to, reach + it));
                to.map_or(Route::Unreachable, |to| search(query, from, &to, abilities, work))
            }
            Footing::Map { floor, point, radius } => {
                let to = extent.and_then(|extent| floor.free_point_near(to, extent, *point)).unwrap_or(to);
                match floor.path(*point, to, work) {
                    Ok(Some(points)) => {
                        let corners = floor.straighten(*point, &points, *radius);
                        Route::Whole(corners.into_iter().map(Waypoint::at).collect())
                    }
                    _ => Route::Unreachable,
                }
            }
        }
    }
}
