//! The values of a light that can be driven.

use glam::Vec3;

use super::{Effect, Light};
use crate::choice;
use crate::core::data::Color;

choice! {
    pub enum Channel {
        Brightness = "brightness",
        /// From 0 to 1 round the colour wheel: red, green at 1/3, blue at 2/3.
        Hue = "hue",
        /// From white at 0 to the pure hue at 1.
        Saturation = "saturation",
        Range = "range",
        VolumeBrightness = "volume_brightness",
        VolumeFog = "volume_fog",
        VolumeRadius = "volume_radius",
        CoronaSize = "corona_size",
    }
}

/// One value for each [`Channel`].
pub(super) type Channels = [f32; 8];

/// The most that each channel may reach, as in [`Light`]. Hue wraps round instead.
pub(super) const CEILINGS: Channels = [1e5, 1.0, 1.0, 1e4, 100.0, 1.0, 1e4, 1e4];

/// What a light is doing at one moment.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LightState {
    pub(super) channels: Channels,
    /// The largest of the colour's red, green and blue, which no channel drives.
    pub(super) value: f32,
    /// How far through its period the light is, from 0 to 1.
    pub t: f32,
    /// What shimmer it has.
    pub effect: Effect,
    /// False while it is switched off, or dark in the flicker of coming on.
    pub lit: bool,
}

impl std::ops::Index<Channel> for LightState {
    type Output = f32;

    fn index(&self, channel: Channel) -> &f32 {
        &self.channels[channel as usize]
    }
}

impl LightState {
    /// The light's static values.
    pub(crate) fn steady(light: &Light) -> LightState {
        let Color { r, g, b, .. } = light.color;
        let value = r.max(g).max(b);
        let chroma = value - r.min(g).min(b);
        let sixths = match value {
            _ if chroma == 0.0 => 0.0,
            _ if value == r => (g - b) / chroma,
            _ if value == g => (b - r) / chroma + 2.0,
            _ => (r - g) / chroma + 4.0,
        };
        let channels = [
            light.brightness,
            (sixths / 6.0).rem_euclid(1.0),
            if value > 0.0 { chroma / value } else { 0.0 },
            light.range,
            light.volume_brightness,
            light.volume_fog,
            light.volume_radius,
            light.corona_size,
        ];
        LightState { channels, value, t: 0.0, effect: Effect::None, lit: true }
    }

    /// Of its hue and saturation.
    pub fn color(&self) -> Color {
        let away = Vec3::new(0.0, 4.0, 2.0).map(|shift| ((self[Channel::Hue] * 6.0 + shift) % 6.0 - 3.0).abs());
        let pure = (away - 1.0).clamp(Vec3::ZERO, Vec3::ONE);
        let Vec3 { x: r, y: g, z: b } = (Vec3::ONE.lerp(pure, self[Channel::Saturation]) * self.value).min(Vec3::ONE);
        Color { r, g, b, a: 1.0 }
    }
}
