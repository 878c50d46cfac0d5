//! Widgets, the pause, the standard menu and `tallow export`.

mod export;
mod hands;
mod layout;
mod menu;
mod pause;
mod pictures;
mod widgets;
