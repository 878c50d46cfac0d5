//! The `sky` of a scene.

use glam::Vec2;

use crate::core::asset::Ref;
use crate::core::data::{Color, DataError, Rule};
use crate::core::world::Component;
use crate::systems::image::Image;
use crate::{choice, record};

choice! {
    pub(crate) enum SkyKind {
        /// Needs no image: three colours, stars, and a sun where the directional light comes from.
        Gradient = "gradient",
        /// Six `images`, or one `image` that is a strip of six.
        Box = "box",
        /// One `image` of all directions, twice as wide as it is high, with north in its middle. It may be an `.hdr` file.
        Panorama = "panorama",
        /// An `image` overhead that curves down to the horizon.
        Dome = "dome",
        /// A flat `image` overhead that fades towards the horizon.
        Plane = "plane",
    }
}

record! {
    /// What is infinitely far away.
    pub(crate) struct Sky {
        /// What it is made of.
        kind: SkyKind = SkyKind::Gradient,
        /// The picture of a panorama, dome or plane, or a box's strip of six.
        image: Option<Ref<Image>> = None,
        /// West, north, east, south, down and up, which is also the order of a strip. North is -Z.
        images: Option<[Ref<Image>; 6]> = None,
        /// Multiplies the sky. Its alpha lets what is behind show through.
        color: Color = Color::WHITE,
        /// Multiplies the sky.
        brightness: f32 = 1.0 => 0.0..=1000.0,
        /// Degrees about Y.
        turn: f32 = 0.0,
        /// A gradient's colour overhead.
        top: Color = Color::hex(0x16233f),
        /// A gradient's colour at the horizon.
        horizon: Color = Color::hex(0x7a7f96),
        /// A gradient's colour underfoot.
        bottom: Color = Color::hex(0x1c1d24),
        /// The brightness of a gradient's stars.
        stars: f32 = 0.0 => 0.0..=100.0,
        /// The brightness of a gradient's sun.
        sun: f32 = 1.0 => 0.0..=100.0,
        /// How often the image of a dome or plane repeats.
        tiling: f32 = 1.0 => Rule::Positive,
        /// Images a second by which it drifts.
        scroll: Vec2 = Vec2::ZERO,
        /// How round a dome is.
        curvature: f32 = 0.5 => 0.01..=10.0,
        /// Skies are drawn from the lowest layer up, and over any view of a lower layer. Left out, it is behind all.
        layer: Option<i32> = None,
        /// Further skies, such as clouds over a box.
        more: Vec<Sky> = Vec::new() => Rule::AtMost(8),
    }
    verify = |sky| match (sky.kind, sky.image.is_some(), sky.images.is_some()) {
        _ if sky.more.iter().any(|more| !more.more.is_empty()) => Err(DataError::new("list them all here").at("more")),
        (SkyKind::Gradient, false, false) | (SkyKind::Box, false, true) => Ok(()),
        (SkyKind::Box | SkyKind::Panorama | SkyKind::Dome | SkyKind::Plane, true, false) => Ok(()),
        (SkyKind::Gradient, ..) => Err(DataError::new("a sky with an image is a \"panorama\", \"box\", \"dome\" or \"plane\"").at("kind")),
        (SkyKind::Box, ..) => Err(DataError::new("a box has either six `images` or one strip as its `image`").at("kind")),
        _ => Err(DataError::new("a panorama, dome or plane has one `image`").at("kind")),
    };
}

impl Sky {
    /// It blends with nothing, so it looks the same in either colour space.
    pub(crate) fn is_opaque(&self) -> bool {
        self.kind == SkyKind::Gradient && self.color.a == 1.0
    }
}

impl Component for Sky {
    const NAME: &'static str = "sky";
    const OF_SCENE: bool = true;
}
