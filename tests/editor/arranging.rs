//! Aligning, dropping to the ground, and making a prefab.

use glam::Vec3;

use crate::common::{Pack, assert_says};
use crate::editor::driver::{EditorDriver, MAIN, changes, read};

const THINGS: &str = "[entities.floor]
position = [0, 0.5, 0]
mesh.size = [40, 1, 40]

[entities.small] # pine
position = [0, 5, 1]
mesh = {}

[entities.large]
position = [2, 7, 2]
# Oak.
mesh.size = [3, 3.0, 3]

[entities.lamp]
position = [10, -4, 30]
light = {}
";

fn added(work: impl FnOnce(&mut EditorDriver)) -> Vec<String> {
    changes(THINGS, work).iter().filter_map(|line| line.strip_prefix("+position = ").map(str::to_owned)).collect()
}

#[test]
fn aligning_goes_by_the_sides_of_what_is_drawn() {
    let aligned = |button: &str| added(|driver| _ = driver.select_all(&["small", "large"]).click(&[button]));
    assert_eq!(aligned("Left"), ["[1, 7, 2]"]);
    assert_eq!(aligned("Top"), ["[0, 8, 1]"]);
    assert_eq!(aligned("Middle"), ["[0, 6.5, 1]", "[2, 6.5, 2]"]);
    let spread = added(|it| _ = it.select_all(&["small", "large", "lamp"]).click(&["Edit", "Align", "Spread"]));
    assert_eq!(spread, ["[2, 7, 15.5]"]);
}

#[test]
fn each_drops_until_its_bottom_is_on_what_is_below() {
    assert_eq!(added(|driver| _ = driver.select_all(&["small", "large"]).press("end")), ["[0, 1.5, 1]", "[2, 2.5, 2]"]);
    assert!(added(|driver| assert!(driver.select("lamp").press("end").shows("no ground below \"lamp\""))).is_empty());
    assert!(added(|driver| _ = driver.select_all(&["small", "large"]).press("end").press("ctrl+z")).is_empty());
}

#[test]
fn several_become_a_prefab_with_their_comments_and_stay_where_they_were() {
    let pack = Pack::new(&[(MAIN, THINGS)]);
    let mut driver = EditorDriver::on(&pack);
    driver.select_all(&["small", "large"]).click(&["Make prefab…"]).enter("stack").save();
    assert_says(
        &read(&pack, "prefabs/stack.toml"),
        &["[entities.small] # pine\n", "# Oak.\nmesh.size = [3, 3.0, 3]\n"],
    );
    let (start, end) = (THINGS.find("[entities.small]").unwrap(), THINGS.find("[entities.lamp]").unwrap());
    let copy = "\n[entities.stack]\nposition = [1.5, 4.5, 2]\nprefab = \"stack\"\n";
    assert_eq!(read(&pack, MAIN), [&THINGS[..start], &THINGS[end..], copy].concat());
    let play = pack.play();
    let world = &play.game.state().world;
    assert_eq!(world.pose(world.find("stack/large").unwrap()).position, Vec3::new(2.0, 7.0, 2.0));

    driver.press("ctrl+z").save();
    assert_eq!(read(&pack, MAIN), THINGS);
    assert!(!pack.root().join("prefabs/stack.toml").exists());
}

#[test]
fn one_becomes_the_root_of_a_prefab_and_what_named_its_child_still_does() {
    let scene = "[entities.post] # oak\nposition = [1, 0, 0]\nmesh = {}\n\n[entities.bulb]\nparent = 'post'\nlight = {}\n\n\
                 [entities.eye]\ncamera.pivot = 'bulb'\n";
    let pack = Pack::new(&[(MAIN, scene)]);
    EditorDriver::on(&pack).select("post").click(&["Edit", "Make prefab…"]).press("enter").save();
    assert_says(
        &read(&pack, MAIN),
        &["[entities.post] # oak\nposition = [1, 0, 0]\nprefab = \"post\"\n", "'post/bulb'"],
    );
    assert_says(&read(&pack, "prefabs/post.toml"), &["mesh = {}\n", "[entities.bulb]\nlight = {}\n"]);
    assert_eq!(pack.play().eval("world.find('eye').camera.pivot.parent.name"), "\"post\"");
}

#[test]
fn a_name_that_is_taken_or_unfit_makes_no_prefab() {
    for (name, why) in [("player", "already a prefabs/player.toml"), ("../up", "cannot be a file's name")] {
        let changed = changes(THINGS, |driver| {
            assert!(driver.select_all(&["small", "large"]).click(&["Make prefab…"]).enter(name).shows(why));
            driver.click(&["Cancel"]);
        });
        assert!(changed.is_empty(), "{changed:?}");
    }
}
