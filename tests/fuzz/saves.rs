//! Saves that are changed in one part and have the right checksum, so that the whole of a load is reached.

use tallow::data::Value;

use crate::cases::{self, Case};
use crate::generate::Random;
use crate::graph::Graph;
use crate::layout::{self, Blueprint, Column, State};
use crate::mutate::COUNTS;
use crate::stage::{Stage, assert_runtime_is_sound};

fn mutate_column(random: &mut Random, column: &mut Column) -> String {
    let at = random.below(column.len().max(1));
    match random.below(8) {
        0 => random.disorder(column),
        _ if column.is_empty() => {}
        1 => column[at].0 = random.entity(),
        _ => return random.mutate_value(&mut column[at].1),
    }
    ": its owners".to_owned()
}

fn mutate_entities(random: &mut Random, state: &mut State) -> String {
    let at = random.below(state.entities.len());
    let row = &mut state.entities[at];
    match random.below(6) {
        0 => row.entity = random.entity(),
        1 => row.parent = Some(random.entity()),
        2 => (row.name, row.tags) = (random.word(), vec![random.word(), random.word()]),
        3 => (row.persistent, row.scripted) = (random.one_in(2), random.one_in(2)),
        4 => random.disorder(&mut state.entities),
        _ => return format!("transform of {}{}", row.entity, random.mutate_value(&mut row.transform[at % 3])),
    }
    format!("row {at}")
}

fn mutate_blueprint(random: &mut Random, Blueprint { parts, links }: &mut Blueprint) -> String {
    match random.below(6) {
        0 => random.disorder(parts),
        1 => random.disorder(links),
        2 => random.choose(parts).into_iter().for_each(|(key, _)| *key = random.word()),
        _ => {
            let value = random.choose(parts.iter_mut().flat_map(|(_, values)| values.values_mut()));
            return value.map_or(String::new(), |value| random.mutate_value(value));
        }
    }
    ": its parts".to_owned()
}

fn mutate_copies(random: &mut Random, state: &mut State) {
    let (entity, word, form) = (random.entity(), random.word(), random.below(5));
    let Some(copy) = random.choose(state.copies.values_mut()) else { return };
    let key = copy.members.keys().nth(random.below(copy.members.len() + 1)).unwrap_or(&word).clone();
    match form {
        0 => copy.source = word,
        1 => _ = copy.members.remove(&key),
        2 => _ = copy.members.insert(key, entity),
        3 => _ = copy.shelved.insert(key, [Value::Nil, Value::table([(&*word, Value::Entity(entity))])]),
        _ => _ = state.persistent_members.entry("scenes/main".to_owned()).or_default().insert(key, entity),
    }
}

/// Returns what it changed.
pub fn mutate(random: &mut Random, state: &mut State) -> String {
    let form = random.below(24);
    match form {
        0..=5 => {
            let at = random.below(state.components.len());
            let (name, column) = state.components.iter_mut().nth(at).unwrap();
            return format!("{name}{}", mutate_column(random, column));
        }
        6..=13 => {
            let mut graph = Graph::read(&state.lua);
            let what = graph.mutate(random);
            state.lua = graph.write();
            return format!("Lua: {what}");
        }
        14 | 15 => return mutate_entities(random, state),
        16 => {
            let (declaration, column) = random.choose(state.declared.values_mut()).unwrap();
            let what = if random.one_in(2) { random.mutate_value(declaration) } else { mutate_column(random, column) };
            return format!("a game's component{what}");
        }
        17 => {
            let blueprint = random.choose(state.baselines.values_mut()).unwrap();
            return format!("a blueprint{}", mutate_blueprint(random, blueprint));
        }
        18 => return format!("controls{}", random.mutate_value(state.system("input"))),
        19 => return format!("physics{}", random.mutate_value(state.system("physics"))),
        20 => mutate_copies(random, state),
        21 => *random.choose([&mut state.tick, &mut state.pause.1, &mut state.spawned]).unwrap() = random.pick(&COUNTS),
        22 => random.mutate_bytes(state.solver()),
        _ if random.one_in(2) => state.scene = Some(random.entity()).filter(|_| random.one_in(2)),
        _ => state.next_scene = Some(random.word()),
    }
    ["the copies", "a counter", "the solver", "the scene"][form - 20].to_owned()
}

fn mutated_file(game: &str, original: &State, case: &mut Case) -> Vec<u8> {
    let mut state = original.clone();
    // As if the files had been edited since, which makes the load compare them with the saved blueprints and waits.
    state.fingerprint ^= case.random.below(2) as u64;
    for _ in 0..=case.random.below(2) {
        let what = mutate(&mut case.random, &mut state);
        case.note(what);
    }
    if case.random.one_in(12) {
        case.note("the bytes of Lua");
        case.random.mutate_bytes(&mut state.lua);
    }
    let mut plain = layout::encode(&(game, state));
    if case.random.one_in(12) {
        case.note("any bytes");
        case.random.mutate_bytes(&mut plain);
    }
    layout::save_of(&plain)
}

#[test]
fn the_layout_written_out_here_is_the_engines() {
    let mut stage = Stage::new();
    let (file, hash) = (stage.read("start"), stage.play.hash());
    assert!(layout::save_of(&layout::encode(&layout::read_save(&file))) == file);
    stage.load_changed(|state| state.lua = Graph::read(&state.lua).write()).unwrap();
    assert_eq!(stage.play.hash(), hash);
}

#[test]
fn a_changed_save_is_refused_or_plays_on() {
    let prepare = || {
        let stage = Stage::new();
        (layout::read_save(&stage.read("start")), stage)
    };
    cases::run("saves", 150, &["loaded", "refused"], prepare, |((game, state), stage), case| {
        let (file, hash) = (mutated_file(game, state, case), stage.play.hash());
        if let Err(message) = stage.load(&file) {
            assert!(message.starts_with("cannot load") && !message.contains("<engine>"), "{message}");
            assert_eq!(stage.play.hash(), hash, "a refused load changed the game");
            return case.count("refused", 1);
        }
        case.count("loaded", 1);
        assert_runtime_is_sound(&mut stage.play.ticks(4).game);
        if case.random.one_in(2) {
            _ = stage.play.game.evaluate("world.load_scene('main')");
        }
        stage.assert_saves_and_loads();
        stage.play.game.load("start").unwrap();
    });
}
