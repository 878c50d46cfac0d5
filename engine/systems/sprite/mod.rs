//! Sprites and tile maps. They are part of the simulation, since clips send signals and maps spawn entities. A clip
//! is a function of the tick, which the GPU works out, so a sprite that nobody changes or moves costs nothing here.

mod api;
mod batch;
mod component;
mod map;
mod quad;
mod shader;
mod sheet;
mod signals;

use std::collections::BTreeMap;
use std::rc::{Rc, Weak};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use batch::{Batch, DrawStyle, PAGE};
pub(crate) use component::FrameSource;
pub(crate) use component::Placement;
pub use component::Sprite;
pub(crate) use map::Floor;
pub use map::TileMap;
pub(crate) use map::{BlendMode, LiveMap, MapLayer, Swatch, TileEdits, Tiles};
pub(crate) use quad::Quad;
pub(crate) use sheet::image_beside;
pub(crate) use sheet::{Alpha, Cell, Clip, Filter};
pub use sheet::{FrameName, Sheet};

use crate::core::asset::{Assets, Ref};
use crate::core::data::{Diagnostic, Entity};
use crate::core::state::{Phase, Registry, State};

const TICKS_A_PRUNING: u64 = 300;

/// The caches that this system derives from the world.
#[derive(Default)]
pub(crate) struct Sprites {
    pub(crate) batches: Vec<Batch>,
    /// The batch of each sprite that is shown.
    batch_of: FxHashMap<Entity, usize>,
    /// The tick in which the batches' `moving` sprites moved.
    moved_at: u64,
    /// The batch and the frame of each sprite that casts shadows.
    pub(crate) casters: BTreeMap<Entity, (usize, FrameSource)>,
    signalling: signals::SignalSenders,
    maps: map::Maps,
    /// What all this was derived from.
    assets: Weak<Assets>,
    sheets: FxHashMap<Ref<Sheet>, Option<Arc<Sheet>>>,
    /// Some sprite names what its sheet lacks, and that has to be said again after a reload.
    has_errors: bool,
    /// The scene and the tick in which unused sheets were last let go.
    pruned: (Option<Entity>, u64),
}

pub(crate) fn register(registry: &mut Registry) {
    registry.add_asset::<Sheet>();
    registry.add_asset::<TileMap>();
    registry.add_component::<Sprite>();
    registry.add_component::<Tiles>();
    registry.add_lasting_cache::<Sprites>(after_rewind);
    registry.add_custom_state::<TileEdits>();
    registry.add_step(Phase::Animation, signals::send);
    registry.add_step(Phase::Spawn, map::sync);
    registry.add_step(Phase::Sync, sync);
    registry.add_blueprint_check(component::check_names);
    registry.add_blueprint_check(shader::check);
    registry.add_inherited("sprite.uniforms.", shader::inherited);
    api::bind(registry.api());
    map::bind(registry.api());
}

/// The batches follow the sprites that changed. The maps are taken from the world again, as after a load.
fn after_rewind(state: &mut State) {
    let sprites = state.systems.get_mut::<Sprites>();
    (sprites.maps, sprites.assets) = Default::default();
    sprites.batches.iter_mut().for_each(|batch| batch.moving.clear());
}

/// Brings what is derived up to date without passing time: at the end of a tick, and after the first scene
/// starts, a reload, a load or a rewind.
fn sync(state: &mut State) {
    let reloaded = state.systems.get::<Sprites>().assets.as_ptr() != Rc::as_ptr(&state.assets);
    if reloaded {
        map::adopt(state);
    }

    let mut sprites = std::mem::take(state.systems.get_mut::<Sprites>());
    let mut changed = state.world.take_changed::<Sprite>();
    if reloaded {
        if sprites.is_stale(&state.assets) {
            sprites = Sprites { maps: sprites.maps, ..Sprites::default() };
            changed = state.world.holders::<Sprite>();
        }
        sprites.assets = Rc::downgrade(&state.assets);
    }
    for entity in changed {
        sprites.update_sprite(state, entity);
    }
    sprites.batches.iter_mut().for_each(Batch::settle);
    sprites.follow_moves(state);
    sprites.prune(state);
    *state.systems.get_mut::<Sprites>() = sprites;
}

impl Sprites {
    fn is_stale(&self, assets: &Assets) -> bool {
        let address = |sheet: &Option<Arc<Sheet>>| sheet.as_ref().map(Arc::as_ptr);
        self.has_errors || self.sheets.iter().any(|(name, sheet)| address(&assets.get(name)) != address(sheet))
    }

    /// Takes in a sprite that was added, set or removed.
    fn update_sprite(&mut self, state: &mut State, entity: Entity) {
        if let Some(home) = self.batch_of.remove(&entity) {
            self.batches[home].remove(entity);
        }
        self.signalling.remove(&entity);
        self.casters.remove(&entity);
        let tick = state.world_tick();
        let Some(sprite) = state.world.get_mut::<Sprite>(entity) else { return };
        sprite.update_clock(tick, state.dt);
        let sprite = sprite.clone();
        let Some(name) = &sprite.sheet else { return };
        let Some(sheet) = self.sheets.entry(name.clone()).or_insert_with(|| state.assets.get(name)).clone() else {
            return;
        };
        let showing = sprite.showing(&sheet, entity, state.dt).unwrap_or_else(|error| {
            let whose = state.world.describe(entity);
            state.assets.report(Diagnostic::error(format!("{whose}: sprite.{error}")).at(sheet.location.clone()));
            self.has_errors = true;
            FrameSource::Frame(0)
        });
        if let FrameSource::Clip(playback) = showing
            && sheet.clips[playback.clip].sends_signals()
        {
            self.signalling.insert(entity, (sheet.clone(), playback));
        }
        if sprite.visible {
            let home = self.batch_for(&sheet, &sprite);
            let mut quad = Quad::of_sprite(&sprite, &sheet, showing);
            quad.place(&sprite, &sheet, &state.world.drawn_matrix(entity, 1.0), (&state.world, entity, 1.0));
            self.batches[home].put(entity, quad);
            self.batch_of.insert(entity, home);
            self.casters.extend(sprite.casts_shadows().then_some((entity, (home, showing))));
        }
    }

    fn batch_for(&mut self, sheet: &Arc<Sheet>, sprite: &Sprite) -> usize {
        let draw_style = DrawStyle::of(sprite, sheet);
        let fits = |it: &Batch| {
            Arc::ptr_eq(&it.sheet, sheet)
                && (it.draw_style, it.sorts_by_y, &it.shader) == (draw_style, sprite.sort_y, &sprite.shader)
        };
        let known = self.batches.iter().position(fits);
        known.unwrap_or_else(|| {
            self.batches.push(Batch::new(sheet.clone(), draw_style, sprite));
            self.batches.len() - 1
        })
    }

    /// Lets go of the sheets that no sprite shows, now and then, so that they can be dropped from memory.
    fn prune(&mut self, state: &State) {
        let now = (state.world.scene(), state.tick / TICKS_A_PRUNING);
        if std::mem::replace(&mut self.pruned, now) == now {
            return;
        }
        if self.batches.iter().any(|batch| batch.owners.is_empty()) {
            let kept_before = self
                .batches
                .iter()
                .scan(0, |kept, batch| Some(std::mem::replace(kept, *kept + usize::from(!batch.owners.is_empty()))));
            let places = Vec::from_iter(kept_before);
            self.batches.retain(|batch| !batch.owners.is_empty());
            let others = self.casters.values_mut().map(|it| &mut it.0);
            self.batch_of.values_mut().chain(others).for_each(|home| *home = places[*home]);
        }
        let shown = self.batches.iter().map(|batch| &batch.sheet);
        let used = FxHashSet::from_iter(shown.chain(self.signalling.values().map(|it| &it.0)).map(Arc::as_ptr));
        self.sheets.retain(|_, sheet| sheet.as_ref().is_none_or(|sheet| used.contains(&Arc::as_ptr(sheet))));
    }

    fn follow_moves(&mut self, state: &mut State) {
        if std::mem::replace(&mut self.moved_at, state.tick) != state.tick {
            self.batches.iter_mut().for_each(|batch| batch.moving.clear());
        }
        let moved = state.world.take_moved::<Sprite>();
        let (world, placements) = (&state.world, state.world.placements::<Sprite>());
        // They come in order, so in a crowd each is most often in the slot after the last.
        let mut last: Option<(usize, usize)> = None;
        for entity in moved {
            let is_there = |&(home, slot): &(usize, usize)| {
                let batch = &self.batches[home];
                batch.owners.get(slot) == Some(&entity) && !batch.quads[slot].is_blank()
            };
            let find =
                || self.batch_of.get(&entity).and_then(|&home| Some((home, self.batches[home].slot_of(entity, 0)?)));
            let found = last.map(|(home, slot)| (home, slot + 1)).filter(is_there).or_else(find);
            let Some(((home, slot), placed)) = found.zip(placements.get(entity)) else { continue };
            let batch = &mut self.batches[home];
            batch.quads[slot].place(placed.component, &batch.sheet, &placed.drawn_matrix(1.0), (world, entity, 1.0));
            batch.moving.push((entity, placed.slid_from()));
            if last.replace((home, slot)).is_none_or(|last| (last.0, last.1 / PAGE) != (home, slot / PAGE)) {
                batch.touch(slot);
            }
        }
    }
}
