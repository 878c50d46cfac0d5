//! Hanging entities on a model's bones.

use glam::{Vec3, Vec4};

use super::pose::bone_matrix;
use crate::core::data::{DataError, Entity};
use crate::core::state::State;
use crate::core::world::{Component, Rotation, Transform};
use crate::record;
use crate::systems::camera::Camera;
use crate::systems::model::clip::rotation;
use crate::systems::model::names::report;
use crate::systems::model::{Mesh, model_of};

record! {
    /// Keeps the entity on a bone, or any other node, of its parent's model. On a camera's node, the entity's
    /// `camera` takes that camera's field of view and clipping planes.
    pub(crate) struct Attach {
        /// The node's name.
        bone: String = String::new(),
        /// In the bone's space.
        position: Vec3 = Vec3::ZERO,
        /// In the bone's space.
        rotation: Rotation = Rotation::NONE,
    }
}

impl Component for Attach {
    const NAME: &'static str = "attach";
}

/// Moves attached entities to their bones.
pub(super) fn sync(state: &mut State) {
    let mut attached: Vec<_> =
        state.world.query::<(&Entity, &Attach)>().iter().map(|(e, it)| (*e, it.clone())).collect();
    attached.sort_by_key(|(entity, _)| *entity);
    for (entity, attach) in attached {
        if let Err(error) = follow_bone(state, entity, &attach) {
            report(&state.assets, &state.world.describe(entity), error.at(Attach::NAME));
        }
    }
}

/// Moves an entity, and all that it hangs from, to their bones before [`sync`] does. That reports any error.
pub(crate) fn follow_bones(state: &mut State, entity: Entity) {
    let attached = |entity| Some((entity, Attach::clone(&*state.world.get::<Attach>(entity)?)));
    for (entity, attach) in Vec::from_iter(state.world.lineage(entity).filter_map(attached)).into_iter().rev() {
        _ = follow_bone(state, entity, &attach);
    }
}

fn follow_bone(state: &mut State, entity: Entity, attach: &Attach) -> Result<(), DataError> {
    let parent =
        state.world.parent(entity).ok_or_else(|| DataError::new("the entity needs a `parent` with a model"))?;
    let model = match model_of(state, parent) {
        // A model that does not load is reported by its own loader.
        Err(_) if state.world.get::<Mesh>(parent).is_some_and(|mesh| mesh.model.is_some()) => return Ok(()),
        model => model?,
    };
    let node = model.node(&attach.bone)?;
    let bone = bone_matrix(state, parent, &model, node, true);
    let position = bone.transform_point3(attach.position);
    if position.is_finite() && bone.matrix3.determinant().is_normal() {
        let turn = rotation(Vec4::from(bone.to_scale_rotation_translation().1)) * attach.rotation.quat();
        state.world.set_transform(
            entity,
            Transform { position, rotation: Rotation::Quat(turn), ..state.world.transform(entity) },
        );
    }
    let lens = model.cameras.iter().find(|(holder, _)| *holder == node);
    if let Some(((_, lens), camera)) = lens.zip(state.world.get_mut::<Camera>(entity)) {
        let Camera { fov, near, far, orthographic, height, .. } = *lens;
        *camera = Camera { fov, near, far, orthographic, height, focal_length: None, ..camera.clone() };
    }
    Ok(())
}
