//! The sprite sheet asset: an image cut into frames, and clips that play them. It comes from TOML, from the JSON of
//! Aseprite or TexturePacker, or from a bare image.

mod cell;
mod clip;
mod exported;
mod frame_names;
mod json;
mod pages;
mod silhouette;
mod timeline;
mod written;

use std::sync::Arc;

use indexmap::IndexMap;

pub(crate) use cell::Cell;
pub(super) use cell::Grid;
pub(crate) use clip::Clip;
pub(super) use clip::{Direction, Step};

use crate::core::asset::{Asset, Loader};
use crate::core::data::{Data, DataError, Diagnostic, Kind, Location, Value};
use crate::systems::image::Image;

/// The scale of a sheet or map that gives none.
pub(super) const PIXELS_PER_METRE: f32 = 32.0;
/// The most frames in a sheet, and the most steps in all of its clips.
pub(super) const MAX_FRAMES: usize = 262_144;
const MAX_CLIPS: usize = 4096;

crate::choice! {
    pub enum Filter {
        /// Sharp pixels.
        Nearest = "nearest",
        Linear = "linear",
    }
}

crate::choice! {
    /// What an image's opacity means.
    pub enum Alpha {
        /// Each pixel is there or not, so sprites need no sorting.
        Cutout = "cutout",
        Blend = "blend",
        /// It adds light.
        Add = "add",
    }
}

/// A frame's number, from 0, or its name.
#[derive(Clone, Debug, PartialEq)]
pub enum FrameName {
    /// Its place in the sheet, from 0.
    Number(u32),
    /// As the sheet names it.
    Name(String),
}

impl Data for FrameName {
    fn kind() -> Kind {
        Kind::Either(vec![Kind::Integer, Kind::Text])
    }

    fn to_value(&self) -> Value {
        match self {
            FrameName::Number(number) => number.to_value(),
            FrameName::Name(name) => name.to_value(),
        }
    }

    fn from_value(value: &Value) -> Result<Self, DataError> {
        let name = u32::from_value(value).map(Self::Number).or_else(|_| String::from_value(value).map(Self::Name));
        name.map_err(|_| DataError::expected("a frame's name, or its number from 0", value))
    }
}

/// Frames on one image, and the clips that play them.
pub struct Sheet {
    pub(crate) image: Arc<Image>,
    /// Of the image's size.
    pub(crate) normal_map: Option<Arc<Image>>,
    pub(crate) mipmaps: bool,
    /// The part of each frame that casts a shadow: x, y, width and height.
    shadow_box: Option<[f32; 4]>,
    /// Never empty once loaded.
    pub frames: Vec<Cell>,
    /// In the order in which they were written.
    pub clips: Vec<Clip>,
    /// Of the image, so with `scale` multiplied in.
    pub pixels_per_metre: f32,
    /// The image's pixels for each one of the drawings, which TexturePacker may have scaled.
    pub scale: f32,
    /// How it looks when it is enlarged.
    pub filter: Filter,
    /// What its transparent pixels do.
    pub alpha: Alpha,
    names: IndexMap<String, usize>,
    pub(super) location: Location,
}

impl Asset for Sheet {
    const KIND: &'static str = "sprite sheet";
    const FOLDER: &'static str = "sprites";
    const EXTENSIONS: &'static [&'static str] = &["toml", "json", "png", "jpg", "jpeg"];
    const KEYS: Option<fn() -> Kind> = Some(written::SheetFile::kind);
    const IS_DROPPABLE: bool = true;

    fn load(loader: &Loader) -> Result<Self, Diagnostic> {
        let path = &loader.file().file.path;
        let sheet = match path.to_lowercase().rsplit('.').next() {
            Some("toml") => written::load(loader),
            Some("json") => exported::read(loader, loader.file(), Default::default()).map(|(sheet, _)| sheet),
            _ => Ok(Sheet::whole(loader, loader.asset(path).map_err(|error| loader.error(0, error))?)),
        }?;
        loader.reserve(size_of_val(&*sheet.frames) as u64).map(|()| sheet)
    }
}

impl Sheet {
    /// With no frames yet.
    pub(super) fn new(loader: &Loader, image: Arc<Image>) -> Sheet {
        let partial = image.pixels.chunks_exact(4).any(|pixel| !matches!(pixel[3], 0 | 255));
        Sheet {
            image,
            normal_map: None,
            mipmaps: true,
            shadow_box: None,
            frames: Vec::new(),
            clips: Vec::new(),
            pixels_per_metre: PIXELS_PER_METRE,
            scale: 1.0,
            filter: Filter::Nearest,
            alpha: if partial { Alpha::Blend } else { Alpha::Cutout },
            names: IndexMap::new(),
            location: loader.file().location(0),
        }
    }

    /// The whole image as one frame.
    pub(super) fn whole(loader: &Loader, image: Arc<Image>) -> Sheet {
        Sheet { frames: vec![Cell::at(glam::UVec2::ZERO, image.size())], ..Sheet::new(loader, image) }
    }

    pub(crate) fn frame_names(&self) -> impl Iterator<Item = &String> {
        self.names.keys()
    }

    pub(super) fn set_normal_map(&mut self, normal_map: Arc<Image>) -> Result<(), DataError> {
        let (given, own) = (normal_map.size(), self.image.size());
        if given != own {
            let (given, own) = (format!("{} by {}", given.x, given.y), format!("{} by {}", own.x, own.y));
            return Err(DataError::new(format!(
                "the normal map is {given} pixels, and must be {own}, as the image is"
            )));
        }
        self.normal_map = Some(normal_map);
        Ok(())
    }

    /// Returns its number.
    pub(super) fn add_frame(&mut self, name: Option<&str>, cell: Cell) -> Result<usize, DataError> {
        cell.check(self.image.size())?;
        if self.frames.len() >= MAX_FRAMES {
            return Err(DataError::new(format!("a sheet has at most {MAX_FRAMES} frames")));
        }
        self.names.extend(name.map(|name| (name.to_owned(), self.frames.len())));
        self.frames.push(cell);
        Ok(self.frames.len() - 1)
    }

    /// Takes the place of any clip of that name.
    pub(super) fn add_clip(&mut self, clip: Clip) -> Result<usize, DataError> {
        if self.clips.len() >= MAX_CLIPS
            || self.clips.iter().chain([&clip]).map(|it| it.steps.len()).sum::<usize>() > MAX_FRAMES
        {
            return Err(DataError::new(format!(
                "a sheet has at most {MAX_CLIPS} clips, of {MAX_FRAMES} frames in all"
            )));
        }
        let place = self.clips.iter().position(|known| known.name == clip.name).unwrap_or(self.clips.len());
        self.clips.splice(place..self.clips.len().min(place + 1), [clip]);
        Ok(place)
    }

    /// A frame's number. A name may leave out its file extension.
    pub fn frame(&self, name: &FrameName) -> Result<usize, DataError> {
        match name {
            FrameName::Number(number) if (*number as usize) < self.frames.len() => Ok(*number as usize),
            FrameName::Number(_) => {
                Err(DataError::expected(format_args!("a frame from 0 to {}", self.frames.len() - 1), &name.to_value()))
            }
            FrameName::Name(name) => {
                if let Some(frame) = self.names.get(name) {
                    return Ok(*frame);
                }
                let mut alike = self.names.iter().filter(|(known, _)| stem(known) == name);
                match (alike.next(), alike.next()) {
                    (Some((_, frame)), None) => Ok(*frame),
                    (Some((one, _)), Some((other, _))) => Err(DataError::new(format!(
                        "\"{name}\" could be the frame \"{one}\" or \"{other}\"; say which"
                    ))),
                    (None, _) => Err(DataError::unknown("frame", name, self.names.keys())),
                }
            }
        }
    }

    /// A clip's place in [`Sheet::clips`].
    pub fn clip(&self, name: &str) -> Result<usize, DataError> {
        let names = || self.clips.iter().map(|clip| &clip.name);
        names().position(|known| known == name).ok_or_else(|| DataError::unknown("clip", name, names()))
    }
}

fn stem(name: &str) -> &str {
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

/// The image that a file names: beside that file, or else from the pack's root.
pub(crate) fn image_beside(loader: &Loader, name: &str) -> Result<Arc<Image>, DataError> {
    match loader.beside(name) {
        Ok(path) if loader.read(&path).is_ok() => loader.asset(&path),
        _ => loader.asset(name),
    }
}

/// The first line of `text` that has `needle`, from 1; 0 if none has.
pub(super) fn line_of(text: &str, needle: &str) -> u32 {
    text.lines().position(|line| line.contains(needle)).map_or(0, |index| index as u32 + 1)
}
