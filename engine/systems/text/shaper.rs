//! Shapes styled text and breaks it into lines, by parley. It sees only the fonts that it is given, never the system's.

use std::borrow::Cow;
use std::sync::Arc;

use parley::fontique::{Collection, CollectionOptions, FontInfoOverride};
use parley::{
    Alignment, AlignmentOptions, FontContext, FontFamily, FontFamilyName, FontStyle, FontWeight, InlineBox,
    InlineBoxKind, Language, LayoutContext, OverflowWrap, TextStyle, VerticalAlign,
};

use super::block::Block;
use super::fallback::Fallbacks;
use super::font::{EMOJI, Font, ICONS, MONOSPACE, SANS};
use super::lines;
use super::markup::{Span, Styled};
use crate::core::asset::Assets;

/// The size that all is shaped at. Dividing by a power of two loses no bits.
pub(super) const EM: f32 = 64.0;
pub(super) const BOLD: f32 = 700.0;

/// How text is broken into lines, and how its letters are spaced.
#[derive(Clone, Copy, Default)]
pub(super) struct Setting {
    pub width: Option<f32>,
    /// Whether a word that is wider than `width` goes on in the next line. If not, it overflows.
    pub breaks_words: bool,
    /// The room for every character, to keep columns exact.
    pub cell: Option<f32>,
}

pub(super) struct Shaper {
    fallbacks: Fallbacks,
    language: Option<Language>,
    /// Each is a family of its own, named by its index, so that files of one name never hide each other.
    registered: Vec<Arc<Font>>,
    fonts: FontContext,
    scratch: LayoutContext<usize>,
}

impl Shaper {
    pub(super) fn new(language: &str) -> Shaper {
        let collection = Collection::new(CollectionOptions { shared: false, system_fonts: false });
        let fonts = FontContext { collection, source_cache: Default::default() };
        let (fallbacks, language) = (Fallbacks::new(language), Language::parse(language).ok());
        Shaper { fallbacks, language, registered: Vec::new(), fonts, scratch: LayoutContext::new() }
    }

    /// Letters that `font` lacks come from the fonts among the `assets`.
    pub(super) fn shape(
        &mut self,
        styled: &Styled,
        font: &Arc<Font>,
        setting: Setting,
        assets: Option<&Assets>,
    ) -> Block {
        if styled.text.is_empty() {
            return Block::default();
        }
        let families = Vec::from_iter(
            styled.spans.iter().map(|span| self.families(font, &styled.text[span.bytes.clone()], span, assets)),
        );
        let mut builder = self.scratch.style_run_builder(&mut self.fonts, &styled.text, 1.0, false);
        for ((index, span), families) in styled.spans.iter().enumerate().zip(families) {
            let look = &span.look;
            let breaks_words = setting.breaks_words || styled.text[span.bytes.clone()].contains(needs_dictionary);
            let style = builder.push_style(TextStyle {
                font_family: FontFamily::List(Cow::Owned(families)),
                font_size: EM * look.size,
                font_weight: if look.bold { FontWeight::new(BOLD) } else { FontWeight::NORMAL },
                font_style: if look.italic { FontStyle::Italic } else { FontStyle::Normal },
                locale: self.language,
                overflow_wrap: if breaks_words { OverflowWrap::BreakWord } else { OverflowWrap::Normal },
                brush: index,
                ..TextStyle::default()
            });
            builder.push_style_run(style, span.bytes.clone());
            if let Some(size) = span.icon_size() {
                builder.push_inline_box(InlineBox {
                    id: index as u64,
                    kind: InlineBoxKind::InFlow,
                    index: span.bytes.start,
                    width: size.x * EM,
                    height: size.y * EM,
                    baseline: None,
                    vertical_align: VerticalAlign::BASELINE,
                });
            }
        }
        let mut layout = builder.build(&styled.text);
        layout.set_alignment(Alignment::Left, AlignmentOptions { align_when_overflowing: true, ..Default::default() });
        layout.break_all_lines(setting.width.map(|width| width.max(0.0) * EM));
        lines::place(layout, styled, setting.cell)
    }

    /// The text's own font, the built-in one, the packs', and then the built-in symbols.
    fn families(
        &mut self,
        own: &Arc<Font>,
        text: &str,
        span: &Span,
        assets: Option<&Assets>,
    ) -> Vec<FontFamilyName<'static>> {
        let in_style = |font: &Arc<Font>| {
            assets.and_then(|it| self.fallbacks.in_style(it, font, &span.look)).unwrap_or(font.clone())
        };
        let mut fonts = Vec::from_iter([own, &SANS].into_iter().filter(|font| font.has_outlines).map(in_style));
        fonts
            .extend(assets.map(|assets| self.fallbacks.for_text(assets, text, &span.look, &fonts)).unwrap_or_default());
        fonts.extend([&*MONOSPACE, &EMOJI, &ICONS].map(in_style));
        fonts.iter().map(|font| FontFamilyName::Named(self.name_of(font).into())).collect()
    }

    fn name_of(&mut self, font: &Arc<Font>) -> String {
        let known = self.registered.iter().position(|other| Arc::ptr_eq(other, font));
        let name = known.unwrap_or(self.registered.len()).to_string();
        if known.is_none() {
            let named = FontInfoOverride { family_name: Some(&name), ..FontInfoOverride::default() };
            self.fonts.collection.register_fonts(font.bytes.clone(), Some(named));
            self.registered.push(font.clone());
        }
        name
    }
}

/// Thai, Lao, Burmese and Khmer have no spaces between words, and their dictionaries would take megabytes.
fn needs_dictionary(letter: char) -> bool {
    matches!(letter, '\u{e00}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}')
}
