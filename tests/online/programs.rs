//! The real program, in processes and windows of its own.

use super::party::ARENA;
use crate::common::{Display, Pack, Ran, Running, assert_says, tallow};

fn invitation(host: &mut Running) -> [String; 2] {
    let line = host.wait_for("hosting on ");
    let (address, code) = line.trim_start_matches("hosting on ").split_once(", with the code ").unwrap();
    [address.to_owned(), code.to_owned()]
}

#[test]
fn a_guest_prints_what_its_host_does() {
    let pack = Pack::new(&ARENA);
    let mut host = Running::start(pack.command("run", &["--headless", "--host", "127.0.0.1:0"]));
    let [address, code] = invitation(&mut host);
    let arguments =
        ["--headless", "--ticks", "120", "--join", &address, "--code", &code, "--net-delay", "150", "--net-loss", "5"];
    let guest = pack.tallow("run", &arguments).exits(0);
    assert!(guest.stdout.lines().count() > 20 && !guest.stderr.contains("diverged"), "{}", guest.stderr);
    host.wait_for(guest.stdout.lines().last().unwrap());
    assert!(guest.stdout.lines().all(|line| host.seen.iter().any(|it| it == line)));

    let wrong = pack.tallow("run", &["--headless", "--join", &address, "--code", "wrong"]).exits(1);
    assert_says(&wrong.stderr, &["that is not the game's code"]);
    assert_says(
        &pack.tallow("run", &["--headless", "--host", &address]).exits(1).stderr,
        &["cannot listen on", &address],
    );
}

#[test]
fn bad_options_say_what_is_allowed() {
    let cases: [(&[&str], &str); 4] = [
        (&["--host", "70000"], "a port such as 24680"),
        (&["--join", "127.0.0.1:9"], "--code"),
        (&["--net-loss", "101"], "from 0 to 100"),
        (&["--host", "--code", " - "], "letters and digits"),
    ];
    for (arguments, message) in cases {
        let mut command = tallow();
        command.arg("run").args(arguments);
        assert_says(&Ran::of(command).exits(2).stderr, &[message]);
    }
}

#[test]
fn the_right_half_of_the_keyboard_joins_only_a_game_for_several() {
    let pack = Pack::new(&ARENA);
    pack.edit("scripts/main.lua", "print(game.tick, game.hash())", "if game.tick == 1 then print('ready') end");
    let display = Display::start();
    for (players, jumper) in [("", "player 1 jumps"), ("players = 2", "player 2 jumps")] {
        pack.write("pack.toml", format!("name = 'game'\n{players}"));
        pack.write("input.toml", "actions.jump = ['space', 'enter']");
        pack.edit(
            "scripts/ball.lua",
            "local own",
            "if not self.said then self.said = true print('ball', self.player) end local own",
        );
        pack.edit("scripts/ball.lua", "fields = {", "fields = { ['said'] = false,");
        let mut game = display.open(pack.command("run", &["--size", "160x160"]));
        game.wait_for("ready");
        display.xdotool(&["key", "Shift_R"]);
        (!players.is_empty()).then(|| game.wait_for("ball\t2"));
        display.xdotool(&["key", "Return"]);
        assert_eq!(game.wait_for("jumps"), jumper);
        pack.write("scripts/ball.lua", ARENA[2].1);
    }
}
