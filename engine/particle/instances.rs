//! The instance buffer: what the GPU needs of each particle. Curves, frames and angles are left to the shader.

use bytemuck::{Pod, Zeroable, cast};
use glam::Vec3;
use rayon::prelude::*;
use wide::{f32x4, u32x4};

use super::Swarm;
use super::columns::{Block, Chunk, HELD, LANES, SEED_MASK, axes, splat};
use super::life::Pace;
use super::memory::{fetch_ahead, store_past_cache};
use super::swarm::WORTH_THREADS;
use crate::simulation::State;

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

/// One type's particles, ready to draw.
#[derive(Default)]
pub struct Instances {
    pub(crate) list: Vec<Instance>,
    /// Each one's velocity, for a type that is drawn along it.
    pub(crate) headings: Vec<Vec3>,
}

impl Instances {
    /// Takes in a swarm as it is `alpha` of the way through the last tick, for a camera that looks along `forward`.
    pub fn fill(&mut self, swarm: &Swarm, state: &State, alpha: f32, forward: Vec3) {
        let settings = &swarm.kind.settings;
        let pace = Pace::of(&swarm.kind, state.dt as f32);
        self.list.reserve_exact(swarm.count.saturating_sub(self.list.len()));
        self.list.resize(swarm.count, Instance::zeroed());
        self.headings.clear();

        let mut rest = self.list.as_mut_slice();
        let mut work = Vec::new();
        for (owner, group) in &swarm.groups {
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
                work.extend(rest.split_off_mut(..chunk.len()).map(|room| (chunk, shift, room)));
                if swarm.kind.is_aimed() {
                    self.headings.extend((0..chunk.len()).map(|index| chunk.get(index).velocity + carried));
                }
            }
        }
        // Last to first: the tick went first to last, so these are the chunks that are still in cache.
        work.reverse();
        let write =
            |(chunk, shift, room)| write_chunk(chunk, &pace, 1.0 - alpha, shift, room, swarm.count > FITS_CACHE);
        if swarm.count >= WORTH_THREADS {
            work.into_par_iter().for_each(write);
        } else {
            work.into_iter().for_each(write);
        }
        if settings.sorted && !settings.additive {
            self.sort(forward);
        }
    }

    /// The memory that the buffer takes up.
    pub fn bytes(&self) -> usize {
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

/// `lag` is how much of a tick to go back. A `vast` swarm is one that the cache cannot hold.
fn write_chunk(chunk: &Chunk, pace: &Pace, lag: f32, shift: Vec3, room: &mut [Instance], vast: bool) {
    let (lag, shift) = (f32x4::splat(lag), splat(shift));
    let (whole, tail) = room.as_chunks_mut::<LANES>();
    if let Some(block) = chunk.blocks.get(whole.len()) {
        tail.copy_from_slice(&convert(block, pace, lag, &shift)[..tail.len()]);
    }
    if vast {
        store_past_cache(whole, &chunk.blocks, |block| convert(block, pace, lag, &shift));
    } else {
        whole.iter_mut().zip(&chunk.blocks).for_each(|(four, block)| *four = convert(block, pace, lag, &shift));
    }
}

#[inline(always)]
fn convert(block: &Block, pace: &Pace, lag: f32x4, shift: &[f32x4; 3]) -> [Instance; LANES] {
    fetch_ahead(block);
    let free: f32x4 = cast((block.traits & u32x4::splat(HELD)).simd_eq(u32x4::splat(0)));
    let back = (lag.fast_min(block.age) * pace.seconds(block)) & free;
    let [x, y, z] = axes(|axis| block.position[axis] - block.velocity[axis] * back + shift[axis]);
    let places = f32x4::transpose([x, y, z, block.age - lag]);
    let looks = [block.color.interleave_low(block.traits), block.color.interleave_high(block.traits)];
    let (places, looks): ([[u64; 2]; LANES], [u64; LANES]) = (cast(places), cast(looks));
    std::array::from_fn(|lane| cast([places[lane][0], places[lane][1], looks[lane]]))
}
