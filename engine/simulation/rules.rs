//! The data stage: runs each pack's rule over the files, as the rules before it have left them.
//!
//! A rule always starts from the files, so no value is changed twice. Its result is a set of patches, which reach play
//! as any edit does. It runs again only when something that it read has changed.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::{LoadedPacks, Simulation};
use crate::core::asset::{Asset, Assets};
use crate::core::content::{Catalog, Library, Prefab, RuleEdit};
use crate::core::data::{Diagnostic, Digest};
use crate::core::pack::{CHOSEN_OPTIONS, File, Found, Stack};
use crate::script::{Code, RuleRun};

/// What the rules made of one version of the packs.
#[derive(Clone, Default)]
pub(crate) struct Rules {
    /// The files as they are written. `None` if no pack has a rule.
    plain: Option<Rc<Assets>>,
    /// In load order.
    applied: Vec<Applied>,
}

#[derive(Clone)]
struct Applied {
    /// The scripts, with the data files that the rules before have left.
    code: Rc<Code>,
    outcome: Rc<Outcome>,
    /// The files as it has left them.
    after: Rc<Assets>,
}

/// What came of running one rule.
pub(crate) struct Outcome {
    pub pack: String,
    /// If it has failed, these are its last good ones.
    pub edits: Vec<Rc<RuleEdit>>,
    /// The text that made the edits.
    pub good_text: Option<File>,
    errors: Vec<Diagnostic>,
    paths: BTreeSet<String>,
    options: BTreeSet<String>,
    /// Of all that it read.
    digest: u64,
    catalog: Rc<Catalog>,
}

impl Rules {
    pub(crate) fn outcomes(&self) -> impl Iterator<Item = &Outcome> {
        self.applied.iter().map(|applied| &*applied.outcome)
    }

    pub(crate) fn read_option(&self, name: &str) -> bool {
        self.outcomes().any(|outcome| outcome.options.contains(name))
    }

    pub(super) fn errors(&self) -> impl Iterator<Item = Diagnostic> {
        self.outcomes().flat_map(|outcome| outcome.errors.iter().cloned())
    }

    /// A stack with the patches of those edits that pass a test.
    pub(super) fn patch(&self, stack: Stack, is_kept: impl Fn(&RuleEdit) -> bool) -> Stack {
        let edits = self.outcomes().flat_map(|outcome| &outcome.edits).filter(|edit| is_kept(edit));
        let patches = Vec::from_iter(edits.map(|edit| edit.patch.clone()));
        if patches.is_empty() { stack } else { stack.patched(&patches) }
    }
}

impl Simulation {
    /// Also gives the scripts, with what they printed, if they had to load for the sake of their defaults.
    pub(super) fn run_rules(&self, stack: &Stack, previous: &LoadedPacks) -> (Rules, Option<(Rc<Code>, String)>) {
        let (earlier, mut loaded) = (&previous.rules, None);
        if stack.packs().iter().all(|pack| pack.rule().is_none()) {
            return (Rules::default(), None);
        } else if earlier.plain.as_ref().is_some_and(|plain| plain.stack().differs_only_in(stack, &["scenes/"])) {
            return (earlier.clone(), None);
        }
        let mut assets = Rc::new(Assets::new(stack.clone(), &previous.registry.assets, earlier.plain.as_deref()));
        let mut rules = Rules { plain: Some(assets.clone()), applied: Vec::new() };
        for rule in stack.packs().iter().filter_map(|pack| pack.rule()) {
            let last = earlier.applied.iter().find(|applied| applied.outcome.pack == rule.pack);
            let code = match rules.applied.last().filter(|before| before.code.has_read_as(&assets)) {
                Some(before) => before.code.clone(),
                None => {
                    let old = last.map_or(&previous.code, |last| &last.code);
                    let load = || self.scripts.load(&assets, old.clone(), previous.with_tests);
                    let (code, printed) = self.scripts.holding_output(load);
                    loaded = (!Rc::ptr_eq(&code, old)).then(|| (code.clone(), printed));
                    code
                }
            };
            let applied = self.apply_rule(rule, &assets, code, last, previous);
            assets = applied.after.clone();
            rules.applied.push(applied);
        }
        (rules, loaded)
    }

    fn apply_rule(
        &self,
        rule: Found,
        assets: &Rc<Assets>,
        code: Rc<Code>,
        last: Option<&Applied>,
        previous: &LoadedPacks,
    ) -> Applied {
        let registry = &previous.registry;
        let patched = |edits: &[Rc<RuleEdit>]| {
            let stack = assets.stack().patched(&Vec::from_iter(edits.iter().map(|edit| edit.patch.clone())));
            Rc::new(Assets::new(stack, &registry.assets, Some(last.map_or(assets, |last| &last.after))))
        };
        let last = last.map(|last| &last.outcome);
        if let Some(same) = last.filter(|it| it.digest == digest(rule, assets.stack(), &code, &it.paths, &it.options)) {
            return Applied { code, outcome: same.clone(), after: patched(&same.edits) };
        }
        let library = Library::new(assets, code.behaviours(), code.broken.clone(), code.tableless(), &previous.library);
        let catalog = Catalog::new(assets.clone(), library, self.scripts.defaults(&code), last.map(|it| &*it.catalog));
        let catalog = Rc::new(catalog);
        let RuleRun { mut paths, options, edits, mut errors, printed } = self.rules.run(registry, rule, &catalog);
        self.scripts.print(&printed);

        let (mut edits, mut good_text) = (Vec::from_iter(edits.into_iter().map(Rc::new)), Some(rule.file.clone()));
        let (mut after, last_edits) = (patched(&edits), last.map_or(&[][..], |last| &last.edits));
        let known = BTreeSet::from_iter(last_edits.iter().map(|edit| (&edit.patch.path, edit.patch.hash())));
        let new_edits = edits.iter().filter(|edit| !known.contains(&(&edit.patch.path, edit.patch.hash())));
        let faults = new_edits.flat_map(|edit| catalog.new_errors(&after, edit).into_iter().map(move |it| (edit, it)));
        // A prefab also has the errors of those inside it, and the edit that an error names most fully is its cause.
        let worst = faults.map(|(edit, error)| (edit.keys_at_fault(&error), edit, error));
        if let Some(((_, keys), edit, error)) = worst.min_by_key(|((named, _), ..)| std::cmp::Reverse(*named)) {
            let line = self.rules.line_of(registry, rule, &catalog, (edit.of.kind, &edit.name, &keys));
            errors
                .push(Diagnostic::error(format!("in {}, {}", edit.patch.path, error.message)).at(rule.location(line)));
            // An asset that it named may be the one to be fixed.
            paths.insert(String::new());
        }
        if !errors.is_empty() {
            let has_file =
                |edit: &&Rc<RuleEdit>| edit.is_added != assets.stack().layers(&edit.patch.path).next().is_some();
            (edits, good_text) =
                (last_edits.iter().filter(has_file).cloned().collect(), last.and_then(|it| it.good_text.clone()));
            after = patched(&edits);
            if edits.iter().any(|edit| !catalog.new_errors(&after, edit).is_empty()) {
                (edits, good_text, after) = (Vec::new(), None, patched(&[]));
            }
        }
        let (pack, digest) = (rule.pack.to_owned(), digest(rule, assets.stack(), &code, &paths, &options));
        let outcome = Outcome { pack, edits, good_text, errors, paths, options, digest, catalog };
        Applied { code, outcome: Rc::new(outcome), after }
    }
}

/// Of which files there are, and of what those say that a rule has read. Each of `paths` stands for all that start so.
fn digest(rule: Found, stack: &Stack, code: &Code, paths: &BTreeSet<String>, options: &BTreeSet<String>) -> u64 {
    let mut digest = Digest(rule.file.hash());
    let mut folders = Vec::from_iter(paths.iter().map(String::as_str).filter(|it| it.is_empty() || it.ends_with('/')));
    if paths.contains(&format!("{}/", Prefab::FOLDER)) {
        folders.push("components/");
        digest = digest.bytes(format!("{:?}", code.broken).as_bytes());
        for (name, behaviour) in code.behaviours() {
            let fields = behaviour.fields.iter();
            digest =
                fields.fold(digest.bytes(name.as_bytes()), |it, (key, value)| it.bytes(key.as_bytes()).value(value));
        }
    }
    let chosen = stack.chosen_options();
    digest = options.iter().fold(digest, |digest, name| chosen.get(name).map_or(digest.word(0), |it| digest.value(it)));
    let is_read = |path: &str| {
        let is_option = path == "options.toml" && !options.is_empty();
        path == "pack.toml" || is_option || paths.contains(path) || folders.iter().any(|it| path.starts_with(it))
    };
    let files = stack.packs().iter().flat_map(|pack| pack.files.iter().map(|(path, file)| (path.as_str(), file)));
    let files = files.chain(stack.patches().map(|patch| (patch.path.as_str(), patch)));
    let sum = |path: &str, file: &File| if paths.contains(path) { file.hash() } else { file.fingerprint() };
    let add = |digest: Digest, (path, file): (&str, &File)| {
        digest.bytes(path.as_bytes()).word(if is_read(path) { sum(path, file) } else { 0 })
    };
    files.filter(|(path, _)| *path != CHOSEN_OPTIONS).fold(digest, add).0
}
