//! The `character` component: an upright capsule that goes where scripts send it, as far as the world allows.
//! Gravity, jumping and speed are the script's business.

use glam::{Quat, Vec3};
use rapier3d::prelude::{Collider, ColliderHandle, QueryFilter};

use super::contact::{self, Contact, TOUCH};
use super::force::{self, Push};
use super::impact::shortest;
use super::jump::{JUMP_SPEED, is_jump};
use super::layer::{self, MAX_LAYERS};
use super::link::{self, Owner, Role};
use super::recovery::contain;
use super::walker::{Touch, Walker};
use super::winding::unwrap;
use super::{Body, BodyKind, BodyShape, MAX_SPEED, Physics, Solver, pushing, surface, sync, within};
use crate::core::data::{Data, DataError, Entity, Rule};
use crate::core::state::State;
use crate::core::world::{Component, Rotation, Tracking, Transform};
use crate::record;

/// Metres or radians a tick. Smaller moves of the ground are ignored, or it would never fall asleep.
const JITTER: f32 = 2e-5;

record! {
    /// An upright capsule with its feet at the entity's position, moved by `move_and_slide`. It ignores the
    /// entity's scale and rotation.
    pub struct Character {
        /// Metres.
        radius: f32 = 0.35 => 0.02..=100.0,
        /// Metres, from the feet to the top of the head.
        height: f32 = 1.8 => 0.04..=1000.0,
        /// The highest step, in metres, that it walks up or keeps to the ground going down.
        step_height: f32 = 0.3 => 0..=100,
        /// The steepest slope, in degrees, that it stands on.
        max_slope: f32 = 45.0 => 0..=85,
        /// The most newtons with which it pushes a dynamic body.
        push_force: f32 = 500.0 => 0.0..=1e9,
        /// Kilograms. With it, a dynamic body that runs into it pushes it along. Without, it stands firm.
        mass: Option<f32> = None => 0.001..=1e9,
        /// Metres a second at which it slides from a push, on top of its own moves. Set it to knock it back.
        push_velocity: Vec3 = Vec3::ZERO => -MAX_SPEED..=MAX_SPEED,
        /// Metres a second that `push_velocity` loses in each second on the ground.
        push_braking: f32 = 10.0 => 0.0..=1e6,
        /// What it is made of, to the bodies that strike it.
        material: String = surface::DEFAULT.to_owned(),
        /// Any name. Two things touch only if each allows the other's layer.
        layer: String = layer::DEFAULT.to_owned(),
        /// The only layers that it touches. Without it, all.
        collides_with: Option<Vec<String>> = None => Rule::AtMost(MAX_LAYERS),
        /// Layers that it passes through.
        ignores: Vec<String> = Vec::new() => Rule::AtMost(MAX_LAYERS),
        /// What the last `move_and_slide` returned, for the next to start from.
        velocity: Vec3 = Vec3::ZERO => -MAX_SPEED..=MAX_SPEED,
        /// Whether it stands on something.
        grounded: bool = false => Rule::State,
        /// What it stands on.
        ground: Option<Entity> = None => Rule::State,
        /// Out of the surface that it stands on.
        ground_normal: Vec3 = Vec3::Y => Rule::State,
        /// The fixed and kinematic bodies and the characters that it touches, oldest first.
        touching: Vec<Entity> = Vec::new() => Rule::State,
    }
    verify = |character| match character.height >= 2.0 * character.radius {
        true => Ok(()),
        false => {
            let allowed = format!("at least twice the radius, {}", 2.0 * character.radius);
            Err(DataError::expected(allowed, &character.height.to_value()).at("height"))
        }
    };
}

impl Component for Character {
    const NAME: &'static str = "character";
    const MOVES: Option<fn(&Character) -> bool> = Some(|_| true);
    const TRACKING: Tracking = Tracking::MovesAtOnce;
    const FOLLOWS_REWINDS: bool = true;
}

impl Character {
    /// One that climbs nothing may be seen from above, where what it "stands on" is only a wall to its south.
    pub(super) fn may_be_top_down(&self) -> bool {
        self.step_height == 0.0 && self.max_slope == 0.0
    }

    /// What it is to everything else.
    pub(super) fn into_body(self) -> Body {
        Body {
            kind: BodyKind::Kinematic,
            shape: BodyShape::Capsule,
            size: Vec3::new(2.0 * self.radius, self.height, 2.0 * self.radius),
            offset: Vec3::Y * self.height / 2.0,
            material: self.material,
            layer: self.layer,
            collides_with: self.collides_with,
            ignores: self.ignores,
            ..Body::default()
        }
    }
}

/// Moves a character for one tick at `velocity`, and returns the velocity that it really had.
pub(crate) fn move_and_slide(state: &mut State, entity: Entity, velocity: Vec3) -> Result<Vec3, DataError> {
    within(MAX_SPEED, "velocity", velocity)?;
    if !state.world.has::<Character>(entity) {
        return Err(DataError::new(format!("{} has no `character` to move", state.world.describe(entity))));
    }
    sync(state);
    Ok(contain(state, |state| advance(state, entity, Some(velocity), Vec3::ZERO)).unwrap_or(Vec3::ZERO))
}

/// Moves a character on the level by so many metres, as far as the world allows, and leaves its `velocity` as it is.
pub(crate) fn slide(state: &mut State, entity: Entity, way: Vec3) {
    sync(state);
    contain(state, |state| advance(state, entity, None, way));
}

/// Whether nothing solid is in the way of a character's growing to `height` where it stands.
pub(super) fn has_headroom(state: &mut State, entity: Entity, height: f32) -> Result<bool, DataError> {
    Rule::from(0.04..=1000.0).check(&height.to_value()).map_err(|error| error.at("height"))?;
    sync(state);
    let character = state.world.get::<Character>(entity);
    let character =
        character.ok_or_else(|| DataError::new(format!("{} has no `character`", state.world.describe(entity))))?;
    let taller = Character { height: height.max(character.height), ..Character::clone(&character) };
    let feet = state.world.pose(entity).position;
    Ok(height <= character.height || with_walker(state, entity, &taller, feet, |it| it.has_headroom()).unwrap_or(true))
}

/// After a step: lifts carry their riders, and doors push whoever is in the way.
pub(super) fn settle_all(state: &mut State) {
    let characters = state.world.holders::<Character>();
    for entity in characters {
        sync(state);
        let pushed = state.world.get::<Character>(entity).map_or(Vec3::ZERO, |it| it.push_velocity);
        advance(state, entity, None, pushed * state.dt as f32);
        if pushed != Vec3::ZERO {
            pushing::brake(state, entity);
        }
    }
}

/// Where a move ended.
struct Outcome {
    feet: Vec3,
    /// The radians about Y that its ground has turned it.
    turn: f32,
    /// Whether it goes along with its ground.
    is_riding: bool,
    velocity: Vec3,
    grounded: bool,
    ground: Option<Touch>,
    obstacles: Vec<Touch>,
    touches: Vec<Touch>,
}

/// `shift` is a move that is no part of its `velocity`. `None` for a character that is not being simulated.
fn advance(state: &mut State, entity: Entity, velocity: Option<Vec3>, shift: Vec3) -> Option<Vec3> {
    let mut character = Character::clone(&*state.world.get::<Character>(entity)?);
    let start = state.world.pose(entity).position;
    let outcome = travel(state, entity, &character, start, velocity, shift)?;
    if outcome.turn != 0.0 {
        turn(state, entity, outcome.turn);
    }
    if outcome.feet != start {
        state.world.drive::<Character>(entity, outcome.feet, None);
        link::travel(state, entity);
    }
    let wanted = velocity.unwrap_or(character.velocity);
    if velocity.is_some() {
        push_obstacles(state, &character, wanted, &outcome.obstacles);
    }
    if shift != Vec3::ZERO {
        character.push_velocity = pushing::deflect(character.push_velocity, &outcome.obstacles);
    }
    character.touching = send_new_contacts(state, entity, &character, wanted, &outcome.touches);

    let Solver { rapier, links, .. } = &mut state.systems.get_mut::<Physics>().solver;
    let ground = outcome.ground.map(|touch| &rapier.colliders[touch.collider]);
    character.velocity = outcome.velocity.clamp(Vec3::splat(-MAX_SPEED), Vec3::splat(MAX_SPEED));
    character.grounded = outcome.grounded;
    character.ground = ground.map(|collider| Owner::of(collider).entity);
    character.ground_normal = outcome.ground.map_or(Vec3::Y, |touch| touch.normal);
    if let Some(link) = links.get_mut(&entity) {
        link.ground_pose = ground.filter(|_| outcome.is_riding).map(|collider| *collider.position());
    }
    let velocity = character.velocity;
    *state.world.get_mut::<Character>(entity)? = character;
    Some(velocity)
}

/// Turns an entity about Y. Keeps the form of its rotation, since scripts add to its angles.
pub(crate) fn turn(state: &mut State, entity: Entity, radians: f32) {
    let own = state.world.transform(entity);
    let rotation = match own.rotation {
        Rotation::Angles(angles) => Rotation::Angles(angles.with_y(unwrap(angles.y + radians.to_degrees(), 0.0))),
        Rotation::Quat(quat) => Rotation::Quat((Quat::from_rotation_y(radians) * quat).normalize()),
    };
    state.world.set_transform(entity, Transform { rotation, ..own });
}

/// Lets `work` move a character's capsule among all that blocks it. `None` for one that is not being simulated.
pub(super) fn with_walker<R>(
    state: &State,
    entity: Entity,
    character: &Character,
    feet: Vec3,
    work: impl FnOnce(Walker) -> R,
) -> Option<R> {
    let solver = &state.systems.get::<Physics>().solver;
    let groups = solver.rapier.colliders[solver.links.get(&entity)?.collider].collision_groups();
    let blocks = |_: ColliderHandle, collider: &Collider| {
        let other = Owner::of(collider);
        other.role != Role::Gone && !state.world.lineage(other.entity).any(|above| above == entity)
    };
    let queries = solver.rapier.query_pipeline_with_filter(QueryFilter::new().groups(groups).predicate(&blocks));
    Some(work(Walker::new(queries, character, feet)))
}

fn travel(
    state: &State,
    entity: Entity,
    character: &Character,
    start: Vec3,
    velocity: Option<Vec3>,
    shift: Vec3,
) -> Option<Outcome> {
    let (solver, dt) = (&state.systems.get::<Physics>().solver, state.dt as f32);
    let link = solver.links.get(&entity)?;
    // Seen from above, nothing presses a character against its ground but its own move.
    let is_pressed = !character.may_be_top_down() || velocity.map_or(link.ground_pose.is_some(), |it| it.y < 0.0);
    let (carried, turn) = ground_motion(state, entity, character, start).unwrap_or_default();
    let mut went = velocity.unwrap_or(character.velocity);
    with_walker(state, entity, character, start + carried, |mut walker| {
        walker.clings = is_pressed;
        walker.top_down_gravity = character.may_be_top_down().then_some(state.systems.get::<Physics>().gravity().y);
        walker.settle(character.grounded, went.y > 0.0);
        if shift != Vec3::ZERO {
            walker.walk(shift.with_y(0.0));
        }
        // Caught between two steep slopes, it has no one ground and yet cannot fall.
        let mut wedged = character.grounded && character.ground.is_none();
        if let Some(velocity) = velocity {
            let way = velocity.with_y(0.0) * dt;
            let walked = walker.walk(way);
            if walked != way {
                went = (walked / dt).with_y(velocity.y);
            }
            let stopped = walker.ground.is_some() || walker.rise(velocity.y * dt);
            wedged = stopped && velocity.y < 0.0;
            if stopped {
                went.y = 0.0;
            }
        }
        let is_on_body = |touch: Touch| Owner::of(&solver.rapier.colliders[touch.collider]).role != Role::Character;
        Outcome {
            feet: walker.feet,
            turn,
            is_riding: is_pressed && walker.ground.is_some_and(|support| is_on_body(support.touch)),
            velocity: went,
            grounded: walker.ground.is_some() || wedged,
            ground: walker.ground.map(|support| support.touch),
            touches: walker.touches(walker.feet, TOUCH),
            obstacles: walker.obstacles,
        }
    })
}

/// How far the ground has taken the spot under a character's feet since it last stood there, and the radians that it
/// has turned about Y.
fn ground_motion(state: &State, entity: Entity, character: &Character, feet: Vec3) -> Option<(Vec3, f32)> {
    let solver = &state.systems.get::<Physics>().solver;
    // Under its own ancestor, the tree has already moved it.
    let ground = character.ground.filter(|ground| !state.world.lineage(entity).any(|above| above == *ground))?;
    let then = solver.links.get(&entity)?.ground_pose?;
    let now = *solver.rapier.colliders[solver.links.get(&ground)?.collider].position();
    let carried = now * then.inverse_transform_point(feet) - feet;
    let turned = shortest(now.rotation * then.rotation.inverse());
    let turn = Some(2.0 * turned.y.atan2(turned.w)).filter(|turn| turn.abs() >= JITTER).unwrap_or(0.0);
    let (world, dt) = (&state.world, state.dt as f32);
    let is_carried = now != then && !is_jump(world, world.lineage(ground), [feet, feet + carried], JUMP_SPEED * dt, dt);
    is_carried.then_some((if carried.length() >= JITTER { carried } else { Vec3::ZERO }, turn))
}

/// Brings each dynamic body in the way up to the character's speed, as far as its strength goes.
fn push_obstacles(state: &mut State, character: &Character, velocity: Vec3, obstacles: &[Touch]) {
    let mut pushed = Vec::new();
    for touch in obstacles.iter().filter(|touch| touch.dynamic) {
        let rapier = &state.systems.get::<Physics>().solver.rapier;
        let collider = &rapier.colliders[touch.collider];
        let away = if touch.is_beside { -touch.normal } else { (-touch.normal).with_y(0.0) };
        let (Some(body), Some(direction)) = (collider.parent(), away.try_normalize()) else {
            continue;
        };
        let (rigid, other) = (&rapier.bodies[body], Owner::of(collider).entity);
        let needed = (velocity - rigid.velocity_at_point(touch.point)).dot(direction) * rigid.mass();
        let force = (needed / state.dt as f32).min(character.push_force);
        if force > 0.0 && !pushed.contains(&other) {
            pushed.push(other);
            force::apply(state, other, Push::Force(direction * force, None));
        }
    }
}

/// Calls `on_contact` for what it newly touches, and returns all of them. The solver tells of dynamic bodies.
fn send_new_contacts(
    state: &mut State,
    entity: Entity,
    character: &Character,
    velocity: Vec3,
    touches: &[Touch],
) -> Vec<Entity> {
    let State { systems, world, events, .. } = state;
    let physics = systems.get_mut::<Physics>();
    let mut touching = Vec::new();
    for touch in touches.iter().filter(|touch| !touch.dynamic) {
        let other = Owner::of(&physics.solver.rapier.colliders[touch.collider]);
        let Err(place) = touching.binary_search(&other.entity) else { continue };
        touching.insert(place, other.entity);
        let already_sent = world.get::<Character>(other.entity).is_some_and(|other| other.touching.contains(&entity));
        if !already_sent && !character.touching.contains(&other.entity) {
            let contact = Contact {
                point: touch.point,
                normal: touch.normal,
                impulse: 0.0,
                speed: (-velocity.dot(touch.normal)).max(0.0),
                material: character.material.clone(),
                other_material: physics.surfaces.get(other.material).name.clone(),
            };
            contact::send_to_both(world, events, entity, other.entity, contact);
        }
    }
    touching
}
