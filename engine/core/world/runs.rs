//! Where a crowd's positions lie in the ECS. Entities that were spawned alike lie side by side, so a crowd is mostly a
//! few slices, which are several times quicker to go through than its entities are to look up.

use std::ops::Range;

use glam::{Vec3, Vec3A};
use hecs::Archetype;

use super::changes::page_of;
use super::transform::Position;
use super::{Entity, Slot, Tracking, World};

/// Some entities of a crowd that follow one another in an archetype.
struct Run {
    /// The place of the first in the crowd.
    first: usize,
    archetype: usize,
    rows: Range<usize>,
}

/// It is of one list of living entities, which each call must be given.
#[derive(Default)]
pub(crate) struct Runs {
    runs: Vec<Run>,
    /// The ECS's numbers of the entities, to tell whether they still lie there.
    ids: Vec<u32>,
    /// One entity of each page that [`super::changes`] lists them by.
    pages: Vec<Entity>,
}

/// A crowd's positions, for any thread to read.
pub(crate) struct Positions<'a>(Vec<(usize, &'a [Position])>);

impl Positions<'_> {
    /// Of these places in the crowd.
    #[inline(always)]
    pub(crate) fn get(&self, places: Range<usize>) -> impl Iterator<Item = Vec3> {
        let runs = &self.0[self.0.partition_point(|(first, run)| first + run.len() <= places.start)..];
        let runs = runs.iter().take_while(move |(first, _)| *first < places.end);
        runs.flat_map(move |(first, run)| {
            run[places.start.saturating_sub(*first)..run.len().min(places.end - first)].iter().map(|it| it.now)
        })
    }
}

impl World {
    fn find_runs(&self, slots: &[Slot], known: &mut Runs) {
        let archetypes = Vec::from_iter(self.ecs.archetypes());
        let stands = |run: &Run| {
            let ids = archetypes.get(run.archetype).and_then(|archetype| archetype.ids().get(run.rows.clone()));
            ids == Some(&known.ids[run.first..][..run.rows.len()])
        };
        if known.ids.len() == slots.len() && known.runs.iter().all(stands) {
            return;
        }
        let columns = Vec::from_iter(archetypes.iter().map(|archetype| archetype.get::<&Position>()));
        let (view, mut runs) = (self.ecs.view::<&Position>(), Vec::<Run>::new());
        for (first, slot) in slots.iter().enumerate() {
            let goes_on = |run: &&mut Run| archetypes[run.archetype].ids().get(run.rows.end) == Some(&slot.place.id());
            if let Some(run) = runs.last_mut().filter(goes_on) {
                run.rows.end += 1;
            } else if let Some(position) = view.get(slot.place) {
                let found =
                    columns.iter().zip(0..).find_map(|(it, at)| Some((at, it.as_ref()?.element_offset(position)?)));
                runs.extend(found.map(|(archetype, row)| Run { first, archetype, rows: row..row + 1 }));
            }
        }
        let mut pages = Vec::from_iter(slots.iter().map(|slot| slot.entity));
        pages.dedup_by_key(|entity| page_of(*entity));
        *known = Runs { runs, ids: slots.iter().map(|slot| slot.place.id()).collect(), pages };
    }

    pub(crate) fn read_positions<R>(&self, slots: &[Slot], runs: &mut Runs, read: impl FnOnce(&Positions) -> R) -> R {
        self.find_runs(slots, runs);
        let columns = Vec::from_iter(self.ecs.archetypes().map(Archetype::get::<&Position>));
        let slice = |run: &Run| Some((run.first, &columns[run.archetype].as_ref()?[run.rows.clone()]));
        read(&Positions(runs.runs.iter().filter_map(slice).collect()))
    }

    /// As [`World::write_positions`], for values that are all within range, while no journal runs.
    pub(crate) fn write_runs(&mut self, slots: &[Slot], runs: &mut Runs, values: &[Vec3]) {
        self.find_runs(slots, runs);
        let mut columns = Vec::from_iter(self.ecs.archetypes().map(Archetype::get::<&mut Position>));
        // Those that someone must be told of.
        let mut watched = Vec::new();
        for run in &runs.runs {
            let Some(column) = &mut columns[run.archetype] else { continue };
            let (positions, values) = (&mut column[run.rows.clone()], &values[run.first..][..run.rows.len()]);
            if !write_unwatched(positions, values, self.stamp) {
                watched.extend((run.first..).zip(positions).filter(|(_, it)| is_watched(it)).map(|(place, _)| place));
            }
        }
        drop(columns);
        runs.pages.iter().for_each(|entity| self.changes.positions().note(*entity));
        let slots = Vec::from_iter(watched.iter().map(|place| slots[*place]));
        self.write_positions(&slots, watched.iter().map(|place| Vec3A::from(values[*place])), false);
    }
}

fn is_watched(position: &Position) -> bool {
    position.is_cached | (position.watched >= Tracking::Moves)
}

/// Returns whether that was all of them.
fn write_unwatched(positions: &mut [Position], values: &[Vec3], stamp: u32) -> bool {
    let mut is_all = true;
    for (position, value) in positions.iter_mut().zip(values) {
        if is_watched(position) {
            is_all = false;
        } else if position.now != *value {
            position.set(*value, stamp);
        }
    }
    is_all
}
