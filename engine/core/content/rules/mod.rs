//! The files that a rule sees, as plain values, and the patches that its changes to those amount to. The script layer
//! runs the rule in between.

mod diff;
mod prefab;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use super::inputs::{Inputs, Uses};
use super::{DataFile, Library, Prefab};
use crate::core::asset::{Asset, AssetType, Assets};
use crate::core::data::{DataError, Diagnostic, Table, Value};
use crate::core::pack::{Change, Document, File, Found, clean_path, path_key};

/// What a rule calls the data files.
const FILES: &str = "files";

/// The prefabs, assets and data files as the rules before one have left them.
pub(crate) struct Catalog {
    pub assets: Rc<Assets>,
    library: Library,
    /// Of each behaviour's fields.
    defaults: BTreeMap<String, Table>,
    /// The prefabs that have been looked at, by name.
    prefabs: RefCell<BTreeMap<String, Rc<View>>>,
}

/// One file as a rule sees it.
#[derive(Default)]
pub(crate) struct View {
    /// With all that it inherits, and every default. `Nil` if the file does not load.
    pub value: Value,
    /// What is wrong with the file. The keys at fault are not in `value`.
    pub errors: Vec<Diagnostic>,
    /// As `value`, with only what files say.
    written: Value,
    uses: Uses,
}

/// What a rule did to one file.
pub(crate) struct Edit {
    pub of: AssetType,
    pub name: String,
    pub patch: File,
    pub is_added: bool,
    /// Empty for a file that it added.
    pub changes: Vec<Change>,
}

impl Catalog {
    /// It takes over the views of `previous` whose files and scripts are as they were.
    pub(crate) fn new(
        assets: Rc<Assets>,
        library: Library,
        defaults: BTreeMap<String, Table>,
        previous: Option<&Catalog>,
    ) -> Catalog {
        let mut prefabs = BTreeMap::new();
        if let Some(previous) = previous.filter(|previous| previous.defaults == defaults) {
            let is_current = library.test_of_uses(&assets, &previous.library);
            prefabs = previous.prefabs.borrow().clone();
            prefabs.retain(|_, view| view.errors.is_empty() && !view.value.is_nil() && is_current(&view.uses));
        }
        Catalog { assets, library, defaults, prefabs: prefabs.into() }
    }

    /// The kinds of file that rules can change, each with the name that they know it by.
    pub(crate) fn collections(&self) -> Vec<(&'static str, AssetType)> {
        let others = self.assets.types().iter().filter(|of| of.for_rules.is_some()).map(|of| (of.folder, *of));
        let own = [(Prefab::FOLDER, AssetType::of::<Prefab>()), (FILES, AssetType::of::<DataFile>())];
        own.into_iter().chain(others).collect()
    }

    pub(crate) fn names(&self, of: &AssetType) -> Vec<String> {
        let mut names = self.assets.names(of);
        names.retain(|name| !of.is_generic || self.is_data_file(name));
        names
    }

    fn is_data_file(&self, path: &str) -> bool {
        let mut others = self.assets.types().iter().filter(|other| !other.is_generic);
        AssetType::of::<DataFile>().name_of(path).is_some()
            && path != "pack.toml"
            && !path.starts_with("tests/")
            && others.all(|other| other.name_of(path).is_none())
    }

    /// The name as [`Catalog::names`] spells it, or would if there were such a file.
    pub(crate) fn normal_name(&self, of: &AssetType, typed: &str) -> Result<String, DataError> {
        let name = path_key(&clean_path("", typed)?);
        match of.is_generic {
            true if self.is_data_file(&name) => Ok(name),
            true => Err(DataError::expected("a data file's path, such as \"data/items.json\"", &typed.into())),
            false if name.is_empty() => Err(DataError::expected("a name", &typed.into())),
            false => Ok(name.strip_suffix(".toml").unwrap_or(&name).to_owned()),
        }
    }

    pub(crate) fn path(of: &AssetType, name: &str) -> String {
        if of.is_generic { name.to_owned() } else { format!("{}/{name}.toml", of.folder) }
    }

    /// `None` if there is no such file.
    pub(crate) fn view(&self, of: &AssetType, name: &str) -> Option<Rc<View>> {
        let (path, stack) = (Catalog::path(of, name), self.assets.stack());
        stack.layers(&path).next()?;
        if of.is_generic {
            let value = DataFile::read(&self.assets, name).map(|file| file.value.clone()).unwrap_or_default();
            return Some(Rc::new(View { value, errors: self.assets.errors_of(of, &path), ..View::default() }));
        }
        let Some(complete) = of.for_rules else {
            let mut known = self.prefabs.borrow_mut();
            return Some(known.entry(name.to_owned()).or_insert_with(|| Rc::new(self.prefab(name))).clone());
        };
        let view = Document::of_versions(stack.layers(&path))?.and_then(|mut document| {
            document.value.drop_removed();
            let value = complete(&document).map_err(|error| document.blame(&error))?;
            Ok(View { value, written: document.value, ..View::default() })
        });
        Some(Rc::new(view.unwrap_or_else(|error| View { errors: vec![error], ..View::default() })))
    }

    /// What `rule` did by leaving `new` in the place of a view. `None` if that is no change.
    pub(crate) fn edit(rule: Found, of: &AssetType, name: &str, old: Option<&View>, mut new: Value) -> Option<Edit> {
        if of.kind == Prefab::KIND {
            prefab::spell_out_behaviours(&mut new);
        }
        let changes = old.map(|old| diff::changes(&old.value, &new));
        if changes.as_ref().map_or(new.is_nil(), Vec::is_empty) {
            return None;
        }
        let mut value = match old.filter(|_| !of.is_generic) {
            Some(old) => diff::patch(&old.value, &old.written, &new)?,
            None => new,
        };
        if let Some(old) = old.filter(|_| of.kind == Prefab::KIND) {
            prefab::fit_to_file(&mut value, &old.written);
        }
        let patch = File::of_patch(&Catalog::path(of, name), rule, value);
        Some(Edit {
            of: *of,
            name: name.to_owned(),
            patch,
            is_added: old.is_none(),
            changes: changes.unwrap_or_default(),
        })
    }

    /// The errors that a file has in `after`, which has this edit's patch, and did not have before.
    pub(crate) fn new_errors(&self, after: &Assets, edit: &Edit) -> Vec<Diagnostic> {
        let errors_in = |assets: &Assets| {
            let mut errors = assets.errors_of(&edit.of, &edit.patch.path);
            if edit.of.kind == Prefab::KIND {
                self.library.build_prefab(&Inputs::new(assets).skipping(true), &edit.name, &[], &mut errors);
            }
            errors
        };
        let mut errors = errors_in(after);
        let is_rules = |error: &Diagnostic| {
            let patch = error.location.as_ref().zip(edit.patch.patch());
            patch.is_some_and(|(at, patch)| (&at.pack, &at.file) == (&patch.pack, &patch.rule))
        };
        if edit.is_added {
            // It may inherit the errors of another file.
            errors.retain(is_rules);
        } else if !errors.is_empty() {
            let before = errors_in(&self.assets);
            errors.retain(|error| before.iter().all(|old| old.message != error.message));
        }
        errors
    }
}

impl Edit {
    /// The keys of a value that it wrote and that an error is about, and how many of them the error names.
    pub(crate) fn keys_at_fault(&self, error: &Diagnostic) -> (usize, Vec<String>) {
        let mut value = self.patch.patch().map_or(&Value::Nil, |patch| &patch.value);
        let (mut rest, mut keys) = (error.message.as_str(), Vec::new());
        while let Some((key, inner, after)) = diff::entries(value).into_iter().rev().find_map(|(key, inner)| {
            let after = rest.strip_prefix(&key).and_then(|after| after.strip_prefix(['.', ':']))?;
            Some((key, inner, after))
        }) {
            keys.push(key);
            (value, rest) = (inner, after);
        }
        let named = keys.len();
        while let Some((key, inner)) = diff::entries(value).into_iter().next() {
            keys.push(key);
            value = inner;
        }
        (named, keys)
    }
}
