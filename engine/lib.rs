//! Tallow, a data-driven game engine: the world is data, and code holds no state.

pub mod asset;
pub mod audio;
mod cache;
pub mod content;
pub mod data;
pub mod editor;
pub mod game;
pub mod input;
pub mod light;
pub mod model;
pub mod pack;
pub mod particle;
pub mod physics;
pub mod play;
pub mod reference;
pub mod registry;
pub mod render;
pub mod replay;
pub mod save;
pub mod script;
pub mod settings;
pub mod simulation;
pub mod sprite;
pub mod ui;
pub mod window;
pub mod world;
