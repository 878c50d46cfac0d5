//! Errors of the kinds that the targets look for, each as the smallest case that shows it.

use std::fs;

use tallow::data::Value;
use tallow::game::Options;

use crate::common::{Play, assert_says};
use crate::graph::{Graph, Item, Node};
use crate::layout::{self, Record, State};
use crate::stage::{self, Stage};

/// Gives the first table that has `key` another value for it, made from that table's own place.
fn set_in_lua(state: &mut State, key: &str, value: impl Fn(&mut Graph, u32) -> Item) {
    let mut graph = Graph::read(&state.lua);
    let table = graph.with_key(key);
    let entry = (graph.text(key), value(&mut graph, table));
    graph.table(table).others.push(entry);
    state.lua = graph.write();
}

#[test]
fn a_save_with_a_wrong_type_in_the_schedulers_state_is_refused() {
    let mut stage = Stage::new();
    let hash = stage.play.hash();
    for key in
        ["groups", "members", "starting", "signals", "remains", "tasks", "handle", "frame", "waiters", "defaults"]
    {
        let refusal =
            stage.load_changed(|state| set_in_lua(state, key, |graph, _| graph.text("wrong"))).expect_err(key);
        assert_says(&refusal, &["it is damaged in its scripts'"]);
    }
    assert_eq!(stage.play.clean().hash(), hash);
}

#[test]
fn a_save_whose_tasks_wait_in_a_ring_or_for_strangers_is_refused() {
    let mut stage = Stage::new();
    for key in ["awaited", "waiters"] {
        let refusal = stage.load_changed(|state| set_in_lua(state, key, |_, own| Item::Node(own))).expect_err(key);
        assert_says(&refusal, &["it is damaged in its scripts' tasks"]);
    }
}

#[test]
fn a_changed_solver_is_not_read_and_the_bodies_are_made_afresh() {
    let mut stage = Stage::new();
    let expected = stage.play.ticks(5).vector("world.find('lid').position");
    for at in (0..stage.read("start").len()).step_by(4001) {
        stage.load_changed(|state| state.solver().iter_mut().skip(at).take(2000).for_each(|byte| *byte ^= 1)).unwrap();
        assert!(stage.play.ticks(5).clean().vector("world.find('lid').position").distance(expected) < 0.01);
    }
}

#[test]
fn a_body_that_is_moved_in_a_save_is_not_put_back_by_the_solver() {
    let mut stage = Stage::new();
    let far = Value::Vector(glam::Vec3::new(5.0, 0.5, 5.0));
    let moved = |state: &mut State| {
        state.components.remove("joint");
        state.entities.iter_mut().find(|row| row.name == "lid").unwrap().transform[0] = far;
    };
    stage.load_changed(moved).unwrap();
    assert!((stage.play.ticks(5).clean().number("world.find('lid').position.z") - 5.0).abs() < 0.01);
}

#[test]
fn a_save_whose_clock_would_overflow_is_refused() {
    let mut stage = Stage::new();
    assert_says(&stage.load_changed(|state| state.tick = u64::MAX).unwrap_err(), &["count of ticks"]);
    assert_says(&stage.load_changed(|state| state.pause = (true, u64::MAX)).unwrap_err(), &["count of ticks"]);
}

#[test]
fn a_save_cannot_hand_a_script_the_schedulers_tables_or_a_name_that_it_lacks() {
    let mut stage = Stage::new();
    let refusal =
        stage.load_changed(|state| set_in_lua(state, "bytes", |graph, _| Item::Node(graph.with_key("handle"))));
    assert_says(&refusal.unwrap_err(), &["it is damaged in its scripts' state"]);
    for name in ["getfenv", "os.execute", "native.set", "(globals).__index"] {
        let builtin = |graph: &mut Graph, _| {
            graph.nodes.push(Node::Builtin(name.to_owned()));
            Item::Node(graph.nodes.len() as u32 - 1)
        };
        assert_says(
            &stage.load_changed(|state| set_in_lua(state, "bytes", builtin)).unwrap_err(),
            &["a name of the engine's"],
        );
    }
}

#[test]
fn code_that_a_save_brings_is_text_and_stays_within_the_budget() {
    let mut stage = Stage::new();
    let mut with_code = |chunk: &str, old: &str, new: &str| {
        stage.load_changed(|state| {
            let mut graph = Graph::read(&state.lua);
            let source = graph.sources.iter_mut().find(|source| source.key.ends_with(":actor")).unwrap();
            (source.key, source.chunk, source.text) = (":".to_owned(), chunk.to_owned(), source.text.replace(old, new));
            state.lua = graph.write();
        })
    };
    assert_says(&with_code("forged:a", "--!strict", "\u{6}\u{3}").unwrap_err(), &["a function's text"]);
    assert_says(&with_code("<engine>core", "", "").unwrap_err(), &["a function's text"]);
    with_code("forged:a", "self:move_and_slide(goal)", "while goal do end").unwrap();
    stage.play.ticks(2).one_diagnostic(&["script budget"]);
}

#[test]
fn a_task_outlives_another_compiler_and_a_coroutine_says_that_it_has_not() {
    let mut stage = Stage::new();
    let recompiled = |state: &mut State| {
        let mut graph = Graph::read(&state.lua);
        graph.sources.iter_mut().flat_map(|it| it.functions.values_mut()).for_each(|function| function.0 ^= 1);
        state.lua = graph.write();
    };
    stage.load_changed(recompiled).unwrap();
    stage.play.one_diagnostic(&["warning", "a coroutine has ended", "another"]);
    assert_eq!(
        stage
            .play
            .ticks(40)
            .eval("world.query('actor')[1].notes.task.done, world.query('actor')[1].notes.task.cancelled"),
        "true, nil"
    );
}

#[test]
fn a_changed_save_of_format_1_is_refused_or_plays_on() {
    let (folder, kept) = (tempfile::tempdir().unwrap(), crate::common::in_repository("tests/format1"));
    let (game, original) = layout::read_save_of_format_1(&fs::read(kept.join("kept.save")).unwrap());
    let mut options = stage::options(&folder);
    options.layout.game = Some(kept);
    let (mut play, mut loaded) = (Play::open(options), 0);
    for seed in 0..300 {
        let (mut state, mut random) = (original.clone(), crate::generate::Random(seed));
        state.lua[random.below(original.lua.len())] = random.below(12) as u8;
        fs::write(folder.path().join("given.save"), layout::save_of(&layout::encode(&(&game, state)))).unwrap();
        loaded += usize::from(play.game.load("given").is_ok());
        stage::assert_runtime_is_sound(&mut play.ticks(20).game);
    }
    assert!((10..290).contains(&loaded), "{loaded} were loaded");
}

#[test]
fn a_replay_unpacks_to_a_gigabyte_at_most() {
    let folder = tempfile::tempdir().unwrap();
    let block = |records: &[Record], padding| layout::block_of(&[layout::encode(&records), vec![0; padding]].concat());
    let (start, end) = (block(&[Record::Start(Default::default())], 0), block(&[Record::End], 0));
    let path = folder.path().join("long.replay");
    fs::write(&path, [layout::replay_header(), start, block(&[], 16 << 20).repeat(64), end].concat()).unwrap();
    Play::open(Options { replay: Some(path), ..stage::options(&folder) })
        .ticks(1)
        .one_diagnostic(&["damaged or cut short"]);
}

#[test]
fn no_way_of_setting_a_component_nests_it_deeper_than_a_save_can_hold() {
    let mut stage = Stage::new();
    for growth in [
        "bag.things[string.rep('a.', 200000)] = 1",
        "local inner = bag.things for _ = 1, 200 do inner.a = { b = 1 } inner = inner.a end",
        "for _ = 1, 200 do bag.things = { a = bag.things } end",
        "for _ = 1, 200 do bag = world.spawn({ bag = { things = { a = bag.things } } }).bag end",
    ] {
        let refusal = stage.play.error_of(&format!("local bag = world.spawn('crate').bag {growth}"));
        assert_says(&refusal, &["tables nest at most 64 deep"]);
        stage.assert_saves_and_loads();
    }
}

#[test]
fn a_long_key_does_not_crowd_out_the_cause() {
    let refusal = Stage::new().play.error_of("world.find('neon').light = { [string.rep('x', 5000)] = 1 }");
    assert_says(&refusal, &["light.xxx", "unknown key", "allowed: kind"]);
}
