//! From the world to the solver: each body and character is linked to one rapier body with one collider.

use std::collections::BTreeSet;
use std::rc::Rc;

use glam::{Quat, Vec3};
use rapier3d::prelude::{
    ActiveEvents, CoefficientCombineRule, Collider, ColliderBuilder, ColliderHandle, Group, InteractionGroups, Pose,
    RigidBodyBuilder, RigidBodyHandle, RigidBodyType, SharedShape,
};
use serde::{Deserialize, Serialize};

use super::jump::{JUMP_SPEED, is_jump};
use super::recovery::contain;
use super::shape::ShapeDescription;
use super::surface::{self, Surfaces};
use super::{Body, Character, Joint, MAX_REACH, Physics, PhysicsSettings, Solver, report, trigger, within};
use crate::core::data::{DataError, Entity};
use crate::core::state::State;
use crate::core::world::{Ancestors, Rotation, Transform, World};
use crate::systems::model::Mesh;
use crate::systems::terrain::Terrain;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Link {
    pub body: RigidBodyHandle,
    pub collider: ColliderHandle,
    /// The scale, [`ShapeDescription::fields_hash`] and [`ShapeDescription::fingerprint`] of the collider's shape.
    pub scale: Vec3,
    fields_hash: u64,
    pub fingerprint: u64,
    /// For a dynamic body with a parent: its own transform as last seen, to tell who moved.
    pub parent_pose: Option<ParentPose>,
    /// For a character that its ground carries: where that was when it last stood on it.
    pub ground_pose: Option<Pose>,
}

pub(super) type ParentPose = (Entity, Vec3, Quat);

pub(super) fn parent_pose_of(world: &World, entity: Entity) -> Option<ParentPose> {
    let parent = world.parent(entity)?;
    let own = world.transform(entity);
    Some((parent, own.position, own.rotation.quat()))
}

/// What a collider's user data holds.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Owner {
    pub entity: Entity,
    pub material: u16,
    pub role: Role,
    pub one_way: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// Waiting to be removed.
    Gone,
    Solid,
    Passable,
    Character,
}

impl Owner {
    pub(crate) fn of(collider: &Collider) -> Owner {
        let bits = collider.user_data;
        let role = [Role::Gone, Role::Solid, Role::Passable, Role::Character][(bits >> 80) as usize & 3];
        Owner { entity: Entity(bits as u64), material: (bits >> 64) as u16, role, one_way: bits >> 82 & 1 == 1 }
    }

    fn bits(self) -> u128 {
        u128::from(self.entity.0)
            | u128::from(self.material) << 64
            | (self.role as u128) << 80
            | u128::from(self.one_way) << 82
    }
}

/// Takes in what changed in the world, and in the assets. Runs before each query and step, at the end of every tick
/// and after a reload, so that nothing is pending when the simulation is saved.
pub(crate) fn sync(state: &mut State) {
    contain(state, take_changes);
}

fn take_changes(state: &mut State) {
    let (physics, mut reloaded) = (state.systems.get_mut::<Physics>(), false);
    let is_edit = physics.assets.as_ptr() != Rc::as_ptr(&state.assets);
    if is_edit {
        physics.assets = Rc::downgrade(&state.assets);
        let edition = physics.edition.replace(Rc::downgrade(&state.assets.edition));
        reloaded = edition.as_ptr() != Rc::as_ptr(&state.assets.edition);
    }
    let recheck_all = adopt_settings(state) || reloaded;
    let mut changed = [state.world.take_changed::<Body>(), state.world.take_changed::<Character>()].concat();
    let meshes = [state.world.take_changed::<Mesh>(), state.world.take_changed::<Terrain>()].concat();
    changed.extend(meshes.into_iter().filter(|entity| mesh_changed(state, *entity)));
    if recheck_all {
        changed.extend(state.world.query::<hecs::With<&Entity, hecs::Or<&Body, &Character>>>().iter());
        changed.sort_unstable();
        state.systems.get_mut::<Physics>().solver.joints.recheck();
    }
    changed.dedup();
    for entity in changed {
        refresh(state, entity, reloaded);
    }
    follow_moves(state);

    let joints = state.world.take_changed::<Joint>();
    state.systems.get_mut::<Physics>().solver.joints.note_changes(joints);
    trigger::sync(state, is_edit, reloaded);
}

/// Whether an entity's body is made from its mesh or terrain, and that no longer has the shape that it had.
fn mesh_changed(state: &State, entity: Entity) -> bool {
    let body = state.world.get::<Body>(entity).filter(|body| body.takes_shape_from_mesh() || body.is_terrain());
    let Some(body) = body else { return false };
    let link = state.systems.get::<Physics>().solver.links.get(&entity);
    link.is_none_or(|link| link.fields_hash != ShapeDescription::fields_hash(&state.world, entity, &body))
}

/// Returns whether the change concerns each body.
fn adopt_settings(state: &mut State) -> bool {
    if state.world.take_changed::<PhysicsSettings>().is_empty() {
        return false;
    }
    let Physics { solver, settings, surfaces, .. } = state.systems.get_mut::<Physics>();
    let old = std::mem::replace(settings, state.world.setting());
    let new_surfaces = (&old.materials, &old.pairs) != (&settings.materials, &settings.pairs);
    if new_surfaces {
        *surfaces = Surfaces::new(settings);
        solver.links.values().for_each(|link| forget_contacts(&mut solver.rapier.colliders[link.collider]));
    }
    if old.gravity != settings.gravity {
        solver.rapier.wake_up_all(true);
    }
    new_surfaces || (old.enabled, old.size) != (settings.enabled, settings.size)
}

/// Rapier keeps a resting contact's friction until a shape changes, so this counts as that. It also wakes the pair.
pub(super) fn forget_contacts(collider: &mut Collider) {
    collider.set_shape(collider.shared_shape().clone());
}

pub(super) fn take_moved(world: &mut World) -> Vec<Entity> {
    [world.take_moved::<Body>(), world.take_moved::<Character>()].concat()
}

fn follow_moves(state: &mut State) {
    let mut held = BTreeSet::new();
    loop {
        // Parents first, since a dynamic child asks how its ancestors moved.
        let mut moved = take_moved(&mut state.world);
        moved.retain(|entity| !held.contains(entity));
        if moved.is_empty() {
            return;
        }
        let mut ancestors = Ancestors::default();
        ancestors.parents_first(&state.world, &mut moved);
        for entity in moved {
            if holds_still(state, entity) {
                super::stepping::drive(state, entity, &mut ancestors);
                held.insert(entity);
            } else {
                place_below(state, entity, &mut ancestors);
            }
        }
    }
}

/// A dynamic body whose parent is a moving body is carried by friction, if at all, and not by the tree as well.
fn holds_still(state: &State, entity: Entity) -> bool {
    let solver = &state.systems.get::<Physics>().solver;
    solver
        .links
        .get(&entity)
        .is_some_and(|link| link.parent_pose.is_some() && link.parent_pose == parent_pose_of(&state.world, entity))
        && state.world.lineage(entity).skip(1).any(|above| solver.ahead.contains(&above))
}

/// Puts an entity at a place in the world at once: nothing is drawn, struck or carried on the way.
pub(crate) fn teleport(
    state: &mut State,
    entity: Entity,
    position: Vec3,
    rotation: Option<Rotation>,
) -> Result<(), DataError> {
    within(MAX_REACH, "position", position)?;
    sync(state);
    let (frame, own) = (state.world.frame_of(entity), state.world.transform(entity));
    let rotation = rotation.map_or(own.rotation, |rotation| match frame.rotation {
        turned if turned == Quat::IDENTITY => rotation,
        turned => Rotation::Quat((turned.inverse() * rotation.quat()).normalize()),
    });
    state.world.set_transform(entity, Transform { position: frame.to_local(position), rotation, ..own });
    state.world.skip_interpolation(entity);
    trigger::note_jump(state, entity);
    // The entity itself too, in case a script has already set it on its way there.
    let moved = take_moved(&mut state.world).into_iter().chain([entity]);
    contain(state, |state| moved.for_each(|moved| place(state, moved, true)));
    Ok(())
}

/// The entity's place in the world as the solver takes it, and its scale. A character stays upright and unscaled.
pub(super) fn pose_of(world: &World, entity: Entity) -> (Pose, Vec3) {
    for_solver(world, entity, world.pose(entity))
}

/// The same, from the pose that the world gives it.
pub(super) fn for_solver(world: &World, entity: Entity, pose: crate::core::world::Pose) -> (Pose, Vec3) {
    match world.has::<Character>(entity) {
        true => (Pose::from_translation(pose.position), Vec3::ONE),
        false => (Pose::from_parts(pose.position, pose.rotation.normalize()), pose.scale),
    }
}

/// A scale that passes through a turning parent varies in its last digits, which must not rebuild the shape.
fn same_scale(first: Vec3, second: Vec3) -> bool {
    (first - second).abs().cmple(first.abs() * 1e-4).all()
}

/// Moves an entity's body to where the entity now is.
pub(super) fn place(state: &mut State, entity: Entity, jump: bool) {
    move_body(state, entity, pose_of(&state.world, entity), jump.then_some(true));
}

/// The same for one of many entities, which come parents first. The distance decides whether it has jumped.
pub(super) fn place_below(state: &mut State, entity: Entity, ancestors: &mut Ancestors) {
    move_body(state, entity, for_solver(&state.world, entity, ancestors.pose(&state.world, entity)), None);
}

/// The same for an entity that is known to have gone the whole way, however far that is.
pub(super) fn travel(state: &mut State, entity: Entity) {
    move_body(state, entity, pose_of(&state.world, entity), Some(false));
}

/// Without `jump`, the distance decides.
fn move_body(state: &mut State, entity: Entity, (pose, scale): (Pose, Vec3), jump: Option<bool>) {
    let fits =
        |link: &Link| same_scale(link.scale, scale) && state.systems.get::<Physics>().settings.holds(pose.translation);
    if !state.systems.get::<Physics>().solver.links.get(&entity).is_some_and(fits) {
        refresh(state, entity, false);
    }
    let solver = &mut state.systems.get_mut::<Physics>().solver;
    let Some(link) = solver.links.get_mut(&entity) else { return };
    let rigid = &mut solver.rapier.bodies[link.body];
    link.parent_pose = parent_pose_of(&state.world, entity).filter(|_| rigid.is_dynamic());
    let jump = jump.unwrap_or_else(|| {
        // A dynamic body's own velocity moves it in the solver, never here.
        let (carriers, dt) = (state.world.lineage(entity).skip(usize::from(rigid.is_dynamic())), state.dt as f32);
        is_jump(&state.world, carriers, [rigid.translation(), pose.translation], JUMP_SPEED * dt, dt)
    });
    if rigid.is_kinematic() && !jump {
        solver.ahead.insert(entity);
    } else {
        rigid.set_position(pose, true);
        solver.ahead.remove(&entity);
        link.ground_pose = None;
    }
    let collider = link.collider;
    if rigid.is_dynamic() {
        surface::hook(&mut solver.rapier.colliders[collider], true);
    }
    state.systems.get_mut::<Physics>().show(collider, pose);
    if jump {
        trigger::note_jump(state, entity);
    }
}

/// Makes the solver agree with an entity's components, but for the place of a body that it already has.
pub(super) fn refresh(state: &mut State, entity: Entity, reloaded: bool) {
    let (pose, scale) = pose_of(&state.world, entity);
    let character = state.world.get::<Character>(entity).map(|character| Character::clone(&character));
    let body = super::derived::whole_body(state, entity);
    if !state.world.contains(entity) {
        state.systems.get_mut::<Physics>().derived.forget(entity);
    }
    if character.is_some() && body.is_some() {
        report(state, entity, &both_solid());
    }
    let (key, role, body) = match (character, body) {
        (Some(character), _) => ("character", Role::Character, character.into_body()),
        (None, Some(body)) => ("body", if body.passable { Role::Passable } else { Role::Solid }, body),
        (None, None) => {
            state.systems.get_mut::<Physics>().solver.outside.remove(&entity);
            return state.systems.get_mut::<Physics>().unlink(entity);
        }
    };
    if !state.systems.get::<Physics>().settings.holds(pose.translation) {
        return state.systems.get_mut::<Physics>().leave_world(entity);
    }
    state.systems.get_mut::<Physics>().solver.outside.remove(&entity);

    let material = state.systems.get::<Physics>().surfaces.number(&body.material).unwrap_or_else(|error| {
        report(state, entity, &error.at("material").at(key));
        0
    });
    let built = fit_shape(state, entity, &body, (pose, scale), reloaded).and_then(|link| {
        state.systems.get_mut::<Physics>().configure(
            link,
            &body,
            Owner { entity, material, role, one_way: body.one_way },
        )
    });
    if let Err(error) = built {
        report(state, entity, &error.at(key));
        return state.systems.get_mut::<Physics>().unlink(entity);
    }
    let solver = &mut state.systems.get_mut::<Physics>().solver;
    let Some(link) = solver.links.get_mut(&entity) else { return };
    let rigid = &solver.rapier.bodies[link.body];
    if rigid.is_dynamic() {
        link.parent_pose = link.parent_pose.or_else(|| parent_pose_of(&state.world, entity));
        state.world.get_mut::<Body>(entity).into_iter().for_each(|body| body.follow(rigid));
    } else {
        link.parent_pose = None;
        state.world.get_mut::<Body>(entity).into_iter().for_each(|body| body.sleeping = false);
    }
}

pub(super) fn both_solid() -> DataError {
    DataError::new("a `character` is solid by itself; remove its `body`")
}

/// The entity's link, made if need be, with the shape that its body describes.
fn fit_shape(
    state: &mut State,
    entity: Entity,
    body: &Body,
    (pose, scale): (Pose, Vec3),
    reloaded: bool,
) -> Result<Link, DataError> {
    let fields_hash = ShapeDescription::fields_hash(&state.world, entity, body);
    let mut known = state.systems.get::<Physics>().solver.links.get(&entity).copied();
    let unchanged = known.filter(|link| link.fields_hash == fields_hash && same_scale(link.scale, scale));
    if let Some(link) = unchanged.filter(|_| !reloaded) {
        return Ok(link);
    }
    let scale = unchanged.map_or(scale, |link| link.scale);
    let description = ShapeDescription::new(state, entity, body, scale)?;
    let fingerprint = description.fingerprint();
    if let Some(link) = unchanged.filter(|link| link.fingerprint == fingerprint) {
        return Ok(link);
    }
    let physics = state.systems.get_mut::<Physics>();
    let (offset, shape) = description.build(&mut physics.hulls)?;
    // Rapier would keep the contacts of parts or triangles that are gone, and then lose track of them in its solver.
    let was_composite =
        |link: Link| physics.solver.rapier.colliders[link.collider].shape().as_composite_shape().is_some();
    let was_terrain = |link: Link| super::terrain::is_terrain(&physics.solver.rapier.colliders[link.collider]);
    if known.is_some_and(was_composite) && shape.as_composite_shape().is_none() || known.is_some_and(was_terrain) {
        physics.unlink(entity);
        known = None;
    }
    let link = known.unwrap_or_else(|| physics.solver.create(entity, body, pose, physics.settings.enabled));
    let link = Link { scale, fields_hash, fingerprint, ..link };
    physics.solver.links.insert(entity, link);

    let rapier = &mut physics.solver.rapier;
    let collider = &mut rapier.colliders[link.collider];
    let shown_at = *collider.position() * collider.position_wrt_parent().unwrap_or(&Pose::IDENTITY).inverse();
    collider.set_shape(shape);
    collider.set_position_wrt_parent(offset);
    physics.show(link.collider, if known.is_some() { shown_at } else { pose });
    Ok(link)
}

impl Solver {
    /// A body whose shape and settings are yet to be given.
    fn create(&mut self, entity: Entity, body: &Body, pose: Pose, enabled: bool) -> Link {
        let rigid = RigidBodyBuilder::new(body.solver_type(enabled)).pose(pose).user_data(entity.0.into());
        let collider = ColliderBuilder::new(SharedShape::ball(1.0))
            .density(0.0)
            .friction_combine_rule(CoefficientCombineRule::GeometricMean)
            .restitution_combine_rule(CoefficientCombineRule::Max)
            .active_events(ActiveEvents::COLLISION_EVENTS);
        let (body, collider) = self.rapier.insert(rigid, collider);
        self.joints.recheck();
        Link { body, collider, scale: Vec3::ONE, fields_hash: 0, fingerprint: 0, parent_pose: None, ground_pose: None }
    }
}

impl Physics {
    fn configure(&mut self, link: Link, body: &Body, owner: Owner) -> Result<(), DataError> {
        let Solver { rapier, layers, self_moving, .. } = &mut self.solver;
        let mut groups = layers.groups(&body.layer, body.collides_with.as_deref(), &body.ignores)?;
        if owner.role == Role::Passable {
            groups = InteractionGroups { filter: Group::NONE, ..groups };
        }
        let (collider, rigid) = (&mut rapier.colliders[link.collider], &mut rapier.bodies[link.body]);
        if Owner::of(collider) != owner {
            forget_contacts(collider);
        }
        let material = self.surfaces.get(owner.material);
        collider.user_data = owner.bits();
        collider.set_collision_groups(groups);
        collider.set_friction(material.properties.static_friction);
        collider.set_restitution(material.properties.elasticity);
        collider.set_contact_skin(material.skin);

        rigid.set_body_type(body.solver_type(self.settings.enabled), true);
        body.configure(rigid);
        // A body that was just set going must slide from its first step, and one at rest may stand at a seam.
        let hooked = self.surfaces.needs_hook(owner) || rigid.is_dynamic() || rigid.is_moving();
        if hooked || rigid.is_fixed() {
            surface::hook(collider, hooked);
        }
        if rigid.body_type() == RigidBodyType::Dynamic {
            collider.set_mass(body.mass);
            rigid.recompute_mass_properties_from_colliders(&rapier.colliders);
        } else {
            collider.set_density(0.0);
        }
        if body.moves_itself() {
            self_moving.insert(owner.entity);
        } else {
            self_moving.remove(&owner.entity);
        }
        // Its kind decides whether triggers count it.
        self.triggers.mark_dirty(link.collider);
        self.static_bvh.update(&self.solver.rapier, link.collider);
        Ok(())
    }

    /// Lets queries and triggers find a collider with its body at `pose`, without waiting for a step.
    pub(super) fn show(&mut self, handle: ColliderHandle, pose: Pose) {
        let rapier = &mut self.solver.rapier;
        let collider = &mut rapier.colliders[handle];
        collider.set_position(pose * collider.position_wrt_parent().unwrap_or(&Pose::IDENTITY));
        let bounds = collider.compute_broad_phase_aabb(&rapier.integration_parameters, &rapier.bodies);
        rapier.broad_phase.set_aabb(&rapier.integration_parameters, handle, bounds);
        self.triggers.mark_dirty(handle);
        self.static_bvh.update(rapier, handle);
    }

    pub(super) fn leave_world(&mut self, entity: Entity) {
        self.unlink(entity);
        if self.solver.outside.insert(entity) {
            self.solver.just_left.push(entity);
        }
    }

    pub(super) fn unlink(&mut self, entity: Entity) {
        let solver = &mut self.solver;
        let Some(link) = solver.links.remove(&entity) else { return };
        solver.rapier.colliders[link.collider].user_data =
            Owner { entity, material: 0, role: Role::Gone, one_way: false }.bits();
        self.static_bvh.update(&solver.rapier, link.collider);
        solver.to_remove.push(link.body);
        solver.ahead.remove(&entity);
        solver.self_moving.remove(&entity);
        solver.forces.remove(&entity);
        solver.joints.recheck();
        self.triggers.mark_all_dirty();
    }
}

/// Whether a body's model is no longer the one that its shape was made from.
pub(super) fn model_changed(state: &State, entity: Entity) -> bool {
    let (Some(link), Some(body)) =
        (state.systems.get::<Physics>().solver.links.get(&entity), state.world.get::<Body>(entity))
    else {
        return false;
    };
    ShapeDescription::new(state, entity, &body, link.scale)
        .is_ok_and(|description| description.fingerprint() != link.fingerprint)
}
