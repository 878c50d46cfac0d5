//! Draws text and the overlay.

mod atlas;
mod flat;

use glam::{Affine3A, Vec3};

pub(super) use flat::TextRenderer;

use super::Frame;
use super::scene::{DrawTransforms, ViewSpaceLayer};
use crate::core::data::Entity;
use crate::systems::camera::View;
use crate::systems::text::{Text, TextPlace};

/// A text in the world.
pub(super) struct WorldText {
    text: Text,
    pub place: Affine3A,
    pub view_layer: Option<ViewSpaceLayer>,
}

impl WorldText {
    /// Takes the text's right and down to the world.
    fn axes(&self, view: &View) -> Affine3A {
        let upright = match self.text.place {
            TextPlace::Billboard => {
                let scale = Affine3A::from_scale(Vec3::splat(self.place.y_axis.length()));
                Affine3A { translation: self.place.translation, ..view.place() } * scale
            }
            _ => self.place,
        };
        upright * Affine3A::from_scale(Vec3::new(1.0, -1.0, 1.0))
    }
}

/// The visible texts that are, or are not, on the screen, in the order of drawing.
fn texts(frame: &Frame, on_screen: bool) -> Vec<(Entity, Text)> {
    let mut query = frame.state.world.query::<(&Entity, &Text)>();
    let shown = query.iter().filter(|(_, text)| text.visible && (text.place == TextPlace::Screen) == on_screen);
    let mut texts: Vec<_> = shown.map(|(entity, text)| (*entity, text.clone())).collect();
    texts.sort_by_key(|(entity, text)| (text.layer, *entity));
    texts
}

pub(super) fn world_texts(frame: &Frame, places: &DrawTransforms) -> Vec<WorldText> {
    let world_text =
        |(entity, text)| places.of(entity).map(|(place, view_layer)| WorldText { text, place, view_layer });
    texts(frame, false).into_iter().filter_map(world_text).collect()
}
