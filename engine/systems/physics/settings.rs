//! The scene's `[physics]` table.

use std::collections::BTreeMap;

use glam::Vec3;
use rapier3d::prelude as rapier;

use super::surface::{self, Surface};
use super::{MAX_REACH, MAX_SPEED};
use crate::core::data::Rule;
use crate::core::world::{Component, Tracking};
use crate::{choice, record};

/// Keeps a slow tick rate from multiplying the work without bound.
const MAX_STEPS: f64 = 64.0;

choice! {
    pub(crate) enum Precision { Fast = "fast", Normal = "normal", Exact = "exact" }
}

choice! {
    pub(crate) enum FrictionModel {
        /// One grip for each pair of faces.
        Simple = "simple",
        /// One grip for each point of contact.
        Coulomb = "coulomb",
    }
}

record! {
    /// The scene's physics.
    pub(crate) struct PhysicsSettings as "Settings" {
        /// While false, bodies stand still and keep their velocities. Casts, triggers and characters go on.
        enabled: bool = true,
        /// Metres a second, each second.
        gravity: Vec3 = Vec3::new(0.0, -9.81, 0.0) => -10_000..=10_000,
        /// Steps a second, rounded to a whole number of steps a tick. Without it, one step a tick.
        rate: Option<f32> = None => 1..=2000,
        /// The world is a box of this size about the origin. A body that leaves it stops, and "left_world" is sent.
        size: Vec3 = Vec3::splat(10_000.0) => Rule::Positive => 0.0..=MAX_REACH,
        /// Trades time for firmer stacks and joints: 2, 4 or 12 solver passes a step. "exact" also finds every contact
        /// afresh.
        precision: Precision = Precision::Normal,
        /// Solver passes in each step, in place of those of `precision`.
        iterations: Option<u32> = None => 1..=64,
        /// With "coulomb" a spinning puck slides further, and a step is slower.
        friction_model: FrictionModel = FrictionModel::Simple,
        /// New materials, and changes to the built-in ones, by name.
        materials: BTreeMap<String, Surface> = BTreeMap::new(),
        /// How two materials meet, as `pairs.rubber.ice`, where that is not what their own values give.
        pairs: BTreeMap<String, BTreeMap<String, Surface>> = BTreeMap::new(),
        /// Draws colliders, triggers, joints and contacts over the game.
        debug: bool = false,
    }
    verify = surface::verify_names;
}

impl Component for PhysicsSettings {
    const NAME: &'static str = "physics";
    const OF_SCENE: bool = true;
    const TRACKING: Tracking = Tracking::Changes;
    const FOLLOWS_REWINDS: bool = true;
}

impl PhysicsSettings {
    pub(super) fn steps_in(&self, tick_length: f64) -> u32 {
        self.rate.map_or(1.0, |rate| (f64::from(rate) * tick_length).round().clamp(1.0, MAX_STEPS)) as u32
    }

    pub(super) fn holds(&self, position: Vec3) -> bool {
        position.abs().cmple(self.size / 2.0).all()
    }

    pub(super) fn parameters(&self, step_length: f32) -> rapier::IntegrationParameters {
        let iterations = match self.precision {
            Precision::Fast => 2,
            Precision::Normal => 4,
            Precision::Exact => 12,
        };
        rapier::IntegrationParameters {
            dt: step_length,
            num_solver_iterations: self.iterations.unwrap_or(iterations) as usize,
            contact_recycling: self.precision != Precision::Exact,
            // A cluster would hide which piece each contact is on, and would take a seam's normal for all of them.
            contact_clustering: false,
            // `continuous.rs` takes the place of rapier's pass.
            max_ccd_substeps: 0,
            normalized_max_linear_velocity: MAX_SPEED,
            friction_model: match self.friction_model {
                FrictionModel::Simple => rapier::FrictionModel::Simplified,
                FrictionModel::Coulomb => rapier::FrictionModel::Coulomb,
            },
            ..Default::default()
        }
    }
}
