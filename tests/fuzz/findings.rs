//! Faults of the kinds that the targets look for, each as the smallest case that shows it.

use std::fs;

use tallow::data::Value;
use tallow::game::Options;

use crate::common::{Play, assert_says};
use crate::graph::{Graph, Item};
use crate::layout::{self, Record, State};
use crate::stage::{self, Stage};

/// Gives the first table that has `key` another value for it, made from that table's own place.
fn set_in_lua(state: &mut State, key: &str, value: impl Fn(usize) -> Item) {
    let mut graph = Graph::read(&state.lua);
    let table = graph.with_key(key);
    graph.tables[table].entries.push((Item::text(key), value(table)));
    state.lua = graph.write();
}

#[test]
fn a_save_with_a_wrong_type_in_the_schedulers_state_is_refused() {
    let mut stage = Stage::new();
    let hash = stage.play.hash();
    for key in
        ["groups", "members", "starting", "signals", "remains", "tasks", "handle", "frame", "waiters", "defaults"]
    {
        let refusal = stage.load_changed(|state| set_in_lua(state, key, |_| Item::text("wrong"))).expect_err(key);
        assert_says(&refusal, &["it is damaged in its scripts'"]);
    }
    assert_eq!(stage.play.clean().hash(), hash);
}

#[test]
fn a_save_whose_tasks_wait_in_a_ring_or_for_strangers_is_refused() {
    let mut stage = Stage::new();
    for key in ["awaited", "waiters"] {
        let refusal = stage.load_changed(|state| set_in_lua(state, key, Item::Table)).expect_err(key);
        assert_says(&refusal, &["it is damaged in its scripts' tasks"]);
    }
}

#[test]
fn a_changed_solver_is_not_read_and_the_bodies_are_made_afresh() {
    let mut stage = Stage::new();
    let expected = stage.play.ticks(5).vector("world.find('lid').position");
    for at in (0..stage.read("start").len()).step_by(4001) {
        stage.load_changed(|state| state.solver.1.iter_mut().skip(at).take(2000).for_each(|byte| *byte ^= 1)).unwrap();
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
fn lists_in_a_save_get_no_more_room_than_its_bytes_could_fill() {
    let mut stage = Stage::new();
    let claim = |state: &mut State| {
        let mut graph = Graph::read(&state.lua);
        let (notes, first) = (graph.with_key("bytes"), graph.tables.len());
        for index in first..first + 2000 {
            graph.tables.push_mut(Default::default()).length = 1 << 24;
            graph.tables[notes].entries.push((Item::number(index as f64), Item::Table(index)));
        }
        state.lua = graph.write();
    };
    let before = stage.play.game.simulation().script_bytes();
    stage.load_changed(claim).unwrap();
    assert!(stage.play.game.simulation().script_bytes() < before + (8 << 20));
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
        .one_problem(&["damaged or cut short"]);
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
