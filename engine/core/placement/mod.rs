//! Turns blueprints into entities, and carries an edited blueprint to the entities that are already in play. These
//! are methods of [`State`](super::state::State); systems take part through the registry alone.

mod entity_edit;
mod follow;
mod keeping;
mod persistent;
mod persistent_edit;
mod place;
mod scenes;
mod shelving;
mod stepwise;
mod streaming;
mod table_edit;
mod trial;

pub(crate) use persistent::PersistentRoots;
pub(crate) use scenes::register;
pub(crate) use trial::try_placing;
