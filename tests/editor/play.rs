//! Play, stop and the timeline.

use glam::Vec2;
use tallow::internal::play::WindowEditor;

use crate::common::Pack;
use crate::editor::driver::{EditorDriver, MAIN, read};

const SCENE: &str = "[entities.ball]\nposition = [0, 50, 0]\nbody = { mass = 2 }\n";

fn height(driver: &EditorDriver) -> f32 {
    let world = &driver.game.simulation().state().world;
    world.pose(world.find("ball").unwrap()).position.y
}

#[test]
fn play_has_the_unsaved_edits_and_stop_forgets_what_play_did() {
    let pack = Pack::new(&[(MAIN, SCENE)]);
    let mut driver = EditorDriver::on(&pack);
    driver.select("ball").click(&["50"]).enter("70").click(&["▶ Play"]);
    assert!(!driver.editor.is_open());
    assert_eq!(height(&driver), 70.0);
    (0..30).for_each(|_| driver.game.tick(Default::default()));
    driver.editor.open(&mut driver.game);
    let fallen = height(&driver);
    assert!(fallen < 69.0);

    driver.wait(1.0).set("mass", "9");
    assert_eq!(height(&driver), fallen, "it is paused");
    assert_eq!(driver.game.evaluate("world.find('ball').body.mass").unwrap(), "9");
    driver.click(&["⏹ Stop"]).press("f12");
    assert_eq!(height(&driver), 70.0);
    assert_eq!(read(&pack, MAIN), SCENE);
}

#[test]
fn the_timeline_rewinds() {
    let pack = Pack::new(&[(MAIN, SCENE)]);
    let mut driver = EditorDriver::on(&pack);
    driver.press("f6").wait(0.2).wait(0.2).wait(0.2).press("f6");
    let (tick, fallen) = (driver.game.simulation().state().tick, height(&driver));
    assert!(tick > 30 && fallen < 49.0);
    let start = driver.find("⏵") + Vec2::X * 22.0;
    driver.drag(start + Vec2::X * 200.0, start - Vec2::X * 100.0);
    assert!(driver.shows("tick 0"));
    assert_eq!(height(&driver), 50.0);
    driver.drag(start, start + Vec2::X * 900.0).click(&["⏴"]).click(&["⏵"]);
    assert_eq!((driver.game.simulation().state().tick, height(&driver)), (tick, fallen));
}
