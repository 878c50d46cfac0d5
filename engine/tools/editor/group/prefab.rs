//! From some entities to a prefab, and a copy of it in their place.

use glam::Vec3;

use super::prefab_of;
use crate::app::game::Game;
use crate::core::data::{Entity, Value};
use crate::core::world::Pose;
use crate::tools::editor::files::{EditError, spelling};
use crate::tools::editor::names::{self, last, outer};
use crate::tools::editor::scene::{Moves, Scene, destination, path_of, set, write_transform_in};
use crate::tools::editor::workspace::Workspace;

/// The keys that say where a copy is and what it is called, and so stay in the scene.
const OF_THE_COPY: [&str; 5] = ["name", "parent", "position", "rotation", "look_at"];

/// One entity becomes the prefab's root. Several get a new one at `foot`. Returns the key of the copy.
pub(crate) fn make_prefab(workspace: &mut Workspace, game: &mut Game, name: &str, foot: Vec3) -> Option<String> {
    let tops = workspace.selection.tops(&workspace.edit_world.state.world, &workspace.members);
    let (keys, name) = (Vec::from_iter(tops.iter().map(|(key, _)| key.clone())), name.to_lowercase());
    let file = format!("prefabs/{name}.toml");
    // Each part needs the world that the one before has led to.
    workspace.apply_in_parts(game, |workspace, game| {
        let root = workspace.apply(game, |scene| {
            scene.check_all(&keys)?;
            names::check_file_name(&name)?;
            if scene.state.assets.stack().versions(&file).next().is_some() {
                return Err(format!("there is already a {file}"));
            }
            match &keys[..] {
                [key] if scene.files.is_own(&scene.file, &path_of(key))? => Ok(key.clone()),
                _ => scene.create(last(&name), Value::table([("position", spelling::vector(foot))])),
            }
        })?;
        workspace.apply(game, |scene| gather(scene, &tops, &root))?;
        workspace.apply(game, |scene| extract(scene, &root, &name)).map(|()| root)
    })
}

/// Writes these entities, and all below them, inside `root`. Whatever named one of them still does.
fn gather(scene: &mut Scene, tops: &[(String, Entity)], root: &str) -> Result<(), EditError> {
    let (world, members) = (&scene.state.world, scene.members);
    let frame: Pose = members.entity(root).map(|entity| world.pose(entity)).ok_or(NOT_LOADED)?;
    let mut moves = Moves::new();
    for key in scene.topmost(&Vec::from_iter(tops.iter().map(|(key, _)| key.clone()))) {
        if key != root {
            let inside = scene.free_key(root, last(&key), &moves);
            moves.insert(key, inside);
        }
    }
    scene.carry(&moves, false)?;
    let is_of_root = |key: &String| {
        let parent = members.entity(key).and_then(|entity| world.parent(entity));
        parent == members.entity(root) && !tops.iter().any(|(top, _)| top == key)
    };
    let children = moves.iter().filter(|(from, _)| is_of_root(from)).map(|(_, to)| (to.clone(), None));
    let moved = tops.iter().filter_map(|(key, entity)| Some((destination(&moves, key)?, Some(*entity))));
    let edits = children.chain(moved).filter(|(key, _)| outer(key) == Some(root)).map(|(key, entity)| {
        let change = move |table: &mut Value| {
            set(table, "parent", Value::Nil);
            entity.into_iter().for_each(|entity| write_transform_in(table, world, entity, frame));
        };
        (path_of(&key), change)
    });
    scene.files.edit_each(&scene.file, edits)
}

const NOT_LOADED: &str = "the file does not load; fix its error first";

fn extract(scene: &mut Scene, root: &str, name: &str) -> Result<(), EditError> {
    let (path, file) = (path_of(root), format!("prefabs/{name}.toml"));
    let (written, mut prefab) = (scene.files.as_written(&scene.file, &path)?, prefab_of(scene, root)?);
    let mut copy = Value::table([("prefab", name.into())]);
    for key in OF_THE_COPY {
        set(&mut copy, key, written.get(key).clone());
        set(&mut prefab, key, Value::Nil);
    }
    let text = scene.files.extract(&scene.file, &[(path.clone(), Vec::new())], &prefab)?;
    scene.files.put(&file, Some(text.at(&file)));
    scene.files.write(&scene.file, vec![((path.clone(), path), copy)], None)
}
