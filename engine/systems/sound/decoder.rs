//! Decodes a stretch of a sound file to stereo, a packet at a time.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

use glam::Vec2;
use symphonia::core::codecs::audio::well_known::CODEC_ID_OPUS;
use symphonia::core::codecs::audio::{AudioDecoder, AudioDecoderOptions};
use symphonia::core::packet::Packet;

use super::container::Container;
use super::speakers;
use crate::core::pack::File;

const MAX_RATE: u32 = 384_000;
/// Frames decoded ahead of the first that is wanted. An MP3 packet may lean on ten before it.
const LEAD_IN: u64 = 16_384;
/// Float files may go past full scale, but what is far past it would have the limiter silence all else.
const LOUDEST: f32 = 8.0;

pub(super) struct Decoder {
    container: Container,
    codec: Box<dyn AudioDecoder>,
    /// Frames a second.
    pub rate: u32,
    /// The frames that are yet to be given.
    wanted: Range<u64>,
    has_begun: bool,
    /// The timestamp at which the last packet ended.
    packet_end: Option<i64>,
    interleaved: Vec<f32>,
    /// Why a packet was left out, if one was.
    pub damage: Option<String>,
}

impl Decoder {
    /// The frames in a file.
    pub(crate) fn length(file: &File) -> Result<u64, String> {
        guarded(|| Container::open(file)?.length())
    }

    pub(crate) fn open(file: &File, wanted: Range<u64>) -> Result<Decoder, String> {
        guarded(|| {
            let mut container = Container::open(file)?;
            let rate = container.parameters.sample_rate.unwrap_or(0);
            if !(1..=MAX_RATE).contains(&rate) {
                return Err(format!("this has {rate} samples a second; a sound may have 1 to {MAX_RATE}"));
            }
            if container.parameters.codec == CODEC_ID_OPUS {
                return Err("this is Opus, which is not read; export it as Ogg Vorbis".to_owned());
            }
            // Symphonia would cut an MP3 at a length that it only estimates.
            let options = AudioDecoderOptions::default().gapless(!container.is_mpeg());
            let codec = symphonia::default::get_codecs().make_audio_decoder(&container.parameters, &options);
            let codec = codec.map_err(|error| format!("this sound cannot be decoded: {error}"))?;
            if wanted.start > LEAD_IN && !container.seek(wanted.start - LEAD_IN) {
                container = Container::open(file)?;
            }
            Ok(Decoder {
                container,
                codec,
                rate,
                wanted,
                has_begun: false,
                packet_end: None,
                interleaved: Vec::new(),
                damage: None,
            })
        })
    }

    /// The frames that the header of an MP3 announces. Other formats give theirs as their length.
    pub(crate) fn announced_length(&self, file: &File) -> Option<u64> {
        guarded(|| Ok(self.container.is_mpeg().then(|| Container::announced_length(file)).flatten())).ok()?
    }

    /// Adds at least one frame, or returns false at the end.
    pub(crate) fn read(&mut self, frames: &mut Vec<Vec2>) -> Result<bool, String> {
        let before = frames.len();
        guarded(|| {
            while frames.len() == before && self.read_packet(frames)? {}
            Ok(frames.len() > before)
        })
    }

    fn read_packet(&mut self, frames: &mut Vec<Vec2>) -> Result<bool, String> {
        let Some(packet) = self.container.next_packet()? else { return Ok(false) };
        self.note_gap(&packet);
        let trimmed = if self.container.is_mpeg() { 0 } else { packet.trim_start.get() };
        let first = i128::from(packet.pts.get()) + i128::from(trimmed) - i128::from(self.container.origin);
        // Once begun, frames are counted, since the timestamps of some files stray.
        let early = if self.has_begun { 0 } else { (i128::from(self.wanted.start) - first).max(0) as u64 };
        if self.wanted.is_empty() || early > packet.block_dur().get().saturating_add(LEAD_IN) {
            return Ok(true);
        }
        let buffer = match self.codec.decode(&packet) {
            Ok(buffer) => buffer,
            Err(_) if early > 0 && self.wanted.start > 0 => return Ok(true),
            Err(error) => {
                self.damage.get_or_insert_with(|| error.to_string());
                return Ok(true);
            }
        };
        let count = (buffer.frames() as u64).saturating_sub(early).min(self.wanted.end - self.wanted.start);
        if count == 0 {
            return Ok(true);
        }
        let channels = buffer.spec().channels().count();
        let weights = speakers::weights(channels, self.container.mask);
        buffer.copy_to_vec_interleaved(&mut self.interleaved);
        let audible = |sample: f32| if sample.is_finite() { sample.clamp(-LOUDEST, LOUDEST) } else { 0.0 };
        let mixed = |frame: &[f32]| frame.iter().zip(&weights).map(|(it, weight)| audible(*it) * *weight).sum::<Vec2>();
        frames.extend(self.interleaved.chunks_exact(channels).skip(early as usize).take(count as usize).map(mixed));
        self.wanted.start += count;
        self.has_begun = true;
        Ok(true)
    }

    /// Symphonia passes silently over a block or page with a wrong checksum, so only the timestamps show the loss.
    fn note_gap(&mut self, packet: &Packet) {
        let start = packet.pts.get();
        let expected = self.packet_end.replace(start.saturating_add_unsigned(packet.block_dur().get()));
        if let Some((expected, tolerance)) = expected.zip(self.container.timestamp_tolerance())
            && self.has_begun
            && !self.wanted.is_empty()
            && start > expected.saturating_add_unsigned(tolerance)
        {
            let seconds = |at: i64| at.saturating_sub(self.container.origin) as f64 / f64::from(self.rate);
            let (from, to) = (seconds(expected), seconds(start));
            self.damage.get_or_insert_with(|| format!("nothing can be read from {from:.2} to {to:.2} seconds"));
        }
    }
}

/// Symphonia has assertions that a damaged file can reach.
fn guarded<T>(work: impl FnOnce() -> Result<T, String>) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err("this sound is too damaged to decode".to_owned()))
}
