//! The `tallow` command, and the packs that come with it.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::common::{Pack, Ran, assert_says, in_repository, tallow};
use crate::engine::fixtures::with_script;

fn run_in(folder: &Path, arguments: &[&str]) -> Ran {
    let mut command = tallow();
    command.args(arguments).current_dir(folder);
    Ran::of(command)
}

#[test]
fn the_lua_api_passes_its_own_tests() {
    assert_says(&run_in(&in_repository("tests/api"), &["test"]).exits(0).stdout, &[" passed, 0 failed"]);
}

#[test]
fn away_from_its_checkout_the_program_draws_the_showcase_with_no_display() {
    let elsewhere = tempfile::tempdir().unwrap();
    let program = elsewhere.path().join("tallow");
    // By another process: a file that this one had open for writing could be busy when a test beside this forks.
    assert!(Command::new("cp").arg(env!("CARGO_BIN_EXE_tallow")).arg(&program).status().unwrap().success());
    let mut command = Command::new(program);
    command
        .args(["run", "--screenshot", "showcase.png", "--size", "320x180"])
        .current_dir(elsewhere.path())
        .env_remove("DISPLAY");
    assert_eq!(Ran::of(command).exits(0).stderr, "");
    let picture = image::open(elsewhere.path().join("showcase.png")).unwrap().into_rgb8();
    let lit_warmly = picture.pixels().filter(|pixel| pixel[0] > 120 && pixel[0] > pixel[2]).count();
    assert!(picture.dimensions() == (320, 180) && lit_warmly > 1000, "{lit_warmly} warm pixels");
}

#[test]
fn new_makes_a_game_and_a_mod_that_work_and_overwrites_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let run = |arguments: &[&str]| run_in(folder.path(), arguments);
    run(&["new", "My Game"]).exits(0);
    run(&["new", "My Game/mods/extra", "--mod"]).exits(0);
    assert_says(&run(&["check", "My Game"]).exits(0).stdout, &["my_game 0.1.0, extra 0.1.0", "warnings: 0"]);
    assert_says(&run(&["test", "My Game"]).exits(0).stdout, &["2 passed"]);
    assert_says(&run(&["run", "My Game", "--headless", "--ticks", "60"]).exits(0).stdout, &["mod"]);
    fs::write(folder.path().join("My Game/pack.toml"), "mine").unwrap();
    run(&["new", "My Game"]).exits(1);
    assert_eq!(fs::read_to_string(folder.path().join("My Game/pack.toml")).unwrap(), "mine");
}

#[test]
fn a_manifest_in_capitals_marks_a_pack_for_every_command() {
    let pack = with_script("return { update = function() print('own game') end }");
    fs::rename(pack.root().join("pack.toml"), pack.root().join("Pack.TOML")).unwrap();
    assert_says(&run_in(&pack.root(), &["run", "--headless", "--ticks", "1"]).exits(0).stdout, &["own game"]);
    run_in(&pack.root(), &["setup", "."]).exits(0);
    assert_says(&run_in(&pack.root(), &["types", ".", "--out", "."]).exits(1).stderr, &["is a pack"]);
}

#[test]
fn the_exit_status_tells_errors_from_wrong_usage() {
    let pack = with_script("return { update = function() print(game.tick) end }");
    let ran = pack.tallow("run", &["--headless", "--ticks", "2"]).exits(0);
    assert_eq!((&*ran.stdout, &*ran.stderr), ("1\n2\n", ""));
    assert_says(
        &pack.tallow("run", &["--headless", "--ticks", "1", "--scene", "mian"]).exits(1).stderr,
        &["did you mean \"main\""],
    );
    assert_says(&pack.tallow("run", &[]).exits(1).stderr, &["no display", "--headless"]);
    for wrong in [&["--size", "0x0"][..], &["--ticks", "soon"], &["--mod", "nowhere"], &["--colour"]] {
        pack.tallow("run", wrong).exits(2);
    }
    pack.write("scripts/main.lua", "return { start = error }");
    assert_eq!(pack.tallow("run", &["--headless", "--ticks", "2"]).exits(1).stdout, "1\n2\n");
}

#[test]
fn a_failing_test_fails_the_command_with_its_line() {
    let tests = "local T = {}\nfunction T.good() wait() end\nfunction T.bad() wait() assert(false, 'no') end\nreturn T";
    let ran = Pack::new(&[("tests/some.lua", tests)]).tallow("test", &[]).exits(1);
    assert_says(&ran.stdout, &["FAILED [game] tests/some.lua: bad", "1 passed, 1 failed"]);
    assert_says(&ran.stderr, &["tests/some.lua:3: no"]);
}

#[test]
fn the_console_can_tell_what_each_mod_and_behaviour_costs() {
    let pack = with_script("return { update = function(self) self.list = table.create(50000, 0) end }");
    let mut play = pack.play();
    let costs = play.ticks(5).game.simulation().costs();
    let cost = costs.iter().find(|cost| (&*cost.pack, &*cost.behaviour) == ("game", "thing")).unwrap();
    assert!(cost.milliseconds > 0.0 && cost.bytes >= 800_000, "{cost:?}");
}

#[test]
fn every_function_is_a_test_whatever_else_its_table_holds() {
    let functions: String = (0..20).map(|number| format!("function T.case_{number}() end\n")).collect();
    let tests = format!("local T = {{ 1, scene = 'main', limit = 3, [true] = {{}} }}\n{functions}return T");
    assert_says(&Pack::new(&[("tests/some.lua", &tests)]).tallow("test", &[]).exits(0).stdout, &["20 passed"]);
}
