//! Draws the scattered copies that are near a camera. Each is an item, and so instanced with the others of its mesh.

use std::sync::Arc;

use glam::{Affine3A, IVec2, Vec3, Vec3A, Vec3Swizzles};
use rustc_hash::FxHashMap;

use crate::core::bounds::Bounds;
use crate::core::data::{Data, Digest};
use crate::present::render::item::{Instance, Item};
use crate::present::render::scene::{Gatherer, Source, rows};
use crate::systems::environment::Shadows;
use crate::systems::image::Image;
use crate::systems::terrain::{Ground, Scatter, Scattered, cell_size, cells_near, scatter_cell};

/// The share of the distance over which one copy shrinks away.
const FADE: f32 = 0.1;
/// No more copies are added to a frame that has this many items, which a model of many parts could bring about.
const MAX_ITEMS: usize = 500_000;

/// The cells of one terrain that were in range in the last frame.
#[derive(Default)]
pub(super) struct Cells {
    /// Of all that they depend on.
    fingerprint: u64,
    /// Keeps its address, which is in the fingerprint, from being given to another.
    _splat_map: Option<Arc<Image>>,
    /// By the index of their scatter, each with the box round its copies' places.
    cells: FxHashMap<(usize, IVec2), (Bounds, Vec<Scattered>)>,
}

/// One scatter in one frame.
struct Batch<'a> {
    scatter: &'a Scatter,
    /// Of the terrain.
    place: Affine3A,
    /// The cameras' places in the terrain's space.
    eyes: &'a [Vec3],
    /// The items of one copy at the origin, for each of its levels of detail.
    levels: Vec<Vec<Item>>,
}

impl Gatherer<'_> {
    /// Returns the cells to keep for the next frame.
    pub(super) fn add_scattered(&mut self, terrain: &Source, ground: &Ground, mut old: Cells) -> Cells {
        let splat_map = ground.splat_map.as_ref().map_or(0, |image| Arc::as_ptr(image).addr());
        let fingerprint = ground.terrain.digest(Digest(ground.map.fingerprint).word(splat_map as u64)).0;
        if old.fingerprint != fingerprint {
            old.cells.clear();
        }
        let mut new = Cells { fingerprint, _splat_map: ground.splat_map.clone(), cells: FxHashMap::default() };
        let to_local = terrain.place.inverse();
        let eyes = self.viewpoints.0.iter().map(|view| to_local.transform_point3(view.eye));
        let eyes = Vec::from_iter(eyes.filter(|eye| eye.is_finite()));
        // A long shadow may reach into the maps from beyond them.
        let shadow_range = 1.5 * self.frame.state.world.setting::<Shadows>().distance;
        let shown =
            ground.terrain.scatter.iter().enumerate().filter(|(_, it)| it.mesh.visible && it.mesh.opacity > 0.0);
        for (index, scatter) in shown {
            let batch = Batch { scatter, place: terrain.place, eyes: &eyes, levels: self.prototypes(terrain, scatter) };
            let reach = |item: &Item| (item.bounds.centre.abs() + item.bounds.half).length() * scatter.scale[1];
            let (first, reach) = (self.scene.items.len(), batch.levels.iter().flatten().map(reach).fold(0.0, f32::max));
            for cell in cells_in_range(ground, scatter, &eyes) {
                let (places, copies) = old.cells.remove(&(index, cell)).unwrap_or_else(|| {
                    let copies = scatter_cell(ground, index, cell);
                    (Bounds::around(copies.iter().map(|copy| copy.position.into())), copies)
                });
                let bounds = Bounds { half: places.half + reach, ..places }.transformed(&terrain.place);
                let is_needed = self.viewpoints.0.iter().any(|view| {
                    view.sees(bounds)
                        || scatter.mesh.cast_shadows && bounds.distance_squared(view.eye).sqrt() < shadow_range
                });
                copies.iter().filter(|_| is_needed).for_each(|copy| self.add_copy(&batch, copy));
                new.cells.insert((index, cell), (places, copies));
            }
            if scatter.mesh.geometry.get().is_none() {
                self.simplify_from(first, &scatter.mesh);
            }
        }
        new
    }

    fn prototypes(&mut self, terrain: &Source, scatter: &Scatter) -> Vec<Vec<Item>> {
        let (mesh, items, lights) = (&scatter.mesh, self.scene.items.len(), self.scene.lights.len());
        let source = Source { mesh, place: Affine3A::IDENTITY, glow: Vec3::splat(mesh.glow), ..*terrain };
        let level = |level| {
            self.add_level(&source, level);
            self.scene.lights.truncate(lights);
            self.scene.items.split_off(items)
        };
        (0..=mesh.lods.len()).map(level).collect()
    }

    fn add_copy(&mut self, batch: &Batch, copy: &Scattered) {
        let distance = batch.eyes.iter().map(|eye| eye.distance(copy.position)).fold(f32::MAX, f32::min);
        let growth = ((0.5 + 0.5 * copy.rank - distance / batch.scatter.distance) / FADE).min(1.0);
        if growth <= 0.0 || self.scene.items.len() >= MAX_ITEMS {
            return;
        }
        let scale = Vec3::splat(copy.scale * growth);
        let place = batch.place * Affine3A::from_scale_rotation_translation(scale, copy.rotation, copy.position);
        for item in &batch.levels[batch.scatter.mesh.level_at(distance)] {
            let transform = place * item.transform;
            self.scene.items.push(Item {
                instance: Instance { rows: rows(&transform), ..item.instance },
                centre: place.transform_point3(item.centre),
                mirrored: item.mirrored != (place.matrix3.determinant() < 0.0),
                bounds: item.bounds.transformed(&place),
                transform,
                ..item.clone()
            });
        }
    }
}

/// Each once, in order.
fn cells_in_range(ground: &Ground, scatter: &Scatter, eyes: &[Vec3]) -> Vec<IVec2> {
    let (half, height) = (cell_size(scatter) / 2.0, ground.terrain.size.y / 2.0);
    let mut cells = Vec::new();
    for eye in eyes {
        cells.extend(cells_near(ground, scatter, eye.xz(), scatter.distance).filter(|cell| {
            let centre = (cell.as_vec2() * 2.0 + 1.0) * half;
            let column =
                Bounds { centre: Vec3A::new(centre.x, height, centre.y), half: Vec3A::new(half, height, half) };
            column.distance_squared(*eye) < scatter.distance * scatter.distance
        }));
    }
    cells.sort_unstable_by_key(IVec2::to_array);
    cells.dedup();
    cells
}
