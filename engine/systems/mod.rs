//! The systems of a tick, a folder each, with its components, assets, Lua bindings and checks. Each has one `register`
//! function. They may use `core` and one another, but never in a circle, and none touches Lua or the GPU.

pub mod camera;
pub mod environment;
pub mod image;
pub mod input;
pub mod light;
pub mod model;
pub mod overlay;
pub mod physics;
pub mod sound;
pub mod sprite;
pub mod text;
pub mod ui;
