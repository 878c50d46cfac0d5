//! Finds where a body that moves through a whole step first strikes one other collider.

use glam::{Quat, Vec3};
use rapier3d::parry::bounding_volume::BoundingVolume;
use rapier3d::parry::query::sweep_toi::{CORE_FRACTION, Sweep, ToiProxy, sweep_time_of_impact};
use rapier3d::parry::shape::{Ball, Shape, TypedShape};
use rapier3d::prelude::{Aabb, Collider, Pose};

use super::link::Owner;
use super::one_way;
use super::piece::Piece;
use super::seam::NeighbourSearch;

/// Metres short of a surface at which a sweep stops. Within that, the solver's own contacts act.
const SLOP: f32 = 0.005;
/// Metres within which a sweep counts a surface as reached: the slop, and parry's tolerance of it.
const REACHED: f32 = 1.25 * SLOP;
/// Steps round a cylinder or cone, which is swept as the prism or pyramid inside it.
const SEGMENTS: u32 = 32;

/// A body's way through one step.
#[derive(Clone, Copy)]
pub(super) struct Motion {
    pub from: Pose,
    pub to: Pose,
    /// Its centre of mass in its own space, about which it turns.
    pub centre: Vec3,
}

impl Motion {
    pub(crate) fn at(&self, fraction: f32) -> Pose {
        Sweep::from_poses(&self.from, &self.to, self.centre).transform_at(fraction)
    }

    pub(crate) fn travel(&self) -> Vec3 {
        self.to * self.centre - self.from * self.centre
    }

    /// The axis, times the radians.
    pub(crate) fn turn(&self) -> Vec3 {
        shortest(self.to.rotation * self.from.rotation.inverse()).to_scaled_axis()
    }

    /// The motion of something that is fixed to the body.
    fn of_part(&self, part: &Pose) -> Motion {
        Motion { from: self.from * part, to: self.to * part, centre: part.inverse_transform_point(self.centre) }
    }

    pub(crate) fn bounds(&self, collider: &Collider) -> Aabb {
        let Motion { from, to, .. } = self.of_part(collider.position_wrt_parent().unwrap_or(&Pose::IDENTITY));
        collider.shape().compute_swept_aabb(&from, &to).loosened(REACHED)
    }
}

/// The same rotation, by half a turn at most.
pub(super) fn shortest(rotation: Quat) -> Quat {
    if rotation.w < 0.0 { -rotation } else { rotation }
}

struct Impact {
    fraction: f32,
    /// On the target, and out of it.
    point: Vec3,
    normal: Vec3,
}

/// The share of its motion after which `mover`, which stands at `pose`, strikes a target that stands still.
pub(super) fn first_impact(
    search: NeighbourSearch,
    (mover, pose): (&Collider, &Pose),
    motion: &Motion,
    target: &Collider,
) -> Option<f32> {
    let targets = Piece::all_near(target, &motion.bounds(mover));
    let count = mover.shape().as_compound().map_or(1, |whole| whole.shapes().len() as u32);
    let strike = |piece: &Piece, motion: &Motion, struck: &Piece| -> Option<f32> {
        let Impact { fraction, point, normal } = sweep(piece, motion, struck)?;
        if fraction == 0.0 {
            return Some(0.0);
        }
        let centre = piece.placed_at(motion.at(fraction)).centre();
        // The point may be anywhere on a hidden face. The one nearest to the mover is on that face's open edge.
        let points = [struck.nearest(centre), point];
        let points = if points[0].distance(point) <= 2.0 * REACHED { &points[1..] } else { &points[..] };
        let hidden = search.seam(target, *struck, points, mover).and_then(|seam| seam.surface(normal, REACHED, centre));
        let (point, normal) =
            hidden.as_ref().map_or((point, normal), |it| (it.through.unwrap_or(points[0]), it.normal));
        let passes = |collider: &Collider, normal: Vec3| Owner::of(collider).one_way && !one_way::is_top(normal);
        let is_inside = Owner::of(target).one_way && !one_way::may_bear(target, struck.index, one_way::MIN_NORMAL_Y);
        if is_inside || passes(target, normal) || passes(mover, -normal) {
            return None;
        }
        let was_on_surface = piece.placed_at(motion.from).extent_past(point, -normal) >= -REACHED;
        Some(if was_on_surface && (hidden.is_some() || is_grazing(piece, motion, point, normal)) {
            0.0
        } else {
            fraction
        })
    };

    let mut first = None::<f32>;
    for piece in (0..count).filter_map(|index| Piece::of(mover, index)) {
        let motion = motion.of_part(&pose.inv_mul(&piece.pose));
        let bounds = piece.shape().compute_swept_aabb(&motion.from, &motion.to).loosened(REACHED);
        for struck in targets.iter().filter(|it| it.shape().compute_aabb(&it.pose).intersects(&bounds)) {
            let mut found = strike(&piece, &motion, struck);
            if found == Some(0.0) {
                // What is on the surface already must be free to slide. Only its core is kept from going through.
                let core = Ball::new(CORE_FRACTION * piece.shape().ccd_thickness());
                let place = Pose::from_translation(piece.pose.inverse_transform_point(piece.centre()));
                found = strike(&Piece::new(&core, piece.pose * place), &motion.of_part(&place), struck);
            }
            first = first.into_iter().chain(found.filter(|fraction| *fraction > 0.0)).reduce(f32::min);
        }
    }
    first
}

/// Whether the mover ends hardly deeper in a plane than it may rest.
fn is_grazing(piece: &Piece, motion: &Motion, point: Vec3, normal: Vec3) -> bool {
    piece.placed_at(motion.to).extent_past(point, -normal) <= CORE_FRACTION * piece.shape().ccd_thickness()
}

/// A fraction of 0 says that the two touch from the start, and comes with no point or normal.
fn sweep(piece: &Piece, motion: &Motion, target: &Piece) -> Option<Impact> {
    let (own_corners, other_corners) = (corners_of(piece.shape()), corners_of(target.shape()));
    let (own, other) = (proxy(piece.shape(), &own_corners), proxy(target.shape(), &other_corners));
    let still = Sweep::constant(&target.pose, Vec3::ZERO);
    let moving = Sweep::from_poses(&motion.from, &motion.to, motion.centre);
    let hit = sweep_time_of_impact(&other, &still, &own, &moving, 1.0, SLOP);
    // Parry's point is midway between the two, which for a round shape is inside the target.
    let point = || target.nearest(hit.point + hit.normal * REACHED);
    (hit.fraction < 1.0).then(|| Impact { fraction: hit.fraction, point: point(), normal: hit.normal })
}

/// Points that stand for the shapes which parry cannot sweep as they are.
fn corners_of(shape: &dyn Shape) -> Vec<Vec3> {
    match shape.as_typed_shape() {
        TypedShape::Cylinder(cylinder) => cylinder.to_trimesh(SEGMENTS).0,
        TypedShape::Cone(cone) => cone.to_trimesh(SEGMENTS).0,
        _ => Vec::new(),
    }
}

fn proxy<'a>(shape: &'a dyn Shape, corners: &'a [Vec3]) -> ToiProxy<'a> {
    ToiProxy::from_shape(shape).unwrap_or_else(|| ToiProxy::from_points(corners, 0.0))
}
