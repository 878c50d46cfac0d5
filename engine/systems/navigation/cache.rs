//! The tiles that have been built. Nothing tells a tile that it is out of date: once any body has changed, each tile
//! that is used compares the bodies in its bounds with those that it was built from.

use std::cell::{Cell, OnceCell, RefCell};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use glam::IVec2;
use rustc_hash::FxHashMap;

use super::build::{bounds, build};
use super::link::{Links, NavLink};
use super::profile::Profile;
use super::tile::Tile;
use super::{NavObstacle, is_obstacle};
use crate::core::data::Diagnostic;
use crate::core::state::State;
use crate::systems::physics::{self, Physics, ShapeId, StaticShape, static_shapes};

/// Past the first number of tiles, those that have not been used for some ticks go. Past the second, all do.
const MANY_TILES: usize = 4096;
const MAX_TILES: usize = 16_384;
const UNUSED_TICKS: u64 = 128;
const MAX_MESHES: usize = 64;

/// The navigation meshes, one for each size of walker that has asked.
#[derive(Default)]
pub struct Navigation {
    pub(super) meshes: RefCell<Vec<Rc<NavMesh>>>,
    pub(super) links: OnceCell<Links>,
    obstacle_revision: u64,
    built: Cell<usize>,
}

pub(super) struct NavMesh {
    pub profile: Profile,
    tiles: RefCell<FxHashMap<IVec2, Entry>>,
    /// How many floods there have been.
    pub floods: Cell<u64>,
}

struct Entry {
    tile: Rc<Tile>,
    sources: Vec<ShapeId>,
    checked: Revision,
    /// The tick.
    used: u64,
}

/// Changes whenever a tile might.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Revision([u64; 3]);

impl Revision {
    pub(super) fn of(state: &State) -> Revision {
        let (physics, navigation) = (state.systems.get::<Physics>(), state.systems.get::<Navigation>());
        Revision([physics.static_revision(), state.world.structure_revision, navigation.obstacle_revision])
    }
}

impl Navigation {
    /// How many tiles have been built since the game was started or loaded.
    pub fn tiles_built(&self) -> usize {
        self.built.get()
    }

    pub(super) fn mesh(&self, profile: Profile) -> Rc<NavMesh> {
        let mut meshes = self.meshes.borrow_mut();
        if let Some(known) = meshes.iter().find(|mesh| mesh.profile == profile) {
            return known.clone();
        }
        meshes.push_mut(Rc::new(NavMesh { profile, tiles: RefCell::default(), floods: Cell::new(0) })).clone()
    }

    fn drop_unused(&mut self, tick: u64) {
        let meshes = self.meshes.get_mut();
        let count = meshes.iter().map(|mesh| mesh.tiles.borrow().len()).sum::<usize>();
        if count > MAX_TILES {
            meshes.clear();
        } else if (count > MANY_TILES || meshes.len() > MAX_MESHES) && tick.is_multiple_of(UNUSED_TICKS) {
            let is_used = |_: &IVec2, entry: &mut Entry| entry.used + UNUSED_TICKS > tick;
            meshes.iter().for_each(|mesh| mesh.tiles.borrow_mut().retain(is_used));
            meshes.retain(|mesh| !mesh.tiles.borrow().is_empty());
        }
    }
}

impl NavMesh {
    /// The tile as the world now has it.
    pub(super) fn tile(&self, state: &State, revision: Revision, key: IVec2) -> Rc<Tile> {
        let mut tiles = self.tiles.borrow_mut();
        if let Some(entry) = tiles.get_mut(&key).filter(|entry| entry.checked == revision) {
            entry.used = state.tick;
            return entry.tile.clone();
        }
        let mut shapes = static_shapes(state, bounds(&self.profile, key));
        shapes.retain(|shape| is_obstacle(&state.world, shape));
        let sources = Vec::from_iter(shapes.iter().map(StaticShape::id));
        let tile = match tiles.get(&key) {
            Some(entry) if entry.sources == sources => entry.tile.clone(),
            _ => Rc::new(self.build(state, key, &shapes)),
        };
        tiles.insert(key, Entry { tile: tile.clone(), sources, checked: revision, used: state.tick });
        tile
    }

    /// A tile that cannot be built is reported, and has no polygons.
    fn build(&self, state: &State, key: IVec2, shapes: &[StaticShape]) -> Tile {
        let built = &state.systems.get::<Navigation>().built;
        built.set(built.get() + 1);
        let tile = catch_unwind(AssertUnwindSafe(|| build(&self.profile, key, shapes)));
        tile.unwrap_or_else(|_| Err("its geometry is too intricate".into())).unwrap_or_else(|cause| {
            let [from, to] = [key, key + 1].map(|key| self.profile.corner(key, IVec2::ZERO).round());
            let message = format!("the navigation mesh has a gap from {from} to {to} in X and Z: {cause}");
            state.assets.report(Diagnostic::warning(message));
            Tile { key, ..Tile::default() }
        })
    }

    pub(super) fn keys(&self) -> Vec<IVec2> {
        self.tiles.borrow().keys().copied().collect()
    }
}

/// Takes in the changes of obstacles and links.
pub(super) fn sync(state: &mut State) {
    let obstacles = state.world.take_changed::<NavObstacle>();
    let links = [state.world.take_changed::<NavLink>(), state.world.take_moved::<NavLink>()];
    let navigation = state.systems.get_mut::<Navigation>();
    navigation.obstacle_revision += u64::from(!obstacles.is_empty());
    if links.iter().any(|changed| !changed.is_empty()) {
        navigation.links.take();
    }
    navigation.drop_unused(state.tick);
}

/// Runs before queries, so that they see what scripts have just done.
pub(super) fn prepare(state: &mut State) {
    physics::sync(state);
    sync(state);
}
