use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::Arc;

use super::blueprint::Builder;
use super::draft::Draft;
use super::{Behaviour, Blueprint, Prefab, Scene};
use crate::asset::{Asset, AssetType, Assets};
use crate::data::{Digest, Invalid, Problem, Value};
use crate::pack::{Document, Sources};
use crate::registry::Registry;
use crate::world::{Access, Declaration};

/// All that entities can be made of: components, behaviours, prefabs and scenes.
#[derive(Clone, Default)]
pub struct Library {
    pub components: BTreeMap<String, Arc<Declaration>>,
    pub behaviours: BTreeMap<String, Behaviour>,
    /// Scripts that exist and have never loaded.
    pub(super) broken_scripts: BTreeSet<String>,
    /// By "scenes/NAME" or "prefabs/NAME".
    pub(crate) blueprints: BTreeMap<String, Arc<Blueprint>>,
    /// Of the files that blueprints depend on.
    fingerprint: u64,
    problems: Vec<Problem>,
    /// The messages of the faults that the blueprints here were built in spite of.
    tolerated: BTreeSet<String>,
}

impl Library {
    /// A scene or prefab with a fault keeps its blueprint from `previous`. With none there, it does without the mod
    /// at fault, or failing that without the keys at fault.
    pub(crate) fn new(
        assets: &Assets,
        behaviours: BTreeMap<String, Behaviour>,
        broken_scripts: BTreeSet<String>,
        previous: &Library,
    ) -> Library {
        let declared = assets.names(&AssetType::of::<Declaration>()).into_iter();
        let components = declared.filter_map(|name| Some((name.clone(), assets.named(&name)?))).collect();
        let mut library =
            Library { components, behaviours, broken_scripts, fingerprint: fingerprint(assets), ..Library::default() };
        if (library.fingerprint, &library.behaviours, &library.broken_scripts)
            == (previous.fingerprint, &previous.behaviours, &previous.broken_scripts)
        {
            library = previous.clone();
        } else {
            for of in [AssetType::of::<Prefab>(), AssetType::of::<Scene>()] {
                assets.names(&of).iter().for_each(|name| library.add(assets, of.folder, name, previous));
            }
        }
        library.problems.iter().for_each(|problem| assets.report(problem.clone()));
        library
    }

    fn add(&mut self, assets: &Assets, folder: &str, name: &str, previous: &Library) {
        let source = format!("{folder}/{name}");
        let mut without: Vec<String> = Vec::new();
        let blueprint = loop {
            let mut problems = Vec::new();
            let built = self.build_file(assets, folder, name, &without, &mut problems).map(Arc::new);
            let is_mod = |pack: &String| {
                assets.stack().pack(pack).is_some_and(|it| ![Sources::GAME, Sources::STANDARD].contains(&&*it.place))
            };
            let packs = problems.iter().filter_map(|problem| Some(problem.location.as_ref()?.pack.clone()));
            let culprit = packs.filter(is_mod).find(|pack| !without.contains(pack));
            // A fault that was there from the start must not hold back later edits to the rest of the file.
            let (old, new): (Vec<_>, Vec<_>) =
                problems.iter().map(|it| it.message.clone()).partition(|it| previous.tolerated.contains(it));
            let last_good = previous.blueprints.get(&source).filter(|_| !new.is_empty());
            self.tolerated.extend(old.into_iter().chain(new.into_iter().filter(|_| last_good.is_none())));
            self.problems.extend(problems);
            match (last_good, culprit) {
                (Some(last_good), _) => break Some(last_good.clone()),
                (None, Some(pack)) => without.push(pack),
                (None, None) => break built.or_else(|| previous.blueprints.get(&source).cloned()),
            }
        };
        self.blueprints.extend(blueprint.map(|blueprint| (source, blueprint)));
    }

    fn build_file(
        &self,
        assets: &Assets,
        folder: &str,
        name: &str,
        without: &[String],
        problems: &mut Vec<Problem>,
    ) -> Option<Blueprint> {
        let is_scene = folder == Scene::FOLDER;
        let document = match is_scene {
            true => assets.named::<Scene>(name)?.0.without(without),
            false => assets.named::<Prefab>(name)?.0.without(without),
        };
        let draft = Draft::of_file(&Rc::new(document)).map_err(|problem| problems.push(problem)).ok()?;
        let root_name = if is_scene { "" } else { name.rsplit('/').next().unwrap_or(name) };
        self.build(assets, draft, root_name, is_scene, without, problems)
    }

    fn build(
        &self,
        assets: &Assets,
        mut draft: Draft,
        name: &str,
        is_scene: bool,
        without: &[String],
        problems: &mut Vec<Problem>,
    ) -> Option<Blueprint> {
        let documents = RefCell::new(BTreeMap::new());
        let prefabs = |name: &str| {
            let source = source_of::<Prefab>(assets, name)?;
            let prefab =
                assets.named::<Prefab>(name).ok_or_else(|| Invalid::new(format!("\"{name}\" did not load")))?;
            let document =
                documents.borrow_mut().entry(source).or_insert_with(|| Rc::new(prefab.0.without(without))).clone();
            Ok::<(String, Rc<Document>), Invalid>((name.to_lowercase(), document))
        };
        draft.expand(&prefabs, problems).map_err(|problem| problems.push(problem)).ok()?;
        Some(Builder { library: self, assets, is_scene, problems }.build(&draft, name))
    }

    /// The blueprint of a table that a script gave, in which nothing may be at fault.
    pub(super) fn build_table(&self, assets: &Assets, table: &Value, name: &str) -> Result<Blueprint, Invalid> {
        let mut problems = Vec::new();
        let draft = Draft::of_table(table).map_err(|problem| problems.push(problem));
        let built = draft.ok().and_then(|draft| self.build(assets, draft, name, false, &[], &mut problems));
        match problems.into_iter().next() {
            Some(problem) => Err(Invalid::new(problem.message)),
            None => Ok(built.unwrap_or_default()),
        }
    }

    /// The blueprint of a scene or prefab, and its key in [`Library::blueprints`].
    pub(crate) fn blueprint<T: Asset>(&self, assets: &Assets, name: &str) -> Result<(String, Arc<Blueprint>), Invalid> {
        let plain = format!("{}/{name}", T::FOLDER);
        let source = if self.blueprints.contains_key(&plain) { plain } else { source_of::<T>(assets, name)? };
        let blueprint = self.blueprints.get(&source).cloned();
        Ok((source, blueprint.ok_or_else(|| Invalid::new(format!("the {} \"{name}\" did not load", T::KIND)))?))
    }

    /// A component by name. A game's own comes before the engine's, so that a later engine breaks no game.
    pub fn component(&self, name: &str) -> Option<&dyn Access> {
        match self.components.get(name) {
            Some(declared) => Some(&**declared),
            None => Registry::get().component(name).map(|component| &**component),
        }
    }

    /// As [`Library::component`], if it can stand on the scene, or else on an entity.
    pub(crate) fn component_for(&self, name: &str, on_scene: bool) -> Option<&dyn Access> {
        self.component(name).filter(|_| self.component_names(on_scene).any(|known| known == name))
    }

    pub(crate) fn component_names(&self, on_scene: bool) -> impl Iterator<Item = &str> {
        let native = Registry::get().components.iter().filter(move |component| component.of_scene == on_scene);
        native.map(|component| component.name).chain(self.components.keys().map(String::as_str))
    }
}

fn source_of<T: Asset>(assets: &Assets, name: &str) -> Result<String, Invalid> {
    assets.find(&AssetType::of::<T>(), name).map(|path| path.trim_end_matches(".toml").to_owned())
}

/// Blueprints depend on the text of TOML files, and on which other files exist.
fn fingerprint(assets: &Assets) -> u64 {
    let files = assets.stack().packs().iter().flat_map(|pack| pack.files.iter());
    let digest = files.fold(Digest(1), |digest, (path, file)| {
        digest.bytes(path.as_bytes()).word(if path.ends_with(".toml") { file.hash } else { 0 })
    });
    digest.0
}
