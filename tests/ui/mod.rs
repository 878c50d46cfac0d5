//! Widgets, the pause, the standard menu and `tallow export`.

mod actions;
mod containers;
pub mod driver;
mod export;
mod fields;
mod languages;
mod layout;
mod markup;
mod menu;
mod mods_page;
mod pause;
mod pictures;
mod routing;
mod shaping;
mod themes;
mod widgets;
