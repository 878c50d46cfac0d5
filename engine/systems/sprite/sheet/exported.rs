//! Makes a sheet of what Aseprite or TexturePacker exported.

use std::sync::Arc;

use glam::UVec2;
use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::json::{self, Export, Frame, FrameTag, Slice, blame};
use super::pages::Pages;
use super::timeline::{Sequence, Timeline};
use super::{Cell, Clip, Direction, FrameName, MAX_CLIPS, MAX_FRAMES, Sheet, Step, stem};
use crate::core::asset::Loader;
use crate::core::data::{DataError, Diagnostic, Severity};
use crate::core::pack::Found;
use crate::systems::image::Image;

/// For a frame that has no duration.
const SECONDS: f64 = 1.0 / 12.0;

/// A clip as the file gives it, which a TOML sheet may add to.
pub(super) struct Tag {
    pub name: String,
    pub steps: Vec<Step>,
    pub direction: Direction,
    pub passes: Option<u32>,
}

/// What a TOML sheet says of the export that it builds on.
#[derive(Default)]
pub(super) struct Options {
    /// Takes the place of the one that the file names.
    pub image: Option<Arc<Image>>,
    /// It cuts frames of its own from the first page.
    pub has_frames: bool,
    pub first_frame: Option<usize>,
}

struct Builder<'a> {
    loader: &'a Loader<'a>,
    file: Found<'a>,
    frames: &'a [&'a Frame],
    timeline: Timeline<'a>,
    sheet: Sheet,
    tags: Vec<Tag>,
    /// The frame that stands for those that were left out as empty.
    blank: Option<usize>,
    /// How often each kind of thing has had each name.
    uses: FxHashMap<(&'static str, String), usize>,
    has_warned: bool,
}

pub(super) fn read<'a>(
    loader: &Loader<'a>,
    file: Found<'a>,
    options: Options,
) -> Result<(Sheet, Vec<Tag>), Diagnostic> {
    let keeps_first = options.has_frames || options.image.is_some();
    let mut pages = Pages::read(loader, file, options.image)?;
    let (image, cells) = match pages.join(Some(loader), keeps_first) {
        Err(diagnostic) if pages.drop_related() => {
            let message = format!("{}, so this sheet has only its own", diagnostic.message);
            loader.report(Diagnostic { severity: Severity::Warning, message, ..diagnostic });
            pages.join(None, keeps_first)?
        }
        joined => joined?,
    };
    let (export, frames) = (&pages.export, Vec::from_iter(pages.list.iter().flat_map(|page| &page.frames)));
    if export.meta.frame_tags.len() > MAX_CLIPS {
        return Err(blame(file, "frameTags", DataError::new(format!("a sheet has at most {MAX_CLIPS} clips"))));
    }
    let mut sheet = Sheet { scale: pages.list[0].scale, ..Sheet::new(loader, image) };
    sheet.pixels_per_metre *= sheet.scale;
    let timeline = Timeline::new(&frames, &export.meta, options.first_frame);
    let (tags, uses) = Default::default();
    let mut builder =
        Builder { loader, file, frames: &frames, timeline, sheet, tags, blank: None, uses, has_warned: false };
    builder.fill(export, cells).map_err(|(name, error)| blame(file, &name, error))?;
    if let Some(doubt) = builder.timeline.doubt {
        builder.warn("frameTags", doubt.to_owned());
    }
    Ok((builder.sheet, builder.tags))
}

impl Builder<'_> {
    /// An error comes with the name of what it is about.
    fn fill(&mut self, export: &Export, cells: Vec<Cell>) -> Result<(), (String, DataError)> {
        let about = |name: &str, added: Result<(), DataError>| added.map_err(|error| (name.to_owned(), error));
        for (frame, cell) in self.frames.iter().zip(cells) {
            about(&frame.filename, self.add_frame(&frame.filename, cell))?;
        }
        // Every slice's first key is numbered before any later key.
        for is_first in [true, false] {
            for slice in &export.meta.slices {
                about(&slice.name, self.add_slice(slice, is_first))?;
            }
        }
        for (index, tag) in export.meta.frame_tags.iter().enumerate() {
            about(&tag.name, self.add_tag(index, tag, export.meta.renumbers_tags()))?;
        }
        for (name, frames) in &export.animations {
            let frames = frames.iter().map(|frame| self.sheet.frame(&FrameName::Name(frame.clone())).map(Some));
            let frames: Result<Sequence, _> = frames.collect();
            about(name, frames.and_then(|frames| self.add_clip(name, &frames, Direction::Forward, None)))?;
        }
        if export.meta.frame_tags.is_empty() && export.animations.is_empty() && self.frames.len() > 1 {
            let every = || (0..self.frames.len()).map(Some).collect();
            let clips = match self.frames[0].duration {
                Some(_) => vec![("all", self.timeline.whole().unwrap_or_else(every))],
                None => numbered(self.frames),
            };
            for (name, frames) in clips {
                about(name, self.add_clip(name, &frames, Direction::Forward, None))?;
            }
        }
        Ok(())
    }

    fn warn(&self, name: &str, message: String) {
        self.loader
            .report(Diagnostic { severity: Severity::Warning, ..blame(self.file, name, DataError::new(message)) });
    }

    /// A name that is taken gets a number. One warning tells of that for the whole file.
    fn free_name(&mut self, kind: &'static str, name: &str) -> String {
        let count = *self.uses.entry((kind, name.to_owned())).and_modify(|count| *count += 1).or_insert(1);
        if count == 1 {
            return name.to_owned();
        }
        let free = format!("{name} ({count})");
        if !name.is_empty() && !std::mem::replace(&mut self.has_warned, true) {
            self.warn(name, format!("two {kind} have this name, so the later is called \"{free}\", and so on"));
        }
        self.free_name(kind, &free)
    }

    fn add_frame(&mut self, name: &str, cell: Cell) -> Result<(), DataError> {
        let name = self.free_name("frames or slices", name);
        self.sheet.add_frame(Some(&name), cell).map(drop)
    }

    fn add_slice(&mut self, slice: &Slice, is_first: bool) -> Result<(), DataError> {
        let start = |index: usize| slice.keys.get(index).map_or(usize::MAX, |key| key.frame.0.max(0) as usize);
        let keys = slice.keys.iter().enumerate();
        let shown =
            keys.filter_map(|(index, key)| Some((key, self.timeline.first_between(start(index), start(index + 1))?)));
        let mut shown = Vec::from_iter(shown).into_iter();
        match (shown.next(), slice.keys.first()) {
            (Some((key, frame)), _) if is_first => self.add_frame(&slice.name, key.cell(self.sheet.frames[frame])),
            (None, Some(key)) if self.timeline.is_by_place => {
                self.sheet.frame(&FrameName::Number(key.frame.0 as u32)).map(drop)
            }
            _ => shown.try_for_each(|(key, frame)| {
                self.add_frame(&format!("{} {}", slice.name, key.frame.0), key.cell(self.sheet.frames[frame]))
            }),
        }
    }

    fn add_tag(&mut self, index: usize, tag: &FrameTag, is_renumbered: bool) -> Result<(), DataError> {
        let (from, to) = (tag.from.0, tag.to.0);
        if is_renumbered && to == from - 1 {
            return Ok(());
        }
        let last = if self.timeline.is_by_place { self.frames.len() } else { MAX_FRAMES } - 1;
        if from < 0 || from > to || to as usize > last {
            return Err(DataError::new(format!(
                "expected frames from 0 to {last}, the lower first, got {from} to {to}"
            )));
        }
        let direction = match tag.direction.to_lowercase().as_str() {
            "" | "forward" => Direction::Forward,
            "reverse" => Direction::Reverse,
            "pingpong" => Direction::PingPong,
            "pingpong_reverse" => Direction::PingPongReverse,
            other => {
                return Err(DataError::unknown(
                    "direction",
                    other,
                    ["forward", "reverse", "pingpong", "pingpong_reverse"],
                ));
            }
        };
        let passes = json::number(&tag.repeat).map(|passes| passes as u32).filter(|passes| *passes > 0);
        let layers = self.timeline.sequences(index).take(MAX_FRAMES / tag.range().len() + 1);
        let layers = Vec::from_iter(layers.map(|(layer, frames)| (format!("{layer}/{}", tag.name), frames)));
        if let Some((_, frames)) = layers.first() {
            self.add_clip(&tag.name, frames, direction, passes)?;
        }
        if self.timeline.is_split(index) {
            layers.iter().try_for_each(|(name, frames)| self.add_clip(name, frames, direction, passes))?;
        }
        Ok(())
    }

    /// The export does not say how long an empty frame lasts, so it takes the time of the one before it.
    fn add_clip(
        &mut self,
        name: &str,
        frames: &Sequence,
        direction: Direction,
        passes: Option<u32>,
    ) -> Result<(), DataError> {
        if self.blank.is_none() && frames.contains(&None) {
            self.blank = Some(self.sheet.add_frame(None, Cell { stored: UVec2::ZERO, ..self.sheet.frames[0] })?);
        }
        let mut timed = frames.iter().flatten().next().copied().unwrap_or(0);
        let step = |frame: &Option<usize>| {
            timed = frame.unwrap_or(timed);
            let seconds = self.frames.get(timed).and_then(|it| it.duration).map_or(SECONDS, |ms| ms.min(1e9) / 1e3);
            Step { frame: frame.or(self.blank).unwrap_or(0), seconds, signal: None }
        };
        let steps: Vec<Step> = frames.iter().map(step).collect();
        let name = self.free_name("clips", name);
        self.sheet.add_clip(Clip::new(&name, steps.clone(), direction, passes, None)?)?;
        self.tags.push(Tag { name, steps, direction, passes });
        Ok(())
    }
}

/// A clip for each run of names such as `walk_01.png`, `walk_02.png`. Past so many, they are hardly animations.
fn numbered<'a>(frames: &[&'a Frame]) -> Vec<(&'a str, Sequence)> {
    const MOST: usize = 1024;
    let mut runs: IndexMap<&str, Vec<(u64, usize)>> = IndexMap::new();
    for (index, frame) in frames.iter().enumerate() {
        let name = stem(&frame.filename);
        let prefix = name.trim_end_matches(|c: char| c.is_ascii_digit());
        if let Ok(number) = name[prefix.len()..].parse() {
            runs.entry(prefix).or_default().push((number, index));
        }
    }
    runs.values_mut().for_each(|run| run.sort_unstable());
    let runs = runs.into_iter().filter(|(_, run)| run.len() > 1).take(MOST);
    runs.map(|(name, run)| {
        (name.trim_end_matches(['_', '-', ' ', '/', '.']), run.iter().map(|(_, at)| Some(*at)).collect())
    })
    .collect()
}
