//! What the frame loop needs of an editor. The editor itself lies a layer above.

use glam::UVec2;

use crate::app::game::Game;
use crate::app::window::{Event, WindowRequests};
use crate::present::render::Renderer;

/// Makes an editor that is open on the game's scene, and follows its files from then on.
pub(crate) type NewEditor = fn(&mut Game) -> Box<dyn WindowEditor>;

/// An editor that shares the game's window.
pub trait WindowEditor {
    /// If not, the game has the window.
    fn is_open(&self) -> bool;
    /// Pauses the game and shows it in the editor. One that is over gives way to the scene as its file has it.
    fn open(&mut self, game: &mut Game);
    /// Gets the window's events while it is open.
    fn event(&mut self, event: Event);
    /// Answers the events so far and draws to the window. The editor must then be dropped before the window closes.
    fn frame(
        &mut self,
        game: &mut Game,
        seconds: f64,
        renderer: &mut Renderer,
        size: UVec2,
        dpi: f32,
    ) -> WindowRequests;
    /// Takes the place of [`Game::reload_changes`], and keeps the unsaved edits over what is on disk.
    fn follow_files(&mut self, game: &mut Game);
    /// Whether closing the window now would lose work.
    fn has_unsaved_edits(&self) -> bool;
    /// With unsaved edits this opens the editor and asks, and [`WindowEditor::wants_to_quit`] gives the answer.
    fn may_close(&mut self, game: &mut Game) -> bool;
    /// Whether the person has chosen to close the window.
    fn wants_to_quit(&self) -> bool;
}
