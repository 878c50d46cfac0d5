//! The `ui` library of Lua.

use crate::core::data::Entity;
use crate::core::state::Api;
use crate::systems::ui;

pub(super) fn bind(api: &mut Api) {
    api.function("ui.focus", "Gives a widget the keyboard and gamepad.", ["widget"], {
        |state, (widget,): (Entity,)| ui::focus(state, widget)
    });
    api.property("ui.focused", "The widget of the front menu that has the keyboard and gamepad.", ui::focused);
    api.property("ui.has_pointer", "Whether the pointer is on a widget that takes clicks, or a menu shows.", {
        ui::has_pointer
    });
    api.function("ui.area", "Where a widget is in the window, in logical pixels; nil if it is hidden.", ["widget"], {
        |state, (widget,): (Entity,)| Ok(ui::area(state, widget))
    });
}
