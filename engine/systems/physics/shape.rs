//! Shapes, from what an author wrote to what the solver collides. Scale is baked in here.

use std::ops::RangeInclusive;
use std::sync::Arc;

use glam::{Quat, Vec3};
use rapier3d::parry::shape::{Ball, Capsule, Cone, Cylinder, TriMeshFlags};
use rapier3d::parry::transformation::try_convex_hull;
use rapier3d::prelude::{Aabb, Pose, SharedShape};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::{Xxh3, xxh3_64, xxh3_64_with_seed};

use super::{Body, MAX_REACH, terrain, within};
use crate::core::data::{DataError, Entity, Rule};
use crate::core::state::State;
use crate::core::world::{Rotation, World};
use crate::systems::model::{Mesh, Triangles};
use crate::systems::terrain::{HeightMap, Terrain};
use crate::{choice, record};

/// Metres, on each side.
pub(super) const SIZES: RangeInclusive<f64> = 0.001..=100_000.0;
pub(super) const MIN_SIDE: f32 = *SIZES.start() as f32;
pub(super) const MAX_PARTS: usize = 65_536;
const MAX_POINTS: usize = 1024;
/// Steps round a round shape that is stretched, and so becomes a hull.
const SEGMENTS: u32 = 20;
/// Hull points are snapped to this many steps across the shape, which keeps the hull algorithm off its rounding.
const HULL_GRID: f32 = 4096.0;
/// The least share of its bounding box that a hull must fill.
const MIN_FULLNESS: f32 = 1e-3;
const MAX_CACHED_HULLS: usize = 256;
pub(super) const MESH_FLAGS: TriMeshFlags =
    TriMeshFlags::MERGE_DUPLICATE_VERTICES.union(TriMeshFlags::DELETE_DUPLICATE_TRIANGLES);

choice! {
    pub enum BodyShape {
        Box = "box",
        Sphere = "sphere",
        Capsule = "capsule",
        Cylinder = "cylinder",
        Cone = "cone",
        /// A model, shrink-wrapped.
        Hull = "hull",
        /// A model's very triangles.
        Mesh = "mesh",
        /// The ground of the entity's `terrain_mesh`.
        Terrain = "terrain",
    }
}

choice! {
    /// Round ones stand on Y.
    pub enum PartShape { Box = "box", Sphere = "sphere", Capsule = "capsule", Cylinder = "cylinder", Cone = "cone" }
}

record! {
    /// A simple shape: one of a body's several, or the one that a query uses.
    pub struct Part {
        /// Round ones stand on Y.
        shape: PartShape = PartShape::Box,
        /// Width, height and depth in metres.
        size: Vec3 = Vec3::ONE => SIZES,
        /// Where its centre is.
        position: Vec3 = Vec3::ZERO => -MAX_REACH..=MAX_REACH,
        /// Degrees of pitch, yaw and roll, or a quaternion.
        rotation: Rotation = Rotation::NONE,
        /// The corners of a convex hull, in place of `shape` and `size`.
        points: Vec<Vec3> = Vec::new() => Rule::AtMost(MAX_POINTS) => -MAX_REACH..=MAX_REACH,
    }
}

impl Part {
    /// The shape, and its place in a space of that scale.
    pub(super) fn build(&self, scale: Vec3) -> Result<(Pose, SharedShape), DataError> {
        let own =
            crate::core::world::Pose { position: self.position, rotation: self.rotation.quat(), scale: self.size };
        if !self.points.is_empty() {
            let points: Vec<Vec3> = self.points.iter().map(|point| own.rotation * *point * scale).collect();
            let position = within(MAX_REACH, "position", self.position * scale)?;
            return Ok((Pose::from_translation(position), hull(&points)?));
        }
        let mut placed =
            crate::core::world::Pose { scale: scale.abs(), ..crate::core::world::Pose::IDENTITY }.join(&own);
        // A mirror reverses the sense of turning about the two axes that lie in it.
        let mirror = scale.signum();
        placed.rotation =
            Quat::from_vec4((own.rotation.xyz() * mirror * mirror.element_product()).extend(own.rotation.w));
        if mirror.y < 0.0 {
            placed.rotation *= Quat::from_xyzw(1.0, 0.0, 0.0, 0.0);
        }
        let position = within(MAX_REACH, "offset", placed.position * mirror)?;
        Ok((Pose::from_parts(position, placed.rotation.normalize()), simple(self.shape, checked(placed.scale)?)?))
    }
}

pub(super) fn checked(size: Vec3) -> Result<Vec3, DataError> {
    // The margin forgives the rounding of a scale that passed through a rotation.
    if size.to_array().iter().all(|side| (SIZES.start() * 0.99..=SIZES.end() * 1.01).contains(&f64::from(*side))) {
        return Ok(size);
    }
    let (least, most) = SIZES.into_inner();
    Err(DataError::new(format!(
        "with the entity's scale the shape measures {size}; each side must be {least} to {most} m"
    )))
}

fn simple(shape: PartShape, size: Vec3) -> Result<SharedShape, DataError> {
    let half = size / 2.0;
    let alike = |a: f32, b: f32| (a - b).abs() <= a * 1e-3;
    let round = alike(size.x, size.z);
    let (outline, _) = match shape {
        PartShape::Box => return Ok(SharedShape::cuboid(half.x, half.y, half.z)),
        PartShape::Sphere | PartShape::Capsule if round && alike(size.x, size.y) => {
            return Ok(SharedShape::ball(half.x));
        }
        PartShape::Capsule if round && size.y > size.x => return Ok(SharedShape::capsule_y(half.y - half.x, half.x)),
        PartShape::Cylinder if round => return Ok(SharedShape::cylinder(half.y, half.x)),
        PartShape::Cone if round => return Ok(SharedShape::cone(half.y, half.x)),
        PartShape::Capsule if size.y > size.x * 1.01 => {
            Capsule::new_y((size.y / size.x).min(100.0) - 1.0, 1.0).to_trimesh(SEGMENTS, SEGMENTS / 2)
        }
        PartShape::Sphere | PartShape::Capsule => Ball::new(1.0).to_trimesh(SEGMENTS, SEGMENTS / 2),
        PartShape::Cylinder => Cylinder::new(1.0, 1.0).to_trimesh(SEGMENTS),
        PartShape::Cone => Cone::new(1.0, 1.0).to_trimesh(SEGMENTS),
    };
    let stretch = size / Aabb::from_points_ref(&outline).extents();
    hull(&outline.iter().map(|point| *point * stretch).collect::<Vec<_>>())
}

fn hull(points: &[Vec3]) -> Result<SharedShape, DataError> {
    let flat =
        || DataError::new("the shape is too flat to have a hull; give it depth, or use a \"box\" or a fixed \"mesh\"");
    let bounds = Aabb::from_points_ref(points);
    if bounds.extents().min_element() < MIN_SIDE * 0.99 {
        return Err(flat());
    }
    let size = checked(bounds.extents())?;
    let in_unit_cube = |point: &Vec3| ((*point - bounds.mins) / size * HULL_GRID).round() / HULL_GRID;
    let (corners, faces) = try_convex_hull(&points.iter().map(in_unit_cube).collect::<Vec<_>>()).map_err(|_| flat())?;
    let volume_under = |face: &[u32; 3]| {
        let [a, b, c] = face.map(|corner| corners[corner as usize]);
        a.dot(b.cross(c)) / 6.0
    };
    if faces.iter().map(volume_under).sum::<f32>().abs() < MIN_FULLNESS {
        return Err(flat());
    }
    SharedShape::convex_mesh(corners.iter().map(|corner| bounds.mins + *corner * size).collect(), &faces)
        .ok_or_else(flat)
}

fn triangle_mesh(points: Vec<Vec3>, corners: Vec<[u32; 3]>) -> Result<SharedShape, DataError> {
    let has_area = |face: &[u32; 3]| {
        let [a, b, c] = face.map(|corner| points[corner as usize]);
        (b - a).cross(c - a).length() > MIN_SIDE * MIN_SIDE
    };
    let corners = corners.into_iter().filter(has_area).collect();
    SharedShape::trimesh_with_flags(points, corners, MESH_FLAGS)
        .map_err(|_| DataError::new("with the entity's scale the mesh has no triangle larger than a square millimetre"))
}

/// Hulls and meshes by [`ShapeDescription::fingerprint`], since one model is often many bodies.
#[derive(Default)]
pub(super) struct Hulls(FxHashMap<u64, SharedShape>);

/// A body's shape as described, before the work of building it.
pub(super) struct ShapeDescription<'a> {
    body: &'a Body,
    scale: Vec3,
    fields_hash: u64,
    triangles: Option<Triangles>,
    /// With its size.
    terrain: Option<(Arc<HeightMap>, Vec3)>,
}

impl<'a> ShapeDescription<'a> {
    pub(crate) fn new(
        state: &State,
        entity: Entity,
        body: &'a Body,
        scale: Vec3,
    ) -> Result<ShapeDescription<'a>, DataError> {
        let triangles = match (body.shape, &body.model, state.world.get::<Mesh>(entity)) {
            _ if !body.parts.is_empty() => None,
            (BodyShape::Hull | BodyShape::Mesh, model, mesh) => Some(match (model, mesh) {
                (Some(model), _) => state.assets.get(model).map(|model| model.triangles()),
                (None, Some(mesh)) => mesh.triangles(&state.assets),
                (None, None) => {
                    return Err(DataError::new("a hull or mesh needs a `model`, or a `mesh` on the entity"));
                }
            }),
            _ => None,
        };
        let triangles =
            triangles.map(|found| found.ok_or_else(|| DataError::new("its model did not load"))).transpose()?;
        Ok(ShapeDescription {
            body,
            scale,
            fields_hash: ShapeDescription::fields_hash(&state.world, entity, body),
            triangles,
            terrain: body.is_terrain().then(|| terrain::describe(state, entity)).transpose()?,
        })
    }

    /// Changes when the fields that describe a body's shape do.
    pub(crate) fn fields_hash(world: &World, entity: Entity, body: &Body) -> u64 {
        let mut hash = Xxh3::new();
        if let Some(mesh) = world.get::<Mesh>(entity).filter(|_| body.takes_shape_from_mesh()) {
            match (mesh.geometry.fingerprint(), &mesh.model) {
                (Some(fingerprint), _) => hash.update(&fingerprint.to_le_bytes()),
                (None, Some(model)) => hash.update(model.name().as_bytes()),
                (None, None) => hash.update(bytemuck::bytes_of(&mesh.size.extend(f32::from(mesh.shape as u8)))),
            }
        }
        if let Some(terrain) = world.get::<Terrain>(entity).filter(|_| body.is_terrain()) {
            hash.update(terrain.height_map.as_ref().map_or("", |map| map.name()).as_bytes());
            hash.update(bytemuck::bytes_of(&terrain.size));
        }
        hash.update(body.model.as_ref().map_or("", |model| model.name()).as_bytes());
        hash.update(&[body.shape as u8]);
        hash.update(bytemuck::cast_slice(&[body.size, body.offset]));
        for part in &body.parts {
            hash.update(&[part.shape as u8]);
            hash.update(bytemuck::cast_slice(&[part.size, part.position]));
            hash.update(bytemuck::bytes_of(&part.rotation.quat()));
            hash.update(bytemuck::cast_slice(&part.points));
        }
        hash.digest()
    }

    /// Changes when the shape would, for any reason.
    pub(crate) fn fingerprint(&self) -> u64 {
        let of_model = self.triangles.as_ref().map_or(0, |triangles| {
            let corners = xxh3_64(bytemuck::cast_slice(&triangles.corners));
            xxh3_64_with_seed(bytemuck::cast_slice(&triangles.positions), corners)
        });
        let of_terrain = self.terrain.as_ref().map_or(0, |(map, _)| map.fingerprint);
        xxh3_64_with_seed(bytemuck::bytes_of(&self.scale), self.fields_hash ^ of_model ^ of_terrain)
    }

    /// The shape, and its place on the body.
    pub(crate) fn build(self, hulls: &mut Hulls) -> Result<(Pose, SharedShape), DataError> {
        let (fingerprint, ShapeDescription { body, scale, triangles, terrain, .. }) = (self.fingerprint(), self);
        let offset = || within(MAX_REACH, "offset", body.offset * scale).map(Pose::from_translation);
        if !body.parts.is_empty() {
            let parts = body.parts.iter().map(|part| part.build(scale)).collect::<Result<_, _>>()?;
            return Ok((offset()?, SharedShape::compound(parts)));
        }
        if let Some((map, size)) = terrain {
            return Ok((offset()?, terrain::height_field(&map, size * scale)?));
        }
        let shape = match body.shape {
            BodyShape::Box | BodyShape::Terrain => PartShape::Box,
            BodyShape::Sphere => PartShape::Sphere,
            BodyShape::Capsule => PartShape::Capsule,
            BodyShape::Cylinder => PartShape::Cylinder,
            BodyShape::Cone => PartShape::Cone,
            BodyShape::Hull | BodyShape::Mesh => {
                let build = || modelled(body.shape, triangles.unwrap_or_default(), scale);
                return Ok((offset()?, hulls.get_or_build(fingerprint, build)?));
            }
        };
        Part { shape, size: body.size, position: body.offset, ..Part::default() }.build(scale)
    }
}

fn modelled(shape: BodyShape, triangles: Triangles, scale: Vec3) -> Result<SharedShape, DataError> {
    let points: Vec<Vec3> = triangles.positions.iter().map(|point| *point * scale).collect();
    if triangles.corners.is_empty() {
        return Err(DataError::new("its model has no triangles"));
    }
    if !points.iter().all(|point| point.abs().cmple(Vec3::splat(MAX_REACH)).all()) {
        return Err(DataError::new(format!("with the entity's scale its model reaches further than {MAX_REACH} m")));
    }
    if shape == BodyShape::Hull { hull(&points) } else { triangle_mesh(points, triangles.corners) }
}

impl Hulls {
    fn get_or_build(
        &mut self,
        fingerprint: u64,
        build: impl FnOnce() -> Result<SharedShape, DataError>,
    ) -> Result<SharedShape, DataError> {
        if let Some(known) = self.0.get(&fingerprint) {
            return Ok(known.clone());
        }
        if self.0.len() >= MAX_CACHED_HULLS {
            self.0.clear();
        }
        let shape = build()?;
        self.0.insert(fingerprint, shape.clone());
        Ok(shape)
    }
}
