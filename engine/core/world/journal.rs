//! Lists the values that change while a script holds copies of them from `world.columns`, so that writing the copies
//! back does not undo those changes. Keeping the old values to compare with would cost more than the script's own loop.

use crate::core::data::Entity;

#[derive(Clone, Default)]
pub(crate) struct Journal(Option<Vec<Change>>);

/// An entity, and the declared component and column that changed. With none, its position did.
pub(crate) type Change = (Entity, Option<(String, usize)>);

impl Journal {
    /// Starts listing. If it is under way already, returns how many changes it has.
    pub(crate) fn start(&mut self) -> Option<usize> {
        let length = self.0.as_ref().map(Vec::len);
        self.0.get_or_insert_default();
        length
    }

    /// The changes since the [`Journal::start`] that returned `mark`. Listing ends if it began there.
    pub(crate) fn since(&mut self, mark: Option<usize>) -> Vec<Change> {
        match mark {
            Some(mark) => self.0.iter().flat_map(|all| all.iter().skip(mark)).cloned().collect(),
            None => self.0.take().unwrap_or_default(),
        }
    }

    /// A script that fails leaves the journal running.
    pub(crate) fn stop(&mut self) {
        self.0 = None;
    }

    pub(crate) fn is_running(&self) -> bool {
        self.0.is_some()
    }

    #[inline]
    pub(crate) fn note_position(&mut self, entity: Entity) {
        if let Some(all) = &mut self.0 {
            all.push((entity, None));
        }
    }

    pub(crate) fn note_field(&mut self, entity: Entity, component: &str, column: usize) {
        if let Some(all) = &mut self.0 {
            all.push((entity, Some((component.to_owned(), column))));
        }
    }
}
