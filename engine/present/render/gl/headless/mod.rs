//! A GL context that shows nothing.

#[cfg(target_os = "linux")]
mod egl;
#[cfg(any(windows, target_os = "macos"))]
mod hidden;

#[cfg(target_os = "linux")]
pub(crate) use egl::Headless;
#[cfg(any(windows, target_os = "macos"))]
pub(crate) use hidden::Headless;

/// A browser draws only to its page.
#[cfg(target_os = "emscripten")]
pub(crate) enum Headless {}

#[cfg(target_os = "emscripten")]
impl Headless {
    pub(crate) fn new() -> Result<Self, String> {
        Err("a browser draws only to its page".to_owned())
    }

    pub(crate) fn make_current(&self) {}
}
