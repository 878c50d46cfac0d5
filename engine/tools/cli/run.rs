//! `tallow run`.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Instant;

use clap::Args;
use glam::UVec2;

use super::{CommandResult, Packs, Program};
use crate::app::debug::{DebugDriver, Debugger};
use crate::app::game::{Game, Options};
use crate::app::play::{self, Clock, Driver};
use crate::core::IS_WEB;
use crate::core::input::{Change, Input};
use crate::present::audio::Audio;
use crate::present::render::Renderer;
use crate::simulation::Start;
use crate::tools::editor::Editor;

/// How many ticks pass before a screenshot, unless `--ticks` says.
const SCREENSHOT_TICKS: u64 = 60;

#[derive(Args, Default)]
pub(crate) struct Arguments {
    #[command(flatten)]
    pub(super) packs: Packs,
    /// Start in this scene
    #[arg(long, value_name = "NAME")]
    pub(super) scene: Option<String>,
    /// Seed the random generator [default: 0]
    #[arg(long, value_name = "N")]
    pub(super) seed: Option<u64>,
    /// Go on from a save; with --replay, from that tick of it
    #[arg(long, value_name = "SLOT", conflicts_with = "scene")]
    pub(super) load: Option<String>,
    /// Write a save after the last tick
    #[arg(long, value_name = "SLOT", requires = "headless")]
    pub(super) save: Option<String>,
    /// Keep saves and error reports here [default: tallow/GAME in the user's data folder]
    #[arg(long, value_name = "DIR")]
    pub(super) saves: Option<PathBuf>,
    /// Write a replay of this session
    #[arg(long, value_name = "FILE")]
    pub(super) record: Option<PathBuf>,
    /// Play a replay, checking its hashes
    #[arg(long, value_name = "FILE")]
    pub(super) replay: Option<PathBuf>,
    /// Open no window; run in real time if online, or unless --ticks or --replay is given
    #[arg(long)]
    pub(super) headless: bool,
    /// Stop after this many ticks; with no window, run them as fast as possible
    #[arg(long, value_name = "N")]
    pub(super) ticks: Option<u64>,
    /// Write the last frame as a PNG, with no window or display [default --ticks: 60]
    #[arg(long, value_name = "FILE.png")]
    pub(super) screenshot: Option<PathBuf>,
    /// The size of the window or screenshot [default: the player's setting, or 1280x720]
    #[arg(long, value_name = "WxH", value_parser = size)]
    pub(super) size: Option<UVec2>,
    /// Write where the time of the last frames went, as a trace that Perfetto opens, and end with a table of it
    #[arg(long, value_name = "FILE.json")]
    pub(super) profile: Option<PathBuf>,
    #[command(flatten)]
    pub(super) online: super::online::Arguments,
}

pub(crate) fn size(text: &str) -> Result<UVec2, String> {
    let side = |text: &str| text.trim().parse().ok().filter(|side| (1..=Renderer::MAX_SIDE).contains(side));
    let size = text.split_once(['x', 'X']).and_then(|(width, height)| Some(UVec2::new(side(width)?, side(height)?)));
    size.ok_or_else(|| format!("expected a size such as 1280x720, each side from 1 to {}", Renderer::MAX_SIDE))
}

pub(super) fn run(program: &Program, arguments: Arguments, debugger: Option<&Rc<Debugger>>) -> CommandResult {
    // This keeps the debugger out of what players download.
    let debugger = debugger.filter(|_| !IS_WEB);
    let Arguments {
        packs,
        scene,
        seed,
        load,
        save,
        saves,
        record,
        replay,
        headless,
        ticks,
        screenshot,
        size,
        profile,
        online,
    } = arguments;
    let in_window = !headless && screenshot.is_none();
    let ticks = ticks.or((screenshot.is_some() && replay.is_none()).then_some(SCREENSHOT_TICKS));
    let network = online.network(in_window);
    let in_real_time =
        in_window || debugger.is_some() || network.role.is_some() || (ticks.is_none() && replay.is_none());
    let tells_size = size.is_some() && replay.is_none();
    let (layout, start) = (program.layout(&packs), Start { scene, seed: seed.unwrap_or(0) });
    let mut options = Options {
        registry: program.registry.clone(),
        layout,
        start,
        load,
        saves,
        system_language: sys_locale::get_locale().filter(|_| in_window),
        record,
        replay,
        watch: in_real_time && !IS_WEB,
        loads_in_background: in_real_time,
        history: true,
        is_exported: packs.pack.is_none() && crate::tools::export::own_game().is_some(),
        echo: true,
        network,
        rolls_back: false,
        interrupted: super::system::interruption()?,
    };
    let hooks = debugger.map(|debugger| debugger.attach(&mut options)).unwrap_or_default();
    let mut game = Game::open_with(options, hooks)?;
    let driver = debugger.map(|debugger| Rc::new(DebugDriver::new(debugger.clone(), &game)) as Rc<dyn Driver>);
    profile.into_iter().for_each(|path| game.profile_into(path));
    if in_window {
        game.audio = Audio::open();
        let editor = if IS_WEB { None } else { Some(Editor::boxed as play::NewEditor) };
        return Ok(play::in_window(game, driver, editor, size, ticks)
            .map_err(|why| format!("{why}; --headless and --screenshot need none"))?);
    }
    let size = size.unwrap_or(UVec2::new(1280, 720));
    let (mut left, mut clock, mut last) = (0..ticks.unwrap_or(u64::MAX), Clock::default(), Instant::now());
    // Scripts fit their cameras and widgets to the picture as they would to a window.
    let mut window = Some(Change::WindowSize(size.as_vec2())).filter(|_| tells_size);
    while !game.is_over() && !left.is_empty() {
        let dt = game.simulation().state().dt;
        if in_real_time && !driver.as_ref().is_some_and(|driver| driver.is_in_a_hurry()) && !clock.take_tick(dt) {
            std::thread::sleep(clock.until_tick(dt));
            let now = Instant::now();
            let seconds = (now - std::mem::replace(&mut last, now)).as_secs_f64();
            game.exchange(seconds);
            clock.advance(seconds * game.speed(), dt);
            continue;
        }
        game.reload_changes();
        let input = window.take().map(Input::from).unwrap_or_default();
        match &driver {
            Some(driver) => driver.tick(&mut game, input),
            None => game.tick(input),
        }
        game.simulation().profiler().end_frame();
        // A guest's ticks count from when it has joined.
        game.joining_notice().is_none().then(|| left.next());
    }
    save.and_then(|slot| game.save(&slot).err()).into_iter().for_each(|diagnostic| game.log.report(diagnostic));
    let pictured = screenshot.map_or(Ok(()), |path| write_screenshot(&game, &path, size));
    game.close();
    Ok(pictured.map(|()| game.log.errors() == 0)?)
}

fn write_screenshot(game: &Game, path: &Path, size: UVec2) -> Result<(), String> {
    let picture = play::capture(game, &mut Renderer::headless()?, size);
    _ = path.parent().map(std::fs::create_dir_all);
    picture
        .save_with_format(path, image::ImageFormat::Png)
        .map_err(|error| format!("cannot write {}: {error}", path.display()))
}
