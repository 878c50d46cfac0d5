//! A pack's `pack.toml`.

use std::collections::BTreeMap;

use semver::{Version, VersionReq};
use unic_langid::LanguageIdentifier;

use super::clean_path;
use crate::core::data::{Data, DataError, Kind, Value};

/// The newest pack format that this build reads.
pub(crate) const PACK_FORMAT: u32 = 1;

crate::record! {
    /// What makes a folder a game or a mod.
    pub struct Manifest {
        /// What other packs and saves call this one: letters, digits, `_` and `-`. Required.
        name: String = String::new(),
        /// The pack's own version, in quotes: "1.2.0", or "1.2" for the same.
        version: Version = Version::new(0, 0, 0),
        /// The pack format that it is written in. One newer than the engine's is refused.
        format: u32 = 1 => 1..,
        /// The name shown to players, where it differs from `name`.
        title: Option<String> = None,
        /// A game's icon, as the path of an image. Without it, `icon.png` if there is one.
        icon: Option<String> = None,
        /// What the pack is, in a sentence.
        description: String = String::new(),
        /// Who made it, as the mods page shows.
        author: String = String::new(),
        /// The code of the language that a game is written in, which it falls back on.
        language: String = "en".to_owned(),
        /// A game's first scene.
        start: String = "main".to_owned(),
        /// A game's ticks a second.
        tick_rate: u32 = 60 => 10..=480,
        /// The most players that a game has room for. Left out, a machine's devices all belong to one player, and 8 can
        /// play online.
        players: Option<u32> = None => 1..=8,
        /// The `tallow relay` through which a game's lobby hosts and joins, as "host:port".
        relay: Option<String> = None,
        /// Where browsers reach that relay, if a proxy puts it elsewhere: "wss://host/path".
        web_relay: Option<String> = None,
        /// A game's limit on one behaviour's processor time in one tick, in seconds.
        script_seconds: f64 = 1.0 => 0.05..=60.0,
        /// A game's limit on one behaviour's memory, in megabytes.
        script_megabytes: u32 = 128 => 4..=512,
        /// Whether the engine's keys (the console, quick save, rewinding, the editor) work once a game is exported,
        /// and its errors show with their source.
        developer_keys: bool = false,
        /// The packs that this one needs below it, each with the versions that will do: `{ harbour = ">=1.2" }`.
        depends: BTreeMap<String, VersionReq> = BTreeMap::new(),
        /// The mods that this one can do without. Each that is in play loads before it, and must have such a version.
        optional: Requirements = Requirements::default(),
        /// The packs that this one cannot be played with, in these versions. While one is in play, this mod is left out.
        conflicts: Requirements = Requirements::default(),
        /// The mods that load before this one, if they are in play.
        after: Vec<String> = Vec::new(),
        /// Folders in which to look for images, models and sounds that are named without one.
        resources: Vec<String> = Vec::new(),
    }
    verify = |manifest| {
        let allowed = |c: char| c.is_alphanumeric() || "_-".contains(c);
        if manifest.name.is_empty() || !manifest.name.chars().all(allowed) {
            return Err(DataError::expected("a name of letters, digits, _ and -", &manifest.name.to_value()).at("name"));
        }
        let is_needed = |name: &&String| manifest.depends.keys().any(|needed| needed.to_lowercase() == name.to_lowercase());
        if let Some((name, _)) = manifest.conflicts.0.iter().find(|(name, versions)| is_needed(name) && versions.comparators.is_empty()) {
            return Err(DataError::new("this is in `depends` too; take it out of one").at(name).at("conflicts"));
        }
        parse_language(&manifest.language).map_err(|error| error.at("language"))?;
        manifest.resources.iter().try_for_each(|folder| clean_path("", folder).map(drop).map_err(|e| e.at("resources")))
    };
}

impl Manifest {
    /// Decodes a `pack.toml`. The format is looked at first, since a newer one may have keys unknown here.
    pub(super) fn read(value: &Value) -> Result<Manifest, DataError> {
        match value.get("format") {
            newer @ Value::Number(format) if *format > PACK_FORMAT.into() => {
                Err(DataError::new(format!("format {newer} needs a newer Tallow; this one reads {PACK_FORMAT}"))
                    .at("format"))
            }
            _ => Manifest::from_value(value),
        }
    }
}

pub(crate) fn parse_language(code: &str) -> Result<LanguageIdentifier, DataError> {
    let language = code.parse().ok().filter(|it: &LanguageIdentifier| !it.language.is_empty());
    language
        .filter(|it| it.language.as_str().len() <= 3)
        .ok_or_else(|| DataError::expected("a language's code, such as \"de\" or \"pt-BR\"", &code.into()))
}

/// Packs by name, each with some of its versions. A list of names stands for any version of each.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Requirements(pub BTreeMap<String, VersionReq>);

impl Data for Requirements {
    fn kind() -> Kind {
        Kind::Either(vec![Vec::<String>::kind(), BTreeMap::<String, VersionReq>::kind()])
    }

    fn to_value(&self) -> Value {
        self.0.to_value()
    }

    fn from_value(value: &Value) -> Result<Self, DataError> {
        Ok(Requirements(match value {
            Value::List(_) => Vec::from_value(value)?.into_iter().map(|name| (name, VersionReq::STAR)).collect(),
            Value::Table(_) => BTreeMap::from_value(value)?,
            _ => {
                return Err(DataError::expected("a list of names, or versions by name: { winter = \">=1.2\" }", value));
            }
        }))
    }
}

impl Data for Version {
    fn kind() -> Kind {
        Kind::Text
    }

    fn to_value(&self) -> Value {
        Value::Text(self.to_string())
    }

    /// "1" and "1.2" stand for "1.0.0" and "1.2.0". A bare number is refused: 1.10 would read as 1.1.
    fn from_value(value: &Value) -> Result<Self, DataError> {
        let padded = |text: &str| format!("{text}{}", ".0".repeat(2usize.saturating_sub(text.matches('.').count())));
        (value.as_text().and_then(|text| Version::parse(&padded(text.trim())).ok()))
            .ok_or_else(|| DataError::expected("a version in quotes, such as \"1.2.0\"", value))
    }
}

impl Data for VersionReq {
    fn kind() -> Kind {
        Kind::Text
    }

    fn to_value(&self) -> Value {
        Value::Text(self.to_string())
    }

    fn from_value(value: &Value) -> Result<Self, DataError> {
        (value.as_text().and_then(|text| VersionReq::parse(text).ok()))
            .ok_or_else(|| DataError::expected("versions in quotes, such as \">=1.2\", \"1\" or \"*\"", value))
    }
}
