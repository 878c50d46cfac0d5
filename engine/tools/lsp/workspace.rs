//! The open texts, the game that each belongs to, and what the last check of that game found.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde_json::{Value, json};

use super::position::{byte_of, path_of, range_of, uri_of};
use crate::app::game::check_scripts;
use crate::core::data::{Diagnostic, Location};
use crate::core::pack::{File, Layout};
use crate::core::state::Registry;
use crate::script::typing::{Analysis, finish_name};
use crate::simulation::Simulation;
use crate::tools::reference::GAME_OF_MOD;

pub(super) struct Workspace {
    registry: Rc<Registry>,
    /// The packs that the command line names.
    given: Layout,
    documents: BTreeMap<PathBuf, Document>,
    games: BTreeMap<GameKey, Game>,
}

/// A game's folder, which the built-in one lacks, and the mods that are kept apart from it.
type GameKey = (Option<PathBuf>, Vec<PathBuf>);

struct Document {
    /// As the editor spells it.
    uri: String,
    /// With line feeds alone.
    text: String,
    game: GameKey,
    /// The newest in which this script loaded, since one that is being typed seldom does.
    analysis: Option<Rc<Analysis>>,
    /// Whether that is of this text.
    is_analysed: bool,
}

#[derive(Default)]
struct Game {
    is_current: bool,
    was_checked: bool,
    /// By the pack's name.
    folders: BTreeMap<String, PathBuf>,
    /// The URIs for which the editor has diagnostics.
    published: BTreeSet<String>,
}

/// A place in an open script.
pub(super) struct Cursor<'w> {
    pub analysis: &'w Analysis,
    pub pack: String,
    pub file: String,
    pub text: &'w str,
    pub at: usize,
    game: &'w Game,
}

impl Workspace {
    pub(super) fn new(registry: Rc<Registry>, given: Layout) -> Workspace {
        Workspace { registry, given, documents: BTreeMap::new(), games: BTreeMap::new() }
    }

    /// A file that is in no pack is ignored.
    pub(super) fn set_text(&mut self, uri: &str, text: &str) {
        let Some((game, path)) = path_of(uri).and_then(|path| Some((self.game_of(&path)?, path))) else { return };
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        let analysis = self.documents.remove(&path).and_then(|earlier| earlier.analysis);
        self.games.entry(game.clone()).or_default().is_current = false;
        self.documents.insert(path, Document { uri: uri.to_owned(), text, game, analysis, is_analysed: false });
    }

    pub(super) fn close(&mut self, uri: &str) {
        self.documents.retain(|_, document| document.uri != uri);
        self.outdate_all();
    }

    pub(super) fn outdate_all(&mut self) {
        self.games.values_mut().for_each(|game| game.is_current = false);
    }

    pub(super) fn has_unchecked_game(&self) -> bool {
        self.games.values().any(|game| !game.was_checked)
    }

    fn game_of(&self, file: &Path) -> Option<GameKey> {
        if self.given.game.iter().chain(&self.given.mods).any(|folder| file.starts_with(folder)) {
            return Some((self.given.game.clone(), self.given.mods.clone()));
        }
        let is_pack = |folder: &&Path| crate::tools::import::is_pack(folder);
        let pack = file.ancestors().find(is_pack)?;
        let mods = pack.parent().filter(|it| it.file_name().is_some_and(|name| name.eq_ignore_ascii_case("mods")));
        let named = fs::read_to_string(pack.join(GAME_OF_MOD)).ok();
        // An exported game is a file beside its mods.
        let exported =
            self.given.game.as_deref().filter(|it| it.is_file() && it.parent() == mods.and_then(Path::parent));
        Some(match (mods.and_then(Path::parent).filter(is_pack).or(exported), named.as_deref().map(str::trim)) {
            (Some(game), _) => (Some(game.to_owned()), Vec::new()),
            (_, Some("")) => (None, vec![pack.to_owned()]),
            (_, Some(game)) if Path::new(game).exists() => (Some(game.into()), vec![pack.to_owned()]),
            _ => (Some(pack.to_owned()), Vec::new()),
        })
    }

    pub(super) fn cursor(&self, uri: &str, position: &Value) -> Option<Cursor<'_>> {
        let (path, document) = self.documents.iter().find(|(_, document)| document.uri == uri)?;
        let (game, text) = (self.games.get(&document.game)?, document.text.as_str());
        let (pack, file) = within(&game.folders, path)?;
        Some(Cursor { analysis: document.analysis.as_ref()?, pack, file, text, at: byte_of(text, position)?, game })
    }

    /// Loads a script's game again, with the name that is being typed finished so that the script loads too.
    pub(super) fn catch_up(&mut self, uri: &str, position: &Value) -> Option<()> {
        let (path, document) = self.documents.iter_mut().find(|(_, it)| it.uri == uri && !it.is_analysed)?;
        let finished = finish_name(&document.text, byte_of(&document.text, position)?)?;
        let (path, key, typed) = (path.clone(), document.game.clone(), std::mem::replace(&mut document.text, finished));
        let mut game = self.games.remove(&key).unwrap_or_default();
        self.load(&key, &mut game);
        self.games.insert(key, game);
        self.documents.get_mut(&path).map(|document| document.text = typed)
    }

    /// Checks each game that has changed. The results are the parameters of the notifications to send.
    pub(super) fn check(&mut self) -> Vec<Value> {
        let outdated = Vec::from_iter(self.games.iter().filter(|(_, it)| !it.is_current).map(|(key, _)| key.clone()));
        let mut notifications = Vec::new();
        for key in outdated {
            let mut game = self.games.remove(&key).unwrap_or_default();
            let is_open = self.documents.values().any(|document| document.game == key);
            let diagnostics = if is_open { self.load(&key, &mut game) } else { Vec::new() };
            let mut by_uri = self.by_uri(&key, &game, &diagnostics);
            let published = by_uri.iter().filter(|(_, list)| !list.is_empty()).map(|(uri, _)| uri.clone()).collect();
            std::mem::replace(&mut game.published, published)
                .into_iter()
                .for_each(|uri| _ = by_uri.entry(uri).or_default());
            notifications.extend(by_uri.into_iter().map(|(uri, list)| json!({ "uri": uri, "diagnostics": list })));
            self.games.extend(is_open.then_some((key, Game { is_current: true, was_checked: true, ..game })));
        }
        notifications
    }

    /// Loads a game with the open texts in the place of their files.
    fn load(&mut self, key: &GameKey, game: &mut Game) -> Vec<Diagnostic> {
        let layout = Layout { game: key.0.clone(), mods: key.1.clone(), built_in: self.given.built_in };
        let (mut disk, mut diagnostics) = (self.registry.disk(layout).read_once(), Vec::new());
        let (mut sources, places) = (disk.read(&mut diagnostics), disk.folders());
        for (path, document) in self.documents.iter().filter(|(_, document)| document.game == *key) {
            let is_read = |file: &str| file.split('/').all(|part| !part.starts_with('.'));
            if let Some((place, file)) = within(&places, path).filter(|(_, file)| is_read(file)) {
                sources.put(&place, File::new(file, document.text.as_bytes()));
            }
        }
        let simulation = match Simulation::new(&self.registry, sources, diagnostics, true) {
            Ok(simulation) => simulation,
            Err(diagnostic) => return vec![diagnostic],
        };
        let loaded = simulation.loaded();
        let analysis = Rc::new(check_scripts(loaded));
        let packs = loaded.stack().packs().iter();
        game.folders =
            packs.filter_map(|it| Some((it.manifest.name.clone(), places.get(&it.place)?.clone()))).collect();
        for (path, document) in self.documents.iter_mut().filter(|(_, document)| document.game == *key) {
            if within(&game.folders, path).is_some_and(|(pack, file)| analysis.has_script(&pack, &file)) {
                (document.analysis, document.is_analysed) = (Some(analysis.clone()), true);
            }
        }
        // A pack whose manifest does not load is known only by its place.
        let unnamed = places.into_iter().filter(|(_, folder)| game.folders.values().all(|other| other != folder));
        game.folders.extend(Vec::from_iter(unnamed));
        loaded.assets.diagnostics(0)
    }

    /// Every open text of the game has an entry. Of a file that is not open, only the errors show.
    fn by_uri(&self, key: &GameKey, game: &Game, diagnostics: &[Diagnostic]) -> BTreeMap<String, Vec<Value>> {
        let open = self.documents.values().filter(|document| document.game == *key);
        let mut by_uri = BTreeMap::from_iter(open.map(|document| (document.uri.clone(), Vec::new())));
        for diagnostic in diagnostics {
            let Some(location) = &diagnostic.location else { continue };
            let Some(path) = game.folders.get(&location.pack).map(|folder| folder.join(&location.file)) else {
                continue;
            };
            let (uri, text) = match self.documents.get(&path) {
                Some(document) => (document.uri.clone(), document.text.clone()),
                None if diagnostic.is_error() => (uri_of(&path), fs::read_to_string(&path).unwrap_or_default()),
                None => continue,
            };
            by_uri.entry(uri).or_default().push(json!({
                "range": range_of(&text, location.line, &diagnostic.message),
                "severity": if diagnostic.is_error() { 1 } else { 2 },
                "source": "tallow",
                "message": diagnostic.message,
            }));
        }
        by_uri
    }
}

impl Cursor<'_> {
    /// `None` for a pack that is in no folder.
    pub(super) fn link_to(&self, location: &Location) -> Option<Value> {
        let uri = uri_of(&self.game.folders.get(&location.pack)?.join(&location.file));
        let start = json!({ "line": location.line.saturating_sub(1), "character": 0 });
        Some(json!({ "uri": uri, "range": { "start": start, "end": start } }))
    }
}

/// The key of the innermost of the folders that has a file, and the file's path in it. A mod may lie in its game.
fn within(folders: &BTreeMap<String, PathBuf>, file: &Path) -> Option<(String, String)> {
    let inside = folders.iter().filter_map(|(key, folder)| Some((key, file.strip_prefix(folder).ok()?)));
    let (key, path) = inside.min_by_key(|(_, path)| path.components().count())?;
    Some((key.clone(), path.to_string_lossy().replace('\\', "/")))
}
