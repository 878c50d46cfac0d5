//! Takes apart the names that Aseprite gives to frames: `title (layer) #tag 3.aseprite` unless the artist chose
//! another form.

use rustc_hash::FxHashMap;

use super::json::{Frame, FrameTag};

const SEPARATORS: [char; 7] = ['_', '-', ' ', '/', '.', ':', '#'];
/// The most comparisons of a run's name with a tag's. No sheet that was drawn by hand comes near.
const MAX_COMPARISONS: usize = 1 << 22;

/// Frames in a row whose names differ only in a rising number.
pub(super) struct Run<'a> {
    /// What is left of the name without its layer, tag and number.
    pub title: String,
    pub layer: &'a str,
    /// The place of the tag that it names.
    pub tag: Option<usize>,
    /// The name has Aseprite's own form, in which numbers count from 0.
    pub is_usual: bool,
    has_hash: bool,
    /// Each with its number, and its place in the export.
    pub frames: Vec<(usize, usize)>,
}

/// `None` if some name has neither a number nor a tag.
pub(super) fn runs<'a>(frames: &[&'a Frame], tags: &[FrameTag]) -> Option<Vec<Run<'a>>> {
    let names = Vec::from_iter(frames.iter().map(|frame| split_number(&frame.filename, tags)).zip(0..));
    let groups = Vec::from_iter(names.chunk_by(|(a, _), (b, _)| a.0 == b.0 && a.1 < b.1));
    if groups.len() * tags.len() > MAX_COMPARISONS {
        return None;
    }
    let mut seen: FxHashMap<(&str, &str), usize> = FxHashMap::default();
    let run = |group: &&[((&'a str, Option<usize>), usize)]| {
        let (head, number) = group[0].0;
        let (has_hash, is_usual) = (head.contains(" #"), head.ends_with(' ') || head.contains(" #"));
        let layer = head.split_once(" (").and_then(|(_, rest)| rest.rsplit_once(')')).map_or("", |(layer, _)| layer);
        // A lone file may well have the title of its tag.
        let named = named_tag(head, tags).filter(|_| has_hash || !is_usual || groups.len() > 1);
        number.or(named.map(|_| 0))?;
        let tag = named.and_then(|(name, _)| {
            let alike = Vec::from_iter((0..tags.len()).filter(|index| tags[*index].name == name));
            let count = seen.entry((name, layer)).and_modify(|count| *count += 1).or_default();
            alike.get(*count % alike.len()).copied()
        });
        let title = named.map_or(head.to_owned(), |(name, at)| [&head[..at], &head[at + name.len()..]].concat());
        let title = title.replace(&format!(" ({layer})"), "").trim_matches(SEPARATORS).to_owned();
        let frames = group.iter().map(|((_, number), place)| (number.unwrap_or(0), *place)).collect();
        Some(Run { title, layer, tag, is_usual, has_hash, frames })
    };
    groups.iter().map(run).collect()
}

/// A name without its extension, and the number at its end.
fn split_number<'a>(name: &'a str, tags: &[FrameTag]) -> (&'a str, Option<usize>) {
    let is_extension = |end: &str| end.bytes().all(|byte| byte.is_ascii_alphabetic());
    let stem = name.rsplit_once('.').filter(|(_, end)| is_extension(end)).map_or(name, |(stem, _)| stem);
    // A tag of one frame gets no number, and its own name may end in one.
    if stem.rsplit_once(" #").is_some_and(|(_, end)| tags.iter().any(|tag| tag.name == end)) {
        return (stem, None);
    }
    let head = stem.trim_end_matches(|c: char| c.is_ascii_digit());
    stem[head.len()..].parse::<u32>().map_or((stem, None), |number| (head, Some(number as usize & 0xff_ffff)))
}

/// The longest tag's name that stands in `head` as a word, and where.
fn named_tag<'t>(head: &str, tags: &'t [FrameTag]) -> Option<(&'t str, usize)> {
    let find = |tag: &'t FrameTag| {
        let (at, name) = head.rmatch_indices(tag.name.as_str()).next().filter(|_| !tag.name.is_empty())?;
        let (before, after) = (&head[..at], &head[at + name.len()..]);
        let opens =
            if head.contains(" #") { before.ends_with('#') } else { before.is_empty() || before.ends_with(SEPARATORS) };
        (opens && (after.is_empty() || after.starts_with(SEPARATORS))).then_some((tag.name.as_str(), at))
    };
    tags.iter().filter_map(find).max_by_key(|(name, _)| name.len())
}

impl Run<'_> {
    /// The source's frame from which the numbers count, less `base`: the tag's first, or the file's. `None` if they
    /// lie in the tag neither way.
    pub(crate) fn start_in(&self, tag: &FrameTag, base: usize, all_rise: bool) -> Option<usize> {
        let range = tag.range();
        let starts = if all_rise && !self.has_hash { [0, range.start] } else { [range.start, 0] };
        let fits = |start: &usize| self.frames.iter().all(|(it, _)| range.contains(&(start + it.saturating_sub(base))));
        starts.into_iter().find(fits)
    }
}
