//! What Lua can ask of an entity's model, and change in it.

use super::parts::{PartLook, part_names};
use super::{Mesh, model_of};
use crate::core::data::{Data, DataError, Entity, Record, Value};
use crate::core::state::{Api, State};

pub(super) fn bind(api: &mut Api) {
    api.method(
        "model_bones",
        "The names of its model's bones and other nodes, parents first.",
        [],
        |state, entity, ()| Ok(model_of(state, entity)?.node_names().map(str::to_owned).collect::<Vec<_>>()),
    );
    api.method("model_parts", "The names of the parts that its model is drawn in.", [], |state, entity, ()| {
        Ok(part_names(&*model_of(state, entity)?))
    });
    api.method("model_morphs", "The names of its model's morph targets.", [], |state, entity, ()| {
        Ok(model_of(state, entity)?.distinct_morphs().into_iter().map(str::to_owned).collect::<Vec<_>>())
    });
    api.method(
        "set_part",
        "Changes the given keys of one of `mesh.parts`. With nil, the part is as the model has it.",
        ["part", "look"],
        |state, entity, (part, look): (String, Option<PartLook>)| {
            model_of(state, entity)?.part(&part)?;
            edit_mesh(state, entity, |mesh| {
                let old = mesh.parts.extract_if(.., |name, _| name.eq_ignore_ascii_case(&part)).last();
                mesh.parts.extend(look.map(|look| (part, look.over(&old.unwrap_or_default().1))));
            })
        },
    );
    api.method(
        "set_morph",
        "Sets one of `mesh.morphs`. With nil, the file or a clip gives the weight again.",
        ["morph", "weight"],
        |state, entity, (morph, weight): (String, Option<f32>)| {
            model_of(state, entity)?.morph(&morph)?;
            edit_mesh(state, entity, |mesh| {
                mesh.morphs.retain(|name, _| !name.eq_ignore_ascii_case(&morph));
                mesh.morphs.extend(weight.map(|weight| (morph, weight)));
            })
        },
    );
}

/// What a script reads for a morph target that has not been set: its weight in the file.
pub(super) fn resting_morph(state: &State, entity: Entity, name: &str) -> Option<Value> {
    let model = model_of(state, entity).ok()?;
    let index = model.morph_names.iter().position(|known| known == name)?;
    Some(model.local_rest.weights[index].to_value())
}

fn edit_mesh(state: &mut State, entity: Entity, edit: impl FnOnce(&mut Mesh)) -> Result<(), DataError> {
    let mut mesh = state.world.get::<Mesh>(entity).map_or_else(Mesh::default, |mesh| Mesh::clone(&mesh));
    edit(&mut mesh);
    mesh.verify().map(|()| state.world.insert(entity, mesh))
}
