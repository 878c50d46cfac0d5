//! One component's values in a snapshot, in pages that it shares with the snapshots before and after it.

use std::any::{Any, TypeId};
use std::sync::{Arc, OnceLock};

use glam::Vec4Swizzles;

use super::changes::{Rosters, Tracker, Written, page_of};
use super::owners::Owner;
use super::transform::{Position, RotationScale};
use super::{Component, Entity, Node, Rotation, Scripted, World};
use crate::core::data::{Digest, PageMap, Value};

/// What the ECS holds for an entity: one of the registry's components, or one of the world's own.
pub(super) trait Cell: hecs::Component + Clone {
    /// Sets its hashes apart from those of other cells.
    const SALT: &'static str;

    fn kept(&self) -> Self {
        self.clone()
    }

    /// `None` for what is no part of the hash.
    fn hashed(&self, digest: Digest) -> Option<Digest>;

    fn held_bytes(&self) -> usize {
        0
    }
}

impl<T: Component> Cell for T {
    const SALT: &'static str = T::NAME;

    fn hashed(&self, digest: Digest) -> Option<Digest> {
        Some(self.digest(digest))
    }

    fn held_bytes(&self) -> usize {
        self.heap_bytes()
    }
}

impl Cell for Position {
    const SALT: &'static str = "(position)";

    #[inline]
    fn hashed(&self, digest: Digest) -> Option<Digest> {
        Some(digest.floats(self.now.into()))
    }
}

impl Cell for RotationScale {
    const SALT: &'static str = "(rotation and scale)";

    fn hashed(&self, digest: Digest) -> Option<Digest> {
        Some(match self.now {
            (Rotation::Angles(angles), scale) => digest.vector(scale).vector(angles),
            (Rotation::Quat(quat), scale) => {
                digest.vector(scale).vector(glam::Vec4::from(quat).xyz()).number(quat.w.into())
            }
        })
    }
}

impl Cell for Node {
    const SALT: &'static str = "(node)";

    fn kept(&self) -> Node {
        self.without_children()
    }

    fn hashed(&self, digest: Digest) -> Option<Digest> {
        let labelled = self.tags.iter().chain([&self.name]).fold(digest, |it, label| it.bytes(label.as_bytes()));
        Some(labelled.word(self.parent.map_or(0, |parent| parent.0)).word(self.persistent.into()))
    }

    fn held_bytes(&self) -> usize {
        self.name.len() + self.tags.iter().map(|tag| size_of::<String>() + tag.len()).sum::<usize>()
    }
}

impl Cell for Scripted {
    const SALT: &'static str = "(scripted)";

    fn hashed(&self, _: Digest) -> Option<Digest> {
        None
    }
}

impl Cell for Owner {
    const SALT: &'static str = "(owner)";

    fn hashed(&self, digest: Digest) -> Option<Digest> {
        Some(digest.bytes(self.0.as_bytes()))
    }
}

struct Page<T> {
    /// Oldest first.
    rows: Vec<(Entity, T)>,
    hash: OnceLock<u64>,
}

fn page<T>(rows: Vec<(Entity, T)>) -> Option<Arc<Page<T>>> {
    (!rows.is_empty()).then(|| Arc::new(Page { rows, hash: OnceLock::new() }))
}

#[derive(Clone)]
pub(super) struct Column<T>(PageMap<Page<T>>);

impl<T> Default for Column<T> {
    fn default() -> Self {
        Column(PageMap::default())
    }
}

impl<T: Cell> Column<T> {
    pub(super) fn of(mut rows: Vec<(Entity, T)>) -> Column<T> {
        rows.sort_by_key(|(entity, _)| *entity);
        let mut pages = PageMap::default();
        while let Some(number) = rows.last().map(|(entity, _)| page_of(*entity)) {
            let start = rows.partition_point(|(entity, _)| page_of(*entity) < number);
            pages.set(number, page(rows.drain(start..).collect()));
        }
        Column(pages)
    }

    /// Oldest first.
    pub(super) fn rows(&self) -> impl Iterator<Item = &(Entity, T)> {
        self.0.pages().flat_map(|page| &page.rows)
    }

    pub(super) fn rows_of(&self, page: u64) -> &[(Entity, T)] {
        self.0.get(page).map_or(&[], |page| &page.rows)
    }

    /// This column of the tracker's base, as the world now has it.
    pub(super) fn updated(&self, world: &World, tracker: &mut Tracker) -> Column<T> {
        self.with_written(world, tracker.take(TypeId::of::<T>()), &mut tracker.rosters)
    }

    fn with_written(&self, world: &World, written: Written, rosters: &mut Rosters) -> Column<T> {
        let Some(pages) = written.pages else {
            return Column::of(world.ecs.query::<(&Entity, &T)>().iter().map(|(e, it)| (*e, it.kept())).collect());
        };
        let (mut column, view) = (self.clone(), world.ecs.view::<&T>());
        for number in pages {
            let roster = rosters.of(number, &world.slots);
            let mut rows = Vec::with_capacity(roster.len().min(self.rows_of(number).len()));
            // A row that passes through an `Option` is copied in pieces, which stalls the processor.
            for slot in roster {
                if let Some(cell) = view.get(slot.place) {
                    rows.push((slot.entity, cell.kept()));
                }
            }
            column.0.set(number, page(rows));
            rosters.forget_if_empty(number);
        }
        column
    }

    /// The pages in which the world may differ from this column, given that of the tracker's base.
    pub(super) fn stale_pages(&self, base: &Column<T>, world: &World, tracker: &mut Tracker) -> Vec<u64> {
        let mut pages = match tracker.take(TypeId::of::<T>()).pages {
            Some(written) => {
                let unshared = self.0.beyond(&base.0).chain(base.0.beyond(&self.0));
                Vec::from_iter(unshared.map(|(number, _)| number).chain(written))
            }
            None => {
                let mut holders = world.ecs.query::<hecs::With<&Entity, &T>>();
                let firsts = self.0.pages().map(|page| page.rows[0].0);
                holders.iter().copied().chain(firsts).map(page_of).collect()
            }
        };
        pages.sort_unstable();
        pages.dedup();
        pages
    }

    /// Gives these pages of the world this column's values, through `overwrite` where there is one already. The world
    /// must have its entities. Returns those that gained or lost the cell.
    pub(super) fn write_back(
        &self,
        pages: &[u64],
        world: &mut World,
        rosters: &mut Rosters,
        mut overwrite: impl FnMut(Entity, &mut T, &T),
    ) -> Vec<Entity> {
        if pages.is_empty() {
            return Vec::new();
        }
        let (mut others, mut view) = (Vec::new(), world.ecs.view_mut::<&mut T>());
        for &number in pages {
            let mut rows = self.rows_of(number).iter().peekable();
            for slot in rosters.of(number, &world.slots) {
                match (view.get_mut(slot.place), rows.next_if(|(entity, _)| *entity == slot.entity)) {
                    (Some(now), Some((_, then))) => overwrite(slot.entity, now, then),
                    (None, None) => {}
                    (_, then) => others.push((*slot, then)),
                }
            }
            rosters.forget_if_empty(number);
        }
        drop(view);
        for (slot, then) in &others {
            match then {
                Some((_, then)) => _ = world.ecs.insert_one(slot.place, then.clone()),
                None => _ = world.ecs.remove_one::<T>(slot.place),
            }
        }
        others.into_iter().map(|(slot, _)| slot.entity).collect()
    }

    /// The same for the same contents. Only the pages that are new are read.
    pub(super) fn hash(&self) -> u64 {
        let of_page = |page: &Page<T>| {
            let salt = Digest::default().bytes(T::SALT.as_bytes());
            let rows = page.rows.iter().filter_map(|(entity, cell)| cell.hashed(salt.word(entity.0)));
            rows.fold(0, |sum: u64, digest| sum.wrapping_add(digest.0))
        };
        self.0.pages().fold(0, |sum, page| sum.wrapping_add(*page.hash.get_or_init(|| of_page(page))))
    }

    pub(super) fn bytes_beyond(&self, other: &Column<T>) -> usize {
        let held = |page: &Page<T>| page.rows.iter().map(|(_, cell)| cell.held_bytes()).sum::<usize>();
        self.0.beyond(&other.0).map(|(_, page)| size_of_val(&*page.rows) + held(page)).sum()
    }
}

/// A [`Column`] of one of the registry's components. Any other that it is given is of the same one.
pub(super) trait AnyColumn: Any + Send + Sync {
    fn updated(self: Arc<Self>, world: &World, tracker: &mut Tracker) -> Arc<dyn AnyColumn>;
    /// Into a world that has none of the component.
    fn restore(&self, world: &mut World);
    /// Into a world that has this column's entities. Those that it may have changed are listed for their system.
    fn rewind(&self, base: &dyn AnyColumn, world: &mut World, tracker: &mut Tracker);
    fn values(&self) -> Vec<(Entity, Value)>;
    fn hash(&self) -> u64;
    fn bytes_beyond(&self, other: &dyn AnyColumn) -> usize;
}

fn typed<T: Component>(column: &dyn AnyColumn) -> &Column<T> {
    (column as &dyn Any).downcast_ref().expect("snapshots of one registry have their columns in one order")
}

impl<T: Component> AnyColumn for Column<T> {
    fn updated(self: Arc<Self>, world: &World, tracker: &mut Tracker) -> Arc<dyn AnyColumn> {
        match tracker.take(TypeId::of::<T>()) {
            written if written.is_nothing() => self,
            written => Arc::new(self.with_written(world, written, &mut tracker.rosters)),
        }
    }

    fn restore(&self, world: &mut World) {
        self.rows().for_each(|(entity, component)| world.insert(*entity, component.clone()));
    }

    fn rewind(&self, base: &dyn AnyColumn, world: &mut World, tracker: &mut Tracker) {
        let (pages, mut changed) = (self.stale_pages(typed(base), world, tracker), Vec::new());
        let others = self.write_back(&pages, world, &mut tracker.rosters, |entity, now, then| {
            now.clone_from(then);
            changed.push(entity);
        });
        if T::FOLLOWS_REWINDS {
            changed.into_iter().chain(others).for_each(|entity| world.note_change::<T>(entity));
        } else {
            world.logs.remove(&TypeId::of::<T>());
            if T::TRACKING != super::Tracking::None {
                self.rows().for_each(|(entity, _)| world.note_change::<T>(*entity));
            }
        }
    }

    fn values(&self) -> Vec<(Entity, Value)> {
        self.rows().map(|(entity, component)| (*entity, component.to_value())).collect()
    }

    fn hash(&self) -> u64 {
        Column::hash(self)
    }

    fn bytes_beyond(&self, other: &dyn AnyColumn) -> usize {
        Column::bytes_beyond(self, typed(other))
    }
}
