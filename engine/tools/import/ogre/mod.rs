//! Ogre's scenes, meshes and material scripts. They name each other, so they are converted together: a scene brings
//! its meshes, and a mesh its materials and their pictures. Only `folders` reads from disk, and only `output` writes.

mod folders;
mod keys;
mod material;
mod mesh;
mod models;
mod notes;
mod output;
mod picture;
mod scene;
mod xml;

use std::path::{Path, PathBuf};

use super::{Format, format_without_pack};
use crate::core::data::Diagnostic;
use folders::Folders;
use material::Materials;
use models::Models;
use notes::Notes;
use output::Output;
use picture::Pictures;

pub(super) const FORMAT: Format = Format {
    description: "an Ogre .scene, .mesh, .mesh.xml or .material",
    claims: |name| Kind::of(name).is_some(),
    convert: None,
};

/// In the order of conversion, so that what a scene uses has the first choice of names.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Scene,
    Mesh,
    Script,
}

impl Kind {
    fn of(lower_case_name: &str) -> Option<Kind> {
        let endings =
            [(".scene", Kind::Scene), (".mesh", Kind::Mesh), (".mesh.xml", Kind::Mesh), (".material", Kind::Script)];
        endings.into_iter().find(|(ending, _)| lower_case_name.ends_with(ending)).map(|(_, kind)| kind)
    }
}

/// One run of the importer. Each source is converted once, however many files name it.
struct Import {
    folders: Folders,
    materials: Materials,
    models: Models,
    pictures: Pictures,
    output: Output,
    notes: Notes,
}

/// Imports `files`, and whatever they name within the folders of `given`. Prints the warnings and returns the errors.
pub(super) fn import(files: &[PathBuf], given: &[PathBuf], into: &Path) -> Vec<Diagnostic> {
    let mut notes = Notes::default();
    let folders = Folders::search(files, given, into, &mut notes);
    let materials = Materials::read(&folders, files, &mut notes);
    let (models, pictures, output) = (Models::default(), Pictures::default(), Output::new(into));
    let mut import = Import { folders, materials, models, pictures, output, notes };

    let kind = |path: &Path| Kind::of(&folders::file_name(path).to_lowercase());
    let mut files: Vec<_> = files.iter().filter_map(|path| Some((kind(path)?, path))).collect();
    files.sort();
    files.dedup();
    for (kind, path) in files {
        match kind {
            Kind::Scene => import.scene(path),
            Kind::Mesh => import.mesh(path),
            Kind::Script => import.script(path),
        }
    }
    let Import { output, mut notes, models, .. } = import;
    output.finish(&models.row(), &mut notes);
    let (errors, warnings): (Vec<_>, Vec<_>) = notes.into_diagnostics().partition(Diagnostic::is_error);
    warnings.iter().for_each(|warning| eprintln!("{}", format_without_pack(warning)));
    errors
}

/// "1 light", "2 lights".
fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}
