//! What an export writes for each system, with stand-ins for the runtimes. `tools/platforms/run` plays the real ones.

use std::fs;

use tallow::game::{Layout, Options};
use tallow::internal::export::STAMP;

use crate::common::{Pack, Play, Ran, assert_says};

fn export(pack: &Pack, target: &str, more: &[&str]) -> Ran {
    let mut command = pack.command("export", &[&["--out", "out", "--target", target], more].concat());
    command.env("TALLOW_RUNTIMES", pack.beside("runtimes"));
    Ran::of(command)
}

fn put_runtime(pack: &Pack, path: &str, bytes: &[u8]) {
    let path = pack.beside("runtimes").join(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, bytes).unwrap();
}

fn with_web_runtime(files: &[(&str, &str)]) -> Pack {
    let pack = Pack::new(files);
    ["tallow.js.lzma", "tallow.wasm.lzma", "unpack.wasm"]
        .iter()
        .for_each(|it| put_runtime(&pack, &format!("web/{it}"), b"x"));
    put_runtime(&pack, "web/tallow.wasm", STAMP.as_bytes());
    pack
}

/// The headers of a 64-bit console program, and one section that holds the stamp.
fn windows_program() -> Vec<u8> {
    let mut bytes = vec![0; 0x600];
    let (optional, section) = (0x58, 0x58 + 240);
    let mut put = |at: usize, field: &[u8]| bytes[at..at + field.len()].copy_from_slice(field);
    let texts: [(usize, &[u8]); 4] = [(0, b"MZ"), (0x40, b"PE"), (section, b".text"), (0x400, STAMP.as_bytes())];
    texts.into_iter().for_each(|(at, text)| put(at, text));
    let in_file = [(0x3c, 0x40), (0x44, 0x1_8664), (0x54, 0x22_00f0), (optional, 0x20b)];
    let in_optional = [(32, 0x1000), (36, 0x200), (56, 0x2000), (60, 0x400), (68, 3), (108, 16)];
    let in_section = [(8, 0x200), (12, 0x1000), (16, 0x200), (20, 0x400)];
    let numbers = in_optional
        .map(|(at, it)| (optional + at, it))
        .into_iter()
        .chain(in_section.map(|(at, it)| (section + at, it)));
    numbers.chain(in_file).for_each(|(at, number)| put(at, &u32::to_le_bytes(number)));
    bytes
}

#[test]
fn a_runtime_that_is_missing_or_of_another_version_names_the_command_that_builds_it() {
    let pack = Pack::new(&[]);
    assert_says(&export(&pack, "windows", &[]).exits(1).stderr, &["no windows runtime", "tools/runtimes windows"]);
    put_runtime(&pack, "web/tallow.wasm", b"Tallow runtime 0.0.1+0");
    assert_says(&export(&pack, "Web", &[]).exits(1).stderr, &["another version", "tools/runtimes web"]);
    assert_says(&export(&pack, "amiga", &[]).exits(2).stderr, &["linux, windows, web"]);
    assert!(!pack.beside("out").exists());
    let own = fs::read(env!("CARGO_BIN_EXE_tallow")).unwrap();
    assert!(String::from_utf8_lossy(&own).contains(STAMP));
}

#[test]
fn for_windows_one_exe_has_the_game_its_name_and_icon_and_no_console() {
    let pack = Pack::new(&[
        ("pack.toml", "name = 'con'\ntitle = 'Hafen ü'\nversion = '2.1'\nicon = 'Art\\Badge.PNG'"),
        ("scripts/main.lua", "return { start = function() print('ahoy') end }"),
    ]);
    put_runtime(&pack, "windows/tallow.exe", &windows_program());
    assert_says(&export(&pack, "windows", &[]).exits(1).stderr, &["pack.toml:4", "Badge"]);
    fs::create_dir(pack.root().join("art")).unwrap();
    image::RgbaImage::from_pixel(4, 2, image::Rgba([200, 10, 10, 255]))
        .save(pack.root().join("art/badge.png"))
        .unwrap();
    (0..2).for_each(|_| _ = export(&pack, "windows", &[]).exits(0));

    let path = pack.beside("out/con-game.exe");
    let exe = editpe::Image::parse_file(&path).unwrap();
    assert_eq!(exe.subsystem(), editpe::constants::IMAGE_SUBSYSTEM_WINDOWS_GUI);
    let resources = exe.resource_directory().unwrap();
    let names = &resources.get_version_info().unwrap().unwrap().strings[0].strings;
    assert_eq!([&names["ProductName"], &names["FileVersion"]], ["Hafen ü", "2.1.0"]);
    let icon = image::load_from_memory(resources.get_main_icon().unwrap().unwrap()).unwrap().into_rgba8();
    assert_eq!([icon[(128, 128)].0, icon[(128, 10)].0], [[200, 10, 10, 255], [0; 4]]);
    assert!(!pack.beside("out/game.zip").exists());
    assert_eq!(Play::open(Options { layout: Layout::of(path), ..pack.options() }).printed(), ["ahoy"]);
}

#[test]
fn on_the_page_a_title_stays_text() {
    let title = "</title><script>alert(1)</script>\" {{script}}";
    let manifest = format!("name = 'game'\ntitle = '{title}'\ndescription = '{title}'");
    let pack = with_web_runtime(&[("pack.toml", &manifest), ("mods/night/pack.toml", "name = 'night'")]);
    export(&pack, "web", &[]).exits(0);
    let page = fs::read_to_string(pack.beside("out/index.html")).unwrap();
    assert_eq!(page.matches("&lt;/title&gt;&lt;script&gt;alert(1)&lt;/script&gt;&quot; {{script}}").count(), 3);
    for file in ["tallow.wasm.lzma", "game.zip", "mods/night.zip"] {
        assert_says(&page, &[&format!("[\"{file}\",{}]", fs::metadata(pack.beside("out").join(file)).unwrap().len())]);
    }
}

#[test]
fn a_shader_with_integers_and_first_values_is_fitted_to_webgl_and_one_that_cannot_be_is_refused() {
    let shader = "uniform float gain = 2, bands = 3;
        void surface(inout Surface s) {
            for (int i = 0; i < 3; i++) s.color += i * 0.1 * gain;
            s.alpha = pow(s.uv.x, 2) / bands;
        }";
    let pack = with_web_runtime(&[("shaders/glow.glsl", shader)]);
    export(&pack, "web", &[]).exits(0);
    pack.edit("shaders/glow.glsl", "/ bands", "/ noise1(1.0)");
    pack.tallow("check", &[]).exits(0);
    assert_says(&export(&pack, "web", &[]).exits(1).stderr, &["glow.glsl:4", "noise1", "nothing is exported"]);
}

#[test]
fn the_terrains_shader_compiles_for_webgl() {
    let shader = include_str!("../../engine/present/render/shaders/terrain.glsl");
    export(&with_web_runtime(&[("shaders/terrain.glsl", shader)]), "web", &[]).exits(0);
}

#[test]
fn for_macos_there_is_a_bundle() {
    let pack = Pack::new(&[("pack.toml", "name = 'my_game'\ntitle = 'Cats & <Dogs>'")]);
    put_runtime(&pack, "tallow", b"a program");
    (0..2).for_each(|_| _ = export(&pack, "macos", &["--program", "runtimes/tallow"]).exits(0));
    let read = |path: &str| fs::read(pack.beside("out/my_game.app/Contents").join(path)).unwrap();
    assert_eq!(read("MacOS/my_game"), b"a program");
    assert_says(&String::from_utf8(read("Info.plist")).unwrap(), &["Cats &amp; &lt;Dogs&gt;", "tallow.my-game"]);
    assert_eq!(image::load_from_memory(&read("Resources/icon.icns")[16..]).unwrap().width(), 512);
    assert!(read("Resources/game.zip").starts_with(b"PK"));
}

#[test]
fn a_dropped_mod_joins_the_running_game_and_stays_and_another_file_is_refused() {
    let other = Pack::new(&[
        ("pack.toml", "name = 'night'"),
        ("scripts/main.lua", "return { start = function() print('dusk') end }"),
    ]);
    put_runtime(&other, "tallow", b"");
    export(&other, "linux", &["--program", "runtimes/tallow"]).exits(0);
    let pack = Pack::new(&[]);
    let mut play = pack.play();
    play.ticks(3).game.install_mod(&other.beside("out/THIRD-PARTY.txt"));
    play.one_diagnostic(&["THIRD-PARTY.txt was not added", "zip"]);
    assert!(!pack.root().join("mods").exists());
    play.game.install_mod(&other.beside("out/game.zip"));
    assert_eq!(play.ticks(1).clean().printed(), ["dusk"]);
    assert_eq!(pack.play().printed(), ["dusk"]);
}
