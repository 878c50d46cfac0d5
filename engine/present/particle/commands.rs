//! What scripts may ask of the particles.

use glam::Vec3;

use super::launch::{MAX_BURST, launching};
use super::{ParticleType, Range};
use crate::core::asset::Ref;
use crate::core::data::{Color, Entity};

/// A command from a script.
pub enum Command {
    /// `particles.create`.
    Create(Ref<ParticleType>, Box<Create>),
    /// `particles.cast`.
    Cast(Ref<ParticleType>, Box<Cast>),
    /// Adds to the velocity of all particles of a type, or of every type.
    Push(Option<Ref<ParticleType>>, Vec3),
    /// Removes an entity's particles of a type, or of every type. With no entity, removes those that have no owner.
    Clear(Option<Ref<ParticleType>>, Option<Entity>),
    /// The player's effects setting.
    Level(u32),
}

launching! {
    /// The options of `particles.create`. Keys that are left out take the type's values.
    pub struct Create {
        /// In the world; the owner's unless given.
        position: Option<Vec3> = None => -1e7..=1e7,
        /// Added to what `speed` and `direction` give each particle.
        velocity: Vec3 = Vec3::ZERO => -1e5..=1e5,
        /// How many.
        count: Option<u32> = None => 0..=MAX_BURST,
        /// They vanish with this entity and, if their type says `attach`, move with it.
        owner: Option<Entity> = None,
        /// They are drawn behind their owner instead of in front of it.
        behind: bool = false,
    }
}

crate::record! {
    /// The options of `particles.cast`.
    pub struct Cast {
        /// In the world; the owner's unless given.
        position: Option<Vec3> = None => -1e7..=1e7,
        /// How many.
        count: u32 = 10 => 0..=MAX_BURST,
        /// The most metres a second along each axis, either way.
        speed: f32 = 1.0 => 0.0..=1e4,
        /// Keeps them in the XY plane; as the type says unless given.
        planar: Option<bool> = None,
        /// Width in metres.
        size: Option<Range<f32>> = None => 0.0..=1e4,
        /// Each channel is picked on its own.
        color: Option<Range<Color>> = None,
        /// They vanish with this entity and, if their type says `attach`, move with it.
        owner: Option<Entity> = None,
        /// They are drawn behind their owner instead of in front of it.
        behind: bool = false,
    }
}
