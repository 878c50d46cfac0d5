//! Finds the program that an export ships.

use std::env;
use std::path::PathBuf;

/// Every build has this among its bytes, which is how one for another system is checked without running it.
pub const STAMP: &str = concat!("Tallow runtime ", env!("CARGO_PKG_VERSION"), "+", env!("TALLOW_SOURCE"));
const HAS_GAMEPADS: bool = cfg!(any(feature = "gamepad", not(target_os = "linux")));

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub(crate) enum Target {
    Linux,
    Windows,
    Web,
    Macos,
}

impl Target {
    pub(super) const OWN: Target = cfg_select! {
        windows => Target::Windows,
        target_os = "macos" => Target::Macos,
        _ => Target::Linux,
    };
}

pub(super) fn find(named: Option<Target>, is_standard: bool) -> Result<PathBuf, String> {
    let target = named.unwrap_or(Target::OWN);
    let own = || env::current_exe().map_err(|error| format!("cannot find this program's file: {error}"));
    if target == Target::OWN && HAS_GAMEPADS {
        return own();
    }
    let advice = "this game has Rust of its own, so build it for that system and name that build with --program";
    match if is_standard { built(target) } else { Err(advice.to_owned()) } {
        Err(_) if named.is_none() => {
            eprintln!(
                "warning: this build has no gamepads, so the export has none; `--target linux` says how to get them"
            );
            own()
        }
        found => found,
    }
}

/// What `tools/runtimes` has built.
fn built(target: Target) -> Result<PathBuf, String> {
    let (system, program, stamped) = match target {
        Target::Linux => ("linux", "tallow", "tallow"),
        Target::Windows => ("windows", "tallow.exe", "tallow.exe"),
        Target::Web => ("web", "tallow.js", "tallow.wasm"),
        Target::Macos => return Err("a game for macOS is exported on a Mac".to_owned()),
    };
    let usual = || dirs::data_dir().unwrap_or_default().join("tallow-runtimes");
    let folder =
        env::var_os("TALLOW_RUNTIMES").filter(|it| !it.is_empty()).map_or_else(usual, PathBuf::from).join(system);
    let fault = match std::fs::read(folder.join(stamped)) {
        Ok(bytes) if bytes.windows(STAMP.len()).any(|it| it == STAMP.as_bytes()) => return Ok(folder.join(program)),
        Ok(_) => format!("the {system} runtime in {} is of another version of Tallow", folder.display()),
        Err(_) => format!("there is no {system} runtime in {}", folder.display()),
    };
    Err(format!(
        "{fault}; to build it, run this in the source that this program was built from:\n    tools/runtimes {system}"
    ))
}
