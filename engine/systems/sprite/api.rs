//! `sprites` and `tilemaps`: what the components' fields cannot say.

use std::sync::Arc;

use glam::Vec3;

use crate::core::data::{DataError, Entity, Value};
use crate::core::state::{Api, State};
use crate::core::world::Component;
use crate::systems::sprite::{FrameSource, Sheet, Sprite, TileMap, Tiles};

pub(super) fn bind(api: &mut Api) {
    api.function(
        "sprites.play",
        "Plays a clip from its beginning, even if it is the one that is playing.",
        ["entity", "clip"],
        |state, (entity, clip): (Entity, String)| {
            let (sprite, sheet) = sprite_of(state, entity)?;
            sheet.clip(&clip)?;
            state.world.insert(entity, Sprite { clip: Some(clip), frame: None, clock: None, ..sprite });
            Ok(())
        },
    );
    api.function(
        "sprites.frame",
        "The number in its sheet, from 0, of the frame that an entity's sprite shows.",
        ["entity"],
        |state, (entity,): (Entity,)| {
            let (sprite, sheet) = sprite_of(state, entity)?;
            Ok(match sprite.showing_now(&sheet, entity, state.world_tick(), state.dt)? {
                FrameSource::Frame(frame) => frame,
                FrameSource::Clip(playback) => {
                    sheet.clips[playback.clip].frame_at(playback.time_at(state.world_tick()))
                }
            })
        },
    );
    api.function(
        "sprites.finished",
        "Whether an entity's sprite has played a clip that does not loop to its end.",
        ["entity"],
        |state, (entity,): (Entity,)| {
            let (sprite, sheet) = sprite_of(state, entity)?;
            Ok(match sprite.showing_now(&sheet, entity, state.world_tick(), state.dt)? {
                FrameSource::Frame(_) => false,
                FrameSource::Clip(playback) => sheet.clips[playback.clip].is_over(playback.time_at(state.world_tick())),
            })
        },
    );
    api.function(
        "tilemaps.tile_at",
        "The symbol or Tiled number of the tile at a point in the world, on one layer or the topmost that has one.",
        ["entity", "position", "layer"],
        |state, (entity, position, layer): (Entity, Vec3, Option<String>)| {
            map_of(state, entity)?.1.tile_at(
                state.world.pose(entity).to_local(position),
                layer.as_deref(),
                &state.assets,
            )
        },
    );
    api.function(
        "tilemaps.size",
        "How many metres an entity's map reaches to the right of it and down from it.",
        ["entity"],
        |state, (entity,): (Entity,)| {
            let (_, map) = map_of(state, entity)?;
            Ok((map.size / map.pixels_per_metre).extend(0.0) * state.world.pose(entity).scale)
        },
    );
    api.function(
        "tilemaps.object",
        "The `class`, `size` and `properties` of the map object that an entity was spawned for, or nil.",
        ["entity"],
        |state, (entity,): (Entity,)| {
            let describe = |holder| map_of(state, holder).ok().and_then(|(tiles, map)| tiles.object_of(entity, &map));
            Ok(state.world.parent(entity).and_then(describe).unwrap_or(Value::Nil))
        },
    );
}

fn component_of<T: Component>(state: &State, entity: Entity) -> Result<T, DataError> {
    let component = state.world.get::<T>(entity).map(|component| T::clone(&component));
    component.ok_or_else(|| DataError::new(format!("{} has no `{}`", state.world.describe(entity), T::NAME)))
}

fn sprite_of(state: &State, entity: Entity) -> Result<(Sprite, Arc<Sheet>), DataError> {
    let sprite: Sprite = component_of(state, entity)?;
    let sheet = sprite.sheet.as_ref().and_then(|name| state.assets.get(name));
    Ok((sprite, sheet.ok_or_else(|| DataError::new("this sprite has no sheet that loads"))?))
}

fn map_of(state: &State, entity: Entity) -> Result<(hecs::Ref<'_, Tiles>, Arc<TileMap>), DataError> {
    let tiles = state.world.get::<Tiles>(entity);
    let map = tiles.as_ref().and_then(|tiles| state.assets.get(tiles.map.as_ref()?));
    tiles
        .zip(map)
        .ok_or_else(|| DataError::new(format!("{} has no `tilemap` that loads", state.world.describe(entity))))
}
