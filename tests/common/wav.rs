//! Writes WAV files.

/// With its padding.
pub fn chunk(name: &[u8; 4], body: &[u8]) -> Vec<u8> {
    [name, &(body.len() as u32).to_le_bytes()[..], body, &[0][..body.len() % 2]].concat()
}

pub fn riff(chunks: &[&[u8]]) -> Vec<u8> {
    chunk(b"RIFF", &[b"WAVE", &chunks.concat()[..]].concat())
}

/// The `fmt` chunk. `more` follows the fields that every format has.
pub fn format(tag: u16, channels: u16, rate: u32, bits: u16, more: &[u8]) -> Vec<u8> {
    let block = channels * bits.div_ceil(8);
    let [first, last] = [[tag, channels], [block, bits]].map(|pair| pair.map(u16::to_le_bytes).concat());
    chunk(b"fmt ", &[&first, &[rate, rate * u32::from(block)].map(u32::to_le_bytes).concat(), &last, more].concat())
}

/// A mono file of 32-bit floats.
pub fn float(rate: u32, samples: impl IntoIterator<Item = f32>) -> Vec<u8> {
    let samples = Vec::from_iter(samples.into_iter().flat_map(f32::to_le_bytes));
    riff(&[&format(3, 1, rate, 32, &[]), &chunk(b"data", &samples)])
}
