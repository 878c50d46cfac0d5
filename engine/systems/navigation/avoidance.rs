//! Keeps walkers apart. Each steers aside from those that it is about to meet. Of two that touch, the one behind gives
//! way, or if they meet head on, the one that has further to go. One that is held up for long squeezes through.

use glam::Vec2;

use crate::core::data::Entity;

/// A walker heeds those that are within so many metres of touching it, and that it would meet within so many seconds.
const SIGHT: f32 = 2.0;
const HORIZON: f32 = 1.0;
/// Two touch when they are nearer than so many times the sum of their radii.
const TOUCH: f32 = 1.2;
/// The most others that it looks at in each of three rows, which bounds the work when all are in one place.
const MAX_IN_ROW: usize = 48;
/// The share of an overlap that is undone in a tick by the one that gives way, and by the other.
const YIELDING: f32 = 0.4;
const FIRM: f32 = 0.15;

/// A walker as seen from above.
#[derive(Clone, Copy)]
pub(super) struct Disc {
    /// Those on different maps never meet, and neither do those whose heights do not overlap.
    pub map: Option<Entity>,
    pub heights: [f32; 2],
    pub position: Vec2,
    pub radius: f32,
    /// In the last tick, and as it would go if it were alone.
    pub velocity: Vec2,
    pub wanted: Vec2,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// It gives way to nobody: a character that is no agent, or an agent that does not avoid.
    Unyielding,
    /// With the metres that it has left to go.
    Walking(f32),
    Standing,
}

/// What only the walker itself knows.
pub(super) struct Intent {
    pub speed: f32,
    /// The most by which its velocity changes in this tick.
    pub change: f32,
    /// Where its path ends.
    pub end: Vec2,
    /// From 1 down to 0, at which it neither steers aside nor is pushed back by those that should give way.
    pub patience: f32,
}

/// The velocity that a walker takes.
pub(super) struct Steering {
    /// Its own part, from which it accelerates in the next tick.
    pub drive: Vec2,
    /// With the pushes of others.
    pub total: Vec2,
}

pub(super) struct Crowd {
    discs: Vec<Disc>,
    /// By row, and then from left to right.
    sorted: Vec<(i32, f32, usize)>,
    /// Metres. Nobody heeds anyone further off, and rows are as high.
    range: f32,
}

impl Crowd {
    pub(super) fn new(discs: Vec<Disc>) -> Crowd {
        let range = SIGHT + 2.0 * discs.iter().map(|disc| disc.radius).fold(0.0, f32::max);
        let place = |(index, disc): (usize, &Disc)| ((disc.position.y / range).floor() as i32, disc.position.x, index);
        let mut sorted = Vec::from_iter(discs.iter().enumerate().map(place));
        sorted.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)).then(a.2.cmp(&b.2)));
        Crowd { discs, sorted, range }
    }

    pub(super) fn disc(&self, index: usize) -> &Disc {
        &self.discs[index]
    }

    /// Visits those in sight of a walker, each with the way to it.
    fn neighbours(&self, index: usize, mut visit: impl FnMut(usize, &Disc, Vec2)) {
        let own = &self.discs[index];
        let (row, x) = ((own.position.y / self.range).floor() as i32, own.position.x);
        for row in row.saturating_sub(1)..=row.saturating_add(1) {
            let (left, right) = self.sorted.split_at(self.sorted.partition_point(|it| *it < (row, x, index)));
            let is_near = |it: &&(i32, f32, usize)| it.0 == row && (it.1 - x).abs() <= self.range;
            let left = left.iter().rev().take(MAX_IN_ROW / 2).take_while(is_near);
            for &(_, _, number) in left.chain(right.iter().take(MAX_IN_ROW / 2).take_while(is_near)) {
                let other = &self.discs[number];
                let (offset, sight) = (other.position - own.position, own.radius + other.radius + SIGHT);
                let is_level = other.heights[0] < own.heights[1] && own.heights[0] < other.heights[1];
                if offset.length_squared() < sight * sight && number != index && is_level && other.map == own.map {
                    visit(number, other, offset);
                }
            }
        }
    }

    /// Whether any that walks is in sight.
    pub(super) fn has_traffic(&self, index: usize) -> bool {
        let mut has_traffic = false;
        self.neighbours(index, |_, other, _| has_traffic |= matches!(other.role, Role::Walking(_)));
        has_traffic
    }

    /// `drive` is that of the last tick. `touching` gets the numbers of those that the walker touches.
    pub(super) fn steer(
        &self,
        index: usize,
        intent: &Intent,
        drive: Vec2,
        dt: f32,
        touching: &mut Vec<usize>,
    ) -> Steering {
        let (own, speed) = (&self.discs[index], intent.speed);
        let horizon = if let Role::Walking(left) = own.role { HORIZON.min(left / speed) } else { 0.0 };
        let mut aside = Vec2::ZERO;
        self.neighbours(index, |number, other, offset| {
            let apart = own.radius + other.radius;
            let is_within_touch = |offset: Vec2| offset.length_squared() < TOUCH * TOUCH * apart * apart;
            if is_within_touch(offset) {
                touching.push(number);
            }
            match other.role {
                Role::Walking(_) => aside += swerve(offset, own.wanted - other.wanted, apart, horizon),
                // To go round one who stands on the goal would be to circle it for ever.
                _ if is_within_touch(other.position - intent.end) => {}
                _ => aside += swerve(offset, own.wanted - other.velocity, apart, horizon),
            }
        });
        let wanted = (own.wanted + aside.clamp_length_max(speed) * intent.patience).clamp_length_max(speed);
        let mut drive = drive.move_towards(wanted, intent.change);
        let (mut yielded, mut resisted, mut brake) = (Vec2::ZERO, Vec2::ZERO, 0.0f32);
        for &number in touching.iter() {
            let other = &self.discs[number];
            let offset = other.position - own.position;
            let gap = offset.length() - own.radius - other.radius;
            // Two in the very same place part in a direction of their own.
            let unique = || Vec2::from_angle((index + number) as f32 * 2.4) * if index < number { 1.0 } else { -1.0 };
            let (towards, overlap) = (offset.try_normalize().unwrap_or_else(unique), (-gap - 0.01).max(0.0));
            if self.gives_way(index, number) {
                let allowed = other.velocity.dot(towards).max(0.0) + gap.max(0.0) / (2.0 * dt);
                drive -= towards * (drive.dot(towards) - allowed).max(0.0);
                let ahead = (2.0 * towards.dot(own.wanted.normalize_or_zero())).clamp(0.0, 1.0);
                brake = brake.max(ahead * overlap / own.radius);
                yielded -= towards * overlap * YIELDING / dt;
            } else if other.role != Role::Unyielding {
                // So a guard is not shoved from its post by the player.
                resisted -= towards * overlap * FIRM / dt;
            }
        }
        let drive = drive * (1.0 - brake).max(0.0);
        let pushes = yielded + resisted.clamp_length_max(speed / 2.0) * intent.patience;
        Steering { drive, total: (drive + pushes).clamp_length_max(speed) }
    }

    fn gives_way(&self, index: usize, number: usize) -> bool {
        let (own, other) = (&self.discs[index], &self.discs[number]);
        match (own.role, other.role) {
            (Role::Walking(_), Role::Walking(_)) if own.wanted.dot(other.wanted) > 0.0 => {
                let onward = own.wanted.normalize_or_zero() + other.wanted.normalize_or_zero();
                ((other.position - own.position).dot(onward), index) > (0.0, number)
            }
            (Role::Walking(own_left), Role::Walking(other_left)) => (other_left, number) < (own_left, index),
            (Role::Walking(_), Role::Standing) | (Role::Standing, Role::Unyielding) | (Role::Unyielding, _) => false,
            (Role::Walking(_), Role::Unyielding) | (Role::Standing, _) => true,
        }
    }
}

/// The sideways velocity with which a walker passes another, if it would otherwise meet it within so many seconds.
fn swerve(offset: Vec2, closing: Vec2, apart: f32, horizon: f32) -> Vec2 {
    let (approach, clearance) = (offset.dot(closing), 1.15 * apart);
    if approach <= 0.0 || approach >= horizon * closing.length_squared() {
        return Vec2::ZERO;
    }
    let seconds = approach / closing.length_squared();
    let miss = offset - closing * seconds;
    if miss.length_squared() >= clearance * clearance {
        return Vec2::ZERO;
    }
    // Head on, both go to the same hand.
    let distance = miss.length();
    let side = if distance > 0.01 { -miss / distance } else { closing.perp().normalize_or_zero() };
    side * (clearance - distance) / seconds.max(0.15)
}
