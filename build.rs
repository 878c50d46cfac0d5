//! Compiles the way into Luau, rebuilds when the embedded files change, and names the build for saves.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::{env, fs};

fn main() {
    let shim = "engine/script/vm/shim.cpp";
    cc::Build::new().cpp(true).std("c++17").file(shim).compile("tallow_luau");

    // A save's exact solver state can be read only by the same physics code on the same kind of machine.
    let physics = ["engine/systems/physics", "Cargo.lock"];
    let mut hasher = DefaultHasher::new();
    env::var("TARGET").unwrap_or_default().hash(&mut hasher);
    physics.iter().for_each(|path| hash_files(Path::new(path), &mut hasher));
    println!("cargo::rustc-env=TALLOW_BUILD={:016x}", hasher.finish());

    for path in ["scripts", "content/templates", shim].iter().chain(&physics) {
        println!("cargo::rerun-if-changed={path}");
    }
}

fn hash_files(path: &Path, hasher: &mut DefaultHasher) {
    let mut inner: Vec<_> = fs::read_dir(path).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    inner.sort();
    inner.iter().for_each(|path| hash_files(path, hasher));
    fs::read(path).unwrap_or_default().hash(hasher);
}
