//! `tallow new`.

use std::fs;
use std::path::Path;
use std::rc::Rc;

use include_dir::{Dir, include_dir};

use super::{CommandResult, setup};
use crate::core::pack::{File, Layout, files_under};
use crate::core::state::Registry;

static TEMPLATES: Dir = include_dir!("$CARGO_MANIFEST_DIR/content/templates");

#[derive(Clone, Copy)]
pub(crate) enum Template {
    Game3d,
    Game2d,
    TopDown,
    Mod,
}

pub(crate) fn create(registry: &Rc<Registry>, folder: &Path, template: Template) -> CommandResult {
    let holds_files =
        |entries: fs::ReadDir| entries.flatten().any(|entry| !entry.file_name().to_string_lossy().starts_with('.'));
    if folder.is_file() || fs::read_dir(folder).is_ok_and(holds_files) {
        return Err(format!("{} is there already; name a new or empty folder", folder.display()).into());
    }
    fs::create_dir_all(folder)?;
    let name = folder.canonicalize()?.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let name = name.replace(|c: char| !c.is_alphanumeric() && c != '-', "_");
    let name = if name == "standard" { "my_standard" } else { &name };
    let mut files = TEMPLATES
        .get_dir(match template {
            Template::Game3d => "3d",
            Template::Game2d => "2d",
            Template::TopDown => "top_down",
            Template::Mod => "mod",
        })
        .map(files_under)
        .unwrap_or_default();
    for manifest in files.iter_mut().filter(|file| file.path == "pack.toml") {
        let text = String::from_utf8_lossy(&manifest.read()?).replace("\"template\"", &format!("\"{name}\""));
        *manifest = File::new("pack.toml", text.as_bytes());
    }
    setup::write(folder, &files)?;
    setup::for_editors(registry, folder, &Layout::of(folder), matches!(template, Template::Mod))?;
    let folder = folder.display();
    match template {
        Template::Mod => {
            println!("made the mod {name}; put it in a game's mods folder, or try: tallow run --mod {folder}")
        }
        _ => println!("made the game {name}; play it with: tallow run {folder}"),
    }
    Ok(true)
}
