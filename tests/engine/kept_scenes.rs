//! Scenes that keep their state when play leaves them.

use crate::common::{Pack, Play};

pub const CHEST: &str = "local Chest = { fields = { is_open = false, ticks = 0, starts = 0, rang = false } }
    function Chest:start() self.starts += 1 wait(1) self.rang = true end
    function Chest:update() self.ticks += 1 end
    return Chest";

const TOWN: &str = "scene_state.keep = true
    physics.gravity = [0, -5, 0]
    [entities]
    floor = { position = [0, -0.5, 0], body = { kind = 'fixed', size = [50, 1, 50] } }
    chest = { behaviours = ['chest'], light.range = 3 }
    coin = {}
    ball = { position = [0, 50, 0], body.shape = 'sphere' }
    hero = { persistent = true, tags = ['hero'] }";

fn town() -> Pack {
    Pack::new(&[
        ("scenes/main.toml", TOWN),
        ("scenes/cave.toml", "entities.bat = {}\nentities.hero = { persistent = true, tags = ['hero'] }"),
        ("prefabs/torch.toml", "light.range = 2"),
        ("scripts/chest.lua", CHEST),
    ])
}

fn go<'a>(play: &'a mut Play, scene: &str) -> &'a mut Play {
    play.eval(&format!("world.load_scene('{scene}')"));
    play.clean()
}

/// Checks that a save and a rewind from each of the next ticks go on as the unbroken game does.
pub fn assert_saves_and_rewinds(pack: &Pack, play: &mut Play, ticks: u64, every: usize) {
    let (first, mut hashes) = (play.tick(), Vec::new());
    for step in 0..ticks {
        if (step as usize).is_multiple_of(every) {
            play.game.save(&step.to_string()).unwrap();
        }
        hashes.push(play.ticks(1).hash());
    }
    let mut other = pack.play();
    for step in (0..hashes.len()).step_by(every) {
        let rest = |play: &mut Play| Vec::from_iter(hashes[step..].iter().map(|_| play.ticks(1).hash()));
        other.game.load(&step.to_string()).unwrap();
        assert_eq!(rest(&mut other), hashes[step..], "saved after {step}");
        play.game.seek(first + step as u64);
        assert_eq!(rest(play), hashes[step..], "rewound to {step}");
    }
    other.clean();
    play.clean();
}

#[test]
fn a_kept_scene_waits_as_it_was_left() {
    let mut play = town().play();
    play.ticks(30)
        .eval("chest = world.find('chest') chest.is_open = true world.find('coin'):despawn() world.spawn('torch')");
    let ball = "world.find('ball').position, world.find('ball').body.velocity";
    let before = play.eval(ball);
    go(&mut play, "cave").ticks(100);
    let seen =
        "world.find('chest'), world.find('torch'), chest.alive, chest.rang, physics.raycast(vector.one, -vector.one)";
    assert_eq!(play.eval(seen), "nil, nil, false, false, nil");

    go(&mut play, "main");
    assert_eq!(
        play.eval("world.find('chest') == chest, chest.is_open, chest.ticks, chest.starts"),
        "true, true, 30, 1"
    );
    assert_eq!(play.eval("world.find('coin'), world.find('bat'), world.find('torch') ~= nil"), "nil, nil, true");
    assert_eq!(play.eval("#world.query('#hero'), world.scene_name, world.scene.physics.gravity.y"), "1, \"main\", -5");
    assert_eq!(play.eval(ball), before);
    assert_eq!(play.ticks(1).clean().eval("chest.rang, chest.ticks"), "true, 31");
}

#[test]
fn it_starts_afresh_when_it_is_reset_or_loaded_from_within() {
    let mut play = town().play();
    let count = play.number("world.count");
    for reset in ["world.reset_scene('main')", "world.reset_scene()"] {
        play.eval("world.find('chest').is_open = true");
        go(&mut play, "cave").eval(reset);
        assert_eq!(go(&mut play, "main").eval("world.find('chest').is_open"), "false");
    }
    play.eval("world.find('chest').is_open = true");
    assert_eq!(go(&mut play, "main").eval("world.find('chest').is_open"), "false");
    assert_eq!(play.number("world.count"), count);
}

#[test]
fn edits_and_mods_reach_a_scene_that_is_away() {
    let pack = town();
    let mut play = pack.play();
    play.eval("world.find('chest').is_open = true world.spawn('torch')");
    go(&mut play, "cave");
    pack.edit("scenes/main.toml", "light.range = 3", "light.range = 7");
    pack.edit("scenes/main.toml", "coin = {}", "");
    pack.edit("scenes/main.toml", "tags = ['hero']", "tags = ['hero'], entities.hat.tags = ['hat']");
    pack.edit("prefabs/torch.toml", "2", "4");
    pack.write("mods/more/pack.toml", "name = 'more'");
    pack.write("mods/more/scenes/main.toml", "entities.second.behaviours = ['chest']");
    assert_eq!(play.reload().ticks(5).clean().eval("world.find('second'), world.find('chest')"), "nil, nil");

    go(&mut play, "main").ticks(2);
    let seen = "world.find('chest').is_open, world.find('chest').light.range, world.find('torch').light.range";
    assert_eq!(play.eval(seen), "true, 7, 4");
    assert_eq!(play.eval("world.find('coin'), world.find('second').ticks, world.find('second').starts"), "nil, 2, 1");
    assert!(play.number("#world.query('#hat')") <= 1.0);
}

#[test]
fn a_kept_scene_is_saved_and_rewound() {
    let pack = town();
    let tour = "return { start = function()
        wait(0.1) world.find('chest').is_open = true world.load_scene('cave') wait(0.2) world.load_scene('main') end }";
    pack.write("scripts/main.lua", tour);
    let mut play = pack.play();
    assert_saves_and_rewinds(&pack, &mut play, 30, 4);
    assert_eq!(play.eval("world.find('chest').is_open"), "true");
}

#[test]
fn a_tile_map_keeps_its_objects() {
    let pack = crate::engine::map_edits::level("legend.C.spawn = 'chest'\nlayers.main.rows = 'CC'");
    pack.write("prefabs/chest.toml", "tags = ['chest']\nbehaviours = ['chest']");
    pack.write("scripts/chest.lua", CHEST);
    pack.write("scenes/cave.toml", "");
    let mut play = pack.play();
    play.eval("world.scene.scene_state = { keep = true } local all = world.query('#chest') all[1]:despawn() all[2].is_open = true");
    assert_eq!(go(&mut play, "cave").ticks(2).eval("#world.query('#chest')"), "0");
    assert_eq!(
        go(&mut play, "main").ticks(2).eval("#world.query('#chest'), world.query('#chest')[1].is_open"),
        "1, true"
    );
}
