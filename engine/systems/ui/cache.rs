//! Keeps the layout until a widget, the tree, the window, the language or a file changes.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::{Rc, Weak};

use glam::Vec2;

use super::Widget;
use super::layout::Layout;
use crate::core::asset::Assets;
use crate::core::data::Entity;
use crate::core::input::Player;
use crate::core::state::State;
use crate::systems::camera::{self, Camera, main_camera};
use crate::systems::text::Typesetter;

#[derive(Default)]
pub(super) struct Cache(RefCell<Known>);

#[derive(Default)]
struct Known {
    /// The files, and the world's count of changes of parent.
    basis: Option<(Weak<Assets>, u64)>,
    layouts: BTreeMap<Player, Layouts>,
    is_passive: Option<bool>,
    revealing: Option<Vec<Entity>>,
    marks: Option<Vec<Marks>>,
}

#[derive(Default)]
struct Layouts {
    typesetter: Weak<Typesetter>,
    /// The one that is drawn may differ from the simulation's, as in a replay.
    by_size: Vec<(Vec2, Rc<Layout>)>,
}

/// The widgets that one player's pointer is on, and holds.
pub(super) type Marks = [Option<Entity>; 2];

fn with_known<R>(state: &State, work: impl FnOnce(&mut Known) -> R) -> R {
    let (mut known, revision) = (state.systems.get::<Cache>().0.borrow_mut(), state.world.tree_revision);
    let assets = Rc::downgrade(&state.assets);
    let is_current = known.basis.as_ref().is_some_and(|(other, at)| other.ptr_eq(&assets) && *at == revision);
    if !is_current || state.world.has_changed::<Widget>() {
        *known = Known { basis: Some((assets, revision)), ..Known::default() };
    }
    work(&mut known)
}

/// The world's list of changes is taken once a step.
pub(super) fn sync(state: &mut State) {
    if !state.world.take_changed::<Widget>().is_empty() {
        forget(state);
    }
}

/// For a change that the world does not list.
pub(super) fn forget(state: &State) {
    state.systems.get::<Cache>().0.take();
}

pub(super) fn forget_focus(state: &State) {
    with_known(state, |known| {
        known.layouts.values().flat_map(|it| &it.by_size).for_each(|(_, layout)| layout.last_focus.set(None))
    });
}

/// Returns whether the hovered and the pressed widget are others than before, so that their flags must be set.
pub(super) fn note_marks(state: &State, marks: &[Marks]) -> bool {
    with_known(state, |known| {
        let is_news = known.marks.replace(marks.to_vec()).as_deref() != Some(marks);
        known.is_passive.take_if(|_| is_news);
        is_news
    })
}

/// Whether no widget does more than show, and stop clicks.
pub(super) fn is_passive(state: &State) -> bool {
    let all = || state.world.query::<&Widget>().iter().all(Widget::is_passive);
    with_known(state, |known| *known.is_passive.get_or_insert_with(all))
}

/// The widgets whose letters may still be appearing, in order.
pub(super) fn revealing(state: &State) -> Vec<Entity> {
    let all = || {
        let mut query = state.world.query::<(&Entity, &Widget)>();
        let mut all = Vec::from_iter(query.iter().filter(|(_, it)| it.is_revealing()).map(|(entity, _)| *entity));
        all.sort_unstable();
        all
    };
    with_known(state, |known| known.revealing.get_or_insert_with(all).clone())
}

/// The acting player's, in the window as the simulation knows it, which a replay has too.
pub(super) fn layout(state: &State) -> Rc<Layout> {
    let window = camera::view_size(state);
    let projection = std::cell::LazyCell::new(|| {
        let entity = main_camera(state)?;
        camera::projection(state, &*state.world.get::<Camera>(entity)?, entity)
    });
    layout_in(state, window, |entity| {
        Some(projection.as_ref()?.to_screen(state.world.pose(entity).position)?.truncate())
    })
}

/// `place` gives where an entity shows, in logical pixels.
pub(super) fn layout_in(state: &State, window: Vec2, place: impl Fn(Entity) -> Option<Vec2>) -> Rc<Layout> {
    with_known(state, |known| {
        let Layouts { typesetter, by_size: layouts } = known.layouts.entry(state.acting_player()).or_default();
        let current = Rc::downgrade(&Typesetter::of(state));
        if !std::mem::replace(typesetter, current.clone()).ptr_eq(&current) {
            layouts.clear();
        }
        let index = layouts.iter().position(|(size, _)| *size == window).unwrap_or_else(|| {
            layouts.truncate(1);
            layouts.insert(0, (window, Rc::new(Layout::new(state, window))));
            0
        });
        let layout = &mut layouts[index].1;
        if layout.has_followers() {
            Rc::make_mut(layout).follow(place);
        }
        layout.clone()
    })
}
