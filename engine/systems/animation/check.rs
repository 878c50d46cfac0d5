//! What can be found wrong with models, and with the use that is made of them, before they are played.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::Animation;
use super::attach::Attach;
use super::ik::limb;
use super::rig::{Rig, rig_of};
use crate::core::asset::{AssetType, Assets};
use crate::core::content::Parts;
use crate::core::data::{Data, DataError, Diagnostic, Entity, Severity, Table, Value};
use crate::core::state::State;
use crate::core::world::Component;
use crate::systems::model::names::error_in_model;
use crate::systems::model::{Mesh, Model};

fn text<'a>(entity: &'a Table, component: &str, key: &str) -> Option<&'a str> {
    entity.get(component)?.get(key).as_text()
}

/// Finds the clips and bones that the entities of a scene or prefab name, and their models or their parents' lack.
pub(super) fn check_names(parts: &mut Parts) -> Vec<(usize, DataError)> {
    for index in 0..parts.entities.len() {
        unknown_names(parts, index).into_iter().for_each(|error| parts.report(index, error));
    }
    Vec::new()
}

fn unknown_names(parts: &Parts, index: usize) -> Vec<DataError> {
    fn model_in<'a>(parts: &Parts, entity: &'a Table) -> Option<(&'a str, Arc<Model>)> {
        let file = text(entity, Mesh::NAME, "model")?;
        Some((file, parts.asset(file)?))
    }
    let (entity, mut errors) = (&parts.entities[index].1, Vec::new());
    if let Some(bone) = text(entity, Attach::NAME, "bone").filter(|bone| !bone.is_empty())
        && let Some(parent) = parts.parent(index)
        && let Some((file, model)) = model_in(parts, &parent)
    {
        errors.extend(model.node(bone).err().map(|error| error_in_model(file, error).at("bone").at(Attach::NAME)));
    }
    if let Some(animation) = entity.get(Animation::NAME)
        && let Some((file, model)) = model_in(parts, entity)
    {
        let unknown = unknown_clips(parts, animation, &model).into_iter().chain(unknown_bones(animation, &model));
        errors.extend(unknown.map(|error| error_in_model(file, error).at(Animation::NAME)));
    }
    errors
}

fn unknown_clips(parts: &Parts, animation: &Value, model: &Arc<Model>) -> Vec<DataError> {
    let unknown = |key: &str| {
        let name = animation.get(key).as_text().filter(|name| !name.is_empty() && model.clip(name).is_err())?;
        // A file that does not load has its own error, and may have the clip.
        let animator = match animation.get("animator").as_text() {
            Some(name) => Some(parts.asset(name)?),
            None => None,
        };
        let libraries = Vec::<String>::from_value(animation.get("clips_from")).unwrap_or_default();
        let libraries = libraries.iter().map(|name| Some((name.as_str(), parts.asset(name)?)));
        let rig = Rig::new("", model.clone(), libraries.collect::<Option<_>>()?, animator);
        rig.find_clip(name).err().map(|error| error.at(key))
    };
    ["clip", "mix"].into_iter().filter_map(unknown).collect()
}

fn unknown_bones(animation: &Value, model: &Model) -> Vec<DataError> {
    let mut errors = Vec::new();
    for key in ["look_at", "ik"] {
        for (name, entry) in animation.get(key).as_table().into_iter().flatten() {
            let bones = [entry.get("bone").as_text().or(Some(name)), entry.get("target_bone").as_text()];
            let unknown = bones.into_iter().flatten().find_map(|bone| model.node(bone).err());
            let too_short = || bones[0].filter(|_| key == "ik").and_then(|bone| limb(model, bone).err());
            errors.extend(unknown.or_else(too_short).map(|error| error.at(name).at(key)));
        }
    }
    errors
}

/// Matches each animator with the models that use it, which reports what they lack, and finds unknown parameters.
pub(super) fn check_rigs(state: &State) -> Vec<(Entity, Severity, DataError)> {
    let mut found = Vec::new();
    for (&entity, mesh, animation) in state.world.query::<(&Entity, &Mesh, &Animation)>().iter() {
        let animator = rig_of(state, mesh, animation).and_then(|rig| rig.animator.clone());
        let error = animator.and_then(|animator| animator.check_parameters(animation).err());
        found.extend(error.map(|error| (entity, Severity::Error, error.at(Animation::NAME))));
    }
    found.sort_by_key(|(entity, ..)| *entity);
    found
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
        let named = [
            ("clip", animation.clip.as_str()),
            ("mix", animation.mix.as_deref().unwrap_or_default()),
            ("animator", animation.animator.as_ref().map_or("", |animator| animator.name())),
        ];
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
    let keys = keys.map(|part| part.values());
    let behaviours = keys.as_ref().and_then(|keys| keys.get("behaviours")?.as_table());
    let names = behaviours.into_iter().flat_map(|table| table.keys());
    names.flat_map(|name| ["lua", "luau"].map(|extension| format!("scripts/{name}.{extension}"))).any(|path| {
        state.assets.stack().versions(&path).any(|found| found.text().is_ok_and(|text| text.contains(word)))
    })
}

/// Warns of all that models' files hold to no effect. `entities` are those of every scene and prefab.
pub(super) fn check_models(assets: &Assets, entities: &mut dyn Iterator<Item = Table>) {
    let bones = BTreeSet::from_iter(entities.filter_map(|it| text(&it, Attach::NAME, "bone").map(str::to_owned)));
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
