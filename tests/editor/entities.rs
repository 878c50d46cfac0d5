//! The tree, the view and the inspector.

use glam::{Vec2, Vec3};
use tallow::internal::play::WindowEditor;

use crate::common::{Pack, assert_says};
use crate::editor::driver::{EditorDriver, MAIN, MIDDLE, changes, diff, read};

const YARD: &str = "[entities.eye]
position = [0, 0, 10]
camera = {}

[entities.crate] # heavy
position = [0, 0, 0]
mesh = {}

[entities.lamp]
parent = 'crate'
position = [0, 2, 0]
light = { range = 8.0 }

[entities.shed]
position = [4, 0, 0]
rotation = [0, 90, 0]

[entities.shed.entities.door]
position = [0, 0, 1]
";

#[test]
fn renaming_keeps_the_comment_and_what_named_the_entity_follows() {
    let changed = changes(YARD, |driver| _ = driver.select("crate").press("f2").enter("big box"));
    assert_eq!(
        changed,
        ["-[entities.crate] # heavy", "+[entities.\"big box\"] # heavy", "-parent = 'crate'", "+parent = 'big box'"]
    );
    let changed = changes(YARD, |driver| _ = driver.select("shed").press("f2").enter("hut"));
    assert_eq!(
        changed,
        ["-[entities.shed]", "+[entities.hut]", "-[entities.shed.entities.door]", "+[entities.hut.entities.door]"]
    );
}

#[test]
fn a_name_that_is_taken_or_has_a_slash_is_refused() {
    for (name, why) in [("shed", "already a \"shed\""), ("a/b", "no /")] {
        assert!(changes(YARD, |driver| assert!(driver.select("crate").press("f2").enter(name).shows(why))).is_empty());
    }
}

#[test]
fn a_duplicate_has_copies_of_all_below_it() {
    let pack = Pack::new(&[(MAIN, YARD)]);
    EditorDriver::on(&pack).select("crate").press("ctrl+d").save();
    assert_says(&read(&pack, MAIN), &["[entities.crate_2] # heavy\n", "[entities.lamp_2]\nparent = 'crate_2'\n"]);
    assert!(diff(YARD, &read(&pack, MAIN)).iter().all(|line| line.starts_with('+')));
}

#[test]
fn deleting_takes_all_below_and_undo_brings_back_the_same_text() {
    let pack = Pack::new(&[(MAIN, YARD)]);
    let mut driver = EditorDriver::on(&pack);
    driver.select("crate").press("delete").select("shed").press("delete").save();
    assert_eq!(read(&pack, MAIN), "[entities.eye]\nposition = [0, 0, 10]\ncamera = {}\n");
    driver.press("ctrl+z").press("ctrl+z").save();
    assert_eq!(read(&pack, MAIN), YARD);
}

#[test]
fn an_entity_that_another_names_is_not_deleted() {
    let scene = YARD.replace("camera = {}", "camera = { pivot = 'lamp' }");
    let work = |driver: &mut EditorDriver| {
        assert!(driver.select("crate").press("delete").shows("\"lamp\" is named by \"eye\""))
    };
    assert!(changes(&scene, work).is_empty());
}

#[test]
fn dragging_a_row_reparents_and_leaves_the_entity_where_it_was() {
    let pack = Pack::new(&[(MAIN, YARD)]);
    let mut driver = EditorDriver::on(&pack);
    for (row, onto) in [("lamp", "shed"), ("door", "main"), ("shed", "lamp")] {
        driver.drag(driver.row(row), driver.row(onto));
    }
    assert!(driver.shows("cannot go below itself"));
    driver.save();
    let play = pack.play();
    let world = &play.game.simulation().state().world;
    for (name, parent, position) in
        [("lamp", world.find("shed"), Vec3::new(0.0, 2.0, 0.0)), ("door", None, Vec3::X * 5.0)]
    {
        let entity = world.find(name).unwrap();
        assert_eq!(world.parent(entity), parent);
        assert!(world.pose(entity).position.distance(position) < 1e-3, "{name}: {}", world.pose(entity).position);
    }
}

#[test]
fn a_click_in_the_view_picks_a_mesh_or_a_mark() {
    let pack = Pack::new(&[(MAIN, YARD)]);
    let mut driver = EditorDriver::on(&pack);
    assert!(driver.click_at(MIDDLE).shows("cast shadows"));
    assert!(driver.click_at(MIDDLE - Vec2::splat(200.0)).shows("Add setting"));
    let mark = driver.editor.texts().into_iter().find(|(text, at)| text == "💡" && at.x > 200.0).unwrap().1;
    assert!(driver.click_at(mark).shows("brightness"));
}

#[test]
fn a_click_picks_a_copy_of_a_prefab_whole_and_the_next_its_part() {
    let scene = "[entities.eye]\nposition = [0, 0, 10]\ncamera = {}\n[entities.hut]\nprefab = 'hut'";
    let pack = Pack::new(&[(MAIN, scene), ("prefabs/hut.toml", "[entities.wall]\nmesh.size = [8, 8, 1]")]);
    let (mut driver, on_wall) = (EditorDriver::on(&pack), MIDDLE - Vec2::splat(60.0));
    assert!(driver.click_at(on_wall).shows("Add component") && !driver.shows("cast shadows"));
    assert!(driver.click_at(on_wall).shows("cast shadows"));
}

#[test]
fn the_gizmos_move_turn_and_scale_in_steps() {
    let moved = changes(YARD, |driver| {
        let handle = driver.select("crate").find("X");
        driver.drag(handle, handle + Vec2::new(72.0, 30.0));
    });
    assert_eq!(moved, ["-position = [0, 0, 0]", "+position = [2, 0, 0]"]);
    let turned = changes(YARD, |driver| {
        driver.select("crate").click(&["View", "From the front"]).press("escape").press("e");
        driver.drag(MIDDLE + Vec2::new(59.0, -59.0), MIDDLE + Vec2::new(-59.0, -62.0));
    });
    assert_eq!(turned, ["+rotation = [0, 0, 90]"]);
    let scaled = changes(YARD, |driver| {
        let handle = driver.select("crate").press("r").find("X");
        driver.drag(handle, handle + Vec2::X * 85.0);
    });
    assert_eq!(scaled, ["+scale = [2, 1, 1]"]);
}

#[test]
fn escape_gives_up_a_drag_and_a_click_on_a_handle_changes_nothing() {
    let changed = changes(YARD, |driver| {
        let handle = driver.select("crate").find("X");
        driver.click_at(handle).button(true).point(handle + 90.0).press("escape").button(false);
        assert_eq!(driver.find("X"), handle);
    });
    assert!(changed.is_empty(), "{changed:?}");
}

#[test]
fn looking_at_every_entity_and_field_changes_nothing() {
    let scene = YARD.replace("8.0", "8.123456789, brightness = 0.1");
    let changed = changes(&scene, |driver| {
        ["eye", "crate", "shed", "door", "lamp"].into_iter().for_each(|name| _ = driver.select(name));
        for label in ["range", "brightness", "position", "color", "power"] {
            driver.open_field(label).press("enter");
        }
    });
    assert!(changed.is_empty(), "{changed:?}");
}

#[test]
fn a_drag_on_a_number_is_one_step_to_undo() {
    let changed = changes(YARD, |driver| {
        let field = driver.select("lamp").find("8");
        driver.drag(field, field + Vec2::X * 60.0);
        assert!(driver.editor.has_unsaved_edits());
        driver.press("ctrl+z");
    });
    assert!(changed.is_empty(), "{changed:?}");
}

#[test]
fn behaviours_and_declared_components_have_rows_for_their_fields() {
    let scene = "[entities.guard]\nbehaviours = ['walk']\nhealth = {}\n\n[entities.post]\n";
    let script = "return { fields = { pace = 1.5, motto = 'halt' } }";
    let health = "[fields]\npoints = { default = 10, min = 0, max = 20 }";
    let pack = Pack::new(&[(MAIN, scene), ("scripts/walk.lua", script), ("components/health.toml", health)]);
    EditorDriver::on(&pack).select("guard").set("pace", "3").set("motto", "who \"goes\"").set("points", "99").save();
    assert_says(
        &read(&pack, MAIN),
        &["{ walk = { pace = 3, motto = \"who \\\"goes\\\"\" } }", "health = { points = 20 }"],
    );
}

#[test]
fn the_scene_has_settings_and_material_pairs() {
    let scene = "[physics.pairs.rubber.ice]\nsoftness = 0.2 # gives\n";
    let changed = changes(scene, |driver| {
        driver.set("softness", "0.4").click(&["physics", "Add setting", "fog"]).set("density", "0.5");
    });
    assert_eq!(changed, ["-softness = 0.2 # gives", "+softness = 0.4 # gives", "+", "+[fog]", "+density = 0.5"]);
}

#[test]
fn every_component_can_be_added_shown_and_removed() {
    let pack = Pack::new(&[(MAIN, "[entities.thing]\n")]);
    let mut driver = EditorDriver::on(&pack);
    for component in tallow::Registry::standard().components.iter() {
        match component.of_scene {
            true => driver.select("main").click(&["Add setting"]),
            false => driver.select("thing").click(&["Add component"]),
        };
        component.name.chars().for_each(|letter| driver.editor.event(tallow::internal::window::Event::Text(letter)));
        driver.wait(0.0).click(&[component.name]);
        assert!(driver.editor.has_unsaved_edits(), "{}", component.name);
        assert!(!driver.click(&["✖"]).editor.has_unsaved_edits(), "{}", component.name);
    }
}

#[test]
fn an_edit_in_a_large_scene_finds_what_names_an_entity_from_afar_and_leaves_the_rest_alone() {
    let far = String::from_iter((0..300).map(|index| format!("# {index}\n[entities.e{index}]\n\n")));
    let scene = format!("{YARD}\n{far}[entities.last]\nparent = \"sh\\u0065d/door\"\n\n{far}# The end.\n");
    let scene = scene.replacen("[entities.e", "[entities.f", 301).replace("[entities.fye]", "[entities.eye]");
    let changed = changes(&scene, |driver| _ = driver.select("shed").press("f2").enter("hut"));
    assert_eq!(changed.len(), 6, "{changed:?}");
    assert_eq!(changed[5], "+parent = \"hut/door\"");
    let changed = changes(&scene, |driver| {
        assert!(driver.select("crate").press("ctrl+d").shows("lamp_2"));
        assert!(!driver.press("delete").shows("lamp_2"));
        driver.press("ctrl+z").press("ctrl+z");
    });
    assert!(changed.is_empty(), "{changed:?}");
}

#[test]
fn entities_that_have_no_headers_are_edited_where_they_stand() {
    for scene in [
        "[entities]\na = {}\nb = { scale = 2 }\nc.parent = 'b'\nd = {}\n",
        "entities.a = {}\r\nentities.b = { scale = 2 }\r\nentities.c.parent = 'b'\r\nentities.d = {}",
    ] {
        let pack = Pack::new(&[(MAIN, scene)]);
        EditorDriver::on(&pack).select("b").press("f2").enter("box").save();
        assert_eq!(read(&pack, MAIN), scene.replace("b = {", "box = {").replace("'b'", "'box'"));
    }
}
