//! The types that `tallow check` and `tallow lsp` infer in scripts.

mod copies;
mod mistakes;
mod oracle;
mod quiet;
mod server;

use std::collections::BTreeMap;

use crate::common::{Pack, check};

const MARK: &str = "-- ! ";

/// A scene with one entity, which has a light and the behaviour `lamp`.
const SCENE: (&str, &str) = ("scenes/main.toml", "entities.lamp = { light = {}, behaviours = ['lamp'] }");

/// Checks a pack in which each line that has a mistake ends with `-- ! WORDS`. Those words must be in what is said of
/// that line, as in "warning: did you mean", and nothing may be said of any other.
#[track_caller]
fn assert_finds(files: &[(&str, &str)]) {
    let pack = Pack::new(files);
    let lines = files.iter().flat_map(|(path, text)| text.lines().zip(1..).map(move |(line, at)| (*path, at, line)));
    let marked = lines.filter_map(|(path, at, line)| Some(((path.to_owned(), at), line.split_once(MARK)?.1)));
    let (mut expected, mut wrong) = (BTreeMap::from_iter(marked), Vec::new());
    for found in check(&pack.layout()).unwrap().diagnostics {
        let place = found.location.as_ref().map(|at| match at.pack.as_str() {
            "game" => (at.file.clone(), at.line),
            other => (format!("mods/{other}/{}", at.file), at.line),
        });
        let (severity, words) = place.and_then(|it| expected.remove(&it)?.split_once(": ")).unwrap_or_default();
        if severity != if found.is_error() { "error" } else { "warning" } || !found.message.contains(words) {
            wrong.push(found.to_string());
        }
    }
    wrong.extend(expected.iter().map(|((path, line), words)| format!("missed {path}:{line}: {words}")));
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

/// The script `lamp`, whose `update` has this body.
fn lamp(body: &str) -> String {
    format!(
        "local Lamp = {{ fields = {{ speed = 1, title = 'lamp', home = vector.zero, target = field.entity }} }}
        function Lamp:kindle(strength: number) self.light.brightness = strength end
        function Lamp:update(dt)\n{body}\nend
        return Lamp"
    )
}
