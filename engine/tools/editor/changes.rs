//! What the last edits did to the editor's world, so that the panels need not look at all of it again.

use crate::core::data::Entity;

/// After more than this, looking at everything is no slower.
const MAX_CHANGES: usize = 256;

/// One entity whose keys an edit changed.
pub(crate) struct Change {
    pub entity: Entity,
    /// Its parent before and after.
    pub parents: [Option<Entity>; 2],
    /// It has come, gone or got another parent.
    pub is_of_tree: bool,
}

#[derive(Default)]
pub(crate) struct Changes {
    /// Counts the changes to the editor's world, for whatever is worked out from it and kept.
    pub generation: u64,
    /// All that came after this generation is listed.
    known_from: u64,
    /// Each with the generation that it led to.
    list: Vec<(u64, Change)>,
}

impl Changes {
    pub(crate) fn note(&mut self, changes: Vec<Change>) {
        if changes.len() > MAX_CHANGES {
            return self.note_all();
        } else if self.list.len() + changes.len() > MAX_CHANGES {
            (self.known_from, self.list) = (self.generation, Vec::new());
        }
        self.generation += 1;
        self.list.extend(changes.into_iter().map(|change| (self.generation, change)));
    }

    /// Anything may have changed.
    pub(crate) fn note_all(&mut self) {
        self.generation += 1;
        (self.known_from, self.list) = (self.generation, Vec::new());
    }

    /// `None` if it is not known.
    pub(crate) fn since(&self, generation: u64) -> Option<impl Iterator<Item = &Change>> {
        let later = self.list.iter().filter(move |(at, _)| *at > generation).map(|(_, change)| change);
        (generation >= self.known_from).then_some(later)
    }
}
