//! Where new particles start and how fast: the keys that a type, an emitter, a child effect and a script share.

use std::f32::consts::TAU;

use glam::{Quat, Vec3};

use super::Range;
use crate::core::data::Color;
use crate::core::random::Random;

/// The most particles that one burst, call or child effect may ask for.
pub(crate) const MAX_BURST: u32 = 100_000;

crate::choice! {
    /// The volume in which particles start.
    pub enum Shape {
        Point = "point",
        /// A disc across `direction`.
        Cone = "cone",
        /// A ball, from which they fly outwards.
        Sphere = "sphere",
        Box = "box",
    }
}

/// Declares a record that has the launch keys besides its own. One that is left out falls back on the type's.
macro_rules! launching {
    ($(#[doc = $doc:literal])* $visibility:vis struct $name:ident { $($fields:tt)* } $($verify:tt)*) => {
        $crate::record! {
            $(#[doc = $doc])*
            $visibility struct $name {
                $($fields)*
                /// Where particles start; a point unless given.
                shape: Option<$crate::present::particle::Shape> = None,
                /// Of a sphere (0.5 unless given) or of a cone's base (0), in metres.
                radius: Option<f32> = None => 0.0..=1e4,
                /// The sides of a box, in metres; 1 unless given.
                extent: Option<glam::Vec3> = None => 0.0..=1e4,
                /// The way they fly; up unless given. It turns with an emitter's entity.
                direction: Option<glam::Vec3> = None,
                /// How many degrees they may stray from `direction`; 180 is every way. Unless given, 25 for a cone, 180
                /// for a point or sphere with no `direction`, and otherwise 0.
                spread: Option<f32> = None => 0.0..=180.0,
                /// Keeps them in the XY plane, for a 2D game.
                planar: Option<bool> = None,
                /// Metres a second at the start; 0 unless given.
                speed: Option<$crate::present::particle::Range<f32>> = None => -1e4..=1e4,
                /// The share of their source's velocity that they take along; 0 unless given.
                inherit: Option<f32> = None => -10.0..=10.0,
                /// Width in metres; 0.2 unless given.
                size: Option<$crate::present::particle::Range<f32>> = None => 0.0..=1e4,
                /// Tints the image. Of two colours, each particle picks one between.
                color: Option<$crate::present::particle::Range<$crate::data::Color>> = None,
                /// Multiplies size, speed, radius and extent, also of the effects that their birth sets off.
                scale: Option<f32> = None => 0.0..=1e3,
            }
            $($verify)*
        }

        impl $name {
            pub(super) fn launch(&self) -> $crate::present::particle::launch::Launch {
                let &$name { shape, radius, extent, direction, spread, planar, .. } = self;
                let &$name { speed, inherit, size, color, scale, .. } = self;
                $crate::present::particle::launch::Launch {
                    shape, radius, extent, direction, spread, planar, speed, inherit, size, color, scale,
                }
            }
        }
    };
}
pub(super) use launching;

/// The launch keys of one record.
#[derive(Clone, Copy, Default)]
pub(super) struct Launch {
    pub shape: Option<Shape>,
    pub radius: Option<f32>,
    pub extent: Option<Vec3>,
    pub direction: Option<Vec3>,
    pub spread: Option<f32>,
    pub planar: Option<bool>,
    pub speed: Option<Range<f32>>,
    pub inherit: Option<f32>,
    pub size: Option<Range<f32>>,
    pub color: Option<Range<Color>>,
    pub scale: Option<f32>,
}

impl Launch {
    /// These keys, then the type's, then the defaults.
    pub(crate) fn over(self, base: Launch) -> ResolvedLaunch {
        let shape = self.shape.or(base.shape).unwrap_or(Shape::Point);
        let aimed = self.direction.or(base.direction).and_then(Vec3::try_normalize);
        let spread = self.spread.or(base.spread).unwrap_or(match shape {
            Shape::Cone => 25.0,
            Shape::Point | Shape::Sphere if aimed.is_none() => 180.0,
            _ => 0.0,
        });
        let scale = self.scale.unwrap_or(1.0) * base.scale.unwrap_or(1.0);
        let scaled = |range: Range<f32>| Range { low: range.low * scale, high: range.high * scale };
        ResolvedLaunch {
            shape,
            radius: self.radius.or(base.radius).unwrap_or(if shape == Shape::Sphere { 0.5 } else { 0.0 }) * scale,
            extent: self.extent.or(base.extent).unwrap_or(Vec3::ONE) * scale,
            direction: aimed.unwrap_or(Vec3::Y),
            spread: spread.to_radians(),
            spread_cosine: spread.to_radians().cos(),
            outwards: shape == Shape::Sphere && spread == 180.0,
            planar: self.planar.or(base.planar).unwrap_or(false),
            speed: scaled(self.speed.or(base.speed).unwrap_or(Range::only(0.0))),
            inherit: self.inherit.or(base.inherit).unwrap_or(0.0),
            size: scaled(self.size.or(base.size).unwrap_or(Range::only(0.2))),
            color: self.color.or(base.color),
            scale,
        }
    }
}

/// A [`Launch`] with every key settled.
pub(super) struct ResolvedLaunch {
    shape: Shape,
    radius: f32,
    extent: Vec3,
    direction: Vec3,
    /// Radians.
    spread: f32,
    spread_cosine: f32,
    outwards: bool,
    planar: bool,
    speed: Range<f32>,
    pub inherit: f32,
    pub size: Range<f32>,
    pub color: Option<Range<Color>>,
    pub scale: f32,
}

impl ResolvedLaunch {
    /// A place and a velocity, in the source's own axes.
    pub(crate) fn fire(&self, random: &mut Random) -> (Vec3, Vec3) {
        let heading = self.heading(self.spread, self.spread_cosine, random);
        let place = match self.shape {
            Shape::Point => Vec3::ZERO,
            Shape::Cone if self.planar => self.direction.cross(Vec3::Z) * self.radius * signed(random),
            Shape::Cone => self.around(random) * self.radius * chance(random).sqrt(),
            Shape::Sphere => {
                let outwards = if self.outwards { heading } else { self.heading(TAU / 2.0, -1.0, random) };
                outwards * self.radius * if self.planar { chance(random).sqrt() } else { chance(random).cbrt() }
            }
            Shape::Box => Vec3::new(signed(random), signed(random), signed(random)) * self.extent / 2.0,
        };
        (if self.planar { place.with_z(0.0) } else { place }, heading * self.speed.at(chance(random)))
    }

    /// Evenly spread over the directions within `spread` of the launch direction.
    fn heading(&self, spread: f32, cosine: f32, random: &mut Random) -> Vec3 {
        if self.planar {
            return Quat::from_rotation_z(spread * signed(random)) * self.direction.with_z(0.0).normalize_or(Vec3::Y);
        }
        let along = 1.0 - chance(random) * (1.0 - cosine);
        self.direction * along + self.around(random) * (1.0 - along * along).max(0.0).sqrt()
    }

    /// A direction at right angles to the launch direction.
    fn around(&self, random: &mut Random) -> Vec3 {
        let (side, other_side) = self.direction.any_orthonormal_pair();
        let (sine, cosine) = (chance(random) * TAU).sin_cos();
        side * cosine + other_side * sine
    }
}

/// From 0 up to 1.
pub(super) fn chance(random: &mut Random) -> f32 {
    (random.bits() >> 40) as f32 / (1 << 24) as f32
}

/// From -1 up to 1.
pub(super) fn signed(random: &mut Random) -> f32 {
    chance(random) * 2.0 - 1.0
}
