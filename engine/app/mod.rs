//! A running game: its files, saves, history, window, console and debugger. This layer also has the one list of the
//! built-in systems.

pub(crate) mod debug;
pub(crate) mod game;
pub(crate) mod icon;
pub(crate) mod net;
pub(crate) mod play;
pub(crate) mod replay;
pub(crate) mod save;
pub(crate) mod settings;
pub(crate) mod standard;
pub(crate) mod window;
