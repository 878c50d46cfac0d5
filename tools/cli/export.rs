//! `tallow export`: a folder with this program and the packed game, which the program plays when it finds it there.

use std::error::Error;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{env, fs};

use tallow::game;
use tallow::pack::{Disk, Files, Layout, Sources, Stack};
use zip::write::{SimpleFileOptions, ZipWriter};

use crate::Done;

const GAME_ZIP: &str = "game.zip";
const MODS: &str = "mods";

/// The game that this program was exported with, if it was.
pub fn game_beside_program() -> Option<PathBuf> {
    let program = env::current_exe().and_then(fs::canonicalize).ok()?;
    Some(program.with_file_name(GAME_ZIP)).filter(|zip| zip.is_file())
}

/// `program` stands in for this one: a build of Tallow for another system.
pub fn export(layout: &Layout, out: &Path, program: Option<PathBuf>) -> Done {
    check_folder(layout, out)?;
    let problems = game::check(layout)?.problems;
    problems.iter().for_each(|problem| eprintln!("{problem}"));
    if problems.iter().any(|problem| problem.is_error()) {
        return Err("nothing is exported while the game or its mods have errors".into());
    }
    let stack = Stack::new(&Disk::new(layout.clone()).read(&mut Vec::new()), None, &mut Vec::new());
    let game = stack.game().ok_or("there is no game")?;
    let program = program.map_or_else(env::current_exe, Ok)?;
    let is_for_windows = program.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("exe"));
    let name = match game.manifest.name.as_str() {
        name if is_for_windows => format!("{name}.exe"),
        name if name.eq_ignore_ascii_case(MODS) => format!("{name}-game"),
        name => name.to_owned(),
    };

    write(&out.join(GAME_ZIP), |draft| write_zip(draft, &game.files))?;
    write(&out.join(&name), |draft| fs::copy(&program, draft).map(drop))?;
    write(&out.join("LICENSE-tallow.txt"), |draft| fs::write(draft, include_str!("../../LICENSE")))?;
    write(&out.join("THIRD-PARTY.txt"), |draft| fs::write(draft, include_str!("../../THIRD-PARTY.txt")))?;
    fs::create_dir_all(out.join(MODS))?;
    for pack in stack.packs().iter().filter(|pack| ![Sources::STANDARD, Sources::GAME].contains(&pack.place.as_str())) {
        write(&out.join(MODS).join(format!("{}.zip", pack.manifest.name)), |draft| write_zip(draft, &pack.files))?;
    }
    println!("exported {} {}; play it with {}", game.manifest.name, game.manifest.version, out.join(name).display());
    Ok(true)
}

/// Only an earlier export is written over. Inside the game, an export would be read as a part of it.
fn check_folder(layout: &Layout, out: &Path) -> Result<(), Box<dyn Error>> {
    let absolute = std::path::absolute(out)?;
    let nearest = absolute.ancestors().find_map(|above| above.canonicalize().ok()).unwrap_or_default();
    let mut packs = layout.game.iter().chain(&layout.mods).filter_map(|pack| pack.canonicalize().ok());
    if let Some(pack) = packs.find(|pack| nearest.starts_with(pack)) {
        return Err(
            format!("{} is inside the pack {}; export to a folder outside it", out.display(), pack.display()).into()
        );
    }
    let has_files = fs::read_dir(out).is_ok_and(|mut entries| entries.next().is_some());
    if has_files && !out.join(GAME_ZIP).is_file() {
        return Err(format!("{} has other files in it; export to a new or empty folder", out.display()).into());
    }
    Ok(())
}

/// Fills a draft and renames it, so that a failure leaves the earlier file, and a game that is running plays on.
fn write(path: &Path, fill: impl FnOnce(&Path) -> io::Result<()>) -> Result<(), String> {
    let draft = path.with_added_extension("part");
    let written = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fill(&draft));
    written.and_then(|()| fs::rename(&draft, path)).map_err(|error| {
        _ = fs::remove_file(&draft);
        format!("cannot write {}: {error}", path.display())
    })
}

/// The same files give the same bytes: the entries are in order, and have no dates.
fn write_zip(path: &Path, files: &Files) -> io::Result<()> {
    let mut zip = ZipWriter::new(io::BufWriter::new(fs::File::create(path)?));
    let options = SimpleFileOptions::default().last_modified_time(zip::DateTime::default());
    for (_, file) in files.iter().filter(|(path, _)| !path.starts_with("tests/")) {
        zip.start_file(&file.path, options)?;
        zip.write_all(&file.bytes)?;
    }
    zip.finish()?.flush()
}
