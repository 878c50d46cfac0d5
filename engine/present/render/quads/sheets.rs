//! Draws quads from a sheet, for sprites and tiles alike.

use std::ops::Range;
use std::sync::Arc;

use glam::{Mat4, Vec4};

use super::mipmaps;
use super::points::Squares;
use super::shadows::Shadows2d;
use super::sprites::Sorted;
use crate::core::data::Entity;
use crate::core::world::Component;
use crate::present::render::Pass;
use crate::present::render::cache::Cache;
use crate::present::render::context::DrawContext;
use crate::present::render::gl::{Blend, Buffer, DrawState, Format, Primitive, Texture, Urgency, VertexArray};
use crate::present::render::programs::Shader;
use crate::present::render::target::ColorSpace;
use crate::present::render::uniforms::UniformValues;
use crate::systems::image::{Image, Sampling};
use crate::systems::model::MaterialShader;
use crate::systems::sprite::{Alpha, Batch, BlendMode, DrawStyle, Filter, Quad, Sheet, Sprite};

pub(crate) const SHADER: Shader = Shader {
    name: "sprites.glsl",
    source: concat!(
        include_str!("shadows_2d.glsl"),
        include_str!("cell.glsl"),
        include_str!("blend.glsl"),
        include_str!("sprites.glsl")
    ),
};

/// One draw call.
#[derive(Clone)]
pub(super) struct Run<'a> {
    pub sheet: &'a Arc<Sheet>,
    pub buffer: &'a Buffer,
    pub quads: Range<usize>,
    pub draw_style: DrawStyle,
    pub lit: bool,
    /// Some quad's colour is not white.
    pub tinted: bool,
    /// For tiles.
    pub layer: Option<&'a LayerStyle>,
    /// A copy of what is drawn over, for a blend mode that reads it.
    pub backdrop: Option<&'a Texture>,
    /// A pack's own code, and the values of its uniforms.
    pub shader: Option<(&'a Arc<MaterialShader>, &'a UniformValues)>,
    /// For sprites that may be drawn as points, and whether anything solid may hide them.
    pub squares: Option<(Squares, bool)>,
}

/// How the tiles of one layer are drawn.
#[derive(Clone, Copy)]
pub(super) struct LayerStyle {
    /// From the map's pixels to the world.
    pub model: Mat4,
    /// sRGB.
    pub tint: Vec4,
    pub mode: BlendMode,
    /// For a picture that repeats: the first copy in view across and down, then how many.
    pub repeats: Option<Vec4>,
    /// It is drawn at the far plane, so that it hides nothing but the sky.
    pub is_background: bool,
    /// It has parallax, so no 2D shadow falls on it.
    pub slides: bool,
}

impl LayerStyle {
    pub(crate) const PLAIN: LayerStyle = LayerStyle {
        model: Mat4::IDENTITY,
        tint: Vec4::ONE,
        mode: BlendMode::Normal,
        repeats: None,
        is_background: false,
        slides: false,
    };
}

impl<'a> Run<'a> {
    pub(crate) fn of_sprites(batch: &'a Batch, buffer: &'a Buffer, quads: Range<usize>) -> Run<'a> {
        let &Batch { ref sheet, draw_style, lit, tinted, .. } = batch;
        Run { sheet, buffer, quads, draw_style, lit, tinted, layer: None, backdrop: None, shader: None, squares: None }
    }
}

#[derive(Default)]
pub(super) struct Sheets {
    tables: Cache<Sheet, (), (Texture, i32)>,
    /// By whether they are of the normal map.
    mipmaps: Cache<Sheet, bool, Texture>,
    vertices: VertexArray,
}

impl Sheets {
    pub(crate) fn sweep(&mut self) {
        self.tables.sweep();
        self.mipmaps.sweep();
    }

    /// Draws some sorted sprites of one batch. With a shader, neighbours share a call if their uniforms are alike.
    pub(super) fn draw_sorted(
        &mut self,
        context: &mut DrawContext,
        batch: &Batch,
        (sorted, quads): (&Sorted, Range<usize>),
        squares: Option<(Squares, bool)>,
        shadows: &Shadows2d,
    ) {
        let state = context.frame.state;
        let Some(code) = batch.shader.as_ref().and_then(|name| state.assets.get(name)) else {
            return self.draw(context, Run { squares, ..Run::of_sprites(batch, &sorted.buffer, quads) }, shadows);
        };
        let sprite = |owner: &Entity| state.world.get::<Sprite>(*owner);
        let is_alike = |a: &Entity, b: &Entity| sprite(a).zip(sprite(b)).is_some_and(|(a, b)| a.uniforms == b.uniforms);
        let mut first = quads.start;
        for alike in sorted.owners[quads].chunk_by(is_alike) {
            let values =
                sprite(&alike[0]).map(|it| UniformValues::new(&it.uniforms.for_shader(&code), Sprite::NAME, state));
            let run = Run::of_sprites(batch, &sorted.buffer, first..first + alike.len());
            self.draw(context, Run { shader: values.as_ref().map(|values| (&code, values)), ..run }, shadows);
            first += alike.len();
        }
    }

    pub(super) fn draw(&mut self, context: &mut DrawContext, run: Run, shadows: &Shadows2d) {
        let has_mipmaps = has_mipmaps(&run, context);
        let as_points = run.squares.is_some_and(|(it, _)| it.suit(context.view, run.sheet.filter, has_mipmaps));
        if self.try_draw(context, &run, as_points, shadows) || !context.gpu.programs.may_skip() {
            return;
        }
        // Sprites that were just tinted, faded, turned or given a shader show much as they did until theirs is compiled.
        let (urgency, space) = (context.gpu.programs.set_urgency(Urgency::MakeDo), context.space);
        let was_solid = run.draw_style == DrawStyle::Blended && run.sheet.alpha == Alpha::Cutout;
        let styles = [run.draw_style].into_iter().chain(was_solid.then_some(DrawStyle::Solid));
        let looks = styles.flat_map(|style| [(style, run.tinted), (style, !run.tinted)]);
        let mut plainer = [space, space.other()].into_iter().flat_map(|space| looks.clone().map(move |it| (space, it)));
        plainer.any(|(space, (draw_style, tinted))| {
            let run = Run { shader: None, draw_style, tinted, ..run.clone() };
            context.space = space;
            [false, context.view.orthographic].into_iter().any(|points| self.try_draw(context, &run, points, shadows))
        });
        context.space = space;
        context.gpu.programs.set_urgency(urgency);
    }

    /// Returns false if no program for it is ready. Only plain art is ever drawn `as_points`.
    fn try_draw(&mut self, context: &mut DrawContext, run: &Run, as_points: bool, shadows: &Shadows2d) -> bool {
        let (sheet, frame, on_screen) = (run.sheet, context.frame, run.draw_style == DrawStyle::Screen);
        let layer = run.layer.unwrap_or(&LayerStyle::PLAIN);
        // Texels are filtered and tinted in sRGB, as in the tools that art is made in; light and fog need linear
        // colours. Where there is nothing to filter or tint, the sampler decodes them, which is quicker than the
        // shader.
        let needs_linear = run.shader.is_some()
            || context.space == ColorSpace::Linear
            || !on_screen && (run.lit || context.settings.fog.is_some());
        let sampler_decodes = needs_linear && !run.tinted && sheet.filter == Filter::Nearest;
        let mode = run.backdrop.map(|_| format!("MODE_{:?}", layer.mode).to_uppercase());
        let lit = run.lit && !on_screen && context.pass != Pass::Depth;
        let normal_map = sheet.normal_map.as_ref().filter(|_| lit || run.shader.is_some());
        let is_exact = context.view.pixel_exact || on_screen && sheet.filter == Filter::Nearest;
        let as_points = as_points && !needs_linear && run.draw_style == DrawStyle::Blended && run.layer.is_none();
        let has_mipmaps = has_mipmaps(run, context) && !as_points;
        let switches = [
            ("POINTS", as_points),
            ("NO_FOG", on_screen || context.settings.fog.is_none()),
            ("MIPMAPS", has_mipmaps),
            ("LINEAR_IMAGE", has_mipmaps && sampler_decodes),
            ("NORMAL_MAP", normal_map.is_some()),
            ("RELIEF", normal_map.is_some() || run.shader.is_some()),
            ("OWN_SHADER", run.shader.is_some()),
            ("SHADOWS_2D", lit && !layer.slides && shadows.is_on()),
            ("DECODE", needs_linear && !sampler_decodes),
            ("ENCODE", needs_linear && context.space == ColorSpace::Srgb),
            ("BACKGROUND", layer.is_background),
            ("REPEAT", layer.repeats.is_some()),
            ("BLEND_MODE", mode.is_some()),
            (mode.as_deref().unwrap_or_default(), mode.is_some()),
            ("TILES", run.layer.is_some()),
            ("SOLID", run.draw_style == DrawStyle::Solid),
            ("ON_SCREEN", on_screen),
            ("NEAREST", sheet.filter == Filter::Nearest),
            ("CUTOUT", sheet.alpha == Alpha::Cutout),
            ("ADDITIVE", sheet.alpha == Alpha::Add),
            ("LIT", lit),
        ];
        let format = if sampler_decodes { Format::Color } else { Format::Bytes };
        let image = context.gpu.texture(Some(&sheet.image), format, Sampling::NEAREST);
        let (table, first_frame) = &*self.tables.get(sheet, (), || table_of(sheet));
        let defines = super::switched_on(&switches);
        let own = run.shader.and_then(|(code, values)| {
            let defines = context.all_defines(&defines);
            let program = context.gpu.programs.custom(&SHADER, defines, values, code, &frame.state.assets)?;
            context.bind(&program, lit);
            values.bind(&program);
            program.texture("u_texture", &image);
            Some(program)
        });
        let program = own.unwrap_or_else(|| context.program(&SHADER, &defines));
        if let Some(normal_map) = normal_map {
            program.texture("u_normal_map", &context.gpu.texture(Some(normal_map), Format::Bytes, Sampling::NEAREST));
        }
        let mut bind_mipmaps = |name, image: &Image, of_normals| {
            let frames = sheet.frames.iter().map(|cell| [cell.corner, cell.covered()]);
            program.texture(name, &self.mipmaps.get(sheet, of_normals, || mipmaps::texture(image, frames)));
        };
        if has_mipmaps {
            bind_mipmaps("u_mipmaps", &sheet.image, false);
            normal_map.inspect(|image| bind_mipmaps("u_normal_mipmaps", image, true));
        }
        shadows.bind(&program, context.settings);
        program.texture("u_image", &image);
        program.texture("u_table", table);
        program.set("u_first_frame", *first_frame);
        let ticks = frame.state.world_tick() as f64 - f64::from(1.0 - frame.alpha);
        program.set("u_now", if run.layer.is_some() { frame.time() } else { ticks } as f32);
        program.set("u_pixel_exact", is_exact);
        program.set("u_screen", context.view.half * 2.0);
        program.set("u_model", layer.model);
        program.set("u_tint", layer.tint);
        layer.repeats.inspect(|repeats| program.set("u_repeats", *repeats));
        run.backdrop.inspect(|backdrop| program.texture("u_backdrop", backdrop));

        let blend = match sheet.alpha {
            Alpha::Add => Blend::Add,
            _ if layer.mode == BlendMode::Multiply => Blend::Multiply,
            _ if layer.mode == BlendMode::Screen => Blend::Screen,
            _ if run.lit || on_screen => Blend::Over,
            _ => Blend::OverExact,
        };
        match run.draw_style {
            DrawStyle::Solid if run.lit => context.solid().apply(),
            DrawStyle::Solid => DrawState::OPAQUE.apply(),
            DrawStyle::Blended if as_points && matches!(run.squares, Some((_, false))) => {
                DrawState::flat(blend).apply()
            }
            DrawStyle::Blended => DrawState::blended(blend).apply(),
            DrawStyle::Screen => DrawState::flat(blend).apply(),
        }
        let is_drawn = if as_points {
            self.vertices.per_vertex_from(run.buffer, 0, &Quad::LAYOUT, run.quads.start);
            self.vertices.draw(Primitive::Points, run.quads.len(), 1)
        } else {
            self.vertices.per_instance(run.buffer, 0, &Quad::LAYOUT, run.quads.start);
            self.vertices.draw(Primitive::TriangleStrip, 4, run.quads.len())
        };
        is_drawn.then(|| context.count(2 * run.quads.len())).is_some()
    }
}

fn has_mipmaps(Run { sheet, draw_style, .. }: &Run, context: &DrawContext) -> bool {
    let is_exact = context.view.pixel_exact || sheet.filter == Filter::Nearest;
    sheet.mipmaps && mipmaps::are_wanted(sheet.filter, context.view) && !(*draw_style == DrawStyle::Screen && is_exact)
}

/// The variant of [`SHADER`] to check a pack's code in, if it calls what only sprites have.
pub(crate) fn own_shader_defines(code: &MaterialShader) -> Option<Vec<String>> {
    let defines = ["OWN_SHADER", "RELIEF", "NORMAL_MAP", "MIPMAPS", "SHADOWS_2D", "LIT", "SUNS 1", "LOCAL_LIGHTS"];
    let source = crate::systems::model::without_comments(&code.source);
    ["sprite_color", "sprite_size"].iter().any(|name| source.contains(name)).then(|| defines.map(str::to_owned).into())
}

/// An entry for each clip, then one for each of their steps, then three for each frame, whose start is returned.
fn table_of(sheet: &Sheet) -> (Texture, i32) {
    let mut entries = vec![Vec4::ZERO; sheet.clips.len()];
    for (index, clip) in sheet.clips.iter().enumerate() {
        let (first, last) = (entries.len() as f32, (entries.len() + clip.steps.len() - 1) as f32);
        entries[index] = Vec4::new(first, last, clip.length() as f32, f32::from(u8::from(clip.looping)));
        entries.extend(clip.steps.iter().map(|&(frame, end)| Vec4::new(frame as f32, end as f32, 0.0, 0.0)));
    }
    let first_frame = entries.len() as i32;
    for cell in &sheet.frames {
        entries.push((cell.corner.as_vec2(), cell.stored.as_vec2()).into());
        entries.push((cell.offset.as_vec2(), cell.size.as_vec2()).into());
        entries.push((cell.pivot, f32::from(u8::from(cell.rotated)), 0.0).into());
    }
    let table = Texture::table(Format::Floats);
    table.fill_table(&entries);
    (table, first_frame)
}
