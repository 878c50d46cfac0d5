//! A pass's texture units. The first gives the texture, one that is added gives the emission, and a cube gives a sky.

use glam::{Vec2, Vec3, Vec4};

use super::attributes::{Attributes, numbers};
use super::library::ParseError;
use super::script::{Block, Line};
use super::{Look, Wrap};
use crate::tools::import::ogre::picture::Picture;
use crate::tools::import::ogre::{Import, xml};

/// The two ways to name a cube's faces, each as west, north, east, south, down and up.
const FACES: [[&str; 6]; 2] = [["_lf", "_fr", "_rt", "_bk", "_dn", "_up"], ["_nx", "_pz", "_px", "_nz", "_ny", "_py"]];

#[derive(Clone, Copy, PartialEq)]
enum Operation {
    Modulate,
    Replace,
    Add,
    Other,
}

impl Import {
    /// Returns the picture that became the texture.
    pub(super) fn units(
        &mut self,
        material: &Block,
        pass: &Block,
        look: &mut Look,
    ) -> Result<Option<Picture>, ParseError> {
        let (mut main, mut has_main, mut has_added) = (None, false, false);
        for unit in pass.children.iter().filter(|child| child.is("texture_unit")) {
            let mut attributes = Attributes::of(unit);
            let operation = operation(&mut attributes)?;
            let is_reflection = attributes.line("env_map").is_some_and(|line| line.values[..] != ["off"]);
            let Some((line, name)) = source(material, unit, &mut attributes)? else {
                unit.header.leave_out("a texture_unit that names no picture", &mut self.notes);
                continue;
            };
            let uv_set = attributes.read("tex_coord_set", "0 to 7", |words| xml::whole(words.first()?))?;
            let uv_set = uv_set.unwrap_or(0).min(7) as u16;
            if is_reflection {
                line.leave_out(&format!("the reflection \"{name}\""), &mut self.notes);
                continue;
            } else if &*line.key == "cubic_texture" || line.values.iter().any(|word| word == "cubic") {
                look.sky_box = self.cube(line, &name);
                continue;
            } else if operation == Operation::Add && has_main && !has_added && uv_set == look.uv_set {
                has_added = true;
                if let Some(picture) = self.picture(&name, &line.file, line.number) {
                    (look.emission, look.emission_map) = (Vec3::ONE, Some(picture.path));
                }
            } else if !has_main {
                (has_main, look.uv_set) = (true, uv_set);
                main = self.picture(&name, &line.file, line.number);
                look.texture = main.as_ref().map(|picture| picture.path.clone());
                self.combine(operation, &mut attributes, look);
                sampling(&mut attributes, look)?;
                if !look.has_plain_mapping() {
                    let lost = "clamping, mirroring, shifting or turning a texture, from its file in materials/";
                    unit.header.leave_out(lost, &mut self.notes);
                }
            } else {
                line.leave_out(&format!("the further texture \"{name}\""), &mut self.notes);
                continue;
            }
            if &*line.key == "anim_texture" {
                line.leave_out("all frames of an anim_texture but the first", &mut self.notes);
            }
            attributes.list_rest("", &mut self.notes);
        }
        Ok(main)
    }

    /// Ogre lights a vertex first, emission included, and then applies the texture to that.
    fn combine(&mut self, operation: Operation, unit: &mut Attributes, look: &mut Look) {
        if operation == Operation::Replace && look.texture.is_some() {
            (look.color, look.emission) = (Vec4::ONE.with_w(look.color.w), Vec3::ZERO);
            (look.unlit, look.vertex_colors) = (true, false);
        } else if look.emission != Vec3::ZERO {
            look.emission_map = look.texture.clone();
        }
        if let Some(line) = unit.last_of(&["colour_op", "colour_op_ex"])
            && matches!(operation, Operation::Add | Operation::Other)
        {
            line.leave_out(&format!("{}; the texture multiplies the colour", line.text()), &mut self.notes);
        }
    }

    fn cube(&mut self, line: &Line, name: &str) -> Option<Vec<String>> {
        let names = match &line.values[..] {
            [front, back, left, right, up, down, ..] if &*line.key == "cubic_texture" => {
                Some([left, front, right, back, down, up].map(String::clone))
            }
            _ => {
                let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
                let sets = FACES.map(|faces| faces.map(|face| format!("{stem}{face}.{extension}")));
                sets.into_iter().find(|names| self.folders.find(&names[0], &line.file).is_some())
            }
        };
        if names.is_none() {
            let what = format!("the cube \"{name}\", whose six faces are not in the folders imported");
            line.leave_out(&what, &mut self.notes);
        }
        names?.iter().map(|name| Some(self.picture(name, &line.file, line.number)?.path)).collect()
    }
}

/// The name of a unit's picture, and the line that gives it.
fn source<'a>(
    material: &'a Block,
    unit: &Block,
    own: &mut Attributes<'a>,
) -> Result<Option<(&'a Line, String)>, ParseError> {
    let alias = own.line("texture_alias").map_or(unit.name.to_string(), |line| line.values.join(" "));
    let written = own.last_of(&["texture", "cubic_texture", "anim_texture"]);
    let sets_it = |line: &&Line| &*line.key == "set_texture_alias" && line.values.first() == Some(&alias);
    let (line, words) = match (material.lines.iter().rfind(sets_it), written) {
        (Some(line), _) => (line, &line.values[1..]),
        (None, Some(line)) => (line, &line.values[..]),
        (None, None) => return Ok(None),
    };
    // A name with spaces and no quotes runs to its extension.
    let length = words.iter().position(|word| word.contains('.')).map_or(1, |last| last + 1);
    let name = words.get(..length).ok_or_else(|| line.expected("a file's name"))?.join(" ");
    let counts_frames = &*line.key == "anim_texture" && words.get(length).is_some_and(|it| xml::whole(it).is_some());
    Ok(Some(match name.rsplit_once('.') {
        Some((stem, extension)) if counts_frames => (line, format!("{stem}_0.{extension}")),
        _ => (line, name),
    }))
}

fn operation(unit: &mut Attributes) -> Result<Operation, ParseError> {
    let Some(line) = unit.last_of(&["colour_op", "colour_op_ex"]) else { return Ok(Operation::Modulate) };
    let is_lit_texture =
        |a: &str, b: &str| a != b && [a, b].contains(&"src_texture") && ![a, b].contains(&"src_manual");
    let read = |words: &[&str]| match *words {
        ["modulate"] => Some(Operation::Modulate),
        ["modulate", a, b] if is_lit_texture(a, b) => Some(Operation::Modulate),
        ["replace"] | ["source1", "src_texture", _] | ["source2", _, "src_texture"] => Some(Operation::Replace),
        ["add"] => Some(Operation::Add),
        ["add", a, b] if is_lit_texture(a, b) => Some(Operation::Add),
        ["alpha_blend"] | [_, _, _, ..] => Some(Operation::Other),
        _ => None,
    };
    let expected = "modulate, replace, add or alpha_blend, or for colour_op_ex an operation and two sources";
    Ok(unit.read(&line.key, expected, read)?.unwrap_or(Operation::Modulate))
}

fn sampling(unit: &mut Attributes, look: &mut Look) -> Result<(), ParseError> {
    let wrap = |word: &str| match word {
        "wrap" => Some(Wrap::Repeat),
        "clamp" | "border" => Some(Wrap::Clamp),
        "mirror" => Some(Wrap::Mirror),
        _ => None,
    };
    let both = |words: &[&str]| Some([wrap(words.first()?)?, wrap(words.get(1).or(words.first())?)?]);
    look.wrap = unit.read("tex_address_mode", "wrap, clamp, mirror or border", both)?.unwrap_or(look.wrap);
    let is_sharp = |words: &[&str]| match words {
        [only @ ("none" | "bilinear" | "trilinear" | "anisotropic")] => Some(*only == "none"),
        [_, magnified, _] => Some(["none", "point"].contains(magnified)),
        _ => None,
    };
    look.pixelated = unit.read("filtering", "none, bilinear, trilinear or anisotropic", is_sharp)?.unwrap_or(false);

    let pair = |words: &[&str]| numbers(words)?.first_chunk::<2>().map(|&pair| Vec2::from(pair));
    let repeat = |words: &[&str]| Some(pair(words)?.recip()).filter(|repeat| repeat.abs().max_element() < 1e9);
    look.repeat = unit.read("scale", "two numbers other than 0", repeat)?.unwrap_or(Vec2::ONE);
    look.shift = unit.read("scroll", "two numbers", pair)?.unwrap_or_default();
    look.scroll = unit.read("scroll_anim", "two numbers", pair)?.unwrap_or_default();
    let degrees = unit.read("rotate", "degrees", |words| numbers(words)?.first().copied())?;
    look.turn = degrees.unwrap_or(0.0).to_radians();
    Ok(())
}
