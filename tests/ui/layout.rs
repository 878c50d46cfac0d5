use glam::vec2;
use tallow::input::Change;

use crate::common::{Pack, Play, assert_says};
use crate::ui::driver::UiDriver;

fn play(scene: &str) -> Play {
    Pack::new(&[("scenes/main.toml", scene)]).play()
}

#[test]
fn anchors_follow_the_window_and_lengths_its_scale() {
    let mut play = play(
        r#"[entities]
        corner.widget = { anchor = "bottom_right", offset = [-10, -20], size = [100, 50] }
        middle.widget = { anchor = "center", size = [200, 100], padding = [10, 10] }
        inner = { parent = "middle", widget = { anchor = "top_right", size = [20, 20] } }
        strip.widget = { anchor = "bottom", fill = "width", size = [0, 30] }"#,
    );
    assert_eq!(play.area("corner"), (vec2(1170.0, 650.0), vec2(100.0, 50.0)));
    assert_eq!(play.area("inner"), (vec2(710.0, 320.0), vec2(20.0, 20.0)));
    play.input(Change::WindowSize(vec2(3000.0, 1440.0)).into());
    assert_eq!(play.area("corner"), (vec2(2780.0, 1300.0), vec2(200.0, 100.0)));
    assert_eq!(play.area("strip"), (vec2(0.0, 1380.0), vec2(3000.0, 60.0)));
    play.clean();
}

#[test]
fn a_flow_fits_its_children_and_shares_out_the_rest() {
    let mut play = play(
        r#"[entities]
        column.widget = { flow = "column", gap = 5, padding = [10, 10], size = [320, 0] }
        a_last = { parent = "column", widget = { order = 2, size = [0, 30] } }
        hidden = { parent = "column", widget = { size = [0, 500], visible = false } }
        row = { parent = "column", widget = { flow = "row", gap = 10 } }
        fixed = { parent = "row", widget = { size = [80, 40] } }
        left = { parent = "row", widget = { order = 1, fill = "both" } }
        right = { parent = "row", widget = { order = 2, fill = "both" } }"#,
    );
    assert_eq!(play.area("column").1, vec2(320.0, 95.0));
    assert_eq!(play.area("right"), (vec2(210.0, 10.0), vec2(100.0, 40.0)));
    assert_eq!(play.area("a_last"), (vec2(10.0, 55.0), vec2(300.0, 30.0)));
    assert_eq!(play.eval("ui.area(world.find('hidden'))"), "nil");
}

#[test]
fn text_is_as_high_as_its_width_makes_it() {
    let mut play = play(
        r#"[entities]
        free.widget = { text = "Grüße, мир, κόσμε", text_size = 20 }
        narrow.widget = { text = "Grüße, мир, κόσμε", text_size = 20, size = [70, 0] }"#,
    );
    assert_eq!((play.area("free").1.y, play.area("narrow").1.y), (25.0, 75.0));
    assert!(play.area("free").1.x > 140.0);
}

#[test]
fn a_packs_font_reaches_the_widgets_below() {
    let scene = r#"[entities]
        plain.widget = { text = "iiii", text_size = 100 }
        top.widget = { font = "fonts/wide.ttf" }
        wide = { parent = "top", widget = { text = "iiii", text_size = 100 } }"#;
    let pack = Pack::new(&[("scenes/main.toml", scene)]);
    pack.write("fonts/wide.ttf", epaint_default_fonts::HACK_REGULAR);
    let mut play = pack.play();
    assert!((play.clean().area("wide").1.x - 240.8).abs() < 0.1, "every letter of this font is 0.602 wide");
    assert!(play.area("plain").1.x < 120.0);
}

#[test]
fn an_edit_of_the_scene_moves_a_widget_and_keeps_what_the_player_did() {
    let scene = "entities.slider.widget = { kind = 'slider', offset = [0, 0] }";
    let pack = Pack::new(&[("scenes/main.toml", scene)]);
    let mut play = pack.play();
    play.click("slider");
    pack.edit("scenes/main.toml", "[0, 0]", "[40, 0]");
    assert_eq!(play.reload().area("slider").0.x, 40.0);
    assert_eq!(play.number("world.find('slider').widget.value"), 0.5);
}

#[test]
fn bad_values_are_refused_by_name() {
    let mut play = play("entities.it.widget = {}");
    for (change, says) in [
        ("size = vector.create(-1, 0, 0)", "size"),
        ("max = -1", "must be above the `min`"),
        ("kind = 'buton'", "button"),
        ("image = 'nowhere.png'", "nowhere.png"),
        ("hovered = true", "hovered"),
    ] {
        assert_says(&play.error_of(&format!("world.find('it').widget.{change}")), &[says]);
    }
    assert_says(&play.error_of("ui.focus(world.find('it'))"), &["not a button"]);
}
