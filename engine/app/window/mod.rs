//! The window: it turns what the devices do into [`Event`]s, and asks a [`Host`] for frames. It knows nothing of the
//! game loop.

#[cfg(feature = "gamepad")]
mod gamepad;
mod handler;
mod host;
mod keys;

use std::cell::RefCell;
use std::panic::{self, AssertUnwindSafe};
use std::rc::Rc;

use glam::UVec2;
use miniquad::conf::{Conf, Platform};

use handler::WindowHandler;
pub use host::{Event, WindowRequests, pending_look};
pub(crate) use host::{Host, draw_pointer};

use crate::present::render::Renderer;

/// Opens a window of `size` pixels and runs `host` in it until it closes. Once in a process, on its main thread.
pub(crate) fn open(title: &str, size: UVec2, host: impl Host + 'static) -> Result<(), String> {
    let conf = Conf {
        window_title: title.replace('\0', ""),
        window_width: size.x as i32,
        window_height: size.y as i32,
        high_dpi: true,
        icon: None,
        platform: Platform { linux_wm_class: "tallow", ..Platform::default() },
        ..Conf::default()
    };

    // Where there is no display or no OpenGL, miniquad panics. Until the window is up, a panic is taken for that.
    let usual_hook = Rc::new(RefCell::new(Some(panic::take_hook())));
    panic::set_hook(Box::new(|_| {}));
    let restore_hook = move || usual_hook.take().map(panic::set_hook).is_some();
    let restore_on_opening = restore_hook.clone();
    let gl_error = Rc::new(RefCell::new(None));
    let gl_error_on_opening = gl_error.clone();
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| {
        miniquad::start(conf, move || {
            restore_on_opening();
            let renderer = Renderer::in_window().map_err(|why| gl_error_on_opening.replace(Some(why)));
            Box::new(WindowHandler::new(host, renderer.ok()))
        });
    }));
    let never_opened = restore_hook();
    match outcome {
        Ok(()) => gl_error.take().map_or(Ok(()), Err),
        Err(cause) if never_opened => {
            let cause = cause.downcast_ref::<String>().map(String::as_str).or(cause.downcast_ref::<&str>().copied());
            Err(format!("cannot open a window: there is no display, or it has no OpenGL ({})", cause.unwrap_or("")))
        }
        Err(cause) => panic::resume_unwind(cause),
    }
}
