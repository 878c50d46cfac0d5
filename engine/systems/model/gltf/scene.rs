//! Puts a model together from a glTF file's nodes, with the meshes, skins, lights and cameras on them.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use glam::Affine3A;
use gltf::json::{self, Index};
use rustc_hash::FxHashMap;

use super::accessor::Document;
use super::ignored::Ignored;
use super::light::{self, Units};
use super::material::Materials;
use super::node::{self, Tree, name_or};
use super::{animation, primitive, within};
use crate::core::asset::Loader;
use crate::systems::model::Model;
use crate::systems::model::asset::{ModelNode, Part, Skin};
use crate::systems::model::geometry::Geometry;
use crate::systems::model::names::make_unique;

const MAX_PARTS: usize = 65_536;
const MAX_JOINTS: usize = 1024;
const MAX_WEIGHTS: usize = 65_536;
/// Bytes in the name of a morph target or a material, which is copied for each node that has it.
const MAX_NAME: usize = 256;
const MAX_INSTANCES: usize = 262_144;
/// Coordinates and indices, with each copy of a mesh counted anew, as it is when the model becomes a collider.
const MAX_PLACED_NUMBERS: usize = 128 << 20;

pub(crate) fn read(document: &Document, loader: &Loader) -> Result<Model, String> {
    let mut model = Model::default();
    let tree = Tree::read(document)?;
    let (shown, units) = (tree.shown(document)?, Units::of(document.root));
    let materials = Materials::new(document, loader);
    let mut meshes = Meshes { document, materials, geometries: FxHashMap::default(), instances: 0, numbers: 0 };

    for skin in &document.root.skins {
        model.skins.push(read_skin(document, skin, &tree.places)?);
    }
    for (place, &(index, parent)) in tree.order.iter().enumerate() {
        add_node(&mut model, document, index, parent)?;
        if !shown[place] {
            continue;
        }
        let source = &document.root.nodes[index];
        if let Some(camera) = source.camera {
            model.cameras.push((place, node::camera(document.get(camera)?)?));
        }
        if let Some(light) = source.extensions.as_ref().and_then(|it| it.khr_lights_punctual.as_ref()) {
            model.lights.push((place, light::read(document, light.light, units)?));
        }
        if let Some(mesh) = source.mesh {
            meshes.add(&mut model.parts, mesh, index, place)?;
        }
    }
    for (index, source) in document.root.animations.iter().enumerate() {
        let clip = animation::read(document, source, index, &tree.places, &mut model.nodes)?;
        model.clips.push(clip);
    }

    // A node that is drawn has the first claim to its name.
    let mut nodes: Vec<_> = model.nodes.iter_mut().zip(shown).collect();
    nodes.sort_by_key(|(_, shown)| !shown);
    for name in make_unique(nodes.into_iter().map(|(node, _)| &mut node.name).collect()) {
        document.ignored.add(Ignored::NodeName, name);
    }
    for name in make_unique(model.clips.iter_mut().map(|clip| &mut clip.name).collect()) {
        document.ignored.add(Ignored::ClipName, name);
    }
    model.warnings = document.ignored.warnings();
    model.rest = model.resolve(&model.local_rest);
    Ok(model)
}

fn add_node(model: &mut Model, document: &Document, index: usize, parent: Option<usize>) -> Result<(), String> {
    let source = &document.root.nodes[index];
    let name = name_or(&source.name, "node", index);
    if document.json["nodes"][index]["extras"].as_object().is_some_and(|extras| !extras.is_empty()) {
        document.ignored.add(Ignored::Extras, &name);
    }
    let (placement, matrix) = node::placement(source)?;
    model.local_rest.placements.push(placement);

    let weights = &mut model.local_rest.weights;
    let first = weights.len();
    if let Some(mesh) = source.mesh.map(|mesh| document.get(mesh)).transpose()? {
        let count = mesh.primitives.iter().map(|it| it.targets.as_ref().map_or(0, Vec::len)).max().unwrap_or(0);
        within(first + count, MAX_WEIGHTS, "morph targets")?;
        weights.extend(source.weights.as_ref().or(mesh.weights.as_ref()).into_iter().flatten().take(count));
        weights.resize(first + count, 0.0);
        let names = &document.json["meshes"][source.mesh.map_or(0, |mesh| mesh.value())]["extras"]["targetNames"];
        model.morph_names.extend((0..count).map(|target| short_name(&names[target], "morph", target)));
        if !weights[first..].iter().all(|weight| weight.is_finite()) {
            return Err(format!("a morph weight of \"{name}\" is not finite"));
        }
    }
    model.nodes.push(ModelNode { name, parent, matrix, weights: first..weights.len() });
    Ok(())
}

fn short_name(name: &serde_json::Value, kind: &str, index: usize) -> String {
    name_or(&name.as_str().filter(|name| name.len() <= MAX_NAME).map(str::to_owned), kind, index)
}

/// Turns meshes into parts. Nodes that share a mesh share its geometry.
struct Meshes<'a> {
    document: &'a Document<'a>,
    materials: Materials<'a>,
    /// By mesh and primitive, each with the number of joints that it needs.
    geometries: FxHashMap<(usize, usize), (Arc<Geometry>, usize)>,
    instances: usize,
    numbers: usize,
}

impl Meshes<'_> {
    /// `index` is the node's in the file, and `node` its place in the model.
    fn add(&mut self, parts: &mut Vec<Part>, mesh: Index<json::Mesh>, index: usize, node: usize) -> Result<(), String> {
        let document = self.document;
        let instances: Option<Arc<[Affine3A]>> = node::instances(document, index)?.map(Into::into);
        let (source, copies) = (document.get(mesh)?, instances.as_ref().map_or(1, |all| all.len()));
        for (place, primitive) in source.primitives.iter().enumerate() {
            let json = &document.json["meshes"][mesh.value()]["primitives"][place];
            if json["attributes"]["POSITION"].is_null() {
                document.ignored.add(Ignored::Primitive, name_or(&source.name, "mesh", mesh.value()));
                continue;
            }
            let material = self.materials.get(primitive.material)?;
            let key = (mesh.value(), place);
            if let Entry::Vacant(entry) = self.geometries.entry(key) {
                let geometry = primitive::read(document, primitive, json, &material)?;
                let last = geometry.influences.iter().flatten().flat_map(|it| it.joints).fold(0.0, f32::max);
                entry.insert((Arc::new(geometry), (last as usize).saturating_add(1)));
            }
            let (geometry, needed) = self.geometries[&key].clone();
            let skin = document.root.nodes[index].skin.filter(|_| !geometry.influences.is_empty());
            if let Some(skin) = skin {
                let joints = document.get(skin)?.joints.len();
                if needed > joints {
                    return Err(format!("mesh {mesh} uses a joint that its skin of {joints} does not have"));
                }
            }
            self.instances += copies;
            self.numbers += copies * (geometry.vertices.len() * 3 + geometry.indices.len());
            within(parts.len() + 1, MAX_PARTS, "parts")?;
            within(self.instances, MAX_INSTANCES, "instances")?;
            within(self.numbers, MAX_PLACED_NUMBERS, "coordinates and indices in all copies of its meshes")?;
            let skin = skin.map(|skin| skin.value());
            let name = primitive.material.map(|it| &document.json["materials"][it.value()]["name"]);
            let label = (source.primitives.len() > 1)
                .then(|| short_name(name.unwrap_or(&serde_json::Value::Null), "part", place));
            parts.push(Part { node, geometry, material, label, skin, instances: instances.clone() });
        }
        Ok(())
    }
}

fn read_skin(document: &Document, skin: &json::Skin, places: &[usize]) -> Result<Skin, String> {
    within(skin.joints.len(), MAX_JOINTS, "joints in one skin")?;
    let binds = skin.inverse_bind_matrices.map(|index| document.floats(index, [0.0; 16])).transpose()?;
    if let Some(binds) = binds.as_ref().filter(|binds| binds.len() < skin.joints.len()) {
        return Err(format!("a skin of {} joints has {} inverse bind matrices", skin.joints.len(), binds.len()));
    }
    let joints = skin.joints.iter().enumerate().map(|(joint, &node)| {
        document.get(node)?;
        Ok((places[node.value()], binds.as_ref().map_or(Affine3A::IDENTITY, |binds| node::affine(&binds[joint]))))
    });
    joints.collect::<Result<_, _>>().map(Skin)
}
