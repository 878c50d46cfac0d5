//! Keys by their place, which is named after what a US keyboard has there.

use crate::core::input::Control;

/// The keys that are shown by what is printed on them, besides the letters, each with what that is in the US.
const SIGNS: [(&str, char); 11] = [
    ("Minus", '-'),
    ("Equal", '='),
    ("BracketLeft", '['),
    ("BracketRight", ']'),
    ("Backslash", '\\'),
    ("Semicolon", ';'),
    ("Quote", '\''),
    ("Backquote", '`'),
    ("Comma", ','),
    ("Period", '.'),
    ("Slash", '/'),
];

/// `code` is as the W3C's UI Events have it, which browsers and winit follow: "KeyW", "ArrowUp", "ShiftLeft".
pub(super) fn key(code: &str) -> Option<Control> {
    let words = |text: &str| {
        let parted =
            text.char_indices().flat_map(|(at, c)| (at > 0 && c.is_uppercase()).then_some('_').into_iter().chain([c]));
        String::from_iter(parted).to_lowercase()
    };
    let sided = ["Left", "Right"].into_iter().find_map(|side| Some((side, code.strip_suffix(side)?)));
    let name = match (code, sided) {
        ("Quote", _) => "apostrophe".to_owned(),
        ("NumpadAdd", _) => "keypad_plus".to_owned(),
        ("NumpadSubtract", _) => "keypad_minus".to_owned(),
        ("NumpadDecimal", _) => "keypad_period".to_owned(),
        (_, Some((side, "Control"))) => words(&format!("{side}Ctrl")),
        (_, Some((side, "Meta"))) => words(&format!("{side}Super")),
        (_, Some((side, key @ ("Shift" | "Alt" | "Super" | "Bracket")))) => words(&format!("{side}{key}")),
        _ => match code.strip_prefix("Numpad") {
            Some(key) => format!("keypad_{}", words(key)),
            None => words(["Key", "Digit", "Arrow"].iter().find_map(|kind| code.strip_prefix(kind)).unwrap_or(code)),
        },
    };
    Control::named(&name)
}

/// What a US keyboard types with a key that is shown by its label. Digits are known by their numbers everywhere.
pub(super) fn usual_label(code: &str) -> Option<char> {
    let letter = code.strip_prefix("Key").and_then(|letter| letter.parse().ok());
    letter.or_else(|| SIGNS.iter().find(|(known, _)| *known == code).map(|(_, sign)| *sign))
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_key_has_a_code() {
        let letters = ('A'..='Z').map(|it| format!("Key{it}")).chain((1..=12).map(|it| format!("F{it}")));
        let digits = (0..10).flat_map(|it| [format!("Digit{it}"), format!("Numpad{it}")]);
        let sided = ["Shift", "Control", "Alt", "Meta", "Arrow"].map(|it| [format!("{it}Left"), format!("{it}Right")]);
        let rest = "Enter Escape Backspace Tab Space CapsLock PrintScreen ScrollLock Pause Insert Home PageUp Delete End \
            PageDown ArrowDown ArrowUp NumLock NumpadDivide NumpadMultiply NumpadSubtract NumpadAdd NumpadEnter NumpadDecimal";
        let rest = rest.split(' ').chain(super::SIGNS.map(|it| it.0)).map(str::to_owned);
        let codes = letters.chain(digits).chain(sided.into_iter().flatten()).chain(rest);
        let keys: Vec<_> = codes.map(|code| super::key(&code).expect(&code)).collect();
        let mut all = super::Control::all().take_while(|control| control.name() != "mouse_left");
        assert_eq!(all.find(|control| !keys.contains(control)), None);
    }
}
