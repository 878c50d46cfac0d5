//! Saving and loading.

use std::fs;

use tallow::game::Options;
use tallow::input::Input;

use crate::common::{Pack, Play, Ran, Running, assert_says, in_repository, tallow};
use crate::engine::fixtures::{busy, with_script};

fn loaded(pack: &Pack, slot: &str) -> Play {
    Play::open(Options { load: Some(slot.to_owned()), ..pack.options() })
}

#[test]
fn saved_at_any_tick_a_game_goes_on_with_the_same_hashes() {
    let pack = busy();
    let mut unbroken = pack.play();
    let mut hashes = Vec::new();
    for tick in 0..100 {
        unbroken.game.save(&tick.to_string()).unwrap();
        hashes.extend(unbroken.play_to(tick + 1));
    }
    hashes.extend(unbroken.play_to(160));
    unbroken.clean();
    let mut other = pack.play();
    for tick in (0..100).rev() {
        // A load lets go of what the player no longer holds.
        let was_down = (5..20).contains(&(tick % 47));
        other.input(Input::set("space", f32::from(u8::from(was_down))).unwrap()).game.load(&tick.to_string()).unwrap();
        assert_eq!(other.play_to(tick + 20), hashes[tick as usize..][..20], "saved at {tick}");
    }
}

#[test]
fn a_new_process_goes_on_for_600_ticks_as_the_unbroken_one_did() {
    let pack = busy();
    let main = "return { update = function()
        if table.find({ 1, 37, 90, 211 }, game.tick) then game.save(game.tick) end
        print(game.tick, game.hash()) end }";
    pack.write("scripts/main.lua", main);
    let unbroken = pack.tallow("run", &["--headless", "--ticks", "811", "--seed", "3"]).exits(0).stdout;
    for tick in [1, 37, 90, 211] {
        let resumed =
            pack.tallow("run", &["--headless", "--ticks", "600", "--load", &tick.to_string()]).exits(0).stdout;
        assert_eq!(Vec::from_iter(resumed.lines()), Vec::from_iter(unbroken.lines().skip(tick).take(600)));
    }
}

#[test]
fn sharing_cycles_and_table_order_survive_in_another_process() {
    let script = "local T = {}
        function T:start()
            local a, b, gone = world.spawn({}), world.spawn({}), world.spawn({})
            self.map = { [b] = 'b', z = 'z', [a] = 'a', y = 'y', [3] = '3', [gone] = 'gone' }
            self.map.z, self.map[a] = nil, nil
            self.map[a], self.map.z = 'a', 'z'
            a.friend = { bytes = buffer.fromstring('hi'), text = '\\0\\255', at = vector.one, lost = gone }
            a.friend.me, self.friend, self.a = a.friend, a.friend, a
            for index = 1, 50000 do self.chain = { next = self.chain } end
            gone:despawn()
            game.save('slot')
        end
        function T:update()
            local order, f = {}, self.friend
            for _, value in self.map do table.insert(order, value) end
            print(table.concat(order, ' '), f == self.a.friend, f.me == f, buffer.tostring(f.bytes), #f.text, f.at, f.lost.alive, self.map[f.lost])
        end
        return T";
    let pack = with_script(script);
    let before = pack.tallow("run", &["--headless", "--ticks", "1"]).exits(0).stdout;
    assert_eq!(before, "3 y z a b gone\ttrue\ttrue\thi\t2\t1, 1, 1\tfalse\tgone\n");
    assert_eq!(pack.tallow("run", &["--headless", "--ticks", "1", "--load", "slot"]).exits(0).stdout, before);
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_told_to_the_script_and_spares_the_earlier_save() {
    let script = "local T = { fields = { n = 0 } }
        function T:update() self.n += 1 end
        function T:save() local ok, why = wait(game.save('slot')) print(ok, why) end
        function T:on_signal(name, data) print(name, data.slot) end return T";
    let pack = with_script(script);
    let mut play = pack.play();
    play.ticks(3).eval("world.find('thing'):save()");
    assert_eq!(play.ticks(1).clean().printed(), ["true\tnil"]);
    // A save is written here first, and writing to this device always finds it full.
    std::os::unix::fs::symlink("/dev/full", pack.beside("saves/slot.save.part")).unwrap();
    play.eval("world.find('thing'):save()");
    let printed = play.ticks(1).one_diagnostic(&["cannot save", "No space left"]).printed();
    assert_says(&printed.join("\n"), &["false\tcannot save", "No space left", "save_failed\tslot"]);
    assert_eq!(loaded(&pack, "slot").eval("world.find('thing').n"), "3");
}

#[test]
fn killing_the_process_as_it_saves_never_loses_the_earlier_save() {
    let script =
        "return { start = function(self) self.load = {} for i = 1, 40000 do self.load[i] = math.random() end end,
        update = function() game.save('slot') print('tick', game.tick) end }";
    let pack = with_script(script);
    for round in 0..12 {
        let mut game = Running::start(pack.command("run", &["--headless", "--ticks", "100000"]));
        game.wait_for("tick\t2");
        // Every other round, the kill comes the moment that the new file appears.
        while round % 2 == 0 && !pack.beside("saves/slot.save.part").exists() {}
        std::thread::sleep(std::time::Duration::from_millis(round % 2 * round));
        drop(game);
        assert_eq!(loaded(&pack, "slot").clean().eval("#world.find('thing').load"), "40000");
    }
}

#[test]
fn a_damaged_or_newer_save_is_refused_and_the_game_is_untouched() {
    let pack = busy();
    let mut play = pack.play();
    play.ticks(30).game.save("good").unwrap();
    let (good, hash) = (fs::read(pack.beside("saves/good.save")).unwrap(), play.ticks(10).hash());
    let mut refusal = |bytes: &[u8]| {
        fs::write(pack.beside("saves/bad.save"), bytes).unwrap();
        play.game.load("bad").unwrap_err().message
    };
    for at in (0..40).chain((40..good.len()).step_by(97)) {
        let mut flipped = good.clone();
        flipped[at] ^= 1 << (at % 8);
        for message in [refusal(&good[..at]), refusal(&flipped)] {
            assert!(message.contains("damaged") || message.contains("needs a newer Tallow"), "{message}");
        }
    }
    assert_says(&refusal(&[&good[..8], &[4, 0, 0, 0], &good[12..]].concat()), &["save format 4", "this one reads 3"]);
    assert_says(&play.game.load("missing").unwrap_err().message, &["missing.save"]);
    assert_eq!(play.hash(), hash);

    pack.write("pack.toml", "name = 'another'");
    assert_says(&pack.tallow("run", &["--headless", "--load", "good"]).exits(1).stderr, &["a save of \"game\""]);
}

#[test]
fn a_script_loads_a_slot_and_hears_when_it_cannot() {
    let pack = with_script("return { on_signal = function(_, name, data) print(name, data.slot) end }");
    let mut play = pack.play();
    play.ticks(5).eval("game.save(1)");
    play.ticks(5).eval("game.load(1)");
    assert_eq!(play.tick(), 5);
    play.eval("game.load(2)");
    assert_eq!(play.ticks(1).one_diagnostic(&["2.save"]).printed(), ["load_failed\t2"]);
}

fn add_pets(pack: &Pack, version: &str, script: &str) {
    pack.write("mods/pets/pack.toml", format!("name = 'pets'\nversion = '{version}'"));
    pack.write("mods/pets/components/fur.toml", "fields.length = 1");
    pack.write("mods/pets/scenes/main.toml", "[entities.thing]\nfur = {}\n[entities.cat]\nbehaviours = ['cat']");
    pack.write("mods/pets/scripts/cat.lua", "return { fields = { lives = 9 } }");
    pack.write("mods/pets/scripts/main.lua", script);
}

const PETS: &str = "local Main = { fields = { treats = 0 } }
    function Main:start() print('start') wait(1) print('fed') end
    function Main:update() self.treats += 1 end
    function Main:migrate(from, lost) print('migrate', from, lost[1] and lost[1].name) self.snacks = self.treats end
    return Main";

#[test]
fn a_mod_can_be_added_removed_and_brought_back_between_saves() {
    let pack = with_script("return { fields = { n = 0 }, update = function(self) self.n += 1 end }");
    pack.play().ticks(10).game.save("1").unwrap();

    add_pets(&pack, "1.0", PETS);
    let mut play = loaded(&pack, "1");
    play.ticks(5)
        .eval("world.find('thing').fur.length = 4 world.find('cat').lives = 2 world.find('cat').position = vector.one");
    assert_eq!(play.clean().printed(), ["start"]);
    play.game.save("2").unwrap();

    fs::rename(pack.root().join("mods"), pack.beside("mods")).unwrap();
    let mut play = loaded(&pack, "2");
    assert_eq!(
        play.ticks(100).clean().eval("world.find('thing').n, world.find('thing').fur, world.find('cat')"),
        "115, nil, nil"
    );
    play.game.save("3").unwrap();

    fs::rename(pack.beside("mods"), pack.root().join("mods")).unwrap();
    let mut play = loaded(&pack, "3");
    let kept =
        "game.pack('pets').treats, world.find('thing').fur.length, world.find('cat').lives, world.find('cat').position";
    assert_eq!(play.eval(kept), "5, 4, 2, (1, 1, 1)");
    assert_eq!(play.ticks(1).clean().printed(), ["fed"]);
}

#[test]
fn an_upgraded_pack_migrates_and_is_told_of_the_tasks_it_lost() {
    let pack = with_script("return {}");
    add_pets(&pack, "1.0", PETS);
    pack.play().ticks(10).game.save("1").unwrap();
    add_pets(&pack, "2.0", &PETS.replace("wait(1)", ""));
    let mut play = loaded(&pack, "1");
    assert_eq!(
        play.one_diagnostic(&["warning", "Main:start", "is cancelled"]).printed(),
        ["migrate\t1.0.0\tMain:start"]
    );
    assert_eq!(play.eval("game.pack('pets').snacks"), "10");
    play.game.save("2").unwrap();
    assert_eq!(loaded(&pack, "2").printed(), [""; 0]);
}

#[cfg(unix)]
#[test]
fn a_file_that_is_written_again_keeps_its_permissions() {
    use std::os::unix::fs::PermissionsExt;
    let pack = Pack::new(&[]);
    let (mut play, path) = (pack.play(), pack.beside("saves/slot.save"));
    play.game.save("slot").unwrap();
    fs::set_permissions(&path, fs::Permissions::from_mode(0o600)).unwrap();
    play.ticks(1).game.save("slot").unwrap();
    assert_eq!((fs::metadata(&path).unwrap().permissions().mode() & 0o777, loaded(&pack, "slot").tick()), (0o600, 1));
}

#[test]
fn a_script_that_a_load_starts_cannot_load_again() {
    let pack = Pack::new(&[]);
    pack.play().ticks(5).game.save("auto").unwrap();
    let main = "return { start = function() game.load('auto') end, on_signal = function(_, name) print(name) end }";
    pack.write("scripts/main.lua", main);
    let mut play = pack.play();
    assert_eq!(play.one_diagnostic(&["in the course of a load"]).ticks(1).printed(), ["load_failed"]);
    assert_eq!(play.tick(), 6);
}

#[test]
fn a_save_made_while_a_script_was_broken_waits_for_it_to_be_fixed() {
    let script = "local T = {} function T:start() wait(ticks(5)) print('woke') end return T";
    let pack = with_script(script);
    let mut play = pack.play();
    pack.write("scripts/thing.lua", "broken");
    play.reload().game.save("slot").unwrap();
    let mut play = loaded(&pack, "slot");
    play.ticks(10).one_diagnostic(&["scripts/thing.lua:1"]);
    pack.write("scripts/thing.lua", script);
    assert_eq!(play.reload().ticks(1).clean().printed(), ["woke"]);
}

#[test]
fn saves_go_to_the_users_data_folder() {
    let pack = with_script("return { start = function() game.save('Slot 1') end }");
    let mut command = tallow();
    command.arg("run").arg(pack.root()).args(["--headless", "--ticks", "1"]).env("XDG_DATA_HOME", pack.beside("data"));
    Ran::of(command).exits(0);
    assert!(!cfg!(target_os = "linux") || pack.beside("data/tallow/game/slot 1.save").is_file());
}

/// Never write this save again: it stands for every save that a player has. Its solver state is of another build, so
/// this is also the test of going on from the engine's own terms.
#[test]
fn a_save_of_format_1_opens_whole() {
    let mut options =
        Options { load: Some("kept".to_owned()), saves: Some(in_repository("tests/format1")), ..Options::default() };
    options.layout.game = Some(in_repository("tests/format1"));
    let mut play = Play::open(options);
    assert_eq!(play.tick(), 45);
    let keeper = "local k = world.find('keeper') return k.notes, k.friend.name, k.purse.coins, k.light.range, k.tags";
    assert_eq!(play.eval(keeper), "{ \"begun\", at = (1, 2, 3) }, \"crate\", 7, 9, { \"awake\" }");
    assert!((play.number("world.find('crate').body.velocity.y") + 9.81 * 0.75).abs() < 0.2);
    assert_eq!(
        play.ticks(200).clean().printed(),
        ["timer\t50", "verse 2 of dusk\t60", "verse 3 of dusk\t90", "landed"]
    );
    assert_eq!(play.eval("world.find('keeper').light.brightness"), "5");
    assert!((play.number("world.find('crate').position.y") - 0.5).abs() < 0.02);
}
