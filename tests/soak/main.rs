//! An hour of game time with a thousand edits to the files on disk, a third of them broken. After each edit the game
//! must be exactly where it should be, and late in the hour it must hold no more memory than it did early on.
//! `cargo test --test soak -- --nocapture` prints the figures.

#[path = "../common/mod.rs"]
mod common;
#[path = "../common/heap.rs"]
mod heap;

mod files;
mod memory;
mod outskirts;
mod session;

use files::Subject;
use memory::Sample;
use session::Session;

const EDITS: usize = 1000;
const TICKS_AN_EDIT: u64 = 216;
/// The history is full long before this, and every kind of edit has been seen.
const EARLY: std::ops::Range<usize> = 160..349;
const LATE: std::ops::Range<usize> = 790..979;

/// What edit number `edit` changes, and whether it breaks it. Most files stay broken while others are edited. The
/// round repeats, so that [`EARLY`] and [`LATE`] are alike.
fn plan(edit: usize) -> (Subject, bool) {
    let nth = |index: usize| Subject::ALL[index % Subject::ALL.len()];
    let round = edit / 3;
    match edit % 3 {
        0 => (nth(round), true),
        // A scene that does not load is not built again from the prefabs and mods in it.
        1 if matches!(nth(round), Subject::Scene | Subject::Prefab) => (nth(round), false),
        1 => (nth(round + 3), false),
        _ => (nth(round + 7), false),
    }
}

#[test]
fn an_hour_of_edits_loses_no_state_and_holds_no_more_memory() {
    let (mut session, mut samples) = (Session::new(), Vec::with_capacity(EDITS));
    for edit in 0..EDITS {
        let (subject, breaks) = plan(edit);
        session.edit(subject, breaks);
        session.ticks(2);
        session.assert_edits_show(&format!("edit {edit}, of {subject:?}"));
        if edit % 63 == 20 {
            session.rewind_and_return();
        }
        session.visit(10);
        session.ticks(TICKS_AN_EDIT - 12);
        session.assert_state(&format!("edit {edit}, of {subject:?}"));
        samples.push(Sample::take(&session, edit));
    }
    assert_eq!(session.play.tick(), 60 * 60 * 60);
    assert_eq!(session.play.eval("world.find('sentry').vigil"), "\"kept since dusk\"");
    memory::assert_flat(&samples[EARLY], &samples[LATE]);
}
