//! `tallow debug`.

use std::path::PathBuf;
use std::rc::Rc;

use super::{CommandResult, Packs, Program, run};
use crate::app::debug::{Debugger, Launch};
use crate::tools::import::is_pack;

pub(super) fn run(program: &Program) -> CommandResult {
    let debugger = Rc::new(Debugger::new(super::system::interruption()?));
    let Some(arguments) = debugger.wait_for_launch(arguments) else { return Ok(true) };
    let ran = run::run(program, arguments, Some(&debugger));
    debugger.finish(ran.as_ref().err().map(ToString::to_string), matches!(ran, Ok(true)));
    Ok(ran.is_ok())
}

fn arguments(launch: &Launch) -> Result<run::Arguments, String> {
    let existing = |key: &str, path: &PathBuf| {
        super::existing(&path.to_string_lossy()).map_err(|why| format!("launch: \"{key}\": {}: {why}", path.display()))
    };
    let pack = launch.pack.as_ref().map(|pack| existing("pack", pack)).transpose()?;
    if let Some(folder) = pack.as_ref().filter(|pack| pack.is_dir() && !is_pack(pack)) {
        return Err(format!("launch: \"pack\": {} has no pack.toml; name the game's folder", folder.display()));
    }
    let mods = launch.mods.iter().map(|it| existing("mods", it)).collect::<Result<_, _>>()?;
    Ok(run::Arguments {
        packs: Packs { pack, mods },
        scene: launch.scene.clone(),
        seed: launch.seed,
        load: launch.load.clone(),
        saves: launch.saves.clone(),
        replay: launch.report.as_ref().map(|report| existing("report", report)).transpose()?,
        headless: launch.headless,
        ..run::Arguments::default()
    })
}
