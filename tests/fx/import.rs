//! `tallow import`, as the real program.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use tallow::internal::particle::{Collision, ParticleSettings, ParticleType, Turn};

use crate::common::{Pack, Ran, assert_says, samples, tallow};
use crate::fx::lab::{FLAT, RenderFixture, live, numbered};

pub const STANDARD: &str = "InitFn=StdInit\nExecFn=StdExec\nDrawFn=Std\n";

/// Writes a definition's folder outside the pack.
pub fn define(pack: &Pack, folder: &str, text: impl AsRef<[u8]>, graphics: Vec<u8>) -> PathBuf {
    let folder = pack.beside("clonk").join(format!("{folder}.c4d"));
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("Particle.txt"), text).unwrap();
    fs::write(folder.join("Graphics.png"), graphics).unwrap();
    folder
}

pub fn import(pack: &Pack, files: &[PathBuf]) -> Ran {
    let mut command = tallow();
    command.arg("import").args(files).arg("--into").arg(pack.root());
    Ran::of(command)
}

fn import_text(text: impl AsRef<[u8]>) -> (Pack, Ran) {
    let pack = Pack::new(&[]);
    let ran = import(&pack, &[define(&pack, "P", text, numbered(4, 3)).join("Particle.txt")]);
    (pack, ran)
}

fn settings(pack: &Pack) -> ParticleSettings {
    pack.play().clean().game.simulation().state().assets.named::<ParticleType>("p").unwrap().settings.clone()
}

const EVERY_KEY: &str = "[Particle]\nName=p\nMaxCount=300\nInitFn=StdInit\nExecFn=StdExec\nDrawFn=Std\n\
    CollisionFn=BounceY\nFace=0,8,8,16,-4,-8\nYOff=52\nDelay=2\nRepeats=3\nReverse=1\nFadeOutLen=1\nFadeOutDelay=5\n\
    RByV=2\nGravityAcc=-50\nWindDrift=100\nVertexCount=1\nVertexY=75\nAdditive=1\nAlphaFade=10\nParallaxity=50,0\nAttach=1";

#[test]
fn every_key_arrives_in_engine_units_with_a_comment() {
    let (pack, ran) = import_text(EVERY_KEY);
    assert_eq!(ran.exits(0).stderr, "");
    let got = settings(&pack);
    assert_eq!((got.max_count, got.collision, got.rotation), (300, Collision::BounceY, Turn::Pointing));
    assert_eq!((got.gravity, got.probe, got.ceiling, got.aspect), (-0.5, 0.75, Some(-2.0), Some(0.5)));
    assert_eq!((got.additive, got.attach, got.parallax.to_array()), (true, true, [0.5, 0.0]));
    let frames = got.frames;
    assert_eq!((frames.cell, frames.count, frames.repeats), (Some([0, 8, 8, 16]), Some(4), Some(3)));
    assert_eq!((frames.time, frames.reverse, frames.fade_out, frames.fade_out_time), (0.056, true, 1, Some(0.14)));
    let text = fs::read_to_string(pack.root().join("particles/p.toml")).unwrap();
    assert_says(&text, &["# GravityAcc=-50: ", "# AlphaFade=10: ", "# WindDrift=100: "]);
}

#[test]
fn a_file_as_people_save_it_gives_the_same_type() {
    let clean = settings(&import_text(EVERY_KEY).0);
    let utf16 = [0xfeff].into_iter().chain(EVERY_KEY.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let variants: [Vec<u8>; 7] = [
        format!("\u{feff}{}", EVERY_KEY.replace('\n', "\r\n")).into(),
        EVERY_KEY.replace('\n', "\r").into(),
        EVERY_KEY.replace('\n', " \n\n\t").replace('=', " = ").replace(',', ", ").into(),
        EVERY_KEY.replace("=300", "=0x12C").replace("Delay=2", "#Delay=9\n;Delay=8\nDelay=2").into(),
        format!("{EVERY_KEY}\nDelay=9\n[Other]\nMaxCount=1").into(),
        [b"# gr\xf6\xdfer\n", EVERY_KEY.as_bytes()].concat(),
        utf16,
    ];
    for variant in variants {
        assert_eq!(settings(&import_text(&variant).0), clean, "{}", String::from_utf8_lossy(&variant));
    }
}

#[test]
fn one_with_the_name_of_a_stock_type_takes_nothing_from_it() {
    let pack = Pack::new(&[]);
    let named = |name| define(&pack, name, format!("[Particle]\nName={name}\n{STANDARD}"), numbered(1, 1));
    import(&pack, &[named("p"), named("Fire")]).exits(0);
    let fire = pack.play().clean().game.simulation().state().assets.named::<ParticleType>("fire").unwrap();
    assert_eq!(ParticleSettings { image: Some("p.png".to_owned()), ..fire.settings.clone() }, settings(&pack));
}

#[test]
fn it_says_what_it_could_not_carry_over() {
    let keys = "AlphaFade=-3\nGravityacc=5\nDelay=1.5\nFace=8,0,8,8\nWindDrift=900";
    let (pack, ran) = import_text(format!("[Particle]\nName=p\nInitFn=SmokeInit\nExecFn=StdExec\nDrawFn=Std\n{keys}"));
    let said = [
        "Particle.txt:6: AlphaFade",
        "did you mean \"GravityAcc\"",
        "read as 1,",
        "4 frames, of which 3",
        "InitFn",
        "820",
    ];
    assert_says(&ran.exits(0).stderr, &said);
    assert_says(
        &fs::read_to_string(pack.root().join("particles/p.toml")).unwrap(),
        &["# Note: AlphaFade: not carried"],
    );
}

#[test]
fn a_bad_definition_gets_its_file_and_line_and_writes_nothing() {
    let smoke = "InitFn=SmokeInit\nExecFn=SmokeExec\nDrawFn=Smoke\n";
    for (keys, said) in [
        (format!("{STANDARD}Face=0,0,64,8"), "Particle.txt:5: Face: expected a cell"),
        (format!("{STANDARD}Face=0,0,8"), "Particle.txt:5: Face: expected a cell"),
        (format!("{STANDARD}MaxCount=99999999999"), "Particle.txt:5: MaxCount: expected 0 to 2000000"),
        (format!("{STANDARD}CollisionFn=Explode"), "Particle.txt:5: CollisionFn: unknown function"),
        (format!("{smoke}MinLifetime=50\nMaxLifetime=20"), "Particle.txt:6: MaxLifetime: expected 50 to"),
        ("InitFn=StdInit\nDrawFn=Std".to_owned(), "ExecFn: this key is required"),
    ] {
        let (pack, ran) = import_text(format!("[Particle]\n{keys}"));
        assert_says(&ran.exits(1).stderr, &[said]);
        assert!(!pack.root().join("particles").exists());
    }
}

#[test]
fn a_tree_imports_all_that_it_can_and_overwrites_nothing() {
    let pack = Pack::new(&[("particles/mine.toml", "rate = 5")]);
    let named = |name: &str, count: u32| format!("[Particle]\nName={name}\nMaxCount={count}\n{STANDARD}");
    define(&pack, "a/P", named("p", 1), numbered(1, 1));
    define(&pack, "b/P", named("p", 2), numbered(1, 1));
    define(&pack, "Mine", named("Mine", 3), numbered(1, 1));
    define(&pack, "Broken", named("broken", 4), b"not a picture".into());
    define(&pack, "Odd", named("../up", 5), numbered(1, 1));
    for _ in 0..2 {
        let said = ["imported as \"p-2\"", "mine.toml exists and differs", "Graphics.png: this is not", "as \"___up\""];
        assert_says(&import(&pack, &[pack.beside("clonk")]).exits(1).stderr, &said);
        assert_eq!(settings(&pack).max_count, 2);
        assert_eq!(fs::read_to_string(pack.root().join("particles/mine.toml")).unwrap(), "rate = 5");
        assert_eq!(fs::read_dir(pack.root().join("particles")).unwrap().count(), 7);
    }
    assert_says(&import(&pack, &[pack.root()]).exits(1).stderr, &["nothing to import here"]);
}

fn standard(keys: &str) -> ParticleSettings {
    settings(&import_text(format!("[Particle]\nName=p\n{STANDARD}{keys}")).0)
}

#[test]
fn what_is_left_out_or_has_no_digits_takes_its_default() {
    let got = standard("");
    assert_eq!((got.max_count, got.collision, got.rotation), (256, Collision::None, Turn::Upright));
    assert_eq!((got.gravity, got.wind_drag, got.fade, got.probe, got.ceiling), (0.0, 0.0, 0.0, 0.0, None));
    assert_eq!((got.additive, got.attach, got.parallax.to_array()), (false, false, [1.0; 2]));
    assert_eq!((got.frames.cell, got.frames.count, got.frames.time), (Some([0, 0, 32, 24]), Some(1), 0.0));
    assert_eq!(standard("MaxCount=many\nGravityAcc=\"50\"\nFace=5,5\nParallaxity=100"), got);
    assert_eq!(standard("Parallaxity=50").parallax.to_array(), [0.5, 1.0]);
    assert_eq!(standard("GravityAcc=-0x32 ;rises").gravity, -0.5);
}

#[test]
fn what_does_nothing_in_clonk_does_nothing_here() {
    let idle = "WindDrift=20\nCollisionFn=Die\nVertexY=50\nMinLifetime=5\nMaxLifetime=9\nAlphaFade=-3\n\
        Repeats=2\nReverse=1\nFadeOutDelay=4";
    assert_eq!(standard(idle), standard(""));
    assert_eq!(standard("Face=0,0,8,8,-5,-5"), standard("Face=0,0,8,8"));
    let smoke = |keys: &str| {
        let own = "InitFn=SmokeInit\nExecFn=SmokeExec\nDrawFn=Smoke\nFace=0,0,8,4\nMaxCount=9\nParallaxity=50,50";
        settings(&import_text(format!("[Particle]\nName=p\n{own}\n{keys}")).0)
    };
    let got = smoke("GravityAcc=100\nAdditive=1\nRByV=1\nVertexCount=1\nAlphaFade=9\nDelay=2\nAttach=1\nYOff=9");
    assert_eq!(got, smoke(""));
    assert_eq!((got.max_count, got.parallax.x, got.aspect, got.rotation), (9, 0.5, Some(1.0), Turn::Upright));
}

#[test]
fn each_function_and_rotation_has_its_counterpart() {
    for (function, collision, mode, turn) in [
        ("", Collision::Block, 0, Turn::Upright),
        ("CollisionFn=Bounce", Collision::Reverse, 1, Turn::Velocity),
        ("CollisionFn=Stop", Collision::Stop, 2, Turn::Pointing),
        ("CollisionFn=Die", Collision::Die, 3, Turn::Tumble),
    ] {
        let got = standard(&format!("VertexCount=2\nRByV={mode}\n{function}"));
        assert_eq!((got.collision, got.rotation), (collision, turn));
    }
}

#[test]
fn frames_are_the_whole_cells_of_the_first_row() {
    let count = |face: &str| standard(&format!("Face={face}")).frames.count;
    assert_eq!([count("0,0,8,8"), count("0,0,10,8"), count("0,0,1,1")], [Some(4), Some(3), Some(32)]);
    assert_eq!(standard("Face=0,0,8,8\nDelay=3\nFadeOutLen=1").frames.fade_out_time, Some(0.028));
}

#[test]
fn letter_case_counts_and_a_name_is_the_rest_of_its_line() {
    for (old, new, said) in [
        ("[Particle]", "[particle]", "no [Particle] section"),
        ("StdInit", "stdinit", "InitFn: unknown function"),
        ("StdExec", "Exec", "ExecFn: unknown function"),
        ("=Std\n", "=\"Std\"\n", "DrawFn: unknown function"),
        ("InitFn", "initfn", "InitFn: this key is required"),
        ("DrawFn", "#DrawFn", "DrawFn: this key is required"),
    ] {
        assert_says(&import_text(EVERY_KEY.replace(old, new)).1.exits(1).stderr, &[said]);
    }
    for (name, said) in [("p ;soot", "all of this is the name"), (&"p".repeat(31), "allows 30 characters")] {
        let (_, ran) = import_text(EVERY_KEY.replace("Name=p", &format!("Name=  {name}")));
        assert_says(&ran.exits(0).stderr, &[said]);
    }
}

#[test]
fn a_definition_needs_its_picture_and_brings_nothing_else_from_its_folder() {
    let pack = Pack::new(&[]);
    let folder = define(&pack, "Other", EVERY_KEY, numbered(4, 3));
    fs::write(folder.join("DefCore.txt"), "[DefCore]\nid=ROCK").unwrap();
    import(&pack, std::slice::from_ref(&folder)).exits(0);
    let made = fs::read_dir(pack.root().join("particles")).unwrap().map(|entry| entry.unwrap().file_name());
    assert_eq!(BTreeSet::from_iter(made), ["p.png".into(), "p.toml".into()].into());
    fs::remove_file(folder.join("Graphics.png")).unwrap();
    assert_says(&import(&pack, &[folder]).exits(1).stderr, &["no Graphics.png"]);
}

/// Uses the sample files.
#[test]
#[ignore = "needs TALLOW_SAMPLES"]
fn every_clonk_sample_imports_and_draws() {
    let folder = samples("clonk");
    let pack = Pack::new(&[("scenes/main.toml", &FLAT.replace("{}", "{ color = '#406080' }"))]);
    let ran = import(&pack, &[folder]).exits(0);
    let names: Vec<&str> =
        ran.stdout.lines().map(|line| line.rsplit('/').next().unwrap().trim_end_matches(".toml")).collect();
    assert_eq!(names.len(), 60);
    let (mut play, mut fixture) = (pack.play(), RenderFixture::new(32, 32));
    let empty = fixture.shoot(&play);
    for name in names {
        play.eval(&format!("particles.clear(); particles.create('{name}', {{ size = 1, count = 3 }})"));
        assert_eq!(live(&play, name).len(), 3, "{name}");
        assert!((0..12).any(|_| fixture.shoot(play.ticks(1)) != empty), "{name} draws nothing");
    }
    play.clean();
}
