//! Warns of all in a file that the engine passes over: what it does not know, and names that are given twice.

use std::collections::BTreeSet;

use serde_json::Value as Json;

use super::properties::RESERVED;
use super::source::Source;

/// For each part of a file, the keys that are read, or that only steer Tiled's own tools.
const KNOWN: [(&str, &str); 6] = [
    (
        "map",
        "orientation renderorder width height tilewidth tileheight hexsidelength staggeraxis staggerindex skewx skewy \
         parallaxoriginx parallaxoriginy backgroundcolor infinite tilesets layers compressionlevel nextlayerid \
         nextobjectid editorsettings",
    ),
    (
        "layer",
        "x y width height startx starty visible opacity tintcolor mode offsetx offsety parallaxx parallaxy data chunks \
         encoding compression objects draworder image imagewidth imageheight transparentcolor repeatx repeaty layers \
         locked color",
    ),
    (
        "tileset",
        "firstgid source image imagewidth imageheight transparentcolor tilewidth tileheight margin spacing tilecount \
         columns tileoffset objectalignment tilerendersize fillmode grid tiles backgroundcolor terrains terraintypes \
         wangsets transformations editorsettings",
    ),
    (
        "tile",
        "image imagewidth imageheight transparentcolor x y width height animation objectgroup probability terrain",
    ),
    ("object", "gid x y width height rotation visible opacity template ellipse capsule point polygon polyline text"),
    ("template", "tileset object"),
];
const EVERYWHERE: &str =
    "id name type class properties propertytypes version tiledversion xmlns xmlns:xsi xsi:schemaLocation";
const OF_TEXT: &str = "text fontfamily pixelsize wrap color bold italic underline strikeout kerning halign valign";

impl Source<'_> {
    /// `tree` is the whole file or a part of it, of a `kind` in [`KNOWN`].
    pub(crate) fn report_ignored(&self, kind: &str, tree: &Json) {
        let known = KNOWN.iter().find(|(part, _)| *part == kind).map_or("", |(_, keys)| keys);
        self.report_unknown_keys(kind, tree, known);
        self.report_repeated(&tree["properties"]);
        if kind != "object" {
            self.report_misspelt(&tree["properties"]);
        }
        let text = &tree["text"];
        self.report_unknown_keys("text", text, OF_TEXT);
        if text["halign"] == "justify" {
            self.warn_at("justify", "justified text is aligned to the left".to_owned());
        }
        if text["kerning"] == false {
            self.warn_at("kerning", "`kerning` of a text is ignored: it is always on".to_owned());
        }
        if tree["type"] == "group" && tree["mode"].as_str().is_some_and(|mode| mode != "normal") {
            self.warn_at("mode", "`mode` of a group is ignored; set it on the group's layers".to_owned());
        }
        for (key, kind) in [("layers", "layer"), ("tilesets", "tileset"), ("tiles", "tile"), ("objects", "object")] {
            items(&tree[key]).for_each(|item| self.report_ignored(kind, item));
        }
        for (key, kind) in [("objectgroup", "layer"), ("object", "object")] {
            if tree[key].is_object() {
                self.report_ignored(kind, &tree[key]);
            }
        }
        let mut numbers = BTreeSet::new();
        for id in items(&tree["tiles"]).filter_map(|tile| tile["id"].as_f64()).filter(|id| !numbers.insert(*id as u32))
        {
            let name = tree["name"].as_str().unwrap_or_default();
            self.warn_at(name, format!("the tileset \"{name}\" has tile {id} twice; the later counts"));
        }
    }

    fn report_unknown_keys(&self, kind: &str, tree: &Json, known: &str) {
        for key in tree.as_object().into_iter().flat_map(|members| members.keys()) {
            if !known.split(' ').chain(EVERYWHERE.split(' ')).any(|it| it == key) {
                self.warn_at(key.split(' ').next().unwrap_or(key), format!("`{key}` is ignored in this {kind}"));
            }
        }
    }

    /// Maps carry properties for other programs too, so only a name that is nearly one of the engine's is a mistake.
    fn report_misspelt(&self, listed: &Json) {
        for name in items(listed).filter_map(|property| property["name"].as_str()).filter(|name| name.len() < 32) {
            let is_near = |known: &&&str| known.len() > 1 && strsim::osa_distance(known, &name.to_lowercase()) == 1;
            if let Some(meant) = RESERVED.iter().find(is_near) {
                let message = format!("the property \"{name}\" is ignored; did you mean \"{meant}\"?");
                self.warn_at(&format!("\"{name}\""), message);
            }
        }
    }

    fn report_repeated(&self, listed: &Json) {
        let names = Vec::from_iter(items(listed).filter_map(|property| property["name"].as_str()));
        let mut seen = BTreeSet::new();
        for name in &names {
            let reserved = RESERVED.iter().find(|it| it.eq_ignore_ascii_case(name));
            if !seen.insert(*reserved.unwrap_or(name)) {
                let message = format!("the property \"{name}\" is given twice in one place; the later counts");
                self.warn_at(&format!("\"{name}\""), message);
            }
        }
        for name in &names {
            let mut outer = name.match_indices('.').skip(1).take(8).map(|(at, _)| &name[..at]);
            if let Some(outer) = outer.find(|outer| seen.contains(outer)) {
                self.warn_at(name, format!("the properties \"{outer}\" and \"{name}\" set the same key"));
            }
        }
        items(listed).for_each(|property| self.report_repeated(&property["value"]));
    }
}

fn items(list: &Json) -> impl Iterator<Item = &Json> {
    list.as_array().into_iter().flatten()
}
