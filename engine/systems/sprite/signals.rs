//! The signals that clips send. Which are due follows from the tick alone, so a loaded game sends the same ones.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Sprites;
use super::component::Playback;
use super::{Sheet, Sprite};
use crate::core::data::{Data, Entity, Value};
use crate::core::state::{Event, Signal, State};

/// The sprites whose clips have signals.
pub(super) type SignalSenders = BTreeMap<Entity, (Arc<Sheet>, Playback)>;

pub(super) fn send(state: &mut State) {
    let tick = state.world_tick();
    let State { systems, world, events, .. } = state;
    let sprites = systems.get_mut::<Sprites>();
    for (&entity, (sheet, playback)) in sprites.signalling.iter().filter(|(_, (_, playback))| playback.rate > 0.0) {
        let clip = &sheet.clips[playback.clip];
        let starts = playback.fresh && playback.since + 1 == tick;
        let (from, to) = (playback.time_at(tick.saturating_sub(1)), playback.time_at(tick));
        clip.signals_between(from, to, starts, |name, frame| {
            // A script may have set another clip, or despawned it, earlier in this tick.
            let plays_on = |sprite: &Sprite| {
                sprite.frame.is_none() && sprite.clock.as_ref().is_some_and(|clock| clock.clip == sprite.clip)
            };
            if world.get::<Sprite>(entity).is_some_and(|sprite| plays_on(&sprite)) {
                let signal = Signal { name: name.to_owned(), to: Some(entity), from: Some(entity) };
                let data = Value::table([("clip", clip.name.to_value()), ("frame", frame.to_value())]);
                events.push(Event::Signal(signal, data));
            }
        });
    }
}
