//! Decals. Each is drawn as a box, whose pixels find the surface behind them in the depth buffer and shade it anew.

use std::rc::Rc;
use std::sync::Arc;

use glam::{Affine3A, Vec3};
use rustc_hash::FxHashMap;

use super::budget::Overdraw;
use super::context::Gpu;
use super::gpu_material::{GpuMaterial, Patterns};
use super::gpu_mesh::GpuMesh;
use super::item::{Instance, Item};
use super::scene::{DrawTransforms, Scene, rows};
use super::{Frame, uniforms};
use crate::core::asset::Ref;
use crate::core::data::{Diagnostic, Entity};
use crate::core::state::State;
use crate::core::world::{Component, World};
use crate::systems::animation::Animation;
use crate::systems::camera::View;
use crate::systems::image::Image;
use crate::systems::model::{DecalProjector, Material, Mesh, Shape};

/// What lasts from one frame's decals to the next.
#[derive(Default)]
pub(super) struct Decals {
    mesh: Option<Rc<GpuMesh>>,
    /// The materials that were made for the last frame's decals that name none.
    of_images: FxHashMap<Option<Ref<Image>>, Arc<Material>>,
}

impl Decals {
    /// Adds the world's decals to the scene, in the order that they are painted.
    pub(crate) fn gather(
        &mut self,
        frame: &Frame,
        transforms: &DrawTransforms,
        gpu: &mut Gpu,
        patterns: &mut Patterns,
        scene: &mut Scene,
    ) {
        let mut earlier = std::mem::take(&mut self.of_images);
        let mut query = frame.state.world.query::<(&Entity, &DecalProjector)>();
        let mut decals = Vec::from_iter(query.iter().filter(|(_, decal)| decal.opacity > 0.0));
        decals.sort_by_key(|(entity, decal)| (decal.layer, **entity));
        let mut gpu_materials = FxHashMap::default();
        for (&entity, decal) in decals {
            let Some((place, None)) = transforms.of(entity) else { continue };
            let key = (&decal.material, &decal.image, uniforms::batch_key(&decal.uniforms));
            let gpu_material = *gpu_materials.entry(key).or_insert_with(|| {
                let of_image = || Arc::new(Material { texture: decal.image.clone(), ..Material::default() });
                let material = match &decal.material {
                    Some(name) => frame.state.assets.get(name),
                    None => {
                        let material = earlier.remove(&decal.image).unwrap_or_else(of_image);
                        Some(self.of_images.entry(decal.image.clone()).or_insert(material).clone())
                    }
                };
                let mut gpu_material = match material {
                    Some(material) => GpuMaterial::new(material, frame, gpu, patterns),
                    None => GpuMaterial::placeholder(gpu),
                };
                gpu_material.set_uniforms(&decal.uniforms, DecalProjector::NAME, frame.state);
                scene.gpu_materials.push(gpu_material);
                scene.gpu_materials.len() - 1
            });
            scene.decals.push(self.item(entity, decal, place, gpu_material));
        }
    }

    fn item(&mut self, entity: Entity, decal: &DecalProjector, place: Affine3A, gpu_material: usize) -> Item {
        let cube = || Rc::new(GpuMesh::new(Shape::Box.geometry(Shape::Box.proportion(Vec3::ONE)), Some(Shape::Box)));
        let mesh = self.mesh.get_or_insert_with(cube).clone();
        let transform = place * Affine3A::from_scale(decal.size);
        let tint = decal.color.with_alpha(decal.color.a * decal.opacity).linear();
        Item {
            entity,
            instance: Instance { rows: rows(&transform), tint, glow: Vec3::ZERO, first_pose_row: 0.0 },
            bounds: mesh.geometry.bounds.transformed(&transform),
            centre: transform.translation.into(),
            mirrored: transform.matrix3.determinant() < 0.0,
            mesh,
            gpu_material,
            transform,
            deformed: None,
            faded: false,
            casts: false,
            receives: true,
            view_layer: None,
        }
    }
}

/// The decals that a view draws. Past the budget, the game's go before mods', and the newest before the oldest.
pub(super) fn visible<'a>(scene: &'a Scene, view: &View, state: &State) -> Vec<&'a Item> {
    let mut decals = Vec::from_iter(scene.decals.iter().enumerate().filter(|(_, decal)| view.sees(decal.bounds)));
    decals.sort_by_key(|(_, decal)| (state.world.owner(decal.entity).is_some(), std::cmp::Reverse(decal.entity)));
    let (mut overdraw, count) = (Overdraw::of_decals(view), decals.len());
    decals.retain(|(_, it)| overdraw.admits(it.entity, it.centre, it.bounds.half.max_element()));
    if decals.len() < count {
        state.assets.report(Diagnostic::warning("too many decals are in view; the oldest are not drawn"));
    }
    decals.sort_by_key(|(place, _)| *place);
    decals.into_iter().map(|(_, decal)| decal).collect()
}

/// A decal would slide over a model that bends, or whose parts move.
pub(super) fn receives(item: &Item, world: &World) -> bool {
    item.deformed.is_none()
        && !world.has::<Animation>(item.entity)
        && world.get::<Mesh>(item.entity).is_none_or(|mesh| mesh.receive_decals)
}
