//! Lining entities up, and standing them on the ground.

use glam::Vec3;

use super::View;
use super::pick::{Extent, Extents, around, map_of};
use crate::app::game::Game;
use crate::core::data::{Entity, Value};
use crate::core::state::State;
use crate::core::world::Transform;
use crate::systems::terrain::Terrain;
use crate::tools::editor::edit_world::EditWorld;
use crate::tools::editor::workspace::Workspace;

/// What is made the same along an axis.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Alignment {
    Low,
    Middle,
    High,
    /// The distances between the middles.
    Spacing,
}

/// The height at which a thing with this box touches the ground. A model's origin is where its author meant it to
/// stand if it is near the bottom, as above a tree's roots.
fn foot_height(origin: Vec3, [low, high]: Extent) -> f32 {
    if (0.0..=0.25 * (high.y - low.y)).contains(&(origin.y - low.y)) { origin.y } else { low.y }
}

/// Metres above the ground at which a new entity must be for it to stand there.
pub(crate) fn lift_of(game: &Game, entity: &Value) -> f32 {
    let state = EditWorld::with(game.latest(), entity).state;
    let bounds = Extents::default().bounds(&state, &state.world.entities());
    bounds.map_or(0.0, |bounds| -foot_height(Vec3::ZERO, bounds).min(0.0))
}

fn shift(workspace: &mut Workspace, game: &mut Game, shifts: impl IntoIterator<Item = ((String, Entity), Vec3)>) {
    let world = &workspace.edit_world.state.world;
    let change = |((key, entity), by): ((String, Entity), Vec3)| {
        let (own, position) = (world.transform(entity), world.pose(entity).position + by);
        (key, own, Transform { position: world.frame_of(entity).to_local(position), ..own })
    };
    let changes = Vec::from_iter(shifts.into_iter().map(change));
    workspace.apply(game, |scene| scene.transform(&changes));
}

impl View {
    fn selected_boxes(&mut self, workspace: &Workspace) -> Vec<((String, Entity), Extent)> {
        let (state, tops) = (
            &workspace.edit_world.state,
            workspace.selection.tops(&workspace.edit_world.state.world, &workspace.members),
        );
        tops.into_iter().map(|(key, entity)| ((key, entity), self.extents.of_group(state, entity))).collect()
    }

    /// The middle of the bottom of the selection.
    pub(crate) fn foot_of_selection(&mut self, workspace: &Workspace) -> Vec3 {
        let [low, high] = around(self.selected_boxes(workspace).into_iter().flat_map(|it| it.1)).unwrap_or_default();
        self.snapped(low.midpoint(high)).with_y(low.y)
    }

    pub(crate) fn align(&mut self, axis: usize, alignment: Alignment, workspace: &mut Workspace, game: &mut Game) {
        let side = |[low, high]: Extent| match alignment {
            Alignment::Low => low[axis],
            Alignment::High => high[axis],
            Alignment::Middle | Alignment::Spacing => low[axis].midpoint(high[axis]),
        };
        let mut boxes = self.selected_boxes(workspace);
        boxes.sort_by(|a, b| side(a.1).total_cmp(&side(b.1)));
        let Some(whole) = around(boxes.iter().flat_map(|it| it.1)).filter(|_| boxes.len() > 1) else { return };
        let (first, last, gaps) = (side(boxes[0].1), side(boxes[boxes.len() - 1].1), (boxes.len() - 1) as f32);
        let shifts = boxes.into_iter().enumerate().map(|(index, (top, bounds))| {
            let spaced = first + (last - first) * index as f32 / gaps;
            let wanted = if alignment == Alignment::Spacing { spaced } else { side(whole) };
            (top, Vec3::AXES[axis] * (wanted - side(bounds)))
        });
        shift(workspace, game, shifts);
    }

    /// Stands each selected entity on what is below it and is not selected.
    pub(crate) fn drop_to_ground(&mut self, workspace: &mut Workspace, game: &mut Game) {
        let (boxes, state) = (self.selected_boxes(workspace), &workspace.edit_world.state);
        let falling =
            rustc_hash::FxHashSet::from_iter(boxes.iter().flat_map(|((_, top), _)| state.world.subtree(*top)));
        let mut others = state.world.entities();
        others.retain(|entity| !falling.contains(entity));
        let (mut shifts, mut stranded) = (Vec::new(), None);
        for ((key, entity), bounds) in boxes {
            match self.ground_below(state, &others, bounds[0].midpoint(bounds[1]).with_y(bounds[1].y)) {
                Some(y) => {
                    let fall = y - foot_height(state.world.pose(entity).position, bounds);
                    shifts.push(((key, entity), Vec3::Y * fall));
                }
                None => stranded = Some(key),
            }
        }
        shift(workspace, game, shifts);
        if let Some(key) = stranded {
            workspace.report::<()>(game, Err(format!("there is no ground below \"{key}\"")));
        }
    }

    /// The height of the first surface below a point or, for a point that a terrain has buried, of that terrain.
    fn ground_below(&mut self, state: &State, entities: &[Entity], point: Vec3) -> Option<f32> {
        let (maps, solids): (Vec<_>, Vec<_>) = entities.iter().partition(|entity| map_of(state, **entity).is_some());
        let of_maps = maps.into_iter().filter_map(|entity| {
            let pose = state.world.pose(entity);
            let local = pose.to_local(point);
            Some(pose.to_world(local.with_y(map_of(state, entity)?.ground_below(local)?)).y)
        });
        let mut height_from = |entities: &[Entity], from: Vec3| {
            self.extents.hit_among(state, entities, (from, Vec3::NEG_Y)).map(|(_, far)| from.y - far)
        };
        let of_terrains = solids.iter().filter_map(|&entity| {
            let top = state.world.pose(entity).to_world(Vec3::Y * state.world.get::<Terrain>(entity)?.size.y).y;
            Some((entity, top + 1.0))
        });
        let of_terrains =
            Vec::from_iter(of_terrains.filter_map(|(entity, top)| height_from(&[entity], point.with_y(top))));
        height_from(&solids, point + Vec3::Y * 1e-3).into_iter().chain(of_terrains).chain(of_maps).reduce(f32::max)
    }
}
