//! An agent among the others: the velocity that it takes, and whether it can get any nearer to its goal.

use glam::{IVec3, Vec2, Vec3};
use rustc_hash::FxHashMap;

use super::agent::{NavAgent, WalkStatus};
use super::avoidance::{Crowd, Disc, Intent, Role, Steering};
use super::planning::Walker;

/// Once it has made no headway for as long as so many metres would take, it begins to squeeze through.
const PATIENCE: f32 = 5.0;
/// After so many, its walk is blocked. Among other walkers, it waits so many times as long.
const BLOCKED: f32 = 10.0;
const QUEUE_FACTOR: f32 = 20.0;
/// Metres a second. One that is faster waits as long as one of this speed.
const FAST: f32 = 5.0;

pub(super) struct Traffic {
    crowd: Crowd,
    dt: f32,
    /// The goal of each agent that has arrived, and how many have at each. Not all who are sent to one place fit on it.
    goals: Vec<Option<IVec3>>,
    gatherings: FxHashMap<IVec3, u32>,
    /// Those that the last walker to be steered touches.
    touching: Vec<usize>,
}

/// For one that is alone, and has `left` metres to go.
pub(super) fn wanted_velocity(walker: &Walker, left: f32, dt: f32) -> Vec2 {
    let NavAgent { speed, acceleration, path, .. } = &*walker.agent;
    walker.footing.as_ref().zip(path.first()).map_or(Vec2::ZERO, |(footing, corner)| {
        let braking = (2.0 * acceleration * (left - walker.stop_distance()).max(0.01)).sqrt();
        let way = walker.ground.axes().flatten(corner.position - footing.point());
        way.normalize_or_zero() * speed.min(braking).min(left / dt)
    })
}

fn goal_of(walker: &Walker) -> IVec3 {
    (walker.agent.goal * 2.0).round().as_ivec3()
}

impl Traffic {
    /// The walkers are the first of the crowd.
    pub(super) fn new(crowd: Crowd, walkers: &[Walker], dt: f32) -> Traffic {
        let goal = |walker: &Walker| (walker.agent.status == WalkStatus::Arrived).then(|| goal_of(walker));
        let (goals, mut gatherings) = (Vec::from_iter(walkers.iter().map(goal)), FxHashMap::default());
        goals.iter().flatten().for_each(|goal| *gatherings.entry(*goal).or_default() += 1);
        Traffic { crowd, dt, goals, gatherings, touching: Vec::new() }
    }

    /// The walker's velocity for this tick. It may end its walk.
    pub(super) fn steer(&mut self, index: usize, walker: &mut Walker) -> Vec2 {
        let (axes, agent, dt) = (walker.ground.axes(), &mut *walker.agent, self.dt);
        let intent = Intent {
            speed: agent.speed,
            change: agent.acceleration * dt,
            end: axes.flatten(agent.path.last().map_or(walker.feet, |end| end.position)),
            patience: (2.0 - agent.walk.stalled / PATIENCE).clamp(0.0, 1.0),
        };
        let drive = if agent.is_walking() { axes.flatten(agent.drive) } else { Vec2::ZERO };
        self.touching.clear();
        let Steering { drive, total } = match agent.avoids {
            true => self.crowd.steer(index, &intent, drive, dt, &mut self.touching),
            false => {
                let drive = drive.move_towards(self.crowd.disc(index).wanted, intent.change);
                Steering { drive, total: drive }
            }
        };
        agent.drive = axes.raise(drive).clamp_length_max(agent.speed);
        if agent.is_walking() {
            self.judge_headway(walker, intent.end);
        } else if total != Vec2::ZERO || agent.displacement != Vec3::ZERO {
            walker.is_nudged = self.crowd.has_traffic(index);
            if !walker.is_nudged {
                // This is used up whether it gets anywhere or not, so two never fight over one place.
                let back = -agent.displacement.clamp_length_max(agent.speed / 2.0 * dt);
                agent.displacement += back;
                return total + axes.flatten(back) / dt;
            }
        }
        total
    }

    fn others(&self) -> impl Iterator<Item = &Disc> {
        self.touching.iter().map(|other| self.crowd.disc(*other))
    }

    /// Whether a walker touches one of those at its goal, and is as near to that as there is room.
    fn has_joined(&self, walker: &Walker) -> bool {
        let goal = goal_of(walker);
        self.touching.iter().any(|other| self.goals.get(*other) == Some(&Some(goal))) && {
            let room = walker.radius * (1.0 + 1.4 * (self.gatherings[&goal] as f32).sqrt());
            walker.remaining() <= walker.stop_distance() + room
        }
    }

    /// Whether a walker touches one that stands on the end of its path, and will not give way.
    fn is_end_taken(&self, walker: &Walker, end: Vec2) -> bool {
        self.others().filter(|other| other.role == Role::Unyielding && other.velocity == Vec2::ZERO).any(|other| {
            let apart = other.radius + walker.radius;
            other.position.distance(end) < apart && walker.remaining() < 3.0 * apart
        })
    }

    fn judge_headway(&self, walker: &mut Walker, end: Vec2) {
        let has_path = walker.agent.walk.waited.is_none() && !walker.agent.walk.is_partial;
        if has_path && !walker.agent.path.is_empty() && (self.has_joined(walker) || self.is_end_taken(walker, end)) {
            return walker.end(WalkStatus::Arrived);
        }
        let (metres, walk) = (walker.agent.speed.min(FAST) * self.dt, &mut walker.agent.walk);
        if walk.anchor.distance(walker.feet) > 2.0 * walker.radius.min(1.0) {
            (walk.anchor, walk.stalled, walk.blocked) = (walker.feet, 0.0, 0.0);
        } else if walk.waited.is_none() || walker.footing.is_none() {
            let is_queuing = self.others().any(|other| matches!(other.role, Role::Walking(_)));
            walk.stalled += metres;
            walk.blocked += if is_queuing { metres / QUEUE_FACTOR } else { metres };
        }
        if walk.blocked > BLOCKED {
            walker.end(if walker.footing.is_some() { WalkStatus::Blocked } else { WalkStatus::Unreachable });
        }
    }
}
