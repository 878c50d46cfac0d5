//! A game's icon.

use image::RgbaImage;
use image::imageops::{self, FilterType};

use crate::core::data::{DataError, Diagnostic};
use crate::core::pack::{Pack, clean_path, path_key};
use crate::systems::image::Image;

pub(crate) struct Icon(RgbaImage);

impl Default for Icon {
    /// The engine's own.
    fn default() -> Icon {
        Icon(Image::decode(include_bytes!("icon.png")).expect("it is a PNG").pixels)
    }
}

impl Icon {
    pub(crate) fn of(game: &Pack) -> Result<Icon, Diagnostic> {
        let blame = |error: DataError| game.blame(&error.at("icon"));
        let path = clean_path("", game.manifest.icon.as_deref().unwrap_or("icon.png")).map_err(blame)?;
        match game.files.get(&path_key(&path)) {
            Some(file) => (file.read().map_err(|error| error.to_string()).and_then(|bytes| Image::decode(&bytes)))
                .map(|image| Icon(image.pixels))
                .map_err(|why| blame(DataError::new(format!("{path}: {why}")))),
            None if game.manifest.icon.is_none() => Ok(Icon::default()),
            None => Err(blame(DataError::unknown("image", &path, game.files.keys().filter(|it| it.ends_with(".png"))))),
        }
    }

    /// Centred in a square. Pixel art that is made larger stays sharp.
    pub(crate) fn square(&self, side: u32) -> RgbaImage {
        let longest = self.0.width().max(self.0.height());
        let [width, height] = [self.0.width(), self.0.height()].map(|length| (length * side / longest).max(1));
        let filter = if longest * 2 <= side { FilterType::Nearest } else { FilterType::Triangle };
        let (mut square, fitted) = (RgbaImage::new(side, side), imageops::resize(&self.0, width, height, filter));
        imageops::replace(&mut square, &fitted, ((side - width) / 2).into(), ((side - height) / 2).into());
        square
    }

    pub(crate) fn png(&self, side: u32) -> Vec<u8> {
        let mut bytes = std::io::Cursor::new(Vec::new());
        self.square(side).write_to(&mut bytes, image::ImageFormat::Png).expect("it is written to memory");
        bytes.into_inner()
    }
}
