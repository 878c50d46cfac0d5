//! What Lua can ask of an entity's animation, and tell it.

use std::collections::BTreeMap;
use std::rc::Rc;

use glam::Vec3;

use super::Animation;
use super::pose::bone_matrix;
use super::rig::{Rig, rig_of};
use crate::core::data::{Data, DataError, Entity, Rule, Value};
use crate::core::state::{Api, State};
use crate::systems::model::{Mesh, model_of};

pub(super) fn bind(api: &mut Api) {
    api.method(
        "model_clips",
        "The seconds that each clip of the entity's model lasts, by name, with those that it borrows.",
        [],
        |state, entity, ()| {
            let rig = rig(state, entity)?;
            Ok(rig.clips.iter().map(|(name, clip)| (name.clone(), clip.length)).collect::<BTreeMap<_, _>>())
        },
    );
    api.method(
        "bone_position",
        "Where in the world a bone of its model is. With `before_ik`, where it would be without `ik` and `look_at`.",
        ["bone", "before_ik"],
        |state, entity, (bone, before_ik): (String, Option<bool>)| {
            let model = model_of(state, entity)?;
            let within = bone_matrix(state, entity, &model, model.node(&bone)?, before_ik != Some(true));
            Ok(Vec3::from((state.world.drawn_matrix(entity, 1.0) * within).translation))
        },
    );
    api.method(
        "play_state",
        "Starts a state of one of its animator's layers from the beginning, fading over `blend` seconds or the layer's.",
        ["layer", "state", "blend"],
        |state, entity, (layer, name, blend): (String, String, Option<f32>)| {
            Rule::from(0.0..).check(&blend.to_value()).map_err(|error| error.at("blend"))?;
            play_state(state, entity, &layer, &name, blend)
        },
    );
}

/// What a script reads for a parameter that has not been set.
pub(super) fn default_parameter(state: &State, entity: Entity, name: &str) -> Option<Value> {
    let animator = state.assets.get(state.world.get::<Animation>(entity)?.animator.as_ref()?)?;
    animator.parameters.get(name).map(Data::to_value)
}

fn rig(state: &State, entity: Entity) -> Result<Rc<Rig>, DataError> {
    model_of(state, entity)?;
    let (mesh, animation) = (state.world.get::<Mesh>(entity), state.world.get::<Animation>(entity));
    let rig = mesh.and_then(|mesh| rig_of(state, &mesh, animation.as_deref().unwrap_or(&Animation::default())));
    rig.ok_or_else(|| DataError::new("the model did not load"))
}

fn play_state(state: &mut State, entity: Entity, layer: &str, name: &str, blend: Option<f32>) -> Result<(), DataError> {
    let (rig, subject) = (rig(state, entity)?, state.world.describe(entity));
    let Some((animator, animation)) = rig.animator.as_ref().zip(state.world.get_mut::<Animation>(entity)) else {
        return Err(DataError::new(format!("{subject} has no `animation` with an `animator` that loads")));
    };
    let layers = animator.layers.iter().map(|layer| layer.name.as_str());
    let layer = &animator.layers[crate::systems::model::names::find("layer", layer, layers)?];
    let index = layer.find_state(name)?;
    let mut playback = animation.layers.remove(&layer.name).unwrap_or_default();
    playback.enter(layer, index, blend.unwrap_or(layer.keys.blend), animation);
    animation.layers.insert(layer.name.clone(), playback);
    Ok(())
}
