//! Files are read when they are needed and dropped when they are not, and a game cannot tell.

use std::fs;
use std::io::{Cursor, Write};
use std::rc::Rc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, LazyLock};

use image::{ImageFormat, RgbaImage};
use tallow::Registry;
use tallow::asset::{Asset, Image, Loader};
use tallow::data::Diagnostic;
use tallow::game::{Layout, Options, capture};
use tallow::render::Renderer;

use crate::common::{Pack, Play, assert_says, check, in_repository, wav};
use crate::ui::driver::UiDriver;

const MB: u64 = 1 << 20;

/// Its first pixel is not opaque, so a sheet need not look at the others.
pub fn png(side: u32, red: u8) -> Vec<u8> {
    let (mut bytes, pixels) = (Cursor::new(Vec::new()), [red, 0, 0, 128].repeat((side * side) as usize));
    RgbaImage::from_raw(side, side, pixels).unwrap().write_to(&mut bytes, ImageFormat::Png).unwrap();
    bytes.into_inner()
}

pub fn held(play: &Play) -> u64 {
    play.game.state().assets.bytes_in_memory() / MB
}

/// A pack that is too large to be read as it opens.
fn large(files: &[(&str, &str)]) -> Pack {
    let pack = Pack::new(files);
    fs::File::create(pack.root().join("0.bin")).unwrap().set_len(5 * MB).unwrap();
    pack
}

/// A game that expects edits.
fn watched(pack: &Pack) -> Options {
    Options { watch: true, ..pack.options() }
}

/// The scenes `level0` and on, each with its own sheet of 16 MB.
pub fn levels(count: usize) -> Pack {
    static SHEET: LazyLock<Vec<u8>> = LazyLock::new(|| png(2048, 1));
    let pack = large(&[]);
    for level in 0..count {
        pack.write(&format!("sprites/sheet{level}.png"), &*SHEET);
        pack.write(
            &format!("scenes/level{level}.toml"),
            format!("entities.it.sprite = {{ sheet = 'sheet{level}', frame = 0 }}"),
        );
    }
    pack
}

fn zip_of(pack: &Pack) -> Layout {
    let mut zip = zip::ZipWriter::new(fs::File::create(pack.beside("game.zip")).unwrap());
    for file in crate::common::disk(pack.layout()).read(&mut Vec::new()).0["game"].values() {
        zip.start_file(&file.path, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(&file.read().unwrap()).unwrap();
    }
    zip.finish().unwrap();
    Layout::of(pack.beside("game.zip"))
}

fn red_of(play: &Play, name: &str) -> Option<u8> {
    play.game.state().assets.named::<Image>(name).map(|image| image.pixels[(0, 0)][0])
}

/// Long enough for all that is unused to be dropped.
fn idle(play: &mut Play) {
    play.ticks(40 * 60);
    assert_eq!(play.game.state().assets.bytes_in_memory(), 0);
}

/// The bytes that this thread has read from any file.
#[cfg(target_os = "linux")]
fn bytes_read() -> Option<u64> {
    let counts = fs::read_to_string("/proc/thread-self/io").ok()?;
    counts.lines().find_map(|line| line.strip_prefix("rchar: ")?.parse().ok())
}

#[test]
fn a_pack_of_8_gb_opens_and_saves_with_what_its_first_scene_uses() {
    let pack = levels(3);
    pack.write("scenes/main.toml", "entities.it = { sprite.sheet = 'sheet0', text.text = 'Hello' }");
    let kinds = ["sprites/*.png", "images/*.jpg", "models/*.glb", "music/*.ogg", "fonts/*.ttf", "models/*.bin"];
    for (index, path) in kinds.iter().cycle().take(64).enumerate() {
        let path = path.replace('*', &format!("unused{index}"));
        pack.write(&path, "");
        fs::OpenOptions::new().write(true).open(pack.root().join(path)).unwrap().set_len(128 * MB).unwrap();
    }
    #[cfg(target_os = "linux")]
    let before = bytes_read();
    let mut play = pack.play();
    play.ticks(2).game.save("slot").unwrap();
    play.game.load("slot").unwrap();
    assert_eq!(held(play.reload().clean()), 16);
    #[cfg(target_os = "linux")]
    assert!(before.zip(bytes_read()).is_none_or(|(before, after)| after - before < 16 * MB));
}

#[test]
fn a_zip_loads_as_its_folder_does_and_takes_its_saves_as_they_are() {
    let pack = levels(3);
    pack.write("data/long.txt", "word ".repeat(20_000));
    pack.write(
        "scripts/main.lua",
        "game.read('data/long.txt') return { on_reload = function() print('reloaded') end }",
    );
    let mut folder = pack.play();
    let mut zipped = Play::open(Options { layout: zip_of(&pack), ..pack.options() });
    assert!(held(&zipped) < 2);
    for play in [&mut folder, &mut zipped] {
        play.eval("world.load_scene('level1')");
        assert!((16..18).contains(&held(play.ticks(1).clean())));
    }
    assert_eq!(folder.hash(), zipped.hash());
    folder.game.save("slot").unwrap();
    zipped.game.load("slot").unwrap();
    assert_eq!((zipped.printed(), zipped.hash()), (Vec::new(), folder.hash()));

    // It has the same size.
    pack.write("data/long.txt", "term ".repeat(20_000));
    let mut edited = pack.play();
    edited.game.load("slot").unwrap();
    assert_eq!(edited.printed(), ["reloaded"]);
}

#[test]
fn the_sheets_of_scenes_that_are_left_are_dropped_and_a_rewind_brings_them_back() {
    let pack = levels(8);
    let (mut play, mut hashes) = (pack.play(), Vec::new());
    for level in 0..8 {
        play.eval(&format!("world.load_scene('level{level}')"));
        hashes.push(play.ticks(80).hash());
        assert!((16..=49).contains(&held(&play)), "{} MB in level {level}", held(&play));
    }
    for level in [0, 5] {
        play.game.seek(80 * (level as u64 + 1));
        assert_eq!(play.clean().hash(), hashes[level]);
    }
}

#[test]
fn the_textures_of_dropped_sheets_leave_the_gpu() {
    let pack = levels(7);
    let (mut play, mut renderer) = (pack.play(), Renderer::headless().unwrap());
    let objects = Vec::from_iter((0..7).map(|level| {
        play.eval(&format!("world.load_scene('level{level}')"));
        play.eval("world.spawn({ camera = {}, position = vector.create(0, 0, 9) })");
        (0..2).for_each(|_| _ = capture(&play.ticks(1).game, &mut renderer, glam::UVec2::splat(16)));
        renderer.statistics().gpu_objects
    }));
    assert!(objects[0] < objects[1] && objects[3] == objects[6], "{objects:?}");
}

#[test]
fn only_the_fonts_that_a_text_needs_are_held() {
    let pack = large(&[("scenes/main.toml", "entities.words.widget.text = 'Hello'")]);
    let font = fs::read("/usr/share/fonts/truetype/noto/NotoSansArabic-Regular.ttf").expect("tools/test installs Noto");
    (0..20).for_each(|n| pack.write(&format!("fonts/{n}.ttf"), &font));
    let mut play = pack.play();
    let bytes = |play: &mut Play| {
        play.area("words");
        play.clean().game.state().assets.bytes_in_memory()
    };
    let before = bytes(&mut play);
    play.eval("world.find('words').widget.text = 'سلام'");
    assert_eq!(bytes(&mut play) - before, font.len() as u64);
}

#[test]
fn every_kind_of_asset_is_dropped_once_nothing_uses_it() {
    let model = fs::read_dir(in_repository("scripts/models")).unwrap().flatten().next().unwrap().path();
    let pack = large(&[
        ("maps/cave.toml", "sheet = 'tiles'\nlegend.'#'.frame = 0\nlayers.main.rows = '##'"),
        ("particles/mote.toml", "image = 'mote.png'"),
        ("data/list.json", "[1, 2]"),
        (
            "prefabs/all.toml",
            "entities.a.sprite.sheet = 'hero'\nentities.b.tilemap.map = 'cave'\n\
             entities.c = { mesh.model = 'it.glb', animation = {} }\n\
             entities.d = { terrain_mesh.height_map = 'hills.png', body = { kind = 'fixed', shape = 'terrain' } }\n\
             entities.e.sound.clip = 'hum.wav'",
        ),
    ]);
    ["sprites/hero.png", "sprites/tiles.png", "hills.png", "particles/mote.png"]
        .iter()
        .for_each(|it| pack.write(it, png(64, 1)));
    pack.write("it.glb", fs::read(model).unwrap());
    pack.write("hum.wav", wav::float(8000, [0.5; 800]));
    let mut play = Play::open(Options { history: false, ..pack.options() });
    idle(play.clean());
    play.eval("world.spawn('all') game.read('data/list.json')");
    assert!(play.ticks(2).clean().game.state().assets.bytes_in_memory() > 4 * 64 * 64 * 2);
    play.eval("world.find('all'):despawn()");
    play.ticks(600);
    idle(play.clean());
}

#[test]
fn an_image_stays_while_a_component_names_it_even_if_nothing_draws_it() {
    let pack = large(&[
        ("materials/wall.toml", "texture = 'wall.png'"),
        ("scenes/main.toml", "entities.it.mesh.material = 'wall'"),
    ]);
    pack.write("wall.png", png(1024, 1));
    let mut play = Play::open(Options { history: false, ..pack.options() });
    play.ticks(1);
    // As the renderer does while the mesh is in view.
    let state = play.game.state();
    let mesh = state.world.get::<tallow::internal::model::Mesh>(state.world.find("it").unwrap()).unwrap();
    let material = state.assets.get(mesh.material.as_ref().unwrap()).unwrap();
    state.assets.get(material.texture.as_ref().unwrap()).unwrap();
    drop((material, mesh));
    drop(state);
    assert_eq!(held(play.ticks(40 * 60)), 4);
    play.eval("world.find('it'):despawn()");
    idle(play.ticks(40 * 60));
}

#[test]
fn a_dropped_asset_keeps_its_last_good_version_and_its_past() {
    let pack = large(&[]);
    ["edited.png", "broken.png", "deleted.png"].iter().for_each(|name| pack.write(name, png(1, 10)));
    let reds = |play: &Play| ["edited.png", "broken.png", "deleted.png"].map(|name| red_of(play, name));
    let mut play = Play::open(watched(&pack));
    assert_eq!(reds(&play), [Some(10); 3]);
    idle(&mut play);
    pack.write("edited.png", png(1, 20));
    pack.write("broken.png", "not a picture");
    fs::remove_file(pack.root().join("deleted.png")).unwrap();
    let before = play.tick() - 1;
    assert_eq!(reds(play.reload().ticks(1)), [Some(20), Some(10), Some(10)]);
    assert_says(&play.diagnostics().join("\n"), &["broken.png", "not a whole PNG", "deleted.png"]);
    idle(&mut play);
    play.game.seek(before);
    assert_eq!(reds(&play), [Some(10); 3]);
}

#[test]
fn writing_a_file_again_as_it_was_keeps_its_asset() {
    let pack = large(&[]);
    pack.write("it.png", png(1, 10));
    let mut play = pack.play();
    let image = |play: &Play| play.game.state().assets.named::<Image>("it.png").unwrap();
    let before = image(&play);
    pack.write("it.png", png(1, 10));
    assert!(Arc::ptr_eq(&before, &image(play.reload())));
}

#[test]
fn a_replay_has_the_earlier_version_of_a_large_file_that_was_dropped_and_then_edited() {
    let script = "return { update = function(self) \
        if game.tick % 2500 == 1 then self.word = game.read('data/long.txt'):sub(1, 4) end end }";
    let pack = large(&[("scripts/main.lua", script), ("data/long.txt", &"word ".repeat(20_000))]);
    let replay = pack.beside("it.replay");
    let mut play = Play::open(Options { record: Some(replay.clone()), ..watched(&pack) });
    play.ticks(2400);
    pack.write("data/long.txt", "term ".repeat(20_000));
    play.reload().ticks(200).clean().game.close();
    let mut again = Play::open(Options { replay: Some(replay), ..pack.options() });
    assert_eq!(again.ticks(2600).clean().hash(), play.hash());
}

#[test]
fn a_file_that_goes_before_it_is_read_is_an_error_with_its_name() {
    let pack = large(&[]);
    pack.write("it.png", png(1, 10));
    let mut play = pack.play();
    fs::remove_file(pack.root().join("it.png")).unwrap();
    assert_eq!(red_of(&play, "it.png"), None);
    play.one_diagnostic(&["[game] it.png", "cannot be read"]);
    pack.write("it.png", png(1, 20));
    assert_eq!(red_of(play.reload().clean(), "it.png"), Some(20));
}

#[cfg(unix)]
#[test]
fn a_link_that_takes_a_listed_files_place_is_not_followed() {
    let pack = large(&[]);
    pack.write("it.png", png(1, 10));
    fs::write(pack.beside("outside.png"), png(1, 20)).unwrap();
    let mut play = pack.play();
    fs::remove_file(pack.root().join("it.png")).unwrap();
    std::os::unix::fs::symlink(pack.beside("outside.png"), pack.root().join("it.png")).unwrap();
    assert_eq!(red_of(&play, "it.png"), None);
    play.one_diagnostic(&["it.png", "inside the pack"]);
}

#[test]
fn a_large_sheet_is_checked_by_check_by_the_first_scene_and_by_an_edit() {
    let pack = levels(3);
    pack.edit("scenes/level1.toml", "frame = 0", "frame = 7");
    let found = check(&pack.layout()).unwrap().diagnostics;
    assert_says(&found[0].to_string(), &["scenes/level1.toml:1", "a frame from 0 to 0"]);

    let mut play = pack.play();
    pack.edit("scenes/level2.toml", "frame = 0", "frame = 8");
    play.clean().reload().one_diagnostic(&["scenes/level2.toml:1", "got 8"]);

    pack.write("pack.toml", "name = 'game'\nstart = 'level1'");
    pack.play().one_diagnostic(&["scenes/level1.toml:1", "got 7"]);
}

#[test]
fn a_sheet_that_is_broken_before_its_first_use_has_a_last_good_version() {
    let pack = levels(1);
    pack.write("sprites/sheet0.toml", "image = 'sheet0.png'");
    let mut play = pack.play();
    pack.write("sprites/sheet0.toml", "image = ");
    play.reload().one_diagnostic(&["sprites/sheet0.toml:1"]).eval("world.load_scene('level0')");
    assert_eq!(held(play.ticks(40 * 60)), 16);
}

static ALIVE: AtomicUsize = AtomicUsize::new(0);
static MOST_ALIVE: AtomicUsize = AtomicUsize::new(0);

/// It claims 16 MB, and counts how many of it there are.
struct Slab;

impl Asset for Slab {
    const KIND: &'static str = "slab";
    const FOLDER: &'static str = "slabs";
    const EXTENSIONS: &'static [&'static str] = &["slab"];
    const IS_DROPPABLE: bool = true;

    fn load(loader: &Loader) -> Result<Slab, Diagnostic> {
        loader.reserve(16 * MB)?;
        if loader.bytes() != b"whole" {
            return Err(loader.error(0, "it is cracked"));
        }
        MOST_ALIVE.fetch_max(ALIVE.fetch_add(1, SeqCst) + 1, SeqCst);
        Ok(Slab)
    }
}

impl Drop for Slab {
    fn drop(&mut self) {
        ALIVE.fetch_sub(1, SeqCst);
    }
}

#[test]
fn check_finds_every_broken_file_with_few_in_memory_at_once() {
    let (pack, mut registry) = (large(&[]), Registry::standard());
    registry.add_asset::<Slab>();
    (0..200).for_each(|n| pack.write(&format!("slabs/{n}.slab"), if n % 50 == 49 { "cracked" } else { "whole" }));
    let others = ["sprites/a.png", "b.jpg", "c.glb", "d.ogg", "e.ttf", "maps/f.tmx"];
    others.iter().for_each(|path| pack.write(path, "nonsense ".repeat(5000)));
    let report = tallow::internal::game::check(&Rc::new(registry), &pack.layout()).unwrap();
    let found = Vec::from_iter(report.diagnostics.iter().map(ToString::to_string)).join("\n");
    assert_says(&found, &["slabs/49.slab", "slabs/99.slab", "slabs/149.slab", "slabs/199.slab"]);
    assert_says(&found, &others);
    assert!((1..=5).contains(&MOST_ALIVE.load(SeqCst)), "{MOST_ALIVE:?}");
}
