//! The inspector for a file that is not a scene: a particle type, a material or `pack.toml`.

use egui::Ui;

use super::curves;
use super::form::{Entry, Form};
use crate::app::game::Game;
use crate::core::asset::Asset;
use crate::core::data::{Data, Record, Value};
use crate::core::pack::Manifest;
use crate::present::particle::{ParticleSettings, ParticleType};
use crate::systems::model::Material;
use crate::tools::editor::files::Layered;
use crate::tools::editor::theme::{self, ERROR};
use crate::tools::editor::workspace::{Opened, Workspace};

pub(crate) fn show(ui: &mut Ui, opened: &Opened, workspace: &mut Workspace, game: &mut Game) {
    let assets = workspace.edit_world.state.assets.clone();
    let (kind, path) = match opened {
        Opened::Manifest => ("", "pack.toml".to_owned()),
        Opened::Asset(of, name) => (of.kind, assets.find(of, name).unwrap_or_default()),
    };
    if path.is_empty() {
        return workspace.select(&workspace.selection.clone());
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
    let (form, mut edited) = (Form { assets: &assets, entities: &Vec::new }, shown.clone());
    ui.push_id(&path, |ui| match kind {
        ParticleType::KIND => {
            ParticleSettings::from_value(&shown).iter().for_each(|settings| curves::show(ui, settings, &mut edited));
            ui.separator();
            record::<ParticleSettings>(ui, &form, &inherited, &mut edited, &curves::KEYS);
        }
        Material::KIND => record::<Material>(ui, &form, &inherited, &mut edited, &[]),
        _ => record::<Manifest>(ui, &form, &inherited, &mut edited, &[]),
    });
    if edited != shown {
        workspace.apply(game, |scene| scene.files.edit(&path, &[], |value| *value = edited));
    }
}

fn record<T: Record>(ui: &mut Ui, form: &Form, inherited: &Value, value: &mut Value, skip: &[&str]) {
    let (kind, default) = (T::kind(), T::from_value(value).unwrap_or_default().to_value());
    form.record(ui, T::describe(), Entry { inherited, default: &default, ..Entry::new("", &kind) }, value, skip);
}
