//! The tree of a glTF file's nodes, and what is read from a single one.

use glam::{Affine3A, Mat4, Vec3, Vec4};
use gltf::json;

use super::accessor::{Document, index_in};
use super::ignored::Ignored;
use super::{checked, within};
use crate::systems::camera::Camera;
use crate::systems::model::clip::rotation;
use crate::systems::model::pose::Placement;

const MAX_NODES: usize = 65_536;

pub(crate) struct Tree {
    /// The file's nodes with parents first, each with its parent's place in this list.
    pub order: Vec<(usize, Option<usize>)>,
    /// The place in `order` of each of the file's nodes.
    pub places: Vec<usize>,
}

impl Tree {
    pub(crate) fn read(document: &Document) -> Result<Tree, String> {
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

    /// Whether each node of `order` is in the default scene. With no scenes, all are.
    pub(crate) fn shown(&self, document: &Document) -> Result<Vec<bool>, String> {
        let root = document.root;
        let Some(default) = root.scene.map(|scene| document.get(scene)).transpose()?.or(root.scenes.first()) else {
            return Ok(vec![true; self.order.len()]);
        };
        default.nodes.iter().try_for_each(|&node| document.get(node).map(drop))?;
        let shown = self.below(default.nodes.iter());
        let is_hidden = |node: &json::Index<json::Node>| self.places.get(node.value()).is_some_and(|&it| !shown[it]);
        for (index, scene) in root.scenes.iter().enumerate().filter(|(_, scene)| scene.nodes.iter().any(is_hidden)) {
            document.ignored.add(Ignored::Scene, name_or(&scene.name, "scene", index));
        }
        for (&(index, _), used) in self.order.iter().zip(self.below(root.scenes.iter().flat_map(|it| &it.nodes))) {
            let node = &root.nodes[index];
            if !used && (node.mesh.is_some() || node.camera.is_some() || node.extensions.is_some()) {
                document.ignored.add(Ignored::Node, name_or(&node.name, "node", index));
            }
        }
        Ok(shown)
    }

    fn below<'a>(&self, tops: impl Iterator<Item = &'a json::Index<json::Node>>) -> Vec<bool> {
        let mut below = vec![false; self.order.len()];
        tops.filter_map(|top| self.places.get(top.value())).for_each(|&place| below[place] = true);
        for (place, (_, parent)) in self.order.iter().enumerate() {
            below[place] |= parent.is_some_and(|parent| below[parent]);
        }
        below
    }
}

/// What has no name is called by its kind and its index in the file.
pub(crate) fn name_or(name: &Option<String>, kind: &str, index: usize) -> String {
    name.clone().filter(|name| !name.is_empty()).unwrap_or_else(|| format!("{kind} {index}"))
}

pub(crate) fn affine(columns: &[f32; 16]) -> Affine3A {
    Affine3A::from_mat4(Mat4::from_cols_array(columns))
}

/// With the node's matrix, if that flattens or shears it in a way that the placement does not hold.
pub(crate) fn placement(node: &json::Node) -> Result<(Placement, Option<Affine3A>), String> {
    let matrix = node.matrix.as_ref().map(affine);
    let (scale, turn, position) = match matrix {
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
    if !(scale.is_finite() && position.is_finite() && matrix.is_none_or(|matrix| matrix.is_finite())) {
        return Err("a node's transform is not finite".to_owned());
    }
    let placement = Placement { position, rotation: rotation(turn), scale };
    let tolerance = scale.abs().max_element() * 1e-4;
    Ok((placement, matrix.filter(|matrix| !matrix.abs_diff_eq(placement.matrix(), tolerance))))
}

/// Where `EXT_mesh_gpu_instancing` puts copies of a node's mesh, relative to the node.
pub(crate) fn instances(document: &Document, node: usize) -> Result<Option<Vec<Affine3A>>, String> {
    const READ: [&str; 3] = ["TRANSLATION", "ROTATION", "SCALE"];
    let attributes = &document.json["nodes"][node]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"];
    let mut count = None;
    for (name, index) in attributes.as_object().into_iter().flatten() {
        let length = document.get(index_in(index)?)?.count.0;
        if count.replace(length).is_some_and(|other| other != length) {
            return Err(format!("the instances of node {node} have attributes of different lengths"));
        }
        if !READ.contains(&name.as_str()) {
            document.ignored.add(Ignored::Attribute, name);
        }
    }
    let Some(count) = count.map(|count| usize::try_from(count).unwrap_or(usize::MAX)) else { return Ok(None) };
    document.reserve(count.saturating_mul(16))?;
    let [positions, turns, scales] = READ
        .map(|name| attributes.get(name).map_or(Ok(Vec::new()), |index| document.floats(index_in(index)?, [0.0; 4])));
    let (positions, turns, scales) = (positions?, turns?, scales?);
    let instance = |index: usize| {
        let value = |values: &[[f32; 4]], absent: Vec4| values.get(index).map_or(absent, |&value| value.into());
        Affine3A::from_scale_rotation_translation(
            value(&scales, Vec4::ONE).truncate(),
            rotation(value(&turns, Vec4::W)),
            value(&positions, Vec4::ZERO).truncate(),
        )
    };
    Ok(Some((0..count).map(instance).collect()))
}

/// Values beyond what a `camera` takes are brought within it, since they are no reason to refuse the meshes.
pub(crate) fn camera(camera: &json::Camera) -> Result<Camera, String> {
    let plain = Camera::default();
    let mut camera = match (&camera.perspective, &camera.orthographic) {
        (Some(lens), _) => {
            let (near, far) = (lens.znear, lens.zfar.unwrap_or(plain.far.max(lens.znear * 1e4)));
            Camera { fov: lens.yfov.to_degrees().clamp(0.01, 179.0), near, far, ..plain }
        }
        (_, Some(lens)) => Camera {
            orthographic: true,
            height: (2.0 * lens.ymag.abs()).clamp(1e-3, 1e7),
            near: lens.znear.max(1e-3),
            far: lens.zfar,
            ..plain
        },
        _ => plain,
    };
    camera.near = camera.near.clamp(1e-4, 1e6);
    camera.far = camera.far.clamp((camera.near * 1.001).max(1e-3), 1e7);
    checked(camera, "camera")
}
