//! What can be found wrong with models, and with the use that is made of them, before they are played.

use std::collections::BTreeSet;

use super::{Animation, Attach, Mesh, Model};
use crate::core::asset::{AssetType, Assets};
use crate::core::content::Parts;
use crate::core::data::{DataError, Diagnostic, Table};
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
