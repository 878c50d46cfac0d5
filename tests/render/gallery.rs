//! The gallery, as it ships.

use tallow::game::{Layout, Options, Start};

use crate::common::{Play, Ran, in_repository, tallow};

#[test]
fn each_pad_switches_its_rooms_light() {
    let layout = Layout::of(in_repository("content/showcase"));
    let start = Start { scene: Some("gallery".to_owned()), seed: 0 };
    let mut play = Play::open(Options { layout, start, ..Options::default() });
    for (room, pad, light, key, expected) in [
        ("sine", "switch", "orb", "on", "false"),
        ("double_sine", "switch", "spring", "on", "false"),
        ("square", "switch", "red/lamp", "on", "false"),
        ("advanced_square", "switch", "beacon", "memory.triggered ~= nil", "true"),
        ("sawtooth", "switch", "lamps/9", "on", "false"),
        ("random", "storm_off", "storm", "on", "false"),
        ("constant", "held_pad", "held/lamp", "on", "true"),
        ("triggered_keys", "switch", "crystal", "key", "1"),
        ("timed_keys", "switch", "sun", "on", "false"),
    ] {
        let question = format!("world.find('{room}/{light}').scripted_light.{key}");
        assert_ne!(play.eval(&question), expected, "{room}");
        play.eval(&format!("world.find('player').position = world.find('{room}/{pad}'):to_world(vector.zero)"));
        assert_eq!(play.ticks(3).eval(&question), expected, "{room}");
        assert_eq!(play.eval(&format!("world.find('caption').text.text == world.find('{room}').about")), "true");
    }
    play.clean();
}

#[test]
fn the_program_takes_a_screenshot_with_no_display() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("shot.png");
    let mut command = tallow();
    command.arg("run").arg(in_repository("content/showcase"));
    command.args(["--scene", "gallery", "--ticks", "5", "--size", "160x90", "--screenshot"]).arg(&path);
    Ran::of(command).exits(0);
    let image = image::open(path).unwrap().into_rgb8();
    let warm = image.pixels().filter(|pixel| pixel[0] > 120 && pixel[0] > pixel[2]).count();
    assert!(warm > 160 * 90 / 5, "the first room's lamp lights {warm} pixels");
}
