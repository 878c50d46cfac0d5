//! The game's own interface. A widget is a component, so it reloads, saves and replays like any other. `layout`
//! places widgets from the world and a window's size alone, `operate` works them from the tick's input and tells
//! scripts by signals, and `paint` turns them into shapes for the renderer.

mod api;
mod arrange;
mod cache;
mod field;
mod keys;
mod labels;
mod layout;
mod operate;
mod paint;
mod paint_front;
mod pen;
mod pointer;
mod popup;
mod rows;
mod theme;
mod typewriter;
mod widget;

use glam::Vec2;

pub(crate) use paint::paint;
pub(crate) use widget::{Widget, WidgetKind};

use crate::core::input::Player;
use crate::core::state::{Others, Phase, Registry, State};

crate::record! {
    /// A rectangle on the screen.
    #[derive(Copy)]
    pub(crate) struct Area {
        /// Of its top left corner.
        position: Vec2 = Vec2::ZERO,
        /// Its width and height.
        size: Vec2 = Vec2::ZERO,
    }
}

impl Area {
    fn end(self) -> Vec2 {
        self.position + self.size
    }

    /// The point that is this far across and down it, from 0 to 1.
    fn at(self, share: Vec2) -> Vec2 {
        self.position + self.size * share
    }

    fn center(self) -> Vec2 {
        self.at(Vec2::splat(0.5))
    }

    fn contains(self, point: Vec2) -> bool {
        point.cmpge(self.position).all() && point.cmplt(self.end()).all()
    }

    fn inset(self, by: Vec2) -> Area {
        Area { position: self.position + by, size: (self.size - 2.0 * by).max(Vec2::ZERO) }
    }

    /// An area of that size, with the same point of it at this one's point `share`.
    fn align(self, size: Vec2, share: Vec2) -> Area {
        Area { position: self.at(share) - size * share, size }
    }

    /// The part of it that is in another too.
    fn within(self, other: Area) -> Area {
        let position = self.position.max(other.position);
        Area { position, size: (self.end().min(other.end()) - position).max(Vec2::ZERO) }
    }

    fn scaled(self, by: f32) -> Area {
        Area { position: self.position * by, size: self.size * by }
    }
}

/// Whether a player sees a menu.
pub(crate) fn shows_menu(state: &State, player: Player) -> bool {
    state.as_player(player, || cache::layout(state).menu.is_some())
}

/// The same object for as long as the widgets have not been laid out again.
pub fn kept_layout(state: &State) -> std::rc::Rc<dyn std::any::Any> {
    cache::layout(state)
}

pub(crate) fn register(registry: &mut Registry) {
    registry.add_component::<Widget>();
    registry.add_asset::<theme::Theme>();
    registry.add_state::<operate::Interaction>("interface");
    registry.add_custom_state::<Others<operate::Interaction>>();
    registry.add_cache::<cache::Cache>();
    registry.add_input_step(|state, tick| {
        let step = |state: &mut State| operate::step(state, tick.input_of(state.acting_player()));
        state.for_each_player::<operate::Interaction>(step);
    });
    registry.add_input_step(|state, _| typewriter::step(state));
    registry.add_world_check(labels::check_world);
    registry.add_step(Phase::Sync, cache::sync);
    api::bind(registry.api());
}
