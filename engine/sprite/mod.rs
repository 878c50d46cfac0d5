//! Sprites and tile maps. They are part of the simulation, since clips send signals and maps spawn entities. A clip
//! is a function of the tick, which the GPU works out, so a sprite that nobody changes or moves costs nothing here.

mod batch;
mod component;
mod map;
mod quad;
mod sheet;
mod signals;

use std::rc::{Rc, Weak};
use std::sync::Arc;

use rustc_hash::FxHashMap;

pub(crate) use batch::{Batch, Coat, PAGE};
pub use component::{Clock, Placement, Sprite, StartTime};
pub(crate) use component::{Showing, check_names};
pub use map::{BlendMode, MapLayer, MapObject, TileMap, Tiles};
pub(crate) use quad::Quad;
pub(crate) use sheet::image_beside;
pub use sheet::{Alpha, Cell, Clip, Filter, FrameName, Sheet};

use crate::asset::{Assets, Ref};
use crate::data::{Entity, Problem};
use crate::registry::Registry;
use crate::simulation::State;

/// Whatever this system derives from the world to be quick.
#[derive(Default)]
pub struct Sprites {
    pub(crate) batches: Vec<Batch>,
    /// The batch of each sprite that is shown.
    homes: FxHashMap<Entity, usize>,
    /// Those that moved in the tick `moved_at`, which are drawn on their way.
    pub(crate) moving: Vec<(Entity, usize)>,
    moved_at: u64,
    signalling: signals::Signalling,
    maps: map::Maps,
    /// What all this was derived from.
    assets: Weak<Assets>,
    sheets: FxHashMap<Ref<Sheet>, Option<Arc<Sheet>>>,
    /// Some sprite names what its sheet lacks, and that has to be said again after a reload.
    faulty: bool,
}

pub(crate) fn declare(registry: &mut Registry) {
    registry.add_asset::<Sheet>();
    registry.add_asset::<TileMap>();
    registry.add_component::<Sprite>();
    registry.add_component::<Tiles>();
}

/// Runs each tick, after signals are delivered.
pub(crate) fn step(state: &mut State) {
    signals::send(state);
}

/// Makes the ground and objects of the maps that were just placed, and follows the edits of the others.
pub(crate) fn lay_out_maps(state: &mut State) {
    map::sync(state);
}

/// Brings what is derived up to date without passing time: at the end of a tick, and after the first scene
/// starts, a reload, a load or a rewind.
pub(crate) fn sync(state: &mut State) {
    let reloaded = state.sprites.assets.as_ptr() != Rc::as_ptr(&state.assets);
    if reloaded {
        map::adopt(state);
    }

    let mut sprites = std::mem::take(&mut state.sprites);
    let mut changed = state.world.take_changed::<Sprite>();
    if reloaded {
        if sprites.is_stale(&state.assets) {
            sprites = Sprites { maps: sprites.maps, ..Sprites::default() };
            changed = state.world.query::<hecs::With<&Entity, &Sprite>>().iter().copied().collect();
            changed.sort_unstable();
        }
        sprites.assets = Rc::downgrade(&state.assets);
    }
    for entity in changed {
        sprites.take_in(state, entity);
    }
    sprites.batches.iter_mut().for_each(Batch::settle);
    sprites.follow_moves(state);
    state.sprites = sprites;
}

impl Sprites {
    fn is_stale(&self, assets: &Assets) -> bool {
        let address = |sheet: &Option<Arc<Sheet>>| sheet.as_ref().map(Arc::as_ptr);
        self.faulty || self.sheets.iter().any(|(name, sheet)| address(&assets.get(name)) != address(sheet))
    }

    /// Takes in a sprite that was added, set or removed.
    fn take_in(&mut self, state: &mut State, entity: Entity) {
        if let Some(home) = self.homes.remove(&entity) {
            self.batches[home].remove(entity);
        }
        self.signalling.remove(&entity);
        let tick = state.world_tick();
        let Some(sprite) = state.world.get_mut::<Sprite>(entity) else { return };
        sprite.wind_clock(tick, state.dt);
        let sprite = sprite.clone();
        let Some(name) = &sprite.sheet else { return };
        let Some(sheet) = self.sheets.entry(name.clone()).or_insert_with(|| state.assets.get(name)).clone() else {
            return;
        };
        let showing = sprite.showing(&sheet, entity, state.dt).unwrap_or_else(|fault| {
            let whose = state.world.describe(entity);
            state.assets.report(Problem::error(format!("{whose}: sprite.{fault}")).at(sheet.location.clone()));
            self.faulty = true;
            Showing::Frame(0)
        });
        if let Showing::Clip(playback) = showing
            && sheet.clips[playback.clip].sends_signals()
        {
            self.signalling.insert(entity, (sheet.clone(), playback));
        }
        if sprite.visible {
            let home = self.batch_for(&sheet, Coat::of(&sprite, &sheet));
            let mut quad = Quad::of_sprite(&sprite, &sheet, showing);
            quad.place(&sprite, &sheet, &state.world, entity, 1.0);
            self.batches[home].put(entity, quad);
            self.homes.insert(entity, home);
        }
    }

    fn batch_for(&mut self, sheet: &Arc<Sheet>, coat: Coat) -> usize {
        let known = self.batches.iter().position(|batch| Arc::ptr_eq(&batch.sheet, sheet) && batch.coat == coat);
        known.unwrap_or_else(|| {
            self.batches.push(Batch::new(sheet.clone(), coat));
            self.batches.len() - 1
        })
    }

    fn follow_moves(&mut self, state: &mut State) {
        if std::mem::replace(&mut self.moved_at, state.tick) != state.tick {
            self.moving.clear();
        }
        for entity in state.world.take_moved::<Sprite>() {
            let Some((&home, sprite)) = self.homes.get(&entity).zip(state.world.get::<Sprite>(entity)) else {
                continue;
            };
            self.batches[home].change(entity, |quad, sheet| quad.place(&sprite, sheet, &state.world, entity, 1.0));
            self.moving.push((entity, home));
        }
    }
}
