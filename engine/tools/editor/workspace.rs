//! What all the panels work on: the files, the scene that is open, the selection, and whether the game is in play.

use std::rc::Rc;

use super::changes::{Change, Changes};
use super::edit_world::{EditWorld, Members};
use super::files::{EditError, Files};
use super::scene::Scene;
use super::selection::Selection;
use crate::app::game::Game;
use crate::app::play::Clock;
use crate::core::asset::AssetType;
use crate::core::data::{Entity, Value};
use crate::core::input::Input;
use crate::core::state::State;
use crate::present::particle::Particles;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Mode {
    /// The editor's world is on view.
    Stopped,
    Paused,
    /// The game goes on behind the panels, with no input.
    Running,
    /// The game has the window.
    Playing,
}

/// A file that the inspector shows in place of an entity.
#[derive(Clone)]
pub(crate) enum Opened {
    Manifest,
    Asset(AssetType, String),
}

pub(crate) struct Workspace {
    pub files: Files,
    /// "scenes/NAME" or "prefabs/NAME".
    pub source: String,
    pub edit_world: EditWorld,
    pub members: Members,
    /// The entities that the same file made in the game, while that is in play.
    pub played: Members,
    pub changes: Changes,
    pub selection: Selection,
    pub opened: Option<Opened>,
    /// The opened asset by itself.
    pub preview: Option<EditWorld>,
    pub mode: Mode,
    pub shows_bodies: bool,
    pub shows_fog: bool,
    /// The game's widgets, and its text and sprites on the screen.
    pub shows_widgets: bool,
    pub is_quitting: bool,
    /// Why the last edit was not made.
    pub edit_error: Option<EditError>,
    /// The revision of the files that the game has.
    loaded: u64,
    clock: Clock,
}

fn source_in_play(game: &Game) -> String {
    let state = game.simulation().state();
    let start = game.latest().stack().game().map(|game| game.manifest.start.to_lowercase()).unwrap_or_default();
    format!("scenes/{}", Some(state.scene_name()).filter(|name| !name.is_empty()).unwrap_or(&start))
}

impl Workspace {
    pub(crate) fn new(game: &mut Game) -> Workspace {
        let mut workspace = Workspace {
            files: Files::new(game),
            source: String::new(),
            edit_world: EditWorld::of(game.simulation().loaded(), ""),
            members: Members::default(),
            played: Members::default(),
            changes: Changes::default(),
            selection: Selection::default(),
            opened: None,
            preview: None,
            mode: Mode::Stopped,
            shows_bodies: false,
            shows_fog: false,
            shows_widgets: false,
            is_quitting: false,
            edit_error: None,
            loaded: 0,
            clock: Clock::default(),
        };
        workspace.show(game, source_in_play(game));
        workspace
    }

    pub(crate) fn file(&self) -> String {
        format!("{}.toml", self.source)
    }

    pub(crate) fn is_scene(&self) -> bool {
        self.source.starts_with("scenes/")
    }

    fn show(&mut self, game: &Game, source: String) {
        self.edit_world = EditWorld::of(game.latest(), &source);
        self.members = Members::of(&self.edit_world.state.world, &source);
        self.source = source;
        self.changes.note_all();
        self.select("");
    }

    /// Stops the game, and opens another scene or a prefab.
    pub(crate) fn open_source(&mut self, game: &mut Game, source: String) {
        self.stop(game);
        self.show(game, source);
    }

    pub(crate) fn select(&mut self, key: &str) {
        self.select_all([key.to_owned()]);
    }

    pub(crate) fn select_all(&mut self, keys: impl IntoIterator<Item = String>) {
        self.selection.set(keys);
        self.close_asset();
    }

    pub(crate) fn select_spawned(&mut self, entity: Entity) {
        self.select("");
        self.selection.spawned = Some(entity);
    }

    /// The inspector and the view go back to the selection.
    pub(crate) fn close_asset(&mut self) {
        (self.opened, self.preview, self.edit_error) = (None, None, None);
    }

    /// The keys of the selected entities that are not below another of them.
    pub(crate) fn selected_tops(&self) -> Vec<String> {
        self.selection.tops(&self.edit_world.state.world, &self.members).into_iter().map(|(key, _)| key).collect()
    }

    /// The open file's entities in the world that the view shows, unless that is an asset's.
    pub(crate) fn members_on_view(&self) -> &Members {
        if self.mode == Mode::Stopped { &self.members } else { &self.played }
    }

    /// Call it when the game may have changed.
    pub(crate) fn follow_play(&mut self, game: &Game) {
        match self.mode {
            Mode::Stopped => self.played = Members::default(),
            _ => self.played.replace(Members::of(&game.state().world, &self.source)),
        }
    }

    /// `preview` describes an entity that shows it.
    pub(crate) fn open(&mut self, game: &Game, opened: Opened, preview: Option<Value>) {
        (self.opened, self.preview) = (Some(opened), preview.map(|entity| EditWorld::with(game.latest(), &entity)));
    }

    /// Brings the game and the editor's world up to the files.
    pub(crate) fn load(&mut self, game: &mut Game) {
        if std::mem::replace(&mut self.loaded, self.files.revision) != self.loaded {
            let (sources, diagnostics) = self.files.sources();
            if self.mode == Mode::Stopped {
                game.load_without_playing(sources, diagnostics)
            } else {
                game.reload(sources, diagnostics)
            }
        }
        if self.mode == Mode::Playing || Rc::ptr_eq(&self.edit_world.state.assets, &game.latest().assets) {
            return;
        }
        self.files.follow_order(game);
        self.preview.iter_mut().for_each(|preview| preview.follow(game.latest()));
        if self.members.has("") {
            self.follow_edit(game);
        } else {
            self.edit_world = EditWorld::of(game.latest(), &self.source);
            self.members = Members::of(&self.edit_world.state.world, &self.source);
            self.changes.note_all();
        }
        self.selection.prune(&self.members);
        self.follow_play(game);
    }

    fn follow_edit(&mut self, game: &Game) {
        let edited = self.edit_world.edited_keys(game.latest(), &self.source);
        let places = |workspace: &Workspace| {
            let place = |entity| (entity, workspace.edit_world.state.world.parent(entity));
            Vec::from_iter(edited.iter().map(|key| workspace.members.entity(key).map(place)))
        };
        let before = places(self);
        self.edit_world.follow(game.latest());
        self.members.follow(Members::of(&self.edit_world.state.world, &self.source), &edited);
        let changes = before.into_iter().zip(places(self)).filter_map(|(before, after)| {
            let parents = [before, after].map(|place| place?.1);
            Some(Change { entity: after.or(before)?.0, parents, is_of_tree: before != after })
        });
        self.changes.note(changes.collect());
    }

    /// Makes all of a change to the files, or tells why not and makes none of it.
    pub(crate) fn apply<R>(
        &mut self,
        game: &mut Game,
        change: impl FnOnce(&mut Scene) -> Result<R, EditError>,
    ) -> Option<R> {
        let (file, state, members) = (self.file(), &self.edit_world.state, &self.members);
        let outcome = self.files.attempt(|files| change(&mut Scene { files, file, state, members }));
        self.load(game);
        self.report(game, outcome)
    }

    /// Makes all of several calls of [`Workspace::apply`], or with `None` from `parts`, none of them.
    pub(crate) fn apply_in_parts<R>(
        &mut self,
        game: &mut Game,
        parts: impl FnOnce(&mut Workspace, &mut Game) -> Option<R>,
    ) -> Option<R> {
        let (before, selected) = (self.files.checkpoint(), Vec::from_iter(self.selection.keys().cloned()));
        let outcome = parts(self, game);
        if outcome.is_none() {
            self.files.roll_back(before);
            self.load(game);
            self.selection.set(selected);
        }
        outcome
    }

    /// As [`Workspace::apply`], for a change that gives the keys of entities to select.
    pub(crate) fn apply_and_select(
        &mut self,
        game: &mut Game,
        change: impl FnOnce(&mut Scene) -> Result<Vec<String>, EditError>,
    ) {
        if let Some(keys) = self.apply(game, change).filter(|keys| keys.iter().all(|key| self.members.has(key))) {
            self.select_all(keys);
        }
    }

    pub(crate) fn report<R>(&mut self, game: &mut Game, outcome: Result<R, EditError>) -> Option<R> {
        self.edit_error = outcome.as_ref().err().cloned();
        outcome.map_err(|edit_error| game.log.note(edit_error)).ok()
    }

    /// Returns whether all is saved.
    pub(crate) fn save(&mut self, game: &mut Game) -> bool {
        let outcome = self.files.save(game.disk());
        self.report(game, outcome).into_iter().flatten().for_each(|path| game.log.note(format!("saved {path}")));
        self.files.is_saved()
    }

    /// Hands the window to the game or, with [`Mode::Running`], lets it go on behind the panels. A game that was
    /// stopped starts afresh in the open scene.
    pub(crate) fn play(&mut self, game: &mut Game, mode: Mode) {
        if self.mode == Mode::Stopped {
            let started = game.restart(self.source.strip_prefix("scenes/").map(str::to_owned));
            if self.report(game, started.map_err(|diagnostic| diagnostic.message)).is_none() {
                return;
            }
        }
        self.mode = mode;
        self.follow_scene(game);
    }

    pub(crate) fn stop(&mut self, game: &mut Game) {
        (self.mode, self.selection.spawned) = (Mode::Stopped, None);
        game.audio.reset();
    }

    pub(crate) fn interrupt(&mut self, game: &mut Game) {
        self.mode = Mode::Paused;
        self.load(game);
        self.follow_scene(game);
    }

    /// Keeps the open scene the one that is in play.
    fn follow_scene(&mut self, game: &mut Game) {
        if game.is_over() {
            self.stop(game);
        } else if source_in_play(game) != self.source {
            self.show(game, source_in_play(game));
        }
        self.follow_play(game);
    }

    pub(crate) fn advance(&mut self, game: &mut Game, seconds: f64) {
        self.preview.as_mut().unwrap_or(&mut self.edit_world).advance(seconds);
        let dt = game.simulation().state().dt;
        self.clock.advance(if self.mode == Mode::Running { seconds } else { 0.0 }, dt);
        while self.clock.take_tick(dt) && !game.is_over() {
            game.tick(Input::default());
        }
        if matches!(self.mode, Mode::Paused | Mode::Running) {
            self.follow_scene(game);
        }
        game.flush_log();
    }

    /// Reads the world that the view shows.
    pub(crate) fn on_view<R>(&self, game: &Game, read: impl FnOnce(&State, &Particles) -> R) -> R {
        match self.preview.as_ref().or((self.mode == Mode::Stopped).then_some(&self.edit_world)) {
            Some(edit_world) => read(&edit_world.state, &edit_world.particles),
            None => read(&game.simulation().state(), &game.particles),
        }
    }
}
