//! The `reflection_probe` component.

use glam::Vec3;

use crate::core::data::Rule;
use crate::core::world::Component;
use crate::record;

record! {
    /// What is in a box reflects the scene as it looks from this entity, in place of the sky.
    pub(crate) struct ReflectionProbe {
        /// The box's width, height and depth in metres. Fit it to the inside of the room.
        size: Vec3 = Vec3::new(10.0, 4.0, 10.0) => 0.01..=1e5,
        /// The box's centre, in the entity's own space.
        offset: Vec3 = Vec3::ZERO => -1e5..=1e5,
        /// Metres beyond the box over which it fades out.
        blend: f32 = 0.3 => 0.01..=1000.0,
        /// The sky lights the box only as far as the probe can see it. Turn it off for a place in the open.
        indoors: bool = true,
        /// What is reflected is taken to lie on the box's sides, so that it lines up. When off, it is far away.
        box_projection: bool = true,
        /// Multiplies its light.
        brightness: f32 = 1.0 => 0.0..=1000.0,
        /// The least seconds between two captures. There is none unless something has changed.
        interval: f32 = 1.0 => 0.0..,
        /// Whether it shows characters, bodies that are not fixed, and models that bend.
        moving: bool = false,
        /// Meshes with any of these tags are left out of it.
        hides: Vec<String> = Vec::new() => Rule::AtMost(32),
    }
}

impl Component for ReflectionProbe {
    const NAME: &'static str = "reflection_probe";
}
