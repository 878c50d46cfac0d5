//! What a widget says to this player, and the checks of that.

use super::{Widget, WidgetKind};
use crate::core::data::{DataError, Entity, Severity};
use crate::core::state::State;
use crate::systems::camera::Camera;
use crate::systems::text::{Label, Typesetter, Wording};

#[derive(Clone, Default)]
pub(super) struct Labels {
    /// A field's is its label, since what is typed into it is only ever itself.
    pub text: Label,
    pub detail: Label,
    pub tooltip: Label,
    pub placeholder: Label,
}

impl Widget {
    fn wording(&self) -> Wording<'_> {
        Wording { message: &self.message, values: &self.values, is_markup: self.markup }
    }

    pub(super) fn labels(&self, typesetter: &Typesetter) -> Labels {
        let label = |own, attribute| typesetter.label(own, self.wording(), attribute);
        let (text, detail) =
            if self.kind == WidgetKind::Field { (&self.detail, "") } else { (&self.text, &*self.detail) };
        Labels {
            text: label(text, None),
            detail: label(detail, Some("detail")),
            tooltip: label(&self.tooltip, Some("tooltip")),
            placeholder: label(&self.placeholder, Some("placeholder")),
        }
    }

    /// A row's text and its detail.
    pub(super) fn item_labels(&self, typesetter: &Typesetter, row: usize) -> [Label; 2] {
        let item = &self.items[row];
        let wording = Wording { message: &item.message, ..self.wording() };
        [typesetter.label(&item.text, wording, None), typesetter.label(&item.detail, wording, Some("detail"))]
    }
}

pub(super) fn check_world(state: &State) -> Vec<(Entity, Severity, DataError)> {
    let mut errors = Vec::new();
    for (entity, widget) in state.world.query::<(&Entity, &Widget)>().iter() {
        let Widget { text, detail, tooltip, placeholder, .. } = widget;
        let texts = [("detail", &**detail), ("tooltip", tooltip), ("placeholder", placeholder), ("text", text)];
        let typesetter = Typesetter::of(state);
        let mut own = typesetter.check(widget.wording(), &texts[..4 - usize::from(widget.kind == WidgetKind::Field)]);
        for (row, item) in widget.items.iter().enumerate() {
            let wording = Wording { message: &item.message, ..widget.wording() };
            let of_item = typesetter.check(wording, &[("text", &item.text), ("detail", &item.detail)]);
            own.extend(of_item.into_iter().map(|error| error.at(row + 1).at("items")));
        }
        own.extend(check_view(state, widget).err());
        errors.extend(own.into_iter().map(|error| (*entity, Severity::Warning, error.at("widget"))));
    }
    errors
}

/// A camera that is gone is no mistake.
pub(super) fn check_view(state: &State, widget: &Widget) -> Result<(), DataError> {
    let has_picture = |entity| state.world.get::<Camera>(entity).is_some_and(|camera| camera.texture_size.is_some());
    match widget.view.filter(|entity| state.world.contains(*entity) && !has_picture(*entity)) {
        Some(other) => {
            Err(DataError::new(format!("{} is no camera with a `texture_size`", state.world.describe(other)))
                .at("view"))
        }
        None => Ok(()),
    }
}
