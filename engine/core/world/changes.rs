//! Which components have been written since the last snapshot or restore, by pages of entities with neighbouring
//! numbers. Whatever borrows a component of the ECS for writing must say so here, or snapshots and the hash miss it.

use std::any::TypeId;
use std::sync::{Mutex, MutexGuard, PoisonError};

use hecs::{Fetch, Query};
use rustc_hash::{FxHashMap, FxHashSet};

use super::transform::Position;
use super::{Entity, Slot, WorldSnapshot};

const PAGE: u64 = 128;
/// Past this, a whole column counts as written, so that the list stays small when no snapshot comes.
const MAX_PAGES: usize = 1 << 15;

pub(super) fn page_of(entity: Entity) -> u64 {
    entity.0 / PAGE
}

/// What has been written of one component. At first, that is all of it.
#[derive(Default)]
pub(super) struct Written {
    pub pages: Option<FxHashSet<u64>>,
    last: Option<u64>,
}

impl Written {
    pub(super) fn nothing() -> Written {
        Written { pages: Some(FxHashSet::default()), last: None }
    }

    pub(super) fn is_nothing(&self) -> bool {
        self.pages.as_ref().is_some_and(FxHashSet::is_empty)
    }

    #[inline]
    pub(super) fn note(&mut self, entity: Entity) {
        if self.last != Some(page_of(entity)) {
            self.note_page(page_of(entity));
        }
    }

    #[cold]
    fn note_page(&mut self, page: u64) {
        self.last = Some(page);
        self.pages.take_if(|pages| pages.insert(page) && pages.len() > MAX_PAGES);
    }
}

/// The entities of each page that has been asked for, oldest first.
#[derive(Default)]
pub(super) struct Rosters(FxHashMap<u64, Vec<Slot>>);

impl Rosters {
    pub(super) fn of(&mut self, page: u64, slots: &FxHashMap<Entity, hecs::Entity>) -> &[Slot] {
        self.0.entry(page).or_insert_with(|| {
            let numbers = (page * PAGE..(page + 1) * PAGE).map(Entity);
            numbers.filter_map(|entity| Some(Slot { entity, place: *slots.get(&entity)? })).collect()
        })
    }

    pub(super) fn forget(&mut self, page: u64) {
        self.0.remove(&page);
    }

    /// Or a game that spawns for hours would keep one for each page that it ever had.
    pub(super) fn forget_if_empty(&mut self, page: u64) {
        if self.0.get(&page).is_some_and(Vec::is_empty) {
            self.forget(page);
        }
    }
}

#[derive(Default)]
pub(super) struct Tracker {
    /// The last snapshot that was taken or restored. Until there is one, nothing is listed.
    pub base: Option<WorldSnapshot>,
    /// Apart from the others, since crowds write it every tick.
    positions: Written,
    others: FxHashMap<TypeId, Written>,
    pub rosters: Rosters,
}

impl Tracker {
    /// What has been written of a component, of which nothing is listed from here on.
    pub(super) fn take(&mut self, component: TypeId) -> Written {
        let written = match component == TypeId::of::<Position>() {
            true => Some(std::mem::replace(&mut self.positions, Written::nothing())),
            false => self.others.remove(&component),
        };
        if self.base.is_some() { written.unwrap_or_else(Written::nothing) } else { Written::default() }
    }

    #[inline]
    fn of(&mut self, component: TypeId) -> Option<&mut Written> {
        self.base.as_ref()?;
        Some(match component == TypeId::of::<Position>() {
            true => &mut self.positions,
            false => self.others.entry(component).or_insert_with(Written::nothing),
        })
    }
}

/// A query can write, and a snapshot is taken, through a shared world.
#[derive(Default)]
pub(super) struct Changes(Mutex<Tracker>);

impl Changes {
    pub(super) fn lock(&self) -> MutexGuard<'_, Tracker> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    #[inline]
    pub(super) fn tracker(&mut self) -> &mut Tracker {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner)
    }

    /// An entity's `T` is being written, added or removed.
    #[inline]
    pub(super) fn note<T: 'static>(&mut self, entity: Entity) {
        self.tracker().of(TypeId::of::<T>()).into_iter().for_each(|written| written.note(entity));
    }

    /// For a loop that notes many positions.
    #[inline]
    pub(super) fn positions(&mut self) -> &mut Written {
        &mut self.tracker().positions
    }

    /// Any component that `Q` borrows for writing may be written, on any entity.
    pub(super) fn note_query<Q: Query>(&self) {
        Q::Fetch::for_each_borrow(|component, is_written| {
            if is_written {
                self.lock().of(component).into_iter().for_each(|written| *written = Written::default());
            }
        });
    }

    /// An entity has just been made, or is about to go.
    pub(super) fn note_whole(&mut self, entity: Entity, ecs: &hecs::World, place: hecs::Entity) {
        let tracker = self.tracker();
        if let (Some(_), Ok(whole)) = (&tracker.base, ecs.entity(place)) {
            tracker.rosters.forget(page_of(entity));
            for component in whole.component_types().filter(|it| *it != TypeId::of::<Entity>()) {
                tracker.of(component).into_iter().for_each(|written| written.note(entity));
            }
        }
    }
}
