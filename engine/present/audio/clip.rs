use std::io::Cursor;

use glam::Vec2;
use hound::{SampleFormat, WavReader};
use lewton::inside_ogg::OggStreamReader;

use crate::core::asset::{Asset, Loader};
use crate::core::data::Diagnostic;

/// Of all channels together: ten minutes of stereo at 48 kHz, and 115 MB.
const MAX_SAMPLES: u64 = 10 * 60 * 48_000 * 2;
const MAX_RATE: u32 = 192_000;
const FULL_SCALE: f32 = 32768.0;

/// A sound file, decoded whole. It has at least one frame.
pub struct Clip {
    /// Tells a reloaded clip from another one.
    pub(super) path: String,
    rate: u32,
    channels: usize,
    /// Frame after frame.
    samples: Vec<i16>,
}

impl Clip {
    /// Frames a second.
    pub fn rate(&self) -> u32 {
        self.rate
    }

    pub fn frames(&self) -> usize {
        self.samples.len() / self.channels
    }

    /// Left and right.
    pub(super) fn frame(&self, index: usize) -> Vec2 {
        let first = index * self.channels;
        Vec2::new(self.samples[first].into(), self.samples[first + self.channels - 1].into()) / FULL_SCALE
    }

    /// One with no samples yet, if what a file's header says is within the limits.
    fn announced(path: &str, rate: u32, channels: usize, frames: u64) -> Result<Clip, String> {
        if !(1..=2).contains(&channels) {
            return Err(format!("this has {channels} channels; a sound may be mono or stereo"));
        }
        if !(1..=MAX_RATE).contains(&rate) {
            return Err(format!("this has {rate} samples a second; a sound may have 1 to {MAX_RATE}"));
        }
        let clip = Clip { path: path.to_lowercase(), rate, channels, samples: Vec::new() };
        clip.check_length(frames).map(|()| clip)
    }

    fn check_length(&self, frames: u64) -> Result<(), String> {
        let most = MAX_SAMPLES / self.channels as u64;
        if frames <= most {
            return Ok(());
        }
        let [seconds, allowed] = [frames, most].map(|frames| frames / u64::from(self.rate));
        Err(format!("this is {seconds} seconds long; at its sample rate and channels a sound may last {allowed}"))
    }

    fn from_wav(path: &str, bytes: &[u8]) -> Result<Clip, String> {
        let broken = |error| format!("this is not a whole WAV file of PCM or 32-bit float samples: {error}");
        let reader = WavReader::new(bytes).map_err(broken)?;
        let spec = reader.spec();
        let clip = Clip::announced(path, spec.sample_rate, spec.channels.into(), reader.duration().into())?;
        let to_full_scale = 2f32.powi(16 - i32::from(spec.bits_per_sample));
        let samples: Result<_, _> = match spec.sample_format {
            SampleFormat::Float => reader.into_samples::<f32>().map(|read| Ok((read? * FULL_SCALE) as i16)).collect(),
            SampleFormat::Int => {
                reader.into_samples::<i32>().map(|read| Ok((read? as f32 * to_full_scale) as i16)).collect()
            }
        };
        Ok(Clip { samples: samples.map_err(broken)?, ..clip })
    }

    fn from_ogg(path: &str, bytes: &[u8]) -> Result<Clip, String> {
        let broken = |error| format!("this is not a whole Ogg Vorbis file (Opus and FLAC are not read): {error}");
        let mut reader = OggStreamReader::new(Cursor::new(bytes)).map_err(broken)?;
        let (rate, channels) = (reader.ident_hdr.audio_sample_rate, reader.ident_hdr.audio_channels);
        let length = ogg_length(bytes).ok_or("this Ogg file is cut short: it has no last page")?;
        let mut clip = Clip::announced(path, rate, channels.into(), length)?;
        let serial = reader.stream_serial();
        while let Some(samples) = reader.read_dec_packet_itl().map_err(broken)? {
            if reader.stream_serial() != serial {
                return Err("this Ogg file is several joined together; export it as one".to_owned());
            }
            clip.samples.extend(samples);
            clip.check_length(clip.frames() as u64)?;
        }
        // The last block is padded, which would put a gap in a loop.
        clip.samples.truncate(length as usize * clip.channels);
        Ok(clip)
    }
}

/// The frame count in the header of the page that ends the stream.
fn ogg_length(bytes: &[u8]) -> Option<u64> {
    const ENDS_STREAM: u8 = 4;
    let header = bytes.windows(14).rfind(|header| header.starts_with(b"OggS\0") && header[5] & !1 == ENDS_STREAM)?;
    header[6..].try_into().ok().map(u64::from_le_bytes)
}

impl Asset for Clip {
    const KIND: &'static str = "sound";
    const EXTENSIONS: &'static [&'static str] = &["wav", "ogg"];

    /// Tells the format from the bytes, since files get renamed.
    fn load(loader: &Loader) -> Result<Self, Diagnostic> {
        let file = loader.file().file;
        let clip = match file.bytes.first_chunk() {
            Some(b"RIFF") => Clip::from_wav(&file.path, &file.bytes),
            Some(b"OggS") => Clip::from_ogg(&file.path, &file.bytes),
            _ => Err("this is neither a WAV nor an Ogg Vorbis file, whatever its name says".to_owned()),
        };
        match clip {
            Ok(clip) if clip.frames() == 0 => Err(loader.error(0, "this sound has no samples")),
            clip => clip.map_err(|message| loader.error(0, message)),
        }
    }
}
