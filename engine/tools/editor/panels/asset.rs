//! The inspector for a file that is not a scene: a particle type, a material or `pack.toml`.

use egui::Ui;

use super::form::{Entry, Form};
use super::{Command, curves, widgets};
use crate::app::game::Game;
use crate::core::asset::{Asset, AssetType};
use crate::core::data::{Data, Record, Value};
use crate::core::pack::Manifest;
use crate::present::particle::{ParticleSettings, ParticleType};
use crate::systems::image::Image;
use crate::systems::model::Material;
use crate::tools::editor::edit_world::EditWorld;
use crate::tools::editor::files::Layered;
use crate::tools::editor::theme::{self, ERROR};
use crate::tools::editor::workspace::{Opened, Workspace};

/// Of a particle type. They are above its curves, where they show without scrolling.
const MAIN_KEYS: [&str; 7] = ["lifetime", "count", "rate", "gravity", "speed", "spread", "size"];

pub(crate) fn show(
    ui: &mut Ui,
    opened: &Opened,
    workspace: &mut Workspace,
    game: &mut Game,
    commands: &mut Vec<Command>,
) {
    let assets = workspace.edit_world.state.assets.clone();
    let (kind, path) = match opened {
        Opened::Manifest => ("", "pack.toml".to_owned()),
        Opened::Asset(of, name) => (of.kind, assets.find(of, name).unwrap_or_default()),
    };
    if path.is_empty() {
        return workspace.close_asset();
    }
    ui.add(egui::Label::new(egui::RichText::new(&path).heading()).truncate());
    let packs: Vec<&str> = assets.stack().versions(&path).map(|found| found.pack).collect();
    if !kind.is_empty() {
        ui.label(theme::dim(format!("Packs that have it: {}", packs.join(", "))));
    }
    if !["", ParticleType::KIND, Material::KIND].contains(&kind) {
        return;
    }
    let Layered { inherited, shown } = match workspace.files.layered(&path, &[]) {
        Ok(layered) => layered,
        Err(why) => {
            ui.colored_label(ERROR, why);
            return;
        }
    };
    let images = |path: &[String]| {
        (kind == ParticleType::KIND && path == ["image"]).then(|| assets.names(&AssetType::of::<Image>()))
    };
    let (form, mut edited) = (Form::new(&assets, &Vec::new, &images), shown.clone());
    ui.push_id(&path, |ui| match kind {
        ParticleType::KIND => {
            let settings = ParticleSettings::from_value(&shown).ok();
            workspace.preview.iter_mut().zip(&settings).for_each(|(preview, it)| emission(ui, preview, it.count));
            let keys = ParticleSettings::describe().fields.iter().map(|field| field.name);
            let others = Vec::from_iter(keys.filter(|key| !MAIN_KEYS.contains(key)));
            record::<ParticleSettings>(ui, &form, &inherited, &mut edited, &others);
            settings.iter().for_each(|settings| curves::show(ui, settings, &mut edited));
            ui.separator();
            record::<ParticleSettings>(ui, &form, &inherited, &mut edited, &[&MAIN_KEYS[..], &curves::KEYS].concat());
        }
        Material::KIND => record::<Material>(ui, &form, &inherited, &mut edited, &[]),
        _ => record::<Manifest>(ui, &form, &inherited, &mut edited, &[]),
    });
    commands.extend(form.opened.take().map(Command::Inspect));
    if edited != shown {
        workspace.apply(game, |scene| scene.files.edit(&path, &[], |value| *value = edited));
    }
}

/// How the preview sets the particles off, which is no part of their type.
fn emission(ui: &mut Ui, preview: &mut EditWorld, count: u32) {
    let mut bursts = preview.has_bursts();
    let alive: usize = preview.particles.pools().map(|pool| pool.count()).sum();
    widgets::row(ui, "preview", |ui| {
        ui.selectable_value(&mut bursts, false, "Stream").on_hover_text("`rate` a second");
        ui.selectable_value(&mut bursts, true, "Bursts").on_hover_text("`count` at a time");
        ui.label(theme::dim(format!("{alive} alive")));
    });
    preview.set_bursts(if bursts { count.max(1) } else { 0 });
}

fn record<T: Record>(ui: &mut Ui, form: &Form, inherited: &Value, value: &mut Value, skip: &[&str]) {
    let (kind, default) = (T::kind(), T::from_value(value).unwrap_or_default().to_value());
    form.record(ui, T::describe(), Entry { inherited, default: &default, ..Entry::new("", &kind) }, value, skip);
}
