//! A scene's file, cut into blocks of a few entities each. Any of its entities can be parsed without the others, and
//! the next version of the file shares the blocks that it has in common with this one.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::runs::{self, Header, Owner, Run};
use super::{Document, Found};
use crate::core::data::{Diagnostic, Digest, Location, Table};
use crate::core::lock;

/// One in so many names begins a block. Since that goes by the name, an edit moves no block's ends but its own.
const RUNS_A_BLOCK: u64 = 32;
const MAX_RUNS: usize = 96;
const MIN_BLOCKS_FOR_THREADS: usize = 64;

struct Block {
    text: Box<str>,
    hash: u64,
    /// The header in force before it.
    header: Header,
    /// They are never empty, and their ranges are within `text`.
    runs: Box<[Run]>,
    /// How many lines come before each run, and last how many there are in all.
    lines: Box<[u32]>,
}

/// A run, by its block and its place in that.
pub(crate) type RunIndex = (u32, u32);

/// Where each owner's runs are.
#[derive(Default)]
pub(crate) struct Index {
    first: FxHashMap<Owner, RunIndex>,
    /// All the runs of those that have several.
    pub scattered: BTreeMap<Owner, Vec<RunIndex>>,
}

impl Index {
    /// In the order of the file.
    pub(crate) fn runs_of(&self, owner: Owner) -> &[RunIndex] {
        let one = || self.first.get(&owner).map_or(&[][..], std::slice::from_ref);
        self.scattered.get(&owner).map_or_else(one, Vec::as_slice)
    }
}

/// One pack's version of a scene, known to be TOML.
pub(crate) struct SceneText {
    pub file: Location,
    /// Each with the number of lines before it.
    blocks: Vec<(Arc<Block>, u32)>,
    /// Whether every entity has runs of its own, which those in `entities = { ... }` have not.
    pub is_split: bool,
    /// Only the newest version keeps this, since the history holds on to the others.
    index: Mutex<Option<Arc<Index>>>,
}

/// Some runs of a [`SceneText`] as a text of their own.
#[derive(Default)]
struct Excerpt {
    text: String,
    /// Where each run begins in `text`, and how many lines come before it in the file.
    lines: Vec<(usize, u32)>,
}

impl Block {
    fn read(text: &str, start: usize, header: Header) -> Block {
        let mut runs = vec![runs::run_at(text, start, header)];
        while let Some(last) = runs.last().filter(|last| !ends_block(text, last.range.end, last.header, runs.len())) {
            runs.push(runs::run_at(text, last.range.end, last.header));
        }
        let mut lines = vec![0];
        for run in &mut runs {
            let count = text[run.range.clone()].bytes().filter(|byte| *byte == b'\n').count();
            lines.push(lines[lines.len() - 1] + count as u32);
            run.range = run.range.start - start..run.range.end - start;
        }
        let text: Box<str> = text[start..][..runs[runs.len() - 1].range.end].into();
        let hash = Digest(header as u64).bytes(text.as_bytes()).0;
        Block { text, hash, header, runs: runs.into(), lines: lines.into() }
    }

    fn last_header(&self) -> Header {
        self.runs[self.runs.len() - 1].header
    }

    /// Whether [`Block::read`] would give this again.
    fn is_at(&self, text: &str, start: usize, header: Header) -> bool {
        let (end, last) = (start + self.text.len(), &self.runs[self.runs.len() - 1]);
        let is_cut = || {
            let next = runs::owner_at(text, end, last.header).filter(|_| self.text.ends_with('\n'));
            next.is_some_and(|next| next != last.owner && begins_block(next, self.runs.len()))
        };
        self.header == header && text[start..].starts_with(&*self.text) && (end == text.len() || is_cut())
    }
}

fn begins_block(owner: Owner, runs_before: usize) -> bool {
    owner.0.is_multiple_of(RUNS_A_BLOCK) || runs_before >= MAX_RUNS
}

fn ends_block(text: &str, at: usize, header: Header, runs: usize) -> bool {
    at == text.len() || runs::owner_at(text, at, header).is_some_and(|next| begins_block(next, runs))
}

impl SceneText {
    /// Only what differs from `earlier` is parsed.
    pub(crate) fn read(found: Found, earlier: Option<&SceneText>) -> Result<SceneText, Diagnostic> {
        found.with_text(|text| SceneText::of(found.location(0), text, earlier))
    }

    fn of(file: Location, text: &str, earlier: Option<&SceneText>) -> Result<SceneText, Diagnostic> {
        let old = earlier.map_or(&[][..], |earlier| &earlier.blocks);
        let by_owner = FxHashMap::from_iter(old.iter().zip(0..).map(|((block, _), at)| (block.runs[0].owner, at)));
        let (mut blocks, mut fresh) = (Vec::with_capacity(old.len() + 1), Vec::new());
        let (mut at, mut line, mut header, mut expected) = (0, 0, Header::None, 0);
        while at < text.len() {
            let fits = |index: &usize| old.get(*index).is_some_and(|(block, _)| block.is_at(text, at, header));
            let by_name = || by_owner.get(&runs::owner_at(text, at, header)?).copied().filter(fits);
            let block = if let Some(index) = Some(expected).filter(fits).or_else(by_name) {
                expected = index + 1;
                old[index].0.clone()
            } else {
                fresh.push(blocks.len());
                Arc::new(Block::read(text, at, header))
            };
            blocks.push((block.clone(), line));
            (at, line, header) = (at + block.text.len(), line + block.lines[block.runs.len()], block.last_header());
        }
        let mut scene = SceneText { file, blocks, is_split: true, index: Mutex::default() };
        scene.check(&fresh, earlier)?;
        earlier.inspect(|earlier| _ = lock(&earlier.index).take());
        Ok(scene)
    }

    /// Parses each owner's runs together, unless they are as `earlier` had them, and gives the first error.
    fn check(&mut self, fresh: &[usize], earlier: Option<&SceneText>) -> Result<(), Diagnostic> {
        let index = self.index();
        let own = self.document(index.runs_of(Owner::SCENE));
        if let Ok(own) = &own {
            let entities = own.value.get("entities");
            let is_dotted = |run: &Run| run.header == Header::None && run.owner != Owner::SCENE;
            let has_dotted = || self.blocks[0].0.runs.iter().any(is_dotted);
            self.is_split = entities.is_nil() || entities.as_table().is_some_and(Table::is_empty) && !has_dotted();
            let has_header = |run: &RunIndex| self.run(*run).1.header == Header::Entities;
            self.is_split &= entities.is_nil() || index.runs_of(Owner::SCENE).iter().any(has_header);
        }
        if !self.is_split || earlier.is_some_and(|earlier| !earlier.is_split) {
            return self.whole().map(drop);
        }
        let mut errors = Vec::from_iter(own.err());
        let error_in = |block: &usize| {
            let is_alone = |(_, owner): &(RunIndex, Owner)| *owner != Owner::SCENE && index.runs_of(*owner).len() == 1;
            self.document(&Vec::from_iter(self.owners_in(*block).filter(is_alone).map(|(run, _)| run))).err()
        };
        match fresh.len() < MIN_BLOCKS_FOR_THREADS {
            true => errors.extend(fresh.iter().filter_map(error_in)),
            false => errors.par_extend(fresh.par_iter().filter_map(error_in)),
        }
        let before = earlier.map(|earlier| (earlier, earlier.index()));
        let were_scattered = before.iter().flat_map(|(_, index)| index.scattered.keys());
        for &owner in index.scattered.keys().chain(were_scattered.filter(|it| !index.scattered.contains_key(it))) {
            let (runs, digest) = (index.runs_of(owner), Digest::default());
            let was = before.as_ref().map(|(earlier, index)| earlier.digest(index.runs_of(owner), digest));
            if was != Some(self.digest(runs, digest)) {
                errors.extend(self.document(runs).err());
            }
        }
        errors.into_iter().min_by_key(|error| error.location.as_ref().map(|it| it.line)).map_or(Ok(()), Err)
    }

    pub(crate) fn index(&self) -> Arc<Index> {
        let build = || {
            let mut index = Index::default();
            index.first.reserve(self.blocks.iter().map(|(block, _)| block.runs.len()).sum());
            for block in 0..self.blocks.len() {
                for (run, owner) in self.owners_in(block) {
                    let first = *index.first.entry(owner).or_insert(run);
                    if first != run {
                        index.scattered.entry(owner).or_insert_with(|| vec![first]).push(run);
                    }
                }
            }
            Arc::new(index)
        };
        lock(&self.index).get_or_insert_with(build).clone()
    }

    /// Of all the runs of an entity, the one that gives it its place among the others.
    pub(crate) fn leading(&self, runs: &[RunIndex]) -> Option<RunIndex> {
        runs.iter().find(|run| self.run(**run).1.declares).or(runs.first()).copied()
    }

    /// A hash of each block.
    pub(crate) fn hashes(&self) -> impl Iterator<Item = u64> {
        self.blocks.iter().map(|(block, _)| block.hash)
    }

    pub(crate) fn owners_in(&self, block: usize) -> impl Iterator<Item = (RunIndex, Owner)> {
        self.blocks[block].0.runs.iter().zip(0..).map(move |(run, at)| ((block as u32, at), run.owner))
    }

    /// The name of the entity of each run that has one.
    pub(crate) fn names(&self) -> impl Iterator<Item = String> {
        self.blocks.iter().flat_map(|(block, _)| block.runs.iter().filter_map(|run| run.name(&block.text)))
    }

    /// The owners of the runs whose text passes a test, which must also pass for any text that has such a run in it.
    pub(crate) fn owners_where(&self, test: impl Fn(&str) -> bool) -> Vec<Owner> {
        let blocks = self.blocks.iter().map(|(block, _)| block).filter(|block| test(&block.text));
        let runs = blocks.flat_map(|block| block.runs.iter().filter(|run| test(&block.text[run.range.clone()])));
        runs.map(|run| run.owner).collect()
    }

    fn run(&self, (block, run): RunIndex) -> (&str, &Run) {
        let block = &self.blocks[block as usize].0;
        let run = &block.runs[run as usize];
        (&block.text[run.range.clone()], run)
    }

    /// Mixes in the text of some runs.
    pub(crate) fn digest(&self, runs: &[RunIndex], digest: Digest) -> Digest {
        let runs = runs.iter().map(|run| self.run(*run));
        runs.fold(digest, |digest, (text, run)| digest.word(run.header as u64).bytes(text.as_bytes()))
    }

    /// All that the file says of some owners.
    pub(crate) fn document_of(&self, owners: &[Owner]) -> Result<Document, Diagnostic> {
        let index = self.index();
        let mut runs = Vec::from_iter(owners.iter().flat_map(|owner| index.runs_of(*owner)).copied());
        runs.sort_unstable();
        self.document(&runs)
    }

    /// What some runs say. They must be in order, and all that their owners have.
    fn document(&self, runs: &[RunIndex]) -> Result<Document, Diagnostic> {
        let (mut excerpt, mut has_header) = (Excerpt::default(), false);
        for &(block, at) in runs {
            let ((text, run), (block, line)) = (self.run((block, at)), &self.blocks[block as usize]);
            if run.header == Header::Entities && !std::mem::replace(&mut has_header, true) && run.owner != Owner::SCENE
            {
                excerpt.text.push_str("[entities]\n");
            }
            excerpt.lines.push((excerpt.text.len(), line + block.lines[at as usize]));
            excerpt.text.push_str(text);
        }
        Document::of_excerpt(self.file.clone(), excerpt.text, excerpt.lines)
    }

    pub(crate) fn whole(&self) -> Result<Document, Diagnostic> {
        let text = self.blocks.iter().map(|(block, _)| &*block.text).collect();
        Document::of_excerpt(self.file.clone(), text, Vec::new())
    }

    /// The file from start to end in stretches: those of `owners`, with `None`, and between them those of the other
    /// entities that have one kind of header.
    pub(crate) fn stretches(&self, owners: &FxHashSet<Owner>) -> Vec<(Range<usize>, Option<Header>)> {
        let (mut stretches, mut start) = (Vec::<(Range<usize>, Option<Header>)>::new(), 0);
        let index = self.index();
        let wanted = FxHashSet::from_iter(owners.iter().flat_map(|owner| index.runs_of(*owner)).map(|run| run.0));
        let mut add = |range: Range<usize>, kind| match stretches.last_mut().filter(|last| last.1 == kind) {
            Some(last) => last.0.end = range.end,
            None => stretches.push((range, kind)),
        };
        for ((block, _), at) in self.blocks.iter().zip(0..) {
            if block.header == block.last_header() && !wanted.contains(&at) {
                add(start..start + block.text.len(), Some(block.header));
            } else {
                for run in &block.runs {
                    let kind = Some(run.header).filter(|_| !owners.contains(&run.owner));
                    add(start + run.range.start..start + run.range.end, kind);
                }
            }
            start += block.text.len();
        }
        stretches
    }
}
