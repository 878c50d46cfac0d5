//! Levels of detail for meshes: the models that an author lists, and simplified copies that the engine makes.
//! A frame has one level of each thing for all its views and shadows, which is the finest that any camera needs.

use std::rc::Rc;

use glam::Vec3;

use super::gpu_mesh::GpuMesh;
use super::scene::{Gatherer, Item, Source};
use crate::core::bounds::Bounds;
use crate::systems::camera::View;
use crate::systems::model::Mesh;

/// Pixels across, up to which each simplified level is drawn.
const LEVEL_SIZES: [f32; 6] = [512.0, 256.0, 128.0, 64.0, 32.0, 16.0];
/// Pixels by which each level may differ from the one before it. All together, they differ by twice this.
const LEVEL_ERROR: f32 = 0.5;
/// With fewer triangles than this, another level costs more in draw calls than it saves.
const MIN_TRIANGLES: usize = 256;
/// Pixels to a metre at a metre's distance, for what is out of view and only casts shadows into it.
const UNSEEN_FOCUS: f32 = 500.0;

/// The views of the frame's cameras.
#[derive(Clone, Copy)]
pub(super) struct Viewpoints<'a>(pub &'a [&'a View]);

impl Viewpoints<'_> {
    /// The most pixels that a metre takes up anywhere in a box. `None` without a camera.
    pub(super) fn pixels_per_metre(self, bounds: Bounds) -> Option<f32> {
        let in_view = |view: &&View| {
            let distance = bounds.distance_squared(view.eye).sqrt().max(view.near).max(1e-3);
            let own = view.area.size.y as f32 / (2.0 * view.half_at(distance).y);
            if own * distance <= UNSEEN_FOCUS || view.sees(bounds) { own } else { UNSEEN_FOCUS / distance }
        };
        self.0.iter().map(in_view).reduce(f32::max)
    }

    /// Metres from the nearest camera, or 0 without one.
    pub(super) fn distance(self, point: Vec3) -> f32 {
        self.0.iter().map(|view| view.eye.distance(point)).reduce(f32::min).unwrap_or(0.0)
    }
}

impl Gatherer<'_> {
    /// Adds a mesh at the level of detail that it needs.
    pub(super) fn add_in_detail(&mut self, source: &Source) {
        let (mesh, first) = (source.mesh, self.scene.items.len());
        let level = if mesh.lods.is_empty() {
            0
        } else {
            mesh.level_at(self.viewpoints.distance(source.place.translation.into()))
        };
        self.add_level(source, level);
        if mesh.model.is_some() && mesh.geometry.get().is_none() && source.view_layer.is_none() {
            self.simplify_from(first, mesh);
        }
    }

    /// Level 0 is the mesh itself, and the rest are its `lods`.
    pub(super) fn add_level(&mut self, source: &Source, level: usize) {
        match level.checked_sub(1).map(|index| &source.mesh.lods[index].model) {
            None => self.add(source),
            Some(None) => {}
            Some(model) => {
                let mesh = Mesh { model: model.clone(), geometry: Default::default(), ..source.mesh.clone() };
                self.add(&Source { mesh: &mesh, ..*source });
            }
        }
    }

    /// Gives the newest items, which are those of `mesh`, coarser triangles where they are small on the screen.
    pub(super) fn simplify_from(&mut self, first: usize, mesh: &Mesh) {
        let Some(detail) = Some(mesh.detail).filter(|_| mesh.simplify) else { return };
        for item in &mut self.scene.items[first..] {
            // A shader that moves vertices needs them all.
            let is_displaced =
                self.scene.gpu_materials[item.gpu_material].shader.as_ref().is_some_and(|it| it.displaces);
            if item.triangles() >= MIN_TRIANGLES && item.mesh.shape.is_none() && !item.is_morphed() && !is_displaced {
                let size =
                    self.viewpoints.pixels_per_metre(item.bounds).map(|scale| scale * longest_side(item) * detail);
                let level = size.map_or(0, |size| LEVEL_SIZES.iter().filter(|most| size <= **most).count());
                item.mesh = coarser(&item.mesh, level);
            }
        }
    }
}

fn longest_side(item: &Item) -> f32 {
    let axes = item.transform.matrix3;
    let stretch = [axes.x_axis, axes.y_axis, axes.z_axis].map(|axis| axis.length()).into_iter().fold(0.0, f32::max);
    2.0 * if item.is_skinned() {
        item.bounds.half.max_element()
    } else {
        item.mesh.geometry.bounds.half.max_element() * stretch
    }
}

/// Each level is made from the one before it, when it is first needed.
fn coarser(mesh: &Rc<GpuMesh>, level: usize) -> Rc<GpuMesh> {
    let mut levels = mesh.levels.borrow_mut();
    while levels.len() < level {
        let finer = levels.last().cloned().flatten();
        let geometry = &finer.as_ref().unwrap_or(mesh).geometry;
        let simplified = geometry.simplified(LEVEL_ERROR / LEVEL_SIZES[levels.len()]);
        levels.push(simplified.map(|geometry| Rc::new(GpuMesh::new(geometry, None))).or(finer));
    }
    levels[..level].last().cloned().flatten().unwrap_or_else(|| mesh.clone())
}
