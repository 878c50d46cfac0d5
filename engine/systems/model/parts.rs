//! What a `mesh` changes in its model by name: how parts look, and the weights of morph targets.

use std::borrow::Cow;

use indexmap::IndexSet;

use super::asset::Part;
use super::names::{error_in_model, find, report};
use super::{Material, Mesh, Model};
use crate::core::asset::{Assets, Ref};
use crate::core::content::Parts;
use crate::core::data::{Color, DataError};
use crate::core::world::Component;
use crate::record;

record! {
    /// How a part of a model looks. What is left out is as for the node above it.
    pub struct PartLook {
        /// Whether it is drawn.
        visible: Option<bool> = None,
        /// Takes the place of its own material, and of the mesh's.
        material: Option<Ref<Material>> = None,
        /// Takes the place of the mesh's `color`.
        color: Option<Color> = None,
    }
}

impl PartLook {
    /// This, with what it leaves out taken from `other`.
    pub(super) fn over(&self, other: &PartLook) -> PartLook {
        PartLook {
            visible: self.visible.or(other.visible),
            material: self.material.clone().or_else(|| other.material.clone()),
            color: self.color.or(other.color),
        }
    }
}

/// Each node that has a mesh, followed by `node/material` for each of its materials if it has several.
pub(crate) fn part_names(model: &Model) -> Vec<String> {
    let mut names = IndexSet::new();
    for parts in model.parts.chunk_by(|a, b| a.node == b.node) {
        let node = &model.nodes[parts[0].node].name;
        names.insert(node.clone());
        names.extend(parts.iter().filter_map(|part| Some(format!("{node}/{}", part.label.as_ref()?))));
    }
    names.into_iter().collect()
}

impl Model {
    /// The node that a part's name stands for, with a label if it is only one of that node's materials.
    pub(super) fn part(&self, name: &str) -> Result<(usize, Option<&str>), DataError> {
        let node = |is_named: fn(&str, &str) -> bool| self.node_names().position(|known| is_named(known, name));
        let whole = node(|a, b| a == b).or_else(|| node(str::eq_ignore_ascii_case)).map(|node| (node, None));
        let labelled = || {
            self.parts.iter().find_map(|part| {
                let (node, label) = (&self.nodes[part.node].name, part.label.as_deref()?);
                let (first, rest) = name.split_at_checked(node.len())?;
                let fits = first.eq_ignore_ascii_case(node) && rest.strip_prefix('/')?.eq_ignore_ascii_case(label);
                fits.then_some((part.node, Some(label)))
            })
        };
        whole.or_else(labelled).ok_or_else(|| DataError::unknown("part", name, part_names(self)))
    }

    pub(super) fn distinct_morphs(&self) -> IndexSet<&str> {
        self.morph_names.iter().map(String::as_str).collect()
    }

    /// A morph target's name, as the model spells it.
    pub(super) fn morph(&self, name: &str) -> Result<&str, DataError> {
        match find("morph target", name, self.morph_names.iter().map(String::as_str)) {
            Ok(index) => Ok(&self.morph_names[index]),
            Err(_) => Err(DataError::unknown("morph target", name, self.distinct_morphs())),
        }
    }
}

impl Mesh {
    /// Puts `morphs` in place of a pose's weights.
    pub(crate) fn apply_morphs(&self, model: &Model, weights: &mut [f32], assets: &Assets) {
        for (name, weight) in &self.morphs {
            match model.morph(name) {
                Ok(name) => (weights.iter_mut().zip(&model.morph_names))
                    .filter(|(_, known)| *known == name)
                    .for_each(|(own, _)| *own = *weight),
                Err(error) => self.report(assets, error.at("morphs")),
            }
        }
    }

    fn report(&self, assets: &Assets, error: DataError) {
        // A level of detail may well lack a part.
        if self.lods.iter().all(|level| level.model != self.model) {
            report(assets, Mesh::NAME, error_in_model(self.model.as_ref().map_or("", Ref::name), error));
        }
    }
}

/// A mesh's `parts`, matched with its model.
pub(crate) struct PartLooks<'a> {
    mesh: &'a Mesh,
    /// One for each node, or none at all if the mesh names no part.
    nodes: Vec<PartLook>,
    labelled: Vec<(usize, &'a str, &'a PartLook)>,
}

impl<'a> PartLooks<'a> {
    pub(crate) fn new(mesh: &'a Mesh, model: &'a Model, assets: &Assets) -> PartLooks<'a> {
        let mut looks = PartLooks { mesh, nodes: Vec::new(), labelled: Vec::new() };
        if mesh.parts.is_empty() {
            return looks;
        }
        looks.nodes.resize(model.nodes.len(), PartLook::default());
        for (name, look) in &mesh.parts {
            match model.part(name) {
                Ok((node, None)) => looks.nodes[node] = look.over(&looks.nodes[node]),
                Ok((node, Some(label))) => looks.labelled.push((node, label, look)),
                Err(error) => mesh.report(assets, error.at("parts")),
            }
        }
        for (node, parent) in model.nodes.iter().enumerate().filter_map(|(index, node)| Some((index, node.parent?))) {
            looks.nodes[node] = looks.nodes[node].over(&looks.nodes[parent]);
        }
        looks
    }

    pub(crate) fn shows(&self, node: usize) -> bool {
        self.nodes.get(node).and_then(|look| look.visible).unwrap_or(true)
    }

    /// The mesh as it is for one part. `None` if that is hidden.
    pub(crate) fn of(&self, part: &Part) -> Option<Cow<'a, Mesh>> {
        let Some(node) = self.nodes.get(part.node) else { return Some(Cow::Borrowed(self.mesh)) };
        let own =
            self.labelled.iter().find(|(node, label, _)| *node == part.node && part.label.as_deref() == Some(label));
        match own.map_or_else(|| node.clone(), |(.., look)| look.over(node)) {
            PartLook { visible: Some(false), .. } => None,
            PartLook { material: None, color: None, .. } => Some(Cow::Borrowed(self.mesh)),
            PartLook { material, color, .. } => Some(Cow::Owned(Mesh {
                material: material.or_else(|| self.mesh.material.clone()),
                color: color.unwrap_or(self.mesh.color),
                ..self.mesh.clone()
            })),
        }
    }
}

/// Finds the parts and morph targets that the entities of a scene or prefab name, and their models lack.
pub(super) fn check_names(parts: &mut Parts) -> Vec<(usize, DataError)> {
    for (index, (_, entity)) in parts.entities.iter().enumerate() {
        let Some(mesh) = entity.get(Mesh::NAME) else { continue };
        for key in ["parts", "morphs"] {
            for name in mesh.get(key).as_table().into_iter().flat_map(|table| table.keys()) {
                let Some(file) = mesh.get("model").as_text() else { break };
                let Some(model) = parts.asset::<Model>(file) else { break };
                if let Some(error) = if key == "parts" { model.part(name).err() } else { model.morph(name).err() } {
                    parts.report(index, error_in_model(file, error).at(name).at(key).at(Mesh::NAME));
                }
            }
        }
    }
    Vec::new()
}
