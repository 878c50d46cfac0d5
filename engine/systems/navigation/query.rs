//! The short questions about a mesh: where a point is on it, whether a straight way is clear, and where a step ends.

use std::cell::RefCell;
use std::rc::Rc;

use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};
use smallvec::{SmallVec, smallvec};

use super::cache::{NavMesh, Navigation, Revision};
use super::profile::Profile;
use super::tile::{Beyond, Edge, PolygonRef, SIDES, Spot, Tile, nearest_on_segment};
use crate::core::state::State;

/// Metres. Paths go exactly through the corners of polygons, so a miss by this much is a hit.
pub(super) const TOLERANCE: f32 = 0.005;
/// Metres from the origin. Physics has no body further out.
const MAX_REACH: f32 = 1e6;
/// The most polygons that a straight way may go through.
const MAX_CROSSED: usize = 4096;
/// The most tiles to each side in which the nearest point is looked for.
const MAX_TILES_AWAY: f32 = 4.0;

/// A mesh, for as long as the world does not change.
pub(super) struct Query<'a> {
    pub state: &'a State,
    pub profile: Profile,
    mesh: Rc<NavMesh>,
    revision: Revision,
    /// The polygons that a flood has yet to go on from.
    pending: RefCell<Vec<PolygonRef>>,
}

impl<'a> Query<'a> {
    pub(super) fn new(state: &'a State, profile: Profile) -> Query<'a> {
        let mesh = state.systems.get::<Navigation>().mesh(profile);
        Query { state, profile, mesh, revision: Revision::of(state), pending: RefCell::default() }
    }

    pub(super) fn tile(&self, key: IVec2) -> Rc<Tile> {
        self.mesh.tile(self.state, self.revision, key)
    }

    /// Visits each neighbour whose shared edge passes the test, with that edge's ends: the left one on the way out first.
    pub(super) fn portals(
        &self,
        polygon: &PolygonRef,
        test: impl Fn(Vec2, Vec2) -> bool,
        mut visit: impl FnMut(PolygonRef, [Vec2; 2]),
    ) {
        polygon.get().edges().for_each(|edge| self.portals_in(polygon, edge, &test, &mut visit));
    }

    /// The same for one edge. One on the tile's side may have several neighbours, and their tile is built.
    pub(super) fn portals_in(
        &self,
        polygon: &PolygonRef,
        (left, right, beyond): Edge,
        test: impl Fn(Vec2, Vec2) -> bool,
        mut visit: impl FnMut(PolygonRef, [Vec2; 2]),
    ) {
        match beyond {
            Beyond::Polygon(index) if test(left, right) => {
                visit(PolygonRef { tile: polygon.tile.clone(), index }, [left, right]);
            }
            Beyond::Side(side) if test(left, right) => {
                let tile = self.tile(polygon.tile.key + SIDES[usize::from(side)]);
                for border in &tile.borders[usize::from(side ^ 2)] {
                    let [left, right] = [left, right].map(|end| end.max(border.min).min(border.max));
                    if left == right || !test(left, right) {
                        continue;
                    }
                    let (other, middle) =
                        (PolygonRef { tile: tile.clone(), index: border.polygon }, left.midpoint(right));
                    if self.is_same_floor(other.lift(middle), polygon.lift(middle)) {
                        visit(other, [left, right]);
                    }
                }
            }
            _ => {}
        }
    }

    fn is_same_floor(&self, first: Vec3, second: Vec3) -> bool {
        (first.y - second.y).abs() <= self.profile.height / 2.0
    }

    /// The place on the mesh that a point stands for: the nearest within `reach` to the side, and rather below than above.
    pub(super) fn locate(&self, point: Vec3, reach: f32) -> Option<Spot> {
        self.locate_below(point, reach, self.profile.height)
    }

    /// The same for the foot of something solid, whose own top may be nearer than the ground beside it.
    pub(super) fn locate_beside(&self, foot: Vec3, reach: f32) -> Option<Spot> {
        self.locate_below(foot, reach, self.profile.climb()).or_else(|| self.locate(foot, reach))
    }

    /// The place is at most `rise` above the point.
    fn locate_below(&self, point: Vec3, reach: f32, rise: f32) -> Option<Spot> {
        if !point.abs().cmple(Vec3::splat(MAX_REACH)).all() {
            return None;
        }
        let (flat, height) = (point.xz(), self.profile.height);
        let spots = |tile: Rc<Tile>, reach: f32| {
            (0..tile.polygons.len()).filter_map(move |index| {
                let polygon = Some(&tile.polygons[index]).filter(|polygon| polygon.is_near(flat, reach))?;
                let nearest = Some(polygon.nearest(flat)).filter(|it| it.distance_squared(flat) <= reach * reach)?;
                Some(PolygonRef { tile: tile.clone(), index: index as u16 }.spot(nearest))
            })
        };
        let is_underfoot = |spot: &Spot| (point.y - spot.point.y).abs() <= height / 6.0;
        if let Some(spot) = spots(self.tile(self.profile.tile_at(flat)), TOLERANCE).find(is_underfoot) {
            return Some(spot);
        }
        let reach = reach.min(MAX_TILES_AWAY * self.profile.tile_size());
        let [first, last] = [flat - reach, flat + reach].map(|corner| self.profile.tile_at(corner));
        let keys = (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| IVec2::new(x, y)));
        let cost = |spot: &Spot| {
            let drop = point.y - spot.point.y;
            let excess = (drop - height / 2.0).max(0.0) + 3.0 * (-drop - height / 6.0).max(0.0);
            spot.point.xz().distance(flat) + drop.abs() / 4.0 + excess
        };
        let near = keys.flat_map(|key| spots(self.tile(key), reach));
        let near = near.filter(|spot| (-rise..=2.0 * height).contains(&(point.y - spot.point.y)));
        near.min_by(|a, b| cost(a).total_cmp(&cost(b)))
    }

    /// Goes from a polygon through the edges that pass the test, until `is_done`. Returns whether it was.
    fn flood(
        &self,
        start: &PolygonRef,
        test: impl Fn(Vec2, Vec2) -> bool,
        mut is_done: impl FnMut(&PolygonRef) -> bool,
    ) -> bool {
        let number = self.mesh.floods.get() + 1;
        self.mesh.floods.set(number);
        start.get().flood.set(number);
        let mut pending = self.pending.borrow_mut();
        pending.clear();
        pending.push(start.clone());
        for _ in 0..MAX_CROSSED {
            let Some(polygon) = pending.pop() else { break };
            if is_done(&polygon) {
                return true;
            }
            self.portals(&polygon, &test, |next, _| {
                if next.get().flood.replace(number) != number {
                    pending.push(next);
                }
            });
        }
        false
    }

    /// Whether the mesh goes on all the straight way to a point on it.
    pub(super) fn is_clear(&self, from: &Spot, to: Vec3) -> bool {
        let (start, end) = (from.point.xz(), to.xz());
        let (direction, length) = ((end - start).normalize_or(Vec2::X), start.distance(end));
        let is_crossed = |left: Vec2, right: Vec2| {
            let [a, b] = [left, right].map(|it| Vec2::new(direction.dot(it - start), direction.perp_dot(it - start)));
            if a.y.min(b.y) > TOLERANCE || a.y.max(b.y) < -TOLERANCE {
                return false;
            }
            // The ends of that part of the edge which is on the line.
            let along = |aside: f32| a.x + (b.x - a.x) * ((aside - a.y) / (b.y - a.y)).clamp(0.0, 1.0);
            let [first, last] = if a.y == b.y { [a.x, b.x] } else { [along(-TOLERANCE), along(TOLERANCE)] };
            first.min(last) <= length + TOLERANCE && first.max(last) >= -TOLERANCE
        };
        self.flood(&from.polygon, is_crossed, |polygon| {
            polygon.get().is_near(end, TOLERANCE)
                && polygon.get().nearest(end).distance(end) <= TOLERANCE
                && self.is_same_floor(polygon.lift(end), to)
        })
    }

    /// Where a step ends that slides along the edges of the mesh.
    pub(super) fn slide(&self, from: &Spot, step: Vec2) -> Spot {
        // A long step is taken in parts, or it might go round a wall's end.
        let parts = (step.length() / self.profile.radius).ceil().clamp(1.0, 64.0);
        (0..parts as u32).fold(from.clone(), |spot, _| self.slide_near(spot, step / parts))
    }

    fn slide_near(&self, from: Spot, step: Vec2) -> Spot {
        let end = from.point.xz() + step;
        if from.polygon.get().contains(end) {
            return from.polygon.spot(end);
        }
        let (middle, radius) = (end - step / 2.0, step.length() / 2.0 + TOLERANCE);
        let is_near = |left, right| nearest_on_segment(left, right, middle).distance_squared(middle) <= radius * radius;
        let mut ends: SmallVec<[(f32, PolygonRef, Vec2); 4]> = smallvec![];
        self.flood(&from.polygon, is_near, |polygon| {
            let nearest = polygon.get().nearest(end);
            ends.push((nearest.distance_squared(end), polygon.clone(), nearest));
            nearest == end
        });
        ends.iter().min_by(|a, b| a.0.total_cmp(&b.0)).map_or(from, |(_, polygon, point)| polygon.spot(*point))
    }
}
