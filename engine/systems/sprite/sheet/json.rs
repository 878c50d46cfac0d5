//! The JSON that Aseprite and TexturePacker export, in its array, its hash and its `textures` form.

use std::fmt;
use std::marker::PhantomData;
use std::ops::Range;

use glam::{IVec2, UVec2, Vec2};
use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, SeqAccess, Visitor};

use super::{Cell, line_of};
use crate::core::data::{DataError, Diagnostic};
use crate::core::pack::Found;

#[derive(Deserialize)]
pub(super) struct Export {
    #[serde(default, deserialize_with = "frames")]
    frames: Vec<Frame>,
    #[serde(default)]
    textures: Vec<Texture>,
    #[serde(default, deserialize_with = "in_file_order")]
    pub animations: Vec<(String, Vec<String>)>,
    #[serde(default)]
    pub meta: Meta,
}

/// One page.
#[derive(Deserialize)]
pub(super) struct Texture {
    pub image: String,
    #[serde(default)]
    pub scale: Scale,
    #[serde(deserialize_with = "frames")]
    pub frames: Vec<Frame>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Meta {
    image: String,
    scale: Scale,
    #[serde(rename = "frameTags")]
    pub frame_tags: Vec<FrameTag>,
    pub slices: Vec<Slice>,
    #[serde(alias = "relatedMultiPacks")]
    pub related_multi_packs: Vec<String>,
    /// `version` is read from here, since TexturePacker may write it twice.
    #[serde(flatten)]
    others: serde_json::Map<String, serde_json::Value>,
}

/// The pixels in the image for each one of the drawings that were packed.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "serde_json::Value")]
pub(super) struct Scale(pub f32);

impl Default for Scale {
    fn default() -> Scale {
        Scale(1.0)
    }
}

impl TryFrom<serde_json::Value> for Scale {
    type Error = String;

    fn try_from(value: serde_json::Value) -> Result<Scale, String> {
        let scale = if value.is_null() { Some(1.0) } else { number(&value) };
        let scale = scale.filter(|scale| (0.001..=1000.0).contains(scale));
        scale
            .map(|scale| Scale(scale as f32))
            .ok_or_else(|| format!("expected a scale from 0.001 to 1000, got {value}"))
    }
}

/// Both tools write some numbers as text.
pub(super) fn number(value: &serde_json::Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.trim().parse().ok())
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Frame {
    #[serde(default)]
    pub filename: String,
    frame: Rect,
    #[serde(default)]
    rotated: bool,
    sprite_source_size: Option<Rect>,
    source_size: Option<Rect>,
    #[serde(alias = "anchor")]
    pivot: Option<Point>,
    /// Milliseconds.
    pub duration: Option<f64>,
    /// The corners of a polygon, in the page's pixels.
    #[serde(default, rename = "verticesUV")]
    vertices: Vec<Vec2>,
    #[serde(default)]
    triangles: Vec<[usize; 3]>,
}

/// A number of pixels, which a tool that passed the file on may have written as `16.0`.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(try_from = "f64")]
pub(super) struct Whole(pub i32);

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
pub(super) struct FrameTag {
    pub name: String,
    pub from: Whole,
    pub to: Whole,
    #[serde(default)]
    pub direction: String,
    #[serde(default)]
    pub repeat: serde_json::Value,
}

#[derive(Deserialize)]
pub(super) struct Slice {
    pub name: String,
    #[serde(default)]
    pub keys: Vec<SliceKey>,
}

/// A slice from one frame on.
#[derive(Deserialize)]
pub(super) struct SliceKey {
    pub frame: Whole,
    bounds: Rect,
    /// In pixels.
    pivot: Option<Point>,
}

pub(super) fn parse(file: Found) -> Result<Export, Diagnostic> {
    let export: Export = serde_json::from_str(&file.text()?).map_err(|error| {
        let message = format!("{error}; expected a sheet in the \"JSON Array\" or \"JSON Hash\" form");
        Diagnostic::error(message).at(file.location(error.line() as u32))
    })?;
    if export.frames.is_empty() && export.textures.iter().all(|texture| texture.frames.is_empty()) {
        return Err(blame(
            file,
            "frames",
            DataError::new("a sheet needs at least one frame, in `frames` or `textures`"),
        ));
    }
    Ok(export)
}

/// An error at the first line that has `name`.
pub(super) fn blame(file: Found, name: &str, error: DataError) -> Diagnostic {
    let quoted = format!("\"{name}\"");
    Diagnostic::error(format!("{quoted}: {error}"))
        .at(file.location(line_of(&file.text().unwrap_or_default(), &quoted)))
}

/// Tags count frames by their place in the file, and a name may come twice, so a table must not pass through a map.
/// The entries of a list have no names.
fn in_file_order<'de, D: Deserializer<'de>, T: Deserialize<'de>>(source: D) -> Result<Vec<(String, T)>, D::Error> {
    struct Entries<T>(PhantomData<T>);
    impl<'de, T: Deserialize<'de>> Visitor<'de> for Entries<T> {
        type Value = Vec<(String, T)>;

        fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
            out.write_str("a list, or entries by name")
        }

        fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Self::Value, A::Error> {
            std::iter::from_fn(|| list.next_element().transpose()).map(|entry| Ok((String::new(), entry?))).collect()
        }

        fn visit_map<A: MapAccess<'de>>(self, mut table: A) -> Result<Self::Value, A::Error> {
            std::iter::from_fn(|| table.next_entry().transpose()).collect()
        }
    }
    source.deserialize_any(Entries(PhantomData))
}

fn frames<'de, D: Deserializer<'de>>(source: D) -> Result<Vec<Frame>, D::Error> {
    let named =
        |(filename, frame): (String, Frame)| if filename.is_empty() { frame } else { Frame { filename, ..frame } };
    Ok(in_file_order(source)?.into_iter().map(named).collect())
}

impl Export {
    /// The pages, in whichever form they were given. There is at least one.
    pub(crate) fn take_textures(&mut self) -> Vec<Texture> {
        let own = Texture {
            image: self.meta.image.clone(),
            scale: self.meta.scale,
            frames: std::mem::take(&mut self.frames),
        };
        [own].into_iter().chain(self.textures.drain(..)).filter(|texture| !texture.frames.is_empty()).collect()
    }
}

impl Meta {
    /// These versions of Aseprite moved the tags to make up for the empty frames that they left out.
    pub(crate) fn renumbers_tags(&self) -> bool {
        let after = |start| {
            self.others.get("version")?.as_str()?.strip_prefix(start)?.split(['.', '-']).next()?.parse::<u32>().ok()
        };
        matches!(after("1.2."), Some(14..=34)) || matches!(after("1.3-beta"), Some(..=14))
    }
}

impl FrameTag {
    pub(crate) fn range(&self) -> Range<usize> {
        self.from.0.max(0) as usize..(self.to.0 + 1).max(0) as usize
    }
}

impl Frame {
    pub(crate) fn is_polygon(&self) -> bool {
        !self.triangles.is_empty() && !self.vertices.is_empty()
    }

    /// Of each triangle.
    pub(crate) fn corners(&self) -> impl Iterator<Item = [Vec2; 3]> {
        self.triangles
            .iter()
            .map(|triangle| triangle.map(|index| self.vertices.get(index).copied().unwrap_or_default()))
    }

    /// On a page of the size `image`.
    pub(crate) fn cell(&self, image: UVec2) -> Result<Cell, DataError> {
        let count = self.vertices.len();
        if let Some(index) = self.triangles.as_flattened().iter().find(|index| count > 0 && **index >= count) {
            return Err(DataError::new(format!("expected a triangle's corners from 0 to {}, got {index}", count - 1)));
        }
        let offset = self.sprite_source_size.map_or(IVec2::ZERO, Rect::corner);
        let size = self.source_size.map_or(self.frame.size(), Rect::size);
        if self.frame.corner().min(self.frame.size()).min(offset).min(size).min_element() < 0 {
            return Err(DataError::new("a frame's place and size cannot be below 0"));
        }
        let plain = Cell::at(self.frame.corner().as_uvec2(), self.frame.size().as_uvec2());
        let pivot = self.pivot.map_or(plain.pivot, |point| Vec2::new(point.x, point.y));
        // Inner padding makes the stored pixels larger than the drawing that they came from.
        let size = size.max(offset + self.frame.size()).as_uvec2();
        let cell = Cell { rotated: self.rotated, offset: offset.as_uvec2(), size, pivot, ..plain };
        cell.check(image).map(|()| cell)
    }
}

impl SliceKey {
    /// The part of its frame that the slice covers.
    pub(crate) fn cell(&self, whole: Cell) -> Cell {
        let (corner, size) = (self.bounds.corner(), self.bounds.size().max(IVec2::ZERO));
        let (stored_from, stored_to) = (whole.offset.as_ivec2(), (whole.offset + whole.stored).as_ivec2());
        let (from, to) = (corner.clamp(stored_from, stored_to), (corner + size).clamp(stored_from, stored_to));
        let pivot = self.pivot.map_or(Vec2::splat(0.5), |point| Vec2::new(point.x, point.y) / size.as_vec2());
        Cell {
            corner: whole.corner + (from - stored_from).as_uvec2(),
            stored: (to - from).as_uvec2(),
            rotated: false,
            offset: (from - corner).try_into().unwrap_or(UVec2::ZERO),
            size: size.as_uvec2(),
            pivot,
        }
    }
}
