//! Bodies whose parts another system works out from its own state, as a tile map does. The parts are in no component,
//! and their shapes are cut out of the solver's saved bytes, so neither a save nor a snapshot holds them. That system
//! gives them again as it is restored, which must be before physics is.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use glam::Vec3;
use rapier3d::data::HasModifiedFlag;
use rapier3d::prelude::{ColliderHandle, ColliderSet, SharedShape};

use super::shape::{Hulls, ShapeDescription};
use super::{Body, Part, Physics, Solver, terrain};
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

fn bytes_of(shape: &SharedShape) -> Vec<u8> {
    postcard::to_stdvec(shape).unwrap_or_default()
}

/// No body can have this shape, so its bytes mark the place of one that is left out.
fn stand_in() -> SharedShape {
    SharedShape::cuboid(-1.234_567e-21, -7.654_321e21, -3.579_135e-12)
}

/// A copy in which some colliders have the stand-in, and all else is as it was, the list of those that changed too.
fn with_stand_ins(colliders: &ColliderSet, handles: impl Iterator<Item = ColliderHandle>) -> ColliderSet {
    let (mut copy, stand_in) = (colliders.clone(), stand_in());
    let mut unlisted = None;
    for handle in handles {
        let mut collider = colliders[handle].clone();
        terrain::swap_shape(&mut collider, stand_in.clone());
        unlisted = unlisted.or_else(|| Some(collider.clone()).filter(|it| !it.has_modified_flag()));
        copy[handle] = collider;
    }
    // Rapier lists each collider that is written to, unless that says that it is listed. So the list is made again.
    if let Some(unlisted) = unlisted {
        for &handle in copy.take_modified().iter() {
            if colliders.get(handle).is_some_and(HasModifiedFlag::has_modified_flag) {
                let listed = std::mem::replace(&mut copy[handle], unlisted.clone());
                copy[handle] = listed;
            }
        }
    }
    copy
}

fn find(bytes: &[u8], mark: &[u8]) -> Option<usize> {
    bytes.windows(mark.len()).position(|window| window[0] == mark[0] && window == mark)
}

impl DerivedParts {
    pub(super) fn forget(&mut self, entity: Entity) {
        self.0.remove(&entity);
    }

    /// The solver's bytes. In place of each derived shape stand a mark, its entity, its scale and its fingerprint.
    pub(super) fn solver_bytes(&self, solver: &Solver) -> postcard::Result<Vec<u8>> {
        let mut linked = Vec::from_iter(self.0.keys().filter_map(|entity| Some((entity, solver.links.get(entity)?))));
        if linked.is_empty() {
            return postcard::to_stdvec(solver);
        }
        linked.sort_unstable_by_key(|(_, link)| link.collider.into_raw_parts());
        let Solver {
            rapier,
            links,
            to_remove,
            ahead,
            self_moving,
            outside,
            just_left,
            forces,
            layers,
            contacts,
            joints,
        } = solver;
        let colliders = with_stand_ins(&rapier.colliders, linked.iter().map(|(_, link)| link.collider));
        let others = (links, to_remove, ahead, self_moving, outside, just_left, forces, layers, contacts, joints);
        let bytes = postcard::to_stdvec(&(terrain::without_heights(rapier, colliders), others))?;
        let (mark, mut marked, mut rest) = (bytes_of(&stand_in()), Vec::new(), &bytes[..]);
        for (entity, link) in linked {
            let before;
            (before, rest) = rest.split_at(find(rest, &mark).ok_or(postcard::Error::SerdeSerCustom)? + mark.len());
            marked.extend_from_slice(before);
            marked = postcard::to_extend(&(entity, link.scale, link.fingerprint), marked)?;
        }
        Ok([&marked, rest].concat())
    }
}

/// Puts the shapes back into [`DerivedParts::solver_bytes`]. `None` if a shape no longer comes out as it was, as after an edit of a map.
pub(super) fn restore_shapes<'a>(state: &State, bytes: &'a [u8]) -> Option<Cow<'a, [u8]>> {
    if state.systems.get::<Physics>().derived.0.is_empty() {
        return Some(bytes.into());
    }
    let (mark, mut whole, mut rest, mut seen) = (bytes_of(&stand_in()), Vec::new(), bytes, BTreeSet::new());
    while let Some(start) = find(rest, &mark) {
        let ((entity, scale, fingerprint), after): ((Entity, Vec3, u64), _) =
            postcard::take_from_bytes(&rest[start + mark.len()..]).ok()?;
        let body = whole_body(state, entity).filter(|_| seen.insert(entity) && scale.is_finite())?;
        let description = ShapeDescription::new(state, entity, &body, scale).ok();
        let (_, shape) = description.filter(|it| it.fingerprint() == fingerprint)?.build(&mut Hulls::default()).ok()?;
        whole.extend_from_slice(&rest[..start]);
        whole.extend(bytes_of(&shape));
        rest = after;
    }
    whole.extend_from_slice(rest);
    Some(whole.into())
}
