//! Below the tree while the game is in play: the entities that the open file did not make.

use egui::{RichText, Ui};
use rustc_hash::FxHashSet;

use super::Command;
use super::tree_row::{RowLook, RowWindow};
use crate::app::game::Game;
use crate::core::data::Entity;
use crate::core::world::{Node, World};
use crate::tools::editor::edit_world::Members;
use crate::tools::editor::names;
use crate::tools::editor::theme::{self, LIVE};
use crate::tools::editor::workspace::{Mode, Workspace};

/// While the game runs, a change of parent shows after at most so many ticks.
const TICKS_A_LISTING: u64 = 30;

struct SpawnedRow {
    entity: Entity,
    depth: usize,
    has_children: bool,
}

#[derive(Default)]
pub(crate) struct Spawned {
    rows: Vec<SpawnedRow>,
    /// Of those in `rows` and of all below them.
    count: usize,
    /// They all begin folded.
    unfolded: FxHashSet<Entity>,
    /// What `rows` were listed for: the world's revision, its newest entity, and the tick.
    listed: Option<[u64; 3]>,
    /// The selection that has been scrolled to.
    revealed: Option<Entity>,
    window: RowWindow,
}

/// Its name, or else that of its prefab, or else its number.
pub(crate) fn name_of(world: &World, entity: Entity) -> String {
    let own = world.get::<Node>(entity).map(|node| node.name.clone()).filter(|name| !name.is_empty());
    let of_prefab = || Some(names::last(&world.copies.get(&entity)?.source).to_owned());
    own.or_else(of_prefab).unwrap_or_else(|| entity.to_string())
}

/// Each pack has a nameless entity for its main script, which is not worth a row until it holds something.
fn is_idle(game: &Game, entity: Entity) -> bool {
    let state = game.state();
    let is_bare = |node: &Node| node.persistent && node.name.is_empty() && node.children.is_empty();
    let has = |name: &str| state.library.component(name).is_some_and(|it| it.has(&state.world, entity));
    state.world.get::<Node>(entity).is_some_and(|node| is_bare(&node))
        && !state.library.component_names(false).any(has)
        && game.simulation().scripts.fields_of(entity).is_empty()
}

impl Spawned {
    fn list(&mut self, game: &Game, members: &Members, filter: &str, is_running: bool) {
        let state = game.state();
        let (world, tick) = (&state.world, state.tick - if is_running { state.tick % TICKS_A_LISTING } else { 0 });
        let now = Some([world.structure_revision, world.newest(), tick]);
        if std::mem::replace(&mut self.listed, now) == now {
            return;
        }
        let is_spawned = |entity: &Entity| !members.keys().contains_key(entity);
        let all = Vec::from_iter(world.entities().into_iter().filter(is_spawned).filter(|it| !is_idle(game, *it)));
        (self.count, self.rows) = (all.len(), Vec::new());
        self.unfolded.retain(|entity| world.contains(*entity));
        if !filter.is_empty() {
            let found = all.into_iter().filter(|entity| name_of(world, *entity).to_lowercase().contains(filter));
            return self.rows.extend(found.map(|entity| SpawnedRow { entity, depth: 1, has_children: false }));
        }
        let tops = all.into_iter().rev().filter(|entity| !world.parent(*entity).is_some_and(|it| is_spawned(&it)));
        let mut waiting = Vec::from_iter(tops.map(|entity| (entity, 1)));
        while let Some((entity, depth)) = waiting.pop() {
            let node = world.get::<Node>(entity);
            let children = || node.iter().flat_map(|node| &node.children).copied().filter(is_spawned);
            self.rows.push(SpawnedRow { entity, depth, has_children: children().next().is_some() });
            if self.unfolded.contains(&entity) {
                waiting.extend(children().rev().map(|child| (child, depth + 1)));
            }
        }
    }

    /// `filter` is in lower case.
    pub(crate) fn show(
        &mut self,
        ui: &mut Ui,
        filter: &str,
        workspace: &Workspace,
        game: &Game,
        commands: &mut Vec<Command>,
    ) {
        let (state, selected) = (game.state(), workspace.selection.spawned);
        let revealed = selected.filter(|_| self.revealed != selected);
        if let Some(entity) = revealed {
            self.unfolded.extend(state.world.lineage(entity).skip(1));
            self.listed = None;
        }
        self.revealed = selected;
        self.list(game, &workspace.played, filter, workspace.mode == Mode::Running);
        ui.add_space(5.0);
        ui.label(RichText::new(format!("Spawned in play: {}", self.count)).color(LIVE).small());
        let revealed = revealed.and_then(|entity| self.rows.iter().position(|row| row.entity == entity));
        self.window = self
            .window
            .show(ui, self.rows.len(), revealed, |ui, index| self.row(ui, index, workspace, &state.world, commands));
    }

    fn row(&mut self, ui: &mut Ui, index: usize, workspace: &Workspace, world: &World, commands: &mut Vec<Command>) {
        let SpawnedRow { entity, depth, has_children } = self.rows[index];
        let look = RowLook {
            icon: theme::icon(world, entity),
            name: &name_of(world, entity),
            color: LIVE,
            depth,
            is_folded: has_children.then(|| !self.unfolded.contains(&entity)),
            is_selected: workspace.selection.spawned == Some(entity) && workspace.opened.is_none(),
        };
        let (response, folds) = look.show(ui, ui.id().with(entity));
        if folds {
            _ = self.unfolded.remove(&entity) || self.unfolded.insert(entity);
            self.listed = None;
        }
        if response.clicked() {
            commands.push(Command::SelectSpawned(entity));
            commands.extend(response.double_clicked().then_some(Command::Frame));
        }
    }
}
