//! The widgets that show and where they lie, and the questions that input asks of that.

use std::cell::Cell;

use glam::Vec2;

use super::labels::{self, Labels};
use super::rows::Rows;
use super::theme::Style;
use super::{Area, Widget, WidgetKind, arrange};
use crate::core::data::{Diagnostic, Entity};
use crate::core::state::State;
use crate::core::world::{Node, World};
use crate::systems::text::Typesetter;

/// The units that every window has room for.
const CANVAS: Vec2 = Vec2::new(960.0, 720.0);
/// Where a widget goes whose entity is behind the camera.
const AWAY: Vec2 = Vec2::splat(-1e7);

/// A widget that shows.
#[derive(Clone)]
pub(super) struct Placed {
    pub entity: Entity,
    pub kind: WidgetKind,
    pub area: Area,
    pub style: Style,
    pub labels: Labels,
    /// This and the next three are indices into [`Layout::placed`].
    pub parent: Option<usize>,
    pub children: Vec<usize>,
    /// Just past all that are below it.
    pub end: usize,
    /// The nearest container above it that scrolls.
    pub scroller: Option<usize>,
    /// How far it can scroll, and how far it has.
    pub overflow: Vec2,
    pub scrolled: Vec2,
    pub takes_input: bool,
    pub blocks_pointer: bool,
    /// It is this player's alone.
    pub is_private: bool,
    /// The nearest menu at or above it.
    pub menu: Option<Entity>,
}

#[derive(Clone)]
pub(super) struct Layout {
    /// Back to front, so each parent is before its children.
    pub placed: Vec<Placed>,
    /// The front menu.
    pub menu: Option<Entity>,
    /// Whether that is modal, or inside one that is.
    pub is_modal: bool,
    /// Logical pixels to a unit.
    pub scale: f32,
    pub screen: Area,
    /// Each widget that follows its entity, with the positions of it and all below it for an entity at the origin.
    followers: Vec<(usize, Vec<Vec2>)>,
    /// The last answers, which an idle tick asks for again.
    last_hit: Cell<Option<(Vec2, Option<usize>)>>,
    pub last_focus: Cell<Option<Option<usize>>>,
}

impl Placed {
    /// The part of it that takes input.
    pub(super) fn control(&self) -> Area {
        match self.kind {
            WidgetKind::Tabs => Area { size: self.area.size.with_y(Rows::height(self.style.text_size)), ..self.area },
            _ => self.area,
        }
    }

    /// One of `count` tabs.
    pub(super) fn tab(&self, index: usize, count: usize) -> Area {
        let size = self.control().size / Vec2::new(count.max(1) as f32, 1.0);
        Area { position: self.area.position + Vec2::X * size.x * index as f32, size }
    }
}

impl Layout {
    pub(super) fn new(state: &State, window: Vec2) -> Layout {
        let (world, window) = (&state.world, window.max(Vec2::ONE));
        let scale = (window / CANVAS).min_element();
        let mut layout = Layout {
            placed: Vec::new(),
            menu: None,
            is_modal: false,
            scale,
            screen: Area { position: Vec2::ZERO, size: window / scale },
            followers: Vec::new(),
            last_hit: Cell::default(),
            last_focus: Cell::default(),
        };
        let is_root = |entity: &Entity| !world.parent(*entity).is_some_and(|parent| world.has::<Widget>(parent));
        let roots = Vec::from_iter(world.query::<hecs::With<&Entity, &Widget>>().iter().copied().filter(is_root));
        if roots.is_empty() {
            return layout;
        }
        let typesetter = &Typesetter::of(state);
        let roots = layout.gather((state, typesetter), roots, &Style::plain(&state.assets), None, None);
        let mut around_menu = layout.menu.into_iter().flat_map(|menu| world.lineage(menu));
        layout.is_modal = around_menu.any(|it| world.get::<Widget>(it).is_some_and(|widget| widget.modal));

        let widgets: Vec<_> = layout.placed.iter().filter_map(|it| world.get::<Widget>(it.entity)).collect();
        let widgets: Vec<&Widget> = widgets.iter().map(|widget| &**widget).collect();
        arrange::place(typesetter, &mut layout.placed, &widgets, &roots, layout.screen);
        // A container that has room for all of its text has no use for the focus.
        for (placed, widget) in layout.placed.iter_mut().zip(&widgets) {
            placed.takes_input &= widget.takes_input() || placed.overflow != Vec2::ZERO;
        }
        for root in roots.into_iter().filter(|root| widgets[*root].follow) {
            let origin = layout.screen.at(widgets[root].anchor.share());
            let all = &layout.placed[root..layout.placed[root].end];
            layout.followers.push((root, all.iter().map(|placed| placed.area.position - origin).collect()));
        }
        layout
    }

    /// Lists the visible ones of these siblings, each followed by all below it, and returns the siblings' indices.
    /// Of the pages of tabs, only one shows.
    fn gather(
        &mut self,
        (state, typesetter): (&State, &Typesetter),
        siblings: Vec<Entity>,
        above: &Style,
        parent: Option<usize>,
        page: Option<usize>,
    ) -> Vec<usize> {
        let world = &state.world;
        let mut shown = Vec::from_iter(siblings.into_iter().filter_map(|it| Some((it, world.get::<Widget>(it)?))));
        shown.sort_by_key(|(entity, widget)| (widget.order, *entity));
        let shows = |widget: &Widget| widget.visible && widget.player.is_none_or(|only| only == state.acting_player());
        let shown =
            shown.into_iter().enumerate().filter(|(at, (_, it))| shows(it) && page.is_none_or(|page| page == *at));
        let add = |(_, (entity, widget)): (usize, (Entity, hecs::Ref<Widget>))| {
            let (index, style) = (self.placed.len(), above.under(&state.assets, &widget));
            let (own_menu, outer) = (widget.is_menu().then_some(entity), parent.map(|parent| &self.placed[parent]));
            let (is_scroll, labels) = (widget.kind == WidgetKind::Scroll, widget.labels(typesetter));
            if let Err(error) = labels::check_view(state, &widget) {
                state.assets.report(Diagnostic::warning(format!("{}: {}", world.describe(entity), error.at("widget"))));
            }
            let has_background = || {
                let look = style.look(&widget);
                look.image.is_some() || widget.view.is_some() || look.color.is_some_and(|color| color.a > 0.0)
            };
            let usually_blocks = || match widget.kind {
                _ if widget.takes_input() || is_scroll || !labels.tooltip.is_empty() => true,
                kind => kind == WidgetKind::Panel && !widget.follow && style.opacity > 0.0 && has_background(),
            };
            let placed = Placed {
                entity,
                kind: widget.kind,
                area: Area::default(),
                style: style.clone(),
                parent,
                children: Vec::new(),
                end: index,
                scroller: outer.and_then(|it| if it.kind == WidgetKind::Scroll { parent } else { it.scroller }),
                overflow: Vec2::ZERO,
                scrolled: Vec2::ZERO,
                takes_input: widget.takes_input(),
                blocks_pointer: widget.blocks_pointer.unwrap_or_else(usually_blocks),
                is_private: widget.player.is_some() || outer.is_some_and(|it| it.is_private),
                menu: own_menu.or(outer.and_then(|it| it.menu)),
                labels,
            };
            self.menu = own_menu.or(self.menu);
            self.placed.push(placed);
            let children = world.get::<Node>(entity).map(|node| node.children.iter().copied().collect());
            let page = (widget.kind == WidgetKind::Tabs).then(|| widget.marked_row().unwrap_or(0));
            self.placed[index].children =
                self.gather((state, typesetter), children.unwrap_or_default(), &style, Some(index), page);
            self.placed[index].end = self.placed.len();
            self.placed[index].takes_input |= is_scroll && !self.placed[index + 1..].iter().any(|it| it.takes_input);
            index
        };
        shown.map(add).collect()
    }

    pub(super) fn has_followers(&self) -> bool {
        !self.followers.is_empty()
    }

    /// `place` gives where an entity shows, in logical pixels.
    pub(super) fn follow(&mut self, place: impl Fn(Entity) -> Option<Vec2>) {
        for (root, positions) in &self.followers {
            let at = place(self.placed[*root].entity).map(|at| at / self.scale);
            let at = at.filter(|at| at.abs().cmplt(-AWAY).all()).unwrap_or(AWAY);
            self.placed[*root..].iter_mut().zip(positions).for_each(|(placed, from)| placed.area.position = *from + at);
        }
        self.last_hit.take();
    }

    pub(super) fn find(&self, entity: Entity) -> Option<&Placed> {
        self.placed.iter().find(|placed| placed.entity == entity)
    }

    /// A widget, and those that it is in.
    pub(super) fn lineage<'a>(&'a self, placed: &'a Placed) -> impl Iterator<Item = &'a Placed> {
        std::iter::successors(Some(placed), |placed| placed.parent.map(|parent| &self.placed[parent]))
    }

    /// The containers that scroll it, the nearest first.
    pub(super) fn scrollers<'a>(&'a self, placed: &'a Placed) -> impl Iterator<Item = &'a Placed> {
        std::iter::successors(Some(placed), |placed| placed.scroller.map(|scroller| &self.placed[scroller])).skip(1)
    }

    /// All that its containers let show.
    pub(super) fn clip(&self, placed: &Placed) -> Option<Area> {
        self.scrollers(placed).map(|scroller| scroller.area).reduce(Area::within)
    }

    /// Whether it is of the front menu or, with no menu, of none.
    pub(super) fn is_in_front(&self, placed: &Placed) -> bool {
        placed.style.is_enabled && placed.menu == self.menu
    }

    pub(super) fn is_live(&self, placed: &Placed) -> bool {
        placed.takes_input && self.is_in_front(placed)
    }

    /// The widgets that take input now.
    pub(super) fn live(&self) -> impl DoubleEndedIterator<Item = &Placed> + Clone {
        self.placed.iter().filter(|placed| self.is_live(placed))
    }

    /// A menu always has a focus, if there is anything to have it. Outside one, only a field can.
    pub(super) fn focused(&self, world: &World) -> Option<&Placed> {
        let index = self.last_focus.get().unwrap_or_else(|| {
            let mut live = self
                .placed
                .iter()
                .enumerate()
                .filter(|(_, it)| self.is_live(it) && (self.menu.is_some() || it.kind == WidgetKind::Field));
            let marked = live.clone().find(|(_, it)| world.get::<Widget>(it.entity).is_some_and(|it| it.focused));
            marked.or_else(|| self.menu.and(live.next())).map(|(index, _)| index)
        });
        self.last_focus.set(Some(index));
        index.map(|index| &self.placed[index])
    }

    /// The front widget at a point, of those that the pointer does not pass through.
    pub(super) fn hit(&self, point: Vec2) -> Option<&Placed> {
        let index = self.last_hit.get().filter(|(last, _)| *last == point).map_or_else(
            || {
                let is_hit = |it: &Placed| it.blocks_pointer && it.control().contains(point);
                self.placed.iter().rposition(|it| is_hit(it) && self.clip(it).is_none_or(|clip| clip.contains(point)))
            },
            |(_, index)| index,
        );
        self.last_hit.set(Some((point, index)));
        index.map(|index| &self.placed[index])
    }

    /// The widget that a click at a point works.
    pub(super) fn under(&self, point: Vec2) -> Option<&Placed> {
        let taker = self.lineage(self.hit(point)?).find(|it| it.takes_input && it.control().contains(point));
        taker.filter(|placed| self.is_live(placed))
    }
}
