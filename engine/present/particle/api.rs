//! `particles`: commands that go one way. Nothing here returns a value, so no game can come to depend on an effect.

use glam::Vec3;

use crate::core::asset::Ref;
use crate::core::data::{Data, DataError, Entity, Rule};
use crate::core::state::{Api, State};
use crate::present::particle::{Cast, Command, Create, ParticleType, Particles};

/// The most commands in one tick.
const MAX_COMMANDS: usize = 100_000;

type Type = Ref<ParticleType>;

pub(super) fn bind(api: &mut Api) {
    api.function(
        "particles.create",
        "Makes particles as their type and the options say.",
        ["type", "options"],
        |state, (name, options): (Type, Option<Create>)| {
            send(state, Command::Create(name, Box::new(options.unwrap_or_default())))
        },
    );
    api.function(
        "particles.cast",
        "Scatters particles from a point, with a speed of their own along each axis.",
        ["type", "options"],
        |state, (name, options): (Type, Option<Cast>)| {
            send(state, Command::Cast(name, Box::new(options.unwrap_or_default())))
        },
    );
    api.function(
        "particles.push",
        "Adds to the velocity of every particle of a type, or with nil of every type.",
        ["type", "velocity"],
        |state, (name, velocity): (Option<Type>, Vec3)| {
            Rule::Between(-1e5, 1e5).check(&velocity.to_value()).map_err(|error| error.at("velocity"))?;
            send(state, Command::Push(name, velocity))
        },
    );
    api.function(
        "particles.clear",
        "Removes an owner's particles of a type, or with nil of every type. With no owner, the ownerless.",
        ["type", "owner"],
        |state, (name, owner): (Option<Type>, Option<Entity>)| send(state, Command::Clear(name, owner)),
    );
    api.function(
        "particles.set_level",
        "Sets the player's effects setting, from 0 to 300, which scales every type's limit. It starts at 200.",
        ["level"],
        |state, (level,): (u32,)| {
            Rule::from(0..=Particles::MAX_LEVEL).check(&level.to_value()).map_err(|error| error.at("level"))?;
            send(state, Command::Level(level))
        },
    )
    .changes_settings();
}

fn send(state: &mut State, command: Command) -> Result<(), DataError> {
    if state.queue::<Command>().len() >= MAX_COMMANDS {
        return Err(DataError::new(format!(
            "at most {MAX_COMMANDS} particle calls a tick; make many at once with `count`"
        )));
    }
    state.queue_mut().push(command);
    Ok(())
}
