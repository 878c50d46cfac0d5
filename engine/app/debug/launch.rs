//! The arguments of a `launch` request.

use std::path::PathBuf;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

/// Editors add keys of their own, so those that are not known here are passed over.
pub(crate) struct Launch {
    pub pack: Option<PathBuf>,
    pub mods: Vec<PathBuf>,
    pub headless: bool,
    pub scene: Option<String>,
    pub seed: Option<u64>,
    pub load: Option<String>,
    pub saves: Option<PathBuf>,
    /// An error report, or any other replay, to play first.
    pub report: Option<PathBuf>,
    pub(super) stops_on_entry: bool,
    /// The game is only to be run.
    pub(super) is_plain: bool,
}

impl Launch {
    pub(super) fn read(arguments: &Value) -> Result<Launch, String> {
        fn get<T: DeserializeOwned + Default>(arguments: &Value, key: &str) -> Result<T, String> {
            let value = Option::<T>::deserialize(&arguments[key]);
            value.map(Option::unwrap_or_default).map_err(|error| format!("launch: \"{key}\": {error}"))
        }
        let launch = Launch {
            pack: get(arguments, "pack")?,
            mods: get(arguments, "mods")?,
            headless: get(arguments, "headless")?,
            scene: get(arguments, "scene")?,
            seed: get(arguments, "seed")?,
            load: get(arguments, "load")?,
            saves: get(arguments, "saves")?,
            report: get(arguments, "report")?,
            stops_on_entry: get(arguments, "stopOnEntry")?,
            is_plain: get(arguments, "noDebug")?,
        };
        let starts = [launch.scene.is_some(), launch.load.is_some(), launch.report.is_some()];
        match starts.into_iter().filter(|is_given| *is_given).count() {
            0 | 1 => Ok(launch),
            _ => Err("launch: give only one of \"scene\", \"load\" and \"report\"".to_owned()),
        }
    }
}
