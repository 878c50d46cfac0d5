//! Containers whose copies share all that has not been written since, so that a snapshot costs what changed.

use std::collections::BTreeMap;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

/// A value that is copied when it is first written after a clone.
#[derive(Clone, Default)]
pub(crate) struct Shared<T>(Arc<T>);

impl<T> Shared<T> {
    /// Whether neither has been written since one was cloned from the other.
    pub(crate) fn is(&self, other: &Shared<T>) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl<T> From<T> for Shared<T> {
    fn from(value: T) -> Shared<T> {
        Shared(Arc::new(value))
    }
}

impl<T> Deref for Shared<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T: Clone> DerefMut for Shared<T> {
    fn deref_mut(&mut self) -> &mut T {
        Arc::make_mut(&mut self.0)
    }
}

const GROUP: u64 = 64;

type Group<T> = [Option<Arc<T>>; GROUP as usize];

/// Pages by number. Cloning it, and telling two clones apart, takes one step for each group of pages that they share.
pub(crate) struct PageMap<T: ?Sized>(BTreeMap<u64, Arc<Group<T>>>);

impl<T: ?Sized> Default for PageMap<T> {
    fn default() -> Self {
        PageMap(BTreeMap::new())
    }
}

impl<T: ?Sized> Clone for PageMap<T> {
    fn clone(&self) -> Self {
        PageMap(self.0.clone())
    }
}

impl<T: ?Sized> PageMap<T> {
    pub(crate) fn get(&self, number: u64) -> Option<&T> {
        self.0.get(&(number / GROUP))?[(number % GROUP) as usize].as_deref()
    }

    pub(crate) fn set(&mut self, number: u64, page: Option<Arc<T>>) {
        let is_removal = page.is_none();
        if is_removal && self.get(number).is_none() {
            return;
        }
        let group = self.0.entry(number / GROUP).or_insert_with(|| Arc::new(std::array::from_fn(|_| None)));
        Arc::make_mut(group)[(number % GROUP) as usize] = page;
        if is_removal && group.iter().all(Option::is_none) {
            self.0.remove(&(number / GROUP));
        }
    }

    /// In the order of their numbers.
    pub(crate) fn pages(&self) -> impl Iterator<Item = &T> {
        self.0.values().flat_map(|group| group.iter().filter_map(Option::as_deref))
    }

    /// Its pages that `other` does not share, with their numbers.
    pub(crate) fn beyond<'a>(&'a self, other: &'a PageMap<T>) -> impl Iterator<Item = (u64, &'a T)> {
        let groups = self.0.iter().map(|(number, group)| (number, group, other.0.get(number)));
        let unshared = groups.filter(|(_, group, other)| other.is_none_or(|other| !Arc::ptr_eq(group, other)));
        unshared.flat_map(|(number, group, other)| {
            group.iter().enumerate().filter_map(move |(place, page)| {
                let (page, other) = (page.as_ref()?, other.and_then(|other| other[place].as_ref()));
                other.is_none_or(|other| !Arc::ptr_eq(page, other)).then(|| (number * GROUP + place as u64, &**page))
            })
        })
    }
}
