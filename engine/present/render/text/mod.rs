//! Draws text and the overlay.

mod atlas;
mod flat;
mod words;

use glam::{Affine3A, Vec3};

pub(super) use flat::TextRenderer;

use super::Frame;
use super::scene::{DrawTransforms, ViewSpaceLayer};
use crate::core::bounds::Bounds;
use crate::core::data::Entity;
use crate::systems::camera::View;
use crate::systems::overlay::Words;
use crate::systems::text::{Anchor, Text, TextPlace, Typesetter};

/// A text in the world.
pub(super) struct WorldText {
    words: Words,
    is_billboard: bool,
    pub place: Affine3A,
    pub view_layer: Option<ViewSpaceLayer>,
}

impl WorldText {
    /// The height of the type in metres, unless the text gives one.
    const SIZE: f32 = 0.3;

    /// Holds its letters. The margin is for their shadow, and for strokes that reach out of their line.
    pub(crate) fn bounds(&self, view: &View) -> Bounds {
        let &Words { ref block, anchor, at, size, .. } = &self.words;
        let centre = at + (0.5 - anchor) * block.size * size;
        let (axes, half) = (self.axes(view), block.size * size / 2.0 + size);
        let half = axes.x_axis.abs() * half.x + axes.y_axis.abs() * half.y;
        Bounds { centre: axes.transform_point3a(centre.extend(0.0).into()), half }
    }

    /// Takes the text's right and down to the world.
    fn axes(&self, view: &View) -> Affine3A {
        let upright = if self.is_billboard {
            let scale = Affine3A::from_scale(Vec3::splat(self.place.y_axis.length()));
            Affine3A { translation: self.place.translation, ..view.place() } * scale
        } else {
            self.place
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

/// `anchor` and `size` stand in for those that the text leaves out.
fn words_of(frame: &Frame, text: &Text, anchor: Anchor, size: f32) -> Words {
    let (anchor, size) = (text.anchor.unwrap_or(anchor).share(), text.size.unwrap_or(size));
    let block = text.block(&Typesetter::of(frame.state), size);
    let (color, opacity) = (text.color.with_alpha(1.0), text.color.a);
    Words { block, anchor, at: text.offset, size, color, opacity, shadow: text.shadow, reveal: text.reveal }
}

pub(super) fn world_texts(frame: &Frame, transforms: &DrawTransforms) -> Vec<WorldText> {
    let world_text = |(entity, text): (Entity, Text)| {
        let (place, view_layer) = transforms.of(entity)?;
        let words = words_of(frame, &text, Anchor::Center, WorldText::SIZE);
        Some(WorldText { words, is_billboard: text.place == TextPlace::Billboard, place, view_layer })
    };
    texts(frame, false).into_iter().filter_map(world_text).collect()
}
