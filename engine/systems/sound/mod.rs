//! Sounds as the simulation knows them: the clip asset and its decoders, the `sound` and `sound_bus` components, the music
//! and the commands of scripts. `present/audio` does the playing.

mod api;
mod bus;
mod clip;
mod component;
mod container;
mod decoder;
mod music;
mod ogg;
mod speakers;
mod stream;
mod tags;
mod wav;

pub(crate) use bus::Bus;
pub use clip::Clip;
pub(crate) use component::{Group, PlayOptions, Sound};
pub(crate) use music::Music;
pub(crate) use stream::Stream;

use crate::core::asset::Ref;
use crate::core::data::Entity;
use crate::core::state::{Phase, QueueLimit, Registry, State};

/// A command from a script.
pub enum Command {
    /// Plays a clip once, from `source` for as long as that lives.
    Play {
        /// What to play.
        clip: Ref<Clip>,
        /// How to play it.
        options: PlayOptions,
        /// The entity that it moves with.
        source: Option<Entity>,
    },
    /// Ends what [`Command::Play`] began: of one clip, or of all.
    Stop(Option<Ref<Clip>>),
}

/// Brings the clocks of the loops that were added or set up to date.
fn sync(state: &mut State) {
    for entity in state.world.take_changed::<Sound>() {
        if let Some(sound) = state.world.get_mut::<Sound>(entity) {
            sound.update_clock(state.tick, state.dt);
        }
    }
}

pub(crate) fn register(registry: &mut Registry) {
    registry.add_asset::<Clip>();
    registry.add_asset_check(|assets, _| clip::check_streamed(assets));
    registry.add_component::<Sound>();
    registry.add_component::<Bus>();
    registry.add_state::<Music>("music");
    registry.add_queue::<Command>(QueueLimit { name: "sounds", mod_share: 2048, is_silent: true });
    registry.add_step(Phase::Sync, sync);
    api::bind(registry.api());
}
