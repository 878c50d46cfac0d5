//! The built-in shapes. Each is made to fill a unit cube about the origin, and is then scaled to its size.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use glam::{Affine3A, Vec2, Vec3, vec2, vec3};

use super::Triangles;
use super::geometry::{Deformation, Geometry, Topology, Vertex};
use crate::choice;

choice! {
    pub enum Shape {
        Box = "box",
        Sphere = "sphere",
        Capsule = "capsule",
        Cylinder = "cylinder",
        Cone = "cone",
        /// Level, facing up.
        Plane = "plane",
        /// Upright, facing +Z.
        Quad = "quad",
        /// Upright, facing +Z.
        Disc = "disc",
        /// A level ring, as thick as it is tall.
        Torus = "torus",
    }
}

/// Steps round a round shape.
const SEGMENTS: u32 = 32;
/// The steps in which the proportions of capsules and rings vary, so that those alike share their geometry.
const PROPORTIONS: f32 = 64.0;

/// A point on the outline that is turned about Y: its radius and height, then its normal's.
type Outline = (Vec2, Vec2);

impl Shape {
    /// The shape at this size, for physics.
    pub fn triangles(self, size: Vec3) -> Triangles {
        let mut triangles = Triangles::default();
        triangles.add(&self.geometry(self.proportion(size)), &Deformation::default(), Affine3A::from_scale(size));
        triangles
    }

    /// Whether it has no inside, and so is seen from both sides.
    pub(crate) fn is_flat(self) -> bool {
        matches!(self, Shape::Plane | Shape::Quad | Shape::Disc)
    }

    /// What scaling cannot give: the share of a capsule's height in its caps, or of a ring's width in its tube.
    pub(crate) fn proportion(self, size: Vec3) -> u8 {
        let share = match self {
            Shape::Capsule => size.x.min(size.z) / size.y,
            Shape::Torus => 2.0 * size.y / size.x.min(size.z),
            _ => return 0,
        };
        ((share * PROPORTIONS).round() as u8).clamp(1, PROPORTIONS as u8)
    }

    pub(crate) fn geometry(self, proportion: u8) -> Geometry {
        let share = f32::from(proportion) / PROPORTIONS;
        let mut mesh = Builder::default();
        match self {
            Shape::Box => {
                for normal in [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z] {
                    mesh.square(normal / 2.0, normal, Vec3::Y);
                }
                mesh.square(Vec3::Y / 2.0, Vec3::Y, Vec3::NEG_Z);
                mesh.square(Vec3::NEG_Y / 2.0, Vec3::NEG_Y, Vec3::Z);
            }
            Shape::Plane => mesh.square(Vec3::ZERO, Vec3::Y, Vec3::NEG_Z),
            Shape::Quad => mesh.square(Vec3::ZERO, Vec3::Z, Vec3::Y),
            Shape::Disc => mesh.circle(Vec3::ZERO, Vec3::Z, Vec3::Y),
            Shape::Sphere => mesh.lathe(arc(Vec2::ZERO, Vec2::splat(0.5), FRAC_PI_2, PI).collect()),
            Shape::Capsule => {
                let (centre, radii) = (vec2(0.0, 0.5 - share / 2.0), vec2(0.5, share / 2.0));
                mesh.lathe(
                    arc(centre, radii, FRAC_PI_2, FRAC_PI_2).chain(arc(-centre, radii, 0.0, FRAC_PI_2)).collect(),
                );
            }
            Shape::Torus => mesh.lathe(arc(vec2(0.5 - share / 4.0, 0.0), vec2(share / 4.0, 0.5), PI, TAU).collect()),
            Shape::Cylinder => {
                mesh.lathe(vec![(vec2(0.5, 0.5), Vec2::X), (vec2(0.5, -0.5), Vec2::X)]);
                mesh.circle(Vec3::Y / 2.0, Vec3::Y, Vec3::NEG_Z);
                mesh.circle(Vec3::NEG_Y / 2.0, Vec3::NEG_Y, Vec3::Z);
            }
            Shape::Cone => {
                // Rings that close in on the tip keep the shading smooth where the triangles narrow.
                let ring = |down: f32| (vec2(down / 2.0, 0.5 - down), vec2(2.0, 1.0).normalize());
                mesh.lathe([0.0, 0.06, 0.2, 0.5, 1.0].map(ring).into());
                mesh.circle(Vec3::NEG_Y / 2.0, Vec3::NEG_Y, Vec3::Z);
            }
        }
        Geometry::new(mesh.vertices, mesh.indices, Topology::Triangles)
    }
}

/// Part of an ellipse, clockwise from the angle `from`.
fn arc(centre: Vec2, radii: Vec2, from: f32, sweep: f32) -> impl Iterator<Item = Outline> {
    let steps = (sweep / TAU * SEGMENTS as f32).round() as u32;
    (0..=steps).map(move |step| {
        // Rounded, so that poles close and seams meet exactly.
        let out = (Vec2::from_angle(from - sweep * step as f32 / steps as f32) * 1e5).round() / 1e5;
        (centre + out * radii, (out / radii).normalize())
    })
}

/// The direction of one of the [`SEGMENTS`], starting at the back so that the middle of a picture faces +Z.
fn segment_direction(segment: u32) -> Vec3 {
    let (sin, cos) = (TAU * (segment % SEGMENTS) as f32 / SEGMENTS as f32).sin_cos();
    (vec3(-sin, 0.0, -cos) * 1e5).round() / 1e5
}

#[derive(Default)]
struct Builder {
    vertices: Vec<Vertex>,
    indices: Vec<u32>,
}

impl Builder {
    fn square(&mut self, centre: Vec3, normal: Vec3, up: Vec3) {
        self.fan(centre, normal, up, [vec2(-1.0, -1.0), vec2(1.0, -1.0), vec2(1.0, 1.0), vec2(-1.0, 1.0)]);
    }

    fn circle(&mut self, centre: Vec3, normal: Vec3, up: Vec3) {
        self.fan(
            centre,
            normal,
            up,
            (0..SEGMENTS)
                .map(segment_direction)
                .map(|segment_direction| vec2(segment_direction.x, -segment_direction.z)),
        );
    }

    /// A flat face whose corners, from -1 to 1, run anticlockwise.
    fn fan(&mut self, centre: Vec3, normal: Vec3, up: Vec3, corners: impl IntoIterator<Item = Vec2>) {
        let first = self.vertices.len() as u32;
        self.vertices.extend(corners.into_iter().map(|corner| {
            let position = centre + (up.cross(normal) * corner.x + up * corner.y) / 2.0;
            Vertex::new(position, normal, vec2(corner.x, -corner.y) / 2.0 + 0.5)
        }));
        self.indices.extend((first + 2..self.vertices.len() as u32).flat_map(|last| [first, last - 1, last]));
    }

    /// Turns an outline, given from the top down, about Y.
    fn lathe(&mut self, outline: Vec<Outline>) {
        let first = self.vertices.len() as u32;
        for (row, (point, normal)) in outline.iter().enumerate() {
            self.vertices.extend((0..=SEGMENTS).map(|segment| {
                let turn = |v: &Vec2| segment_direction(segment) * v.x + Vec3::Y * v.y;
                let uv = vec2(segment as f32 / SEGMENTS as f32, row as f32 / (outline.len() - 1) as f32);
                Vertex::new(turn(point), turn(normal), uv)
            }));
        }
        for (row, pair) in (0..).zip(outline.windows(2)) {
            for above in (0..SEGMENTS).map(|segment| first + row * (SEGMENTS + 1) + segment) {
                let below = above + SEGMENTS + 1;
                // At a pole, one triangle of the two has no area.
                if pair[1].0.x > 0.0 {
                    self.indices.extend([above, below, below + 1]);
                }
                if pair[0].0.x > 0.0 {
                    self.indices.extend([above, below + 1, above + 1]);
                }
            }
        }
    }
}
