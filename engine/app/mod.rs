//! A running game: its files, saves, history, window and console. This layer also has the one list of the built-in
//! systems.

pub mod game;
pub mod play;
pub mod replay;
pub mod save;
pub mod settings;
pub mod standard;
pub mod window;
