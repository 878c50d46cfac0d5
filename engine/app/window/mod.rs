//! The window: it turns what the devices do into [`Event`]s, and asks a [`Host`] for frames. It knows nothing of the
//! game loop. On a desktop it is winit's, and on the web a page's.

#[cfg(not(target_os = "emscripten"))]
mod desktop;
mod devices;
mod host;
mod keys;
#[cfg(target_os = "emscripten")]
mod web;

#[cfg(not(target_os = "emscripten"))]
pub(crate) use desktop::open;
pub use host::{Cursor, Event, WindowRequests, pending_look};
pub(crate) use host::{Host, Opening, PointerRelease, draw_pointer};
#[cfg(target_os = "emscripten")]
pub(crate) use web::open;
