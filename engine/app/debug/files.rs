//! Between the texts that run and the files that the client shows. They differ after an edit, and in the past.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use similar::{Algorithm, DiffTag};

use crate::core::pack::{Disk, Stack};
use crate::script::Source;

#[derive(Default)]
pub(super) struct Files {
    pub disk: Option<Disk>,
    /// By the name of a pack. A zip, or what is built in, has none.
    folders: BTreeMap<String, Option<PathBuf>>,
    /// How the client writes each path that it has named.
    spellings: BTreeMap<PathBuf, String>,
    /// The chunk and text of what the client has been shown that is in no file. Their references count from 1.
    shown: Vec<(String, String)>,
}

pub(super) fn read(path: &Path) -> Option<String> {
    std::fs::read(path).ok().map(|bytes| encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

/// Where a line of one text is in another version of it, and whether it is the same there. Lines count from 1.
pub(super) fn follow_line(from: &str, to: &str, line: u32) -> (u32, bool) {
    if from == to {
        return (line, true);
    }
    let [from, to] = [from, to].map(|text| Vec::from_iter(text.lines().map(str::trim)));
    let index = line.saturating_sub(1) as usize;
    let changes = similar::capture_diff_slices(Algorithm::Patience, &from, &to);
    let Some((tag, old, new)) = changes.iter().map(|it| it.as_tag_tuple()).find(|(_, old, _)| old.contains(&index))
    else {
        return (line, false);
    };
    // Of the lines that took the place of an edited one, the most like it.
    let distance = |at: &usize| strsim::levenshtein(from[index], to[*at]);
    let found = match tag {
        DiffTag::Equal => new.start + index - old.start,
        _ => new.clone().min_by_key(distance).unwrap_or(new.start),
    };
    (found as u32 + 1, tag == DiffTag::Equal)
}

impl Files {
    /// The one name that the client's path and a script's have in common.
    pub(super) fn identify(&mut self, spelling: &str) -> PathBuf {
        let path = std::fs::canonicalize(spelling).unwrap_or_else(|_| spelling.into());
        self.spellings.insert(path.clone(), spelling.to_owned());
        path
    }

    pub(super) fn path_of(&mut self, source: &Source) -> Option<PathBuf> {
        let (pack, file) = source.text.chunk.split_once(':')?;
        if !self.folders.contains_key(pack) {
            let disk = self.disk.as_mut()?;
            let (stack, folders) = (Stack::new(&disk.read(&mut Vec::new()), None, &mut Vec::new()), disk.folders());
            self.folders.insert(pack.to_owned(), None);
            let packs =
                stack.packs().iter().map(|pack| (pack.manifest.name.clone(), folders.get(&pack.place).cloned()));
            self.folders.extend(packs);
        }
        std::fs::canonicalize(self.folders.get(pack)?.as_ref()?.join(file)).ok()
    }

    /// The protocol's source and a line in it, for a line of a running text. That is its file, if the line is still there.
    pub(super) fn show(&mut self, source: &Source, line: u32) -> (Value, u32) {
        let (chunk, text) = (&source.text.chunk, &source.text.text);
        let name = chunk.rsplit(['/', ':']).next().unwrap_or_default();
        let path = self.path_of(source);
        if let Some(path) = &path
            && let Some((line, true)) = read(path).map(|now| follow_line(text, &now, line))
        {
            let plain = || path.to_string_lossy().trim_start_matches(r"\\?\").to_owned();
            return (json!({ "name": name, "path": self.spellings.get(path).cloned().unwrap_or_else(plain) }), line);
        }
        let known = self.shown.iter().position(|shown| (&shown.0, &shown.1) == (chunk, text));
        let index = known.unwrap_or_else(|| {
            self.shown.push((chunk.clone(), text.clone()));
            self.shown.len() - 1
        });
        let origin = if path.is_some() { "as it was before an edit" } else { chunk };
        (json!({ "name": name, "sourceReference": index + 1, "origin": origin }), line)
    }

    /// The chunk and text of a source that [`Files::show`] gave a reference for.
    pub(super) fn shown(&self, reference: usize) -> Option<&(String, String)> {
        self.shown.get(reference.checked_sub(1)?)
    }
}
