//! The editor, worked by mouse and keys as a person would, and judged by the files that it saves.

mod arranging;
mod browser;
mod clipboard;
pub mod driver;
mod entities;
mod eye;
mod files;
mod groups;
mod live;
mod play;
mod previews;
mod rules;
mod selecting;
mod terrain;
mod tiles;
mod village;
mod window;
