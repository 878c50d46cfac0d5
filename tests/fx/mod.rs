//! Particles, sprites, tile maps and the importer, through the real engine.

mod blending;
mod clonk;
mod collision;
mod emitters;
mod exports;
mod import;
mod lab;
mod lights_2d;
mod looks;
mod mipmaps;
mod orders;
mod pixel_art;
mod sheets;
mod sprite_shaders;
mod sprites;
mod terrain_sets;
mod tile_edits;
mod tiled;
mod tiled_features;
mod tiled_grids;
mod tiled_rasterizer;
mod tilemaps;
mod trails;
