//! Validates every file and reference of a game and its mods, without playing it.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::mod_changes;
use crate::app::icon::Icon;
use crate::core::asset::{AssetType, Assets};
use crate::core::content::DataFile;
use crate::core::data::{DataError, Diagnostic, Kind, Value};
use crate::core::pack::{Layout, RULE_FILES, Sources, clean_path, path_key};
use crate::core::state::Registry;
use crate::script::rewrite;
use crate::script::typing::Analysis;
use crate::simulation::{LoadedPacks, Simulation};
use crate::systems::language::Translations;

/// What `tallow check` prints.
pub struct CheckReport {
    /// Each pack's name and version, in load order.
    pub packs: Vec<(String, String)>,
    /// A line for each thing that a mod adds, changes or replaces.
    pub changes: Vec<String>,
    /// Every error and warning.
    pub diagnostics: Vec<Diagnostic>,
}

/// Scripts' top levels do run, sandboxed, since that is where they declare their fields.
pub fn check(registry: &Rc<Registry>, layout: &Layout) -> Result<CheckReport, Diagnostic> {
    check_with(registry, layout, |_| {})
}

/// `more` is a further check, which reports to the assets.
pub(crate) fn check_with(
    registry: &Rc<Registry>,
    layout: &Layout,
    more: impl FnOnce(&Assets),
) -> Result<CheckReport, Diagnostic> {
    let mut diagnostics = Vec::new();
    let sources = registry.disk(layout.clone()).read_once().read(&mut diagnostics);
    let simulation = Simulation::for_checking(registry, sources, diagnostics)?;
    let loaded = simulation.loaded();
    let assets = &loaded.assets;
    for of in registry.assets.iter().filter(|of| !of.has_own_place() && !of.is_generic) {
        assets.names(of).iter().for_each(|name| _ = assets.version(of, name));
    }
    if let Some(game) = loaded.stack().game()
        && let Err(error) = assets.check_name(&Kind::Asset("scene"), &game.manifest.start.as_str().into())
    {
        assets.report(game.blame_start(error));
    }
    loaded.stack().game().and_then(|game| Icon::of(game).err()).into_iter().for_each(|error| assets.report(error));
    check_scripts(loaded);
    mod_changes::check_wrappers(loaded);
    for check in &registry.asset_checks {
        check(assets, &mut loaded.library.blueprints.values().flat_map(|it| it.parts()).map(|part| part.values()));
    }
    more(assets);
    // The standard scripts' strings fit a game's files only by chance.
    let modules: Vec<_> = loaded.code.modules().filter(|module| module.script.pack != Sources::STANDARD).collect();
    let rules = Vec::from_iter(loaded.stack().packs().iter().filter_map(|pack| pack.rule()?.text().ok()));
    let strings = || modules.iter().map(|module| &module.script.text).chain(&rules).flat_map(|it| rewrite::strings(it));
    check_stray_files(loaded, &check_data_files(assets, strings()));
    crate::core::placement::try_placing(registry, assets, &loaded.library);
    assets.check_ambiguous_names(strings());
    let packs =
        loaded.stack().packs().iter().map(|pack| (pack.manifest.name.clone(), pack.manifest.version.to_string()));
    Ok(CheckReport { packs: packs.collect(), changes: mod_changes::list(loaded), diagnostics: assets.diagnostics(0) })
}

/// Reports to the assets, and gives the types that it inferred.
pub(crate) fn check_scripts(loaded: &LoadedPacks) -> Analysis {
    let (assets, api) = (&loaded.assets, &loaded.registry.api);
    let modules: Vec<_> = loaded.code.modules().collect();
    let translations = Translations::new(assets, "");
    for module in &modules {
        let report =
            |line: u32, error: DataError| assets.report(Diagnostic::error(error).at(module.script.location(line)));
        // The top level has run, so this is in a function. Libraries ask there for others that they can do without.
        for (name, line) in
            module.source.outline.requires.iter().filter(|(name, _)| !loaded.code.has(name, &module.script))
        {
            let error =
                DataError::unknown("script", name, loaded.library.behaviours.keys().filter(|name| !name.contains('@')));
            assets.report(Diagnostic::warning(error).at(module.script.location(*line)));
        }
        for call in &module.source.outline.calls {
            if call.callee == "ui.translate" && !module.script.name.starts_with("test@") {
                translations.check_key(&call.argument).unwrap_or_else(|error| report(call.line, error));
            }
            let binding = api.bindings.iter().find(|binding| binding.name == call.callee);
            let kind = match binding.and_then(|binding| binding.parameters.first()) {
                _ if call.callee == "world.spawn" => &Kind::Asset("prefab"),
                Some((_, kind)) => kind,
                None => continue,
            };
            // A test may name what is not there, to see it refused.
            if let (Err(error), false) =
                (assets.inspect(kind, &mut Value::from(&*call.argument)), module.script.name.starts_with("test@"))
            {
                report(call.line, error);
            }
        }
    }
    let texts: Vec<&str> = modules.iter().map(|module| module.script.text.as_str()).collect();
    for (index, note) in
        rewrite::lint(&texts).into_iter().filter(|(index, _)| !modules[*index].script.name.starts_with("test@"))
    {
        assets.report(Diagnostic::warning(note.message).at(modules[index].script.location(note.line)));
    }
    let analysis = Analysis::new(&loaded.registry, loaded.stack(), &loaded.library, &loaded.code);
    analysis.diagnostics().into_iter().for_each(|diagnostic| assets.report(diagnostic));
    analysis
}

/// Loads the files that scripts name, and those of `data/` that they could. Returns their paths.
fn check_data_files<'a>(assets: &Assets, strings: impl Iterator<Item = &'a str>) -> BTreeSet<String> {
    let of = AssetType::of::<DataFile>();
    let files = BTreeSet::from_iter(assets.names(&of));
    let named = strings.filter_map(|name| Some(path_key(&clean_path("", name).ok()?))).filter(|it| files.contains(it));
    let in_folder = files.iter().filter(|path| path.starts_with("data/") && !path.ends_with(".txt")).cloned();
    let mut paths = BTreeSet::from_iter(named.chain(in_folder));
    let others = || assets.types().iter().filter(|other| !other.is_generic);
    paths.retain(|path| others().all(|other| other.name_of(path).is_none()));
    paths.iter().for_each(|path| _ = assets.version(&of, path));
    paths
}

/// A file in a misspelt folder would otherwise do nothing, and say nothing.
fn check_stray_files(loaded: &LoadedPacks, data_files: &BTreeSet<String>) {
    let types = Vec::from_iter(loaded.registry.assets.iter().filter(|of| !of.is_generic));
    let folders = || types.iter().map(|of| of.folder).filter(|folder| !folder.is_empty()).chain(["scripts", "tests"]);
    for pack in loaded.stack().packs() {
        for (path, file) in
            pack.files.iter().filter(|(path, _)| [".toml", ".lua", ".luau"].iter().any(|end| path.ends_with(end)))
        {
            let folder = path.split_once('/').map_or("", |(folder, _)| folder);
            let is_used = match path.ends_with(".toml") {
                true => folder.is_empty() || types.iter().any(|of| of.name_of(path).is_some()),
                false => {
                    ["scripts", "tests"].contains(&folder)
                        || path.ends_with(".d.luau")
                        || RULE_FILES.contains(&path.as_str())
                }
            };
            if !is_used && !data_files.contains(path) {
                let message = format!(
                    "nothing reads a file like this here; as for its folder, {}",
                    crate::core::data::one_of(folder, BTreeSet::from_iter(folders()))
                );
                loaded.assets.report(Diagnostic::warning(message).at(pack.found(file).location(0)));
            }
        }
    }
}
