//! The lowest layer: values, packs, assets, the world, scenes and the registry. It knows no particular system, and
//! uses no other layer.

pub(crate) mod asset;
pub(crate) mod bounds;
pub(crate) mod content;
pub(crate) mod data;
pub(crate) mod input;
mod math;
pub(crate) mod pack;
pub(crate) mod placement;
pub(crate) mod prefetch;
pub(crate) mod preload;
pub(crate) mod profiler;
pub(crate) mod random;
pub(crate) mod state;
pub(crate) mod world;

/// Whether this build runs in a browser, where there is one thread and no file system but the page's own.
pub(crate) const IS_WEB: bool = cfg!(target_os = "emscripten");

/// Locks a mutex whose data stays valid through another thread's panic.
pub(crate) fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
