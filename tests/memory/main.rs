//! What a large scene, and each edit of it, takes of the heap. It is one test, since it counts the whole program's.

#[path = "../common/mod.rs"]
mod common;
#[path = "../common/heap.rs"]
mod heap;

use common::Pack;

const MAIN: &str = "scenes/main.toml";
const ENTITIES: usize = 7000;

#[test]
fn an_entity_takes_under_two_kilobytes_and_an_edit_keeps_no_copy_of_the_scene() {
    let pack = Pack::new(&[("scripts/agent.lua", "return { fields = { goal = vector.zero } }")]);
    let entity =
        |index| format!("[entities.a{index}]\nposition = [{index}, 0, 0]\nbehaviours.agent.goal = [1, 0, 2]\n");
    let scene = String::from_iter((0..ENTITIES).map(entity));
    let peak_of_start = || {
        let before = heap::reset_peak();
        let play = common::Play::open(tallow::game::Options { history: false, ..pack.options() });
        assert_eq!(play.game.log.standing(), []);
        heap::peak() - before
    };
    let empty = peak_of_start();
    pack.write(MAIN, &scene);
    let each = (peak_of_start() - empty) / ENTITIES;
    assert!(each < 2048, "{each} bytes an entity");

    let mut play = pack.play();
    let mut edit = |index: usize| {
        pack.edit(MAIN, &format!("[{}, 0, 0]", index * 300), &format!("[{}, 1, 0]", index * 300));
        assert_eq!(play.reload().clean().number(&format!("world.find('a{}').position.y", index * 300)), 1.0);
        heap::bytes()
    };
    let (first, last) = (edit(0), (1..=20).map(edit).max().unwrap());
    assert!((last - first) / 20 < scene.len() / 4, "{} bytes an edit", (last - first) / 20);
}
