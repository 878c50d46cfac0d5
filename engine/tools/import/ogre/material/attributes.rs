//! Reads a block's attributes, and lists those that nobody asked for.

use std::collections::BTreeSet;

use super::library::ParseError;
use super::script::{Block, Line};
use crate::tools::import::ogre::{Notes, xml};

/// Lines that exporters spell out, and that ask for what the engine does anyway. A key alone stands for any value.
const USUAL: [&str; 24] = [
    "alpha_to_coverage off",
    "colour_op_multipass_fallback",
    "colour_write on",
    "cull_software",
    "depth_bias 0",
    "depth_bias 0 0",
    "depth_check on",
    "depth_func less_equal",
    "fog_override false",
    "illumination_stage",
    "iteration once",
    "light_clip_planes",
    "light_scissor",
    "max_anisotropy",
    "max_lights",
    "normalise_normals",
    "polygon_mode solid",
    "receive_shadows on",
    "scene_blend_op add",
    "shading gouraud",
    "shading phong",
    "texture_alias",
    "transparency_casts_shadows off",
    "transparent_sorting",
];

pub(crate) struct Attributes<'a> {
    block: &'a Block,
    asked: BTreeSet<&'a str>,
}

impl<'a> Attributes<'a> {
    pub(crate) fn of(block: &'a Block) -> Attributes<'a> {
        Attributes { block, asked: BTreeSet::new() }
    }

    /// The last line with one of these keys, which is the one that counts.
    pub(crate) fn last_of(&mut self, keys: &[&'a str]) -> Option<&'a Line> {
        self.asked.extend(keys);
        self.block.lines.iter().rfind(|line| keys.contains(&&*line.key))
    }

    pub(crate) fn line(&mut self, key: &'a str) -> Option<&'a Line> {
        self.last_of(&[key])
    }

    /// Gives an attribute's lower-case words to `read`, or says that they should be `expected`.
    pub(crate) fn read<T>(
        &mut self,
        key: &'a str,
        expected: &str,
        read: impl Fn(&[&str]) -> Option<T>,
    ) -> Result<Option<T>, ParseError> {
        let value = |line: &Line| {
            let text = line.values.join(" ").to_lowercase();
            read(&Vec::from_iter(text.split_whitespace())).ok_or_else(|| line.expected(expected))
        };
        self.line(key).map(value).transpose()
    }

    pub(crate) fn flag(&mut self, key: &'a str) -> Result<Option<bool>, ParseError> {
        self.read(key, "on or off", |words| xml::flag(words.first()?))
    }

    /// Lists the other lines, and every inner block but those of the kind `except`.
    pub(crate) fn list_rest(&self, except: &str, notes: &mut Notes) {
        for line in self.block.lines.iter().filter(|line| !self.asked.contains(&*line.key)) {
            if !USUAL.contains(&&*line.key) && !USUAL.contains(&line.text().to_lowercase().as_str()) {
                line.leave_out(&line.text(), notes);
            }
        }
        for Block { header, .. } in self.block.children.iter().filter(|child| !child.is(except)) {
            header.leave_out(&format!("the {} block", header.key), notes);
        }
    }
}

impl Line {
    pub(crate) fn text(&self) -> String {
        format!("{} {}", self.key, self.values.join(" ")).trim_end().to_owned()
    }

    pub(crate) fn expected(&self, what: &str) -> ParseError {
        (self.clone(), format!("{} is \"{}\"; expected {what}", self.key, self.values.join(" ")))
    }

    pub(crate) fn leave_out(&self, what: &str, notes: &mut Notes) {
        notes.left_out(&self.file, self.number, what);
    }
}

/// C programmers write `1.0f`, and Ogre takes it.
pub(crate) fn numbers(words: &[&str]) -> Option<Vec<f32>> {
    words.iter().map(|word| xml::finite(word.trim_end_matches('f')).filter(|number| number.abs() < 1e9)).collect()
}
