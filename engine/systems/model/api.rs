//! What Lua can ask of an entity's model.

use std::collections::BTreeMap;

use glam::Vec3;

use crate::core::state::Api;
use crate::systems::model::{model_of, node_matrices};

pub(super) fn bind(api: &mut Api) {
    api.method(
        "model_clips",
        "The seconds that each clip of the entity's model lasts, by name.",
        [],
        |state, entity, ()| {
            let model = model_of(state, entity)?;
            Ok(model.clip_lengths().map(|(name, length)| (name.to_owned(), length)).collect::<BTreeMap<_, _>>())
        },
    );
    api.method(
        "model_bones",
        "The names of its model's bones and other nodes, parents first.",
        [],
        |state, entity, ()| Ok(model_of(state, entity)?.node_names().map(str::to_owned).collect::<Vec<_>>()),
    );
    api.method(
        "bone_position",
        "Where in the world a bone of its model is.",
        ["bone"],
        |state, entity, (bone,): (String,)| {
            let model = model_of(state, entity)?;
            let within = node_matrices(state, entity, &model, 1.0)[model.node(&bone)?];
            Ok(Vec3::from((state.world.drawn_matrix(entity, 1.0) * within).translation))
        },
    );
}
