//! The game's log: printed lines, the engine's notes, and the diagnostics that are not yet fixed.

use std::collections::{BTreeSet, HashSet, VecDeque};
use std::io::{Write, stderr, stdout};
use std::rc::{Rc, Weak};

use crate::core::asset::Assets;
use crate::core::data::Diagnostic;
use crate::simulation::LoadedPacks;

/// How many entries are kept for the console.
const KEPT: usize = 10_000;
/// How many bytes of text are kept in all, and of one entry. Stdout and stderr get the whole of each.
const KEPT_BYTES: usize = 16 << 20;
const ENTRY_BYTES: usize = 64 << 10;
const NOTICE_SECONDS: f64 = 6.0;

/// One line of the log.
#[derive(Clone, Debug, PartialEq)]
pub enum Entry {
    /// By a script.
    Printed(String),
    /// From the engine.
    Note(String),
    /// An error or a warning.
    Diagnostic(Diagnostic),
}

impl Entry {
    fn text(&mut self) -> &mut String {
        match self {
            Entry::Printed(text) | Entry::Note(text) | Entry::Diagnostic(Diagnostic { message: text, .. }) => text,
        }
    }
}

/// Hears each entry as it is added.
pub(crate) type Listener = Rc<dyn Fn(&Entry)>;

/// A message that shows over the picture for a few seconds of play.
#[derive(Clone, Debug, PartialEq)]
pub struct Notice {
    pub text: String,
    pub is_failure: bool,
    seconds_left: f64,
}

/// What scripts printed and the engine said, and the diagnostics that are not yet fixed.
#[derive(Default)]
pub struct Log {
    entries: VecDeque<Entry>,
    /// The length of the entries' texts.
    bytes: usize,
    notice: Option<Notice>,
    /// The game is exported for players, so no source text is shown.
    pub(crate) is_for_players: bool,
    echo: bool,
    listener: Option<Listener>,
    errors: usize,
    /// The assets whose diagnostics are being logged, those seen so far, and those of the assets before.
    assets: Weak<Assets>,
    standing: Vec<Diagnostic>,
    earlier: HashSet<Diagnostic>,
}

impl Log {
    pub(super) fn new(echo: bool, listener: Option<Listener>) -> Log {
        Log { echo, listener, ..Log::default() }
    }

    /// Oldest first.
    pub fn entries(&self) -> &VecDeque<Entry> {
        &self.entries
    }

    /// Empties the list of entries.
    pub fn take(&mut self) -> Vec<Entry> {
        self.bytes = 0;
        std::mem::take(&mut self.entries).into()
    }

    /// How many errors there have been, fixed or not.
    pub fn errors(&self) -> usize {
        self.errors
    }

    /// The diagnostics that no edit has fixed yet.
    pub fn standing(&self) -> &[Diagnostic] {
        &self.standing
    }

    /// Adds a remark of the engine's own.
    pub fn note(&mut self, text: impl Into<String>) {
        self.push(Entry::Note(text.into()));
    }

    /// Adds an error or a warning.
    pub fn report(&mut self, mut diagnostic: Diagnostic) {
        self.errors += usize::from(diagnostic.is_error());
        if let Some(location) = diagnostic.location.as_mut().filter(|_| self.is_for_players) {
            location.source.clear();
        }
        self.push(Entry::Diagnostic(diagnostic));
    }

    /// Reports a failure that the player has to know of, such as a save that was not written.
    pub fn alert(&mut self, diagnostic: Diagnostic) {
        self.show(diagnostic.message.clone(), true);
        self.report(diagnostic);
    }

    /// Notes that what the player asked for is done.
    pub fn confirm(&mut self, text: String) {
        self.show(text.clone(), false);
        self.note(text);
    }

    /// Tells the player of something that they did not ask for, such as a guest's coming.
    pub(super) fn inform(&mut self, text: String) {
        self.notice = Some(Notice { text: text.clone(), is_failure: false, seconds_left: NOTICE_SECONDS });
        self.note(text);
    }

    /// Tells the player of a failure that is no fault of the game's, such as a lost connection.
    pub(super) fn warn(&mut self, text: String) {
        self.notice = Some(Notice { text: text.clone(), is_failure: true, seconds_left: 3.0 * NOTICE_SECONDS });
        self.report(Diagnostic::warning(text));
    }

    /// The message to show now, if any.
    pub fn notice(&self) -> Option<&Notice> {
        self.notice.as_ref()
    }

    fn show(&mut self, text: String, is_failure: bool) {
        let seconds_left = if is_failure { NOTICE_SECONDS } else { NOTICE_SECONDS / 3.0 };
        self.notice = Some(Notice { text, is_failure, seconds_left });
    }

    pub(super) fn pass_time(&mut self, seconds: f64) {
        self.notice.take_if(|notice| {
            notice.seconds_left -= seconds;
            notice.seconds_left <= 0.0
        });
    }

    pub(super) fn print(&mut self, line: String) {
        self.push(Entry::Printed(line));
    }

    fn push(&mut self, mut entry: Entry) {
        self.listener.iter().for_each(|listener| listener(&entry));
        // A closed pipe must not end the game, as it would with `println!`.
        _ = match &entry {
            _ if !self.echo => Ok(()),
            Entry::Printed(line) => writeln!(stdout(), "{line}"),
            Entry::Note(text) => writeln!(stderr(), "{text}"),
            Entry::Diagnostic(diagnostic) => stderr().write_all(format!("{diagnostic}\n").as_bytes()),
        };
        crate::core::data::shorten(entry.text(), ENTRY_BYTES);
        self.bytes += entry.text().len();
        while (self.entries.len() >= KEPT || self.bytes > KEPT_BYTES)
            && let Some(mut oldest) = self.entries.pop_front()
        {
            self.bytes -= oldest.text().len();
        }
        self.entries.push_back(entry);
    }

    /// Logs the diagnostics that are new, and returns them. One that a reload left as it was is not new.
    pub(super) fn follow(&mut self, assets: &Rc<Assets>) -> Vec<Diagnostic> {
        if !self.assets.ptr_eq(&Rc::downgrade(assets)) {
            self.assets = Rc::downgrade(assets);
            self.earlier = self.standing.drain(..).collect();
        }
        let mut found = assets.diagnostics(self.standing.len());
        self.standing.extend(found.iter().cloned());
        found.retain(|diagnostic| !self.earlier.contains(diagnostic));
        found.iter().for_each(|diagnostic| self.report(diagnostic.clone()));
        if let Some(error) = found.iter().find(|diagnostic| self.is_for_players && diagnostic.is_error()) {
            let pack = error.location.as_ref().and_then(|location| assets.stack().pack(&location.pack));
            let culprit = match pack.filter(|pack| pack.place.starts_with("mods/")).map(|pack| &pack.manifest) {
                Some(manifest) => format!("the mod {}", manifest.title.as_ref().unwrap_or(&manifest.name)),
                None => "the game".to_owned(),
            };
            // A failed save matters more.
            if self.notice.as_ref().is_none_or(|notice| !notice.is_failure) {
                self.show(format!("Something went wrong in {culprit}."), true);
            }
        }
        found
    }

    pub(super) fn log_reload(&mut self, old: &LoadedPacks, new: &LoadedPacks) {
        let (mut files, mut notes) = (BTreeSet::new(), Vec::new());
        for (from, to, verb) in [(old, new, "removed"), (new, old, "added")] {
            for pack in from.stack().packs() {
                let name = &pack.manifest.name;
                match to.stack().pack(name) {
                    Some(other) => {
                        let changed = pack.files.iter().filter(|(path, file)| other.files.get(*path) != Some(file));
                        let changed = changed.filter(|(path, _)| *path != crate::core::pack::CHOSEN_OPTIONS);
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
