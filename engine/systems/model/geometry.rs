//! Vertices and how they join up.

use crate::core::bounds::Bounds;
use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Vec2, Vec3};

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
    pub fn new(position: Vec3, normal: Vec3, uv: Vec2) -> Self {
        Self { position, normal, uv, color: [1.0; 4] }
    }
}

/// The joints that move one vertex. The weights sum to 1.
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

#[derive(Clone)]
pub(crate) struct Geometry {
    pub vertices: Vec<Vertex>,
    /// One a vertex, or none.
    pub influences: Vec<Influence>,
    pub indices: Vec<u32>,
    pub topology: Topology,
    pub bounds: Bounds,
}

impl Geometry {
    pub fn new(vertices: Vec<Vertex>, indices: Vec<u32>, topology: Topology) -> Self {
        let bounds = Bounds::around(vertices.iter().map(|vertex| vertex.position.into()));
        Self { vertices, influences: Vec::new(), indices, topology, bounds }
    }

    /// Anticlockwise seen from outside. Points and lines have none.
    pub fn triangles(&self) -> &[[u32; 3]] {
        if self.topology == Topology::Triangles { self.indices.as_chunks().0 } else { &[] }
    }

    /// Where the vertices are once `joints`, if there are any, and then `transform` have moved them.
    pub fn positions(&self, joints: &[Affine3A], transform: Affine3A) -> Vec<Vec3> {
        let skinned = |(index, vertex): (usize, &Vertex)| match self.influences.get(index) {
            Some(influence) if !joints.is_empty() => (influence.joints.iter().zip(influence.weights))
                .map(|(&joint, weight)| joints[joint as usize].transform_point3(vertex.position) * weight)
                .sum(),
            _ => vertex.position,
        };
        self.vertices.iter().enumerate().map(skinned).map(|point| transform.transform_point3(point)).collect()
    }
}
