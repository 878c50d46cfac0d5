//! Aseprite's tags and slices count the frames of the source file, of which an export may leave some out
//! (`--ignore-empty`, `--frame-range`, `--tag`) or have several (`--split-layers`, several files). Only the names of
//! the exported frames tell which is which.

use std::collections::BTreeMap;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashMap;

use super::frame_names::{Run, runs};
use super::json::{Frame, FrameTag, Meta};

/// The exported frames of one layer of one file, by their number in the source.
#[derive(Default)]
struct Track {
    frames: BTreeMap<usize, usize>,
    /// Those that are named after a tag, by its place among the tags.
    tagged: FxHashMap<usize, BTreeMap<usize, usize>>,
}

/// A clip's frames in the export. `None` is an empty one that was left out.
pub(super) type Sequence = Vec<Option<usize>>;

pub(super) struct Timeline<'a> {
    tags: &'a [FrameTag],
    /// By the file's title and the layer.
    tracks: IndexMap<(String, &'a str), Track>,
    /// The title of each tag's file, where that is known.
    owners: Vec<Option<String>>,
    /// Tags count the exported frames.
    pub is_by_place: bool,
    /// The export is known to be a range, so what lies outside it was not empty.
    is_range: bool,
    /// What the file leaves open, for a warning.
    pub doubt: Option<&'static str>,
}

const WHERE_IT_BEGINS: &str = "the frames' names do not show at which frame of the source this export begins, so tags \
    may be misplaced; export every frame, or give `first_frame` in a TOML sheet of the same name";
const WHOSE_TAG: &str = "these frames are from several files or layers, and nothing shows whose each tag or slice is, \
    so the first is taken; export with --tagname-format '{title}_{tag}', or each file by itself";

impl<'a> Timeline<'a> {
    /// `first_frame` is the source's number for the first exported frame, if the author gave it.
    pub(crate) fn new(frames: &[&'a Frame], meta: &'a Meta, first_frame: Option<usize>) -> Timeline<'a> {
        let by_name = runs(frames, &meta.frame_tags).and_then(|runs| Timeline::by_name(&runs, meta, first_frame));
        by_name.unwrap_or_else(|| {
            let first = first_frame.unwrap_or(0);
            let track = Track { frames: (first..).zip(0..frames.len()).collect(), ..Track::default() };
            Timeline {
                tags: &meta.frame_tags,
                tracks: IndexMap::from([((String::new(), ""), track)]),
                owners: vec![None; meta.frame_tags.len()],
                is_by_place: first_frame.is_none(),
                is_range: true,
                doubt: None,
            }
        })
    }

    /// `None` if the names do not hold numbers of the source.
    fn by_name(runs: &[Run<'a>], meta: &'a Meta, first_frame: Option<usize>) -> Option<Timeline<'a>> {
        let tags = &meta.frame_tags[..];
        let numbers = Vec::from_iter(runs.iter().flat_map(|run| &run.frames).map(|(number, _)| *number));
        let (least, most) = (*numbers.iter().min()?, *numbers.iter().max()?);
        let reach = tags.iter().map(|tag| tag.range().end).max().unwrap_or(0);
        let (is_rising, is_usual) = (numbers.is_sorted_by(|a, b| a < b), runs[0].is_usual);
        let is_plain = is_rising && runs.iter().all(|run| run.tag.is_none());
        let is_unbroken = is_plain && most - least + 1 == numbers.len();
        let fits = reach <= numbers.len();
        // A lone number past every tag is part of the file's title.
        let is_title = numbers.len() == 1 && least >= reach;
        if is_plain && fits && first_frame.is_none() && (is_unbroken && !is_usual || is_title || meta.renumbers_tags())
        {
            return None;
        }
        let may_count_from_1 = least == 1 && (most >= reach || !is_plain);
        let (base, start) = match first_frame {
            Some(first) if is_plain => (least, first),
            _ => (usize::from(may_count_from_1 && !is_usual), 0),
        };

        let mut tracks: IndexMap<(String, &str), Track> = IndexMap::new();
        let mut owners = vec![None; tags.len()];
        for run in runs {
            let title = if is_rising { "" } else { &run.title };
            let track = tracks.entry((title.to_owned(), run.layer)).or_default();
            let place = run.tag.and_then(|tag| Some((tag, run.start_in(&tags[tag], base, is_rising)?)));
            for &(number, frame) in &run.frames {
                let source = number.saturating_sub(base) + place.map_or(start, |(_, start)| start);
                let earlier = *track.frames.entry(source).or_insert(frame);
                match place {
                    Some((tag, _)) => _ = track.tagged.entry(tag).or_default().insert(source, frame),
                    None if earlier != frame => return None,
                    None => {}
                }
            }
            place.into_iter().for_each(|(tag, _)| owners[tag] = Some(title.to_owned()));
        }

        let titles: IndexSet<&str> = tracks.keys().map(|(title, _)| title.as_str()).collect();
        find_owners(tags, &titles, &mut owners);
        let is_unowned = titles.len() > 1 && owners.iter().any(Option::is_none);
        if is_unowned && fits && reach > most + 1 {
            return None;
        }
        let is_open = first_frame.is_none() && is_unbroken && if least == 0 { !fits } else { least == 1 && fits };
        let doubt = match () {
            () if is_unowned || titles.len() > 1 && !meta.slices.is_empty() => Some(WHOSE_TAG),
            () if is_open && !tags.is_empty() => Some(WHERE_IT_BEGINS),
            () => None,
        };
        Some(Timeline { tags, tracks, owners, is_by_place: false, is_range: first_frame.is_some(), doubt })
    }

    /// A tag's frames in each layer that has some, with that layer's name.
    pub(crate) fn sequences(&self, index: usize) -> impl Iterator<Item = (&str, Sequence)> {
        let (range, owner) = (self.tags[index].range(), self.owners[index].as_ref());
        let tracks = self.tracks.iter().filter(move |((title, _), _)| owner.is_none_or(|owner| owner == title));
        tracks.filter_map(move |((title, layer), track)| {
            let (first, last) = (*track.frames.first_key_value()?.0, *track.frames.last_key_value()?.0);
            let own = track.tagged.get(&index);
            if own.is_none() && (range.end <= first || range.start > last) {
                return None;
            }
            let range = if self.is_range { range.start.max(first)..range.end.min(last + 1) } else { range.clone() };
            let frame = |source| own.and_then(|own| own.get(&source)).or(track.frames.get(&source)).copied();
            let sequence = Vec::from_iter(range.map(frame));
            // Where frames were exported by tag, what is missing from another tag was not asked for.
            let is_known = own.is_some() || track.tagged.is_empty() || sequence.iter().all(Option::is_some);
            is_known.then_some((if layer.is_empty() { title.as_str() } else { *layer }, sequence))
        })
    }

    /// Whether a tag applies to several layers.
    pub(crate) fn is_split(&self, index: usize) -> bool {
        let owner = self.owners[index].as_ref();
        self.tracks.keys().filter(|(title, _)| owner.is_none_or(|owner| owner == title)).nth(1).is_some()
    }

    /// Every frame from the first exported to the last, if there is only one layer and it is not too sparse.
    pub(crate) fn whole(&self) -> Option<Sequence> {
        let frames = &self.tracks.first().filter(|_| self.tracks.len() == 1)?.1.frames;
        let range = *frames.first_key_value()?.0..*frames.last_key_value()?.0 + 1;
        (range.len() <= 16 * frames.len()).then(|| range.map(|source| frames.get(&source).copied()).collect())
    }

    /// The first exported frame of those from `from` up to `until` in the source.
    pub(crate) fn first_between(&self, from: usize, until: usize) -> Option<usize> {
        Some(*self.tracks[0].frames.range(from..until.max(from)).next()?.1)
    }
}

/// A tag's name may begin with its file's title. Otherwise, each file's tags are listed in order of their first
/// frame, the longer first, so a step back begins the next file's.
fn find_owners(tags: &[FrameTag], titles: &IndexSet<&str>, owners: &mut [Option<String>]) {
    let order = |tag: &FrameTag| (tag.range().start, std::cmp::Reverse(tag.range().end));
    let files = Vec::from_iter(tags.chunk_by(|before, after| order(before) < order(after)));
    let listed = files.iter().enumerate().flat_map(|(file, tags)| tags.iter().map(move |tag| (file, tag)));
    for ((file, tag), owner) in listed.zip(owners).filter(|(_, owner)| owner.is_none()) {
        let named = titles.iter().filter(|title| tag.name.starts_with(**title)).max_by_key(|title| title.len());
        *owner = named.or(titles.get_index(file).filter(|_| files.len() == titles.len())).map(|it| (*it).to_owned());
    }
}
