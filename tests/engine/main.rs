//! Packs, reloading, script errors, saves, replays and rewinding, through the public API and the real program.

#[path = "../common/mod.rs"]
mod common;

mod command;
mod consent;
mod content;
mod costs;
mod errors;
mod exporting;
mod extensions;
mod failures;
mod file_names;
mod fixtures;
mod floods;
mod games;
mod layering;
mod map;
mod map_edits;
mod merging;
mod packs;
mod recording;
mod reload;
mod replay;
mod rewind;
mod save_results;
mod saves;
mod scene_changes;
mod settings;
mod shelf;
mod shelf_round_trips;
mod watching;
mod window;
