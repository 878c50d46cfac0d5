//! What compiling shaders costs a player whose driver has yet to cache any.

use std::path::Path;
use std::time::Duration;

use cpu_time::ProcessTime;

use super::render::with_frame;
use super::{BenchResult, Benchmark, Workload, median_of, print, time};
use crate::app::game::{Game, Options};
use crate::core::input::Input;
use crate::core::pack::Layout;
use crate::present::render::Renderer;

pub(crate) const BENCHMARKS: &[Benchmark] = &[("first_picture", first_picture), ("new_materials", new_materials)];

/// Mesa's and NVIDIA's.
const CACHES: [&str; 2] = ["MESA_SHADER_CACHE_DIR", "__GL_SHADER_DISK_CACHE_PATH"];
const PREFIX: &str = "tallow-cold-cache";

/// Runs `work` in a process whose driver starts with an empty cache.
fn with_cold_cache(name: &str, work: fn() -> BenchResult) -> BenchResult {
    if std::env::var(CACHES[0]).is_ok_and(|folder| folder.contains(PREFIX)) {
        return work();
    }
    super::run_apart(name, &CACHES, tempfile::Builder::new().prefix(PREFIX).tempdir()?.path())
}

/// The processor time, of all threads, from the program's start to the showcase's first picture.
fn first_picture() -> BenchResult {
    const SHOWCASE: &str = "content/showcase";
    if !Path::new(SHOWCASE).is_dir() {
        eprintln!("first_picture is left out, since there is no {SHOWCASE} here");
        return Ok(());
    }
    with_cold_cache("first_picture", || {
        let mut game = Game::open(Options { layout: Layout::of(Path::new(SHOWCASE)), ..Options::default() })?;
        game.tick(Input::default());
        let mut renderer = Renderer::headless()?;
        with_frame(&game, 1.0, |frame| renderer.capture(frame));
        print("first_picture", ProcessTime::now().as_duration().as_secs_f64() * 1e3);
        Ok(())
    })
}

const YARD: &str = "
quality = { antialias = false, adapt = false, resolution = 0.5 }
[entities]
eye = { position = [0, 4, 8], look_at = [0, 0, 0], camera = {} }
sun = { rotation = [-50, 30, 0], light = { kind = 'directional', shadows = true } }
floor = { position = [0, -1, 0], mesh.size = [20, 1, 20] }";

/// Each needs shaders that nothing before it did.
const ARRIVALS: [&str; 5] = [
    "position = vector.create(-3, 0, 0), mesh = { material = 'wall' }",
    "position = vector.create(-1, 0, 0), mesh = { shape = 'sphere', material = 'brass' }",
    "position = vector.create(1, 0, 0), mesh = { material = 'bands' }",
    "position = vector.create(3, 0, 0), mesh = { opacity = 0.5 }",
    "position = vector.create(0, 2, 2), light = { kind = 'spot', shadows = true }",
];

/// A window's frames while new materials and lights arrive: the median, the longest, and the longest wait until one
/// shows as it should. `new_materials_waiting` is the longest frame of a renderer that waits for its shaders.
fn new_materials() -> BenchResult {
    with_cold_cache("new_materials", || {
        // Each way has a number of suns of its own, so that neither finds the other's shaders in the cache.
        for (waits, more) in [(false, ""), (true, "\nmoon.light = { kind = 'directional', brightness = 0.1 }")] {
            let mut workload = Workload::new(&[
                ("scenes/main.toml", &format!("{YARD}{more}")),
                ("materials/wall.toml", "pattern.kind = 'bricks'"),
                ("materials/bands.toml", "shader = 'shaders/bands.glsl'"),
                ("shaders/bands.glsl", "void surface(inout Surface s) { s.color *= fract(s.position.y * 4.0); }"),
            ])?;
            let mut renderer = Renderer::headless()?;
            (!waits).then(|| renderer.compile_in_background());
            let (mut times, mut longest_wait) = (Vec::new(), 0f64);
            with_frame(&workload.game, 1.0, |frame| renderer.capture(frame));
            for arrival in ARRIVALS {
                workload.game.evaluate(&format!("world.spawn({{ {arrival} }})"))?;
                longest_wait = longest_wait.max(time(|| {
                    loop {
                        workload.game.tick(Input::default());
                        times.push(time(|| _ = with_frame(&workload.game, 1.0, |frame| renderer.capture(frame))));
                        if renderer.statistics().draws_waiting == 0 {
                            break;
                        }
                        std::thread::sleep(Duration::from_millis(16));
                    }
                }));
            }
            workload.check()?;
            let longest = times.iter().copied().fold(0.0, f64::max);
            if waits {
                print("new_materials_waiting", longest);
            } else {
                print("new_materials", longest);
                print("new_materials_median", median_of(times));
                print("new_materials_delay", longest_wait);
            }
        }
        Ok(())
    })
}
