//! Places each scene and prefab in a world of its own, where no script runs, for the errors that only show there.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::core::asset::{Asset, Assets};
use crate::core::content::{Library, Prefab, Scene};
use crate::core::data::{DataError, Diagnostic, Entity};
use crate::core::pack::Owner;
use crate::core::state::{Phase, Registry, State};

/// Reports what it finds to `assets`.
pub(crate) fn try_placing(registry: &Rc<Registry>, assets: &Rc<Assets>, library: &Rc<Library>) {
    for (source, (folder, name)) in library.blueprints.keys().filter_map(|key| Some((key, key.split_once('/')?))) {
        let mut state = State { assets: assets.clone(), library: library.clone(), ..State::new(registry) };
        library.components.values().for_each(|declaration| state.world.declare(declaration));
        let placed =
            if folder == Scene::FOLDER { state.change_scene(name) } else { state.spawn(&name.into()).map(drop) };
        // Of a scene, only the entity that is at fault is read.
        let document = |key: &str| match folder == Scene::FOLDER {
            true => {
                let scene = assets.named::<Scene>(name)?;
                let layers = scene.layers(&[]);
                let read = if layers.are_split() { layers.document(&[Owner::of_key(key)]) } else { layers.whole() };
                read.ok().map(Arc::new)
            }
            false => assets.named::<Prefab>(name).map(|prefab| prefab.0.clone()),
        };
        if let Err(error) = placed {
            document("").into_iter().for_each(|document| assets.report(document.blame(&error)));
        }
        state.run(Phase::Spawn);
        let members = state.world.copies.values().find(|copy| copy.source == *source).map(|copy| &copy.members);
        let keys = FxHashMap::from_iter(members.into_iter().flatten().map(|(key, entity)| (*entity, key.as_str())));
        for (entity, severity, error) in registry.world_checks.iter().flat_map(|check| check(&state)) {
            let (key, error) = locate(&state, &keys, entity, error);
            document(key).into_iter().for_each(|it| assets.report(Diagnostic { severity, ..it.blame(&error) }));
        }
    }
}

/// Puts an error under the keys that wrote the entity, or the tile map which spawned it, and gives that part's key.
fn locate<'a>(
    state: &State,
    keys: &FxHashMap<Entity, &'a str>,
    entity: Entity,
    error: DataError,
) -> (&'a str, DataError) {
    let key = state.world.lineage(entity).find_map(|it| keys.get(&it).copied()).unwrap_or_default();
    let path = Vec::from_iter(key.split_terminator('/').flat_map(|name| ["entities", name]).map(str::to_owned));
    (key, if keys.contains_key(&entity) { error } else { error.at(state.world.describe(entity)) }.under(&path))
}
