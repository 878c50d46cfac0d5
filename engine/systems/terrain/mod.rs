//! Terrain: ground from a height map, the layers that colour it and what is scattered over it. This is only its
//! description and what follows from that. It writes nothing; physics makes it solid, and the renderer draws it.

mod api;
mod component;
mod ground;
mod height_map;
mod scatter;

pub(crate) use component::{MAX_LAYERS, Scatter, Terrain, TerrainLayer};
pub(crate) use ground::Ground;
pub(crate) use height_map::HeightMap;
pub(crate) use scatter::{Scattered, cell_size, cells_near, scatter_cell};

use crate::core::state::{Quota, Registry};

const MOD_TERRAINS: usize = 16;

pub(crate) fn register(registry: &mut Registry) {
    registry.add_asset::<HeightMap>();
    registry.add_component::<Terrain>();
    registry.add_quota(Quota::new::<&Terrain>("terrains", MOD_TERRAINS).keeping(MOD_TERRAINS));
    api::bind(registry.api());
}
