//! A village, from an empty scene to a played and saved one, by real mouse and key events in a real window.

use glam::Vec2;

use crate::common::{Display, Pack, assert_says, in_repository};
use crate::editor::driver::{EditorDriver, MAIN, read};

const EMPTY: &str = "# Fir Hollow.\n";
/// It only tells the test how far the game has got.
const WATCHER: &str = "local Main = { fields = { ticks = 0 } }
function Main:update()
    local player = world.find('player')
    self.ticks += 1
    if self.ticks == 20 then
        self.from = player.position
        print('standing on ground', player.character.grounded, player.position)
    elseif self.from and vector.magnitude(player.position - self.from) > 2 then
        self.from = nil
        print('walked')
    end
end
return Main";

fn pack() -> Pack {
    let pack = Pack::new(&[(MAIN, EMPTY), ("scripts/main.lua", WATCHER)]);
    pack.write("models/fir.glb", std::fs::read(in_repository("content/highlands/models/fir.glb")).unwrap());
    pack
}

fn expected(name: &str) -> String {
    std::fs::read_to_string(in_repository(&format!("tests/editor/village/{name}.toml"))).unwrap()
}

fn at(x: u16, y: u16) -> Vec2 {
    Vec2::new(x.into(), y.into())
}

fn make_the_land(driver: &mut EditorDriver) {
    driver.click(&["Add setting"]).type_in("sky").click(&["sky"]);
    driver
        .set("top", "#3f78c8")
        .set("horizon", "#dce8f4")
        .set("bottom", "#dce8f4")
        .click(&["Add", "Sun"])
        .click(&["Add", "Terrain"]);
    driver.click(&["Raise"]).drag(at(300, 200), at(870, 200)).drag(at(330, 190), at(560, 190));
    driver.click(&["Paint", "6.0 m"]).enter("1.5").drag(at(585, 520), at(585, 250)).drag(at(380, 340), at(790, 340));
    driver.press("escape");
}

fn make_a_house(driver: &mut EditorDriver) {
    driver.click(&["Add", "Solid box"]).press("f2").enter("walls").set_vector("scale", ["4", "3", "4"]).press("end");
    driver.click(&["Add", "Box"]).press("f2").enter("roof").open_field("shape").click(&["cone"]);
    driver.set_vector("size", ["6.5", "2", "6.5"]).set("color", "#a8452f").set_vector("position", ["0", "9", "0"]);
    driver.select_all(&["walls", "roof"]);
    let (left, back) = (driver.find("Left"), driver.find("Back"));
    driver.click_at(left + Vec2::X * 63.0).click_at(back + Vec2::X * 63.0).select("roof").press("end");
    driver.select_all(&["walls", "roof"]).click(&["Make prefab…"]).enter("house");
}

fn lay_it_out(driver: &mut EditorDriver) {
    let handle = driver.find("X");
    driver.drag(handle, handle + Vec2::X * 90.0);
    driver.click(&["Resources"]).drag_in("house", at(480, 290)).press("ctrl+c").press("ctrl+v");
    driver.set_vector("position", ["-13", "5", "-6"]).press("end");
    driver.click(&["models"]).drag_in("fir", at(760, 232)).drag_in("fir", at(830, 246)).drag_in("fir", at(900, 240));
    driver.select("main").holding("ctrl", |driver| _ = driver.drag(at(700, 40), at(965, 280)));
    assert!(driver.shows("3 entities"));
    driver.click(&["Front", "Drop to the ground"]);
    driver.click(&["prefabs", "Find a file"]).enter("player").drag_in("player", at(585, 480));
}

#[test]
fn a_village_is_built_from_an_empty_scene_played_and_saved() {
    let (pack, twin, display) = (pack(), pack(), Display::start());
    let mut program = display.open(pack.command("edit", &[]));
    let mut driver = EditorDriver { display: Some(&display), ..EditorDriver::on(&twin) };
    make_the_land(&mut driver);
    make_a_house(&mut driver);
    lay_it_out(&mut driver);

    display.xdotool(&["key", "F12"]);
    let standing = program.wait_for("standing on ground");
    display.xdotool(&["keydown", "w"]);
    program.wait_for("walked");
    display.xdotool(&["keyup", "w", "key", "F12"]);
    display.xdotool(&["key", "shift+F12"]);
    assert_eq!(read(&pack, MAIN), EMPTY);
    driver.press("ctrl+s").press("ctrl+q");
    assert_eq!(program.finish(), Some(0), "{}", program.seen.join("\n"));

    assert_eq!(read(&pack, MAIN), expected("main"));
    assert_eq!(read(&pack, "prefabs/house.toml"), expected("house"));
    assert_says(&standing, &["true"]);
    let heights = image::open(pack.root().join("terrain/main_heights.png")).unwrap().into_luma16();
    assert!(heights.pixels().any(|pixel| pixel[0] > 0x4800), "there is a hill");
    let splat = image::open(pack.root().join("terrain/main_splat.png")).unwrap().into_rgb8();
    assert!(splat.pixels().any(|pixel| pixel[0] == 255), "there is a road");
    pack.tallow("check", &[]).exits(0);
}
