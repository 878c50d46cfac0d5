//! The `tallow` program: the standard systems, with the showcase built in.

use std::process::ExitCode;

use include_dir::{Dir, include_dir};
use tallow::internal::pack::BuiltInGame;
use tallow::{Allocator, Registry};

#[global_allocator]
static ALLOCATOR: Allocator = Allocator;

// Cargo sees an edit or a removal in here, but not a file that is only added: that gets in with the next edit. A
// program that runs from its checkout reads the folder itself.
static SHOWCASE: Dir = include_dir!("$CARGO_MANIFEST_DIR/content/showcase");

fn main() -> ExitCode {
    let showcase = BuiltInGame { folder: "content/showcase", embedded: &SHOWCASE };
    // A browser would only download it.
    tallow::internal::main_with_game(Registry::standard(), Some(showcase).filter(|_| !cfg!(target_os = "emscripten")))
}
