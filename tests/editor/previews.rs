//! Scripted lights, particle types and the sprite wizard.

use glam::Vec2;
use tallow::internal::play::WindowEditor;

use crate::common::{Pack, assert_says};
use crate::editor::driver::{EditorDriver, MAIN, diff, read};

#[test]
fn a_scripted_light_is_plotted_and_triggered_without_an_edit() {
    let scene = "[entities.lamp]\nlight.brightness = 2\nscripted_light = { type = 'pulse', signals.hall = 'toggle' }";
    let pack = Pack::new(&[(MAIN, scene)]);
    let mut driver = EditorDriver::on(&pack);
    assert!(driver.select("lamp").click(&["light"]).shows("brightness to 1.98"));
    assert!(driver.click(&["Trigger hall"]).wait(0.1).shows("brightness to 0.00"));
    assert!(driver.click(&["Switch on"]).wait(0.1).shows("brightness to 1.98"));
    assert!(!driver.editor.has_unsaved_edits());
}

#[test]
fn a_point_of_a_particle_curve_is_dragged() {
    let kind = "lifetime = 1\nsize_over_life = [[0, 1], [0.5, 0], [1, 1]] # dips\n";
    let pack = Pack::new(&[("particles/aura.toml", kind)]);
    let mut driver = EditorDriver::on(&pack);
    driver.click(&["Resources", "particle types", "aura"]);
    let point = Vec2::new(1125.0, driver.find("size over life").y + 66.0);
    driver.drag(point, point - Vec2::Y * 200.0).press("ctrl+z").press("ctrl+y").save();
    let changed = diff(kind, &read(&pack, "particles/aura.toml"));
    assert_eq!(changed.len(), 2);
    assert_says(&changed[1], &["+size_over_life = [[0, 1], [0.5, ", "], [1, 1]] # dips"]);
}

#[test]
fn a_particle_type_opens_from_its_emitter_and_its_preview_follows_each_edit() {
    let (scene, kind) = ("[entities.torch]\nemitter.type = 'aura'\n", "lifetime = 1\nrate = 10 # gentle\ncount = 7\n");
    let pack = Pack::new(&[(MAIN, scene), ("particles/aura.toml", kind)]);
    let mut driver = EditorDriver::on(&pack);
    let alive = |driver: &mut EditorDriver, seconds: u32| {
        (0..seconds * 10).for_each(|_| _ = driver.wait(0.1));
        let texts = driver.editor.texts();
        texts.iter().find_map(|(text, _)| text.strip_suffix(" alive")?.parse::<u32>().ok()).unwrap()
    };
    driver.select("torch").click(&["✏"]);
    assert!((9..=11).contains(&alive(&mut driver, 2)));
    driver.set("rate", "100");
    assert!((95..=105).contains(&alive(&mut driver, 2)));
    driver.click(&["Bursts"]);
    assert!([0, 7].contains(&alive(&mut driver, 2)));
    assert!(driver.press("escape").shows("emitting"), "the emitter is still selected");
    driver.save();
    assert_eq!(read(&pack, "particles/aura.toml"), kind.replace("10", "100"));
}

#[test]
fn the_wizard_makes_clips_from_a_first_cell_a_count_and_a_speed() {
    let pack = Pack::new(&[]);
    image::RgbaImage::new(128, 64).save(pack.root().join("hero.png")).unwrap();
    let mut driver = EditorDriver::on(&pack);
    driver.click(&["File", "Sprite wizard…", "choose", "hero.png"]);
    driver.click(&["0"]).enter("2").click(&["4"]).enter("5").click(&["12.0 fps"]).enter("8").click(&["Make clip"]);
    driver.click(&["idle"]).enter("run").click(&["2"]).enter("7").click(&["Make clip"]).save();
    let sheet = read(&pack, "sprites/hero.toml");
    assert_says(
        &sheet,
        &[
            "image = \"hero.png\"",
            "idle = { first = 2, count = 5, fps = 8 }",
            "run = { first = 7, count = 1, fps = 8 }",
        ],
    );
    let play = pack.play();
    let sheet = play.game.simulation().state().assets.named::<tallow::internal::sprite::Sheet>("hero").unwrap();
    assert_eq!(Vec::from_iter(sheet.clips[0].steps.iter().map(|step| step.0)), [2, 3, 4, 5, 6]);
}

#[test]
fn resource_folders_are_listed_and_edited() {
    let pack = Pack::new(&[("pack.toml", "name = 'game'\nresources = ['art'] # pictures\n")]);
    EditorDriver::on(&pack).click(&["Resources", "more ⏷", "Resource folders", "art"]).enter("drawings").save();
    assert_eq!(read(&pack, "pack.toml"), "name = 'game'\nresources = ['drawings'] # pictures\n");
}
