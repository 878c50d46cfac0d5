//! Input, the window, audio, and the player and cameras of the standard pack.

mod arm;
mod audio;
mod cameras;
mod input;
mod player;
mod stage;
mod window;
