//! A read-only view of the solid world, for casting many segments from many threads.

use glam::Vec3;
use rapier3d::parry::partitioning::Bvh;
use rapier3d::prelude::{Aabb, Collider, ColliderSet, QueryPipeline, Ray, RigidBodySet};

use super::Physics;
use super::link::{Owner, Role};

/// Up to here, trying each collider is quicker than walking the tree.
const FEW: usize = 8;

/// Every body but the passable ones, as of the last [`sync`](super::sync). Characters are left out.
#[derive(Clone)]
pub struct Solids<'a> {
    tree: &'a Bvh,
    colliders: &'a ColliderSet,
    bodies: &'a RigidBodySet,
    /// All that can be hit, with their bounds, once that is known to be few.
    few: Option<Vec<(Aabb, &'a Collider)>>,
}

impl Physics {
    /// What particles collide with.
    pub fn solids(&self) -> Solids<'_> {
        let queries = self.solver.rapier.query_pipeline();
        Solids { tree: queries.bvh, colliders: queries.colliders, bodies: queries.bodies, few: None }
    }
}

impl<'a> Solids<'a> {
    /// The same, but quicker, for segments that stay inside a box.
    #[must_use]
    pub fn within(&self, min: Vec3, max: Vec3) -> Solids<'a> {
        let bounds = Aabb::new(min, max);
        let near = self.tree.intersect_aabb(&bounds).filter_map(|leaf| self.solid(leaf)).take(FEW + 1);
        let near: Vec<_> = near.map(|collider| (collider.compute_aabb(), collider)).collect();
        Solids { few: (near.len() <= FEW).then_some(near), ..*self }
    }

    /// Whether every cast is sure to miss.
    pub fn is_empty(&self) -> bool {
        self.few.as_ref().map_or(self.tree.is_empty(), Vec::is_empty)
    }

    /// The point and normal of the first surface on the way. A segment passes out of whatever it starts in.
    pub fn cast(&self, from: Vec3, to: Vec3) -> Option<(Vec3, Vec3)> {
        let (low, high) = (from.min(to), from.max(to));
        let crosses = |min: Vec3, max: Vec3| (low.cmple(max) & high.cmpge(min)).all();
        let meet = |collider| {
            let direction = (to - from).try_normalize()?;
            let (distance, normal) = surface_of(collider, &Ray::new(from, direction), from.distance(to))?;
            Some((distance, from + direction * distance, normal))
        };
        let nearer = |a: &(f32, Vec3, Vec3), b: &(f32, Vec3, Vec3)| a.0.total_cmp(&b.0);
        let first = match &self.few {
            Some(few) => (few.iter().filter(|(bounds, _)| crosses(bounds.mins, bounds.maxs)))
                .filter_map(|(_, collider)| meet(collider))
                .min_by(nearer),
            None => (self.tree.leaves(|node| crosses(node.mins(), node.maxs())))
                .filter_map(|leaf| meet(self.solid(leaf)?))
                .min_by(nearer),
        };
        first.map(|(_, point, normal)| (point, normal))
    }

    /// Whether a point is inside a fixed body. A triangle mesh or a terrain has no inside.
    pub fn contains(&self, point: Vec3) -> bool {
        let near = self.tree.leaves(|node| node.aabb().contains_local_point(point));
        near.filter_map(|leaf| self.solid(leaf)).any(|collider| {
            collider.parent().is_some_and(|body| self.bodies[body].is_fixed())
                && collider.shape().as_trimesh().is_none()
                && !super::terrain::is_terrain(collider)
                && collider.shape().contains_point(collider.position(), point)
        })
    }

    fn solid(&self, leaf: u32) -> Option<&'a Collider> {
        let (collider, _) = self.colliders.get_unknown_gen(leaf)?;
        (Owner::of(collider).role == Role::Solid).then_some(collider)
    }
}

/// The distance and normal at which a ray enters a collider.
fn surface_of(collider: &Collider, ray: &Ray, length: f32) -> Option<(f32, Vec3)> {
    if let Some(ground) = collider.shape().as_heightfield() {
        return super::terrain::cast_ray(ground, collider.position(), ray, length);
    }
    let hit = collider.shape().cast_ray_and_get_normal(collider.position(), ray, length, true)?;
    let normal = hit.normal.try_normalize().filter(|_| hit.time_of_impact > 0.0)?;
    Some((hit.time_of_impact, normal))
}

/// The nearest collider that a ray enters, with the distance and normal.
pub(super) fn first_surface<'a>(
    queries: &QueryPipeline<'a>,
    from: Vec3,
    direction: Vec3,
    length: f32,
) -> Option<(&'a Collider, f32, Vec3)> {
    let ray = Ray::new(from, direction);
    let meet = |leaf, length| {
        let (collider, handle) = queries.colliders.get_unknown_gen(leaf)?;
        let (distance, normal) =
            queries.filter.test(queries.bodies, handle, collider).then(|| surface_of(collider, &ray, length))??;
        Some((collider, distance, normal))
    };
    let (leaf, _) = queries.bvh.cast_ray(&ray, length, |leaf, nearest| Some(meet(leaf, nearest)?.1))?;
    meet(leaf, length)
}
