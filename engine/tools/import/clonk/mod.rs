//! Clonk's particle definitions: a `Particle.txt` with a `Graphics.png` beside it.

mod ini;
mod translate;

use std::fs;
use std::path::Path;

use super::{Converted, Format, place, sibling, source};
use crate::core::asset::{Asset, Assets};
use crate::core::data::Diagnostic;
use crate::core::pack::File;
use crate::present::particle::ParticleType;
use crate::systems::image::Image;
use ini::Section;

pub(super) const FORMAT: Format =
    Format { description: "a Clonk Particle.txt", claims: |name| name == "particle.txt", convert: Some(convert) };

const MAX_TEXT_MEGABYTES: u64 = 1;
const MAX_IMAGE_MEGABYTES: u64 = 256;

fn convert(path: &Path) -> Result<Converted, Diagnostic> {
    let text = source::text(&read(path, MAX_TEXT_MEGABYTES)?);
    let mut section = Section::parse(path, &text)?;

    let graphics = sibling(&path.with_file_name("Graphics.png"));
    let graphics =
        graphics.ok_or_else(|| Diagnostic::error("there is no Graphics.png beside it").at(place(path, 0, "")))?;
    let picture = read(&graphics, MAX_IMAGE_MEGABYTES)?;
    let image = Image::decode(&picture).map_err(|message| Diagnostic::error(message).at(place(&graphics, 0, "")))?;

    let mut name = section.text("Name").to_owned();
    if name.is_empty() {
        let folder = fs::canonicalize(path).ok().and_then(|path| Some(path.parent()?.file_stem()?.to_owned()));
        name = folder.map_or("particle".to_owned(), |folder| folder.to_string_lossy().into_owned());
        section.warn("Name", format!("there is none, so it is called \"{name}\" after its folder"));
    } else if source::first_undecodable_line(&name).is_some() {
        section.warn("Name", source::NOT_UTF_8);
    } else if name.contains(['#', ';']) {
        section.warn("Name", "all of this is the name, since Clonk has no comments within a line");
    } else if name.chars().count() > 30 {
        section.warn("Name", "Clonk's manual allows 30 characters");
    }
    let keys = translate::to_toml(&mut section, image.size())?;
    let notes =
        section.warnings.iter().map(|warning| format!("# Note: {}\n", warning.message.replace(char::is_control, " ")));
    let notes: String = notes.collect();
    let files = move |name: &str| {
        let toml = format!("{}{notes}\nimage = \"{name}.png\"\n{keys}", translate::HEADER);
        vec![
            File::new(format!("particles/{name}.toml"), toml.into_bytes()),
            File::new(format!("particles/{name}.png"), picture.clone()),
        ]
    };
    let load = |assets: &Assets, name: &str| drop(assets.named::<ParticleType>(name));
    Ok(Converted { load, folder: ParticleType::FOLDER, name, files: Box::new(files), warnings: section.warnings })
}

fn read(path: &Path, most_megabytes: u64) -> Result<Vec<u8>, Diagnostic> {
    source::read(path, most_megabytes).map_err(|message| Diagnostic::error(message).at(place(path, 0, "")))
}
