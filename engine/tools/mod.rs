//! The top layer: the `tallow` command, and the editor, importers, reference and benchmarks that it runs.

pub mod bench;
pub mod cli;
pub mod editor;
pub mod import;
pub mod reference;
