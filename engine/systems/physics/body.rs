//! The `body` component, and how its settings reach the solver.

use glam::{BVec3, Vec3};
use rapier3d::prelude::{LockedAxes, RigidBody, RigidBodyActivation, RigidBodyType};

use super::layer::{self, MAX_LAYERS};
use super::shape::{BodyShape, MAX_PARTS, Part, SIZES};
use super::{MAX_REACH, MAX_SPEED, surface};
use crate::core::asset::Ref;
use crate::core::data::{DataError, Rule};
use crate::core::world::{Component, Tracking};
use crate::systems::model::Model;
use crate::{choice, record};

/// Degrees a second, about each axis.
const MAX_SPIN: f32 = 100_000.0;

choice! {
    pub enum BodyKind {
        /// Part of the level.
        Fixed = "fixed",
        /// Falls, and is pushed about.
        Dynamic = "dynamic",
        /// Goes where scripts put it, carrying and pushing dynamic bodies.
        Kinematic = "kinematic",
    }
}

choice! {
    pub enum Axis { X = "x", Y = "y", Z = "z" }
}

record! {
    /// Makes an entity solid.
    pub struct Body {
        /// How it moves.
        kind: BodyKind = BodyKind::Dynamic,
        /// Round shapes stand on Y, and may be stretched. A "mesh" cannot be dynamic.
        shape: BodyShape = BodyShape::Box,
        /// The shape's width, height and depth in metres, before the entity's scale.
        size: Vec3 = Vec3::ONE => SIZES,
        /// The shape's centre, in the entity's own space.
        offset: Vec3 = Vec3::ZERO => -MAX_REACH..=MAX_REACH,
        /// What a "hull" or "mesh" is made from. Without it, the entity's `mesh`.
        model: Option<Ref<Model>> = None,
        /// Several shapes, in place of `shape`.
        parts: Vec<Part> = Vec::new() => Rule::AtMost(MAX_PARTS),
        /// A built-in material, or one of the scene's.
        material: String = surface::DEFAULT.to_owned(),
        /// Kilograms.
        mass: f32 = 1.0 => 0.001..=1e9,
        /// Metres a second, on the world's axes.
        velocity: Vec3 = Vec3::ZERO => -MAX_SPEED..=MAX_SPEED,
        /// Degrees a second, about the world's axes.
        angular_velocity: Vec3 = Vec3::ZERO => -MAX_SPIN..=MAX_SPIN,
        /// After t seconds, exp(-damping * t) of the velocity is left.
        linear_damping: f32 = 0.0 => 0..=1000,
        /// The same for the angular velocity.
        angular_damping: f32 = 0.0 => 0..=1000,
        /// Multiplies the world's gravity.
        gravity_scale: f32 = 1.0 => -1000..=1000,
        /// However fast it goes, it passes through no moving body. Fixed bodies always stop it.
        continuous: bool = false,
        /// After half a second at rest it stops being simulated, until disturbed.
        can_sleep: bool = true,
        /// Hangs where it is until something strikes or pushes it, which turns this off.
        wait_for_contact: bool = false,
        /// The world's axes that it cannot move along.
        lock_position: Vec<Axis> = Vec::new() => Rule::AtMost(3),
        /// The world's axes that it cannot turn about.
        lock_rotation: Vec<Axis> = Vec::new() => Rule::AtMost(3),
        /// Any name. Two things touch only if each allows the other's layer.
        layer: String = layer::DEFAULT.to_owned(),
        /// The only layers that it touches. Without it, all.
        collides_with: Option<Vec<String>> = None => Rule::AtMost(MAX_LAYERS),
        /// Layers that it passes through.
        ignores: Vec<String> = Vec::new() => Rule::AtMost(MAX_LAYERS),
        /// Touches nothing, and casts miss it unless they ask. Triggers still notice it.
        passable: bool = false,
        /// Characters and bodies pass through it from below and from the sides, and rest on top. Casts hit all sides.
        one_way: bool = false,
        /// Whether it is at rest and not simulated.
        sleeping: bool = false => Rule::State,
    }
    verify = |body| match (body.kind, body.shape) {
        (BodyKind::Dynamic, BodyShape::Mesh) => {
            Err(DataError::new("a \"mesh\" has no inside, so it must be fixed or kinematic; use \"hull\"").at("shape"))
        }
        (BodyKind::Dynamic | BodyKind::Kinematic, BodyShape::Terrain) => {
            Err(DataError::new("a \"terrain\" cannot move; add kind = \"fixed\"").at("shape"))
        }
        _ => Ok(()),
    };
}

impl Component for Body {
    const NAME: &'static str = "body";
    const TRACKING: Tracking = Tracking::MovesAtOnce;
    const FOLLOWS_REWINDS: bool = true;
    const MOVES: Option<fn(&Body) -> bool> = Some(|body| body.kind != BodyKind::Fixed);
}

impl Body {
    /// With the world's physics off, dynamic bodies stand as fixed ones.
    pub(super) fn solver_type(&self, enabled: bool) -> RigidBodyType {
        match self.kind {
            BodyKind::Dynamic if enabled => RigidBodyType::Dynamic,
            BodyKind::Dynamic | BodyKind::Fixed => RigidBodyType::Fixed,
            BodyKind::Kinematic => RigidBodyType::KinematicPositionBased,
        }
    }

    pub(super) fn takes_shape_from_mesh(&self) -> bool {
        matches!(self.shape, BodyShape::Hull | BodyShape::Mesh) && self.model.is_none() && self.parts.is_empty()
    }

    pub(super) fn is_terrain(&self) -> bool {
        self.shape == BodyShape::Terrain && self.parts.is_empty()
    }

    pub(super) fn moves_itself(&self) -> bool {
        self.kind == BodyKind::Kinematic && (self.velocity != Vec3::ZERO || self.angular_velocity != Vec3::ZERO)
    }

    /// Sets what is not the collider's, and wakes the body only for what would move it.
    pub(super) fn configure(&self, rigid: &mut RigidBody) {
        let (fixed_along, fixed_about) = (mask(&self.lock_position), mask(&self.lock_rotation));
        let locks = fixed_along.bitmask() | fixed_about.bitmask() << 3;
        rigid.set_locked_axes(LockedAxes::from_bits_truncate(locks as u8), true);
        rigid.set_linear_damping(self.linear_damping);
        rigid.set_angular_damping(self.angular_damping);
        rigid.enable_ccd(self.continuous);
        // Rapier would hold it to an eighth of a turn in a step, which is too slow for a wheel or a fan.
        rigid.set_allow_fast_rotation(true);

        let gravity_scale = if self.wait_for_contact { 0.0 } else { self.gravity_scale };
        if rigid.gravity_scale() != gravity_scale {
            rigid.set_gravity_scale(gravity_scale, false);
            rigid.wake_up(true);
        }
        if (rigid.activation().angular_threshold >= 0.0) != self.can_sleep {
            rigid.wake_up(true);
            *rigid.activation_mut() =
                if self.can_sleep { RigidBodyActivation::active() } else { RigidBodyActivation::cannot_sleep() };
        }

        // Degrees do not convert back exactly, so the solver keeps its own value until a script sets another.
        let spin = if self.angular_velocity == spin_of(rigid) {
            rigid.angvel()
        } else {
            self.angular_velocity.map(f32::to_radians)
        };
        rigid.set_angvel(Vec3::select(fixed_about, Vec3::ZERO, spin), true);
        rigid.set_linvel(Vec3::select(fixed_along, Vec3::ZERO, self.velocity), true);
    }

    /// Takes a dynamic body's motion from the solver, within the limits that a save must meet to load.
    pub(super) fn follow(&mut self, rigid: &RigidBody) {
        self.velocity = velocity_of(rigid);
        self.angular_velocity = spin_of(rigid);
        self.sleeping = rigid.is_sleeping();
    }
}

pub(super) fn velocity_of(rigid: &RigidBody) -> Vec3 {
    rigid.linvel().clamp(Vec3::splat(-MAX_SPEED), Vec3::splat(MAX_SPEED))
}

pub(super) fn spin_of(rigid: &RigidBody) -> Vec3 {
    rigid.angvel().map(f32::to_degrees).clamp(Vec3::splat(-MAX_SPIN), Vec3::splat(MAX_SPIN))
}

fn mask(axes: &[Axis]) -> BVec3 {
    BVec3::from([Axis::X, Axis::Y, Axis::Z].map(|axis| axes.contains(&axis)))
}
