//! Trails: ribbons behind what moves. It has attached entities moved to their bones, reads transforms, and keeps each
//! ribbon in its own state until that has faded, even if its entity is gone.

use glam::Vec3;
use rustc_hash::FxHashMap;

use crate::core::asset::Ref;
use crate::core::data::{Color, Entity, Rule};
use crate::core::state::{Phase, Quota, Registry, State};
use crate::core::world::{Component, World};
use crate::record;
use crate::systems::animation::follow_bones;
use crate::systems::image::Image;

/// No ribbon begins while there are this many.
const MAX_RIBBONS: usize = 4096;
const MAX_POINTS: usize = 1024;
const MOD_TRAILS: usize = 1024;
/// Metres from the origin.
const MAX_REACH: f32 = 1e7;
/// An entity that starts a tick further than this from where it ended the last has jumped, in metres.
const JUMP: f32 = 0.01;

record! {
    /// A ribbon along the way that the entity has come, which narrows and fades.
    pub(crate) struct Trail {
        /// The seconds for which each part of it lasts.
        lifetime: f32 = 0.3 => 0.01..=10.0,
        /// In metres. It faces the camera.
        width: f32 = 0.2 => 0.0..=1000.0,
        /// Two points in the entity's own space, such as the hilt and tip of a sword. The ribbon is then what the line
        /// between them sweeps, and has no `width`.
        edge: Option<[Vec3; 2]> = None => -1000.0..=1000.0,
        /// Multiplies its width at its old end.
        end_scale: f32 = 0.0 => 0.0..=100.0,
        /// At its new end.
        color: Color = Color::WHITE,
        /// At its old end. Unless given, `color` with no opacity.
        end_color: Option<Color> = None,
        /// Multiplies the colour. Above 1, it blooms.
        brightness: f32 = 1.0 => 0.0..=1000.0,
        /// It adds light to what is behind it.
        additive: bool = false,
        /// Stretched along it, with its left side at the new end. Without one, its sides are soft.
        image: Option<Ref<Image>> = None,
        /// With false, it grows no longer, and what there is fades.
        emitting: bool = true,
    }
}

impl Component for Trail {
    const NAME: &'static str = "trail";
}

record! {
    /// Where a trail was at the end of a tick.
    pub(crate) struct TrailPoint {
        tick: u64 = 0,
        /// The ends of its `edge` in the world, or else the entity's position twice.
        ends: [Vec3; 2] = [Vec3::ZERO; 2] => -MAX_REACH..=MAX_REACH,
    }
}

record! {
    /// One unbroken stretch of a trail.
    pub(crate) struct Ribbon {
        /// The entity that is adding to it.
        source: Option<Entity> = None,
        /// That entity's trail, as it last was.
        trail: Trail = Trail::default(),
        /// Oldest first.
        points: Vec<TrailPoint> = Vec::new() => Rule::AtMost(MAX_POINTS),
    }
}

record! {
    /// All that is left of the trails.
    pub(crate) struct Trails {
        /// Oldest first.
        ribbons: Vec<Ribbon> = Vec::new() => Rule::AtMost(MAX_RIBBONS),
    }
}

pub(crate) fn register(registry: &mut Registry) {
    registry.add_component::<Trail>();
    registry.add_state::<Trails>("trails");
    registry.add_step(Phase::Animation, step);
    registry.add_step(Phase::SceneChange, |state| state.systems.get_mut::<Trails>().ribbons.clear());
    registry.add_quota(Quota::new::<&Trail>("trails", MOD_TRAILS));
}

impl Trail {
    /// Where it is, `alpha` of the way through this tick. `None` if that is out of reach.
    fn ends(&self, world: &World, entity: Entity, alpha: f32) -> Option<[Vec3; 2]> {
        let place = world.drawn_matrix(entity, alpha);
        let ends = self.edge.unwrap_or_default().map(|end| place.transform_point3(end));
        ends.iter().all(|end| end.abs().cmple(Vec3::splat(MAX_REACH)).all()).then_some(ends)
    }
}

fn step(state: &mut State) {
    let mut emitting = Vec::new();
    emitting.extend(state.world.query::<(&Entity, &Trail)>().iter().filter(|(_, it)| it.emitting).map(|it| *it.0));
    emitting.sort_unstable();
    emitting.iter().for_each(|entity| follow_bones(state, *entity));
    let (tick, dt, world) = (state.world_tick(), state.dt, &state.world);
    let ribbons = &mut state.systems.get_mut::<Trails>().ribbons;
    ribbons.retain_mut(|Ribbon { trail, points, .. }| {
        let is_old = |point: &&TrailPoint| tick.saturating_sub(point.tick) as f64 * dt > f64::from(trail.lifetime) + dt;
        // The last point to have faded is where the ribbon ends.
        let old = points.iter().take_while(is_old).count();
        points.drain(..old.saturating_sub(1).max((points.len() + 1).saturating_sub(MAX_POINTS)));
        points.len() > 1
    });
    let open = ribbons.iter_mut().enumerate().filter_map(|(index, ribbon)| Some((ribbon.source.take()?, index)));
    let open = FxHashMap::from_iter(open);
    for entity in emitting {
        let Some(trail) = world.get::<Trail>(entity) else { continue };
        let trail = &*trail;
        let [Some(before), Some(ends)] = [0.0, 1.0].map(|alpha| trail.ends(world, entity, alpha)) else { continue };
        let is_near = |point: &TrailPoint| (0..2).all(|end| point.ends[end].distance(before[end]) < JUMP);
        let point = (ends != before).then_some(TrailPoint { tick, ends });
        match open.get(&entity).copied().filter(|index| ribbons[*index].points.last().is_some_and(is_near)) {
            Some(index) => {
                (ribbons[index].source, ribbons[index].trail) = (Some(entity), trail.clone());
                ribbons[index].points.extend(point);
            }
            None if ribbons.len() < MAX_RIBBONS => ribbons.extend(point.map(|point| {
                let points = vec![TrailPoint { tick: tick.saturating_sub(1), ends: before }, point];
                Ribbon { source: Some(entity), trail: trail.clone(), points }
            })),
            None => {}
        }
    }
}
