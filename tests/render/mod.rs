//! Lights, models and pictures, through the real engine. Pictures are small, and each test asserts what one means.

mod animation;
mod decals;
mod detail;
mod effects;
mod environment;
pub mod fixture;
mod gallery;
pub mod gltf;
mod gltf_materials;
mod gltf_scenes;
mod keys;
mod lighting;
mod materials;
mod meshes;
mod morphs;
mod quality;
mod reflections;
mod samples;
mod shaders;
mod shadows;
mod switches;
mod terrain;
mod text;
mod transparency;
mod uniforms;
mod views;
mod waves;
