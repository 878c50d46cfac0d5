//! Selecting several entities, and working on all of them at once.

use glam::Vec2;

use crate::common::Pack;
use crate::editor::driver::{EYE, EditorDriver, MAIN, changes, on_screen};

fn row_of_boxes() -> String {
    let entity =
        |(name, x): (&str, i32)| format!("\n[entities.{name}] # {name}\nposition = [{x}, 0, 0]\nmesh = {{}}\n");
    let wall = "\n[entities.wall]\nposition = [0, 0, -2]\nmesh.size = [40, 40, 1]\n";
    EYE.to_owned() + &String::from_iter([("a", -6), ("b", -3), ("c", 3), ("d", 6)].map(entity)) + wall
}

/// The names of what some work selects, found by deleting it.
fn selected(work: impl FnOnce(&mut EditorDriver)) -> Vec<String> {
    let changed = changes(&row_of_boxes(), |driver| {
        work(driver.face_the_front());
        driver.press("delete");
    });
    changed.iter().filter_map(|line| Some(line.strip_prefix("-[entities.")?.split(']').next()?.to_owned())).collect()
}

#[test]
fn in_the_tree_ctrl_adds_or_takes_one_and_shift_adds_a_range() {
    assert_eq!(selected(|driver| _ = driver.select_all(&["a", "b", "d", "b"])), ["a", "d"]);
    assert_eq!(selected(|driver| _ = driver.select("d").holding("shift", |it| _ = it.select("b"))), ["b", "c", "d"]);
    assert_eq!(selected(|driver| _ = driver.press("ctrl+a")).len(), 6);
}

#[test]
fn a_box_selects_what_is_in_it_and_not_the_wall_behind() {
    let draw =
        |driver: &mut EditorDriver, from: f32, to: f32| _ = driver.drag(on_screen(from, 3.0), on_screen(to, -3.0));
    assert_eq!(selected(|driver| _ = driver.holding("ctrl", |it| draw(it, -7.0, -2.0))), ["a", "b"]);
    assert_eq!(selected(|driver| draw(driver.select("a").press("q"), 7.0, 2.0)), ["c", "d"]);
    let adding =
        |driver: &mut EditorDriver| _ = driver.select("a").press("q").holding("shift", |it| draw(it, 5.0, 7.0));
    assert_eq!(selected(adding), ["a", "d"]);
}

#[test]
fn shift_and_a_click_in_the_view_adds_or_takes_one() {
    let work = |driver: &mut EditorDriver| {
        driver.press("q").click_at(on_screen(-6.0, 0.0));
        driver.holding("shift", |it| [3.0, 6.0, 3.0].into_iter().for_each(|x| _ = it.click_at(on_screen(x, 0.0))));
    };
    assert_eq!(selected(work), ["a", "d"]);
}

#[test]
fn one_gizmo_moves_them_all_in_one_step() {
    let drag = |driver: &mut EditorDriver| {
        let handle = driver.face_the_front().select_all(&["a", "c"]).find("Y");
        driver.drag(handle, handle - Vec2::Y * 72.0);
    };
    let lines = ["-position = [-6, 0, 0]", "+position = [-6, 2, 0]", "-position = [3, 0, 0]", "+position = [3, 2, 0]"];
    assert_eq!(changes(&row_of_boxes(), drag), lines);
    let undone = changes(&row_of_boxes(), |driver| {
        drag(driver);
        driver.press("ctrl+z");
    });
    assert!(undone.is_empty(), "{undone:?}");
}

#[test]
fn an_edit_in_the_inspector_changes_that_key_in_all_of_them() {
    let scene = "[entities.a]\nlight.range = 3\n\n[entities.b]\nlight = { range = 5 }\nmesh = {}\n";
    let changed = changes(scene, |driver| {
        assert!(!driver.select_all(&["a", "b"]).shows("cast shadows"), "only one has a mesh");
        driver.set("brightness", "4");
    });
    assert_eq!(changed, ["+light.brightness = 4", "-light = { range = 5 }", "+light = { range = 5, brightness = 4 }"]);
}

#[test]
fn they_are_duplicated_and_dragged_to_a_parent_together() {
    let changed = changes(&row_of_boxes(), |driver| {
        driver.select_all(&["a", "b"]).press("ctrl+d");
        driver.drag(driver.row("a_2"), driver.row("d"));
    });
    let added = |line: &str| changed.iter().filter(|it| it.strip_prefix('+') == Some(line)).count();
    assert_eq!(["parent = \"d\"", "position = [-12, 0, 0]", "position = [-9, 0, 0]"].map(added), [2, 1, 1]);
    assert!(changed.iter().all(|line| line.starts_with('+')), "{changed:?}");
}

#[test]
fn a_double_click_on_a_row_frames_it_and_two_quick_clicks_on_different_rows_do_not() {
    let pack = Pack::new(&[(MAIN, &row_of_boxes())]);
    let mut driver = EditorDriver::on(&pack);
    let (handle, row) = (driver.select("d").find("X"), driver.row("d"));
    driver.select("a").point(row).button(true).button(false);
    assert_eq!(driver.find("X"), handle);
    driver.select("d").button(true).button(false);
    assert!(driver.wait(0.0).find("X").x < handle.x - 100.0);
}
