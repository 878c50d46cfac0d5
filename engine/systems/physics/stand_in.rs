//! Keeps out of a save the large shapes that come of other data: a terrain's, which can be 80 MB, and those of derived
//! parts. Each has a tiny stand-in there, and a load builds it again and puts it back without the solver noticing.

use glam::Vec3;
use rapier3d::data::HasModifiedFlag;
use rapier3d::parry::shape::HeightField;
use rapier3d::parry::utils::Array2;
use rapier3d::prelude::{Collider, ColliderHandle, ColliderSet, SharedShape};

use super::derived::whole_body;
use super::shape::{Hulls, ShapeDescription};
use super::terrain::is_terrain;
use super::{Physics, link};
use crate::core::state::State;

/// A save's checks take it as made of parts, so only such a shape may take its place.
pub(super) fn stand_in() -> HeightField {
    HeightField::new(Array2::repeat(2, 2, 0.0), Vec3::ONE)
}

fn has_parts(shape: &SharedShape) -> bool {
    shape.as_compound().is_some() || shape.as_heightfield().is_some()
}

/// The solver's bytes, with stand-ins.
pub(super) fn solver_bytes(physics: &Physics) -> postcard::Result<Vec<u8>> {
    let (links, colliders) = (&physics.solver.links, &physics.solver.rapier.colliders);
    let derived = physics.derived.entities().filter_map(|entity| Some(links.get(&entity)?.collider));
    let terrains = colliders.iter().filter(|(_, collider)| is_terrain(collider)).map(|(handle, _)| handle);
    let large = derived.chain(terrains).filter(|handle| has_parts(colliders[*handle].shared_shape()));
    let swaps = Vec::from_iter(large.map(|handle| (handle, SharedShape::new(stand_in()))));
    if swaps.is_empty() {
        return postcard::to_stdvec(&physics.solver);
    }
    let mut solver = physics.solver.copy();
    swap_shapes(&mut solver.rapier.colliders, swaps);
    postcard::to_stdvec(&solver)
}

/// Replaces the stand-ins of a solver that has just been loaded. A body whose shape no longer comes out as it was, as
/// after an edit of a map, is made afresh.
pub(super) fn put_back(state: &mut State) {
    let (solver, mut swaps, mut changed) = (&state.systems.get::<Physics>().solver, Vec::new(), Vec::new());
    for (&entity, link) in solver.links.iter().filter(|(_, link)| is_terrain(&solver.rapier.colliders[link.collider])) {
        let built = whole_body(state, entity).filter(|_| link.scale.is_finite()).and_then(|body| {
            let description = ShapeDescription::new(state, entity, &body, link.scale).ok();
            description.filter(|it| it.fingerprint() == link.fingerprint)?.build(&mut Hulls::default()).ok()
        });
        match built.filter(|(_, shape)| has_parts(shape)) {
            Some((_, shape)) => swaps.push((link.collider, shape)),
            None => changed.push(entity),
        }
    }
    let Physics { solver, static_bvh, .. } = state.systems.get_mut::<Physics>();
    let handles = Vec::from_iter(swaps.iter().map(|(handle, _)| *handle));
    swap_shapes(&mut solver.rapier.colliders, swaps);
    handles.into_iter().for_each(|handle| static_bvh.update(&solver.rapier, handle));
    for entity in changed {
        state.systems.get_mut::<Physics>().unlink(entity);
        link::refresh(state, entity, true);
    }
}

/// Leaves all else as it was, the list of the colliders that have changed too.
fn swap_shapes(colliders: &mut ColliderSet, swaps: Vec<(ColliderHandle, SharedShape)>) {
    let mut unlisted = None;
    for (handle, shape) in swaps {
        let swapped = with_shape(colliders[handle].clone(), shape);
        unlisted = unlisted.or_else(|| Some(swapped.clone()).filter(|it| !it.has_modified_flag()));
        colliders[handle] = swapped;
    }
    // Rapier lists each collider that is written to, unless that says that it is listed. So the list is made again.
    if let Some(unlisted) = unlisted {
        for &handle in colliders.take_modified().iter() {
            if colliders.get(handle).is_some_and(HasModifiedFlag::has_modified_flag) {
                let listed = std::mem::replace(&mut colliders[handle], unlisted.clone());
                colliders[handle] = listed;
            }
        }
    }
}

/// `set_shape` would make rapier drop the collider's contacts and wake what rests on it.
fn with_shape(mut collider: Collider, shape: SharedShape) -> Collider {
    let offset = std::ptr::from_ref(collider.shared_shape()).addr() - std::ptr::from_ref(&collider).addr();
    assert!(offset + size_of::<SharedShape>() <= size_of::<Collider>(), "a collider holds its shape in a field");
    // SAFETY: the assertion shows that the shape lies within the collider, which this owns.
    unsafe { *(&raw mut collider).byte_add(offset).cast::<SharedShape>() = shape };
    collider
}
