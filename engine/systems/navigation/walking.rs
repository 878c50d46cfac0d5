//! A tick of the agents: all decide from where everyone is, and then all move.

use glam::{Vec2, Vec3};

use super::agent::NavAgent;
use super::avoidance::{Crowd, Disc, Role};
use super::cache::prepare;
use super::ground::{Axes, Grounds};
use super::motion::{Motion, Step};
use super::planning::{Target, Walker, search_paths};
use super::traffic::{Traffic, wanted_velocity};
use crate::core::data::Entity;
use crate::core::state::State;
use crate::systems::physics::{Character, Physics};

/// An agent or a character, as the tick finds it.
struct Member {
    entity: Entity,
    position: Vec3,
    /// From its position to the point that keeps to the ground.
    lift: Vec3,
    radius: f32,
    height: f32,
    /// For a character: its velocity, and whether it stands on something.
    character: Option<(Vec3, bool)>,
    ground: usize,
}

impl Member {
    fn new(grounds: &mut Grounds, state: &State, entity: Entity, agent: &NavAgent, body: Option<&Character>) -> Member {
        let world = &state.world;
        let own = world.transform(entity).position;
        let position = world.parent(entity).map_or(own, |parent| world.pose(parent).to_world(own));
        let (radius, height, profile) = agent.size(body);
        // Seen from above, a capsule lies on the map, and its middle is what keeps to the path.
        let middle = Vec3::Y * body.map_or(0.0, |_| height / 2.0);
        let ground = grounds.at(position + middle, agent.goal, profile);
        let lift = if grounds.known[ground].axes().is_level() { Vec3::NEG_Y * agent.base_offset } else { middle };
        Member { entity, position, lift, radius, height, character: body.map(|it| (it.velocity, it.grounded)), ground }
    }

    fn feet(&self) -> Vec3 {
        self.position + self.lift
    }

    fn disc(&self, grounds: &Grounds, velocity: Vec3, wanted: Vec2, role: Role) -> Disc {
        let ground = &grounds.known[self.ground];
        let (axes, feet) = (ground.axes(), self.feet());
        let bottom = if axes.is_level() { feet.y } else { 0.0 };
        Disc {
            map: ground.map(),
            heights: [bottom, bottom + self.height],
            position: axes.flatten(feet),
            // Capsules cannot overlap, so they must give way before they touch.
            radius: self.radius * if self.character.is_some() { 1.15 } else { 1.0 },
            velocity: axes.flatten(velocity),
            wanted,
            role,
        }
    }
}

pub(super) fn step(state: &mut State) {
    if state.world.query::<&NavAgent>().iter().next().is_some() {
        prepare(state);
        decide(state).into_iter().for_each(|motion| motion.apply(state));
    }
}

fn decide(state: &State) -> Vec<Motion> {
    let (mut grounds, dt) = (Grounds::new(state), state.dt as f32);
    let mut query = state.world.query::<(&Entity, &mut NavAgent, Option<&Character>)>();
    let mut agents = Vec::from_iter(query.iter());
    agents.sort_unstable_by_key(|(entity, ..)| **entity);
    let members = agents.iter().map(|(entity, agent, body)| Member::new(&mut grounds, state, **entity, agent, *body));
    let members = Vec::from_iter(members);
    let mut others = state.world.query::<hecs::Without<(&Entity, &Character), &NavAgent>>();
    let plain = NavAgent::default();
    let others = others.iter().map(|(entity, body)| Member::new(&mut grounds, state, *entity, &plain, Some(body)));
    let mut others = Vec::from_iter(others);
    others.sort_unstable_by_key(|member| member.entity);

    let mut walkers = Vec::from_iter(agents.into_iter().zip(&members).map(|((_, agent, _), member)| Walker {
        entity: member.entity,
        agent,
        ground: &grounds.known[member.ground],
        feet: member.feet(),
        radius: member.radius,
        is_falling: member.character.is_some_and(|(_, is_grounded)| !is_grounded),
        footing: None,
        target: None,
        has_ended: false,
        is_nudged: false,
    }));
    for walker in &mut walkers {
        let axes = walker.ground.axes();
        walker.review(state, |entity| target_of(state, [&members, &others], axes, entity));
    }
    search_paths(&mut walkers);
    walkers.iter_mut().for_each(|walker| walker.advance(state));

    let discs = walkers.iter().zip(&members).map(|(walker, member)| {
        let left = walker.remaining();
        let role = match walker.agent.is_walking() {
            _ if !walker.agent.avoids || walker.agent.crossing.is_some() => Role::Unyielding,
            true => Role::Walking(left),
            false => Role::Standing,
        };
        member.disc(&grounds, walker.agent.velocity, wanted_velocity(walker, left, dt), role)
    });
    let velocity_of = |member: &Member| member.character.map_or(Vec3::ZERO, |(velocity, _)| velocity);
    let others = others.iter().map(|member| member.disc(&grounds, velocity_of(member), Vec2::ZERO, Role::Unyielding));
    let mut traffic = Traffic::new(Crowd::new(discs.chain(others).collect()), &walkers, dt);
    let motion = |(index, (walker, member)): (usize, (&mut Walker, &Member))| {
        let step = match walker.agent.crossing {
            Some(_) => cross(walker, dt),
            None => {
                let velocity = traffic.steer(index, walker);
                walk(walker, member, velocity, dt)
            }
        };
        Motion::of(walker, step, member.lift, dt)
    };
    walkers.iter_mut().zip(&members).enumerate().filter_map(motion).collect()
}

/// `members` are the agents and the other characters, each oldest first.
fn target_of(state: &State, members: [&[Member]; 2], axes: Axes, entity: Entity) -> Option<Target> {
    if !state.world.contains(entity) || state.world.is_shelved(entity) {
        return None;
    }
    let find = |list: &[Member]| list.binary_search_by_key(&entity, |member| member.entity).ok();
    if let Some(member) = members.into_iter().find_map(|list| Some(&list[find(list)?])) {
        let point = member.feet();
        return Some(Target { point, bounds: Some([point - member.radius, point + member.radius]) });
    }
    let bounds = state.systems.get::<Physics>().bounds_of(entity);
    // From its middle, the nearest ground might be its own top.
    let foot =
        |[min, max]: [Vec3; 2]| if axes.is_level() { min.midpoint(max).with_y(min.y) } else { min.midpoint(max) };
    Some(Target { point: bounds.map_or_else(|| state.world.pose(entity).position, foot), bounds })
}

fn walk(walker: &mut Walker, member: &Member, velocity: Vec2, dt: f32) -> Option<Step> {
    if velocity == Vec2::ZERO && !walker.agent.is_walking() {
        return None;
    }
    let (axes, feet) = (walker.ground.axes(), walker.feet);
    let footing = walker.footing.take().or_else(|| walker.ground.footing(feet, walker.radius));
    let end = footing.map_or(feet, |footing| footing.slide(axes.raise(velocity * dt)));
    // One that is off the mesh, as under a door that closes, goes back to it at little more than its own pace.
    let (most, way) = (walker.agent.speed.max(1.0) * dt, axes.flatten(end - feet));
    let along = if way.length() <= 1.5 * most { end } else { feet + axes.raise(way.clamp_length_max(1.5 * most)) };
    if !walker.agent.is_walking() && walker.is_nudged {
        let sum = walker.agent.displacement + axes.raise(axes.flatten(along - feet));
        walker.agent.displacement = sum.clamp_length_max(100.0);
    }
    Some(match member.character {
        Some(_) => Step::Slide(axes.raise(axes.flatten(along - feet)) / dt),
        None if walker.ground.map().is_some() => Step::To(along),
        None => Step::To(along.with_y(end.y.clamp(feet.y - 4.0 * most, feet.y + 4.0 * most))),
    })
}

/// A link is crossed to its end, even if the walk is cancelled on the way.
fn cross(walker: &mut Walker, dt: f32) -> Option<Step> {
    let mut crossing = walker.agent.crossing.take()?;
    if crossing.point().distance(walker.feet) > 1.0 + 2.0 * walker.radius {
        // A script has put it somewhere else.
        walker.agent.path.clear();
        return None;
    }
    crossing.progress = (crossing.progress + dt / crossing.seconds(walker.agent.speed)).min(1.0);
    let step = Step::To(crossing.point());
    walker.agent.crossing = (crossing.progress < 1.0).then_some(crossing);
    Some(step)
}
