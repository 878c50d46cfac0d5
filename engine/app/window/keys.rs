//! Translates miniquad's key codes to the engine's controls.

use miniquad::{KeyCode, MouseButton};

use crate::core::input::Control;

pub(super) fn button(button: MouseButton) -> Option<Control> {
    Control::named(match button {
        MouseButton::Left => "mouse_left",
        MouseButton::Right => "mouse_right",
        MouseButton::Middle => "mouse_middle",
        MouseButton::Unknown => return None,
    })
}

pub(super) fn key(code: KeyCode) -> Option<Control> {
    use KeyCode::*;

    // miniquad numbers keys as X11 does: letters and digits by their characters, and the rest of a row in order.
    let number = code as u16;
    let within = |first: KeyCode, last: KeyCode| (first as u16..=last as u16).contains(&number);
    if within(A, Z) || within(Key0, Key9) {
        return Control::named(&char::from(number as u8).to_ascii_lowercase().to_string());
    } else if within(F1, F12) {
        return Control::named(&format!("f{}", number - F1 as u16 + 1));
    } else if within(Kp0, Kp9) {
        return Control::named(&format!("keypad_{}", number - Kp0 as u16));
    }
    Control::named(match code {
        Space => "space",
        Apostrophe => "apostrophe",
        Comma => "comma",
        Minus => "minus",
        Period => "period",
        Slash => "slash",
        Semicolon => "semicolon",
        Equal => "equal",
        LeftBracket => "left_bracket",
        Backslash => "backslash",
        RightBracket => "right_bracket",
        GraveAccent => "backquote",
        Escape => "escape",
        Enter => "enter",
        Tab => "tab",
        Backspace => "backspace",
        Insert => "insert",
        Delete => "delete",
        Right => "right",
        Left => "left",
        Down => "down",
        Up => "up",
        PageUp => "page_up",
        PageDown => "page_down",
        Home => "home",
        End => "end",
        CapsLock => "caps_lock",
        ScrollLock => "scroll_lock",
        NumLock => "num_lock",
        PrintScreen => "print_screen",
        Pause => "pause",
        KpDecimal => "keypad_period",
        KpDivide => "keypad_divide",
        KpMultiply => "keypad_multiply",
        KpSubtract => "keypad_minus",
        KpAdd => "keypad_plus",
        KpEnter => "keypad_enter",
        LeftShift => "left_shift",
        LeftControl => "left_ctrl",
        LeftAlt => "left_alt",
        LeftSuper => "left_super",
        RightShift => "right_shift",
        RightControl => "right_ctrl",
        RightAlt => "right_alt",
        RightSuper => "right_super",
        _ => return None,
    })
}
