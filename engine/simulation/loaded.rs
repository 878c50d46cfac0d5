//! Loads one version of the packs: its assets, scripts and blueprints.

use std::cell::OnceCell;
use std::rc::Rc;

use super::Simulation;
use super::rules::Rules;
use crate::core::asset::Assets;
use crate::core::content::Library;
use crate::core::data::{Diagnostic, Digest};
use crate::core::pack::{CHOSEN_OPTIONS, File, Sources, Stack};
use crate::core::state::{Registry, State};
use crate::script::Code;

/// One version of the packs, ready to run. It never changes, so a snapshot keeps the one that it ran under.
pub struct LoadedPacks {
    pub registry: Rc<Registry>,
    pub sources: Sources,
    pub assets: Rc<Assets>,
    pub library: Rc<Library>,
    pub(crate) code: Rc<Code>,
    pub(crate) rules: Rules,
    pub(crate) with_tests: bool,
    as_written: OnceCell<Rc<LoadedPacks>>,
}

impl LoadedPacks {
    pub(super) fn nothing(empty: &State, with_tests: bool) -> LoadedPacks {
        let (registry, assets, library) = (empty.registry.clone(), empty.assets.clone(), empty.library.clone());
        let (sources, code, rules, as_written) = Default::default();
        LoadedPacks { registry, sources, assets, library, code, rules, with_tests, as_written }
    }

    pub fn stack(&self) -> &Stack {
        self.assets.stack()
    }

    /// The same without what rules have changed, and with the files that they have added. The editor shows this, so
    /// that no value which it writes back has been through a rule.
    pub(crate) fn as_written(self: &Rc<Self>) -> &Rc<LoadedPacks> {
        self.as_written_after(self)
    }

    fn as_written_after<'a>(self: &'a Rc<Self>, previous: &LoadedPacks) -> &'a Rc<LoadedPacks> {
        if self.rules.outcomes().all(|outcome| outcome.edits.iter().all(|edit| edit.is_added)) {
            return self;
        }
        self.as_written.get_or_init(|| {
            let stack = self.rules.patch(self.stack().unpatched(), |edit| edit.is_added);
            let assets = Rc::new(Assets::new(stack, &self.registry.assets, Some(&previous.assets)));
            let (library, (rules, as_written)) =
                (library_of(&assets, &self.code, &previous.library), Default::default());
            let (registry, sources, code) = (self.registry.clone(), self.sources.clone(), self.code.clone());
            Rc::new(LoadedPacks { registry, sources, assets, library, code, rules, with_tests: false, as_written })
        })
    }

    /// Differs if any file's [fingerprint](File::fingerprint) does that could change play, or the text that runs in
    /// place of one that does not load.
    pub(super) fn fingerprint(&self) -> u64 {
        let files = self.stack().packs().iter().flat_map(|pack| pack.files.iter());
        let in_play = files.filter(|(path, _)| !path.starts_with("tests/") && !path.ends_with(".replay"));
        let in_play = in_play.filter(|(path, _)| *path != CHOSEN_OPTIONS);
        let files = in_play
            .fold(Digest::default(), |digest, (path, file)| digest.bytes(path.as_bytes()).word(file.fingerprint()));
        let files = self.stack().patches().fold(files, |digest, it| digest.bytes(it.path.as_bytes()).word(it.hash()));
        let running =
            self.code.modules().map(|module| &module.script).filter(|script| !script.name.starts_with("test@"));
        running.fold(files, |digest, script| digest.word(script.hash)).0
    }

    /// The files, with the text that really runs in place of each script or rule that no longer loads.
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
        for outcome in self.rules.outcomes() {
            let good = self.stack().pack(&outcome.pack).zip(outcome.good_text.clone());
            good.into_iter().for_each(|(pack, text)| sources.put(&pack.place, text));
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
        let (registry, with_tests) = (previous.registry.clone(), previous.with_tests);
        let (rules, scripts) = self.run_rules(&stack, previous);
        let assets = Rc::new(Assets::new(rules.patch(stack, |_| true), &registry.assets, Some(&previous.assets)));
        diagnostics.into_iter().chain(rules.errors()).for_each(|diagnostic| assets.report(diagnostic));
        let code = match scripts.filter(|(code, _)| code.has_read_as(&assets)) {
            Some((code, printed)) => {
                self.scripts.print(&printed);
                code
            }
            None => self.scripts.load(&assets, previous.code.clone(), with_tests),
        };
        let library = library_of(&assets, &code, &previous.library);
        code.diagnostics(|name| library.attaches(name)).for_each(|diagnostic| assets.report(diagnostic));
        assets.check_folders(&previous.assets);
        let as_written = OnceCell::new();
        let loaded = Rc::new(LoadedPacks { registry, sources, assets, library, code, rules, with_tests, as_written });
        previous.as_written.get().inspect(|earlier| _ = loaded.as_written_after(earlier));
        loaded
    }
}

fn library_of(assets: &Assets, code: &Code, previous: &Library) -> Rc<Library> {
    let library = Library::new(assets, code.behaviours(), code.broken.clone(), code.tableless(), previous);
    Rc::new(library.with_blueprints(assets, previous))
}
