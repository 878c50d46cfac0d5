//! Validates every file and reference of a game and its mods, without playing it.

use std::collections::BTreeSet;

use crate::data::{Invalid, Kind, Problem, Value};
use crate::pack::{Disk, Document, Found, Layout, Sources, Stack};
use crate::registry::Registry;
use crate::script::api::Api;
use crate::script::rewrite;
use crate::simulation::{Loaded, Simulation};

pub struct Checked {
    /// Each pack's name and version, in load order.
    pub packs: Vec<(String, String)>,
    /// A line for each thing that a mod adds, changes or replaces.
    pub changes: Vec<String>,
    pub problems: Vec<Problem>,
}

/// Scripts' top levels do run, sandboxed, since that is where they declare their fields.
pub fn check(layout: &Layout) -> Result<Checked, Problem> {
    let mut problems = Vec::new();
    let sources = Disk::new(layout.clone()).read(&mut problems);
    let simulation = Simulation::new(sources, problems, true)?;
    let loaded = simulation.loaded();
    let assets = &loaded.assets;
    for of in Registry::get().assets.iter().filter(|of| of.folder.is_empty()) {
        assets.names(of).iter().for_each(|name| _ = assets.load(of, name));
    }
    if let Some(game) = loaded.stack().game()
        && let Err(fault) = assets.check_name(&Kind::Asset("scene"), &game.manifest.start.as_str().into())
    {
        assets.report(game.blame_start(fault));
    }
    check_scripts(loaded);
    crate::render::check_shaders(assets);
    let parts = loaded.library.blueprints.values().flat_map(|blueprint| &blueprint.parts);
    crate::model::check_models(assets, parts.map(|(_, entity)| entity));
    check_stray_files(loaded);
    crate::content::try_placing(assets, &loaded.library);
    let packs =
        loaded.stack().packs().iter().map(|pack| (pack.manifest.name.clone(), pack.manifest.version.to_string()));
    Ok(Checked { packs: packs.collect(), changes: changes(loaded), problems: assets.problems(0) })
}

fn check_scripts(loaded: &Loaded) {
    let (assets, api) = (&loaded.assets, Api::whole());
    let modules: Vec<_> = loaded.code.modules().collect();
    for module in &modules {
        let report = |line: u32, fault: Invalid| assets.report(Problem::error(fault).at(module.script.location(line)));
        // The top level has run, so this is in a function. Libraries ask there for others that they can do without.
        for (name, line) in
            module.source.outline.requires.iter().filter(|(name, _)| !loaded.code.has(name, &module.script))
        {
            let fault =
                Invalid::unknown("script", name, loaded.library.behaviours.keys().filter(|name| !name.contains('@')));
            assets.report(Problem::warning(fault).at(module.script.location(*line)));
        }
        for call in &module.source.outline.calls {
            let binding = api.bindings.iter().find(|binding| binding.name == call.callee);
            let kind = match binding.and_then(|binding| binding.parameters.first()) {
                _ if call.callee == "world.spawn" => &Kind::Asset("prefab"),
                Some((_, kind)) => kind,
                None => continue,
            };
            // A test may name what is not there, to see it refused.
            if let (Err(fault), false) =
                (assets.inspect(kind, &mut Value::from(&*call.argument)), module.script.name.starts_with("test@"))
            {
                report(call.line, fault);
            }
        }
    }
    let texts: Vec<&str> = modules.iter().map(|module| module.script.text.as_str()).collect();
    for (index, note) in
        rewrite::lint(&texts).into_iter().filter(|(index, _)| !modules[*index].script.name.starts_with("test@"))
    {
        assets.report(Problem::warning(note.message).at(modules[index].script.location(note.line)));
    }
}

/// A file in a misspelt folder would otherwise do nothing, and say nothing.
fn check_stray_files(loaded: &Loaded) {
    let types = &Registry::get().assets;
    let folders = || types.iter().map(|of| of.folder).filter(|folder| !folder.is_empty()).chain(["scripts", "tests"]);
    for pack in loaded.stack().packs() {
        for (path, file) in
            pack.files.iter().filter(|(path, _)| [".toml", ".lua", ".luau"].iter().any(|end| path.ends_with(end)))
        {
            let folder = path.split_once('/').map_or("", |(folder, _)| folder);
            let is_used = match path.ends_with(".toml") {
                true => folder.is_empty() || types.iter().any(|of| of.name_of(path).is_some()),
                false => ["scripts", "tests"].contains(&folder) || path.ends_with(".d.luau"),
            };
            if !is_used {
                let message = format!(
                    "nothing reads a file like this here; as for its folder, {}",
                    crate::data::one_of(folder, BTreeSet::from_iter(folders()))
                );
                loaded.assets.report(Problem::warning(message).at(pack.found(file).location(0)));
            }
        }
    }
}

fn changes(loaded: &Loaded) -> Vec<String> {
    let stack: &Stack = loaded.stack();
    let mut lines = Vec::new();
    for pack in stack.packs().iter().filter(|pack| ![Sources::STANDARD, Sources::GAME].contains(&pack.place.as_str())) {
        let name = &pack.manifest.name;
        for (path, file) in pack.files.iter().filter(|(path, _)| *path != "pack.toml") {
            let own = path.starts_with("scripts/main.lua") || path.starts_with("tests/");
            let below: Vec<Found> =
                stack.versions(path).take_while(|found| found.pack != name).filter(|_| !own).collect();
            let extends = |module: &&crate::script::Module| {
                (&module.script.pack, &module.script.file) == (name, &file.path) && module.extends_own_name()
            };
            match below.last() {
                None if loaded.code.modules().any(|module| extends(&module)) => {
                    lines.push(format!("{name} wraps {} of the game", file.path))
                }
                None => lines.push(format!("{name} adds {}", file.path)),
                Some(_) if path.ends_with(".toml") => {
                    let mut documents = below.iter().filter_map(|found| Document::parse(*found).ok());
                    let (Some(mut merged), Ok(above)) = (documents.next(), Document::parse(pack.found(file))) else {
                        continue;
                    };
                    documents.for_each(|document| merged.merge(document));
                    for change in merged.changes(&above) {
                        let key: Vec<String> = change.key.split('.').map(str::to_owned).collect();
                        lines.push(match (change.old, change.new) {
                            (Value::Nil, Value::Nil) => format!("{name} removes {} in {}", change.key, file.path),
                            (Value::Nil, new) => format!("{name} adds {} = {new} to {}", change.key, file.path),
                            (_, Value::Nil) => format!(
                                "{name} removes {} from {} of {}",
                                change.key,
                                file.path,
                                merged.locate(&key).pack
                            ),
                            (old, new) => format!(
                                "{name} changes {} in {}: {old} (from {}) -> {new}",
                                change.key,
                                file.path,
                                merged.locate(&key).pack
                            ),
                        });
                    }
                }
                Some(found) if loaded.code.modules().any(|module| extends(&module)) => {
                    lines.push(format!("{name} wraps {} of {}", file.path, found.pack))
                }
                Some(found) => lines.push(format!("{name} replaces {} of {}", file.path, found.pack)),
            }
        }
    }
    lines
}
