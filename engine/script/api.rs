//! The Lua API of what the core has: entities, scenes, the clock and the player's saves.

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec3;

use crate::core::asset::Ref;
use crate::core::content::Scene;
use crate::core::data::{DataError, Entity, Value};
use crate::core::state::{Api, Question, Registry, Request, State};
use crate::core::world::{Node, Rotation};

pub(crate) fn register(registry: &mut Registry) {
    let api = registry.api();
    bind_world(api);
    bind_entity(api);
    bind_game(api);
    bind_pause(api);
    bind_questions(api);
    super::data_files::bind(api);
}

fn bind_world(api: &mut Api) {
    let doc = "The oldest entity of that name. \"lamp/bulb\" is the nearest `bulb` below `lamp`.";
    api.function("world.find", doc, ["name"], |state, (name,): (String,)| Ok(state.world.find(&name)));
    let doc = "Spawns a prefab by name, or a table with the keys of a scene's entity. A prefab's name may be \
        followed by such a table.";
    api.function(
        "world.spawn",
        doc,
        ["what", "keys"],
        |state, (what, keys): (Value, Option<BTreeMap<String, Value>>)| match keys {
            Some(keys) => state.spawn(&Value::Table(keys.into_iter().chain([("prefab".to_owned(), what)]).collect())),
            None => state.spawn(&what),
        },
    );
    let doc = "Changes the scene at the end of this tick. The signal \"scene_loaded\" follows, with its name.";
    api.function("world.load_scene", doc, ["name"], |state, (scene,): (Ref<Scene>,)| {
        let (source, _) = state.library.blueprint::<Scene>(&state.assets, scene.name())?;
        state.next_scene = Some(source);
        Ok(())
    });
    let doc = "Loads a scene beside the others over the next ticks, and gives the entity that all of it is below. \
        The signal \"scene_added\" follows, with its name.";
    api.function("world.add_scene", doc, ["name", "position"], |state, (scene, at): (Ref<Scene>, Option<Vec3>)| {
        state.add_scene(scene.name(), at)
    });
    let doc = "Unloads an added scene over the next ticks, and says whether there was one. \"scene_removed\" follows.";
    api.function("world.remove_scene", doc, ["name"], |state, (scene,): (Ref<Scene>,)| {
        state.remove_scene(scene.name())
    });
    let doc = "Discards the state that a scene kept when it was left. Without a name, that of every scene.";
    api.function("world.reset_scene", doc, ["name"], |state, (scene,): (Option<Ref<Scene>>,)| {
        state.reset_scenes(scene.as_ref().map(Ref::name))
    });
    api.property("world.added_scenes", "The names of the added scenes that have arrived.", State::added_scene_names);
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
    api.method(
        "get_child",
        "As `find`, for one that must be there, such as a part of a prefab: if it is not, that is an error.",
        ["name"],
        |state, entity, (name,): (String,)| {
            state.world.find_below(entity, &name).ok_or_else(|| no_child(state, entity, &name))
        },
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
                state.world.set_world_rotation(entity, rotation);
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

fn no_child(state: &State, entity: Entity, name: &str) -> DataError {
    let below = state.world.subtree(entity).into_iter().skip(1);
    let names = below.filter_map(|child| Some(state.world.get::<Node>(child)?.name.clone()));
    let known = BTreeSet::from_iter(names.filter(|name| !name.is_empty()));
    DataError::unknown(&format!("child of {}:", state.world.describe(entity)), name, known)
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
}

fn bind_pause(api: &mut Api) {
    let doc = "Stops the world from the next tick on. Behaviours with `runs_in_pause = true` go on.";
    api.function("game.pause", doc, [], |state, ()| {
        state.pause.is_on = true;
        Ok(())
    });
    api.function("game.resume", "Lets the world go on from the next tick.", [], |state, ()| {
        state.pause.is_on = false;
        Ok(())
    });
    api.property("game.paused", "Whether the world is paused.", |state| state.pause.is_on);
}

fn bind_questions(api: &mut Api) {
    let doc = "Asks for the saves. The signal \"saves_listed\" brings each one's `slot` and `age`, the newest first.";
    api.function("game.list_saves", doc, [], |state, ()| state.request(Request::Ask(Question::Saves)));
    let doc = "Asks for the installed mods, which the signal \"mods_listed\" brings.";
    api.function("game.list_mods", doc, [], |state, ()| state.request(Request::Ask(Question::Mods)));
}
