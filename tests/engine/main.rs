//! Packs, reloading, script errors, saves, replays and rewinding, through the public API and the real program.

#[path = "../common/mod.rs"]
mod common;

mod command;
mod content;
mod errors;
mod fixtures;
mod games;
mod layering;
mod map;
mod packs;
mod reload;
mod replay;
mod rewind;
mod saves;
mod watching;
mod window;
