//! The pages on what TOML files hold.

use super::file_kinds::{EntityKeys, FileKind, Keys, entity_keys};
use super::page::RecordIndex;
use crate::core::data::{Data, Record};
use crate::core::pack::File;
use crate::core::state::Registry;

pub(crate) fn components(records: &mut RecordIndex, registry: &Registry) -> File {
    let mut page = records.page("components.md", include_str!("openings/components.md"));
    let mut all = Vec::from_iter(registry.components.iter());
    all.sort_by_key(|component| component.name);

    page.heading(2, "An entity's keys");
    page.paragraph(EntityKeys::describe().doc);
    page.keys("entity", &EntityKeys::default().to_value(), entity_keys());
    for (title, of_scene) in [("An entity's components", false), ("A scene's components", true)] {
        let components = || all.iter().filter(|component| component.of_scene == of_scene);
        page.heading(2, title);
        page.contents(components().map(|component| format!("`{}`", component.name)));
        for component in components() {
            page.record(3, &format!("`{}`", component.name), component.name, component.record);
        }
    }
    page.finish()
}

pub(crate) fn files(records: &mut RecordIndex, registry: &Registry) -> File {
    let mut page = records.page("files.md", include_str!("openings/files.md"));
    let assets = registry.assets.iter().filter(|of| of.file.is_empty());
    let rows = assets.map(|of| {
        let place = if of.folder.is_empty() { "anywhere".to_owned() } else { format!("`{}/`", of.folder) };
        [of.kind.to_owned(), place, format!("`.{}`", of.extensions.join("`, `."))]
    });
    page.table(["asset", "folder", "files"], rows);

    let kinds = FileKind::all(registry);
    page.contents(kinds.iter().map(|kind| format!("`{}`", kind.path())));
    for kind in kinds {
        let title = format!("`{}`", kind.path());
        let keys = match kind.keys {
            Keys::Record(record) => {
                page.record(2, &title, kind.name, record);
                continue;
            }
            Keys::Scene => {
                "Its `entities` by name, each with [an entity's keys](components.md#an-entitys-keys); \
                 [a scene's components](components.md#a-scenes-components); and `behaviours` of its own."
            }
            Keys::Entity => "[An entity's keys](components.md#an-entitys-keys), for its root, at the top of the file.",
        };
        page.heading(2, &title);
        page.paragraph(keys);
    }
    page.finish()
}
