//! Collision layers: any names, given a bit each as they are first used.

use rapier3d::prelude::{Group, InteractionGroups, InteractionTestMode};
use serde::{Deserialize, Serialize};

use crate::core::data::DataError;

pub(super) const DEFAULT: &str = "default";
pub(super) const MAX_LAYERS: usize = 32;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Layers(Vec<String>);

impl Layers {
    pub(crate) fn is_within_limit(&self) -> bool {
        self.0.len() <= MAX_LAYERS
    }

    /// `only` left out stands for every layer.
    pub(crate) fn groups(
        &mut self,
        own: &str,
        only: Option<&[String]>,
        not: &[String],
    ) -> Result<InteractionGroups, DataError> {
        let own = self.claim(own).map_err(|error| error.at("layer"))?;
        let mut claim_all = |names: &[String], key| {
            names.iter().try_fold(Group::NONE, |all, name| Ok(all | self.claim(name).map_err(|error| error.at(key))?))
        };
        let only: Result<Group, DataError> = only.map_or(Ok(Group::ALL), |names| claim_all(names, "collides_with"));
        Ok(InteractionGroups::new(own, only? - claim_all(not, "ignores")?, InteractionTestMode::And))
    }

    /// For queries, which must leave no trace: a layer that nothing has used matches nothing.
    pub(crate) fn mask(&self, names: &[String]) -> Group {
        names.iter().filter_map(|name| self.find(name)).collect()
    }

    fn find(&self, name: &str) -> Option<Group> {
        self.0.iter().position(|known| known.eq_ignore_ascii_case(name)).map(|bit| Group::from_bits_retain(1 << bit))
    }

    fn claim(&mut self, name: &str) -> Result<Group, DataError> {
        if self.find(name).is_none() && self.0.len() < MAX_LAYERS {
            self.0.push(name.to_owned());
        }
        self.find(name).ok_or_else(|| {
            DataError::new(format!(
                "no room for \"{name}\": a game has at most {MAX_LAYERS} layers ({})",
                self.0.join(", ")
            ))
        })
    }
}
