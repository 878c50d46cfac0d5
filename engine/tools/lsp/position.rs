//! Between the protocol's URIs and positions, and paths and bytes. Its columns count UTF-16 units.

use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::{Value, json};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

/// Links are followed, as they are to a pack's folder. The file and its folder need not exist yet.
pub(super) fn path_of(uri: &str) -> Option<PathBuf> {
    let decoded = percent_decode_str(uri.strip_prefix("file://")?).decode_utf8().ok()?;
    let path = Path::new(if cfg!(windows) { decoded.trim_start_matches('/') } else { &decoded });
    path.ancestors().skip(1).find_map(|folder| Some(folder.canonicalize().ok()?.join(path.strip_prefix(folder).ok()?)))
}

pub(super) fn uri_of(path: &Path) -> String {
    let text = path.to_string_lossy();
    let text =
        if cfg!(windows) { format!("/{}", text.trim_start_matches(r"\\?\").replace('\\', "/")) } else { text.into() };
    format!("file://{}", utf8_percent_encode(&text, ESCAPED))
}

/// A position past the end of its line is at that end.
pub(super) fn byte_of(text: &str, position: &Value) -> Option<usize> {
    let (line, column) = (position["line"].as_u64()? as usize, position["character"].as_u64()? as usize);
    let start: usize = text.split_inclusive('\n').take(line).map(str::len).sum();
    let (mut at, mut units) = (start, 0);
    for letter in text[start..].chars().take_while(|letter| *letter != '\n') {
        units += letter.len_utf16();
        if units <= column {
            at += letter.len_utf8();
        }
    }
    Some(at)
}

/// What a message about a line, counted from 1, underlines: the code that it starts by quoting, or else the line.
pub(super) fn range_of(text: &str, line: u32, message: &str) -> Value {
    let index = line.saturating_sub(1);
    let source = text.lines().nth(index as usize).unwrap_or_default();
    let quoted = message.strip_prefix('`').and_then(|rest| rest.split('`').next());
    let part = quoted.filter(|quoted| source.matches(quoted).count() == 1).unwrap_or(source.trim());
    let start = source[..source.find(part).unwrap_or(0)].encode_utf16().count();
    let position = |column: usize| json!({ "line": index, "character": column });
    json!({ "start": position(start), "end": position(start + part.encode_utf16().count()) })
}
