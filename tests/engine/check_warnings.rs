//! What `tallow check` warns of that would otherwise show only in play, or never.

use crate::common::{Pack, assert_says, check, in_repository};

fn diagnostics(files: &[(&str, &str)]) -> Vec<String> {
    let pack = Pack::new(files);
    let model = std::fs::read(in_repository("scripts/models/character.glb")).unwrap();
    ["models/m.glb", "models/m.gltf"].into_iter().for_each(|path| pack.write(path, &model));
    ["s.wav", "s.ogg"].into_iter().for_each(|path| pack.write(path, crate::common::wav::float(8000, [0.5; 8])));
    for path in ["i.png", "i.jpg"] {
        image::RgbImage::new(2, 2).save_with_format(pack.root().join(path), image::ImageFormat::Png).unwrap();
    }
    check(&pack.layout()).unwrap().diagnostics.iter().map(ToString::to_string).collect()
}

#[track_caller]
fn assert_warns(files: &[(&str, &str)], parts: &[&str]) {
    let found = diagnostics(files);
    assert!(found.len() == 1 && found[0].starts_with("warning"), "{files:?}: {found:?}");
    assert_says(&found[0], parts);
}

#[test]
fn a_name_that_fits_two_files_is_found_wherever_it_is_written() {
    for (path, text, name) in [
        ("scenes/main.toml", "entities.a.mesh.model = 'models/m'", "models/m"),
        ("prefabs/p.toml", "sound.clip = 's'", "s"),
        ("materials/m.toml", "texture = 'i'", "i"),
        ("scripts/a.lua", "return { start = function() audio.play('s') end }", "s"),
        ("scripts/a.lua", "return { start = function(self) self:play_sound('s') end }", "s"),
        ("scripts/a.lua", "return { start = function(self) self.mesh.model = 'models/m' end }", "models/m"),
    ] {
        assert_warns(&[(path, text)], &[&format!("\"{name}\" could be this file or")]);
    }
    let exact = ("scenes/main.toml", "entities.a.mesh.model = 'models/m.glb'");
    assert_eq!(diagnostics(&[exact, ("scripts/a.lua", "-- 'models/m'\nreturn {}")]), [""; 0]);
}

#[test]
fn a_clip_or_bone_needs_a_model() {
    for (path, text, cause) in [
        ("scenes/main.toml", "[entities.a]\nanimation.clip = 'walk'", "\"walk\" cannot play"),
        ("scenes/main.toml", "[entities.a]\nattach.bone = 'head'", "has no `parent`"),
        ("scenes/main.toml", "entities.a.mesh = {}\nentities.a.entities.b.attach.bone = 'head'", "with a `model`"),
        ("prefabs/p.toml", "[entities.a]\nanimation.mix = 'run'", "\"run\" cannot play"),
    ] {
        assert_warns(&[(path, text)], &[&format!("{path}:2"), cause]);
    }
}

#[test]
fn a_model_or_parent_that_may_come_later_gets_no_warning() {
    let files = [
        ("prefabs/hat.toml", "attach.bone = 'head'"),
        ("prefabs/base.toml", "animation.clip = 'walk'\nentities.hat.prefab = 'hat'"),
        ("scripts/dress.lua", "return { start = function(self) self.mesh.model = 'models/m.glb' end }"),
        (
            "scenes/main.toml",
            "entities.a = { prefab = 'base', mesh.model = 'models/m.glb' }\n\
             entities.b = { prefab = 'base', mesh = {}, behaviours = ['dress'] }",
        ),
    ];
    assert_eq!(diagnostics(&files), [""; 0]);
}
