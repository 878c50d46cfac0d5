//! Draws transparent meshes in the right order at every pixel. Most need only be sorted by their centres. Those that
//! cross, or overlap themselves, are depth peeled: the depths of the nearest few layers are found, and the meshes are
//! then drawn once for the space between each layer and the next, from the back.

use std::ops::Range;

use glam::{BVec3A, UVec2, Vec2, Vec3A};

use super::context::DrawContext;
use super::gl::{Format, Framebuffer};
use super::meshes::{Meshes, Purpose, Slice, fading};
use super::occlusion::Footprint;
use super::scene::{Item, Scene};
use super::target::{Canvas, Target};
use crate::core::bounds::Bounds;
use crate::systems::camera::{Rect, View};
use crate::systems::model::Alpha;
use crate::systems::model::geometry::Convexity;

/// The most layers that are told apart. The last takes all that is left, in the order of centres.
const MAX_LAYERS: usize = 6;
/// The layers that a concave mesh is taken to have.
const CONCAVE_LAYERS: usize = 4;
/// Past so many pairs of meshes, comparing them costs more than peeling them all.
const MAX_PAIRS: usize = 2_000_000;
/// Metres by which boxes may overlap and still count as touching.
const SLACK: f32 = 2e-4;

#[derive(Default)]
pub(super) struct Transparency {
    /// The depth of each layer, nearest first.
    layers: Vec<Canvas>,
    /// A copy of the target's depth, with its size and whether it is antialiased.
    saved_depth: Option<(Framebuffer, (UVec2, bool))>,
}

/// Items from far to near, each with the depth to sort it by among other things. Meshes that cross share one, so that
/// no sprite or particle comes between them and keeps them from being peeled together.
pub(super) fn sorted<'a>(items: &[&'a Item], view: &View) -> Vec<(f32, &'a Item)> {
    let mut sorted: Vec<_> = items.iter().map(|&item| (view.depth_of(item.centre), item)).collect();
    sorted.sort_by(|a, b| b.0.total_cmp(&a.0));
    for index in 1..sorted.len() {
        let ((far_depth, Item { bounds: far, .. }), (depth, Item { bounds: near, .. })) =
            (sorted[index - 1], sorted[index]);
        let overlap = (far.half + near.half - (far.centre - near.centre).abs()).min_element();
        if overlap > SLACK && far_depth - depth < 2.0 * far.half.length().min(near.half.length()) {
            sorted[index].0 = far_depth;
        }
    }
    sorted
}

impl Transparency {
    /// `items` are sorted from far to near.
    pub(crate) fn draw(
        &mut self,
        context: &mut DrawContext,
        scene: &Scene,
        meshes: &Meshes,
        items: &[&Item],
        target: &Target,
    ) {
        let Some(plan) = Plan::new(items, scene, context.view) else {
            return meshes.draw(context, scene, items, Purpose::Color);
        };
        let (area, peeled) = (context.view.area, &items[plan.items.clone()]);
        meshes.draw(context, scene, &items[..plan.items.start], Purpose::Color);

        self.reserve(plan.layers - 1, area.min + area.size);
        let layers = &self.layers[..plan.layers - 1];
        let depth = |layer: Option<usize>| layers.get(layer?).map(|canvas| &*canvas.texture);
        for (layer, canvas) in layers.iter().enumerate() {
            canvas.framebuffer.clear_depth(plan.area);
            canvas.framebuffer.bind(area);
            meshes.draw_slice(
                context,
                scene,
                peeled,
                Purpose::Peel,
                Slice { near: depth(layer.checked_sub(1)), far: None },
            );
        }

        // A fading model writes its depth to hide its own insides, which must not hide the other meshes.
        let saved = peeled.iter().any(|item| fading(item).is_some()).then(|| {
            let wanted = (target.size(), context.settings.quality.antialias);
            let kept = self.saved_depth.take().filter(|(_, kind)| *kind == wanted);
            let saved = kept.unwrap_or_else(|| (Framebuffer::with_storage(wanted.0, wanted.1), wanted));
            target.framebuffer.copy_depth(&saved.0, plan.area);
            saved
        });
        target.framebuffer.bind(area);
        for layer in (0..plan.layers).rev() {
            let slice = Slice { near: depth(layer.checked_sub(1)), far: depth(Some(layer)) };
            for run in peeled.chunk_by(|a, b| fading(a) == fading(b)) {
                meshes.draw_slice(context, scene, run, Purpose::Color, slice);
                if let Some((saved, _)) = saved.as_ref().filter(|_| fading(run[0]).is_some()) {
                    saved.copy_depth(&target.framebuffer, cover(run, context.view));
                    target.framebuffer.bind(area);
                }
            }
        }
        self.saved_depth = saved.or(self.saved_depth.take());
        meshes.draw(context, scene, &items[plan.items.end..], Purpose::Color);
    }

    fn reserve(&mut self, count: usize, size: UVec2) {
        let size = self.layers.first().map_or(size, |canvas| canvas.texture.size().max(size));
        self.layers.retain(|canvas| canvas.texture.size() == size);
        self.layers.resize_with(count.max(self.layers.len()), || Canvas::new(size, Format::DepthStencil));
    }
}

/// What needs peeling.
struct Plan {
    items: Range<usize>,
    /// At least 2.
    layers: usize,
    /// The pixels that those items may cover.
    area: Rect,
}

impl Plan {
    fn new(items: &[&Item], scene: &Scene, view: &View) -> Option<Plan> {
        let own: Vec<usize> = items.iter().map(|item| layers(item, scene)).collect();
        // Light adds up to the same in any order.
        let adds = |item: &Item| scene.gpu_materials[item.gpu_material].material.alpha == Alpha::Add;
        if items.iter().all(|item| adds(item)) {
            return None;
        }
        let mut misordered: Vec<bool> =
            items.iter().zip(&own).map(|(item, &own)| own > 1 && !adds(item) && fading(item).is_none()).collect();
        let mut stacked = own.clone();
        let mut corners: Vec<_> = items.iter().map(|item| corners(item.bounds, view)).enumerate().collect();
        corners.sort_by(|(_, a), (_, b)| a.0.x.total_cmp(&b.0.x));
        let pairs = corners.iter().enumerate().flat_map(|(place, first)| {
            let beside = corners[place + 1..].iter().take_while(move |(_, other)| other.0.x <= first.1.1.x);
            beside.map(move |second| (first, second))
        });
        for (count, (&(a, (a_min, a_max)), &(b, (b_min, b_max)))) in pairs.enumerate() {
            if count == MAX_PAIRS {
                return Some(Plan { items: 0..items.len(), layers: MAX_LAYERS, area: view.area });
            }
            if a_min.y > b_max.y || b_min.y > a_max.y {
                continue;
            }
            stacked[a] += own[b];
            stacked[b] += own[a];
            let (far, near) = (items[a.min(b)], items[a.max(b)]);
            let are_one = fading(far).is_some() && fading(far) == fading(near);
            if !(are_one || adds(far) && adds(near) || is_separated_behind(far.bounds, near.bounds, view)) {
                (misordered[a], misordered[b]) = (true, true);
            }
        }
        let mut range = misordered.iter().position(|&it| it)?..misordered.iter().rposition(|&it| it)? + 1;
        // The parts of a fading model are drawn together or not at all.
        let joined = |at: usize| {
            (1..items.len()).contains(&at) && fading(items[at]).is_some() && fading(items[at]) == fading(items[at - 1])
        };
        while joined(range.start) {
            range.start -= 1;
        }
        while joined(range.end) {
            range.end += 1;
        }
        let most =
            stacked.iter().zip(misordered).filter(|(_, misordered)| *misordered).map(|(count, _)| *count).max()?;
        Some(Plan { layers: most.clamp(2, MAX_LAYERS), area: cover(&items[range.clone()], view), items: range })
    }
}

/// How many of an item's surfaces may lie behind one pixel.
fn layers(item: &Item, scene: &Scene) -> usize {
    let gpu_material = &scene.gpu_materials[item.gpu_material];
    let is_bent = item.deformed.is_some() || gpu_material.shader.as_ref().is_some_and(|shader| shader.displaces);
    match item.mesh.convexity() {
        _ if is_bent => CONCAVE_LAYERS,
        Convexity::Flat => 1,
        Convexity::Convex => 1 + usize::from(gpu_material.material.two_sided),
        Convexity::Concave => CONCAVE_LAYERS,
    }
}

/// Whether a plane between the boxes shows that nothing in `far` can cover anything in `near`.
fn is_separated_behind(far: Bounds, near: Bounds, view: &View) -> bool {
    let (forward, eye) = (Vec3A::from(view.forward), Vec3A::from(view.eye));
    let (low, high) = (far.centre - far.half, far.centre + far.half);
    let (seen_from_above, seen_from_below): (BVec3A, BVec3A) = match view.orthographic {
        true => (forward.cmple(Vec3A::ZERO), forward.cmpge(Vec3A::ZERO)),
        false => (eye.cmpge(high), eye.cmple(low)),
    };
    let is_above = (near.centre - near.half + SLACK).cmpge(high);
    let is_below = (near.centre + near.half - SLACK).cmple(low);
    (is_above & seen_from_above | is_below & seen_from_below).any()
        || (far.centre - near.centre).dot(forward) + SLACK >= (far.half + near.half).dot(forward.abs())
}

/// In pixels from the view's bottom left.
fn corners(bounds: Bounds, view: &View) -> (Vec2, Vec2) {
    Footprint::of(bounds, view).map_or((Vec2::ZERO, view.area.size.as_vec2() - 1.0), |it| (it.min, it.max))
}

fn cover(items: &[&Item], view: &View) -> Rect {
    let all = items.iter().map(|item| corners(item.bounds, view));
    let (min, max) = all.fold((Vec2::INFINITY, Vec2::ZERO), |(min, max), (low, high)| (min.min(low), max.max(high)));
    let (min, max) = (min.min(max).as_uvec2(), max.as_uvec2());
    Rect { min: view.area.min + min, size: max - min + 1 }
}
