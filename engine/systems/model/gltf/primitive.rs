//! One primitive of a glTF mesh, as geometry.

use std::collections::BTreeSet;

use glam::{Vec2, Vec3, Vec4};
use gltf::json::mesh::{Mode, Primitive};
use serde_json::Value;

use super::accessor::{Document, index_in, valid};
use super::ignored::Ignored;
use super::within;
use crate::systems::model::geometry::{Geometry, Influence, Topology, Vertex};
use crate::systems::model::morph::{MorphAttribute, MorphTargets};
use crate::systems::model::{ModelMaterial, Slot};

/// The vectors of a part's morph targets and joints go into one texture, 1,024 wide and at most 8,192 high.
const MAX_TABLE: usize = 8 << 20;

/// Reads the attributes of a primitive or of a morph target, and knows which were asked for.
struct Attributes<'a> {
    document: &'a Document<'a>,
    json: &'a Value,
    count: usize,
    asked: BTreeSet<String>,
}

impl Attributes<'_> {
    fn read<const N: usize>(&mut self, name: &str, blank: [f32; N]) -> Result<Option<Vec<[f32; N]>>, String> {
        self.asked.insert(name.to_owned());
        match self.json.get(name).map(|index| self.document.floats(index_in(index)?, blank)) {
            Some(Ok(values)) if values.len() != self.count => Err("a mesh has attributes of different lengths".into()),
            values => values.transpose(),
        }
    }

    /// Those that only a texture or a normal would need are no loss without one.
    fn list_unread(&self, kind: Ignored, harmless: &[&str]) {
        let names = self.json.as_object().into_iter().flatten().map(|(name, _)| name);
        for name in names.filter(|name| !self.asked.contains(*name) && !harmless.contains(&name.as_str())) {
            self.document.ignored.add(kind, name);
        }
    }
}

/// `json` is the same primitive, with the attributes that the `gltf` crate leaves out.
pub(crate) fn read(
    document: &Document,
    primitive: &Primitive,
    json: &Value,
    material: &ModelMaterial,
) -> Result<Geometry, String> {
    let positions = document.floats(index_in(&json["attributes"]["POSITION"])?, [0.0; 3])?;
    let count = positions.len();
    document.reserve(count * 9)?;
    let mut attributes = Attributes { document, json: &json["attributes"], count, asked: BTreeSet::new() };
    let normals = attributes.read("NORMAL", [0.0; 3])?;
    let colors = attributes.read("COLOR_0", [1.0; 4])?;
    let mut uvs = Vec::new();
    for name in material.uv_sets.iter().map(|set| format!("TEXCOORD_{set}")) {
        let set = attributes.read(&name, [0.0; 2])?;
        if set.is_none() && !material.maps.is_empty() {
            document.ignored.add(Ignored::MissingUvs, name);
        }
        uvs.push(set);
    }
    let uv = |set: usize, index: usize| uvs.get(set).and_then(Option::as_ref).map_or(Vec2::ZERO, |it| it[index].into());
    let vertices = (0..count).map(|index| Vertex {
        position: positions[index].into(),
        normal: normals.as_ref().map_or(Vec3::Y, |normals| Vec3::from(normals[index]).normalize_or(Vec3::Y)),
        uv: uv(0, index),
        color: colors.as_ref().map_or([1.0; 4], |colors| colors[index]),
    });

    let listed = primitive.indices.map_or_else(|| Ok((0..count as u32).collect()), |index| document.integers(index))?;
    if let Some(index) = listed.iter().find(|&&index| index as usize >= count) {
        return Err(format!("a mesh of {count} vertices uses vertex {index}"));
    }
    let (topology, indices) = join(valid(&primitive.mode, "a drawing mode")?, listed);
    let mut geometry = Geometry::new(vertices.collect(), indices, topology);
    geometry.has_normals = normals.is_some();
    if uvs.len() > 1 {
        document.reserve(count * 8)?;
        geometry.more_uvs = (0..count).map(|index| [1, 2, 3, 4].map(|set| uv(set, index))).collect();
    }
    if geometry.has_normals && material.maps.iter().any(|map| map.slot == Slot::Normal) {
        geometry.tangents = attributes.read("TANGENT", [1.0; 4])?.into_iter().flatten().map(Vec4::from).collect();
    }
    geometry.influences = influences(&mut attributes)?;
    attributes.list_unread(Ignored::Attribute, &["POSITION", "TANGENT", "TEXCOORD_0"]);
    geometry.morphs = morph_targets(document, &json["targets"], &geometry, material.uv_sets[0])?;
    // The faces of a mesh that morphs turn, so their normals are found as it is drawn.
    if !geometry.has_normals && topology == Topology::Triangles && geometry.morphs.count() == 0 {
        document.reserve(geometry.indices.len() * (12 + 8 * (geometry.influences.len() + uvs.len() - 1)))?;
        facet(&mut geometry);
    }
    let table = geometry.morphs.offsets.len() + 2 * geometry.influences.iter().skip(1).map(Vec::len).sum::<usize>();
    within(table, MAX_TABLE, "vectors in the morph targets and joints of one part")?;
    Ok(geometry)
}

fn morph_targets(document: &Document, json: &Value, geometry: &Geometry, uv_set: u32) -> Result<MorphTargets, String> {
    let (targets, count) = (json.as_array().map_or(&[][..], Vec::as_slice), geometry.vertices.len());
    let uvs = format!("TEXCOORD_{uv_set}");
    let optional = [
        (MorphAttribute::Normal, "NORMAL", geometry.has_normals),
        (MorphAttribute::Tangent, "TANGENT", !geometry.tangents.is_empty()),
        (MorphAttribute::Color, "COLOR_0", true),
        (MorphAttribute::Uv, uvs.as_str(), true),
    ];
    let mut changed = vec![(MorphAttribute::Position, "POSITION")];
    for (attribute, name, needed) in optional {
        changed
            .extend((needed && targets.iter().any(|target| target.get(name).is_some())).then_some((attribute, name)));
    }
    let mut offsets = Vec::new();
    for json in targets {
        let mut attributes = Attributes { document, json, count, asked: BTreeSet::new() };
        for (_, name) in &changed {
            match attributes.read(name, [0.0; 4])? {
                Some(values) => offsets.extend(values.into_iter().map(Vec4::from)),
                None => {
                    document.reserve(count * 4)?;
                    offsets.resize(offsets.len() + count, Vec4::ZERO);
                }
            }
        }
        attributes.list_unread(Ignored::MorphAttribute, &["NORMAL", "TANGENT"]);
    }
    Ok(MorphTargets::new(changed.into_iter().map(|(attribute, _)| attribute).collect(), offsets, count))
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

/// Every set of joints, with each vertex's weights brought to a sum of 1.
fn influences(attributes: &mut Attributes) -> Result<Vec<Vec<Influence>>, String> {
    let mut sets: Vec<Vec<Influence>> = Vec::new();
    while let Some(joints) = attributes.read(&format!("JOINTS_{}", sets.len()), [0.0; 4])? {
        let weights = attributes.read(&format!("WEIGHTS_{}", sets.len()), [0.0; 4])?;
        let weights = weights.ok_or_else(|| format!("a mesh has JOINTS_{0} and no WEIGHTS_{0}", sets.len()))?;
        let weights = weights.into_iter().map(|weights| weights.map(|weight| weight.max(0.0)));
        sets.push(joints.into_iter().zip(weights).map(|(joints, weights)| Influence { joints, weights }).collect());
    }
    for vertex in 0..sets.first().map_or(0, Vec::len) {
        let mut sum: f32 = sets.iter().flat_map(|set| set[vertex].weights).sum();
        if sum == 0.0 {
            (sets[0][vertex].weights[0], sum) = (1.0, 1.0);
        }
        for Influence { joints, weights } in sets.iter_mut().map(|set| &mut set[vertex]) {
            *weights = weights.map(|weight| weight / sum);
            // Exporters leave rubbish in the joints that have no weight.
            *joints = std::array::from_fn(|n| if weights[n] > 0.0 { joints[n].max(0.0) } else { 0.0 });
        }
    }
    Ok(sets)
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
    fn by_corner<T: Copy>(values: &[T], indices: &[u32]) -> Vec<T> {
        indices.iter().filter_map(|&index| values.get(index as usize).copied()).collect()
    }
    geometry.influences = geometry.influences.iter().map(|set| by_corner(set, &geometry.indices)).collect();
    geometry.more_uvs = by_corner(&geometry.more_uvs, &geometry.indices);
    geometry.has_normals = true;
    geometry.indices = (0..geometry.vertices.len() as u32).collect();
}
