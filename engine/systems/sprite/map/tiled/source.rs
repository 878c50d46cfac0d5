//! One of Tiled's files, in either syntax, and the files that it names.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value as Json;

use super::{format, xml};
use crate::core::asset::Loader;
use crate::core::data::{DataError, Diagnostic};
use crate::core::pack::{Found, clean_path};
use crate::systems::image::Image;
use crate::systems::sprite::sheet::line_of;

/// The most warnings about one file. Finding the line of each takes a search of its text.
const MAX_WARNINGS: usize = 100;

pub(super) struct Source<'a> {
    pub loader: &'a Loader<'a>,
    found: Found<'a>,
    text: String,
    pub tree: Json,
    warned: RefCell<BTreeSet<String>>,
}

impl<'a> Source<'a> {
    pub(crate) fn parse(loader: &'a Loader<'a>, found: Found<'a>) -> Result<Rc<Source<'a>>, Diagnostic> {
        let text = found.text()?;
        let tree = match text.trim_start().starts_with('<') {
            true => xml::parse(&text).map_err(|(offset, message)| {
                (text.bytes().take(offset).filter(|byte| *byte == b'\n').count() + 1, message)
            }),
            false => serde_json::from_str(&text).map_err(|error| (error.line(), error.to_string())),
        };
        let tree = tree.map_err(|(line, message)| Diagnostic::error(message).at(found.location(line as u32)))?;
        Ok(Rc::new(Source { loader, found, text, tree, warned: RefCell::default() }))
    }

    pub(crate) fn path(&self) -> &str {
        &self.found.file.path
    }

    /// An error about the `what` called `name`, at the line where that name first stands in quotes.
    pub(crate) fn blame(&self, what: &str, name: &str, error: impl std::fmt::Display) -> Diagnostic {
        let line = line_of(&self.text, &format!("\"{name}\""));
        Diagnostic::error(format!("{what} \"{name}\": {error}")).at(self.found.location(line))
    }

    /// As [`Source::blame`], for something that does not keep the map from loading.
    pub(crate) fn warn(&self, what: &str, name: &str, message: impl std::fmt::Display) {
        self.warn_at(&format!("\"{name}\""), format!("{what} \"{name}\": {message}"));
    }

    /// Warns at the first line that has `needle`.
    pub(crate) fn warn_at(&self, needle: &str, message: String) {
        let mut warned = self.warned.borrow_mut();
        if warned.len() < MAX_WARNINGS && warned.insert(message.clone()) {
            self.loader.report(Diagnostic::warning(message).at(self.found.location(line_of(&self.text, needle))));
        }
    }

    pub(crate) fn decode<T: for<'de> Deserialize<'de>>(&self, tree: &Json) -> Result<T, Diagnostic> {
        T::deserialize(tree).map_err(|error| {
            // Only the text knows lines. For XML, and for parts of a file, the value at fault is looked for in it.
            if std::ptr::eq(tree, &self.tree)
                && let Err(error) = serde_json::from_str::<T>(&self.text)
                && error.is_data()
            {
                return Diagnostic::error(&error).at(self.found.location(error.line() as u32));
            }
            let message = error.to_string();
            let given = message.split(['"', '`']).nth(1).filter(|given| !given.is_empty());
            Diagnostic::error(&message).at(self.found.location(given.map_or(0, |given| line_of(&self.text, given))))
        })
    }

    /// The file that this one names. A path that only the author's machine has is tried by its last part.
    pub(crate) fn find(&self, named: &str) -> Result<Found<'a>, Diagnostic> {
        let folder = self.path().rsplit_once('/').map_or("", |(folder, _)| folder);
        let read = |name: &str| clean_path(folder, name).and_then(|path| self.loader.read(&path));
        let bare = named.rsplit(['/', '\\']).next().unwrap_or(named);
        read(named).or_else(|error| read(bare).or(Err(error))).map_err(|error| self.blame("the file", named, error))
    }

    /// Pixels of the colour `clear` become transparent.
    pub(crate) fn image(&self, named: &str, clear: Option<&String>) -> Result<Arc<Image>, Diagnostic> {
        let blame = |error: DataError| self.blame("the image", named, error);
        let image: Arc<Image> = self.loader.asset(&self.find(named)?.file.path).map_err(blame)?;
        let Some(clear) = clear.map(|text| format::color(text)).transpose().map_err(blame)? else { return Ok(image) };
        let clear = [clear.r, clear.g, clear.b].map(|channel| (channel * 255.0).round() as u8);
        Image::reserve(self.loader, image.size())?;
        let mut pixels = image.pixels.clone();
        pixels.pixels_mut().filter(|pixel| pixel.0[..3] == clear).for_each(|pixel| pixel[3] = 0);
        Ok(Arc::new(Image::from(pixels)))
    }
}
