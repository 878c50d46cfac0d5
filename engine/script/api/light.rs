use super::Api;
use crate::data::{Color, Invalid};
use crate::light::{self, Channel};
use crate::record;

record! {
    /// What a light is doing in this tick, with its waves, keys, type and switch counted.
    struct LightValues {
        /// Before `power`.
        brightness: f32 = 0.0,
        /// From 0 to 1.
        hue: f32 = 0.0,
        /// From 0 to 1.
        saturation: f32 = 0.0,
        /// Of that hue and saturation.
        color: Color = Color::WHITE,
        /// Metres.
        range: f32 = 0.0,
        /// How brightly its haze glows.
        volume_brightness: f32 = 0.0,
        /// How much its haze hides.
        volume_fog: f32 = 0.0,
        /// Metres.
        volume_radius: f32 = 0.0,
        /// 0 while the corona is switched off.
        corona_size: f32 = 0.0,
        /// How far through its period it is, from 0 to 1.
        t: f32 = 0.0,
        /// False while it is off, or dark in the flicker of coming on.
        lit: bool = true,
    }
}

pub(super) fn bind(api: &mut Api) {
    api.method("light_values", "What the entity's light is doing in this tick.", [], |state, entity, ()| {
        let shine = light::shine(state, entity);
        let shine = shine.ok_or_else(|| Invalid::new(format!("{} has no `light`", state.world.describe(entity))))?;
        Ok(LightValues {
            brightness: shine[Channel::Brightness],
            hue: shine[Channel::Hue],
            saturation: shine[Channel::Saturation],
            color: shine.color(),
            range: shine[Channel::Range],
            volume_brightness: shine[Channel::VolumeBrightness],
            volume_fog: shine[Channel::VolumeFog],
            volume_radius: shine[Channel::VolumeRadius],
            corona_size: shine[Channel::CoronaSize],
            t: shine.t,
            lit: shine.lit,
        })
    });
}
