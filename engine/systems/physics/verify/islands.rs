//! Rapier groups bodies twice: into one awake set and many sleeping ones, and into islands that touch or are joined.

use rapier3d::prelude::RigidBodyType;
use serde::Deserialize;

use super::bodies::{Bodies, Body, RETYPED, WOKEN};
use super::containers::{Handle, VecMap, distinct};
use super::numbers::NONE;
use super::{Layout, require};

/// The key of a group, and an index in one of its lists.
type Place = (u32, u32);
const NOWHERE: Place = (NONE, NONE);

#[derive(Deserialize)]
pub(super) struct Islands {
    pub epoch: u32,
    sets: VecMap<Vec<Handle>>,
    pub awake: Option<u32>,
    free_sets: Vec<u32>,
    islands: VecMap<Island>,
    free_islands: Vec<u32>,
    /// By the contact's edge.
    contact_places: Vec<Place>,
    joint_places: Vec<(JointKey, Place)>,
    _removals: Vec<[Handle; 2]>,
    _next_to_split: Option<u32>,
    _stamp: u32,
    _is_built: bool,
}

#[derive(Deserialize)]
struct Island {
    bodies: Vec<Handle>,
    contacts: Vec<(u32, [Handle; 2])>,
    joints: Vec<(JointKey, [Handle; 2])>,
    _split_counters: [u32; 2],
    _is_sleeping: bool,
}

#[derive(Deserialize, PartialEq)]
enum JointKey {
    Impulse(Handle),
}

pub(super) fn check(layout: &Layout) -> Option<()> {
    let Layout { islands: all, bodies, .. } = layout;
    all.sets.check_with_free(&all.free_sets)?;
    all.islands.check_with_free(&all.free_islands)?;
    require(all.awake.is_none_or(|awake| all.sets.get(awake).is_some()))?;
    check_members(bodies, all.sets.iter(), |body| body.set)?;
    check_members(bodies, all.islands.iter().map(|(key, island)| (key, &island.bodies)), |body| body.island)?;
    for (_, island) in all.islands.iter() {
        // An island falls asleep as a whole, out of the awake set.
        let is_awake = |body: &Handle| bodies.arena.get(*body).is_some_and(|body| Some(body.set.0) == all.awake);
        let first = is_awake(island.bodies.first()?);
        require(island.bodies.iter().all(|body| is_awake(body) == first))?;
    }
    // A joint takes the index of any body that does not sleep to be one in the awake set.
    for (_, body) in bodies.arena.iter().filter(|(_, body)| body.is_enabled && body.kind != RigidBodyType::Fixed) {
        let is_placed = body.set != NOWHERE && body.island != NOWHERE;
        let is_in_order = is_placed && (body.is_sleeping || Some(body.set.0) == all.awake);
        require(is_in_order || body.changes & (WOKEN | RETYPED) != 0)?;
    }
    check_links(layout)
}

/// The groups' lists and the bodies' places must be each other's inverse.
fn check_members<'a>(
    bodies: &Bodies,
    groups: impl Iterator<Item = (u32, &'a Vec<Handle>)>,
    place: impl Fn(&Body) -> Place,
) -> Option<()> {
    let mut count = 0;
    for (key, members) in groups {
        (0..).zip(members).try_for_each(|(index, body)| require(place(bodies.arena.get(*body)?) == (key, index)))?;
        count += members.len();
    }
    require(bodies.arena.iter().filter(|(_, body)| place(body) != NOWHERE).count() == count)
}

/// So must the islands' lists of contacts and joints, and the places that are kept for those.
fn check_links(Layout { islands: all, narrow_phase, joints, .. }: &Layout) -> Option<()> {
    require(all.contact_places.len() <= narrow_phase.graph.edges.len())?;
    let linked = || (0..).zip(&all.contact_places).filter(|(_, place)| **place != NOWHERE);
    for (edge, (island, index)) in linked() {
        require(all.islands.get(*island)?.contacts.get(*index as usize)?.0 == edge)?;
    }
    distinct(all.joint_places.iter().map(|(JointKey::Impulse(joint), _)| joint))?;
    for (key @ JointKey::Impulse(joint), (island, index)) in &all.joint_places {
        joints.edges.get(*joint)?;
        require(all.islands.get(*island)?.joints.get(*index as usize)?.0 == *key)?;
    }
    let total = |count: fn(&Island) -> usize| all.islands.iter().map(|(_, island)| count(island)).sum::<usize>();
    require(total(|island| island.contacts.len()) == linked().count())?;
    require(total(|island| island.joints.len()) == all.joint_places.len())
}
