//! Files edited under the real program as it runs.

use std::fs;
use std::thread::sleep;
use std::time::Duration;

use crate::common::{Pack, Running};
use crate::engine::fixtures::with_script;

fn script(version: &str) -> String {
    format!(
        "local T = {{ fields = {{ n = 0 }} }}
         function T:update() self.n += 1 assert(self.n == game.tick) print('{version} at ' .. game.tick) end
         function T:on_reload() print('on_reload {version}') end return T"
    )
}

fn run(pack: &Pack) -> Running {
    Running::start(pack.command("run", &["--headless"]))
}

fn ticks_printed(game: &Running) -> Vec<usize> {
    game.seen.iter().filter_map(|line| line.split_once(" at ")?.1.parse().ok()).collect()
}

#[test]
fn saves_by_renaming_all_land_and_the_last_good_code_runs_while_the_file_is_away() {
    let pack = with_script(&script("v0"));
    let (mut game, path) = (run(&pack), pack.root().join("scripts/thing.lua"));
    game.wait_for("v0 at");
    for version in ["v1", "v2", "v3"] {
        pack.write("scripts/thing.lua.tmp", script(version));
        fs::rename(pack.root().join("scripts/thing.lua.tmp"), &path).unwrap();
        game.wait_for(&format!("{version} at"));
    }
    fs::rename(&path, pack.beside("away.lua")).unwrap();
    sleep(Duration::from_secs(1));
    pack.write("scripts/thing.lua", script("v4"));
    game.wait_for("v4 at");
    let ticks = ticks_printed(&game);
    assert_eq!(ticks, Vec::from_iter(1..=ticks.len()), "the script ran on every tick");
    assert_eq!((game.count("error"), game.count("on_reload")), (0, 4));
}

#[test]
fn a_file_emptied_on_the_way_to_being_saved_is_never_applied() {
    let pack = with_script(&script("old"));
    let mut game = run(&pack);
    game.wait_for("old at");
    pack.write("scripts/thing.lua", "");
    sleep(Duration::from_millis(50));
    pack.write("scripts/thing.lua", script("new"));
    (0..20).for_each(|_| _ = game.wait_for("new at"));
    let ticks = ticks_printed(&game);
    assert_eq!(ticks, Vec::from_iter(1..=ticks.len()));
    assert_eq!((game.count("error"), game.count("on_reload new"), game.count("reloaded [game]")), (0, 1, 1));
}

#[test]
fn the_frame_that_hears_of_a_save_runs_the_new_code() {
    let pack = with_script(&script("v0"));
    let mut play = crate::common::Play::open(tallow::game::Options { watch: true, ..pack.options() });
    play.game.reload_changes();
    pack.write("scripts/thing.lua", script("v1"));
    while !play.game.reload_changes() {
        sleep(Duration::from_millis(5));
    }
    assert_eq!(play.ticks(1).printed(), ["on_reload v1", "v1 at 1"]);
}

#[test]
fn scenes_and_mods_change_the_running_game() {
    let report = "return { update = function() print('range ' .. world.find('lamp').light.range) end }";
    let pack = Pack::new(&[("scenes/main.toml", "[entities.lamp]\nlight.range = 5"), ("scripts/main.lua", report)]);
    let mut game = run(&pack);
    game.wait_for("range 5");
    pack.edit("scenes/main.toml", "5", "6");
    game.wait_for("range 6");

    fs::create_dir_all(pack.beside("far/scenes")).unwrap();
    fs::write(pack.beside("far/pack.toml"), "name = 'far'").unwrap();
    fs::write(pack.beside("far/scenes/main.toml"), "entities.lamp.light.range = 70").unwrap();
    fs::create_dir(pack.root().join("mods")).unwrap();
    fs::rename(pack.beside("far"), pack.root().join("mods/far")).unwrap();
    game.wait_for("range 70");
    pack.edit("mods/far/scenes/main.toml", "70", "80");
    game.wait_for("range 80");
    fs::remove_dir_all(pack.root().join("mods/far")).unwrap();
    game.wait_for("range 6");
    assert_eq!(game.count("error"), 0);
}

#[test]
fn a_fix_that_is_saved_revives_a_script() {
    let pack = with_script("return { update = function() error('oops') end }");
    let mut game = run(&pack);
    game.wait_for("scripts/thing.lua:1: oops");
    pack.write("scripts/thing.lua", "return { update = function() print('revived') game.quit() end }");
    assert_eq!(game.finish(), Some(1), "there was an error, though it was fixed");
    assert_eq!((game.count("revived"), game.count("error: ")), (1, 1));
}

#[test]
fn an_edit_recorded_into_the_pack_itself_replays() {
    let pack = with_script(&script("old"));
    let mut game = Running::start(pack.command("run", &["--headless", "--record", "game/tests/session.replay"]));
    game.wait_for("old at 70");
    pack.write("scripts/thing.lua", script("new"));
    (0..70).for_each(|_| _ = game.wait_for("new at"));
    std::process::Command::new("kill").args(["-INT", &game.child.id().to_string()]).status().unwrap();
    assert_eq!((game.finish(), game.count("reloaded")), (Some(0), 1));
    let replayed = pack.tallow("run", &["--headless", "--replay", "game/tests/session.replay"]).exits(0).stdout;
    assert_eq!(
        Vec::from_iter(replayed.lines()),
        Vec::from_iter(game.seen.iter().filter(|line| !line.starts_with("reloaded")))
    );
}

#[test]
fn a_zipped_game_takes_a_mod_from_a_folder_made_while_it_runs() {
    let pack = Pack::new(&[]);
    let main = b"return { start = function() print('started') end }";
    let files: [(&str, &[u8]); 3] =
        [("pack.toml", b"name = 'z'"), ("scenes/main.toml", b"#"), ("scripts/main.lua", main)];
    pack.write("game.zip", crate::engine::packs::zipped(&files));
    let mut command = crate::common::tallow();
    command.arg("run").arg(pack.root().join("game.zip")).arg("--headless");
    let mut game = Running::start(command);
    game.wait_for("started");
    pack.write("mods/m/pack.toml", "name = 'm'");
    pack.write("mods/m/scripts/main.lua", "return { start = function() print('modded') game.quit() end }");
    game.finish();
    assert_eq!(game.count("modded"), 1);
}

#[test]
fn edited_images_and_particle_types_show_in_the_running_game() {
    let scene = "background.color = '#000000'\n[entities.eye]\nposition = [0, 0, 3]\ncamera = {}\n\
        [entities.card]\nposition = [-1, 0, 0]\nmesh.material = 'card'\n[entities.puff]\nposition = [1, 0, 0]\nemitter.type = 'puff'";
    let puff = "color = '#ff0000'\nsize = 1.5\nspeed = 0\nrate = 60\nlifetime = 0.1";
    let material = "texture = 'card.png'\nunlit = true";
    let pack =
        Pack::new(&[("scenes/main.toml", scene), ("materials/card.toml", material), ("particles/puff.toml", puff)]);
    let paint =
        |color| image::RgbImage::from_pixel(2, 2, image::Rgb(color)).save(pack.root().join("card.png")).unwrap();
    paint([255, 0, 0]);
    let (mut play, mut renderer) = (pack.play(), tallow::render::Renderer::headless().unwrap());
    let mut strongest = |play: &mut crate::common::Play| {
        let picture = tallow::game::capture(&play.ticks(20).clean().game, &mut renderer, glam::UVec2::new(64, 64));
        [14, 50].map(|x| (0..3).max_by_key(|channel| picture[(x, 32)][*channel]).unwrap())
    };
    assert_eq!(strongest(&mut play), [0, 0]);
    paint([0, 255, 0]);
    pack.edit("particles/puff.toml", "ff0000", "00ff00");
    assert_eq!(strongest(play.reload()), [1, 1]);
}
