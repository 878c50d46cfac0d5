//! One square of the navigation mesh: convex polygons as seen from above, and the ground's height under them. A flat
//! point is the world's X and Z.

use std::cell::Cell;
use std::rc::Rc;

use glam::{IVec2, Vec2, Vec3};
use smallvec::SmallVec;

use super::regions::Region;

pub(super) const MAX_CORNERS: usize = 6;
/// The way to the tile beyond each side, in Recast's order.
pub(super) const SIDES: [IVec2; 4] = [IVec2::NEG_X, IVec2::Y, IVec2::X, IVec2::NEG_Y];

/// It knows nothing of its neighbours, so it is built and dropped alone.
#[derive(Default)]
pub(super) struct Tile {
    pub key: IVec2,
    pub polygons: Vec<Polygon>,
    /// For each side, the edges that lie on it.
    pub borders: [Vec<Border>; 4],
    pub regions: Vec<Region>,
    /// Where the corner of the regions' first cell is, at their height 0.
    pub origin: Vec3,
    /// Metres along a cell's side, and in a unit of height.
    pub cell: f32,
    pub unit: f32,
}

pub(super) struct Polygon {
    /// Clockwise, each with what lies beyond the edge that starts at it.
    pub corners: SmallVec<[(Vec2, Beyond); MAX_CORNERS]>,
    pub min: Vec2,
    pub max: Vec2,
    pub region: usize,
    /// The number of the last flood that came here.
    pub flood: Cell<u64>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Beyond {
    Wall,
    Polygon(u16),
    Side(u8),
}

pub(super) type Edge = (Vec2, Vec2, Beyond);

pub(super) struct Border {
    pub polygon: u16,
    pub min: Vec2,
    pub max: Vec2,
}

impl Polygon {
    pub(super) fn edges(&self) -> impl Iterator<Item = Edge> {
        let corners = self.corners.as_slice();
        let next = corners.iter().skip(1).chain(corners.first());
        corners.iter().zip(next).map(|((from, beyond), (to, _))| (*from, *to, *beyond))
    }

    pub(super) fn is_near(&self, point: Vec2, distance: f32) -> bool {
        (point.cmpge(self.min - distance) & point.cmple(self.max + distance)).all()
    }

    pub(super) fn contains(&self, point: Vec2) -> bool {
        self.is_near(point, 0.0) && self.edges().all(|(from, to, _)| (to - from).perp_dot(point - from) <= 0.0)
    }

    pub(super) fn nearest(&self, point: Vec2) -> Vec2 {
        if self.contains(point) {
            return point;
        }
        let on_edges = self.edges().map(|(from, to, _)| nearest_on_segment(from, to, point));
        on_edges.min_by(|a, b| a.distance_squared(point).total_cmp(&b.distance_squared(point))).unwrap_or(point)
    }
}

pub(super) fn nearest_on_segment(from: Vec2, to: Vec2, point: Vec2) -> Vec2 {
    let way = to - from;
    from + way * ((point - from).dot(way) / way.length_squared().max(1e-12)).clamp(0.0, 1.0)
}

impl Tile {
    /// A flat point in or near a polygon, at the height of the ground there.
    pub(super) fn lift(&self, polygon: &Polygon, point: Vec2) -> Vec3 {
        let cells = (point - Vec2::new(self.origin.x, self.origin.z)) / self.cell;
        Vec3::new(point.x, self.origin.y + self.regions[polygon.region].height(cells) * self.unit, point.y)
    }
}

#[derive(Clone)]
pub(super) struct PolygonRef {
    pub tile: Rc<Tile>,
    pub index: u16,
}

pub(super) type PolygonKey = (IVec2, u16);

impl PolygonRef {
    pub(super) fn get(&self) -> &Polygon {
        &self.tile.polygons[usize::from(self.index)]
    }

    pub(super) fn key(&self) -> PolygonKey {
        (self.tile.key, self.index)
    }

    pub(super) fn lift(&self, point: Vec2) -> Vec3 {
        self.tile.lift(self.get(), point)
    }

    pub(super) fn spot(&self, point: Vec2) -> Spot {
        Spot { point: self.lift(point), polygon: self.clone() }
    }
}

/// A point on the mesh.
#[derive(Clone)]
pub(super) struct Spot {
    pub polygon: PolygonRef,
    pub point: Vec3,
}
