//! What scripts know of the player that is in no save and no hash. It comes from the player's files, or from a replay.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::core::data::Table;

/// What each pack has remembered: a mod under its lower-case name, and the game under "".
pub(crate) type Store = BTreeMap<String, Table>;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Preferences {
    /// What the player has chosen for the packs' options. A value may no longer fit its option.
    pub options: Table,
    pub store: Store,
    /// The code of the language that the player chose or the system has, or "".
    pub language: String,
}
