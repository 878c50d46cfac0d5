//! Lets the letters of a widget appear one after another.

use super::{Widget, cache, operate};
use crate::core::data::{Entity, Value};
use crate::core::state::State;
use crate::systems::text::{Fit, Typesetter};

impl Widget {
    pub(super) fn is_revealing(&self) -> bool {
        self.revealing || (self.reveal_speed > 0.0 && self.reveal < 1.0)
    }
}

/// A hidden widget waits. One whose `reveal` a script has set to 1 is done too.
pub(super) fn step(state: &mut State) {
    for entity in cache::revealing(state) {
        let player = operate::player_of(&state.world, entity).unwrap_or_default();
        state.as_player_mut(player, |state| reveal_more(state, entity));
    }
}

fn reveal_more(state: &mut State, entity: Entity) {
    let letters = cache::layout(state)
        .find(entity)
        .map(|placed| Typesetter::of(state).set(&placed.labels.text, &placed.style.font, Fit::Overflow).letter_count());
    let Some((letters, widget)) = letters.zip(state.world.get_mut::<Widget>(entity)) else { return };
    if widget.is_revealing() {
        let step = f64::from(widget.reveal_speed) * state.dt / letters.max(1) as f64;
        widget.reveal = (widget.reveal + step as f32).min(1.0);
        widget.revealing = widget.reveal < 1.0;
        if !widget.revealing {
            operate::send(state, entity, ("revealed", Value::Nil));
        }
    }
}
