//! A system's limit on the costly entities that one mod may spawn. `script/accounts` enforces it.

use super::State;
use crate::core::world::{Entity, World};

/// Looks at some entities as a whole, and says what is too much about them, if anything is.
pub type Audit = fn(&mut State, &[Entity]) -> Option<String>;

/// A limit on the entities that match a query. A mod that goes over it is stopped, and its excess is removed.
pub struct Quota {
    pub(crate) name: &'static str,
    pub(crate) most: usize,
    pub(crate) kept: usize,
    pub(crate) audit: Option<Audit>,
    pub(crate) flood: Option<FloodCheck>,
    pub(crate) owned_by: fn(&World, &str) -> Vec<Entity>,
    pub(crate) count_all_owned: fn(&World) -> usize,
}

#[derive(Clone, Copy)]
pub(crate) struct FloodCheck {
    pub counts: fn(&World, Entity) -> bool,
    pub audit: Audit,
}

impl Quota {
    /// So many entities are no flood.
    pub(crate) const FEW: usize = 100;

    /// A mod may have `most` entities that match `Q`. Messages call them by `name`, which is a plural.
    pub fn new<Q: hecs::Query>(name: &'static str, most: usize) -> Quota {
        let (owned_by, count_all_owned) = (World::owned_by::<Q>, World::count_all_owned::<Q>);
        Quota { name, most, kept: Quota::FEW, audit: None, flood: None, owned_by, count_all_owned }
    }

    /// How many of them a stopped mod keeps, the oldest first. It is 100 otherwise.
    #[must_use]
    pub fn keeping(self, kept: usize) -> Quota {
        Quota { kept, ..self }
    }

    /// Also runs `audit` on each mod's entities in every tick.
    #[must_use]
    pub fn with_audit(self, audit: Audit) -> Quota {
        Quota { audit: Some(audit), ..self }
    }

    /// The game has no quota. But when its scripts spawn over 100 entities at one time, `audit` runs on those that have
    /// a `T`, and they are removed if it objects.
    #[must_use]
    pub fn with_flood_check<T: hecs::Component>(self, audit: Audit) -> Quota {
        Quota { flood: Some(FloodCheck { counts: World::has::<T>, audit }), ..self }
    }
}
