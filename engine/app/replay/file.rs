//! Replay files: `TALLOWRP`, the format in 4 bytes, then blocks. A block is its length in 4 bytes, its checksum in
//! 8, and a list of [`Record`]s packed as a save is. Blocks are written as play goes on, so a crash loses little.

use std::collections::{BTreeMap, VecDeque};
use std::io;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::output::Output;
use crate::app::save;
use crate::core::data::DataError;
use crate::core::input::{Input, Player};
use crate::core::pack::{CHOSEN_OPTIONS, File, Sources};
use crate::core::state::{Preferences, Tick};
use crate::simulation::{LoadedPacks, SavedState, SavedStateV2, Snapshot, Start, Step};

/// The format that this build writes, and the newest that it reads.
const REPLAY_FORMAT: u32 = 3;
const MAGIC: &[u8; 8] = b"TALLOWRP";
const BLOCK_RECORDS: usize = 60;

#[derive(Serialize, Deserialize)]
pub(crate) enum Record<State = SavedState> {
    /// Always the first.
    Start(Start),
    /// These are the only packs to play with, and these the texts of their files. An error report has one.
    Pinned(Vec<(String, Vec<File>)>),
    /// With the hash after it.
    Tick(Tick, Option<u64>),
    Reload(Vec<Edit>),
    Console(String),
    /// Play went on from here: after a load, a rewind, or a script stopped at a limit, which no two runs do alike.
    State(Box<State>),
    End,
    /// What scripts know of the player, for the start or the state that follows.
    Preferences(Preferences),
    /// How a tick is written if it has [`Tick::others`]. Reading makes it a [`Record::Tick`].
    TickOfSeveral(Tick, BTreeMap<Player, Input>, Option<u64>),
}

impl Record<SavedStateV2> {
    fn migrate(self) -> Record {
        match self {
            Record::Start(start) => Record::Start(start),
            Record::Pinned(packs) => Record::Pinned(packs),
            Record::Tick(tick, hash) => Record::Tick(tick, hash),
            Record::Reload(edits) => Record::Reload(edits),
            Record::Console(line) => Record::Console(line),
            Record::State(state) => Record::State(Box::new((*state).into())),
            Record::End => Record::End,
            Record::Preferences(preferences) => Record::Preferences(preferences),
            Record::TickOfSeveral(tick, others, hash) => Record::TickOfSeveral(tick, others, hash),
        }
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Edit {
    place: String,
    before: Option<File>,
    after: Option<File>,
}

impl Edit {
    fn between(before: &Sources, after: &Sources) -> Vec<Edit> {
        let file = |sources: &Sources, place: &String, path: &String| sources.0.get(place)?.get(path).cloned();
        let paths = [before, after].into_iter().flat_map(|sources| &sources.0);
        let paths = std::collections::BTreeSet::from_iter(
            paths.flat_map(|(place, files)| files.keys().map(move |path| (place, path))),
        );
        let edits = paths.into_iter().filter(|(_, path)| !path.ends_with(".replay")).map(|(place, path)| Edit {
            place: place.clone(),
            before: file(before, place, path),
            after: file(after, place, path),
        });
        edits.filter(|edit| edit.before != edit.after).collect()
    }

    fn change(&self, sources: &mut Sources, from: &Option<File>, to: &Option<File>) {
        match (from, to) {
            (_, Some(file)) => sources.put(&self.place, file.clone()),
            (Some(file), None) => sources.remove(&self.place, &file.path),
            (None, None) => {}
        }
    }

    pub(crate) fn apply(&self, sources: &mut Sources) {
        self.change(sources, &self.before, &self.after);
    }
}

pub(crate) struct Recorder {
    file: Output,
    block: Vec<Record>,
    /// As a player of the records so far has them.
    sources: Sources,
}

impl Recorder {
    pub(crate) fn create(path: &Path, start: &Start, sources: &Sources) -> io::Result<Recorder> {
        let mut file = Output::create(path, MAGIC)?;
        file.write(&[&MAGIC[..], &REPLAY_FORMAT.to_le_bytes()].concat())?;
        Ok(Recorder { file, block: vec![Record::Start(start.clone())], sources: sources.clone() })
    }

    /// Makes the file play with these packs' scripts and TOML, whatever is on disk by then.
    pub(crate) fn pin(&mut self, loaded: &LoadedPacks) -> io::Result<()> {
        let is_text = |file: &&File| {
            let ends = [".toml", ".lua", ".luau", ".csv", ".tsv", CHOSEN_OPTIONS];
            ends.iter().any(|end| file.path.to_lowercase().ends_with(end))
        };
        let packs = loaded.running_sources().0.into_iter();
        self.push(Record::Pinned(
            packs.map(|(place, files)| (place, files.values().filter(is_text).cloned().collect())).collect(),
        ))
    }

    /// Makes the file play with these packs and no others, and with the options that their rules read.
    pub(crate) fn pin_packs(&mut self, sources: &Sources) -> io::Result<()> {
        let packs =
            sources.0.iter().map(|(place, it)| (place.clone(), Vec::from_iter(it.get(CHOSEN_OPTIONS).cloned())));
        self.push(Record::Pinned(packs.collect()))
    }

    pub(crate) fn step(&mut self, step: &Step, hash: impl FnOnce() -> Option<u64>) -> io::Result<()> {
        match step {
            Step::Tick(tick) if tick.others.is_empty() => self.push(Record::Tick(tick.clone(), hash())),
            Step::Tick(tick) => self.push(Record::TickOfSeveral(tick.clone(), tick.others.clone(), hash())),
            Step::Console(line) => self.push(Record::Console(line.clone())),
            Step::Reload(loaded) => self.reload(&loaded.sources),
        }
    }

    fn reload(&mut self, sources: &Sources) -> io::Result<()> {
        let edits = Edit::between(&std::mem::replace(&mut self.sources, sources.clone()), sources);
        self.push(Record::Reload(edits))
    }

    pub(crate) fn jump(&mut self, snapshot: &Snapshot) -> io::Result<()> {
        if snapshot.loaded().sources != self.sources {
            self.reload(&snapshot.loaded().sources)?;
        }
        self.preferences(&snapshot.preferences)?;
        self.push(Record::State(Box::new(snapshot.to_saved()?)))
    }

    pub(crate) fn preferences(&mut self, preferences: &Preferences) -> io::Result<()> {
        self.push(Record::Preferences(preferences.clone()))
    }

    pub(crate) fn finish(mut self) -> io::Result<()> {
        self.push(Record::End)?;
        self.file.finish()
    }

    /// Whether finishing takes the place of an earlier recording, which dropping this would leave as it is.
    pub(crate) fn replaces_another(&self) -> bool {
        self.file.replaces_another()
    }

    fn push(&mut self, record: Record) -> io::Result<()> {
        let is_tick = matches!(record, Record::Tick(..) | Record::TickOfSeveral(..));
        self.file.has_ticks |= is_tick;
        self.block.push(record);
        if is_tick && self.block.len() < BLOCK_RECORDS {
            return Ok(());
        }
        let body = save::pack(&std::mem::take(&mut self.block))?;
        let checksum = save::checksum(REPLAY_FORMAT, &body);
        self.file.write(&[&(body.len() as u32).to_le_bytes()[..], &checksum.to_le_bytes(), &body].concat())
    }
}

pub(crate) struct Playback {
    pub start: Start,
    pub records: VecDeque<Record>,
}

impl Playback {
    /// A damaged file gives the records before the damage, with no [`Record::End`].
    pub(crate) fn read(path: &Path) -> Result<Playback, DataError> {
        let (format, bytes) = save::read_file(path, MAGIC, "replay", REPLAY_FORMAT)?;
        let (mut rest, mut room) = (&bytes[..], save::MAX_BYTES);
        let blocks = std::iter::from_fn(|| {
            let (length, after) = rest.split_first_chunk()?;
            let (checksum, after) = after.split_first_chunk()?;
            let (body, after) = after.split_at_checked(u32::from_le_bytes(*length) as usize)?;
            rest = after;
            (u64::from_le_bytes(*checksum) == save::checksum(format, body)).then(|| match format {
                ..=2 => Some(save::unpack::<Vec<_>>(body, &mut room)?.into_iter().map(Record::migrate).collect()),
                _ => save::unpack::<Vec<Record>>(body, &mut room),
            })?
        });
        let records = blocks.flatten().map(|record| match record {
            Record::TickOfSeveral(tick, others, hash) => Record::Tick(Tick { others, ..tick }, hash),
            record => record,
        });
        let mut records = VecDeque::from_iter(records);
        match records.pop_front() {
            Some(Record::Start(start)) => Ok(Playback { start, records }),
            _ => Err(DataError::new("it is damaged: cut short or changed before its first tick")),
        }
    }

    /// Takes today's files back to those that the recording began with, as far as it knows them: it has the
    /// earlier text of every file that was edited while it ran.
    pub(crate) fn first_sources(&self, sources: &mut Sources) {
        for record in self.records.iter().rev() {
            match record {
                Record::Reload(edits) => edits.iter().for_each(|edit| edit.change(sources, &edit.after, &edit.before)),
                Record::Pinned(packs) => {
                    sources.0.retain(|place, _| packs.iter().any(|(pinned, _)| pinned == place));
                    packs
                        .iter()
                        .for_each(|(place, files)| files.iter().for_each(|file| sources.put(place, file.clone())));
                }
                _ => {}
            }
        }
    }
}
