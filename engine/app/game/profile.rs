//! The player's side of a game: the settings file, and the answers to what scripts ask about saves and mods. All of
//! it reaches the simulation as part of a [`Tick`](crate::core::state::Tick), so a replay has it.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::{fs, io};

use super::store_file::StoreFile;
use super::{Game, Options, cannot, mods, settings_file};
use crate::app::save;
use crate::app::settings::{Display, Settings, store};
use crate::core::data::{Data, Diagnostic, Record, Value};
use crate::core::pack::Sources;
use crate::core::state::{Preferences, Question, Request};

const FILE: &str = "settings.toml";
/// A file of nonsense has an error on every line.
const MAX_WARNINGS: usize = 20;

pub(super) struct Profile {
    /// Every pack that was found, the mods that are off among them.
    pub installed: Sources,
    /// Of the saves, the reports and the settings.
    pub folder: PathBuf,
    pub store: StoreFile,
    settings: Settings,
    system_language: Option<String>,
    /// Some of the file could not be read, so it is set aside before a new one is written.
    is_damaged: bool,
    /// A replay runs with the mods that it was recorded with.
    switches_mods: bool,
    /// A mod was switched, and the reload is yet to come.
    needs_reload: bool,
    /// The settings changed, and the file is yet to be written.
    needs_write: bool,
}

impl Profile {
    pub(crate) fn read(options: &Options, sources: &Sources, diagnostics: &mut Vec<Diagnostic>) -> Profile {
        let game = mods::manifest(sources, Sources::GAME).unwrap_or_default().name;
        let folder = options.saves.clone().unwrap_or_else(|| save::default_folder(&game));
        let path = folder.join(FILE);
        let (settings, errors) = settings_file::read(&path);
        let is_damaged = !errors.is_empty();
        let warn = |error| Diagnostic::warning(format!("{}: {error}; this is ignored", path.display()));
        diagnostics.extend(errors.iter().take(MAX_WARNINGS).map(warn));
        Profile {
            installed: Sources::default(),
            store: StoreFile::open(&folder, diagnostics),
            folder,
            settings: Settings::default().and(&settings),
            system_language: options.system_language.clone(),
            is_damaged,
            switches_mods: options.replay.is_none(),
            needs_reload: false,
            needs_write: false,
        }
    }

    pub(super) fn preferences(&self) -> Rc<Preferences> {
        let language = self.settings.language.clone().or_else(|| self.system_language.clone()).unwrap_or_default();
        Rc::new(Preferences { options: self.settings.options.clone(), store: self.store.store.clone(), language })
    }

    /// Takes note of all the packs that there are, and returns those to play with.
    pub(crate) fn choose(&mut self, installed: Sources) -> Sources {
        (self.installed, self.needs_reload) = (installed, false);
        match self.switches_mods {
            true => mods::in_play(&self.installed, &self.settings.mods),
            false => self.installed.clone(),
        }
    }

    fn write(&mut self) -> io::Result<()> {
        let path = self.folder.join(FILE);
        // A copy leaves the good keys in place, should the new file fail. One that cannot be read can only be moved.
        if self.is_damaged && path.exists() {
            let aside = path.with_added_extension("damaged");
            fs::copy(&path, &aside).map(drop).or_else(|_| fs::rename(&path, &aside))?;
        }
        self.is_damaged = false;
        save::write_atomically(&path, settings_file::text_of(&self.settings).as_bytes())
    }
}

impl Game {
    /// The player's settings outlast a load or a rewind, so the next tick hears them all again.
    pub(super) fn resend_settings(&mut self) {
        let settings = &self.profile.settings;
        self.pending.settings.extend((*settings != Settings::default()).then(|| settings.to_value()));
        let now = &self.profile.store.store;
        self.pending.settings.extend((self.simulation.state().preferences.store != *now).then(|| store::message(now)));
    }

    pub(super) fn write_store(&mut self, is_last: bool) {
        if let Err(error) = self.profile.store.write_if_due(is_last) {
            self.log.alert(cannot("keep the store in", &self.profile.store.path, error));
        }
    }

    pub(crate) fn display(&self) -> Display {
        self.profile.settings.display()
    }

    /// For the player's own key or button, which no script is asked about.
    pub(crate) fn set_fullscreen(&mut self, is_on: bool) {
        self.change_settings(&Settings { fullscreen: Some(is_on), ..Settings::default() }.to_value());
        self.write_settings_if_changed();
        self.ask(Question::Display);
    }

    pub(super) fn change_settings(&mut self, change: &Value) {
        let Ok(change) = &Settings::from_value(change) else { return };
        let settings = self.profile.settings.clone().and(change);
        if let Err(error) = settings.verify() {
            return self.log.report(Diagnostic::error(format!("the settings are not changed: {error}")));
        }
        self.pending.settings.push(Settings::default().and(change).to_value());
        let before = std::mem::replace(&mut self.profile.settings, settings);
        self.profile.needs_reload |= before.mods != self.profile.settings.mods;
        self.profile.needs_write |= before != self.profile.settings;
    }

    /// Once a tick at most, however many changes it had: each write waits for the disk.
    pub(super) fn write_settings_if_changed(&mut self) {
        if std::mem::take(&mut self.profile.needs_write)
            && let Err(error) = self.profile.write()
        {
            self.log.alert(cannot("keep the settings in", &self.profile.folder.join(FILE), error));
        }
    }

    pub(super) fn ask(&mut self, question: Question) {
        if self.playback.is_none() && !self.questions.contains(&question) {
            self.questions.push(question);
        }
    }

    /// Just before a tick: switches mods, then answers, so that an answer tells of all that was asked for with it.
    pub(super) fn answer_questions(&mut self) {
        if self.profile.needs_reload {
            self.reload(self.profile.installed.clone(), Vec::new());
        }
        let Profile { installed, settings, folder, .. } = &self.profile;
        for question in self.questions.drain(..) {
            let (signal, data) = match question {
                Question::Saves => ("saves_listed", list_saves(folder)),
                Question::Mods => ("mods_listed", mods::list(installed, &settings.mods, self.latest.stack())),
                Question::Settings => ("settings_read", settings.to_value()),
                Question::Display => ("display_read", settings.display().to_value()),
            };
            self.pending.answers.push((signal.to_owned(), data));
        }
    }
}

/// The newest first.
fn list_saves(folder: &Path) -> Value {
    let describe = |entry: fs::DirEntry| {
        let slot = Request::slot(&save::slot_of(entry.path().file_stem()?.to_str()?).into()).ok()?;
        let written = fs::metadata(save::slot_path(folder, &slot)).ok()?.modified().ok()?;
        let is_save = entry.path().extension()?.eq_ignore_ascii_case("save");
        is_save.then(|| (written.elapsed().unwrap_or_default(), slot))
    };
    let mut saves: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().filter_map(describe).collect();
    saves.sort();
    let saves = saves.iter().map(|(age, slot)| [("slot", slot.to_value()), ("age", age.as_secs().to_value())]);
    Value::List(saves.map(Value::table).collect())
}
