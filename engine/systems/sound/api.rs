//! The `audio` library of Lua.

use super::music::MusicOptions;
use super::{Clip, Command, Group, Music, PlayOptions};
use crate::core::asset::{AssetType, Ref};
use crate::core::data::{Data, DataError, Diagnostic, Rule};
use crate::core::input::Player;
use crate::core::state::{Api, State};
use crate::systems::input::Controls;

/// The most commands in one tick. Far fewer sounds than this can be heard at once.
const MAX_COMMANDS: usize = 4096;

pub(super) fn bind(api: &mut Api) {
    api.function("audio.play", "Plays a sound once: everywhere, or from `options.position`.", ["clip", "options"], {
        |state, (clip, options): (Ref<Clip>, Option<PlayOptions>)| {
            send(state, Command::Play { clip, options: options.unwrap_or_default(), source: None });
            Ok(())
        }
    });
    api.method("play_sound", "Plays a sound once, from this entity as it moves.", ["clip", "options"], {
        |state, entity, (clip, options): (Ref<Clip>, Option<PlayOptions>)| {
            let mut options = options.unwrap_or_default();
            if options.position.replace(state.world.pose(entity).position).is_some() {
                return Err(DataError::new("this plays from the entity; `audio.play` takes a position").at("options"));
            }
            send(state, Command::Play { clip, options, source: Some(entity) });
            Ok(())
        }
    });
    api.function("audio.stop", "Ends the sounds that are playing once: those of one clip, or all.", ["clip"], {
        |state, (clip,): (Option<Ref<Clip>>,)| {
            send(state, Command::Stop(clip));
            Ok(())
        }
    });
    let doc = "Cross-fades the music to a clip that loops, or with nil to silence. It outlasts the scene.";
    api.function("audio.music", doc, ["clip", "options"], {
        |state, (clip, options): (Option<Ref<Clip>>, Option<MusicOptions>)| {
            // By its file, so that two spellings of one name are the same music.
            let path = clip.map(|clip| state.assets.find(&AssetType::of::<Clip>(), clip.name())).transpose()?;
            let clip = path.map(|path| Ref::new(&path));
            state.systems.get_mut::<Music>().play(clip, &options.unwrap_or_default(), state.tick, state.dt);
            Ok(())
        }
    });
    api.function("audio.volume", "A group's volume for a player, or player 1, from 0 to 1.", ["group", "player"], {
        |state, (group, player): (Group, Option<Player>)| Ok(group.volume(state.of_player(player.unwrap_or_default())))
    });
    api.function("audio.set_volume", "Sets a group's volume for all players, from 0 to 1.", ["group", "volume"], {
        |state, (group, volume): (Group, f32)| {
            Rule::from(0.0..=1.0).check(&volume.to_value()).map_err(|error| error.at("volume"))?;
            state.for_each_player::<Controls>(|state| {
                _ = state.own_mut::<Controls>().volumes.insert(group.name(), volume)
            });
            Ok(())
        }
    })
    .changes_settings();
}

fn send(state: &mut State, command: Command) {
    // A sound that is not played is hardly missed among so many, but one that is not stopped would be.
    let room = if matches!(command, Command::Stop(_)) { 2 * MAX_COMMANDS } else { MAX_COMMANDS };
    if state.queue::<Command>().len() < room {
        state.queue_mut().push(command);
    } else {
        state.assets.report(Diagnostic::warning(format!("only {MAX_COMMANDS} sounds can be started in a tick")));
    }
}
