//! The menus and buttons along the top, and the keys that stand for them.

use egui::{Align, Button, DragValue, Event, Key, KeyboardShortcut, Layout, Modifiers, RichText, Ui};

use super::{Command, arrange, widgets};
use crate::core::asset::AssetType;
use crate::core::content::{Prefab, Scene};
use crate::systems::sprite::Sheet;
use crate::tools::editor::files::spelling;
use crate::tools::editor::theme::{self, ACCENT};
use crate::tools::editor::view::{Tool, View};
use crate::tools::editor::workspace::{Mode, Workspace};

/// What the Add menu offers: its name there, the new entity's, the metres it goes above the ground, and its keys.
const NEW: [(&str, &str, f32, &str); 11] = [
    ("Empty group", "group", 0.0, "{}"),
    ("Box", "box", 0.5, "{ mesh = { shape = 'box' } }"),
    ("Sphere", "sphere", 0.5, "{ mesh = { shape = 'sphere' } }"),
    ("Solid box", "block", 0.5, "{ mesh = { shape = 'box' }, body = { kind = 'fixed', shape = 'box' } }"),
    ("Falling box", "crate", 0.5, "{ mesh = { shape = 'box' }, body = { kind = 'dynamic', shape = 'box' } }"),
    ("Point light", "light", 2.0, "{ light = { kind = 'point' } }"),
    ("Spot light", "spot", 3.0, "{ rotation = [-90, 0, 0], light = { kind = 'spot' } }"),
    ("Sun", "sun", 4.0, "{ rotation = [-50, 30, 0], light = { kind = 'directional', shadows = true } }"),
    ("Camera", "camera", 1.75, "{ camera = {} }"),
    ("Particles", "emitter", 0.0, "{ emitter = { type = 'fire' } }"),
    ("Trigger", "trigger", 0.5, "{ trigger = {} }"),
];

/// Those with Shift come first, since a shortcut also answers with it held.
const SHORTCUTS: [(Modifiers, Key, Command); 18] = [
    (Modifiers::COMMAND.plus(Modifiers::SHIFT), Key::Z, Command::Redo),
    (Modifiers::COMMAND, Key::Y, Command::Redo),
    (Modifiers::COMMAND, Key::Z, Command::Undo),
    (Modifiers::COMMAND, Key::S, Command::Save),
    (Modifiers::COMMAND, Key::Q, Command::Quit),
    (Modifiers::COMMAND, Key::D, Command::Duplicate),
    (Modifiers::COMMAND, Key::A, Command::SelectAll),
    (Modifiers::NONE, Key::End, Command::DropToGround),
    (Modifiers::NONE, Key::Q, Command::Use(Tool::Select)),
    (Modifiers::NONE, Key::Delete, Command::Delete),
    (Modifiers::NONE, Key::F2, Command::Rename),
    (Modifiers::NONE, Key::F, Command::Frame),
    (Modifiers::NONE, Key::W, Command::Use(Tool::Move)),
    (Modifiers::NONE, Key::E, Command::Use(Tool::Turn)),
    (Modifiers::NONE, Key::R, Command::Use(Tool::Scale)),
    (Modifiers::NONE, Key::F6, Command::RunOrPause),
    (Modifiers::SHIFT, Key::F12, Command::Stop),
    (Modifiers::NONE, Key::F12, Command::Play),
];

/// These reach the panels as events of their own, and not as keys.
const CLIPBOARD: [(Modifiers, Key, Command); 3] = [
    (Modifiers::COMMAND, Key::X, Command::Cut),
    (Modifiers::COMMAND, Key::C, Command::Copy),
    (Modifiers::COMMAND, Key::V, Command::Paste(None)),
];

/// A field that is being typed in has all the keys but that for saving, and flying has the letters.
pub(crate) fn shortcuts(context: &egui::Context, commands: &mut Vec<Command>) {
    let is_typing = context.wants_keyboard_input();
    for (modifiers, key, command) in SHORTCUTS {
        let is_free = !context.input(|input| input.pointer.any_down()) && (!is_typing || command == Command::Save);
        commands.extend((is_free && context.input_mut(|input| input.consume_key(modifiers, key))).then_some(command));
    }
    context.input(|input| {
        let events = input.events.iter().filter(|_| !is_typing && !input.pointer.any_down());
        commands.extend(events.filter_map(|event| match event {
            Event::Cut => Some(Command::Cut),
            Event::Copy => Some(Command::Copy),
            Event::Paste(text) => Some(Command::Paste(Some(text.clone()))),
            _ => None,
        }));
    });
}

fn item(ui: &mut Ui, name: &str, command: Command, commands: &mut Vec<Command>) {
    let shortcut = SHORTCUTS.into_iter().chain(CLIPBOARD).rfind(|(.., other)| *other == command);
    let keys = shortcut.map(|(modifiers, key, _)| ui.ctx().format_shortcut(&KeyboardShortcut::new(modifiers, key)));
    ui.set_min_width(190.0);
    if ui.add(Button::new(name).shortcut_text(keys.unwrap_or_default())).clicked() {
        commands.push(command);
        ui.close_menu();
    }
}

pub(crate) fn entity_menu(ui: &mut Ui, workspace: &Workspace, commands: &mut Vec<Command>) {
    item(ui, "Cut", Command::Cut, commands);
    item(ui, "Copy", Command::Copy, commands);
    item(ui, "Rename", Command::Rename, commands);
    item(ui, "Duplicate", Command::Duplicate, commands);
    item(ui, "Delete", Command::Delete, commands);
    ui.separator();
    item(ui, "Bring into view", Command::Frame, commands);
    item(ui, "Drop to the ground", Command::DropToGround, commands);
    ui.add_enabled_ui(workspace.selection.count() > 1, |ui| {
        ui.menu_button("Align", |ui| arrange::alignments(ui, commands));
    });
    ui.separator();
    item(ui, "Make prefab…", Command::AskForPrefab, commands);
    item(ui, "Export group…", Command::Export, commands);
}

fn file_menu(ui: &mut Ui, workspace: &Workspace, commands: &mut Vec<Command>) {
    for (name, of) in [("Open scene", AssetType::of::<Scene>()), ("Open prefab", AssetType::of::<Prefab>())] {
        let chosen = ui.menu_button(name, |ui| widgets::choose(ui, &workspace.edit_world.state.assets.names(&of)));
        commands.extend(chosen.inner.flatten().map(|name| Command::Open(format!("{}/{name}", of.folder))));
    }
    for (name, folder) in
        [("scene", "scenes"), ("prefab", "prefabs"), ("particle type", "particles"), ("material", "materials")]
    {
        let named = ui.menu_button(format!("New {name}"), widgets::ask_name).inner.flatten();
        commands.extend(named.map(|name| Command::NewFile { folder, name }));
    }
    ui.separator();
    item(ui, "Import group…", Command::Import, commands);
    item(ui, "Sprite wizard…", Command::Wizard(None), commands);
    ui.separator();
    item(ui, "Save", Command::Save, commands);
    item(ui, "Quit", Command::Quit, commands);
}

fn add_menu(ui: &mut Ui, workspace: &Workspace, commands: &mut Vec<Command>) {
    for (label, name, lift, keys) in NEW {
        let entity = spelling::parse(keys).unwrap_or_default();
        item(ui, label, Command::Create { name: name.to_owned(), lift, entity }, commands);
    }
    ui.separator();
    item(ui, "Terrain", Command::AddTerrain, commands);
    let sheet = ui.menu_button("Tile map", |ui| {
        ui.label(theme::dim("Of the tiles in the sheet:"));
        widgets::choose(ui, &widgets::asset_names(&workspace.edit_world.state.assets, &AssetType::of::<Sheet>()))
    });
    commands.extend(sheet.inner.flatten().map(Command::AddMap));
    let prefab = ui.menu_button("Prefab", |ui| {
        widgets::choose(ui, &workspace.edit_world.state.assets.names(&AssetType::of::<Prefab>()))
    });
    commands.extend(prefab.inner.flatten().map(|name| Command::Place(("prefab", name), None)));
}

pub(crate) fn show(ui: &mut Ui, workspace: &mut Workspace, view: &mut View, commands: &mut Vec<Command>) {
    egui::menu::bar(ui, |ui| {
        ui.spacing_mut().button_padding.x = 8.0;
        ui.menu_button("File", |ui| file_menu(ui, workspace, commands));
        ui.menu_button("Edit", |ui| {
            ui.add_enabled_ui(workspace.files.can_undo(), |ui| item(ui, "Undo", Command::Undo, commands));
            ui.add_enabled_ui(workspace.files.can_redo(), |ui| item(ui, "Redo", Command::Redo, commands));
            ui.separator();
            item(ui, "Select all", Command::SelectAll, commands);
            item(ui, "Paste", Command::Paste(None), commands);
            ui.add_enabled_ui(workspace.selection.count() > 0, |ui| entity_menu(ui, workspace, commands));
        });
        ui.menu_button("Add", |ui| add_menu(ui, workspace, commands));
        ui.menu_button("View", |ui| {
            ui.checkbox(&mut workspace.shows_fog, "Fog");
            ui.checkbox(&mut workspace.shows_widgets, "The game's widgets");
            ui.checkbox(&mut workspace.shows_bodies, "Bodies and triggers");
            ui.checkbox(&mut view.shows_grid, "Grid");
            ui.checkbox(&mut view.orbit_camera.orthographic, "Orthographic");
            for (name, pitch, yaw) in
                [("From the front", 0.0, 0.0), ("From the side", 0.0, 90.0), ("From above", -90.0, 0.0)]
            {
                if ui.button(name).clicked() {
                    view.orbit_camera.angles = glam::Vec2::new(pitch, yaw);
                }
            }
        });
        ui.separator();
        tools(ui, view, commands);
        ui.separator();
        transport(ui, workspace.mode, commands);
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| status(ui, workspace, commands));
    });
}

fn tools(ui: &mut Ui, view: &mut View, commands: &mut Vec<Command>) {
    let settings = &mut view.settings;
    let tools = [
        (Tool::Select, "Select", "Q"),
        (Tool::Move, "Move", "W"),
        (Tool::Turn, "Turn", "E"),
        (Tool::Scale, "Scale", "R"),
    ];
    for (tool, name, key) in tools {
        let button = ui.selectable_label(settings.tool == tool && !view.brushes.is_in_hand(), name);
        commands.extend(button.on_hover_text(key).clicked().then_some(Command::Use(tool)));
    }
    ui.separator();
    ui.toggle_value(&mut settings.local, "Local").on_hover_text("Along the entity's own axes");
    ui.toggle_value(&mut settings.snaps, "Snap").on_hover_text("Hold Ctrl while dragging for the opposite");
    let tool = if settings.tool == Tool::Select { Tool::Move } else { settings.tool } as usize;
    let (step, unit) = (&mut settings.steps[tool], [" m", "°", " ×"][tool]);
    ui.add_sized([60.0, theme::ROW_HEIGHT], DragValue::new(step).range(0.001..=180.0).speed(0.01).suffix(unit));
}

fn transport(ui: &mut Ui, mode: Mode, commands: &mut Vec<Command>) {
    let play = RichText::new(if mode == Mode::Stopped { "▶ Play" } else { "▶ Resume" }).color(ACCENT);
    let run = if mode == Mode::Running { "⏸ Pause" } else { "⏩ Run here" };
    let buttons = [
        (play, "F12: the game has the window, with your edits, until F12 again", Command::Play),
        (run.into(), "F6: the game goes on behind the panels", Command::RunOrPause),
        ("⏹ Stop".into(), "Shift+F12: back to the scene as its file has it", Command::Stop),
    ];
    for (name, hint, command) in buttons {
        let button = ui.add_enabled(command != Command::Stop || mode != Mode::Stopped, Button::new(name));
        commands.extend(button.on_hover_text(hint).clicked().then_some(command));
    }
}

fn status(ui: &mut Ui, workspace: &mut Workspace, commands: &mut Vec<Command>) {
    let is_saved = workspace.files.is_saved();
    let save = if is_saved { theme::dim("All saved") } else { RichText::new("⏺ Save").color(ACCENT) };
    commands.extend(ui.button(save).clicked().then_some(Command::Save));
    let chosen = ui.menu_button(format!("Editing {} ⏷", workspace.files.place), |ui| {
        let stack = workspace.edit_world.state.assets.stack();
        let loaded =
            workspace.files.folders().into_keys().filter(|place| stack.packs().iter().any(|pack| pack.place == *place));
        widgets::choose(ui, &Vec::from_iter(loaded))
    });
    chosen.inner.flatten().into_iter().for_each(|place| workspace.files.place = place);
}
