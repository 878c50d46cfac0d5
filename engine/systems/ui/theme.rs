//! Themes, and the style that a widget takes from its theme, its parent and its own keys.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec2;

use super::Widget;
use super::widget::RADIUS;
use crate::core::asset::{Asset, AssetType, Assets, Loader, Ref};
use crate::core::data::{Color, Data, Diagnostic, Kind};
use crate::systems::image::Image;
use crate::systems::sound::Clip;
use crate::systems::text::{Fit, Font, Label, Typeface, Typesetter};

crate::record! {
    /// How a widget looks. Each key is as that of a `widget`.
    pub(crate) struct Look as "ThemeLook" {
        /// Its background.
        color: Option<Color> = None,
        /// Of its text.
        text_color: Option<Color> = None,
        /// Marks the focus, and what is on or filled.
        accent: Option<Color> = None,
        /// A thin line round it.
        border: Option<Color> = None,
        /// Stretched over its background.
        image: Option<Ref<Image>> = None,
        /// The pixels at the image's left, top, right and bottom that keep their size.
        slice: Option<[f32; 4]> = None => 0.0..=1e5,
        /// Keeps the image's pixels square.
        pixelated: Option<bool> = None,
        /// Of its corners.
        radius: Option<f32> = None => 0.0..=1e5,
        /// How far a soft shadow spreads round it.
        shadow: Option<f32> = None => 0.0..=1000.0,
    }
}

crate::record! {
    /// A look, and what differs from it in each state.
    pub(crate) struct Skin as "ThemeStyle" {
        /// At rest.
        normal: Look = Look::default(),
        /// Under the pointer.
        hovered: Option<Look> = None,
        /// With the keyboard and gamepad. Left out, it is as `hovered`.
        focused: Option<Look> = None,
        /// While a click is held on it.
        pressed: Option<Look> = None,
        /// While it is not `enabled`.
        disabled: Option<Look> = None,
    }
}

crate::record! {
    /// What is played, in the group "interface".
    pub(crate) struct Sounds as "ThemeSounds" {
        /// When the player moves to a widget.
        focus: Option<Ref<Clip>> = None,
        /// With "clicked", "chosen", "submitted" and "dropped".
        accept: Option<Ref<Clip>> = None,
        /// With "changed".
        change: Option<Ref<Clip>> = None,
        /// With "cancelled".
        cancel: Option<Ref<Clip>> = None,
    }
}

crate::record! {
    /// The look and the sounds of widgets.
    pub(crate) struct Theme {
        /// Unless a widget gives its own.
        font: Option<Ref<Font>> = None,
        /// Likewise.
        text_size: Option<f32> = None => 1.0..=1000.0,
        /// Likewise.
        text_color: Option<Color> = None,
        /// Likewise.
        accent: Option<Color> = None,
        /// By a kind of widget, by a widget's `style`, or for "tooltip" and "popup".
        styles: BTreeMap<String, Skin> = BTreeMap::new(),
        /// For what the player does.
        sounds: Sounds = Sounds::default(),
    }
}

impl Asset for Theme {
    const KIND: &'static str = "theme";
    const FOLDER: &'static str = "themes";
    const EXTENSIONS: &'static [&'static str] = &["toml"];
    const KEYS: Option<fn() -> Kind> = Some(Theme::kind);

    fn load(loader: &Loader) -> Result<Self, Diagnostic> {
        loader.record()
    }
}

impl Look {
    /// This, with what it leaves out taken from another.
    pub(super) fn over(self, below: &Look) -> Look {
        Look {
            color: self.color.or(below.color),
            text_color: self.text_color.or(below.text_color),
            accent: self.accent.or(below.accent),
            border: self.border.or(below.border),
            image: self.image.or_else(|| below.image.clone()),
            slice: self.slice.or(below.slice),
            pixelated: self.pixelated.or(below.pixelated),
            radius: self.radius.or(below.radius),
            shadow: self.shadow.or(below.shadow),
        }
    }

    pub(super) fn radius(&self) -> f32 {
        self.radius.unwrap_or(RADIUS)
    }

    fn own(widget: &Widget) -> Look {
        let Widget { color, text_color, accent, border, slice, .. } = *widget;
        let radius = Some(widget.radius).filter(|radius| *radius != RADIUS);
        let shadow = Some(widget.shadow).filter(|shadow| *shadow > 0.0);
        let (image, pixelated) = (widget.image.clone(), widget.pixelated.then_some(true));
        Look { color, text_color, accent, border, image, slice, pixelated, radius, shadow }
    }
}

/// What a widget passes on to its children.
#[derive(Clone)]
pub(super) struct Style {
    pub text_size: f32,
    pub text_color: Color,
    pub font: Typeface,
    pub accent: Color,
    pub opacity: f32,
    pub is_enabled: bool,
    pub theme: Arc<Theme>,
}

impl Style {
    /// That of a widget with no parent and no keys.
    pub(super) fn plain(assets: &Assets) -> Style {
        let built_in = Style {
            text_size: 22.0,
            text_color: Color::hex(0xf4f1ea),
            font: Typeface::Sans,
            accent: Color::hex(0xffc46b),
            opacity: 1.0,
            is_enabled: true,
            theme: Arc::default(),
        };
        let has_default = assets.has(&AssetType::of::<Theme>(), "default");
        built_in.themed(has_default.then(|| assets.named("default")).flatten())
    }

    fn themed(self, theme: Option<Arc<Theme>>) -> Style {
        let Some(theme) = theme else { return self };
        Style {
            text_size: theme.text_size.unwrap_or(self.text_size),
            text_color: theme.text_color.unwrap_or(self.text_color),
            font: theme.font.clone().map_or(self.font, Typeface::File),
            accent: theme.accent.unwrap_or(self.accent),
            theme,
            ..self
        }
    }

    pub(super) fn under(&self, assets: &Assets, widget: &Widget) -> Style {
        let style = self.clone().themed(widget.theme.as_ref().and_then(|name| assets.get(name)));
        let style = Style {
            text_size: widget.text_size.unwrap_or(style.text_size),
            font: widget.font.clone().map_or(style.font, Typeface::File),
            opacity: self.opacity * widget.opacity,
            is_enabled: self.is_enabled && widget.enabled,
            ..style
        };
        style.with(&style.look(widget))
    }

    pub(super) fn with(&self, look: &Look) -> Style {
        let (text_color, accent) = (look.text_color.unwrap_or(self.text_color), look.accent.unwrap_or(self.accent));
        Style { text_color, accent, ..self.clone() }
    }

    /// That of its `style`, and that of its kind.
    fn skins(&self, widget: &Widget) -> [Option<&Skin>; 2] {
        let styles = Some(&self.theme.styles).filter(|styles| !styles.is_empty());
        styles.map_or([None; 2], |it| {
            [it.get(&widget.style), widget.kind.to_value().as_text().and_then(|kind| it.get(kind))]
        })
    }

    /// At rest.
    pub(super) fn look(&self, widget: &Widget) -> Look {
        let [named, of_kind] = self.skins(widget);
        let own = of_kind.into_iter().fold(Look::own(widget), |own, skin| own.over(&skin.normal));
        named.into_iter().fold(own, |own, skin| skin.normal.clone().over(&own))
    }

    /// What the theme changes in the state that a widget is in, if it has a say on that.
    pub(super) fn state_look(&self, widget: &Widget, has_focus: bool, is_lit: bool) -> Option<&Look> {
        self.skins(widget).into_iter().flatten().find_map(|skin| {
            let states = [
                (!self.is_enabled, &skin.disabled),
                (widget.pressed, &skin.pressed),
                (has_focus, &skin.focused),
                (is_lit, &skin.hovered),
            ];
            states.into_iter().filter(|(holds, _)| *holds).find_map(|(_, look)| look.as_ref())
        })
    }

    /// The size of a text, broken into lines of `width` if that is given.
    pub(super) fn measure(&self, typesetter: &Typesetter, label: &Label, width: Option<f32>) -> Vec2 {
        if label.is_empty() {
            return Vec2::ZERO;
        }
        let fit = width.map_or(Fit::Overflow, |width| Fit::Wrap(width / self.text_size));
        typesetter.set(label, &self.font, fit).size * self.text_size
    }
}
