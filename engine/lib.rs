//! Tallow, a data-driven game engine: the world is data, and code holds no state.

pub mod asset;
pub mod audio;
pub mod data;
pub mod input;
pub mod light;
pub mod model;
pub mod pack;
pub mod particle;
pub mod physics;
pub mod registry;
pub mod render;
pub mod script;
pub mod simulation;
pub mod sprite;
pub mod window;
pub mod world;
