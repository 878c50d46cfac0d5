//! Entities, scenes and the game as a whole.

use glam::Vec3;

use crate::core::asset::Ref;
use crate::core::content::Scene;
use crate::core::data::{DataError, Entity, Value};
use crate::core::input::Input;
use crate::core::state::{Api, Request, State};
use crate::core::world::{Node, Rotation};
use crate::script::properties::turn_in_world;

pub(super) fn bind(api: &mut Api) {
    bind_world(api);
    bind_entity(api);
    bind_game(api);
}

fn bind_world(api: &mut Api) {
    let doc = "The oldest entity of that name. \"lamp/bulb\" is the nearest `bulb` below `lamp`.";
    api.function("world.find", doc, ["name"], |state, (name,): (String,)| Ok(state.world.find(&name)));
    let doc = "Spawns a prefab by name, or a table with the keys of a scene's entity.";
    api.function("world.spawn", doc, ["what"], |state, (what,): (Value,)| state.spawn(&what));
    let doc = "Changes the scene at the end of this tick. The signal \"scene_loaded\" follows, with its name.";
    api.function("world.load_scene", doc, ["name"], |state, (scene,): (Ref<Scene>,)| {
        let (source, _) = state.library.blueprint::<Scene>(&state.assets, scene.name())?;
        state.next_scene = Some(source);
        Ok(())
    });
    api.property("world.scene", "The entity that has the scene's own components.", |state| {
        state.world.scene().unwrap_or(Entity(0))
    });
    api.property("world.scene_name", "The name of the scene.", |state| state.scene_name().to_owned());
    api.property("world.count", "How many entities are alive.", |state| state.world.count());
}

fn bind_entity(api: &mut Api) {
    api.method(
        "find",
        "The nearest entity of that name below this one.",
        ["name"],
        |state, entity, (name,): (String,)| Ok(state.world.find_below(entity, &name)),
    );
    api.method("add_tag", "Adds a tag.", ["tag"], |state, entity, (tag,): (String,)| {
        retag(state, entity, |tags| tags.push(tag))
    });
    api.method("remove_tag", "Removes a tag.", ["tag"], |state, entity, (tag,): (String,)| {
        retag(state, entity, |tags| tags.retain(|other| *other != tag))
    });
    api.method(
        "look_at",
        "Turns its -Z towards a point in the world.",
        ["point"],
        |state, entity, (point,): (Vec3,)| {
            if let Some(rotation) = Rotation::facing(point - state.world.pose(entity).position) {
                turn_in_world(state, entity, rotation);
            }
            Ok(())
        },
    );
    api.method(
        "to_world",
        "A point of its own space, in the world's.",
        ["point"],
        |state, entity, (point,): (Vec3,)| Ok(state.world.pose(entity).to_world(point)),
    );
    api.method("to_local", "A point of the world, in its own space.", ["point"], |state, entity, (point,): (Vec3,)| {
        Ok(state.world.pose(entity).to_local(point))
    });
}

fn retag(state: &mut State, entity: Entity, change: impl FnOnce(&mut Vec<String>)) -> Result<(), DataError> {
    let mut tags = state.world.get::<Node>(entity).map(|node| node.tags.clone()).unwrap_or_default();
    change(&mut tags);
    state.world.set_tags(entity, tags);
    Ok(())
}

fn bind_game(api: &mut Api) {
    api.property("game.tick", "The number of this tick, from 1; 0 while the first scene starts. A pause holds it.", {
        State::world_tick
    });
    api.property("game.time", "Seconds of game time.", State::time);
    api.property("game.dt", "Seconds a tick.", |state| state.dt);
    api.function("game.quit", "Ends the game after this tick.", [], |state, ()| state.request(Request::Quit));
    api.function(
        "game.load",
        "Loads a save after this tick. If it cannot, \"load_failed\" is sent.",
        ["slot"],
        |state, (slot,)| state.request(Request::Load(Request::slot(&slot)?)),
    );

    let doc = "In a test, sets a key or action to a level from 0 to 1 for the next tick and on.";
    api.function("test.set", doc, ["name", "level"], |state, (name, level): (String, f32)| drive(state, &name, level));
    api.function("test.press", "In a test, holds a key or action down.", ["name"], |state, (name,): (String,)| {
        drive(state, &name, 1.0)
    });
    api.function("test.release", "In a test, lets a key or action go.", ["name"], |state, (name,): (String,)| {
        drive(state, &name, 0.0)
    });
    api.function("test.mouse", "In a test, moves the mouse by this many pixels.", ["movement"], |state, (by,)| {
        state.request(Request::Input(Input::mouse(by)))
    });
}

fn drive(state: &mut State, name: &str, level: f32) -> Result<(), DataError> {
    state.request(Request::Input(Input::set(name, level)?))
}
