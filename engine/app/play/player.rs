//! The frame loop, and the keys that the engine keeps for itself.

use std::cell::Cell;
use std::rc::Rc;

use glam::{UVec2, Vec2};

use super::console::Console;
use super::seating::Seating;
use super::timeline::Scrubber;
use super::{Clock, Driver, NewEditor, WindowEditor, draw_debug_views, errors, profile, style};
use crate::app::game::Game;
use crate::app::icon::Icon;
use crate::app::window::{self, Event, Host, Opening, PointerRelease, WindowRequests};
use crate::core::input::{Change, Control, Input};
use crate::present::render::{Frame, Renderer};
use crate::systems::overlay::Overlay;

/// The slot of F5 and Shift+F5.
const QUICK_SLOT: &str = "quick";

struct Player {
    game: Game,
    driver: Option<Rc<dyn Driver>>,
    /// The driver held the last frame up.
    was_stalled: bool,
    /// Made when it is first opened.
    editor: Option<Box<dyn WindowEditor>>,
    new_editor: Option<NewEditor>,
    /// The window was opened for editing, so a game that ends goes back to the editor.
    is_for_editing: bool,
    clock: Clock,
    /// What the player has done since the last tick.
    input: Input,
    seating: Seating,
    /// The last key was the console's own, and what it types is for nobody.
    drops_text: bool,
    console: Console,
    scrubber: Scrubber,
    shows_physics: bool,
    shows_statistics: bool,
    /// Shown in the first frame, since the next may take seconds to compile its shaders.
    title: Option<String>,
    frame_seconds: f64,
    ticks_left: u64,
    went_well: Rc<Cell<bool>>,
}

/// Plays until the window closes, the game quits or `ticks` have run. Returns whether that went without an error. In a
/// browser it returns at once, and the page plays on.
pub(crate) fn in_window(
    game: Game,
    driver: Option<Rc<dyn Driver>>,
    new_editor: Option<NewEditor>,
    size: Option<UVec2>,
    ticks: Option<u64>,
) -> Result<bool, String> {
    run(game, driver, None, new_editor, size, ticks)
}

/// Opens the editor on a game, until the window closes.
pub(crate) fn in_editor(mut game: Game, new_editor: NewEditor, size: UVec2) -> Result<(), String> {
    let editor = new_editor(&mut game);
    run(game, None, Some(editor), Some(new_editor), Some(size), None).map(drop)
}

fn run(
    game: Game,
    driver: Option<Rc<dyn Driver>>,
    editor: Option<Box<dyn WindowEditor>>,
    new_editor: Option<NewEditor>,
    size: Option<UVec2>,
    ticks: Option<u64>,
) -> Result<bool, String> {
    let pack = game.simulation().loaded().stack().game();
    let manifest = pack.map(|game| game.manifest.clone()).unwrap_or_default();
    let (title, went_well) = (manifest.title.unwrap_or(manifest.name), Rc::new(Cell::new(true)));
    let icon = pack.and_then(|pack| Icon::of(pack).ok()).unwrap_or_default();
    let opening = Opening { title: title.clone(), icon, display: game.display(), size };
    let player = Player {
        game,
        driver,
        was_stalled: false,
        is_for_editing: editor.is_some(),
        editor,
        new_editor,
        clock: Clock::default(),
        input: Input::default(),
        seating: Seating::default(),
        drops_text: false,
        console: Console::default(),
        scrubber: Scrubber::default(),
        shows_physics: false,
        shows_statistics: false,
        title: Some(title),
        frame_seconds: 0.0,
        ticks_left: ticks.unwrap_or(u64::MAX),
        went_well: went_well.clone(),
    };
    window::open(opening, player).map(|()| went_well.get())
}

impl Player {
    fn press(&mut self, key: &str, shift: bool) {
        let stride = if shift { (1.0 / self.game.simulation().state().dt).round() as i64 } else { 1 };
        match key {
            "backquote" => {
                self.console.is_open = !self.console.is_open;
                self.take(None, Change::FocusLost);
            }
            "f6" | "f7" | "f8" | "f9" | "f12" if self.game.is_guest() => {
                self.game.log.confirm("only the host can rewind or edit the game".to_owned());
            }
            "f5" => {
                self.scrubber.catch_up(&mut self.game);
                match if shift { self.game.load(QUICK_SLOT) } else { self.game.save(QUICK_SLOT) } {
                    Ok(()) => self
                        .game
                        .log
                        .confirm(format!("{} the slot \"{QUICK_SLOT}\"", if shift { "loaded" } else { "saved" })),
                    Err(diagnostic) => self.game.log.alert(diagnostic),
                }
            }
            "f6" => self.scrubber.toggle_pause(&mut self.game),
            "f7" => self.scrubber.step(&mut self.game, -stride),
            "f8" => self.scrubber.step(&mut self.game, stride),
            "f9" => self.scrubber.mark(&mut self.game),
            "f10" => self.shows_physics = !self.shows_physics,
            "f11" if shift && self.shows_statistics => self.game.save_trace(),
            "f11" => self.shows_statistics = !self.shows_statistics,
            "f12" => self.open_editor(),
            _ if self.console.is_open => {
                // A seek waits for the next frame, and a line that is entered before that must see its moment.
                self.scrubber.catch_up(&mut self.game);
                self.console.press(key, &mut self.game);
            }
            _ => {}
        }
    }

    fn open_editor(&mut self) {
        let Some(new_editor) = self.new_editor else { return };
        self.scrubber.catch_up(&mut self.game);
        self.scrubber.is_paused = false;
        self.take(None, Change::FocusLost);
        self.editor.get_or_insert_with(|| new_editor(&mut self.game)).open(&mut self.game);
    }

    /// While the console or the timeline has the devices, the game hears only of what is let go.
    fn take(&mut self, pad: Option<u32>, change: Change) {
        match change {
            Change::Press(control) if self.game.question_of_packs().is_some() => {
                return match control.name() {
                    "y" | "pad_y" => self.game.answer_of_packs(true),
                    "n" | "escape" | "pad_b" => self.game.answer_of_packs(false),
                    _ => {}
                };
            }
            Change::Paste(text) if self.console.is_open => {
                return text.chars().filter(|it| !it.is_control()).for_each(|it| self.console.type_in(it));
            }
            Change::Pointer(at) => self.scrubber.point(&self.game, at),
            Change::Press(control) | Change::Release(control) if Control::named("mouse_left") == Some(control) => {
                self.scrubber.click(&self.game, matches!(change, Change::Press(_)));
            }
            _ => {}
        }
        let is_action = matches!(change, Change::Press(_) | Change::Movement(_) | Change::Wheel(_) | Change::Touch(..))
            || matches!(change, Change::Text(_) | Change::Paste(_) | Change::Composition(_));
        if !(is_action && (self.console.is_open || self.scrubber.is_paused)) {
            self.seating.route(&mut self.game, pad, change).into_iter().for_each(|change| self.input.push(change));
        }
    }

    fn advance(&mut self, seconds: f64) {
        match &mut self.editor {
            Some(_) if self.game.is_guest() => {}
            Some(editor) => editor.follow_files(&mut self.game),
            None => _ = self.game.reload_changes(),
        }
        self.scrubber.catch_up(&mut self.game);
        let dt = self.game.simulation().state().dt;
        let stands_still = std::mem::take(&mut self.was_stalled) || self.scrubber.is_paused;
        self.clock.advance(if stands_still { 0.0 } else { seconds * self.game.speed() }, dt);
        while !self.scrubber.is_paused && self.ticks_left > 0 && !self.game.is_over() && self.clock.take_tick(dt) {
            let input = std::mem::take(&mut self.input);
            match &self.driver {
                Some(driver) => driver.tick(&mut self.game, input),
                None => self.game.tick(input),
            }
            self.ticks_left -= 1;
            if self.driver.as_ref().is_some_and(|driver| driver.take_stalled()) {
                (self.was_stalled, self.clock) = (true, Clock::default());
            }
        }
    }

    /// In place of a game that has yet to start.
    fn draw_title(&self, text: &str, renderer: &mut Renderer, size: UVec2, dpi: f32) {
        let (mut overlay, screen) = (Overlay::default(), size.as_vec2() / dpi);
        let extent = style::cell() * Vec2::new(text.chars().count() as f32, 1.0);
        overlay.text((screen - extent) / 2.0, text, style::TEXT_SIZE, style::DIM);
        errors::draw_question(&self.game, &mut overlay, screen);
        let (state, particles) = (&*self.game.simulation().state(), &self.game.particles);
        renderer.draw_overlay(&Frame { state, particles, alpha: 1.0, look: Vec2::ZERO, overlay: &overlay, size, dpi });
    }

    fn overlay(&mut self, renderer: &Renderer, screen: Vec2) -> Overlay {
        let (mut overlay, state) = (Overlay::default(), self.game.simulation().state());
        draw_debug_views(&self.game, &mut overlay, self.shows_physics);
        if self.shows_statistics {
            self.game.simulation().profiler().recording().inspect(|it| profile::draw(it, &mut overlay, screen));
            let rows = [
                ("frame", format!("{:.1} ms", self.frame_seconds * 1e3)),
                ("entities", state.world.count().to_string()),
                ("assets", format!("{} MB", state.assets.bytes_in_memory() >> 20)),
            ];
            let online = self.game.guest_statistics().into_iter().flat_map(|it| {
                let delay = format!("{} ticks", it.input_delay);
                [
                    ("round trip", format!("{:.0} ms", it.round_trip * 1e3)),
                    ("input delay", delay),
                    ("rollbacks", it.rollbacks.to_string()),
                ]
            });
            let rows = Vec::from_iter(rows.into_iter().chain(online));
            renderer.statistics().show(&mut overlay, screen.x, &rows);
        }
        self.scrubber.draw(&self.game, &mut overlay, screen);
        match self.console.is_open {
            true => self.console.draw(&self.game, &mut overlay, screen),
            false => errors::draw(&self.game.log, &mut overlay, screen),
        }
        errors::draw_question(&self.game, &mut overlay, screen);
        window::draw_pointer(&state, &self.input, &mut overlay);
        overlay
    }

    fn draw(&mut self, seconds_since_last: f64, renderer: &mut Renderer, size: UVec2, dpi: f32) -> WindowRequests {
        if let Some(title) = self.title.take() {
            self.draw_title(&format!("Loading {title}…"), renderer, size, dpi);
            return WindowRequests::default();
        }
        self.frame_seconds += (seconds_since_last - self.frame_seconds) / 10.0;
        self.game.exchange(seconds_since_last);
        if let Some(notice) = self.game.joining_notice() {
            self.draw_title(&notice, renderer, size, dpi);
            return WindowRequests { quit: self.game.is_over(), frame_cap: 60.0, ..WindowRequests::default() };
        }
        if let Some(editor) = self.editor.as_mut().filter(|editor| editor.is_open()) {
            let requests = editor.frame(&mut self.game, seconds_since_last, renderer, size, dpi);
            if !editor.is_open() {
                let labels = self.input.changes().iter().rfind(|change| matches!(change, Change::Labels(_)));
                self.input = labels.cloned().map(Input::from).unwrap_or_default();
                self.input.push(Change::FocusLost);
                self.input.push(Change::WindowSize(size.as_vec2() / dpi));
                self.input.push(Change::Dpi(dpi));
            }
            return requests;
        }
        self.advance(seconds_since_last);
        let has_edits = self.editor.as_ref().is_some_and(|editor| editor.has_unsaved_edits());
        let back_to_editor = self.game.is_over() && (self.is_for_editing || has_edits);
        back_to_editor.then(|| self.open_editor());
        let overlay = self.overlay(renderer, size.as_vec2() / dpi);
        let is_live = !self.scrubber.is_paused && !self.game.timeline().is_repeating();
        let profiler = self.game.simulation().profiler().clone();
        let requests = self.game.smoothed(|state| {
            let stands_still = self.scrubber.is_paused || state.pause.is_on || self.game.is_held_up();
            let alpha = if stands_still { 1.0 } else { self.clock.alpha(state.dt) };
            let look = if is_live { window::pending_look(state, &self.input) } else { Vec2::ZERO };
            let frame = Frame { state, particles: &self.game.particles, alpha, look, overlay: &overlay, size, dpi };
            profiler.system("drawing", || renderer.draw(&frame));
            WindowRequests::of(state.of_player(state.viewer))
        });
        let capture_mouse = requests.capture_mouse && is_live && !self.console.is_open && !self.was_stalled;
        WindowRequests {
            quit: self.game.is_over() && !back_to_editor || self.ticks_left == 0,
            capture_mouse,
            rumble: if is_live { self.seating.rumble(&self.game) } else { Vec::new() },
            caret: if self.console.is_open { Some(Vec2::new(0.0, size.y as f32 / dpi / 2.0)) } else { requests.caret },
            ..requests
        }
    }
}

impl Host for Player {
    fn event(&mut self, event: Event) {
        match (event, self.editor.as_mut().filter(|editor| editor.is_open())) {
            (Event::Fullscreen(is_on), _) => self.game.set_fullscreen(is_on),
            (Event::Dropped(zip), _) => self.game.install_mod(&zip),
            (Event::Input(change @ (Change::Labels(_) | Change::Dpi(_))), _) => self.input.push(change),
            (Event::Unplugged(pad), _) => self.seating.unplug(&mut self.game, pad),
            (Event::Pad(pad, change), None) => self.take(Some(pad), change),
            (Event::Pad(..), Some(_)) => {}
            (event, Some(editor)) => editor.event(event),
            (Event::Input(change), None) => self.take(None, change),
            (Event::Text(_), None) if std::mem::take(&mut self.drops_text) => {}
            (Event::Text(character), None) if self.console.is_open => self.console.type_in(character),
            (Event::Text(character), None) => self.take(None, Change::Text(character.into())),
            (Event::Key { name, shift, .. }, None) if self.game.has_developer_keys() => {
                self.drops_text = name == "backquote";
                self.press(name, shift);
            }
            (Event::Key { .. }, None) => {}
        }
    }

    fn frame(&mut self, seconds_since_last: f64, renderer: &mut Renderer, size: UVec2, dpi: f32) -> WindowRequests {
        renderer.scale = self.game.display().render_scale;
        self.game.simulation().profiler().end_frame();
        self.game.set_profiling(self.shows_statistics);
        let requests = self.draw(seconds_since_last, renderer, size, dpi);
        WindowRequests { display: self.game.display(), copy: self.game.copied.take().or(requests.copy), ..requests }
    }

    fn opened(&mut self, release: PointerRelease) {
        self.driver.iter().for_each(|driver| driver.set_pointer_release(release.clone()));
    }

    fn may_close(&mut self) -> bool {
        self.editor.as_mut().is_none_or(|editor| editor.may_close(&mut self.game))
    }

    fn closing(&mut self) {
        self.editor = None;
        self.game.close();
        self.went_well.set(self.game.log.errors() == 0);
    }
}
