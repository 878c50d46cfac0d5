//! Finds the samples in a WAV file, for Symphonia's codecs. Symphonia's own reader of the container refuses much that
//! real tools write (RF64, RIFX, the sizes of a piped file, odd lists, extensible µ-law), and seeks wrongly in ADPCM.

use std::ops::Range;

use symphonia::core::audio::Channels;
use symphonia::core::codecs::audio::{AudioCodecId, AudioCodecParameters, well_known as codecs};
use symphonia::core::packet::Packet;
use symphonia::core::units::{Duration, Timestamp};

use super::speakers;
use crate::core::pack::Bytes;

const PCM: u64 = 1;
const MS_ADPCM: u64 = 2;
const FLOAT: u64 = 3;
const A_LAW: u64 = 6;
const MU_LAW: u64 = 7;
const IMA_ADPCM: u64 = 0x11;
const MP3: u64 = 0x55;
const EXTENSIBLE: u64 = 0xfffe;
/// The bytes after the format's number in the GUID of Ambisonic B-format.
const AMBISONIC: &[u8] = &[0x21, 0x07, 0xd3, 0x11];
/// A tool that writes to a pipe cannot go back to fill in a size, and gives 0 or one of about 2 or 4 GB.
const UNKNOWN_SIZE: u64 = 0x7000_0000;
const MAX_CHANNELS: usize = 64;
const FRAMES_A_PACKET: usize = 1024;

pub(super) enum Contents {
    Blocks(Blocks),
    /// Where in the file.
    Mp3(Range<usize>),
}

/// Samples in blocks of one size. A block of PCM is one frame.
pub(super) struct Blocks {
    bytes: Bytes,
    data: Range<usize>,
    block_size: usize,
    block_frames: usize,
    /// Of 64-bit integers, for which there is no codec, the upper halves are decoded.
    is_halved: bool,
    next: usize,
    pub parameters: AudioCodecParameters,
    /// As [`speakers`] reads it.
    pub mask: u64,
    pub frames: u64,
}

struct Chunks<'a> {
    is_big_endian: bool,
    format: &'a [u8],
    fact: Option<u64>,
    data: Range<usize>,
}

pub(super) fn is_wav(bytes: &[u8]) -> bool {
    matches!(bytes.first_chunk(), Some(b"RIFF" | b"RIFX" | b"RF64" | b"BW64"))
}

pub(super) fn read(bytes: &Bytes) -> Result<Contents, String> {
    let Chunks { is_big_endian, format, fact, data } =
        Chunks::find(bytes).map_err(|why| format!("this is not a whole WAV file: {why}"))?;
    let field = |at: Range<usize>| format.get(at).map_or(0, |bytes| number(bytes, is_big_endian));
    let (channels, stated_block, bits) = (field(2..4) as usize, field(12..14) as usize, field(14..16) as usize);
    let is_extensible = field(0..2) == EXTENSIBLE;
    let (tag, mask) = match is_extensible {
        true if format.get(28..32) == Some(AMBISONIC) => (field(24..26), speakers::FIRST_ONLY),
        // SoX swaps only the first two bytes of a GUID, and others all of its first four.
        true => (field(24..26) | field(26..28), field(20..24)),
        false => (field(0..2), 0),
    };
    if tag == MP3 {
        return Ok(Contents::Mp3(data));
    }
    if !(1..=MAX_CHANNELS).contains(&channels) {
        return Err(format!("this has {channels} channels; a sound may have 1 to {MAX_CHANNELS}"));
    }

    let mut parameters = AudioCodecParameters::new();
    parameters.with_sample_rate(field(4..8) as u32).with_channels(Channels::Discrete(channels as u16));
    let mut width = bits.div_ceil(8);
    if tag == PCM && bits == 24 && stated_block == 4 * channels {
        // ALSA's recorder keeps 24 bits in the low end of four bytes, and the extensible form in the high end.
        width = 4;
        parameters.with_bits_per_sample(32).with_bits_per_coded_sample(if is_extensible { 32 } else { 24 });
    }
    parameters.for_codec(codec(tag, bits, width, is_big_endian)?);

    // An ADPCM block opens with a header that holds its first frames whole, and then has two samples in each byte.
    let (header, header_frames) = if tag == MS_ADPCM { (7 * channels, 2) } else { (4 * channels, 1) };
    let frames_in = |size: usize| size.checked_sub(header).map_or(0, |rest| header_frames + rest * 2 / channels);
    let (block_size, block_frames, frames) = match tag {
        MS_ADPCM | IMA_ADPCM if stated_block <= header => {
            return Err(format!("this has ADPCM blocks of {stated_block} bytes; they need more than {header}"));
        }
        MS_ADPCM | IMA_ADPCM => {
            let block_frames = frames_in(stated_block);
            let held = (data.len() / stated_block * block_frames + frames_in(data.len() % stated_block)) as u64;
            // The last block is padded, which would put a gap in a loop.
            let unpadded = fact.filter(|frames| (held.saturating_sub(block_frames as u64) + 1..held).contains(frames));
            (stated_block, block_frames, unpadded.unwrap_or(held))
        }
        _ => (width * channels, 1, (data.len() / (width * channels)) as u64),
    };
    parameters.with_frames_per_block(block_frames as u64);
    parameters.with_max_frames_per_packet(block_frames.max(FRAMES_A_PACKET) as u64);
    let (bytes, is_halved) = (bytes.clone(), tag == PCM && width == 8);
    Ok(Contents::Blocks(Blocks { bytes, data, block_size, block_frames, is_halved, next: 0, parameters, mask, frames }))
}

/// `width` is a sample's bytes.
fn codec(tag: u64, bits: usize, width: usize, is_big_endian: bool) -> Result<AudioCodecId, String> {
    let either = |little, big| if is_big_endian { big } else { little };
    Ok(match (tag, width) {
        (PCM, 1) => codecs::CODEC_ID_PCM_U8,
        (PCM, 2) => either(codecs::CODEC_ID_PCM_S16LE, codecs::CODEC_ID_PCM_S16BE),
        (PCM, 3) => either(codecs::CODEC_ID_PCM_S24LE, codecs::CODEC_ID_PCM_S24BE),
        (PCM, 4) => either(codecs::CODEC_ID_PCM_S32LE, codecs::CODEC_ID_PCM_S32BE),
        (PCM, 8) if !is_big_endian => codecs::CODEC_ID_PCM_S32LE,
        (FLOAT, 4) => either(codecs::CODEC_ID_PCM_F32LE, codecs::CODEC_ID_PCM_F32BE),
        (FLOAT, 8) => either(codecs::CODEC_ID_PCM_F64LE, codecs::CODEC_ID_PCM_F64BE),
        (A_LAW, 1) => codecs::CODEC_ID_PCM_ALAW,
        (MU_LAW, 1) => codecs::CODEC_ID_PCM_MULAW,
        // Some tools give the bits of the decoded samples in the extensible form.
        (MS_ADPCM, _) if matches!(bits, 4 | 16) => codecs::CODEC_ID_ADPCM_MS,
        (IMA_ADPCM, _) if matches!(bits, 4 | 16) => codecs::CODEC_ID_ADPCM_IMA_WAV,
        _ => {
            return Err(format!(
                "this WAV file has samples of {bits} bits in the format {tag:#06x}; save it as PCM, float, A-law, \
                 µ-law, MP3, or IMA or Microsoft ADPCM of 4 bits"
            ));
        }
    })
}

fn number(bytes: &[u8], is_big_endian: bool) -> u64 {
    let add = |number: u64, byte: &u8| number << 8 | u64::from(*byte);
    if is_big_endian { bytes.iter().fold(0, add) } else { bytes.iter().rfold(0, add) }
}

impl Chunks<'_> {
    /// The size of the whole in the file's header is so often wrong that it is not read.
    fn find(bytes: &[u8]) -> Result<Chunks<'_>, String> {
        if bytes.get(8..12) != Some(b"WAVE") {
            return Err("its header does not say WAVE".to_owned());
        }
        let is_big_endian = bytes.starts_with(b"RIFX");
        let header_at = |at: usize| Some((bytes.get(at..at + 4)?, number(bytes.get(at + 4..at + 8)?, is_big_endian)));
        let (mut format, mut fact, mut data, mut long_size, mut at) = (None, None, None, None, 12);
        while let Some((name, mut size)) = header_at(at) {
            let start = at + 8;
            let left = (bytes.len() - start) as u64;
            if name == b"data" && data.is_none() {
                size = long_size.filter(|_| size == u64::from(u32::MAX)).unwrap_or(size);
                let is_chunk = |(name, size): (&[u8], u64)| name.iter().all(|it| (32..127).contains(it)) && size < left;
                if size >= UNKNOWN_SIZE || size == 0 && !header_at(start).is_some_and(is_chunk) {
                    size = left;
                }
                // Some tools count the headers in.
                if size > bytes.len() as u64 {
                    return Err(format!("it has {left} of its {size} bytes of samples"));
                }
            }
            let body = start..start + size.min(left) as usize;
            let field = |at: Range<usize>| Some(number(bytes[body.clone()].get(at)?, is_big_endian));
            match name {
                b"fmt " => format = format.or(Some(&bytes[body.clone()])),
                b"fact" => fact = field(0..4),
                b"ds64" => long_size = field(8..16),
                b"data" => data = data.or(Some(body.clone())),
                _ => {}
            }
            // A chunk of an odd size is followed by a byte of padding, which some tools leave out.
            let is_next = matches!(bytes[body.end..].first_chunk(), Some(b"fmt " | b"fact" | b"data" | b"LIST"));
            at = body.end + usize::from(size % 2 == 1 && !is_next);
        }
        let format = format.filter(|format| format.len() >= 16).ok_or("it has no `fmt` chunk")?;
        Ok(Chunks { is_big_endian, format, fact, data: data.ok_or("it has no `data` chunk")? })
    }
}

impl Blocks {
    /// Goes to the block that has `frame`.
    pub(crate) fn seek(&mut self, frame: u64) {
        self.next = frame.min(self.frames) as usize / self.block_frames;
    }

    pub(crate) fn next_packet(&mut self) -> Option<Packet> {
        let first = self.next * self.block_frames;
        let left = (self.frames as usize).checked_sub(first).filter(|left| *left > 0)?;
        let count = left.div_ceil(self.block_frames).min((FRAMES_A_PACKET / self.block_frames).max(1));
        let rest = &self.bytes[self.data.clone()][self.next * self.block_size..];
        let mut data = rest[..rest.len().min(count * self.block_size)].to_vec();
        data.resize(count * self.block_size, 0);
        if self.is_halved {
            data = data.chunks_exact(8).flat_map(|sample| &sample[4..]).copied().collect();
        }
        self.next += count;
        Some(Packet::new(0, Timestamp::new(first as i64), Duration::new((count * self.block_frames) as u64), data))
    }
}
