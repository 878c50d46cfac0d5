//! A glTF animation, as a clip.

use std::sync::Arc;

use glam::Vec4;
use gltf::json::animation::{self as source, Animation};
use gltf::json::validation::Checked;

use super::accessor::{Document, valid};
use crate::systems::model::clip::{Clip, Curve, Interpolation, Property};

/// `places` gives the model's node for each of the file's.
pub fn read(document: &Document, animation: &Animation, index: usize, places: &[usize]) -> Result<Clip, String> {
    let name = animation.name.clone().unwrap_or_else(|| format!("clip {index}"));
    let mut clip = Clip { name, length: 0.0, curves: Vec::new() };
    let mut times: Vec<Arc<[f32]>> = Vec::new();
    for sampler in &animation.samplers {
        let keys = document.floats(sampler.input, [0.0])?.into_flattened();
        let last = keys.last().filter(|_| keys.is_sorted());
        clip.length = clip.length.max(*last.ok_or_else(|| format!("the times in clip \"{}\" do not rise", clip.name))?);
        times.push(keys.into());
    }
    for channel in &animation.channels {
        let property = match channel.target.path {
            Checked::Valid(source::Property::Translation) => Property::Position,
            Checked::Valid(source::Property::Rotation) => Property::Rotation,
            Checked::Valid(source::Property::Scale) => Property::Scale,
            _ => continue,
        };
        let sampler = animation.samplers.get(channel.sampler.value());
        let sampler = sampler.ok_or_else(|| format!("clip \"{}\" has no sampler {}", clip.name, channel.sampler))?;
        let (interpolation, values_a_key) = match valid(&sampler.interpolation, "an interpolation")? {
            source::Interpolation::Step => (Interpolation::Step, 1),
            source::Interpolation::Linear => (Interpolation::Linear, 1),
            source::Interpolation::CubicSpline => (Interpolation::Cubic, 3),
        };
        let times = times[channel.sampler.value()].clone();
        let values: Vec<Vec4> = document.floats(sampler.output, [0.0; 4])?.into_iter().map(Vec4::from).collect();
        if values.len() != times.len() * values_a_key {
            return Err(format!("clip \"{}\" has {} values for {} times", clip.name, values.len(), times.len()));
        }
        document.get(channel.target.node)?;
        clip.curves.push(Curve { node: places[channel.target.node.value()], property, interpolation, times, values });
    }
    Ok(clip)
}
