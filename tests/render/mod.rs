//! Lights, models and pictures, through the real engine. Pictures are small, and each test asserts what one means.

mod animation;
mod environment;
mod gallery;
mod gltf;
mod keys;
mod lighting;
mod materials;
mod meshes;
mod quality;
mod samples;
mod shaders;
mod shadows;
mod studio;
mod switches;
mod text;
mod views;
mod waves;
