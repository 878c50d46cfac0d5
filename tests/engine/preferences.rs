//! The options that packs declare, and the store: both outlast saves, and replays hold.

use std::fs;

use tallow::game::Options;

use crate::common::{Pack, Play, assert_says};
use crate::ui::driver::UiDriver;

const OPTIONS: &str = "[options.difficulty]\ndefault = 'normal'\nchoices = ['easy', 'normal', 'hard']
    [options.shake]\ndefault = true
    [options.view]\ndefault = 70\nmin = 50\nmax = 110\nstep = 5";

const MAIN: &str = "local Main = { fields = { first = '', damage = 0 } }
    function Main:start() self.first = `{settings.option('difficulty')} {game.recall('best')}` end
    function Main:update() self.damage += (settings.option('difficulty') == 'hard' and 2 or 1) + (game.recall('best') or 0) end
    function Main:on_signal(name, data) if name == 'option_changed' then print(data.name, data.value) end end
    return Main";

fn game() -> Pack {
    Pack::new(&[("options.toml", OPTIONS), ("scripts/main.lua", MAIN)])
}

fn shown(play: &mut Play) -> String {
    play.eval("print(settings.option('difficulty'), game.recall('best'))");
    play.clean().printed().pop().unwrap()
}

#[test]
fn both_outlast_a_load_a_rewind_and_the_session() {
    let pack = game();
    let mut play = pack.play();
    play.ticks(2).game.save("early").unwrap();
    play.ticks(1).eval("settings.change({ options = { difficulty = 'HARD' } }) game.remember('best', 12.5)");
    assert_eq!(play.ticks(2).printed(), ["difficulty\thard"]);
    play.game.seek(1);
    assert_eq!(shown(&mut play), "normal\tnil");
    play.game.stop_repeating();
    assert_eq!(shown(play.ticks(1)), "hard\t12.5");
    play.game.save("late").unwrap();
    play.game.load("early").unwrap();
    assert_eq!(shown(&mut play), "hard\t12.5");
    assert_eq!(shown(&mut pack.play()), "hard\t12.5");

    ["settings.toml", "store.bin"].iter().for_each(|file| fs::remove_file(pack.beside("saves").join(file)).unwrap());
    assert_eq!(shown(&mut Play::open(Options { load: Some("late".to_owned()), ..pack.options() })), "normal\tnil");
}

#[test]
fn a_replay_holds_on_another_machine_and_leaves_its_files_alone() {
    let pack = game();
    pack.play().eval("settings.change({ options = { difficulty = 'hard' } }) game.remember('best', 3)");
    let replay = Some(pack.beside("a.replay"));
    let mut play = Play::open(Options { record: replay.clone(), ..pack.options() });
    play.ticks(3).game.save("s").unwrap();
    play.eval("settings.change({ options = { difficulty = 'easy' } }) game.remember('best', 5)");
    play.ticks(3).game.load("s").unwrap();
    let hash = play.ticks(3).hash();
    play.game.close();

    let mut again = Play::open(Options { replay, saves: Some(pack.beside("other")), ..pack.options() });
    assert_eq!(again.ticks(9).clean().hash(), hash);
    again.game.close();
    assert!(!pack.beside("other").exists());
}

#[test]
fn a_mod_adds_options_to_the_page_and_has_a_store_of_its_own() {
    let pack = game();
    pack.write("scenes/main.toml", "entities.menu.prefab = 'pause_menu'");
    pack.write("mods/more/pack.toml", "name = 'more'");
    pack.write("mods/more/options.toml", "options.back.default = 'Ann'");
    let main = "return { start = function() print(game.recall('best')) game.remember('best', 99) print(game.recall('best')) end }";
    pack.play().eval("game.remember('best', 1)");
    pack.write("mods/more/scripts/main.lua", main);
    let mut play = pack.play();
    assert_eq!(play.printed(), ["1", "99"]);
    play.tap(&["escape"]).click("settings").click("options");
    play.tap(&["enter", "down", "enter", "down", "enter", "down", "right", "down", "backspace"]).ticks(2);
    play.eval("for _, option in settings.options() do print(option.value) end");
    assert!(play.printed().ends_with(&["hard", "false", "75", "An"].map(str::to_owned)));
    assert_eq!(shown(&mut play), "hard\t1");
}

#[test]
fn mistakes_are_refused_and_lose_nothing() {
    let pack = game();
    let mut play = pack.play();
    play.eval("settings.change({ options = { difficulty = 'hard' } }) game.remember('best', 1)");
    for (line, parts) in [
        ("settings.option('shak')", &["shak", "shake"][..]),
        ("settings.change({ options = { view = 200 } })", &["view", "50 to 110", "200"]),
        ("settings.change({ options = { shake = 1 } })", &["shake", "true or false"]),
        ("game.remember('x', { world.scene })", &["entity"]),
        ("game.remember('x', string.rep('x', 300000))", &["262144 bytes"]),
    ] {
        assert_says(&play.error_of(line), parts);
    }
    pack.edit("options.toml", ", 'hard']", "]");
    assert_eq!(shown(play.ticks(1).reload()), "normal\t1");
    pack.edit("options.toml", "default = 70", "default = 7");
    play.reload().one_diagnostic(&["options.toml:7", "view.default", "50 to 110"]);
    pack.write("options.toml", OPTIONS);
    assert_eq!(shown(play.reload()), "hard\t1");

    fs::write(pack.beside("saves/store.bin"), "nonsense").unwrap();
    pack.play().one_diagnostic(&["warning", "store.bin"]).eval("game.remember('best', 2)");
    assert_eq!(fs::read(pack.beside("saves/store.bin.damaged")).unwrap(), b"nonsense");
    assert_eq!(shown(&mut pack.play()), "hard\t2");
}
