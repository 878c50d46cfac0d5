//! The `mesh` component.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{Affine3A, Vec3};

use super::built::BuiltMesh;
use super::geometry::{Deformation, Geometry};
use super::names::at_most;
use super::parts::PartLook;
use super::{Material, Model, Shape, Uniforms};
use crate::core::asset::{Assets, Ref};
use crate::core::data::{Color, DataError, Entity, Rule};
use crate::core::state::State;
use crate::core::world::Component;
use crate::record;

/// Of `parts`, and of `morphs`.
const MAX_NAMES: usize = 1024;

record! {
    /// Draws a shape or a model.
    pub struct Mesh {
        /// What is drawn when there is no `model`.
        shape: Shape = Shape::Box,
        /// The shape's width, height and depth in metres.
        size: Vec3 = Vec3::ONE => 0.0..,
        /// A glTF or GLB file. Size it with the entity's `scale`.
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
        /// Whether decals are painted on it. A model with bones or morph targets takes none.
        receive_decals: bool = true,
        /// A camera with a `texture_size`, whose picture takes the place of the material's texture.
        view: Option<Entity> = None,
        /// How parts of the model look, by name. What is set for a node holds for all that is below it too.
        parts: BTreeMap<String, PartLook> = BTreeMap::new(),
        /// The weights of the model's morph targets, by name. Each takes the place of what the file or a clip gives.
        morphs: BTreeMap<String, f32> = BTreeMap::new(),
        /// Triangles of its own, in place of `shape` and `model`.
        geometry: BuiltMesh = BuiltMesh::default(),
        /// What is drawn in its place from further away, nearest first.
        lods: Vec<MeshLod> = Vec::new() => Rule::AtMost(8),
        /// Whether a model loses the triangles that are too small to see.
        simplify: bool = true,
        /// Twice as much halves the error that `simplify` allows, which is about a pixel.
        detail: f32 = 1.0 => 0.01..=100.0,
    }
    verify = |mesh| match mesh.lods.is_sorted_by(|near, far| near.distance < far.distance) {
        true => at_most(MAX_NAMES, "parts", &mesh.parts).and(at_most(MAX_NAMES, "morphs", &mesh.morphs)),
        false => Err(DataError::new("each must have a greater `distance` than the one before it").at("lods")),
    };
}

record! {
    /// One of a mesh's levels of detail.
    pub struct MeshLod {
        /// Metres from the nearest camera, from which on it is drawn.
        distance: f32 = 50.0 => Rule::Positive,
        /// Without one, nothing is drawn.
        model: Option<Ref<Model>> = None,
    }
}

impl Component for Mesh {
    const NAME: &'static str = "mesh";
    /// Physics takes the list, for the bodies that are made from a mesh.
    const TRACKING: crate::core::world::Tracking = crate::core::world::Tracking::Changes;
    const FOLLOWS_REWINDS: bool = true;

    fn heap_bytes(&self) -> usize {
        self.geometry.heap_bytes()
    }
}

impl Mesh {
    /// What is drawn, in the entity's own space. `None` if the model does not load.
    pub fn triangles(&self, assets: &Assets) -> Option<Triangles> {
        if let Some(geometry) = self.geometry.get() {
            let mut triangles = Triangles::default();
            triangles.add(geometry, &Deformation::default(), Affine3A::IDENTITY);
            return Some(triangles);
        }
        match &self.model {
            Some(model) => Some(assets.get(model)?.triangles()),
            None => Some(self.shape.triangles(self.size)),
        }
    }

    /// How many of its `lods` have been reached at a distance.
    pub(crate) fn level_at(&self, distance: f32) -> usize {
        self.lods.iter().filter(|level| distance >= level.distance).count()
    }
}

/// The model of an entity's mesh.
pub(crate) fn model_of(state: &State, entity: Entity) -> Result<Arc<Model>, DataError> {
    let name = state.world.get::<Mesh>(entity).and_then(|mesh| mesh.model.clone());
    let name =
        name.ok_or_else(|| DataError::new(format!("{} has no `mesh` with a `model`", state.world.describe(entity))))?;
    state.assets.get(&name).ok_or_else(|| DataError::new(format!("the model \"{}\" did not load", name.name())))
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
