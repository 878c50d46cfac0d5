//! Which wait a parked task goes on from after an edit.

use tallow::internal::rewrite::{Wait, match_contexts};

use crate::lua::generate::Random;
use crate::lua::waits;

fn match_waits(old: &[Wait], new: &[Wait]) -> Vec<Option<usize>> {
    let [old, new] = [old, new].map(|waits| Vec::from_iter(waits.iter().map(|wait| &wait.context)));
    match_contexts(&old, &new)
}

/// `expected` has a digit for each old wait, or `-` where it has no match.
#[track_caller]
fn assert_matches(old: &str, new: &str, expected: &str) {
    let digit = |found: Option<usize>| found.map_or("-".to_owned(), |index| index.to_string());
    assert_eq!(match_waits(&waits(old), &waits(new)).into_iter().map(digit).collect::<String>(), expected);
}

fn cutscene(lines: &str) -> String {
    lines.split(',').map(|line| format!("say('{line}') wait(1)\n")).collect()
}

#[track_caller]
fn assert_cutscene(old: &str, new: &str, expected: &str) {
    assert_matches(&cutscene(old), &cutscene(new), expected);
}

#[test]
fn formatting_is_not_an_edit() {
    assert_matches("wait(1) wait(1) say('a') wait(1)", "-- Slowly.\nwait( 1 );\nwait(1)\nsay \"a\"\nwait(1)", "012");
}

#[test]
fn identical_waits_are_told_apart_by_their_neighbours() {
    assert_cutscene("a,b,c", "x,a,b,c", "123");
    assert_cutscene("a,b,c", "a,b,x,c", "013");
    assert_cutscene("a,b,c", "a,b,c,x", "012");
    assert_cutscene("a,b,c", "a,c", "0-1");
    assert_cutscene("a,b,c", "b,c", "-01");
    assert_cutscene("a,b,c,d", "a,c,d,z", "0-12");
    assert_cutscene("a,b,a,b", "x,a,b,a,b", "1234");
}

#[test]
fn a_wait_inserted_just_above_is_not_taken_for_the_old_one() {
    assert_matches("go() wait(2) stop()", "go() wait(1) wait(2) stop()", "1");
    assert_matches("wait(2) stop()", "wait(2) go() wait(2) stop()", "1");
    assert_matches("print('in') wait(2) print('out')", "wait(2) print('in') wait(2) print('out')", "1");
    assert_matches("go() wait(2) stop()", "go() wait(2) wait(1) stop()", "0");
}

#[test]
fn edited_texts_and_arguments_still_match() {
    assert_cutscene("a,b,c,d", "a,b,x,y", "0123");
    assert_cutscene("a,b,c", "x,y,z", "012");
    assert_cutscene("Hello there,Who goes,Come in", "New line,Hello you there,Who goes now,Do come in", "123");
    assert_matches("say('a') wait(1) say('b')", "say('x') wait(2.5) say('y')", "0");
    assert_matches("a() wait(1) b() wait(2) c()", "a() wait(2) b() wait(1) c()", "01");
    assert_matches("wait(1)", "wait(2)", "0");
    assert_matches("while true do left() wait() end", "while true do right(2) wait(0.1) end", "0");
    assert_matches(&cutscene("a,b,c"), &cutscene("x,y,z").replace('1', "2"), "012");
}

#[test]
fn enclosing_blocks_count() {
    let both = "if open then wait(1) else wait(1) end";
    assert_matches(both, "if locked then wait(1) elseif open then wait(1) else wait(1) end", "12");
    assert_matches("a() wait(1) b() wait(1)", "a() if slow then wait(1) end b() wait(1)", "01");
}

#[test]
fn a_wait_that_is_gone_or_ambiguous_has_no_match() {
    assert_matches("open() wait(1) close()", "explode() wait('boom') sweep()", "-");
    assert_matches("a() wait(1) b() wait(1) c()", "a() b() wait(1) c()", "-0");
    assert_matches("a() wait() wait() wait() b()", "a() wait() wait() wait() wait() b()", "0-3");
    assert_cutscene("a,b,c,d", "v,w,x,y,z", "---4");
    assert_eq!(match_waits(&waits("wait()"), &[]), [None]);
    assert_eq!(match_waits(&[], &waits("wait()")), []);
}

#[test]
fn a_line_that_survives_random_edits_keeps_its_wait() {
    for seed in 0..200 {
        let mut random = Random(seed);
        let old: Vec<_> = (0..2 + random.below(10)).map(|line| format!("old{line}")).collect();
        let mut new = old.clone();
        for edit in 0..1 + random.below(4) {
            let at = random.below(new.len());
            match random.below(3) {
                0 => new[at] = format!("new{edit}"),
                1 if new.len() > 1 => drop(new.remove(at)),
                _ => new.insert(at, format!("new{edit}")),
            }
        }
        let found = match_waits(&waits(&cutscene(&old.join(","))), &waits(&cutscene(&new.join(","))));
        assert!(found.iter().flatten().is_sorted_by(|a, b| a < b), "{old:?} {new:?} {found:?}");
        for (line, index) in old.iter().zip(&found) {
            let survivor = new.iter().position(|other| other == line);
            assert!(survivor.is_none() || survivor == *index, "{old:?} {new:?} {found:?}");
        }
    }
}
