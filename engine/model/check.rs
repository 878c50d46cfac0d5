//! What can be found wrong with models, and with the use that is made of them, before they are played.

use std::collections::BTreeSet;

use super::{Animation, Attach, Mesh, Model};
use crate::asset::{AssetType, Assets};
use crate::data::{Invalid, Problem, Table};
use crate::world::Component;

fn text<'a>(entity: &'a Table, component: &str, key: &str) -> Option<&'a str> {
    entity.get(component)?.get(key).as_text()
}

/// Says which model lacks a clip or a bone.
pub(super) fn lacking(model: &str, fault: Invalid) -> Invalid {
    Invalid::new(format!("in \"{model}\", {fault}"))
}

/// Finds the clips and the bone that an entity of a scene or prefab names, and its model or its parent's lacks.
pub(crate) fn check_names(entity: &Table, parent: Option<&Table>, assets: &Assets) -> Vec<Invalid> {
    let named = [(Animation::NAME, "clip"), (Animation::NAME, "mix"), (Attach::NAME, "bone")];
    let fault = |(component, key): (&str, &str)| {
        let is_bone = component == Attach::NAME;
        let name = text(entity, component, key).filter(|name| !name.is_empty())?;
        let file = text(if is_bone { parent? } else { entity }, Mesh::NAME, "model")?;
        // A model that is missing is reported at the line that names it.
        assets.find(&AssetType::of::<Model>(), file).ok()?;
        let model = assets.named::<Model>(file)?;
        let fault = if is_bone { model.node(name).err() } else { model.clip(name).err() }?;
        Some(lacking(file, fault).at(key).at(component))
    };
    named.into_iter().filter_map(fault).collect()
}

/// Warns of all that models' files hold to no effect. `entities` are those of every scene and prefab.
pub(crate) fn check_models<'a>(assets: &Assets, entities: impl Iterator<Item = &'a Table>) {
    let bones: BTreeSet<&str> = entities.filter_map(|entity| text(entity, Attach::NAME, "bone")).collect();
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
            assets.report(Problem::warning(message).at(file.location(0)));
        }
    }
}
