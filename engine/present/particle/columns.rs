//! How particles are stored: 36 bytes each, in columns four wide, so that one instruction works on four.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use wide::{f32x4, u32x4};

use super::values::channels;
use crate::core::data::Color;
use crate::core::random::Random;

pub(super) const LANES: usize = 4;
/// The most particles in a chunk. One thread moves a chunk and removes its dead while it is still in cache.
const CHUNK: usize = 2048;

pub(super) const SEED_MASK: u32 = 0x7fff;
/// Marks a particle that did not travel straight for the whole tick, so that it is not drawn as if it had.
pub(super) const HELD: u32 = 0x8000;

/// One particle, out of its columns.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Particle {
    /// In metres, from its owner if it is attached to one.
    pub position: Vec3,
    /// Metres a second.
    pub velocity: Vec3,
    /// In ticks.
    pub age: f32,
    /// sRGB and opacity, before `fade` and `color_over_life`.
    pub color: [u8; 4],
    /// From the lowest bit: the seed of all that it picks by chance, [`HELD`], and the logarithm of its size.
    pub(super) traits: u32,
}

pub(super) fn width_of(traits: u32) -> f32 {
    match traits >> 16 {
        0 => 0.0,
        steps => (steps as f32 / 2048.0 - 16.0).exp2(),
    }
}

impl Particle {
    /// Width in metres, before `size_over_life`.
    pub fn size(&self) -> f32 {
        width_of(self.traits)
    }

    pub(super) fn set_size(&mut self, size: f32) {
        let steps = ((size.max(0.0).log2() + 16.0) * 2048.0 + 0.5) as u16;
        self.traits = self.traits & 0xffff | u32::from(steps) << 16;
    }

    pub(super) fn seed(&self) -> u32 {
        self.traits & SEED_MASK
    }

    /// From 0 up to 1, and always the same for this particle and question.
    pub(super) fn pick(&self, question: u32) -> f32 {
        super::launch::chance(&mut Random::new(u64::from(question) << 16 | u64::from(self.seed())))
    }
}

pub(super) fn bytes_of(color: Color) -> [u8; 4] {
    (channels(color) * 255.0 + 0.5).to_array().map(|channel| channel as u8)
}

/// Four particles.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Block {
    pub position: [f32x4; 3],
    pub velocity: [f32x4; 3],
    pub age: f32x4,
    pub color: u32x4,
    pub traits: u32x4,
}

impl Block {
    pub(crate) fn get(&self, lane: usize) -> Particle {
        let vector = |axes: &[f32x4; 3]| Vec3::from(axes.each_ref().map(|axis| axis.as_array()[lane]));
        Particle {
            position: vector(&self.position),
            velocity: vector(&self.velocity),
            age: self.age.as_array()[lane],
            color: self.color.as_array()[lane].to_le_bytes(),
            traits: self.traits.as_array()[lane],
        }
    }

    pub(crate) fn set(&mut self, lane: usize, particle: &Particle) {
        for axis in 0..3 {
            self.position[axis].as_mut_array()[lane] = particle.position[axis];
            self.velocity[axis].as_mut_array()[lane] = particle.velocity[axis];
        }
        self.age.as_mut_array()[lane] = particle.age;
        self.color.as_mut_array()[lane] = u32::from_le_bytes(particle.color);
        self.traits.as_mut_array()[lane] = particle.traits;
    }
}

/// Particles with no gaps between them. The last block's spare lanes hold leftovers.
#[derive(Default)]
pub(super) struct Chunk {
    pub blocks: Vec<Block>,
    len: usize,
}

impl Chunk {
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    pub(crate) fn is_full(&self) -> bool {
        self.len == CHUNK
    }

    pub(crate) fn push(&mut self, particle: &Particle) {
        if self.len.is_multiple_of(LANES) {
            self.blocks.push(Block::zeroed());
        }
        self.blocks[self.len / LANES].set(self.len % LANES, particle);
        self.len += 1;
    }

    pub(crate) fn get(&self, index: usize) -> Particle {
        self.blocks[index / LANES].get(index % LANES)
    }

    /// Puts the last particle in this one's place.
    pub(crate) fn remove(&mut self, index: usize) {
        self.len -= 1;
        let last = self.get(self.len);
        self.blocks[index / LANES].set(index % LANES, &last);
        self.blocks.truncate(self.len.div_ceil(LANES));
    }

    pub(crate) fn change_each(&mut self, mut change: impl FnMut(&mut Particle)) {
        for index in 0..self.len {
            let mut particle = self.get(index);
            change(&mut particle);
            self.blocks[index / LANES].set(index % LANES, &particle);
        }
    }
}

pub(super) fn splat(vector: Vec3) -> [f32x4; 3] {
    vector.to_array().map(f32x4::splat)
}

/// A value for each axis.
#[inline(always)]
pub(super) fn axes(value: impl Fn(usize) -> f32x4) -> [f32x4; 3] {
    [value(0), value(1), value(2)]
}
