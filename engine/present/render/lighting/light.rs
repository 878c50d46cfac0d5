//! A light as it is in one frame.

use std::f32::consts::TAU;

use glam::{Affine3A, Quat, Vec3, Vec4};

use crate::core::data::Entity;
use crate::present::render::Frame;
use crate::systems::light::{Channel, Effect, Light, LightKind, LightState};

/// The entity, and 0 for its own light or from 1 for those in its model.
pub(crate) type LightId = (Entity, u32);

pub(crate) struct FrameLight {
    pub id: LightId,
    pub kind: LightKind,
    /// Where shadows are cast from. It keeps still, so that they can be reused.
    pub origin: Vec3,
    /// Where it shines from, swaying with a flame.
    pub position: Vec3,
    pub direction: Vec3,
    /// Linear, and before brightness.
    pub color: Vec3,
    pub specular: Vec3,
    pub brightness: f32,
    pub range: f32,
    pub attenuation: Vec3,
    /// Half of a spot light's angles, in radians.
    pub inner: f32,
    pub outer: f32,
    pub shadows: bool,
    pub state: LightState,
}

impl FrameLight {
    pub(crate) fn new(
        id: LightId,
        light: &Light,
        light_state: &LightState,
        place: Affine3A,
        frame: &Frame,
    ) -> FrameLight {
        let origin = Vec3::from(place.translation);
        let mut direction = Vec3::from(-place.z_axis).normalize_or(Vec3::NEG_Z);
        let mut kind = light.kind;
        if light_state.effect == Effect::Searchlight {
            direction = Quat::from_rotation_y(light_state.t * TAU) * direction;
            kind = if kind == LightKind::Point { LightKind::Spot } else { kind };
        }
        let sway = match light_state.effect {
            Effect::TorchWaver => 0.02,
            Effect::FireWaver => 0.05,
            _ => 0.0,
        };
        let seconds = (frame.time() + (id.0.0 % 1024) as f64 * 1.7) as f32;
        let flame = || {
            Vec3::new(7.3, 11.9, 8.9).map(|frequency| (seconds * frequency).sin() * (seconds * frequency * 0.37).cos())
        };
        let color = light_state.color().linear().truncate();
        let range = light_state[Channel::Range];
        let hdr = || frame.state.world.setting::<crate::systems::environment::Hdr>().enabled;
        FrameLight {
            id,
            kind,
            origin,
            position: if sway > 0.0 { origin + flame() * sway } else { origin },
            direction,
            color,
            specular: light.specular.map_or(color, |specular| specular.linear().truncate()),
            brightness: light_state[Channel::Brightness] * if light.power != 1.0 && hdr() { light.power } else { 1.0 },
            range,
            attenuation: light.attenuation.map_or(Vec3::new(1.0, 0.0, 12.0 / (range * range).max(1e-6)), Vec3::from),
            inner: light.inner_angle.unwrap_or(light.outer_angle / 2.0).to_radians() / 2.0,
            outer: light.outer_angle.to_radians() / 2.0,
            shadows: light.shadows,
            state: *light_state,
        }
    }

    /// 1 if it projects water caustics, else 0.
    pub(crate) fn shimmer(&self) -> f32 {
        f32::from(self.state.effect == Effect::WaterShimmer)
    }

    /// As `cone_falloff` in `local_lights.glsl` takes it.
    pub(crate) fn cone(&self) -> Vec4 {
        if self.kind != LightKind::Spot {
            return Vec4::W;
        }
        self.direction.extend(-self.outer.cos()) / (self.inner.cos() - self.outer.cos()).max(1e-5)
    }

    /// The centre and radius of a sphere round all that a point or spot light reaches.
    pub(crate) fn sphere(&self) -> (Vec3, f32) {
        self.sphere_within(self.range)
    }

    /// The same, for what it lights within a distance.
    pub(crate) fn sphere_within(&self, reach: f32) -> (Vec3, f32) {
        if self.kind != LightKind::Spot || self.outer.cos() < 0.5 {
            return (self.position, reach);
        }
        let radius = reach / (2.0 * self.outer.cos());
        (self.position + self.direction * radius, radius)
    }

    /// Turns the world's axes into the light's own, in which it shines along -Z.
    pub(crate) fn axes(&self) -> Quat {
        Quat::from_rotation_arc(self.direction, Vec3::NEG_Z)
    }
}
