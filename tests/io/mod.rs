//! Input, the window, audio, and the player and cameras of the standard pack.

mod arm;
pub mod audio;
mod buses;
mod cameras;
mod input;
mod player;
mod sound_files;
mod sound_output;
pub mod stage;
mod typing;
mod window;
