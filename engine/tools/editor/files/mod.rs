//! The packs' files with the unsaved edits laid over them. An edit is a file's new text and undo is its earlier text,
//! so there is no second model of a scene that could come to differ from what is saved.

mod excerpt;
mod layers;
mod outline;
pub(crate) mod picture;
pub(crate) mod rows;
mod saving;
pub(crate) mod spelling;
mod text;
mod undo;

use std::cell::RefCell;
use std::collections::{BTreeMap, VecDeque};
use std::path::PathBuf;
use std::rc::Rc;

pub(crate) use excerpt::Focus;
pub(crate) use layers::{Layered, at, changed_file, new_file, put, value_of};
pub(crate) use outline::{Path, join};
pub(crate) use saving::ConflictChoice;

use crate::app::game::Game;
use crate::core::data::{Diagnostic, Value};
use crate::core::pack::{Disk, File, SceneText, Sources, Watch};
use undo::Step;

const MAX_UNDO: usize = 200;
/// A stroke on a picture keeps nearly all of its file, so fewer of those may fit.
const MAX_UNDO_BYTES: usize = 512 << 20;

/// Why an edit was not made, for the person who tried it.
pub(crate) type EditError = String;

/// A pack's place, and a lower-case path in it.
type Key = (String, String);

/// Files as they were before a step. `None` where there was none.
type Versions = BTreeMap<Key, Option<File>>;

pub(crate) struct Files {
    /// The pack that edits go to.
    pub place: String,
    /// Counts changes to any file.
    pub revision: u64,
    /// The packs' places in load order.
    order: Vec<String>,
    disk: Disk,
    watch: Option<Watch>,
    /// As last seen on disk, with the diagnostics from reading them.
    saved: Sources,
    diagnostics: Vec<Diagnostic>,
    /// With the edits.
    current: Sources,
    /// Each file that has unsaved edits, as it was before the first of them.
    bases: Versions,
    /// The step that is still being made, as while a slider is held.
    open: Versions,
    undo: VecDeque<Step>,
    redo: Vec<Step>,
    /// Each parsed file, with a hash of its text and of what was in focus.
    values: RefCell<BTreeMap<Key, (u64, Rc<Value>)>>,
    /// Each scene as it was last read, with the hash of its text.
    scenes: RefCell<BTreeMap<Key, (u64, Rc<SceneText>)>>,
}

/// The edits as they were at some moment of the open step.
pub(crate) struct Checkpoint(Sources, Versions, Versions);

fn find<'a>(sources: &'a Sources, (place, path): &Key) -> Option<&'a File> {
    sources.0.get(place)?.get(path)
}

fn set(sources: &mut Sources, (place, path): &Key, file: Option<File>) {
    match file {
        Some(file) => sources.put(place, file),
        None => sources.remove(place, path),
    }
}

impl Files {
    /// Edits go to the last mod that the game was given by name, or else to the game.
    pub(crate) fn new(game: &mut Game) -> Files {
        let disk = game.disk();
        let named = game.layout().mods.last().and_then(|path| path.canonicalize().ok());
        let place = disk.folders().into_iter().find(|(_, folder)| Some(folder) == named.as_ref());
        let sources = game.installed().clone();
        let (order, diagnostics, bases, open, undo, redo, values, scenes) = Default::default();
        let mut files = Files {
            place: place.map_or(Sources::GAME.to_owned(), |(place, _)| place),
            revision: 0,
            watch: game.take_watch(),
            saved: sources.clone(),
            current: sources,
            disk,
            order,
            diagnostics,
            bases,
            open,
            undo,
            redo,
            values,
            scenes,
        };
        files.follow_order(game);
        files
    }

    pub(crate) fn follow_order(&mut self, game: &Game) {
        self.order = game.latest().stack().packs().iter().map(|pack| pack.place.clone()).collect();
        if !self.order.contains(&self.place) {
            self.place = Sources::GAME.to_owned();
        }
    }

    /// The packs that can be saved to, by place.
    pub(crate) fn folders(&self) -> BTreeMap<String, PathBuf> {
        self.disk.folders()
    }

    /// What the game should load.
    pub(crate) fn sources(&self) -> (Sources, Vec<Diagnostic>) {
        (self.current.clone(), self.diagnostics.clone())
    }

    fn key(&self, path: &str) -> Key {
        (self.place.clone(), crate::core::pack::path_key(path))
    }

    fn file(&self, place: &str, path: &str) -> Option<&File> {
        self.current.0.get(place)?.get(&crate::core::pack::path_key(path))
    }

    fn is_on_disk(&self, path: &str) -> bool {
        find(&self.saved, &self.key(path)).is_some()
    }

    /// The packs after the edited one that have this file too, and so have the last word.
    pub(crate) fn overridden_by(&self, path: &str) -> Vec<&str> {
        let later = self.order.iter().skip_while(|place| **place != self.place).skip(1);
        later.filter(|place| self.file(place, path).is_some()).map(String::as_str).collect()
    }

    /// The file that the edited pack has at a path, or else the one that it would replace.
    pub(crate) fn topmost(&self, path: &str) -> Option<&File> {
        self.order.iter().rev().skip_while(|place| **place != self.place).find_map(|place| self.file(place, path))
    }

    /// Adds, replaces or removes a file of the edited pack.
    pub(crate) fn put(&mut self, path: &str, file: Option<File>) {
        let key = self.key(path);
        let before = self.swap(&key, file);
        self.open.entry(key).or_insert(before);
    }

    fn swap(&mut self, key: &Key, file: Option<File>) -> Option<File> {
        let before = find(&self.current, key).cloned();
        if *self.bases.entry(key.clone()).or_insert_with(|| before.clone()) == file
            && find(&self.saved, key) == file.as_ref()
        {
            self.bases.remove(key);
        }
        set(&mut self.current, key, file);
        self.revision += 1;
        before
    }

    /// Makes all of a change or none of it.
    pub(crate) fn attempt<R>(
        &mut self,
        change: impl FnOnce(&mut Files) -> Result<R, EditError>,
    ) -> Result<R, EditError> {
        let before = self.checkpoint();
        change(self).inspect_err(|_| self.roll_back(before))
    }

    pub(crate) fn checkpoint(&self) -> Checkpoint {
        Checkpoint(self.current.clone(), self.bases.clone(), self.open.clone())
    }

    /// The disk must not have been read since, nor a step ended.
    pub(crate) fn roll_back(&mut self, Checkpoint(current, bases, open): Checkpoint) {
        self.revision += u64::from(current != self.current);
        (self.current, self.bases, self.open) = (current, bases, open);
    }

    /// Takes back the step that is still being made.
    pub(crate) fn cancel_step(&mut self) {
        std::mem::take(&mut self.open).into_iter().for_each(|(key, file)| _ = self.swap(&key, file));
    }

    /// What changed since the last call is one step to undo.
    pub(crate) fn end_step(&mut self) {
        let mut step = std::mem::take(&mut self.open);
        step.retain(|key, before| find(&self.current, key) != before.as_ref());
        if !step.is_empty() {
            self.undo.push_back(Step::new(step, &self.current));
            self.undo.drain(..self.undo.len().saturating_sub(MAX_UNDO));
            while self.undo.len() > 1 && self.undo.iter().map(Step::bytes).sum::<usize>() > MAX_UNDO_BYTES {
                self.undo.pop_front();
            }
            self.redo.clear();
        }
    }

    /// Goes back to a step's files, and returns the step that leads here again.
    fn restore(&mut self, step: Step) -> Step {
        let files = step.before(&self.current).into_iter();
        let replaced = files.map(|(key, file)| (key.clone(), self.swap(&key, file))).collect();
        Step::new(replaced, &self.current)
    }

    pub(crate) fn undo(&mut self) {
        self.end_step();
        let forward = self.undo.pop_back().map(|step| self.restore(step));
        self.redo.extend(forward);
    }

    pub(crate) fn redo(&mut self) {
        self.end_step();
        let back = self.redo.pop().map(|step| self.restore(step));
        self.undo.extend(back);
    }

    pub(crate) fn can_undo(&self) -> bool {
        !self.undo.is_empty()
    }

    pub(crate) fn can_redo(&self) -> bool {
        !self.redo.is_empty()
    }

    pub(crate) fn is_saved(&self) -> bool {
        self.bases.is_empty()
    }
}
