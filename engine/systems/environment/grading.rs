//! The `color_grading` of a scene.

use crate::core::asset::Ref;
use crate::core::data::Color;
use crate::core::world::Component;
use crate::record;
use crate::systems::image::Image;

record! {
    /// Changes the colours of the finished picture, apart from text and widgets. The keys apply in this order.
    pub(crate) struct ColorGrading {
        /// From cold and blue at -1 to warm and orange at 1.
        temperature: f32 = 0.0 => -1.0..=1.0,
        /// Multiplies all colours.
        color: Color = Color::WHITE,
        /// Scales each colour's distance from middle grey.
        contrast: f32 = 1.0 => 0.0..=4.0,
        /// At 0, the picture is black and white.
        saturation: f32 = 1.0 => 0.0..=4.0,
        /// What black becomes. Lighter colours take less of it.
        shadows: Color = Color::BLACK,
        /// Above 1, the middle tones are lighter.
        gamma: f32 = 1.0 => 0.1..=10.0,
        /// A look-up table: a strip of N squares of N pixels, with red going right, green down and blue from square to
        /// square.
        lut: Option<Ref<Image>> = None,
        /// How much of the table's change is made.
        lut_strength: f32 = 1.0 => 0.0..=1.0,
        /// How dark the corners are.
        vignette: f32 = 0.0 => 0.0..=1.0,
    }
}

impl Component for ColorGrading {
    const NAME: &'static str = "color_grading";
    const OF_SCENE: bool = true;
}
