//! Playing a model's clips, and hanging entities on its bones.

use std::sync::Arc;

use glam::{Affine3A, Vec3, Vec4};

use super::check::error_in_model;
use super::clip::{Clip, rotation};
use super::pose::{LocalPose, ModelPose};
use super::{Mesh, Model};
use crate::core::asset::Assets;
use crate::core::data::{DataError, Diagnostic, Entity, Rule, Value};
use crate::core::state::{Event, Signal, State};
use crate::core::world::{Component, Rotation, Transform};
use crate::record;
use crate::systems::camera::Camera;

record! {
    /// Plays a clip of the entity's model.
    pub struct Animation {
        /// Setting another fades to it. With none, the model is at rest.
        clip: String = String::new(),
        /// 1 is as authored; below 0 plays backwards.
        speed: f32 = 1.0 => -1000.0..=1000.0,
        /// If not, it stops on its last pose.
        looping: bool = true,
        /// Seconds that a change of clip takes.
        blend: f32 = 0.2 => 0.0..,
        /// Seconds into the clip. A change of clip resets it.
        time: f32 = 0.0 => 0.0..,
        /// A second clip, kept in step with the first: a run to mix with a walk.
        mix: Option<String> = None,
        /// The share of `mix` in the pose.
        mix_weight: f32 = 0.5 => 0.0..=1.0,
        /// Sent to this entity each time the clip reaches its end.
        end_signal: Option<String> = None,
        /// The clip that `time` belongs to.
        playing: Option<String> = None => Rule::State,
        /// The clips that are fading out.
        fading: Vec<Track> = Vec::new() => Rule::State,
    }
}

record! {
    /// A clip that is fading out.
    pub struct Track {
        clip: String = String::new(),
        time: f32 = 0.0,
        weight: f32 = 0.0,
    }
}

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

impl Component for Animation {
    const NAME: &'static str = "animation";
}

impl Component for Attach {
    const NAME: &'static str = "attach";
}

impl Animation {
    /// Starts fading to `clip`. A clip that is still fading out carries on from where it is.
    fn change_clip(&mut self) {
        let Some(clip) = self.playing.replace(self.clip.clone()) else { return };
        let weight = 1.0 - self.fading.iter().map(|track| track.weight).sum::<f32>();
        let resumed = self.fading.extract_if(.., |track| track.clip == self.clip).last();
        self.fading.push(Track { clip, time: self.time, weight });
        self.time = resumed.filter(|_| self.looping).map_or(0.0, |track| track.time);
    }

    /// Returns whether the clip reached its end.
    fn advance(&mut self, model: &Model, dt: f32) -> bool {
        let length = |clip: &str| model.clip(clip).map_or(0.0, |clip| clip.length);
        if self.playing.as_ref() != Some(&self.clip) {
            self.change_clip();
            if self.speed < 0.0 && self.time == 0.0 {
                self.time = length(&self.clip);
            }
        }
        let fading: f32 = self.fading.iter().map(|track| track.weight).sum();
        let kept = (1.0 - dt / self.blend / fading).max(0.0);
        for index in 0..self.fading.len() {
            let Track { clip, time, .. } = &self.fading[index];
            // A clip that had stopped at its end stays there while it fades.
            if *time < length(clip) {
                self.fading[index].time = self.wrap(time + dt * self.speed, length(clip));
            }
            self.fading[index].weight *= kept;
        }
        self.fading.retain(|track| track.weight > 1e-4);

        let (before, after, length) = (self.time, self.time + dt * self.speed, length(&self.clip));
        self.time = self.wrap(after, length);
        (before < length && after >= length) || (before > 0.0 && after <= 0.0)
    }

    fn wrap(&self, time: f32, length: f32) -> f32 {
        if self.looping && length > 0.0 { time.rem_euclid(length) } else { time.clamp(0.0, length) }
    }

    /// The pose `ago` seconds before the last tick.
    fn pose(&self, model: &Model, ago: f32) -> LocalPose {
        let pose = |clip: Option<&Clip>, time: f32| {
            let mut pose = model.local_rest.clone();
            clip.inspect(|clip| clip.apply(time, &mut pose));
            pose
        };
        let earlier = |clip: Option<&Clip>, time: f32| match clip {
            Some(clip) if time < clip.length => self.wrap(time - ago * self.speed, clip.length),
            _ => time,
        };

        let clip = model.clip(self.playing.as_ref().unwrap_or(&self.clip)).ok();
        let time = earlier(clip, self.time);
        let mut blended = pose(clip, time);
        if let Some(mix) = self.mix.as_ref().and_then(|mix| model.clip(mix).ok()) {
            let phase = clip.map_or(0.0, |clip| time / clip.length.max(1e-6));
            blended.blend(&pose(Some(mix), phase * mix.length), self.mix_weight);
        }
        let mut total = (1.0 - self.fading.iter().map(|track| track.weight).sum::<f32>()).max(0.0);
        for track in &self.fading {
            let clip = model.clip(&track.clip).ok();
            total += track.weight;
            blended.blend(&pose(clip, earlier(clip, track.time)), track.weight / total);
        }
        blended
    }
}

/// The pose of an entity's model, `alpha` of the way through the last tick.
pub(crate) fn pose_of(state: &State, entity: Entity, model: &Model, alpha: f32) -> ModelPose {
    match state.world.get::<Animation>(entity) {
        Some(animation) => model.resolve(&animation.pose(model, (1.0 - alpha) * state.dt as f32)),
        None => model.rest.clone(),
    }
}

/// Where each node is in that pose, relative to the entity.
pub(crate) fn node_matrices(state: &State, entity: Entity, model: &Model, alpha: f32) -> Arc<[Affine3A]> {
    pose_of(state, entity, model, alpha).nodes
}

/// Reports an error, unless the scene or prefab that it came from has been blamed already, with its line.
fn report(assets: &Assets, subject: &str, error: DataError) {
    if !assets.has_blamed(&error.message) {
        assets.report(Diagnostic::error(format!("{subject}: {error}")));
    }
}

/// The model of an entity's mesh.
pub(crate) fn model_of(state: &State, entity: Entity) -> Result<Arc<Model>, DataError> {
    let name = state.world.get::<Mesh>(entity).and_then(|mesh| mesh.model.clone());
    let name =
        name.ok_or_else(|| DataError::new(format!("{} has no `mesh` with a `model`", state.world.describe(entity))))?;
    state.assets.get(&name).ok_or_else(|| DataError::new(format!("the model \"{}\" did not load", name.name())))
}

pub(crate) fn step(state: &mut State) {
    let mut ended = Vec::new();
    for (&entity, mesh, animation) in state.world.query_mut::<(&Entity, &Mesh, &mut Animation)>() {
        let Some((name, model)) = mesh.model.as_ref().and_then(|name| Some((name, state.assets.get(name)?))) else {
            continue;
        };
        for clip in [&animation.clip].into_iter().chain(&animation.mix).filter(|clip| !clip.is_empty()) {
            if let Err(error) = model.clip(clip) {
                report(&state.assets, Animation::NAME, error_in_model(name.name(), error));
            }
        }
        if animation.advance(&model, state.dt as f32) {
            ended.extend(animation.end_signal.clone().map(|name| (entity, name)));
        }
    }
    ended.sort();
    let signal = |(entity, name)| Event::Signal(Signal { name, to: Some(entity), from: Some(entity) }, Value::Nil);
    state.events.extend(ended.into_iter().map(signal));
}

/// Moves attached entities to their bones.
pub(crate) fn sync(state: &mut State) {
    let mut attached: Vec<_> =
        state.world.query::<(&Entity, &Attach)>().iter().map(|(e, it)| (*e, it.clone())).collect();
    attached.sort_by_key(|(entity, _)| *entity);
    for (entity, attach) in attached {
        if let Err(error) = follow_bone(state, entity, &attach) {
            report(&state.assets, &state.world.describe(entity), error.at(Attach::NAME));
        }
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
    let bone = node_matrices(state, parent, &model, 1.0)[node];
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
