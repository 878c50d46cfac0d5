//! What Lua can ask of a light.

use crate::core::data::{Color, DataError};
use crate::core::state::Api;
use crate::record;
use crate::systems::light::{self, Channel};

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
        let light_state = light::light_state(state, entity);
        let light_state =
            light_state.ok_or_else(|| DataError::new(format!("{} has no `light`", state.world.describe(entity))))?;
        Ok(LightValues {
            brightness: light_state[Channel::Brightness],
            hue: light_state[Channel::Hue],
            saturation: light_state[Channel::Saturation],
            color: light_state.color(),
            range: light_state[Channel::Range],
            volume_brightness: light_state[Channel::VolumeBrightness],
            volume_fog: light_state[Channel::VolumeFog],
            volume_radius: light_state[Channel::VolumeRadius],
            corona_size: light_state[Channel::CoronaSize],
            t: light_state.t,
            lit: light_state.lit,
        })
    });
}
