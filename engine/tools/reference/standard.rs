//! The page on the standard pack.

use super::page::{Page, RecordIndex};
use super::{scripts, words};
use crate::core::asset::Asset;
use crate::core::content::Prefab;
use crate::core::data::{Diagnostic, Kind};
use crate::core::pack::{Document, File};
use crate::present::particle::ParticleType;
use crate::script::Module;
use crate::simulation::LoadedPacks;
use crate::systems::input::InputMap;
use crate::systems::sprite::Sheet;

/// The scripts that are there to be required, and not attached.
const LIBRARIES: [&str; 2] = ["expect", "menu_parts"];

pub(crate) fn page(records: &mut RecordIndex, loaded: &LoadedPacks) -> Result<File, Diagnostic> {
    let mut page = records.page("standard.md", include_str!("openings/standard.md"));
    let behaviours = Vec::from_iter(loaded.code.modules().filter(|it| it.script.text.contains(": Behaviour = ")));
    page.heading(2, "Behaviours");
    page.contents(behaviours.iter().map(|module| format!("`{}`", module.script.name)));
    behaviours.into_iter().for_each(|module| behaviour(&mut page, module, loaded));

    page.heading(2, "Libraries");
    for module in loaded.code.modules().filter(|module| LIBRARIES.contains(&module.script.name.as_str())) {
        page.heading(3, &format!("`{}`", module.script.name));
        page.paragraph(&scripts::opening_comment(module));
        let functions = scripts::functions(module).into_iter();
        page.table(["function", "meaning"], functions.map(|(call, doc)| [format!("`{call}`"), doc]));
    }

    let folders = [("Prefabs", Prefab::FOLDER), ("Particle types", ParticleType::FOLDER), ("Sheets", Sheet::FOLDER)];
    for (title, folder) in folders {
        page.heading(2, title);
        page.table(["name", "what it is"], opening_comments(loaded, folder));
    }
    actions(&mut page, loaded)?;
    Ok(page.finish())
}

fn behaviour(page: &mut Page, module: &Module, loaded: &LoadedPacks) {
    page.heading(3, &format!("`{}`", module.script.name));
    page.paragraph(&scripts::opening_comment(module));
    let Some(behaviour) = loaded.library.behaviours.get(&module.script.name) else { return };
    let (state, settable): (Vec<_>, Vec<_>) =
        scripts::fields(module, behaviour).into_iter().partition(|it| it.is_state);
    let rows = settable.into_iter().map(|field| {
        // Any vector field also takes a colour, which is seldom what it is for.
        let noun = words::noun(&field.kind, &mut |_| String::new());
        let noun = noun.split(" or ").next().unwrap_or_default().to_owned();
        [format!("`{}`", field.name), noun, words::default(&field.default, &field.kind), field.doc]
    });
    page.table(["field", "type", "default", "meaning"], rows);
    if !state.is_empty() {
        let names = Vec::from_iter(state.into_iter().map(|field| field.name));
        page.paragraph(&format!("It keeps up `{}`.", names.join("`, `")));
    }
}

fn opening_comments(loaded: &LoadedPacks, folder: &str) -> Vec<[String; 2]> {
    let files = loaded.stack().packs().iter().flat_map(|pack| pack.files.iter());
    let rows = files.filter_map(|(path, file)| {
        let name = path.strip_prefix(folder)?.strip_prefix('/')?.strip_suffix(".toml")?;
        let bytes = file.read().unwrap_or_default();
        let text = String::from_utf8_lossy(&bytes);
        let comments = Vec::from_iter(text.lines().map_while(|line| line.strip_prefix("# ")));
        Some([format!("`{name}`"), comments.join(" ")])
    });
    rows.collect()
}

fn actions(page: &mut Page, loaded: &LoadedPacks) -> Result<(), Diagnostic> {
    page.heading(2, "Actions");
    for found in loaded.stack().versions(InputMap::FILE) {
        let document = Document::parse(found)?;
        let actions = document.in_order(&["actions"], document.value.get("actions").as_table().into_iter().flatten());
        let rows = actions.into_iter().map(|(name, keys)| [format!("`{name}`"), words::default(keys, &Kind::Any)]);
        page.table(["action", "keys and buttons"], rows);
    }
    Ok(())
}
