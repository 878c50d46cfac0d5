//! Loads one version of the packs: its assets, scripts and blueprints.

use std::rc::Rc;

use super::Simulation;
use crate::core::asset::Assets;
use crate::core::content::Library;
use crate::core::data::{Diagnostic, Digest};
use crate::core::pack::{File, Sources, Stack};
use crate::core::state::{Registry, State};
use crate::script::Code;

/// One version of the packs, ready to run. It never changes, so a snapshot keeps the one that it ran under.
pub struct LoadedPacks {
    pub registry: Rc<Registry>,
    pub sources: Sources,
    pub assets: Rc<Assets>,
    pub library: Rc<Library>,
    pub(crate) code: Rc<Code>,
    pub(crate) with_tests: bool,
}

impl LoadedPacks {
    pub(super) fn nothing(empty: &State, with_tests: bool) -> LoadedPacks {
        let (registry, assets, library) = (empty.registry.clone(), empty.assets.clone(), empty.library.clone());
        LoadedPacks { registry, sources: Sources::default(), assets, library, code: Rc::default(), with_tests }
    }

    pub fn stack(&self) -> &Stack {
        self.assets.stack()
    }

    /// Differs if any file's [fingerprint](File::fingerprint) does that could change play, or the text that runs in
    /// place of one that does not load.
    pub(super) fn fingerprint(&self) -> u64 {
        let files = self.stack().packs().iter().flat_map(|pack| pack.files.iter());
        let in_play = files.filter(|(path, _)| !path.starts_with("tests/") && !path.ends_with(".replay"));
        let files = in_play
            .fold(Digest::default(), |digest, (path, file)| digest.bytes(path.as_bytes()).word(file.fingerprint()));
        let running =
            self.code.modules().map(|module| &module.script).filter(|script| !script.name.starts_with("test@"));
        running.fold(files, |digest, script| digest.word(script.hash)).0
    }

    /// The files, with the text that really runs in place of each script that no longer loads.
    pub(crate) fn running_sources(&self) -> Sources {
        let mut sources = self.sources.clone();
        for script in self.code.modules().map(|module| &module.script) {
            let Some(pack) = self.stack().pack(&script.pack) else { continue };
            // The file may have gone from one extension to the other since.
            let path = crate::core::pack::path_key(&script.file);
            let stem = path.trim_end_matches('u');
            let file = pack.files.get(stem).or(pack.files.get(&format!("{stem}u")));
            if let Some(file) = file.filter(|file| file.hash() != script.hash) {
                sources.put(&pack.place, File::new(&file.path, script.text.as_bytes()));
            }
        }
        sources
    }
}

impl Simulation {
    /// Loads another version of the packs for a [`Step::Reload`](super::Step::Reload), and changes nothing yet.
    /// Whatever does not load is taken from `previous`. `diagnostics` are those of reading the files.
    pub fn load(
        &self,
        mut sources: Sources,
        mut diagnostics: Vec<Diagnostic>,
        previous: &LoadedPacks,
    ) -> Rc<LoadedPacks> {
        sources.share_with(&previous.sources);
        let stack = Stack::new(&sources, Some(previous.stack()), &mut diagnostics);
        let registry = previous.registry.clone();
        let assets = Rc::new(Assets::new(stack, &registry.assets, Some(&previous.assets)));
        diagnostics.into_iter().for_each(|diagnostic| assets.report(diagnostic));
        let code = self.scripts.load(&assets, previous.code.clone(), previous.with_tests);
        let library =
            Rc::new(Library::new(&assets, code.behaviours(), code.broken.clone(), code.tableless(), &previous.library));
        code.diagnostics(|name| library.attaches(name)).for_each(|diagnostic| assets.report(diagnostic));
        assets.check_folders(&previous.assets);
        Rc::new(LoadedPacks { registry, sources, assets, library, code, with_tests: previous.with_tests })
    }
}
