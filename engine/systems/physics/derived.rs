//! Bodies whose parts another system works out from its own state, as a tile map does. The parts are in no component
//! and no save. That system gives them again as it is loaded, which must be before physics is.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::{Body, Part, Physics};
use crate::core::data::Entity;
use crate::core::state::State;

#[derive(Clone, Default)]
pub(super) struct DerivedParts(BTreeMap<Entity, Rc<[Part]>>);

/// Gives the parts that an entity's `body` has while it lists none of its own. With no parts, it is not solid. The
/// solver follows when that component is next inserted.
pub(crate) fn derive_parts(state: &mut State, entity: Entity, parts: Vec<Part>) {
    state.systems.get_mut::<Physics>().derived.0.insert(entity, parts.into());
}

pub(crate) fn derived_parts(state: &State, entity: Entity) -> &[Part] {
    state.systems.get::<Physics>().derived.0.get(&entity).map_or(&[], |parts| parts)
}

/// An entity's `body`, with any derived parts in it.
pub(super) fn whole_body(state: &State, entity: Entity) -> Option<Body> {
    let body = Body::clone(&*state.world.get::<Body>(entity)?);
    match state.systems.get::<Physics>().derived.0.get(&entity).filter(|_| body.parts.is_empty()) {
        Some(parts) => (!parts.is_empty()).then(|| Body { parts: parts.to_vec(), ..body }),
        None => Some(body),
    }
}

impl DerivedParts {
    pub(super) fn forget(&mut self, entity: Entity) {
        self.0.remove(&entity);
    }

    pub(super) fn entities(&self) -> impl Iterator<Item = Entity> {
        self.0.keys().copied()
    }
}
