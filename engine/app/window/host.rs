//! What the window and the program that runs in it exchange.

use std::path::PathBuf;
use std::rc::Rc;

use glam::{UVec2, Vec2};

use crate::app::icon::Icon;
use crate::app::settings::Display;
use crate::core::input::{Change, Input};
use crate::core::state::State;
use crate::present::render::Renderer;
use crate::systems::input::Controls;
use crate::systems::overlay::Overlay;

/// How a window starts. A page has all of this before the program runs.
#[cfg_attr(target_os = "emscripten", expect(dead_code))]
pub(crate) struct Opening {
    pub title: String,
    pub icon: Icon,
    pub display: Display,
    /// In place of the display's size and full screen, until those change.
    pub size: Option<UVec2>,
}

/// Frees a captured pointer in the middle of a frame, which must then not ask for it to be captured.
pub(crate) type PointerRelease = Rc<dyn Fn()>;

/// What runs in the window.
pub(crate) trait Host {
    /// Called on a desktop, before the first frame.
    #[cfg_attr(target_os = "emscripten", expect(dead_code))]
    fn opened(&mut self, _release: PointerRelease) {}
    fn event(&mut self, event: Event);
    /// Draws one frame of `size` real pixels, of which `dpi` make a logical one.
    fn frame(&mut self, seconds_since_last: f64, renderer: &mut Renderer, size: UVec2, dpi: f32) -> WindowRequests;
    /// The window's close button was pressed. With false, the window stays open.
    #[cfg_attr(target_os = "emscripten", expect(dead_code))]
    fn may_close(&mut self) -> bool {
        true
    }
    /// Called once, after the last frame.
    fn closing(&mut self);
}

/// What happened at the window.
#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    /// For the game: [`Input::push`] it. The keys that the engine keeps for itself never come this way.
    Input(Change),
    /// The same from a gamepad, after its number.
    Pad(u32, Change),
    /// That gamepad is gone.
    Unplugged(u32),
    /// A typed character. Never a control character.
    Text(char),
    /// The player has asked for full screen, or has left it.
    Fullscreen(bool),
    /// The player has dropped this file on the page.
    Dropped(PathBuf),
    /// A key going down or repeating, by the name that `input.toml` uses: "f5", "enter", "left", "backquote". This is
    /// for shortcuts, so a letter is the one that is printed on the key.
    Key {
        /// Which key.
        name: &'static str,
        /// Whether Shift is held.
        shift: bool,
        /// Whether Ctrl is held.
        ctrl: bool,
    },
}

/// What the window should do after a frame.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct WindowRequests {
    /// Close the window.
    pub quit: bool,
    /// Hide the pointer and keep it in the window, for as long as that has the focus.
    pub capture_mouse: bool,
    /// Hide the system's pointer, because [`draw_pointer`] draws another.
    pub hide_pointer: bool,
    /// The most frames a second. With 0, the display sets the pace.
    pub frame_cap: f32,
    /// Where text is being typed, if it is. Only then do input methods and pasting work.
    pub caret: Option<Vec2>,
    /// Pasting works even with no caret.
    pub takes_paste: bool,
    /// The shape of the system's pointer.
    pub cursor: Cursor,
    /// Put this on the clipboard.
    pub copy: Option<String>,
    /// How hard each gamepad shakes, from 0 to 1. `None` stands for those that are not listed.
    pub rumble: Vec<(Option<u32>, f32)>,
    /// The player's settings.
    pub display: Display,
}

/// A shape of the pointer.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Cursor {
    /// The usual one.
    #[default]
    Arrow,
    /// Over text.
    Text,
    /// Over an edge that moves sideways.
    ResizeAcross,
    /// Over an edge that moves up and down.
    ResizeDown,
    /// While something is dragged.
    Move,
}

impl WindowRequests {
    /// What the scripts asked for.
    pub fn of(controls: &Controls) -> WindowRequests {
        WindowRequests {
            capture_mouse: controls.captured,
            hide_pointer: controls.pointer_look.is_some(),
            frame_cap: controls.frame_cap,
            caret: controls.caret,
            ..WindowRequests::default()
        }
    }
}

/// Draws the game's own pointer, if it has one that shows. `pending` is the input that no tick has taken yet.
pub(crate) fn draw_pointer(state: &State, pending: &Input, overlay: &mut Overlay) {
    let controls = state.of_player::<Controls>(state.viewer);
    let Some(pointer) = controls.pointer_look.as_ref().filter(|_| !controls.captured) else { return };
    let Some(image) = pointer.image.as_ref().and_then(|image| state.assets.get(image)) else { return };
    let size = image.size().as_vec2() * pointer.scale;
    let at = pending.pointer().unwrap_or(controls.pointer);
    overlay.image(at - pointer.hotspot * pointer.scale, size, image);
}

/// The degrees of mouse look in the input that no tick has taken yet:
/// [`Frame::look`](crate::present::render::Frame::look).
pub fn pending_look(state: &State, pending: &Input) -> Vec2 {
    state.as_player(state.viewer, || crate::systems::input::look(state, pending.movement()))
}
