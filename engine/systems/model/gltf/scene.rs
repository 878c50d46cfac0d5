//! A glTF file's tree of nodes, with the meshes, skins, lights and cameras on them.

use std::sync::Arc;

use glam::{Affine3A, Mat4, Vec3, Vec4};
use gltf::json::extensions::scene::khr_lights_punctual as punctual;
use gltf::json::{self, Index};
use rustc_hash::FxHashMap;

use super::accessor::{Document, valid};
use super::material::{Materials, color};
use super::{animation, primitive};
use crate::core::asset::Loader;
use crate::core::data::Data;
use crate::systems::camera::Camera;
use crate::systems::light::{Light, LightKind};
use crate::systems::model::Model;
use crate::systems::model::asset::{ModelNode, Part, Skin};
use crate::systems::model::clip::{Placement, rotation};
use crate::systems::model::geometry::Geometry;

const MAX_NODES: usize = 65_536;
const MAX_PARTS: usize = 65_536;
const MAX_JOINTS: usize = 1024;

pub fn read(document: &Document, loader: &Loader) -> Result<Model, String> {
    let mut model = Model::default();
    let Tree { order, places } = Tree::read(document)?;
    let shown = shown(document)?;
    let mut materials = Materials::new(document, loader);
    let mut geometries: FxHashMap<(usize, usize), Arc<Geometry>> = FxHashMap::default();
    let mut in_scene = Vec::new();

    for skin in &document.root.skins {
        model.skins.push(read_skin(document, skin, &places)?);
    }
    for (node, &(index, parent)) in order.iter().enumerate() {
        let source = &document.root.nodes[index];
        let name = source.name.clone().unwrap_or_else(|| format!("node {index}"));
        model.nodes.push(ModelNode { name, parent, placement: placement(source)? });
        in_scene.push(parent.map_or(shown[index], |parent| in_scene[parent]));
        if !in_scene[node] {
            continue;
        }
        if let Some(camera) = source.camera {
            model.cameras.push((node, read_camera(document.get(camera)?)?));
        }
        if let Some(light) = source.extensions.as_ref().and_then(|it| it.khr_lights_punctual.as_ref()) {
            model.lights.push((node, read_light(document, light.light)?));
        }
        let Some(mesh_index) = source.mesh else { continue };
        let mesh = document.get(mesh_index)?;
        for (place, primitive) in mesh.primitives.iter().enumerate() {
            let (material, uv_set) = materials.get(primitive.material)?;
            let geometry = match geometries.get(&(mesh_index.value(), place)) {
                Some(geometry) => geometry.clone(),
                None => {
                    Arc::new(primitive::read(document, primitive, uv_set, mesh.weights.as_deref().unwrap_or_default())?)
                }
            };
            geometries.insert((mesh_index.value(), place), geometry.clone());
            document.reserve(geometry.indices.len())?;
            let skin = source.skin.filter(|_| !geometry.influences.is_empty());
            if let Some(skin) = skin {
                let joints = document.get(skin)?.joints.len();
                if geometry.influences.iter().flat_map(|it| it.joints).any(|joint| joint as usize >= joints) {
                    return Err(format!("mesh {mesh_index} uses a joint that its skin of {joints} does not have"));
                }
            }
            within(model.parts.len() + 1, MAX_PARTS, "parts")?;
            model.parts.push(Part { node, geometry, material, skin: skin.map(|skin| skin.value()) });
        }
    }
    for (index, source) in document.root.animations.iter().enumerate() {
        model.clips.push(animation::read(document, source, index, &places)?);
    }
    model.rest = model.matrices(&model.nodes.iter().map(|node| node.placement).collect::<Vec<_>>());
    Ok(model)
}

fn within(count: usize, most: usize, what: &str) -> Result<(), String> {
    if count > most { Err(format!("it has {count} {what}, and the limit is {most}")) } else { Ok(()) }
}

struct Tree {
    /// The file's nodes with parents first, each with its parent's place in this list.
    order: Vec<(usize, Option<usize>)>,
    /// The place in `order` of each of the file's nodes.
    places: Vec<usize>,
}

impl Tree {
    fn read(document: &Document) -> Result<Tree, String> {
        let nodes = &document.root.nodes;
        within(nodes.len(), MAX_NODES, "nodes")?;
        let mut has_parent = vec![false; nodes.len()];
        for &child in nodes.iter().flat_map(|node| node.children.iter().flatten()) {
            document.get(child)?;
            if std::mem::replace(&mut has_parent[child.value()], true) {
                return Err(format!("node {child} has two parents"));
            }
        }
        let mut order: Vec<_> =
            (0..nodes.len()).filter(|&index| !has_parent[index]).map(|index| (index, None)).collect();
        let mut places = vec![0; nodes.len()];
        for place in 0..nodes.len() {
            let &(index, _) = order.get(place).ok_or("a node is its own ancestor")?;
            places[index] = place;
            order.extend(nodes[index].children.iter().flatten().map(|child| (child.value(), Some(place))));
        }
        Ok(Tree { order, places })
    }
}

/// Which nodes are roots of the default scene. With no scenes, all count.
fn shown(document: &Document) -> Result<Vec<bool>, String> {
    let scene = document.root.scene.map(|scene| document.get(scene)).transpose()?.or(document.root.scenes.first());
    let mut shown = vec![scene.is_none(); document.root.nodes.len()];
    for &root in scene.iter().flat_map(|scene| &scene.nodes) {
        document.get(root)?;
        shown[root.value()] = true;
    }
    Ok(shown)
}

fn affine(columns: &[f32; 16]) -> Affine3A {
    Affine3A::from_mat4(Mat4::from_cols_array(columns))
}

fn placement(node: &json::Node) -> Result<Placement, String> {
    let (scale, turn, position) = match node.matrix.as_ref().map(affine) {
        Some(matrix) if matrix.is_finite() && matrix.matrix3.determinant().is_normal() => {
            let (scale, turn, position) = matrix.to_scale_rotation_translation();
            (scale, turn.into(), position)
        }
        Some(flat) => (Vec3::ZERO, Vec4::W, flat.translation.into()),
        None => (
            node.scale.map_or(Vec3::ONE, Vec3::from),
            node.rotation.map_or(Vec4::W, |turn| turn.0.into()),
            node.translation.unwrap_or_default().into(),
        ),
    };
    if !(scale.is_finite() && position.is_finite()) {
        return Err("a node's transform is not finite".to_owned());
    }
    Ok(Placement { position, rotation: rotation(turn), scale })
}

fn read_skin(document: &Document, skin: &json::Skin, places: &[usize]) -> Result<Skin, String> {
    within(skin.joints.len(), MAX_JOINTS, "joints in one skin")?;
    let binds =
        skin.inverse_bind_matrices.map(|index| document.floats(index, [0.0; 16])).transpose()?.unwrap_or_default();
    let joints = skin.joints.iter().enumerate().map(|(joint, &node)| {
        document.get(node)?;
        Ok((places[node.value()], binds.get(joint).map_or(Affine3A::IDENTITY, affine)))
    });
    joints.collect::<Result<_, _>>().map(Skin)
}

/// Holds what came from a file to the rules of what comes from TOML.
fn checked<T: Data>(record: T, what: &str) -> Result<T, String> {
    T::from_value(&record.to_value()).map_err(|error| error.at(what).to_string())
}

fn read_camera(camera: &json::Camera) -> Result<Camera, String> {
    let plain = Camera::default();
    let camera = match (&camera.perspective, &camera.orthographic) {
        (Some(lens), _) => {
            let (near, far) = (lens.znear, lens.zfar.unwrap_or(plain.far.max(lens.znear * 1e4)));
            Camera { fov: lens.yfov.to_degrees(), near, far, ..plain }
        }
        (_, Some(lens)) => Camera {
            orthographic: true,
            height: 2.0 * lens.ymag.abs(),
            near: lens.znear.max(1e-3),
            far: lens.zfar,
            ..plain
        },
        _ => plain,
    };
    checked(camera, "camera")
}

fn read_light(document: &Document, index: Index<punctual::Light>) -> Result<Light, String> {
    let lights = document.root.extensions.as_ref().and_then(|it| it.khr_lights_punctual.as_ref());
    let source = lights.and_then(|it| it.lights.get(index.value()));
    let source = source.ok_or_else(|| format!("it refers to light {index}, which it does not have"))?;
    let kind = match valid(&source.type_, "a kind of light")? {
        punctual::Type::Directional => LightKind::Directional,
        punctual::Type::Point => LightKind::Point,
        punctual::Type::Spot => LightKind::Spot,
    };
    // A white surface under π lux sends back 1 candela a square metre, which is this engine's brightness of 1.
    let brightness = (source.intensity / std::f32::consts::PI).clamp(0.0, 1e5);
    let mut light = Light {
        kind,
        color: color(source.color, 1.0),
        brightness,
        // Without a range, it ends where it has fallen to 1/400.
        range: source.range.unwrap_or(brightness.sqrt() * 20.0).clamp(0.01, 1e4),
        attenuation: Some([0.0, 0.0, 1.0]),
        ..Light::default()
    };
    if let Some(spot) = &source.spot {
        light.outer_angle = (2.0 * spot.outer_cone_angle.to_degrees()).clamp(0.1, 180.0);
        light.inner_angle = Some((2.0 * spot.inner_cone_angle.to_degrees()).clamp(0.0, light.outer_angle));
    }
    checked(light, "light")
}
