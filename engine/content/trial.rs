//! Places each scene and prefab in a world of its own, where no script runs, for the faults that only show there.

use std::rc::Rc;

use super::{Library, Prefab, Scene};
use crate::asset::Assets;
use crate::data::{Entity, Invalid, Problem, Severity};
use crate::pack::Document;
use crate::simulation::State;
use crate::{physics, sprite};

/// Reports what it finds to `assets`.
pub(crate) fn try_placing(assets: &Rc<Assets>, library: &Rc<Library>) {
    for (source, (folder, name)) in library.blueprints.keys().filter_map(|key| Some((key, key.split_once('/')?))) {
        let mut state = State { assets: assets.clone(), library: library.clone(), ..State::default() };
        library.components.values().for_each(|declaration| state.world.declare(declaration));
        let (placed, document) = match folder {
            "scenes" => (state.change_scene(name), assets.named::<Scene>(name).map(|scene| scene.0.clone())),
            _ => (state.spawn(&name.into()).map(drop), assets.named::<Prefab>(name).map(|prefab| prefab.0.clone())),
        };
        let Some(document) = document else { continue };
        if let Err(fault) = placed {
            assets.report(document.blame(&fault));
        }
        sprite::lay_out_maps(&mut state);
        for (entity, fault) in physics::faults(&state) {
            // A script may yet give a joint its bodies.
            let is_certain = fault.path.first().is_none_or(|key| key != "joint");
            let severity = if is_certain { Severity::Error } else { Severity::Warning };
            assets.report(Problem { severity, ..blame(&state, source, &document, entity, fault) });
        }
    }
}

/// At the line that wrote the entity, or that wrote the tile map which spawned it.
fn blame(state: &State, source: &str, document: &Document, entity: Entity, fault: Invalid) -> Problem {
    let members = state.world.copies.values().find(|copy| copy.source == source).map(|copy| &copy.members);
    let member = |entity| members?.iter().find(|(_, member)| **member == entity);
    let written = state.world.lineage(entity).find_map(member);
    let names = written.into_iter().flat_map(|(key, _)| key.split_terminator('/'));
    let path: Vec<String> = names.flat_map(|name| ["entities", name]).map(str::to_owned).collect();
    let is_own = written.is_some_and(|(_, member)| *member == entity);
    document.blame(&if is_own { fault } else { fault.at(state.world.describe(entity)) }.under(&path))
}
