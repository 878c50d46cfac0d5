//! The profiler's panel: a graph of the last frames by system, and the costliest systems and functions.

use std::time::Duration;

use glam::Vec2;

use super::style::{self, DIM, PADDING, PANEL, PLAIN};
use crate::core::data::Color;
use crate::core::profiler::{Recording, Totals};
use crate::systems::overlay::Overlay;

const COLUMNS: usize = 62;
const GRAPH_HEIGHT: f32 = 72.0;
const BAR_WIDTH: f32 = 3.0;
/// The table has the means of so many frames.
const MEAN_FRAMES: usize = 60;
/// Of the costliest systems, in the table's order. The rest are grey.
const COLORS: [Color; 5] =
    [Color::hex(0xffc46b), Color::hex(0x6bc7ff), Color::hex(0x8be08b), Color::hex(0xff8fb0), Color::hex(0xc3a1ff)];

pub(super) fn draw(recording: &Recording, overlay: &mut Overlay, screen: Vec2) {
    let (cell, mut recent) = (style::cell(), Totals::default());
    recording.frames.iter().rev().take(MEAN_FRAMES).for_each(|frame| recent.add(&frame.totals));
    let room = ((screen.y - GRAPH_HEIGHT - 6.0 * PADDING) / cell.y / 2.0) as usize;
    let rows = recent.table(COLUMNS, room.saturating_sub(2).clamp(1, 10));
    let (corner, width) = (Vec2::splat(2.0 * PADDING), COLUMNS as f32 * cell.x);
    let height = GRAPH_HEIGHT + PADDING + (rows.len() + 1) as f32 * cell.y;
    overlay.rect(corner - PADDING, Vec2::new(width, height) + 2.0 * PADDING, PANEL);

    let frames = Vec::from_iter(recording.frames.iter().rev().take((width / BAR_WIDTH) as usize).map(|it| &it.totals));
    // One long frame would flatten all the others.
    let mut times = Vec::from_iter(frames.iter().map(|frame| frame.time));
    times.sort();
    let usual = times.get(times.len() * 9 / 10).map_or(0.0, Duration::as_secs_f32);
    let top = (usual * 1.5 * 60.0).ceil().max(1.0) / 60.0;
    let costliest = recent.costliest_systems();
    let floor = corner.y + cell.y + GRAPH_HEIGHT;
    overlay.rect(corner.with_y(floor - GRAPH_HEIGHT), Vec2::new(width, GRAPH_HEIGHT), Color::BLACK.with_alpha(0.35));
    for (age, frame) in frames.iter().enumerate() {
        let mut bar = |from: Duration, to: Duration, color: Color| {
            let [from, to] = [from, to].map(|time| (time.as_secs_f32() / top).min(1.0) * GRAPH_HEIGHT);
            let left = corner.x + width - (age + 1) as f32 * BAR_WIDTH;
            overlay.rect(Vec2::new(left, floor - to), Vec2::new(BAR_WIDTH - 1.0, to - from), color);
        };
        let mut below = Duration::ZERO;
        for ((name, _), color) in costliest.iter().zip(COLORS) {
            let time = frame.systems.get(*name).copied().unwrap_or_default();
            bar(below, below + time, color);
            below += time;
        }
        bar(below, frame.time.max(below), DIM.with_alpha(0.35));
    }
    let hint = "Shift+F11 writes a trace";
    let heading = format!("{:<1$}{hint}", format!("frames, up to {:.1} ms", top * 1e3), COLUMNS - hint.len());
    overlay.text(corner - Vec2::Y * 2.0, &heading, style::TEXT_SIZE, DIM);

    let mut colors = COLORS.into_iter().take(rows.iter().skip(1).take_while(|(_, is_heading)| !is_heading).count());
    let lines =
        rows.into_iter().map(|(row, is_heading)| (row, if is_heading { DIM } else { colors.next().unwrap_or(PLAIN) }));
    style::write_lines(overlay, corner.with_y(floor + PADDING), &Vec::from_iter(lines));
}
