//! Places each scene and prefab in a world of its own, where no script runs, for the errors that only show there.

use std::rc::Rc;

use crate::core::asset::Assets;
use crate::core::content::{Library, Prefab, Scene};
use crate::core::data::{DataError, Diagnostic, Entity};
use crate::core::pack::Document;
use crate::core::state::{Phase, Registry, State};

/// Reports what it finds to `assets`.
pub(crate) fn try_placing(registry: &Rc<Registry>, assets: &Rc<Assets>, library: &Rc<Library>) {
    for (source, (folder, name)) in library.blueprints.keys().filter_map(|key| Some((key, key.split_once('/')?))) {
        let mut state = State { assets: assets.clone(), library: library.clone(), ..State::new(registry) };
        library.components.values().for_each(|declaration| state.world.declare(declaration));
        let (placed, document) = match folder {
            "scenes" => (state.change_scene(name), assets.named::<Scene>(name).map(|scene| scene.0.clone())),
            _ => (state.spawn(&name.into()).map(drop), assets.named::<Prefab>(name).map(|prefab| prefab.0.clone())),
        };
        let Some(document) = document else { continue };
        if let Err(error) = placed {
            assets.report(document.blame(&error));
        }
        state.run(Phase::Spawn);
        for (entity, severity, error) in registry.world_checks.iter().flat_map(|check| check(&state)) {
            assets.report(Diagnostic { severity, ..blame(&state, source, &document, entity, error) });
        }
    }
}

/// At the line that wrote the entity, or that wrote the tile map which spawned it.
fn blame(state: &State, source: &str, document: &Document, entity: Entity, error: DataError) -> Diagnostic {
    let members = state.world.copies.values().find(|copy| copy.source == source).map(|copy| &copy.members);
    let member = |entity| members?.iter().find(|(_, member)| **member == entity);
    let written = state.world.lineage(entity).find_map(member);
    let names = written.into_iter().flat_map(|(key, _)| key.split_terminator('/'));
    let path: Vec<String> = names.flat_map(|name| ["entities", name]).map(str::to_owned).collect();
    let is_own = written.is_some_and(|(_, member)| *member == entity);
    document.blame(&if is_own { error } else { error.at(state.world.describe(entity)) }.under(&path))
}
