//! Reads the files that are imported.

use std::fs;
use std::path::Path;

/// A device or a pipe is refused, as it might never end.
pub fn read(path: &Path, most_megabytes: u64) -> Result<Vec<u8>, String> {
    let unreadable = |error| format!("cannot read this: {error}");
    match fs::metadata(path).map_err(unreadable)? {
        file if !file.is_file() => Err("this is not a plain file".into()),
        file if file.len() > most_megabytes << 20 => {
            Err(format!("this has {} MB; the limit is {most_megabytes}", file.len().div_ceil(1 << 20)))
        }
        _ => fs::read(path).map_err(unreadable),
    }
}

/// What is not UTF-8 was written on Windows, in its code page.
pub fn decode(bytes: &[u8]) -> String {
    let encoding = if str::from_utf8(bytes).is_ok() { encoding_rs::UTF_8 } else { encoding_rs::WINDOWS_1252 };
    encoding.decode(bytes).0.into_owned()
}

/// With every line ending as `\n`.
pub fn text(bytes: &[u8]) -> String {
    decode(bytes).replace("\r\n", "\n").replace('\r', "\n")
}
