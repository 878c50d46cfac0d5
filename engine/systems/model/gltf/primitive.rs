//! One primitive of a glTF mesh, as geometry.

use glam::{Vec2, Vec3};
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked;

use super::accessor::{Document, valid};
use crate::systems::model::geometry::{Geometry, Influence, Topology, Vertex};

/// `uv_set` is the set that the material reads, and `morph` the mesh's weights of its morph targets.
pub fn read(document: &Document, primitive: &Primitive, uv_set: u32, morph: &[f32]) -> Result<Geometry, String> {
    let find = |semantic| primitive.attributes.get(&Checked::Valid(semantic)).copied();
    let mut positions = document.floats(find(Semantic::Positions).ok_or("a mesh has no positions")?, [0.0; 3])?;
    let count = positions.len();
    document.reserve(count * 9)?;
    let attribute = |semantic, blank: [f32; 4]| match find(semantic).map(|index| document.floats(index, blank)) {
        Some(Ok(values)) if values.len() != count => Err("a mesh has attributes of different lengths".to_owned()),
        values => values.transpose(),
    };
    for (target, &weight) in primitive.targets.iter().flatten().zip(morph).filter(|(_, weight)| **weight != 0.0) {
        let shifts = target.positions.map(|index| document.floats(index, [0.0; 3])).transpose()?;
        for (position, shift) in positions.iter_mut().zip(shifts.unwrap_or_default()) {
            *position = (Vec3::from(*position) + Vec3::from(shift) * weight).into();
        }
    }
    let normals = attribute(Semantic::Normals, [0.0; 4])?;
    let uvs = attribute(Semantic::TexCoords(uv_set), [0.0; 4])?;
    let colors = attribute(Semantic::Colors(0), [1.0; 4])?;
    let vertices = (0..count).map(|index| Vertex {
        position: positions[index].into(),
        normal: normals.as_ref().map_or(Vec3::Y, |normals| Vec3::from_slice(&normals[index]).normalize_or(Vec3::Y)),
        uv: uvs.as_ref().map_or(Vec2::ZERO, |uvs| Vec2::from_slice(&uvs[index])),
        color: colors.as_ref().map_or([1.0; 4], |colors| colors[index]),
    });

    let listed = primitive.indices.map_or_else(|| Ok((0..count as u32).collect()), |index| document.integers(index))?;
    if let Some(index) = listed.iter().find(|&&index| index as usize >= count) {
        return Err(format!("a mesh of {count} vertices uses vertex {index}"));
    }
    let (topology, indices) = join(valid(&primitive.mode, "a drawing mode")?, listed);
    let mut geometry = Geometry::new(vertices.collect(), indices, topology);

    let joints = attribute(Semantic::Joints(0), [0.0; 4])?.unwrap_or_default();
    let weights = attribute(Semantic::Weights(0), [0.0; 4])?.unwrap_or_default();
    geometry.influences = joints.into_iter().zip(weights).map(|(joints, weights)| influence(joints, weights)).collect();
    if normals.is_none() && topology == Topology::Triangles {
        document.reserve(geometry.indices.len() * 12)?;
        facet(&mut geometry);
    }
    Ok(geometry)
}

/// Turns strips, loops and fans into plain lists.
fn join(mode: Mode, mut listed: Vec<u32>) -> (Topology, Vec<u32>) {
    match mode {
        Mode::Points => (Topology::Points, listed),
        Mode::Lines => (Topology::Lines, listed),
        Mode::LineStrip | Mode::LineLoop => {
            if mode == Mode::LineLoop {
                listed.extend(listed.first().copied());
            }
            (Topology::Lines, listed.windows(2).flatten().copied().collect())
        }
        Mode::Triangles => {
            listed.truncate(listed.len() / 3 * 3);
            (Topology::Triangles, listed)
        }
        Mode::TriangleStrip => {
            let corners = listed.windows(3).enumerate();
            (Topology::Triangles, corners.flat_map(|(n, c)| [c[0], c[1 + n % 2], c[2 - n % 2]]).collect())
        }
        Mode::TriangleFan => {
            (Topology::Triangles, listed.windows(2).skip(1).flat_map(|pair| [listed[0], pair[0], pair[1]]).collect())
        }
    }
}

fn influence(joints: [f32; 4], weights: [f32; 4]) -> Influence {
    let weights = weights.map(|weight| weight.max(0.0));
    let sum: f32 = weights.iter().sum();
    let weights = if sum > 0.0 { weights.map(|weight| weight / sum) } else { [1.0, 0.0, 0.0, 0.0] };
    // Exporters leave rubbish in the joints that have no weight.
    Influence { joints: std::array::from_fn(|n| if weights[n] > 0.0 { joints[n].max(0.0) } else { 0.0 }), weights }
}

/// Gives each triangle its own vertices and its own normal, as glTF asks where a mesh has no normals.
fn facet(geometry: &mut Geometry) {
    let faces = geometry.triangles().iter().flat_map(|corners| {
        let corners = corners.map(|index| geometry.vertices[index as usize]);
        let [a, b, c] = corners.map(|vertex| vertex.position);
        let normal = (b - a).cross(c - a).normalize_or(Vec3::Y);
        corners.map(|vertex| Vertex { normal, ..vertex })
    });
    geometry.vertices = faces.collect();
    let influences = geometry.indices.iter().filter_map(|&index| geometry.influences.get(index as usize).copied());
    geometry.influences = influences.collect();
    geometry.indices = (0..geometry.vertices.len() as u32).collect();
}
