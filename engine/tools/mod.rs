//! The top layer: the `tallow` command, and the editor, importers, reference and benchmarks that it runs.

pub(crate) mod bench;
pub(crate) mod cli;
pub(crate) mod editor;
pub(crate) mod export;
pub(crate) mod import;
#[cfg(not(target_os = "emscripten"))]
pub(crate) mod lsp;
pub(crate) mod reference;
