//! The convex pieces that shapes are made of: a simple shape, one of a body's parts, or one triangle of a mesh or a terrain.

use glam::Vec3;
use rapier3d::parry::shape::{Shape, Triangle, TypedShape};
use rapier3d::prelude::{Aabb, Collider, Pose};

#[derive(Clone, Copy)]
pub(super) struct Piece<'a> {
    pub pose: Pose,
    /// Its number among its collider's parts or triangles.
    pub index: u32,
    geometry: Geometry<'a>,
}

#[derive(Clone, Copy)]
enum Geometry<'a> {
    Stored(&'a dyn Shape),
    /// A mesh makes its triangles on demand.
    Triangle(Triangle),
}

impl<'a> Piece<'a> {
    pub(crate) fn new(shape: &'a dyn Shape, pose: Pose) -> Piece<'a> {
        Piece { pose, index: 0, geometry: Geometry::Stored(shape) }
    }

    /// One piece of a collider, in the world. A simple shape is its own piece, whatever the index.
    pub(crate) fn of(collider: &'a Collider, index: u32) -> Option<Piece<'a>> {
        let at = *collider.position();
        Some(match collider.shape().as_typed_shape() {
            TypedShape::Compound(whole) => {
                let (own, shape) = whole.shapes().get(index as usize)?;
                Piece { index, ..Piece::new(&**shape, at * own) }
            }
            TypedShape::TriMesh(mesh) if index as usize >= mesh.num_triangles() => return None,
            TypedShape::TriMesh(mesh) => Piece { pose: at, index, geometry: Geometry::Triangle(mesh.triangle(index)) },
            TypedShape::HeightField(ground) => {
                Piece { pose: at, index, geometry: Geometry::Triangle(ground.triangle_at_id(index)?) }
            }
            _ => Piece::new(collider.shape(), at),
        })
    }

    /// The pieces of a collider that may reach into a box.
    pub(crate) fn all_near(collider: &'a Collider, bounds: &Aabb) -> Vec<Piece<'a>> {
        let local = || bounds.transform_by(&collider.position().inverse());
        if let Some(ground) = collider.shape().as_heightfield() {
            let mut near = Vec::new();
            ground.map_elements_in_local_aabb(&local(), &mut |index, _| near.extend(Piece::of(collider, index)));
            return near;
        }
        let Some(whole) = collider.shape().as_composite_shape() else { return Vec::from_iter(Piece::of(collider, 0)) };
        whole.bvh().intersect_aabb(&local()).filter_map(|index| Piece::of(collider, index)).collect()
    }

    /// Whether one of a terrain's triangles that reach into a box passes a test. They may be too many to list.
    pub(crate) fn any_near(terrain: &'a Collider, bounds: &Aabb, test: impl Fn(&Piece) -> bool) -> bool {
        let (local, mut is_found) = (bounds.transform_by(&terrain.position().inverse()), false);
        terrain.shape().as_heightfield().into_iter().for_each(|ground| {
            ground.map_elements_in_local_aabb(&local, &mut |index, _| {
                is_found = is_found || Piece::of(terrain, index).is_some_and(|piece| test(&piece));
            });
        });
        is_found
    }

    pub(crate) fn shape(&self) -> &dyn Shape {
        match &self.geometry {
            Geometry::Stored(shape) => *shape,
            Geometry::Triangle(triangle) => triangle,
        }
    }

    #[must_use]
    pub(crate) fn placed_at(self, pose: Pose) -> Piece<'a> {
        Piece { pose, ..self }
    }

    /// A point well inside it.
    pub(crate) fn centre(&self) -> Vec3 {
        self.pose
            * match self.shape().as_typed_shape() {
                TypedShape::Triangle(triangle) => triangle.center(),
                TypedShape::ConvexPolyhedron(hull) => mean(hull.points()),
                _ => Vec3::ZERO,
            }
    }

    /// The point itself, if that is inside.
    pub(crate) fn nearest(&self, point: Vec3) -> Vec3 {
        self.shape().project_point(&self.pose, point, true).point
    }

    /// How many metres it reaches past a point, in a direction.
    pub(crate) fn extent_past(&self, point: Vec3, direction: Vec3) -> f32 {
        let local = self.pose.rotation.inverse() * direction;
        let furthest = self.shape().as_support_map().map_or(Vec3::ZERO, |shape| shape.local_support_point(local));
        (furthest - self.pose.inverse_transform_point(point)).dot(local)
    }

    /// The outward normals of the flat faces whose planes pass within `margin` of a point.
    pub(crate) fn faces_at(&self, point: Vec3, margin: f32) -> Vec<Vec3> {
        let point = self.pose.inverse_transform_point(point);
        let mut normals = Vec::new();
        let mut offer = |normal: Vec3, on_face: Vec3| {
            if (point - on_face).dot(normal).abs() <= margin {
                normals.push(self.pose.rotation * normal);
            }
        };
        match self.shape().as_typed_shape() {
            TypedShape::Cuboid(cuboid) => {
                let normals = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
                normals.for_each(|normal| offer(normal, normal * cuboid.half_extents));
            }
            TypedShape::ConvexPolyhedron(hull) => {
                for face in hull.faces() {
                    let corner = hull.vertices_adj_to_face()[face.first_vertex_or_edge as usize];
                    offer(face.normal, hull.points()[corner as usize]);
                }
            }
            TypedShape::Triangle(triangle) => {
                let normals = triangle.normal().into_iter().flat_map(|normal| [normal, -normal]);
                normals.for_each(|normal| offer(normal, triangle.a));
            }
            TypedShape::Cylinder(cylinder) => {
                [Vec3::Y, Vec3::NEG_Y].into_iter().for_each(|normal| offer(normal, normal * cylinder.half_height));
            }
            TypedShape::Cone(cone) => offer(Vec3::NEG_Y, Vec3::NEG_Y * cone.half_height),
            _ => {}
        }
        normals
    }

    /// Moves a point of a curved surface round it, to where the surface faces in a direction.
    pub(crate) fn facing(&self, point: Vec3, direction: Vec3) -> Vec3 {
        let (local, towards) = (self.pose.inverse_transform_point(point), self.pose.rotation.inverse() * direction);
        self.pose
            * match self.shape().as_typed_shape() {
                TypedShape::Ball(ball) => towards * ball.radius,
                TypedShape::Capsule(capsule) => {
                    Vec3::Y * local.y.clamp(-capsule.half_height(), capsule.half_height()) + towards * capsule.radius
                }
                // Beyond this it stands on its end, which is flat.
                TypedShape::Cylinder(cylinder) if towards.y.abs() < 0.5 => {
                    (towards.with_y(0.0).normalize() * cylinder.radius).with_y(local.y)
                }
                _ => return point,
            }
    }
}

pub(super) fn mean(points: &[Vec3]) -> Vec3 {
    points.iter().sum::<Vec3>() / points.len() as f32
}
