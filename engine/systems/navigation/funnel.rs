//! From the polygons that a way goes through to its corners.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::query::{Query, TOLERANCE};
use super::tile::{PolygonRef, Spot, nearest_on_segment};

/// Metres by which the straight line between two points of a path may miss the ground.
const HEIGHT_ERROR: f32 = 0.15;

/// The corners of the shortest way through some edges, each given with the polygon behind it. The last is `end`.
pub(super) fn straighten(query: &Query, start: &Spot, portals: &[(&PolygonRef, [Vec2; 2])], end: &Spot) -> Vec<Vec3> {
    let mut corners = pull_string(start, portals, end);
    corners.push(end.clone());
    // The search's polygons are not always those of the shortest way, so some corners stand in the open.
    let (mut path, mut from) = (Vec::new(), start);
    for pair in corners.windows(2) {
        if !query.is_clear(from, pair[1].point) {
            path.push(pair[0].point);
            from = &pair[0];
        }
    }
    path.push(end.point);
    path
}

/// The funnel algorithm.
fn pull_string(start: &Spot, portals: &[(&PolygonRef, [Vec2; 2])], end: &Spot) -> Vec<Spot> {
    let ends = |index: usize| portals.get(index).map_or([end.point.xz(); 2], |(_, ends)| *ends);
    let (mut corners, mut apex, mut index) = (Vec::new(), start.point.xz(), 0);
    // The left and the right side of the funnel, each with the edge that it came from.
    let mut sides: Option<[(Vec2, usize); 2]> = None;
    while index <= portals.len() {
        let [left, right] = ends(index);
        let Some(open) = &mut sides else {
            // An edge that the apex is on says nothing of the way onward.
            if nearest_on_segment(left, right, apex).distance(apex) > TOLERANCE / 2.0 {
                sides = Some([(left, index), (right, index)]);
            }
            index += 1;
            continue;
        };
        let mut corner = None;
        for (side, point, inward) in [(0, left, -1.0), (1, right, 1.0)] {
            let turn = |from: Vec2| (from - apex).perp_dot(point - apex) * inward;
            if turn(open[side].0) >= 0.0 && turn(open[1 - side].0) > 0.0 {
                corner = Some(open[1 - side]);
                break;
            } else if turn(open[side].0) >= 0.0 {
                open[side] = (point, index);
            }
        }
        if let Some((point, edge)) = corner {
            corners.extend(portals.get(edge).map(|(polygon, _)| polygon.spot(point)));
            (apex, index, sides) = (point, edge, None);
        }
        index += 1;
    }
    corners
}

/// The points between two corners at which the ground's slope changes, as at the foot of a stair.
pub(super) fn height_changes(query: &Query, from: Vec3, to: Vec3) -> Vec<Vec3> {
    let Some(mut spot) = query.locate(from, query.profile.reach()) else { return Vec::new() };
    let count = (from.xz().distance(to.xz()) / query.profile.radius).ceil() as u32;
    let mut samples = vec![from];
    for index in 1..count {
        spot = query.slide(&spot, from.xz().lerp(to.xz(), index as f32 / count as f32) - spot.point.xz());
        samples.push(spot.point);
    }
    samples.push(to);
    // Douglas and Peucker's simplification, of the heights alone.
    let (mut kept, mut pending) = (Vec::new(), vec![(0, samples.len() - 1)]);
    while let Some((first, last)) = pending.pop() {
        let slope = (samples[last].y - samples[first].y) / (last - first) as f32;
        let error = |index: &usize| (samples[first].y + slope * (index - first) as f32 - samples[*index].y).abs();
        let worst = (first + 1..last).max_by(|a, b| error(a).total_cmp(&error(b)));
        if let Some(worst) = worst.filter(|worst| error(worst) > HEIGHT_ERROR) {
            kept.push(worst);
            pending.extend([(first, worst), (worst, last)]);
        }
    }
    kept.sort_unstable();
    kept.into_iter().map(|index| samples[index]).collect()
}
