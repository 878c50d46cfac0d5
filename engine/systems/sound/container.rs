//! Takes the packets out of a sound file.

use std::io::{Cursor, ErrorKind};
use std::ops::Range;

use symphonia::core::audio::Channels;
use symphonia::core::codecs::audio::AudioCodecParameters;
use symphonia::core::codecs::audio::well_known::{
    CODEC_ID_FLAC, CODEC_ID_MP1, CODEC_ID_MP2, CODEC_ID_MP3, CODEC_ID_VORBIS,
};
use symphonia::core::errors::Error;
use symphonia::core::formats::probe::Hint;
use symphonia::core::formats::{FormatReader, SeekMode, SeekTo, Track, TrackType};
use symphonia::core::io::{MediaSource, MediaSourceStream, ReadOnlySource};
use symphonia::core::packet::Packet;
use symphonia::core::units::Timestamp;

use super::{tags, wav};
use crate::core::pack::{Bytes, File};

const UNKNOWN_FORMAT: &str = "this is not a WAV, Ogg, FLAC or MP3 file, whatever its name says";
/// How many frames a file's timestamps and stated length may be out by. Encoders differ on how a block counts.
pub(super) const SHORTFALL: u64 = 2048;

pub(super) struct Container {
    reader: Reader,
    pub parameters: AudioCodecParameters,
    /// Which speakers the channels are for, or 0.
    pub mask: u64,
    /// The timestamp of the first frame. It is not 0 in a piece that was cut from an Ogg stream.
    pub origin: i64,
}

enum Reader {
    Wav(wav::Blocks),
    Other(Box<dyn FormatReader>, Track),
}

struct Part(Bytes, Range<usize>);

impl AsRef<[u8]> for Part {
    fn as_ref(&self) -> &[u8] {
        &self.0[self.1.clone()]
    }
}

impl Container {
    pub(crate) fn open(file: &File) -> Result<Container, String> {
        Container::read(file, |bytes| Box::new(bytes))
    }

    /// The frames that an MP3's Xing, Info or VBRI header announces, if it has one.
    pub(crate) fn announced_length(file: &File) -> Option<u64> {
        // Where it can seek, symphonia gives an estimate in place of a missing header.
        match Container::read(file, |bytes| Box::new(ReadOnlySource::new(bytes))).ok()?.reader {
            Reader::Other(_, track) => track.num_frames,
            Reader::Wav(_) => None,
        }
    }

    /// Tells the format from the bytes, since files get renamed.
    fn read(file: &File, source: fn(Cursor<Part>) -> Box<dyn MediaSource>) -> Result<Container, String> {
        let bytes = &file.read().map_err(|error| error.to_string())?;
        let untagged = 0..tags::before_trailing(bytes).len();
        let part = match bytes[bytes.iter().take_while(|byte| **byte == 0).count()..] {
            _ if wav::is_wav(bytes) => match wav::read(bytes)? {
                wav::Contents::Mp3(part) => part,
                wav::Contents::Blocks(blocks) => {
                    let (parameters, mask) = (blocks.parameters.clone(), blocks.mask);
                    return Ok(Container { reader: Reader::Wav(blocks), parameters, mask, origin: 0 });
                }
            },
            [b'O', b'g', b'g', b'S', ..] | [b'f', b'L', b'a', b'C', ..] => untagged,
            [b'I', b'D', b'3', ..] | [0xff, 0xe0..=0xff, ..] => untagged,
            // One that was cut from a stream begins anywhere.
            _ if file.path.to_lowercase().ends_with(".mp3") => untagged,
            // Symphonia would search on, and take any two bytes that look like it for the start of an MP3.
            _ => return Err(UNKNOWN_FORMAT.to_owned()),
        };
        if is_free_format(tags::after_leading(&bytes[part.clone()])) {
            return Err("this MP3 is in free format, which is not read; export it at a standard bit rate".to_owned());
        }
        let source = MediaSourceStream::new(source(Cursor::new(Part(bytes.clone(), part))), Default::default());
        let reader =
            symphonia::default::get_probe().probe(&Hint::new(), source, Default::default(), Default::default());
        let reader = reader.map_err(describe)?;
        let no_sound = "this file has no sound in it";
        let track = reader.first_track_known_codec(TrackType::Audio).ok_or(no_sound)?.clone();
        let mut parameters = track.codec_params.as_ref().and_then(|it| it.audio()).ok_or(no_sound)?.clone();
        if parameters.codec == CODEC_ID_VORBIS && parameters.channels.as_ref().is_some_and(|it| it.count() == 6) {
            parameters.extra_data.iter_mut().for_each(|headers| reverse_coupling(headers));
        }
        let mask = if let Some(Channels::Positioned(speakers)) = parameters.channels { speakers.bits() } else { 0 };
        let first = track.start_ts.get().saturating_add(track.delay.unwrap_or(0).into());
        let origin = if bytes.starts_with(b"OggS") { first.max(0) } else { 0 };
        Ok(Container { reader: Reader::Other(reader, track), parameters, mask, origin })
    }

    /// Whether it is MP3, or one of the two older layers that go by that name too.
    pub(crate) fn is_mpeg(&self) -> bool {
        [CODEC_ID_MP1, CODEC_ID_MP2, CODEC_ID_MP3].contains(&self.parameters.codec)
    }

    /// By how many frames the timestamps of an undamaged file may skip. `None` if the file has none of its own.
    pub(crate) fn timestamp_tolerance(&self) -> Option<u64> {
        match self.parameters.codec {
            CODEC_ID_FLAC => Some(0),
            CODEC_ID_VORBIS => Some(SHORTFALL),
            _ => None,
        }
    }

    /// In frames, without the encoder's padding.
    pub(crate) fn length(mut self) -> Result<u64, String> {
        let is_mpeg = self.is_mpeg();
        let padding = match &self.reader {
            Reader::Wav(blocks) => return Ok(blocks.frames),
            Reader::Other(_, track) => match track.num_frames {
                // An MP3 states no length, or only that of the first of several that were joined.
                Some(frames) if !is_mpeg => return Ok(frames.saturating_sub(self.origin as u64)),
                _ => track.padding.unwrap_or(0),
            },
        };
        let mpeg_frames = match self.parameters.codec {
            CODEC_ID_MP1 => 384,
            CODEC_ID_MP3 if self.parameters.sample_rate < Some(32_000) => 576,
            _ => 1152,
        };
        let mut end = 0;
        while let Some(packet) = self.next_packet()? {
            let frames = if is_mpeg { mpeg_frames } else { packet.block_dur().get() };
            end = packet.pts.get().saturating_add_unsigned(frames);
        }
        Ok(end.saturating_sub(self.origin).saturating_sub(padding.into()).max(0) as u64)
    }

    /// Goes to `frame` or before it. Where that fails, the place is unknown.
    pub(crate) fn seek(&mut self, frame: u64) -> bool {
        match &mut self.reader {
            Reader::Wav(blocks) => blocks.seek(frame),
            Reader::Other(reader, track) => {
                let ts = Timestamp::new(self.origin.saturating_add_unsigned(frame));
                return reader.seek(SeekMode::Accurate, SeekTo::Timestamp { ts, track_id: track.id }).is_ok();
            }
        }
        true
    }

    pub(crate) fn next_packet(&mut self) -> Result<Option<Packet>, String> {
        match &mut self.reader {
            Reader::Wav(blocks) => Ok(blocks.next_packet()),
            Reader::Other(reader, track) => loop {
                match reader.next_packet().map_err(describe)? {
                    Some(packet) if packet.track_id != track.id => {}
                    packet => return Ok(packet),
                }
            },
        }
    }
}

/// Whether the first MPEG frame names no bit rate. A later header like it shows that those bytes are not chance.
fn is_free_format(bytes: &[u8]) -> bool {
    let [0xff, kind @ 0xe0..=0xff, rates @ 0..=0x0b, rest @ ..] = bytes else { return false };
    // The two lowest bits, of padding and for private use, vary from frame to frame.
    let is_alike = |header: &[u8]| header[..2] == [0xff, *kind] && header[2] >> 2 == rates >> 2;
    kind & 0b110 != 0 && rest.windows(3).take(8192).any(is_alike)
}

/// Symphonia 0.6.1 undoes the coupling of Vorbis channels first step first, where the format says last first. That
/// matters only in libvorbis's 5.1, so its four steps are turned round in the setup header.
fn reverse_coupling(headers: &mut [u8]) {
    // From the lowest bit: a flag, the count less one in 8 bits, and each step's two channels in 3 bits each.
    let packed =
        |steps: [(u64, u64); 4]| steps.iter().rfold(0, |bits, (a, b)| bits << 6 | b << 3 | a) << 9 | 3 << 1 | 1;
    let (written, reversed) = (packed([(0, 2), (3, 4), (0, 1), (0, 3)]), packed([(0, 3), (0, 1), (3, 4), (0, 2)]));
    for at in 0..headers.len() {
        let Some(bytes) = headers[at..].first_chunk_mut() else { break };
        let bits = u64::from_le_bytes(*bytes);
        if let Some(shift) = (0..8).find(|shift| (bits >> shift) & ((1 << 33) - 1) == written) {
            *bytes = (bits ^ ((written ^ reversed) << shift)).to_le_bytes();
        }
    }
}

fn describe(error: Error) -> String {
    match error {
        Error::IoError(error) if error.kind() == ErrorKind::UnexpectedEof => "this sound is cut short".to_owned(),
        Error::ResetRequired => "this Ogg file is several joined together; export it as one".to_owned(),
        Error::Unsupported(what) if what.contains("no suitable format") => UNKNOWN_FORMAT.to_owned(),
        error => format!("this is not a whole Ogg, FLAC or MP3 file: {error}"),
    }
}
