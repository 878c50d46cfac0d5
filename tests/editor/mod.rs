//! The editor, worked by mouse and keys as a person would, and judged by the files that it saves.

mod clipboard;
mod entities;
mod eye;
mod files;
mod groups;
pub mod hands;
mod play;
mod previews;
mod window;
