//! Cutting, copying and pasting text.

use crate::common::{Display, Pack};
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
