//! What `--record` does to a file that is in its way.

use std::fs;

use crate::common::{Pack, Ran, assert_says};

fn record(pack: &Pack, more: &[&str]) -> Ran {
    pack.tallow("run", &[&["--headless", "--record", "r.replay"], more].concat())
}

#[test]
fn a_file_that_is_no_replay_is_left_alone() {
    let pack = Pack::new(&[]);
    fs::write(pack.beside("r.replay"), "precious").unwrap();
    assert_says(&record(&pack, &["--ticks", "2"]).exits(1).stderr, &["not a replay"]);
    assert_eq!(fs::read(pack.beside("r.replay")).unwrap(), b"precious");
}

#[test]
fn only_a_run_that_works_replaces_a_recording() {
    let pack = Pack::new(&[("tests/it.lua", "return { fails = function() error('no') end }")]);
    record(&pack, &["--ticks", "100"]).exits(0);
    let good = fs::read(pack.beside("r.replay")).unwrap();
    fs::write(pack.beside("cut.replay"), &good[..good.len() - 1]).unwrap();
    record(&pack, &["--ticks", "2", "--load", "missing"]).exits(1);
    record(&pack, &["--ticks", "2", "--scene", "missing"]).exits(1);
    record(&pack, &["--replay", "cut.replay"]).exits(1);
    pack.tallow("test", &["--record", "r.replay"]).exits(1);
    // There is no display to open a window on.
    pack.tallow("run", &["--record", "r.replay"]).exits(1);
    assert!(fs::read(pack.beside("r.replay")).unwrap() == good);

    record(&pack, &["--ticks", "7"]).exits(0);
    assert_says(&pack.tallow("run", &["--headless", "--replay", "r.replay"]).exits(0).stderr, &["ends at tick 7"]);
    let mut files = fs::read_dir(pack.beside("")).unwrap().flatten();
    assert!(!files.any(|file| file.file_name().to_string_lossy().ends_with(".part")));
}
