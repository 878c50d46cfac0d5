//! From a material's first pass to a [`Look`].

use glam::{Vec3, Vec4};

use super::Look;
use super::attributes::{Attributes, numbers};
use super::library::ParseError;
use super::script::Block;
use crate::systems::model::Alpha;
use crate::tools::import::ogre::picture::Picture;
use crate::tools::import::ogre::{Import, Notes};

const COLOR: &str = "r g b [a] as numbers such as 0.5, or vertexcolour";

impl Import {
    pub(super) fn look(&mut self, material: &Block) -> Result<Look, ParseError> {
        let mut look = Look { name: material.name.to_string(), vertex_colors: false, ..Look::default() };
        let mut outer = Attributes::of(material);
        outer.line("set_texture_alias");
        outer.list_rest("technique", &mut self.notes);
        let Some(technique) = first(material, "technique", &mut self.notes) else { return Ok(look) };
        Attributes::of(technique).list_rest("pass", &mut self.notes);
        let Some(pass) = first(technique, "pass", &mut self.notes) else { return Ok(look) };

        let mut attributes = Attributes::of(pass);
        shading(&mut attributes, &mut look, &mut self.notes)?;
        let picture = self.units(material, pass, &mut look)?;
        transparency(&mut attributes, picture.as_ref(), &mut look, &mut self.notes)?;
        attributes.list_rest("texture_unit", &mut self.notes);
        Ok(look)
    }
}

fn first<'a>(block: &'a Block, kind: &str, notes: &mut Notes) -> Option<&'a Block> {
    let mut all = block.children.iter().filter(|child| child.is(kind));
    let first = all.next();
    all.for_each(|further| further.header.leave_out(&format!("a further {kind}"), notes));
    first
}

/// The inner `None` is for the vertices' own colour.
fn color(words: &[&str]) -> Option<Option<Vec4>> {
    if words == ["vertexcolour"] {
        return Some(None);
    }
    match numbers(words)?[..] {
        [r, g, b] => Some(Some(Vec4::new(r, g, b, 1.0).saturate())),
        [r, g, b, a, ..] => Some(Some(Vec4::new(r, g, b, a).saturate())),
        _ => None,
    }
}

/// The strength of the highlight, and its exponent.
fn specular(words: &[&str]) -> Option<(f32, f32)> {
    match words {
        ["vertexcolour", shininess] => Some((1.0, numbers(&[shininess])?[0])),
        _ => match numbers(words)?[..] {
            [r, g, b] => Some((r.max(g).max(b), 0.0)),
            [r, g, b, .., shininess] => Some((r.max(g).max(b), shininess)),
            _ => None,
        },
    }
}

fn shading(pass: &mut Attributes, look: &mut Look, notes: &mut Notes) -> Result<(), ParseError> {
    let (ambient, diffuse) = (pass.read("ambient", COLOR, color)?, pass.read("diffuse", COLOR, color)?);
    let emissive = pass.read("emissive", COLOR, color)?;
    let highlight = pass.read("specular", "r g b [a] shininess, as numbers such as 0.5", specular)?;
    look.unlit = pass.flag("lighting")? == Some(false);
    look.vertex_colors = look.unlit || diffuse == Some(None);
    if !look.unlit {
        look.color = diffuse.flatten().unwrap_or(Vec4::ONE);
        look.emission = emissive.flatten().map_or(Vec3::ZERO, Vec4::truncate);
        if let Some((strength, shininess)) = highlight
            && strength > 0.0
        {
            // The roughness at which a GGX highlight is as wide as Blinn's.
            look.roughness = ((2.0 / (shininess.max(0.0) + 2.0)).powf(0.25) * 100.0).round() / 100.0;
        }
        let tint = |color: Option<Option<Vec4>>| color.unwrap_or(Some(Vec4::ONE)).map(Vec4::truncate);
        if let Some(line) = pass.line("ambient").filter(|_| tint(ambient) != tint(diffuse)) {
            line.leave_out("an ambient colour other than the diffuse one", notes);
        }
        if let Some(line) = pass.line("emissive").filter(|_| emissive == Some(None)) {
            line.leave_out(&line.text(), notes);
        }
    }
    let culled = pass.read("cull_hardware", "clockwise, anticlockwise or none", |words| {
        ["clockwise", "anticlockwise", "none"].into_iter().find(|side| words == [*side])
    })?;
    look.two_sided = culled.is_some_and(|side| side != "clockwise");
    if let Some(line) = pass.line("cull_hardware").filter(|_| culled == Some("anticlockwise")) {
        line.leave_out("the culling of front faces; both sides are drawn", notes);
    }
    Ok(())
}

/// The nearest way to draw it, and whether that is the same.
fn blend(words: &[&str]) -> Option<(Alpha, bool)> {
    let is_factor = |word: &&str| {
        let of = word.trim_start_matches("one_minus_");
        ["one", "zero", "src_colour", "dest_colour", "src_alpha", "dest_alpha"].contains(&of)
    };
    Some(match words {
        ["replace"] | ["one", "zero"] => (Alpha::Opaque, true),
        ["alpha_blend"] | ["src_alpha" | "one", "one_minus_src_alpha"] => (Alpha::Blend, true),
        ["add"] | ["one" | "src_alpha", "one"] => (Alpha::Add, true),
        ["colour_blend"] | ["src_colour" | "one", "one_minus_src_colour" | "one"] => (Alpha::Add, false),
        ["modulate"] => (Alpha::Blend, false),
        [_, _] if words.iter().all(is_factor) => (Alpha::Blend, false),
        _ => return None,
    })
}

fn transparency(
    pass: &mut Attributes,
    picture: Option<&Picture>,
    look: &mut Look,
    notes: &mut Notes,
) -> Result<(), ParseError> {
    let expected = "alpha_blend, add, modulate, colour_blend, or two factors such as src_alpha one";
    let (alpha, is_exact) = pass.read("scene_blend", expected, blend)?.unwrap_or((Alpha::Opaque, true));
    if let Some(line) = pass.line("scene_blend").filter(|_| !is_exact) {
        let instead = if alpha == Alpha::Add { "it is added" } else { "it is half transparent" };
        line.leave_out(&format!("{}; {instead}", line.text()), notes);
        look.color.w *= if alpha == Alpha::Add { 1.0 } else { 0.5 };
    }
    let rejection = pass.read("alpha_rejection", "a comparison and a number from 0 to 255", |words| match words {
        ["greater", level] => Some(Some(numbers(&[level])?[0] + 0.5)),
        ["greater_equal", level] => Some(Some(numbers(&[level])?[0] - 0.5)),
        [_] | [_, _] => Some(None),
        _ => None,
    })?;
    if let Some(line) =
        pass.line("alpha_rejection").filter(|it| rejection == Some(None) && it.values[0] != "always_pass")
    {
        line.leave_out(&line.text(), notes);
    }
    let cutoff = rejection.flatten().filter(|level| *level > 0.0).map(|level| (level / 255.0).min(1.0));
    look.cutoff = cutoff.unwrap_or(0.5);

    // Ogre blends while it writes depth, and the engine does not: what is solid wherever it shows must be drawn so.
    let writes_depth = pass.flag("depth_write")?.unwrap_or(true);
    let is_solid = writes_depth && look.color.w == 1.0 && !look.vertex_colors;
    let (has_transparency, has_partial_alpha) =
        picture.map_or((false, false), |picture| (picture.has_transparency, picture.has_partial_alpha));
    look.alpha = match alpha {
        Alpha::Opaque if cutoff.is_some() => Alpha::Cutout,
        Alpha::Blend if is_solid && !has_transparency => Alpha::Opaque,
        Alpha::Blend if is_solid && (cutoff.is_some() || !has_partial_alpha) => Alpha::Cutout,
        other => other,
    };
    if look.alpha == Alpha::Opaque {
        look.color.w = 1.0;
    }
    if let Some(line) =
        pass.line("alpha_rejection").filter(|_| cutoff.is_some() && look.alpha != Alpha::Cutout && has_partial_alpha)
    {
        line.leave_out("alpha_rejection in a pass that blends", notes);
    }
    if let Some(line) = pass.line("depth_write").filter(|_| !writes_depth && alpha == Alpha::Opaque && !look.unlit) {
        line.leave_out(&line.text(), notes);
    }
    Ok(())
}
