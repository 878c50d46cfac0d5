//! Boxes along the axes, for culling.

use glam::{Affine3A, Vec3, Vec3A};

/// A box along the axes.
#[derive(Clone, Copy)]
pub(crate) struct Bounds {
    pub centre: Vec3A,
    pub half: Vec3A,
}

impl Bounds {
    pub(crate) fn around(points: impl IntoIterator<Item = Vec3A>) -> Self {
        let mut points = points.into_iter();
        let first = points.next().unwrap_or_default();
        let (min, max) = points.fold((first, first), |(min, max), point| (min.min(point), max.max(point)));
        Self { centre: (min + max) / 2.0, half: (max - min) / 2.0 }
    }

    pub(crate) fn union(boxes: impl IntoIterator<Item = Self>) -> Self {
        Self::around(boxes.into_iter().flat_map(|bounds| [bounds.centre - bounds.half, bounds.centre + bounds.half]))
    }

    pub(crate) fn transformed(self, transform: &Affine3A) -> Self {
        Self { centre: transform.transform_point3a(self.centre), half: transform.matrix3.abs() * self.half }
    }

    pub(crate) fn distance_squared(self, point: Vec3) -> f32 {
        ((Vec3A::from(point) - self.centre).abs() - self.half).max(Vec3A::ZERO).length_squared()
    }
}
