//! Opening a large pack, and preloading a part of it.

use std::error::Error;
use std::fs;
use std::io::Cursor;
use std::path::Path;
use std::time::{Duration, Instant};

use image::{ImageFormat, Rgba, RgbaImage};

use super::{BenchResult, Benchmark, median_of, print, time};
use crate::app::game::{Game, Options};
use crate::core::input::Input;
use crate::core::pack::Layout;

pub(crate) const BENCHMARKS: &[Benchmark] = &[("loading", loading)];

const SHEETS_A_SCENE: usize = 8;
const SCENES: usize = 64;
/// Each sheet's file is padded to this, which makes 8 GB in all. The padding is a hole, and takes no room on disk.
const FILE_BYTES: u64 = 16 << 20;

/// Each scene shows a frame of each of its own sheets, which are 2048 pixels a side.
fn write_pack(folder: &Path, scenes: usize) -> BenchResult {
    let mut png = Cursor::new(Vec::new());
    RgbaImage::from_fn(2048, 2048, |x, y| Rgba([(x / 64) as u8, (y / 64) as u8, 0, 255]))
        .write_to(&mut png, ImageFormat::Png)?;
    ["scenes", "sprites"].iter().try_for_each(|name| fs::create_dir_all(folder.join(name)))?;
    fs::write(folder.join("pack.toml"), "name = 'bench'\nstart = 'level0'")?;
    for scene in 0..scenes {
        let mut text = String::new();
        for sheet in scene * SHEETS_A_SCENE..(scene + 1) * SHEETS_A_SCENE {
            let path = folder.join(format!("sprites/sheet{sheet}.png"));
            fs::write(&path, png.get_ref())?;
            fs::OpenOptions::new().write(true).open(path)?.set_len(FILE_BYTES)?;
            text += &format!("entities.it{sheet}.sprite = {{ sheet = 'sheet{sheet}', frame = 0 }}\n");
        }
        fs::write(folder.join(format!("scenes/level{scene}.toml")), text)?;
    }
    Ok(())
}

fn open(folder: &Path) -> Result<Game, Box<dyn Error>> {
    let options = Options { layout: Layout::of(folder), loads_in_background: true, ..Options::default() };
    let game = Game::open(options)?;
    game.log.standing().first().cloned().map_or(Ok(game), |diagnostic| Err(diagnostic.into()))
}

fn megabytes(game: &Game) -> f64 {
    game.state().assets.bytes_in_memory() as f64 / f64::from(1 << 20)
}

fn change_scene(game: &mut Game, scene: usize) -> Result<f64, String> {
    let mut result = Ok(String::new());
    let milliseconds = time(|| result = game.evaluate(&format!("world.load_scene('level{scene}')")));
    result.map(|_| milliseconds)
}

/// Opening a pack that has only the first scene, and one of 8 GB. Then a change of scene without a preload and with
/// one, the longest tick during that preload, and the assets in memory after ten more scenes.
fn loading() -> BenchResult {
    let folder = tempfile::tempdir()?;
    let (small, large) = (folder.path().join("small"), folder.path().join("large"));
    write_pack(&small, 1).and_then(|()| write_pack(&large, SCENES))?;
    for (name, pack) in [("small", &small), ("large", &large)] {
        let (mut times, mut held) = (Vec::new(), 0.0);
        for _ in 0..5 {
            let (start, game) = (Instant::now(), open(pack)?);
            times.push(start.elapsed().as_secs_f64() * 1e3);
            held = megabytes(&game);
        }
        print(&format!("loading_open_{name}"), median_of(times));
        print(&format!("loading_open_{name}_megabytes"), held);
    }
    let mut game = open(&large)?;
    print("loading_scene_change", change_scene(&mut game, 1)?);
    game.evaluate("game.preload({ 'scenes/level2' })")?;
    let mut longest = 0.0f64;
    while game.evaluate("game.preload_progress")? != "1" {
        longest = longest.max(time(|| game.tick(Input::default())));
        std::thread::sleep(Duration::from_millis(16));
    }
    print("loading_tick_in_preload", longest);
    print("loading_scene_change_preloaded", change_scene(&mut game, 2)?);
    game.evaluate("game.preload({})")?;
    (3..13).try_for_each(|scene| change_scene(&mut game, scene).map(|_| game.tick(Input::default())))?;
    print("loading_later_megabytes", megabytes(&game));
    Ok(())
}
