//! Takes in a mod that the player has dropped on the game.

use std::fs;
use std::path::Path;

use super::{Game, mods};
use crate::app::save;
use crate::core::data::Diagnostic;
use crate::core::pack::{Layout, Sources};

impl Game {
    /// Copies a mod's zip to the game's mods, in place of an earlier one of its name, and plays on with it.
    pub fn install_mod(&mut self, zip: &Path) {
        let file = zip.file_name().unwrap_or_default().to_string_lossy();
        match self.copy_mod(zip) {
            Ok(title) => {
                let mut diagnostics = Vec::new();
                let sources = self.options.disk().read(&mut diagnostics);
                self.log.confirm(format!("Added the mod {title}."));
                self.reload(sources, diagnostics);
            }
            Err(why) => self.log.alert(Diagnostic::error(format!("{file} was not added: {why}"))),
        }
    }

    fn copy_mod(&self, zip: &Path) -> Result<String, String> {
        let mut diagnostics = Vec::new();
        let alone = self.options.registry.disk(Layout::of(zip)).read(&mut diagnostics);
        let manifest = mods::manifest(&alone, Sources::GAME).ok_or_else(|| {
            diagnostics.first().map_or("its pack.toml cannot be read".to_owned(), |it| it.message.clone())
        })?;
        if manifest.name.to_lowercase() == self.name().to_lowercase() {
            return Err("it has the game's own name".to_owned());
        }
        let folder = self.options.registry.disk(self.options.layout.clone()).mods_folder();
        let path = folder.join(format!("{}.zip", manifest.name.to_lowercase()));
        fs::read(zip).and_then(|bytes| save::write_atomically(&path, &bytes)).map_err(|error| error.to_string())?;
        Ok(manifest.title.unwrap_or(manifest.name))
    }
}
