//! Builds the blueprints of all scenes and prefabs, and reuses those that an edit does not affect.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::Arc;

use super::blueprint::Builder;
use super::draft::Draft;
use super::{Behaviour, Blueprint, BlueprintCheck, Prefab, Scene};
use crate::core::asset::{Asset, AssetType, Assets, Named, Version};
use crate::core::data::{DataError, Diagnostic, Digest, Value};
use crate::core::pack::{Document, Sources, path_key};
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
    /// Its own file, the prefabs in it, and the assets that it was checked against.
    assets: BTreeMap<Named, (AssetType, Option<Arc<Version>>)>,
    behaviours: BTreeSet<String>,
    diagnostics: Vec<Diagnostic>,
    /// The messages of the errors that it was built in spite of.
    tolerated: BTreeSet<String>,
    /// It was checked only against those assets that are cheap to load.
    skips_costly: bool,
}

impl Dependencies {
    fn is_unusable_standard(&self, assets: &Assets, source: &str) -> bool {
        !self.diagnostics.is_empty()
            && assets.stack().versions(&format!("{source}.toml")).all(|found| found.pack == Sources::STANDARD)
    }
}

/// Gives out assets to the building of one blueprint, and notes which.
pub(super) struct Inputs<'a> {
    pub assets: &'a Assets,
    dependencies: RefCell<Dependencies>,
}

impl<'a> Inputs<'a> {
    fn new(assets: &'a Assets) -> Inputs<'a> {
        Inputs { assets, dependencies: RefCell::default() }
    }

    pub(crate) fn named<T: Asset>(&self, name: &str) -> Option<Arc<T>> {
        let asset = self.assets.named::<T>(name);
        let (of, noted) = (AssetType::of::<T>(), &mut self.dependencies.borrow_mut().assets);
        noted.entry((T::KIND, name.to_owned())).or_insert_with(|| (of, self.assets.version(&of, name)));
        asset
    }

    /// Whether to load this asset only to check the blueprint against it.
    pub(super) fn may_check(&self, of: &AssetType, name: &str) -> bool {
        let dependencies = self.dependencies.borrow();
        !dependencies.skips_costly
            || dependencies.assets.contains_key(&(of.kind, name.to_owned()))
            || self.assets.is_affordable(of, name)
    }

    pub(crate) fn note_behaviour(&self, name: &str) {
        self.dependencies.borrow_mut().behaviours.insert(name.to_owned());
    }
}

impl Library {
    /// What the first version of the packs takes its components and checks from.
    pub(crate) fn empty(native: ComponentTypes, checks: Vec<BlueprintCheck>) -> Library {
        Library { native, checks, ..Library::default() }
    }

    /// Only what an edit concerns is built again. A scene or prefab with an error keeps its blueprint from `previous`.
    /// With none there, it does without the mod at fault, or failing that without the keys at fault.
    pub(crate) fn new(
        assets: &Assets,
        behaviours: BTreeMap<String, Behaviour>,
        broken_scripts: BTreeSet<String>,
        tableless_scripts: BTreeSet<String>,
        previous: &Library,
    ) -> Library {
        let declared = assets.names(&AssetType::of::<Declaration>()).into_iter();
        let components = declared.filter_map(|name| Some((name.clone(), assets.named(&name)?))).collect();
        let mut library = Library {
            components,
            behaviours,
            broken_scripts,
            tableless_scripts,
            fingerprint: fingerprint(assets),
            ..Library::empty(previous.native.clone(), previous.checks.clone())
        };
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
        self.dependencies.values().any(|dependencies| dependencies.behaviours.contains(name))
    }

    /// Whether all that a blueprint of `previous` was built from is as it was.
    fn still_has(&self, dependencies: &Dependencies, assets: &Assets, previous: &Library) -> bool {
        let address = |version: &Option<Arc<Version>>| version.as_ref().map(Arc::as_ptr);
        let same_scripts = match dependencies.diagnostics.is_empty() {
            true => {
                dependencies.behaviours.iter().all(|name| self.behaviours.get(name) == previous.behaviours.get(name))
            }
            false => (&self.behaviours, &self.tableless_scripts) == (&previous.behaviours, &previous.tableless_scripts),
        };
        same_scripts
            && (self.fingerprint, &self.broken_scripts) == (previous.fingerprint, &previous.broken_scripts)
            && dependencies
                .assets
                .iter()
                .all(|((_, name), (of, was))| address(&assets.version(of, name)) == address(was))
    }

    /// The first scene is checked against all of its assets, and so is any file from its first edit on. Doing that for
    /// the others would load all that the game has. `self` is the library before `assets`.
    fn may_skip_costly(&self, assets: &Assets, folder: &str, name: &str) -> bool {
        let source = format!("{folder}/{name}");
        let first = assets.stack().game().and_then(|game| source_of::<Scene>(assets, &game.manifest.start).ok());
        let is_edited = |old: &Dependencies| {
            let mut own = old.assets.iter().filter(|((_, other), (of, _))| of.folder == folder && other == name);
            own.any(|(_, (of, was))| {
                assets.version(of, name).map(|it| Arc::as_ptr(&it)) != was.as_ref().map(Arc::as_ptr)
            })
        };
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
        let (inputs, earlier) = (Inputs::new(assets), previous.blueprints.get(&format!("{folder}/{name}")));
        inputs.dependencies.borrow_mut().skips_costly = previous.may_skip_costly(assets, folder, name);
        let mut without: Vec<String> = Vec::new();
        let blueprint = loop {
            let mut diagnostics = Vec::new();
            let built = self.build_file(&inputs, folder, name, &without, &mut diagnostics).map(Arc::new);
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
            let dependencies = &mut *inputs.dependencies.borrow_mut();
            dependencies.tolerated.extend(old.into_iter().chain(new.into_iter().filter(|_| last_good.is_none())));
            dependencies.diagnostics.extend(diagnostics);
            match (last_good, culprit) {
                (Some(last_good), _) => break Some(last_good.clone()),
                (None, Some(pack)) => without.push(pack),
                (None, None) => break built.or_else(|| earlier.cloned()),
            }
        };
        (blueprint, Rc::new(inputs.dependencies.into_inner()))
    }

    fn build_file(
        &self,
        inputs: &Inputs,
        folder: &str,
        name: &str,
        without: &[String],
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Option<Blueprint> {
        let is_scene = folder == Scene::FOLDER;
        let document = match is_scene {
            true => inputs.named::<Scene>(name)?.0.clone(),
            false => inputs.named::<Prefab>(name)?.0.clone(),
        };
        let draft =
            Draft::of_file(&leaving_out(without, document)).map_err(|diagnostic| diagnostics.push(diagnostic)).ok()?;
        let root_name = if is_scene { "" } else { name.rsplit('/').next().unwrap_or(name) };
        self.build(inputs, draft, root_name, is_scene, without, diagnostics)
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
        let documents = RefCell::new(BTreeMap::new());
        let prefabs = |name: &str| {
            let source = source_of::<Prefab>(inputs.assets, name)?;
            let prefab =
                inputs.named::<Prefab>(name).ok_or_else(|| DataError::new(format!("\"{name}\" did not load")))?;
            let document =
                documents.borrow_mut().entry(source).or_insert_with(|| leaving_out(without, prefab.0.clone())).clone();
            Ok::<(String, Arc<Document>), DataError>((path_key(name), document))
        };
        draft.expand(&prefabs, diagnostics).map_err(|diagnostic| diagnostics.push(diagnostic)).ok()?;
        Some(Builder { library: self, inputs, is_scene, diagnostics }.build(&draft, name))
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

fn leaving_out(mods: &[String], document: Arc<Document>) -> Arc<Document> {
    if mods.is_empty() { document } else { Arc::new(document.without(mods)) }
}

/// Every blueprint depends on which files exist, on the folders that manifests name, and on the games' components.
fn fingerprint(assets: &Assets) -> u64 {
    let files = assets.stack().packs().iter().flat_map(|pack| pack.files.iter());
    let digest = files.fold(Digest(1), |digest, (path, file)| {
        let matters = path == "pack.toml" || path.starts_with("components/");
        digest.bytes(path.as_bytes()).word(if matters { file.hash() } else { 0 })
    });
    digest.0
}
