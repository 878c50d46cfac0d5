//! `sprites`: what the component's fields cannot say.

use std::sync::Arc;

use crate::core::data::{DataError, Entity};
use crate::core::state::{Api, State};
use crate::core::world::Component;
use crate::systems::sprite::{FrameSource, Sheet, Sprite};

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
            Ok(sprite.showing_now(&sheet, entity, state.world_tick(), state.dt)?.frame_at(&sheet, state.world_tick()))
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
