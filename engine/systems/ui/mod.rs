//! The game's own interface. A widget is a component, so it reloads, saves and replays like any other. `layout`
//! places widgets from the world and a window's size alone, `operate` works them from the tick's controls and tells
//! scripts by signals, and `paint` turns them into shapes for the renderer. Nothing is kept between ticks but the
//! components.

mod api;
mod layout;
mod navigate;
mod operate;
mod paint;
mod pen;
mod widget;

use glam::Vec2;

pub(crate) use paint::paint;
pub(crate) use widget::{Widget, WidgetKind};

use crate::core::data::{DataError, Entity};
use crate::core::state::{Registry, State};
use crate::systems::input::Controls;
use layout::Layout;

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

    fn scaled(self, by: f32) -> Area {
        Area { position: self.position * by, size: self.size * by }
    }
}

pub(crate) fn register(registry: &mut Registry) {
    registry.add_component::<Widget>();
    registry.add_input_step(|state, tick| operate::step(state, &tick.input));
    api::bind(registry.api());
}

pub(crate) fn focus(state: &mut State, entity: Entity) -> Result<(), DataError> {
    if !state.world.get::<Widget>(entity).is_some_and(|widget| widget.kind.takes_input()) {
        let whose = state.world.describe(entity);
        return Err(DataError::new(format!("{whose} is not a button, toggle, slider or list")).at("widget"));
    }
    operate::set_focus(&mut state.world, entity);
    Ok(())
}

pub(crate) fn focused(state: &State) -> Option<Entity> {
    Layout::in_window(state).focused(&state.world).map(|placed| placed.entity)
}

pub(crate) fn has_pointer(state: &State) -> bool {
    let layout = Layout::in_window(state);
    layout.menu.is_some()
        || layout.pointer(state.systems.get::<Controls>()).is_some_and(|at| layout.under(at).is_some())
}

pub(crate) fn area(state: &State, entity: Entity) -> Option<Area> {
    let layout = Layout::in_window(state);
    layout.placed.iter().find(|placed| placed.entity == entity).map(|placed| placed.area.scaled(layout.scale))
}
