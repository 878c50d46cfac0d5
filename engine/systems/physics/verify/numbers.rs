//! Values that refuse to deserialise outside their range.

use glam::{Quat, Vec3};
use serde::de::Error;
use serde::{Deserialize, Deserializer};

/// Metres. This is far beyond any world, and the volume of such a box is still finite.
const MAX_LENGTH: f32 = 1e9;

/// Rapier's mark for no index.
pub(super) const NONE: u32 = u32::MAX;

/// An impulse, a velocity or a centre of mass, which an overflow in ordinary play leaves infinite or NaN. It can only
/// spread to a body's motion, which a step then stops.
pub(super) type Unbounded = f32;

macro_rules! ranged {
    ($($(#[$doc:meta])* $name:ident($inner:ty) = $test:expr;)*) => {$(
        $(#[$doc])*
        pub(super) struct $name(#[allow(dead_code, reason = "most values are only checked")] pub $inner);

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                let (value, test): (_, fn($inner) -> bool) = (<$inner>::deserialize(from)?, $test);
                if test(value) { Ok($name(value)) } else { Err(D::Error::custom("out of range")) }
            }
        }
    )*};
}

ranged! {
    Real(f32) = f32::is_finite;
    NonNegative(f32) = |number| (0.0..=f32::MAX).contains(&number);
    Length(f32) = |length| (0.0..=MAX_LENGTH).contains(&length);
    Zero(f32) = |number| number == 0.0;
    Vector(Vec3) = Vec3::is_finite;
    Point(Vec3) = is_point;
    /// A unit vector, or zero where rapier has yet to find one.
    Normal(Vec3) = |normal| normal.length_squared() < 2.0;
    Rotation(Quat) = is_rotation;
    Pose(rapier3d::prelude::Pose) = |pose| is_point(pose.translation) && is_rotation(pose.rotation);
    /// The first variant of an enum, or a count of nothing.
    First(u32) = |number| number == 0;
    NoIndex(u32) = |index| index == NONE;
    /// It counts removals, and must stay clear of [`NONE`], which marks an empty slot.
    Generation(u32) = |generation| generation < NONE - (1 << 28);
}

fn is_point(point: Vec3) -> bool {
    point.abs().cmple(Vec3::splat(MAX_LENGTH)).all()
}

fn is_rotation(rotation: Quat) -> bool {
    (rotation.length_squared() - 1.0).abs() < 0.01
}
