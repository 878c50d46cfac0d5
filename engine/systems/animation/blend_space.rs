//! The weights of the clips of a blend space.

use glam::Vec2;
use smallvec::SmallVec;

pub(super) type Weights = SmallVec<[f32; 8]>;

/// Gradient band interpolation: a point's weight falls from 1 to 0 on the way to each other point, and the least of
/// those counts. It needs no grid or triangles, and on a line it is linear between neighbours. The weights sum to 1.
pub(super) fn weights(points: &[Vec2], at: Vec2) -> Weights {
    let at = at.clamp(Vec2::splat(-1e9), Vec2::splat(1e9));
    let weight = |&point: &Vec2| {
        let others = points.iter().map(|other| *other - point).filter(|way| *way != Vec2::ZERO);
        others.map(|way| 1.0 - (at - point).dot(way) / way.length_squared()).fold(1.0, f32::min).max(0.0)
    };
    let mut weights: Weights = points.iter().map(weight).collect();
    let total: f32 = weights.iter().sum();
    weights
        .iter_mut()
        .for_each(|weight| *weight = if total > 0.0 { *weight / total } else { 1.0 / points.len() as f32 });
    weights
}
