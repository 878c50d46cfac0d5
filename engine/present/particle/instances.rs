//! The instance buffer: what the GPU needs of each particle. Curves, frames and angles are left to the shader.

use bytemuck::{Pod, Zeroable, cast, try_cast_slice_mut};
use glam::Vec3;
use rayon::prelude::*;
use wide::{f32x4, u32x4, u64x2};

use super::ParticlePool;
use super::columns::{Block, Chunk, HELD, LANES, SEED_MASK, axes, splat};
use super::life::TravelTime;
use super::threads::{MIN_PARALLEL, Traversal, for_each_parallel};
use crate::core::prefetch::{prefetch_ahead, store_past_cache};
use crate::core::state::State;

/// How far in front of or behind their owner particles are drawn, in metres.
const OWNER_GAP: f32 = 0.005;
/// About as many particles as a processor's last cache holds, with their instances.
const FITS_CACHE: usize = 400_000;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Instance {
    pub position: Vec3,
    /// In ticks. Below 0 in the frames that lead up to its birth.
    age: f32,
    color: u32,
    traits: u32,
}

impl Instance {
    /// Width in metres, before `size_over_life`.
    pub(crate) fn size(&self) -> f32 {
        super::columns::width_of(self.traits)
    }
}

/// One type's particles, ready to draw.
#[derive(Default)]
pub(crate) struct Instances {
    pub(crate) list: Vec<Instance>,
    /// Each one's velocity, for a type that is drawn along it.
    pub(crate) headings: Vec<Vec3>,
}

impl Instances {
    /// Takes in a pool as it is `alpha` of the way through the last tick, for a camera that looks along `forward`.
    pub(crate) fn fill(&mut self, pool: &ParticlePool, state: &State, alpha: f32, forward: Vec3) {
        let settings = &pool.kind.settings;
        let travel_time = TravelTime::of(&pool.kind, state.dt as f32);
        self.list.reserve_exact(pool.count.saturating_sub(self.list.len()));
        self.list.resize(pool.count, Instance::zeroed());
        self.headings.clear();

        // Whole blocks go first and the chunks' odd ends after them, so that each block's place is aligned.
        let in_blocks = pool.chunks().map(|chunk| chunk.len() / LANES * LANES).sum();
        let (mut blocks, mut ends) = self.list.split_at_mut(in_blocks);
        let (mut work, mut end_headings) = (Vec::new(), Vec::new());
        for (owner, group) in &pool.groups {
            let (mut shift, mut carried) = (Vec3::ZERO, Vec3::ZERO);
            if let Some(owner) = owner {
                shift = forward * if owner.behind { OWNER_GAP } else { -OWNER_GAP };
                if group.attached {
                    let at = |alpha| state.world.drawn_pose(owner.entity, alpha).position;
                    shift += at(alpha);
                    carried = (at(1.0) - at(0.0)) / state.dt as f32;
                }
            }
            for chunk in &group.chunks {
                let whole = chunk.len() / LANES * LANES;
                let output = blocks.split_off_mut(..whole).zip(ends.split_off_mut(..chunk.len() - whole));
                work.extend(output.map(|output| (chunk, shift, output)));
                if pool.kind.is_aimed() {
                    let heading = |index| chunk.get(index).velocity + carried;
                    self.headings.extend((0..whole).map(heading));
                    end_headings.extend((whole..chunk.len()).map(heading));
                }
            }
        }
        self.headings.extend(end_headings);
        for_each_parallel(&mut work, Traversal::Backwards, pool.count >= MIN_PARALLEL, |(chunk, shift, output)| {
            write_chunk(chunk, &travel_time, 1.0 - alpha, *shift, output, pool.count > FITS_CACHE)
        });
        if settings.sorted && !settings.additive {
            self.sort(forward);
        }
    }

    /// The memory that the buffer takes up.
    pub(crate) fn bytes(&self) -> usize {
        self.list.capacity() * size_of::<Instance>() + self.headings.capacity() * size_of::<Vec3>()
    }

    /// Far to near. At one depth, as in a 2D game, old to new and then by seed, so that the order never flickers.
    fn sort(&mut self, forward: Vec3) {
        let key = |it: &Instance| {
            let nearness = -it.position.dot(forward) + 0.0;
            let ordered = nearness.to_bits() ^ if nearness < 0.0 { u32::MAX } else { 1 << 31 };
            (ordered, !((it.age + 1.0) as u32) << 15 | it.traits & SEED_MASK)
        };
        let mut order: Vec<_> = self.list.iter().map(key).zip(0u32..).collect();
        order.par_sort_unstable();
        self.list = order.iter().map(|(_, index)| self.list[*index as usize]).collect();
        if !self.headings.is_empty() {
            self.headings = order.iter().map(|(_, index)| self.headings[*index as usize]).collect();
        }
    }
}

/// The parts of the buffer for a chunk's whole blocks, and for the particles left over.
type ChunkOutput<'a> = (&'a mut [Instance], &'a mut [Instance]);
/// The instances of one block.
type InstanceBlock = [f32x4; 6];

/// `lag` is how much of a tick to go back. With `exceeds_cache`, the pool is too large for the cache.
fn write_chunk(
    chunk: &Chunk,
    travel_time: &TravelTime,
    lag: f32,
    shift: Vec3,
    (whole, end): &mut ChunkOutput,
    exceeds_cache: bool,
) {
    let (lag, shift) = (f32x4::splat(lag), splat(shift));
    let instances = |block| -> [Instance; LANES] { cast(convert(block, travel_time, lag, &shift)) };
    if let Some(block) = chunk.blocks.get(whole.len() / LANES) {
        end.copy_from_slice(&instances(block)[..end.len()]);
    }
    match try_cast_slice_mut(whole) {
        Ok(aligned) if exceeds_cache => {
            store_past_cache(aligned, &chunk.blocks, |block| convert(block, travel_time, lag, &shift))
        }
        _ => whole.as_chunks_mut().0.iter_mut().zip(&chunk.blocks).for_each(|(four, block)| *four = instances(block)),
    }
}

#[inline(always)]
fn convert(block: &Block, travel_time: &TravelTime, lag: f32x4, shift: &[f32x4; 3]) -> InstanceBlock {
    prefetch_ahead(block);
    let free: f32x4 = cast((block.traits & u32x4::splat(HELD)).simd_eq(u32x4::splat(0)));
    let back = (lag.fast_min(block.age) * travel_time.seconds(block)) & free;
    let [x, y, z] = axes(|axis| block.position[axis] - block.velocity[axis] * back + shift[axis]);
    let places = f32x4::transpose([x, y, z, block.age - lag]);
    let looks = [block.color.interleave_low(block.traits), block.color.interleave_high(block.traits)];
    let ([a, b, c, d], [ab, cd]): ([u64x2; LANES], [u64x2; 2]) = (cast(places), cast(looks));
    let first_halves = |x: u64x2, y: u64x2| u64x2::from([x.as_array()[0], y.as_array()[0]]);
    let second_halves = |x: u64x2, y: u64x2| u64x2::from([x.as_array()[1], y.as_array()[1]]);
    cast([a, first_halves(ab, b), second_halves(b, ab), c, first_halves(cd, d), second_halves(d, cd)])
}
