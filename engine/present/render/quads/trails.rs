//! Draws trails: one call for those that share an image and a way of blending.

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4};

use crate::core::asset::Ref;
use crate::present::render::Frame;
use crate::present::render::context::DrawContext;
use crate::present::render::gl::{Blend, Buffer, DrawState, Format, Primitive, VertexArray};
use crate::present::render::programs::Shader;
use crate::present::render::target::ColorSpace;
use crate::systems::camera::View;
use crate::systems::image::{Filter, Image, Sampling};
use crate::systems::trail::{Ribbon, Trail, Trails};

const SHADER: Shader =
    Shader { name: "trails.glsl", source: concat!(include_str!("cell.glsl"), include_str!("trails.glsl")) };

/// Metres. In 2D this puts a trail behind its own sprite, and before all that is a step of `order` further back.
const SET_BACK: f32 = 0.0005;
/// A tick's stretch is drawn in pieces that bend by about this many radians, and in so many at most.
const BEND: f32 = 0.08;
const MAX_PIECES: f32 = 8.0;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Vertex {
    /// Linear.
    color: [f32; 4],
    position: Vec3,
    /// From 0 at the new end to 1 at the old, and from 0 to 1 across. The third is 1 if an edge sweeps it.
    place: Vec3,
}

/// A line across a ribbon, and its age as a share of the lifetime.
#[derive(Clone, Copy)]
struct Rung {
    ends: [Vec3; 2],
    age: f32,
}

struct Group {
    image: Option<Ref<Image>>,
    blend: Blend,
    /// One strip, whose ribbons are joined by triangles with no area.
    vertices: Vec<Vertex>,
    depths: Vec<f32>,
}

#[derive(Default)]
pub(super) struct TrailBuffers {
    groups: Vec<Group>,
    buffer: Buffer,
    layout: VertexArray,
}

impl TrailBuffers {
    /// Takes in the ribbons for a view, and returns how far in front of the camera the middle of each group is.
    pub(super) fn fill(&mut self, frame: &Frame, view: &View) -> Vec<f32> {
        self.groups.clear();
        let ribbons = frame.state.systems.get::<Trails>().ribbons.iter();
        let depth = |ribbon: &Ribbon| Some(view.depth_of(ribbon.points.last()?.ends[0]) + SET_BACK);
        let mut ribbons = Vec::from_iter(ribbons.filter_map(|ribbon| Some((depth(ribbon)?, ribbon))));
        ribbons.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (depth, ribbon @ Ribbon { trail, .. }) in ribbons {
            let blend = match trail.additive {
                true => Blend::Add,
                false if trail.brightness > 1.0 => Blend::Over,
                false => Blend::OverExact,
            };
            let known = self.groups.iter().position(|group| (&group.image, group.blend) == (&trail.image, blend));
            let group = match known {
                Some(index) => &mut self.groups[index],
                None => {
                    self.groups.push_mut(Group { image: trail.image.clone(), blend, vertices: vec![], depths: vec![] })
                }
            };
            let strip = strip(trail, &smoothed(&rungs(ribbon, frame)), view);
            group.vertices.extend(strip.first().into_iter().chain(&strip).chain(strip.last()));
            group.depths.push(depth);
        }
        self.groups.iter().map(|group| group.depths[group.depths.len() / 2]).collect()
    }

    /// As for particles: in a 2D view, a plain trail is art like the sprites around it.
    pub(super) fn space_of(&self, group: usize, view: &View) -> ColorSpace {
        let is_art = view.orthographic && self.groups[group].blend == Blend::OverExact;
        if is_art { ColorSpace::Srgb } else { ColorSpace::Linear }
    }

    pub(super) fn draw(&self, context: &mut DrawContext, group: usize) {
        let Group { image, blend, vertices, .. } = &self.groups[group];
        let sampling = Sampling { filter: Filter::Mipmap, ..Sampling::LINEAR };
        let image = image.as_ref().map(|name| context.frame.state.assets.get(name));
        let image = image.map(|image| context.gpu.texture(image.as_ref(), Format::Color, sampling));
        let switches = [
            ("IMAGE", image.is_some()),
            ("ADDITIVE", *blend == Blend::Add),
            ("ENCODE", context.space == ColorSpace::Srgb),
        ];
        let program = context.program(&SHADER, &super::switched_on(&switches));
        image.iter().for_each(|image| program.texture("u_image", image));
        DrawState::blended(*blend).apply();
        self.buffer.fill(vertices);
        self.layout.per_vertex(&self.buffer, 0, &[4, 3, 3]);
        self.layout.draw(Primitive::TriangleStrip, vertices.len(), 1);
        context.count(Primitive::TriangleStrip.triangles(vertices.len()));
    }
}

/// One for each point. The newest is only as far on as its entity is drawn.
fn rungs(ribbon: &Ribbon, frame: &Frame) -> Vec<Rung> {
    let tick = frame.state.world_tick();
    let age = |since: u64| {
        let ticks = tick.saturating_sub(since) as f32 - (1.0 - frame.alpha);
        ticks.max(0.0) * frame.state.dt as f32 / ribbon.trail.lifetime
    };
    let mut rungs = Vec::from_iter(ribbon.points.iter().map(|point| Rung { ends: point.ends, age: age(point.tick) }));
    if let [.., before, newest] = &mut rungs[..]
        && ribbon.points.last().is_some_and(|point| point.tick == tick)
    {
        newest.ends = [0, 1].map(|end| before.ends[end].lerp(newest.ends[end], frame.alpha));
    }
    rungs
}

/// A quick swing has few points, so a curve is laid through them.
fn smoothed(rungs: &[Rung]) -> Vec<Rung> {
    let mut smooth = Vec::from_iter(rungs.first().copied());
    for index in 1..rungs.len() {
        let [before, from, to, after] =
            [index.max(2) - 2, index - 1, index, (index + 1).min(rungs.len() - 1)].map(|at| rungs[at]);
        // Each is as long as the stretch, so that one beside a much longer stretch does not overshoot.
        let tangents = [0, 1].map(|end| {
            let length = from.ends[end].distance(to.ends[end]);
            [to.ends[end] - before.ends[end], after.ends[end] - from.ends[end]]
                .map(|it| it.normalize_or_zero() * length)
        });
        let bend = tangents.map(|[start, finish]| start.distance(finish) / start.length().max(1e-6));
        let pieces = (bend[0].max(bend[1]) / BEND).ceil().clamp(1.0, MAX_PIECES);
        smooth.extend((1..=pieces as u8).map(|piece| {
            let share = f32::from(piece) / pieces;
            let ends = [0, 1].map(|end| {
                let ([start, finish], rest) = (tangents[end], 1.0 - share);
                let on_line = from.ends[end].lerp(to.ends[end], share * share * (3.0 - 2.0 * share));
                on_line + (start * rest - finish * share) * share * rest
            });
            Rung { ends, age: from.age + (to.age - from.age) * share }
        }));
    }
    smooth
}

fn strip(trail: &Trail, rungs: &[Rung], view: &View) -> Vec<Vertex> {
    let colors = [trail.color, trail.end_color.unwrap_or(trail.color.with_alpha(0.0))];
    let [new, old] = colors.map(|color| color.linear() * Vec3::splat(trail.brightness).extend(1.0));
    let mut vertices = Vec::with_capacity(2 * rungs.len());
    for (index, &Rung { ends: [base, tip], age }) in rungs.iter().enumerate() {
        let scale = 1.0 + (trail.end_scale - 1.0) * age.min(1.0);
        let away = if view.orthographic { view.forward } else { (tip - view.eye).normalize_or_zero() };
        let heading = rungs[(index + 1).min(rungs.len() - 1)].ends[1] - rungs[index.max(1) - 1].ends[1];
        let aside = heading.cross(away).normalize_or_zero() * trail.width * scale / 2.0;
        let ends = if trail.edge.is_some() { [tip.lerp(base, scale), tip] } else { [tip - aside, tip + aside] };
        vertices.extend(ends.into_iter().zip([1.0, 0.0]).map(|(end, across)| Vertex {
            color: Vec4::lerp(new, old, age.min(1.0)).into(),
            position: end + away * SET_BACK,
            place: Vec3::new(age, across, f32::from(trail.edge.is_some())),
        }));
    }
    vertices
}
