//! What is kept of a material, in the engine's terms.

use glam::{Affine2, Vec2, Vec3, Vec4};

use crate::systems::model::Alpha;
use crate::tools::import::ogre::keys::{Keys, number};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Wrap {
    Repeat,
    Clamp,
    Mirror,
}

pub(crate) struct Look {
    /// As the script has it.
    pub name: String,
    /// sRGB.
    pub color: Vec4,
    pub vertex_colors: bool,
    /// A path in the pack, as are the other pictures.
    pub texture: Option<String>,
    /// West, north, east, south, down and up.
    pub sky_box: Option<Vec<String>>,
    pub emission: Vec3,
    pub emission_map: Option<String>,
    pub roughness: f32,
    pub alpha: Alpha,
    pub cutoff: f32,
    pub unlit: bool,
    pub two_sided: bool,
    pub pixelated: bool,
    pub uv_set: u16,
    pub wrap: [Wrap; 2],
    pub repeat: Vec2,
    pub shift: Vec2,
    /// Radians.
    pub turn: f32,
    /// Pictures a second.
    pub scroll: Vec2,
}

impl Default for Look {
    /// What stands in for a material that is not there.
    fn default() -> Look {
        Look {
            name: super::BUILT_IN.to_owned(),
            color: Vec4::ONE,
            vertex_colors: true,
            texture: None,
            sky_box: None,
            emission: Vec3::ZERO,
            emission_map: None,
            roughness: 1.0,
            alpha: Alpha::Opaque,
            cutoff: 0.5,
            unlit: false,
            two_sided: false,
            pixelated: false,
            uv_set: 0,
            wrap: [Wrap::Repeat; 2],
            repeat: Vec2::ONE,
            shift: Vec2::ZERO,
            turn: 0.0,
            scroll: Vec2::ZERO,
        }
    }
}

impl Look {
    /// Ogre scales, shifts and then turns, all about the middle of the picture.
    pub(crate) fn uv_transform(&self) -> Affine2 {
        let middle = Vec2::splat(0.5);
        let placed = Affine2::from_translation(self.shift - middle * self.repeat) * Affine2::from_scale(self.repeat);
        Affine2::from_angle_translation(self.turn, middle) * placed
    }

    /// Whether a file in `materials/` lays its pictures as the script does.
    pub(crate) fn has_plain_mapping(&self) -> bool {
        let offset = self.uv_transform().translation;
        self.wrap == [Wrap::Repeat; 2] && self.turn == 0.0 && offset.abs_diff_eq(offset.round(), 1e-4)
    }

    pub(crate) fn fits_gltf(&self) -> bool {
        self.alpha != Alpha::Add && self.scroll == Vec2::ZERO
    }

    /// Whether its file in `materials/` serves at least as well as its form in a model.
    pub(crate) fn fits_toml(&self) -> bool {
        self.has_plain_mapping() || !self.fits_gltf()
    }

    pub(crate) fn keys(&self) -> Keys {
        let mut keys = Keys::default();
        if self.color != Vec4::ONE {
            keys.numbers("color", &self.color.to_array()[..if self.color.w == 1.0 { 3 } else { 4 }]);
        }
        for (key, path) in [("texture", &self.texture), ("emission_map", &self.emission_map)] {
            path.iter().for_each(|path| _ = keys.text(key, path));
        }
        if self.emission != Vec3::ZERO {
            keys.vector("emission", self.emission);
        }
        keys.set("roughness", number(self.roughness));
        match self.alpha {
            Alpha::Opaque => &mut keys,
            Alpha::Cutout => keys.text("alpha", "cutout").set("cutoff", number(self.cutoff)),
            Alpha::Blend => keys.text("alpha", "blend"),
            Alpha::Add => keys.text("alpha", "add"),
        };
        for (key, value) in [("unlit", self.unlit), ("two_sided", self.two_sided), ("pixelated", self.pixelated)] {
            keys.set_unless(key, value, false);
        }
        for (key, value, default) in [("repeat", self.repeat, Vec2::ONE), ("scroll", self.scroll, Vec2::ZERO)] {
            if value != default {
                keys.vector(key, value);
            }
        }
        keys
    }
}
