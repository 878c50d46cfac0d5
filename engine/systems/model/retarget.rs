//! Plays one model's clips on another that has bones of the same names.

use glam::Vec4;
use rustc_hash::FxHashMap;

use super::Model;
use super::clip::{Clip, Curve, Interpolation, Target};

/// What each node and morph weight of one model is in another.
pub(crate) struct Retarget {
    nodes: Vec<Option<Twin>>,
    weights: Vec<Option<usize>>,
}

#[derive(Clone, Copy)]
struct Twin {
    node: usize,
    /// Where the source's node and this one are at rest.
    rest: [Vec4; 2],
    /// What the source's moves from there are multiplied by.
    scale: f32,
}

/// Exporters put the rig's name before a bone's, as in `mixamorig1:Hips`.
fn bare(name: &str) -> String {
    name.rsplit(':').next().unwrap_or(name).to_ascii_lowercase()
}

impl Retarget {
    /// `None` if the two have no name in common.
    pub(crate) fn new(source: &Model, model: &Model) -> Option<Retarget> {
        let exact: FxHashMap<&str, usize> = model.node_names().zip(0..).collect();
        let loose: FxHashMap<String, usize> = model.node_names().map(bare).zip(0..).collect();
        let rest = |model: &Model, node: usize| model.local_rest.placements[node].position.extend(0.0);
        let twin = |(name, own): (&str, usize)| {
            let node = *exact.get(name).or_else(|| loose.get(&bare(name)))?;
            Some(Twin { node, rest: [rest(source, own), rest(model, node)], scale: 1.0 })
        };
        let mut nodes: Vec<Option<Twin>> = source.node_names().zip(0..).map(twin).collect();

        let lengths = |side: usize| nodes.iter().flatten().map(move |twin| twin.rest[side].length());
        let (longest, overall) = (lengths(0).reduce(f32::max)?, lengths(1).sum::<f32>() / lengths(0).sum::<f32>());
        // Hips move by the length of the legs. A bone near its parent tells nothing of size, and goes by the whole.
        for twin in nodes.iter_mut().flatten() {
            let [theirs, ours] = twin.rest.map(Vec4::length);
            let scale = if theirs > longest / 4.0 { ours / theirs } else { overall };
            twin.scale = if scale.is_normal() { scale } else { 1.0 };
        }

        let mut morphs = FxHashMap::default();
        for (index, node) in model.nodes.iter().enumerate() {
            morphs.extend(node.weights.clone().map(|weight| ((index, model.morph_names[weight].as_str()), weight)));
        }
        let mut weights = vec![None; source.morph_names.len()];
        for (node, twin) in source.nodes.iter().zip(&nodes) {
            for weight in node.weights.clone() {
                weights[weight] =
                    twin.and_then(|it| morphs.get(&(it.node, source.morph_names[weight].as_str())).copied());
            }
        }
        Some(Retarget { nodes, weights })
    }

    /// The source's clip, for the other model. Bones keep their own lengths.
    pub(crate) fn clip(&self, clip: &Clip) -> Clip {
        let mut curves = Vec::new();
        for curve in &clip.curves {
            let mut add = |target: Target, convert: &dyn Fn(Vec4, bool) -> Vec4| {
                let is_tangent = |index: usize| curve.interpolation == Interpolation::Cubic && index % 3 != 1;
                let values = curve.values.iter().enumerate().map(|(index, value)| convert(*value, is_tangent(index)));
                let (interpolation, times) = (curve.interpolation, curve.times.clone());
                curves.push(Curve { target, interpolation, times, values: values.collect() });
            };
            match curve.target {
                Target::Position(own) => {
                    let Some(Twin { node, rest: [theirs, ours], scale }) = self.nodes[own] else { continue };
                    add(Target::Position(node), &|value, is_tangent| match is_tangent {
                        true => value * scale,
                        false => ours + (value - theirs) * scale,
                    });
                }
                Target::Rotation(own) | Target::Scale(own) => {
                    let Some(Twin { node, .. }) = self.nodes[own] else { continue };
                    let is_scale = matches!(curve.target, Target::Scale(_));
                    add(if is_scale { Target::Scale(node) } else { Target::Rotation(node) }, &|value, _| value);
                }
                Target::Weights { first, count } => {
                    for (lane, first) in (0..count).filter_map(|lane| Some((lane, self.weights[first + lane]?))) {
                        add(Target::Weights { first, count: 1 }, &|value, _| Vec4::splat(value[lane]));
                    }
                }
            }
        }
        Clip { name: clip.name.clone(), length: clip.length, curves }
    }
}
