//! The height map asset: a grid of heights from 0 to 1, each cell of which is two triangles.

use std::any::Any;
use std::io::Cursor;
use std::sync::{Arc, LazyLock, Mutex, Weak};

use glam::{UVec2, Vec2, Vec3};
use image::{ImageFormat, ImageReader};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::core::asset::{Asset, Loader};
use crate::core::data::Diagnostic;

const MAX_SIDE: u32 = 4097;

type Collider = dyn Any + Send + Sync;

pub(crate) struct HeightMap {
    /// Samples along X and Z, at least 2 of each.
    pub size: UVec2,
    /// Row by row, from -Z.
    samples: Vec<u16>,
    pub fingerprint: u64,
    /// The colliders in use that were made from it, by their size in metres. They are found here because they must
    /// outlive a rewind, which no system's state does.
    colliders: Mutex<Vec<(Vec3, Weak<Collider>)>>,
}

impl Asset for HeightMap {
    const KIND: &'static str = "height map";
    const EXTENSIONS: &'static [&'static str] = &["png"];
    const IS_GENERIC: bool = true;
    const IS_DROPPABLE: bool = true;

    fn load(loader: &Loader) -> Result<Self, Diagnostic> {
        let broken = |error| loader.error(0, format!("this is not a whole PNG image: {error}"));
        let reader = || ImageReader::with_format(Cursor::new(loader.bytes()), ImageFormat::Png);
        let (width, height) = reader().into_dimensions().map_err(broken)?;
        if width.max(height) > MAX_SIDE || width.min(height) < 2 {
            let message = format!("the height map is {width} by {height}; a side may have 2 to {MAX_SIDE} pixels");
            return Err(loader.error(0, message));
        }
        loader.reserve(2 * u64::from(width * height))?;
        Ok(HeightMap::new(UVec2::new(width, height), reader().decode().map_err(broken)?.into_luma16().into_raw()))
    }
}

impl HeightMap {
    fn new(size: UVec2, samples: Vec<u16>) -> HeightMap {
        let fingerprint = xxh3_64_with_seed(bytemuck::cast_slice(&samples), size.x.into());
        HeightMap { size, samples, fingerprint, colliders: Mutex::default() }
    }

    pub(super) fn flat() -> Arc<HeightMap> {
        static FLAT: LazyLock<Arc<HeightMap>> = LazyLock::new(|| Arc::new(HeightMap::new(UVec2::splat(2), vec![0; 4])));
        FLAT.clone()
    }

    /// How many cells it has along X and Z, which is also the place of its last sample.
    pub(crate) fn cells(&self) -> UVec2 {
        self.size - 1
    }

    pub(crate) fn at(&self, x: u32, z: u32) -> f32 {
        f32::from(self.samples[(z * self.size.x + x) as usize]) / 65535.0
    }

    /// The height at a place that is counted in samples, on the surface through every `stride`th sample and the last.
    /// Cells are split as the collider splits them.
    pub(crate) fn surface(&self, place: Vec2, stride: u32) -> f32 {
        let low = place.as_uvec2().min(self.cells() - 1) / stride * stride;
        let high = (low + stride).min(self.cells());
        let Vec2 { x, y: z } = (place - low.as_vec2()) / (high - low).as_vec2();
        let (right, near) = (self.at(high.x, low.y), self.at(low.x, high.y));
        match x + z <= 1.0 {
            true => self.at(low.x, low.y) * (1.0 - x - z) + right * x + near * z,
            false => self.at(high.x, high.y) * (x + z - 1.0) + right * (1.0 - z) + near * (1.0 - x),
        }
    }

    /// The rise from one sample to the next along X and Z, measured over `stride` samples each way.
    pub(crate) fn gradient(&self, x: u32, z: u32, stride: u32) -> Vec2 {
        let (left, right) = (x.saturating_sub(stride), (x + stride).min(self.size.x - 1));
        let (far, near) = (z.saturating_sub(stride), (z + stride).min(self.size.y - 1));
        Vec2::new(
            (self.at(right, z) - self.at(left, z)) / (right - left) as f32,
            (self.at(x, near) - self.at(x, far)) / (near - far) as f32,
        )
    }

    /// The collider of this size, which is made only if none is in use.
    pub(crate) fn collider<T: Any + Send + Sync>(&self, size: Vec3, make: impl FnOnce() -> T) -> Arc<T> {
        let mut known = self.colliders.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        known.retain(|(_, collider)| collider.strong_count() > 0);
        let found = known.iter().filter(|it| it.0 == size).find_map(|it| it.1.upgrade()?.downcast().ok());
        found.unwrap_or_else(|| {
            let made = Arc::new(make());
            known.push((size, Arc::<T>::downgrade(&made)));
            made
        })
    }
}
