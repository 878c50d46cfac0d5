//! An agent's path: when it is searched for, when it is checked, and when a corner or the goal is reached.

use glam::Vec3;

use super::agent::{NavAgent, Walk, WalkStatus, Waypoint};
use super::ground::{Footing, Ground};
use super::link::{Crossing, PlacedLink};
use super::search::Route;
use crate::core::data::Entity;
use crate::core::state::State;

/// Each agent checks its path once in so many ticks, for so many metres ahead.
const CHECK_TICKS: u64 = 16;
const CHECK_METRES: f32 = 60.0;
/// One that could not reach what it follows tries again after so many ticks.
const RETRY_TICKS: u64 = 4 * CHECK_TICKS;
/// Searches begin until they have gone through so many polygons or cells in a tick. The other agents wait.
const WORK_A_TICK: usize = 4000;

/// An agent, for one tick.
pub(super) struct Walker<'a> {
    pub entity: Entity,
    pub agent: &'a mut NavAgent,
    pub ground: &'a Ground<'a>,
    /// The point that keeps to the ground.
    pub feet: Vec3,
    pub radius: f32,
    /// A character that is in the air may yet land on the mesh.
    pub is_falling: bool,
    /// Only for one that is walking, and is on or near its ground.
    pub footing: Option<Footing<'a>>,
    pub target: Option<Target>,
    /// Its walk ended in this tick.
    pub has_ended: bool,
    /// It stands, and walkers are passing.
    pub is_nudged: bool,
}

/// An entity that is walked to.
#[derive(Clone, Copy)]
pub(super) struct Target {
    pub point: Vec3,
    /// The box round it, if it is solid or an agent.
    pub bounds: Option<[Vec3; 2]>,
}

impl Walker<'_> {
    pub(super) fn end(&mut self, status: WalkStatus) {
        self.agent.end_walk(status);
        self.has_ended = true;
    }

    fn is_turn(&self, state: &State, ticks: u64) -> bool {
        state.world_tick().wrapping_add(self.entity.0).is_multiple_of(ticks)
    }

    /// Follows the goal and the world, and asks for a new path if the old one no longer serves.
    pub(super) fn review(&mut self, state: &State, target_of: impl Fn(Entity) -> Option<Target>) {
        self.follow(state, &target_of);
        if !self.agent.is_walking() {
            // A walk that was cancelled leaves its path, in case another begins in the same tick.
            return self.agent.path.clear();
        }
        if let Some(entity) = self.agent.walk.target {
            self.target = target_of(entity);
            let Some(Target { point, .. }) = self.target else { return self.end(WalkStatus::Unreachable) };
            if self.agent.walk.waited.is_some()
                || point.distance(self.agent.goal) > 0.2 + 0.1 * point.distance(self.feet)
            {
                self.agent.goal = point;
                self.agent.ask_for_path();
            }
        }
        if self.agent.crossing.is_some() {
            return;
        }
        self.footing = self.ground.footing(self.feet, self.radius);
        if self.footing.is_none() && !self.is_falling {
            self.end(WalkStatus::Unreachable);
        } else if self.agent.path.is_empty() || (self.is_turn(state, CHECK_TICKS) && !self.is_path_open(state)) {
            self.agent.ask_for_path();
        }
    }

    fn follow(&mut self, state: &State, target_of: impl Fn(Entity) -> Option<Target>) {
        let NavAgent { follow, status, goal, .. } = *self.agent;
        if self.agent.is_walking() && self.agent.walk.is_following && self.agent.walk.target != follow {
            self.agent.end_walk(WalkStatus::Idle);
        }
        let ticks = if matches!(status, WalkStatus::Idle | WalkStatus::Arrived) { CHECK_TICKS } else { RETRY_TICKS };
        if !self.agent.is_walking()
            && self.is_turn(state, ticks)
            && let Some(Target { point, .. }) = follow.filter(|it| *it != self.entity).and_then(target_of)
            && (status != WalkStatus::Arrived || point.distance(goal) > 0.5)
        {
            self.agent.set_off(point, Walk { target: follow, is_following: true, ..Walk::default() });
        }
    }

    fn is_path_open(&self, state: &State) -> bool {
        let (Some(footing), Some(first)) = (&self.footing, self.agent.path.first()) else { return true };
        let mut metres = self.feet.distance(first.position);
        let mut legs = self.agent.path.windows(2).take_while(|leg| {
            let begins = metres;
            metres += leg[0].position.distance(leg[1].position);
            begins < CHECK_METRES
        });
        footing.is_clear(first.position)
            && legs.all(|leg| match leg[1].link {
                Some(_) => self.link_of(state, leg[0].position, &leg[1]).is_some(),
                None => self.ground.footing(leg[0].position, self.radius).is_some_and(|from| {
                    from.point().distance(leg[0].position) < self.radius && from.is_clear(leg[1].position)
                }),
            })
    }

    /// The link that leads to a corner, if it still does.
    fn link_of(&self, state: &State, from: Vec3, to: &Waypoint) -> Option<PlacedLink> {
        let link = PlacedLink::of(&state.world, to.link?).filter(|link| self.agent.abilities().allows(link.kind))?;
        let [Some(first), Some(second)] = link.ends.map(|end| Some(self.ground.footing(end, self.radius)?.point()))
        else {
            return None;
        };
        let joins = |start: Vec3, end: Vec3| start.distance(from) + end.distance(to.position) < self.radius;
        (joins(first, second) || (link.both_ways && joins(second, first))).then_some(link)
    }

    fn search(&mut self, work: &mut usize) {
        let Some(footing) = &self.footing else { return };
        let (axes, goal) = (self.ground.axes(), self.agent.goal);
        let extent = self.target.and_then(|it| it.bounds).map(|[min, max]| axes.flatten(max - min).length() / 2.0);
        let is_nearer = |end: &Waypoint| end.position.distance(goal) + 10.0 * self.radius < self.feet.distance(goal);
        let (path, is_partial) = match footing.route(goal, extent, self.agent.abilities(), work) {
            Route::Whole(path) => (path, false),
            Route::Partial(path) if path.last().is_some_and(is_nearer) => (path, true),
            _ => return self.end(WalkStatus::Unreachable),
        };
        (self.agent.path, self.agent.walk.is_partial, self.agent.walk.waited) = (path, is_partial, None);
    }

    /// The metres of its path that are left.
    pub(super) fn remaining(&self) -> f32 {
        let start = self.footing.as_ref().map_or(self.feet, Footing::point);
        let add = |(sum, from): (f32, Vec3), to: &Waypoint| (sum + from.distance(to.position), to.position);
        self.agent.path.iter().fold((0.0, start), add).0
    }

    pub(super) fn stop_distance(&self) -> f32 {
        self.agent.walk.stop_distance.unwrap_or(self.agent.stop_distance)
    }

    /// Passes the corners that it has reached or can cut, steps on to a link, or arrives.
    pub(super) fn advance(&mut self, state: &State) {
        let Some(footing) = self.footing.as_ref().filter(|_| self.agent.is_walking()) else { return };
        let (here, step) = (footing.point(), self.agent.speed * state.dt as f32);
        while let [corner, next, ..] = &self.agent.path[..] {
            let distance = here.distance(corner.position);
            if next.link.is_some() {
                // In a crowd, not everyone can stand on the very spot.
                let is_held_up = self.agent.walk.stalled > 4.0 * self.radius;
                if distance > step + self.radius * if is_held_up { 3.0 } else { 0.5 } {
                    break;
                }
                let Some(PlacedLink { entity: link, kind, .. }) = self.link_of(state, corner.position, next) else {
                    return self.agent.path.clear();
                };
                self.agent.crossing = Some(Crossing { link, kind, from: self.feet, to: next.position, progress: 0.0 });
                self.agent.path.drain(..2);
                return;
            }
            let may_cut = distance < 4.0 * self.radius || self.is_turn(state, CHECK_TICKS);
            if distance > step / 2.0 + 0.01 && !(may_cut && footing.is_clear(next.position)) {
                break;
            }
            self.agent.path.remove(0);
        }
        if self.agent.walk.waited.is_none() && !self.agent.path.is_empty() && self.is_at_end() {
            if self.agent.walk.is_partial { self.agent.path.clear() } else { self.end(WalkStatus::Arrived) }
        }
    }

    fn is_at_end(&self) -> bool {
        let (remaining, stop) = (self.remaining(), self.stop_distance().max(0.02));
        // The way round the target to the path's end may be long, but not as long as one round a wall.
        let is_beside = |[min, max]: [Vec3; 2]| {
            let gap = stop + 1.5 * self.radius;
            let girth = self.ground.axes().flatten(max - min).abs().element_sum();
            self.feet.max(min).min(max).distance(self.feet) <= gap && remaining <= gap + girth
        };
        remaining <= stop || self.target.and_then(|target| target.bounds).is_some_and(is_beside)
    }
}

/// Finds paths for those that have asked, the longest waiting first.
pub(super) fn search_paths(walkers: &mut [Walker]) {
    let is_waiting = |it: &&mut Walker| it.agent.is_walking() && it.agent.walk.waited.is_some() && it.footing.is_some();
    let mut waiting = Vec::from_iter(walkers.iter_mut().filter(is_waiting));
    waiting.sort_by_key(|walker| std::cmp::Reverse(walker.agent.walk.waited));
    let mut work = 0;
    for walker in waiting {
        if work < WORK_A_TICK {
            // Even the shortest search has its fixed costs.
            work += 8;
            walker.search(&mut work);
        } else {
            walker.agent.walk.waited = walker.agent.walk.waited.map(|ticks| ticks.saturating_add(1));
        }
    }
}
