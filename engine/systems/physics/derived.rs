//! Bodies whose parts another system works out from its own state, as a tile map does. The parts are in no component,
//! and their shapes are cut out of the solver's saved bytes, so neither a save nor a snapshot holds them. That system
//! gives them again as it is restored, which must be before physics is.

use std::borrow::Cow;
use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};

use rapier3d::prelude::SharedShape;
use xxhash_rust::xxh3::xxh3_64;

use super::shape::{Hulls, ShapeDescription};
use super::{Body, Part, Physics, Solver};
use crate::core::data::Entity;
use crate::core::state::State;

/// Stands in the bytes where a shape was, before its entity, its scale and the hash of what was cut.
const MARK: [u8; 12] = *b"\xffderived\0\xfe\x01\xfd";
/// How many of a shape's first bytes it is searched for by.
const HEAD: usize = 32;

#[derive(Default)]
pub(super) struct DerivedParts(BTreeMap<Entity, Derived>);

struct Derived {
    parts: Vec<Part>,
    /// With the fingerprint of the shape that it is of.
    signature: Cell<Option<(u64, Signature)>>,
}

/// Tells a shape's bytes among the solver's.
#[derive(Clone, Copy)]
struct Signature {
    head: [u8; HEAD],
    length: usize,
    hash: u64,
}

/// Gives the parts that an entity's `body` has while it lists none of its own. With no parts, it is not solid. The
/// solver follows when that component is next inserted.
pub(crate) fn derive_parts(state: &mut State, entity: Entity, parts: Vec<Part>) {
    state.systems.get_mut::<Physics>().derived.0.insert(entity, Derived { parts, signature: Cell::new(None) });
}

pub(crate) fn derived_parts(state: &State, entity: Entity) -> &[Part] {
    state.systems.get::<Physics>().derived.0.get(&entity).map_or(&[], |derived| &derived.parts)
}

/// An entity's `body`, with any derived parts in it.
pub(super) fn whole_body(state: &State, entity: Entity) -> Option<Body> {
    let body = Body::clone(&*state.world.get::<Body>(entity)?);
    match state.systems.get::<Physics>().derived.0.get(&entity).filter(|_| body.parts.is_empty()) {
        Some(Derived { parts, .. }) => (!parts.is_empty()).then(|| Body { parts: parts.clone(), ..body }),
        None => Some(body),
    }
}

fn bytes_of(shape: &SharedShape) -> Vec<u8> {
    postcard::to_stdvec(shape).unwrap_or_default()
}

impl DerivedParts {
    pub(super) fn forget(&mut self, entity: Entity) {
        self.0.remove(&entity);
    }

    /// Rapier cannot swap a collider's shape without disturbing its contacts, so this is done in the solver's `bytes`.
    pub(super) fn cut_shapes(&self, solver: &Solver, bytes: Vec<u8>) -> Vec<u8> {
        let mut linked = Vec::from_iter(self.0.iter().filter_map(|it| Some((it, solver.links.get(it.0)?))));
        if linked.is_empty() {
            return bytes;
        }
        linked.sort_unstable_by_key(|(_, link)| link.collider.into_raw_parts());
        let (mut kept, mut rest) = (Vec::new(), &bytes[..]);
        for ((entity, derived), link) in linked {
            let known = derived.signature.get().filter(|(of, _)| *of == link.fingerprint).map(|(_, it)| it);
            let Some(signature) = known.or_else(|| {
                let shape = bytes_of(solver.rapier.colliders[link.collider].shared_shape());
                Some(Signature { head: *shape.first_chunk()?, length: shape.len(), hash: xxh3_64(&shape) })
            }) else {
                continue;
            };
            derived.signature.set(Some((link.fingerprint, signature)));
            let Signature { head, length, hash } = signature;
            let is_shape = |window: &[u8]| window[0] == head[0] && window[..HEAD] == head && xxh3_64(window) == hash;
            let Some(start) = rest.windows(length).position(is_shape) else { continue };
            kept.extend_from_slice(&rest[..start]);
            kept.extend_from_slice(&MARK);
            kept.extend(postcard::to_stdvec(&(entity, link.scale, hash)).unwrap_or_default());
            rest = &rest[start + length..];
        }
        [&kept, rest].concat()
    }
}

/// Undoes [`DerivedParts::cut_shapes`]. `None` if a shape no longer comes out as it was, as after an edit of a map.
pub(super) fn restore_shapes<'a>(state: &State, bytes: &'a [u8]) -> Option<Cow<'a, [u8]>> {
    if state.systems.get::<Physics>().derived.0.is_empty() {
        return Some(bytes.into());
    }
    let (mut whole, mut rest, mut seen) = (Vec::new(), bytes, BTreeSet::new());
    while let Some(start) = rest.windows(MARK.len()).position(|window| window == MARK) {
        let ((entity, scale, hash), after): ((Entity, glam::Vec3, u64), _) =
            postcard::take_from_bytes(&rest[start + MARK.len()..]).ok()?;
        let body = whole_body(state, entity).filter(|_| seen.insert(entity) && scale.is_finite())?;
        let (_, shape) = ShapeDescription::new(state, entity, &body, scale).ok()?.build(&mut Hulls::default()).ok()?;
        whole.extend_from_slice(&rest[..start]);
        whole.extend(Some(bytes_of(&shape)).filter(|shape| xxh3_64(shape) == hash)?);
        rest = after;
    }
    whole.extend_from_slice(rest);
    Some(whole.into())
}
