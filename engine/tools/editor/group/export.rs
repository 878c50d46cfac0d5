//! From a group to a pack.

use std::path::Path;

use super::needs;
use crate::core::data::{Data, Value};
use crate::core::pack::{Document, File, PACK_FORMAT, Sources, Stack, merge_value};
use crate::tools::editor::files::{EditError, changed_file, new_file, put};
use crate::tools::editor::names::{self, last};
use crate::tools::editor::scene::{Moves, Scene, destination, path_of, set};

/// A group as a prefab that stands at the origin. What it names outside itself is looked for when it is placed.
pub(crate) fn prefab_of(scene: &Scene, key: &str) -> Result<Value, EditError> {
    scene.check(key)?;
    let written = |key: &str| scene.files.as_written(&scene.file, &path_of(key));
    let mut prefab = written(key)?;
    let mut moves = Moves::from([(key.to_owned(), String::new())]);
    for top in scene.topmost(&[key.to_owned()]).into_iter().filter(|top| top != key) {
        let is_taken = |name: &str| scene.members.has(&names::inner(key, name)) || moves.values().any(|it| it == name);
        let name = names::unique(last(&top), is_taken);
        put(&mut prefab, &path_of(&name), written(&top)?);
        moves.insert(top, name);
    }
    let origins: Moves =
        scene.members.iter().filter_map(|(old, _)| Some((destination(&moves, old)?, old.to_owned()))).collect();
    names::of_tree(&scene.state.library, "", &mut prefab, &mut |from, kind, name| {
        let Some(target) = origins.get(from).and_then(|origin| scene.target(kind, name, origin)) else { return };
        *name = match destination(&moves, &target) {
            Some(target) => names::name_for(&target, from, &|key| origins.contains_key(key)),
            None => format!("/{}", last(&target)),
        };
    });
    for name in moves.values().filter(|name| !name.is_empty()) {
        if prefab.get("entities").get(name).get("parent").as_text() == Some("..") {
            put(&mut prefab, &[path_of(name), vec!["parent".to_owned()]].concat(), Value::Nil);
        }
    }
    ["position", "parent", "look_at"].into_iter().for_each(|key| set(&mut prefab, key, Value::Nil));
    Ok(prefab)
}

/// The file as the game has it: the topmost, or for TOML the packs' files merged over the lowest one's text.
fn whole_file(stack: &Stack, path: &str) -> Result<Option<File>, EditError> {
    let is_own = |pack: &str| stack.pack(pack).is_some_and(|pack| pack.place != Sources::STANDARD);
    let mut versions = stack.versions(path).filter(|found| is_own(found.pack));
    if !path.ends_with(".toml") {
        return Ok(versions.next_back().map(|found| found.file.clone()));
    }
    let Some(lowest) = versions.next() else { return Ok(None) };
    let merge = |value: &mut Value| {
        versions.flat_map(Document::parse).for_each(|above| merge_value(value, above.value));
        if !path.starts_with("prefabs/") {
            value.drop_removed();
        }
    };
    changed_file(lowest.file, merge).map(Some)
}

/// Writes a new folder that is a pack, all of it or none, and returns how many files it has.
pub(crate) fn export(scene: &Scene, key: &str, folder: &Path) -> Result<usize, EditError> {
    if key.is_empty() {
        return Err("select an entity first".to_owned());
    } else if folder.symlink_metadata().is_ok() {
        return Err(format!("{} is already there; name a new folder", folder.display()));
    }
    let (prefab, assets) = (prefab_of(scene, key)?, &scene.state.assets);
    let needed = needs(assets, &scene.state.library, &prefab);
    let plain = |c: char| if c.is_alphanumeric() || c == '-' { c } else { '_' };
    let name: String = last(key).to_lowercase().chars().map(plain).collect();
    let name = names::unique(&name, |name| needed.contains(&format!("prefabs/{name}.toml")));
    let resources = assets.stack().packs().iter().flat_map(|pack| pack.manifest.resources.iter().cloned());
    let used = |folder: &String| needed.iter().any(|path| path.starts_with(&folder.to_lowercase()));
    let resources: Vec<String> = resources.filter(used).collect();
    let manifest = Value::table([
        ("name", name.to_value()),
        ("version", "1.0.0".into()),
        ("format", PACK_FORMAT.to_value()),
        ("resources", resources.to_value()),
    ]);
    let mut files = vec![new_file("pack.toml", &manifest)?, new_file(&format!("prefabs/{name}.toml"), &prefab)?];
    for path in &needed {
        files.extend(whole_file(assets.stack(), path)?);
    }
    write(folder, &files).map_err(|error| format!("cannot write {}: {error}", folder.display()))?;
    Ok(files.len())
}

fn write(folder: &Path, files: &[File]) -> std::io::Result<()> {
    let folder = std::path::absolute(folder)?;
    let above = folder.parent().unwrap_or(&folder);
    std::fs::create_dir_all(above)?;
    let scratch = tempfile::tempdir_in(above)?;
    let draft = scratch.path().join("pack");
    files.iter().try_for_each(|file| crate::app::save::write_atomically(&draft.join(&file.path), &file.read()?))?;
    std::fs::rename(draft, &folder)
}
