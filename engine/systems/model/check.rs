//! What can be found wrong with models, and with the use that is made of them, before they are played.

use std::collections::BTreeSet;

use super::{Animation, Attach, Mesh, Model};
use crate::core::asset::{AssetType, Assets};
use crate::core::content::Parts;
use crate::core::data::{DataError, Diagnostic, Entity, Severity, Table};
use crate::core::state::State;
use crate::core::world::Component;

fn text<'a>(entity: &'a Table, component: &str, key: &str) -> Option<&'a str> {
    entity.get(component)?.get(key).as_text()
}

/// Says which model lacks a clip or a bone.
pub(super) fn error_in_model(model: &str, error: DataError) -> DataError {
    DataError::new(format!("in \"{model}\", {error}"))
}

/// Finds the clips and bones that the entities of a scene or prefab name, and their models or their parents' lack.
pub(super) fn check_names(parts: &mut Parts) -> Vec<(usize, DataError)> {
    for index in 0..parts.entities.len() {
        unknown_names(parts, index).into_iter().for_each(|error| parts.report(index, error));
    }
    Vec::new()
}

fn unknown_names(parts: &Parts, index: usize) -> Vec<DataError> {
    let entity = &parts.entities[index].1;
    let named = [(Animation::NAME, "clip"), (Animation::NAME, "mix"), (Attach::NAME, "bone")];
    let error = |(component, key): (&str, &str)| {
        let is_bone = component == Attach::NAME;
        let name = text(entity, component, key).filter(|name| !name.is_empty())?;
        let file = text(if is_bone { parts.parent(index)? } else { entity }, Mesh::NAME, "model")?;
        let model = parts.asset::<Model>(file)?;
        let error = if is_bone { model.node(name).err() } else { model.clip(name).err() }?;
        Some(error_in_model(file, error).at(key).at(component))
    };
    named.into_iter().filter_map(error).collect()
}

/// Finds the clips and bones that are named where there is no model to have them.
pub(super) fn check_missing_models(state: &State) -> Vec<(Entity, Severity, DataError)> {
    let world = &state.world;
    let lacks_model = |entity: Entity| {
        world.get::<Mesh>(entity).is_none_or(|mesh| mesh.model.is_none())
            && !is_prefab_root(state, entity)
            && !mentions(state, entity, "model")
    };
    let mut found = Vec::new();
    for (&entity, animation) in world.query::<(&Entity, &Animation)>().iter() {
        let named = [("clip", animation.clip.as_str()), ("mix", animation.mix.as_deref().unwrap_or_default())];
        if let Some((key, clip)) = named.into_iter().find(|(_, clip)| !clip.is_empty()).filter(|_| lacks_model(entity))
        {
            let message = format!("\"{clip}\" cannot play, since this entity has no `mesh` with a `model`");
            found.push((entity, Severity::Warning, DataError::new(message).at(key).at(Animation::NAME)));
        }
    }
    for (&entity, attach) in world.query::<(&Entity, &Attach)>().iter() {
        let cause = match world.parent(entity) {
            Some(parent) if lacks_model(parent) => format!("{} has no `mesh` with a `model`", world.describe(parent)),
            None if is_in_scene(state, entity) && !mentions(state, entity, "parent") => {
                "this entity has no `parent`".to_owned()
            }
            _ => continue,
        };
        let message = format!("there is no \"{}\" to attach to, since {cause}", attach.bone);
        found.push((entity, Severity::Warning, DataError::new(message).at("bone").at(Attach::NAME)));
    }
    found.sort_by_key(|(entity, ..)| *entity);
    found
}

/// The scene or prefab that wrote an entity, and the entity's path of names in it.
fn origin(state: &State, entity: Entity) -> Option<(&str, &str)> {
    state.world.copies.values().find_map(|copy| {
        let (key, _) = copy.members.iter().find(|(_, member)| **member == entity)?;
        Some((copy.source.as_str(), key.as_str()))
    })
}

/// A prefab's entity may have a parent outside it, which is not there when the prefab is placed alone.
fn is_in_scene(state: &State, entity: Entity) -> bool {
    origin(state, entity).is_some_and(|(source, _)| source.starts_with("scenes/"))
}

/// Whatever places a prefab may add keys to its root.
fn is_prefab_root(state: &State, entity: Entity) -> bool {
    origin(state, entity).is_some_and(|(_, key)| key.is_empty())
}

/// Whether a script of the entity has this word in it, and so may set the key of that name.
fn mentions(state: &State, entity: Entity, word: &str) -> bool {
    let keys = origin(state, entity).and_then(|(source, key)| state.library.blueprints.get(source)?.part(key));
    let behaviours = keys.and_then(|keys| keys.get("behaviours")?.as_table());
    let names = behaviours.into_iter().flat_map(|table| table.keys());
    names.flat_map(|name| ["lua", "luau"].map(|extension| format!("scripts/{name}.{extension}"))).any(|path| {
        state.assets.stack().versions(&path).any(|found| String::from_utf8_lossy(&found.file.bytes).contains(word))
    })
}

/// Warns of all that models' files hold to no effect. `entities` are those of every scene and prefab.
pub(super) fn check_models(assets: &Assets, entities: &[&Table]) {
    let bones: BTreeSet<&str> = entities.iter().filter_map(|entity| text(entity, Attach::NAME, "bone")).collect();
    for path in assets.names(&AssetType::of::<Model>()) {
        let Some((model, file)) = assets.named::<Model>(&path).zip(assets.stack().versions(&path).next_back()) else {
            continue;
        };
        let attached: BTreeSet<usize> = bones.iter().filter_map(|bone| model.node(bone).ok()).collect();
        let cameras = model.cameras.iter().filter(|(node, _)| !attached.contains(node)).map(|(node, _)| {
            let name = &model.nodes[*node].name;
            format!("its camera \"{name}\" is ignored until an entity with a `camera` has `attach.bone = \"{name}\"`")
        });
        for message in model.warnings.iter().cloned().chain(cameras) {
            assets.report(Diagnostic::warning(message).at(file.location(0)));
        }
    }
}
