//! Particles, sprites, tile maps and the importer, through the real engine.

mod blending;
mod clonk;
mod collision;
mod emitters;
mod exports;
mod import;
mod lab;
mod looks;
mod orders;
mod pixel_art;
mod sheets;
mod sprites;
mod tile_edits;
mod tiled;
mod tiled_features;
mod tiled_grids;
mod tiled_rasterizer;
mod tilemaps;
