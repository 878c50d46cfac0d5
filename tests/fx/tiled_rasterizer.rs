//! Compares maps with the pictures that Tiled's own `tmxrasterizer` makes of them.

use std::fs;
use std::io::Read;
use std::path::Path;
use std::process::Command;

use image::RgbaImage;

use crate::common::Pack;
use crate::fx::lab::{CLEAR, RenderFixture, png};

const EXAMPLES: &str = "/usr/share/doc/tiled/examples";

fn is_installed() -> bool {
    let found = Command::new("tmxrasterizer").arg("--version").env("QT_QPA_PLATFORM", "offscreen").output().is_ok();
    if !found {
        eprintln!("skipped: Tiled is not installed");
    }
    found
}

/// Debian gzips the larger files. Shapes are hidden, since Tiled draws their outlines and a game does not.
/// So are objects from templates, which `tmxrasterizer` 1.8 leaves out.
fn copy_examples(from: &Path, pack: &Pack, to: &str) {
    for path in fs::read_dir(from).unwrap().map(|entry| entry.unwrap().path()) {
        let name = format!("{to}/{}", path.file_name().unwrap().display());
        if path.is_dir() {
            copy_examples(&path, pack, &name);
            continue;
        }
        // Rules for automapping are not maps to play.
        if name.contains("/rule_") {
            continue;
        }
        let mut bytes = fs::read(&path).unwrap();
        if name.ends_with(".gz") {
            let packed = std::mem::take(&mut bytes);
            flate2::read::GzDecoder::new(packed.as_slice()).read_to_end(&mut bytes).unwrap();
        }
        let name = name.trim_end_matches(".gz");
        if name.ends_with(".tmx") {
            let hide = |line: &str| match ["gid=", "visible="].iter().any(|key| line.contains(key)) {
                true => line.to_owned(),
                false => line.replace("<object ", "<object visible=\"0\" "),
            };
            bytes = String::from_utf8(bytes).unwrap().split_inclusive('\n').map(hide).collect::<String>().into();
        }
        pack.write(name, bytes);
    }
}

/// The share of pixels, in percent, that are more than 3 levels from Tiled's. `corner` is the map's pixel at the top
/// left of Tiled's picture, which leaves the `background` colour out.
fn difference(pack: &Pack, file: &str, corner: [i32; 2], background: [u8; 3]) -> f32 {
    let reference = pack.beside("tiled.png");
    let mut command = Command::new("tmxrasterizer");
    command.env("QT_QPA_PLATFORM", "offscreen").arg("--no-smoothing").arg(pack.root().join("maps").join(file));
    let output = command.arg(&reference).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let wanted: RgbaImage = image::open(reference).unwrap().into_rgba8();
    assert!(wanted.pixels().any(|pixel| pixel[3] > 0), "{file}");

    let (width, height) = wanted.dimensions();
    let [x, y] =
        [(corner[0], width), (corner[1], height)].map(|(start, side)| (start as f32 + side as f32 / 2.0) / 32.0);
    let scene = format!(
        "background = {{}}\nquality.antialias = false\nentities.level.tilemap.map = '{}'\n\
         entities.eye = {{ position = [{x}, {}, 10], camera = {{ orthographic = true, pixels_per_metre = 32 }} }}",
        file.rsplit_once('.').unwrap().0,
        -y
    );
    pack.write("scenes/main.toml", scene);
    let got = RenderFixture::new(width, height).shoot(pack.play().clean()).0;
    let differs = |(got, wanted): &(&image::Rgba<u8>, &image::Rgba<u8>)| {
        let opacity = f32::from(wanted[3]) / 255.0;
        let over = |at: usize| f32::from(wanted[at]) * opacity + f32::from(background[at]) * (1.0 - opacity);
        (0..3).any(|at| (f32::from(got[at]) - over(at)).abs() > 3.0)
    };
    let share = got.pixels().zip(wanted.pixels()).filter(differs).count() as f32 * 100.0 / (width * height) as f32;
    println!("{file}: {share:.4}% of {width} by {height} pixels differ");
    share
}

#[test]
fn tileds_example_maps_look_as_they_do_in_tiled() {
    if !is_installed() || !Path::new(EXAMPLES).join("desert.tmx").exists() {
        return eprintln!("skipped: {EXAMPLES} is missing");
    }
    let pack = Pack::new(&[]);
    copy_examples(Path::new(EXAMPLES), &pack, "maps");
    // Where a picture is turned, scaled or between pixels, Qt and OpenGL round to different texels along its edges.
    let examples = [
        ("desert.tmx", [0; 3], 0.0),
        ("sewers.tmx", [0; 3], 0.0),
        ("sewer_automap/sewers.tmx", [0; 3], 0.0),
        ("perspective_walls.tmx", [0; 3], 0.0),
        ("rpg/island.tmx", [0; 3], 0.0),
        ("orthogonal-outside.tmx", [0; 3], 0.3),
        ("isometric_grass_and_water.tmx", [0; 3], 0.0),
        ("isometric_staggered_grass_and_water.tmx", [0; 3], 0.0),
        ("hexagonal-mini.tmx", [0; 3], 0.0),
        ("test_hexagonal_tile_60x60x30.tmx", [0; 3], 0.1),
        ("sticker-knight/ui/title.json", [0x3b, 0x97, 0xd3], 0.5),
        ("sticker-knight/map/sandbox.tmx", [0x27, 0xb9, 0x9a], 0.5),
        ("sticker-knight/map/sandbox2.tmx", [0x35, 0x49, 0x5e], 0.5),
    ];
    let wrong = examples.iter().filter(|(file, background, most)| difference(&pack, file, [0, 0], *background) > *most);
    assert_eq!(Vec::from_iter(wrong.map(|(file, ..)| *file)), [""; 0]);
}

/// Tall, soft-edged tiles from two images overlap, so any mistake in their order or their blending shows.
#[test]
fn every_grid_orders_flips_tints_and_blends_as_tiled_does() {
    if !is_installed() {
        return;
    }
    let pack = Pack::new(&[]);
    for (name, height, blue) in [("low", 16, 40), ("tall", 28, 220)] {
        let texel =
            |x: u32, y: u32| [(x * 5) as u8, (y * 9) as u8, blue, if x % 24 < 5 && name == "tall" { 128 } else { 255 }];
        pack.write(&format!("maps/{name}.png"), png(48, height, |x, y| if y < 2 { CLEAR } else { texel(x, y) }));
    }
    let layer = |keys: &str, step: u32, tiles: u32| {
        let gids = Vec::from_iter((0..30u32).map(|at| ((at * step / 2 % (tiles + 1)) | (at % 4) << 30).to_string()));
        format!(r#"<layer {keys} width="6" height="5"><data encoding="csv">{}</data></layer>"#, gids.join(","))
    };
    let body = format!(
        r##"<tileset firstgid="1" name="low" tilewidth="24" tileheight="16"><image source="low.png"/></tileset>
        <tileset firstgid="3" name="tall" tilewidth="24" tileheight="28"><tileoffset x="2" y="3"/><image source="tall.png"/></tileset>
        {}{}{}<objectgroup><object id="1" gid="3" x="40" y="48" width="24" height="28"/>
        <object id="2" gid="2147483649" x="64" y="56" width="48" height="32"/></objectgroup>"##,
        layer(r#"name="a""#, 7, 4),
        layer(r#"name="b" opacity="0.5""#, 3, 4),
        // Tiled adds some of the tint itself to soft pixels, so this layer has none.
        layer(r##"name="c" opacity="0.3" tintcolor="#80c0ff""##, 5, 2),
    );
    let mut grids = vec!["'orthogonal'".to_owned(), "'orthogonal' renderorder='left-up'".to_owned()];
    grids.push("'isometric' renderorder='left-up'".to_owned());
    for kind in ["'staggered'", "'hexagonal' hexsidelength='8'"] {
        for (axis, index) in [("x", "odd"), ("x", "even"), ("y", "odd"), ("y", "even")] {
            grids.push(format!("{kind} staggeraxis='{axis}' staggerindex='{index}'"));
        }
    }
    grids.retain(|grid| {
        let map = format!("<map orientation={grid} width='6' height='5' tilewidth='24' tileheight='16'>{body}</map>");
        pack.write("maps/m.tmx", map);
        difference(&pack, "m.tmx", [0, 0], [0; 3]) > 0.0
    });
    assert_eq!(grids, [""; 0]);
}
