//! Checks solver bytes that came from a file, before rapier sees them. It reads the world and changes nothing.
//!
//! Rapier trusts what it deserialises, and not every result is a panic that can be caught: it follows some indices
//! through raw pointers, and a panic on one of its threads aborts or leaves the others spinning.
//!
//! Its fields are private, so the types here repeat its serialised layout, and must be compared with each new version.
//! They admit only the features that the engine uses. A field that is named with `_` needs no check beyond its type.

mod bodies;
mod bvh;
mod contacts;
mod containers;
mod islands;
mod joints;
mod links;
mod manifolds;
mod numbers;
mod shapes;

use rapier3d::prelude::IntegrationParameters;
use serde::Deserialize;

use super::Solver;
use crate::core::world::World;

/// Rapier's `PhysicsWorld`.
#[derive(Deserialize)]
struct Layout {
    _gravity: numbers::Vector,
    parameters: IntegrationParameters,
    islands: islands::Islands,
    broad_phase: contacts::BroadPhase,
    narrow_phase: contacts::NarrowPhase,
    bodies: bodies::Bodies,
    colliders: bodies::Colliders,
    joints: joints::Joints,
    multibodies: joints::Multibodies,
    soft_bodies: containers::Arena<containers::Never>,
}

/// The solver, if it is safe to run in this world. An error names the part that is not.
pub(super) fn read(bytes: &[u8], world: &World) -> Result<Solver, &'static str> {
    let layout: Layout = postcard::from_bytes(bytes).map_err(|_| "encoding or numbers")?;
    // A step replaces all of the parameters, but a body that moves before the first one reads these two.
    let margins = |of: &IntegrationParameters| (of.length_unit, of.normalized_prediction_distance);
    require(margins(&layout.parameters) == margins(&IntegrationParameters::default())).ok_or("parameters")?;
    require(layout.soft_bodies.is_unused() && layout.multibodies.arena.is_unused()).ok_or("bodies")?;
    bodies::check(&layout).ok_or("bodies")?;
    layout.colliders.arena.iter().try_for_each(|(_, collider)| collider.shape.check()).ok_or("shapes")?;
    joints::check(&layout).ok_or("joints")?;
    islands::check(&layout).ok_or("islands")?;
    contacts::check(&layout).ok_or("contacts")?;
    drop(layout);

    let solver = postcard::from_bytes(bytes).map_err(|_| "encoding or numbers")?;
    links::check(&solver, world).ok_or("links to entities")?;
    Ok(solver)
}

/// Lets a check mix conditions with lookups, and leave through `?` when either fails.
fn require(condition: bool) -> Option<()> {
    condition.then_some(())
}
