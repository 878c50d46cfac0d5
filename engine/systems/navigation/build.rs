//! From bodies to a [`Tile`], by Recast's steps: voxels, the walkable spans among them, regions, outlines and polygons.

use std::cell::Cell;
use std::error::Error;

use glam::{IVec2, Vec2, Vec3, Vec3A, Vec3Swizzles};
use rerecast::{
    Aabb3d, AreaType, BuildContoursFlags, CompactHeightfield, HeightfieldBuilder, PolygonNavmesh, RegionId,
    RegionVertexId,
};

use super::profile::{Profile, TILE_CELLS};
use super::regions::{Region, partition};
use super::tile::{Beyond, Border, MAX_CORNERS, Polygon, Tile};
use crate::systems::physics::StaticShape;

/// Metres above and below the origin.
const MAX_HEIGHT: f32 = 2e6;
const MAX_TRIANGLES: usize = 500_000;
/// The cells by which an outline may be straightened. If one then crosses itself, the next is tried.
const OUTLINE_ERRORS: [f32; 3] = [1.05, 0.5, 0.0];

/// The cells round a tile that decide what is walkable in it.
fn border(profile: &Profile) -> u16 {
    profile.erosion() + 2
}

/// The box of all that a tile is built from.
pub(super) fn bounds(profile: &Profile, key: IVec2) -> [Vec3; 2] {
    let border = i32::from(border(profile));
    let [min, max] = [-border, i32::from(TILE_CELLS) + border].map(|cell| profile.corner(key, IVec2::splat(cell)));
    [Vec3::new(min.x, -MAX_HEIGHT, min.y), Vec3::new(max.x, MAX_HEIGHT, max.y)]
}

pub(super) fn build(profile: &Profile, key: IVec2, shapes: &[StaticShape]) -> Result<Tile, Box<dyn Error>> {
    let bounds = bounds(profile, key);
    let parts = Vec::from_iter(shapes.iter().flat_map(|shape| shape.parts(bounds)));
    let mut tile = match level_top(bounds, &parts) {
        Some(height) => square(profile, key, height),
        None => recast(profile, key, &parts)?,
    };
    for (polygon, index) in tile.polygons.iter().zip(0..) {
        for (from, to, beyond) in polygon.edges() {
            if let Beyond::Side(side) = beyond {
                tile.borders[usize::from(side)].push(Border { polygon: index, min: from.min(to), max: from.max(to) });
            }
        }
    }
    Ok(tile)
}

/// The height of the ground, if that is the level top of one convex shape and nothing else is there. Most of a large
/// floor is so.
fn level_top([min, max]: [Vec3; 2], parts: &[StaticShape]) -> Option<f32> {
    let [part] = parts else { return None };
    let (top, corners) = (part.bounds()[1].y, [min, min.with_x(max.x), max, max.with_x(min.x)]);
    (part.has_inside() && corners.iter().all(|corner| part.contains(corner.with_y(top - 0.002)))).then_some(top)
}

fn square(profile: &Profile, key: IVec2, height: f32) -> Tile {
    let corners = [IVec2::ZERO, IVec2::Y, IVec2::ONE, IVec2::X].map(|it| profile.corner(key + it, IVec2::ZERO));
    let polygon = Polygon {
        corners: corners.into_iter().zip((0..4).map(Beyond::Side)).collect(),
        min: corners[0],
        max: corners[2],
        region: 0,
        flood: Cell::new(0),
    };
    let (polygons, regions) = (vec![polygon], vec![Region::default()]);
    Tile { key, polygons, regions, origin: Vec3::Y * height, cell: profile.cell(), ..Tile::default() }
}

fn recast(profile: &Profile, key: IVec2, parts: &[StaticShape]) -> Result<Tile, Box<dyn Error>> {
    let mut tile = Tile { key, cell: profile.cell(), ..Tile::default() };
    let Some(mut field) = voxelise(profile, bounds(profile, key), parts, &mut tile)? else { return Ok(tile) };
    field.erode_walkable_area(profile.erosion());
    parts.iter().filter(|part| part.has_inside()).for_each(|part| fill(profile, &tile, part, &mut field));
    tile.regions = partition(&mut field, border(profile)).ok_or("it has too many separate surfaces")?;

    // The regions have the true heights. Those of the outlines only decide which corners are one: any within 2 units.
    let quarter = (field.walkable_height / 4).max(1);
    field.spans.iter_mut().for_each(|span| span.y /= quarter);
    let polygons = OUTLINE_ERRORS.into_iter().find_map(|error| polygons(profile, key, &field, error));
    tile.polygons = polygons.ok_or("its outlines cannot be cut into polygons")?;
    Ok(tile)
}

/// Sets the tile's origin and unit of height. There is no result if nothing can be stood on.
fn voxelise(
    profile: &Profile,
    bounds @ [min, max]: [Vec3; 2],
    parts: &[StaticShape],
    tile: &mut Tile,
) -> Result<Option<CompactHeightfield>, Box<dyn Error>> {
    let (mut triangles, mut lowest, mut highest) = (Vec::new(), f32::INFINITY, f32::NEG_INFINITY);
    let least_up = profile.least_up();
    for part in parts {
        part.triangles(bounds, &mut |corners @ [a, b, c], up| {
            let (low, high) = (a.min(b).min(c), a.max(b).max(c));
            if (low.cmple(max) & high.cmpge(min)).all() && triangles.len() <= MAX_TRIANGLES {
                if up >= least_up {
                    (lowest, highest) = (lowest.min(low.y), highest.max(high.y));
                }
                triangles.push((corners, up >= least_up));
            }
        });
    }
    if triangles.len() > MAX_TRIANGLES {
        return Err(
            format!("its bodies have more than {MAX_TRIANGLES} triangles there; give them simpler shapes").into()
        );
    } else if lowest > highest {
        return Ok(None);
    }
    triangles.retain(|(corners, _)| corners.iter().any(|corner| corner.y >= lowest));
    // A span's height has 16 bits, and its headroom 8, which must clear a walker on the next step up too.
    // With a power of two, floors at round heights are exact.
    let range = highest - lowest + 4.0 * profile.height;
    let least = ((profile.height + profile.climb()) / 250.0).max(range / 60_000.0);
    tile.unit = (-12..16).map(|power| libm::ldexpf(1.0, power)).find(|unit| *unit >= least).ok_or("it is too high")?;
    let origin = min.with_y(((lowest - profile.height) / tile.unit).floor() * tile.unit);
    // A span ends with the unit above its surface.
    tile.origin = origin - Vec3::Y * tile.unit;

    let side = f32::from(TILE_CELLS + 2 * border(profile)) * tile.cell;
    let aabb = Aabb3d { min: Vec3::ZERO, max: Vec3::new(side, range + 4.0 * tile.unit, side) };
    let mut field = HeightfieldBuilder { aabb, cell_size: tile.cell, cell_height: tile.unit }.build()?;
    let height = ((profile.height / tile.unit) as u16).saturating_sub(2).max(1);
    let climb = (profile.climb() / tile.unit) as u16 + 1;
    for (corners, is_walkable) in triangles {
        let area = if is_walkable { AreaType::DEFAULT_WALKABLE } else { AreaType::NOT_WALKABLE };
        field.rasterize_triangle(corners.map(|corner| Vec3A::from(corner - origin)), area, climb)?;
    }
    field.filter_low_hanging_walkable_obstacles(climb);
    field.filter_walkable_low_height_spans(height);
    Ok(Some(field.into_compact(height, climb)?))
}

/// Triangles leave a shape hollow, so this takes away the floor inside one.
fn fill(profile: &Profile, tile: &Tile, part: &StaticShape, field: &mut CompactHeightfield) {
    let [min, max] = part.bounds();
    let last = Vec2::splat(f32::from(field.width - 1));
    let [first, last] = [min, max].map(|it| ((it - tile.origin).xz() / tile.cell).clamp(Vec2::ZERO, last).as_u16vec2());
    for (x, z) in (first.y..=last.y).flat_map(|z| (first.x..=last.x).map(move |x| (x, z))) {
        for span in field.cell_at(x, z).index_range() {
            let across = (Vec2::new(x.into(), z.into()) + 0.5) * tile.cell;
            let up = f32::from(field.spans[span].y) * tile.unit + profile.height / 2.0;
            let middle = tile.origin + Vec3::new(across.x, up, across.y);
            if field.areas[span].is_walkable() && (min.y..max.y).contains(&middle.y) && part.contains(middle) {
                field.areas[span] = AreaType::NOT_WALKABLE;
            }
        }
    }
}

fn polygons(profile: &Profile, key: IVec2, field: &CompactHeightfield, error: f32) -> Option<Vec<Polygon>> {
    let mut outlines = field.build_contours(error, 0, BuildContoursFlags::empty());
    // rerecast would remove these corners, by joining polygons of different regions.
    let corners = outlines.contours.iter_mut().flat_map(|outline| &mut outline.vertices);
    corners.for_each(|(_, flags)| *flags &= !RegionVertexId::BORDER_VERTEX.bits());
    let mesh = outlines.into_polygon_mesh(MAX_CORNERS as u16).ok()?;
    let on_side = RegionId::BORDER_REGION.bits();
    if mesh.polygon_count() >= usize::from(on_side) {
        return None;
    }
    let all = mesh.polygons().zip(mesh.polygon_neighbors.chunks(MAX_CORNERS)).zip(&mesh.regions);
    let polygon = |((corners, neighbours), region): ((_, &[u16]), &RegionId)| {
        let cells = Vec::from_iter(Iterator::map(corners, |it: u16| mesh.vertices[usize::from(it)].xz().as_ivec2()));
        let turn = |at: usize| {
            let [a, b, c] = [0, 1, 2].map(|step| cells[(at + step) % cells.len()]);
            (b - a).perp_dot(c - b)
        };
        let beyond = neighbours.iter().map(|neighbour| match *neighbour {
            PolygonNavmesh::NO_CONNECTION => Beyond::Wall,
            side if side & on_side != 0 => Beyond::Side((side & 3) as u8),
            index => Beyond::Polygon(index),
        });
        let points = cells.iter().map(|cell| profile.corner(key, *cell));
        (0..cells.len()).all(|at| turn(at) <= 0).then(|| Polygon {
            min: points.clone().fold(Vec2::MAX, Vec2::min),
            max: points.clone().fold(Vec2::MIN, Vec2::max),
            corners: points.zip(beyond).collect(),
            region: usize::from(region.bits()) - 1,
            flood: Cell::new(0),
        })
    };
    all.map(polygon).collect()
}
