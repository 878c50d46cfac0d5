//! Cuts a view into boxes and lists the lights that reach each, so that a pixel pays only for those.

use glam::{UVec2, UVec3, Vec2, Vec3};

use crate::systems::camera::View;

/// The finest tile, in pixels.
const TILE: u32 = 24;
const MAX_SLICES: u32 = 16;
/// The grid is coarsened until its lists are no longer than this.
const MAX_ENTRIES: usize = 1 << 19;

pub(crate) struct Clusters {
    pub grid: UVec3,
    /// The scale and bias that take log2 of a depth to its slice.
    pub slicing: Vec2,
    /// For each cluster, where its shadowed lights start in this list and then where its plain ones do, each run ending
    /// where the next starts; then the runs, of indices of lights.
    pub entries: Vec<u32>,
}

/// The tiles that one light reaches in one slice.
struct Patch {
    light: u32,
    slice: u32,
    min: UVec2,
    end: UVec2,
}

impl Clusters {
    /// `spheres` holds the centre and radius of each light, the first `shadowed` of which cast shadows.
    pub(crate) fn new(view: &View, spheres: &[(Vec3, f32)], shadowed: usize) -> Clusters {
        let depths = || spheres.iter().map(|&(centre, radius)| (view.depth_of(centre), radius));
        let nearest = depths().map(|(depth, radius)| depth - radius).fold(f32::MAX, f32::min).max(1.0);
        let furthest =
            depths().map(|(depth, radius)| depth + radius).fold(0.0, f32::max).min(view.far).max(nearest * 2.0);
        let slices = (spheres.len() as u32).clamp(1, MAX_SLICES);
        let scale = slices as f32 / (furthest / nearest).log2();
        let tiles = (view.area.size / TILE).clamp(UVec2::ONE, UVec2::splat((4 * spheres.len() as u32).clamp(1, 64)));
        let mut clusters = Clusters {
            grid: tiles.extend(slices),
            slicing: Vec2::new(scale, -scale * nearest.log2()),
            entries: Vec::new(),
        };

        let mut patches = clusters.patches(view, spheres);
        while patches.iter().map(|patch| (patch.end - patch.min).element_product() as usize).sum::<usize>()
            > MAX_ENTRIES
        {
            clusters.grid = (clusters.grid.truncate() / 2).max(UVec2::ONE).extend(slices);
            patches = clusters.patches(view, spheres);
        }
        clusters.list(&patches, shadowed as u32);
        clusters
    }

    fn patches(&self, view: &View, spheres: &[(Vec3, f32)]) -> Vec<Patch> {
        let (tiles, last) = (self.grid.truncate().as_vec2(), self.grid.z - 1);
        let slice_of = |depth: f32| ((depth.max(1e-3).log2() * self.slicing.x + self.slicing.y) as u32).min(last);
        let start_of = |slice: u32| ((slice as f32 - self.slicing.y) / self.slicing.x).exp2();
        let mut patches = Vec::new();
        for (&(centre, radius), light) in spheres.iter().zip(0..) {
            let depth = view.depth_of(centre);
            let (first, final_slice) = (slice_of(depth - radius), slice_of(depth + radius));
            for slice in first..=final_slice {
                let front = if slice == first { depth - radius } else { start_of(slice) };
                let back = if slice == final_slice { depth + radius } else { start_of(slice + 1) };
                let gap = (front - depth).max(depth - back).max(0.0);
                let (low, high) = view.cover(centre, (radius * radius - gap * gap).max(0.0).sqrt(), [front, back]);
                let (min, end) =
                    (((low + 1.0) / 2.0 * tiles).as_uvec2(), ((high + 1.0) / 2.0 * tiles).ceil().as_uvec2());
                if min.cmplt(end).all() {
                    patches.push(Patch { light, slice, min, end });
                }
            }
        }
        patches
    }

    /// A counting sort.
    fn list(&mut self, patches: &[Patch], shadowed: u32) {
        let grid = self.grid;
        let each_run = |visit: &mut dyn FnMut(usize, u32)| {
            for &Patch { light, slice, min, end } in patches {
                for row in (min.y..end.y).map(|y| (slice * grid.y + y) * grid.x) {
                    (row + min.x..row + end.x)
                        .for_each(|cluster| visit(cluster as usize * 2 + usize::from(light >= shadowed), light));
                }
            }
        };
        let entries = &mut self.entries;
        *entries = vec![0; grid.element_product() as usize * 2 + 1];
        each_run(&mut |run, _| entries[run] += 1);
        // Each run's mark starts at its end, and is counted back down to its start as the run fills.
        let mut end = entries.len() as u32;
        for mark in entries.iter_mut() {
            end += *mark;
            *mark = end;
        }
        entries.resize(end as usize, 0);
        each_run(&mut |run, light| {
            entries[run] -= 1;
            let place = entries[run] as usize;
            entries[place] = light;
        });
    }
}
