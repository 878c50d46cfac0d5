//! The `ui` library of Lua, and the functions with which tests use the pointer.

use glam::{Vec2, Vec3};

use super::{Widget, WidgetKind, cache, operate};
use crate::core::data::{Data, DataError, Entity, Value};
use crate::core::input::{Change, Input};
use crate::core::state::{Api, Request, State};
use crate::systems::input::Controls;
use crate::systems::text::{Text, Typesetter};

pub(super) fn bind(api: &mut Api) {
    api.player_view("ui.player", "All of `ui`, as one player sees it and in their language. Plain `ui` is player 1's.");
    let doc = "Gives a widget the keyboard and gamepad, and scrolls to it.";
    api.function("ui.focus", doc, ["widget"], |state, (widget,)| focus(state, widget));
    let doc = "The widget of the front menu that has the keyboard and gamepad, or the field that does.";
    api.property("ui.focused", doc, |state| cache::layout(state).focused(&state.world).map(|placed| placed.entity));
    api.property("ui.dragged", "The widget that the player is carrying.", |state| {
        state.own::<operate::Interaction>().dragged.filter(|entity| state.world.contains(*entity))
    });
    api.property("ui.has_pointer", "Whether the pointer is on a widget that stops clicks, or a menu shows.", |state| {
        let (layout, controls) = (cache::layout(state), state.own::<Controls>());
        layout.menu.is_some() || (!controls.captured && layout.hit(controls.pointer / layout.scale).is_some())
    });
    api.function("ui.area", "Where a widget is in the window, in logical pixels; nil if it is hidden.", ["widget"], {
        |state, (widget,): (Entity,)| {
            let layout = cache::layout(state);
            Ok(layout.find(widget).map(|placed| placed.area.scaled(layout.scale)))
        }
    });
    let doc = "What a widget or a `text` says to the player: translated, with its values, and without its tags.";
    api.function("ui.text", doc, ["entity"], |state, (entity,): (Entity,)| {
        let typesetter = Typesetter::of(state);
        let of_widget = state.world.get::<Widget>(entity).map(|widget| widget.labels(&typesetter).text);
        let of_text = || state.world.get::<Text>(entity).map(|text| typesetter.label(&text.text, text.wording(), None));
        Ok(of_widget.or_else(of_text).map(|label| typesetter.plain_text(&label)))
    });
    bind_test(api);
}

fn focus(state: &mut State, entity: Entity) -> Result<(), DataError> {
    if !state.world.get::<Widget>(entity).is_some_and(|it| it.takes_input() || it.kind == WidgetKind::Scroll) {
        let whose = state.world.describe(entity);
        return Err(
            DataError::new(format!("{whose} is not a button, or any other widget that takes input")).at("widget")
        );
    }
    operate::set_focus(state, entity);
    let player = operate::player_of(&state.world, entity).unwrap_or(state.acting_player());
    let layout = state.as_player(player, || cache::layout(state));
    layout.find(entity).inspect(|placed| operate::reveal(state, &layout, placed));
    Ok(())
}

fn bind_test(api: &mut Api) {
    let button = || Input::press("mouse_left");
    let doc = "In a test, puts the pointer on a widget, or at a place in logical pixels.";
    api.function("test.point", doc, ["target"], |state, (target,): (Value,)| {
        state.request(Request::Input(point(state, &target, "target")?))
    });
    api.function(
        "test.click",
        "In a test, points likewise and clicks.",
        ["target"],
        move |state, (target,): (Value,)| {
            state.request(Request::Input(
                point(state, &target, "target")?.and(button()).and(Input::release("mouse_left")),
            ))
        },
    );
    let doc = "In a test, presses on one widget or place, and lets go on another.";
    api.function("test.drag", doc, ["from", "to"], move |state, (from, to): (Value, Value)| {
        let input = point(state, &from, "from")?.and(button()).and(point(state, &to, "to")?);
        state.request(Request::Input(input.and(Input::release("mouse_left"))))
    });
    api.function(
        "test.scroll",
        "In a test, turns the wheel by notches, up.",
        ["notches"],
        |state, (notches,): (f32,)| state.request(Request::Input(Change::Wheel(Vec2::Y * notches).into())),
    );
}

/// At the middle of what shows of a widget.
fn point(state: &State, target: &Value, parameter: &str) -> Result<Input, DataError> {
    let at = match target {
        Value::Entity(entity) => {
            let layout = cache::layout(state);
            let shown = layout.find(*entity).map(|it| it.control().within(layout.clip(it).unwrap_or(layout.screen)));
            let hidden = || DataError::new(format!("{} is no widget that shows", state.world.describe(*entity)));
            shown
                .filter(|area| area.size.min_element() > 0.0)
                .map(|area| area.center() * layout.scale)
                .ok_or_else(hidden)
        }
        Value::Vector(place) => Ok(Vec3::truncate(*place)),
        place => {
            Vec2::from_value(place).map_err(|_| DataError::expected("a widget, or a place such as { 100, 50 }", place))
        }
    };
    at.map(|at| Change::Pointer(at).into()).map_err(|error| error.at(parameter))
}
