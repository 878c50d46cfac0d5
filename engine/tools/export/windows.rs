//! For Windows: one exe, which has the game's icon and name, and ends in the game's zip.

use std::error::Error;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use editpe::constants::{CODE_PAGE_ID_EN_US, IMAGE_SUBSYSTEM_WINDOWS_GUI, LANGUAGE_ID_EN_US};
use editpe::types::{VersionU16, VersionU32};
use editpe::{Image, ResourceError, ToIcon, VersionInfo, VersionStringTable};

use super::{Content, Files, Game, Zip};
use crate::app::icon::Icon;

/// The zip's comment, and so the exe's last bytes.
const MARK: &str = "a Tallow game";
/// A pack of more bytes goes beside the exe, since Windows starts no exe of 4 GB.
const MAX_INSIDE: u64 = 3 << 30;

pub(super) fn holds_game(program: &Path) -> bool {
    let mut end = [0; MARK.len()];
    let read = |mut file: File| file.seek(SeekFrom::End(-(MARK.len() as i64))).and_then(|_| file.read_exact(&mut end));
    File::open(program).and_then(read).is_ok() && end == MARK.as_bytes()
}

pub(super) fn files<'a>(game: &Game<'a>, program: &Path) -> Result<Files<'a>, Box<dyn Error>> {
    let name = game.program_name() + ".exe";
    let exe = Image::parse(super::read(program)?);
    let mut exe = exe.map_err(|error| format!("{} is not a Windows program: {error}", program.display()))?;
    let mut resources = exe.resource_directory().cloned().unwrap_or_default();
    resources.set_main_icon(&game.icon)?;
    resources.set_version_info(&version_info(game, &name))?;
    exe.set_resource_directory(resources)?;
    // Windows opens no console for such a program.
    exe.set_subsystem(IMAGE_SUBSYSTEM_WINDOWS_GUI);
    let start = exe.data().to_vec();
    let (exe, beside) = match game.pack.files.values().map(|file| file.size()).sum::<u64>() <= MAX_INSIDE {
        true => (Content::Zip(Zip { pack: game.pack, start, comment: MARK }), game.mod_zips("")),
        false => (Content::Bytes(start), game.zips("")),
    };
    Ok([(name, exe)].into_iter().chain(beside).collect())
}

/// What Explorer and the Task Manager show.
fn version_info(game: &Game, file: &str) -> VersionInfo {
    let version = &game.pack.manifest.version;
    let [major, minor, patch] = [version.major, version.minor, version.patch].map(|part| part.min(0xffff) as u32);
    let (number, text) = (VersionU32 { major: major << 16 | minor, minor: patch << 16 }, version.to_string());
    let mut names =
        VersionStringTable { key: format!("{LANGUAGE_ID_EN_US:04x}{CODE_PAGE_ID_EN_US:04x}"), ..<_>::default() };
    let strings = [
        ("FileDescription", game.title()),
        ("FileVersion", &text),
        ("OriginalFilename", file),
        ("ProductName", game.title()),
        ("ProductVersion", &text),
    ];
    names.strings.extend(strings.map(|(key, value)| (key.to_owned(), value.replace('\0', ""))));
    let vars = vec![VersionU16 { major: LANGUAGE_ID_EN_US, minor: CODE_PAGE_ID_EN_US }];
    let mut info = VersionInfo { strings: vec![names], vars, ..VersionInfo::default() };
    (info.info.file_version, info.info.product_version) = (number, number);
    info
}

impl ToIcon for &Icon {
    /// Each is a PNG after its entry of the directory: two sides (0 for 256), no palette, one plane, 32 bits, and room
    /// for its length and number.
    fn icons(&self) -> Result<Vec<Vec<u8>>, ResourceError> {
        let icon = |side: u32| [&[side as u8, side as u8, 0, 0, 1, 0, 32, 0][..], &[0; 6], &self.png(side)].concat();
        Ok([256, 64, 48, 32, 16].map(icon).into())
    }
}
