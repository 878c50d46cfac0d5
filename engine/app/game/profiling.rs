//! Turns the profiler on and off, and writes its trace.

use std::path::{Path, PathBuf};

use super::{Game, cannot};
use crate::core::data::Diagnostic;

/// Of the table that a profiled run ends with.
const TABLE_WIDTH: usize = 64;
const TABLE_ROWS: usize = 15;

impl Game {
    /// Profiles until the game closes, and then writes the trace.
    pub(crate) fn profile_into(&mut self, path: PathBuf) {
        self.trace_file = Some(path);
        self.set_profiling(true);
    }

    pub(crate) fn set_profiling(&self, is_on: bool) {
        self.simulation.profiler().set_on(is_on || self.trace_file.is_some());
    }

    /// Writes the trace of the last frames beside the saves.
    pub(crate) fn save_trace(&mut self) {
        let path = self.profile.folder.join("profile.json");
        match self.write_trace(&path) {
            Ok(()) => self.log.confirm(format!("wrote {}", path.display())),
            Err(diagnostic) => self.log.alert(diagnostic),
        }
    }

    fn write_trace(&self, path: &Path) -> Result<(), Diagnostic> {
        let trace = self.simulation.profiler().recording().map(|recording| recording.trace()).unwrap_or_default();
        _ = path.parent().map(std::fs::create_dir_all);
        std::fs::write(path, trace).map_err(|error| cannot("write the profile", path, error))
    }

    pub(super) fn finish_profile(&mut self) {
        let Some(path) = self.trace_file.take() else { return };
        let table = self.simulation.profiler().recording().map(|it| it.totals.table(TABLE_WIDTH, TABLE_ROWS));
        table.into_iter().flatten().for_each(|(row, _)| self.log.note(row));
        self.write_trace(&path).unwrap_or_else(|diagnostic| self.log.report(diagnostic));
    }
}
