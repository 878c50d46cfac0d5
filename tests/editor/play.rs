//! Play, stop and the timeline.

use glam::Vec2;
use tallow::internal::play::WindowEditor;

use crate::common::Pack;
use crate::editor::hands::{Hands, MAIN, read};

const SCENE: &str = "[entities.ball]\nposition = [0, 50, 0]\nbody = { mass = 2 }\n";

fn height(hands: &Hands) -> f32 {
    let world = &hands.game.simulation().state().world;
    world.pose(world.find("ball").unwrap()).position.y
}

#[test]
fn play_has_the_unsaved_edits_and_stop_forgets_what_play_did() {
    let pack = Pack::new(&[(MAIN, SCENE)]);
    let mut hands = Hands::on(&pack);
    hands.select("ball").click(&["50"]).enter("70").click(&["▶ Play"]);
    assert!(!hands.editor.is_open());
    assert_eq!(height(&hands), 70.0);
    (0..30).for_each(|_| hands.game.tick(Default::default()));
    hands.editor.open(&mut hands.game);
    let fallen = height(&hands);
    assert!(fallen < 69.0);

    hands.wait(1.0).set("mass", "9");
    assert_eq!(height(&hands), fallen, "it is paused");
    assert_eq!(hands.game.evaluate("world.find('ball').body.mass").unwrap(), "9");
    hands.click(&["⏹ Stop"]).press("f12");
    assert_eq!(height(&hands), 70.0);
    assert_eq!(read(&pack, MAIN), SCENE);
}

#[test]
fn the_timeline_rewinds() {
    let pack = Pack::new(&[(MAIN, SCENE)]);
    let mut hands = Hands::on(&pack);
    hands.press("f6").wait(0.2).wait(0.2).wait(0.2).press("f6");
    let (tick, fallen) = (hands.game.simulation().state().tick, height(&hands));
    assert!(tick > 30 && fallen < 49.0);
    let start = hands.find("⏵") + Vec2::X * 22.0;
    hands.drag(start + Vec2::X * 200.0, start - Vec2::X * 100.0);
    assert!(hands.shows("tick 0"));
    assert_eq!(height(&hands), 50.0);
    hands.drag(start, start + Vec2::X * 900.0).click(&["⏴"]).click(&["⏵"]);
    assert_eq!((hands.game.simulation().state().tick, height(&hands)), (tick, fallen));
}
