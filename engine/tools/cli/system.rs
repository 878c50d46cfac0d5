//! What the command has to do differently on each system.

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, OnceLock};

pub(super) fn prepare() {
    std::hint::black_box(crate::tools::export::STAMP);
    if crate::core::IS_WEB {
        _ = rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global();
    }
    // An exported game has no console of its own, but prints to the one that it was started from.
    #[cfg(windows)]
    // SAFETY: this call takes no pointer.
    unsafe {
        windows_sys::Win32::System::Console::AttachConsole(windows_sys::Win32::System::Console::ATTACH_PARENT_PROCESS)
    };
}

/// A flag that Ctrl+C sets, so that the game ends in good order and a recording is whole. A second one ends it at once.
pub(super) fn interruption() -> std::io::Result<Arc<AtomicBool>> {
    static INTERRUPTED: OnceLock<Arc<AtomicBool>> = OnceLock::new();
    if let Some(interrupted) = INTERRUPTED.get() {
        return Ok(Arc::clone(interrupted));
    }
    let interrupted = Arc::clone(INTERRUPTED.get_or_init(Arc::default));
    #[cfg(not(target_os = "emscripten"))]
    for signal in [signal_hook::consts::SIGINT, signal_hook::consts::SIGTERM] {
        signal_hook::flag::register_conditional_default(signal, Arc::clone(&interrupted))?;
        signal_hook::flag::register(signal, Arc::clone(&interrupted))?;
    }
    Ok(interrupted)
}

/// Prints why the command failed. A player who started the game by its icon gets a message box.
pub(super) fn tell_failure(message: &str) {
    eprintln!("{message}");
    #[cfg(windows)]
    {
        use std::os::windows::io::AsRawHandle;

        use windows_sys::Win32::UI::WindowsAndMessaging::{MB_ICONERROR, MessageBoxW};

        if std::io::stderr().as_raw_handle().is_null() && std::env::args_os().len() == 1 {
            let text = Vec::from_iter(message.encode_utf16().chain([0]));
            // SAFETY: both texts end in a zero.
            unsafe {
                MessageBoxW(std::ptr::null_mut(), text.as_ptr(), windows_sys::w!("The game cannot run"), MB_ICONERROR)
            };
        }
    }
}
