//! What a player has chosen. The game around the simulation keeps it in a file, and hands it in with a tick.

mod api;
mod options;
pub(crate) mod store;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use crate::core::data::{Data, DataError, Rule, Value};
use crate::core::input::{Bindings, Change, Player};
use crate::core::pack::parse_language;
use crate::core::state::{Registry, State, Tick};
use crate::present::particle::{Command, Particles};
use crate::systems::input::Controls;
use crate::systems::sound::Group;
use crate::systems::text::Typesetter;

/// The most actions, and the most mods, that settings may name.
pub(crate) const MAX_ENTRIES: usize = 1000;
const MAX_NAME: usize = 200;

crate::record! {
    /// A player's choices, or a change to them. What is left out is up to the game.
    pub struct Settings {
        /// The code of one of `settings.languages()`. Until one is chosen, the system's language counts.
        language: Option<String> = None,
        /// How many particles there may be; 200 is as the game was made.
        effects: Option<u32> = None => 0..=Particles::MAX_LEVEL,
        /// Whether the game fills the screen.
        fullscreen: Option<bool> = None,
        /// The window's width and height, in logical pixels.
        window_size: Option<[u32; 2]> = None => 160..=16384,
        /// Whether frames wait for the display.
        vsync: Option<bool> = None,
        /// The share of each side that the scene is drawn at. Text and widgets stay sharp.
        render_scale: Option<f32> = None => 0.25..=1.0,
        /// By group, from 0 to 1.
        volumes: BTreeMap<String, f32> = BTreeMap::new(),
        /// Degrees of look for each pixel that the mouse moves.
        sensitivity: Option<f32> = None => 0.0..=100.0,
        /// Whether pushing the mouse away looks down.
        invert_y: Option<bool> = None,
        /// The keys and buttons of each action.
        bindings: BTreeMap<String, Bindings> = BTreeMap::new(),
        /// The actions that go back to what `input.toml` says.
        reset_bindings: Vec<String> = Vec::new(),
        /// Whether each mod is on. One that is not named is.
        mods: BTreeMap<String, bool> = BTreeMap::new(),
        /// The value of each option that a pack's `options.toml` declares.
        options: BTreeMap<String, Value> = BTreeMap::new(),
    }
    verify = |settings| {
        for (group, volume) in &settings.volumes {
            let fits = Group::from_value(&group.to_value()).and(Rule::from(0.0..=1.0).check(&volume.to_value()));
            fits.map_err(|error| error.at(group).at("volumes"))?;
        }
        settings.language.iter().try_for_each(|code| parse_language(code).map(drop).map_err(|it| it.at("language")))?;
        check_names("bindings", settings.bindings.keys())?;
        check_names("reset_bindings", settings.reset_bindings.iter())?;
        settings.options.iter().try_for_each(|(name, value)| options::check_plain(value).map_err(|it| it.at(name).at("options")))?;
        check_names("options", settings.options.keys())?;
        check_names("mods", settings.mods.keys())
    };
}

crate::record! {
    /// How the game is shown, which the signal "display_read" brings.
    pub struct Display {
        /// Whether the game fills the screen.
        fullscreen: bool = false,
        /// The window's width and height, in logical pixels.
        window_size: [u32; 2] = [1280, 720],
        /// Whether frames wait for the display.
        vsync: bool = true,
        /// The share of each side that the scene is drawn at.
        render_scale: f32 = 1.0,
        /// In a browser, the page decides `window_size` and `vsync`.
        in_browser: bool = false,
    }
}

fn check_names<'a>(key: &str, mut names: impl ExactSizeIterator<Item = &'a String>) -> Result<(), DataError> {
    match names.len() <= MAX_ENTRIES && names.all(|name| name.len() <= MAX_NAME) {
        true => Ok(()),
        false => Err(DataError::new(format!("there may be {MAX_ENTRIES} names of up to {MAX_NAME} bytes")).at(key)),
    }
}

impl Settings {
    /// These, with a later change.
    #[must_use]
    pub(crate) fn and(mut self, change: &Settings) -> Settings {
        self.language = change.language.clone().or(self.language);
        self.effects = change.effects.or(self.effects);
        self.fullscreen = change.fullscreen.or(self.fullscreen);
        self.window_size = change.window_size.or(self.window_size);
        self.vsync = change.vsync.or(self.vsync);
        self.render_scale = change.render_scale.or(self.render_scale);
        self.sensitivity = change.sensitivity.or(self.sensitivity);
        self.invert_y = change.invert_y.or(self.invert_y);
        self.volumes.extend(change.volumes.iter().map(|(group, volume)| (group.to_lowercase(), *volume)));
        self.mods.extend(change.mods.iter().map(|(name, is_on)| (name.to_lowercase(), *is_on)));
        self.options.extend(change.options.clone());
        self.bindings.retain(|action, _| !change.reset_bindings.contains(action));
        self.bindings.extend(change.bindings.clone());
        // A reset is remembered, since an older save still has the binding that it undid.
        let reset = BTreeSet::from_iter(self.reset_bindings.iter().chain(&change.reset_bindings));
        self.reset_bindings =
            reset.into_iter().filter(|action| !self.bindings.contains_key(*action)).cloned().collect();
        self
    }

    pub(crate) fn display(&self) -> Display {
        let usual = Display::default();
        Display {
            fullscreen: self.fullscreen.unwrap_or(usual.fullscreen),
            window_size: self.window_size.unwrap_or(usual.window_size),
            vsync: self.vsync.unwrap_or(usual.vsync),
            render_scale: self.render_scale.unwrap_or(usual.render_scale),
            in_browser: crate::core::IS_WEB,
        }
    }

    /// What each player at a machine chooses for themselves. The rest holds for the whole machine.
    pub(crate) fn personal(&self) -> Settings {
        let Settings { language, sensitivity, invert_y, bindings, reset_bindings, .. } = self.clone();
        Settings { language, sensitivity, invert_y, bindings, reset_bindings, ..Settings::default() }
    }

    /// What holds for the whole machine, without the mods and options, which only player 1 chooses.
    pub(crate) fn shared(&self) -> Settings {
        let Settings { effects, fullscreen, window_size, vsync, render_scale, volumes, .. } = self.clone();
        Settings { effects, fullscreen, window_size, vsync, render_scale, volumes, ..Settings::default() }
    }

    /// For the acting player. Mods are not for the simulation to switch: they come and go by a reload.
    fn apply(&self, state: &mut State) {
        if state.acting_player() == Player::FIRST {
            options::choose(state, &self.options);
            self.language.iter().for_each(|code| choose_language(state, code));
        } else if let Some(code) = &self.language {
            code.clone_into(&mut state.own_mut::<Controls>().language);
        }
        let effects = self.effects.filter(|_| state.acting_player() == state.viewer);
        state.queue_mut().extend(effects.map(Command::Level));
        let controls = state.own_mut::<Controls>();
        controls.volumes.extend(self.volumes.clone());
        controls.sensitivity = self.sensitivity.or(controls.sensitivity);
        controls.invert_y = self.invert_y.or(controls.invert_y);
        controls.rebound.retain(|action, _| !self.reset_bindings.contains(action));
        controls.rebound.extend(self.bindings.clone());
        while controls.rebound.len() > 2 * MAX_ENTRIES {
            controls.rebound.pop_last();
        }
    }
}

fn choose_language(state: &mut State, code: &str) {
    let shown = |state: &State| Typesetter::of(state).translations.current.to_string();
    let before = shown(state);
    code.clone_into(&mut Rc::make_mut(&mut state.preferences).language);
    if let Some(now) = Some(shown(state)).filter(|now| *now != before) {
        state.broadcast("language_changed", now.to_value());
    }
}

pub(crate) fn register(registry: &mut Registry) {
    registry.add_input_step(apply_changes);
    api::bind(registry.api());
    options::register(registry);
    store::register(registry);
}

fn apply_changes(state: &mut State, tick: &Tick) {
    tick.settings.iter().flat_map(Settings::from_value).for_each(|settings| settings.apply(state));
    for (&player, input) in &tick.others {
        state.as_player_mut(player, |state| input.changes().iter().for_each(|change| take_from_other(state, change)));
    }
}

/// This may come from a guest, so it can change only what is that player's, and send only the two signals.
fn take_from_other(state: &mut State, change: &Change) {
    match change {
        Change::Settings(settings) => Settings::from_value(settings).iter().for_each(|it| it.apply(state)),
        Change::Answer(signal, data) => {
            let checked = match signal.as_str() {
                "settings_read" => Settings::from_value(data).map(|it| it.to_value()).ok(),
                "display_read" => Display::from_value(data).map(|it| it.to_value()).ok(),
                _ => None,
            };
            if let Some(Value::Table(mut data)) = checked {
                data.insert("player".to_owned(), state.acting_player().to_value());
                state.broadcast(signal, Value::Table(data));
            }
        }
        _ => {}
    }
}
