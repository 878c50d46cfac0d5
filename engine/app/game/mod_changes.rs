//! Says what each mod and each rule changes, and where one mod undoes another's work.

use crate::core::asset::AssetType;
use crate::core::content::DataFile;
use crate::core::data::{Diagnostic, Value};
use crate::core::pack::{Change, Document, Found, RULE_FILES, Stack};
use crate::script::Module;
use crate::simulation::LoadedPacks;
use crate::systems::language::Catalog;

/// A line for each change, in the order in which they apply.
pub(super) fn list(loaded: &LoadedPacks) -> Vec<String> {
    let mut lines = of_files(loaded);
    for outcome in loaded.rules.outcomes() {
        let rule = format!("{}'s rule", outcome.pack);
        lines.extend(outcome.edits.is_empty().then(|| format!("{rule} changes nothing")));
        for edit in &outcome.edits {
            let path = &edit.patch.path;
            lines.extend(edit.is_added.then(|| format!("{rule} adds {path}")));
            lines.extend(edit.changes.iter().map(|Change { key, old, new }| match (old, new) {
                _ if key.is_empty() => format!("{rule} changes {path}: {old} -> {new}"),
                (Value::Nil, _) => format!("{rule} adds {key} = {new} to {path}"),
                (_, Value::Nil) => format!("{rule} removes {key} from {path}"),
                _ => format!("{rule} changes {key} in {path}: {old} -> {new}"),
            }));
        }
    }
    lines
}

/// Warns of each script that takes the place of one which an earlier mod wraps.
pub(super) fn check_wrappers(loaded: &LoadedPacks) {
    let packs = loaded.stack().packs();
    let place = |module: &Module| packs.iter().position(|it| it.is_mod() && it.manifest.name == module.script.pack);
    let wrappers = Vec::from_iter(loaded.code.modules().filter(|it| it.extends_own_name() && place(it).is_some()));
    for wrapper in wrappers {
        let later =
            loaded.code.modules().filter(|it| it.script.name == wrapper.script.name && place(it) > place(wrapper));
        if let Some(replacement) = later.filter(|it| !it.extends_own_name()).min_by_key(|it| place(it)) {
            let (lost, own, name) = (&wrapper.script.pack, &replacement.script.pack, &wrapper.script.name);
            let message = format!(
                "this replaces the script, and so discards {lost}'s wrapper of it; start from `extend(\"{name}\")`, \
                or give {lost} `after = [\"{own}\"]` in its pack.toml"
            );
            loaded.assets.report(Diagnostic::warning(message).at(replacement.script.location(0)));
        }
    }
}

fn of_files(loaded: &LoadedPacks) -> Vec<String> {
    let stack: &Stack = loaded.stack();
    let mut lines = Vec::new();
    for pack in stack.packs().iter().filter(|pack| pack.is_mod()) {
        let name = &pack.manifest.name;
        for (path, file) in
            pack.files.iter().filter(|(path, _)| *path != "pack.toml" && !RULE_FILES.contains(&path.as_str()))
        {
            let own = path.starts_with("scripts/main.lua") || path.starts_with("tests/");
            let below: Vec<Found> =
                stack.versions(path).take_while(|found| found.pack != name).filter(|_| !own).collect();
            let extends = |module: &&Module| {
                (&module.script.pack, &module.script.file) == (name, &file.path) && module.extends_own_name()
            };
            match below.last() {
                None if loaded.code.modules().any(|module| extends(&module)) => {
                    lines.push(format!("{name} wraps {} of the game", file.path))
                }
                None => lines.push(format!("{name} adds {}", file.path)),
                Some(_) if AssetType::of::<Catalog>().name_of(path).is_some() => {
                    lines.extend(of_messages(&below, pack.found(file)));
                }
                Some(found) if !path.ends_with(".toml") && is_merged(path) => {
                    lines.push(format!("{name} merges into {} of {}", file.path, found.pack));
                }
                Some(_) if path.ends_with(".toml") => {
                    let mut documents = below.iter().filter_map(|found| Document::parse(*found).ok());
                    let (Some(mut merged), Ok(above)) = (documents.next(), Document::parse(pack.found(file))) else {
                        continue;
                    };
                    documents.for_each(|document| merged.merge(document));
                    for change in merged.changes(&above) {
                        let key: Vec<String> = change.key.split('.').map(str::to_owned).collect();
                        lines.push(match (change.old, change.new) {
                            (Value::Nil, Value::Nil) => format!("{name} removes {} in {}", change.key, file.path),
                            (Value::Nil, new) => format!("{name} adds {} = {new} to {}", change.key, file.path),
                            (_, Value::Nil) => format!(
                                "{name} removes {} from {} of {}",
                                change.key,
                                file.path,
                                merged.locate(&key).pack
                            ),
                            (old, new) => format!(
                                "{name} changes {} in {}: {old} (from {}) -> {new}",
                                change.key,
                                file.path,
                                merged.locate(&key).pack
                            ),
                        });
                    }
                }
                Some(found) if loaded.code.modules().any(|module| extends(&module)) => {
                    lines.push(format!("{name} wraps {} of {}", file.path, found.pack))
                }
                Some(found) => lines.push(format!("{name} replaces {} of {}", file.path, found.pack)),
            }
        }
    }
    lines
}

/// Of the data files, only a text replaces the one below.
fn is_merged(path: &str) -> bool {
    AssetType::of::<DataFile>().name_of(path).is_some() && !path.ends_with(".txt")
}

/// A language's file merges message by message.
fn of_messages(below: &[Found], own: Found) -> Vec<String> {
    let (name, path, mut added) = (own.pack, &own.file.path, Catalog::messages_in(own));
    let mut lines = Vec::new();
    for found in below.iter().rev() {
        let changed = Catalog::messages_in(*found).into_iter().filter(|key| added.remove(key));
        lines.extend(changed.map(|key| format!("{name} changes {key} in {path} (from {})", found.pack)));
    }
    let plural = if added.len() == 1 { "" } else { "s" };
    lines.extend((!added.is_empty()).then(|| format!("{name} adds {} message{plural} to {path}", added.len())));
    lines
}
