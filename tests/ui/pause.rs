use crate::common::{Pack, Play};

const SCENE: &str = r#"[entities]
crate = { position = [0, 50, 0], body = { kind = "dynamic" }, behaviours.worker = {} }
dial = { behaviours.dial = {} }
needle = {}
lever = {}
"#;
/// Of a behaviour that counts its updates, its timer and its task, and tweens another entity.
const COUNTER: &str = "local It = { runs_in_pause = RUNS, fields = { updates = 0, timers = 0, waits = 0, heard = 0 } }
function It:start()
    self:every(ticks(7), 'count')
    world.find('OTHER'):tween('position', vector.create(100, 0, 0), ticks(100))
    while true do
        wait(ticks(10))
        self.waits += 1
    end
end
function It:count() self.timers += 1 end
function It:update() self.updates += 1 end
function It:on_signal() self.heard += 1 end
return It";

fn pack() -> Pack {
    let worker = COUNTER.replace("RUNS", "false").replace("OTHER", "lever");
    let dial = COUNTER.replace("RUNS", "true").replace("OTHER", "needle");
    Pack::new(&[("scenes/main.toml", SCENE), ("scripts/worker.lua", &worker), ("scripts/dial.lua", &dial)])
}

fn counts(play: &mut Play, name: &str, other: &str) -> String {
    let it = format!("world.find('{name}')");
    play.eval(&format!("{it}.updates, {it}.timers, {it}.waits, math.round(world.find('{other}').position.x)"))
}

fn the_world(play: &mut Play) -> String {
    counts(play, "crate", "lever") + &play.eval("world.find('crate').position, game.time, game.tick")
}

#[test]
fn the_world_goes_on_from_a_pause_as_if_there_had_been_none() {
    let (mut paused, mut plain) = (pack().play(), pack().play());
    paused.ticks(25).eval("game.pause()");
    assert_eq!(the_world(paused.ticks(44)), the_world(plain.ticks(25)));
    paused.eval("game.resume()");
    for _ in 0..30 {
        assert_eq!(the_world(paused.ticks(1)), the_world(plain.ticks(1)));
    }
    assert_eq!(counts(paused.clean(), "crate", "lever"), "55, 7, 5, 55");
}

#[test]
fn what_runs_in_a_pause_keeps_its_own_time() {
    let (mut paused, mut plain) = (pack().play(), pack().play());
    for tick in 0..90 {
        paused.eval(if (25..69).contains(&tick) { "game.pause()" } else { "game.resume()" });
        assert_eq!(counts(paused.ticks(1), "dial", "needle"), counts(plain.ticks(1), "dial", "needle"));
    }
    assert_eq!(counts(paused.clean(), "dial", "needle"), "90, 12, 9, 90");
}

#[test]
fn no_signal_is_lost_in_a_pause() {
    let mut play = pack().play();
    play.eval("game.pause(); signal.send('news')");
    assert_eq!(play.ticks(1).number("world.find('crate').heard"), 1.0);
}

#[test]
fn a_pause_is_saved_and_rewound() {
    let pack = pack();
    let mut play = pack.play();
    play.ticks(5).eval("game.pause()");
    play.ticks(8).game.save("paused").unwrap();
    let mut loaded = Play::open(tallow::game::Options { load: Some("paused".into()), ..pack.options() });
    let hash = play.ticks(12).hash();
    assert_eq!(loaded.ticks(12).hash(), hash);
    play.ticks(9).game.seek(25);
    assert_eq!(play.hash(), hash);
}

#[test]
fn a_lua_test_waits_through_a_pause() {
    let test = "local Tests = {}
    function Tests:paused() game.pause(); wait(ticks(5)); assert(game.tick == 0 and game.paused) end
    return Tests";
    let pack = pack();
    pack.write("tests/pause.lua", test);
    assert!(pack.tallow("test", &[]).exits(0).stdout.contains("1 passed"));
}
