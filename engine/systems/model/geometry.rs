//! Vertices and how they join up.

use crate::core::bounds::Bounds;
use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Vec2, Vec3, Vec4};

use super::morph::MorphTargets;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct Vertex {
    pub position: Vec3,
    pub normal: Vec3,
    /// The top of a picture is at v = 0.
    pub uv: Vec2,
    /// Linear.
    pub color: [f32; 4],
}

impl Vertex {
    pub(crate) fn new(position: Vec3, normal: Vec3, uv: Vec2) -> Self {
        Self { position, normal, uv, color: [1.0; 4] }
    }
}

/// Four of the joints that move one vertex. The weights of all its joints sum to 1.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct Influence {
    pub joints: [f32; 4],
    pub weights: [f32; 4],
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Topology {
    Points,
    Lines,
    Triangles,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Convexity {
    Flat,
    /// No vertex is in front of any triangle.
    Convex,
    Concave,
}

/// What joints and morph targets do to a mesh at one moment. The targets act first.
#[derive(Default)]
pub(crate) struct Deformation {
    pub joints: Vec<Affine3A>,
    /// Each morph target that has a weight, with that weight.
    pub weights: Vec<(usize, f32)>,
}

#[derive(Clone)]
pub(crate) struct Geometry {
    pub vertices: Vec<Vertex>,
    /// Whether the vertices' normals mean anything. If not, triangles are flat, and points and lines unlit.
    pub has_normals: bool,
    /// One a vertex, or none. `w` is the sign of the bitangent.
    pub tangents: Vec<Vec4>,
    /// The second to fifth sets of texture coordinates. One a vertex, or none.
    pub more_uvs: Vec<[Vec2; 4]>,
    /// As many sets as the vertex with the most joints needs, each with one a vertex.
    pub influences: Vec<Vec<Influence>>,
    pub morphs: MorphTargets,
    pub indices: Vec<u32>,
    pub topology: Topology,
    pub bounds: Bounds,
}

impl Geometry {
    pub(crate) fn new(vertices: Vec<Vertex>, indices: Vec<u32>, topology: Topology) -> Self {
        let bounds = Bounds::around(vertices.iter().map(|vertex| vertex.position.into()));
        let (tangents, more_uvs, influences, morphs) = Default::default();
        Self { vertices, has_normals: true, tangents, more_uvs, influences, morphs, indices, topology, bounds }
    }

    /// Anticlockwise seen from outside. Points and lines have none.
    pub(crate) fn triangles(&self) -> &[[u32; 3]] {
        if self.topology == Topology::Triangles { self.indices.as_chunks().0 } else { &[] }
    }

    /// Points, lines, and meshes that would take long to test count as concave.
    pub(crate) fn convexity(&self) -> Convexity {
        const MAX_TESTS: usize = 1 << 20;
        if self.topology != Topology::Triangles || self.triangles().len() * self.vertices.len() > MAX_TESTS {
            return Convexity::Concave;
        }
        let (mut found, tolerance) = (Convexity::Flat, self.bounds.half.length() * 1e-3);
        for corners in self.triangles() {
            let [a, b, c] = corners.map(|index| self.vertices[index as usize].position);
            let normal = (b - a).cross(c - a).normalize_or_zero();
            for height in self.vertices.iter().map(|vertex| normal.dot(vertex.position - a)) {
                if height > tolerance {
                    return Convexity::Concave;
                } else if height < -tolerance {
                    found = Convexity::Convex;
                }
            }
        }
        found
    }

    /// Where the vertices are once `deformation` and then `transform` have moved them.
    pub(crate) fn positions(&self, Deformation { joints, weights }: &Deformation, transform: Affine3A) -> Vec<Vec3> {
        let mut points: Vec<Vec3> = self.vertices.iter().map(|vertex| vertex.position).collect();
        for &(target, weight) in weights {
            let offsets = self.morphs.positions(target);
            points.iter_mut().zip(offsets).for_each(|(point, offset)| *point += offset.truncate() * weight);
        }
        for (index, point) in points.iter_mut().enumerate() {
            if !joints.is_empty() {
                let all = self.influences.iter().flat_map(|set| set[index].joints.into_iter().zip(set[index].weights));
                *point = all.map(|(joint, weight)| joints[joint as usize].transform_point3(*point) * weight).sum();
            }
            *point = transform.transform_point3(*point);
        }
        points
    }

    /// A box round the vertices once `deformation` has moved them.
    pub(crate) fn deformed_bounds(&self, Deformation { joints, weights }: &Deformation) -> Bounds {
        let morphed = self.morphs.bounds(self.bounds, weights);
        if joints.is_empty() { morphed } else { Bounds::union(joints.iter().map(|joint| morphed.transformed(joint))) }
    }
}
