//! Which mod caused each entity to be spawned. The game's own entities have no owner, and cost nothing here.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Entity, World, sorted};

/// The mod's name, in lower case.
#[derive(Clone)]
pub(crate) struct Owner(pub Arc<str>);

/// How many living entities each mod owns.
pub(super) type Counts = BTreeMap<Arc<str>, usize>;

impl World {
    pub(crate) fn owner(&self, entity: Entity) -> Option<Arc<str>> {
        self.get::<Owner>(entity).map(|owner| owner.0.clone())
    }

    pub(crate) fn set_owner(&mut self, entity: Entity, pack: &Arc<str>) {
        self.forget_owner(entity);
        if let Some(&slot) = self.slots.get(&entity) {
            _ = self.ecs.insert_one(slot, Owner(pack.clone()));
            self.changes.note::<Owner>(entity);
            *self.owned.entry(pack.clone()).or_default() += 1;
        }
    }

    pub(super) fn forget_owner(&mut self, entity: Entity) {
        if !self.owned.is_empty()
            && let Some(count) = self.owner(entity).and_then(|pack| self.owned.get_mut(&pack))
        {
            *count -= 1;
        }
    }

    pub(crate) fn count_owned(&self, pack: &str) -> usize {
        self.owned.get(pack).copied().unwrap_or_default()
    }

    /// How many entities that match `Q` all mods own together. It does not visit them.
    pub(crate) fn count_all_owned<Q: hecs::Query>(&self) -> usize {
        let matching = self.ecs.archetypes().filter(|it| it.has::<Owner>() && it.satisfies::<Q>());
        matching.map(|archetype| archetype.len() as usize).sum()
    }

    /// A mod's entities that match `Q`, oldest first.
    pub(crate) fn owned_by<Q: hecs::Query>(&self, pack: &str) -> Vec<Entity> {
        let mut query = self.query::<hecs::With<(&Entity, &Owner), Q>>();
        sorted(query.iter().filter(|(_, owner)| &*owner.0 == pack).map(|(entity, _)| *entity).collect())
    }
}
