//! The player's side of a game: the settings file, and the answers to what scripts ask about saves and mods. All of
//! it reaches the simulation as part of a [`Tick`](crate::core::state::Tick), so a replay has it.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::settings_file::SettingsFile;
use super::store_file::StoreFile;
use super::{Game, Options, cannot, mods};
use crate::app::save;
use crate::app::settings::{Display, Settings, store};
use crate::core::data::{Data, Diagnostic, Value};
use crate::core::input::Change;
use crate::core::pack::Sources;
use crate::core::state::{Preferences, Question, Request};

pub(super) struct Profile {
    /// Every pack that was found, the mods that are off among them.
    pub installed: Sources,
    /// Of the saves, the reports and the settings.
    pub folder: PathBuf,
    pub store: StoreFile,
    /// By seat. The first has all that holds for the machine.
    files: BTreeMap<u8, SettingsFile>,
    system_language: Option<String>,
    /// A replay runs with the mods that it was recorded with.
    switches_mods: bool,
    /// A mod was switched, or an option that a rule reads, and the reload is yet to come.
    needs_reload: bool,
}

impl Profile {
    pub(crate) fn read(options: &Options, sources: &Sources, diagnostics: &mut Vec<Diagnostic>) -> Profile {
        let game = mods::manifest(sources, Sources::GAME).unwrap_or_default().name;
        let folder = options.saves.clone().unwrap_or_else(|| save::default_folder(&game));
        let files = [(0, SettingsFile::open(folder.join("settings.toml"), diagnostics))].into();
        Profile {
            installed: Sources::default(),
            store: StoreFile::open(&folder, diagnostics),
            folder,
            files,
            system_language: options.system_language.clone(),
            switches_mods: options.replay.is_none(),
            needs_reload: false,
        }
    }

    fn settings(&self) -> &Settings {
        &self.files[&0].settings
    }

    pub(super) fn preferences(&self) -> Rc<Preferences> {
        let language = self.settings().language.clone().or_else(|| self.system_language.clone()).unwrap_or_default();
        Rc::new(Preferences { options: self.settings().options.clone(), store: self.store.store.clone(), language })
    }

    /// Takes note of all the packs that there are, and returns those to play with.
    pub(crate) fn choose(&mut self, installed: Sources) -> Sources {
        (self.installed, self.needs_reload) = (installed, false);
        match self.switches_mods {
            true => {
                let mut sources = mods::in_play(&self.installed, &self.settings().mods);
                sources.choose_options(&self.settings().options);
                sources
            }
            false => self.installed.clone(),
        }
    }
}

impl Game {
    /// The player's settings outlast a load or a rewind, so the next tick hears them all again.
    pub(super) fn resend_settings(&mut self) {
        let settings = self.profile.settings();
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
        self.profile.settings().display()
    }

    /// For the player's own key or button, which no script is asked about.
    pub(crate) fn set_fullscreen(&mut self, is_on: bool) {
        self.change_settings(0, &Settings { fullscreen: Some(is_on), ..Settings::default() }.to_value());
        self.write_settings_if_changed();
        self.ask(0, Question::Display);
    }

    /// Reads the file of a seat that is taken for the first time.
    pub(super) fn open_settings(&mut self, seat: u8) {
        let (path, mut diagnostics) = (self.profile.folder.join(format!("settings-{}.toml", seat + 1)), Vec::new());
        self.profile.files.entry(seat).or_insert_with(|| SettingsFile::open(path, &mut diagnostics));
        diagnostics.into_iter().for_each(|diagnostic| self.log.report(diagnostic));
    }

    /// Those of a player after the first, at this machine.
    pub(super) fn settings_of(&self, seat: u8) -> Settings {
        let (first, own) = (self.profile.settings(), self.profile.files.get(&seat));
        let language = first.language.clone().or_else(|| self.profile.system_language.clone());
        Settings { language, ..first.shared() }.and(&own.map(|it| it.settings.personal()).unwrap_or_default())
    }

    pub(super) fn change_settings(&mut self, seat: u8, change: &Value) {
        let Ok(mut change) = Settings::from_value(change) else { return };
        let mut parts = vec![(0, change.clone())];
        if seat != 0 || self.is_guest() {
            parts = vec![(0, change.shared()), (seat, change.personal())];
            change = change.shared().and(&change.personal());
        }
        let mods = self.profile.settings().mods.clone();
        let is_new = |name: &String, value: &Value| self.profile.settings().options.get(name) != Some(value);
        let reaches_rule =
            change.options.iter().any(|(name, it)| self.latest.rules.read_option(name) && is_new(name, it));
        for (seat, part) in parts {
            if let Some(Err(error)) = self.profile.files.get_mut(&seat).map(|file| file.change(&part)) {
                return self.log.report(Diagnostic::error(format!("the settings are not changed: {error}")));
            }
        }
        self.profile.needs_reload |= reaches_rule || mods != self.profile.settings().mods;
        for other in Vec::from_iter(self.local_seats.keys().copied().chain([0])) {
            let told = if other == seat { Settings::default().and(&change) } else { change.shared() };
            match other {
                _ if other != seat && told == Settings::default() => {}
                0 => self.pending.settings.push(told.to_value()),
                _ => self.local_seats.entry(other).or_default().push(Change::Settings(told.to_value())),
            }
        }
    }

    /// Once a tick at most, however many changes it had: each write waits for the disk.
    pub(super) fn write_settings_if_changed(&mut self) {
        for file in self.profile.files.values_mut() {
            if let Err(error) = file.write_if_changed() {
                self.log.alert(cannot("keep the settings in", &file.path, error));
            }
        }
    }

    pub(super) fn ask(&mut self, seat: u8, question: Question) {
        if self.playback.is_none() && !self.questions.contains(&(seat, question)) {
            self.questions.push((seat, question));
        }
    }

    /// Just before a tick: switches mods, then answers for some seats, so that an answer tells of all that was asked for
    /// with it.
    pub(super) fn answer_questions(&mut self, is_due: impl Fn(u8) -> bool) {
        if self.profile.needs_reload && is_due(0) {
            self.reload(self.profile.installed.clone(), Vec::new());
        }
        for (seat, question) in Vec::from_iter(self.questions.extract_if(.., |(seat, _)| is_due(*seat))) {
            let (Profile { installed, folder, .. }, settings) = (&self.profile, self.profile.settings());
            let (signal, data) = match question {
                Question::Saves => ("saves_listed", list_saves(folder)),
                Question::Mods => ("mods_listed", mods::list(installed, &settings.mods, &self.latest.assets)),
                Question::Settings if seat == 0 && !self.is_guest() => ("settings_read", settings.to_value()),
                Question::Settings => ("settings_read", self.settings_of(seat).to_value()),
                Question::Display => ("display_read", settings.display().to_value()),
                Question::Online => ("online_changed", self.online_status()),
            };
            match self.local_seats.get_mut(&seat) {
                Some(input) => input.push(Change::Answer(signal.to_owned(), data)),
                None => self.pending.answers.extend((seat == 0).then(|| (signal.to_owned(), data))),
            }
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
