//! What `tallow check` says of translations: the keys that a language lacks, and names that mean nothing.

use std::collections::BTreeSet;

use super::{Catalog, Translations};
use crate::core::asset::Assets;
use crate::core::data::{DataError, Diagnostic};
use crate::core::pack::Sources;

pub(super) fn check(assets: &Assets) {
    let Translations { offered, catalogs, .. } = Translations::new(assets, "");
    let of_game = |catalog: &&Catalog| catalog.language.language == offered[0].language;
    let catalogs = Vec::from_iter(catalogs.iter().map(|catalog| &**catalog));
    let original = |key: &str| catalogs.iter().copied().filter(of_game).find_map(|catalog| catalog.entries.get(key));
    let needed = catalogs.iter().filter(|it| !it.is_standard || of_game(it) || it.language.language == "en");
    let needed = BTreeSet::from_iter(needed.flat_map(|catalog| catalog.keys()));

    for language in &offered {
        let family = Vec::from_iter(catalogs.iter().filter(|it| it.language.language == language.language));
        let missing = needed.iter().filter(|key| !family.iter().any(|catalog| catalog.entries.contains_key(**key)));
        let missing = Vec::from_iter(missing.map(|key| key.as_str()));
        if !missing.is_empty() {
            let warning = Diagnostic::warning(format!("{language} lacks these messages: {}", missing.join(", ")));
            assets.report(match family.iter().find(|it| it.language == *language && !it.is_standard) {
                Some(catalog) => warning.at(catalog.file.clone()),
                None => warning,
            });
        }
    }

    for catalog in &catalogs {
        for (key, entry) in catalog.entries.iter().filter(|(_, entry)| entry.location.pack != Sources::STANDARD) {
            let report =
                |error: DataError| assets.report(Diagnostic::warning(error.at(key)).at(entry.location.clone()));
            for name in entry.references.iter().filter(|name| !catalog.entries.contains_key(*name)) {
                report(
                    match entry.variables.contains(name) || original(key).is_some_and(|it| it.variables.contains(name))
                    {
                        true => DataError::new(format!("{{ {name} }} names a message; the value is {{ ${name} }}")),
                        false => DataError::unknown("message", name, catalog.entries.keys()),
                    },
                );
            }
            // A term's values come from the messages that use it.
            if let Some(original) = original(key).filter(|it| !key.starts_with('-') && !it.variables.is_empty()) {
                let unknown = entry.variables.difference(&original.variables);
                unknown.for_each(|name| report(DataError::unknown("value", name, &original.variables)));
            }
        }
    }
}
