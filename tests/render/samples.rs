//! Sample models, which come from other tools.

use std::path::PathBuf;

use glam::Vec3;
use tallow::internal::model::Model;

use crate::common::samples;
use crate::render::fixture::{Picture, RenderFixture, assert_near};

/// A scene with the model alone, under even white light on black.
fn sample(case: &str, keys: &str) -> (RenderFixture, String) {
    let folder = samples("gltf").join(case).read_dir().unwrap();
    let read = |path: PathBuf| (path.file_name().unwrap().to_str().unwrap().to_owned(), std::fs::read(&path).unwrap());
    let files: Vec<_> = folder.map(|entry| read(entry.unwrap().path())).collect();
    let name = files.iter().find(|(name, _)| name.ends_with(".glb") || name.ends_with(".gltf")).unwrap().0.clone();
    let scene = format!("it = {{ mesh.model = '{name}'{keys} }}");
    (RenderFixture::with("ambient = {}\nbackground = {}\nquality.antialias = false", &scene, files), name)
}

/// How many pixels are of about this hue.
fn like(shot: &Picture, color: [f32; 3]) -> usize {
    shot.count(|pixel| {
        Vec3::from(pixel.map(f32::from)).normalize_or_zero().distance(Vec3::from(color).normalize()) < 0.25
    })
}

#[test]
#[ignore = "needs TALLOW_SAMPLES"]
fn each_loads_whole_and_shows_its_colours() {
    const WHITE: [f32; 3] = [1.0; 3];
    const RED: [f32; 3] = [1.0, 0.1, 0.1];
    let logo = [WHITE, [0.4, 0.65, 0.9], [0.35, 0.55, 0.2]];
    // The nodes, the triangles that are placed, the clips' lengths, and colours that must be in the picture.
    for (case, nodes, triangles, clips, colors) in [
        ("fox", 26, Some(576), &[3.417, 0.708, 1.158][..], &[[1.0, 0.6, 0.2], WHITE][..]),
        ("skinned-cylinder", 8, Some(316), &[2.0], &[WHITE]),
        ("box-textured", 2, Some(12), &[], &logo),
        ("box-data-uri", 2, Some(12), &[], &logo),
        ("negative-scale", 2, Some(32), &[], &[RED, [0.5, 1.0, 0.1], [0.1, 1.0, 1.0], [0.5, 0.15, 1.0]]),
        ("vertex-colours", 5, Some(5), &[], &[]),
        ("point-light", 5, Some(36), &[], &[[1.0, 0.3, 0.35], [0.4, 1.0, 0.45]]),
        ("spot-and-sun", 64, None, &[10.017], &[WHITE]),
        ("alpha-blend", 3, Some(14), &[], &[RED, WHITE]),
        ("alpha-mask", 2, Some(2), &[], &[RED]),
        ("sparse", 1, Some(12), &[2.0], &[WHITE]),
    ] {
        let (mut fixture, name) = sample(case, "");
        let model = fixture.state().assets.named::<Model>(&name).unwrap();
        assert_eq!(model.node_names().count(), nodes, "{case}");
        assert!(triangles.is_none_or(|count| count == model.triangles().corners.len()), "{case}");
        assert_eq!(model.clip_lengths().count(), clips.len(), "{case}");
        model.clip_lengths().zip(clips).for_each(|((_, length), &expected)| assert_near(length, expected, 1e-3));
        let shot = fixture.shoot();
        assert!(shot.count(|pixel| pixel != [0; 3]) > 50, "{case} shows nothing");
        colors.iter().for_each(|&color| assert!(like(&shot, color) > 10, "{case} lacks {color:?}"));
    }
}

#[test]
#[ignore = "needs TALLOW_SAMPLES"]
fn their_lights_shine() {
    for (case, lights) in [("point-light", 1), ("spot-and-sun", 4)] {
        let (mut fixture, _) = sample(case, "");
        fixture.lua("world.scene.ambient.brightness = 0");
        let shot = fixture.shoot();
        assert_eq!(shot.statistics.lights, lights);
        assert!(shot.count(|pixel| pixel.iter().any(|&channel| channel > 80)) > 30, "{case}");
    }
}

#[test]
#[ignore = "needs TALLOW_SAMPLES"]
fn their_clips_move_their_skins() {
    for (case, clip) in [("fox", "Run"), ("skinned-cylinder", "SkeletonAnimation_Root.001")] {
        let (mut fixture, _) = sample(case, &format!(", animation.clip = '{clip}'"));
        let first = fixture.shoot();
        fixture.run(30);
        assert!(fixture.shoot().differences(&first) > 50, "{case}");
    }
}
