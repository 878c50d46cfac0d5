//! The `nav_link` component: a jump or a ladder between two places on the mesh. Links are no part of any tile.

use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

use super::cache::Navigation;
use crate::core::data::Entity;
use crate::core::state::State;
use crate::core::world::{Component, Tracking, World};
use crate::{choice, record};

/// Metres along the side of the squares by which links are found.
const SQUARE: f32 = 32.0;

choice! {
    pub enum LinkKind {
        /// In an arc.
        Jump = "jump",
        /// Straight up or down at the lower end, and level at the upper.
        Ladder = "ladder",
    }
}

record! {
    /// Lets paths go from the entity's position to another place, by a jump or a ladder.
    pub(super) struct NavLink {
        /// The other end, in the entity's own space.
        to: Vec3 = Vec3::ZERO => -1000..=1000,
        /// How an agent crosses it.
        kind: LinkKind = LinkKind::Jump,
        /// If not, it only leads from the entity to `to`.
        both_ways: bool = true,
        /// Each of its metres counts as so many metres of walking.
        cost: f32 = 2.0 => 1..=1000,
        /// If not, paths do not use it.
        enabled: bool = true,
    }
}

impl Component for NavLink {
    const NAME: &'static str = "nav_link";
    const TRACKING: Tracking = Tracking::MovesAtOnce;
    const FOLLOWS_REWINDS: bool = true;
}

/// The kinds of link that a walker takes.
#[derive(Clone, Copy)]
pub(super) struct Abilities {
    pub can_jump: bool,
    pub can_climb: bool,
}

impl Abilities {
    pub(super) fn allows(self, kind: LinkKind) -> bool {
        match kind {
            LinkKind::Jump => self.can_jump,
            LinkKind::Ladder => self.can_climb,
        }
    }
}

/// A link that is enabled, in the world.
#[derive(Clone, Copy)]
pub(super) struct PlacedLink {
    pub entity: Entity,
    pub ends: [Vec3; 2],
    pub kind: LinkKind,
    pub both_ways: bool,
    pub cost: f32,
}

impl PlacedLink {
    pub(super) fn of(world: &World, entity: Entity) -> Option<PlacedLink> {
        let NavLink { to, kind, both_ways, cost, enabled } = *world.get::<NavLink>(entity)?;
        let pose = world.pose(entity);
        enabled.then(|| PlacedLink { entity, ends: [pose.position, pose.to_world(to)], kind, both_ways, cost })
    }
}

/// Each link, in the squares of both its ends, oldest first.
pub(super) struct Links(FxHashMap<IVec2, Vec<PlacedLink>>);

fn square_of(point: Vec2) -> IVec2 {
    (point / SQUARE).floor().as_ivec2()
}

pub(super) fn all(world: &World) -> Vec<PlacedLink> {
    let entities = world.holders::<NavLink>();
    entities.into_iter().filter_map(|entity| PlacedLink::of(world, entity)).collect()
}

impl Links {
    pub(super) fn of(state: &State) -> &Links {
        state.systems.get::<Navigation>().links.get_or_init(|| {
            let mut squares = FxHashMap::<_, Vec<_>>::default();
            for link in all(&state.world) {
                link.ends.iter().for_each(|end| squares.entry(square_of(end.xz())).or_default().push(link));
            }
            Links(squares)
        })
    }

    /// Those that have an end in a rectangle. Some come twice.
    pub(super) fn within(&self, min: Vec2, max: Vec2) -> impl Iterator<Item = &PlacedLink> {
        let (first, last) = (square_of(min), square_of(max));
        let squares = (first.y..=last.y).flat_map(move |y| (first.x..=last.x).map(move |x| IVec2::new(x, y)));
        let is_within = move |end: &Vec3| (end.xz().cmpge(min) & end.xz().cmple(max)).all();
        squares.filter_map(|square| self.0.get(&square)).flatten().filter(move |link| link.ends.iter().any(is_within))
    }
}

record! {
    /// An agent's way over a link.
    pub struct Crossing {
        /// The entity that has the `nav_link`.
        link: Entity = Entity(0),
        /// How it crosses.
        kind: LinkKind = LinkKind::Jump,
        /// Where it set off.
        from: Vec3 = Vec3::ZERO => -1e9..=1e9,
        /// Where it lands.
        to: Vec3 = Vec3::ZERO => -1e9..=1e9,
        /// From 0 to 1.
        progress: f32 = 0.0 => 0..=1,
    }
}

impl Crossing {
    /// The metres across, and up.
    fn extent(&self) -> (f32, f32) {
        (self.from.xz().distance(self.to.xz()), self.to.y - self.from.y)
    }

    /// For an agent that walks at `speed`.
    pub(super) fn seconds(&self, speed: f32) -> f32 {
        let (across, up) = self.extent();
        match self.kind {
            // At least as long as the fall takes.
            LinkKind::Jump => (across / (1.5 * speed).max(4.0)).max((up.abs() / 4.9).sqrt()).max(0.4),
            LinkKind::Ladder => ((across + up.abs()) / (speed / 2.0)).max(1e-3),
        }
    }

    pub(super) fn point(&self) -> Vec3 {
        let (&Crossing { from, to, progress, .. }, (across, up)) = (self, self.extent());
        match self.kind {
            LinkKind::Jump => {
                let rise = 0.25 + 0.15 * across + 0.5 * up.abs();
                from.lerp(to, progress) + Vec3::Y * rise * 4.0 * progress * (1.0 - progress)
            }
            LinkKind::Ladder => {
                let bend = if up > 0.0 { from.with_y(to.y) } else { to.with_y(from.y) };
                let (gone, first) = (progress * (across + up.abs()), from.distance(bend));
                if gone < first { from.move_towards(bend, gone) } else { bend.move_towards(to, gone - first) }
            }
        }
    }
}
