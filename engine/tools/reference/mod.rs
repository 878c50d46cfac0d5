//! The reference pages, JSON Schemas and type definitions, written from the engine's declarations and the standard
//! pack. This folder reads the others, and none reads it.

mod file_kinds;
mod lua;
mod page;
mod schema;
mod scripts;
mod standard;
mod toml;
mod words;

use std::rc::Rc;

use crate::core::data::Diagnostic;
use crate::core::pack::{File, Layout, Sources};
use crate::core::state::Registry;
use crate::script::typing::Analysis;
use crate::simulation::{LoadedPacks, Simulation};
use file_kinds::FileKind;
use page::RecordIndex;

/// The name of the type definitions among the [`editor_files`].
pub(crate) const DEFINITIONS: &str = "tallow.d.luau";

/// In a mod that is kept apart from its game, `tallow setup` writes that game's path here, for `tallow lsp`.
pub(crate) const GAME_OF_MOD: &str = ".tallow/game.txt";

/// The whole reference of the engine and the standard pack: its Markdown pages, and their [`editor_files`].
pub fn files(registry: &Rc<Registry>) -> Result<Vec<File>, Diagnostic> {
    let mut sources = registry.disk(Layout::default()).read(&mut Vec::new());
    sources.0.retain(|place, _| place == Sources::STANDARD);
    let (loaded, mut records) = (load(registry, sources)?, RecordIndex::default());
    let pages = [
        toml::components(&mut records, registry),
        toml::files(&mut records, registry),
        lua::page(&mut records, registry),
        standard::page(&mut records, &loaded)?,
    ];
    Ok(pages.into_iter().chain(for_editors(&loaded)).collect())
}

/// The type definitions, and a schema for each kind of TOML file that knows these packs' components and scripts.
/// Whatever in them does not load is left out.
pub(crate) fn editor_files(registry: &Rc<Registry>, layout: &Layout) -> Result<Vec<File>, Diagnostic> {
    let loaded = load(registry, registry.disk(layout.clone()).read(&mut Vec::new()))?;
    Ok(for_editors(&loaded))
}

/// The scripts of these packs with the types that were inferred written in, and their definitions.
pub(crate) fn annotated_scripts(registry: &Rc<Registry>, layout: &Layout) -> Result<Vec<File>, Diagnostic> {
    let mut diagnostics = Vec::new();
    let sources = registry.disk(layout.clone()).read_once().read(&mut diagnostics);
    let simulation = Simulation::new(registry, sources, diagnostics, true)?;
    let loaded = simulation.loaded();
    // A script that did not load would have no copy, and so would seem to pass.
    loaded.code.diagnostics(|name| loaded.library.attaches(name)).find(Diagnostic::is_error).map_or(Ok(()), Err)?;
    let analysis = Analysis::new(registry, loaded.stack(), &loaded.library, &loaded.code);
    Ok(analysis.annotated_files(&crate::script::type_definitions(registry), DEFINITIONS))
}

/// Each schema's path among the [`editor_files`], after the glob of the files in a pack that it describes.
pub(crate) fn schema_globs(registry: &Registry) -> Vec<(String, String)> {
    FileKind::all(registry).iter().map(|kind| (kind.glob(), kind.schema_path())).collect()
}

fn load(registry: &Rc<Registry>, sources: Sources) -> Result<Rc<LoadedPacks>, Diagnostic> {
    Ok(Simulation::new(registry, sources, Vec::new(), false)?.loaded().clone())
}

fn for_editors(loaded: &LoadedPacks) -> Vec<File> {
    let schemas = FileKind::all(&loaded.registry).into_iter().map(|kind| {
        let text = format!("{:#}\n", schema::of_file(&kind, loaded));
        File::new(kind.schema_path(), text.as_bytes())
    });
    schemas.chain([File::new(DEFINITIONS, crate::script::type_definitions(&loaded.registry).as_bytes())]).collect()
}
