//! The files for the pack: named so that none is in another's way, loaded as a game would load them, then written.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;

use super::Notes;
use super::keys::quoted;
use crate::core::data::Diagnostic;
use crate::core::pack::{File, Files, Layout, Sources};
use crate::core::state::Registry;
use crate::simulation::Simulation;
use crate::systems::model::Model;
use crate::tools::import::{found_pack, is_pack, sibling, write};

/// The names that Windows gives to devices, whatever their extension.
const DEVICES: [&str; 6] = ["con", "prn", "aux", "nul", "com", "lpt"];

/// Where a file goes: `folder/name.extension`.
pub(crate) struct OutputPath<'a> {
    pub folder: &'a str,
    pub name: &'a str,
    pub extension: &'a str,
}

struct OutputFile {
    file: File,
    source: PathBuf,
    summary: String,
}

pub(crate) struct Output {
    pack: PathBuf,
    /// A file at the path of one of these would merge with it, or replace it for the whole game.
    standard: Arc<Files>,
    /// By lower-case path. Each comes after the files that it names.
    made: IndexMap<String, OutputFile>,
}

impl Output {
    pub(crate) fn new(pack: &Path) -> Output {
        let no_game = Layout::default();
        let standard =
            Registry::standard().disk(no_game).read(&mut Vec::new()).0.remove(Sources::STANDARD).unwrap_or_default();
        Output { pack: pack.to_owned(), standard, made: IndexMap::new() }
    }

    /// Returns the name that the file gets: the one wished for, made safe, and numbered if another file has it.
    pub(crate) fn add(
        &mut self,
        output_path: OutputPath,
        bytes: Vec<u8>,
        source: &Path,
        summary: String,
        notes: &mut Notes,
    ) -> String {
        let OutputPath { folder, extension, .. } = output_path;
        let safe = safe_name(output_path.name);
        let mut name = safe.clone();
        for number in 2.. {
            let path = format!("{folder}/{name}.{extension}");
            match self.made.get(&path.to_lowercase()) {
                Some(made) if made.file.read().is_ok_and(|made| *made == bytes) => break,
                Some(_) => {}
                None if self.standard.contains_key(&path.to_lowercase()) => {}
                None if self.differs_on_disk(&path, &bytes) => {
                    notes.warn(source, 0, format!("the pack has another {path}, which is kept; this gets a number"));
                }
                None => {
                    let made = OutputFile { file: File::new(&path, bytes), source: source.to_owned(), summary };
                    self.made.insert(path.to_lowercase(), made);
                    break;
                }
            }
            name = format!("{safe}-{number}");
        }
        name
    }

    fn differs_on_disk(&self, path: &str, bytes: &[u8]) -> bool {
        sibling(&self.pack.join(path)).is_some_and(|present| !fs::read(present).is_ok_and(|there| there == bytes))
    }

    /// A new pack starts in the first scene imported, or for want of one in `preview`.
    pub(crate) fn finish(mut self, preview: &str, notes: &mut Notes) {
        let pack = self.pack.clone();
        let is_new = !is_pack(&pack);
        if is_new && !self.made.is_empty() && self.first_scene().is_none() {
            let output_path = OutputPath { folder: "scenes", name: "main", extension: "toml" };
            self.add(output_path, preview.into(), &pack, "shows any models".to_owned(), notes);
        }
        while self.drop_refused(notes) {}
        if self.made.is_empty() {
            return;
        }
        let files: Vec<File> = self.made.values().rev().map(|made| made.file.clone()).collect();
        let created = if is_new { self.create_pack() } else { Ok(()) };
        match created.map_err(|error| format!("cannot make a pack here: {error}")).and_then(|()| write(&files, &pack)) {
            Ok(()) => self.made.values().for_each(|OutputFile { file, source, summary }| {
                println!("{} -> {} ({summary})", source.display(), file.path);
            }),
            Err(message) => notes.error(&pack, message),
        }
    }

    fn first_scene(&self) -> Option<&str> {
        self.made.values().find_map(|made| made.file.path.strip_prefix("scenes/")?.strip_suffix(".toml"))
    }

    fn create_pack(&self) -> io::Result<()> {
        found_pack(&self.pack)?;
        let mut manifest = fs::OpenOptions::new().append(true).open(self.pack.join("pack.toml"))?;
        self.first_scene().map_or(Ok(()), |scene| writeln!(manifest, "start = {}", quoted(scene)))
    }

    /// Returns whether any file was dropped, since those that name it must then go too.
    fn drop_refused(&mut self, notes: &mut Notes) -> bool {
        let before = self.made.len();
        for diagnostic in self.load().into_iter().filter(Diagnostic::is_error) {
            let path = diagnostic.location.map(|location| location.file).unwrap_or_default();
            if let Some(made) = self.made.shift_remove(&path.to_lowercase()) {
                notes
                    .error(&made.source, format!("{path} is not written, as it does not load: {}", diagnostic.message));
            }
        }
        self.made.len() < before
    }

    fn load(&self) -> Vec<Diagnostic> {
        let mut sources = Sources::default();
        sources.put(Sources::GAME, File::new("pack.toml", *b"name = \"imported\""));
        // Pictures were decoded as they came in, and every model would decode its own again.
        let blank = super::picture::png(&image::RgbaImage::new(1, 1));
        for OutputFile { file, .. } in self.made.values() {
            let is_picture = file.path.starts_with("textures/");
            sources.put(Sources::GAME, if is_picture { File::new(&file.path, &blank[..]) } else { file.clone() });
        }
        let loaded = Simulation::new(&Registry::standard().into(), sources, Vec::new(), false).map(|simulation| {
            let assets = &simulation.loaded().assets;
            self.made
                .keys()
                .filter(|path| path.starts_with("models/"))
                .for_each(|path| _ = assets.named::<Model>(path));
            assets.diagnostics(0)
        });
        loaded.unwrap_or_else(|diagnostic| vec![diagnostic])
    }
}

/// A name that is one file's on every system.
fn safe_name(name: &str) -> String {
    let kept = |c: char| if c.is_alphanumeric() || c == '-' { c } else { '_' };
    let safe: String = name.chars().take(60).map(kept).collect();
    let is_device = DEVICES.contains(&safe.to_lowercase().trim_end_matches(|c: char| c.is_ascii_digit()));
    if safe.is_empty() || is_device { safe + "_" } else { safe }
}
