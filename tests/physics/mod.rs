//! Physics, through scenes that the engine loads and ticks.

mod behaviours;
mod bodies;
mod characters;
mod columns;
mod contacts;
mod crossings;
mod errors;
mod fast;
mod joints;
mod lab;
mod ledges;
mod materials;
mod queries;
mod riding;
mod saving;
mod seams;
mod settings;
mod spinning;
pub mod terrain;
mod threads;
mod triggers;
mod winding;
