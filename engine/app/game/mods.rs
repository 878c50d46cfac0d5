//! The installed mods, and which of them the player's settings leave in play.

use std::collections::BTreeMap;

use crate::core::asset::Assets;
use crate::core::data::{Data, Diagnostic, Location, Value, shorten};
use crate::core::pack::{Document, Found, LeftOut, Manifest, Sources};

/// How many of a mod's errors are listed.
const MAX_ERRORS: usize = 20;
/// The longest texts in the list, in bytes. A widget holds any of them, whatever a mod has written.
const NAME_BYTES: usize = 200;
const ERROR_BYTES: usize = 400;
const DESCRIPTION_BYTES: usize = 2000;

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
pub(super) fn list(installed: &Sources, switches: &BTreeMap<String, bool>, running: &Assets) -> Value {
    let (stack, diagnostics) = (running.stack(), running.diagnostics(0));
    let describe = |Installed { place, manifest, is_on, lacks }| {
        let is_missing = is_on && !stack.packs().iter().any(|pack| pack.place == place);
        let reason = match lacks.map(LeftOut::Needs).or_else(|| stack.left_out.get(&place).cloned()) {
            Some(LeftOut::Needs(other)) => Some(("needs", format!("needs {other}"), Some(other))),
            Some(LeftOut::NeedsOtherVersion(other)) => {
                Some(("version", format!("needs another version of {other}"), Some(other)))
            }
            Some(LeftOut::Conflicts(other)) => Some(("conflict", format!("conflicts with {other}"), Some(other))),
            None => is_missing.then(|| ("broken", "did not load".to_owned(), None)),
        };
        let errors = errors_of(&diagnostics, &[&manifest.name, &place]);
        let (reason, problem, other) =
            reason.map(|(it, text, other)| (Some(it), Some(text), other)).unwrap_or_default();
        Value::table([
            ("name", manifest.name.to_value()),
            ("title", short(manifest.title.unwrap_or(manifest.name), NAME_BYTES)),
            ("version", short(manifest.version.to_string(), NAME_BYTES)),
            ("author", short(manifest.author, NAME_BYTES)),
            ("description", short(manifest.description, DESCRIPTION_BYTES)),
            ("on", is_on.to_value()),
            ("problem", problem.to_value()),
            ("reason", reason.map(str::to_owned).to_value()),
            ("other", other.map(|other| short(other, NAME_BYTES)).unwrap_or_default()),
            ("errors", errors),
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

/// A pack whose manifest does not load is known by its place, and any other by its name.
fn errors_of(diagnostics: &[Diagnostic], names: &[&String]) -> Value {
    let errors = diagnostics.iter().filter(|it| it.is_error()).filter_map(|error| {
        let Location { file, line, .. } = error.location.as_deref().filter(|at| names.contains(&&at.pack))?;
        let line = if *line > 0 { format!(":{line}") } else { String::new() };
        Some(short(format!("{file}{line}: {}", error.message), ERROR_BYTES))
    });
    Value::List(errors.take(MAX_ERRORS).collect())
}

fn short(mut text: String, bytes: usize) -> Value {
    shorten(&mut text, bytes);
    Value::Text(text)
}
