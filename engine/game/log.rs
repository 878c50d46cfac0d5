use std::collections::{BTreeSet, HashSet, VecDeque};
use std::io::{Write, stderr, stdout};
use std::rc::{Rc, Weak};

use crate::asset::Assets;
use crate::data::Problem;
use crate::simulation::Loaded;

/// How many entries are kept for the console.
const KEPT: usize = 10_000;

#[derive(Clone, Debug, PartialEq)]
pub enum Entry {
    /// By a script.
    Printed(String),
    /// From the engine.
    Note(String),
    Problem(Problem),
}

/// What scripts printed and the engine said, and the problems that stand.
#[derive(Default)]
pub struct Log {
    entries: VecDeque<Entry>,
    echo: bool,
    errors: usize,
    /// Whose problems are being followed, those seen so far, and those of the assets before.
    assets: Weak<Assets>,
    standing: Vec<Problem>,
    earlier: HashSet<Problem>,
}

impl Log {
    pub(super) fn new(echo: bool) -> Log {
        Log { echo, ..Log::default() }
    }

    /// Oldest first.
    pub fn entries(&self) -> &VecDeque<Entry> {
        &self.entries
    }

    /// Empties the list of entries.
    pub fn take(&mut self) -> Vec<Entry> {
        std::mem::take(&mut self.entries).into()
    }

    /// How many errors there have been, mended or not.
    pub fn errors(&self) -> usize {
        self.errors
    }

    /// The problems that no edit has mended yet.
    pub fn standing(&self) -> &[Problem] {
        &self.standing
    }

    pub fn note(&mut self, text: impl Into<String>) {
        self.push(Entry::Note(text.into()));
    }

    pub fn report(&mut self, problem: Problem) {
        self.errors += usize::from(problem.is_error());
        self.push(Entry::Problem(problem));
    }

    pub(super) fn print(&mut self, line: String) {
        self.push(Entry::Printed(line));
    }

    fn push(&mut self, entry: Entry) {
        // A closed pipe must not end the game, as it would with `println!`.
        _ = match &entry {
            _ if !self.echo => Ok(()),
            Entry::Printed(line) => writeln!(stdout(), "{line}"),
            Entry::Note(text) => writeln!(stderr(), "{text}"),
            Entry::Problem(problem) => stderr().write_all(format!("{problem}\n").as_bytes()),
        };
        if self.entries.len() >= KEPT {
            self.entries.pop_front();
        }
        self.entries.push_back(entry);
    }

    /// Logs the problems that are new, and returns them. One that a reload left as it was is not new.
    pub(super) fn follow(&mut self, assets: &Rc<Assets>) -> Vec<Problem> {
        if !self.assets.ptr_eq(&Rc::downgrade(assets)) {
            self.assets = Rc::downgrade(assets);
            self.earlier = self.standing.drain(..).collect();
        }
        let mut found = assets.problems(self.standing.len());
        self.standing.extend(found.iter().cloned());
        found.retain(|problem| !self.earlier.contains(problem));
        found.iter().for_each(|problem| self.report(problem.clone()));
        found
    }

    pub(super) fn tell_of_reload(&mut self, old: &Loaded, new: &Loaded) {
        let (mut files, mut notes) = (BTreeSet::new(), Vec::new());
        for (from, to, verb) in [(old, new, "removed"), (new, old, "added")] {
            for pack in from.stack().packs() {
                let name = &pack.manifest.name;
                match to.stack().pack(name) {
                    Some(other) => {
                        let changed = pack.files.iter().filter(|(path, file)| other.files.get(*path) != Some(file));
                        files.extend(changed.map(|(_, file)| format!("[{name}] {}", file.path)));
                    }
                    None => notes.push(format!("{verb} mod {name} {}", pack.manifest.version)),
                }
            }
        }
        notes
            .into_iter()
            .chain(files.into_iter().map(|file| format!("reloaded {file}")))
            .for_each(|note| self.note(note));
    }
}
