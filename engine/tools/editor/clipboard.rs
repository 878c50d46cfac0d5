//! Entities as the TOML text of a scene, which is what the clipboard holds of them.

use std::collections::BTreeMap;

use super::files::{EditError, at, put, value_of};
use super::group;
use super::names::{self, last};
use super::scene::{Moves, Scene, destination, path_of, set, write_transform_in};
use crate::core::data::{Kind, Value};
use crate::core::pack::{File, Found};
use crate::core::world::Pose;

/// These entities and all below them, with their comments. None may be below another. Each stands at the top of the
/// text, where it is in the world.
pub(crate) fn copy(scene: &Scene, keys: &[String]) -> Result<String, EditError> {
    scene.check_all(keys)?;
    let (world, members, mut moves) = (&scene.state.world, scene.members, Moves::new());
    for top in scene.topmost(keys) {
        let name = if top.contains('/') { scene.free_key("", last(&top), &moves) } else { top.clone() };
        moves.insert(top, name);
    }
    let paths = Vec::from_iter(moves.iter().map(|(from, to)| (path_of(from), path_of(to))));
    let written = scene.files.as_written_each(&scene.file, &Vec::from_iter(paths.iter().map(|it| it.0.clone())))?;
    let mut text = Value::Nil;
    paths.iter().zip(written).for_each(|((_, to), entity)| put(&mut text, to, entity));
    for (key, entity) in keys.iter().filter_map(|key| Some((destination(&moves, key)?, members.entity(key)?))) {
        let mut table = at(&text, &path_of(&key)).clone();
        set(&mut table, "parent", Value::Nil);
        write_transform_in(&mut table, world, entity, Pose::IDENTITY);
        put(&mut text, &path_of(&key), table);
    }
    let back = Moves::from_iter(moves.iter().map(|(from, to)| (to.clone(), from.clone())));
    let exists = |key: &str| members.has(&destination(&back, key).unwrap_or(key.to_owned()));
    names::of_tree(&scene.state.library, "", &mut text, &mut |from, kind, name| {
        let Some(old) = destination(&back, from).and_then(|origin| scene.target(kind, name, &origin)) else { return };
        let target = destination(&moves, &old).unwrap_or(old);
        if names::resolve(name, from, &exists).as_ref() != Some(&target) {
            *name = names::name_for(&target, from, &exists);
        }
    });
    let file = scene.files.extract(&scene.file, &paths, &text)?;
    Found { pack: "", file: &file }.text().map_err(|diagnostic| diagnostic.message)
}

/// Adds the entities of a text, under names that are free. Returns the keys of those that have no parent among them.
pub(crate) fn paste(scene: &mut Scene, text: &str) -> Result<Vec<String>, EditError> {
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    let pasted = value_of(&File::new("the clipboard", text.as_bytes())).unwrap_or_default();
    let is_entity =
        |(name, entity): (&String, &Value)| !name.is_empty() && !name.contains('/') && entity.as_table().is_some();
    let entities = pasted.get("entities").as_table().filter(|all| !all.is_empty() && all.iter().all(is_entity));
    let entities = entities.ok_or("the clipboard has no entities; it must hold TOML such as [entities.lamp]")?;
    let (mut moves, mut taken) = (Moves::new(), rustc_hash::FxHashSet::default());
    for name in entities.keys() {
        let key = scene.new_key(name, |key| taken.contains(key) || key != name && entities.contains_key(key));
        taken.insert(key.clone());
        moves.insert(name.clone(), key);
    }
    let tables = moves.iter().map(|(from, to)| ((path_of(from), path_of(to)), entities[from].clone()));
    scene.files.write(&scene.file, tables.collect(), Some(&text))?;

    // Only now is it known what their prefabs have inside them, which names may stand for too.
    let exists = |key: &str| match key.split_once('/') {
        Some((top, _)) if taken.contains(top) => {
            scene.files.layered(&scene.file, &path_of(key)).is_ok_and(|it| !it.shown.is_nil())
        }
        _ => taken.contains(key) || scene.members.has(key),
    };
    let existed = |key: &str| destination(&moves, key).map_or(scene.members.has(key), |key| exists(&key));
    let (mut renames, mut missing) = (BTreeMap::<String, BTreeMap<String, String>>::new(), None);
    let mut all = Value::table([("entities", pasted.get("entities").clone())]);
    names::of_tree(&scene.state.library, "", &mut all, &mut |from, kind, name| {
        let Some(new_from) = destination(&moves, from) else { return };
        match (kind, names::resolve(name, from, &existed)) {
            (Kind::Entity, Some(old)) => {
                let target = destination(&moves, &old).unwrap_or(old);
                if names::resolve(name, &new_from, &exists).as_ref() != Some(&target) {
                    let renamed = names::name_for(&target, &new_from, &exists);
                    renames.entry(new_from).or_default().insert(name.clone(), renamed);
                }
            }
            (Kind::Entity, None) if !name.starts_with('/') && scene.file.starts_with("scenes/") => {
                missing = Some(format!("\"{from}\" names \"{name}\", which this scene lacks; copy both together"));
            }
            (Kind::Asset(of), _)
                if *of != names::COMPONENT && group::locate(&scene.state.assets, of, name).is_none() =>
            {
                missing =
                    Some(format!("\"{from}\" needs the {of} \"{name}\", which this game lacks; import it as a group"));
            }
            _ => {}
        }
    });
    missing.map_or(Ok(()), Err)?;
    scene.rename_names(&renames)?;
    let has_parent =
        |name: &String| entities[name].get("parent").as_text().and_then(|it| destination(&moves, it)).is_some();
    Ok(moves.iter().filter(|(name, _)| !has_parent(name)).map(|(_, key)| key.clone()).collect())
}
