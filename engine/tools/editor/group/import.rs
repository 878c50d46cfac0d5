//! From a pack into the edited one. A file that the game has already, and the same, is shared. One that differs
//! comes in under a free name, and what named it follows.

use std::collections::BTreeMap;
use std::path::Path;

use super::{each_text, is_script, locate, strings};
use crate::core::asset::Assets;
use crate::core::content::Library;
use crate::core::data::{Data, Kind, Record, Value};
use crate::core::pack::{File, Found, Layout, Sources, Stack, clean_path};
use crate::core::state::Registry;
use crate::present::particle::ParticleSettings;
use crate::tools::editor::files::{EditError, changed_file};
use crate::tools::editor::names::{self, SCRIPT};
use crate::tools::editor::scene::{Scene, set};

/// A string in Lua is taken for the name of a file of some kind if one of these words comes before it on its line.
const HINTS: [(&str, &[&str]); 7] = [
    (SCRIPT, &["require", "extend", "attach", "detach", "behaviour"]),
    ("prefab", &["spawn", "prefab"]),
    ("particle type", &["particles", "emitter"]),
    ("material", &["material"]),
    ("sprite sheet", &["sheet"]),
    ("tile map", &["map"]),
    ("sound", &["audio", "sound"]),
];

pub(crate) struct Imported {
    /// The group's prefab, if the pack has one of its own name.
    pub prefab: Option<String>,
    /// What was renamed, and what a person should look at.
    pub notes: Vec<String>,
}

struct Renamer<'a> {
    /// Of the pack that comes in, by itself.
    assets: &'a Assets,
    library: &'a Library,
    /// By lower-case path, a file's new name without its folder or extension.
    stems: BTreeMap<String, String>,
    doubts: Vec<String>,
}

/// A name's folder with its last slash, its stem, and its extension with its dot.
fn parts(name: &str) -> (&str, &str, &str) {
    let (folder, file) = name.split_at(name.rfind(['/', '\\']).map_or(0, |slash| slash + 1));
    let (stem, extension) = file.split_at(file.rfind('.').unwrap_or(file.len()));
    (folder, stem, extension)
}

fn with_stem(name: &str, stem: &str) -> String {
    let (folder, _, extension) = parts(name);
    format!("{folder}{stem}{extension}")
}

impl Renamer<'_> {
    fn renamed(&self, kind: &str, name: &str) -> Option<String> {
        Some(with_stem(name, self.stems.get(&locate(self.assets, kind, name)?)?))
    }

    /// A name with an extension can be nothing but a file: beside `from`, from the root, or in a resource folder.
    fn renamed_file(&self, from: &str, name: &str) -> Option<String> {
        let resources = self.assets.stack().packs().iter().flat_map(|pack| &pack.manifest.resources);
        let folders = [parts(from).0, ""].into_iter().chain(resources.map(String::as_str));
        let mut paths = folders.filter_map(|folder| clean_path(folder, name).ok()).map(|path| path.to_lowercase());
        let path = paths.find(|path| self.assets.stack().versions(path).next().is_some())?;
        Some(with_stem(name, self.stems.get(&path)?))
    }

    fn follow(&mut self, path: &str, file: &File) -> Result<File, EditError> {
        let is_text = is_script(path) || matches!(parts(path).2, ".gltf" | ".json" | ".tmx" | ".tmj" | ".tsx" | ".tsj");
        let mut file = match (Found { pack: "", file }).text() {
            _ if self.stems.is_empty() => file.clone(),
            Ok(_) if path.ends_with(".toml") => changed_file(file, |value| self.follow_in_toml(path, value))?,
            Ok(text) if is_text => {
                let lines = text.split_inclusive('\n').zip(1..);
                let new: String = lines.map(|(line, number)| self.follow_in_line(path, number, line)).collect();
                if new == text { file.clone() } else { File::new(&file.path, new.into_bytes()) }
            }
            _ => file.clone(),
        };
        file.path = self.stems.get(path).map_or(file.path.clone(), |stem| with_stem(&file.path, stem));
        Ok(file)
    }

    fn follow_in_toml(&self, path: &str, value: &mut Value) {
        let mut visit = |kind: &Kind, name: &mut String| {
            if let Kind::Asset(kind) = kind {
                *name = self.renamed(kind, name).unwrap_or(name.clone());
            }
        };
        match path.split('/').next() {
            Some("prefabs" | "scenes") => {
                names::of_tree(self.library, "", value, &mut |_, kind, name| visit(kind, name))
            }
            Some("particles") => names::of_kind(&ParticleSettings::kind(), value, &mut visit),
            Some("materials") => {
                names::of_kind(&Kind::Record(crate::systems::model::Material::describe), value, &mut visit)
            }
            _ => {}
        }
        each_text(value, &mut |text| *text = self.renamed_file(path, text).unwrap_or(text.clone()));
    }

    fn follow_in_line(&mut self, path: &str, number: usize, line: &str) -> String {
        let mut new = line.to_owned();
        for string in strings(line).into_iter().rev() {
            let (name, before) = (&line[string.clone()], line[..string.start].to_lowercase());
            let kinds = HINTS.iter().filter(|_| is_script(path));
            let candidates: Vec<_> =
                kinds.filter_map(|(kind, words)| Some((self.renamed(kind, name)?, words))).collect();
            let hinted = candidates.iter().find(|(_, words)| words.iter().any(|word| before.contains(word)));
            match (self.renamed_file(path, name).or(hinted.map(|(renamed, _)| renamed.clone())), candidates.first()) {
                (Some(renamed), _) => new.replace_range(string, &renamed),
                (None, Some((renamed, _))) => {
                    self.doubts
                        .push(format!("{path}:{number}: if \"{name}\" here names a file, make it \"{renamed}\""));
                }
                (None, None) => {}
            }
        }
        new
    }
}

fn read(registry: &Registry, pack: &Path) -> Result<Assets, EditError> {
    let mut diagnostics = Vec::new();
    let mut sources = registry.disk(Layout::of(pack)).read(&mut diagnostics);
    sources.0.retain(|place, _| place == Sources::GAME);
    let stack = Stack::new(&sources, None, &mut diagnostics);
    match diagnostics.first().filter(|_| stack.game().is_none()) {
        Some(diagnostic) => Err(format!("cannot import {}: {}", pack.display(), diagnostic.message)),
        None => Ok(Assets::new(stack, &registry.assets, None)),
    }
}

/// Adds a pack's files to the edited pack, as unsaved edits. `pack` is a folder or a zip.
pub(crate) fn import(scene: &mut Scene, pack: &Path) -> Result<Imported, EditError> {
    let (assets, ours) = (read(&scene.state.registry, pack)?, scene.state.assets.stack());
    let theirs = assets.stack().game().ok_or_else(|| format!("{} is not a pack", pack.display()))?;
    let is_content = |path: &String| !["pack.toml", "input.toml", "scripts/main.lua"].contains(&path.as_str());
    let incoming: Vec<_> = theirs.files.iter().filter(|(path, _)| is_content(path)).collect();
    let ours_at = |path: &str| ours.versions(path).next_back().map(|found| found.file.hash());
    let mut renamer =
        Renamer { assets: &assets, library: &scene.state.library, stems: BTreeMap::new(), doubts: Vec::new() };
    // A new name changes the files that use it, which may then clash in their turn.
    let files = loop {
        renamer.doubts.clear();
        let files: Vec<File> =
            incoming.iter().map(|(path, file)| renamer.follow(path, file)).collect::<Result<_, _>>()?;
        let known = renamer.stems.len();
        for ((path, _), _) in
            incoming.iter().zip(&files).filter(|(_, it)| ours_at(&it.path).is_some_and(|hash| hash != it.hash()))
        {
            if path.starts_with("components/") {
                return Err(format!(
                    "both packs have {path}, and they differ; scripts know a component by name, so rename one"
                ));
            }
            let is_taken = |stem: &str| {
                let path = with_stem(path, stem);
                let chosen = renamer.stems.iter().any(|(other, stem)| with_stem(other, stem) == path);
                chosen || ours_at(&path).is_some() || theirs.files.contains_key(&path)
            };
            renamer.stems.insert((*path).clone(), names::unique(parts(path).1, is_taken));
        }
        if renamer.stems.len() == known {
            break files;
        }
    };
    for file in files.into_iter().filter(|file| ours_at(&file.path).is_none()) {
        scene.files.put(&file.path.clone(), Some(file));
    }
    scene.files.edit("pack.toml", &[], |manifest| {
        let mut folders = Vec::<String>::from_value(manifest.get("resources")).unwrap_or_default();
        let new: Vec<String> = theirs.manifest.resources.iter().filter(|it| !folders.contains(it)).cloned().collect();
        if !new.is_empty() {
            folders.extend(new);
            set(manifest, "resources", folders.to_value());
        }
    })?;
    let renamed =
        renamer.stems.iter().map(|(path, stem)| format!("{path} is taken; imported as {}", with_stem(path, stem)));
    let left_out = theirs.files.keys().filter(|path| !is_content(path) && *path != "pack.toml");
    let notes = renamed.chain(left_out.map(|path| format!("{path} is left out: a game has its own")));
    let name = theirs.manifest.name.to_lowercase();
    let prefab = locate(&assets, "prefab", &name).map(|_| renamer.renamed("prefab", &name).unwrap_or(name));
    Ok(Imported { prefab, notes: notes.chain(renamer.doubts.iter().cloned()).collect() })
}
