//! Scripts that print, or ask the renderer for, far too much.

use glam::UVec2;
use tallow::game::Entry;
use tallow::render::Renderer;

use crate::common::{Pack, assert_says};
use crate::engine::fixtures::with_script;

#[test]
fn the_log_keeps_a_bounded_amount_of_text() {
    let mut play = with_script("return { update = function() print(game.tick, string.rep('é', 100000)) end }").play();
    let lines = play.ticks(600).game.log.entries().iter().filter_map(|entry| match entry {
        Entry::Printed(line) => Some(line),
        _ => None,
    });
    let lines: Vec<&String> = lines.collect();
    assert!(lines.iter().map(|line| line.capacity()).sum::<usize>() < 40 << 20);
    assert!(lines.last().unwrap().starts_with("600\té"));
}

const SCENE: &str = "entities.eye = { position = [0, 0, 5], camera = {} }
    entities.wall.mesh = { size = [50, 50, 1], color = '#ff0000', glow = 1 }";

fn flood(count: u32, spawn: &str) -> (image::RgbaImage, usize, String) {
    let script = format!("return {{ start = function() for i = 1, {count} do world.spawn({spawn}) end end }}");
    let (pack, mut renderer) =
        (Pack::new(&[("scenes/main.toml", SCENE), ("scripts/main.lua", &script)]), Renderer::headless().unwrap());
    let mut play = pack.play();
    let picture = tallow::game::capture(&play.ticks(1).game, &mut renderer, UVec2::new(32, 24));
    (picture, renderer.statistics().draw_calls(tallow::internal::render::Pass::Blended), play.diagnostics().join("\n"))
}

#[test]
fn too_many_cameras_cost_the_newest_and_never_the_screen() {
    let (picture, _, diagnostics) =
        flood(100, "{ name = 'spy', camera = { layer = -1, texture_size = { 2048, 2048 } } }");
    assert!(picture == flood(0, "{}").0);
    assert_says(&diagnostics, &["only 16 cameras", "spy", "are reduced"]);
}

#[test]
fn haze_and_coronas_level_off() {
    let light = "{ position = vector.create(0, 0, 3), light = { range = 1, volume_radius = 5, corona_size = 3 } }";
    let ((_, some, _), (_, more, diagnostics)) = (flood(300, light), flood(900, light));
    assert_eq!(some, more);
    assert_says(&diagnostics, &["volume_radius", "corona_size"]);
    assert_eq!(flood(10, light).2, "");
}
