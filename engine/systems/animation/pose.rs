//! Computes a pose from an `animation`, for whatever asks: drawing, an attachment or a script.

use glam::{Affine3A, Quat};

use super::animator::Layer;
use super::layer::LayerPlayback;
use super::rig::{Rig, RigClip, RigLayer, rig_for};
use super::stride::wrap;
use super::{Animation, ik};
use crate::core::data::Entity;
use crate::core::state::State;
use crate::systems::model::pose::{LocalPose, ModelPose};
use crate::systems::model::{Mesh, Model};

/// The pose of an entity's model, `alpha` of the way through the last tick. `model` is that of `mesh`, which is the
/// entity's own or stands for one of its levels of detail.
pub(crate) fn pose_of(state: &State, entity: Entity, mesh: &Mesh, model: &Model, alpha: f32) -> ModelPose {
    let animated = local_pose(state, entity, mesh, alpha, None, true);
    let mut pose = animated.map_or_else(|| model.rest.clone(), |pose| model.resolve(&pose));
    if !mesh.morphs.is_empty() {
        mesh.apply_morphs(model, std::sync::Arc::make_mut(&mut pose.weights), &state.assets);
    }
    pose
}

/// Where one node is at the end of the last tick, relative to the entity.
pub(super) fn bone_matrix(state: &State, entity: Entity, model: &Model, node: usize, with_ik: bool) -> Affine3A {
    let mesh = state.world.get::<Mesh>(entity);
    let pose = mesh.and_then(|mesh| local_pose(state, entity, &mesh, 1.0, Some(node), with_ik));
    pose.map_or(model.rest.nodes[node], |pose| model.node_matrix(&pose, node))
}

/// With `only`, just that node and those above it are sure to be posed. `None` for a model that is not animated.
fn local_pose(
    state: &State,
    entity: Entity,
    mesh: &Mesh,
    alpha: f32,
    only: Option<usize>,
    with_ik: bool,
) -> Option<LocalPose> {
    let animation = state.world.get::<Animation>(entity)?;
    let own = state.world.get::<Mesh>(entity)?;
    let rig = rig_for(state, mesh.model.as_ref()?, own.model.as_ref().filter(|_| own.model != mesh.model), &animation)?;
    let with_ik = with_ik && !(animation.ik.is_empty() && animation.look_at.is_empty());
    let only = only.filter(|_| !with_ik);
    let mut wanted = vec![only.is_none(); rig.model.nodes.len()];
    only.into_iter().flat_map(|node| rig.model.lineage(node)).for_each(|node| wanted[node] = true);

    let mut pose =
        Sampler { rig: &rig, animation: &animation, wanted: &wanted, behind: 1.0 - alpha }.pose(state.dt as f32);
    if with_ik {
        ik::solve(&rig.model, &animation, alpha, &mut pose);
    }
    Some(pose)
}

/// A weighted mean of poses.
#[derive(Default)]
struct Mix {
    pose: Option<LocalPose>,
    total: f32,
}

impl Mix {
    fn add(&mut self, weight: f32, wanted: &[bool], make: impl FnOnce() -> LocalPose) {
        if weight > 0.0 {
            self.total += weight;
            match &mut self.pose {
                Some(pose) => pose.blend(&make(), weight / self.total, wanted),
                None => self.pose = Some(make()),
            }
        }
    }
}

#[derive(Clone, Copy)]
struct Sampler<'a> {
    rig: &'a Rig,
    animation: &'a Animation,
    /// For each node.
    wanted: &'a [bool],
    /// The share of a tick by which the pose is earlier than the clocks.
    behind: f32,
}

impl Sampler<'_> {
    fn pose(&self, dt: f32) -> LocalPose {
        // From the top down, as far as anything shows.
        let (mut shown, mut is_covered) = (Vec::new(), false);
        for (layer, bound) in self.rig.layers().rev() {
            let Some(playback) = self.animation.layers.get(&layer.name) else { continue };
            let weight = layer.weight(self.animation) * playback.presence(layer);
            shown.extend((weight > 0.0).then_some((layer, bound, playback, weight)));
            is_covered = weight >= 1.0 && layer.replaces_all();
            if is_covered {
                break;
            }
        }
        let bottom = match shown.pop_if(|_| is_covered) {
            Some((layer, bound, playback, _)) => self.states(layer, bound, playback),
            None => self.own_clip(dt),
        };
        let model = &*self.rig.model;
        let mut pose = bottom.unwrap_or_else(|| model.local_rest.clone());
        for (layer, bound, playback, weight) in shown.into_iter().rev() {
            let needs = |(wanted, mask): (&bool, &f32)| *wanted && (*mask > 0.0 || layer.keys.model_space);
            let wanted = Vec::from_iter(self.wanted.iter().zip(&bound.mask).map(needs));
            if let Some(above) = (Sampler { wanted: &wanted, ..*self }).states(layer, bound, playback) {
                overlay(model, layer, &mut pose, &above, |node| bound.mask[node] * weight, &wanted);
            }
        }
        pose
    }

    fn clip(&self, clip: Option<&RigClip>, progress: f32) -> LocalPose {
        let mut pose = self.rig.model.local_rest.clone();
        if let Some(clip) = clip {
            clip.curves().apply(clip.time_at(progress), &mut pose, self.wanted);
            clip.root.as_ref().inspect(|root| root.hold(&mut pose));
        }
        pose
    }

    /// The component's `clip`, with its `mix` and what is fading out.
    fn own_clip(&self, dt: f32) -> Option<LocalPose> {
        let Sampler { rig, animation, wanted, behind } = *self;
        let progress = |clip: Option<&RigClip>, time: f32| match clip {
            Some(clip) if time < clip.length => {
                wrap(time - behind * dt * animation.speed, clip.length, animation.looping) / clip.length
            }
            Some(clip) if clip.length > 0.0 => 1.0,
            _ => 0.0,
        };
        let clip = rig.clip(animation.playing.as_ref().unwrap_or(&animation.clip));
        let second = animation.mix.as_ref().and_then(|mix| rig.clip(mix));
        let (at, weight) = (progress(clip, animation.time), animation.own_weight());
        let share = second.map_or(0.0, |_| animation.mix_weight);
        let mut mix = Mix::default();
        mix.add(weight * (1.0 - share), wanted, || self.clip(clip, at));
        mix.add(weight * share, wanted, || self.clip(second, at));
        for track in &animation.fading {
            let clip = rig.clip(&track.clip);
            mix.add(track.weight, wanted, || self.clip(clip, progress(clip, track.time)));
        }
        mix.pose
    }

    /// What a layer's states give. For an additive layer, that is a difference.
    fn states(&self, layer: &Layer, bound: &RigLayer, playback: &LayerPlayback) -> Option<LocalPose> {
        let mut mix = Mix::default();
        for share in playback.shares(layer) {
            let progress = wrap(share.progress - self.behind * share.step, 1.0, layer.states[share.state].looping);
            for (clip, weight) in self.rig.blend((layer, bound), share.state, self.animation) {
                mix.add(weight * share.weight, self.wanted, || {
                    let mut pose = self.clip(Some(clip), progress);
                    if layer.keys.additive {
                        let reference = bound.reference.map_or(clip, |index| &self.rig.clips[index]);
                        subtract(&mut pose, &self.clip(Some(reference), 0.0));
                    }
                    pose
                });
            }
        }
        mix.pose
    }
}

fn subtract(pose: &mut LocalPose, reference: &LocalPose) {
    for (own, reference) in pose.placements.iter_mut().zip(&reference.placements) {
        own.position -= reference.position;
        own.rotation = reference.rotation.inverse() * own.rotation;
        own.scale -= reference.scale;
    }
    pose.weights.iter_mut().zip(&reference.weights).for_each(|(own, reference)| *own -= reference);
}

/// Puts a layer's pose over what is below it. `share` is the layer's weight at a node.
fn overlay(
    model: &Model,
    layer: &Layer,
    pose: &mut LocalPose,
    above: &LocalPose,
    share: impl Fn(usize) -> f32,
    wanted: &[bool],
) {
    let is_additive = layer.keys.additive;
    // In the model's space: how each node is turned in the layer, and in the result.
    let mut turns = vec![[Quat::IDENTITY; 2]; if layer.keys.model_space { model.nodes.len() } else { 0 }];
    for (index, node) in model.nodes.iter().enumerate() {
        let (own, mut new, share) = (&mut pose.placements[index], above.placements[index], share(index));
        for weight in node.weights.clone() {
            let base = if is_additive { 0.0 } else { pose.weights[weight] };
            pose.weights[weight] += (above.weights[weight] - base) * share;
        }
        if !wanted[index] {
            continue;
        }
        let parents = node.parent.and_then(|parent| turns.get(parent).copied()).unwrap_or([Quat::IDENTITY; 2]);
        let in_layer = parents[0] * new.rotation;
        if is_additive {
            (new.position, new.scale) = (own.position + new.position, own.scale + new.scale);
            new.rotation = own.rotation * new.rotation;
        } else if layer.keys.model_space {
            new.rotation = (parents[1].inverse() * in_layer).normalize();
        }
        *own = if share >= 1.0 { new } else { own.blend(new, share) };
        if let Some(turns) = turns.get_mut(index) {
            *turns = [in_layer, parents[1] * own.rotation];
        }
    }
}
