//! The `terrain_mesh` component.

use std::sync::Arc;

use glam::Vec3;

use super::{HeightMap, cell_size};
use crate::core::asset::{Assets, Ref};
use crate::core::data::{Color, DataError, Rule};
use crate::core::pack::path_key;
use crate::core::world::{Component, Tracking};
use crate::systems::image::Image;
use crate::systems::model::{Material, Mesh};
use crate::{choice, record};

/// As `terrain.glsl` has it.
pub(crate) const MAX_LAYERS: usize = 8;
const MAX_SCATTERS: usize = 16;
/// The most copies that all of a terrain's scatters may have within their distances of one camera.
const MAX_IN_RANGE: f32 = 250_000.0;

record! {
    /// Draws ground from a height map. A fixed `body` with the `shape` "terrain" makes it solid.
    pub(crate) struct Terrain {
        /// A grey PNG of 8 or 16 bits, named with its extension. Its top is towards -Z. Without it, the ground is flat.
        height_map: Option<Ref<HeightMap>> = None,
        /// Metres: the width, the height of white above black, and the depth. The entity is at the middle, level with
        /// black.
        size: Vec3 = Vec3::new(256.0, 32.0, 256.0) => 0.001..=100_000.0,
        /// The first covers everything, and each of the rest is laid over those before it.
        layers: Vec<TerrainLayer> = Vec::new() => Rule::AtMost(MAX_LAYERS),
        /// A picture over the whole terrain, each of whose channels can say where a layer is.
        splat_map: Option<Ref<Image>> = None,
        /// Grass, trees and the like.
        scatter: Vec<Scatter> = Vec::new() => Rule::AtMost(MAX_SCATTERS),
        /// Twice as much halves the error in the shape of distant ground.
        detail: f32 = 1.0 => 0.1..=4.0,
        /// Whether it is drawn.
        visible: bool = true,
        /// Whether the ground shadows things.
        cast_shadows: bool = true,
    }
    verify = Terrain::check;
}

choice! {
    pub(crate) enum SplatChannel { Red = "red", Green = "green", Blue = "blue", Alpha = "alpha" }
}

record! {
    /// One surface of a terrain, which shows where all of its conditions hold.
    pub(crate) struct TerrainLayer {
        /// Its `color`, `texture`, `pattern`, `normal_map`, `bump`, `roughness` and `tile` count. The tile is 4 m if it
        /// has none.
        material: Option<Ref<Material>> = None,
        /// Multiplies the material's colour.
        color: Color = Color::WHITE,
        /// The lowest and highest, in metres above the terrain's entity.
        heights: Option<[f32; 2]> = None => -1e6..=1e6,
        /// The least and most, in degrees from level.
        slopes: Option<[f32; 2]> = None => 0.0..=90.0,
        /// The width of its ragged border, in metres of height and in degrees of slope.
        blend: f32 = 6.0 => 0.0..=1000.0,
        /// The channel of the `splat_map` that says how much of it shows.
        channel: Option<SplatChannel> = None,
    }
    verify = |layer| in_order("heights", layer.heights).and(in_order("slopes", layer.slopes));
}

record! {
    /// Copies of a mesh at random places on a terrain, which are the same in every run. They are not entities.
    pub(crate) struct Scatter {
        /// The keys of a `mesh` component. Its origin stands on the ground.
        mesh: Mesh = Mesh::default(),
        /// Copies to a square metre.
        density: f32 = 0.01 => 1e-6..=100.0,
        /// Metres from a camera within which they are drawn. They thin out over the further half.
        distance: f32 = 100.0 => 1.0..=100_000.0,
        /// The materials of the layers that they grow on. Without any, all.
        layers: Vec<String> = Vec::new() => Rule::AtMost(MAX_LAYERS),
        /// The lowest and highest, in metres above the terrain's entity.
        heights: Option<[f32; 2]> = None => -1e6..=1e6,
        /// The least and most, in degrees from level.
        slopes: Option<[f32; 2]> = None => 0.0..=90.0,
        /// Metres across the patches that they gather in. With 0, they are spread evenly.
        patches: f32 = 0.0 => 0.0..=100_000.0,
        /// The smallest and largest.
        scale: [f32; 2] = [0.8, 1.2] => 0.001..=1000.0,
        /// From 0, upright, to 1, square to the ground.
        lean: f32 = 0.0 => 0.0..=1.0,
        /// Another number gives other places.
        seed: u32 = 0,
    }
    verify = |it| in_order("heights", it.heights).and(in_order("slopes", it.slopes)).and(in_order("scale", Some(it.scale)));
}

fn in_order(key: &str, range: Option<[f32; 2]>) -> Result<(), DataError> {
    match range {
        Some([low, high]) if low > high => {
            Err(DataError::new(format!("expected the smaller number first, got [{low}, {high}]")).at(key))
        }
        _ => Ok(()),
    }
}

impl Component for Terrain {
    const NAME: &'static str = "terrain_mesh";
    /// Physics takes the list.
    const TRACKING: Tracking = Tracking::Changes;
    const FOLLOWS_REWINDS: bool = true;
}

impl Terrain {
    /// `None` if the height map does not load.
    pub(crate) fn heights(&self, assets: &Assets) -> Option<Arc<HeightMap>> {
        self.height_map.as_ref().map_or_else(|| Some(HeightMap::flat()), |name| assets.get(name))
    }

    fn check(&self) -> Result<(), DataError> {
        if let Some(index) = self.layers.iter().position(|it| it.channel.is_some() && self.splat_map.is_none()) {
            let error = DataError::new("a `channel` needs the terrain to have a `splat_map`");
            return Err(error.at("channel").at(index + 1).at("layers"));
        }
        for (scatter, place) in self.scatter.iter().zip(1..) {
            if let Some(name) = scatter.layers.iter().find(|name| !self.layers.iter().any(|it| it.is_named(name))) {
                let known = self.layers.iter().filter_map(|layer| Some(layer.material.as_ref()?.name()));
                return Err(DataError::unknown("layer", name, known).at("layers").at(place).at("scatter"));
            }
        }
        let in_range = |it: &Scatter| {
            it.density
                * (std::f32::consts::PI * it.distance * it.distance)
                    .min(self.size.x.max(cell_size(it)) * self.size.z.max(cell_size(it)))
        };
        match self.scatter.iter().map(in_range).sum::<f32>() {
            count if count > MAX_IN_RANGE => Err(DataError::new(format!(
                "up to {count:.0} copies would be in range, and at most {MAX_IN_RANGE} may be; \
                 lower a `density` or a `distance`"
            ))
            .at("scatter")),
            _ => Ok(()),
        }
    }
}

impl TerrainLayer {
    pub(super) fn is_named(&self, name: &str) -> bool {
        self.material.as_ref().is_some_and(|material| path_key(material.name()) == path_key(name))
    }

    /// The lowest and highest height, and then slope. An end that sets no limit is far away, with its border.
    pub(crate) fn bands(&self) -> [f32; 4] {
        const FAR: f32 = 1e7;
        let ([low, high], [least, most]) = (self.heights.unwrap_or([-FAR, FAR]), self.slopes.unwrap_or([0.0, 90.0]));
        let open = |end: f32, is_open: bool, far: f32| if is_open { far } else { end };
        [open(low, low <= 0.0, -FAR), high, open(least, least <= 0.0, -FAR), open(most, most >= 90.0, FAR)]
    }
}
