//! Tasks are found by what they wait for, and that gives the same order as looking at them all.

use crate::common::Pack;

const MAIN: &str = "local Main = { fields = { values = { a = 0, b = 0 } } }
    function Main:listen(word, from) wait('done', { from = from }) print(word) end
    function Main:slow() wait(0.1) end
    function Main:follow(word, task) wait(task) print(word) end
    return Main";

fn pack() -> Pack {
    let sender = "return { shout = function(self) signal.send('done') end, on_signal = function(self, name)
        if name == 'go' then self:shout() end
    end }";
    let scene = "entities.a.behaviours = ['sender']\nentities.b.behaviours = ['sender']";
    Pack::new(&[("scripts/main.lua", MAIN), ("scripts/sender.lua", sender), ("scenes/main.toml", scene)])
}

#[test]
fn listeners_to_one_sender_and_to_any_wake_in_the_order_started_also_after_a_rewind() {
    let pack = pack();
    let mut play = pack.play();
    play.eval(
        "local main, a, b = game.pack('game'), world.find('a'), world.find('b')
        main:listen(1, a) main:listen(2) main:listen(3, b) main:listen(4, a)",
    );
    play.ticks(80).game.seek(78);
    play.eval("world.find('a'):send('go')");
    assert_eq!(play.ticks(3).clean().printed(), ["1", "2", "4"]);
    play.eval("game.pack('game'):listen(5) game.pack('game'):send('done')");
    assert_eq!(play.ticks(3).printed(), ["5"]);
}

#[test]
fn all_that_wait_for_one_task_wake_in_order() {
    let pack = pack();
    let mut play = pack.play();
    play.eval("local main = game.pack('game') local task = main:slow() for i = 1, 3 do main:follow(i, task) end");
    assert_eq!(play.ticks(8).clean().printed(), ["1", "2", "3"]);
}

#[test]
fn a_tween_replaces_only_that_of_its_own_path_also_after_a_rewind() {
    let pack = pack();
    let mut play = pack.play();
    play.eval("local main = game.pack('game') main:tween('values.a', 1, 2) main:tween('values.b', 1, 2)");
    play.ticks(80).game.seek(78);
    play.eval("game.pack('game'):tween('values.a', 5, 0.1)");
    assert_eq!(play.ticks(60).clean().eval("game.pack('game').values.a + game.pack('game').values.b"), "6");
}
