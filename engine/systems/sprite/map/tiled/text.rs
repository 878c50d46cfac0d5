//! Text objects, each drawn once into a picture of its own.

use std::sync::Arc;

use glam::{Affine2, Vec2};

use super::Reader;
use super::format::{self, Text};
use crate::core::data::{Color, Data, DataError, Rule};
use crate::systems::sprite::map::Picture;
use crate::systems::sprite::{Alpha, Filter, Sheet};
use crate::systems::text::Font;
use crate::systems::text::TextBox;

/// The most texels in the pictures of all of a map's texts.
pub(super) const MAX_TEXELS: usize = 1 << 25;

impl Reader<'_> {
    /// `place` takes the object's own pixels, in which it is `area` large, to the map's.
    pub(super) fn draw_text(&mut self, text: &Text, place: Affine2, area: Vec2, opacity: f32) -> Result<(), DataError> {
        let size = text.pixelsize.unwrap_or(16.0);
        Rule::Between(1.0, 1024.0).check(&size.to_value()).map_err(|error| error.at("pixelsize"))?;
        Rule::AtMost(16_384).check(&text.text.to_value()).map_err(|error| error.at("text"))?;
        let share = |word: &str| match word {
            "center" => 0.5,
            "right" | "bottom" => 1.0,
            _ => 0.0,
        };
        let family = text.fontfamily.to_lowercase();
        let words = TextBox {
            text: &text.text,
            font: self.font(&text.fontfamily)?,
            monospace: ["mono", "courier", "consol"].iter().any(|part| family.contains(part)),
            size,
            area,
            wrap: text.wrap,
            align: Vec2::new(share(&text.halign), share(&text.valign)),
            color: text.color.as_deref().map_or(Ok(Color::BLACK), format::color)?,
            bold: text.bold,
            italic: text.italic,
            underline: text.underline,
            strikeout: text.strikeout,
        };
        let too_many = |error| DataError::new(format!("{error}; the most is {}", MAX_TEXELS / 4));
        let Some(drawn) = words.draw(&mut self.text_texels).map_err(too_many)? else { return Ok(()) };
        let mut sheet = Sheet::whole(self.source.loader, Arc::new(drawn.image));
        (sheet.filter, sheet.alpha) = (Filter::Linear, Alpha::Blend);
        let place = place * Affine2::from_scale_angle_translation(drawn.size, 0.0, drawn.corner);
        self.draft.draw(&Picture::whole(sheet), place, opacity)
    }

    /// The pack's font of that name. `None` stands for a built-in one.
    fn font(&self, family: &str) -> Result<Option<Arc<Font>>, DataError> {
        let loader = self.source.loader;
        let names = [family.to_owned(), family.replace(' ', "")];
        let mut paths =
            names.iter().flat_map(|name| ["ttf", "otf"].map(|extension| format!("fonts/{name}.{extension}")));
        let path = paths.find(|path| loader.read(path).is_ok());
        let is_generic = ["", "sans-serif", "sans serif", "monospace"].iter().any(|it| it.eq_ignore_ascii_case(family));
        if path.is_none() && !is_generic {
            self.source.warn(
                "the font",
                family,
                format_args!("no pack has fonts/{family}.ttf, so a built-in font is used"),
            );
        }
        path.map(|path| loader.asset(&path)).transpose()
    }
}
