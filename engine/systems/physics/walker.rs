//! The geometry of a character's move. The capsule advances in pieces too short to pass through anything, and after
//! each is pushed back out of what it touches: upwards by what it can stand on, sideways by the rest.

use glam::{Vec3, Vec3Swizzles};
use rapier3d::parry::bounding_volume::BoundingVolume;
use rapier3d::parry::query;
use rapier3d::parry::shape::{Segment, Shape};
use rapier3d::prelude::{Collider, ColliderHandle, Pose, QueryPipeline, Ray, RigidBodyHandle};

use super::Character;
use super::link::{Owner, Role};
use super::one_way;

/// Metres of overlap, or of gap under the feet, that count as none.
const SLACK: f32 = 2e-4;
/// Metres above the ground that count as on it.
const GROUND_TOLERANCE: f32 = 0.005;
/// Metres kept from dynamic bodies, which the solver would otherwise shove aside whatever they weigh.
const CLEARANCE: f32 = 0.005;
/// How far past an edge to probe for the face on top of it, in metres.
const EDGE_PROBE: f32 = 0.01;
const MAX_PIECES: f32 = 256.0;
const MAX_PUSHES: usize = 8;

/// Where the capsule comes nearest to one convex piece of the world.
#[derive(Clone, Copy)]
pub(super) struct Touch {
    pub collider: ColliderHandle,
    pub point: Vec3,
    /// Towards the capsule.
    pub normal: Vec3,
    /// Below 0 where they overlap.
    pub gap: f32,
    pub dynamic: bool,
    /// A dynamic body seen from above: it is pushed north and south as well, and never stood on.
    pub is_beside: bool,
}

/// A touch that bears the character.
#[derive(Clone, Copy)]
pub(super) struct Support {
    /// Its normal is that of the face stood on, also at an edge.
    pub touch: Touch,
    /// How far up the capsule must go to rest on it.
    rise: f32,
}

pub(super) struct Walker<'a> {
    queries: QueryPipeline<'a>,
    radius: f32,
    /// The capsule's core, from the feet.
    spine: Segment,
    step_height: f32,
    /// The least upward part of a normal that can be stood on.
    min_normal_y: f32,
    /// Whether it keeps to the ground where that falls away.
    pub clings: bool,
    /// Gravity along Y, for a character that may be seen from above. A body that does not fall is then beside it.
    pub top_down_gravity: Option<f32>,
    pub feet: Vec3,
    pub ground: Option<Support>,
    /// What stood in the way.
    pub obstacles: Vec<Touch>,
}

impl<'a> Walker<'a> {
    pub(crate) fn new(queries: QueryPipeline<'a>, character: &Character, feet: Vec3) -> Walker<'a> {
        let Character { radius, height, step_height, max_slope, .. } = *character;
        Walker {
            queries,
            radius,
            spine: Segment::new(Vec3::Y * radius, Vec3::Y * (height - radius)),
            step_height: step_height + GROUND_TOLERANCE,
            min_normal_y: max_slope.to_radians().cos() - 1e-3,
            clings: true,
            top_down_gravity: None,
            feet,
            ground: None,
            obstacles: Vec::new(),
        }
    }

    /// Gets out of whatever has moved into it and, unless it is in flight, finds its ground.
    pub(crate) fn settle(&mut self, cling: bool, rising: bool) {
        (self.feet, _) = self.free(self.feet, self.feet.y, Vec3::ZERO);
        self.ground = None;
        if !rising {
            self.land(self.feet.y, cling);
        }
    }

    /// Moves on the level, following the ground if it is on it. Returns how much of the way it went.
    pub(crate) fn walk(&mut self, way: Vec3) -> Vec3 {
        let (pieces, piece) = self.split(way);
        let mut lost = way - piece * pieces as f32;
        for _ in 0..pieces {
            let base = self.ground.map_or(self.feet.y, |ground| ground.touch.point.y.max(self.feet.y));
            let goal = self.feet + piece;
            // If there is no room on top of a step, it is a wall.
            let reached = [base, f32::NEG_INFINITY].into_iter().find_map(|base| self.try_reach(goal, base, piece));
            self.feet = reached.unwrap_or(self.feet);
            lost += (goal - self.feet).with_y(0.0);
            if self.ground.take().is_some() {
                self.land(base, true);
            }
        }
        way - lost
    }

    /// Moves up or down, and returns whether something stopped it.
    pub(crate) fn rise(&mut self, height: f32) -> bool {
        let (pieces, piece) = self.split(Vec3::Y * height);
        for _ in 0..pieces {
            let start = self.feet;
            self.feet = self.try_reach(start + piece, start.y, piece).unwrap_or(start);
            if height < 0.0 {
                self.land(start.y, false);
            }
            let headway = (self.feet.y - start.y) / piece.y;
            if self.ground.is_some() || headway < if height < 0.0 { 0.01 } else { 0.5 } {
                return true;
            }
        }
        false
    }

    /// Whether nothing reaches into the capsule from above.
    pub(crate) fn has_headroom(&self) -> bool {
        let is_in_the_way = |touch: &Touch| {
            let depth = -touch.gap - if touch.dynamic { CLEARANCE } else { 0.0 };
            depth > GROUND_TOLERANCE && touch.point.y > self.feet.y + self.radius
        };
        let is_solid = |touch: &&Touch| !Owner::of(&self.queries.colliders[touch.collider]).one_way;
        !self.touches(self.feet, 0.0).iter().filter(is_solid).any(is_in_the_way)
    }

    fn split(&self, way: Vec3) -> (u32, Vec3) {
        let needed = (way.length() / (self.radius / 2.0)).ceil();
        (needed.min(MAX_PIECES) as u32, way / needed.max(1.0))
    }

    /// Where a move to `goal` ends, unless that is a tighter spot than the present one.
    fn try_reach(&mut self, goal: Vec3, base: f32, motion: Vec3) -> Option<Vec3> {
        let (feet, overlap) = self.free(goal, base, motion);
        let overlap_now = || self.touches(self.feet, 0.0).iter().map(|touch| -touch.gap).fold(0.0, f32::max);
        (overlap <= GROUND_TOLERANCE / 2.0 || overlap <= overlap_now()).then_some(feet)
    }

    /// Pushes the capsule out of the world. Returns where to, and how deep it is still in.
    /// `base` is the height from which steps are measured; `motion` is what brought it here.
    fn free(&mut self, mut feet: Vec3, base: f32, motion: Vec3) -> (Vec3, f32) {
        let start = feet - motion;
        for pushes_left in (0..=MAX_PUSHES).rev() {
            let (mut wall, mut floor) = (None::<(Touch, f32)>, None::<Support>);
            for touch in self.touches(feet, 0.0).into_iter().filter(|touch| touch.gap < -SLACK) {
                if let Some(support) = self.support(touch, feet, base) {
                    floor = floor.filter(|highest| highest.rise >= support.rise).or(Some(support));
                    continue;
                }
                // A dynamic body stops a character, but does not move one.
                let depth = if touch.dynamic { (-touch.gap).min((start - feet).dot(touch.normal)) } else { -touch.gap };
                if depth > wall.map_or(SLACK, |(_, deepest)| deepest) {
                    wall = Some((touch, depth));
                }
            }
            match (wall, floor) {
                (None, None) => break,
                (Some((_, depth)), _) if pushes_left == 0 => return (feet, depth),
                (None, Some(support)) if pushes_left == 0 => return (feet, -support.touch.gap),
                (Some((touch, depth)), _) => {
                    // Walking into a steep slope must not climb it.
                    let level = touch.normal.with_y(0.0);
                    let walking = motion.y == 0.0 && level.length_squared() > 0.02;
                    feet += if walking { level / level.length_squared() } else { touch.normal } * depth;
                    self.obstacles.push(touch);
                }
                (None, Some(support)) => feet.y += support.rise,
            }
        }
        (feet, 0.0)
    }

    /// Stands on the ground if that is at its feet or, with `cling`, a step down.
    fn land(&mut self, base: f32, cling: bool) {
        let mut reach = GROUND_TOLERANCE;
        let mut feet = self.feet;
        for round in 0..MAX_PUSHES {
            let supports = self.touches(feet, reach).into_iter().filter_map(|touch| self.support(touch, feet, base));
            match supports.max_by(|a, b| a.rise.total_cmp(&b.rise)) {
                Some(support) if support.rise >= -GROUND_TOLERANCE => {
                    let drop = if support.rise < -SLACK { support.rise } else { 0.0 };
                    self.feet = if round == 0 {
                        feet + Vec3::Y * drop
                    } else {
                        self.free(feet + Vec3::Y * drop, base, Vec3::ZERO).0
                    };
                    self.ground = Some(support);
                    return;
                }
                _ if round == 0 && cling && self.clings && self.has_floor_below() => {
                    reach = self.step_height.max(self.radius / 2.0)
                }
                Some(support) if round > 0 && self.feet.y - (feet.y + support.rise) <= reach => feet.y += support.rise,
                _ => return,
            }
        }
    }

    /// Tells a step down from a cliff, round whose edge the capsule should not be pulled. Nor is it pulled after
    /// another character.
    fn has_floor_below(&self) -> bool {
        let down = Ray::new(self.feet + Vec3::Y * self.radius, Vec3::NEG_Y);
        let hit = self.queries.cast_ray(&down, 2.0 * self.radius + self.step_height, true);
        hit.is_some_and(|(collider, _)| Owner::of(&self.queries.colliders[collider]).role != Role::Character)
    }

    /// A touch bears the character if it is level enough, or is the edge of a level face at most a step above `base`.
    fn support(&self, touch: Touch, feet: Vec3, base: f32) -> Option<Support> {
        if touch.is_beside {
            return None;
        }
        let gap = touch.gap + if touch.dynamic { CLEARANCE } else { 0.0 };
        if touch.normal.y >= self.min_normal_y {
            // A low edge meets the rounded foot at a gentle angle, however high it is for this character's step.
            let too_high = touch.point.y > base + self.step_height && base.is_finite() && self.is_edge(touch);
            return (!too_high).then_some(Support { touch, rise: -gap / touch.normal.y });
        }
        let ceiling = base + self.step_height;
        if touch.point.y > ceiling || touch.normal.y < -0.1 {
            return None;
        }
        let (top, normal) = self.face_behind(touch, ceiling + EDGE_PROBE)?;
        let aside = (touch.point - feet).xz().length();
        let rise = top + (self.radius.powi(2) - aside.powi(2)).sqrt() - self.radius - feet.y;
        let bears = normal.y >= self.min_normal_y && top <= ceiling && aside < self.radius;
        bears.then_some(Support { touch: Touch { normal, point: touch.point.with_y(top), ..touch }, rise })
    }

    fn is_edge(&self, touch: Touch) -> bool {
        self.face_behind(touch, touch.point.y + 4.0 * EDGE_PROBE).is_some_and(|(_, face)| face.dot(touch.normal) < 0.99)
    }

    /// The height at the touch, and the normal, of the face just beyond it, probed downwards from `height`.
    fn face_behind(&self, touch: Touch, height: f32) -> Option<(f32, Vec3)> {
        let inwards = -touch.normal.with_y(0.0).try_normalize()? * EDGE_PROBE;
        let down = Ray::new(touch.point.with_y(height) + inwards, Vec3::NEG_Y);
        let (_, hit) = self.queries.cast_ray_and_get_normal(&down, height - touch.point.y + 2.0 * EDGE_PROBE, true)?;
        let top = height - hit.time_of_impact + inwards.dot(hit.normal) / hit.normal.y;
        (hit.time_of_impact > 0.0 && top.is_finite()).then_some((top, hit.normal))
    }

    /// Everything within `reach` of the capsule.
    pub(crate) fn touches(&self, feet: Vec3, reach: f32) -> Vec<Touch> {
        self.touches_among(feet, reach, |_| true)
    }

    /// The dynamic bodies within `reach` of the capsule that are awake.
    pub(crate) fn moving_bodies(&self, reach: f32) -> Vec<Touch> {
        let is_awake = |collider: &Collider| collider.parent().is_some_and(|it| !self.queries.bodies[it].is_sleeping());
        self.touches_among(self.feet, reach, |collider| self.is_dynamic(collider) && is_awake(collider))
    }

    fn touches_among(&self, feet: Vec3, reach: f32, counts: impl Fn(&Collider) -> bool) -> Vec<Touch> {
        let at = Pose::from_translation(feet);
        let mut touches = Vec::new();
        let bounds = self.spine.aabb(&at).loosened(self.radius + reach + CLEARANCE);
        for (handle, collider) in self.queries.intersect_aabb_conservative(bounds).filter(|(_, it)| counts(it)) {
            let dynamic = self.is_dynamic(collider);
            let clearance = self.radius + if dynamic { CLEARANCE } else { 0.0 };
            let is_weightless =
                |(gravity, body): (f32, RigidBodyHandle)| gravity * self.queries.bodies[body].gravity_scale() == 0.0;
            let is_beside = dynamic && self.top_down_gravity.zip(collider.parent()).is_some_and(is_weightless);
            let mut add_touch = |pose: Pose, shape: &dyn Shape| {
                if let Some((point, normal, distance)) = self.nearest(&at, &pose, shape, clearance + reach) {
                    let touch =
                        Touch { collider: handle, point, normal, gap: distance - clearance, dynamic, is_beside };
                    touches
                        .extend((!Owner::of(collider).one_way || self.comes_from_above(touch, feet)).then_some(touch));
                }
            };
            let pose = *collider.position();
            if super::terrain::is_terrain(collider) {
                super::piece::Piece::all_near(collider, &bounds).iter().for_each(|it| add_touch(pose, it.shape()));
                continue;
            }
            let Some(whole) = collider.shape().as_composite_shape() else {
                add_touch(pose, collider.shape());
                continue;
            };
            for part in whole.bvh().intersect_aabb(&bounds.transform_by(&pose.inverse())) {
                if Owner::of(collider).one_way && !one_way::may_bear(collider, part, self.min_normal_y) {
                    continue;
                }
                whole.map_part_at(part, &mut |own, shape, _| add_touch(own.map_or(pose, |own| pose * own), shape));
            }
        }
        touches
    }

    /// Whether a touch at `feet` is on top of something that the capsule is all but clear of where it now is.
    fn comes_from_above(&self, touch: Touch, feet: Vec3) -> bool {
        touch.normal.y >= self.min_normal_y && touch.gap + (self.feet - feet).dot(touch.normal) >= -self.radius / 4.0
    }

    fn is_dynamic(&self, collider: &Collider) -> bool {
        collider.parent().is_some_and(|body| self.queries.bodies[body].is_dynamic())
    }

    /// The point of a convex shape nearest to the spine, the direction from there to the spine, and the distance.
    fn nearest(&self, at: &Pose, pose: &Pose, shape: &dyn Shape, limit: f32) -> Option<(Vec3, Vec3, f32)> {
        let rough = query::contact(at, &self.spine, pose, shape, limit + EDGE_PROBE).ok()??;
        if rough.dist <= 0.0 {
            return Some((rough.point2, rough.normal2.try_normalize()?, rough.dist));
        }
        // The general search is a millimetre out on large shapes; projecting its answer is exact.
        let height = (rough.point1.y - at.translation.y).clamp(self.spine.a.y, self.spine.b.y);
        let core = at.translation + Vec3::Y * height;
        let point = shape.project_point(pose, core, true).point;
        let distance = core.distance(point);
        (distance <= limit).then_some((point, (core - point).normalize_or(rough.normal2), distance))
    }
}
