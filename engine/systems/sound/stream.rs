//! A clip's frames in order, for one voice: from memory, or decoded as they are asked for.

use std::sync::Arc;

use glam::Vec2;

use super::Clip;
use super::clip::Samples;
use super::decoder::Decoder;

/// How many frames of a decoded clip are given at a time.
const BATCH: usize = 512;

pub(crate) struct Stream {
    clip: Arc<Clip>,
    is_looping: bool,
    /// The next frame to give.
    next: u64,
    decoder: Option<Decoder>,
}

impl Stream {
    pub(crate) fn new(clip: Arc<Clip>, first: u64, is_looping: bool) -> Stream {
        let mut stream = Stream { clip, is_looping, next: 0, decoder: None };
        stream.seek(first);
        stream
    }

    fn seek(&mut self, frame: u64) {
        self.next = frame;
        if let Samples::Encoded(file) = &self.clip.samples {
            let opened = Decoder::open(file, frame..self.clip.frames());
            self.decoder = opened.map_err(|why| self.clip.damage.set(why)).ok();
        }
    }

    /// Adds at least one frame, or returns false at the end. A loop's last frame is followed by its first.
    pub(crate) fn read(&mut self, frames: &mut Vec<Vec2>) -> bool {
        if self.read_on(frames) {
            return true;
        }
        if !self.is_looping || self.next == 0 {
            return false;
        }
        self.seek(0);
        self.read_on(frames)
    }

    fn read_on(&mut self, frames: &mut Vec<Vec2>) -> bool {
        let before = frames.len();
        if let Samples::Decoded(all) = &self.clip.samples {
            frames.extend(all.iter().skip(self.next as usize).take(BATCH));
        } else if let Some(decoder) = &mut self.decoder
            && let Some(why) = decoder.read(frames).err().or(decoder.damage.take())
        {
            self.clip.damage.get_or_init(|| why);
        }
        self.next += (frames.len() - before) as u64;
        frames.len() > before
    }
}
