//! The JSON that Aseprite and TexturePacker export, in its array and its hash form.

use std::fmt;
use std::sync::Arc;

use glam::{IVec2, UVec2, Vec2};
use indexmap::IndexMap;
use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, SeqAccess, Visitor};

use super::{Cell, Clip, Direction, FrameName, Sheet, Step, line_of, stem};
use crate::asset::Loader;
use crate::data::{Invalid, Problem};
use crate::model::make_unique;
use crate::pack::{Found, clean_path};
use crate::render::Image;

/// For a frame that has no duration.
const SECONDS: f64 = 1.0 / 12.0;

#[derive(Deserialize)]
struct Export {
    #[serde(deserialize_with = "in_file_order")]
    frames: Vec<Frame>,
    #[serde(default)]
    animations: IndexMap<String, Vec<String>>,
    #[serde(default)]
    meta: Meta,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Meta {
    image: String,
    frame_tags: Vec<FrameTag>,
    slices: Vec<Slice>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Frame {
    #[serde(default)]
    filename: String,
    frame: Rect,
    #[serde(default)]
    rotated: bool,
    sprite_source_size: Option<Rect>,
    source_size: Option<Rect>,
    #[serde(alias = "anchor")]
    pivot: Option<Point>,
    /// Milliseconds.
    duration: Option<f64>,
}

/// A number of pixels, which a tool that passed the file on may have written as `16.0`.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(try_from = "f64")]
struct Whole(i32);

impl TryFrom<f64> for Whole {
    type Error = String;

    fn try_from(number: f64) -> Result<Whole, String> {
        let fits = number.fract() == 0.0 && number.abs() <= 1e6;
        fits.then_some(Whole(number as i32))
            .ok_or_else(|| format!("expected a whole number up to a million, got {number}"))
    }
}

#[derive(Clone, Copy, Deserialize)]
struct Rect {
    #[serde(default)]
    x: Whole,
    #[serde(default)]
    y: Whole,
    w: Whole,
    h: Whole,
}

impl Rect {
    fn corner(self) -> IVec2 {
        IVec2::new(self.x.0, self.y.0)
    }

    fn size(self) -> IVec2 {
        IVec2::new(self.w.0, self.h.0)
    }
}

#[derive(Clone, Copy, Deserialize)]
struct Point {
    x: f32,
    y: f32,
}

#[derive(Deserialize)]
struct FrameTag {
    name: String,
    from: Whole,
    to: Whole,
    #[serde(default)]
    direction: String,
    /// Aseprite writes this number as text.
    #[serde(default)]
    repeat: serde_json::Value,
}

#[derive(Deserialize)]
struct Slice {
    name: String,
    keys: Vec<SliceKey>,
}

#[derive(Deserialize)]
struct SliceKey {
    frame: Whole,
    bounds: Rect,
    /// In pixels.
    pivot: Option<Point>,
}

/// Tags count frames by their place in the file, so the hash form must not pass through a sorted map.
fn in_file_order<'de, D: Deserializer<'de>>(source: D) -> Result<Vec<Frame>, D::Error> {
    struct Frames;
    impl<'de> Visitor<'de> for Frames {
        type Value = Vec<Frame>;

        fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
            out.write_str("a list of frames, or frames by name")
        }

        fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Vec<Frame>, A::Error> {
            std::iter::from_fn(|| list.next_element().transpose()).collect()
        }

        fn visit_map<A: MapAccess<'de>>(self, mut table: A) -> Result<Vec<Frame>, A::Error> {
            let entries = std::iter::from_fn(|| table.next_entry().transpose());
            entries.map(|entry| entry.map(|(filename, frame)| Frame { filename, ..frame })).collect()
        }
    }
    source.deserialize_any(Frames)
}

/// A clip as the file gives it, which a TOML sheet may add to.
pub(super) struct Tag {
    pub name: String,
    pub steps: Vec<Step>,
    pub direction: Direction,
    pub passes: Option<u32>,
}

/// `image` takes the place of the one that the file names.
pub(super) fn read(loader: &Loader, found: Found, image: Option<Arc<Image>>) -> Result<(Sheet, Vec<Tag>), Problem> {
    let text = found.text()?;
    let blame = |name: &str, fault: Invalid| {
        let quoted = format!("\"{name}\"");
        Problem::error(format!("{quoted}: {fault}")).at(found.location(line_of(&text, &quoted)))
    };
    let export: Export = serde_json::from_str(&text).map_err(|error| {
        let message = format!("{error}; expected a sheet in the \"JSON Array\" or \"JSON Hash\" form");
        Problem::error(message).at(found.location(error.line() as u32))
    })?;
    let image = image.map_or_else(|| find_image(loader, &found.file.path, &export.meta.image), Ok);
    let mut sheet = Sheet::new(loader, image.map_err(|fault| blame("image", fault))?);
    if export.frames.is_empty() {
        return Err(blame("frames", Invalid::new("a sheet needs at least one frame")));
    }
    let number_repeats = |what: &str, names: Vec<&mut String>| {
        let changed = make_unique(names.into_iter().filter(|name| !name.is_empty()).collect());
        if let Some(first) = changed.first() {
            let message = format!("{what} share a name, so the later ones are numbered, as \"{first}\" is");
            loader.report(Problem::warning(message).at(found.location(0)));
        }
    };
    let names = export.frames.iter().map(|frame| &frame.filename).chain(export.meta.slices.iter().map(|it| &it.name));
    let mut names: Vec<String> = names.cloned().collect();
    number_repeats("frames or slices", names.iter_mut().collect());
    for (frame, name) in export.frames.iter().zip(&names) {
        let added = frame.cell().and_then(|cell| sheet.add_frame(Some(name), cell));
        added.map_err(|fault| blame(&frame.filename, fault))?;
    }
    for (slice, name) in export.meta.slices.iter().zip(&names[export.frames.len()..]) {
        let Some(key) = slice.keys.first() else { continue };
        let added = key.cell(&sheet).and_then(|cell| sheet.add_frame(Some(name), cell));
        added.map_err(|fault| blame(&slice.name, fault))?;
    }
    let mut tags = export.tags(&sheet).map_err(|(name, fault)| blame(name, fault))?;
    number_repeats("tags", tags.iter_mut().map(|tag| &mut tag.name).collect());
    for Tag { name, steps, direction, passes } in &tags {
        let added = Clip::new(name, steps.clone(), *direction, *passes, None).and_then(|clip| sheet.add_clip(clip));
        added.map_err(|fault| blame(name, fault))?;
    }
    Ok((sheet, tags))
}

/// Exporters write the path that the image had on the artist's machine, so its bare name and the JSON's own are
/// tried too.
fn find_image(loader: &Loader, json: &str, named: &str) -> Result<Arc<Image>, Invalid> {
    let (folder, file) = json.rsplit_once('/').unwrap_or(("", json));
    let bare = named.rsplit(['/', '\\']).next().unwrap_or(named);
    let tried = [named.to_owned(), bare.to_owned(), format!("{}.png", stem(file)), format!("{}.png", stem(stem(file)))];
    let path = tried.iter().filter_map(|name| clean_path(folder, name).ok()).find(|path| loader.read(path).is_ok());
    loader.asset(
        &path.ok_or_else(|| Invalid::new(format!("neither \"{bare}\" nor \"{}\" is beside this file", tried[2])))?,
    )
}

impl Frame {
    fn cell(&self) -> Result<Cell, Invalid> {
        let offset = self.sprite_source_size.map_or(IVec2::ZERO, Rect::corner);
        let size = self.source_size.map_or(self.frame.size(), Rect::size);
        if self.frame.corner().min(self.frame.size()).min(offset).min(size).min_element() < 0 {
            return Err(Invalid::new("a frame's place and size cannot be below 0"));
        }
        let plain = Cell::at(self.frame.corner().as_uvec2(), self.frame.size().as_uvec2());
        let pivot = self.pivot.map_or(plain.pivot, |point| Vec2::new(point.x, point.y));
        // Inner padding makes the stored pixels larger than the drawing that they came from.
        let size = size.max(offset + self.frame.size()).as_uvec2();
        Ok(Cell { rotated: self.rotated, offset: offset.as_uvec2(), size, pivot, ..plain })
    }
}

impl SliceKey {
    /// The part of its frame that the slice covers.
    fn cell(&self, sheet: &Sheet) -> Result<Cell, Invalid> {
        let whole = sheet.frames[sheet.frame(&FrameName::Number(self.frame.0 as u32))?];
        let (corner, size) = (self.bounds.corner(), self.bounds.size().max(IVec2::ZERO));
        let (stored_from, stored_to) = (whole.offset.as_ivec2(), (whole.offset + whole.stored).as_ivec2());
        let (from, to) = (corner.clamp(stored_from, stored_to), (corner + size).clamp(stored_from, stored_to));
        let pivot = self.pivot.map_or(Vec2::splat(0.5), |point| Vec2::new(point.x, point.y) / size.as_vec2());
        Ok(Cell {
            corner: whole.corner + (from - stored_from).as_uvec2(),
            stored: (to - from).as_uvec2(),
            rotated: false,
            offset: (from - corner).try_into().unwrap_or(UVec2::ZERO),
            size: size.as_uvec2(),
            pivot,
        })
    }
}

impl Export {
    fn tags(&self, sheet: &Sheet) -> Result<Vec<Tag>, (&str, Invalid)> {
        let mut tags = Vec::new();
        for tag in &self.meta.frame_tags {
            tags.push(self.tagged(tag).map_err(|fault| (tag.name.as_str(), fault))?);
        }
        for (name, frames) in &self.animations {
            let frames = frames.iter().map(|frame| sheet.frame(&FrameName::Name(frame.clone())));
            tags.push(
                self.looping(name, frames.collect::<Result<Vec<_>, _>>().map_err(|fault| (name.as_str(), fault))?),
            );
        }
        Ok(match tags.is_empty() && self.frames.len() > 1 {
            true if self.frames[0].duration.is_some() => vec![self.looping("all", 0..self.frames.len())],
            true => self.numbered(),
            false => tags,
        })
    }

    fn tagged(&self, tag: &FrameTag) -> Result<Tag, Invalid> {
        let (from, to, last) = (tag.from.0, tag.to.0, self.frames.len() - 1);
        if from < 0 || from > to || to as usize > last {
            return Err(Invalid::new(format!("expected frames from 0 to {last}, the lower first, got {from} to {to}")));
        }
        let direction = match tag.direction.to_lowercase().as_str() {
            "" | "forward" => Direction::Forward,
            "reverse" => Direction::Reverse,
            "pingpong" => Direction::PingPong,
            "pingpong_reverse" => Direction::PingPongReverse,
            other => {
                return Err(Invalid::unknown(
                    "direction",
                    other,
                    ["forward", "reverse", "pingpong", "pingpong_reverse"],
                ));
            }
        };
        let repeat = tag.repeat.as_f64().or_else(|| tag.repeat.as_str()?.trim().parse().ok());
        let passes = repeat.map(|passes| passes as u32).filter(|passes| *passes > 0);
        Ok(Tag { direction, passes, ..self.looping(&tag.name, from as usize..=to as usize) })
    }

    /// A clip for each run of names such as `walk_01.png`, `walk_02.png`. Past so many, they are hardly animations.
    fn numbered(&self) -> Vec<Tag> {
        const MOST: usize = 1024;
        let mut runs: IndexMap<&str, Vec<(u64, usize)>> = IndexMap::new();
        for (index, frame) in self.frames.iter().enumerate() {
            let name = stem(&frame.filename);
            let prefix = name.trim_end_matches(|c: char| c.is_ascii_digit());
            if let Ok(number) = name[prefix.len()..].parse() {
                runs.entry(prefix.trim_end_matches(['_', '-', ' ', '/', '.'])).or_default().push((number, index));
            }
        }
        runs.values_mut().for_each(|run| run.sort_unstable());
        let runs = runs.into_iter().filter(|(_, run)| run.len() > 1).take(MOST);
        runs.map(|(name, run)| self.looping(name, run.into_iter().map(|(_, index)| index))).collect()
    }

    fn looping(&self, name: &str, frames: impl IntoIterator<Item = usize>) -> Tag {
        let duration = |frame: usize| self.frames.get(frame)?.duration;
        let step =
            |frame| Step { frame, seconds: duration(frame).map_or(SECONDS, |ms| ms.min(1e9) / 1e3), signal: None };
        let steps = frames.into_iter().map(step).collect();
        Tag { name: name.to_owned(), steps, direction: Direction::Forward, passes: None }
    }
}
