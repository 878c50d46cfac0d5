//! Makes flush pieces collide as one surface.
//!
//! Contacts are found for one convex piece at a time, so a body that slides towards the next piece meets its edge,
//! although the piece under the body hides that edge. Such a contact is given the normal of the surface that is really
//! there. It is not dropped, since a corner that stands on a seam has no other contact to bear it.

use glam::Vec3;
use rapier3d::parry::bounding_volume::BoundingVolume;
use rapier3d::prelude::{Aabb, Collider, ColliderSet, ModifiableManifold, Ray, RigidBodySet};

use super::link::{Owner, Role};
use super::one_way;
use super::piece::{Piece, mean};
use super::static_bvh::StaticBvh;

/// Metres of step or gap between two pieces that count as flush.
const FLUSH: f32 = 0.002;
/// Metres that a neighbour must reach past a contact to hide it. Less is rounding.
const OVERHANG: f32 = 1e-4;
/// Metres out from a contact at which a neighbour's surface is sampled.
const PROBE: f32 = 0.05;
/// The cosine of the angle within which a sampled normal is taken for a flat face's: 2 degrees.
const SAME_FACE: f32 = 0.9994;
/// The cosine of the angle within which a contact's normal is that of a face: a quarter of a degree.
const EXACT_FACE: f32 = 0.99999;
/// The cosine of the largest tilt that a whole face of contacts may have against the surface: 18 degrees.
const SLIGHT_TILT: f32 = 0.95;
/// The cosine of the sharpest bend at which a piece is a ramp and not a wall: 60 degrees.
const RAMP: f32 = 0.5;
/// Metres that a body may be sunk into a cover and still ride on it.
const SUNK: f32 = 0.01;

/// The surface that is really there.
pub(super) struct Plane {
    pub normal: Vec3,
    /// A point of it, where it lies above the points of contact and not at them.
    pub through: Option<Vec3>,
}

/// Where the neighbours of a piece are looked for.
#[derive(Clone, Copy)]
pub(super) struct NeighbourSearch<'a> {
    pub static_bvh: &'a StaticBvh,
    pub colliders: &'a ColliderSet,
    pub bodies: &'a RigidBodySet,
}

/// A piece that is touched at some points, with the pieces that adjoin it there.
pub(super) struct Seam<'a> {
    piece: Piece<'a>,
    points: &'a [Vec3],
    neighbours: Vec<Neighbour<'a>>,
    /// [`FLUSH`], and what rounding adds so far from the origin.
    margin: f32,
}

struct Neighbour<'a> {
    piece: Piece<'a>,
    is_one_way: bool,
}

impl<'a> NeighbourSearch<'a> {
    fn is_dynamic(&self, collider: &Collider) -> bool {
        collider.parent().is_some_and(|body| self.bodies[body].is_dynamic())
    }

    fn may_have_seams(&self, collider: &Collider) -> bool {
        let is_scenery = !self.is_dynamic(collider) && Owner::of(collider).role == Role::Solid;
        is_scenery || collider.shape().as_composite_shape().is_some()
    }

    /// `None` if no other piece is near the points at which `visitor` touches this piece of `collider`.
    pub(crate) fn seam(
        &self,
        collider: &'a Collider,
        piece: Piece<'a>,
        points: &'a [Vec3],
        visitor: &Collider,
    ) -> Option<Seam<'a>> {
        let margin = FLUSH + points.first()?.abs().max_element() * 4.0 * f32::EPSILON;
        let bounds = Aabb::from_points_ref(points).loosened(margin);
        let colliders = match self.is_dynamic(collider) {
            true => vec![collider],
            false => self.static_bvh.near(self.colliders, &bounds, visitor),
        };
        let mut neighbours = Vec::new();
        for other in colliders {
            let (is_own, is_one_way) = (std::ptr::eq(other, collider), Owner::of(other).one_way);
            let pieces = Piece::all_near(other, &bounds).into_iter().filter(|it| !is_own || it.index != piece.index);
            neighbours.extend(pieces.map(|piece| Neighbour { piece, is_one_way }));
        }
        (!neighbours.is_empty()).then_some(Seam { piece, points, neighbours, margin })
    }

    /// Corrects the contacts between two pieces. Returns whether they lie near a seam.
    pub(crate) fn smooth(&self, colliders: [&'a Collider; 2], manifold: &mut ModifiableManifold) -> bool {
        let parts = [manifold.manifold.subshape1, manifold.manifold.subshape2];
        let mut is_near_seam = false;
        for (own, other, sign) in [(0, 1, 1.0), (1, 0, -1.0)] {
            if manifold.solver_contacts.is_empty() || !self.may_have_seams(colliders[own]) {
                continue;
            }
            let [Some(piece), Some(visitor)] = [own, other].map(|side| Piece::of(colliders[side], parts[side])) else {
                continue;
            };
            let given = *manifold.normal * sign;
            let is_triangle = piece.shape().as_triangle().is_some();
            // Against a triangle that is met edge on, parry's points may lie anywhere on its face.
            let outermost = |point: Vec3| match is_triangle.then(|| piece.extent_past(point, given)) {
                Some(extent) if extent > FLUSH => piece.nearest(point + given * extent),
                _ => point,
            };
            let anchors = manifold.solver_contacts.iter().map(|it| [it.anchor1, it.anchor2][own]);
            let points: Vec<Vec3> = anchors.map(outermost).collect();
            let Some(seam) = self.seam(colliders[own], piece, &points, colliders[other]) else { continue };
            is_near_seam = true;
            let gap = manifold.solver_contacts.iter().map(|contact| contact.dist).fold(0.0, f32::max);
            let Some(Plane { normal, through }) = seam.surface(given, gap, visitor.centre()) else { continue };
            // A body of several parts that lies slightly askew on a flat floor has the floor's normal by right.
            let is_on_face = || {
                let faces = visitor.faces_at(visitor.nearest(points[0]), seam.margin);
                faces.iter().any(|face| -face.dot(given) > SAME_FACE)
            };
            if self.is_dynamic(colliders[own]) && normal.dot(given) > SLIGHT_TILT && is_on_face() {
                continue;
            }

            let skins = colliders[0].contact_skin() + colliders[1].contact_skin();
            for contact in manifold.solver_contacts.iter_mut() {
                let mut anchors = [contact.anchor1, contact.anchor2];
                anchors[other] = visitor.facing(anchors[other], -normal);
                let height = (anchors[other] - through.unwrap_or(anchors[own])).dot(normal);
                anchors[own] = anchors[other] - normal * height;
                ([contact.anchor1, contact.anchor2], contact.dist) = (anchors, height - skins);
            }
            *manifold.normal = normal * sign;
            break;
        }
        is_near_seam
    }
}

impl Seam<'_> {
    /// The whole surface, if a neighbour hides the edge or face that gave `normal`. `visitor` is a point inside what
    /// touches it, or is `gap` metres from doing so.
    pub(crate) fn surface(&self, normal: Vec3, gap: f32, visitor: Vec3) -> Option<Plane> {
        match self.flush_normal(normal, visitor) {
            Some(normal) => Some(Plane { normal, through: None }),
            None => self.cover(normal, gap),
        }
    }

    /// The face of a neighbour that lies over the points, as a slope's thin end lies over the block that bears it.
    fn cover(&self, normal: Vec3, gap: f32) -> Option<Plane> {
        let over = |point: &Vec3| {
            let (ray, length) = (Ray::new(*point + normal * (gap + SUNK), -normal), gap + SUNK - OVERHANG);
            self.neighbours.iter().filter(|it| !it.is_one_way).find_map(|Neighbour { piece, .. }| {
                let hit = piece.shape().cast_ray_and_get_normal(&piece.pose, &ray, length, true)?;
                let at = ray.point_at(hit.time_of_impact);
                let is_flush = |face: &Vec3| self.piece.extent_past(at, *face).abs() <= self.margin;
                let faces = piece.faces_at(at, self.margin).into_iter().filter(|face| face.dot(normal) > 0.1);
                let face = faces.filter(is_flush).find(|face| face.dot(normal) < 1.0 - 1e-6)?;
                (hit.time_of_impact > 0.0).then_some((at, face))
            })
        };
        let (through, face) = self.points.iter().find_map(over)?;
        let is_covered =
            |point: &Vec3| self.touching(*point).any(|(it, at)| it.hides(at, normal)) || over(point).is_some();
        let is_under = |point: &Vec3| (*point - through).dot(face) >= -self.margin || is_covered(point);
        self.points.iter().all(is_under).then_some(Plane { normal: face, through: Some(through) })
    }

    /// The normal of the surface that the piece and its neighbours share at the points.
    fn flush_normal(&self, normal: Vec3, visitor: Vec3) -> Option<Vec3> {
        let found = self.points.iter().find_map(|point| self.normal_at(*point, normal, visitor))?;
        // A real wall or kerb also meets the seam, but only at the rim of the patch that is touched.
        let is_hidden = || self.touching(mean(self.points)).any(|(it, at)| it.hides(at, normal));
        let is_level = |point: &Vec3| (*point - self.points[0]).dot(found).abs() <= self.margin;
        let is_on_seam = |point: &Vec3| self.touching(*point).next().is_some();
        let is_surface =
            self.points.iter().all(is_level) && (found.dot(normal) > SLIGHT_TILT || self.points.iter().all(is_on_seam));
        (is_surface || is_hidden()).then_some(found)
    }

    /// The neighbours that touch a point, each with its own nearest point.
    fn touching(&self, point: Vec3) -> impl Iterator<Item = (&Neighbour<'_>, Vec3)> {
        let nearest = self.neighbours.iter().map(move |neighbour| (neighbour, neighbour.piece.nearest(point)));
        nearest.filter(move |(_, at)| at.distance(point) <= self.margin)
    }

    fn normal_at(&self, point: Vec3, normal: Vec3, visitor: Vec3) -> Option<Vec3> {
        let touching: Vec<_> = self.touching(point).collect();
        // A face that nothing rises above is open, though the corner of a block beneath it comes up to it.
        let is_face = || self.piece.faces_at(point, self.margin).iter().any(|face| face.dot(normal) > EXACT_FACE);
        if touching.iter().all(|(it, _)| it.piece.extent_past(point, normal) <= self.margin) && is_face() {
            return None;
        }
        let faces_visitor = |surface: &Vec3| (visitor - point).dot(*surface) > 0.0;
        let hiding = touching.iter().filter(|(neighbour, at)| neighbour.hides(*at, normal));
        let surfaces: Vec<Vec3> =
            hiding.flat_map(|(it, at)| it.surfaces_at(*at, normal, self.margin)).filter(faces_visitor).collect();

        // The pieces are convex, so a surface that is open to the air has them all behind it.
        let sticks_out = |piece: &Piece, surface: Vec3| piece.extent_past(point, surface) > 2.0 * self.margin;
        let covers = |surface: Vec3| touching.iter().filter(|(it, _)| sticks_out(&it.piece, surface)).count();
        let flush = surfaces.iter().copied().filter(|surface| !sticks_out(&self.piece, *surface));
        let best = flush.min_by(|a, b| covers(*a).cmp(&covers(*b)).then(b.dot(normal).total_cmp(&a.dot(normal))));

        // Otherwise the piece rises from its neighbour. At the foot of a ramp, nothing is steeper than the ramp.
        best.or_else(|| {
            let faces = if surfaces.is_empty() { Vec::new() } else { self.piece.faces_at(point, self.margin) };
            surfaces.iter().find_map(|floor| {
                let ramp = faces.iter().copied().max_by(|a, b| a.dot(*floor).total_cmp(&b.dot(*floor)))?;
                let bend = ramp.dot(*floor);
                (bend > RAMP && normal.dot(*floor) < bend - 1e-5 && faces_visitor(&ramp)).then_some(ramp)
            })
        })
    }
}

impl Neighbour<'_> {
    fn hides(&self, point: Vec3, normal: Vec3) -> bool {
        self.piece.extent_past(point, normal) > OVERHANG
    }

    /// Its normals at a point of its surface: those of its flat faces and, on an edge or curve, the nearest to
    /// `normal`.
    fn surfaces_at(&self, point: Vec3, normal: Vec3, margin: f32) -> Vec<Vec3> {
        let mut surfaces = self.piece.faces_at(point, margin);
        let probe = point + normal * PROBE;
        let out = probe - self.piece.nearest(probe);
        if let Some(sampled) = out.try_normalize().filter(|_| out.length() > PROBE / 4.0)
            && self.piece.extent_past(point, sampled) <= margin - FLUSH + OVERHANG / 2.0
            && surfaces.iter().all(|face| face.dot(sampled) < SAME_FACE)
        {
            surfaces.push(sampled);
        }
        surfaces.retain(|surface| !self.is_one_way || one_way::is_top(*surface));
        surfaces
    }
}
