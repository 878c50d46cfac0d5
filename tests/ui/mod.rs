//! Widgets, the pause, the standard menu and `tallow export`.

mod driver;
mod export;
mod layout;
mod menu;
mod pause;
mod pictures;
mod widgets;
