//! What is solid in a map, as the parts of one fixed body.

use std::cmp::Ordering;
use std::f32::consts::TAU;

use glam::{Affine2, Vec2, Vec3};

use crate::core::data::DataError;
use crate::core::world::Rotation;
use crate::systems::physics::Part;

/// How far the ground reaches along Z, in metres, half to either side of the map.
const DEPTH: f32 = 2.0;
const MAX_PARTS: usize = 65_536;
/// The most corners of one outline.
const MAX_CORNERS: usize = 256;

/// A solid shape, in a square of side 1 or in pixels.
#[derive(Clone, Debug)]
pub(super) enum Outline {
    Rectangle(Vec2, Vec2),
    Convex(Vec<Vec2>),
    Line(Vec2, Vec2),
}

impl Outline {
    pub(crate) const WHOLE: Outline = Outline::Rectangle(Vec2::ZERO, Vec2::ONE);

    pub(crate) fn ellipse(size: Vec2) -> Outline {
        Outline::Convex((0..16).map(|step| (Vec2::from_angle(step as f32 * TAU / 16.0) + 1.0) * size / 2.0).collect())
    }

    /// A rectangle whose shorter sides are half circles.
    pub(crate) fn capsule(size: Vec2) -> Outline {
        let radius = size.min_element() / 2.0;
        let quarter = |(centre, first): (Vec2, u8)| {
            let centre = radius + centre * (size - 2.0 * radius);
            (first..=first + 4).map(move |step| centre + Vec2::from_angle(f32::from(step) * TAU / 16.0) * radius)
        };
        let mut corners = Vec::from_iter(
            [(Vec2::ONE, 0), (Vec2::Y, 4), (Vec2::ZERO, 8), (Vec2::X, 12)].into_iter().flat_map(quarter),
        );
        corners.dedup();
        corners.pop_if(|_| size.y <= size.x);
        Outline::Convex(corners)
    }

    /// A polygon that is not convex is cut into triangles.
    pub(crate) fn polygon(mut corners: Vec<Vec2>) -> Result<Vec<Outline>, DataError> {
        corners.dedup();
        if corners.len() > MAX_CORNERS {
            return Err(DataError::new(format!("a solid outline has at most {MAX_CORNERS} corners")));
        }
        if area(&corners) < 0.0 {
            corners.reverse();
        }
        let around = |corners: &[Vec2], at: usize| [0, 1, 2].map(|step| corners[(at + step) % corners.len()]);
        let turn = |[a, b, c]: [Vec2; 3]| (b - a).perp_dot(c - a);
        let mut pieces = Vec::new();
        while (0..corners.len()).any(|at| turn(around(&corners, at)) < 0.0) {
            let is_ear = |at: &usize| {
                let ear @ [a, b, c] = around(&corners, *at);
                let holds = |p: &Vec2| {
                    !ear.contains(p) && [[a, b, *p], [b, c, *p], [c, a, *p]].into_iter().all(|it| turn(it) >= 0.0)
                };
                turn(ear) >= 0.0 && !corners.iter().any(holds)
            };
            let ear =
                (0..corners.len()).find(is_ear).ok_or_else(|| DataError::new("a solid outline crosses itself"))?;
            pieces.push(Outline::Convex(around(&corners, ear).to_vec()));
            corners.remove((ear + 1) % corners.len());
        }
        pieces.push(Outline::Convex(corners));
        Ok(pieces)
    }

    pub(crate) fn moved(&self, place: Affine2) -> Outline {
        let to = |point: Vec2| place.transform_point2(point);
        let square = place.x_axis.element_product() == 0.0 && place.y_axis.element_product() == 0.0;
        match *self {
            Outline::Rectangle(min, max) if square => Outline::Rectangle(to(min).min(to(max)), to(min).max(to(max))),
            Outline::Rectangle(min, max) => {
                Outline::Convex([min, min.with_x(max.x), max, min.with_y(max.y)].map(to).into())
            }
            Outline::Convex(ref corners) => Outline::Convex(corners.iter().copied().map(to).collect()),
            Outline::Line(from, end) => Outline::Line(to(from), to(end)),
        }
    }
}

fn area(corners: &[Vec2]) -> f32 {
    let from_first = |corner: Vec2| corner - corners[0];
    corners.windows(2).map(|side| from_first(side[0]).perp_dot(from_first(side[1]))).sum::<f32>() / 2.0
}

/// In the map's pixels.
#[derive(Clone, Default)]
pub(super) struct Ground {
    rectangles: Vec<[Vec2; 2]>,
    others: Vec<Outline>,
}

impl Ground {
    pub(crate) fn add(&mut self, outlines: &[Outline], place: Affine2) -> Result<(), DataError> {
        for outline in outlines {
            match outline.moved(place) {
                Outline::Rectangle(min, max) => self.rectangles.push([min, max]),
                other => self.others.push(other),
            }
        }
        if self.others.len() > MAX_PARTS || self.rectangles.len() > 4 * super::MAX_TILES {
            return Err(too_many());
        }
        Ok(())
    }

    /// Whether any of it is within a distance of a point.
    pub(crate) fn reaches(&self, point: Vec2, distance: f32) -> bool {
        let is_near = |from: Vec2, to: Vec2| {
            let share = ((point - from).dot(to - from) / (to - from).length_squared().max(1e-12)).clamp(0.0, 1.0);
            from.lerp(to, share).distance(point) < distance
        };
        self.rectangles.iter().any(|[min, max]| point.max(*min).min(*max).distance(point) < distance)
            || self.others.iter().any(|outline| match outline {
                Outline::Convex(corners) => {
                    let sides = corners.iter().zip(corners.iter().cycle().skip(1));
                    let turns = sides.clone().map(|(from, to)| (*to - *from).perp_dot(point - *from));
                    turns.clone().all(|it| it > 0.0) || { turns }.all(|it| it < 0.0) || { sides }
                        .any(|(from, to)| is_near(*from, *to))
                }
                Outline::Line(from, to) | Outline::Rectangle(from, to) => is_near(*from, *to),
            })
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.rectangles.is_empty() && self.others.is_empty()
    }

    pub(crate) fn into_parts(self, pixels_per_metre: f32) -> Result<Vec<Part>, DataError> {
        let rectangles = self.rectangles.into_iter().map(|[min, max]| Outline::Rectangle(min, max));
        let parts: Vec<_> = rectangles.chain(self.others).filter_map(|it| part(&it, pixels_per_metre)).collect();
        let reach = |part: &Part| part.position.abs().max(part.size).max_element();
        if !parts.iter().all(|part| reach(part) <= 1e5 && part.points.iter().all(|point| point.length() <= 5e4)) {
            return Err(DataError::new("what is solid must lie within 100 km of the map's corner"));
        }
        if parts.len() > MAX_PARTS { Err(too_many()) } else { Ok(parts) }
    }

    /// The corners of each shape. A line is a pixel wide.
    pub(crate) fn into_polygons(self) -> Vec<Vec<Vec2>> {
        let rectangles = self.rectangles.into_iter().map(|[min, max]| Outline::Rectangle(min, max));
        let corners = |outline| match outline {
            Outline::Rectangle(min, max) => vec![min, min.with_x(max.x), max, min.with_y(max.y)],
            Outline::Convex(corners) => corners,
            Outline::Line(from, to) => {
                let aside = (to - from).perp().normalize_or_zero() / 2.0;
                vec![from - aside, to - aside, to + aside, from + aside]
            }
        };
        rectangles.chain(self.others).map(corners).filter(|corners| corners.len() > 2).collect()
    }

    /// Neighbouring rectangles become one, so that a floor has no seams to catch on. Each row of `one_way` ledges
    /// keeps a top of its own.
    pub(crate) fn joined(self, one_way: bool) -> Ground {
        if one_way { self.joined_along(0) } else { self.joined_along(0).joined_along(1) }
    }

    fn joined_along(mut self, axis: usize) -> Ground {
        let band = |[min, max]: &[Vec2; 2]| (min[1 - axis], max[1 - axis]);
        let key = |it: &[Vec2; 2]| [band(it).0, band(it).1, it[0][axis]];
        let order =
            |a: [f32; 3], b: [f32; 3]| (0..3).map(|at| a[at].total_cmp(&b[at])).fold(Ordering::Equal, Ordering::then);
        self.rectangles.sort_by(|a, b| order(key(a), key(b)));
        self.rectangles.dedup_by(|next, kept| {
            let joins = band(next) == band(kept) && next[0][axis] <= kept[1][axis];
            if joins {
                kept[1] = kept[1].max(next[1]);
            }
            joins
        });
        self
    }
}

fn too_many() -> DataError {
    DataError::new(format!("a map has at most {MAX_PARTS} solid shapes, once neighbouring rectangles are joined"))
}

/// `None` for a shape too thin to be a body.
fn part(outline: &Outline, pixels_per_metre: f32) -> Option<Part> {
    const THINNEST: f32 = 0.002;
    let metres = |pixel: Vec2| Vec2::new(pixel.x, -pixel.y) / pixels_per_metre;
    let slab = |from: Vec2, to: Vec2, size: Vec2| {
        let part =
            Part { position: metres(from.midpoint(to)).extend(0.0), size: size.extend(DEPTH), ..Part::default() };
        (size.min_element() >= THINNEST).then_some(part)
    };
    match *outline {
        Outline::Rectangle(min, max) => slab(min, max, metres(max - min).abs()),
        Outline::Line(from, to) => {
            let along = metres(to - from);
            let rotation = Rotation::Angles(Vec3::Z * along.to_angle().to_degrees());
            Some(Part { rotation, ..slab(from, to, Vec2::new(along.length(), THINNEST.max(1.0 / pixels_per_metre)))? })
        }
        Outline::Convex(ref corners) => {
            let (min, max) = (corners.iter().copied().reduce(Vec2::min)?, corners.iter().copied().reduce(Vec2::max)?);
            let ends = |corner: &Vec2| [-0.5, 0.5].map(|end| metres(*corner - min.midpoint(max)).extend(end * DEPTH));
            let bounds = slab(min, max, metres(max - min).abs())?;
            let is_sliver = area(corners).abs() < 0.002 * (max - min).element_product();
            (!is_sliver).then(|| Part { points: corners.iter().flat_map(ends).collect(), ..bounds })
        }
    }
}
