//! The points of contact between one pair of colliders.

use serde::Deserialize;

use super::containers::{Handle, Never};
use super::numbers::{First, Length, NONE, NonNegative, Normal, Point, Pose, Real, Rotation, Unbounded, Vector};
use super::{Layout, require};

const MAX_SOLVER_CONTACTS: usize = 4;
/// The top bit of a solver contact's index says that it is new.
const POINT_INDEX: u32 = u32::MAX >> 1;

#[derive(Deserialize)]
pub(super) struct Pair {
    pub colliders: [Handle; 2],
    _events: u8,
    _rigid: First,
    manifolds: Vec<Manifold>,
    clusters: Vec<Manifold>,
    pub color: u8,
    /// The indices of the bodies that hold the colour for it.
    pub color_bodies: [u32; 2],
    workspace: Option<Workspace>,
    _last_update: Option<(Pose, [Rotation; 2], [Length; 2])>,
}

#[derive(Deserialize)]
pub(super) struct Manifold {
    points: Vec<ContactPoint>,
    _local_normals: [Normal; 2],
    _parts: [u32; 2],
    _part_poses: Option<Box<[Option<Pose>; 2]>>,
    bodies: [Option<Handle>; 2],
    _flags: u32,
    _color: u8,
    /// The bodies' indices in the awake set.
    pub solver_bodies: [u32; 2],
    /// A colour and an index in its bucket, or [`NONE`].
    pub place: u32,
    _normal: Normal,
    contacts: Vec<SolverContact>,
    _dominance: i16,
    _user_data: u32,
    _material: [NonNegative; 2],
}

#[derive(Deserialize)]
struct ContactPoint {
    _geometry: ([Point; 2], Real, [u32; 2]),
    _impulses: [Unbounded; 10],
    _levers: [Point; 2],
}

#[derive(Deserialize)]
struct SolverContact {
    _geometry: ([Point; 2], Real, Point),
    point: u32,
    _padding: f32,
}

/// Says which manifold belongs to which triangle or part.
#[derive(Deserialize)]
enum Workspace {
    Mesh { triangles: Vec<u32>, _bounds: [Vector; 2], _old_triangles: Vec<Never> },
    HeightField { _stamp: bool, parts: Vec<(u32, usize, bool)> },
    HeightFieldAndComposite { _stamp: bool, parts: Vec<([u32; 2], usize, bool)> },
    TwoComposites { _stamp: bool, parts: Vec<([u32; 2], usize, bool)> },
    Composite { _stamp: bool, parts: Vec<(u32, usize, bool)> },
}

impl Pair {
    /// The manifolds that the solver is given.
    pub(crate) fn solved(&self) -> &[Manifold] {
        if self.clusters.is_empty() { &self.manifolds } else { &self.clusters }
    }

    pub(crate) fn check(&self, layout: &Layout) -> Option<()> {
        let count = self.manifolds.len();
        // Rapier keeps its buckets up to date for one manifold, and makes them anew only after a composite shape's.
        let is_composite = |collider| layout.colliders.arena.get(collider).is_some_and(|it| it.shape.is_composite());
        require(self.workspace.is_none() || self.colliders.into_iter().any(is_composite))?;
        require(match &self.workspace {
            None => count <= 1 && self.clusters.is_empty(),
            Some(Workspace::Mesh { triangles, .. }) => triangles.len() == count,
            Some(Workspace::TwoComposites { parts, .. } | Workspace::HeightFieldAndComposite { parts, .. }) => {
                parts.iter().map(|part| part.1).all(|at| at < count)
            }
            Some(Workspace::Composite { parts, .. } | Workspace::HeightField { parts, .. }) => {
                parts.iter().map(|part| part.1).all(|at| at < count)
            }
        })?;

        let bodies = self.colliders.map(|collider| layout.body_of(collider).map(|(handle, _)| handle));
        self.solved().iter().try_for_each(|Manifold { points, contacts, place, bodies: own, .. }| {
            require(contacts.iter().all(|contact| ((contact.point & POINT_INDEX) as usize) < points.len()))?;
            // The solver reads the last contact of whatever is in a bucket, without asking whether there is one.
            require(if contacts.is_empty() { *place == NONE } else { *own == bodies })?;
            require(contacts.len() <= MAX_SOLVER_CONTACTS)
        })
    }
}
