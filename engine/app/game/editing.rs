//! What the editor needs of a game.

use std::rc::Rc;

use super::{Game, Options};
use crate::core::data::Diagnostic;
use crate::core::pack::{Disk, Layout, Sources, Watch};
use crate::simulation::{LoadedPacks, Start};

impl Game {
    pub(crate) fn layout(&self) -> &Layout {
        &self.options.layout
    }

    /// A new reader of the game's files.
    pub(crate) fn disk(&self) -> Disk {
        self.options.disk()
    }

    /// The files as they are now, whatever the simulation is running, and without what rules change in them.
    pub(crate) fn latest(&self) -> &Rc<LoadedPacks> {
        self.latest.as_written()
    }

    /// As [`Game::latest`] has them, with the mods that the player has switched off.
    pub(crate) fn installed(&self) -> &Sources {
        &self.profile.installed
    }

    /// From here on the caller follows the disk, so that it can lay unsaved edits over what it finds.
    pub(crate) fn take_watch(&mut self) -> Option<Watch> {
        self.watch.take()
    }

    /// Loads and checks other files without playing them. Only [`Game::restart`] may make the game go on.
    pub(crate) fn load_without_playing(&mut self, sources: Sources, diagnostics: Vec<Diagnostic>) {
        self.latest = self.simulation.load(self.profile.choose(sources), diagnostics, &self.latest);
        self.log.follow(&self.latest.assets);
    }

    /// Begins again in a scene, with the latest files. A recording or replay ends here.
    pub(crate) fn restart(&mut self, scene: Option<String>) -> Result<(), Diagnostic> {
        let start = Start { scene, ..self.options.start.clone() };
        let options = Options { start, load: None, record: None, replay: None, ..self.options.clone() };
        let fresh = Game::with_sources(self.installed().clone(), Vec::new(), options, false, self.hooks.clone())?;
        let hosting = self.hosting.take();
        self.close();
        let mut old = std::mem::replace(self, fresh);
        (self.audio, self.watch) = (std::mem::take(&mut old.audio), old.watch.take());
        self.audio.reset();
        // The window and the players are the same.
        self.timeline.hold(old.timeline.held().clone());
        (self.hosting, self.seats, self.local_seats) =
            (hosting, std::mem::take(&mut old.seats), old.local_seats.clone());
        self.hosting.iter_mut().for_each(|hosting| hosting.note_version(&self.latest));
        self.share_jump();
        Ok(())
    }
}
