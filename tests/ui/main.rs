//! Widgets, the pause, the standard menu and `tallow export`.

#[path = "../common/mod.rs"]
mod common;
mod export;
mod hands;
mod layout;
mod menu;
mod pause;
mod pictures;
mod widgets;
