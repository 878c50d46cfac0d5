//! Carries out what an agent has decided: it moves and turns the entity, sets its clip, and tells its scripts.

use glam::Vec3;

use super::agent::{NavAgent, WalkStatus, check_body};
use super::planning::Walker;
use crate::core::data::{Data, Diagnostic, Entity};
use crate::core::state::{Event, Signal, State};
use crate::core::world::{Component, Rotation, Transform};
use crate::systems::animation::Animation;
use crate::systems::physics::{Character, Physics, move_and_slide};

/// Metres a second. Slower than this, it is standing.
const STANDING: f32 = 0.05;
const MAX_SPEED: f32 = 1000.0;

#[derive(Clone, Copy)]
pub(super) enum Step {
    /// A point in the world.
    To(Vec3),
    /// A character's velocity along the ground.
    Slide(Vec3),
}

pub(super) struct Motion {
    entity: Entity,
    step: Option<Step>,
    /// Whether it has an up: it turns about that, and a character falls.
    is_level: bool,
    /// The way to face, and the most degrees to turn.
    facing: Option<(Vec3, f32)>,
    clip: Option<String>,
    ended: Option<WalkStatus>,
}

impl Motion {
    /// Sets the agent's velocity. There is no result if nothing else changes. `lift` leads from the entity's position to
    /// the walker's feet.
    pub(super) fn of(walker: &mut Walker, step: Option<Step>, lift: Vec3, dt: f32) -> Option<Motion> {
        let (agent, axes) = (&mut *walker.agent, walker.ground.axes());
        let velocity = match step {
            Some(Step::To(point)) => (point - walker.feet) / dt,
            Some(Step::Slide(velocity)) => velocity,
            None => Vec3::ZERO,
        };
        let velocity = velocity.max(Vec3::splat(-MAX_SPEED)).min(Vec3::splat(MAX_SPEED));
        let [was_moving, is_moving] = [agent.velocity, velocity].map(|velocity| velocity.length() > STANDING);
        agent.velocity = velocity;
        let clip = if is_moving { &agent.walk_clip } else { &agent.stand_clip };
        let clip = clip.as_ref().filter(|_| was_moving != is_moving).cloned();
        // One that is only nudged aside keeps its heading, and one on a ladder faces it.
        let way = match &agent.crossing {
            Some(crossing) => crossing.to - crossing.from,
            None if agent.is_walking() => velocity,
            None => Vec3::ZERO,
        };
        let turns = axes.is_level() && agent.turn_speed > 0.0 && axes.flatten(way).length() > STANDING;
        let ended = walker.has_ended.then_some(agent.status);
        (step.is_some() || clip.is_some() || ended.is_some()).then(|| Motion {
            entity: walker.entity,
            step: step.map(|step| if let Step::To(point) = step { Step::To(point - lift) } else { step }),
            is_level: axes.is_level(),
            facing: turns.then_some((way, agent.turn_speed * dt)),
            clip,
            ended,
        })
    }

    pub(super) fn apply(self, state: &mut State) {
        let entity = self.entity;
        if let Some(step) = self.step {
            self.take(state, step);
        }
        if let Some((clip, animation)) = self.clip.zip(state.world.get_mut::<Animation>(entity)) {
            animation.clip = clip;
        }
        if let Some(status) = self.ended {
            let signal = Signal { name: "walk_ended".to_owned(), to: Some(entity), from: Some(entity) };
            state.events.push(Event::Signal(signal, status.to_value()));
        }
    }

    fn take(&self, state: &mut State, step: Step) {
        let entity = self.entity;
        if let Err(error) = check_body(state, entity) {
            let subject = state.world.describe(entity);
            return state.assets.report(Diagnostic::error(format!("{subject}: {}", error.at(NavAgent::NAME))));
        }
        if let Step::Slide(velocity) = step {
            self.slide(state, velocity);
        }
        let frame = state.world.parent(entity).map(|parent| state.world.pose(parent));
        let mut transform: Transform = state.world.transform(entity);
        if let Step::To(point) = step {
            transform.position = frame.map_or(point, |frame| frame.to_local(point));
        }
        if let Some((way, most)) = self.facing {
            let way = frame.map_or(way, |frame| frame.rotation.inverse() * way);
            let (angles, wrap) = (transform.rotation.angles(), |it: f32| it - 360.0 * (it / 360.0).round());
            let turn = wrap((0.0 - way.x).atan2(-way.z).to_degrees() - angles.y).clamp(-most, most);
            transform.rotation = Rotation::Angles(angles.with_y(wrap(angles.y + turn)));
        }
        if transform.position.is_finite() && transform.rotation.angles().is_finite() {
            state.world.set_transform(entity, transform);
        }
    }

    fn slide(&self, state: &mut State, velocity: Vec3) {
        let falling = state.world.get::<Character>(self.entity).map_or(0.0, |character| character.velocity.y);
        let falling = falling + state.systems.get::<Physics>().gravity().y * state.dt as f32;
        let velocity = if self.is_level { velocity.with_y(falling.clamp(-MAX_SPEED, MAX_SPEED)) } else { velocity };
        _ = move_and_slide(state, self.entity, velocity);
    }
}
