//! `tallow setup`, `tallow types --out` and `tallow reference`: the files that are written from the engine's declarations.

use std::error::Error;
use std::fs;
use std::path::Path;
use std::rc::Rc;

use super::CommandResult;
use crate::core::pack::{File, Layout};
use crate::core::state::Registry;
use crate::tools::import::is_pack;
use crate::tools::reference;

/// Hidden, so that the engine neither reads nor exports it.
const FOLDER: &str = ".tallow";
const LAUNCH_FILE: &str = ".vscode/launch.json";
const TAPLO_OPENING: &str = "# Written by `tallow setup`, which leaves this file alone once this line is gone.\n";
/// With this, luau-lsp judges only the types of scripts that start with `--!strict`, and so leaves libraries alone.
const LUAU_CONFIGURATION: &str = "{\n  \"languageMode\": \"nocheck\",\n  \"lint\": { \"*\": false }\n}\n";

pub(crate) fn run(registry: &Rc<Registry>, layout: &Layout) -> CommandResult {
    let folder = layout.mods.last().or(layout.game.as_ref()).filter(|folder| is_pack(folder));
    let folder = folder.ok_or("name the folder of a game or a mod: one that has a pack.toml")?;
    for_editors(registry, folder, layout, !layout.mods.is_empty())?;
    println!("wrote the type definitions and schemas into {}", folder.join(FOLDER).display());
    Ok(true)
}

pub(crate) fn write_reference(registry: &Rc<Registry>, folder: &Path) -> CommandResult {
    write(folder, &reference::files(registry)?)?;
    Ok(true)
}

pub(crate) fn write_annotated(registry: &Rc<Registry>, layout: &Layout, folder: &Path) -> CommandResult {
    // A copy of `game/scripts/door.luau` must never land on that file.
    let files = reference::annotated_scripts(registry, layout)?;
    let packs = files.iter().filter_map(|file| Some(folder.join(file.path.split_once('/')?.0)));
    if let Some(pack) = packs.chain([folder.to_owned()]).find(|pack| is_pack(pack)) {
        return Err(format!("{} is a pack; name a folder for the copies alone", pack.display()).into());
    }
    write(folder, &files)?;
    Ok(true)
}

/// Writes the definitions and schemas of `layout`, and the settings by which Taplo and luau-lsp find them. Settings
/// that are the author's stay as they are.
pub(crate) fn for_editors(
    registry: &Rc<Registry>,
    folder: &Path,
    layout: &Layout,
    is_mod: bool,
) -> Result<(), Box<dyn Error>> {
    write(&folder.join(FOLDER), &reference::editor_files(registry, layout)?)?;
    write(&folder.join(FOLDER), &[File::new(".gitignore", "*\n".as_bytes())])?;
    if layout.mods.last().is_some_and(|last| last == folder) {
        let game = layout.game.as_deref().map(Path::canonicalize).transpose()?.unwrap_or_default();
        write(folder, &[File::new(reference::GAME_OF_MOD, format!("{}\n", game.display()))])?;
    }
    if !folder.join(".luaurc").exists() {
        write(folder, &[File::new(".luaurc", LUAU_CONFIGURATION)])?;
    }
    for (path, text) in [(".taplo.toml", taplo_settings(registry)), (".vscode/settings.json", luau_settings())] {
        match fs::read(folder.join(path)).map(|bytes| String::from_utf8_lossy(&bytes).into_owned()) {
            Ok(own) if !own.contains(TAPLO_OPENING.trim_end()) => {
                if !own.contains(&format!("{FOLDER}/")) {
                    println!("{path} is your own, so it is left as it is; add these settings to it:\n{text}");
                }
            }
            _ => write(folder, &[File::new(path, text.as_bytes())])?,
        }
    }
    if !folder.join(LAUNCH_FILE).exists() {
        write(folder, &[File::new(LAUNCH_FILE, launch_settings(is_mod).as_bytes())])?;
    }
    Ok(())
}

fn taplo_settings(registry: &Registry) -> String {
    let rules = reference::schema_globs(registry).into_iter().map(|(glob, schema)| {
        format!("\n[[rule]]\ninclude = [\"{glob}\", \"mods/*/{glob}\"]\nschema.path = \"{FOLDER}/{schema}\"\n")
    });
    rules.fold(TAPLO_OPENING.to_owned(), |text, rule| text + &rule)
}

fn luau_settings() -> String {
    let settings = serde_json::json!({
        "luau-lsp.platform.type": "standard",
        "luau-lsp.sourcemap.enabled": false,
        "luau-lsp.types.definitionFiles": { "@tallow": format!("{FOLDER}/{}", reference::DEFINITIONS) },
    });
    format!("{settings:#}\n")
}

/// How VS Code starts the debugger. A mod is taken to be in its game's `mods` folder.
fn launch_settings(is_mod: bool) -> String {
    let pack = if is_mod { "${workspaceFolder}/../.." } else { "${workspaceFolder}" };
    let mods = Vec::from_iter(is_mod.then_some("${workspaceFolder}"));
    let play = serde_json::json!({ "type": "tallow", "request": "launch", "name": "Play", "pack": pack, "mods": mods });
    let mut report = play.clone();
    (report["name"], report["report"]) = ("Open an error report".into(), "${input:report}".into());
    let settings = serde_json::json!({
        "version": "0.2.0",
        "configurations": [play, report],
        "inputs": [{ "id": "report", "type": "promptString", "description": "The report's path, as the log gives it" }],
    });
    format!("{settings:#}\n")
}

pub(crate) fn write(folder: &Path, files: &[File]) -> Result<(), String> {
    files.iter().try_for_each(|file| {
        let path = folder.join(&file.path);
        let written = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(&path, file.read()?));
        written.map_err(|error| format!("cannot write {}: {error}", path.display()))
    })
}
