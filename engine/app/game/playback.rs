//! Plays a replay file.

use std::path::Path;

use super::{Game, cannot};
use crate::app::replay::{Playback, Record};
use crate::core::data::Diagnostic;
use crate::simulation::{SavedState, Step};

pub(super) fn read(path: &Path) -> Result<Playback, Diagnostic> {
    Playback::read(path).map_err(|error| cannot("replay", path, error))
}

impl Game {
    fn next_record_if(&mut self, wanted: impl Fn(&Record) -> bool) -> Option<Record> {
        self.playback.as_mut()?.records.pop_front_if(|record| wanted(record))
    }

    /// A recording that began with a load has no start to run.
    pub(super) fn jump_to_first_state(&mut self) -> bool {
        while let Some(record) = self.next_record_if(|it| matches!(it, Record::Pinned(_) | Record::Preferences(_))) {
            self.take_preferences(record);
        }
        let Some(Record::State(state)) = self.next_record_if(|record| matches!(record, Record::State(_))) else {
            return false;
        };
        self.jump_to(*state);
        true
    }

    /// Passes over all that was recorded up to the end of the tick that the game has been loaded at.
    pub(super) fn skip_to_loaded_tick(&mut self) {
        let (loaded, mut tick, mut sources) = (self.state().tick, 0, self.latest.sources.clone());
        let is_behind = |record: &Record, tick| match record {
            Record::Tick(..) => tick < loaded,
            other => !matches!(other, Record::End),
        };
        while let Some(record) = self.next_record_if(|record| is_behind(record, tick)) {
            match record {
                Record::Tick(..) => tick += 1,
                Record::State(state) => tick = state.tick(),
                Record::Reload(edits) => edits.iter().for_each(|edit| edit.apply(&mut sources)),
                _ => self.take_preferences(record),
            }
        }
        if self.playback.is_some() && tick != loaded {
            self.end_playback(Some(format!("the save is of tick {loaded}, which the replay does not have")));
        } else if sources != self.latest.sources {
            self.reload(sources, Vec::new());
        }
    }

    fn take_preferences(&mut self, record: Record) {
        if let Record::Preferences(preferences) = record {
            self.simulation.with(|state| state.preferences = preferences.into());
        }
    }

    fn jump_to(&mut self, state: SavedState) {
        let preferences = self.simulation.state().preferences.clone();
        match self.simulation.resume_saved(state, preferences, true) {
            Ok(()) => self.jumped(),
            Err(error) => self.end_playback(Some(format!("the replay is damaged: {error}"))),
        }
    }

    /// Plays up to the next tick, and whatever stands between that and the one after.
    pub(super) fn play_recorded_tick(&mut self) {
        let mut ticked = false;
        while let Some(record) = self.next_record_if(|record| !ticked || !matches!(record, Record::Tick(..))) {
            match record {
                Record::Tick(tick, hash) => {
                    ticked = true;
                    self.apply(Step::Tick(tick));
                    if hash.is_some_and(|hash| hash != self.simulation.hash()) {
                        let tick = self.simulation.state().tick;
                        return self.end_playback(Some(format!(
                            "the replay diverges at tick {tick}: the state is not the recorded one"
                        )));
                    }
                }
                Record::Reload(edits) => {
                    let mut sources = self.latest.sources.clone();
                    edits.iter().for_each(|edit| edit.apply(&mut sources));
                    self.reload(sources, Vec::new());
                }
                Record::Console(line) => _ = self.apply(Step::Console(line)),
                Record::State(state) => self.jump_to(*state),
                Record::End => return self.end_playback(None),
                _ => self.take_preferences(record),
            }
        }
        if self.playback.as_ref().is_some_and(|playback| playback.records.is_empty()) {
            let tick = self.simulation.state().tick;
            self.end_playback(Some(format!("the replay is damaged or cut short after tick {tick}")));
        }
    }

    fn end_playback(&mut self, error: Option<String>) {
        (self.playback, self.is_over) = (None, true);
        match error {
            Some(message) => {
                self.log.report(Diagnostic::error(message));
                self.discard_failed_recording();
            }
            None => self.log.note(format!("the replay ends at tick {}", self.simulation.state().tick)),
        }
    }
}
