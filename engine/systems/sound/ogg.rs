//! Finds damage in an Ogg file. Symphonia passes over a bad page silently, and may number the samples as if none was lost.

use symphonia::core::checksum::Crc32;
use symphonia::core::io::Monitor;

const HEADER: usize = 27;
const CHECKSUM: std::ops::Range<usize> = 22..26;

/// Where the first page starts that is not as its checksum says, if a whole one follows it.
pub(super) fn first_bad_page(bytes: &[u8]) -> Option<usize> {
    let mut at = 0;
    while let Some(length) = whole_page(&bytes[at..]) {
        at += length;
    }
    (at > 0 && (at..bytes.len()).any(|later| whole_page(&bytes[later..]).is_some())).then_some(at)
}

/// The length of the page that these bytes start with.
fn whole_page(bytes: &[u8]) -> Option<usize> {
    let segments = usize::from(*bytes.get(HEADER - 1).filter(|_| bytes.starts_with(b"OggS"))?);
    let body: usize = bytes.get(HEADER..HEADER + segments)?.iter().copied().map(usize::from).sum();
    let page = bytes.get(..HEADER + segments + body)?;
    let mut sum = Crc32::new(0);
    [&page[..CHECKSUM.start], &[0; 4], &page[CHECKSUM.end..]].iter().for_each(|part| sum.process_buf_bytes(part));
    (sum.crc().to_le_bytes() == page[CHECKSUM]).then_some(page.len())
}
