//! Compiles the way into Luau, rebuilds when the embedded files change, and names the build for saves and exports.

use std::fs;
use std::hash::{DefaultHasher, Hasher};
use std::path::Path;

fn main() {
    let mut shim = cc::Build::new();
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|system| system == "emscripten") {
        // Luau's errors pass through it.
        shim.flag("-fexceptions").flag("-fwasm-exceptions");
    }
    shim.cpp(true).std("c++17").file("engine/script/vm/shim.cpp").compile("tallow_luau");

    // A save's exact solver state can be read only by the same physics code, on whatever system.
    println!("cargo::rustc-env=TALLOW_BUILD={:016x}", hash(&["engine/systems/physics", "Cargo.lock"]));
    // An export ships only a runtime that was built from the same source as the program that checked the game.
    println!("cargo::rustc-env=TALLOW_SOURCE={:016x}", hash(&["engine", "scripts"]));

    for path in ["engine", "scripts", "content/templates", "Cargo.lock"] {
        println!("cargo::rerun-if-changed={path}");
    }
}

fn hash(paths: &[&str]) -> u64 {
    let mut hasher = DefaultHasher::new();
    paths.iter().for_each(|path| hash_files(Path::new(path), &mut hasher));
    hasher.finish()
}

/// Git on Windows may change the line endings.
fn hash_files(path: &Path, hasher: &mut DefaultHasher) {
    let mut inner: Vec<_> = fs::read_dir(path).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    inner.retain(|path| !path.file_name().unwrap_or_default().to_string_lossy().starts_with('.'));
    inner.sort();
    inner.iter().for_each(|path| hash_files(path, hasher));
    fs::read(path).unwrap_or_default().split(|byte| *byte == b'\r').for_each(|line| hasher.write(line));
}
