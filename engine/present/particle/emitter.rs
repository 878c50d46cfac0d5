//! The components: `emitter` on an entity, and the scene's `[particles]`.

use glam::Vec3;

use super::ParticleType;
use super::definition::MAX_RATE;
use super::launch::{MAX_BURST, launching};
use crate::core::asset::Ref;
use crate::core::data::{Data, DataError, Entity};
use crate::core::world::{Component, Pose, World};

/// A move of more metres than this in one tick is a jump, along which nothing is emitted.
const JUMP: f32 = 10.0;

launching! {
    /// Makes particles. Keys that are left out take the type's values.
    pub(crate) struct Emitter {
        /// The particle type.
        r#type: Option<Ref<ParticleType>> = None,
        /// Turning this on sets off the burst.
        emitting: bool = true,
        /// Particles a second; with a `burst`, none unless given.
        rate: Option<f32> = None => 0.0..=MAX_RATE,
        /// How many it makes at once when it starts.
        burst: u32 = 0 => 0..=MAX_BURST,
        /// Seconds from one burst to the next; with 0 there is only one.
        every: f32 = 0.0 => 0.0..=1e5,
        /// Attached particles are drawn behind the entity instead of in front of it.
        behind: bool = false,
    }
}

impl Component for Emitter {
    const NAME: &'static str = "emitter";
}

crate::record! {
    /// What a scene's particles fly in.
    pub(crate) struct Air {
        /// Metres a second.
        wind: Vec3 = Vec3::ZERO => -1e4..=1e4,
        /// The low corner of the box that particles end on leaving, unless their frames are playing.
        min: Vec3 = Vec3::new(-1e5, -1000.0, -1e5),
        /// The high corner of that box.
        max: Vec3 = Vec3::splat(1e5),
    }
    verify = |air| match air.min.cmple(air.max).all() {
        true => Ok(()),
        false => Err(DataError::expected("a corner at or below `max`", &air.min.to_value()).at("min")),
    };
}

impl Component for Air {
    const NAME: &'static str = "particles";
    const OF_SCENE: bool = true;
}

/// Where an entity was when this tick began or, if it jumped, where it is.
pub(super) fn pose_at_tick_start(world: &World, entity: Entity) -> Pose {
    let (before, now) = (world.drawn_pose(entity, 0.0), world.pose(entity));
    if before.position.distance(now.position) > JUMP { now } else { before }
}

/// What an emitter that is on carries from tick to tick.
#[derive(Default)]
pub(super) struct EmitterState {
    /// The part of a particle that is owed.
    pub owed: f64,
    /// Seconds since the last burst.
    pub waited: f32,
}
