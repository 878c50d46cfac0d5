//! Material scripts become files in `materials/`. A material is converted when it is first named.

mod attributes;
mod library;
mod look;
mod pass;
mod script;
mod unit;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::notes::ImportError;
use super::output::OutputPath;
use super::{Folders, Import, Notes, folders};
use library::Library;
pub(crate) use look::{Look, Wrap};
use script::Block;

/// Plain white, and in no script.
const BUILT_IN: &str = "BaseWhite";

/// A converted material.
pub(crate) struct Surface {
    /// Tells it from every other.
    pub id: usize,
    /// In the pack.
    pub name: String,
    pub look: Look,
}

pub(crate) struct Materials {
    library: Library,
    /// By the number of their block. `None` for one that is broken.
    surfaces: HashMap<usize, Option<Rc<Surface>>>,
}

impl Materials {
    /// Material names are global, so every script is read. A broken one is an error only among `imported`.
    pub(crate) fn read(folders: &Folders, imported: &[PathBuf], notes: &mut Notes) -> Materials {
        let mut library = Library::default();
        for path in folders.ending_with(".material") {
            match folders.read_text(path, notes).map_err(ImportError::from).and_then(|text| script::parse(&text, path))
            {
                Ok(script) => library.add(script),
                Err(error) if imported.contains(path) => notes.error(path, error),
                Err(ImportError { line, message }) => {
                    notes.warn(path, line, format!("this script is not used: {message}"))
                }
            }
        }
        Materials { library, surfaces: HashMap::new() }
    }
}

impl Import {
    /// Converts every material of a script.
    pub(super) fn script(&mut self, path: &Path) {
        let library = &self.materials.library;
        let mut wanted = Vec::new();
        for (id, block) in library.blocks.iter().enumerate().filter(|(_, block)| *block.header.file == *path) {
            let Block { header, name, .. } = block;
            match &*header.key {
                _ if block.is_abstract => {}
                "material" if library.find("material", name, path, None) == Some(id) => wanted.push(id),
                "material" => self.notes.left_out(path, header.number, format!("a repeat of the material \"{name}\"")),
                kind => self.notes.left_out(path, header.number, format!("the {kind} block")),
            }
        }
        wanted.into_iter().for_each(|id| _ = self.surface_of(id));
    }

    /// The material that a line of `from` names. `None` stands for plain white.
    pub(super) fn surface(&mut self, name: &str, from: &Path, line: u32) -> Option<Rc<Surface>> {
        let library = &self.materials.library;
        let found = library.find("material", name, from, None).filter(|&id| !library.blocks[id].is_abstract);
        if found.is_none() && !name.is_empty() && name != BUILT_IN {
            self.notes.left_out(from, line, format!("the material \"{name}\", which is in no script; white stands in"));
        }
        self.surface_of(found?)
    }

    fn surface_of(&mut self, id: usize) -> Option<Rc<Surface>> {
        if !self.materials.surfaces.contains_key(&id) {
            let Block { header, name, .. } = &self.materials.library.blocks[id];
            let (file, name) = (header.file.clone(), name.clone());
            let look = self.materials.library.resolve(id).and_then(|block| self.look(&block));
            let look = look.map_err(|(line, message)| {
                self.notes
                    .error(&line.file, ImportError::at(line.number, format!("the material \"{name}\": {message}")));
            });
            let surface = look.ok().map(|look| {
                let source = folders::file_name(&file);
                let text = format!("# Imported from {source:?}.\n{}", look.keys().lines());
                let output_path = OutputPath { folder: "materials", name: &name, extension: "toml" };
                let name = self.output.add(output_path, text.into(), &file, format!("{name:?}"), &mut self.notes);
                Rc::new(Surface { id, name, look })
            });
            self.materials.surfaces.insert(id, surface);
        }
        self.materials.surfaces[&id].clone()
    }
}
