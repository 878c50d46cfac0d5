//! The systems of a tick, a folder each, with its components, assets, Lua bindings and checks. Each has one `register`
//! function. They may use `core` and one another, but never in a circle, and none touches Lua or the GPU.

pub(crate) mod animation;
pub(crate) mod camera;
pub(crate) mod debug_draw;
pub(crate) mod environment;
pub(crate) mod image;
pub(crate) mod input;
pub(crate) mod language;
pub(crate) mod light;
pub(crate) mod model;
pub(crate) mod navigation;
pub(crate) mod overlay;
pub(crate) mod physics;
pub(crate) mod sound;
pub(crate) mod sprite;
pub(crate) mod terrain;
pub(crate) mod text;
pub(crate) mod trail;
pub(crate) mod ui;
