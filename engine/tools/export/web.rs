//! For the web: a folder for any static host.

use std::error::Error;
use std::io;
use std::path::Path;

use quick_xml::escape::escape;

use super::{Content, Files, Game};
use crate::core::data::Digest;

const PAGE: &str = include_str!("../../app/window/web/index.html");
const SCRIPT: &str = concat!(
    include_str!("../../app/window/web/storage.js"),
    include_str!("../../app/window/web/sound.js"),
    include_str!("../../app/window/web/input.js"),
    include_str!("../../app/window/web/page.js"),
);

pub(super) fn files<'a>(game: &Game<'a>, program: &Path) -> Result<Files<'a>, Box<dyn Error>> {
    // The page unpacks the others with the first, since not every host compresses what it sends.
    let mut files = Vec::new();
    for name in ["unpack.wasm", "tallow.wasm.lzma", "tallow.js.lzma"] {
        files.push((name.to_owned(), Content::Bytes(super::read(&program.with_file_name(name))?)));
    }
    files.extend(game.zips(""));
    let page = page(game, &files)?;
    let rest = [("icon.png", game.icon.png(256)), ("index.html", page.into())];
    files.extend(rest.map(|(path, bytes)| (path.to_owned(), Content::Bytes(bytes))));
    Ok(files)
}

fn page(game: &Game, downloads: &Files) -> io::Result<String> {
    let downloads = downloads.iter().filter_map(|(path, content)| match content {
        Content::Bytes(bytes) => Some(Ok((path, bytes.clone()))),
        Content::Zip(zip) => Some(zip.to_bytes().map(|bytes| (path, bytes))),
        Content::Copy(_) => None,
    });
    let downloads = downloads.collect::<io::Result<Vec<_>>>()?;
    let about = serde_json::json!({
        "name": game.pack.manifest.name.to_lowercase(),
        "files": Vec::from_iter(downloads.iter().map(|(path, bytes)| (path, bytes.len()))),
        // In each address, so that no browser's cache mixes two exports.
        "version": format!("{:016x}", downloads.iter().fold(Digest::default(), |sum, (_, bytes)| sum.bytes(bytes)).0),
    });
    // In one pass, so that nothing in a title is taken for a blank.
    let filled = PAGE.split("{{").map(|piece| match piece.split_once("}}") {
        Some(("title", rest)) => escape(game.title()).into_owned() + rest,
        Some(("description", rest)) => escape(&game.pack.manifest.description).into_owned() + rest,
        Some(("game", rest)) => about.to_string().replace('<', "\\u003c") + rest,
        Some(("script", rest)) => SCRIPT.to_owned() + rest,
        _ => piece.to_owned(),
    });
    Ok(filled.collect())
}
