//! Builds the blueprints of all scenes and prefabs, and reuses those that an edit does not affect.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::Arc;

use super::builder::{Builder, flatten};
use super::draft::Draft;
use super::inputs::{Inputs, Uses};
use super::scene_builder::{BuiltScene, SceneBuilder};
use super::{Behaviour, Blueprint, BlueprintCheck, Prefab, Scene};
use crate::core::asset::{Asset, AssetType, Assets, Version};
use crate::core::data::{DataError, Diagnostic, Digest, Value};
use crate::core::pack::{Owner, Sources};
use crate::core::world::{Access, ComponentTypes, Declaration};

/// All that entities can be made of: components, behaviours, prefabs and scenes.
#[derive(Clone, Default)]
pub struct Library {
    /// The components that are written in Rust.
    pub native: ComponentTypes,
    pub(super) checks: Vec<BlueprintCheck>,
    /// The components that the packs declare.
    pub components: BTreeMap<String, Arc<Declaration>>,
    pub behaviours: BTreeMap<String, Behaviour>,
    /// Scripts that exist and have never loaded.
    pub(super) broken_scripts: BTreeSet<String>,
    /// Scripts that load, and return no table.
    pub(super) tableless_scripts: BTreeSet<String>,
    /// Whether any behaviour is to be told of each entity that arrives.
    pub(crate) has_spawn_hook: bool,
    /// By "scenes/NAME" or "prefabs/NAME".
    pub(crate) blueprints: BTreeMap<String, Arc<Blueprint>>,
    /// Of the files that every blueprint depends on.
    fingerprint: u64,
    /// By the same keys as `blueprints`, and also for those that could not be built.
    dependencies: BTreeMap<String, Rc<Dependencies>>,
}

/// What one blueprint was built from, and what was wrong with that.
#[derive(Default)]
struct Dependencies {
    uses: Uses,
    /// For a scene, the parts as they were last built, even if errors kept them out of play.
    built: Rc<BuiltScene>,
    diagnostics: Vec<Diagnostic>,
    /// The messages of the errors that it was built in spite of.
    tolerated: BTreeSet<String>,
    /// It was checked only against those assets that are cheap to load.
    skips_costly: bool,
    /// Of its own file in each pack.
    files: u64,
}

impl Dependencies {
    fn is_unusable_standard(&self, assets: &Assets, source: &str) -> bool {
        let top = || assets.stack().versions(&format!("{source}.toml")).next_back();
        !self.diagnostics.is_empty() && top().is_some_and(|found| found.pack == Sources::STANDARD)
    }
}

impl Library {
    /// What the first version of the packs takes its components and checks from.
    pub(crate) fn empty(native: ComponentTypes, checks: Vec<BlueprintCheck>) -> Library {
        Library { native, checks, ..Library::default() }
    }

    /// It has components and behaviours, and no blueprints yet.
    pub(crate) fn new(
        assets: &Assets,
        behaviours: BTreeMap<String, Behaviour>,
        broken_scripts: BTreeSet<String>,
        tableless_scripts: BTreeSet<String>,
        previous: &Library,
    ) -> Library {
        let declared = assets.names(&AssetType::of::<Declaration>()).into_iter();
        let components = declared.filter_map(|name| Some((name.clone(), assets.named(&name)?))).collect();
        Library {
            components,
            has_spawn_hook: behaviours.values().any(|behaviour| behaviour.hears_spawns),
            behaviours,
            broken_scripts,
            tableless_scripts,
            fingerprint: fingerprint(assets),
            ..Library::empty(previous.native.clone(), previous.checks.clone())
        }
    }

    /// Only what an edit concerns is built again. A scene or prefab with an error keeps its blueprint from `previous`.
    /// With none there, it does without the mod at fault, or failing that without the keys at fault.
    pub(crate) fn with_blueprints(self, assets: &Assets, previous: &Library) -> Library {
        let mut library = self;
        for of in [AssetType::of::<Prefab>(), AssetType::of::<Scene>()] {
            for name in assets.names(&of) {
                let source = format!("{}/{name}", of.folder);
                let (blueprint, dependencies) = match previous.dependencies.get(&source) {
                    Some(dependencies) if library.still_has(dependencies, assets, previous) => {
                        (previous.blueprints.get(&source).cloned(), dependencies.clone())
                    }
                    _ => library.build_with_fallbacks(assets, of.folder, &name, previous),
                };
                // A game's own scripts and components may not suit a standard prefab, which matters only if it is used.
                if !dependencies.is_unusable_standard(assets, &source) {
                    dependencies.diagnostics.iter().for_each(|diagnostic| assets.report(diagnostic.clone()));
                    library.blueprints.extend(blueprint.map(|blueprint| (source.clone(), blueprint)));
                }
                library.dependencies.insert(source, dependencies);
            }
        }
        library
    }

    /// Whether some scene or prefab has this behaviour.
    pub(crate) fn attaches(&self, name: &str) -> bool {
        self.dependencies.values().any(|dependencies| dependencies.uses.behaviours.contains(name))
    }

    /// Whether all that a blueprint of `previous` was built from is as it was.
    fn still_has(&self, dependencies: &Dependencies, assets: &Assets, previous: &Library) -> bool {
        let same_scripts = dependencies.diagnostics.is_empty()
            || (&self.behaviours, &self.tableless_scripts) == (&previous.behaviours, &previous.tableless_scripts);
        same_scripts && self.test_of_uses(assets, previous)(&dependencies.uses)
    }

    /// Tells whether some assets and scripts are as they were for `previous`. It looks at each only once.
    pub(super) fn test_of_uses(&self, assets: &Assets, previous: &Library) -> impl Fn(&Uses) -> bool {
        let address = |version: &Option<Arc<Version>>| version.as_ref().map(Arc::as_ptr);
        let same_files = (self.fingerprint, &self.broken_scripts) == (previous.fingerprint, &previous.broken_scripts);
        let (scripts, addresses) = (RefCell::new(BTreeMap::new()), RefCell::new(BTreeMap::new()));
        move |uses| {
            let is_same = |name: &String| self.behaviours.get(name) == previous.behaviours.get(name);
            same_files
                && uses.behaviours.iter().all(|name| remembered(&scripts, name, || is_same(name)))
                && uses.assets.iter().all(|(key, (of, was))| {
                    remembered(&addresses, key, || address(&assets.version(of, &key.1))) == address(was)
                })
        }
    }

    /// The first scene is checked against all of its assets, and so is any file from its first edit on. Doing that for
    /// the others would load all that the game has. `self` is the library before `assets`.
    fn may_skip_costly(&self, assets: &Assets, folder: &str, name: &str) -> bool {
        let source = format!("{folder}/{name}");
        let first = assets.stack().game().and_then(|game| source_of::<Scene>(assets, &game.manifest.start).ok());
        let is_edited = |old: &Dependencies| {
            let mut own = old.uses.assets.iter().filter(|((_, other), (of, _))| of.folder == folder && other == name);
            own.any(|(_, (of, was))| {
                assets.version(of, name).map(|it| Arc::as_ptr(&it)) != was.as_ref().map(Arc::as_ptr)
            })
        };
        // One rule may change every prefab, and that is no edit of their files.
        let is_edited = |old: &Dependencies| is_edited(old) && old.files != digest_of_files(assets, &source);
        first.as_ref() != Some(&source)
            && self.dependencies.get(&source).is_none_or(|old| old.skips_costly && !is_edited(old))
    }

    fn build_with_fallbacks(
        &self,
        assets: &Assets,
        folder: &str,
        name: &str,
        previous: &Library,
    ) -> (Option<Arc<Blueprint>>, Rc<Dependencies>) {
        let inputs = Inputs::new(assets).skipping(previous.may_skip_costly(assets, folder, name));
        let earlier = previous.blueprints.get(&format!("{folder}/{name}"));
        let (mut without, mut dependencies) = (Vec::<String>::new(), Dependencies::default());
        let blueprint = loop {
            let mut diagnostics = Vec::new();
            let built = match folder == Scene::FOLDER {
                true => {
                    self.build_scene(&inputs, name, &without, previous, &mut diagnostics).map(|(blueprint, built)| {
                        dependencies.built = Rc::new(built);
                        blueprint
                    })
                }
                false => self.build_prefab(&inputs, name, &without, &mut diagnostics),
            };
            let built = built.map(Arc::new);
            let is_mod = |pack: &String| {
                assets.stack().pack(pack).is_some_and(|it| ![Sources::GAME, Sources::STANDARD].contains(&&*it.place))
            };
            let packs = diagnostics.iter().filter_map(|diagnostic| Some(diagnostic.location.as_ref()?.pack.clone()));
            let culprit = packs.filter(is_mod).find(|pack| !without.contains(pack));
            // An error that was there from the start must not hold back later edits to the rest of the file.
            let was_tolerated =
                |message: &String| previous.dependencies.values().any(|it| it.tolerated.contains(message));
            let (old, new): (Vec<_>, Vec<_>) = diagnostics.iter().map(|it| it.message.clone()).partition(was_tolerated);
            let last_good = earlier.filter(|_| !new.is_empty());
            dependencies.tolerated.extend(old.into_iter().chain(new.into_iter().filter(|_| last_good.is_none())));
            dependencies.diagnostics.extend(diagnostics);
            match (last_good, culprit) {
                (Some(last_good), _) => break Some(last_good.clone()),
                (None, Some(pack)) => without.push(pack),
                (None, None) => break built.or_else(|| earlier.cloned()),
            }
        };
        let (uses, files) = (inputs.uses(), digest_of_files(assets, &format!("{folder}/{name}")));
        (blueprint, Rc::new(Dependencies { uses, files, skips_costly: inputs.skips_costly, ..dependencies }))
    }

    fn build_scene(
        &self,
        inputs: &Inputs,
        name: &str,
        without: &[String],
        previous: &Library,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Option<(Blueprint, BuiltScene)> {
        let scene = inputs.named::<Scene>(name)?;
        let layers = scene.layers(without);
        // A prefab of the scene itself brings entities that its text does not show.
        let has_prefab = || layers.document(&[Owner::SCENE]).is_ok_and(|own| !own.value.get("prefab").is_nil());
        if !layers.are_split() || has_prefab() {
            let draft = layers.whole().and_then(|document| Draft::of_excerpt(document, &[]));
            let draft = draft.map_err(|diagnostic| diagnostics.push(diagnostic)).ok()?;
            return Some((self.build(inputs, draft, "", true, without, diagnostics)?, BuiltScene::default()));
        }
        // What was built with a mod, or without one, says nothing of a build that leaves out another.
        let earlier = previous.dependencies.get(&format!("{}/{name}", Scene::FOLDER)).filter(|_| without.is_empty());
        let earlier = earlier.map(|dependencies| dependencies.built.clone()).unwrap_or_default();
        let builder = SceneBuilder::new(self, inputs, &layers, without);
        let built = builder.build(&earlier, &self.test_of_uses(inputs.assets, previous), diagnostics);
        let (blueprint, built) = built.map_err(|diagnostic| diagnostics.push(diagnostic)).ok()?;
        Some((blueprint, if without.is_empty() { built } else { BuiltScene::default() }))
    }

    pub(super) fn build_prefab(
        &self,
        inputs: &Inputs,
        name: &str,
        without: &[String],
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Option<Blueprint> {
        let document = inputs.named::<Prefab>(name)?.without(without);
        let draft = Draft::of_file(&document).map_err(|diagnostic| diagnostics.push(diagnostic)).ok()?;
        self.build(inputs, draft, name.rsplit('/').next().unwrap_or(name), false, without, diagnostics)
    }

    fn build(
        &self,
        inputs: &Inputs,
        mut draft: Draft,
        name: &str,
        is_scene: bool,
        without: &[String],
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Option<Blueprint> {
        let expanded = draft.expand(&inputs.prefabs(without), &mut 0, diagnostics);
        expanded.map_err(|diagnostic| diagnostics.push(diagnostic)).ok()?;
        let mut builder = Builder { library: self, inputs, is_scene, rest: None, diagnostics };
        Some(Blueprint::new([Arc::new(builder.build(&flatten(&draft, true), name).0)]))
    }

    /// The blueprint of a table that a script gave, in which nothing may be at fault.
    pub(crate) fn build_table(&self, assets: &Assets, table: &Value, name: &str) -> Result<Blueprint, DataError> {
        let mut diagnostics = Vec::new();
        let draft = Draft::of_table(table).map_err(|diagnostic| diagnostics.push(diagnostic));
        let built =
            draft.ok().and_then(|draft| self.build(&Inputs::new(assets), draft, name, false, &[], &mut diagnostics));
        match diagnostics.into_iter().next() {
            Some(diagnostic) => Err(DataError::new(diagnostic.message)),
            None => Ok(built.unwrap_or_default()),
        }
    }

    /// As [`Library::build_table`], without the keys that are at fault.
    pub(crate) fn build_table_leniently(&self, assets: &Assets, table: &Value, name: &str) -> Option<Blueprint> {
        self.build(&Inputs::new(assets), Draft::of_table(table).ok()?, name, false, &[], &mut Vec::new())
    }

    /// The blueprint of a scene or prefab, and its key in [`Library::blueprints`].
    pub(crate) fn blueprint<T: Asset>(
        &self,
        assets: &Assets,
        name: &str,
    ) -> Result<(String, Arc<Blueprint>), DataError> {
        let plain = format!("{}/{name}", T::FOLDER);
        let source = if self.blueprints.contains_key(&plain) { plain } else { source_of::<T>(assets, name)? };
        let blueprint = self.blueprints.get(&source).cloned().ok_or_else(|| {
            let unreported = self
                .dependencies
                .get(&source)
                .filter(|dependencies| dependencies.is_unusable_standard(assets, &source));
            let why =
                unreported.map(|dependencies| format!(": {}", dependencies.diagnostics[0].message)).unwrap_or_default();
            DataError::new(format!("the {} \"{name}\" did not load{why}", T::KIND))
        })?;
        Ok((source, blueprint))
    }

    /// A component by name. A game's own comes before the engine's, so that a later engine breaks no game.
    pub fn component(&self, name: &str) -> Option<&dyn Access> {
        match self.components.get(name) {
            Some(declared) => Some(&**declared),
            None => self.native.named(name).map(|component| &**component),
        }
    }

    /// As [`Library::component`], if it can stand on the scene, or else on an entity.
    pub(crate) fn component_for(&self, name: &str, on_scene: bool) -> Option<&dyn Access> {
        self.component(name).filter(|_| self.component_names(on_scene).any(|known| known == name))
    }

    pub(crate) fn component_names(&self, on_scene: bool) -> impl Iterator<Item = &str> {
        let native = self.native.iter().filter(move |component| component.of_scene == on_scene);
        native.map(|component| component.name).chain(self.components.keys().map(String::as_str))
    }
}

fn source_of<T: Asset>(assets: &Assets, name: &str) -> Result<String, DataError> {
    assets.find(&AssetType::of::<T>(), name).map(|path| path.trim_end_matches(".toml").to_owned())
}

fn digest_of_files(assets: &Assets, source: &str) -> u64 {
    let files = assets.stack().versions(&format!("{source}.toml"));
    files.fold(Digest::default(), |digest, found| digest.word(found.file.hash())).0
}

fn remembered<K: Ord + Clone, V: Copy>(known: &RefCell<BTreeMap<K, V>>, key: &K, work_out: impl FnOnce() -> V) -> V {
    let found = known.borrow().get(key).copied();
    found.unwrap_or_else(|| *known.borrow_mut().entry(key.clone()).or_insert(work_out()))
}

/// Every blueprint depends on which files exist, on the folders that manifests name, and on the games' components.
fn fingerprint(assets: &Assets) -> u64 {
    let files = assets.stack().packs().iter().flat_map(|pack| pack.files.iter());
    let digest = files.fold(Digest(1), |digest, (path, file)| {
        let matters = path == "pack.toml" || path.starts_with("components/");
        digest.bytes(path.as_bytes()).word(if matters { file.hash() } else { 0 })
    });
    assets.stack().added_paths().fold(digest, |digest, path| digest.bytes(path.as_bytes())).0
}
