//! Asks the system what the keys type, which winit tells only as each is pressed.

/// The codes of the main block, in runs by the scan code of a PC's keyboard.
#[cfg(not(target_os = "macos"))]
#[rustfmt::skip]
const ROWS: [(u8, &[&str]); 4] = [
    (12, &["Minus", "Equal"]),
    (16, &["KeyQ", "KeyW", "KeyE", "KeyR", "KeyT", "KeyY", "KeyU", "KeyI", "KeyO", "KeyP", "BracketLeft", "BracketRight"]),
    (30, &["KeyA", "KeyS", "KeyD", "KeyF", "KeyG", "KeyH", "KeyJ", "KeyK", "KeyL", "Semicolon", "Quote", "Backquote"]),
    (43, &["Backslash", "KeyZ", "KeyX", "KeyC", "KeyV", "KeyB", "KeyN", "KeyM", "Comma", "Period", "Slash"]),
];

#[cfg(not(target_os = "macos"))]
fn each_key(typed: impl Fn(u8) -> Option<char>) -> Vec<(&'static str, char)> {
    let keys = ROWS.iter().flat_map(|(first, codes)| codes.iter().zip(*first..));
    keys.filter_map(|(code, scan)| Some((*code, typed(scan)?))).collect()
}

/// Under Wayland this asks XWayland, if that runs.
#[cfg(target_os = "linux")]
pub(super) fn read() -> Vec<(&'static str, char)> {
    use x11rb::protocol::xproto::ConnectionExt;

    /// X11 numbers a key by its scan code and this.
    const OFFSET: u8 = 8;
    let ask = |(connection, _): (x11rb::rust_connection::RustConnection, _)| {
        connection.get_keyboard_mapping(OFFSET, 64).ok()?.reply().ok()
    };
    let Some(map) = x11rb::connect(None).ok().and_then(ask) else { return Vec::new() };
    each_key(|scan| {
        xkeysym::Keysym::new(*map.keysyms.get(usize::from(scan) * usize::from(map.keysyms_per_keycode))?).key_char()
    })
}

#[cfg(windows)]
pub(super) fn read() -> Vec<(&'static str, char)> {
    use windows_sys::Win32::UI::Input::KeyboardAndMouse::{MAPVK_VK_TO_CHAR, MAPVK_VSC_TO_VK, MapVirtualKeyW};

    // SAFETY: this call takes no pointer.
    let typed = |scan: u8| unsafe { MapVirtualKeyW(MapVirtualKeyW(scan.into(), MAPVK_VSC_TO_VK), MAPVK_VK_TO_CHAR) };
    // The top bit marks a dead key.
    each_key(|scan| char::from_u32(typed(scan) & 0xffff))
}

/// Here each label is learnt when its key is first pressed.
#[cfg(target_os = "macos")]
pub(super) fn read() -> Vec<(&'static str, char)> {
    Vec::new()
}
