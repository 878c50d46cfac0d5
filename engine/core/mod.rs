//! The lowest layer: values, packs, assets, the world, scenes and the registry. It knows no particular system, and
//! uses no other layer.

pub mod asset;
pub mod bounds;
pub mod content;
pub mod data;
pub mod input;
pub mod pack;
pub mod placement;
pub mod prefetch;
pub mod random;
pub mod state;
pub mod world;
