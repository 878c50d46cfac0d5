//! The debug view: the mesh, the links and the agents' paths as lines.

use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};

use super::api::PathOptions;
use super::cache::Navigation;
use super::link::{self, Crossing};
use super::query::Query;
use super::tile::{Beyond, Tile};
use super::{NavAgent, NavigationSettings, is_obstacle};
use crate::core::data::{Color, Entity};
use crate::core::state::State;
use crate::systems::camera::main_camera;
use crate::systems::overlay::Overlay;
use crate::systems::sprite::Floor;

const EDGE: Color = Color::hex(0x19e6ff);
const INNER_EDGE: Color = Color::hex(0x1f7f99);
const LINK: Color = Color::hex(0xff5ce1);
const PATH: Color = Color::hex(0xffe14d);
/// The tiles to each side of the camera that are built to be shown, and those that are shown if they have been built.
const NEAR_TILES: i32 = 6;
const FAR_TILES: u32 = 24;

/// Draws it if the scene asks for that, or if it is `wanted` and the game navigates.
pub(crate) fn draw_debug(state: &State, overlay: &mut Overlay, wanted: bool) {
    let is_asked = state.world.setting::<NavigationSettings>().debug;
    if !is_asked && !wanted {
        return;
    }
    let navigation = state.systems.get::<Navigation>();
    if is_asked && navigation.meshes.borrow().is_empty() && Floor::all(state, is_obstacle).is_empty() {
        navigation.mesh(PathOptions::default().profile());
    }
    let eye = main_camera(state).map_or(Vec3::ZERO, |camera| state.world.pose(camera).position);
    let meshes = navigation.meshes.borrow().clone();
    for mesh in meshes {
        let (query, middle) = (Query::new(state, mesh.profile), mesh.profile.tile_at(eye.xz().clamp_length_max(1e6)));
        let near = (-NEAR_TILES..=NEAR_TILES).flat_map(|y| (-NEAR_TILES..=NEAR_TILES).map(move |x| IVec2::new(x, y)));
        near.for_each(|offset| _ = query.tile(middle + offset));
        let shown = mesh.keys().into_iter().filter(|key| key.chebyshev_distance(middle) <= FAR_TILES);
        shown.for_each(|key| draw_tile(overlay, &query.tile(key)));
    }
    for link in link::all(&state.world) {
        let [from, to] = link.ends;
        let point =
            |step: u8| Crossing { kind: link.kind, from, to, progress: f32::from(step) / 16.0, link: link.entity };
        (0..16).for_each(|step| overlay.line(point(step).point(), point(step + 1).point(), LINK));
    }
    for (entity, agent) in state.world.query::<(&Entity, &NavAgent)>().iter() {
        let mut from = state.world.pose(*entity).position;
        for corner in &agent.path {
            overlay.line(std::mem::replace(&mut from, corner.position), corner.position, PATH);
        }
    }
}

fn draw_tile(overlay: &mut Overlay, tile: &Tile) {
    for (polygon, index) in tile.polygons.iter().zip(0..) {
        for (from, to, beyond) in polygon.edges() {
            if matches!(beyond, Beyond::Polygon(other) if other < index) {
                continue;
            }
            // Each piece ends where the ground's slope changes.
            let count = (from.distance(to) / (4.0 * tile.cell)).ceil().max(1.0) as u16;
            let at = |step: u16| tile.lift(polygon, Vec2::lerp(from, to, f32::from(step) / f32::from(count)));
            let is_end =
                |step: &u16| *step == count || (at(step - 1).y + at(step + 1).y - 2.0 * at(*step).y).abs() > 0.02;
            let (mut start, color) = (at(0), if beyond == Beyond::Wall { EDGE } else { INNER_EDGE });
            for end in (1..=count).filter(is_end).map(at) {
                overlay.line(std::mem::replace(&mut start, end), end, color);
            }
        }
    }
}
