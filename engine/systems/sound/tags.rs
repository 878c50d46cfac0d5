//! Finds the sound between the tags that music libraries put around it.

/// What follows the ID3v2 tags at the start.
pub(super) fn after_leading(mut bytes: &[u8]) -> &[u8] {
    while let [b'I', b'D', b'3', _, _, flags, a, b, c, d, rest @ ..] = bytes {
        let size = [a, b, c, d].into_iter().fold(0, |size, byte| size << 7 | usize::from(byte & 0x7f));
        let footer = if flags & 0x10 == 0 { 0 } else { 10 };
        bytes = rest.get(size + footer..).unwrap_or_default();
    }
    bytes
}

/// What precedes the ID3v1 and APE tags at the end. Symphonia would take them for a part of a FLAC's last block.
pub(super) fn before_trailing(mut bytes: &[u8]) -> &[u8] {
    while let Some(length) = trailing_length(bytes).and_then(|tag| bytes.len().checked_sub(tag)) {
        bytes = &bytes[..length];
    }
    bytes
}

fn trailing_length(bytes: &[u8]) -> Option<usize> {
    if let Some(footer) = bytes.last_chunk::<32>().filter(|footer| footer.starts_with(b"APETAGEX")) {
        // The size counts this footer, but not the header that the top flag announces.
        let size = u32::from_le_bytes(*footer[12..].first_chunk()?) as usize;
        return Some(size.max(32).saturating_add(if footer[23] & 0x80 == 0 { 0 } else { 32 }));
    }
    let is_extended = bytes.last_chunk::<355>().is_some_and(|tags| tags.starts_with(b"TAG+"));
    bytes.last_chunk::<128>()?.starts_with(b"TAG").then_some(if is_extended { 355 } else { 128 })
}
