//! A glTF animation, as a clip.

use std::sync::Arc;

use glam::Vec4;
use gltf::json::animation::{self as source, Animation};
use gltf::json::validation::Checked;
use serde_json::{Value, json};

use super::accessor::{Document, valid};
use super::ignored::{Ignored, IgnoredList};
use super::node::name_or;
use crate::systems::model::asset::ModelNode;
use crate::systems::model::clip::{Clip, Curve, Interpolation, Target};

const PATHS: [&str; 4] = ["translation", "rotation", "scale", "weights"];

/// Turns a `KHR_animation_pointer` at a node into a plain target. Returns whether the channel has one that is played.
pub(crate) fn resolve_target(channel: &mut Value, ignored: &IgnoredList) -> bool {
    let target = &channel["target"];
    let pointer = target["extensions"]["KHR_animation_pointer"]["pointer"].as_str();
    let (node, path) = match pointer.and_then(|pointer| pointer.strip_prefix("/nodes/")?.split_once('/')) {
        Some((node, path)) => (node.parse().ok(), path),
        None => (target["node"].as_u64(), target["path"].as_str().unwrap_or_default()),
    };
    let Some(node) = node.filter(|_| PATHS.contains(&path)) else {
        ignored.add(Ignored::Channel, pointer.unwrap_or(path));
        return false;
    };
    channel["target"] = json!({ "node": node, "path": path });
    true
}

/// `places` gives the model's node for each of the file's.
pub(crate) fn read(
    document: &Document,
    animation: &Animation,
    index: usize,
    places: &[usize],
    nodes: &mut [ModelNode],
) -> Result<Clip, String> {
    let mut clip = Clip { name: name_or(&animation.name, "clip", index), length: 0.0, curves: Vec::new() };
    let mut times: Vec<Arc<[f32]>> = Vec::new();
    for sampler in &animation.samplers {
        let keys = document.floats(sampler.input, [0.0])?.into_flattened();
        let last = keys.last().filter(|_| keys.is_sorted());
        clip.length = clip.length.max(*last.ok_or_else(|| format!("the times in clip \"{}\" do not rise", clip.name))?);
        times.push(keys.into());
    }
    for channel in &animation.channels {
        let sampler = animation.samplers.get(channel.sampler.value());
        let sampler = sampler.ok_or_else(|| format!("clip \"{}\" has no sampler {}", clip.name, channel.sampler))?;
        let (interpolation, values_a_key) = match valid(&sampler.interpolation, "an interpolation")? {
            source::Interpolation::Step => (Interpolation::Step, 1),
            source::Interpolation::Linear => (Interpolation::Linear, 1),
            source::Interpolation::CubicSpline => (Interpolation::Cubic, 3),
        };
        let times = &times[channel.sampler.value()];
        let expect = |values: usize, width: usize| match times.len() * values_a_key * width {
            wanted if wanted == values => Ok(()),
            _ => Err(format!("clip \"{}\" has {values} values for {} times", clip.name, times.len())),
        };
        let curve = |target, values| Curve { target, interpolation, times: times.clone(), values };
        document.get(channel.target.node)?;
        let place = places[channel.target.node.value()];
        let node = &mut nodes[place];
        let target = match channel.target.path {
            Checked::Valid(source::Property::Translation) => Target::Position(place),
            Checked::Valid(source::Property::Rotation) => Target::Rotation(place),
            Checked::Valid(source::Property::Scale) => Target::Scale(place),
            _ if node.weights.is_empty() => {
                document.ignored.add(Ignored::Channel, format!("weights of {}, which has no morph targets", node.name));
                continue;
            }
            _ => {
                let (values, width) = (document.floats(sampler.output, [0.0])?.into_flattened(), node.weights.len());
                expect(values.len(), width)?;
                // Each curve takes memory of its own, however few its keys.
                document.reserve(width * 8)?;
                for first in (0..width).step_by(4) {
                    let four = |row: &[f32]| Vec4::from([0, 1, 2, 3].map(|n| *row.get(first + n).unwrap_or(&0.0)));
                    let target = Target::Weights { first: node.weights.start + first, count: (width - first).min(4) };
                    clip.curves.push(curve(target, values.chunks(width).map(four).collect()));
                }
                continue;
            }
        };
        let values: Vec<Vec4> = document.floats(sampler.output, [0.0; 4])?.into_iter().map(Vec4::from).collect();
        expect(values.len(), 1)?;
        // A clip moves the placement, which a matrix would hide.
        node.matrix = None;
        clip.curves.push(curve(target, values));
    }
    Ok(clip)
}
