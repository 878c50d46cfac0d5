//! The last minute of play, as a snapshot every so often and the steps between.
//!
//! A moment is named by its tick, or exactly by its *position*: how many steps, the start among them, came before it.

use std::collections::{BTreeMap, VecDeque};
use std::io;
use std::ops::{Range, RangeInclusive};
use std::path::Path;
use std::rc::Rc;

use super::Recorder;
use crate::core::data::DataError;
use crate::core::input::{Input, Player};
use crate::core::state::Preferences;
use crate::script::debug::Observer;
use crate::simulation::{Simulation, Snapshot, Start, Step};

const SECONDS_KEPT: f64 = 60.0;
/// A seek costs a restore and up to this many ticks; a snapshot's cost is spread over as many.
pub(crate) const TICKS_A_KEYFRAME: u64 = 60;
/// For all snapshots but the oldest, which is as large as the game. Past it, they are thinned out, and seeks get slower.
const MAX_BYTES: usize = 200 << 20;
/// So many steps with no tick between them, as from a drag in the editor, give way to a snapshot of their result.
const MAX_STEPS_IN_A_TICK: usize = 32;

/// What player 1 and the others did in one tick.
pub(crate) type Inputs = (Input, BTreeMap<Player, Input>);

struct Keyframe {
    snapshot: Snapshot,
    position: u64,
    /// What it holds and the snapshot before it does not; 0 for the oldest.
    bytes: usize,
    steps: Vec<Step>,
    /// The steps before it do not lead here exactly, so this snapshot cannot be spared.
    follows_jump: bool,
}

pub struct History {
    /// Never empty.
    keyframes: VecDeque<Keyframe>,
    /// What the oldest keyframe came of, for as long as that is tick 0.
    opening: Option<(Snapshot, Start)>,
    /// The newest tick.
    end: u64,
    /// After a seek: the keyframe, and how many of its steps the simulation is past.
    cursor: Option<(usize, usize)>,
}

impl History {
    /// Its positions go on from those of the one `before`.
    pub(crate) fn new(simulation: &Simulation, before: Option<History>) -> History {
        let (position, snapshot) = (before.map_or(0, |before| before.position()), simulation.snapshot());
        History {
            end: snapshot.tick(),
            keyframes: [Keyframe { snapshot, position, bytes: 0, steps: Vec::new(), follows_jump: true }].into(),
            opening: None,
            cursor: None,
        }
    }

    /// Starts the simulation, as the first step of a history.
    pub(crate) fn start(simulation: &mut Simulation, start: &Start) -> History {
        let opening = Some((simulation.snapshot_once(), start.clone()));
        simulation.start(start);
        let mut history = History { opening, ..History::new(simulation, None) };
        history.keyframes[0].position = 1;
        history
    }

    /// The ticks that can be sought.
    pub fn range(&self) -> RangeInclusive<u64> {
        self.keyframes[0].snapshot.tick()..=self.end
    }

    /// Roughly the memory that it holds, in bytes.
    pub fn size_in_bytes(&self) -> usize {
        self.keyframes[0].snapshot.bytes_beyond(None) + self.bytes_of_changes()
    }

    fn bytes_of_changes(&self) -> usize {
        self.keyframes.iter().map(|keyframe| keyframe.bytes + size_of_val(&*keyframe.steps)).sum()
    }

    /// Its steps go to the keyframe before it, if there is one. It must not be the newest.
    fn remove(&mut self, index: usize) {
        let Some(removed) = self.keyframes.remove(index) else { return };
        self.opening.take_if(|_| index == 0);
        let before = index.checked_sub(1).map(|before| &self.keyframes[before].snapshot);
        self.keyframes[index].bytes = before.map_or(0, |it| self.keyframes[index].snapshot.bytes_beyond(Some(it)));
        if index > 0 {
            self.keyframes[index - 1].steps.extend(removed.steps);
        }
    }

    /// Whether the simulation stands at an earlier moment.
    pub fn is_rewound(&self) -> bool {
        self.cursor.is_some()
    }

    pub(crate) fn newest(&self) -> &Snapshot {
        &self.keyframes[self.keyframes.len() - 1].snapshot
    }

    /// The ticks at which files were reloaded.
    pub fn reloads(&self) -> Vec<u64> {
        self.steps_with_ticks().filter(|(_, step)| matches!(step, Step::Reload(_))).map(|(tick, _)| tick).collect()
    }

    /// Each step with the tick that the simulation is at after it.
    fn steps_with_ticks(&self) -> impl Iterator<Item = (u64, &Step)> {
        self.keyframes.iter().flat_map(|keyframe| {
            keyframe.steps.iter().scan(keyframe.snapshot.tick(), |tick, step| {
                *tick += u64::from(matches!(step, Step::Tick(_)));
                Some((*tick, step))
            })
        })
    }

    /// The input of the ticks after `from`, up to and including `to`.
    pub(crate) fn inputs(&self, from: u64, to: u64) -> VecDeque<Inputs> {
        let steps = self.steps_with_ticks().filter(|(tick, _)| (from + 1..=to).contains(tick));
        steps
            .filter_map(|(_, step)| {
                if let Step::Tick(tick) = step { Some((tick.input.clone(), tick.others.clone())) } else { None }
            })
            .collect()
    }

    /// Notes a step that the simulation has just taken.
    pub(crate) fn note(&mut self, step: Step) {
        self.end += u64::from(matches!(step, Step::Tick(_)));
        let newest = self.keyframes.len() - 1;
        self.keyframes[newest].steps.push(step);
    }

    /// Takes a snapshot if one is due, or if the last step cannot be repeated exactly.
    pub(crate) fn snapshot_if_due(&mut self, simulation: &Simulation, follows_jump: bool) {
        let (newest, position) = (self.keyframes.len() - 1, self.position());
        let steps = &mut self.keyframes[newest].steps;
        let in_tick = steps.iter().rev().take_while(|step| !matches!(step, Step::Tick(_))).count();
        let (is_crowded, has_no_tick) = (in_tick >= MAX_STEPS_IN_A_TICK, in_tick == steps.len());
        if is_crowded {
            // The first stays to mark the timeline. No seek runs it, since the new snapshot is of the same tick.
            steps.truncate(steps.len() - in_tick + usize::from(!has_no_tick || newest == 0));
        } else if !follows_jump && self.end < self.newest().tick() + TICKS_A_KEYFRAME {
            return;
        }
        let (snapshot, follows_jump) = (simulation.snapshot(), follows_jump || is_crowded);
        let bytes = snapshot.bytes_beyond(Some(self.newest()));
        self.keyframes.push_back(Keyframe { snapshot, position, bytes, steps: Vec::new(), follows_jump });
        if is_crowded && has_no_tick && newest > 0 {
            self.remove(newest);
        }
        let oldest = self.end.saturating_sub((SECONDS_KEPT / simulation.state().dt).round() as u64);
        while self.keyframes.get(1).is_some_and(|second| second.snapshot.tick() <= oldest) {
            self.remove(0);
        }
        while self.bytes_of_changes() > MAX_BYTES && self.keyframes.len() > 1 {
            let spare = (1..self.keyframes.len() - 1).filter(|index| !self.keyframes[*index].follows_jump);
            let index =
                spare.min_by_key(|index| self.keyframes[index - 1].steps.len() + self.keyframes[*index].steps.len());
            self.remove(index.unwrap_or(0));
        }
    }

    /// Takes the simulation to the end of a tick within [`History::range`].
    pub(crate) fn seek(&mut self, simulation: &mut Simulation, tick: u64) -> Result<(), DataError> {
        let index = self.keyframes.iter().rposition(|keyframe| keyframe.snapshot.tick() <= tick).unwrap_or(0);
        let keyframe = &self.keyframes[index];
        let ticks = (0..).zip(&keyframe.steps).filter(|(_, step)| matches!(step, Step::Tick(_)));
        let done = match tick.checked_sub(keyframe.snapshot.tick() + 1) {
            // What came between the newest tick and now belongs to it, so that going back there loses nothing.
            _ if tick >= self.end => keyframe.steps.len(),
            Some(before) => ticks.map(|(at, _)| at + 1).nth(before as usize).unwrap_or(keyframe.steps.len()),
            None => 0,
        };
        self.go_within(simulation, index, done)
    }

    /// No debugger hears of the steps on the way.
    fn go_within(&mut self, simulation: &mut Simulation, index: usize, done: usize) -> Result<(), DataError> {
        let keyframe = &self.keyframes[index];
        simulation.with_observer(None, |simulation| {
            let from = match self.cursor {
                Some((at, from)) if at == index && from <= done => from,
                _ => simulation.restore(&keyframe.snapshot).map(|()| 0)?,
            };
            keyframe.steps[from..done].iter().for_each(|step| _ = simulation.apply(step));
            Ok::<(), DataError>(())
        })?;
        self.cursor = Some((index, done));
        Ok(())
    }

    /// Where the simulation stands.
    pub(crate) fn position(&self) -> u64 {
        self.cursor.map_or(self.positions().end, |(index, done)| self.keyframes[index].position + done as u64)
    }

    /// Those before each step that can be run again. Its end is the newest moment.
    pub(crate) fn positions(&self) -> Range<u64> {
        let newest = &self.keyframes[self.keyframes.len() - 1];
        self.keyframes[0].position - u64::from(self.opening.is_some())..newest.position + newest.steps.len() as u64
    }

    /// The positions before `end`, the newest first, in stretches that each take one restore to run.
    pub(crate) fn stretches_before(&self, end: u64) -> Vec<Range<u64>> {
        let all = self.keyframes.iter().rev().map(|it| it.position..it.position + it.steps.len() as u64);
        let all = all.chain(self.opening.as_ref().map(|_| 0..1)).map(|stretch| stretch.start..stretch.end.min(end));
        all.filter(|stretch| !stretch.is_empty()).collect()
    }

    /// Takes the simulation to a position, or to the nearest that has a state.
    pub(crate) fn go(&mut self, simulation: &mut Simulation, position: u64) -> Result<(), DataError> {
        let index = self.keyframes.iter().rposition(|keyframe| keyframe.position <= position).unwrap_or(0);
        let keyframe = &self.keyframes[index];
        self.go_within(simulation, index, keyframe.steps.len().min(position.saturating_sub(keyframe.position) as usize))
    }

    /// The step after a position, unless that is the start.
    pub(crate) fn step_after(&self, position: u64) -> Option<&Step> {
        let keyframe = self.keyframes.iter().rfind(|keyframe| keyframe.position <= position)?;
        keyframe.steps.get((position - keyframe.position) as usize)
    }

    /// Runs the step after a position again, for an observer. Where steps gave way to a snapshot, it goes to that.
    pub(crate) fn replay(
        &mut self,
        simulation: &mut Simulation,
        position: u64,
        observer: Option<Rc<dyn Observer>>,
    ) -> Result<(), DataError> {
        if let Some((snapshot, start)) = self.opening.as_ref().filter(|_| position == 0) {
            simulation.with_observer(None, |simulation| simulation.restore(snapshot))?;
            simulation.take_output();
            simulation.with_observer(observer, |simulation| simulation.start(start));
            self.cursor = Some((0, 0));
            return Ok(());
        }
        self.go(simulation, position)?;
        simulation.take_output();
        let Some(step) = self.step_after(position) else {
            let next = self.keyframes.iter().map(|keyframe| keyframe.position).find(|next| *next > position);
            return self.go(simulation, next.unwrap_or(position));
        };
        simulation.with_observer(observer, |simulation| simulation.apply(step));
        self.cursor = self.cursor.map(|(index, done)| (index, done + 1));
        Ok(())
    }

    /// Makes the next seek start from a snapshot: the simulation has strayed from where the last one left it.
    pub(crate) fn invalidate_cursor(&mut self) {
        self.cursor = None;
    }

    /// Forgets what came after the moment last sought, for play to go on from there.
    pub(crate) fn branch(&mut self, tick: u64) {
        if let Some((index, done)) = self.cursor.take() {
            self.keyframes.truncate(index + 1);
            self.keyframes[index].steps.truncate(done);
            self.end = tick;
        }
    }

    /// Writes the newest keyframe as a replay that brings its own scripts. `start` stands for a snapshot of tick 0.
    pub(crate) fn write_report(&self, path: &Path, start: &Start, at_start: Option<&Preferences>) -> io::Result<()> {
        let keyframe = &self.keyframes[self.keyframes.len() - 1];
        let loaded = keyframe.snapshot.loaded();
        let mut recorder = Recorder::create(path, start, &loaded.sources)?;
        recorder.pin(loaded)?;
        match at_start.filter(|_| self.keyframes.len() == 1 && keyframe.snapshot.tick() == 0) {
            Some(preferences) => recorder.preferences(preferences)?,
            None => recorder.jump(&keyframe.snapshot)?,
        }
        keyframe.steps.iter().try_for_each(|step| recorder.step(step, || None))?;
        recorder.finish()
    }
}
