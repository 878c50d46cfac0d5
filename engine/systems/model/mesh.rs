//! The `mesh` component.

use glam::{Affine3A, Vec3};

use super::geometry::{Deformation, Geometry};
use super::{Material, Model, Shape, Uniforms};
use crate::core::asset::{Assets, Ref};
use crate::core::data::{Color, Entity};
use crate::core::world::Component;
use crate::record;

record! {
    /// Draws a shape or a model.
    pub struct Mesh {
        /// What is drawn when there is no `model`.
        shape: Shape = Shape::Box,
        /// The shape's width, height and depth in metres.
        size: Vec3 = Vec3::ONE => 0.0..,
        /// A glTF or GLB file, drawn whole. Size it with the entity's `scale`.
        model: Option<Ref<Model>> = None,
        /// On a model, it replaces all of the model's own.
        material: Option<Ref<Material>> = None,
        /// This entity's own values for the uniforms of its material's shader.
        uniforms: Uniforms = Uniforms::default(),
        /// Multiplies the material's colour.
        color: Color = Color::WHITE,
        /// Gives off its own colour, times this. If the entity has a light, that light's present colour and
        /// brightness count too, which makes a bulb.
        glow: f32 = 0.0 => 0.0..=1000.0,
        /// Below 1, the whole thing fades, without showing its insides.
        opacity: f32 = 1.0 => 0.0..=1.0,
        /// Whether it is drawn.
        visible: bool = true,
        /// Whether it shadows other things.
        cast_shadows: bool = true,
        /// Whether shadows fall on it.
        receive_shadows: bool = true,
        /// A camera with a `texture_size`, whose picture takes the place of the material's texture.
        view: Option<Entity> = None,
    }
}

impl Component for Mesh {
    const NAME: &'static str = "mesh";
    /// Physics takes the list, for the bodies that are made from a mesh.
    const TRACKING: crate::core::world::Tracking = crate::core::world::Tracking::Changes;
}

impl Mesh {
    /// What is drawn, in the entity's own space. `None` if the model does not load.
    pub fn triangles(&self, assets: &Assets) -> Option<Triangles> {
        match &self.model {
            Some(model) => Some(assets.get(model)?.triangles()),
            None => Some(self.shape.triangles(self.size)),
        }
    }
}

/// A bare surface, for collision.
#[derive(Clone, Debug, Default)]
pub struct Triangles {
    pub positions: Vec<Vec3>,
    /// Anticlockwise seen from outside.
    pub corners: Vec<[u32; 3]>,
}

impl Triangles {
    pub(crate) fn add(&mut self, geometry: &Geometry, deformation: &Deformation, transform: Affine3A) {
        let first = self.positions.len() as u32;
        let mirrored = transform.matrix3.determinant() < 0.0;
        let corners = geometry.triangles().iter().map(|&[a, b, c]| if mirrored { [a, c, b] } else { [a, b, c] });
        self.corners.extend(corners.map(|corners| corners.map(|corner| first + corner)));
        self.positions.extend(geometry.positions(deformation, transform));
    }
}
