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

    let bytes_an_edit = |count: usize| {
        pack.write(MAIN, String::from_iter((0..count).map(entity)));
        let mut play = pack.play();
        let mut edit = |number: usize| {
            let index = number * (count / 21);
            pack.edit(MAIN, &format!("[{index}, 0, 0]"), &format!("[{index}, 1, 0]"));
            assert_eq!(play.reload().clean().number(&format!("world.find('a{index}').position.y")), 1.0);
            heap::bytes()
        };
        let first = edit(0);
        ((1..=20).map(edit).max().unwrap() - first) / 20
    };
    // The history keeps each version of the packs, at a cost that grows with the standard pack.
    let [small, large] = [100, ENTITIES].map(bytes_an_edit);
    assert!(small < 160 << 10 && large < small + scene.len() / 10, "{small} and {large} bytes an edit");
}
