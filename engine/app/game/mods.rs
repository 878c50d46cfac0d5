//! The installed mods, and which of them the player's settings leave in play.

use std::collections::BTreeMap;

use crate::core::data::{Data, Value};
use crate::core::pack::{Document, Found, Manifest, Sources, Stack};

/// The manifest of the pack at `place`, if it has a good one.
pub(super) fn manifest(sources: &Sources, place: &str) -> Option<Manifest> {
    let file = sources.0.get(place)?.get("pack.toml")?;
    Manifest::from_value(&Document::parse(Found { pack: place, file }).ok()?.value).ok()
}

struct Installed {
    place: String,
    manifest: Manifest,
    is_on: bool,
    /// The mod that keeps this one out of play, by being out of play itself.
    lacks: Option<String>,
}

impl Installed {
    fn is_left_out(&self) -> bool {
        !self.is_on || self.lacks.is_some()
    }
}

/// One with a broken manifest goes by its file's name, so that it too can be turned off.
fn describe_installed(installed: &Sources, switches: &BTreeMap<String, bool>) -> Vec<Installed> {
    let describe = |place: &String| {
        let name = place.strip_prefix("mods/")?.to_owned();
        let manifest = manifest(installed, place).unwrap_or_else(|| Manifest { name, ..Manifest::default() });
        let is_on = switches.get(&manifest.name.to_lowercase()) != Some(&false);
        Some(Installed { place: place.clone(), manifest, is_on, lacks: None })
    };
    let mut mods: Vec<Installed> = installed.0.keys().filter_map(describe).collect();
    let mut away: Vec<String> = mods.iter().filter(|it| !it.is_on).map(|it| it.manifest.name.clone()).collect();
    while let Some(name) = away.pop() {
        for other in mods.iter_mut().filter(|other| !other.is_left_out()) {
            if other.manifest.depends.keys().any(|needed| needed.to_lowercase() == name.to_lowercase()) {
                other.lacks = Some(name.clone());
                away.push(other.manifest.name.clone());
            }
        }
    }
    mods
}

/// Without the mods that are off, and those that depend on them.
pub(super) fn in_play(installed: &Sources, switches: &BTreeMap<String, bool>) -> Sources {
    let mut sources = installed.clone();
    if switches.values().any(|is_on| !is_on) {
        describe_installed(installed, switches)
            .iter()
            .filter(|it| it.is_left_out())
            .for_each(|it| _ = sources.0.remove(&it.place));
    }
    sources
}

/// The data of the signal "mods_listed".
pub(super) fn list(installed: &Sources, switches: &BTreeMap<String, bool>, running: &Stack) -> Value {
    let describe = |Installed { place, manifest, is_on, lacks }| {
        let is_missing = is_on && !running.packs().iter().any(|pack| pack.place == place);
        let diagnostic = match lacks {
            Some(name) => Some(format!("needs {name}")),
            None => is_missing.then(|| "did not load".to_owned()),
        };
        Value::table([
            ("name", manifest.name.to_value()),
            ("title", manifest.title.unwrap_or(manifest.name).to_value()),
            ("version", manifest.version.to_value()),
            ("description", manifest.description.to_value()),
            ("on", is_on.to_value()),
            ("problem", diagnostic.to_value()),
        ])
    };
    let mut mods = describe_installed(installed, switches);
    let versions: Vec<_> =
        mods.iter().map(|it| (it.manifest.name.to_lowercase(), it.manifest.version.clone())).collect();
    // Of several versions of a mod, only the newest is ever in play.
    mods.retain(|Installed { manifest, .. }| {
        !versions.iter().any(|(name, version)| *name == manifest.name.to_lowercase() && *version > manifest.version)
    });
    Value::List(mods.into_iter().map(describe).collect())
}
