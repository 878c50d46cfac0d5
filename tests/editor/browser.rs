//! Dragging assets in from the browser, and picking names from lists.

use glam::Vec2;

use crate::common::{Display, Pack, assert_says};
use crate::editor::driver::{EYE, EditorDriver, MAIN, MIDDLE, changes, diff, read};

const HUT: (&str, &str) = ("prefabs/hut.toml", "mesh = { size = [2, 2, 2], color = '#ff0000' }\n");

fn yard() -> String {
    format!("{EYE}\n[entities.floor]\nposition = [0, -0.5, 0]\nmesh.size = [40, 1, 40]\n")
}

#[test]
fn a_prefab_or_a_model_stands_where_it_is_let_go() {
    let pack = Pack::new(&[(MAIN, &yard()), HUT]);
    let mut driver = EditorDriver::on(&pack);
    driver.click(&["Resources"]).drag_in("hut", MIDDLE + Vec2::X * 144.0);
    driver.click(&["models"]).drag_in("character", MIDDLE);
    driver.drag_in("character", Vec2::new(1100.0, 300.0)).save();
    let hut = "[entities.hut]\nprefab = \"hut\"\nposition = [4, 1, 0]\n";
    let model = "[entities.character]\nposition = [0, 0, 0]\nmesh = { model = \"models/character.glb\" }\n";
    assert_eq!(read(&pack, MAIN), format!("{}\n{hut}\n{model}", yard()));
    driver.press("ctrl+z").press("ctrl+z").save();
    assert_eq!(read(&pack, MAIN), yard());
}

#[test]
fn a_material_goes_to_the_mesh_that_it_is_let_go_on() {
    let changed = changes(&yard(), |driver| _ = driver.click(&["Resources", "materials"]).drag_in("brass", MIDDLE));
    assert_eq!(changed, ["+mesh.material = \"brass\""]);
}

#[test]
fn the_filter_narrows_the_tiles() {
    let pack = Pack::new(&[HUT]);
    let mut driver = EditorDriver::on(&pack);
    assert!(driver.click(&["Resources"]).shows("hut"));
    assert!(driver.click(&["Find a file"]).enter("PICK").shows("pickup") && !driver.shows("hut"));
}

#[test]
fn a_thumbnail_shows_its_prefab_and_follows_its_file() {
    let (pack, twin, display) = (Pack::new(&[HUT]), Pack::new(&[HUT]), Display::start());
    let _program = display.open(pack.command("edit", &[]));
    let mut driver = EditorDriver { display: Some(&display), ..EditorDriver::on(&twin) };
    let middle = (driver.click(&["Resources"]).tile("hut") - Vec2::Y * 42.0).as_uvec2();
    let is_mostly = |screen: &image::RgbImage, channel: usize| {
        let pixel = screen[(middle.x, middle.y)].0.map(u32::from);
        pixel[channel] > 60 && pixel[channel] * 3 > pixel.iter().sum::<u32>() * 2
    };
    display.wait_until("a red hut", |screen| is_mostly(screen, 0));
    pack.edit(HUT.0, "#ff0000", "#00ff00");
    display.wait_until("a green hut", |screen| is_mostly(screen, 1));
}

#[test]
fn clips_bones_and_assets_are_picked_from_lists() {
    let scene = "[entities.hero]\nanimation = {}\nmesh.model = 'models/character.glb'\n\n\
                 [entities.hat]\nparent = 'hero'\nattach.bone = 'head'\n\n[entities.stone]\nbody = {}\n";
    let pack = Pack::new(&[(MAIN, scene)]);
    let mut driver = EditorDriver::on(&pack);
    driver.select("hero").open_field("clip").click(&["walk"]);
    driver.click_at(driver.label("clips from").with_x(1105.0)).click(&["models/character.glb"]);
    driver.click_at(driver.label("look at").with_x(1105.0));
    driver.type_in("head").click(&["head"]);
    driver.select("hat").open_field("bone").type_in("hips").click(&["hips"]);
    driver.select("stone").open_field("material").click(&["ice"]).save();
    let changed = diff(scene, &read(&pack, MAIN)).join("\n");
    let parts =
        ["clip = \"walk\"", "clips_from = [\"models/character.glb\"]", "look_at = { head = {} }", "'hips'", "\"ice\""];
    assert_says(&changed, &parts);
}

#[test]
fn a_sprites_clips_and_frames_are_picked_from_its_sheet() {
    let sheet = "image = 'hero.png'\ngrid.size = [8, 8]\nframes.hurt = [24, 0, 8, 8]\n[clips]\nrun = { first = 0, count = 2 }\n";
    let pack = Pack::new(&[(MAIN, "[entities.hero]\nsprite.sheet = 'hero'\n"), ("sprites/hero.toml", sheet)]);
    image::RgbaImage::new(32, 8).save(pack.root().join("sprites/hero.png")).unwrap();
    EditorDriver::on(&pack)
        .select("hero")
        .open_field("clip")
        .click(&["run"])
        .open_field("frame")
        .click(&["hurt"])
        .save();
    assert_says(&read(&pack, MAIN), &["sprite.clip = \"run\"", "sprite.frame = \"hurt\""]);
}
