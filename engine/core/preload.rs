//! What scripts have asked to have in memory before it is needed, and how far they have been told that it is. The
//! loading itself goes on outside the simulation, and its progress comes in with a [`Tick`].

use std::collections::BTreeMap;

use indexmap::IndexSet;

use crate::core::asset::{Asset, AssetType, Named};
use crate::core::content::{Blueprint, Prefab, Scene};
use crate::core::data::{Data, DataError, Digest, Kind, Table, Value};
use crate::core::state::{Registry, SavedSystem, State, SystemState, Tick};
use crate::record;

const MAX_NAMES: usize = 4096;
/// The key of the entry among a [`Tick`]'s settings that has each pack's progress.
const PROGRESS: &str = "preloaded";

record! {
    pub(crate) struct Preload {
        names: Vec<String> = Vec::new(),
        /// From 0 to 1. It never falls.
        progress: f64 = 0.0,
    }
}

/// By the mod that asked, or "" for the game.
#[derive(Default)]
pub(crate) struct Preloads(pub BTreeMap<String, Preload>);

impl SystemState for Preloads {
    const NAME: &'static str = "preloads";

    fn save(&self) -> Value {
        self.0.to_value()
    }

    fn restore(state: &mut State, saved: &SavedSystem) -> Result<(), DataError> {
        let preloads = BTreeMap::<String, Preload>::from_value(saved.data)?;
        preloads.values().try_for_each(|preload| check_length(&preload.names))?;
        state.systems.get_mut::<Preloads>().0 = preloads;
        Ok(())
    }

    /// Progress changes the hash only through what a script does with it.
    fn hash(&self, digest: Digest) -> Digest {
        digest
    }
}

/// The entry of a tick's settings that tells a pack of its progress.
pub(crate) fn message(pack: &str, progress: f64) -> Value {
    Value::table([(PROGRESS, Value::table([(pack, Value::Number(progress))]))])
}

impl Preload {
    /// What the progress of this pack's preload is in that tick.
    pub(crate) fn progress_in(&self, pack: &str, tick: &Tick) -> f64 {
        let told = tick.settings.iter().flat_map(|entry| f64::from_value(entry.get(PROGRESS).get(pack)));
        told.fold(self.progress, f64::max).min(1.0)
    }
}

pub(crate) fn register(registry: &mut Registry) {
    registry.add_custom_state::<Preloads>();
    registry.add_input_step(|state, tick| {
        for (pack, preload) in &mut state.systems.get_mut::<Preloads>().0 {
            preload.progress = preload.progress_in(pack, tick);
        }
    });
    let api = registry.api();
    let doc = "Loads files in the background, and keeps them in memory until the pack's next call. \
        \"scenes/cave\" and \"prefabs/bat\" stand for the assets that their components name.";
    api.function("game.preload", doc, ["paths"], |state, (names,): (Vec<String>,)| preload(state, names))
        .needs_caller = true;
    let doc = "How much of the pack's last `game.preload` has loaded, from 0 to 1.";
    api.property("game.preload_progress", doc, |state| {
        let own = state.systems.get::<Preloads>().0.get(state.calling_mod.as_deref().unwrap_or_default());
        own.map_or(1.0, |preload| preload.progress)
    })
    .needs_caller = true;
}

fn check_length(names: &[String]) -> Result<(), DataError> {
    match names.len() > MAX_NAMES {
        true => Err(DataError::new(format!("may have {MAX_NAMES} items; this has {}", names.len()))),
        false => Ok(()),
    }
}

fn preload(state: &mut State, names: Vec<String>) -> Result<(), DataError> {
    check_length(&names).map_err(|error| error.at("paths"))?;
    if let Some(name) = names.iter().find(|name| state.types_with(name).is_empty()) {
        let paths = state.assets.stack().paths().into_iter();
        let assets = paths.filter(|path| state.assets.types().iter().any(|of| of.name_of(path).is_some()));
        return Err(DataError::unknown("asset", name, assets.map(|path| path.trim_end_matches(".toml"))).at("paths"));
    }
    let pack = state.calling_mod.as_deref().unwrap_or_default().to_owned();
    let preloads = &mut state.systems.get_mut::<Preloads>().0;
    _ = if names.is_empty() { preloads.remove(&pack) } else { preloads.insert(pack, Preload { names, progress: 0.0 }) };
    Ok(())
}

impl State {
    /// The types that have an asset of this name. One whose extensions others share counts only if no other does.
    fn types_with(&self, name: &str) -> Vec<&AssetType> {
        let types = self.assets.types().iter().filter(|of| self.assets.has(of, name));
        let (generic, own): (Vec<_>, Vec<_>) = types.partition(|of| of.is_generic);
        if own.is_empty() { generic } else { own }
    }

    /// The assets that the names of a preload stand for.
    pub(crate) fn assets_to_preload(&self, names: &[String]) -> Vec<Named> {
        let named = names.iter().flat_map(|name| self.types_with(name).into_iter().map(|of| (of.kind, name.clone())));
        self.with_contents(named.collect())
    }

    /// Begins to decode a scene's assets on other threads, in a game that does so.
    pub(crate) fn read_ahead(&self, scene: &Blueprint) {
        self.assets.read_ahead(|| self.with_contents(self.assets_of(scene).collect()));
    }

    /// Puts what each scene and prefab names in its place. A scene that one of those names is left out.
    fn with_contents(&self, mut named: IndexSet<Named>) -> Vec<Named> {
        let mut next = 0;
        while let Some((kind, name)) = named.get_index(next) {
            let blueprint = match *kind {
                Scene::KIND => self.library.blueprint::<Scene>(&self.assets, name).ok(),
                Prefab::KIND => self.library.blueprint::<Prefab>(&self.assets, name).ok(),
                _ => None,
            };
            named.extend(blueprint.iter().flat_map(|(_, blueprint)| self.assets_of(blueprint)));
            next += 1;
        }
        named.into_iter().filter(|(kind, _)| ![Scene::KIND, Prefab::KIND].contains(kind)).collect()
    }

    fn assets_of(&self, blueprint: &Blueprint) -> impl Iterator<Item = Named> + use<> {
        let mut named = IndexSet::new();
        for values in blueprint.parts().map(|part| part.values()) {
            let of_part = self.assets_of_part(&values).into_iter().filter(|(kind, _)| *kind != Scene::KIND);
            named.extend(of_part.map(|(kind, name)| (kind, name.to_owned())));
        }
        named.into_iter()
    }

    /// The kind and name of each asset in an entity's components.
    pub(crate) fn assets_of_part<'a>(&self, values: &'a Table) -> Vec<(&'static str, &'a str)> {
        let mut named = Vec::new();
        for (component, value) in values {
            self.library.native.named(component).inspect(|of| named_assets(&of.kind, value, &mut named));
        }
        named
    }
}

/// Adds the kind and name of each asset in a value.
fn named_assets<'a>(kind: &Kind, value: &'a Value, found: &mut Vec<(&'static str, &'a str)>) {
    match (kind, value) {
        (Kind::Asset(kind), Value::Text(name)) => found.push((kind, name)),
        (Kind::Optional(inner), _) => named_assets(inner, value, found),
        (Kind::List(inner, _), Value::List(items)) => items.iter().for_each(|item| named_assets(inner, item, found)),
        (_, Value::Table(table)) => {
            for (key, item) in table {
                kind.entry(key).inspect(|inner| named_assets(inner, item, found));
            }
        }
        _ => {}
    }
}
