//! Colours, and the forms in which they are written.

use glam::{Vec3, Vec4};

use super::{Data, DataError, Kind, Value};

/// A colour as people write it: sRGB from 0 to 1, with opacity that is not multiplied in.
///
/// Written `"#rgb"`, `"#rgba"`, `"#rrggbb"`, `"#rrggbbaa"`, a list of three or four numbers, or a vector.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Color {
    /// Red.
    pub r: f32,
    /// Green.
    pub g: f32,
    /// Blue.
    pub b: f32,
    /// Opacity.
    pub a: f32,
}

impl Color {
    /// Opaque white.
    pub const WHITE: Color = Color::hex(0xffffff);
    /// Opaque black.
    pub const BLACK: Color = Color::hex(0x000000);

    /// An opaque colour from `0xrrggbb`.
    pub const fn hex(rgb: u32) -> Color {
        let [_, r, g, b] = rgb.to_be_bytes();
        Color { r: r as f32 / 255.0, g: g as f32 / 255.0, b: b as f32 / 255.0, a: 1.0 }
    }

    /// The same colour with another opacity.
    #[must_use]
    pub const fn with_alpha(self, a: f32) -> Color {
        Color { a, ..self }
    }

    /// The four channels as they are written.
    pub fn srgb(self) -> Vec4 {
        Vec4::new(self.r, self.g, self.b, self.a)
    }

    /// The colour in linear light, for shading.
    pub fn linear(self) -> Vec4 {
        let decode = |c: f32| if c <= 0.04045 { c / 12.92 } else { ((c + 0.055) / 1.055).powf(2.4) };
        Vec3::new(self.r, self.g, self.b).map(decode).extend(self.a)
    }
}

fn channels_of_hex(text: &str) -> Option<Vec<f32>> {
    let digits: Vec<u32> = text.strip_prefix('#')?.chars().map(|digit| digit.to_digit(16)).collect::<Option<_>>()?;
    let width = match digits.len() {
        3 | 4 => 1,
        6 | 8 => 2,
        _ => return None,
    };
    Some(digits.chunks(width).map(|pair| (pair[0] * 16 + pair[width - 1]) as f32 / 255.0).collect())
}

impl Data for Color {
    fn kind() -> Kind {
        Kind::Color
    }

    fn to_value(&self) -> Value {
        let Color { r, g, b, a } = *self;
        if a == 1.0 { Value::Vector(Vec3::new(r, g, b)) } else { [r, g, b, a].to_value() }
    }

    fn from_value(value: &Value) -> Result<Self, DataError> {
        let channels = match value {
            Value::Text(text) => channels_of_hex(text),
            Value::Vector(vector) => Some(vector.to_array().to_vec()),
            _ => Vec::<f32>::from_value(value).ok(),
        };
        match channels.filter(|channels| channels.iter().all(|c| (0.0..=1.0).contains(c))).as_deref() {
            Some(&[r, g, b]) => Ok(Color { r, g, b, a: 1.0 }),
            Some(&[r, g, b, a]) => Ok(Color { r, g, b, a }),
            _ => Err(DataError::expected("a colour: \"#rrggbb\", \"#rrggbbaa\", or 3 or 4 numbers from 0 to 1", value)),
        }
    }
}
