//! Says what a widget or a text shows to this player, and keeps the blocks that it has set.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::block::Block;
use super::font::{Font, MONOSPACE, SANS};
use super::markup::{self, Look, Names, Styled};
use super::shaper::{Setting, Shaper};
use crate::core::asset::{AssetType, Assets, Ref};
use crate::core::data::{DataError, Diagnostic, Table};
use crate::core::input::Player;
use crate::core::state::State;
use crate::systems::image::Image;
use crate::systems::input::{Controls, KeyLabels};
use crate::systems::language::{self, ISOLATES, Translations};

/// The blocks of this many bytes of text are kept, and those of as many before them. Each counts a little extra.
const KEPT_BYTES: usize = 512 << 10;
const BYTES_A_BLOCK: usize = 32;
const MAX_LABEL: usize = 16 << 10;

/// Words to show, in the player's language.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Label {
    pub text: String,
    pub is_markup: bool,
}

impl Label {
    pub(crate) fn plain(text: &str) -> Label {
        Label { text: text.to_owned(), is_markup: false }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.text.is_empty()
    }
}

/// The keys of a component that say how its texts are read.
#[derive(Clone, Copy)]
pub(crate) struct Wording<'a> {
    pub message: &'a str,
    pub values: &'a Table,
    pub is_markup: bool,
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(crate) enum Typeface {
    #[default]
    Sans,
    Monospace,
    File(Ref<Font>),
}

/// What becomes of a line that is too long. Widths are in heights of the type.
#[derive(Clone, Copy)]
pub(crate) enum Fit {
    Overflow,
    Wrap(f32),
    /// It ends in an ellipsis.
    Cut(f32),
    /// It overflows, and every character has this width.
    Cells(f32),
}

type Key = (Label, Typeface, (u8, u32));

/// It is made again when the files, the language or the player's keys change.
pub(crate) struct Typesetter {
    pub assets: Rc<Assets>,
    pub translations: Translations,
    wanted_language: String,
    /// The state has data of a mod that is away, so it may name messages that are away too.
    lacks_a_mod: bool,
    keys: KeyLabels,
    shaper: RefCell<Option<Shaper>>,
    blocks: RefCell<Blocks>,
}

#[derive(Default)]
struct Blocks {
    newer: FxHashMap<Key, Arc<Block>>,
    older: FxHashMap<Key, Arc<Block>>,
    /// Of the newer.
    bytes: usize,
}

#[derive(Default)]
pub(super) struct Cache(RefCell<[Option<Rc<Typesetter>>; Player::MAX as usize]>);

/// Lets go of the files from before a reload.
pub(super) fn sync(state: &mut State) {
    for cached in state.systems.get::<Cache>().0.borrow_mut().iter_mut() {
        cached.take_if(|it| !Rc::ptr_eq(&it.assets, &state.assets));
    }
}

impl Typesetter {
    /// The acting player's.
    pub(crate) fn of(state: &State) -> Rc<Typesetter> {
        let (mut all, controls) = (state.systems.get::<Cache>().0.borrow_mut(), state.own::<Controls>());
        let cached = &mut all[usize::from(state.acting_player().number() - 1)];
        let language = Some(&controls.language).filter(|it| !it.is_empty()).unwrap_or(&state.preferences.language);
        let lacks_a_mod = state.versions.keys().any(|pack| state.assets.stack().pack(pack).is_none());
        cached.take_if(|it| it.lacks_a_mod != lacks_a_mod);
        cached.take_if(|it| {
            !Rc::ptr_eq(&it.assets, &state.assets) || it.wanted_language != *language || !it.keys.are_of(controls)
        });
        cached
            .get_or_insert_with(|| Rc::new(Typesetter::new(state.assets.clone(), language, lacks_a_mod, controls)))
            .clone()
    }

    fn new(assets: Rc<Assets>, language: &str, lacks_a_mod: bool, controls: &Controls) -> Typesetter {
        let (translations, keys) = (Translations::new(&assets, language), KeyLabels::of(controls));
        let (shaper, blocks) = Default::default();
        Typesetter { assets, translations, wanted_language: language.to_owned(), lacks_a_mod, keys, shaper, blocks }
    }

    /// `own` if it has anything, and otherwise the message or one of its attributes.
    pub(crate) fn label(&self, own: &str, wording: Wording, attribute: Option<&str>) -> Label {
        let Wording { message, values, is_markup } = wording;
        let quote = if is_markup { markup::escape } else { str::to_owned };
        if !own.is_empty() || message.is_empty() {
            return Label { text: filled(own, values, quote), is_markup };
        }
        let key = attribute.map_or(message.to_owned(), |attribute| format!("{message}.{attribute}"));
        let (text, error) = self.translations.format(&key, values, quote).unwrap_or_else(|| {
            let error = self.translations.check_key(message).err().filter(|_| attribute.is_none());
            (error.as_ref().map_or(String::new(), |_| quote(message)), error.filter(|_| !self.lacks_a_mod))
        });
        error.into_iter().for_each(|error| self.assets.report(Diagnostic::warning(error)));
        Label { text, is_markup }
    }

    /// What the player reads, without tags and invisible marks.
    pub(crate) fn plain_text(&self, label: &Label) -> String {
        let text = self.styled(label, drop).text.replace('\u{a0}', " ");
        text.replace(|letter| matches!(letter, '\u{2066}'..='\u{2069}' | '\u{fffc}'), "")
    }

    pub(super) fn styled(&self, label: &Label, report: impl FnMut(DataError)) -> Styled {
        if label.is_markup { Styled::parse(&label.text, self, report) } else { Styled::plain(&label.text, Look::PLAIN) }
    }

    pub(crate) fn set(&self, label: &Label, typeface: &Typeface, fit: Fit) -> Arc<Block> {
        let fit_key = match fit {
            Fit::Overflow => (0, 0),
            Fit::Cells(width) => (1, width.to_bits()),
            Fit::Wrap(width) | Fit::Cut(width) => {
                // Most texts have room, and then share one block at any width.
                let whole = self.set(label, typeface, Fit::Overflow);
                if whole.size.x <= width {
                    return whole;
                }
                (2 + u8::from(matches!(fit, Fit::Cut(_))), width.to_bits())
            }
        };
        let (key, Blocks { newer, older, bytes }) =
            ((label.clone(), typeface.clone(), fit_key), &mut *self.blocks.borrow_mut());
        if let Some(block) = newer.get(&key) {
            return block.clone();
        }
        let block = older.remove(&key).unwrap_or_else(|| Arc::new(self.shape(label, typeface, fit)));
        *bytes += label.text.len() + BYTES_A_BLOCK;
        if *bytes > KEPT_BYTES {
            (*older, *bytes) = (std::mem::take(newer), 0);
        }
        newer.insert(key, block.clone());
        block
    }

    fn shape(&self, label: &Label, typeface: &Typeface, fit: Fit) -> Block {
        let styled = self.styled(label, |error| self.assets.report(Diagnostic::warning(error)));
        let font = match typeface {
            Typeface::Sans => SANS.clone(),
            Typeface::Monospace => MONOSPACE.clone(),
            Typeface::File(name) => self.assets.get(name).unwrap_or_else(|| SANS.clone()),
        };
        let mut shaper = self.shaper.borrow_mut();
        let shaper = shaper.get_or_insert_with(|| Shaper::new(&self.translations.current.to_string()));
        let mut shape = |styled: &Styled, setting| shaper.shape(styled, &font, setting, Some(&self.assets));
        match fit {
            Fit::Overflow => shape(&styled, Setting::default()),
            Fit::Wrap(width) => shape(&styled, Setting { width: Some(width), ..Setting::default() }),
            Fit::Cells(cell) => shape(&styled, Setting { cell: Some(cell), ..Setting::default() }),
            Fit::Cut(width) => {
                let ends = shape(&styled, Setting::default()).letters;
                let fitting = ends.partition_point(|end| shape(&styled.cut(*end), Setting::default()).size.x <= width);
                ends[..fitting].last().map(|end| shape(&styled.cut(*end), Setting::default())).unwrap_or_default()
            }
        }
    }
}

/// Puts each value in place of its `{name}`, which may also be written as in a message.
fn filled(text: &str, values: &Table, quote: fn(&str) -> String) -> String {
    if values.is_empty() {
        return text.to_owned();
    }
    let mut parts = text.split('{');
    let mut filled = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let named = part
            .split_once('}')
            .and_then(|(name, rest)| Some((values.get(name.trim().trim_start_matches('$'))?, rest)));
        match named.filter(|_| filled.len() < MAX_LABEL) {
            Some((value, rest)) => {
                filled += &format!("{}{}{}{rest}", ISOLATES[0], quote(&language::words_of(value)), ISOLATES[1]);
            }
            None => filled.extend(["{", part]),
        }
    }
    filled
}

impl Names for Typesetter {
    fn icon(&self, name: &str) -> Result<Arc<Image>, DataError> {
        self.assets.find(&AssetType::of::<Image>(), name)?;
        Ok(self.assets.named(name).unwrap_or_else(|| Image::placeholder().into()))
    }

    fn key(&self, action: &str) -> Result<String, DataError> {
        let Some(control) = self.keys.control_of(&self.assets, action)? else { return Ok("–".to_owned()) };
        let translated = self.translations.text(&format!("key-{}", control.name()), &Table::new());
        Ok(translated.unwrap_or_else(|_| self.keys.label(control)))
    }
}
