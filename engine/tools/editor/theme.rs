//! The panels' look.

use egui::{Color32, CornerRadius, FontId, Stroke, TextStyle, Theme, vec2};

use crate::core::data::{Color, Entity};
use crate::core::world::World;
use crate::present::particle::Emitter;
use crate::systems::camera::Camera;
use crate::systems::light::Light;
use crate::systems::model::Mesh;
use crate::systems::physics::{Body, Character, Joint, Trigger};
use crate::systems::sound::Sound;
use crate::systems::sprite::{Sprite, Tiles};
use crate::systems::terrain::Terrain;
use crate::systems::text::Text;

pub(crate) const ACCENT: Color32 = Color32::from_rgb(0xff, 0xc4, 0x6b);
pub(crate) const TEXT: Color32 = Color32::from_rgb(0xe8, 0xe6, 0xe1);
pub(crate) const DIM: Color32 = Color32::from_rgb(0x90, 0x96, 0xa3);
pub(crate) const ERROR: Color32 = Color32::from_rgb(0xff, 0x6b, 0x5e);
/// For what play has changed.
pub(crate) const LIVE: Color32 = Color32::from_rgb(0x7f, 0xc8, 0xff);
pub(crate) const PANEL: Color32 = Color32::from_rgb(0x1b, 0x1e, 0x26);
pub(crate) const WELL: Color32 = Color32::from_rgb(0x11, 0x13, 0x1a);
pub(crate) const RAISED: Color32 = Color32::from_rgb(0x2a, 0x2e, 0x3a);
pub(crate) const AXES: [Color32; 3] =
    [Color32::from_rgb(0xf2, 0x6d, 0x6d), Color32::from_rgb(0x8f, 0xd6, 0x6b), Color32::from_rgb(0x6b, 0xaa, 0xff)];
pub(crate) const ROW_HEIGHT: f32 = 20.0;

pub(crate) fn set_up(context: &egui::Context) {
    context.set_theme(Theme::Dark);
    context.options_mut(|options| {
        options.zoom_with_keyboard = false;
        // A slow frame must not turn a click into a drag.
        options.input_options.max_click_duration = f64::INFINITY;
    });
    context.style_mut(|style| {
        let sizes =
            [(TextStyle::Body, 13.0), (TextStyle::Button, 13.0), (TextStyle::Heading, 15.0), (TextStyle::Small, 11.0)];
        style.text_styles.extend(sizes.map(|(text, size)| (text, FontId::proportional(size))));
        style.animation_time = 0.0;
        style.interaction.selectable_labels = false;
        style.spacing.item_spacing = vec2(5.0, 4.0);
        style.spacing.button_padding = vec2(7.0, 2.0);
        style.spacing.interact_size = vec2(28.0, ROW_HEIGHT);
        style.spacing.indent = 12.0;
        let visuals = &mut style.visuals;
        (visuals.panel_fill, visuals.window_fill, visuals.extreme_bg_color) = (PANEL, PANEL, WELL);
        (visuals.error_fg_color, visuals.warn_fg_color, visuals.hyperlink_color) = (ERROR, ACCENT, ACCENT);
        visuals.selection.bg_fill = Color32::from_rgb(0x5a, 0x45, 0x24);
        visuals.selection.stroke = Stroke::new(1.0, ACCENT);
        visuals.window_stroke = Stroke::new(1.0, RAISED);
        (visuals.collapsing_header_frame, visuals.indent_has_left_vline) = (true, false);
        let hovered = Color32::from_rgb(0x39, 0x3f, 0x4f);
        let widgets = &mut visuals.widgets;
        widgets.noninteractive.bg_stroke = Stroke::new(1.0, RAISED);
        widgets.noninteractive.fg_stroke.color = TEXT;
        let states = [&mut widgets.inactive, &mut widgets.hovered, &mut widgets.active, &mut widgets.open];
        for (state, fill) in states.into_iter().zip([RAISED, hovered, hovered, hovered]) {
            (state.bg_fill, state.weak_bg_fill, state.fg_stroke.color) = (fill, fill, TEXT);
            (state.corner_radius, state.expansion) = (CornerRadius::same(4), 0.0);
        }
    });
}

pub(crate) fn color(color: Color) -> Color32 {
    let [r, g, b, a] = [color.r, color.g, color.b, color.a].map(|channel| (channel * 255.0).round() as u8);
    Color32::from_rgba_unmultiplied(r, g, b, a)
}

pub(crate) fn dim(text: impl Into<String>) -> egui::RichText {
    egui::RichText::new(text).color(DIM)
}

/// Stands for what an entity mainly is.
pub(crate) fn icon(world: &World, entity: Entity) -> &'static str {
    type Has = fn(&World, Entity) -> bool;
    let kinds: [(Has, &str); 13] = [
        (World::has::<Light>, "💡"),
        (World::has::<Camera>, "🎥"),
        (World::has::<Emitter>, "🔥"),
        (World::has::<Sound>, "🔊"),
        (World::has::<Character>, "🏃"),
        (World::has::<Sprite>, "🖼"),
        (World::has::<Tiles>, "🖼"),
        (World::has::<Terrain>, "🗻"),
        (World::has::<Mesh>, "📦"),
        (World::has::<Text>, "💬"),
        (World::has::<Trigger>, "⚡"),
        (World::has::<Joint>, "🔗"),
        (World::has::<Body>, "⬜"),
    ];
    kinds.into_iter().find(|(has, _)| has(world, entity)).map_or("○", |(_, icon)| icon)
}
