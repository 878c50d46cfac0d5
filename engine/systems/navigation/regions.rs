//! Divides a tile's walkable cells into monotone regions: each has one run of cells in each of its rows.
//!
//! rerecast has only the watershed method, whose regions may have holes, and it does not cut those out of the polygons:
//! paths would lead through pillars. A monotone region has neither holes nor two cells above one another, so it also
//! serves as a height map.

use glam::Vec2;
use rerecast::{CompactHeightfield, RegionId};

use super::profile::TILE_CELLS;

/// Recast's numbers for the ways to the cell before, and to the row before.
const BACK_X: u8 = 0;
const BACK_Z: u8 = 3;

#[derive(Default)]
pub(super) struct Region {
    first_row: u16,
    /// The first column of each row, and its heights. A level region has none.
    rows: Vec<(u16, Vec<u16>)>,
    level: u16,
}

impl Region {
    /// At a point that is given in cells. Beyond the region, its edge goes on.
    pub(super) fn height(&self, point: Vec2) -> f32 {
        if self.rows.is_empty() {
            return self.level.into();
        }
        let at = (point.y - 0.5 - f32::from(self.first_row)).clamp(0.0, (self.rows.len() - 1) as f32);
        let (row, last) = (at as usize, self.rows.len() - 1);
        let [(low, low_miss), (high, high_miss)] = [row, (row + 1).min(last)].map(|row| self.along(row, point.x));
        if low_miss.max(high_miss) <= 1.0 {
            return low + (high - low) * at.fract();
        }
        // Beside a stair, a row of floor ends far from here and at another height.
        let distance = |row: &usize| self.along(*row, point.x).1 + (*row as f32 - at).abs();
        let nearest = (row.saturating_sub(1)..=(row + 2).min(last)).min_by(|a, b| distance(a).total_cmp(&distance(b)));
        self.along(nearest.unwrap_or(row), point.x).0
    }

    /// The height at a place in a row, and by how many cells that is beyond the row's end.
    fn along(&self, row: usize, x: f32) -> (f32, f32) {
        let (first, heights) = &self.rows[row];
        let (wanted, last) = (x - 0.5 - f32::from(*first), heights.len() - 1);
        let at = wanted.clamp(0.0, last as f32);
        let [low, high] = [at as usize, (at as usize + 1).min(last)].map(|column| f32::from(heights[column]));
        (low + (high - low) * at.fract(), (wanted - at).abs())
    }
}

/// Joined cells of one row.
#[derive(Default)]
struct Run {
    first: u16,
    spans: Vec<usize>,
    /// The regions that it touches in the row before.
    touches: Vec<usize>,
}

/// Gives each walkable span its region, whose number is its place in the result plus 1. There is no result if there
/// are more regions than numbers.
pub(super) fn partition(field: &mut CompactHeightfield, border: u16) -> Option<Vec<Region>> {
    field.border_size = border;
    mark_borders(field, border);
    let mut regions: Vec<Region> = Vec::new();
    for z in border..border + TILE_CELLS {
        let runs = runs_of(field, border, z);
        let mut touchers = vec![0; regions.len()];
        runs.iter().flat_map(|run| &run.touches).for_each(|region| touchers[*region] += 1);
        for run in runs {
            let index = match run.touches[..] {
                [only] if touchers[only] == 1 => only,
                _ => {
                    regions.push(Region { first_row: z, ..Region::default() });
                    regions.len() - 1
                }
            };
            let number = u16::try_from(index + 1).ok().filter(|it| *it < RegionId::BORDER_REGION.bits())?;
            run.spans.iter().for_each(|span| field.spans[*span].region = number.into());
            regions[index].rows.push((run.first, run.spans.iter().map(|span| field.spans[*span].y).collect()));
        }
    }
    for region in &mut regions {
        region.level = region.rows[0].1[0];
        if region.rows.iter().flat_map(|(_, heights)| heights).all(|height| *height == region.level) {
            region.rows = Vec::new();
        }
    }
    field.max_region = (regions.len() as u16).into();
    Some(regions)
}

/// Each side of the tile is a region of its own, which makes outlines keep their corners on it.
fn mark_borders(field: &mut CompactHeightfield, border: u16) {
    let end = border + TILE_CELLS;
    for (x, z) in (0..end + border).flat_map(|z| (0..end + border).map(move |x| (x, z))) {
        let Some(side) = [x < border, x >= end, z < border, z >= end].into_iter().position(|is_beyond| is_beyond)
        else {
            continue;
        };
        for span in field.cell_at(x, z).index_range().filter(|span| field.areas[*span].is_walkable()) {
            field.spans[span].region = RegionId::from(side as u16 + 1) | RegionId::BORDER_REGION;
        }
    }
}

fn runs_of(field: &CompactHeightfield, border: u16, z: u16) -> Vec<Run> {
    let mut runs: Vec<Run> = Vec::new();
    // The spans of the column before, each with its run.
    let (mut before, mut here) = (Vec::<(usize, usize)>::new(), Vec::new());
    for x in border..border + TILE_CELLS {
        for span in field.cell_at(x, z).index_range().filter(|span| field.areas[*span].is_walkable()) {
            let neighbour = |way| Some(field.con_indices(x.into(), z.into(), way, field.spans[span].con(way)?).2);
            let joined = neighbour(BACK_X).and_then(|back| before.iter().position(|(span, _)| *span == back));
            let index = joined.map_or(runs.len(), |place| before.swap_remove(place).1);
            if index == runs.len() {
                runs.push(Run { first: x, ..Run::default() });
            }
            let run = &mut runs[index];
            run.spans.push(span);
            here.push((span, index));
            let touched = neighbour(BACK_Z).map(|back| field.spans[back].region);
            let touched = touched.filter(|it| *it != RegionId::NONE && !it.contains(RegionId::BORDER_REGION));
            let touched = touched.map(|region| usize::from(region.bits()) - 1).filter(|it| !run.touches.contains(it));
            run.touches.extend(touched);
        }
        std::mem::swap(&mut before, &mut here);
        here.clear();
    }
    runs
}
