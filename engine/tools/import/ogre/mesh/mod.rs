//! A mesh as both of its formats describe it, and its way into glTF. Nothing here touches a file.

pub(crate) mod binary;
mod components;
pub(crate) mod glb;
pub(crate) mod xml;

use std::collections::BTreeMap;

use glam::{Vec2, Vec3, Vec4};

use super::counted;

const MAX_VERTICES: usize = 3_000_000;
const MAX_SUBMESHES: usize = 4096;
/// Ogre's own limit.
const MAX_UV_SETS: u16 = 8;

#[derive(Default)]
pub(crate) struct Mesh {
    /// "v1.41" or "XML".
    pub format: String,
    pub shared: Option<Vertices>,
    pub submeshes: Vec<Submesh>,
    /// Each with its line, or 0.
    pub left_out: Vec<(u32, String)>,
}

/// Each list is as long as `positions`, or empty.
#[derive(Default)]
pub(crate) struct Vertices {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    /// sRGB.
    pub colors: Vec<Vec4>,
    pub uvs: BTreeMap<u16, Vec<Vec2>>,
}

pub(crate) struct Submesh {
    pub material: String,
    /// `None` if it uses the shared ones.
    pub own: Option<Vertices>,
    pub topology: Topology,
    pub indices: Vec<u32>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Topology {
    Points,
    Lines,
    LineStrip,
    Triangles,
    Strip,
    Fan,
}

impl Topology {
    /// In the order of their numbers in a binary file, with their names in XML.
    const NAMED: [(&str, Topology); 6] = [
        ("point_list", Topology::Points),
        ("line_list", Topology::Lines),
        ("line_strip", Topology::LineStrip),
        ("triangle_list", Topology::Triangles),
        ("triangle_strip", Topology::Strip),
        ("triangle_fan", Topology::Fan),
    ];

    /// The indices in the first point, line or triangle, and in each further one.
    fn corners(self) -> (usize, usize) {
        match self {
            Topology::Points => (1, 1),
            Topology::Lines => (2, 2),
            Topology::LineStrip => (2, 1),
            Topology::Triangles => (3, 3),
            Topology::Strip | Topology::Fan => (3, 1),
        }
    }
}

impl Submesh {
    /// How many points, lines or triangles it draws.
    fn drawn(&self) -> usize {
        let (first, further) = self.topology.corners();
        self.indices.len().checked_sub(first).map_or(0, |rest| 1 + rest / further)
    }
}

impl Mesh {
    fn vertex_sets(&self) -> impl Iterator<Item = &Vertices> {
        self.shared.iter().chain(self.submeshes.iter().flat_map(|submesh| &submesh.own))
    }

    pub(crate) fn has_colors(&self) -> bool {
        self.vertex_sets().any(|vertices| !vertices.colors.is_empty())
    }

    /// The lowest and the highest corner of its box.
    pub(crate) fn bounds(&self) -> (Vec3, Vec3) {
        bounds(self.vertex_sets().flat_map(|vertices| vertices.positions.iter().copied()))
    }

    pub(crate) fn summary(&self) -> String {
        let vertices = self.vertex_sets().map(|vertices| vertices.positions.len()).sum();
        let solid = self.submeshes.iter().filter(|submesh| submesh.topology.corners().0 == 3);
        let counts = [
            counted(self.submeshes.len(), "submesh", "submeshes"),
            counted(vertices, "vertex", "vertices"),
            counted(solid.map(Submesh::drawn).sum(), "triangle", "triangles"),
        ];
        format!("{}: {}", self.format, counts.join(", "))
    }

    /// Holds what a reader made to the rules that the writer relies on.
    fn checked(mut self) -> Result<Mesh, String> {
        check_size(self.submeshes.len(), self.vertex_sets().map(|vertices| vertices.positions.len()).sum())?;
        if self.vertex_sets().flat_map(|vertices| &vertices.positions).any(|position| !position.is_finite()) {
            return Err("a vertex has a position that is not a number".to_owned());
        }
        let is_alone = self.submeshes.len() == 1;
        for (number, submesh) in self.submeshes.iter_mut().enumerate() {
            let vertices = submesh.own.as_ref().or(self.shared.as_ref());
            let count = vertices.ok_or_else(|| format!("submesh {number} has no vertices"))?.positions.len() as u32;
            if let Some(index) = submesh.indices.iter().find(|&&index| index >= count) {
                return Err(format!("submesh {number} uses vertex {index}, but has only {count}"));
            }
            if submesh.indices.is_empty() && (is_alone || submesh.own.is_some()) {
                submesh.indices = (0..count).collect();
            }
            let (first, further) = submesh.topology.corners();
            submesh.indices.truncate(submesh.drawn().checked_sub(1).map_or(0, |rest| first + rest * further));
        }
        if self.submeshes.iter().all(|submesh| submesh.indices.is_empty()) {
            return Err("the mesh has nothing to draw".to_owned());
        }
        Ok(self)
    }
}

fn check_size(submeshes: usize, vertices: usize) -> Result<(), String> {
    match submeshes > MAX_SUBMESHES || vertices > MAX_VERTICES {
        true => Err(format!("a mesh has at most {MAX_SUBMESHES} submeshes and {MAX_VERTICES} vertices")),
        false => Ok(()),
    }
}

fn bounds(positions: impl Iterator<Item = Vec3>) -> (Vec3, Vec3) {
    positions.fold((Vec3::MAX, Vec3::MIN), |(low, high), position| (low.min(position), high.max(position)))
}
