//! Shapes are checked, not built again, since a hull may come from a model that its entity no longer has.

use rapier3d::parry::shape::HeightField;
use serde::Deserialize;

use super::bvh::Bvh;
use super::containers::Never;
use super::numbers::{Length, Normal, Point, Pose};
use super::require;
use crate::systems::physics::shape::MESH_FLAGS;
use crate::systems::physics::stand_in::stand_in;

/// The parameters let a compound's parts be convex shapes alone, which also bounds the depth of deserialising.
#[derive(Deserialize)]
pub(super) enum Shape<M = Mesh, C = Compound> {
    Ball(Length),
    Cuboid([Length; 3]),
    Capsule { _ends: [Point; 2], radius: Length },
    Segment(Never),
    Triangle(Never),
    Voxels(Never),
    Mesh(Box<M>),
    Polyline(Never),
    HalfSpace(Never),
    HeightField(Box<HeightField>),
    Compound(Box<C>),
    Hull(Box<Hull>),
    Cylinder(Length, Length),
    Cone(Length, Length),
}

#[derive(Deserialize)]
pub(super) struct Mesh {
    tree: Bvh,
    points: Vec<Point>,
    triangles: Vec<[u32; 3]>,
    /// For each point, and for each triangle's edges.
    normals: Option<(Vec<Point>, Vec<[Point; 3]>)>,
    _topology: Option<Never>,
    _components: Option<Never>,
    flags: u16,
}

#[derive(Deserialize)]
pub(super) struct Compound {
    parts: Vec<(Pose, Shape<Never, Never>)>,
    tree: Bvh,
    part_bounds: Vec<[Point; 2]>,
    _bounds: [Point; 2],
    _flags: u8,
    normals: Option<Vec<Option<Vec<FaceNormals>>>>,
}

/// A face's own, and those of its edges.
type FaceNormals = (Point, Vec<Point>);

/// A start and a length in two of a hull's lists.
type Span = [u32; 2];

#[derive(Deserialize)]
pub(super) struct Hull {
    points: Vec<Point>,
    vertices: Vec<Span>,
    faces: Vec<(Span, Normal)>,
    /// Its points, its faces, its direction and whether it was merged away.
    edges: Vec<([u32; 2], [u32; 2], Normal, bool)>,
    vertex_faces: Vec<u32>,
    vertex_edges: Vec<u32>,
    face_edges: Vec<u32>,
    face_vertices: Vec<u32>,
}

fn all_below(indices: &[u32], limit: usize) -> bool {
    indices.iter().all(|index| (*index as usize) < limit)
}

impl Shape {
    pub(crate) fn is_composite(&self) -> bool {
        matches!(self, Shape::Mesh(_) | Shape::Compound(_) | Shape::HeightField(_))
    }

    pub(crate) fn check(&self) -> Option<()> {
        match self {
            Shape::Mesh(mesh) => mesh.check(),
            Shape::Compound(compound) => compound.check(),
            Shape::HeightField(ground) => {
                require(postcard::to_stdvec(ground).ok() == postcard::to_stdvec(&stand_in()).ok())
            }
            _ => self.check_convex(),
        }
    }
}

impl<M, C> Shape<M, C> {
    fn check_convex(&self) -> Option<()> {
        let is_solid = |sizes: &[&Length]| require(sizes.iter().all(|size| size.0 > 0.0));
        match self {
            Shape::Ball(radius) | Shape::Capsule { radius, .. } => is_solid(&[radius]),
            Shape::Cuboid(sizes) => is_solid(&sizes.each_ref()),
            Shape::Cylinder(height, radius) | Shape::Cone(height, radius) => is_solid(&[height, radius]),
            Shape::Hull(hull) => hull.check(),
            _ => None,
        }
    }
}

impl Mesh {
    fn check(&self) -> Option<()> {
        let (points, triangles) = (self.points.len(), self.triangles.len());
        require(self.flags == MESH_FLAGS.bits() && triangles > 0 && all_below(self.triangles.as_flattened(), points))?;
        require(
            self.normals.iter().all(|(of_points, of_edges)| (of_points.len(), of_edges.len()) == (points, triangles)),
        )?;
        require(self.tree.leaves.len == triangles)?;
        self.tree.check(|triangle| (triangle as usize) < triangles)
    }
}

impl Compound {
    fn check(&self) -> Option<()> {
        let count = self.parts.len();
        require(count > 0 && self.part_bounds.len() == count && self.tree.leaves.len == count)?;
        require(self.normals.iter().all(|normals| normals.len() == count))?;
        self.parts.iter().try_for_each(|(_, part)| part.check_convex())?;
        self.tree.check(|part| (part as usize) < count)
    }
}

impl Hull {
    fn check(&self) -> Option<()> {
        let (points, faces, edges) = (self.points.len(), self.faces.len(), self.edges.len());
        let fits = |[start, length]: Span, lists: [&[u32]; 2]| {
            lists.iter().all(|list| start as usize + length as usize <= list.len())
        };
        require(faces > 0 && self.vertices.len() == points)?;
        require(self.vertices.iter().all(|span| fits(*span, [&self.vertex_faces, &self.vertex_edges])))?;
        require(
            self.faces.iter().all(|(span, _)| span[1] >= 2 && fits(*span, [&self.face_edges, &self.face_vertices])),
        )?;
        // Faces that shared corners could make the debug view quadratic in the size of the file.
        require(self.faces.iter().map(|(span, _)| span[1] as usize).sum::<usize>() <= self.face_vertices.len())?;
        require(self.edges.iter().all(|(ends, ..)| all_below(ends, points)))?;
        require(all_below(&self.vertex_faces, faces) && all_below(&self.face_vertices, points))?;
        require(all_below(&self.vertex_edges, edges) && all_below(&self.face_edges, edges))
    }
}
