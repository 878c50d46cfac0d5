//! Sheets in TOML.

use std::collections::BTreeMap;

use glam::{UVec2, Vec2};

use super::{Alpha, Cell, Clip, Direction, Filter, FrameName, Grid, MAX_FRAMES, Sheet, Step, exported, image_beside};
use crate::core::asset::Loader;
use crate::core::data::{Data, DataError, Diagnostic, Kind, Record, Rule, Severity, Value};
use crate::core::pack::Document;

const DEFAULT_FPS: f64 = 12.0;

crate::record! {
    /// A sprite sheet: an image, its frames and its clips.
    pub(super) struct SheetFile {
        /// The picture, beside this file or from the pack's root.
        image: Option<String> = None,
        /// An Aseprite or TexturePacker JSON file beside this one, whose frames and clips this builds on.
        atlas: Option<String> = None,
        /// For an Aseprite export that is a range of frames, the number from 0 that its first has in the source.
        first_frame: Option<u32> = None => 0..=MAX_FRAMES as u32,
        /// Cuts the image into equal cells.
        grid: Option<Grid> = None,
        /// Named rectangles, as [x, y, width, height] or a table. They are numbered after the grid's cells.
        frames: BTreeMap<String, Value> as frames_kind = BTreeMap::new(),
        /// The first is the one that a sprite plays unless it says.
        clips: BTreeMap<String, ClipEntry> = BTreeMap::new(),
        /// How large a pixel is in the world.
        pixels_per_metre: f32 = super::PIXELS_PER_METRE => 1e-3..=1e6,
        /// The point of each frame that is at the entity's position: [0, 0] is top left, [1, 1] bottom right. Unless
        /// given, the middle.
        pivot: Option<Vec2> = None => -100.0..=100.0,
        /// How the image is enlarged. With neither does a neighbouring frame bleed in.
        filter: Filter = Filter::Nearest,
        /// What the image's opacity means. Unless given, "blend" if any pixel is partly transparent, and otherwise
        /// "cutout".
        alpha: Option<Alpha> = None,
        /// A picture of the image's size and layout that gives lit sprites and tiles their relief. Green points up.
        normal_map: Option<String> = None,
        /// [x, y, width, height] in a frame's pixels: the part that casts a shadow, such as the foot of a tree that is
        /// seen from above. Unless given, all that is opaque does.
        shadow_box: Option<[f32; 4]> = None => -65_536.0..=65_536.0,
        /// It is smoothed where it is drawn much smaller than it is, so that it does not shimmer.
        mipmaps: bool = true,
    }
}

crate::record! {
    /// A named rectangle.
    struct FrameEntry {
        /// [x, y, width, height], with the sides that it has when upright.
        rect: [u32; 4] = [0; 4],
        /// It is stored turned a quarter clockwise.
        rotated: bool = false,
        /// Where it lay in the whole frame, before its border was trimmed.
        offset: [u32; 2] = [0; 2] => 0..=65_536,
        /// Of the whole frame.
        size: Option<[u32; 2]> = None,
        /// Takes the place of the sheet's.
        pivot: Option<Vec2> = None => -100.0..=100.0,
    }
}

crate::record! {
    /// A clip: `count` frames from `first`, or a list of `frames`, or the step curves `u` and `v`.
    pub(super) struct ClipEntry {
        /// The frame that `count`, `u` and `v` count from.
        first: Option<FrameName> = None,
        /// How many frames in a row.
        count: Option<u32> = None => 1..=MAX_FRAMES as u32,
        /// Frames a second, for those that have no time of their own; 12 unless given.
        fps: Option<f64> = None => 1e-4..=1000.0,
        /// Names, numbers, or tables with `frame`, `time` and `signal`.
        frames: Option<Vec<Value>> as steps_kind = None => Rule::AtMost(MAX_FRAMES),
        /// [second, columns] pairs: from each second on, so many cells to the right of `first`.
        u: Vec<[f64; 2]> = Vec::new() => Rule::AtMost(4096),
        /// [second, rows] pairs: from each second on, so many cells below `first`.
        v: Vec<[f64; 2]> = Vec::new() => Rule::AtMost(4096),
        /// The second at which `u` and `v` end; a frame after their last step unless given.
        length: Option<f64> = None => 1e-3..=1e6,
        /// The order of its frames; forward unless given.
        direction: Option<Direction> = None,
        /// With false, it plays once (there and back, for a ping-pong) and stays on its last frame.
        r#loop: Option<bool> = None,
        /// So many passes, of which each direction is one, and then it stays on its last frame.
        repeats: Option<u32> = None => 1..=MAX_FRAMES as u32,
        /// Signals by the place of their frame in the clip, from 0.
        signals: BTreeMap<String, String> = BTreeMap::new(),
        /// Sent at the end, and at the end of each round of a loop.
        end_signal: Option<String> = None,
    }
    verify = |clip| {
        let ways = [clip.count.is_some(), clip.frames.is_some(), !clip.u.is_empty() || !clip.v.is_empty()];
        if ways.into_iter().filter(|given| *given).count() > 1 {
            return Err(DataError::new("give a clip in one way: by `count`, by `frames`, or by `u` and `v`"));
        }
        if clip.r#loop == Some(true) && clip.repeats.is_some() {
            return Err(DataError::new("a clip that loops has no number of repeats").at("repeats"));
        }
        Ok(())
    };
}

crate::record! {
    /// One of a clip's `frames`.
    struct StepEntry {
        /// Its name or number.
        frame: FrameName = FrameName::Number(0),
        /// Seconds.
        time: Option<f64> = None => 1e-3..=1e6,
        /// Sent to the entity when this frame comes up.
        signal: Option<String> = None,
    }
}

fn frames_kind() -> Kind {
    Kind::Map(Box::new(Kind::Either(vec![<[u32; 4]>::kind(), FrameEntry::kind()])))
}

fn steps_kind() -> Kind {
    Kind::List(Box::new(Kind::Either(vec![FrameName::kind(), StepEntry::kind()])), None)
}

pub(super) fn load(loader: &Loader) -> Result<Sheet, Diagnostic> {
    let document = loader.document()?;
    let file: SheetFile = loader.decode(&document)?;
    let blame = |key: &str, error: DataError| document.blame(&error.at(key));
    let image =
        file.image.as_ref().map(|name| image_beside(loader, name)).transpose().map_err(|e| blame("image", e))?;
    let (mut sheet, tags) = match (&file.atlas, image) {
        (Some(atlas), image) => {
            let found = loader.beside(atlas).and_then(|path| loader.read(&path)).map_err(|e| blame("atlas", e))?;
            let (has_frames, first_frame) = (!file.frames.is_empty(), file.first_frame.map(|first| first as usize));
            exported::read(loader, found, exported::Options { image, has_frames, first_frame })?
        }
        (None, Some(image)) if file.grid.is_none() && file.frames.is_empty() => {
            (Sheet::whole(loader, image), Vec::new())
        }
        (None, Some(image)) => (Sheet::new(loader, image), Vec::new()),
        (None, None) => return Err(loader.error(0, "a sheet needs an `image`, or an `atlas` that names one")),
    };
    (sheet.pixels_per_metre, sheet.filter) = (file.pixels_per_metre * sheet.scale, file.filter);
    sheet.alpha = file.alpha.unwrap_or(sheet.alpha);
    (sheet.shadow_box, sheet.mipmaps) = (file.shadow_box, file.mipmaps);
    if let Some(name) = &file.normal_map {
        image_beside(loader, name).and_then(|it| sheet.set_normal_map(it)).map_err(|e| blame("normal_map", e))?;
    }
    for name in file.frames.keys().filter(|name| sheet.names.contains_key(*name)) {
        let error = DataError::new("the atlas has a frame of this name too, which this one hides; rename one").at(name);
        loader.report(Diagnostic { severity: Severity::Warning, ..blame("frames", error) });
    }
    fill(&mut sheet, &file, &tags, &document).map_err(|error| document.blame(&error))?;
    Ok(sheet)
}

fn fill(sheet: &mut Sheet, file: &SheetFile, tags: &[exported::Tag], document: &Document) -> Result<(), DataError> {
    let mut room = None;
    if let Some(grid) = &file.grid {
        if file.atlas.is_some() {
            return Err(DataError::new("a sheet has a `grid` or an `atlas`, not both").at("grid"));
        }
        let fitted = grid.fit(sheet.image.size()).map_err(|error| error.at("grid"))?;
        sheet.frames.extend(grid.cells(fitted));
        room = Some(fitted);
    }
    sheet.frames.iter_mut().for_each(|cell| cell.pivot = file.pivot.unwrap_or(cell.pivot));
    for (name, entry) in document.in_order(&["frames"], &file.frames) {
        let added = cell_of(entry, file.pivot).and_then(|cell| sheet.add_frame(Some(name), cell));
        added.map_err(|error| error.at(name).at("frames"))?;
    }
    for (name, entry) in document.in_order(&["clips"], &file.clips) {
        let tag = tags.iter().find(|tag| tag.name == *name);
        let added = entry.clip(name, sheet, room, tag).and_then(|clip| sheet.add_clip(clip));
        added.map_err(|error| error.at(name).at("clips"))?;
    }
    Ok(())
}

fn cell_of(value: &Value, pivot: Option<Vec2>) -> Result<Cell, DataError> {
    let entry = match value {
        Value::Table(_) => FrameEntry::from_table(value)?,
        _ => FrameEntry { rect: Data::from_value(value)?, ..FrameEntry::default() },
    };
    let [x, y, width, height] = entry.rect;
    let plain = Cell::at(UVec2::new(x, y), UVec2::new(width, height));
    let reach = UVec2::from(entry.offset).saturating_add(plain.stored);
    let size = entry.size.map_or(reach, UVec2::from);
    if reach.cmpgt(size).any() {
        return Err(DataError::expected(format_args!("at least {reach}, to hold `rect`"), value.get("size")).at("size"));
    }
    let pivot = entry.pivot.or(pivot).unwrap_or(plain.pivot);
    Ok(Cell { rotated: entry.rotated, offset: entry.offset.into(), size, pivot, ..plain })
}

impl ClipEntry {
    /// `room` is the grid's columns and rows, and `tag` the atlas's clip of the same name.
    fn clip(
        &self,
        name: &str,
        sheet: &Sheet,
        room: Option<UVec2>,
        tag: Option<&exported::Tag>,
    ) -> Result<Clip, DataError> {
        let seconds = 1.0 / self.fps.unwrap_or(DEFAULT_FPS);
        let first = self.first.as_ref().map_or(Ok(0), |first| sheet.frame(first)).map_err(|error| error.at("first"))?;
        let mut steps = if let Some(frames) = &self.frames {
            let step =
                |(value, place)| listed_step(value, sheet, seconds).map_err(|error| error.at(place).at("frames"));
            frames.iter().zip(1..).map(step).collect::<Result<_, _>>()?
        } else if !self.u.is_empty() || !self.v.is_empty() {
            self.follow_curves(
                first,
                room.ok_or_else(|| DataError::new("`u` and `v` need the sheet to have a `grid`"))?,
            )?
        } else if let Some(tag) = tag.filter(|_| self.first.is_none() && self.count.is_none()) {
            let retimed = |step: &Step| Step { seconds: self.fps.map_or(step.seconds, f64::recip), ..step.clone() };
            tag.steps.iter().map(retimed).collect()
        } else {
            let left = sheet.frames.len() - first;
            let count = self.count.map_or(left, |count| count as usize);
            if count > left {
                let allowed = format!("at most the {left} frames that the sheet has from {first} on");
                return Err(DataError::expected(allowed, &count.to_value()).at("count"));
            }
            (first..first + count).map(|frame| Step { frame, seconds, signal: None }).collect::<Vec<_>>()
        };
        for (place, signal) in &self.signals {
            let allowed = format!("a place in the clip from 0 to {}", steps.len().saturating_sub(1));
            let step = place.parse().ok().and_then(|place: usize| steps.get_mut(place));
            let step = step.ok_or_else(|| DataError::expected(allowed, &place.to_value()).at(place).at("signals"))?;
            step.signal = Some(signal.clone());
        }
        let direction = self.direction.or(tag.map(|tag| tag.direction)).unwrap_or(Direction::Forward);
        let once = if matches!(direction, Direction::Forward | Direction::Reverse) { 1 } else { 2 };
        let passes = match self.r#loop {
            Some(true) => None,
            Some(false) => self.repeats.or(Some(once)),
            None => self.repeats.or(tag.and_then(|tag| tag.passes)),
        };
        Clip::new(name, steps, direction, passes, self.end_signal.clone())
    }

    /// A step for each moment at which either curve has one.
    fn follow_curves(&self, first: usize, room: UVec2) -> Result<Vec<Step>, DataError> {
        let start = [first as u32 % room.x, first as u32 / room.x];
        for (axis, (key, curve)) in [("u", &self.u), ("v", &self.v)].into_iter().enumerate() {
            check_curve(curve, start[axis], room[axis]).map_err(|error| error.at(key))?;
        }
        let mut times: Vec<f64> = self.u.iter().chain(&self.v).map(|[time, _]| *time).chain([0.0]).collect();
        times.sort_by(f64::total_cmp);
        times.dedup();
        let last = times[times.len() - 1];
        let length = self.length.unwrap_or(last + 1.0 / self.fps.unwrap_or(DEFAULT_FPS));
        if length <= last {
            return Err(DataError::expected(format_args!("a second after {last}"), &length.to_value()).at("length"));
        }
        times.push(length);
        let at = |curve: &[[f64; 2]], time: f64| curve.iter().rfind(|key| key[0] <= time).map_or(0.0, |key| key[1]);
        let frame = |time| (first as f64 + at(&self.u, time) + at(&self.v, time) * f64::from(room.x)) as usize;
        Ok(times
            .windows(2)
            .map(|span| Step { frame: frame(span[0]), seconds: span[1] - span[0], signal: None })
            .collect())
    }
}

fn check_curve(curve: &[[f64; 2]], start: u32, room: u32) -> Result<(), DataError> {
    let (least, most) = (0.0 - f64::from(start), f64::from(room) - f64::from(start) - 1.0);
    let mut earliest = 0.0;
    for (key @ [time, cells], place) in curve.iter().zip(1..) {
        if !(earliest..=1e6).contains(time) || cells.fract() != 0.0 || !(least..=most).contains(cells) {
            let allowed = format!("a second from {earliest} on, and a whole number of cells from {least} to {most}");
            return Err(DataError::expected(allowed, &key.to_value()).at(place));
        }
        earliest = *time;
    }
    Ok(())
}

fn listed_step(value: &Value, sheet: &Sheet, seconds: f64) -> Result<Step, DataError> {
    let entry = match value {
        Value::Table(_) => StepEntry::from_table(value)?,
        _ => StepEntry { frame: FrameName::from_value(value)?, ..StepEntry::default() },
    };
    Ok(Step { frame: sheet.frame(&entry.frame)?, seconds: entry.time.unwrap_or(seconds), signal: entry.signal })
}
