//! Writes a mesh as GLB: a primitive for each submesh, with its pictures named by their paths in the pack.

use std::collections::BTreeSet;

use glam::{Affine2, Vec2, Vec3, Vec4};
use indexmap::IndexSet;
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde_json::{Value, json};

use super::{Mesh, Submesh, Topology, Vertices};
use crate::core::data::Color;
use crate::systems::model::Alpha;
use crate::tools::import::ogre::material::{Look, Wrap};

const FLOAT: u32 = 5126;
const UNSIGNED_INT: u32 = 5125;
/// Names in the pack are safe in a URI but for letters beyond ASCII, which any set encodes.
const URI: &AsciiSet = CONTROLS;

#[derive(Default)]
struct Writer {
    bytes: Vec<u8>,
    views: Vec<Value>,
    accessors: Vec<Value>,
    materials: IndexSet<Value>,
    textures: IndexSet<Value>,
    samplers: IndexSet<Value>,
    images: IndexSet<Value>,
    extensions: BTreeSet<&'static str>,
    left_out: BTreeSet<String>,
}

/// `looks` has one for each submesh. Returns the file, and what those looks have no use for.
pub(crate) fn write(mesh: &Mesh, name: &str, looks: &[&Look]) -> (Vec<u8>, BTreeSet<String>) {
    let mut writer = Writer::default();
    let sharing_count = mesh.submeshes.iter().filter(|submesh| submesh.own.is_none()).count();
    let drawn = mesh.submeshes.iter().zip(looks).filter(|(submesh, _)| !submesh.indices.is_empty());
    let primitives = drawn.filter_map(|(submesh, look)| {
        let vertices = submesh.own.as_ref().or(mesh.shared.as_ref())?;
        Some(writer.primitive(submesh, vertices, submesh.own.is_none() && sharing_count > 1, look))
    });
    let primitives: Vec<Value> = primitives.collect();
    let mut root = json!({
        "asset": { "version": "2.0", "generator": "tallow import" },
        "scene": 0,
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "name": name, "mesh": 0 }],
        "meshes": [{ "primitives": primitives }],
        "buffers": [{ "byteLength": writer.bytes.len() }],
        "bufferViews": writer.views,
        "accessors": writer.accessors,
        "materials": writer.materials,
        "textures": writer.textures,
        "samplers": writer.samplers,
        "images": writer.images,
        "extensionsUsed": writer.extensions,
    });
    // glTF allows no empty list.
    root.as_object_mut().into_iter().for_each(|root| root.retain(|_, value| *value != json!([])));
    let mut text = root.to_string().into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');
    let word = |number: usize| (number as u32).to_le_bytes();
    let header = [*b"glTF", word(2), word(28 + text.len() + writer.bytes.len()), word(text.len()), *b"JSON"];
    ([header.as_flattened(), &text, &word(writer.bytes.len()), b"BIN\0", &writer.bytes].concat(), writer.left_out)
}

fn linear(color: Vec4) -> [f32; 4] {
    let [r, g, b, a] = color.to_array().map(|channel| if channel > 0.0 { channel.min(1.0) } else { 0.0 });
    Color { r, g, b, a }.linear().into()
}

impl Writer {
    /// With `pick`, only the vertices that it uses are written, or each submesh would carry all of the shared ones.
    fn primitive(&mut self, submesh: &Submesh, vertices: &Vertices, pick: bool, look: &Look) -> Value {
        let mut kept: IndexSet<u32> = (0..if pick { 0 } else { vertices.positions.len() as u32 }).collect();
        let indices: Vec<u32> = submesh.indices.iter().map(|&index| kept.insert_full(index).0 as u32).collect();
        let kept = || kept.iter().map(|&index| index as usize);

        let position = self.floats(kept().map(|index| vertices.positions[index].to_array()));
        let (low, high) = super::bounds(kept().map(|index| vertices.positions[index]));
        self.accessors[position]["min"] = json!(low);
        self.accessors[position]["max"] = json!(high);
        let mut attributes = json!({ "POSITION": position });
        if !vertices.normals.is_empty() {
            let normals = kept().map(|index| vertices.normals[index].normalize_or(Vec3::Y).to_array());
            attributes["NORMAL"] = self.floats(normals).into();
        }
        for (&set, uvs) in &vertices.uvs {
            if set == look.uv_set {
                let uvs = kept().map(|index| if uvs[index].is_finite() { uvs[index] } else { Vec2::ZERO }.to_array());
                attributes["TEXCOORD_0"] = self.floats(uvs).into();
            } else {
                self.left_out.insert(format!("set {set} of texture coordinates"));
            }
        }
        if !vertices.colors.is_empty() && look.vertex_colors {
            attributes["COLOR_0"] = self.floats(kept().map(|index| linear(vertices.colors[index]))).into();
        } else if !vertices.colors.is_empty() {
            self.left_out.insert("vertex colours, where the material does not show them".to_owned());
        }
        let mode = match submesh.topology {
            Topology::Points => 0,
            Topology::Lines => 1,
            Topology::LineStrip => 3,
            Topology::Triangles => 4,
            Topology::Strip => 5,
            Topology::Fan => 6,
        };
        let indices = self.accessor(indices.into_iter(), 1, UNSIGNED_INT);
        let material = self.material(look, attributes.get("TEXCOORD_0").is_some());
        json!({ "attributes": attributes, "indices": indices, "mode": mode, "material": material })
    }

    fn floats<const N: usize>(&mut self, vectors: impl Iterator<Item = [f32; N]>) -> usize {
        self.accessor(vectors.flatten().map(f32::to_bits), N, FLOAT)
    }

    fn accessor(&mut self, words: impl Iterator<Item = u32>, width: usize, component: u32) -> usize {
        let offset = self.bytes.len();
        self.bytes.extend(words.flat_map(u32::to_le_bytes));
        let (length, index) = (self.bytes.len() - offset, self.views.len());
        let (kind, count) = (["SCALAR", "VEC2", "VEC3", "VEC4"][width - 1], length / 4 / width);
        self.views.push(json!({ "buffer": 0, "byteOffset": offset, "byteLength": length }));
        self.accessors.push(json!({ "bufferView": index, "componentType": component, "type": kind, "count": count }));
        index
    }

    fn material(&mut self, look: &Look, has_uvs: bool) -> usize {
        let mut material = json!({
            "name": look.name,
            "pbrMetallicRoughness": {
                "baseColorFactor": linear(look.color),
                "metallicFactor": 0,
                "roughnessFactor": look.roughness,
            },
            "emissiveFactor": linear(look.emission.extend(1.0))[..3],
            "doubleSided": look.two_sided,
        });
        match look.alpha {
            Alpha::Opaque => {}
            Alpha::Cutout => (material["alphaMode"], material["alphaCutoff"]) = (json!("MASK"), json!(look.cutoff)),
            Alpha::Blend | Alpha::Add => material["alphaMode"] = json!("BLEND"),
        }
        if look.unlit {
            self.extensions.insert("KHR_materials_unlit");
            material["extensions"] = json!({ "KHR_materials_unlit": {} });
        }
        if has_uvs {
            if let Some(path) = &look.texture {
                material["pbrMetallicRoughness"]["baseColorTexture"] = self.texture(path, look);
            }
            if let Some(path) = &look.emission_map {
                material["emissiveTexture"] = self.texture(path, look);
            }
        } else if look.texture.is_some() || look.emission_map.is_some() {
            self.left_out.insert(format!("the pictures of \"{}\", for want of texture coordinates", look.name));
        }
        self.materials.insert_full(material).0
    }

    fn texture(&mut self, path: &str, look: &Look) -> Value {
        let source = self.images.insert_full(json!({ "uri": format!("../{}", utf8_percent_encode(path, URI)) })).0;
        let [across, down] = look.wrap.map(|wrap| match wrap {
            Wrap::Repeat => 10497,
            Wrap::Clamp => 33071,
            Wrap::Mirror => 33648,
        });
        let filter = if look.pixelated { 9728 } else { 9729 };
        let sampler = self.samplers.insert_full(json!({ "wrapS": across, "wrapT": down, "magFilter": filter })).0;
        let mut used = json!({ "index": self.textures.insert_full(json!({ "source": source, "sampler": sampler })).0 });
        if look.uv_transform() != Affine2::IDENTITY {
            self.extensions.insert("KHR_texture_transform");
            let offset = look.uv_transform().translation;
            let transform = json!({ "offset": offset, "rotation": -look.turn, "scale": look.repeat });
            used["extensions"] = json!({ "KHR_texture_transform": transform });
        }
        used
    }
}
