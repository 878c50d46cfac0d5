//! Grids, scrolling, tabs, drop-downs, and carrying one widget to another.

use glam::Vec2;
use tallow::input::{Change, Input};
use tallow::internal::ui::kept_layout;

use crate::common::{Pack, assert_says};
use crate::ui::driver::{UiDriver, stage};

/// 200 slots of 50 units in 10 columns, of which five rows show, and a button below them.
fn inventory() -> Pack {
    let slot = |n| {
        let widget = "kind = 'button', size = [50, 50], draggable = true, drop_target = true";
        format!("s{n} = {{ parent = 'bag', widget = {{ order = {n}, {widget} }} }}\n")
    };
    stage(&format!(
        "screen.widget = {{ menu = true, flow = 'column' }}
        bag = {{ parent = 'screen', widget = {{ kind = 'scroll', flow = 'grid', gap = 0, size = [530, 250] }} }}
        close = {{ parent = 'screen', widget = {{ order = 1, kind = 'button', size = [0, 100] }} }}
        {}",
        String::from_iter((0..200).map(slot))
    ))
}

#[test]
fn a_grid_scrolls_by_the_wheel_and_its_bar_and_clips_the_pointer() {
    let pack = inventory();
    let mut play = pack.play();
    assert_eq!(play.area("s23").0, Vec2::new(164.0, 100.0));
    assert_eq!(play.click("s63").printed(), ["clicked\tclose\tnil"], "what has scrolled out takes no click");
    assert_says(&play.error_of("test.click(world.find('s63'))"), &["s63", "no widget that shows"]);
    play.point("s0", [0.5, 0.5]).input(Change::Wheel(Vec2::NEG_Y * 2.0).into());
    assert_eq!(play.area("s23").0.y, -20.0);
    assert_eq!(play.click("s63").printed(), ["clicked\ts63\tnil"]);
    play.point("bag", [0.99, 0.5]).input(Input::press("mouse_left")).point("bag", [0.5, 2.0]);
    assert_eq!(play.input(Input::release("mouse_left")).area("s199").0.y, 200.0);
    assert!(play.clean().printed().is_empty());
}

#[test]
fn a_gamepad_goes_through_every_row_and_carries_a_slot() {
    let pack = inventory();
    let mut play = pack.play();
    play.tap(&["pad_right", "pad_a"]).tap(&["pad_down"; 19]);
    assert_eq!(play.area("s191").0.y, 200.0);
    play.game.save("carrying").unwrap();
    assert_eq!(play.tap(&["pad_b", "pad_down", "pad_a"]).printed(), ["clicked\tclose\tnil"]);
    play.game.load("carrying").unwrap();
    assert_eq!(play.tap(&["pad_a", "pad_a", "pad_a"]).clean().printed(), ["dropped\ts191\ts1", "clicked\ts191\tnil"]);
}

#[test]
fn a_test_points_clicks_drags_and_scrolls() {
    let pack = inventory();
    let mut play = pack.play();
    play.eval("test.drag(world.find('s1'), world.find('s12')) test.click(world.find('s3')) test.drag({ 70, 20 }, { 900, 20 })");
    assert_eq!(play.ticks(1).printed(), ["dropped\ts12\ts1", "clicked\ts3\tnil"]);
    play.eval("test.point({ 10, 20 }) test.mouse({ 100, 50 }) test.scroll(-1)");
    assert_eq!(play.ticks(1).vector("input.pointer").truncate(), Vec2::new(110.0, 70.0));
    assert_eq!(play.clean().area("s0").0.y, -60.0);
}

#[test]
fn a_long_text_wraps_and_scrolls_by_keys() {
    let pack = stage(&format!(
        "credits.widget = {{ menu = true, kind = 'scroll', size = [300, 100] }}
        words = {{ parent = 'credits', widget.text = '{}' }}",
        "many words ".repeat(60)
    ));
    let mut play = pack.play();
    let (position, size) = play.tap(&["down", "down"]).area("words");
    assert_eq!((position.y, size.x), (-120.0, 272.0));
}

#[test]
fn tabs_show_one_page_and_a_drop_down_opens_over_it() {
    let pack = stage(
        "tabs.widget = { menu = true, kind = 'tabs', items = [{ text = 'A' }, { text = 'B' }] }
        first = { parent = 'tabs', widget = { order = 1, kind = 'button' } }
        second = { parent = 'tabs', widget = { order = 2, flow = 'column' } }
        pick = { parent = 'second', widget = { kind = 'dropdown', items = [{ text = 'x' }, { text = 'y' }, { text = 'z' }] } }
        below = { parent = 'second', widget = { order = 1, kind = 'button', size = [0, 200] } }",
    );
    let mut play = pack.play();
    assert_eq!(play.eval("ui.area(world.find('pick'))"), "nil");
    assert_eq!(play.tap(&["down", "right_bumper", "down"]).printed(), ["changed\ttabs\t2"]);
    assert_eq!(
        play.tap(&["enter", "down", "down", "escape", "enter", "down", "enter"]).printed(),
        ["changed\tpick\t2"]
    );
    assert_eq!(play.click("pick").point("below", [0.5, 0.55]).tap(&["mouse_left"]).printed(), ["changed\tpick\t3"]);
    assert_eq!(
        play.point("tabs", [0.2, 0.02]).tap(&["mouse_left"]).click("first").clean().printed(),
        ["changed\ttabs\t1", "clicked\tfirst\tnil"]
    );
}

#[test]
fn the_layout_follows_each_kind_of_change_at_once() {
    let pack = stage(
        "row.widget = { flow = 'row', gap = 0 }
        a = { parent = 'row', widget = { order = 1, size = [10, 10] } }
        b = { parent = 'row', widget = { order = 3, size = [10, 10] } }
        c.widget = { order = 2, size = [5, 5] }",
    );
    let mut play = pack.play();
    for (change, x) in [
        ("world.find('a').widget.size = { 20, 10 }", 20.0),
        ("world.find('c').parent = world.find('row')", 25.0),
        ("world.find('a'):despawn()", 5.0),
        ("world.spawn({ parent = world.find('row'), widget = { size = { 7, 7 } } })", 12.0),
    ] {
        let read = "ui.area(world.find('b')).position.x";
        assert_eq!(play.number(&format!("(function() local _ = {read} {change} return {read} end)()")), x, "{change}");
        assert_eq!(play.ticks(1).number(read), x, "{change}");
    }
    pack.edit("scenes/main.toml", "gap = 0", "gap = 1");
    assert_eq!(play.reload().clean().area("b").0.x, 14.0);
}

#[test]
fn a_widget_follows_its_entity() {
    let pack = stage(
        "eye = { position = [0, 0, 10], camera = {} }
        orc.position = [2, 0, 0]
        tag = { parent = 'orc', position = [0, 1, 0], widget = { follow = true, anchor = 'bottom', size = [40, 10] } }",
    );
    let mut play = pack.play();
    for x in [2, -3] {
        play.eval(&format!("world.find('orc').position = vector.create({x}, 0, 0)"));
        let shown = play.ticks(1).vector(&format!("world.find('eye'):to_screen(vector.create({x}, 1, 0))")).truncate();
        assert!(play.area("tag").0.distance(shown - Vec2::new(20.0, 10.0)) < 0.01);
    }
    play.eval("world.find('orc').position = vector.create(0, 0, 20)");
    assert!(play.ticks(1).clean().area("tag").0.x < -1000.0, "it is behind the camera");
}

#[test]
fn setting_a_key_to_the_value_that_it_has_lays_nothing_out() {
    let pack = stage("label.widget = { text = 'Gold', opacity = 0.35 }");
    let mut play = pack.play();
    for (change, is_kept) in [("text = 'Gold'", true), ("opacity = 0.35", true), ("text = 'Iron'", false)] {
        let before = kept_layout(&play.ticks(1).game.state());
        play.eval(&format!("world.find('label').widget.{change}"));
        assert_eq!(std::rc::Rc::ptr_eq(&before, &kept_layout(&play.ticks(1).game.state())), is_kept, "{change}");
    }
}
