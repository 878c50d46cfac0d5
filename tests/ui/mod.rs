//! Widgets, the pause, the standard menu and `tallow export`.

mod containers;
pub mod driver;
mod export;
mod fields;
mod layout;
mod menu;
mod pause;
mod pictures;
mod routing;
mod themes;
mod widgets;
