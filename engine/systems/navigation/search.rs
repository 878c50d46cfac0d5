//! A* over the polygons of a mesh and its links. It builds the tiles that it comes to.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use glam::{IVec2, Vec2, Vec3Swizzles};
use rustc_hash::{FxHashMap, FxHashSet};

use super::agent::Waypoint;
use super::funnel::straighten;
use super::link::{Abilities, Links};
use super::query::Query;
use super::tile::{Beyond, Edge, PolygonKey, PolygonRef, Spot};
use crate::core::data::Entity;

/// The most tiles, and the most polygons, that one search goes through.
const MAX_TILES: usize = 2048;
const MAX_POLYGONS: usize = 200_000;
/// A search that has gone through so many polygons also floods from the goal, over at most so many tiles. That soon
/// finds a goal to be shut in, however large the level is outside.
const EASY_SEARCH: usize = 32;
const GOAL_TILES: usize = 64;
/// The metres to the goal beyond the first so many count this much more, which keeps a long search narrow.
const NEAR: f32 = 40.0;
const FAR_WEIGHT: f32 = 0.15;

pub(super) enum Route {
    /// The last point is the goal.
    Whole(Vec<Waypoint>),
    /// The search gave up. This leads to where it came nearest.
    Partial(Vec<Waypoint>),
    Unreachable,
}

/// A link with its ends on the mesh, in one of its directions.
#[derive(Clone)]
struct Hop {
    link: Entity,
    from: Spot,
    to: Spot,
    /// It is the reverse of a link that goes one way, if it has none.
    cost: Option<f32>,
}

#[derive(Clone)]
enum Entrance {
    Start,
    Portal([Vec2; 2]),
    Hop(Box<Hop>),
}

struct Node {
    polygon: PolygonRef,
    /// Where the way enters the polygon, and its length up to there.
    point: Vec2,
    cost: f32,
    parent: usize,
    entrance: Entrance,
    is_closed: bool,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Pending {
    Node(usize),
    /// A node's edge on the side of its tile. The tile beyond is not built until that looks like the best way on.
    Border(usize, usize),
}

struct Search<'a> {
    query: &'a Query<'a>,
    abilities: Abilities,
    goal: Vec2,
    nodes: Vec<Node>,
    indices: FxHashMap<PolygonKey, usize>,
    /// By the bits of the estimated length, which sort as it does.
    open: BinaryHeap<Reverse<(u32, Pending)>>,
    tiles: FxHashSet<IVec2>,
    links: FxHashSet<Entity>,
    hops: FxHashMap<PolygonKey, Vec<Hop>>,
}

/// The flood from the goal.
struct Enclosure {
    pending: VecDeque<PolygonRef>,
    seen: FxHashSet<PolygonKey>,
    tiles: FxHashSet<IVec2>,
}

/// Adds the number of polygons that it went through to `work`.
pub(super) fn search(query: &Query, from: &Spot, to: &Spot, abilities: Abilities, work: &mut usize) -> Route {
    let mut search = Search {
        query,
        abilities,
        goal: to.point.xz(),
        nodes: Vec::new(),
        indices: FxHashMap::default(),
        open: BinaryHeap::new(),
        tiles: FxHashSet::default(),
        links: FxHashSet::default(),
        hops: FxHashMap::default(),
    };
    search.offer(from.polygon.clone(), from.point.xz(), 0.0, 0, Entrance::Start);
    let (pending, seen) = ([to.polygon.clone()].into(), FxHashSet::from_iter([to.polygon.key()]));
    let mut enclosure = Some(Enclosure { pending, seen, tiles: FxHashSet::default() });
    let mut count = 0usize;
    while let Some(Reverse((_, pending))) = search.open.pop() {
        let index = match pending {
            Pending::Node(index) => index,
            Pending::Border(index, edge) => {
                let edge = search.nodes[index].polygon.get().edges().nth(edge);
                edge.into_iter().for_each(|edge| search.cross(index, edge));
                continue;
            }
        };
        if std::mem::replace(&mut search.nodes[index].is_closed, true) {
            continue;
        }
        (count, *work) = (count + 1, *work + 1);
        if search.nodes[index].polygon.key() == to.polygon.key() {
            return Route::Whole(search.waypoints(from, index, to));
        }
        if search.tiles.len() > MAX_TILES || count > MAX_POLYGONS {
            let distance = |index: &usize| search.nodes[*index].point.distance_squared(search.goal);
            let nearest = (0..search.nodes.len()).min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(0);
            let Node { polygon, point, .. } = &search.nodes[nearest];
            return Route::Partial(search.waypoints(from, nearest, &polygon.spot(*point)));
        }
        search.expand(index);
        if count > EASY_SEARCH && count.is_multiple_of(2) {
            enclosure = enclosure.and_then(|enclosure| search.widen(enclosure));
            if enclosure.as_ref().is_some_and(|enclosure| enclosure.pending.is_empty()) {
                break;
            }
        }
    }
    Route::Unreachable
}

impl Search<'_> {
    fn estimate(&self, point: Vec2, cost: f32) -> f32 {
        let distance = point.distance(self.goal);
        cost + distance + (distance - NEAR).max(0.0) * FAR_WEIGHT
    }

    fn offer(&mut self, polygon: PolygonRef, point: Vec2, cost: f32, parent: usize, entrance: Entrance) {
        let (index, estimate) =
            (*self.indices.entry(polygon.key()).or_insert(self.nodes.len()), self.estimate(point, cost));
        let node = Node { polygon, point, cost, parent, entrance, is_closed: false };
        match self.nodes.get(index) {
            Some(old) if old.is_closed || self.estimate(old.point, old.cost) <= estimate => return,
            Some(_) => self.nodes[index] = node,
            None => self.nodes.push(node),
        }
        self.open.push(Reverse((estimate.to_bits(), Pending::Node(index))));
    }

    fn cross(&mut self, index: usize, edge: Edge) {
        let Node { ref polygon, point, cost, .. } = self.nodes[index];
        let (polygon, query) = (polygon.clone(), self.query);
        let offer = |next, portal| {
            let crossing = best_crossing(point, portal, self.goal);
            self.offer(next, crossing, cost + point.distance(crossing), index, Entrance::Portal(portal));
        };
        query.portals_in(&polygon, edge, |_, _| true, offer);
    }

    fn expand(&mut self, index: usize) {
        let Node { ref polygon, point, cost, .. } = self.nodes[index];
        let polygon = polygon.clone();
        for (number, edge @ (left, right, beyond)) in polygon.get().edges().enumerate() {
            if let Beyond::Side(_) = beyond {
                let crossing = best_crossing(point, [left, right], self.goal);
                let estimate = self.estimate(crossing, cost + point.distance(crossing));
                self.open.push(Reverse((estimate.to_bits(), Pending::Border(index, number))));
            } else {
                self.cross(index, edge);
            }
        }
        for hop in self.hops_from(&polygon) {
            if let Some(own) = hop.cost {
                let cost = cost + point.distance(hop.from.point.xz()) + own;
                self.offer(hop.to.polygon.clone(), hop.to.point.xz(), cost, index, Entrance::Hop(Box::new(hop)));
            }
        }
    }

    /// The first time that a tile is entered, the links near it are put on the mesh.
    fn hops_from(&mut self, polygon: &PolygonRef) -> Vec<Hop> {
        let (query, key) = (self.query, polygon.tile.key);
        if self.tiles.insert(key) {
            let reach = query.profile.reach();
            let [min, max] = [key, key + 1].map(|key| query.profile.corner(key, IVec2::ZERO));
            for link in Links::of(query.state).within(min - reach, max + reach) {
                if self.abilities.allows(link.kind)
                    && self.links.insert(link.entity)
                    && let [Some(from), Some(to)] = link.ends.map(|end| query.locate(end, reach))
                {
                    let cost = Some(from.point.distance(to.point) * link.cost);
                    let back = (to.clone(), from.clone(), cost.filter(|_| link.both_ways));
                    for (from, to, cost) in [(from, to, cost), back] {
                        self.hops.entry(from.polygon.key()).or_default().push(Hop {
                            link: link.entity,
                            from,
                            to,
                            cost,
                        });
                    }
                }
            }
        }
        self.hops.get(&polygon.key()).cloned().unwrap_or_default()
    }

    /// Takes in one more polygon. There is no result once it meets the search, or has grown too large.
    fn widen(&mut self, mut enclosure: Enclosure) -> Option<Enclosure> {
        let polygon = enclosure.pending.pop_front()?;
        enclosure.tiles.insert(polygon.tile.key);
        if self.indices.contains_key(&polygon.key()) || enclosure.tiles.len() > GOAL_TILES {
            return None;
        }
        let mut next = Vec::from_iter(self.hops_from(&polygon).into_iter().map(|hop| hop.to.polygon));
        self.query.portals(&polygon, |_, _| true, |neighbour, _| next.push(neighbour));
        enclosure.pending.extend(next.into_iter().filter(|polygon| enclosure.seen.insert(polygon.key())));
        Some(enclosure)
    }

    /// The corners of the way to a point in a node's polygon.
    fn waypoints(&self, from: &Spot, last: usize, to: &Spot) -> Vec<Waypoint> {
        let back = std::iter::successors(Some(last), |index| (*index != 0).then(|| self.nodes[*index].parent));
        let (mut path, mut start, mut portals) = (Vec::new(), from, Vec::new());
        let walk = |start: &Spot, portals: &[(&PolygonRef, [Vec2; 2])], end: &Spot| {
            straighten(self.query, start, portals, end).into_iter().map(Waypoint::at)
        };
        for node in Vec::from_iter(back).into_iter().rev().map(|index| &self.nodes[index]) {
            match &node.entrance {
                Entrance::Start => {}
                Entrance::Portal(portal) => portals.push((&node.polygon, *portal)),
                Entrance::Hop(hop) => {
                    path.extend(walk(start, &portals, &hop.from));
                    path.push(Waypoint { position: hop.to.point, link: Some(hop.link) });
                    portals.clear();
                    start = &hop.to;
                }
            }
        }
        path.extend(walk(start, &portals, to));
        path
    }
}

/// The point of an edge by which the way from one point to another is shortest.
fn best_crossing(from: Vec2, [left, right]: [Vec2; 2], to: Vec2) -> Vec2 {
    let edge = right - left;
    let [(from_along, from_off), (to_along, to_off)] =
        [from, to].map(|point| (edge.dot(point - left), edge.perp_dot(point - left).abs()));
    let along = from_along + (to_along - from_along) * (from_off / (from_off + to_off).max(1e-9));
    left + edge * (along / edge.length_squared().max(1e-9)).clamp(0.0, 1.0)
}
