//! Cutting, copying and pasting text and entities.

use tallow::input::Change;
use tallow::internal::play::WindowEditor;
use tallow::internal::window::Event;

use crate::common::{Display, Pack, assert_says};
use crate::editor::driver::{EditorDriver, MAIN, changes, read};

const TWO_LIGHTS: &str = "[entities.a]\nlight.color = '#ff4020'\n\n[entities.b]\nlight.color = '#000000'\n";

#[test]
fn text_is_cut_from_one_field_and_pasted_into_another() {
    let changed = changes(TWO_LIGHTS, |driver| {
        driver.select("a").open_field("color").press("ctrl+a").press("ctrl+x").enter("#111111");
        driver.select("b").open_field("color").press("ctrl+a").press("ctrl+v").press("enter");
    });
    let lines = [
        "-light.color = '#ff4020'",
        "+light.color = '#111111'",
        "-light.color = '#000000'",
        "+light.color = '#ff4020'",
    ];
    assert_eq!(changed.len(), 4, "{changed:?}");
    assert!(lines.iter().all(|line| changed.contains(&(*line).to_owned())), "{changed:?}");
}

#[test]
fn copied_text_goes_through_the_systems_clipboard() {
    let files = [(MAIN, TWO_LIGHTS)];
    let (pack, twin, display) = (Pack::new(&files), Pack::new(&files), Display::start());
    let mut program = display.open(pack.command("edit", &[]));
    let mut driver = EditorDriver { display: Some(&display), ..EditorDriver::on(&twin) };
    driver.select("a").open_field("color").press("ctrl+a").press("ctrl+c").press("enter");
    driver.select("b").set("color", "#111111").press("ctrl+s");
    program.wait_for("saved scenes/main.toml");
    driver.open_field("color").press("ctrl+a").press("ctrl+v").press("ctrl+s");
    program.wait_for("saved scenes/main.toml");
    assert_eq!(read(&pack, MAIN), TWO_LIGHTS.replace("#000000", "#ff4020"));
}

const PORCH: &str = "[entities.post] # oak
position = [1, 0, 0]
mesh = { size = [0.2, 2.0, 0.2] }

[entities.lamp]
parent = 'post'
# Warm.
light.color = '#ffc080'

[entities.eye]
camera.pivot = 'lamp'
";

#[test]
fn pasted_entities_keep_their_comments_and_name_one_another() {
    let pack = Pack::new(&[(MAIN, PORCH)]);
    let mut driver = EditorDriver::on(&pack);
    assert!(driver.select_all(&["post", "eye"]).press("ctrl+c").press("ctrl+v").shows("2 entities"));
    driver.save();
    let renamed =
        ["post", "lamp", "eye"].iter().fold(PORCH.to_owned(), |text, it| text.replace(it, &format!("{it}_2")));
    assert_eq!(read(&pack, MAIN), format!("{PORCH}\n{renamed}"));
    driver.press("ctrl+z").save();
    assert_eq!(read(&pack, MAIN), PORCH);
}

#[test]
fn a_child_is_pasted_where_it_was_in_the_world_and_the_menu_pastes_too() {
    let changed = changes(PORCH, |driver| _ = driver.select("lamp").click(&["Edit", "Copy", "Edit", "Paste"]));
    assert!(changed.iter().all(|line| line.starts_with('+')), "{changed:?}");
    assert_says(&changed.join("\n"), &["[entities.lamp_2]", "# Warm.", "position = [1, 0, 0]"]);
    assert!(!changed.join("\n").contains("parent"));
}

#[test]
fn entities_are_cut_from_one_scene_and_pasted_into_another_with_its_line_endings() {
    let pack = Pack::new(&[(MAIN, PORCH), ("scenes/cave.toml", "\u{feff}# Dark.\r\n")]);
    let mut driver = EditorDriver::on(&pack);
    assert!(driver.select("post").press("ctrl+x").shows("\"lamp\" is named by \"eye\""));
    driver.press("ctrl+a").press("ctrl+x").click(&["File", "Open scene", "cave"]).press("ctrl+v").save();
    assert_eq!(read(&pack, MAIN).trim(), "");
    assert_eq!(read(&pack, "scenes/cave.toml"), format!("\u{feff}# Dark.\n\n{PORCH}").replace('\n', "\r\n"));
}

#[test]
fn text_that_is_no_entities_or_names_what_is_not_here_is_refused() {
    for (text, why) in [
        ("Dear diary", "the clipboard has no entities"),
        ("[entities.a]\nparent = 'b'", "names \"b\", which this scene lacks"),
        ("[entities.a]\nprefab = 'hut'", "needs the prefab \"hut\""),
    ] {
        let changed = changes(PORCH, |driver| {
            driver.editor.event(Event::Input(Change::Paste(text.to_owned())));
            assert!(driver.wait(0.0).shows(why), "{text}");
        });
        assert!(changed.is_empty(), "{changed:?}");
    }
}

#[test]
fn a_paste_in_the_same_frame_as_its_copy_does_not_get_the_clipboards_older_text() {
    let changed = changes(PORCH, |driver| {
        driver.select("eye");
        ["c", "v"].into_iter().for_each(|name| driver.editor.event(Event::Key { name, shift: false, ctrl: true }));
        driver.editor.event(Event::Input(Change::Paste("[entities.older]".to_owned())));
    });
    assert_eq!(changed, ["+", "+[entities.eye_2]", "+camera.pivot = 'lamp'"]);
}
