//! Save slots, and the reports that reproduce a script error.

use std::path::PathBuf;

use super::{Game, cannot};
use crate::app::replay::History;
use crate::app::save;
use crate::core::data::{Diagnostic, Digest};
use crate::core::state::{Request, Tick};

impl Game {
    fn slot_path(&self, slot: &str) -> Result<PathBuf, Diagnostic> {
        Request::slot(&slot.into()).map(|slot| save::slot_path(&self.profile.folder, &slot)).map_err(Diagnostic::error)
    }

    /// Writes the whole simulation to a slot. If that fails, the slot holds what it held.
    pub fn save(&mut self, slot: &str) -> Result<(), Diagnostic> {
        let (path, snapshot) = (self.slot_path(slot)?, self.simulation.snapshot_once());
        let written = snapshot.to_saved().and_then(|saved| save::write(&path, self.name(), &saved));
        written.map_err(|error| cannot("save", &path, error))
    }

    pub(super) fn save_for_script(&mut self, slot: String) {
        if let Err(diagnostic) = self.save(&slot) {
            self.answer_save(slot, diagnostic.message.clone());
            self.log.alert(diagnostic);
        }
    }

    /// Goes on from a slot, with today's packs. If that fails, the running game is untouched.
    pub fn load(&mut self, slot: &str) -> Result<(), Diagnostic> {
        if self.is_guest() {
            return Err(Diagnostic::error("only the host can load a save"));
        }
        let path = self.slot_path(slot)?;
        let saved = save::read(&path, self.name()).map_err(|error| cannot("load", &path, error))?;
        let away = saved.versions().keys().filter(|pack| self.latest.stack().pack(pack).is_none());
        let away: Vec<String> = away.cloned().collect();
        self.branch_history();
        let preferences = self.profile.preferences();
        self.simulation.resume_saved(saved, preferences, false).map_err(|error| cannot("load", &path, error))?;
        away.iter().for_each(|pack| {
            self.log.note(format!("the save has data of the mod {pack}, which is kept for when it is back"))
        });
        self.timeline.reset();
        self.timeline.failed_saves.clear();
        self.jumped();
        self.answer_save(Tick::LOADED.to_owned(), String::new());
        Ok(())
    }

    /// Called when play goes on from a state that no step led to.
    pub(super) fn jumped(&mut self) {
        self.tell_of_jump();
        self.history = self.options.history.then(|| History::new(&self.simulation, self.history.take()));
        self.pending = Default::default();
        self.seats.forget_what_is_known();
        self.resend_settings();
        self.particles.reset();
        self.audio.reset();
        self.refuse_loads();
        self.after_jump();
    }

    /// A `start` or `migrate` that a load has called would ask again after the next load, without end.
    fn refuse_loads(&mut self) {
        for request in self.simulation.with(|state| std::mem::take(state.queue_mut::<Request>())) {
            match request {
                Request::Load(slot) => {
                    let why = format!("cannot load \"{slot}\": this was asked for in the course of a load");
                    self.log.report(Diagnostic::warning(&why));
                    self.pending.failed_load = Some((slot, why));
                }
                other => self.simulation.with(|state| state.queue_mut().push(other)),
            }
        }
    }

    pub(super) fn write_report(&mut self, diagnostic: &Diagnostic) {
        let Some(history) = self.history.as_ref().filter(|history| self.playback.is_none() && !history.is_rewound())
        else {
            return;
        };
        // Named for the place, so that an error met again writes over its old report.
        let place = diagnostic.location.as_ref().map(ToString::to_string).unwrap_or_default();
        let name = format!("error-{:08x}.replay", Digest::default().bytes(place.as_bytes()).0 as u32);
        let path = self.profile.folder.join("reports").join(name);
        let quoted = |path: &PathBuf| format!("'{}'", std::path::absolute(path).unwrap_or(path.clone()).display());
        let game = self.options.layout.game.iter().map(|game| format!(" {}", quoted(game)));
        let packs: String =
            game.chain(self.options.layout.mods.iter().map(|it| format!(" --mod {}", quoted(it)))).collect();
        match history.write_report(&path, &self.options.start, self.first_preferences.as_deref()) {
            Ok(()) => self
                .log
                .note(format!("to see this error again: tallow run{packs} --headless --replay {}", quoted(&path))),
            Err(error) => self.log.note(cannot("write the report", &path, error).message),
        }
    }
}
