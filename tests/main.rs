//! The engine's tests, as one program so that there is one to link. The fuzzer, the soak and `memory` are apart,
//! since they count the heap with an allocator of their own.

mod animation;
mod common;
mod editor;
mod engine;
mod fx;
mod io;
mod lua;
mod manual;
mod navigation;
mod ogre;
mod online;
mod physics;
mod render;
mod types;
mod ui;
