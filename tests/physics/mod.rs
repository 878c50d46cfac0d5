//! Physics, through scenes that the engine loads and ticks.

mod behaviours;
mod bodies;
mod characters;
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
