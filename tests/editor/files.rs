//! The files are the only truth: how they are written, and what happens when something else writes them too.

use tallow::game::Options;
use tallow::internal::play::WindowEditor;

use crate::common::{Pack, assert_says};
use crate::editor::driver::{EditorDriver, MAIN, changes, diff, read};

const LAMP: &str =
    "# A lamp.\n[entities.lamp]\nlight = { range = 8.0 }  # far\n\n[entities.post]\nposition = [1, 0, 0]\n";

/// One lamp, written in each way that TOML has.
const STYLES: [&str; 7] = [
    "[entities.lamp]\nlight = {range=8.0} # far\n",
    "[entities.lamp]\n  light.range = 8.0 # far\n  tags = []\n  light . shadows = true\n",
    "[entities.lamp.light]\nrange = 8.0 # far",
    "[entities]\nlamp = { light = { range = 8.0, } } # far\n",
    "entities.lamp.light.range = 8.0 # far\n[fog]\n",
    "entities = { 'lamp' = { light.range = 8.0 } } # far\n",
    "[entities.lamp]\nlight = {\n    range = 8.0, # far\n}\n",
];

#[test]
fn a_changed_value_changes_only_its_own_bytes() {
    for scene in STYLES {
        let pack = Pack::new(&[(MAIN, scene)]);
        EditorDriver::on(&pack).select("lamp").set("range", "5").save();
        assert_eq!(read(&pack, MAIN), scene.replace("8.0", "5.0"));
    }
}

#[test]
fn keys_and_entities_come_and_go_however_the_file_is_written() {
    for scene in STYLES {
        let pack = Pack::new(&[(MAIN, scene)]);
        let mut driver = EditorDriver::on(&pack);
        driver.select("lamp").set("position", "2").set("brightness", "3").press("f2").enter("torch").press("ctrl+d");
        driver.click(&["Add", "Box"]).select("torch_2").click(&["↺"]).save();
        assert_says(&read(&pack, MAIN), &["8.0", "# far"]);
        let mut play = pack.play();
        let values = play.clean().eval("world.find('torch').light.brightness + world.find('torch_2').position.z");
        assert_eq!(values, "5", "{}", read(&pack, MAIN));
        driver.select("torch").press("delete").select("torch_2").press("delete").select("box").press("delete").save();
        assert!(!read(&pack, MAIN).contains("light"), "{}", read(&pack, MAIN));
    }
}

#[test]
fn an_item_of_a_list_changes_by_itself() {
    let lamp = "[entities.lamp]\nlight = {}\n";
    let inline = "scripted_light.keys = [\n  { brightness = 7 }, # bright\n  { brightness = 2 },\n]\n";
    let headers =
        "[[entities.lamp.scripted_light.keys]]\nbrightness = 7 # bright\n[[entities.lamp.scripted_light.keys]]\n";
    for keys in [inline, headers] {
        let changed = changes(&format!("{lamp}{keys}"), |driver| {
            driver.select("lamp").click(&["light"]).scroll_to("7").click(&["7"]).enter("4");
        });
        assert_eq!(changed.len(), 2);
        assert_eq!(changed[0][1..].replace('7', "4"), changed[1][1..]);
    }
}

#[test]
fn byte_order_marks_and_line_endings_are_kept() {
    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let encodings: [fn(String) -> Vec<u8>; 2] =
        [String::into_bytes, |text| text.encode_utf16().flat_map(u16::to_le_bytes).collect()];
    for encode in encodings {
        let pack = Pack::new(&[]);
        pack.write(MAIN, encode(windows(LAMP)));
        EditorDriver::on(&pack).select("lamp").set("position", "2").save();
        let wanted = LAMP.replace("# far\n", "# far\nposition = [0, 0, 2]\n");
        assert_eq!(std::fs::read(pack.root().join(MAIN)).unwrap(), encode(windows(&wanted)));
    }
}

#[test]
fn a_file_that_changed_on_disk_is_not_overwritten_unasked() {
    let theirs = LAMP.replace("[1, 0, 0]", "[2, 0, 0] # moved");
    let answers = [
        ("Keep both", theirs.replace("8.0", "5.0")),
        ("Keep only mine", LAMP.replace("8.0", "5.0")),
        ("Keep only theirs", theirs.clone()),
    ];
    for (answer, outcome) in answers {
        let pack = Pack::new(&[(MAIN, LAMP)]);
        let mut driver = EditorDriver::on(&pack);
        driver.select("lamp").set("range", "5");
        pack.write(MAIN, &theirs);
        assert!(driver.press("ctrl+s").press("ctrl+s").shows("Changed on disk"));
        assert_eq!(read(&pack, MAIN), theirs);
        driver.click(&[answer]).save();
        assert_eq!(read(&pack, MAIN), outcome);
    }
}

#[test]
fn a_change_on_disk_shows_at_once_and_undo_does_not_take_it_back() {
    let pack = Pack::new(&[(MAIN, LAMP)]);
    let mut driver = EditorDriver::with(Options { watch: true, ..pack.options() });
    driver.select("lamp").set("range", "5").save();
    pack.edit(MAIN, "post", "pillar");
    assert!((0..100_000).any(|_| driver.wait(0.0).shows("pillar")));
    driver.press("ctrl+z").save();
    assert_says(&read(&pack, MAIN), &["pillar", "5.0"]);
}

#[test]
fn a_file_that_is_not_toml_is_left_alone() {
    let pack = Pack::new(&[(MAIN, "[entities.lamp\n")]);
    let mut driver = EditorDriver::on(&pack);
    assert!(driver.click(&["Add", "Box"]).shows("fix that in a text editor first"));
    assert!(!driver.editor.has_unsaved_edits());
}

#[test]
fn a_save_that_fails_keeps_the_file_and_the_edits() {
    let pack = Pack::new(&[(MAIN, LAMP), ("scenes/main.toml.part/in the way", "")]);
    let mut driver = EditorDriver::on(&pack);
    assert!(driver.select("lamp").set("range", "5").press("ctrl+s").shows("cannot save scenes/main.toml"));
    assert_eq!(read(&pack, MAIN), LAMP);
    assert!(driver.editor.has_unsaved_edits());
}

#[test]
fn quitting_with_unsaved_edits_asks() {
    let pack = Pack::new(&[(MAIN, LAMP)]);
    let mut driver = EditorDriver::on(&pack);
    driver.select("lamp").set("range", "5");
    assert!(!driver.editor.may_close(&mut driver.game));
    assert!(!driver.wait(0.0).wait(0.0).click(&["Cancel"]).editor.wants_to_quit());
    assert!(driver.press("ctrl+q").click(&["Save and quit"]).editor.wants_to_quit());
    assert_eq!(read(&pack, MAIN), LAMP.replace("8.0", "5.0"));
}

#[test]
fn a_mod_gets_only_its_differences() {
    let pack = Pack::new(&[(MAIN, LAMP), ("mods/dusk/pack.toml", "name = 'dusk'")]);
    let (mut options, theirs) = (pack.options(), "mods/dusk/scenes/main.toml");
    options.layout.mods.push(pack.root().join("mods/dusk"));
    let mut driver = EditorDriver::with(options);
    driver.select("lamp").set("range", "5").set("range", "8");
    assert!(!driver.editor.has_unsaved_edits(), "the game's own value is no difference");
    driver.set("brightness", "3").save();
    assert_eq!(read(&pack, theirs), "[entities.lamp]\nlight = { brightness = 3 }\n");
    driver.select("post").press("delete").save();
    assert_eq!(
        diff("[entities.lamp]\nlight = { brightness = 3 }\n", &read(&pack, theirs)),
        ["+", "+[entities]", "+post = \"!remove\""]
    );
    assert_eq!(read(&pack, MAIN), LAMP);
    assert_eq!(pack.play().clean().eval("world.find('post') == nil and world.find('lamp').light.brightness"), "3");
}

#[test]
fn what_a_later_mod_adds_is_not_written_into_the_game() {
    let pack =
        Pack::new(&[(MAIN, LAMP), ("mods/a/pack.toml", "name = 'a'"), ("mods/a/scenes/main.toml", "[entities.ufo]")]);
    let mut driver = EditorDriver::on(&pack);
    assert!(driver.select("ufo").press("ctrl+d").shows("edit that mod instead"));
    driver.click(&["Editing game ⏷", "mods/a"]).set("position", "4").save();
    assert_eq!(read(&pack, "mods/a/scenes/main.toml"), "[entities.ufo]\nposition = [0, 0, 4]\n");
    assert_eq!(read(&pack, MAIN), LAMP);
}

#[test]
fn a_copy_of_a_prefab_gets_only_its_differences() {
    let scene = "[entities.gate]\nprefab = 'gate'\n";
    let pack = Pack::new(&[(MAIN, scene), ("prefabs/gate.toml", LAMP)]);
    let mut driver = EditorDriver::on(&pack);
    driver.select("lamp").set("range", "5").save();
    assert_eq!(diff(scene, &read(&pack, MAIN)), ["+", "+[entities.gate.entities.lamp]", "+light = { range = 5 }"]);
    driver.click(&["↺"]).save();
    assert_eq!(read(&pack, MAIN), scene);
    driver.click(&["File", "Open prefab", "gate"]).select("lamp").set("range", "6").save();
    assert_eq!(read(&pack, "prefabs/gate.toml"), LAMP.replace("8.0", "6.0"));
}
