//! The part of a scene's file that an edit concerns, so that the rest is neither parsed nor rewritten.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::outline::Path;
use crate::core::data::Digest;
use crate::core::pack::{Header, Owner, SceneText};

/// Some of the entities at the top of a scene, and the scene's own keys. Any other file is always read whole.
#[derive(Clone)]
pub(crate) struct Focus(FxHashSet<Owner>);

impl Focus {
    /// On the entities that these paths lead to or into.
    pub(crate) fn on<'a>(paths: impl IntoIterator<Item = &'a [String]>) -> Focus {
        let names = paths.into_iter().filter_map(|path| path.get(1).filter(|_| path[0] == "entities"));
        Focus(names.map(|name| Owner::named(name)).chain([Owner::SCENE]).collect())
    }

    pub(crate) fn on_all<'a>(paths: impl IntoIterator<Item = &'a Path>) -> Focus {
        Focus::on(paths.into_iter().map(Vec::as_slice))
    }

    /// Adds the entities that may name one of these, or one written inside it. An escape may spell any name.
    pub(super) fn add_mentions(&mut self, scene: &SceneText, names: &[&str]) {
        let mentions = |text: &str, name: &str| {
            let ends_name = |(at, _): (usize, &str)| text[at + name.len()..].starts_with(['"', '\'', '/']);
            text.contains(name) && text.match_indices(name).any(ends_name)
        };
        self.0.extend(scene.owners_where(|text| text.contains('\\') || names.iter().any(|name| mentions(text, name))));
    }

    pub(super) fn owners(&self) -> Vec<Owner> {
        self.0.iter().copied().collect()
    }

    pub(super) fn hash(&self) -> u64 {
        self.0.iter().fold(0, |sum, owner| sum.wrapping_add(Digest::default().word(owner.0).0))
    }
}

/// A text in which one empty entity stands for each stretch of those that are out of focus. So whatever goes after
/// the last entity, or at the end of the file, still does.
pub(super) struct Excerpt {
    pub text: String,
    /// The line of each stand-in without its ending, and what it stands for in the whole text.
    gaps: Vec<(String, Range<usize>)>,
}

impl Excerpt {
    /// `whole` is the text that `scene` was read from.
    pub(super) fn of(whole: &str, scene: Option<&SceneText>, focus: &Focus) -> Excerpt {
        let mut excerpt = Excerpt { text: String::new(), gaps: Vec::new() };
        for (range, gap) in scene.map_or(vec![(0..whole.len(), None)], |scene| scene.stretches(&focus.0)) {
            // No real entity has a slash in its name.
            let name = format!("\"/{}\"", excerpt.gaps.len());
            let stand_in = match gap {
                Some(Header::None) => format!("entities.{name} = {{}}"),
                Some(Header::Entities) => format!("{name} = {{}}"),
                Some(Header::Other) => format!("[entities.{name}]"),
                None => {
                    excerpt.text.push_str(&whole[range]);
                    continue;
                }
            };
            let end = range.start + whole[range.clone()].trim_end_matches(['\r', '\n']).len();
            excerpt.text.extend([&stand_in, &whole[end..range.end]]);
            excerpt.gaps.push((stand_in, range.start..end));
        }
        excerpt
    }

    /// The whole text, with `edited` in place of this excerpt. `None` if that has lost a stand-in.
    pub(super) fn put_back(&self, whole: &str, mut edited: &str) -> Option<String> {
        let mut text = String::with_capacity(whole.len() + edited.len());
        for (stand_in, range) in &self.gaps {
            let (before, after) = edited.split_once(stand_in)?;
            text.extend([before, &whole[range.clone()]]);
            edited = after;
        }
        Some(text + edited)
    }
}
