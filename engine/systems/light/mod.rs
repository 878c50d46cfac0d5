//! Lights, and the scripts in data that drive them. It reads signals and writes only `scripted_light` components;
//! what the lights do to a picture is the renderer's business.

mod api;
mod channels;
mod key;
mod program;
mod scripted;
mod system;
mod wave;

pub use channels::{Channel, LightState};
pub(crate) use key::Key;
pub(crate) use scripted::{Action, LightType};
pub use scripted::{Effect, ScriptedLight};
pub(crate) use system::Lights;
pub use system::light_state;
pub(crate) use wave::Wave;

use crate::core::data::{Color, DataError, Entity, Rule};
use crate::core::state::{Phase, Quota, Registry, State};
use crate::core::world::{Component, Tracking};
use crate::{choice, record};

/// The most lights that a mod may spawn, and the most of those with haze.
const MOD_LIGHTS: usize = 4096;
const MOD_HAZY_LIGHTS: usize = 256;

choice! {
    pub(crate) enum LightKind {
        Point = "point",
        /// Shines along the entity's -Z.
        Spot = "spot",
        /// A sun: shines along the entity's -Z, from infinitely far.
        Directional = "directional",
    }
}

record! {
    /// Lights the scene.
    pub(crate) struct Light {
        /// The shape of its light. Aim a spot or a sun with `look_at`.
        kind: LightKind = LightKind::Point,
        /// The colour that it shines in.
        color: Color = Color::WHITE,
        /// The colour of its highlights, if not `color`.
        specular: Option<Color> = None,
        /// At 1, and before attenuation, a matte surface that faces the light shows its own colour.
        brightness: f32 = 1.0 => 0.0..=1e5,
        /// Multiplies `brightness` while HDR is on.
        power: f32 = 1.0 => 0.0..=1e5,
        /// Metres. The light fades to nothing over the outer half.
        range: f32 = 10.0 => 0.0..=1e4,
        /// [kc, kl, kq] in 1 / (kc + kl·d + kq·d²). Left out, it is [1, 0, 12 / range²].
        attenuation: Option<[f32; 3]> = None => 0.0..,
        /// The degrees across a spot light's fully lit core. Left out, it is half of `outer_angle`.
        inner_angle: Option<f32> = None => 0.0..=180.0,
        /// The degrees across the whole beam.
        outer_angle: f32 = 60.0 => Rule::Positive => 0.0..=180.0,
        /// It casts shadows, as the scene's `shadows` says.
        shadows: bool = false,
        /// The radius in metres of a sphere of haze round the light. A spot light lights only its beam.
        volume_radius: f32 = 0.0 => 0.0..=1e4,
        /// How brightly the haze glows, in the light's colour and times its brightness.
        volume_brightness: f32 = 0.5 => 0.0..=100.0,
        /// How much the haze hides what is behind it.
        volume_fog: f32 = 0.0 => 0.0..=1.0,
        /// The width in metres of a halo, which fades as the light is hidden. A sun's is as if 10 m away.
        corona_size: f32 = 0.0 => 0.0..=1e4,
    }
    verify = |light| match light {
        Light { inner_angle: Some(inner), outer_angle, .. } if inner > outer_angle => {
            Err(DataError::new(format!("{inner} is wider than the `outer_angle` of {outer_angle}")).at("inner_angle"))
        }
        Light { attenuation: Some([0.0, 0.0, 0.0]), .. } => {
            Err(DataError::new("one of the three must be above 0; [1, 0, 0] is no attenuation").at("attenuation"))
        }
        _ => Ok(()),
    };
}

impl Component for Light {
    const NAME: &'static str = "light";
    const TRACKING: Tracking = Tracking::Changes;
}

pub(crate) fn register(registry: &mut Registry) {
    registry.add_component::<Light>();
    registry.add_component::<ScriptedLight>();
    registry.add_cache::<Lights>();
    registry.add_step(Phase::Signals, system::step);
    registry.add_step(Phase::Sync, system::sync);
    registry.add_quota(Quota::new::<&Light>("lights", MOD_LIGHTS).with_audit(audit_haze));
    api::bind(registry.api());
}

fn audit_haze(state: &mut State, lights: &[Entity]) -> Option<String> {
    let is_hazy = |entity: &&Entity| state.world.get::<Light>(**entity).is_some_and(|light| light.volume_radius > 0.0);
    (lights.iter().filter(is_hazy).count() > MOD_HAZY_LIGHTS)
        .then(|| format!("too many lights with a volume_radius: a mod may have {MOD_HAZY_LIGHTS}"))
}
