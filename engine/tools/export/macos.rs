//! For macOS: an application bundle.

use std::path::PathBuf;

use quick_xml::escape::escape;

use super::{Content, Files, Game};

pub(super) fn files<'a>(game: &Game<'a>, program: PathBuf) -> Files<'a> {
    let name = game.program_name();
    let contents = format!("{name}.app/Contents");
    let own = [
        (format!("{contents}/MacOS/{name}"), Content::Copy(program)),
        (format!("{contents}/Info.plist"), Content::Bytes(property_list(game, &name).into())),
        (
            format!("{contents}/Resources/icon.icns"),
            Content::Bytes(chunk(b"icns", &chunk(b"ic09", &game.icon.png(512)))),
        ),
    ];
    own.into_iter().chain(game.zips(&format!("{contents}/Resources/"))).collect()
}

/// An ICNS file is one such chunk, of others. `ic09` is a PNG of 512 pixels a side.
fn chunk(kind: &[u8; 4], body: &[u8]) -> Vec<u8> {
    [kind, &(body.len() as u32 + 8).to_be_bytes(), body].concat()
}

fn property_list(game: &Game, name: &str) -> String {
    let version = &game.pack.manifest.version;
    let version = format!("{}.{}.{}", version.major, version.minor, version.patch);
    let identifier = format!("tallow.{}", name.replace(|c: char| !c.is_ascii_alphanumeric(), "-"));
    let entries = [
        ("CFBundleDisplayName", game.title()),
        ("CFBundleExecutable", name),
        ("CFBundleIconFile", "icon.icns"),
        ("CFBundleIdentifier", &identifier),
        ("CFBundleName", game.title()),
        ("CFBundlePackageType", "APPL"),
        ("CFBundleShortVersionString", &version),
        ("CFBundleVersion", &version),
    ];
    let entries = entries.map(|(key, value)| format!("<key>{key}</key><string>{}</string>\n", escape(value))).concat();
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<plist version=\"1.0\">\n<dict>\n{entries}\
         <key>NSHighResolutionCapable</key><true/>\n</dict>\n</plist>\n"
    )
}
