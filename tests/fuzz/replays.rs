//! Replays whose records are changed and whose checksums are right. Their hashes are taken out, or most would end at
//! the first tick.

use std::fs;

use tallow::data::{Data, Value};
use tallow::game::{Game, Options};
use tallow::input::{Change, Input};
use tallow::internal::pack::{File, Sources};
use tallow::internal::settings::Settings;
use tallow::system::Tick;

use crate::cases;
use crate::common::Play;
use crate::generate::Random;
use crate::layout::{self, Record};
use crate::mutate::NUMBERS;
use crate::stage::{self, assert_runtime_is_sound};

/// A session with input, a line of the console, an edit and a load.
fn record(folder: &tempfile::TempDir) -> Vec<Record> {
    let path = folder.path().join("first.replay");
    let mut play = Play::open(Options { record: Some(path.clone()), ..stage::options(folder) });
    play.input(Input::press("w")).input(Input::mouse(glam::Vec2::ONE)).game.save("slot").unwrap();
    play.eval("settings.change({ effects = 50 }) game.list_saves()");
    let mut sources = play.game.simulation().loaded().sources.clone();
    for path in ["scripts/actor.lua", "scenes/main.toml"] {
        let edited = [b"\n", &*sources.0[Sources::GAME][path].read().unwrap()].concat();
        sources.put(Sources::GAME, File::new(path, edited));
    }
    play.game.reload(sources, Vec::new());
    play.ticks(2).game.load("slot").unwrap();
    play.ticks(3).clean().game.close();
    let unhashed = |record| if let Record::Tick(tick, _) = record { Record::Tick(tick, None) } else { record };
    layout::read_replay(&fs::read(path).unwrap()).into_iter().map(unhashed).collect()
}

fn mutate_tick(random: &mut Random, tick: &mut Tick) {
    let (pair, level) = (random.vector().truncate(), random.pick(&NUMBERS) as f32);
    let moves = [Change::Movement(pair), Change::Wheel(pair), Change::Pointer(pair), Change::WindowSize(pair)];
    let mut settings = Settings::default().to_value();
    random.mutate_value(&mut settings);
    match random.below(7) {
        0..=2 => tick.input.push(random.pick(&moves)),
        3 => tick.input.push(Change::Action(random.word(), level)),
        4 => tick.settings.push(settings),
        5 => tick.answers.push((random.word(), Value::Entity(random.entity()))),
        _ => _ = tick.failed_saves.insert(random.word(), random.word()),
    }
}

fn mutate_file(random: &mut Random, place: &mut String, file: &mut File) {
    match random.below(6) {
        0 => *place = random.pick(&["standard", "mods/new", ""]).to_owned(),
        1 => {
            file.path =
                random.pick(&["pack.toml", "scripts/actor.luau", "components/İ.toml", "scenes/.toml", ""]).into()
        }
        _ => {
            let text = random.mutate_text(&String::from_utf8_lossy(&file.read().unwrap()), &["[", "\"", "=", " end "]);
            *file = File::new(&file.path, text.into_bytes());
        }
    }
}

fn mutate(random: &mut Random, records: &mut Vec<Record>) -> String {
    let form = random.below(6);
    let is_of_form = |record: &&mut Record| match record {
        Record::Start(_) => form == 0,
        Record::Tick(..) => form == 1 || form == 2,
        Record::Reload(_) => form == 3,
        Record::State(_) => form == 4,
        _ => false,
    };
    match random.choose(records.iter_mut().filter(is_of_form)) {
        Some(Record::Start(start)) if random.one_in(3) => start.scene = Some(random.word()),
        Some(Record::Tick(tick, _)) => {
            mutate_tick(random, tick);
            return format!("{tick:?}");
        }
        Some(Record::Reload(edits)) => {
            let (place, before, after) = random.choose(edits).unwrap();
            let file = random.choose([before, after].into_iter().flatten()).unwrap();
            mutate_file(random, place, file);
            return format!("{place} {}\n{}", file.path, String::from_utf8_lossy(&file.read().unwrap()));
        }
        Some(Record::State(state)) => return crate::saves::mutate(random, state),
        _ if random.one_in(4) => {
            records.insert(1, Record::Pinned(vec![(random.pick(&["game", "standard"]).into(), vec![])]))
        }
        _ => random.disorder(records),
    }
    "the start, or the order".to_owned()
}

#[test]
fn a_changed_replay_is_refused_or_plays_to_an_end() {
    let prepare = || {
        let folder = tempfile::tempdir().unwrap();
        (record(&folder), folder)
    };
    cases::run("replays", 16, &["played"], prepare, |(original, folder), case| {
        let mut records = original.clone();
        // Opening a game costs far more than playing one of these, so each has several changes.
        for _ in 0..6 {
            let what = mutate(&mut case.random, &mut records);
            case.note(what);
        }
        let mut plain = layout::encode(&records);
        if case.random.one_in(6) {
            case.random.mutate_bytes(&mut plain);
        }
        let path = folder.path().join("changed.replay");
        fs::write(&path, [layout::replay_header(), layout::block_of(&plain)].concat()).unwrap();
        let mut game = match Game::open(Options { replay: Some(path), ..stage::options(folder) }) {
            Ok(game) => game,
            Err(diagnostic) => {
                assert!(diagnostic.message.contains(' '), "{diagnostic}");
                return case.count("refused", 1);
            }
        };
        while !game.is_over() {
            game.tick(Input::default());
        }
        assert_runtime_is_sound(&mut game);
        case.count("played", 1);
    });
}
