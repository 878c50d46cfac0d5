//! A game being played: the simulation, and all around it that touches files, time or devices. Every step of the
//! simulation goes through [`Game::apply`], which is where recording and the history sit.

mod blame;
mod check;
mod debugging;
mod editing;
mod install;
mod loading;
mod log;
mod mod_changes;
mod mods;
mod online;
mod playback;
mod profile;
mod profiling;
mod rehearsal;
mod requests;
mod rewind;
mod saving;
mod seats;
mod settings_file;
mod store_file;
mod testing;

use std::cell::Ref;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

pub use blame::{Cause, LastWrite};
#[cfg(not(target_os = "emscripten"))]
pub(crate) use check::check_scripts;
pub(crate) use check::check_with;
pub use check::{CheckReport, check};
pub(crate) use debugging::Hooks;
pub(crate) use log::Notice;
pub use log::{Entry, Log};
pub use online::{GuestStatistics, Network, Role};
pub(crate) use rewind::Timeline;
pub use testing::{TestOptions, run_tests};

use crate::app::replay::{History, Playback, Recorder};
use crate::core::data::Diagnostic;
use crate::core::input::{Input, Seat};
use crate::core::pack::{Disk, Layout, Manifest, Sources, Watch};
use crate::core::state::{Preferences, Question, Registry, State, Tick};
use crate::present::audio::Audio;
use crate::present::particle::{self, Particles};
use crate::simulation::{LoadedPacks, Simulation, Start, Step};
use loading::Loading;
use online::{Hosting, Joining};
use profile::Profile;
use seats::Seats;

/// How to open a [`Game`].
#[derive(Clone, Debug)]
pub struct Options {
    /// The systems to play with; by default, [`Registry::standard`].
    pub registry: Rc<Registry>,
    /// Where the game and its mods are.
    pub layout: Layout,
    /// The first scene and the seed.
    pub start: Start,
    /// A slot to load in place of starting.
    pub load: Option<String>,
    /// In place of the game's folder under the user's data.
    pub saves: Option<PathBuf>,
    /// The code of the language to show until the player chooses one, if the game has it.
    pub system_language: Option<String>,
    /// Write a replay to this file.
    pub record: Option<PathBuf>,
    /// Play this replay in place of the player's input; after a load, from that tick on.
    pub replay: Option<PathBuf>,
    /// Reload files as they change.
    pub watch: bool,
    /// Ticks go on while other threads load. Otherwise what a script preloads is there in the next tick.
    pub loads_in_background: bool,
    /// Keep the last minute for rewinding, and write a report of each script error.
    pub history: bool,
    /// The game came with the program, so its `developer_keys` counts.
    pub is_exported: bool,
    /// Write printed lines to stdout and the log to stderr.
    pub echo: bool,
    /// Whether to host or to join.
    pub network: Network,
    /// Run each tick, roll it back, and run it again. An error names what came out differently.
    pub rolls_back: bool,
    /// Set from anywhere, such as a signal handler, to end the game in good order.
    pub interrupted: Arc<AtomicBool>,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            registry: Rc::new(Registry::standard()),
            layout: Layout::default(),
            start: Start::default(),
            load: None,
            saves: None,
            system_language: None,
            record: None,
            replay: None,
            watch: false,
            loads_in_background: false,
            history: false,
            is_exported: false,
            echo: false,
            network: Network::default(),
            rolls_back: false,
            interrupted: Arc::default(),
        }
    }
}

impl Options {
    /// A reader of the packs, which keeps copies only of the files that may be edited in play.
    fn disk(&self) -> Disk {
        let disk = self.registry.disk(self.layout.clone());
        match (self.watch, self.is_exported) {
            (false, _) => disk.read_once(),
            (true, true) => disk.with_fixed_game(),
            (true, false) => disk,
        }
    }
}

/// A game that is being played, with or without a window.
pub struct Game {
    #[doc(hidden)]
    pub particles: Particles,
    #[doc(hidden)]
    pub audio: Audio,
    /// What scripts have printed, and the unfixed errors.
    pub log: Log,
    timeline: Timeline,
    /// The files as they are now. After a seek, the simulation may be running older ones.
    latest: Rc<LoadedPacks>,
    history: Option<History>,
    options: Options,
    hooks: Hooks,
    /// Where the profile goes when the game closes.
    trace_file: Option<PathBuf>,
    watch: Option<Watch>,
    recorder: Option<Recorder>,
    playback: Option<Playback>,
    /// What the next tick gets from outside.
    pending: Tick,
    /// What the other players at this machine have done since the last tick, by seat.
    local_seats: BTreeMap<u8, Input>,
    seats: Seats,
    hosting: Option<Hosting>,
    joining: Option<Joining>,
    /// Why going online last failed, until scripts have been told.
    online_problem: Option<String>,
    /// Player 1 pressed something in the last step.
    was_pressed: bool,
    /// A guest's player has asked to leave.
    is_leaving: bool,
    /// A game that opens as a guest has no state until the host's comes.
    has_started: bool,
    /// The questions that the next tick brings the answers to, each after the seat that it is about.
    questions: Vec<(u8, Question)>,
    profile: Profile,
    loading: Loading,
    /// Those that the first scene started with, unless play began with a load.
    first_preferences: Option<Rc<Preferences>>,
    is_over: bool,
    /// What a script has copied, until the window takes it.
    pub(crate) copied: Option<String>,
    /// Last, since the others hold values of its Lua.
    simulation: Simulation,
}

impl Game {
    /// Reads the packs and starts the game. Errors in content do not fail this: they are in the log.
    pub fn open(options: Options) -> Result<Game, Diagnostic> {
        Game::open_with(options, Hooks::default())
    }

    pub(crate) fn open_with(options: Options, hooks: Hooks) -> Result<Game, Diagnostic> {
        let mut diagnostics = Vec::new();
        let mut disk = options.disk();
        let sources = disk.read(&mut diagnostics);
        let watch = (options.watch && options.replay.is_none())
            .then(|| Watch::new(disk).map_err(|it| diagnostics.push(it)).ok());
        Game::with_sources(sources, diagnostics, options, false, hooks)
            .map(|game| Game { watch: watch.flatten(), ..game })
    }

    fn with_sources(
        mut sources: Sources,
        mut diagnostics: Vec<Diagnostic>,
        mut options: Options,
        with_tests: bool,
        hooks: Hooks,
    ) -> Result<Game, Diagnostic> {
        let playback = options.replay.as_deref().map(playback::read).transpose()?;
        if let Some(playback) = &playback {
            playback.first_sources(&mut sources);
            options.start = playback.start.clone();
        }
        let mut profile = Profile::read(&options, &sources, &mut diagnostics);
        let (sources, observer) = (profile.choose(sources), hooks.observer.clone());
        let simulation = Simulation::observed(&options.registry, sources, diagnostics, with_tests, observer)?;
        let latest = simulation.loaded().clone();
        if latest.stack().game().is_none() {
            return Err(latest
                .assets
                .diagnostics(0)
                .into_iter()
                .next()
                .unwrap_or_else(|| Diagnostic::error("there is no game; name its folder")));
        }
        if options.loads_in_background {
            latest.assets.enable_read_ahead();
        }
        let recorder = options.record.as_deref().map(|path| {
            Recorder::create(path, &options.start, &latest.sources).map_err(|error| cannot("record to", path, error))
        });
        let mut game = Game {
            particles: Particles::default(),
            audio: Audio::default(),
            log: Log::new(options.echo, hooks.listener.clone()),
            timeline: Timeline::default(),
            latest,
            history: None,
            hooks,
            trace_file: None,
            watch: None,
            recorder: recorder.transpose()?,
            playback,
            pending: Tick::default(),
            local_seats: BTreeMap::new(),
            seats: Seats::default(),
            hosting: None,
            joining: None,
            online_problem: None,
            was_pressed: false,
            is_leaving: false,
            has_started: !matches!(options.network.role, Some(Role::Guest(_))),
            questions: Vec::new(),
            profile,
            loading: Loading::default(),
            first_preferences: None,
            is_over: false,
            copied: None,
            simulation,
            options,
        };
        game.log.is_for_players = !game.has_developer_keys();
        game.log.follow(&game.latest.assets);
        let has_mods_off = game.profile.installed.0.len() != game.latest.sources.0.len();
        has_mods_off.then(|| game.log.note("some mods are turned off in the player's settings"));
        if has_mods_off || game.latest.sources.has_options() {
            game.record(|recorder, simulation| recorder.pin_packs(&simulation.loaded().sources));
        }
        if game.playback.is_none() {
            game.simulation.with(|state| state.preferences = game.profile.preferences());
        }
        game.resend_settings();
        match game.options.load.clone() {
            Some(slot) => game.load(&slot).map(|()| game.skip_to_loaded_tick())?,
            None if !game.has_started || game.jump_to_first_state() => {}
            None => {
                let preferences = game.simulation.state().preferences.clone();
                game.record(|recorder, _| recorder.preferences(&preferences));
                game.first_preferences = Some(preferences);
                match game.options.history {
                    true => game.history = Some(History::start(&mut game.simulation, &game.options.start)),
                    false => game.simulation.start(&game.options.start),
                }
                game.after_jump();
            }
        }
        if let Some(role) = game.options.network.role.take() {
            game.go_online(role, game.options.network.code.clone()).map_err(Diagnostic::error)?;
        }
        Ok(game)
    }

    #[doc(hidden)]
    pub fn simulation(&self) -> &Simulation {
        &self.simulation
    }

    /// The history and a recording know nothing of what is done through this.
    #[doc(hidden)]
    pub fn simulation_mut(&mut self) -> &mut Simulation {
        &mut self.simulation
    }

    /// Whether a script has quit, a replay has ended, or the player has interrupted it.
    pub fn is_over(&self) -> bool {
        self.is_over || self.options.interrupted.load(Ordering::Relaxed)
    }

    /// The world and the systems' state, as the last step left them.
    pub fn state(&self) -> Ref<'_, State> {
        self.simulation.state()
    }

    /// The same for the same build, packs, seed and input.
    pub fn hash(&self) -> u64 {
        self.simulation.hash()
    }

    /// As its `pack.toml` gives it.
    pub fn name(&self) -> &str {
        self.latest.stack().game().map_or("tallow", |game| &game.manifest.name)
    }

    pub(crate) fn manifest(&self) -> &Manifest {
        static NONE: std::sync::LazyLock<Manifest> = std::sync::LazyLock::new(Manifest::default);
        self.latest.stack().game().map_or(&NONE, |game| &game.manifest)
    }

    pub(crate) fn has_developer_keys(&self) -> bool {
        !self.options.is_exported || self.latest.stack().game().is_some_and(|game| game.manifest.developer_keys)
    }

    /// Runs one tick with what the player did since the last, unless a replay or the timeline has its own input.
    pub fn tick(&mut self, input: Input) {
        if self.playback.is_some() && !self.history.as_ref().is_some_and(History::is_rewound) {
            return self.play_recorded_tick();
        }
        let dt = self.state().dt;
        self.log.pass_time(dt);
        if self.is_guest() {
            return self.tick_as_guest(input);
        } else if !self.has_started {
            return self.timeline.note_held(&input);
        }
        self.answer_questions(|seat| seat != 0);
        for (index, input) in self.take_local_inputs(&input) {
            self.seats.give(Seat::local(index), input);
        }
        let (input, others) = self.input_for_tick(input);
        self.answer_questions(|seat| seat == 0);
        self.pending.settings.extend(self.loading.advance(&self.simulation.state(), self.options.loads_in_background));
        let mut tick = Tick { others, ..std::mem::take(&mut self.pending) };
        tick.input.append(input);
        self.apply(Step::Tick(tick));
    }

    /// Takes in the files that changed since the last call. Returns whether any had.
    pub fn reload_changes(&mut self) -> bool {
        let is_own = !self.is_guest() && self.has_started;
        let change = self.watch.as_mut().filter(|_| is_own).and_then(|watch| watch.poll(&self.profile.installed));
        change.map(|(sources, diagnostics)| self.reload(sources, diagnostics)).is_some()
    }

    /// Plays on with other files. While the game is rewound, they wait until it resumes.
    #[doc(hidden)]
    pub fn reload(&mut self, sources: Sources, diagnostics: Vec<Diagnostic>) {
        if self.is_guest() {
            // They are for the player's own next game.
            return drop(self.profile.choose(sources));
        }
        let loaded = self.simulation.load(self.profile.choose(sources), diagnostics, &self.latest);
        self.log.log_reload(&self.latest, &loaded);
        self.latest = loaded.clone();
        self.hosting.iter_mut().for_each(|hosting| hosting.note_version(&loaded));
        if self.history.as_ref().is_some_and(History::is_rewound) {
            self.log.follow(&loaded.assets);
        } else {
            self.apply(Step::Reload(loaded));
        }
    }

    /// Runs a line of Lua against the live world. Returns its values, or its error. In a rewound game, a line that
    /// changes something makes that moment the newest.
    pub fn evaluate(&mut self, line: &str) -> Result<String, String> {
        if self.is_guest() {
            return self.evaluate_as_guest(line);
        } else if let Some(answer) = self.evaluate_read_only(line) {
            return answer;
        }
        self.branch_history();
        self.apply(Step::Console(line.to_owned())).unwrap_or(Ok(String::new()))
    }

    fn apply(&mut self, step: Step) -> Option<Result<String, String>> {
        let clock = self.simulation.state().world_tick();
        if let Step::Tick(tick) = &step {
            self.loading.before_tick(&self.simulation.state(), tick);
        }
        self.was_pressed = matches!(&step, Step::Tick(tick) if tick.input.has_presses());
        let answer = match step {
            Step::Tick(_) if self.options.rolls_back => self.apply_with_rollback(&step),
            _ => self.simulation.apply(&step),
        };
        let overrun = self.simulation.scripts.take_overrun();
        // A replay has no test running in it, so its states are not those of the test that it was recorded from.
        let repeats = !overrun && !self.latest.with_tests;
        self.record(|recorder, simulation| recorder.step(&step, || repeats.then(|| simulation.hash())));
        self.hosting.iter_mut().for_each(|hosting| hosting.share(&step, || repeats.then(|| self.simulation.hash())));
        let time_passed = self.simulation.state().world_tick() != clock;
        if let Some(history) = &mut self.history {
            history.note(step);
        }
        self.flush_log();
        overrun.then(|| self.tell_of_jump());
        if let Some(history) = &mut self.history {
            self.simulation.profiler().system("history", || history.snapshot_if_due(&self.simulation, overrun));
        }
        self.present(time_passed);
        self.loading.after_step(&self.simulation.state());
        self.serve_requests();
        answer
    }

    /// For a change that was not a step: the start, or a load.
    fn after_jump(&mut self) {
        self.simulation.scripts.take_overrun().then(|| self.tell_of_jump());
        self.flush_log();
        self.present(true);
        self.serve_requests();
    }

    fn present(&mut self, time_passed: bool) {
        let (state, profiler) = (self.simulation.state(), self.simulation.profiler());
        if time_passed || !state.queue::<particle::Command>().is_empty() {
            profiler.system("particles", || self.particles.step(&state));
        }
        profiler.system("audio", || self.audio.step(&state));
        self.audio.take_note().into_iter().for_each(|note| self.log.note(note));
    }

    /// Passes on what scripts printed and what went wrong.
    pub fn flush_log(&mut self) {
        self.simulation.take_output().into_iter().for_each(|line| self.log.print(line));
        let in_play = self
            .log
            .follow(&self.latest.assets)
            .into_iter()
            .find(|diagnostic| diagnostic.is_error() && !diagnostic.stack.is_empty());
        in_play.into_iter().for_each(|diagnostic| self.write_report(&diagnostic));
    }

    fn serve_requests(&mut self) {
        let requests = self.take_requests();
        self.serve(requests);
    }

    /// Gives the recording and the guests a state that no step of theirs leads to.
    fn tell_of_jump(&mut self) {
        self.record(|recorder, simulation| recorder.jump(&simulation.snapshot_once()));
        self.share_jump();
    }

    /// A recording that cannot be written ends; the game does not.
    fn record(&mut self, write: impl FnOnce(&mut Recorder, &Simulation) -> std::io::Result<()>) {
        if let Some(Err(error)) = self.recorder.as_mut().map(|recorder| write(recorder, &self.simulation)) {
            self.recorder = None;
            self.log.alert(Diagnostic::error(format!("the recording ends here: {error}")));
        }
    }

    /// Discards the recording of a failed run, if it would replace an earlier recording.
    fn discard_failed_recording(&mut self) {
        if self.recorder.take_if(|recorder| recorder.replaces_another()).is_some() {
            self.log.note("this run failed, so the earlier recording is kept");
        }
    }

    /// Ends the recording, and logs what is left to log.
    pub fn close(&mut self) {
        self.close_network();
        self.write_store(true);
        self.finish_profile();
        self.flush_log();
        if self.simulation.state().world.scene().is_none() {
            self.discard_failed_recording();
        }
        self.finish_recording();
    }

    fn finish_recording(&mut self) {
        if let Some(Err(error)) = self.recorder.take().map(Recorder::finish) {
            self.log.report(Diagnostic::error(format!("the recording is cut short: {error}")));
        }
    }
}

fn cannot(act: &str, path: &std::path::Path, why: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(format!("cannot {act} {}: {why}", path.display()))
}
