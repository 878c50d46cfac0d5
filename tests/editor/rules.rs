//! The editor under a rule that changes the files.

use crate::common::Pack;
use crate::editor::driver::{EditorDriver, MAIN};

#[test]
fn it_shows_the_files_own_values_and_plays_with_the_rules() {
    let pack = Pack::new(&[
        (MAIN, "[entities.ball]\nprefab = 'ball'\n"),
        ("prefabs/ball.toml", "body = { mass = 37 }"),
        ("data.lua", "data.prefabs.ball.body.mass *= 2"),
    ]);
    let mut driver = EditorDriver::on(&pack);
    driver.select("ball").scroll_to("mass");
    assert!(driver.shows("37") && !driver.shows("74"));
    driver.press("f6");
    assert_eq!(driver.game.evaluate("world.find('ball').body.mass").unwrap(), "74");
    assert!(driver.shows("74") && driver.shows("Play has changed none"), "keeping it would apply the rule twice");
}
