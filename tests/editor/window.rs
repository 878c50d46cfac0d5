//! The real program in a real window.

use glam::Vec2;

use crate::common::{Display, Pack};
use crate::editor::driver::{EYE, EditorDriver, MAIN, diff, read};

const SCENE: &str = "# The yard. Mind the step.

[entities.floor]   # level
position = [ 0,-0.50,0 ]
mesh     = { shape = 'box', size = [20.0, 1, 2e1] }

# Where play begins.
[entities.\"eye\"]
position = [0, 2, 10]
camera.fov = 6_0
";

#[test]
fn a_light_is_added_moved_coloured_undone_redone_and_saved_and_only_its_lines_differ() {
    let (pack, twin, display) = (Pack::new(&[(MAIN, SCENE)]), Pack::new(&[(MAIN, SCENE)]), Display::start());
    let mut program = display.open(pack.command("edit", &[]));
    let mut driver = EditorDriver { display: Some(&display), ..EditorDriver::on(&twin) };
    let mut saved = |driver: &mut EditorDriver| {
        driver.press("ctrl+s");
        program.wait_for("saved scenes/main.toml");
        diff(SCENE, &read(&pack, MAIN))
    };
    let lines = |position: &str, light: &str| {
        ["+".to_owned(), "+[entities.light]".to_owned(), format!("+position = {position}"), format!("+light = {light}")]
    };
    let (plain, red) = ("{ kind = \"point\" }", "{ kind = \"point\", color = \"#ff4020\" }");

    driver.click(&["Add", "Point light"]);
    assert_eq!(saved(&mut driver), lines("[0, 2, -6.25]", plain));
    let handle = driver.find("X");
    driver.drag(handle, handle + Vec2::X * 100.0).set("color", "#ff4020").press("ctrl+z");
    assert_eq!(saved(&mut driver), lines("[4, 2, -6.25]", plain));
    driver.press("ctrl+y");
    assert_eq!(saved(&mut driver), lines("[4, 2, -6.25]", red));
    assert!(read(&pack, MAIN).starts_with(SCENE));

    driver.press("ctrl+q");
    assert_eq!(program.finish(), Some(0), "{}", program.seen.join("\n"));
}

#[test]
fn f12_opens_the_editor_in_a_running_game_which_takes_an_edit_and_goes_on() {
    let script = "local Main = {}
        function Main:start() print('started') end
        function Main:update()
            if world.find('light') then print('lit') game.quit() end
        end
        return Main";
    let files = [(MAIN, SCENE), ("scripts/main.lua", script)];
    let (pack, twin, display) = (Pack::new(&files), Pack::new(&files), Display::start());
    let mut program = display.open(pack.command("run", &[]));
    program.wait_for("started");
    display.xdotool(&["key", "F12"]);
    let mut driver = EditorDriver { display: Some(&display), ..EditorDriver::on(&twin) };
    driver.click(&["Add", "Point light"]).press("ctrl+s");
    program.wait_for("saved scenes/main.toml");
    assert_eq!(program.count("lit"), 0, "the game is paused");
    driver.press("f12");
    program.wait_for("lit");
    assert_eq!(program.finish(), Some(0));
    assert_eq!(program.count("started"), 1);
}

#[test]
fn a_foggy_scene_with_a_curtain_of_a_widget_opens_in_plain_view_and_both_can_be_shown() {
    let scene = format!(
        "fog = {{ color = '#0000ff', density = 5 }}\n{EYE}\n[entities.wall]\n\
         mesh = {{ size = [9, 9, 1], color = '#ff0000', glow = 1 }}\n\n\
         [entities.curtain]\nwidget = {{ size = [4000, 4000], color = '#00ff00' }}\n"
    );
    let (pack, twin, display) = (Pack::new(&[(MAIN, &scene)]), Pack::new(&[(MAIN, &scene)]), Display::start());
    let _program = display.open(pack.command("edit", &[]));
    let mut driver = EditorDriver { display: Some(&display), ..EditorDriver::on(&twin) };
    assert!(driver.game.log.standing().is_empty(), "{}", driver.log());
    let wait_for = |what: &str, channel: usize| {
        display.wait_until(what, |screen| {
            let pixel = screen[(640, 250)].0.map(u32::from);
            pixel[channel] > 150 && pixel[channel] * 2 > pixel.iter().sum::<u32>()
        });
    };
    wait_for("the wall", 0);
    driver.click(&["View", "Fog"]);
    wait_for("fog", 2);
    driver.click(&["The game's widgets"]);
    wait_for("the widget", 1);
}
