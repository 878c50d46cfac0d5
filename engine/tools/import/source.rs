//! Reads the files that are imported.

use std::fs;
use std::path::Path;

/// A device or a pipe is refused, as it might never end.
pub(crate) fn read(path: &Path, most_megabytes: u64) -> Result<Vec<u8>, String> {
    let unreadable = |error| format!("cannot read this: {error}");
    match fs::metadata(path).map_err(unreadable)? {
        file if !file.is_file() => Err("this is not a plain file".into()),
        file if file.len() > most_megabytes << 20 => {
            Err(format!("this has {} MB; the limit is {most_megabytes}", file.len().div_ceil(1 << 20)))
        }
        _ => fs::read(path).map_err(unreadable),
    }
}

pub(crate) const NOT_UTF_8: &str = "this is not UTF-8, so a letter is lost; save the file as UTF-8";

/// UTF-8, or UTF-16 with a byte order mark. Other bytes become U+FFFD, which [`first_undecodable_line`] finds.
pub(crate) fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}

/// The first line, from 1, that had bytes which are not text.
pub(crate) fn first_undecodable_line(text: &str) -> Option<u32> {
    text.lines().position(|line| line.contains(char::REPLACEMENT_CHARACTER)).map(|index| index as u32 + 1)
}

/// With every line ending as `\n`.
pub(crate) fn text(bytes: &[u8]) -> String {
    decode(bytes).replace("\r\n", "\n").replace('\r', "\n")
}
