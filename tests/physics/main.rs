//! Physics, through scenes that the engine loads and ticks.

mod behaviours;
mod bodies;
mod characters;
#[path = "../common/mod.rs"]
mod common;
mod contacts;
mod errors;
mod joints;
mod lab;
mod materials;
mod queries;
mod saving;
mod settings;
mod threads;
mod triggers;
