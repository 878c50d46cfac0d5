//! `tallow new`.

use std::fs;
use std::path::Path;

use tallow::pack::embedded_content;

use crate::Done;

pub fn create(folder: &Path, is_mod: bool) -> Done {
    let holds_files =
        |entries: fs::ReadDir| entries.flatten().any(|entry| !entry.file_name().to_string_lossy().starts_with('.'));
    if folder.is_file() || fs::read_dir(folder).is_ok_and(holds_files) {
        return Err(format!("{} is there already; name a new or empty folder", folder.display()).into());
    }
    fs::create_dir_all(folder)?;
    let name = folder.canonicalize()?.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let name = name.replace(|c: char| !c.is_alphanumeric() && c != '-', "_");
    let name = if name == "standard" { "my_standard" } else { &name };
    for file in embedded_content(if is_mod { "templates/mod" } else { "templates/3d" }) {
        let path = folder.join(&file.path);
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        match file.path.as_str() {
            "pack.toml" => {
                fs::write(path, String::from_utf8_lossy(&file.bytes).replace("\"template\"", &format!("\"{name}\"")))?
            }
            _ => fs::write(path, &file.bytes)?,
        }
    }
    let folder = folder.display();
    match is_mod {
        true => println!("made the mod {name}; put it in a game's mods folder, or try: tallow run --mod {folder}"),
        false => println!("made the game {name}; play it with: tallow run {folder}"),
    }
    Ok(true)
}
