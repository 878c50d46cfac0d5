//! The assets that a game has asked for, and the diagnostics from loading them.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::decoder::{Decoder, Entry, Failure, Key};
use super::finder::Finder;
use super::{Asset, AssetType, Batch, Named, Ref, Shared, Version};
use crate::core::data::{DataError, Diagnostic, Kind, Value};
use crate::core::lock;
use crate::core::pack::Stack;

/// How many different diagnostics are kept.
const MAX_DIAGNOSTICS: usize = 1000;
/// How many bytes of a diagnostic's message are kept, since a script can throw any text.
const MAX_MESSAGE: usize = 16 << 10;
/// For how many sweeps the assets of a scene stay in memory before anything has asked for them.
const READ_AHEAD_SWEEPS: u32 = 30;

type ByName = FxHashMap<String, Option<Arc<Version>>>;

/// The assets of one [`Stack`], and the diagnostics from loading them.
#[derive(Default)]
pub struct Assets {
    pub(super) decoder: Arc<Decoder>,
    /// Is shared with the assets before a reload that changed nothing but scenes and prefabs.
    pub(crate) edition: Rc<()>,
    /// Other threads may have decoded more. Only these are passed on as last good versions, so that no game depends
    /// on how far those threads have got.
    pub(super) adopted: RefCell<FxHashMap<Key, Arc<Entry>>>,
    /// By kind, then by the name as written, so that asking again allocates nothing.
    named: RefCell<FxHashMap<&'static str, ByName>>,
    /// The bytes that have gone into checking assets before their use, and whether there was room for each.
    pub(super) checked: RefCell<(u64, FxHashMap<Key, bool>)>,
    /// Each with the sweeps that it has left.
    ahead: RefCell<Vec<(Batch, u32)>>,
    time_loading: Cell<Duration>,
    diagnostics: RefCell<IndexSet<Diagnostic>>,
}

impl Assets {
    #[doc(hidden)]
    pub fn new(stack: Stack, types: &[AssetType], previous: Option<&Assets>) -> Assets {
        previous.inspect(|previous| previous.keep_versions_edited_in(&stack));
        let alike = previous.filter(|previous| previous.stack().differs_only_in(&stack, &["scenes/", "prefabs/"]));
        let edition = alike.map(|previous| previous.edition.clone()).unwrap_or_default();
        let memory = previous.map(|previous| previous.decoder.memory.clone()).unwrap_or_default();
        let inherited = previous.map(Assets::reusable_entries).unwrap_or_default();
        let decoder = Decoder::new(Finder::new(stack, types.into()), memory, inherited);
        let ahead = previous.map(|previous| previous.ahead.take()).unwrap_or_default();
        Assets { decoder: Arc::new(decoder), edition, ahead: ahead.into(), ..Assets::default() }
    }

    /// An asset whose file is gone is passed on only for as long as something asks for it.
    fn reusable_entries(&self) -> FxHashMap<Key, Arc<Entry>> {
        let mut entries = self.decoder.inherited.clone();
        entries.retain(|(_, path), _| self.stack().layers(path).next().is_some());
        entries.extend(self.adopted.borrow().clone());
        entries
    }

    pub(crate) fn types(&self) -> &[AssetType] {
        &self.decoder.finder.types
    }

    #[doc(hidden)]
    pub fn stack(&self) -> &Stack {
        &self.decoder.finder.stack
    }

    /// The asset, or its last good version. With neither, an error is reported and this gives `None`. It waits for the
    /// file to be read and decoded, unless the asset is in memory.
    pub fn get<T: Asset>(&self, name: &Ref<T>) -> Option<Arc<T>> {
        self.shared(&AssetType::of::<T>(), name.name(), Some(&name.name))?.downcast().ok()
    }

    /// As [`Assets::get`], for a name that is not held as a [`Ref`].
    pub fn named<T: Asset>(&self, name: &str) -> Option<Arc<T>> {
        self.load(&AssetType::of::<T>(), name)?.downcast().ok()
    }

    pub(crate) fn load(&self, of: &AssetType, name: &str) -> Option<Shared> {
        self.shared(of, name, None)
    }

    fn shared(&self, of: &AssetType, name: &str, holder: Option<&Arc<str>>) -> Option<Shared> {
        let (memory, version) = (&self.decoder.memory, self.version_by_name(of, name)?);
        version.touch(memory, holder);
        let decode_again = || self.timed(|| version.asset(memory)).map_err(|diagnostic| self.report(diagnostic)).ok();
        let asset = version.asset_at_hand().or_else(decode_again);
        memory.trim_if_due();
        asset
    }

    fn version_by_name(&self, of: &AssetType, name: &str) -> Option<Arc<Version>> {
        let known = self.named.borrow().get(of.kind).and_then(|names| names.get(name).cloned());
        known.unwrap_or_else(|| {
            let version = self.timed(|| self.find_version(of, name));
            self.named.borrow_mut().entry(of.kind).or_default().insert(name.to_owned(), version.clone());
            version
        })
    }

    /// Loads an asset if it never was, and reports what is wrong with it. The result is the same `Arc` until its files
    /// change, and does not keep the asset in memory.
    pub(crate) fn version(&self, of: &AssetType, name: &str) -> Option<Arc<Version>> {
        let version = self.find_version(of, name);
        self.decoder.memory.trim_if_due();
        version
    }

    fn find_version(&self, of: &AssetType, name: &str) -> Option<Arc<Version>> {
        let error = match self.find(of, name).and_then(|path| self.entry(of, &path)) {
            Ok(entry) => {
                self.decoder.ambiguities(of, name, &entry).into_iter().for_each(|warning| self.report(warning));
                return entry.version.clone();
            }
            Err(error) => error,
        };
        let last_good_entry = self.last_good_entry(of, name);
        // Play may have spread a mod's assets anywhere, and taking it out is no mistake.
        let diagnostic = match last_good_entry.as_ref().filter(|entry| self.stack().pack(&entry.pack).is_none()) {
            Some(gone) => {
                Diagnostic::warning(format!("the {} \"{name}\" is in use, but its mod {} has gone", of.kind, gone.pack))
            }
            None => Diagnostic::error(error),
        };
        // The file that gives this name may have been blamed already, with its line.
        if !self.diagnostics.borrow().iter().any(|reported| reported.message.ends_with(&diagnostic.message)) {
            self.report(diagnostic);
        }
        last_good_entry?.version.clone()
    }

    /// The last good version of an asset whose file is gone.
    fn last_good_entry(&self, of: &AssetType, name: &str) -> Option<Arc<Entry>> {
        let mut keys = self.decoder.finder.candidates(of, name).ok()?.into_iter().map(|path| (of.kind, path));
        let (key, entry) = keys.find_map(|key| self.decoder.inherited.get_key_value(&key))?;
        Some(self.adopted.borrow_mut().entry(key.clone()).or_insert_with(|| entry.clone()).clone())
    }

    pub(super) fn entry(&self, of: &AssetType, path: &str) -> Result<Arc<Entry>, DataError> {
        match self.decoder.entry(of, path, u64::MAX) {
            Ok(entry) => {
                self.adopt(&entry);
                Ok(entry)
            }
            Err(Failure::Error(error)) => Err(error),
            Err(Failure::TooCostly) => unreachable!("no cost is over this limit"),
        }
    }

    /// Takes in an asset and its parts, and reports what is wrong with them.
    pub(super) fn adopt(&self, entry: &Arc<Entry>) {
        if !self.adopted.borrow().contains_key(&entry.key) {
            self.adopted.borrow_mut().insert(entry.key.clone(), entry.clone());
            entry.parts.entries.values().for_each(|part| self.adopt(part));
            entry.parts.warnings.iter().chain(&entry.diagnostics).for_each(|it| self.report(it.clone()));
        }
    }

    fn timed<R>(&self, load: impl FnOnce() -> R) -> R {
        let (start, result) = (Instant::now(), load());
        self.time_loading.set(self.time_loading.get() + start.elapsed());
        result
    }

    /// How long the game has waited for assets since the last call.
    pub(crate) fn take_time_loading(&self) -> Duration {
        self.time_loading.take()
    }

    /// About the bytes that decoded assets take, of those types that are dropped when unused.
    pub fn bytes_in_memory(&self) -> u64 {
        self.decoder.memory.bytes()
    }

    /// Drops the assets that have gone unused since the last call, but for a few of the latest.
    pub(crate) fn sweep(&self) {
        self.ahead.borrow_mut().retain_mut(|(_, sweeps)| {
            *sweeps -= 1;
            *sweeps > 0
        });
        self.decoder.memory.sweep();
    }

    /// From here on, what only the last scene asked for is unused.
    pub(crate) fn begin_scene(&self) {
        self.ahead.take();
        self.decoder.memory.begin_scene();
    }

    /// Makes [`Assets::read_ahead`] work, for these assets and those of every reload.
    pub(crate) fn enable_read_ahead(&self) {
        self.decoder.memory.reads_ahead.store(!crate::core::IS_WEB, Relaxed);
    }

    /// Begins to decode, on other threads, assets that will soon be asked for.
    pub(crate) fn read_ahead(&self, list: impl FnOnce() -> Vec<Named>) {
        if self.decoder.memory.reads_ahead.load(Relaxed) {
            self.ahead.borrow_mut().push((Batch::start(self, list(), u64::MAX), READ_AHEAD_SWEEPS));
        }
    }

    /// The name of every asset of a type, in order.
    #[doc(hidden)]
    pub fn names(&self, of: &AssetType) -> Vec<String> {
        self.decoder.finder.names(of)
    }

    /// The lower-case path of the file that `name` stands for.
    #[doc(hidden)]
    pub fn find(&self, of: &AssetType, name: &str) -> Result<String, DataError> {
        self.decoder.finder.find(of, name)
    }

    pub(crate) fn has(&self, of: &AssetType, name: &str) -> bool {
        matches!(self.decoder.finder.first_file(of, name), Ok(Some(_)))
    }

    /// Warns of each name that fits several files, as using it would: those that have been looked up so far, and
    /// those among `texts`, which may name an asset of any kind or none.
    pub(crate) fn check_ambiguous_names<'a>(&self, texts: impl Iterator<Item = &'a str>) {
        let (finder, mut texts) = (&self.decoder.finder, IndexSet::<&str>::from_iter(texts));
        lock(&finder.ambiguous).iter().for_each(|(_, name)| _ = texts.swap_remove(name.as_str()));
        for of in self.types().iter().filter(|of| of.extensions.len() > 1) {
            texts.iter().for_each(|text| _ = finder.first_file(of, text));
        }
        let ambiguous = std::mem::take(&mut *lock(&finder.ambiguous));
        for (kind, name) in ambiguous {
            _ = self.asset_type(kind).map(|of| self.version(&of, &name));
        }
    }

    /// Every path that loading the asset at `path` looked at, whether or not a file is there.
    pub(crate) fn inputs(&self, of: &AssetType, path: &str) -> Vec<String> {
        let entry = self.entry(of, path);
        entry.iter().flat_map(|entry| &entry.inputs).map(|(path, _)| path.clone()).collect()
    }

    /// The errors of loading the asset at `path`.
    pub(crate) fn errors_of(&self, of: &AssetType, path: &str) -> Vec<Diagnostic> {
        let entry = self.entry(of, path);
        entry.iter().flat_map(|entry| &entry.diagnostics).filter(|it| it.is_error()).cloned().collect()
    }

    /// Checks a value that an author wrote: the assets it names must exist.
    pub fn inspect(&self, kind: &Kind, value: &mut Value) -> Result<(), DataError> {
        kind.inspect(value, &mut |kind, value| self.check_name(kind, value))
    }

    pub(crate) fn check_name(&self, kind: &Kind, value: &Value) -> Result<(), DataError> {
        let (Kind::Asset(kind), Some(name)) = (kind, value.as_text()) else { return Ok(()) };
        if self.named.borrow().get(kind).and_then(|names| names.get(name)).is_some_and(Option::is_some) {
            return Ok(());
        }
        self.find(&self.asset_type(kind)?, name).map(drop)
    }

    /// Reports a diagnostic. It lasts until the next reload; reporting it again meanwhile does nothing.
    pub fn report(&self, mut diagnostic: Diagnostic) {
        crate::core::data::shorten(&mut diagnostic.message, MAX_MESSAGE);
        let mut diagnostics = self.diagnostics.borrow_mut();
        if diagnostics.len() < MAX_DIAGNOSTICS {
            diagnostics.insert(diagnostic);
        }
    }

    /// Whether a diagnostic with this cause has been reported at a place in a file.
    pub(crate) fn has_blamed(&self, cause: &str) -> bool {
        self.diagnostics
            .borrow()
            .iter()
            .any(|reported| reported.location.is_some() && reported.message.ends_with(cause))
    }

    pub(crate) fn count_diagnostics(&self) -> usize {
        self.diagnostics.borrow().len()
    }

    /// Takes back the errors of scripts that came after the first `kept` diagnostics, from ticks that may not stand.
    pub(crate) fn withdraw_script_errors(&self, kept: usize) -> Vec<Diagnostic> {
        let mut all = self.diagnostics.borrow_mut();
        let (errors, others): (Vec<_>, Vec<_>) = all.drain(kept..).partition(|it| !it.stack.is_empty());
        all.extend(others);
        errors
    }

    /// The diagnostics reported so far, after the first `seen` of them.
    pub fn diagnostics(&self, seen: usize) -> Vec<Diagnostic> {
        self.diagnostics.borrow().iter().skip(seen).cloned().collect()
    }

    pub(crate) fn asset_type(&self, kind: &str) -> Result<AssetType, DataError> {
        self.decoder.finder.asset_type(kind)
    }
}
