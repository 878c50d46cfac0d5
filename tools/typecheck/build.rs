//! Compiles `check.cpp` against the Luau that the crate `luau-analyze` builds.

use std::path::Path;
use std::process::Command;

fn main() {
    // That crate does not say where its headers are, so Cargo is asked for the folder of its manifest.
    let cargo = std::env::var("CARGO").expect("Cargo sets this");
    let output = Command::new(cargo).args(["metadata", "--locked", "--format-version", "1"]).output();
    let metadata = String::from_utf8(output.expect("Cargo runs").stdout).expect("the metadata is JSON");
    let mut manifests = metadata.split("\"manifest_path\":\"").skip(1).filter_map(|rest| rest.split('"').next());
    let manifest = manifests.find(|path| path.contains("luau-analyze")).expect("luau-analyze is a dependency");
    let luau = Path::new(manifest).with_file_name("luau");
    let headers = ["Analysis", "Ast", "Common", "Config", "VM"].map(|part| luau.join(part).join("include"));
    cc::Build::new().cpp(true).std("c++17").warnings(false).includes(headers).file("check.cpp").compile("check");
    println!("cargo::rerun-if-changed=check.cpp");
}
