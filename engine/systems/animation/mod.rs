//! Moving a model's bones: clips, an animator's layers and states, root motion, inverse kinematics and attachments.
//! A tick only advances clocks and states, all of which are in the `animation` component. A pose follows from that
//! component alone, and is computed when something asks for it. The system writes that component, and the transforms
//! of attached entities and of those that root motion moves.

mod animator;
mod api;
mod attach;
mod blend_space;
mod carrier;
mod check;
mod component;
mod condition;
mod file;
mod ik;
mod layer;
mod pose;
mod rig;
mod root_motion;
mod step;
mod stride;

pub(crate) use animator::Animator;
pub(crate) use attach::follow_bones;
pub use component::Animation;
pub(crate) use pose::pose_of;

use crate::core::state::{Phase, Registry};

pub(crate) fn register(registry: &mut Registry) {
    registry.add_component::<Animation>();
    registry.add_component::<attach::Attach>();
    registry.add_asset::<animator::Animator>();
    registry.add_lasting_cache::<rig::Rigs>(|_| {});
    registry.add_step(Phase::Physics, root_motion::apply);
    registry.add_step(Phase::Animation, step::step);
    registry.add_step(Phase::Sync, attach::sync);
    registry.add_step(Phase::Sync, rig::prune);
    registry.add_blueprint_check(check::check_names);
    registry.add_world_check(check::check_missing_models);
    registry.add_world_check(check::check_rigs);
    registry.add_asset_check(check::check_models);
    registry.add_inherited("animation.parameters.", api::default_parameter);
    api::bind(registry.api());
}
