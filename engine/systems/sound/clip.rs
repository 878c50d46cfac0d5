//! The sound asset.

use std::sync::OnceLock;

use glam::Vec2;

use super::decoder::Decoder;
use crate::core::asset::{Asset, Loader};
use crate::core::data::{Diagnostic, Location};
use crate::core::pack::File;

/// A clip of up to so many frames, five and a half seconds at 48 kHz, is decoded when it loads.
const MAX_DECODED: u64 = 1 << 18;
/// How many frames short of its stated length a file may end. Encoders differ on how the last block counts.
const SHORTFALL: u64 = 2048;

/// A sound file. It has at least one frame.
pub struct Clip {
    /// Tells a reloaded clip from another one.
    pub(crate) path: String,
    rate: u32,
    frames: u64,
    pub(super) samples: Samples,
    location: Location,
    /// What was found wrong with the file, at loading or as it played.
    pub(super) damage: OnceLock<String>,
}

pub(super) enum Samples {
    /// Left and right.
    Decoded(Vec<Vec2>),
    /// The file, which each voice decodes as it plays.
    Encoded(File),
}

impl Clip {
    /// Frames a second.
    pub fn rate(&self) -> u32 {
        self.rate
    }

    /// Its length, in frames.
    pub fn frames(&self) -> u64 {
        self.frames
    }

    /// Whether it is decoded as it plays, and so takes no more memory than its file.
    pub fn is_streamed(&self) -> bool {
        matches!(self.samples, Samples::Encoded(_))
    }

    pub(crate) fn warning(&self) -> Option<Diagnostic> {
        let warning =
            Diagnostic::warning(format!("a part of this sound is damaged and left out: {}", self.damage.get()?));
        Some(warning.at(self.location.clone()))
    }

    /// Of a long file only the end is decoded, which shows that all of it is there.
    fn read(loader: &Loader) -> Result<Clip, String> {
        let file = loader.file().file;
        let stated = Decoder::length(file)?;
        let from = if stated > MAX_DECODED { stated - 2 * SHORTFALL } else { 0 };
        let mut decoder = Decoder::open(file, from..stated)?;
        let mut decoded = Vec::new();
        while decoder.read(&mut decoded)? {}
        let frames = from + decoded.len() as u64;
        if frames == 0 {
            return Err(decoder.damage.unwrap_or_else(|| "this sound has no samples".to_owned()));
        }
        if frames + SHORTFALL < stated && (decoder.damage.is_none() || decoded.is_empty()) {
            return Err(format!("this sound is cut short: it ends before the {stated} samples that it announces"));
        }
        Ok(Clip {
            path: file.path.to_lowercase(),
            rate: decoder.rate,
            frames,
            samples: if from == 0 { Samples::Decoded(decoded) } else { Samples::Encoded(file.clone()) },
            location: loader.file().location(0),
            damage: decoder.damage.map(OnceLock::from).unwrap_or_default(),
        })
    }
}

impl Asset for Clip {
    const KIND: &'static str = "sound";
    const EXTENSIONS: &'static [&'static str] = &["wav", "ogg", "flac", "mp3"];

    fn load(loader: &Loader) -> Result<Self, Diagnostic> {
        let clip = Clip::read(loader).map_err(|message| loader.error(0, message))?;
        clip.warning().into_iter().for_each(|warning| loader.report(warning));
        Ok(clip)
    }
}
