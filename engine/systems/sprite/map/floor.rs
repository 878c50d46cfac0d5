//! A tile map as something to walk on: which of its cells are free, and how a walker moves among them.

use std::cell::{OnceCell, RefCell};
use std::sync::Arc;

use glam::{IVec2, Vec2, Vec3};
use rustc_hash::{FxHashMap, FxHashSet};

use super::api::map_of;
use super::edits::{MapEdits, TileEdits};
use super::grid::Orientation;
use super::live::{LiveLayer, LiveMap};
use super::palette::EMPTY;
use super::{TileMap, Tiles};
use crate::core::data::Entity;
use crate::core::state::State;
use crate::core::world::{Pose, World};
use crate::systems::physics::{StaticShape, static_shapes};

/// Bodies are in the way if they reach between these metres in front of the walker, whose depth is rounded to so many.
/// That leaves out a floor under a map that lies flat.
const BODY_DEPTHS: [f32; 2] = [0.02, 0.3];
const DEPTH_STEP: f32 = 0.25;
/// The most cells that a straight way is checked for, and the most to each side in which a free one is looked for.
pub(super) const MAX_STRAIGHT: f32 = 256.0;
const MAX_AROUND: f32 = 32.0;

type BodyTest = fn(&World, &StaticShape) -> bool;

/// A map, for as long as the world does not change. All points are in the world.
#[derive(Clone)]
pub(crate) struct Floor<'a> {
    pub holder: Entity,
    pub pose: Pose,
    pub(super) map: Arc<TileMap>,
    edits: Option<&'a MapEdits>,
    state: &'a State,
    is_obstacle: BodyTest,
    /// In the map's own space: how far in front of it the walkers are.
    depth: f32,
    is_free: RefCell<FxHashMap<IVec2, bool>>,
    /// The entities that have its tiles' bodies.
    own_bodies: OnceCell<FxHashSet<Entity>>,
}

impl<'a> Floor<'a> {
    /// The scene's maps, oldest first. Other bodies than a map's own are in the way if they pass the test.
    pub(crate) fn all(state: &'a State, is_obstacle: BodyTest) -> Vec<Floor<'a>> {
        let holders = state.world.holders::<Tiles>();
        let floor = |holder| {
            let (map, name) = map_of(state, holder).ok()?;
            let (edits, pose) = (state.systems.get::<TileEdits>().of(holder, &name), state.world.pose(holder));
            let (is_free, own_bodies) = Default::default();
            Some(Floor { holder, pose, map, edits, state, is_obstacle, depth: 0.0, is_free, own_bodies })
        };
        holders.into_iter().filter_map(floor).collect()
    }

    fn depth_of(&self, point: Vec3) -> f32 {
        (self.pose.to_local(point).z / DEPTH_STEP).round() * DEPTH_STEP
    }

    /// The same map, for walkers as far in front of it as a point is.
    pub(crate) fn level_with(&self, point: Vec3) -> Floor<'a> {
        Floor { depth: self.depth_of(point), is_free: RefCell::default(), ..self.clone() }
    }

    pub(crate) fn is_level_with(&self, point: Vec3) -> bool {
        self.depth == self.depth_of(point)
    }

    /// Metres from the map's plane.
    pub(crate) fn distance_to(&self, point: Vec3) -> f32 {
        (self.pose.to_local(point).z * self.pose.scale.z).abs()
    }

    fn pixel(&self, local: Vec3) -> Vec2 {
        Vec2::new(local.x, -local.y) * self.map.pixels_per_metre
    }

    fn pixel_at(&self, point: Vec3) -> Vec2 {
        self.pixel(self.pose.to_local(point))
    }

    /// In pixels.
    pub(super) fn middle(&self, cell: IVec2) -> Vec2 {
        self.pixel(self.map.middle_of(cell))
    }

    pub(super) fn cell_at(&self, point: Vec3) -> IVec2 {
        self.map.grid.cell_at(self.pixel_at(point))
    }

    /// The middle of a cell, as far in front of the map as a point is.
    pub(super) fn place(&self, cell: IVec2, level_with: Vec3) -> Vec3 {
        self.pose.to_world(self.map.middle_of(cell).with_z(self.pose.to_local(level_with).z))
    }

    /// Those that do not slide past.
    fn layers(&self) -> impl Iterator<Item = LiveLayer<'_>> {
        LiveMap { map: &self.map, edits: self.edits }.layers().filter(|layer| layer.layer.parallax == Vec2::ONE)
    }

    pub(crate) fn has(&self, point: Vec3) -> bool {
        self.has_cell(self.cell_at(point))
    }

    /// Whether a cell is within the file's size, or has a tile or had one set.
    fn has_cell(&self, cell: IVec2) -> bool {
        let is_filled = |it: LiveLayer| {
            let own = it.cell_at(self.map.middle_of(cell));
            it.edit(own).is_some() || it.tile(own) != EMPTY
        };
        let is_within = cell.min_element() >= 0 && cell.cmplt(self.map.cells).all();
        cell.clamp(IVec2::splat(-1 << 27), IVec2::splat(1 << 27)) == cell && (is_within || self.layers().any(is_filled))
    }

    pub(super) fn is_free(&self, cell: IVec2) -> bool {
        let map = &self.map;
        let is_solid = |layer: LiveLayer| {
            let kind = map.palette.get(&layer.tile(layer.cell_at(map.middle_of(cell))));
            kind.map(|kind| kind.solids(layer.tiles))
                .is_some_and(|(outlines, one_way)| !outlines.is_empty() && !one_way)
        };
        let has_object = || map.loose.reaches(self.middle(cell), 0.45 * map.grid.cell.min_element());
        let is_free = || self.has_cell(cell) && !self.layers().any(is_solid) && !has_object() && !self.has_body(cell);
        *self.is_free.borrow_mut().entry(cell).or_insert_with(is_free)
    }

    fn has_body(&self, cell: IVec2) -> bool {
        let (world, [near, far]) = (&self.state.world, BODY_DEPTHS);
        // On other grids, only a smaller box fits in a cell.
        let share = if self.map.grid.orientation == Orientation::Orthogonal { 0.98 } else { 0.5 };
        let cube = self.pose.join(&Pose {
            position: self.map.middle_of(cell).with_z(self.depth + near.midpoint(far)),
            scale: (self.map.grid.cell * share / self.map.pixels_per_metre).extend(far - near),
            ..Pose::IDENTITY
        });
        // The map's own bodies follow its tiles only at the end of the tick.
        let own = self.own_bodies.get_or_init(|| {
            let whole = world.get::<Tiles>(self.holder).and_then(|tiles| tiles.built.ground);
            self.edits.into_iter().flat_map(|edits| edits.bodies.values().copied()).chain(whole).collect()
        });
        let reach = cube.scale.length() / 2.0;
        cube.position.is_finite()
            && reach.is_finite()
            && static_shapes(self.state, [cube.position - reach, cube.position + reach]).iter().any(|shape| {
                !shape.is_one_way
                    && !own.contains(&shape.entity)
                    && (self.is_obstacle)(world, shape)
                    && shape.overlaps(&cube)
            })
    }

    /// In pixels. One that is wider than a cell counts as fitting in it.
    fn clearance(&self, radius: f32) -> f32 {
        let pixels = radius * self.map.pixels_per_metre / self.pose.scale.x.abs();
        pixels.min(0.45 * self.map.grid.cell.min_element())
    }

    fn fits(&self, pixel: Vec2, clearance: f32) -> bool {
        let first = if self.map.grid.orientation == Orientation::Orthogonal { Vec2::ONE } else { Vec2::X } * clearance;
        [first, first.perp(), -first, -first.perp()].iter().all(|it| self.is_free(self.map.grid.cell_at(pixel + *it)))
    }

    /// A point, or if a walker does not fit there, the first on the way to its cell's middle at which it does.
    pub(super) fn standing_point(&self, point: Vec3, radius: f32) -> Vec3 {
        let middle = self.place(self.cell_at(point), point);
        let mut points = (0..8u8).map(|step| point.lerp(middle, f32::from(step) / 8.0));
        points.find(|point| self.fits(self.pixel_at(*point), self.clearance(radius))).unwrap_or(middle)
    }

    /// Whether a walker fits all along the straight way to a point. Only the start of a long way is looked at.
    pub(crate) fn is_clear(&self, from: Vec3, to: Vec3, radius: f32) -> bool {
        let ([from, to], side) = ([from, to].map(|point| self.pixel_at(point)), self.map.grid.cell.min_element());
        let count = (from.distance(to) / side * 4.0).ceil().max(1.0);
        let fits = |step: u32| self.fits(from.lerp(to, step as f32 / count), self.clearance(radius));
        (1..=count.min(4.0 * MAX_STRAIGHT) as u32).all(fits)
    }

    /// Where a step ends that slides along solid cells.
    pub(crate) fn slide(&self, from: Vec3, step: Vec3, radius: f32) -> Vec3 {
        // It may come a little nearer to a wall than its path does, or rounding would stop it.
        let (clearance, side) = (0.9 * self.clearance(radius), self.map.grid.cell.min_element());
        let parts = (self.pixel_at(from).distance(self.pixel_at(from + step)) / side * 4.0).ceil().clamp(1.0, 64.0);
        let step = step / parts;
        let [across, down] = [Vec3::X, Vec3::Y].map(|axis| step.project_onto_normalized(self.pose.rotation * axis));
        (0..parts as u32).fold(from, |from, _| {
            // One that does not fit where it is can still walk out, but not on into a wall.
            let is_stuck = !self.fits(self.pixel_at(from), clearance);
            let is_allowed = |to: &Vec3| match is_stuck {
                true => self.cell_at(*to) == self.cell_at(from) || self.is_free(self.cell_at(*to)),
                false => self.fits(self.pixel_at(*to), clearance),
            };
            let longer_first = if across.length() > down.length() { [across, down] } else { [down, across] };
            [step].into_iter().chain(longer_first).map(|step| from + step).find(is_allowed).unwrap_or(from)
        })
    }

    /// A point if its cell is free. Else it is the middle of the nearest free cell within a cell of `distance`, and of
    /// two that are as near, that on the side of `from`.
    pub(crate) fn free_point_near(&self, point: Vec3, distance: f32, from: Vec3) -> Option<Vec3> {
        let (cell, side) = (self.cell_at(point), self.map.grid.cell.min_element() / self.map.pixels_per_metre);
        if !self.has_cell(cell) || self.is_free(cell) {
            return self.has_cell(cell).then_some(point);
        }
        let around = (distance / (side * self.pose.scale.x.abs())).ceil().clamp(1.0, MAX_AROUND) as i32;
        let cells = (-around..=around).flat_map(|y| (-around..=around).map(move |x| cell + IVec2::new(x, y)));
        let cost = |place: &Vec3| place.distance(point) + 0.01 * place.distance(from);
        let places = cells.filter(|cell| self.is_free(*cell)).map(|cell| self.place(cell, point));
        places.min_by(|a, b| cost(a).total_cmp(&cost(b)))
    }
}
