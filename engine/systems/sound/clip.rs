//! The sound asset.

use std::sync::OnceLock;

use glam::Vec2;

use super::container::SHORTFALL;
use super::decoder::Decoder;
use crate::core::asset::{Asset, AssetType, Assets, Loader};
use crate::core::data::{Diagnostic, Location};
use crate::core::pack::File;

/// A clip of up to so many frames, five and a half seconds at 48 kHz, is decoded when it loads.
const MAX_DECODED: u64 = 1 << 18;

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
        let bytes = loader.shared_bytes();
        let file = &File::of(loader.file().file.path.clone(), bytes.clone());
        let stated = Decoder::length(file)?;
        let from = if stated > MAX_DECODED { stated - 2 * SHORTFALL } else { 0 };
        let mut decoder = Decoder::open(file, from..stated)?;
        let mut decoded = Vec::new();
        while decoder.read(&mut decoded)? {}
        let kept = if from == 0 { size_of_val(&*decoded) } else { bytes.len() };
        loader.reserve(kept as u64).map_err(|refusal| refusal.message)?;
        let frames = from + decoded.len() as u64;
        if frames == 0 {
            return Err(decoder.damage.unwrap_or_else(|| "this sound has no samples".to_owned()));
        }
        if frames + SHORTFALL < stated && (decoder.damage.is_none() || decoded.is_empty()) {
            return Err(format!("this sound is cut short: it ends before the {stated} samples that it announces"));
        }
        if let Some(announced) = decoder.announced_length(file).filter(|announced| stated + SHORTFALL < *announced) {
            let [has, whole] = [stated, announced].map(|frames| frames as f64 / f64::from(decoder.rate));
            let message = format!(
                "this sound is cut short or has lost a part: it has {has:.2} of the {whole:.2} seconds that it announces"
            );
            loader.report(Diagnostic::warning(message).at(loader.file().location(0)));
        }
        let bad_page = || super::ogg::first_bad_page(&bytes).map(|at| format!("the page at byte {at} cannot be read"));
        Ok(Clip {
            path: file.path.to_lowercase(),
            rate: decoder.rate,
            frames,
            samples: if from == 0 { Samples::Decoded(decoded) } else { Samples::Encoded(file.clone()) },
            location: loader.file().location(0),
            damage: decoder.damage.or_else(bad_page).map(OnceLock::from).unwrap_or_default(),
        })
    }

    /// Decodes all of a streamed clip, and gives the first thing that is wrong with it.
    fn find_damage(&self) -> Result<(), String> {
        let Samples::Encoded(file) = &self.samples else { return Ok(()) };
        let mut decoder = Decoder::open(file, 0..self.frames)?;
        let (mut batch, mut missing) = (Vec::new(), self.frames);
        while decoder.damage.is_none() && decoder.read(&mut batch)? {
            missing -= batch.len() as u64;
            batch.clear();
        }
        let seconds = missing as f64 / f64::from(self.rate);
        let shortfall = (missing > SHORTFALL).then(|| format!("{seconds:.2} seconds cannot be read"));
        decoder.damage.or(shortfall).map_or(Ok(()), Err)
    }
}

/// Warns of damage in the middle of long files, which loading does not take the time to look for.
pub(super) fn check_streamed(assets: &Assets) {
    for clip in assets.names(&AssetType::of::<Clip>()).iter().filter_map(|name| assets.named::<Clip>(name)) {
        if let Err(why) = clip.find_damage() {
            clip.damage.get_or_init(|| why);
        }
        clip.warning().into_iter().for_each(|warning| assets.report(warning));
    }
}

impl Asset for Clip {
    const KIND: &'static str = "sound";
    const EXTENSIONS: &'static [&'static str] = &["wav", "ogg", "flac", "mp3"];
    const IS_DROPPABLE: bool = true;

    fn load(loader: &Loader) -> Result<Self, Diagnostic> {
        let clip = Clip::read(loader).map_err(|message| loader.error(0, message))?;
        clip.warning().into_iter().for_each(|warning| loader.report(warning));
        Ok(clip)
    }
}
