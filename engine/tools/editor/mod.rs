//! The editor: panels over the game's window. It changes nothing but the text of files (`files`), which a running
//! game takes in as it would a saved file. While no game runs, it shows an [`EditWorld`](edit_world::EditWorld).

mod changes;
mod choices;
mod clipboard;
mod edit_world;
mod events;
mod files;
mod group;
mod live;
mod names;
mod paint;
mod panels;
mod scene;
mod selection;
mod theme;
mod thumbnails;
mod view;
mod workspace;

use egui::epaint::{ClippedShape, Shape};
use glam::{UVec2, Vec2};

use crate::app::game::Game;
use crate::app::play::WindowEditor;
use crate::app::window::{Event, WindowRequests};
use crate::present::render::{Frame, Renderer};
use crate::systems::overlay::Overlay;
use crate::systems::{debug_draw, physics};
use events::Events;
use paint::{Painter, Picture};
use panels::Panels;
use workspace::{Mode, Workspace};

/// egui lays a new menu out unseen in one pass, and learns where its items are in the next.
const SETTLING_PASSES: usize = 2;

/// The two clicks of a double click are no further apart.
const DOUBLE_CLICK_POINTS: f32 = 6.0;

/// On a dense screen, the panels are drawn smaller where the window would otherwise have fewer points than this.
const LEAST_POINTS: Vec2 = Vec2::new(1024.0, 576.0);

/// The pixels to one of the panels' points.
fn scale_for(size: UVec2, dpi: f32) -> f32 {
    dpi.min((size.as_vec2() / LEAST_POINTS).min_element().max(1.0))
}

/// The editor of one game.
pub struct Editor {
    workspace: Workspace,
    panels: Panels,
    context: egui::Context,
    events: Events,
    /// Seconds for which the panels have been open.
    time: f64,
    last_press: egui::Pos2,
    shapes: Vec<ClippedShape>,
    picture: Picture,
    painter: Option<Painter>,
}

impl Editor {
    /// Opens on the game's scene as its file has it. From here on the editor follows the game's files.
    pub fn new(game: &mut Game) -> Editor {
        let context = egui::Context::default();
        theme::set_up(&context);
        let (panels, events, last_press, shapes, picture) = Default::default();
        Editor {
            workspace: Workspace::new(game),
            panels,
            context,
            events,
            time: 0.0,
            last_press,
            shapes,
            picture,
            painter: None,
        }
    }

    pub(crate) fn boxed(game: &mut Game) -> Box<dyn WindowEditor> {
        Box::new(Editor::new(game))
    }

    /// Lets time pass for what is on view.
    pub fn advance(&mut self, game: &mut Game, seconds: f64) {
        self.time += seconds;
        self.follow_files(game);
        self.workspace.advance(game, seconds);
    }

    /// Answers the events so far and lays the panels out, for a window of `size` pixels. This needs no GPU.
    pub fn lay_out(&mut self, game: &mut Game, size: UVec2, dpi: f32) {
        let (to_points, dpi) = (dpi / scale_for(size, dpi), scale_for(size, dpi));
        if self.shapes.is_empty() {
            self.settle(game, size, dpi);
        }
        while let Some(mut event) = self.events.pop() {
            if let egui::Event::PointerMoved(pos) | egui::Event::PointerButton { pos, .. } = &mut event.0 {
                *pos = *pos * to_points;
            }
            if let egui::Event::PointerButton { pos, pressed: true, .. } = event.0 {
                // egui takes any two quick clicks for a double one, however far apart they are.
                let is_near = std::mem::replace(&mut self.last_press, pos).distance(pos) <= DOUBLE_CLICK_POINTS;
                let delay = if is_near { egui::Options::default().input_options.max_double_click_delay } else { 0.0 };
                self.context.options_mut(|options| options.input_options.max_double_click_delay = delay);
            }
            if event.0 == events::PASTE_OWN {
                event.0 = egui::Event::Paste(self.copied().to_owned());
            }
            let acts =
                matches!(event.0, egui::Event::PointerButton { .. } | egui::Event::Key { .. } | egui::Event::Paste(_));
            self.pass(game, Some(event), size, dpi);
            if acts {
                self.settle(game, size, dpi);
            }
        }
        self.pass(game, None, size, dpi);
        self.picture.pieces = self.context.tessellate(self.shapes.clone(), dpi);
    }

    fn settle(&mut self, game: &mut Game, size: UVec2, dpi: f32) {
        (0..SETTLING_PASSES).for_each(|_| self.pass(game, None, size, dpi));
    }

    fn pass(&mut self, game: &mut Game, event: Option<(egui::Event, egui::Modifiers)>, size: UVec2, dpi: f32) {
        let screen = size.as_vec2() / dpi;
        let mut input = egui::RawInput {
            screen_rect: Some(egui::Rect::from_min_size(egui::Pos2::ZERO, egui::vec2(screen.x, screen.y))),
            max_texture_side: Some(crate::systems::image::Image::MAX_SIDE as usize),
            time: Some(self.time),
            modifiers: event.as_ref().map_or(self.events.modifiers(), |(_, modifiers)| *modifiers),
            events: event.into_iter().map(|(event, _)| event).collect(),
            ..egui::RawInput::default()
        };
        input.viewports.entry(input.viewport_id).or_default().native_pixels_per_point = Some(dpi);
        let output = self.context.run(input, |context| self.panels.show(context, &mut self.workspace, game));
        if !self.context.input(|input| input.pointer.any_down()) {
            self.workspace.files.end_step();
        }
        self.shapes = output.shapes;
        self.picture.textures.append(output.textures_delta);
        self.picture.platform.append(output.platform_output);
    }

    /// What is to go to the clipboard when the editor is next drawn.
    pub fn copied(&self) -> &str {
        self.picture.copied().unwrap_or_default()
    }

    /// Each text that the panels show, with its middle in points, from the back to the front.
    pub fn texts(&self) -> Vec<(String, Vec2)> {
        let text = |clipped: &ClippedShape| {
            let Shape::Text(text) = &clipped.shape else { return None };
            let middle = text.galley.rect.center() + text.pos.to_vec2();
            clipped.clip_rect.contains(middle).then(|| (text.galley.text().to_owned(), Vec2::new(middle.x, middle.y)))
        };
        self.shapes.iter().filter_map(text).collect()
    }

    /// Draws the view and the panels to the window. The editor must then be dropped before the window closes.
    pub fn draw(&mut self, game: &Game, renderer: &mut Renderer, size: UVec2, dpi: f32) {
        self.workspace.on_view(game, |state, particles| {
            let viewpoint = Some(self.panels.viewpoint(&self.workspace));
            let (hides_fog, hides_widgets) = (!self.workspace.shows_fog, !self.workspace.shows_widgets);
            let mut overlay = Overlay { viewpoint, hides_fog, hides_widgets, ..Overlay::default() };
            if self.workspace.shows_bodies {
                physics::draw_debug(state, &mut overlay);
            }
            crate::systems::navigation::draw_debug(state, &mut overlay, false);
            debug_draw::draw(state, &mut overlay);
            renderer.draw(&Frame { state, particles, alpha: 1.0, look: Vec2::ZERO, overlay: &overlay, size, dpi });
        });
        self.panels.thumbnails.draw_next(&self.context, game);
        let picture = std::mem::take(&mut self.picture);
        self.painter.get_or_insert_with(Painter::new).paint(picture, size, scale_for(size, dpi));
    }
}

impl WindowEditor for Editor {
    fn is_open(&self) -> bool {
        self.workspace.mode != Mode::Playing
    }

    fn open(&mut self, game: &mut Game) {
        self.events.take(Event::Input(crate::core::input::Change::FocusLost));
        self.workspace.interrupt(game);
    }

    fn has_unsaved_edits(&self) -> bool {
        !self.workspace.files.is_saved()
    }

    fn may_close(&mut self, game: &mut Game) -> bool {
        if self.has_unsaved_edits() && !self.workspace.is_quitting {
            if !self.is_open() {
                self.open(game);
            }
            self.panels.ask_before_quitting();
        }
        self.workspace.is_quitting || !self.has_unsaved_edits()
    }

    fn wants_to_quit(&self) -> bool {
        self.workspace.is_quitting
    }

    fn event(&mut self, event: Event) {
        self.events.take(event);
    }

    fn follow_files(&mut self, game: &mut Game) {
        self.workspace.files.follow_disk();
        self.workspace.load(game);
    }

    fn frame(
        &mut self,
        game: &mut Game,
        seconds: f64,
        renderer: &mut Renderer,
        size: UVec2,
        dpi: f32,
    ) -> WindowRequests {
        self.advance(game, seconds);
        self.lay_out(game, size, dpi);
        let mut requests = WindowRequests { quit: self.wants_to_quit(), takes_paste: true, ..self.picture.requests() };
        requests.caret = requests.caret.map(|at| at * scale_for(size, dpi) / dpi);
        self.draw(game, renderer, size, dpi);
        requests
    }
}
