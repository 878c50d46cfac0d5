//! Contains a panic in the solver, so that it costs the contacts and not the game.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::{Physics, snapshot};
use crate::core::data::Diagnostic;
use crate::core::state::State;

/// Does some of physics' work. If that panics, the solver is made afresh from the components, one error is reported,
/// and the result is the default.
pub(super) fn contain<R: Default>(state: &mut State, work: impl FnOnce(&mut State) -> R) -> R {
    // Only the outermost call recovers, since those on the way to it hold handles into the old solver.
    if std::mem::replace(&mut state.systems.get_mut::<Physics>().is_contained, true) {
        return work(state);
    }
    let result = catch_unwind(AssertUnwindSafe(|| work(state))).unwrap_or_else(|panic| {
        let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        let cause = cause.unwrap_or("no cause was given");
        state.assets.report(Diagnostic::error(format!("physics failed, and its bodies were made afresh: {cause}")));
        let described = snapshot::SavedPhysics::of(&state.systems.get::<Physics>().solver);
        let derived = std::mem::take(&mut state.systems.get_mut::<Physics>().derived);
        *state.systems.get_mut::<Physics>() = Physics { is_contained: true, derived, ..Physics::default() };
        if catch_unwind(AssertUnwindSafe(|| snapshot::rebuild(state, described))).is_err() {
            // The components themselves are the cause, so only those that change from here on get a body again.
            let derived = std::mem::take(&mut state.systems.get_mut::<Physics>().derived);
            *state.systems.get_mut::<Physics>() = Physics { derived, ..Physics::default() };
            state.systems.get_mut::<Physics>().adopt(&state.world);
            state.systems.get_mut::<Physics>().assets = std::rc::Rc::downgrade(&state.assets);
        }
        R::default()
    });
    state.systems.get_mut::<Physics>().is_contained = false;
    result
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use crate::core::state::{Registry, State};
    use crate::core::world::Transform;
    use crate::systems::physics::stepping::step;
    use crate::systems::physics::{Body, Filter, Physics, raycast, register};

    #[test]
    fn after_a_panic_the_bodies_go_on_and_one_error_is_told() {
        let mut registry = Registry::new();
        register(&mut registry);
        let mut state = State::new(&std::rc::Rc::new(registry));
        let entity = state.world.spawn(Transform::default()).unwrap();
        state.world.insert(entity, Body::default());
        (0..10).for_each(|_| step(&mut state));
        let speed = |state: &State| state.world.get::<Body>(entity).unwrap().velocity.length();
        let before = speed(&state);

        state.systems.get_mut::<Physics>().solver.rapier.colliders = Default::default();
        (0..3).for_each(|_| step(&mut state));
        let diagnostics = state.assets.diagnostics(0);
        assert!(matches!(&diagnostics[..], [one] if one.is_error() && one.message.contains("physics failed")));
        assert!(speed(&state) > before);
        let hit = raycast(&mut state, Vec3::Y * 5.0, Vec3::Y * -5.0, &Filter::default()).unwrap();
        assert_eq!(hit.map(|hit| hit.entity), Some(entity));
    }
}
