//! The `widget` component, and where the parts of each kind lie.

use glam::Vec2;

use super::Area;
use super::layout::Placed;
use super::theme::Theme;
use crate::core::asset::Ref;
use crate::core::data::{Color, DataError, Entity, Rule, Table};
use crate::core::input::Player;
use crate::core::world::{Component, Tracking};
use crate::systems::image::Image;
use crate::systems::language::check_values;
use crate::systems::text::{Anchor, Font};
use crate::{choice, record};

const MAX_TEXT: usize = 4096;
const MAX_ITEMS: usize = 10_000;
/// Bounds every length, so that sums of them stay finite.
const MAX_LENGTH: f32 = 1e5;
pub(super) const RADIUS: f32 = 8.0;
/// The width of a slider's knob.
pub(super) const KNOB: f32 = 18.0;
/// The width that is kept for a scroll bar.
pub(super) const GUTTER: f32 = 14.0;
/// The share of a row that the label before a control takes.
const LABEL: f32 = 0.42;

choice! {
    pub(crate) enum WidgetKind {
        /// Shows text, a colour or an image, and holds other widgets.
        Panel = "panel",
        Button = "button",
        Toggle = "toggle",
        Slider = "slider",
        List = "list",
        /// Shows `value`, and takes no input.
        Bar = "bar",
        /// One line of text that the player types.
        Field = "field",
        /// Clips its children, and scrolls them.
        Scroll = "scroll",
        /// Shows one of its `items`, and opens to offer the rest.
        Dropdown = "dropdown",
        /// Its `items` in a row, and below them the child that is `selected`.
        Tabs = "tabs",
    }
}

choice! {
    pub(crate) enum Flow { None = "none", Row = "row", Column = "column", Grid = "grid" }
}

choice! {
    pub(crate) enum Fill { None = "none", Width = "width", Height = "height", Both = "both" }
}

record! {
    /// A row of a list.
    pub(crate) struct Item {
        /// At the left.
        text: String = String::new() => Rule::AtMost(MAX_TEXT),
        /// Fainter, at the right.
        detail: String = String::new() => Rule::AtMost(MAX_TEXT),
        /// The key of a translated message, as for a widget. It takes the widget's `values`.
        message: String = String::new() => Rule::AtMost(200),
        /// Shows a switch, which choosing the row turns.
        on: Option<bool> = None,
    }
}

record! {
    /// The names of actions of `input.toml`, by what they do in a menu.
    pub(crate) struct MenuActions {
        /// As Enter does.
        accept: String = String::new() => Rule::AtMost(200),
        /// As Escape does.
        cancel: String = String::new() => Rule::AtMost(200),
        /// As that arrow does.
        up: String = String::new() => Rule::AtMost(200),
        /// As that arrow does.
        down: String = String::new() => Rule::AtMost(200),
        /// As that arrow does.
        left: String = String::new() => Rule::AtMost(200),
        /// As that arrow does.
        right: String = String::new() => Rule::AtMost(200),
    }
}

record! {
    /// A piece of the interface. Its lengths are in units of which the window has at least 960 by 720.
    pub(crate) struct Widget {
        /// What it shows, and how it is worked.
        kind: WidgetKind = WidgetKind::Panel,
        /// The point of it that is put at the same point of its parent widget, or of the window.
        anchor: Anchor = Anchor::TopLeft,
        /// Right and down from there.
        offset: Vec2 = Vec2::ZERO => -MAX_LENGTH..=MAX_LENGTH,
        /// A side of 0 fits what it holds. An image with one side given keeps its shape.
        size: Vec2 = Vec2::ZERO => 0.0..=MAX_LENGTH,
        /// The sides that take the parent's room or, along a flow, an equal share of what is left.
        fill: Fill = Fill::None,
        /// Puts its children one after another. Those of a column span it, unless they have a width or an image.
        flow: Flow = Flow::None,
        /// Of a grid, whose cells are as large as its largest child. With 0, as many as its width has room for.
        columns: usize = 0 => 0..=1000,
        /// Between those children.
        gap: f32 = 8.0 => 0.0..=MAX_LENGTH,
        /// Inside its left and right edges, and its top and bottom. Left out, its kind decides.
        padding: Option<Vec2> = None => 0.0..=MAX_LENGTH,
        /// Higher comes later in a flow, and is in front. Equals go by age.
        order: i32 = 0,
        /// A hidden widget takes no room.
        visible: bool = true,
        /// The only player who sees and works it, and all in it.
        player: Option<Player> = None,
        /// When off, it and all in it are faint and take no input.
        enabled: bool = true,
        /// The front menu takes the keyboard and gamepad, and nothing outside it takes the pointer.
        menu: bool = false,
        /// A menu that keeps all input from the game.
        modal: bool = false,
        /// Actions that work a menu, beside the fixed keys. The game does not hear of their presses.
        actions: Option<MenuActions> = None,
        /// Whether it keeps clicks and the wheel from all that is behind it. Left out, it does if it takes input or is
        /// a panel with a background.
        blocks_pointer: Option<bool> = None,
        /// Its `anchor` goes where the main camera shows its entity. Not for one inside another widget.
        follow: bool = false,
        /// Shows when the pointer or the focus rests on it.
        tooltip: String = String::new() => Rule::AtMost(MAX_TEXT),
        /// Whether the player can pick it up, and put it on a `drop_target`.
        draggable: bool = false,
        /// Whether it sends "dropped" when a widget is put on it.
        drop_target: bool = false,

        /// What it says. A list shows it while it has no items.
        text: String = String::new() => Rule::AtMost(MAX_TEXT),
        /// Fainter, at the right of a button or slider. It is the label of a field.
        detail: String = String::new() => Rule::AtMost(MAX_TEXT),
        /// The key of a translated message, which it says while `text` is empty. The message's attributes `.detail`,
        /// `.tooltip` and `.placeholder` stand in for those keys likewise. For a field it is the label.
        message: String = String::new() => Rule::AtMost(200),
        /// For the message, or for each `{name}` in its texts. They are never read as markup.
        values: Table = Table::new(),
        /// Whether tags such as `[b]` style its texts. What is typed into a field is never markup.
        markup: bool = false,
        /// The share of the letters of a panel's text that show.
        reveal: f32 = 1.0 => 0.0..=1.0,
        /// Raises `reveal` by this many letters a second, and sends "revealed" at the end.
        reveal_speed: f32 = 0.0 => 0.0..=1e6,
        /// Where a panel's or button's text lies. Left out, it is a button's center, and a panel's top left, or its
        /// top right for a text that is read from the right.
        align: Option<Anchor> = None,
        /// The height of the type. Left out, it is the parent's, or 22.
        text_size: Option<f32> = None => 1.0..=1000.0,
        /// Left out, it is the parent's.
        text_color: Option<Color> = None,
        /// A TrueType or OpenType file. Left out, it is the parent's.
        font: Option<Ref<Font>> = None,
        /// Marks the focus, and what is on or filled. Left out, it is the parent's.
        accent: Option<Color> = None,
        /// Its background. Left out, a panel has none.
        color: Option<Color> = None,
        /// A thin line round it.
        border: Option<Color> = None,
        /// Of its corners.
        radius: f32 = RADIUS => 0.0..=MAX_LENGTH,
        /// How far a soft shadow spreads round it.
        shadow: f32 = 0.0 => 0.0..=1000.0,
        /// Stretched over its background.
        image: Option<Ref<Image>> = None,
        /// The pixels at the image's left, top, right and bottom that keep their size, so that a frame can stretch.
        slice: Option<[f32; 4]> = None => 0.0..=MAX_LENGTH,
        /// A camera with a `texture_size`, whose picture takes the place of `image`.
        view: Option<Entity> = None,
        /// A file in `themes`. Left out, it is the parent's, or "default" if there is one.
        theme: Option<Ref<Theme>> = None,
        /// One of the theme's `styles`, which wins over this widget's own look.
        style: String = String::new() => Rule::AtMost(200),
        /// Keeps the image's pixels square, where they would be blended.
        pixelated: bool = false,
        /// Multiplies its own and its children's.
        opacity: f32 = 1.0 => 0.0..=1.0,

        /// A toggle's state.
        on: bool = false,
        /// A slider's or bar's. One outside `min` to `max` shows as the nearer end.
        value: f64 = 0.0,
        /// The `value` at the left end.
        min: f64 = 0.0 => -1e12..=1e12,
        /// The `value` at the right end.
        max: f64 = 1.0 => -1e12..=1e12,
        /// A slider moves by this much. With 0 it drags freely, and a key moves it a twentieth of the way.
        step: f64 = 0.0 => 0.0..=1e12,
        /// The rows of a list or a drop-down, or the tabs.
        items: Vec<Item> = Vec::new() => Rule::AtMost(MAX_ITEMS),
        /// The one of those that is marked or chosen, from 1.
        selected: usize = 1 => 1..=MAX_ITEMS as u32,
        /// How many of a list's rows are above those that show.
        scroll: usize = 0 => 0..=MAX_ITEMS as u32,
        /// How many rows a list is high, unless `size` says, and how many an open drop-down shows.
        rows: usize = 6 => 1..=1000,
        /// How far a container has scrolled, right and down.
        scrolled: Vec2 = Vec2::ZERO => 0.0..=1e9,
        /// Shows faintly in an empty field.
        placeholder: String = String::new() => Rule::AtMost(MAX_TEXT),
        /// The most characters that can be typed into a field.
        max_length: usize = 200 => 1..=1000,
        /// The rows of keys that a field offers a gamepad. Left out, they are digits and Latin letters.
        keyboard: Vec<String> = Vec::new() => Rule::AtMost(8),

        /// Whether the pointer is on it.
        hovered: bool = false => Rule::State,
        /// Whether a click that began on it is still held.
        pressed: bool = false => Rule::State,
        /// Whether it has, or last had, its menu's keyboard and gamepad.
        focused: bool = false => Rule::State,
        /// Whether "revealed" is yet to be sent.
        revealing: bool = false => Rule::State,
        /// For how many ticks a direction has been held in this menu.
        held_ticks: u32 = 0 => Rule::State,
        /// The bytes of a field's text that are before its caret. Nil is all of them.
        caret: Option<usize> = None => Rule::State,
        /// Likewise before the other end of its selection.
        selection: Option<usize> = None => Rule::State,
    }
    verify = |widget| match widget.min < widget.max {
        true => check_values(&widget.values).map_err(|error| error.at("values")),
        false => Err(DataError::new(format!("{} must be above the `min` of {}", widget.max, widget.min)).at("max")),
    };
}

impl Component for Widget {
    const NAME: &'static str = "widget";
    const TRACKING: Tracking = Tracking::Changes;
    const IS_SAME: Option<fn(&Widget, &Widget) -> bool> = Some(Widget::eq);
}

impl Widget {
    /// A container that scrolls does too, if nothing in it does.
    pub(super) fn takes_input(&self) -> bool {
        self.draggable
            || self.drop_target
            || !matches!(self.kind, WidgetKind::Panel | WidgetKind::Bar | WidgetKind::Scroll)
    }

    pub(super) fn is_menu(&self) -> bool {
        self.menu || self.modal
    }

    /// Whether it does no more than show, and stop clicks.
    pub(super) fn is_passive(&self) -> bool {
        !self.takes_input()
            && !self.is_menu()
            && self.tooltip.is_empty()
            && self.message.is_empty()
            && self.kind != WidgetKind::Scroll
            && !self.hovered
            && !self.pressed
    }

    /// From 0. It may have been given fewer items than it had.
    pub(super) fn marked_row(&self) -> Option<usize> {
        self.selected.min(self.items.len()).checked_sub(1)
    }

    /// What a field or a drop-down has beside its label.
    pub(super) fn room_beside(&self, placed: &Placed) -> Area {
        let inner = placed.area.inset(self.padding());
        inner.align(inner.size * Vec2::new(if placed.labels.text.is_empty() { 1.0 } else { 1.0 - LABEL }, 1.0), Vec2::X)
    }

    pub(super) fn padding(&self) -> Vec2 {
        self.padding.unwrap_or(match self.kind {
            WidgetKind::Panel | WidgetKind::Bar | WidgetKind::Tabs => Vec2::ZERO,
            WidgetKind::Scroll => Vec2::new(GUTTER, 0.0),
            WidgetKind::List => Vec2::splat(6.0),
            _ => Vec2::new(18.0, 10.0),
        })
    }

    /// `axis` is 0 across and 1 down.
    pub(super) fn fills(&self, axis: usize) -> bool {
        self.fill == Fill::Both || self.fill == [Fill::Width, Fill::Height][axis]
    }

    pub(super) fn flows_along(&self, axis: usize) -> bool {
        self.flow == [Flow::Row, Flow::Column][axis]
    }

    /// How far `value` is from `min` to `max`, from 0 to 1.
    pub(super) fn share(&self) -> f32 {
        ((self.value - self.min) / (self.max - self.min)).clamp(0.0, 1.0) as f32
    }

    /// The nearest value that a slider can rest at. Three steps of 0.1 give 0.3, and no more digits.
    pub(super) fn snap(&self, value: f64) -> f64 {
        let stepped = match self.step {
            step if step > 1e-9 && value < self.max => self.min + ((value - self.min) / step).round() * step,
            _ => value,
        };
        ((stepped * 1e9).round() / 1e9).clamp(self.min, self.max)
    }

    /// A click on a slider's text must not throw its value to one end.
    pub(super) fn can_be_gripped(&self, placed: &Placed, at: Vec2) -> bool {
        let track = self.track(placed);
        self.kind != WidgetKind::Slider || (track.position.x - KNOB..track.end().x + KNOB).contains(&at.x)
    }

    /// What a slider's knob moves along: the middle of it, between its text and its detail.
    pub(super) fn track(&self, placed: &Placed) -> Area {
        let inner = placed.area.inset(self.padding());
        let from = if placed.labels.text.is_empty() { 0.0 } else { LABEL };
        let to = if placed.labels.detail.is_empty() { 1.0 } else { 0.86 };
        let size = Vec2::new((to - from) * inner.size.x, 6.0);
        Area { position: inner.at(Vec2::new(from, 0.5)) - Vec2::Y * 3.0, size }.inset(Vec2::X * KNOB / 2.0)
    }
}
