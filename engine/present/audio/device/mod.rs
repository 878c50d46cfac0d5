//! Each system's sound devices.

#[cfg(target_os = "linux")]
mod alsa;
#[cfg(any(windows, target_os = "macos"))]
mod cpal;
#[cfg(target_os = "emscripten")]
mod web;

#[cfg(target_os = "linux")]
pub(super) use self::alsa::System;
#[cfg(any(windows, target_os = "macos"))]
pub(super) use self::cpal::System;
#[cfg(target_os = "emscripten")]
pub(super) use self::web::System;
