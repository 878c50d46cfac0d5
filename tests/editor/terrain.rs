//! Sculpting and painting a terrain.

use glam::Vec2;
use tallow::internal::play::WindowEditor;

use crate::common::{Pack, assert_says};
use crate::editor::driver::{EYE, EditorDriver, MAIN, MIDDLE, changes, read};

const HEIGHTS: &str = "terrain/main_heights.png";
const SPLAT: &str = "terrain/main_splat.png";

/// A new terrain, seen from above, with the origin in the middle.
fn on_new_terrain<'a>(pack: &Pack) -> EditorDriver<'a> {
    let mut driver = EditorDriver::on(pack);
    driver.click(&["View", "From above"]).press("escape").click(&["Add", "Terrain"]).save();
    driver
}

/// Of the ground that a game of the saved files is solid at.
fn height(pack: &Pack, x: f32) -> f64 {
    let hit = format!("physics.raycast(vector.create({x}, 50, 0.01), vector.create({x}, -50, 0.01)).point.y");
    pack.play().ticks(1).number(&hit)
}

fn stroke(driver: &mut EditorDriver) {
    driver.drag(MIDDLE - Vec2::Y * 80.0, MIDDLE + Vec2::Y * 80.0);
}

fn bytes(pack: &Pack, path: &str) -> Vec<u8> {
    std::fs::read(pack.root().join(path)).unwrap()
}

#[test]
fn a_stroke_raises_or_lowers_solid_ground_and_is_one_step_to_undo() {
    let pack = Pack::new(&[]);
    let mut driver = on_new_terrain(&pack);
    let (scene, level) = (read(&pack, MAIN), bytes(&pack, HEIGHTS));
    assert!(height(&pack, 0.0).abs() < 0.01);
    stroke(driver.click(&["Raise"]));
    driver.save();
    assert!(height(&pack, 0.0) > 1.0 && height(&pack, 10.0).abs() < 0.01);
    driver.press("ctrl+z").save();
    assert_eq!(bytes(&pack, HEIGHTS), level);
    driver.holding("shift", stroke).save();
    assert!(height(&pack, 0.0) < -1.0);
    assert_eq!(read(&pack, MAIN), scene);
}

#[test]
fn smooth_wears_a_ridge_down_and_flatten_levels_it() {
    let pack = Pack::new(&[]);
    let mut driver = on_new_terrain(&pack);
    stroke(driver.click(&["Raise"]));
    driver.save();
    let ridge = height(&pack, 0.0);
    stroke(driver.click(&["Smooth"]));
    driver.save();
    assert!((0.3..ridge - 0.05).contains(&height(&pack, 0.0)), "from {ridge}");
    driver.click(&["Flatten"]).drag(MIDDLE - Vec2::X * 200.0, MIDDLE + Vec2::X * 100.0).save();
    assert!(height(&pack, 0.0).abs() < 0.01);
}

#[test]
fn escape_gives_up_a_stroke_and_then_puts_the_brush_down() {
    let pack = Pack::new(&[]);
    let mut driver = on_new_terrain(&pack);
    driver.click(&["Raise"]).point(MIDDLE).button(true).point(MIDDLE + 50.0);
    assert!(driver.editor.has_unsaved_edits());
    assert!(!driver.press("escape").button(false).editor.has_unsaved_edits());
    stroke(driver.press("escape"));
    assert!(!driver.editor.has_unsaved_edits());
}

#[test]
fn each_layer_is_painted_into_its_own_channel() {
    let pack = Pack::new(&[]);
    let mut driver = on_new_terrain(&pack);
    let pixel = |x| image::open(pack.root().join(SPLAT)).unwrap().into_rgb8()[(x, 256)].0;
    stroke(driver.click(&["Paint"]));
    driver.save();
    assert_eq!([pixel(256), pixel(400)], [[255, 0, 0], [0; 3]]);
    stroke(driver.click(&["New layer"]));
    driver.save();
    assert_eq!(pixel(256), [255, 255, 0]);
    assert_says(&read(&pack, MAIN), &["slopes = [40, 90] },\n    { channel = \"green\", color = \"#cdbb88\" },\n]"]);
    stroke(driver.click(&["layer 1"]));
    driver.save();
    assert_eq!(pixel(256), [0; 3]);
}

#[test]
fn a_terrain_with_no_height_map_gets_one_and_a_mod_gets_its_own_copy() {
    let pack = Pack::new(&[(MAIN, "[entities.land]\nterrain_mesh.size = [16, 8, 16] # small\n")]);
    let mut driver = EditorDriver::on(&pack);
    stroke(driver.click(&["View", "From above"]).press("escape").select("land").click(&["Raise"]));
    driver.save();
    assert_says(&read(&pack, MAIN), &["# small\nterrain_mesh.height_map = \"terrain/main_heights.png\"\n"]);

    let (before, folder) = (bytes(&pack, HEIGHTS), pack.beside("hills"));
    std::fs::create_dir(&folder).unwrap();
    std::fs::write(folder.join("pack.toml"), "name = 'hills'\nversion = '1.0.0'\nformat = 1\n").unwrap();
    let mut options = pack.options();
    options.layout.mods.push(folder.clone());
    let mut driver = EditorDriver::with(options);
    stroke(driver.click(&["View", "From above"]).press("escape").select("land").click(&["Raise"]));
    driver.save();
    assert_eq!(bytes(&pack, HEIGHTS), before);
    assert_ne!(std::fs::read(folder.join(HEIGHTS)).unwrap(), before);
}

#[test]
fn the_view_opens_above_a_terrain_that_has_buried_the_scenes_camera() {
    let scene = format!("{EYE}\n[entities.land]\nposition = [0, 50, 0]\nterrain_mesh = {{}}\n");
    let changed = changes(&scene, |driver| _ = driver.click(&["Add", "Box"]));
    assert_says(&changed.join("\n"), &["position = [0, 50.5, "]);
}
