//! Draws the scattered copies that are near a camera. Each is an item, and so instanced with the others of its mesh.

use glam::{Affine3A, IVec2, Vec3, Vec3A, Vec3Swizzles};
use rustc_hash::FxHashMap;

use crate::core::bounds::Bounds;
use crate::core::data::{Data, Digest};
use crate::present::render::item::{Instance, Item};
use crate::present::render::scene::{Gatherer, Source, rows};
use crate::systems::terrain::{Ground, Scatter, Scattered, cell_size, cells_near, scatter_cell};

/// The share of the distance over which one copy shrinks away.
const FADE: f32 = 0.1;

/// The cells of one terrain that were in range in the last frame.
#[derive(Default)]
pub(super) struct Cells {
    /// Of all that they depend on.
    fingerprint: u64,
    /// Keeps its address, which is in the fingerprint, from being given to another.
    _splat_map: Option<std::sync::Arc<crate::systems::image::Image>>,
    /// By the index of their scatter.
    cells: FxHashMap<(usize, IVec2), Vec<Scattered>>,
}

impl Gatherer<'_> {
    /// Returns the cells to keep for the next frame.
    pub(super) fn add_scattered(&mut self, terrain: &Source, ground: &Ground, mut old: Cells) -> Cells {
        let splat_map = ground.splat_map.as_ref().map_or(0, |image| std::sync::Arc::as_ptr(image).addr());
        let fingerprint = ground.terrain.digest(Digest(ground.map.fingerprint).word(splat_map as u64)).0;
        if old.fingerprint != fingerprint {
            old.cells.clear();
        }
        let mut new = Cells { fingerprint, _splat_map: ground.splat_map.clone(), cells: FxHashMap::default() };
        let to_local = terrain.place.inverse();
        let eyes = Vec::from_iter(self.viewpoints.0.iter().map(|view| to_local.transform_point3(view.eye)));
        for (index, scatter) in ground.terrain.scatter.iter().enumerate() {
            if !scatter.mesh.visible || scatter.mesh.opacity == 0.0 {
                continue;
            }
            let (first, levels) = (self.scene.items.len(), self.prototypes(terrain, scatter));
            let mut cells = Vec::new();
            for eye in eyes.iter().filter(|eye| eye.is_finite()) {
                cells.extend(cells_near(ground, scatter, eye.xz(), scatter.distance));
            }
            cells.sort_unstable_by_key(IVec2::to_array);
            cells.dedup();
            let half = cell_size(scatter) / 2.0;
            for cell in cells {
                let (centre, height) = ((cell.as_vec2() * 2.0 + 1.0) * half, ground.terrain.size.y / 2.0);
                let column =
                    Bounds { centre: Vec3A::new(centre.x, height, centre.y), half: Vec3A::new(half, height, half) };
                if eyes.iter().any(|eye| column.distance_squared(*eye) < scatter.distance * scatter.distance) {
                    let copies = old.cells.remove(&(index, cell)).unwrap_or_else(|| scatter_cell(ground, index, cell));
                    self.add_copies(terrain.place, scatter, &levels, &copies, &eyes);
                    new.cells.insert((index, cell), copies);
                }
            }
            if scatter.mesh.geometry.get().is_none() {
                self.simplify_from(first, &scatter.mesh);
            }
        }
        new
    }

    /// The items of one copy at the origin, for each of its levels of detail.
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

    fn add_copies(
        &mut self,
        place: Affine3A,
        scatter: &Scatter,
        levels: &[Vec<Item>],
        copies: &[Scattered],
        eyes: &[Vec3],
    ) {
        let is_mirrored = place.matrix3.determinant() < 0.0;
        for copy in copies {
            let distance = eyes.iter().map(|eye| eye.distance(copy.position)).fold(f32::MAX, f32::min);
            let growth = ((0.5 + 0.5 * copy.rank - distance / scatter.distance) / FADE).min(1.0);
            if growth <= 0.0 {
                continue;
            }
            let scale = Vec3::splat(copy.scale * growth);
            let place = place * Affine3A::from_scale_rotation_translation(scale, copy.rotation, copy.position);
            for item in &levels[scatter.mesh.level_at(distance)] {
                let bounds = item.bounds.transformed(&place);
                if item.casts || self.viewpoints.0.iter().any(|view| view.sees(bounds)) {
                    let transform = place * item.transform;
                    self.scene.items.push(Item {
                        instance: Instance { rows: rows(&transform), ..item.instance },
                        centre: place.transform_point3(item.centre),
                        mirrored: item.mirrored != is_mirrored,
                        transform,
                        bounds,
                        ..item.clone()
                    });
                }
            }
        }
    }
}
